/* Reading and changing the map's tiles. The map stays in ROM, with a table of the changes in RAM.
 *
 * A row of walls is copied to RAM when it first changes. Once the room for copies is used up, it
 * is replaced instead by one whose every cell says to ask here, which is slower to collide with. */
#include "../engine.h"

typedef struct {
    u16 column, row; /* Of the tile. */
    const TileStamp *stamp;
} TileChange;

/* It is at most half full, and searched from the place's hash on. */
enum { CHANGE_SLOTS = 1 << (32 - __builtin_clz(2 * MAX_TILES - 1)) };

enum { COPY_BYTES = 4096 };

static TileChange tile_changes[CHANGE_SLOTS];
static u16 change_count, copied_bytes;
static u8 row_copies[COPY_BYTES], row_has_changed[MOST_CHANGEABLE_ROWS],
    column_has_changed[MOST_CHANGEABLE_COLUMNS];
static const u8 *rows_in_ram[MOST_CHANGEABLE_ROWS];
static const u8 changed_row[MOST_CHANGEABLE_COLUMNS] = {[0 ... MOST_CHANGEABLE_COLUMNS - 1] =
                                                            CELL_MAY_HAVE_CHANGED};

OBSERVED static void warn_too_many_tiles(void) {}
OBSERVED static void warn_unknown_tile(s32 number) { (void)number; }
OBSERVED static void warn_unknown_class(const char *name) { (void)name; }

void forget_changed_tiles(void)
{
    if (!change_count) return;
    memset(tile_changes, 0, sizeof tile_changes);
    memset(row_has_changed, 0, sizeof row_has_changed);
    memset(column_has_changed, 0, sizeof column_has_changed);
    change_count = copied_bytes = 0;
}

/* Tiles are nearly always one, two or four cells on a side. */
INLINE u16 tiles_in(u16 cells, u16 side)
{
    return side <= 2 ? cells >> (side - 1) : whole_quotient(cells, side);
}

/* The change there, or the free slot for one. */
INLINE TileChange *change_at(u16 column, u16 row)
{
    for (u16 slot = column + (row << 5) + (row << 2) + row;; slot++) {
        TileChange *change = &tile_changes[slot % CHANGE_SLOTS];
        if (!change->stamp || (change->column == column && change->row == row)) return change;
    }
}

/* The stamp that has been put over a cell, if any, and the cell's index in it. */
static const TileStamp *stamp_over(u16 column, u16 row, u16 *index)
{
    const TileGrid *grid = &current_scene->tile_grid;
    u16 across = tiles_in(column, grid->width), down = tiles_in(row, grid->height);
    const TileStamp *stamp = change_at(across, down)->stamp;
    if (stamp)
        *index = (u16)(row - down * grid->height) * grid->width + column - across * grid->width;
    return stamp;
}

/* What is put beside a slope is still beside it. */
INLINE u8 cell_put_over(u8 cell, u8 put)
{
    return put & CELL_SLOPE || !(cell & (CELL_SLOPE | CELL_NEAR_SLOPE)) ? put
                                                                        : put | CELL_NEAR_SLOPE;
}

u8 changed_cell(u16 column, u16 row)
{
    u16 index = 0;
    const TileStamp *stamp = column_has_changed[column] ? stamp_over(column, row, &index) : NULL;
    u8 cell = current_scene->collision_rows[row][column];
    return stamp ? cell_put_over(cell, stamp->collision[index]) : cell;
}

void apply_changed_tiles(u16 *cells, s16 column, s16 row, u16 count, u16 goes_down)
{
    u16 columns = (u16)map_width >> 3, rows = (u16)map_height >> 3;
    if (!change_count || (goes_down ? (u16)column >= columns || !column_has_changed[column]
                                    : (u16)row >= rows || !row_has_changed[row]))
        return;
    const u8 *has_changed = goes_down ? row_has_changed : column_has_changed;
    u16 length = goes_down ? rows : columns;
    for (u16 at = goes_down ? row : column; count; count--, cells++, at++) {
        if (at >= length || !has_changed[at]) continue;
        u16 index = 0;
        const TileStamp *stamp = stamp_over(goes_down ? column : at, goes_down ? at : row, &index);
        if (stamp) *cells = stamp->cells[index];
    }
}

