/* The counters beside the room, and the map, which tells how many coins each room still holds. */
#include "dungeon.h"

enum { MAP_ROW = 19 };

void draw_counters(void)
{
    print_number(PANEL_COLUMN, 6, 5, hero.score);
    print_number(PANEL_COLUMN, 10, 1, hero.lives);
    print_number(PANEL_COLUMN, 14, 1, hero.keys);
}

void draw_panel(void)
{
    print(2, 2, "ROOM");
    print(PANEL_COLUMN, 5, "SCORE");
    print(PANEL_COLUMN, 9, "LIVES");
    print(PANEL_COLUMN, 13, "KEYS");
    draw_counters();
}

void draw_map(void)
{
    const u8 *coins = coins_in_room;
    for (u16 row = 0; row < ROOMS / ROOMS_ACROSS; row++) {
        char line[ROOMS_ACROSS + 1];
        for (u16 column = 0; column < ROOMS_ACROSS; column++)
            line[column] = '0' + *coins++;
        line[ROOMS_ACROSS] = 0;
        print(PANEL_COLUMN, MAP_ROW + row, line);
    }
}

void reveal_map(void)
{
    hero.has_map = true;
#if BROKEN
    for (u16 number = 0; number < ROOMS; number++) {
        coins_in_room[number] = 0;
        for (u16 row = 0; row < WORLD_ROWS; row++)
            for (u16 column = 0; column < WORLD_COLUMNS; column++)
                if (world[row][column] == COIN && room_of(column, row) == number)
                    coins_in_room[number]++;
    }
#endif
    print(PANEL_COLUMN, MAP_ROW - 1, "MAP");
    draw_map();
}
