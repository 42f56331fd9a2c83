/* A scrolling platformer: fetch each level's key, and bring it back to the door. */
#pragma once

#include "kit.h"

enum Scene { TITLE, HELP, INTRODUCTION, PLAYING, PAUSED, GAME_OVER, ENDING };
enum { LEVELS = 2, LEVEL_COLUMNS = 96, LEVEL_ROWS = 12, LEVEL_HEIGHT = LEVEL_ROWS * 16, HUD_HEIGHT = 32 };

/* The pictures. Those up to RUBBLE are also the blocks of a level, and those from ROCK on are solid. */
enum Art {
    AIR, SPIKES, GEM, KEY, DOOR, CHEST, POUCH, PLUNGER, HERMIT, ROCK, RUBBLE,
    MINER, MINER_STRIDING, BEETLE, BEETLE_STRIDING, BAT, BAT_FLAPPING, STONE, ART_COUNT,
};

/* Places are of a thing's middle, in pixels from the level's corner. Vertical speeds are in sixteenths. */
typedef struct {
    s16 x, y, fine_y, speed_y, facing;
    u8 stride_timer, dying_timer;
    bool is_on_ground, has_key, has_pouch;
} Player;

extern const Picture art[ART_COUNT];
extern const char level_plans[LEVELS][LEVEL_ROWS][LEVEL_COLUMNS + 1];

extern u8 scene, level, lives;
extern u16 frame_count, random_state, score;
void enter_scene(enum Scene next);
void add_score(u16 points);

/* Rows are padded to a power of two, to spare a multiplication. */
extern u8 blocks[LEVEL_ROWS][128];
extern s16 camera_x;
void load_level(void);
void set_block(u16 column, u16 row, enum Art block);
void blast_rubble(void);
void move_camera(void);

static inline enum Art block_at(s16 x, s16 y)
{
    if ((u16)x >= LEVEL_COLUMNS * 16)
        return ROCK;
    return (u16)y < LEVEL_HEIGHT ? blocks[y >> 4][x >> 4] : AIR;
}

static inline bool is_solid(s16 x, s16 y) { return block_at(x, y) >= ROCK; }
static inline void show_actor(s16 x, s16 y, enum Art picture) { add_sprite(x - camera_x - 8, y + HUD_HEIGHT - 8, picture); }

extern Player player;
void place_player(s16 x, s16 y);
void run_player(void);
void show_player(void);
void kill_player(void);

void clear_enemies(void);
void add_enemy(enum Art kind, s16 x, s16 y);
void run_enemies(void);
bool hit_enemy_at(s16 x, s16 y);

void clear_stone(void);
void throw_stone(void);
void run_stone(void);

extern bool is_hermit_speaking;
void start_speech(void);
void run_speech(void);
