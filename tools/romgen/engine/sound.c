/* Music on the YM2612 with drums on the PSG's noise, and effects on the PSG. The 68000 plays both
 * from the vertical interrupt. It holds the Z80's bus for good, so the Z80 never runs. */
#include "engine.h"

#define Z80_BUS_REQUEST (*(volatile u16 *)0xA11100)
#define Z80_RESET (*(volatile u16 *)0xA11200)
#define FM ((volatile u8 *)0xA04000)
#define PSG (*(volatile u8 *)0xC00011)
#define IS_PAL (*(volatile u8 *)0xA10001 & 0x40)

enum { FM_BUSY = 0x80, FM_KEYS = 0x28, MAX_VOICES = 6, SILENT = 15 };
enum { PSG_TONE = 0x80, PSG_TONE_VOLUME = 0x90, PSG_NOISE = 0xE4, PSG_NOISE_VOLUME = 0xF0 };

/* Feedback and algorithm, then for each operator in register order: multiple, level, attack,
 * decay, sustain rate, and sustain level with release. */
static const u8 patches[DRUMS][25] = {
    [BASS] = {0x24, 0x01, 0x20, 31, 10, 2,    0x47, 0x02, 0x2C, 31, 14, 4,   0x77,
              0x01, 0x0B, 31,   6,  3,  0x29, 0x01, 0x15, 31,   9,  4,  0x39},
    [BELL] = {0x04, 0x07, 0x30, 31, 11, 5,    0x64, 0x33, 0x2C, 31, 8, 4,   0x44,
              0x01, 0x15, 31,   9,  6,  0x55, 0x71, 0x17, 31,   8,  5, 0x45},
    [BRASS] = {0x34, 0x01, 0x1B, 17, 5, 0,    0x17, 0x31, 0x1E, 16, 5, 0,   0x17,
               0x01, 0x15, 22,   4,  1, 0x19, 0x31, 0x17, 22,   4,  1, 0x19},
    [FLUTE] = {0x1C, 0x02, 0x2C, 20, 6, 0,    0x27, 0x31, 0x30, 18, 4, 0,   0x17,
               0x01, 0x0F, 19,   4,  2, 0x18, 0x31, 0x17, 17,   4,  2, 0x18},
    [PAD] = {0x14, 0x31, 0x28, 12, 2, 0,    0x14, 0x71, 0x2A, 11, 2, 0,   0x14,
             0x31, 0x1D, 12,   2,  0, 0x16, 0x71, 0x1D, 12,   2,  0, 0x16},
    [PLUCK] = {0x2C, 0x03, 0x24, 31, 15, 6,    0x77, 0x01, 0x26, 31, 12, 5,   0x57,
               0x01, 0x17, 31,   11, 8,  0x48, 0x32, 0x1F, 31,   13, 8,  0x58},
};
/* The octave from C: FM frequency numbers, and PSG periods for octave 2. */
static const u16 fm_notes[12] = {644, 682, 723, 766, 811, 859, 910, 965, 1022, 1083, 1147, 1215};
static const u16 psg_notes[12] = {1710, 1614, 1524, 1438, 1357, 1281,
                                  1209, 1141, 1077, 1017, 960,  906};

static const Music *volatile wanted_music, *music;
static const Sound *volatile wanted_sound, *sound;
static s16 music_clock;
static u16 voices_loaded, positions[MAX_VOICES], sound_position, sound_wait;
static u8 noise_volume, noise_decay;

static void write_fm(u16 part, u8 address, u8 value)
{
    while (FM[0] & FM_BUSY) {
    }
    FM[part * 2] = address;
    while (FM[0] & FM_BUSY) {
    }
    FM[part * 2 + 1] = value;
}

static void write_channel(u16 channel, u8 address, u8 value)
{
    write_fm(channel >= 3, address + (channel >= 3 ? channel - 3 : channel), value);
}

static void set_keys(u16 channel, u8 operators)
{
    write_fm(0, FM_KEYS, operators | (channel >= 3 ? channel + 1 : channel));
}

