| The vector table and the header. The game uses no interrupt.
        .section .vectors, "a"
        .long   0xFFFE00, start
        .fill   62, 4, 0x200
        .ascii  "SEGA MEGA DRIVE (C)MEGASCOPE"
        .org    0x120, ' '
        .ascii  "CRAB BEACH"
        .org    0x150, ' '
        .ascii  "CRAB BEACH"
        .org    0x18E, ' '
        .word   0
        .ascii  "J"
        .org    0x1A0, ' '
        .long   0, 0x1FFF, 0xFF0000, 0xFFFFFF
        .org    0x1F0, ' '
        .ascii  "JUE"
        .org    0x200, ' '
halt:   bra.s   halt

start:  moveq   #0x0F, %d7              | A console with a version number has a lock on its VDP.
        and.b   0xA10001, %d7
        beq.s   clear
        move.l  #0x53454741, 0xA14000
clear:  movea.l #0xFF0000, %a1
next:   clr.l   (%a1)+
        cmpa.l  #0xFFFE00, %a1
        bne.s   next
        jsr     main
