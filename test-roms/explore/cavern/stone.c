/* The stone that the miner throws once he has the pouch. One is in the air at a time. */
#include "cavern.h"

enum { THROW_SPEED_X = 3, THROW_SPEED_Y = -24, GRAVITY = 4 };

typedef struct { s16 x, fine_y, speed_x, speed_y; } Stone;

static Stone *stone;

void clear_stone(void) { stone = NULL; }

void throw_stone(void)
{
    if (stone)
        return;
    stone = allocate(sizeof *stone);
    stone->x = player.x;
    stone->fine_y = player.fine_y;
    stone->speed_x = player.facing * THROW_SPEED_X;
    stone->speed_y = THROW_SPEED_Y;
}

void run_stone(void)
{
    if (!stone)
        return;
    if (is_solid(stone->x + stone->speed_x, stone->fine_y >> 4))
        stone->speed_x = 0;
    stone->x += stone->speed_x;
    stone->speed_y += GRAVITY;
    stone->fine_y += stone->speed_y;
    s16 y = stone->fine_y >> 4;
    if (y > LEVEL_HEIGHT) {
#if !BROKEN
        release(stone);
#endif
        stone = NULL;
    } else if (is_solid(stone->x, y) || hit_enemy_at(stone->x, y)) {
        release(stone);
        stone = NULL;
    } else {
        show_actor(stone->x, y, STONE);
    }
}
