/* Beetles patrol the ground and bats the air. Either leaves a gem when it is beaten. */
#include "cavern.h"

enum { MOST_ENEMIES = 8, PATROL_REACH = 32, BOUNCE_SPEED = -64 };

typedef struct { s16 x, y, home_x, direction; u8 kind, animation_timer; } Enemy;

static Enemy enemies[MOST_ENEMIES];
static u16 enemy_count;

void clear_enemies(void) { enemy_count = 0; }

void add_enemy(enum Art kind, s16 x, s16 y)
{
    Enemy *enemy = &enemies[enemy_count++];
    enemy->kind = kind;
    enemy->x = enemy->home_x = x;
    enemy->y = y;
    enemy->direction = -1;
    enemy->animation_timer = next_random(&random_state) >> 8;
}

static void drop_gem(s16 x, s16 y)
{
    while (!is_solid(x, y + 16)) {
        y += 16;
#if !BROKEN
        if (y >= LEVEL_HEIGHT)
            return;
#endif
    }
    if (block_at(x, y) == AIR)
        set_block(x >> 4, y >> 4, GEM);
}

static void defeat(Enemy *enemy)
{
    enemy->kind = AIR;
    add_score(50);
    drop_gem(enemy->x, enemy->y);
}

static inline bool is_touching(const Enemy *enemy, s16 x, s16 y)
{
    return magnitude(enemy->x - x) < 11 && magnitude(enemy->y - y) < 13;
}

bool hit_enemy_at(s16 x, s16 y)
{
    for (Enemy *enemy = enemies; enemy < enemies + enemy_count; enemy++)
        if (enemy->kind != AIR && is_touching(enemy, x, y)) {
            defeat(enemy);
            return true;
        }
    return false;
}

void run_enemies(void)
{
    for (Enemy *enemy = enemies; enemy < enemies + enemy_count; enemy++) {
        if (enemy->kind == AIR || (u16)(enemy->x - camera_x + 48) > 416)
            continue;
        enemy->x += enemy->direction;
        if (magnitude(enemy->x - enemy->home_x) >= PATROL_REACH)
            enemy->direction = -enemy->direction;
        show_actor(enemy->x, enemy->y, enemy->kind + (++enemy->animation_timer >> 3 & 1));
        if (player.dying_timer || !is_touching(enemy, player.x, player.y))
            continue;
        if (player.speed_y > 0 && player.y < enemy->y - 4) {
            player.speed_y = BOUNCE_SPEED;
            defeat(enemy);
        } else {
            kill_player();
        }
    }
}
