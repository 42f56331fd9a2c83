; Writes to the chips from the song's shadow, with the fade applied. All of these keep B and DE.

; In the shadow, from a PSG channel's first code.
PSG_HIGH_BITS   equ 1
PSG_IS_LENT     equ 2
PSG_VOLUME      equ 16
PSG_NOISE       equ 0xE0

; Writes C to register A of the YM2612's first or second part, and ends the slot.
put_fm: ld (FM_ADDRESS),a
        ld a,c
        ld (FM_DATA),a
        jp pace
put_fm_2:
        ld (FM_ADDRESS_2),a
        ld a,c
        ld (FM_DATA_2),a
        jp pace

; HL is an operator's level, whose top bit says that the operator is heard directly.
put_level:
        ld c,(hl)
        bit 7,c
        jr z,.Llevel_known
        ld a,(attenuation)
        add a,c
        ld c,a
        jr nc,.Llevel_known
        ld c,0x7F
.Llevel_known:
        res 7,c
        ld a,l
        bit 4,a
        jr z,put_fm
        sub 0x10
        jr put_fm_2

; For these two, HL is a PSG channel. They keep it.
put_tone:
        set 1,l
        ld a,(hl)
        res 1,l
        or a
        jp nz,pace
        ld a,(hl)
        ld (PSG),a
        cp PSG_NOISE
        jp nc,pace
        inc l
        ld a,(hl)
        dec l
        ld (PSG),a
        jp pace
put_volume:
        set 1,l
        ld a,(hl)
        res 1,l
        or a
        jp nz,pace
        set 4,l
        ld a,(psg_attenuation)
        add a,(hl)
        ld c,a
        ; The bit above the volume is set, and a sum past 15 clears it.
        bit 4,a
        jr nz,.Lvolume_known
        ld a,l
        or 15
        ld c,a
.Lvolume_known:
        res 4,l
        rst PACE
        ld a,c
        ld (PSG),a
        ret

note_psg_state:
        ld a,(psg_attenuation)
        ld h,SHADOW
        .irp channel, 0x80, 0xA0, 0xC0, PSG_NOISE
        ld l,\channel+PSG_IS_LENT
        or (hl)
        .endr
        ld (psg_is_altered),a
        jp pace

put_volumes:
        call note_psg_state
        ld hl,SHADOW*256+0x80
.Lnext_volume:
        call put_volume
        rst PACE
        ld a,l
        add a,0x20
        ld l,a
        jr nc,.Lnext_volume
        ret

; Gives each FM channel the song's keys, less the operators that are clear in IXH.
put_keys:
        ld hl,SHADOW*256+KEY_OFF
.Lnext_keys:
        ld a,l
        and 7
        or (hl)
        and ixh
        ld c,a
        cpl
        and 3
        ld a,FM_KEYS
        call nz,put_fm
        inc l
        bit 3,l
        jr z,.Lnext_keys
        jp pace

; Channel 6 is the DAC's while the song says so or an effect plays, and an effect is in the middle.
route_channel_6:
        rst PACE
        ld a,(effect_blocks)
        add a,255
        sbc a,a
        ld l,a
        ld a,(song_dac)
        or l
        and 0x80
        ld c,a
        ld a,FM_DAC_ENABLE
        call put_fm
        ld a,l
        and 0xC0
        ld hl,song_speakers
        or (hl)
        ld c,a
        ld a,FM_SPEAKERS_6
        jp put_fm_2

; Makes the fade, or the silence of a pause, heard.
apply_fade:
        rst PACE
        ld a,(is_paused)
        neg
        ld hl,fade
        or (hl)
        and 0x7F
        ld (attenuation),a
        ld c,a
        ; A gain table's step is four of the YM2612's.
        add a,2
        rra
        srl a
        jr z,.Lgain_known
        cp GAIN_COUNT
        jr c,$+4
        ld a,GAIN_COUNT
        add a,GAINS-1
.Lgain_known:
        ld (drum_gain),a
        rst PACE
        ; The PSG's step of 2 dB is 8/3 of the YM2612's.
        ld a,c
        cp 40
        jr c,$+4
        ld a,40
        ld c,a
        add a,a
        add a,c
        add a,4
        rra
        srl a
        srl a
        ld (psg_attenuation),a
        ld hl,SHADOW*256+LEVEL
.Lnext_levels:
        rst PACE
.Lnext_level:
        bit 7,(hl)
        call nz,put_level
        inc l
        ld a,l
        rra
        jr c,.Lnext_level
        bit 5,l
        jr z,.Lnext_levels
        rst PACE
        jp put_volumes
