/* A tune on two FM channels and effects on the PSG, all played by the 68000. */
#include "game.h"

#define Z80_BUS_REQUEST (*(volatile u16 *)0xA11100)
#define Z80_RUNNING (*(volatile u16 *)0xA11200)
#define FM_ADDRESS (*(volatile u8 *)0xA04000)
#define FM_DATA (*(volatile u8 *)0xA04001)
#define PSG (*(volatile u8 *)0xC00011)

enum { FM_BUSY = 0x80, FM_KEY = 0x28, FM_OPERATORS = 0x30, FM_PITCH = 0xA0, FM_OCTAVE = 0xA4 };
enum { FM_ALGORITHM = 0xB0, FM_SPEAKERS = 0xB4, LEAD = 0, BASS = 1, FRAMES_PER_STEP = 12 };
enum { PSG_TONE = 0x80, PSG_TONE_VOLUME = 0x90, PSG_NOISE = 0xE0, PSG_NOISE_VOLUME = 0xF0 };
enum { SILENT = 15 };

/* The pentatonic scale. A note is its octave, then its name; 0 lets the last one ring. */
enum { C = 1, D, E, G, A };
#define NOTE(name, octave) ((octave) << 4 | (name))

static u8 frames_to_step, tune_step;
static volatile u8 loudness[2]; /* Of each Effect. */

static void write_fm(u8 address, u8 value)
{
    while (FM_ADDRESS & FM_BUSY) {
    }
    FM_ADDRESS = address;
    __asm__ volatile("nop; nop; nop; nop");
    FM_DATA = value;
}

void start_sound(void)
{
    /* For each operator: multiple, level, attack, decay, sustain rate, sustain level and release,
     * and no SSG envelope. The first two modulate the last two. */
    static const u8 voices[2][7 * 4] = {
        {3, 1, 1, 2, 38, 34, 18, 28, 31, 31, 31, 31, 12, 8, 8, 9, 4, 4, 6, 6, 0x47, 0x47, 0x37, 0x37},
        {1, 2, 1, 1, 26, 40, 16, 26, 31, 31, 31, 31, 12, 14, 8, 8, 4, 4, 6, 6, 0x38, 0x58, 0x28, 0x28},
    };
    /* The FM chip is on the Z80's bus and shares its reset. The bus is never given back. */
    Z80_BUS_REQUEST = 0x100;
    Z80_RUNNING = 0x100;
    while (Z80_BUS_REQUEST & 0x100) {
    }
    for (u8 channel = LEAD; channel <= BASS; channel++) {
        for (u8 index = 0; index < COUNT(voices[0]); index++) {
            write_fm(FM_OPERATORS + 4 * index + channel, voices[channel][index]);
        }
        write_fm(FM_ALGORITHM + channel, 0x1C);
        write_fm(FM_SPEAKERS + channel, 0xC0);
    }
    for (u8 channel = 0; channel < 4; channel++) {
        PSG = PSG_TONE_VOLUME | channel << 5 | SILENT;
    }
    PSG = PSG_NOISE | 0x06;
}

static void play_note(u8 channel, u8 note)
{
    static const u16 pitches[] = {[C] = 644, [D] = 723, [E] = 811, [G] = 965, [A] = 1083};
    if (note != 0) {
        u16 pitch = pitches[note & 15];
        write_fm(FM_KEY, channel);
        write_fm(FM_OCTAVE + channel, (note >> 4) << 3 | pitch >> 8);
        write_fm(FM_PITCH + channel, pitch);
        write_fm(FM_KEY, 0xF0 | channel);
    }
}

void play_effect(Effect effect)
{
    loudness[effect] = 13;
}

PHASE void update_sound(void)
{
    static const u8 lead[32] = {
        NOTE(E, 4), NOTE(G, 4), NOTE(C, 5), 0,          NOTE(D, 5), NOTE(C, 5), NOTE(G, 4), 0,
        NOTE(A, 4), 0,          NOTE(E, 5), NOTE(D, 5), NOTE(C, 5), 0,          NOTE(A, 4), 0,
        NOTE(D, 4), NOTE(A, 4), NOTE(D, 5), 0,          NOTE(E, 5), NOTE(D, 5), NOTE(A, 4), 0,
        NOTE(G, 4), 0,          NOTE(D, 5), NOTE(E, 5), NOTE(G, 5), 0,          NOTE(D, 5), 0,
    };
    static const u8 bass[4] = {NOTE(C, 2), NOTE(A, 1), NOTE(D, 2), NOTE(G, 1)};
    if (frames_to_step-- == 0) {
        frames_to_step = FRAMES_PER_STEP - 1;
        play_note(LEAD, lead[tune_step]);
        play_note(BASS, bass[tune_step >> 3] + NOTE(0, tune_step & 1));
        tune_step = (tune_step + 1) & (COUNT(lead) - 1);
    }

    u8 period = loudness[CHIME] > 9 ? 107 : 71;
    PSG = PSG_TONE | (period & 15);
    PSG = period >> 4;
    PSG = PSG_TONE_VOLUME | (SILENT - loudness[CHIME]);
    PSG = PSG_NOISE_VOLUME | (SILENT - loudness[CRASH]);
    for (u8 effect = CHIME; effect <= CRASH; effect++) {
        loudness[effect] -= loudness[effect] > 0;
    }
}
