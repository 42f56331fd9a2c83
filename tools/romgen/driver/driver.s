; The sound driver: it plays a song from the cartridge, and mixes two effects over the song's drums.
; `assemble` makes driver.bin and driver.sym from this file and those that it includes.
;
; The YM2612's timer A is the only clock. It runs out every 268.8 cycles, which is 13,317 times a
; second, and `pace` then gives the DAC the next sample of a ring. So all work is cut into slots with
; `rst PACE` between them, and two rules hold for every slot:
;
; - It takes about 168 cycles at most. A longer one delays a sample, and delays that add up to a
;   whole period lose one.
; - It is done with the cartridge and the PSG within 200 cycles. The 68000 waits that long between
;   closing `gate` and starting a DMA.

FM_ADDRESS      equ 0x4000
FM_DATA         equ 0x4001
FM_ADDRESS_2    equ 0x4002
FM_DATA_2       equ 0x4003
BANK            equ 0x6000
PSG             equ 0x7F11

FM_LFO          equ 0x22
FM_TIMER_A      equ 0x24
FM_MODE         equ 0x27
FM_KEYS         equ 0x28
FM_DAC          equ 0x2A
FM_DAC_ENABLE   equ 0x2B
FM_SPEAKERS_6   equ 0xB6
; For FM_MODE: keep timer A running, and clear its flag.
RUN_TIMER       equ 0x15

PACE            equ 0x08
BLOCK           equ 64
; The first codes of two kinds of a song's operations.
LEVEL           equ 0x40
KEY_OFF         equ 0x60

; Pages of RAM past the program, whose length `assemble` checks.
RING            equ 0x0F
QUEUE           equ 0x10
; What the song last set, each at the code of the operation that sets it.
SHADOW          equ 0x11
; Tables that make a sample 3 dB quieter each. The last makes it silent.
GAINS           equ 0x12
GAIN_COUNT      equ 13
SONG_STACK      equ 0x1FC0
STACK           equ 0x2000

        .text
origin: di
        jp start

; Waits for the timer and plays a sample, in 101 cycles at least. It changes only AF.
; The second registers are its own, and the chip's ports repeat every four bytes: HL is the address
; port with the bit that makes a sample unsigned in L, DE is the data port with the value for
; FM_MODE in E, and BC is the place in the ring.
        .org PACE
pace:   exx
.Lwait: ld a,(hl)
        rra
        jr nc,.Lwait
        ld (hl),FM_MODE
        ld a,e
        ld (de),a
        ld (hl),FM_DAC
        ld a,(bc)
        xor l
        ld (de),a
        inc c
        exx
; The 68000 makes this a NOP to keep the Z80 off its bus. Samples then go on, and all else waits.
gate:   ret nz
        jr nz,.Lheld
        ld a,(laps)
        inc a
        ld (laps),a
.Lheld: ld a,(gate)
        or a
        ret nz
        ; Past the last sample that was mixed, play silence.
        exx
        ld a,(mixed)
        scf
        sbc a,c
        ld a,(mixed+1)
        sbc a,0
; With the place in the ring as its low byte, this is the time in samples.
laps    equ $-1
        jp p,.Lfed
        xor a
        ld (bc),a
.Lfed:  exx
        jr pace

; The 68000 knows where `gate` and these three are.
        .org 0x40
queue_head:     db 0
queue_tail:     db 0
; Its high byte is set from a slot before any work on the 68000's bus, until that work is done.
uses_bus:       dw 0xFF00

; A voice is the 24-bit address of its next block, and how many blocks are left.
effect_1:       ds 5
effect_2:       ds 5
drums:          ds 5
; The time up to which the ring is filled.
mixed:          dw 2*BLOCK
; A bit for each block in the ring that has an effect in it.
effect_blocks:  db 0
; The page of the gain table for the drums, or 0 for none.
drum_gain:      db 0

has_song:       db 0
is_paused:      db 0
is_running:     db 0
; Both are in samples, with a byte of fraction first.
tick_length:    ds 3
next_tick:      ds 3
ticks_to_wait:  db 0
; Pages are the cartridge's addresses without their low byte.
song_base:      dw 0
song_page:      dw 0
song_sp:        dw 0
song_dac:       db 0
song_speakers:  db 0xC0
; In the YM2612's steps of 0.75 dB: what the 68000 asked for, and what holds now.
fade:           db 0
attenuation:    db 0
psg_attenuation: db 0
; Whether the song's volumes cannot go to the PSG as they are.
psg_is_altered: db 0

start:  ld sp,STACK
        ld hl,RING*256
        ld b,0
.Lclear:
        ld (hl),0
        ld h,SHADOW
        ld (hl),0
        ld h,RING
        inc l
        djnz .Lclear
        call make_gains
        ld hl,FM_ADDRESS
        ld de,FM_DATA
        ; The timer counts from 1020 to 1024.
        ld (hl),FM_TIMER_A
        ld a,0xFF
        ld (de),a
        ld (hl),FM_TIMER_A+1
        xor a
        ld (de),a
        ld (hl),FM_MODE
        ld a,RUN_TIMER
        ld (de),a
        ld l,0x80
        ld e,a
        ld bc,RING*256
        exx
        call stop_song

; Chooses the most pressing work.
main:   rst PACE
        xor a
        ld (uses_bus+1),a
        call time
        ld hl,(mixed)
        or a
        sbc hl,de
        ld a,h
        or a
        jp nz,skip_block
        bit 7,l
        jp z,mix_block
        ld b,l
        rst PACE
        ld hl,(queue_head)
        ld a,l
        cp h
        jp nz,obey
        call song_lateness
        jp p,song_tick
        ld a,b
        cp 256-BLOCK+3
        jp c,mix_block
        jr main

; Gives the time in DE.
time:   exx
        ld a,c
        exx
        ld e,a
        ld a,(laps)
        ld d,a
        ret

; Gives in A and the sign flag how many laps of the ring ago the next tick was due, at the time in
; DE. It is negative if none is due.
song_lateness:
        ld a,(is_running)
        dec a
        ret m
        ld hl,(next_tick+1)
        ld a,e
        sub l
        ld a,d
        sbc a,h
        ret

; Shows the cartridge's page C:D in the window, and makes D its page there. It takes 156 cycles.
select_bank:
        ld hl,BANK
        ld (uses_bus),hl
        ld a,d
        rlca
        ld (hl),a
        ld a,c
        .rept 6
        ld (hl),a
        rrca
        .endr
        ld (hl),l
        ld (hl),l
        set 7,d
        ret

        .include "mixer.s"
        .include "chips.s"
        .include "commands.s"
        .include "song.s"
