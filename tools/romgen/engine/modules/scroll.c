/* Bands of the background that follow the camera in part, or drift by themselves. */
#include "../engine.h"

enum { ROWS = SCREEN_HEIGHT / 8, BY_ROW = 2, ROW_BYTES = 32 };

typedef struct {
    u16 last_row;
    fixed parallax, drift;
    s16 offset;
    u16 part;
} Band;

/* A band is kept at its first row. One that starts lower is drawn over one that starts higher. */
static Band bands[ROWS];
static s16 background_rows[ROWS], foreground_rows[ROWS];
static u32 band_starts;

void scroll_rows(s16 first, s16 last, fixed parallax, fixed drift)
{
    first = clamped(first, 0, ROWS - 1);
    Band *band = &bands[first];
    band->last_row = clamped(last, first, ROWS - 1), band->parallax = parallax, band->drift = drift;
    band_starts |= 1u << first;
}

OBSERVED void update_scroll(void)
{
    Band *band = bands;
    s16 *first = background_rows;
    for (u32 starts = band_starts; starts; starts >>= 1, band++, first++) {
        if (!(starts & 1)) continue;
        advance_by(&band->offset, &band->part, band->drift);
        s16 scroll = band->offset - (camera_x * band->parallax >> 8);
        for (s16 *row = first, *last = background_rows + band->last_row; row <= last;)
            *row++ = scroll;
    }
    if (foreground_rows[0] == -camera_x) return;
    for (u16 row = 0; row < ROWS; row++) foreground_rows[row] = -camera_x;
}

void present_scroll(void)
{
    if (!band_starts) return;
    VDP_CONTROL = MODE_3 | BY_ROW;
    VDP_CONTROL = INCREMENT | ROW_BYTES;
    dma(VRAM_WRITE(SCROLL_TABLE), foreground_rows, ROWS);
    dma(VRAM_WRITE(SCROLL_TABLE + 2), background_rows, ROWS);
    VDP_CONTROL = INCREMENT | 2;
}

void forget_scroll(void)
{
    memset(bands, 0, sizeof bands);
    memset(background_rows, 0, sizeof background_rows);
    band_starts = 0;
}
