; Plays the operations that src/assets/sound/operations.rs describes.
;
; The song runs on a stack of its own, which holds the phrases that it is within. DE is its place in
; the window, B is one more than the operations left in this phrase, and IYL counts the phrases. No
; operation lies across two pages.

; After so many operations the mixer has a turn.
TURN            equ 14

song_tick:
        rst PACE
        ld hl,ticks_to_wait
        ld a,(hl)
        or a
        jr z,.Lgo_on
        dec (hl)
        jr nz,count_tick
.Lgo_on:
        ld sp,(song_sp)
        pop de
        pop bc
        ld ixl,TURN
        ld hl,(song_page)
change_bank:
        ld c,h
        ld d,l
        rst PACE
        call select_bank
next:   rst PACE
paced:  dec ixl
        jr z,end_turn
        dec b
        jr z,end_phrase
fetch:  ld a,(de)
        inc e
        ld c,a
        ld l,a
        ld h,(handlers-origin)>>8
        ld a,(hl)
        inc h
        ld h,(hl)
        ld l,a
        jp (hl)

end_turn:
        push bc
        push de
        ld (song_sp),sp
        ld sp,STACK
        jp main

; The end of a song is a wait that is read again and again.
do_end: dec e
        ld c,0x1F
do_wait:
        ld a,c
        inc a
        ld (ticks_to_wait),a
        push bc
        push de
        rst PACE
        ld (song_sp),sp
        ld sp,STACK
count_tick:
        ld hl,(next_tick)
        ld de,(tick_length)
        add hl,de
        ld (next_tick),hl
        ld hl,next_tick+2
        ld a,(tick_length+2)
        adc a,(hl)
        ld (hl),a
        jp main

end_phrase:
        ld a,iyl
        or a
        jr z,.Loutermost
        dec iyl
        pop hl
        pop de
        pop bc
        jr turn_page
.Loutermost:
        rst PACE
        jr fetch

do_phrase:
        ld a,(de)
        inc e
        ld l,a
        ld a,(de)
        inc e
        push bc
        push de
        ld e,a
        ld d,l
        rst PACE
        inc iyl
        ld a,c
        sub 0x20-2
        ld b,a
        ld hl,(song_page)
        push hl
        ld a,l
        sub d
        ld l,a
        jr nc,turn_page
        dec h
; Goes on at E in the page HL.
turn_page:
        ld a,(song_page+1)
        xor h
        ld c,a
        ld a,(song_page)
        ld (song_page),hl
        xor l
        and 0x80
        or c
        jp nz,change_bank
        ld d,l
        set 7,d
        jp next

do_next_page:
        rst PACE
        ld e,0
        ld hl,(song_page)
        inc hl
        jr turn_page

; Reads a place in the song, and gives its page in HL and its low byte in C.
read_place:
        rst PACE
        ex de,hl
        ld c,(hl)
        inc l
        ld a,(hl)
        inc l
        ld d,(hl)
        inc l
        ld e,a
        push hl
        ld hl,(song_base)
        add hl,de
        pop de
        jp pace

do_jump:
        call read_place
        ld e,c
        jr turn_page

do_drum:
        call read_place
        ld (drums+1),hl
        ld a,c
        ld (drums),a
        ld a,(de)
        inc e
        ld l,a
        ld a,(de)
        inc e
        ld h,a
        ld (drums+3),hl
        jp next

do_level:
        ld a,(de)
        inc e
        ld l,c
        ld h,SHADOW
        ld (hl),a
        rst PACE
        call put_level
        jp paced

do_key_on:
        res 3,c
        ld l,c
        ld a,c
        or 0xF0
        jr set_keys
do_keys:
        ld a,(de)
        inc e
        ld c,a
        and 7
        or KEY_OFF
        ld l,a
        rst PACE
        ld a,c
        jr set_keys
do_key_off:
        ld l,c
        ld a,c
        and 7
set_keys:
        ld h,SHADOW
        ld (hl),a
        ld hl,FM_ADDRESS
        ld (hl),FM_KEYS
        inc l
        ld (hl),a
        jp next

        .macro pitch port
        ld hl,\port
        ld a,c
        and 3
        or 0xA4
        ld (hl),a
        ld c,a
        ld a,(de)
        inc e
        ld (\port+1),a
        rst PACE
        res 2,c
        ld (hl),c
        ld a,(de)
        inc e
        ld (\port+1),a
        jp next
        .endm
do_pitch:
        pitch FM_ADDRESS
do_pitch_2:
        pitch FM_ADDRESS_2

        .macro register port
        ld a,(de)
        inc e
        ld (\port),a
        ld a,(de)
        inc e
        ld (\port+1),a
        .endm
do_register:
        register FM_ADDRESS
        jp next
do_register_2:
        register FM_ADDRESS_2
        jp next

do_mode:
        ld a,(de)
        inc e
        or RUN_TIMER
        exx
        ld e,a
        exx
        jp next

do_dac: ld hl,song_dac
        jr .Lroute
do_speakers:
        ld hl,song_speakers
.Lroute:
        ld a,(de)
        inc e
        ld (hl),a
        call route_channel_6
        jp paced

do_tone:
        ld a,c
        and 0xE0
        ld l,a
        ld h,SHADOW
        ld (hl),c
        ld a,(de)
        inc e
        inc l
        ld (hl),a
        dec l
.Ltone: rst PACE
        call put_tone
        jp paced
do_noise:
        ld hl,SHADOW*256+PSG_NOISE
        ld (hl),c
        jr .Ltone

do_volume:
        ld a,c
        and 0xF0
        ld l,a
        ld h,SHADOW
        ld (hl),c
        ld a,(psg_is_altered)
        or a
        jr nz,.Laltered
        ld a,c
        ld (PSG),a
        jp next
.Laltered:
        res 4,l
        rst PACE
        call put_volume
        jp next

        .macro handle count, handler
        .rept \count
        db ((\handler-origin)>>.Lshift)&255
        .endr
        .endm
        .macro handle_all
        handle 32, do_wait
        handle 32, do_phrase
        handle 32, do_level
        handle 8, do_key_off
        handle 8, do_key_on
        handle 3, do_pitch
        handle 1, do_keys
        handle 3, do_pitch_2
        handle 1, do_mode
        handle 1, do_register
        handle 1, do_register_2
        handle 1, do_dac
        handle 1, do_speakers
        handle 1, do_drum
        handle 1, do_next_page
        handle 1, do_jump
        handle 1, do_end
        .rept 3
        handle 16, do_tone
        handle 16, do_volume
        .endr
        handle 16, do_noise
        handle 16, do_volume
        .endm

; By an operation's code, the low byte of its handler's address, and a page later the high byte.
        .balign 256,0
handlers:
        .set .Lshift,0
        handle_all
        .set .Lshift,8
        handle_all
