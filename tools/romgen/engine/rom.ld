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
    .bss (NOLOAD) : { KEEP(*(.bss .bss.* COMMON)) __variables_end = .; }
    .marks 0 (INFO) : { KEEP(*(.marks)) }
    .held 0 (INFO) : { KEEP(*(.held)) }
    .failed 0 (INFO) : { KEEP(*(.failed)) }
    /DISCARD/ : { *(.note.* .eh_frame) }
}
