/* The miner: how he moves, and what he finds. */
#include "cavern.h"

enum { HALF_WIDTH = 5, WALKING_SPEED = 2, JUMP_SPEED = -84, GRAVITY = 5, FASTEST_FALL = 96, DYING_FRAMES = 45 };

Player player;

/* For each level's chest: its points, high byte first, and then the lives in it. */
static const u8 chest_contents[] __attribute__((aligned(2))) = {0x01, 0xF4, 0, 0x03, 0xE8, 1};

void place_player(s16 x, s16 y)
{
    player.x = x;
    player.y = y;
    player.fine_y = y << 4;
    player.speed_y = 0;
    player.facing = 1;
    player.dying_timer = 0;
    player.has_key = player.has_pouch = false;
}

void kill_player(void)
{
    if (!player.dying_timer)
        player.dying_timer = DYING_FRAMES;
}

static void walk(void)
{
    if (!(buttons_held & (LEFT | RIGHT)))
        return;
    player.facing = buttons_held & LEFT ? -1 : 1;
    player.stride_timer++;
    s16 front = player.x + (player.facing < 0 ? -HALF_WIDTH - WALKING_SPEED : HALF_WIDTH + WALKING_SPEED);
    if (!is_solid(front, player.y - 6) && !is_solid(front, player.y + 7))
        player.x += player.facing * WALKING_SPEED;
}

static void jump_and_fall(void)
{
    if (player.is_on_ground && buttons_pressed & (BUTTON_A | BUTTON_C))
        player.speed_y = JUMP_SPEED;
    else if (player.speed_y < FASTEST_FALL)
        player.speed_y += GRAVITY;
    player.fine_y += player.speed_y;
    bool is_falling = player.speed_y >= 0;
    s16 edge = (player.fine_y >> 4) + (is_falling ? 8 : -6);
    bool is_blocked = is_solid(player.x - HALF_WIDTH, edge) || is_solid(player.x + HALF_WIDTH, edge);
    if (is_blocked) {
        player.fine_y = ((edge & ~15) + (is_falling ? -8 : 22)) * 16;
        player.speed_y = 0;
    }
    player.is_on_ground = is_blocked && is_falling;
    player.y = player.fine_y >> 4;
}

static void open_chest(void)
{
    const u8 *contents = &chest_contents[level * 3];
    lives += contents[2];
    print_number(22, 1, 1, lives);
#if BROKEN
    add_score(*(const u16 *)contents);
#else
    add_score(contents[0] << 8 | contents[1]);
#endif
}

static void touch_block(void)
{
    switch (block_at(player.x, player.y)) {
    case SPIKES:
        kill_player();
        return;
    case DOOR:
        if (player.has_key)
            enter_scene(++level == LEVELS ? ENDING : PLAYING);
        return;
    case HERMIT:
        if (player.is_on_ground && buttons_pressed & UP)
            start_speech();
        return;
    case GEM:
        add_score(10);
        break;
    case KEY:
        player.has_key = true;
        print(35, 1, "KEY");
        break;
    case POUCH:
        player.has_pouch = true;
        break;
    case CHEST:
        open_chest();
        break;
    case PLUNGER:
        blast_rubble();
        break;
    default:
        return;
    }
    set_block(player.x >> 4, player.y >> 4, AIR);
}

void run_player(void)
{
    if (player.dying_timer) {
        if (--player.dying_timer == 0)
            enter_scene(--lives ? PLAYING : GAME_OVER);
        return;
    }
    walk();
    jump_and_fall();
    if (player.has_pouch && buttons_pressed & BUTTON_B)
        throw_stone();
    if (player.y > LEVEL_HEIGHT)
        kill_player();
    touch_block();
}

void show_player(void)
{
    if (!(player.dying_timer & 4))
        show_actor(player.x, player.y, player.stride_timer & 8 ? MINER_STRIDING : MINER);
}
