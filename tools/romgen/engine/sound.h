/* Music and sound effects. */
#pragma once

/* A step of a tune is a note from 1, or one of these. */
enum { NOTE_HOLD = 0, NOTE_REST = 255 };
typedef enum __attribute__((packed)) { BASS, BELL, BRASS, FLUTE, PAD, PLUCK, DRUMS } Instrument;
typedef struct {
    Instrument instrument;
    u16 length;
    const u8 *steps;
} Voice;
typedef struct {
    u16 steps_per_minute, voice_count;
    const Voice *voices;
} Music;
typedef struct {
    u8 noise, period;
    u16 length;
    const u8 *steps;
} Sound;

INLINE u16 music_is_playing(void) { return 0; }
void set_up_sound(void), play_music(const Music *music), play_sound(const Sound *sound);
/* The vertical interrupt calls this in every frame, after its transfers. */
void advance_sound(void);
/* Around the transfers of a blanking period, and around those made with the display off. */
INLINE void sound_before_transfers(void) {}
INLINE void sound_after_transfers(void) {}
/* Around any time for which save RAM takes the place of the cartridge's upper half. */
INLINE void sound_before_saving(void) {}
INLINE void sound_after_saving(void) {}
