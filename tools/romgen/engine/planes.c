/* The foreground on plane A and the background on plane B. Each is a picture of any size, of which
 * the plane holds what the screen can show. Its edges are drawn again as it scrolls. */
#include "engine.h"

enum { CHUNK = 16, DOWN = PLANE_COLUMNS * 2, ACROSS = 2 };
/* A row that is further than this from its place is drawn anew, and not a column at a time. */
enum { LONGEST_SLIDE = 8 };
enum { EDGE_WORDS = 8 * DRAWN_COLUMNS };

typedef struct {
    const PlanePicture *picture;
    u16 address;
    s16 first_row;
    s16 first_columns[PLANE_ROWS]; /* Rows of the background may scroll apart. */
} ScrolledPlane;

s16 camera_x, camera_y, screen_width = 320, wanted_screen_width = 320;
static ScrolledPlane front_plane, back_plane;
static s16 background_x, background_y;
/* The cells that this frame's transfers take. */
static u16 edge_cells[EDGE_WORDS], *edges_end;

/* In parts, since the sound driver has no more samples at hand than one of them takes. */
void load_tiles(const Tiles *tiles)
{
    enum { MOST_AT_ONCE = 256, CYCLES_A_TILE = 90 };
    for (u16 done = 0, count; done < tiles->count; done += count) {
        count = fewer(tiles->count - done, MOST_AT_ONCE);
        plan_loading(count * CYCLES_A_TILE);
        load_vram((tiles->first + done) * 32, tiles->patterns + done * 32, count * 16);
    }
}

INLINE u16 wrapped(s16 place, u16 length)
{
    if (!RARELY((u16)place >= length)) return place;
    s16 rest = whole_remainder(place, length);
    return rest < 0 ? rest + length : rest;
}

INLINE const u16 *cell_in(const PlanePicture *picture, u16 column, u16 row)
{
    const u16 *chunks = picture->chunks + (u32)(u16)(row / CHUNK) * picture->chunks_across;
    u16 within = (u16)(row % CHUNK * CHUNK) + column % CHUNK;
    return picture->cells + ((u32)chunks[column / CHUNK] << 8 | within);
}

static void read_cells(const PlanePicture *picture, u16 *to, s16 first_column, s16 first_row,
                       u16 count, u16 direction)
{
    u16 column = wrapped(first_column, picture->columns), row = wrapped(first_row, picture->rows);
    for (u16 *cell = to, left = count, length; left; left -= length) {
        const u16 *from = cell_in(picture, column, row);
        if (direction == DOWN) {
            length = fewer(left, fewer(CHUNK - row % CHUNK, picture->rows - row));
            cell = gather_words(cell, from, length, CHUNK * 2);
            if ((row += length) == picture->rows) row = 0;
        } else {
            length = fewer(left, fewer(CHUNK - column % CHUNK, picture->columns - column));
            cell = copy_words(cell, from, length);
            if ((column += length) == picture->columns) column = 0;
        }
    }
#if USES_TILES
    if (picture == front_plane.picture)
        apply_changed_tiles(to, first_column, first_row, count, direction == DOWN);
#endif
}

void read_foreground(u16 *cells, s16 column, s16 row, u16 count)
{
    if (!front_plane.picture->cells) {
        memset(cells, 0, count * 2);
        return;
    }
    read_cells(front_plane.picture, cells, column, row, count, ACROSS);
#if USES_TILE_STREAMING
    if (front_plane.picture->looks) find_streamed_tiles(front_plane.picture, cells, count);
#endif
}

#if USES_TILES && USES_TILE_STREAMING
void drop_foreground_cell(s16 column, s16 row)
{
    u16 cell;
    read_cells(front_plane.picture, &cell, column, row, 1, ACROSS);
    drop_streamed_tiles(front_plane.picture, &cell, 1);
}
#endif

u16 foreground_shows(s16 column, s16 row)
{
    return (u16)(row - front_plane.first_row) < DRAWN_ROWS &&
           (u16)(column - front_plane.first_columns[(u16)row % PLANE_ROWS]) < DRAWN_COLUMNS;
}

static void draw_cells(ScrolledPlane *plane, s16 column, s16 row, u16 count, u16 direction)
{
    u16 *cells = edges_end;
    edges_end += count;
    read_cells(plane->picture, cells, column, row, count, direction);
#if USES_TILE_STREAMING
    if (plane->picture->looks) take_streamed_tiles(plane->picture, cells, count);
#endif
    u16 room = direction == DOWN ? PLANE_ROWS - (u16)row % PLANE_ROWS
                                 : PLANE_COLUMNS - (u16)column % PLANE_COLUMNS;
    queue_short_transfer(plane->address + cell_offset(column, row), cells, fewer(count, room),
                         direction);
    if (count > room) {
        u16 start = direction == DOWN ? cell_offset(column, 0) : cell_offset(0, row);
        queue_short_transfer(plane->address + start, cells + room, count - room, direction);
    }
    if (!display_on) make_transfers_now(), edges_end = edge_cells;
}

