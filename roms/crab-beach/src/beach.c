/* The rules: gather the shells, and keep away from the crabs and the gulls. */
#include "game.h"

enum { SHORE = 48, LOWEST = 200, RIGHTMOST = 304, REACH = 12, TICKS_BETWEEN_ENEMIES = 64 };

Turtle player;
Enemy enemies[MOST_ENEMIES];
int16_t shell_x[SHELL_COUNT], shell_y[SHELL_COUNT];
static uint16_t ticks, seed;

static uint8_t random_below(uint8_t power_of_two)
{
    seed = (uint16_t)(seed << 1) ^ (seed & 0x8000 ? 0x1021 : 0);
    seed += 0x9E37;
    return seed >> 5 & (power_of_two - 1);
}

static void hide_shell(int shell)
{
    shell_x[shell] = 24 + 2 * random_below(128);
    shell_y[shell] = SHORE + 16 + random_below(128);
}

static int touches_turtle(int16_t x, int16_t y)
{
    int16_t across = x - PIXELS(player.pos.x), down = y - PIXELS(player.pos.y);
    return across > -REACH && across < REACH && down > -REACH && down < REACH;
}

static fix16 kept_between(fix16 value, fix16 least, fix16 most)
{
    return value < least ? least : value > most ? most : value;
}

static void send_enemy(void)
{
    Enemy *enemy = &enemies[ticks / TICKS_BETWEEN_ENEMIES % MOST_ENEMIES];
    enemy->kind = enemy - enemies == 2 || enemy - enemies == 6 ? GULL : CRAB;
    enemy->pos.x = FIX16(RIGHTMOST);
    enemy->pos.y = FIX16(SHORE + random_below(128));
    enemy->speed.x = enemy->kind == GULL ? FIX16(-1.5) : FIX16(-0.75);
    enemy->speed.y = enemy->kind == GULL ? FIX16(0.125) : 0;
    enemy->active = 1;
}

void start_beach(void)
{
    player.pos.x = FIX16(40);
    player.pos.y = FIX16(120);
    player.health = 3;
    ticks = 0;
    for (int i = 0; i < MOST_ENEMIES; i++) {
        enemies[i].active = 0;
    }
    for (int i = 0; i < SHELL_COUNT; i++) {
        hide_shell(i);
    }
}

void play_beach(uint8_t pad)
{
    const fix16 step = FIX16(1.25);
    fix16 across = (pad & PAD_RIGHT ? step : 0) - (pad & PAD_LEFT ? step : 0);
    fix16 down = (pad & PAD_DOWN ? step : 0) - (pad & PAD_UP ? step : 0);
    player.pos.x = kept_between(player.pos.x + across, 0, FIX16(RIGHTMOST));
    player.pos.y = kept_between(player.pos.y + down, FIX16(SHORE), FIX16(LOWEST));
    if (player.blink_timer > 0) {
        player.blink_timer--;
    }
    if (ticks % TICKS_BETWEEN_ENEMIES == 0) {
        send_enemy();
    }
    ticks++;
    for (Enemy *enemy = enemies; enemy < enemies + MOST_ENEMIES; enemy++) {
        if (!enemy->active) {
            continue;
        }
        enemy->pos.x += enemy->speed.x;
        enemy->pos.y += enemy->speed.y;
        enemy->active = enemy->pos.x > 0;
        if (player.blink_timer == 0 && touches_turtle(PIXELS(enemy->pos.x), PIXELS(enemy->pos.y))) {
            player.health--;
            player.blink_timer = 90;
        }
    }
    for (int i = 0; i < SHELL_COUNT; i++) {
        if (touches_turtle(shell_x[i], shell_y[i])) {
            hide_shell(i);
        }
    }
}
