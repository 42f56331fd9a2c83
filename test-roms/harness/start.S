/* The vector table, the header, and what must happen before C can run. */

        .macro  text length, string
0:      .ascii  "\string"
        .org    0b + \length, 0x20
        .endm

        .section .vectors, "a"
        .long   0x00FFFE00, start, on_exception, on_address_error
        .rept   24
        .long   on_exception
        .endr
        .long   on_line, on_exception, on_frame
        .rept   33
        .long   on_exception
        .endr

#ifdef MAPPER
        text    16, "SEGA SSF"
#else
        text    16, "SEGA MEGA DRIVE"
#endif
        text    16, "(C)MEGASCOPE"
        text    48, "MEGASCOPE TEST"
        text    48, "MEGASCOPE TEST"
        text    14, "GM 00000000-00"
        .word   0
        text    16, "J6"
        .long   0, rom_end - 1, 0xFF0000, 0xFFFFFF
#ifdef SAVE_RAM
        .long   0x5241F820, 0x200001, 0x203FFF  /* "RA", odd bytes, with a battery */
#else
        text    12, ""
#endif
        text    52, ""
        text    16, "JUE"

        .text
        .globl  start
        .type   start, @function
start:  move.w  #0x2700, %sr
        /* Later consoles lock the VDP until this is written; the first ones lack the register. */
        moveq   #0x0F, %d0
        and.b   0xA10001, %d0
        beq.s   1f
        move.l  #0x53454741, 0xA14000
1:      lea     0xFF0000, %a0
2:      clr.w   (%a0)+
        cmp.l   #bss_end, %a0
        blo.s   2b
        jsr     main
3:      bra.s   3b
        .size   start, . - start

/* A ROM defines the handlers that it needs. */
        .weak   on_exception, on_address_error, on_line, on_frame
on_exception:
on_address_error:
        bra.s   .
on_line:
on_frame:
        rte
