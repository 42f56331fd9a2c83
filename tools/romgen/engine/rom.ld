ENTRY(reset)

SECTIONS
{
    .text 0 : {
        KEEP(*(.vectors))
        KEEP(*(.header))
        . = ALIGN(2);
        *(.text .text.*)
    }
    .rodata : { KEEP(*(.rodata .rodata.*)) KEEP(*(SORT_BY_ALIGNMENT(.bulk))) . = ALIGN(4); }
    __data_image = .;
    .data 0xFF0000 : AT(__data_image) { __data_start = .; KEEP(*(.data .data.*)) . = ALIGN(4); __data_end = .; }
    .bss (NOLOAD) : { KEEP(*(.bss .bss.* COMMON)) }
    .marks 0 (INFO) : { KEEP(*(.marks)) }
    /DISCARD/ : { *(.note.* .eh_frame) }
}
