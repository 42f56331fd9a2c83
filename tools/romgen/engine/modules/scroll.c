/* Bands of the background that follow the camera in part, or drift by themselves. */
#include "../engine.h"

enum { SCREEN_ROWS = SCREEN_HEIGHT / 8, MOST_BANDS = 32, BY_ROW = 2, BY_LINE = 3, ROW_BYTES = 32 };

typedef struct {
    s16 first_row, last_row;
    fixed parallax, drift;
    s16 offset;
    u16 part;
} Band;

/* In order of their first rows. One that starts lower is drawn over one that starts higher. */
static Band bands[MOST_BANDS], *bands_end = bands;
/* How far to the right the VDP is to shift each row that shows. */
static s16 background_shifts[DRAWN_ROWS], foreground_shifts[SCREEN_ROWS];
/* The foreground's and the background's, for each line. */
static u32 line_shifts[SCROLLS_BY_LINE ? SCREEN_HEIGHT + 16 : 1];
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
        band->first_row = first, band->offset = band->part = 0;
    }
    band->last_row = clamped(last, first, lowest), band->parallax = parallax, band->drift = drift;
}

OBSERVED void update_scroll(void)
{
    for (Band *band = bands; band != bands_end; band++)
        advance_by(&band->offset, &band->part, band->drift);
}

/* Null if there are no bands. */
s16 *find_band_shifts(s16 usual_x, s16 y)
{
    if (bands_end == bands) return NULL;
    fill_words(background_shifts, -usual_x, DRAWN_ROWS);
    /* Where the background repeats, so do its bands. */
    s16 repeat = SCROLLS_BY_LINE && current_scene->parallax_y ? background_rows() : DRAWN_ROWS;
    s16 top = y ? whole_remainder(y >> 3, repeat) : 0;
    if (top < 0) top += repeat;
    for (const Band *band = bands; band != bands_end; band++) {
        s16 shift = band->offset - (word_product(camera_x, band->parallax) >> 8);
        for (s16 start = -top; start < DRAWN_ROWS; start += repeat) {
            s16 first = start + band->first_row, end = start + band->last_row + 1;
            if (first < 0) first = 0;
            if (end > DRAWN_ROWS) end = DRAWN_ROWS;
            if (first < end) fill_words(background_shifts + first, shift, end - first);
        }
    }
    return background_shifts;
}

/* The VDP's rows of scroll are the screen's. If the background moves up and down, lines are used.
 */
void show_band_shifts(s16 y)
{
    if (!SCROLLS_BY_LINE || !current_scene->parallax_y) {
        if (foreground_shifts[0] != -camera_x)
            fill_words(foreground_shifts, -camera_x, SCREEN_ROWS);
        scroll_mode = BY_ROW;
        queue_short_transfer(SCROLL_TABLE, foreground_shifts, SCREEN_ROWS, ROW_BYTES);
        queue_short_transfer(SCROLL_TABLE + 2, background_shifts, SCREEN_ROWS, ROW_BYTES);
        return;
    }
    u32 *line = line_shifts, pair = (u32)(u16)-camera_x << 16;
    for (const s16 *shift = background_shifts; shift != background_shifts + DRAWN_ROWS;) {
        __asm__ volatile("move.w (%2)+, %1\n .rept 8\n move.l %1, (%0)+\n .endr"
                         : "+a"(line), "+d"(pair), "+a"(shift)
                         :
                         : "memory");
    }
    scroll_mode = BY_LINE;
    queue_short_transfer(SCROLL_TABLE, line_shifts + (y & 7), SCREEN_HEIGHT * 2, 2);
}

void present_scroll(void) { VDP_CONTROL = MODE_3 | scroll_mode; }

void forget_scroll(void) { bands_end = bands, scroll_mode = 0; }
