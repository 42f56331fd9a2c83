/* Tunes of notes on the YM2612 with drums on the PSG's noise, effects of notes on the PSG, and the
 * fades and pauses of all music. The 68000 plays them from the vertical interrupt. In a game
 * without VGM or WAV files it holds the Z80's bus for good; in others, its writes go by way of the
 * driver. */
#include "engine.h"

#define FM ((volatile u8 *)0xA04000)
#define PSG (*(volatile u8 *)0xC00011)

enum { FM_BUSY = 0x80, FM_KEYS = 0x28, MAX_VOICES = 6, SILENT = 15 };
enum { PSG_TONE = 0x80, PSG_TONE_VOLUME = 0x90, PSG_NOISE = 0xE4, PSG_NOISE_VOLUME = 0xF0 };
enum { TONE_CHANNEL_BIT = 1, NOISE_CHANNEL_BIT = 8, FULL_LOUDNESS = 0x4000, FM_SILENT = 127 };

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

/* By 32nds of a fade, in the YM2612's steps of 0.75 dB. The amplitude is the square of that part.
 */
static const u8 fade_attenuations[33] = {FM_SILENT, 80, 64, 55, 48, 43, 39, 35, 32, 29, 27,
                                         25,        23, 21, 19, 18, 16, 15, 13, 12, 11, 10,
                                         9,         8,  7,  6,  5,  4,  3,  2,  1,  1,  0};
static const Sound no_sound = {0, 1, 1, (const u8[]){NOTE_REST}, 0};

volatile u8 sound_has_work;
static const Music *volatile wanted_music, *music;
static const Sound *volatile wanted_sound, *volatile sound;
static volatile s16 wanted_loudness, loudness_step;
static volatile u8 wanted_music_pause, music_is_changing;
static s16 music_loudness;
static u8 music_is_paused, music_attenuation, held_voices, noise_is_music, owed_sound_frames;
static u32 song_frames_left;
static s16 music_clock;
static u16 voices_loaded, positions[MAX_VOICES], sound_position, sound_wait;
static u8 noise_volume, noise_decay;

