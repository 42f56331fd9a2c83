; Obeys what engine/modules/driver.c has put in the queue. A command is its place in `commands`,
; and then its arguments, which its routine reads from DE.

; H is the queue's tail.
obey:   ld e,h
        ld d,QUEUE
        rst PACE
        ld (uses_bus),de
        ld a,(de)
        inc e
        ld c,a
        ld b,0
        ld hl,commands
        add hl,bc
        add hl,bc
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        call .Lrun
        ld a,e
        ld (queue_tail),a
        jp main
.Lrun:  push hl
        jp pace

commands:
        dw write_fm, write_fm_2, borrow_psg, give_back_psg, play_effect_1, play_effect_2
        dw play_song, stop_song, fade_song, pause_song, resume_song

; A register and its value.
write_fm:
        call read_pair
        jp put_fm
write_fm_2:
        call read_pair
        jp put_fm_2

; Reads A and then C.
read_pair:
        ex de,hl
        ld a,(hl)
        inc l
        ld c,(hl)
        inc l
        ex de,hl
        ret

; Two bytes for the PSG. The song leaves the channel that the first names alone from now on.
borrow_psg:
        call read_pair
        ld (PSG),a
        and 0xE0
        or PSG_IS_LENT
        ld l,a
        ld h,SHADOW
        ld (hl),h
        ld a,c
        ld (PSG),a
        rst PACE
        jp note_psg_state

; A channel's first code.
give_back_psg:
        ld a,(de)
        inc e
        or PSG_IS_LENT
        ld l,a
        ld h,SHADOW
        ld (hl),0
        res 1,l
        rst PACE
        call put_tone
        call put_volume
        jp note_psg_state

; The five bytes of a voice.
play_effect_1:
        ld hl,effect_1
        jr .Leffect
play_effect_2:
        ld hl,effect_2
.Leffect:
        ld b,5
; Reads B bytes to HL.
read_bytes:
        ld a,(de)
        inc e
        ld (hl),a
        inc hl
        rst PACE
        djnz read_bytes
        ret

; The tick's length, the song's first page, and the page of its first operation.
play_song:
        ld hl,tick_length
        ld b,3
        call read_bytes
        ld hl,song_base
        ld b,4
        call read_bytes
        ; Its stack starts with zeros for BC and DE.
        ld hl,0
        ld (SONG_STACK-2),hl
        ld (SONG_STACK-4),hl
        ld hl,SONG_STACK-4
        ld (song_sp),hl
        xor a
        ld iyl,a
        ld (ticks_to_wait),a
        inc a
        ld (has_song),a
run_song:
        rst PACE
        ld a,(has_song)
        ld (is_running),a
        push de
        call time
        ld (next_tick+1),de
        pop de
        jp pace

; Leaves the chips silent, and as a tune of notes expects them.
stop_song:
        ld hl,0
        ld (drums+3),hl
        xor a
        ld (has_song),a
        ld (is_paused),a
        ld (is_running),a
        ld (song_dac),a
        ld a,0xC0
        ld (song_speakers),a
        exx
        ld e,RUN_TIMER
        exx
        ld hl,SHADOW*256+LEVEL
.Lforget:
        rst PACE
        xor a
        .rept 8
        ld (hl),a
        inc l
        .endr
        ld a,l
        cp KEY_OFF+8
        jr nz,.Lforget
        ld l,0x80
.Lquiet:
        rst PACE
        ld (hl),l
        set 4,l
        ld a,l
        or 15
        ld (hl),a
        inc a
        ld l,a
        jr nz,.Lquiet
        call put_volumes
        ld ixh,7
        call put_keys
        ; The fastest release for every operator, and then no SSG envelope.
        ld l,0x80
.Lrelease:
        ld a,l
        cp 0x90
        sbc a,a
        ld c,a
        ld a,l
        call put_fm
        ld a,l
        call put_fm_2
        inc l
        ld a,l
        cpl
        and 3
        jr nz,.Lrelease
        inc l
        bit 5,l
        jr z,.Lrelease
        ld a,FM_LFO
        call put_fm
        jp route_channel_6

; The attenuation.
fade_song:
        ld a,(de)
        inc e
        ld (fade),a
        jp apply_fade

pause_song:
        xor a
        ld (is_running),a
        inc a
        ld (is_paused),a
        call apply_fade
        ld ixh,7
        jp put_keys

resume_song:
        xor a
        ld (is_paused),a
        call apply_fade
        ld ixh,0xF7
        call put_keys
        jp run_song
