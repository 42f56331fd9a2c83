/* Initial values are not copied to RAM, so the game assigns them in code. */
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(0x2000); }
    .bss 0xFF0000 (NOLOAD) : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.note.*) *(.eh_frame) }
}
