/* The background on plane B, and the map on plane A, which is redrawn at its edges as it scrolls.
 */
#include "engine.h"

enum { PLANE_COLUMNS = 64, PLANE_ROWS = 32, DRAWN_COLUMNS = 41, DRAWN_ROWS = 29 };

s16 camera_x, camera_y, screen_width = 320, wanted_screen_width = 320;
static s16 drawn_column, drawn_row;

void load_tiles(const Tiles *tiles)
{
    sound_before_transfers();
    load_vram(tiles->first * 32, tiles->patterns, tiles->count * 16);
    sound_after_transfers();
}

static const u16 *map_cell(s16 column, s16 row)
{
    return current_scene->foreground + (u32)(u16)row * current_scene->map_pitch + column;
}

static u16 plane_address(u16 column, u16 row)
{
    return FOREGROUND + (row % PLANE_ROWS * PLANE_COLUMNS + column % PLANE_COLUMNS) * 2;
}

static void draw_row(s16 row)
{
    const u16 *cells = map_cell(drawn_column, row);
    u16 before_wrap = lesser(DRAWN_COLUMNS, PLANE_COLUMNS - (u16)drawn_column % PLANE_COLUMNS);
    load_vram(plane_address(drawn_column, row), cells, before_wrap);
    if (before_wrap < DRAWN_COLUMNS)
        load_vram(plane_address(0, row), cells + before_wrap, DRAWN_COLUMNS - before_wrap);
}

static void draw_column(s16 column)
{
    const u16 *cell = map_cell(column, drawn_row);
    u16 pitch = current_scene->map_pitch;
    VDP_CONTROL = INCREMENT | PLANE_COLUMNS * 2;
    VDP_COMMAND = VRAM_WRITE(plane_address(column, drawn_row));
    for (u16 row = drawn_row, end = row + DRAWN_ROWS; row != end; row++, cell += pitch) {
        if (row % PLANE_ROWS == 0) VDP_COMMAND = VRAM_WRITE(plane_address(column, 0));
        VDP_DATA = *cell;
    }
    VDP_CONTROL = INCREMENT | 2;
}

/* Only with the display off. */
void redraw_map(void)
{
    drawn_column = camera_x >> 3, drawn_row = camera_y >> 3;
    if (!current_scene->foreground) return;
    for (s16 row = 0; row < DRAWN_ROWS; row++) draw_row(drawn_row + row);
}

OBSERVED void draw_background(void)
{
    load_tiles(&current_scene->background_tiles);
    if (current_scene->background)
        load_vram(BACKGROUND, current_scene->background, PLANE_BYTES / 2);
}

OBSERVED void draw_foreground(void)
{
    load_tiles(&current_scene->foreground_tiles);
    redraw_map();
}

void present_planes(void)
{
    if (current_scene->foreground) {
        while (drawn_column < camera_x >> 3) draw_column(drawn_column++ + DRAWN_COLUMNS);
        while (drawn_column > camera_x >> 3) draw_column(--drawn_column);
        while (drawn_row < camera_y >> 3) draw_row(drawn_row++ + DRAWN_ROWS);
        while (drawn_row > camera_y >> 3) draw_row(--drawn_row);
    }
    VDP_COMMAND = VSRAM_WRITE;
    VDP_DATA = camera_y;
    VDP_COMMAND = VRAM_WRITE(SCROLL_TABLE);
    VDP_DATA = -camera_x;
#if USES_SCROLL
    present_scroll();
#endif
}

OBSERVED void clear_maps(void)
{
    blank_display();
    /* Text that was never shown must not land on the next scene. */
    present_text();
    clear_vram(FOREGROUND, PLANE_BYTES * 2);
}

OBSERVED void clear_images(void) { clear_vram(BACKGROUND, PLANE_BYTES); }

/* A tile that the next scene uses without loading it then shows as a hole. */
OBSERVED void clear_vdp(void) { clear_vram(0, FOREGROUND); }

OBSERVED void reset_image_scroll(void)
{
#if USES_SCROLL
    forget_scroll();
#endif
    VDP_COMMAND = VRAM_WRITE(SCROLL_TABLE + 2);
    VDP_DATA = 0;
}

OBSERVED void reset_plane_scroll(void) { VDP_CONTROL = MODE_3; }

OBSERVED void update_vdp_layout(void)
{
    screen_width = wanted_screen_width;
    VDP_CONTROL = MODE_4 | (screen_width == 320 ? 0x81 : 0);
}
