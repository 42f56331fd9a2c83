; Fills the ring with signed samples, a block at a time. With all three voices, that takes four
; slots in five.

; For mix_block, in IXH.
BLOCK_IS_FILLED  equ 1
BLOCK_HAS_EFFECT equ 3

; Takes a voice's next block and gives its address in C:DE, or jumps if it has none.
        .macro take_block voice, otherwise
        ld hl,(\voice+3)
        ld a,h
        or l
        jr z,\otherwise
        dec hl
        ld (\voice+3),hl
        ld de,(\voice)
        ld hl,BLOCK
        add hl,de
        ld (\voice),hl
        ld hl,\voice+2
        ld c,(hl)
        jr nc,$+3
        inc (hl)
        rst PACE
        .endm

mix_block:
        rst PACE
        ld ixh,0
        ld a,(is_paused)
        or a
        jr nz,.Lfirst
        take_block drums, .Lfirst
        call select_bank
        ld a,(drum_gain)
        or a
        jp nz,scale_block
        call copy_block
drums_mixed:
        ld ixh,BLOCK_IS_FILLED
.Lfirst:
        take_block effect_1, .Lsecond
        call mix_effect
.Lsecond:
        take_block effect_2, .Lrest
        call mix_effect
.Lrest: ld a,ixh
        or a
        call z,clear_block
block_done:
        ld hl,(mixed)
        ld de,BLOCK
        add hl,de
        ld (mixed),hl
        ld hl,effect_blocks
        ld c,(hl)
        ld a,ixh
        rra
        rra
        ld a,c
        rla
        and 15
        ld (hl),a
        cp c
        call nz,route_channel_6
        ; When there is not time for both, the tempo matters more than the samples.
        ld a,(laps)
        ld hl,next_tick+2
        sub (hl)
        sub 3
        jp m,main
        rst PACE
        call time
        call song_lateness
        jp p,song_tick
        jp main

; The block's time has passed, while the 68000 kept its bus.
skip_block:
        rst PACE
        ld ixh,0
        ld a,(is_paused)
        or a
        jr nz,.Lskip_first
        take_block drums, .Lskip_first
.Lskip_first:
        take_block effect_1, .Lskip_second
.Lskip_second:
        take_block effect_2, .Lskipped
.Lskipped:
        rst PACE
        jp block_done

clear_block:
        ld a,(mixed)
        ld l,a
        ld h,RING
        ld bc,BLOCK/8*256
.Lclear_eight:
        rst PACE
        .rept 8
        ld (hl),c
        inc l
        .endr
        djnz .Lclear_eight
        rst PACE
        ret

mix_effect:
        call select_bank
        rst PACE
        ld a,ixh
        ld ixh,BLOCK_HAS_EFFECT
        or a
        jp nz,add_block

; These three take the block at DE in the window.
copy_block:
        ex de,hl
        ld de,(mixed)
        ld d,RING
        .rept BLOCK/8
        rst PACE
        .rept 8
        ldi
        .endr
        .endr
        rst PACE
        ret

; A is the page of the gain table.
scale_block:
        ld b,a
        ex de,hl
        ld de,(mixed)
        ld d,RING
        .set .Lcount,0
        .rept BLOCK
        .if .Lcount % 5 == 0
        rst PACE
        .endif
        ld c,(hl)
        ld a,(bc)
        ld (de),a
        inc l
        inc e
        .set .Lcount,.Lcount+1
        .endr
        rst PACE
        jp drums_mixed

add_block:
        ld hl,(mixed)
        ld h,RING
        ld c,0x7F
        .set .Lcount,0
        .rept BLOCK
        .if .Lcount % 4 == 0
        rst PACE
        .endif
        ; These slots are full, so clipping makes them late. If the next sample is due, catch up.
        .if .Lcount % 16 == 2 && .Lcount > 2
        ld a,(FM_ADDRESS)
        rra
        call c,pace
        .endif
        ld a,(de)
        add a,(hl)
        jp po,$+5
        ; A sum that overflows has carried if both were negative: clip it to 0x80, or else to 0x7F.
        sbc a,a
        xor c
        ld (hl),a
        inc e
        inc l
        .set .Lcount,.Lcount+1
        .endr
        rst PACE
        ret

make_gains:
        ld ix,.Lgains
        ld d,GAINS
.Lnext_gain:
        ld c,(ix+0)
        ld b,0
        ; From the product for -128, with a half for rounding.
        ld h,c
        ld l,b
        srl h
        rr l
        push de
        ex de,hl
        ld hl,128
        sbc hl,de
        pop de
        ld e,0x80
        .rept 2
        ld a,h
        ld (de),a
        add hl,bc
        inc e
        ld a,e
        and 0x7F
        jr nz,$-7
        .endr
        inc ix
        inc d
        ld a,c
        or a
        jr nz,.Lnext_gain
        ret
; In 256ths.
.Lgains:
        db 181, 128, 91, 64, 45, 32, 23, 16, 11, 8, 6, 4, 0
