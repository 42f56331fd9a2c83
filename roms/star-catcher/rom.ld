ENTRY(start)

SECTIONS
{
    .text 0 : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(0x4000);
        rom_end = .;
    }
    .bss 0xFF0000 (NOLOAD) : { *(.bss .bss.* COMMON) }
    .data : { *(.data .data.*) }
    ASSERT(SIZEOF(.data) == 0, "start.s copies no initial values to RAM: assign them in code")
    /DISCARD/ : { *(.comment .note.* .eh_frame) }
}
