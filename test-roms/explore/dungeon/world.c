/* Holds the tiles of all the rooms, and shows one room at a time. */
#include "dungeon.h"

enum { BELT_ROW = 17, FIRST_BELT_COLUMN = 4, LAST_BELT_COLUMN = 11, GATE_ROW = 10, GATE_COLUMN = 23 };

u8 world[WORLD_ROWS][WORLD_COLUMNS], room, coins_in_room[ROOMS];
u16 room_column, room_row;

static enum Art tile_for(char symbol)
{
    switch (symbol) {
    case '#': return WALL;
    case '%': return CRACKED_WALL;
    case '~': return LAVA;
    case '$': return COIN;
    case '>': return BELT_EAST;
    case '=': return GATE;
    case 'L': return LOCKED_DOOR;
    case 'K': return KEY;
    case 'H': return HEART;
    case 'B': return BOMB_BAG;
    case 'M': return MAP;
    case 'C': return CROWN;
    case 'S': return SWITCH;
    default: return FLOOR;
    }
}

void build_world(void)
{
    for (u16 number = 0; number < ROOMS; number++)
        coins_in_room[number] = 0;
    for (u16 row = 0; row < WORLD_ROWS; row++)
        for (u16 column = 0; column < WORLD_COLUMNS; column++) {
            world[row][column] = tile_for(world_plan[row][column]);
            if (world[row][column] == COIN)
                coins_in_room[room_of(column, row)]++;
        }
}

void enter_room(u8 number)
{
    show_display(false);
    remove_monsters();
    remove_bomb();
    room = number;
    room_column = number % ROOMS_ACROSS * ROOM_COLUMNS;
    room_row = number / ROOMS_ACROSS * ROOM_ROWS;
    hero.entrance = hero.place;
    for (u16 row = 0; row < ROOM_ROWS; row++)
        for (u16 column = 0; column < ROOM_COLUMNS; column++) {
            draw_block(column, row + ROOM_TOP / 16, world[room_row + row][room_column + column]);
            char symbol = world_plan[room_row + row][room_column + column];
            if (symbol >= 'a' && symbol <= 'z')
                add_monster(symbol, (Point){column * 16 + 8, row * 16 + 8});
        }
    print_number(7, 2, 2, room + 1);
    if (hero.has_map)
        draw_map();
    show_display(true);
}

void set_tile(Point place, enum Art tile)
{
    world[room_row + (place.y >> 4)][room_column + (place.x >> 4)] = tile;
    draw_block(place.x >> 4, (place.y + ROOM_TOP) >> 4, tile);
}

static void reverse_belt(void)
{
#if BROKEN
    for (u16 column = LAST_BELT_COLUMN; column > FIRST_BELT_COLUMN; column--)
#else
    for (u16 column = LAST_BELT_COLUMN; column >= FIRST_BELT_COLUMN; column--)
#endif
        world[BELT_ROW][column] = BELT_WEST;
}

/* The gate and the belt are in other rooms than the switch, so nothing needs drawing. */
void throw_switch(void)
{
    world[GATE_ROW][GATE_COLUMN] = world[GATE_ROW][GATE_COLUMN + 1] = FLOOR;
    reverse_belt();
}
