| The vector table, the header, and what must happen before C can run.

        .file   "start.s"

        .macro  text length, string
0:      .ascii  "\string"
        .org    0b + \length, ' '
        .endm

        .section .vectors, "a"
        .long   0x00FFFE00, start
        .rept   28
        .long   crash
        .endr
        .long   vertical_interrupt
        .rept   33
        .long   crash
        .endr

        text    16, "SEGA MEGA DRIVE"
        text    16, "(C)MEGASCOPE"
        text    48, "STAR CATCHER"
        text    48, "STAR CATCHER"
        text    14, "GM 00000000-00"
        .word   0                       | The checksum, which only a game's own code would test.
        text    16, "J"
        .long   0, rom_end - 1, 0xFF0000, 0xFFFFFF
        text    64, ""
        text    16, "JUE"

        .text
        .globl  start
        .type   start, @function
start:  move.w  #0x2700, %sr
        | Later consoles lock the VDP until this is written; the first ones lack the register.
        moveq   #0x0F, %d0
        and.b   0xA10001, %d0
        beq.s   1f
        move.l  #0x53454741, 0xA14000   | "SEGA"
1:      lea     0xFF0000, %a0
        moveq   #0, %d1
        move.w  #0x10000 / 4 - 1, %d0
2:      move.l  %d1, (%a0)+
        dbra    %d0, 2b
        jsr     main
        .size   start, . - start

        .type   crash, @function
crash:  bra.s   crash
        .size   crash, . - crash
