/* The ship's flight. Rock wrecks it, and its legs take any landing on a pad. */
#include "shaft.h"

enum { GRAVITY = 0x0900, THRUST = 0x1800, SIDE_THRUST = 0x1000, TOP_SPEED = 0x14000, REACH = 5 };

void launch_ship(Mission *mission)
{
    mission->x = 48 << 16;
    mission->y = 72 << 16;
    mission->speed_x = mission->speed_y = 0;
    mission->fuel = FULL_TANK;
    mission->stun_frames = 0;
    mission->cargo = NO_CARGO;
    mission->is_landed = true;
    mission->is_thrusting = mission->is_wrecked = false;
}

static int limit(int speed) { return speed > TOP_SPEED ? TOP_SPEED : speed < -TOP_SPEED ? -TOP_SPEED : speed; }

static void meet_ground(Mission *mission)
{
    s16 x = mission->x >> 16, y = mission->y >> 16;
    char below = symbol_at(x, y + 8);
    if (below != ' ' && below != '#' && mission->speed_y > 0 && ((y + 8) & 15) < 3) {
        mission->y = (((y + 8) & ~15) - 8) << 16;
        mission->speed_x = mission->speed_y = 0;
        mission->is_landed = true;
        arrive_at_pad(mission, below);
    } else if (symbol_at(x - REACH, y - REACH) != ' ' || symbol_at(x + REACH, y - REACH) != ' '
               || symbol_at(x - REACH, y + REACH) != ' ' || symbol_at(x + REACH, y + REACH) != ' ') {
        mission->is_wrecked = true;
    }
}

static void keep_log(Mission *mission)
{
    u16 depth = mission->y >> 16;
    if (depth > mission->deepest)
        mission->deepest = depth;
    if (mission->ticks % 32 == 0)
        mission->depth_log[mission->log_position++ % LOG_LENGTH] = depth;
}

void fly_ship(Mission *mission, u8 buttons)
{
#if !BROKEN
    if (mission->stun_frames)
        mission->stun_frames--;
#endif
    mission->is_thrusting = mission->fuel && buttons & (UP | BUTTON_A | BUTTON_B);
    if (mission->is_landed) {
        mission->is_wrecked = mission->fuel == 0;
        if (!mission->is_thrusting)
            return;
        mission->is_landed = false;
        leave_pad(mission);
    }
#if BROKEN
    if (mission->stun_frames)
        mission->stun_frames--;
#endif
    mission->fuel -= mission->is_thrusting;
    mission->speed_y = limit(mission->speed_y + GRAVITY - (mission->is_thrusting ? THRUST : 0));
    if (buttons & (LEFT | RIGHT))
        mission->speed_x = limit(mission->speed_x + (buttons & LEFT ? -SIDE_THRUST : SIDE_THRUST));
    else
        mission->speed_x -= mission->speed_x >> 4;
    mission->x += mission->speed_x;
    mission->y += mission->speed_y;
    keep_log(mission);
    meet_ground(mission);
}
