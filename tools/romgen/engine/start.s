| The vector table, and what must happen before C can run. The header is in assets.c.

        .file   "start.s"
        .section .vectors, "a"
        .long   0x00FFFFF0, reset
        .rept   26
        .long   crash
        .endr
        .long   line_interrupt, crash, vertical_interrupt
        .rept   33
        .long   crash
        .endr

        .text
        .globl  reset
        .type   reset, @function
reset:  move.w  #0x2700, %sr
        | Later consoles lock the VDP until this is written; the first ones lack the register.
        moveq   #0x0F, %d0
        and.b   0xA10001, %d0
        beq.s   1f
        move.l  #0x53454741, 0xA14000   | "SEGA"
1:      lea     0xFF0000, %a0
        moveq   #0, %d1
        move.w  #0x10000 / 32 - 1, %d0
2:      .rept   8
        move.l  %d1, (%a0)+
        .endr
        dbra    %d0, 2b
        lea     __data_image, %a0
        lea     __data_start, %a1
3:      cmpa.l  #__data_end, %a1
        bcc.s   4f
        move.w  (%a0)+, (%a1)+
        bra.s   3b
        | Functions save registers that hold nothing yet.
4:      movem.l __data_end, %d0-%d7/%a0-%a6
        jsr     main
        .size   reset, . - reset

        .type   crash, @function
crash:  bra.s   crash
        .size   crash, . - crash