static void change_walls(u16 first_column, u16 first_row, const TileStamp *stamp)
{
    const TileGrid *grid = &current_scene->tile_grid;
    const u8 *put = stamp->collision;
    u16 columns = (u16)map_width >> 3;
    if (collision_rows != rows_in_ram) {
        const u8 *const *from = collision_rows, *const *end = from + ((u16)map_height >> 3);
        for (const u8 **to = rows_in_ram; from != end;) *to++ = *from++;
        collision_rows = rows_in_ram;
    }
    for (u16 row = first_row; row < first_row + grid->height; row++) {
        const u8 *in_rom = current_scene->collision_rows[row];
        if (!row_has_changed[row]) {
            row_has_changed[row] = 1, rows_in_ram[row] = changed_row;
            if (copied_bytes + columns <= COPY_BYTES) {
                rows_in_ram[row] = memcpy(row_copies + copied_bytes, in_rom, columns);
                copied_bytes += columns;
            }
        }
        for (u16 column = first_column; column < first_column + grid->width; column++, put++) {
            column_has_changed[column] = 1;
            if (rows_in_ram[row] != changed_row)
                ((u8 *)rows_in_ram[row])[column] = cell_put_over(in_rom[column], *put);
        }
    }
}

/* False if the point is not on the map. */
static u16 find_tile(s16 x, s16 y, u16 *column, u16 *row)
{
    const TileGrid *grid = &current_scene->tile_grid;
    if (x < 0 || y < 0 || !grid->grid) return 0;
    *column = tiles_in(x >> 3, grid->width), *row = tiles_in(y >> 3, grid->height);
    return *column < grid->columns && *row < grid->rows;
}

const TileStamp *stamp_at(s16 x, s16 y)
{
    static const TileStamp no_tile;
    const TileGrid *grid = &current_scene->tile_grid;
    u16 column, row;
    if (!find_tile(x, y, &column, &row)) return &no_tile;
    const TileStamp *changed = change_at(column, row)->stamp;
    return changed ? changed : &grid->stamps[grid->grid[(u32)row * grid->columns + column]];
}

/* Goes over those of the tile's cells that are on plane A. */
static void redraw_tile(s16 first_column, s16 first_row, const TileStamp *stamp)
{
    const TileGrid *grid = &current_scene->tile_grid;
    const u16 *cells = stamp->cells;
    for (s16 row = first_row; row < first_row + grid->height; row++) {
        for (s16 column = first_column; column < first_column + grid->width; column++) {
            u16 cell = *cells++;
            if (!foreground_shows(column, row)) continue;
#if USES_TILE_STREAMING
            const PlanePicture *picture = &current_scene->foreground;
            if (picture->looks) {
                drop_foreground_cell(column, row);
                take_streamed_tiles(picture, &cell, 1);
            }
#endif
            queue_cells(FOREGROUND + cell_offset(column, row), &cell, 1);
        }
    }
    forget_text_on_map();
}

static void put_stamp(s16 x, s16 y, const TileStamp *stamp)
{
    const TileGrid *grid = &current_scene->tile_grid;
    u16 column, row;
    if (!find_tile(x, y, &column, &row) || stamp == stamp_at(x, y)) return;
    TileChange *change = change_at(column, row);
    if (!change->stamp && change_count == MAX_TILES) {
        warn_too_many_tiles();
        return;
    }
    change_walls(column * grid->width, row * grid->height, stamp);
    redraw_tile(column * grid->width, row * grid->height, stamp);
    change_count += !change->stamp;
    *change = (TileChange){column, row, stamp};
}

/* Of the stamps for one tile, the first is that of the tile alone. */
void set_tile(s16 x, s16 y, s16 number)
{
    const TileGrid *grid = &current_scene->tile_grid;
    for (const TileStamp *stamp = grid->stamps; stamp < grid->stamps + grid->stamp_count; stamp++) {
        if (stamp->number != number || !stamp->cells) continue;
        put_stamp(x, y, stamp);
        return;
    }
    warn_unknown_tile(number);
}

void set_tile_of_class(s16 x, s16 y, const char *name)
{
    const TileGrid *grid = &current_scene->tile_grid;
    for (const TileStamp *stamp = grid->stamps; stamp < grid->stamps + grid->stamp_count; stamp++) {
        if (!stamp->cells || !texts_are_equal(stamp->class_name, name)) continue;
        put_stamp(x, y, stamp);
        return;
    }
    warn_unknown_class(name);
}

void clear_tile(s16 x, s16 y)
{
    put_stamp(x, y, &current_scene->tile_grid.stamps[stamp_at(x, y)->below]);
}
