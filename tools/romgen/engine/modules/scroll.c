/* Bands of the background that follow the camera in part, or drift by themselves. */
#include "../engine.h"

enum { SCREEN_ROWS = SCREEN_HEIGHT / 8, MOST_BANDS = 32, BY_ROW = 2, BY_LINE = 3, ROW_BYTES = 32 };

typedef struct {
    s16 first_row, last_row;
    fixed parallax, drift;
    s32 offset; /* In 256ths of a pixel. */
} Band;

/* In order of their first rows. One that starts lower is drawn over one that starts higher. */
static Band bands[MOST_BANDS], *bands_end = bands;
/* The foreground's scroll and then the background's, for each row or for each line. */
static s16 scroll_pairs[SCROLLS_BY_LINE ? SCREEN_HEIGHT : SCREEN_ROWS][2];
static u8 scroll_mode;

OBSERVED static void warn_too_many_bands(void) {}

INLINE s16 background_rows(void)
{
    return current_scene->background.cells ? current_scene->background.rows : PLANE_ROWS;
}

void scroll_rows(s16 first, s16 last, fixed parallax, fixed drift)
{
    s16 lowest = current_scene->parallax_y ? background_rows() - 1 : SCREEN_ROWS - 1;
    first = clamped(first, 0, lowest);
    Band *band = bands;
    while (band != bands_end && band->first_row < first) band++;
    if (band == bands_end || band->first_row != first) {
        if (bands_end == bands + MOST_BANDS) {
            warn_too_many_bands();
            return;
        }
        for (Band *moved = bands_end++; moved != band; moved--) moved[0] = moved[-1];
        band->first_row = first, band->offset = 0;
    }
    band->last_row = clamped(last, first, lowest), band->parallax = parallax, band->drift = drift;
}

OBSERVED void update_scroll(void)
{
    for (Band *band = bands; band != bands_end; band++) band->offset += band->drift;
}

/* Gives the scroll of each row of the background that shows, or false if there are no bands. */
u16 find_band_scrolls(s32 *scrolls, s16 usual_x, s16 y)
{
    if (bands_end == bands) return 0;
    for (s32 *row = scrolls; row != scrolls + DRAWN_ROWS;) *row++ = usual_x;
    s16 rows = background_rows(), top = y ? whole_remainder(y >> 3, rows) : 0;
    if (top < 0) top += rows;
    for (const Band *band = bands; band != bands_end; band++) {
        s32 scroll = (camera_x * band->parallax >> 8) - (band->offset >> 8);
        /* Where the background repeats, so do its bands. */
        s16 repeat = current_scene->parallax_y ? rows : DRAWN_ROWS;
        for (s16 start = -top; start < DRAWN_ROWS; start += repeat) {
            s16 first = greater(start + band->first_row, 0);
            s32 *end = scrolls + lesser(start + band->last_row + 1, DRAWN_ROWS);
            for (s32 *row = scrolls + first; row < end;) *row++ = scroll;
        }
    }
    return 1;
}

/* The VDP's rows of scroll are the screen's. If the background moves up and down, lines are used. */
void show_band_scrolls(const s32 *scrolls, s16 y)
{
    u32 *pair = (u32 *)scroll_pairs, foreground = (u32)(u16)-camera_x << 16;
    if (!SCROLLS_BY_LINE || !current_scene->parallax_y) {
        while (pair != (u32 *)scroll_pairs + SCREEN_ROWS) *pair++ = foreground | (u16) - *scrolls++;
        scroll_mode = BY_ROW;
        blanking_cycles_left -= 1400;
        return;
    }
    u32 value = foreground | (u16) - *scrolls++;
    for (u16 line = y & 7; line < 8; line++) *pair++ = value;
    for (u16 row = 1; row < SCREEN_ROWS; row++, pair += 8) {
        value = foreground | (u16) - *scrolls++;
        pair[0] = pair[1] = pair[2] = pair[3] = pair[4] = pair[5] = pair[6] = pair[7] = value;
    }
    for (u16 line = y & 7; line; line--) *pair++ = foreground | (u16) - *scrolls;
    scroll_mode = BY_LINE;
    queue_transfer(SCROLL_TABLE, scroll_pairs, SCREEN_HEIGHT * 2, 2);
}

void present_scroll(void)
{
    VDP_CONTROL = MODE_3 | scroll_mode;
    if (scroll_mode != BY_ROW) return;
    u32 command = VRAM_WRITE(SCROLL_TABLE);
    for (const u32 *pair = (u32 *)scroll_pairs; pair != (u32 *)scroll_pairs + SCREEN_ROWS;) {
        VDP_COMMAND = command, command += ROW_BYTES << 16;
        *(volatile u32 *)&VDP_DATA = *pair++;
    }
}

void forget_scroll(void) { bands_end = bands, scroll_mode = 0; }
