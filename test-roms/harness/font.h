/* A tiny font. */
#pragma once

#include "harness.h"

/* Digits, then letters: an octal digit for each of five rows of three dots. */
static const u16 font[] = {
    075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717, 025755, 065656,
    034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555,
    025552, 065644, 025563, 065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247,
};

/* Puts the glyphs in the tiles from 1 on, in colour 1. */
static void load_font(void)
{
    VDP_COMMAND = COMMAND(VRAM_WRITE, 32);
    for (u16 glyph = 0; glyph < sizeof font / sizeof *font; glyph++)
        for (u16 row = 0; row < 8; row++) {
            static const u8 shifts[8] = {12, 9, 9, 6, 3, 3, 0, 15};
            u16 dots = font[glyph] >> shifts[row];
            LONG_AT(0xC00000) = (dots & 4 ? 0x11000000 : 0) | (dots & 2 ? 0x110000 : 0) | (dots & 1 ? 0x1100 : 0);
        }
}