static void write_fm(u16 part, u8 address, u8 value)
{
    if (USES_DRIVER) return driver_write_fm(part, address, value);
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

static void write_psg(u8 value)
{
    if (USES_DRIVER) return driver_write_psg(value, value);
    PSG = value;
}

static void write_psg_period(u16 period)
{
    if (USES_DRIVER) return driver_write_psg(PSG_TONE | (period & 15), period >> 4);
    PSG = PSG_TONE | (period & 15);
    PSG = period >> 4;
}

void set_up_sound(void)
{
    for (u16 channel = 0; channel < 4; channel++) PSG = PSG_TONE_VOLUME | channel << 5 | SILENT;
    Z80_BUS_REQUEST = 0x100;
    /* This resets the YM2612 too, which needs 192 cycles of it. */
    Z80_RESET_LINE = 0;
    for (u16 delay = 0; delay < 32; delay++) __asm__ volatile("nop");
    Z80_RESET_LINE = 0x100;
    while (Z80_BUS_REQUEST & 0x100) {
    }
    if (USES_DRIVER) driver_load();
}

/* The vertical interrupt may come between any two of these writes. */
void play_music_fading(const Music *wanted, s16 frames)
{
    loudness_step = frames > 0 ? whole_quotient(FULL_LOUDNESS + frames - 1, frames) : FULL_LOUDNESS;
    wanted_loudness = wanted ? FULL_LOUDNESS : 0;
    if (wanted || frames <= 0) wanted_music = wanted, wanted_music_pause = 0;
    music_is_changing = 1;
    sound_has_work = 1;
}

void play_music(const Music *wanted) { play_music_fading(wanted, 0); }
void set_music_paused(u16 is_paused)
{
    wanted_music_pause = is_paused != 0;
    music_is_changing = 1;
    sound_has_work = 1;
}
u16 music_is_playing(void) { return wanted_music && !wanted_music_pause; }

void play_sound(const Sound *wanted)
{
    if (!wanted) return;
    if (USES_DRIVER && !wanted->period) return driver_play_sample(wanted);
    const Sound *rival = wanted_sound;
    if (!rival) rival = sound;
    if (!rival || wanted->priority >= rival->priority) wanted_sound = wanted;
    sound_has_work = 1;
}

void stop_all_sounds(void)
{
    wanted_sound = &no_sound;
    if (USES_DRIVER) driver_stop_samples();
    sound_has_work = 1;
}

/* In every instrument, the last two operators are those that are heard. */
static void write_levels(u16 channel, const u8 *patch)
{
    write_channel(channel, 0x48, lesser(patch[14] + music_attenuation, FM_SILENT));
    write_channel(channel, 0x4C, lesser(patch[20] + music_attenuation, FM_SILENT));
}

static void load_patch(u16 channel, const u8 *patch)
{
    const u8 *next = patch;
    write_channel(channel, 0xB0, *next++);
    write_channel(channel, 0xB4, 0xC0);
    for (u16 slot = 0; slot < 16; slot += 4) {
        for (u16 address = 0x30; address <= 0x80; address += 0x10)
            write_channel(channel, address + slot, *next++);
    }
    if (music_attenuation) write_levels(channel, patch);
}

/* Kick, snare and hat, from low and long to high and short. */
static void strike_drum(u8 drum, u8 is_music)
{
    write_psg(PSG_NOISE | (3 - drum));
    noise_is_music = is_music;
    noise_volume = 1 + drum, noise_decay = drum == 2 ? 1 : drum + 1;
}

static void play_step(u16 channel, const Voice *voice)
{
    u8 note = voice->steps[positions[channel]];
    if (++positions[channel] == voice->length) positions[channel] = 0;
    if (note == NOTE_HOLD) return;
    if (voice->instrument == DRUMS) {
        if (note != NOTE_REST) strike_drum(note, 1);
        return;
    }
    set_keys(channel, 0);
    held_voices &= ~(1 << channel);
    if (note == NOTE_REST) return;
    held_voices |= 1 << channel;
    u16 pitch = whole_quotient(note - 1, 12) << 11 | fm_notes[whole_remainder(note - 1, 12)];
    write_channel(channel, 0xA4, pitch >> 8);
    write_channel(channel, 0xA0, pitch);
    set_keys(channel, 0xF0);
}

static void change_tune(const Music *wanted)
{
    if (!USES_DRIVER) {
        for (u16 channel = 0; channel < MAX_VOICES; channel++) set_keys(channel, 0);
    } else {
        driver_change_song(wanted ? wanted->song : NULL, music_attenuation);
        song_frames_left = wanted && wanted->song ? wanted->song->frames[CONSOLE_IS_PAL] : 0;
    }
    for (u16 channel = 0; channel < MAX_VOICES; channel++) positions[channel] = 0;
    voices_loaded = music_clock = held_voices = music_is_paused = 0;
    music = wanted;
}

static void attenuate_music(u8 attenuation)
{
    music_attenuation = attenuation;
    if (USES_DRIVER && music->song) return driver_fade_song(attenuation);
    for (u16 channel = 0; channel < voices_loaded; channel++) {
        Instrument instrument = music->voices[channel].instrument;
        if (instrument != DRUMS) write_levels(channel, patches[instrument]);
    }
}

/* Notes that a pause cut off are struck again after it. */
static void pause_tune(u8 is_paused)
{
    music_is_paused = is_paused;
    if (USES_DRIVER && music->song) return driver_pause_song(is_paused);
    for (u16 channel = 0; channel < voices_loaded; channel++) {
        if (held_voices >> channel & 1) set_keys(channel, is_paused ? 0 : 0xF0);
    }
}

/* Does what scripts have asked of the music. Gives whether the tune is another. */
static APART u16 follow_music_wishes(void)
{
    s16 loudness = music == wanted_music ? music_loudness : 0;
    music_loudness = wanted_loudness ? lesser(loudness + loudness_step, FULL_LOUDNESS)
                                     : greater(loudness - loudness_step, 0);
    music_is_changing = music_loudness != wanted_loudness;
    if (!music_loudness) wanted_music = NULL;
    u8 attenuation = fade_attenuations[(music_loudness + 511) >> 9];
    u16 is_another = music != wanted_music;
    if (is_another) {
        /* The last drum of a tune that stops dies away as loud as it was. */
        if (wanted_music) music_attenuation = attenuation;
        change_tune(wanted_music);
    }
    if (!music) return is_another;
    if (wanted_music_pause) attenuation = FM_SILENT;
    if (attenuation != music_attenuation) attenuate_music(attenuation);
    if (wanted_music_pause != music_is_paused) pause_tune(wanted_music_pause);
    return is_another;
}

/* One instrument a frame, as all at once would make the game lag. */
static APART void load_next_voice(void)
{
    Instrument instrument = music->voices[voices_loaded].instrument;
    if (instrument != DRUMS) load_patch(voices_loaded, patches[instrument]);
    voices_loaded++;
}

static APART void play_steps(void)
{
    music_clock += CONSOLE_IS_PAL ? 50 * 60 : 60 * 60;
    for (u16 channel = 0; channel < music->voice_count; channel++)
        play_step(channel, &music->voices[channel]);
}

INLINE void advance_music(void)
{
    if (RARELY(music_is_changing) && follow_music_wishes()) return;
    const Music *tune = music;
    if (!tune || music_is_paused) return;
    if (USES_DRIVER && tune->song) {
        if (!song_frames_left || --song_frames_left) return;
        /* The Z80 has stopped by itself, and the last notes ring on. */
        if (wanted_music == tune) wanted_music = NULL;
        music = NULL;
    } else if (voices_loaded < tune->voice_count) {
        load_next_voice();
    } else if ((music_clock -= tune->steps_per_minute) <= 0) {
        play_steps();
    }
}

static APART void advance_effect(void)
{
    if (wanted_sound) sound = wanted_sound, wanted_sound = NULL, sound_position = sound_wait = 0;
    if (sound_wait--) return;
    const Sound *effect = sound;
    if (effect == &no_sound && !noise_is_music) noise_volume = SILENT;
    sound_wait = effect->period - 1;
    u8 note = sound_position < effect->length ? effect->steps[sound_position] : NOTE_REST;
    /* An effect dies away to about half its loudness. */
    u8 volume = 2 + whole_quotient(sound_position * 4, effect->length);
    u16 has_tone = !USES_DRIVER || driver_borrowed_psg & TONE_CHANNEL_BIT;
    if (has_tone && (note == NOTE_REST || effect->noise)) write_psg(PSG_TONE_VOLUME | SILENT);
    if (note != NOTE_REST && note != NOTE_HOLD) {
        if (effect->noise) {
            strike_drum(note, 0);
        } else {
            write_psg_period(psg_notes[whole_remainder(note - 1, 12)] >>
                             (whole_quotient(note - 1, 12) - 2));
            write_psg(PSG_TONE_VOLUME | volume);
        }
    }
    if (sound_position++ == effect->length) sound = NULL;
}

static APART void advance_noise(void)
{
    noise_volume = lesser(noise_volume + noise_decay, SILENT);
    /* The PSG's step of 2 dB is 8/3 of the YM2612's. */
    u16 faded = noise_volume + (noise_is_music ? music_attenuation * 3 >> 3 : 0);
    write_psg(PSG_NOISE_VOLUME | lesser(faded, SILENT));
    if (noise_volume == SILENT) noise_decay = 0;
}

static APART void give_back_idle_psg(void)
{
    u16 busy =
        (sound && !sound->noise ? TONE_CHANNEL_BIT : 0) | (noise_decay ? NOISE_CHANNEL_BIT : 0);
    if (driver_borrowed_psg & ~busy) driver_give_back_psg(driver_borrowed_psg & ~busy);
}

void do_sound_work(void)
{
    /* The driver takes no commands during a load, so those frames are made up for afterwards. */
    if (USES_DRIVER && driver_holds) {
        owed_sound_frames++;
        return;
    }
    advance_music();
    if (USES_DRIVER && owed_sound_frames) owed_sound_frames--, advance_music();
    if (wanted_sound || sound) advance_effect();
    if (noise_decay) advance_noise();
    if (USES_DRIVER && driver_borrowed_psg) give_back_idle_psg();
    if (USES_DRIVER && driver_samples_wanted) driver_send_samples();
    /* A song that loops needs nothing of the 68000. */
    if (music && (!USES_DRIVER || !music->song || song_frames_left)) return;
    owed_sound_frames = 0;
    sound_has_work = music_is_changing || sound || noise_decay;
}
