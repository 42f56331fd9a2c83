ENTRY(start)

SECTIONS
{
    .text 0 : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(0x100);
        rom_end = .;
    }
    .second_bank 0x80000 : { KEEP(*(.second_bank)) }
    .bss 0xFF0000 (NOLOAD) : { KEEP(*(.bss.verdict)) *(.bss .bss.* COMMON) bss_end = .; }
    .data : { *(.data .data.*) }
    ASSERT(SIZEOF(.data) == 0, "start.S copies no initial values to RAM: assign them in code")
    /DISCARD/ : { *(.comment .note.* .eh_frame) }
}