/* These cells have left the screen. */
INLINE void drop_cells(MAYBE_UNUSED ScrolledPlane *plane, MAYBE_UNUSED s16 column,
                       MAYBE_UNUSED s16 row, MAYBE_UNUSED u16 count, MAYBE_UNUSED u16 direction)
{
#if USES_TILE_STREAMING
    if (!plane->picture->looks) return;
    u16 cells[DRAWN_COLUMNS];
    read_cells(plane->picture, cells, column, row, count, direction);
    drop_streamed_tiles(plane->picture, cells, count);
#endif
}

/* An edge of streamed tiles may take twice what it is allowed here, which the period can still
 * bear. */
INLINE u16 has_time_for_edge(const ScrolledPlane *plane)
{
    return has_time_for(USES_TILE_STREAMING && plane->picture->looks ? 56 : 4) &&
           edges_end + DRAWN_COLUMNS <= edge_cells + EDGE_WORDS;
}

/* `leaving` is the row that makes way for it. */
static void replace_row(ScrolledPlane *plane, s16 leaving, s16 row, s16 column)
{
    drop_cells(plane, plane->first_columns[(u16)leaving % PLANE_ROWS], leaving, DRAWN_COLUMNS,
               ACROSS);
    plane->first_columns[(u16)row % PLANE_ROWS] = column;
    draw_cells(plane, column, row, DRAWN_COLUMNS, ACROSS);
}

/* These two go as far toward `wanted` as there is time for, and give the scroll that they reach. */
static s16 scroll_down(ScrolledPlane *plane, s16 wanted)
{
    while (plane->first_row != wanted >> 3) {
        s16 first = plane->first_row, last = first + DRAWN_ROWS - 1;
        if (!has_time_for_edge(plane)) return clamped(wanted, first * 8, first * 8 + 7);
        if (first < wanted >> 3) {
            replace_row(plane, first, last + 1, plane->first_columns[(u16)last % PLANE_ROWS]);
            plane->first_row++;
        } else {
            replace_row(plane, last, first - 1, plane->first_columns[(u16)first % PLANE_ROWS]);
            plane->first_row--;
        }
    }
    return wanted;
}

/* The rows are all drawn from the same column. */
static s16 scroll_across(ScrolledPlane *plane, s16 row, u16 count, s16 wanted)
{
    s16 first = plane->first_columns[(u16)row % PLANE_ROWS], goal = wanted >> 3;
    if (first == goal) return wanted;
    if (plane == &back_plane && magnitude((s16)(goal - first)) > LONGEST_SLIDE) {
        for (; count && has_time_for_edge(plane); count--, row++)
            replace_row(plane, row, row, goal);
        return wanted;
    }
    while (first != goal && has_time_for_edge(plane)) {
        s16 leaving = first < goal ? first++ : --first + DRAWN_COLUMNS;
        drop_cells(plane, leaving, row, count, DOWN);
        draw_cells(plane, leaving < first ? leaving + DRAWN_COLUMNS : first, row, count, DOWN);
    }
    u16 top = (u16)row % PLANE_ROWS, before_wrap = fewer(count, PLANE_ROWS - top);
    fill_words(plane->first_columns + top, first, before_wrap);
    if (count > before_wrap) fill_words(plane->first_columns, first, count - before_wrap);
    return first == goal ? wanted : first * 8 + (first < goal ? 7 : 0);
}

/* The foreground never repeats, so its chunks lie in the plane as they do in its picture, and
 * whole rows of them can be written with no ado. */
static void write_chunks(s16 first_column, s16 first_row)
{
    const PlanePicture *picture = front_plane.picture;
    for (u16 column = first_column & -CHUNK; column < first_column + DRAWN_COLUMNS;
         column += CHUNK) {
        for (u16 row = first_row, end = row + DRAWN_ROWS, length; row != end; row += length) {
            length = fewer(end - row, CHUNK - row % CHUNK);
            const u16 *from = cell_in(picture, column, row);
            u32 command = VRAM_WRITE(FOREGROUND + cell_offset(column, row));
            for (u16 left = length; left; left--, command += DOWN << 16) {
                VDP_COMMAND = command;
                __asm__ volatile(".rept 8\n move.l (%0)+, (%1)\n .endr"
                                 : "+a"(from)
                                 : "a"(&VDP_DATA));
            }
        }
    }
}

