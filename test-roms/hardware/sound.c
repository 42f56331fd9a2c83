/* What a game can read back of the YM2612, and then a chord on both sound chips. */
#include "harness.h"

enum { TIMER_A = 1, TIMER_B = 2, BUSY = 0x80 };

static void write_fm(u8 address, u8 value)
{
    while (FM_PORT(0) & BUSY) {}
    FM_PORT(0) = address;
    FM_PORT(1) = value;
}

/* Starts a timer near the top of the picture, and gives the lines until its flag rises. */
static u16 lines_until(u8 timer)
{
    write_fm(0x27, 0x30);
    wait_for_line(TOP_LINE);
    write_fm(0x27, timer | timer << 2);
    while (!(FM_PORT(0) & timer)) {}
    return V_COUNTER - TOP_LINE;
}

static void check_status(void)
{
    /* Busy lasts 32 of the chip's cycles, which are 192 of the 68000's. A turn takes 27. */
    u16 turns = 0;
    write_fm(0x2B, 0);
    __asm__ volatile("1: addq.w #1, %0\ntst.b (%1)\nbmi.s 1b" : "+d"(turns) : "a"(0xA04000));
    expect_between("a write makes it busy", turns, 6, 9);

    /* A sample lasts 1,008 master ticks and a line 3,420. */
    write_fm(0x24, 0x80);
    write_fm(0x25, 0);
    expect_between("timer a counts 512 samples", lines_until(TIMER_A), 150, 152);
    write_fm(0x26, 256 - 40);
    expect_between("timer b counts 40 times 16", lines_until(TIMER_B), 183, 190);
    write_fm(0x27, 0x20);
    wait_for_line(TOP_LINE);
    expect("a flag can be cleared", FM_PORT(0) & TIMER_B, 0);

    (void)lines_until(TIMER_A);
    Z80_RESET = 0;
    wait_for_line(V_COUNTER + 2);
    take_z80_bus();
    expect("the z80s reset resets it", FM_PORT(0) & TIMER_A, 0);
}

/* A sine of 440 Hz on the left, and a square wave of 660 Hz on both sides. */
static void play_chord(void)
{
    static const u8 settings[][2] = {
        {0xB0, 0x07}, {0xB4, 0x80}, {0x3C, 0x01}, {0x4C, 0x08}, {0x5C, 0x1F}, {0x8C, 0x0F},
        {0xA4, 0x24}, {0xA0, 0x3B}, {0x28, 0x80},
    };
    for (u16 index = 0; index < sizeof settings / sizeof *settings; index++)
        write_fm(settings[index][0], settings[index][1]);
    PSG = 0xBF, PSG = 0xDF, PSG = 0xFF;
    PSG = 0x80 | (169 & 15), PSG = 169 >> 4, PSG = 0x92;
}

int main(void)
{
    reset_video();
    take_z80_bus();
    check_status();
    play_chord();
    return report();
}
