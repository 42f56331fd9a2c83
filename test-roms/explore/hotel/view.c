/* Draws the hotel. The plane holds its whole width, so only rows are drawn as the view scrolls. */
#include "hotel.h"

enum { SKY_ROWS = 2, ROWS_PER_FLOOR = 3, ROWS = SKY_ROWS + FLOORS * ROWS_PER_FLOOR, ROWS_IN_VIEW = 15 };
enum { LAST_CAMERA_X = COLUMNS * 16 - 320, LAST_CAMERA_Y = (ROWS - ROWS_IN_VIEW + 1) * 16 - 1 };
enum Layer { CEILING, ROOM, UNDERFOOT };

s16 camera_x, camera_y;

static s16 top_row_of(u16 floor) { return SKY_ROWS + (FLOORS - 1 - floor) * ROWS_PER_FLOOR; }
static s16 standing_y(u16 floor) { return (top_row_of(floor) + ROOM) * 16; }

static u16 room_picture(char symbol)
{
    switch (symbol) {
    case ' ': return AIR;
    case '#': return BRICK;
    case 'H': return LADDER;
    case 'D': return DOORWAY;
    case 'G': return job.has_key ? AIR : LOCKED_DOOR;
    case '=': return job.is_shutter_open ? AIR : SHUTTER;
    case 'L': return LIFT;
    case 'P': return POWER_BOX;
    case 'S': return SWITCH;
    case 'W': return WARDROBE;
    case 'T': return TILL;
    case 'V': return VAN;
    case 'k': return job.has_key ? AIR : KEY;
    }
    if (!is_loot(symbol) || (thief.bag | job.sold) & 1 << (symbol - '0'))
        return AIR;
    return symbol - '0' == STATUE ? BUST : JEWEL;
}

static u16 ceiling_picture(char symbol)
{
    if (symbol == '#' || symbol == 'G' || symbol == '=')
        return BRICK;
    return symbol == 'H' ? LADDER : symbol == '!' ? EMITTER : AIR;
}

static void draw_row(s16 row)
{
    if (row < SKY_ROWS) {
        for (u16 column = 0; column < COLUMNS; column++)
            draw_block(column, row, AIR);
        return;
    }
    s16 line = divide(row - SKY_ROWS, ROWS_PER_FLOOR), layer = row - SKY_ROWS - line * ROWS_PER_FLOOR;
    const char *symbols = hotel_plan[line], *below = line + 1 < FLOORS ? hotel_plan[line + 1] : NULL;
    for (u16 column = 0; column < COLUMNS; column++) {
        if (layer == UNDERFOOT)
            draw_block(column, row, below && below[column] == 'H' ? LADDER : SLAB);
        else
            draw_block(column, row, layer == ROOM ? room_picture(symbols[column]) : ceiling_picture(symbols[column]));
    }
}

void redraw_floor(u16 floor)
{
    s16 row = top_row_of(floor) + ROOM, first_row = camera_y >> 4;
    if (row >= first_row && row < first_row + ROWS_IN_VIEW)
        draw_row(row);
}

static s16 clamp(s16 value, s16 most) { return value < 0 ? 0 : value > most ? most : value; }

static void aim_camera(void)
{
    s16 rise = thief.action == CLIMBING || thief.action == RIDING ? thief.rise : 0;
    camera_x = clamp(thief.x - 160, LAST_CAMERA_X);
    camera_y = clamp(standing_y(thief.floor) - rise - 112, LAST_CAMERA_Y);
}

void follow_thief(void)
{
    s16 old_row = camera_y >> 4;
    aim_camera();
    s16 row = camera_y >> 4;
    if (row != old_row)
        draw_row(row > old_row ? row + ROWS_IN_VIEW - 1 : row);
}

void show_cash(void) { print_number(33, 1, 5, job.cash); }

void draw_hotel(void)
{
    show_display(false);
    clear_screen();
    aim_camera();
    for (u16 row = 0; row < ROWS_IN_VIEW; row++)
        draw_row((camera_y >> 4) + row);
    print(1, 1, "LIVES");
    print_number(7, 1, 1, job.lives);
    print(28, 1, "CASH");
    show_cash();
    show_display(true);
}

void show_actor(s16 x, u16 floor, s16 rise, u16 picture)
{
    add_sprite(x - 8 - camera_x, standing_y(floor) - rise - camera_y, picture);
}

void show_beams(void)
{
    if (!are_beams_on())
        return;
    for (u16 line = 0; line < FLOORS; line++)
        for (const char *symbol = hotel_plan[line]; *symbol; symbol++)
            if (*symbol == '!') {
                s16 x = (symbol - hotel_plan[line]) * 16 + 8;
                show_actor(x, FLOORS - 1 - line, 0, BEAM);
                show_actor(x, FLOORS - 1 - line, 12, BEAM);
            }
}
