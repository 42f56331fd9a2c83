/* A top-down game of twelve rooms: find two keys and a switch, and take the crown. */
#pragma once

#include "kit.h"

enum GameState { TITLE_SCREEN, STORY, EXPLORING, PAUSE, DEFEAT, VICTORY };
enum HeroState { WALKING, RIDING_BELT, FALLEN };
enum { ROOM_COLUMNS = 16, ROOM_ROWS = 10, ROOMS_ACROSS = 4, ROOMS = 12, WORLD_COLUMNS = 64, WORLD_ROWS = 30 };
enum { ROOM_WIDTH = ROOM_COLUMNS * 16, ROOM_HEIGHT = ROOM_ROWS * 16, ROOM_TOP = 32, PANEL_COLUMN = 33 };

/* The pictures. Those up to GATE are also the world's tiles, and those from WALL on are solid. */
enum Art {
    FLOOR, LAVA, COIN, KEY, HEART, BOMB_BAG, MAP, CROWN, SWITCH, BELT_EAST, BELT_WEST,
    WALL, CRACKED_WALL, LOCKED_DOOR, GATE,
    HERO, HERO_STEPPING, BLADE, SLIME, EYE, FIREBALL, GHOST, BOMB, BLAST, ART_COUNT,
};

/* Places are of a thing's middle, in pixels from the room's corner. */
typedef struct { s16 x, y; } Point;

typedef struct {
    Point place, entrance;
    u8 state, state_timer, step_timer, lives, keys;
    bool has_bombs, has_map;
    u16 score;
} Hero;

extern const Picture art[ART_COUNT];
extern const char world_plan[WORLD_ROWS][WORLD_COLUMNS + 1];

extern u8 game_state;
extern u16 random_state;
void change_state(enum GameState next);

extern volatile u16 frame_count;
void wait_for_frame(void);

extern u8 world[WORLD_ROWS][WORLD_COLUMNS], room, coins_in_room[ROOMS];
/* The room's corner in the world, in tiles. */
extern u16 room_column, room_row;
void build_world(void);
void enter_room(u8 number);
void set_tile(Point place, enum Art tile);
void throw_switch(void);

static inline bool is_in_room(s16 x, s16 y) { return (u16)x < ROOM_WIDTH && (u16)y < ROOM_HEIGHT; }
static inline u16 room_of(u16 column, u16 row) { return divide(row, ROOM_ROWS) * ROOMS_ACROSS + (column >> 4); }

static inline enum Art tile_at(s16 x, s16 y)
{
    return is_in_room(x, y) ? world[room_row + (y >> 4)][room_column + (x >> 4)] : FLOOR;
}

static inline bool are_within(Point one, Point other, s16 reach)
{
    return magnitude(one.x - other.x) < reach && magnitude(one.y - other.y) < reach;
}

static inline void show_at(Point place, enum Art picture) { add_sprite(place.x - 8, place.y + ROOM_TOP - 8, picture); }

extern Hero hero;
void reset_hero(void);
void run_hero(void);
void show_hero(void);
void hurt_hero(void);

void reset_monsters(void);
void remove_monsters(void);
void add_monster(char symbol, Point place);
void run_monsters(void);
void blast_monsters(Point place, s16 reach);

void remove_bomb(void);
void lay_bomb(void);
void run_bomb(void);

void draw_panel(void);
void draw_counters(void);
void draw_map(void);
void reveal_map(void);
