/* Text on the screen. A line that is still there as it would be written is not written again. */
#include "engine.h"

enum { REMEMBERED_LINES = 24, SCREEN_ROWS = SCREEN_HEIGHT / 8, WIDEST_ROW = 40 };

typedef struct {
    u16 address, length;
    const char *wording; /* Null once something else may have covered the line. */
    s32 values[MOST_TEXT_VALUES];
} ShownLine;

static ShownLine shown_lines[REMEMBERED_LINES], *lines_end = shown_lines, *last_line = shown_lines;
/* The rows of plane A that have had text since it was all erased. */
static u32 written_rows;

INLINE u16 is_in_hud(s16 row) { return row < (s16)current_scene->hud_rows; }

INLINE u16 address_of(s16 column, s16 row)
{
    if (is_in_hud(row)) return window_address(column, row);
    return FOREGROUND + cell_offset(column + (camera_x >> 3), row + (camera_y >> 3));
}

/* A game writes its lines in the same order in each frame, so the next is tried first. */
INLINE ShownLine *line_at(u16 address)
{
    ShownLine *next = last_line + 1 < lines_end ? last_line + 1 : shown_lines;
    if (next->address == address && lines_end != shown_lines) return next;
    for (ShownLine *line = shown_lines; line != lines_end; line++) {
        if (line->address == address) return line;
    }
    return NULL;
}

static void forget_overwritten(u16 address, u16 length)
{
    for (ShownLine *line = shown_lines; line != lines_end; line++) {
        if ((line->address ^ address) >= 128) continue;
        u16 ahead = (u16)(line->address - address) % 128 / 2;
        if (ahead < length || PLANE_COLUMNS - ahead < line->length) line->wording = NULL;
    }
}

static ShownLine *free_line(void)
{
    if (lines_end < shown_lines + REMEMBERED_LINES) return lines_end++;
    ShownLine *line = shown_lines;
    while (line->wording && line + 1 != lines_end) line++;
    return line;
}

/* Reads what would be there without text. */
static void read_bare(u16 *cells, s16 column, s16 row, u16 count)
{
    if (is_in_hud(row)) memset(cells, 0, count * 2);
    else read_foreground(cells, column + (camera_x >> 3), row + (camera_y >> 3), count);
}

APART static void write_line(const char *wording, s16 column, s16 row, const s32 *values,
                             u16 value_count, ShownLine *line)
{
    char letters[WIDEST_ROW + 1];
    u16 cells[WIDEST_ROW], address = address_of(column, row);
    u16 length = put_into_words(letters, (screen_width >> 3) - column, wording, values);
    u16 old_length = line ? line->length : 0;
    u16 look = CELL_IN_FRONT | current_scene->font_palette, count = length, *cell = cells;
    /* A glyph's number takes the place of the low byte. */
    const char *letter = letters;
    u16 code = 0;
    __asm__ volatile("jra 2f\n"
                     "1: move.b (%4, %2.w), %3\n move.w %3, (%0)+\n"
                     "2: move.b (%1)+, %2\n jne 1b"
                     : "+a"(cell), "+a"(letter), "+d"(code), "+d"(look)
                     : "a"(glyph_tiles)
                     : "memory", "cc");
    if (PROJECT_FORMAT > 1 && old_length > length)
        read_bare(cell, column + length, row, old_length - length), count = old_length;
    if (!queue_cells(address, cells, count)) return;
    if (!is_in_hud(row)) written_rows |= 1u << address / 128 % PLANE_ROWS;
    forget_overwritten(address, count);
    last_line = line = line ? line : free_line();
    line->address = address, line->length = length, line->wording = wording;
    for (s32 *kept = line->values; value_count--;) *kept++ = *values++;
}

void show_text(s16 column, s16 row, const char *wording, const s32 *values, u16 value_count)
{
    if ((u16)column >= (u16)screen_width >> 3 || (u16)row >= SCREEN_ROWS) return;
    ShownLine *line = line_at(address_of(column, row));
    if (line && line->wording == wording) {
        const s32 *kept = line->values, *value = values;
        s16 left = value_count;
        last_line = line;
        do {
            if (--left < 0) return;
        } while (*kept++ == *value++);
    }
    write_line(wording, column, row, values, value_count, line);
}

static void erase_row(s16 column, s16 row, u16 count)
{
    u16 cells[DRAWN_COLUMNS], address = address_of(column, row);
    read_bare(cells, column, row, count);
    queue_cells(address, cells, count);
    forget_overwritten(address, count);
}

void erase_text(s16 column, s16 row, s16 width, s16 height)
{
    s16 left = greater(column, 0), right = lesser(column + width, screen_width >> 3);
    s16 bottom = lesser(row + height, SCREEN_ROWS);
    for (row = greater(row, 0); row < bottom && left < right; row++)
        erase_row(left, row, right - left);
}

void erase_all_text(void)
{
    erase_text(0, 0, WIDEST_ROW, current_scene->hud_rows);
    /* Text that has scrolled under the hud counts too. */
    u16 cells[DRAWN_COLUMNS];
    for (s16 row = camera_y >> 3, end = row + DRAWN_ROWS; row < end; row++) {
        if (!(written_rows & 1u << (u16)row % PLANE_ROWS)) continue;
        read_foreground(cells, camera_x >> 3, row, DRAWN_COLUMNS);
        queue_cells(FOREGROUND + cell_offset(camera_x >> 3, row), cells, DRAWN_COLUMNS);
    }
    reset_text();
}

/* Each is written again when it is next asked for, and still covers what it replaces. */
void forget_shown_text(void)
{
    for (ShownLine *line = shown_lines; line != lines_end; line++) line->wording = NULL;
}

void forget_text_on_map(void)
{
    if (!written_rows) return;
    for (ShownLine *line = shown_lines; line != lines_end; line++) {
        if (line->address < WINDOW) line->wording = NULL;
    }
}

void reset_text(void) { lines_end = last_line = shown_lines, written_rows = 0; }
