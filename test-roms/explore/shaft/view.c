/* Draws the shaft as it scrolls, and all that is in it. */
#include "shaft.h"

enum { ROWS_IN_VIEW = 15, LAST_CAMERA_Y = (SHAFT_ROWS - ROWS_IN_VIEW) * 16 };

static void draw_row(u16 row)
{
    const char *symbols = shaft_plan[row];
    for (u16 column = 0; column < SHAFT_COLUMNS; column++) {
        char symbol = symbols[column];
        draw_block(column, row, symbol == ' ' ? SKY : symbol == '#' ? ROCK : symbol == 'F' ? DEPOT
                                : symbol == 'R' ? RELAY : symbol == 'B' ? BEACON : PAD);
    }
}

void draw_shaft(Mission *mission)
{
    show_display(false);
    clear_screen();
    scroll_y = mission->camera_y = 0;
    for (u16 row = 0; row < ROWS_IN_VIEW; row++)
        draw_row(row);
    print(2, 1, "FUEL");
    print(15, 1, "SHIPS");
    print_number(21, 1, 1, mission->ships);
    print(26, 1, "SCORE");
    show_display(true);
}

void follow_ship(Mission *mission)
{
    s16 wanted = (mission->y >> 16) - 104, old_row = mission->camera_y >> 4;
    scroll_y = mission->camera_y = wanted < 0 ? 0 : wanted > LAST_CAMERA_Y ? LAST_CAMERA_Y : wanted;
    s16 row = mission->camera_y >> 4;
    if (row != old_row)
        draw_row(row > old_row ? row + ROWS_IN_VIEW - 1 : row);
}

void show_mission(Mission *mission)
{
    static const struct { s16 x, y; } cargo_places[CARGO_KINDS] = {{0, 0}, {280, 400}, {272, 784}, {16, 784}};
    s16 top = mission->camera_y, x = (mission->x >> 16) - 8, y = (mission->y >> 16) - 8 - top;
    if (!(mission->stun_frames && mission->ticks & 4))
        add_sprite(x, y, mission->is_wrecked ? WRECK : SHIP);
    if (mission->is_thrusting && !mission->is_wrecked)
        add_sprite(x, y + 14 + (mission->random_state >> 15), FLAME);
    for (u16 spark = 0; spark < SPARKS; spark++)
        add_sprite(mission->spark_x[spark] - 8, mission->spark_y[spark] - 8 - top, SPARK);
    for (u16 cargo = MINER_CARGO; cargo < CARGO_KINDS; cargo++)
        if (mission->cargo == cargo)
            add_sprite(300, 20, MINER + cargo - MINER_CARGO);
        else if (mission->waiting_cargoes & 1 << cargo)
            add_sprite(cargo_places[cargo].x, cargo_places[cargo].y - top, MINER + cargo - MINER_CARGO);
    if (mission->ticks % 16 == 1)
        print_number(7, 1, 4, mission->fuel);
    if (mission->ticks % 16 == 9)
        print_number(32, 1, 5, mission->score);
}