void set_up_sound(void)
{
    for (u16 channel = 0; channel < 4; channel++) PSG = PSG_TONE_VOLUME | channel << 5 | SILENT;
    Z80_BUS_REQUEST = 0x100;
    /* This resets the YM2612 too, which needs 192 cycles of it. */
    Z80_RESET = 0;
    for (u16 delay = 0; delay < 32; delay++) __asm__ volatile("nop");
    Z80_RESET = 0x100;
    while (Z80_BUS_REQUEST & 0x100) {
    }
}

void play_music(const Music *wanted) { wanted_music = wanted; }
void play_sound(const Sound *wanted) { wanted_sound = wanted; }

static void load_patch(u16 channel, const u8 *patch)
{
    write_channel(channel, 0xB0, *patch++);
    write_channel(channel, 0xB4, 0xC0);
    for (u16 slot = 0; slot < 16; slot += 4) {
        for (u16 address = 0x30; address <= 0x80; address += 0x10)
            write_channel(channel, address + slot, *patch++);
    }
}

/* Kick, snare and hat, from low and long to high and short. */
static void strike_drum(u8 drum)
{
    PSG = PSG_NOISE | (3 - drum);
    noise_volume = 1 + drum, noise_decay = drum == 2 ? 1 : drum + 1;
}

static void play_step(u16 channel, const Voice *voice)
{
    u8 note = voice->steps[positions[channel]];
    if (++positions[channel] == voice->length) positions[channel] = 0;
    if (note == NOTE_HOLD) return;
    if (voice->instrument == DRUMS) {
        if (note != NOTE_REST) strike_drum(note);
        return;
    }
    set_keys(channel, 0);
    if (note == NOTE_REST) return;
    u16 pitch = whole_quotient(note - 1, 12) << 11 | fm_notes[whole_remainder(note - 1, 12)];
    write_channel(channel, 0xA4, pitch >> 8);
    write_channel(channel, 0xA0, pitch);
    set_keys(channel, 0xF0);
}

static void advance_music(void)
{
    if (music != wanted_music) {
        music = wanted_music;
        for (u16 channel = 0; channel < MAX_VOICES; channel++)
            set_keys(channel, 0), positions[channel] = 0;
        voices_loaded = music_clock = 0;
    } else if (music && voices_loaded < music->voice_count) {
        /* One instrument a frame, as all at once would make the game lag. */
        Instrument instrument = music->voices[voices_loaded].instrument;
        if (instrument != DRUMS) load_patch(voices_loaded, patches[instrument]);
        voices_loaded++;
    } else if (music) {
        music_clock -= music->steps_per_minute;
        if (music_clock > 0) return;
        music_clock += IS_PAL ? 50 * 60 : 60 * 60;
        for (u16 channel = 0; channel < music->voice_count; channel++)
            play_step(channel, &music->voices[channel]);
    }
}

static void advance_effect(void)
{
    if (wanted_sound) sound = wanted_sound, wanted_sound = NULL, sound_position = sound_wait = 0;
    if (!sound || sound_wait--) return;
    sound_wait = sound->period - 1;
    u8 note = sound_position < sound->length ? sound->steps[sound_position] : NOTE_REST;
    /* An effect dies away to about half its loudness. */
    u8 volume = 2 + whole_quotient(sound_position * 4, sound->length);
    if (note == NOTE_REST || sound->noise) PSG = PSG_TONE_VOLUME | SILENT;
    if (note != NOTE_REST && note != NOTE_HOLD) {
        if (sound->noise) {
            strike_drum(note);
        } else {
            u16 period =
                psg_notes[whole_remainder(note - 1, 12)] >> (whole_quotient(note - 1, 12) - 2);
            PSG = PSG_TONE | (period & 15);
            PSG = period >> 4;
            PSG = PSG_TONE_VOLUME | volume;
        }
    }
    if (sound_position++ == sound->length) sound = NULL;
}

void advance_sound(void)
{
    advance_music();
    advance_effect();
    if (!noise_decay) return;
    noise_volume = lesser(noise_volume + noise_decay, SILENT);
    PSG = PSG_NOISE_VOLUME | noise_volume;
    if (noise_volume == SILENT) noise_decay = 0;
}