static void draw_whole(ScrolledPlane *plane, s16 x, s16 y)
{
    const PlanePicture *picture = plane->picture;
    plane->first_row = y >> 3;
    fill_words(plane->first_columns, x >> 3, PLANE_ROWS);
    edges_end = edge_cells;
    if (!picture->cells) return;
    if (plane == &front_plane && !picture->looks &&
        collision_rows == current_scene->collision_rows) {
        plan_loading(36000);
        write_chunks(x >> 3, y >> 3);
        return;
    }
    for (s16 row = y >> 3, end = row + DRAWN_ROWS; row < end; row++) {
        plan_loading(picture->looks ? 36000 : 8000);
        draw_cells(plane, x >> 3, row, DRAWN_COLUMNS, ACROSS);
    }
}

INLINE void aim_background(void)
{
    background_x = camera_x * current_scene->parallax_x >> 8;
    background_y = camera_y * current_scene->parallax_y >> 8;
}

/* Only with the display off. */
void redraw_map(void)
{
#if USES_TILE_STREAMING
    forget_streamed_tiles();
#endif
    front_plane.picture = &current_scene->foreground, front_plane.address = FOREGROUND;
    back_plane.picture = &current_scene->background, back_plane.address = BACKGROUND;
    aim_background();
    draw_whole(&front_plane, camera_x, camera_y);
    draw_whole(&back_plane, background_x, background_y);
    forget_text_on_map();
}

#if USES_SCROLL
/* Rows that are drawn from one column and want one scroll move together. */
static u16 scroll_bands_across(s16 *shifts)
{
    u16 has_kept_up = 1;
    for (u16 first = 0, end = 1; first < DRAWN_ROWS; end++) {
        s16 row = back_plane.first_row + first;
        if (end < DRAWN_ROWS && shifts[end] == shifts[first] &&
            back_plane.first_columns[(u16)(back_plane.first_row + end) % PLANE_ROWS] ==
                back_plane.first_columns[(u16)row % PLANE_ROWS])
            continue;
        s16 reached = scroll_across(&back_plane, row, end - first, -shifts[first]);
        has_kept_up &= reached == (s16)-shifts[first];
        fill_words(shifts + first, -reached, end - first);
        first = end;
    }
    return has_kept_up;
}
#endif

/* False if the background has fallen behind. */
INLINE u16 scroll_background(void)
{
    aim_background();
    s16 x = background_x, y = background_y;
    if (back_plane.picture->cells) background_y = scroll_down(&back_plane, y);
#if USES_SCROLL
    s16 *shifts = find_band_shifts(x, background_y);
    if (shifts) {
        u16 has_kept_up = !back_plane.picture->cells || scroll_bands_across(shifts);
        show_band_shifts(background_y);
        return has_kept_up && background_y == y;
    }
#endif
    if (back_plane.picture->cells)
        background_x = scroll_across(&back_plane, back_plane.first_row, DRAWN_ROWS, x);
    return background_x == x && background_y == y;
}

/* If the planes cannot keep up, the camera waits for them. Whatever had to wait goes first next
 * time. */
void scroll_planes(void)
{
    static u8 goes_down_first, background_is_behind;
    edges_end = edge_cells;
    s16 row = front_plane.first_row, column = front_plane.first_columns[(u16)row % PLANE_ROWS];
    if (front_plane.picture->cells && (camera_x >> 3 != column || camera_y >> 3 != row)) {
        if (background_is_behind) {
            camera_x = clamped(camera_x, column * 8, column * 8 + 7);
            camera_y = clamped(camera_y, row * 8, row * 8 + 7);
        }
        s16 x = camera_x, y = camera_y;
        if (goes_down_first) camera_y = scroll_down(&front_plane, y);
        camera_x = scroll_across(&front_plane, front_plane.first_row, DRAWN_ROWS, x);
        camera_y = scroll_down(&front_plane, camera_y);
        if (!background_is_behind)
            goes_down_first = camera_y != y && (camera_x == x || !goes_down_first);
        forget_text_on_map();
    }
    background_is_behind = !scroll_background() && !background_is_behind;
}

void present_planes(void)
{
    VDP_COMMAND = VSRAM_WRITE;
    VDP_DATA = camera_y, VDP_DATA = background_y;
    VDP_COMMAND = VRAM_WRITE(SCROLL_TABLE);
    VDP_DATA = -camera_x, VDP_DATA = -background_x;
#if USES_SCROLL
    present_scroll();
#endif
}

OBSERVED void draw_background(void)
{
    load_tiles(&current_scene->background_tiles);
    if (!current_scene->background_plane) return;
    plan_loading(12000);
    load_vram(BACKGROUND, current_scene->background_plane, PLANE_BYTES / 2);
}

OBSERVED void draw_foreground(void)
{
    load_tiles(&current_scene->foreground_tiles);
#if USES_TILE_ANIMATION
    start_tile_animations();
#endif
    redraw_map();
}

OBSERVED void clear_maps(void)
{
    blank_display();
    /* What was never shown must not land on the next scene. */
    make_transfers_now();
    present_cells();
    reset_text();
    plan_loading(50000);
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
