/* The rules: catch the stars and gems, and keep off the mines. */
#include "game.h"

enum { TOP = 32, BOTTOM = 176, MARGIN = 12, REACH = 14, HIGHEST_SCORE = 30000 };
enum { AUTOPILOT_DELAY = 300, SPARKLE_TICKS = 16, BLINK_TICKS = 60 };

Actor actors[ACTOR_COUNT];
static Actor *const player = &actors[0];

static u16 next_random(void)
{
    game.random ^= game.random << 7;
    game.random ^= game.random >> 9;
    game.random ^= game.random << 8;
    return game.random;
}

static s16 distance(s16 from, s16 to)
{
    return from < to ? to - from : from - to;
}

static void spawn(Actor *actor, s16 x)
{
    static const Kind kinds[] = {STAR, STAR, STAR, STAR, GEM, GEM, MINE, MINE};
    static const s16 points[] = {[STAR] = 10, [GEM] = 50, [MINE] = -30};
    actor->kind = kinds[next_random() & 7];
    actor->points = points[actor->kind];
    actor->x = FIX32((s32)x);
    actor->y = FIX32((s32)(TOP + 8 + (next_random() & 127)));
    actor->speed_x = FIX16(-0.75) - (next_random() & 63);
    actor->speed_y = (next_random() & 63) - FIX16(0.5);
}

void start_actors(void)
{
    game.random = 0x5EED;
    player->kind = SAUCER;
    player->x = FIX32(72);
    player->y = FIX32(96);
    s16 x = 100;
    for (Actor *actor = player + 1; actor < actors + ACTOR_COUNT; actor++) {
        spawn(actor, x += 28);
    }
}

/* The directions that lead to the nearest prize ahead. */
static PHASE u16 autopilot(void)
{
    s16 x = PIXELS(player->x), y = PIXELS(player->y);
    s16 nearest = SCREEN_WIDTH, goal = y;
    for (const Actor *actor = player + 1; actor < actors + ACTOR_COUNT; actor++) {
        s16 ahead = PIXELS(actor->x) - x;
        if (actor->points > 0 && ahead > 0 && ahead < nearest) {
            nearest = ahead;
            goal = PIXELS(actor->y);
        }
    }
    u16 vertical = distance(y, goal) < 6 ? 0 : goal < y ? PAD_UP : PAD_DOWN;
    return vertical | (x > 80 ? PAD_LEFT : nearest > 60 ? PAD_RIGHT : 0);
}

static fix16 accelerate(fix16 speed, bool less, bool more)
{
    const fix16 thrust = FIX16(0.375);
    return speed - (speed + (speed > 0 ? 7 : -7)) / 8 + (more ? thrust : 0) - (less ? thrust : 0);
}

PHASE void steer_player(void)
{
    if (game.pad & PAD_DIRECTIONS) {
        game.autopilot_in = AUTOPILOT_DELAY;
    } else if (game.autopilot_in > 0) {
        game.autopilot_in--;
    }
    u16 pad = game.autopilot_in > 0 ? game.pad : autopilot();
    player->speed_x = accelerate(player->speed_x, pad & PAD_LEFT, pad & PAD_RIGHT);
    player->speed_y = accelerate(player->speed_y, pad & PAD_UP, pad & PAD_DOWN);
}

static void bounce(fix32 *position, fix16 *speed, fix32 least, fix32 most)
{
    if (*position < least || *position > most) {
        *position = *position < least ? least : most;
        *speed = -*speed;
    }
}

PHASE void move_actors(void)
{
    for (Actor *actor = actors; actor < actors + ACTOR_COUNT; actor++) {
        actor->x += FIX16_TO_FIX32(actor->speed_x);
        actor->y += FIX16_TO_FIX32(actor->speed_y);
        bounce(&actor->y, &actor->speed_y, FIX32(TOP), FIX32(BOTTOM));
        if (actor->timer > 0) {
            actor->timer--;
        }
        if (actor == player) {
            bounce(&actor->x, &actor->speed_x, FIX32(MARGIN), FIX32(SCREEN_WIDTH - MARGIN));
        } else if (actor->x < FIX32(-MARGIN) || (actor->kind == SPARKLE && actor->timer == 0)) {
            spawn(actor, SCREEN_WIDTH + MARGIN);
        }
    }
}

static PHASE void touch(Actor *actor)
{
    s16 score = game.score + actor->points;
    game.score = score < 0 ? 0 : score > HIGHEST_SCORE ? HIGHEST_SCORE : score;
    if (actor->kind == MINE) {
        player->timer = BLINK_TICKS;
    }
    play_effect(actor->kind == MINE ? CRASH : CHIME);
    actor->kind = SPARKLE;
    actor->points = 0;
    actor->timer = SPARKLE_TICKS;
}

PHASE void collide(void)
{
    s16 x = PIXELS(player->x), y = PIXELS(player->y);
    for (Actor *actor = player + 1; actor < actors + ACTOR_COUNT; actor++) {
        if (actor->points != 0 && distance(x, PIXELS(actor->x)) < REACH &&
            distance(y, PIXELS(actor->y)) < REACH) {
            touch(actor);
        }
    }
}
