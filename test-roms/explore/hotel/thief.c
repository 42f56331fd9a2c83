/* The thief, who walks, jumps, climbs and hides. */
#include "hotel.h"

enum { WALK_SPEED = 2, REACH = 8, JUMP_FRAMES = 32, START_X = 56 };

Thief thief;

void place_thief(void)
{
    thief.x = START_X;
    thief.floor = LOBBY;
    thief.rise = thief.bag = 0;
    thief.action = WALKING;
    thief.uniform = NULL;
}

static bool is_solid(char symbol)
{
    return symbol == '#' || (symbol == 'G' && !job.has_key) || (symbol == '=' && !job.is_shutter_open);
}

static void step_sideways(void)
{
    if (!(buttons_held & (LEFT | RIGHT)))
        return;
    bool is_leftward = buttons_held & LEFT;
    s16 ahead = thief.x + (is_leftward ? -REACH : REACH);
    /* He can walk out of a shutter that has closed on him. */
    if (ahead >> 4 == thief.x >> 4 || !is_solid(symbol_at(thief.floor, ahead)))
        thief.x += is_leftward ? -WALK_SPEED : WALK_SPEED;
}

static void mount_ladder(u8 foot, s16 rise)
{
    shed_uniform();
    thief.x = middle_of_block(thief.x);
    thief.floor = foot;
    thief.rise = rise;
    thief.action = CLIMBING;
}

static void walk(void)
{
    char here = symbol_at(thief.floor, thief.x);
    pick_up(here);
    if (buttons_pressed & (BUTTON_A | BUTTON_C)) {
        thief.action = JUMPING;
        thief.action_frames = 0;
    } else if (buttons_held & UP && here == 'H') {
        mount_ladder(thief.floor, 1);
    } else if (buttons_held & DOWN && thief.floor && symbol_at(thief.floor - 1, thief.x) == 'H') {
        mount_ladder(thief.floor - 1, FLOOR_HEIGHT - 1);
    } else if (buttons_held & UP && here == 'D') {
        thief.x = middle_of_block(thief.x);
        thief.action = HIDING;
    } else if (buttons_pressed & BUTTON_B) {
        use_fitting(here);
    } else {
        step_sideways();
    }
}

static void jump(void)
{
    step_sideways();
    u8 frames = ++thief.action_frames;
    thief.rise = (u16)(frames * (JUMP_FRAMES - frames)) >> 4;
    if (frames == JUMP_FRAMES)
        thief.action = WALKING;
}

static void climb(void)
{
    thief.rise += buttons_held & UP ? 1 : buttons_held & DOWN ? -1 : 0;
    if (thief.rise == FLOOR_HEIGHT) {
        thief.floor++;
        thief.rise = 0;
    }
    if (thief.rise == 0)
        thief.action = WALKING;
}

void move_thief(void)
{
    switch (thief.action) {
    case WALKING: walk(); break;
    case JUMPING: jump(); break;
    case CLIMBING: climb(); break;
    case HIDING: thief.action = buttons_held & UP ? HIDING : WALKING; break;
    case RIDING: ride_lift(); break;
    }
    if (are_beams_on() && symbol_at(thief.floor, thief.x) == '!')
        thief.action = CAUGHT;
}

void show_thief(void)
{
    u16 picture = thief.uniform ? thief.uniform->picture : THIEF;
    if (thief.action == HIDING || thief.action == RIDING)
        picture = SHADOW;
    show_actor(thief.x, thief.floor, thief.rise, picture);
}
