/* Guards and dogs pace their floors. A dog can be jumped over, and a guard lets a porter pass. */
#include "hotel.h"

enum { PATROLS = 9, GRASP = 10, DOG_HEIGHT = 7, GUARD_HEIGHT = 24 };

static const struct { u8 picture, floor; s16 west, east; } beats[PATROLS] = {
    {DOG, 0, 230, 350},   {GUARD, 1, 250, 360}, {GUARD, 2, 280, 430}, {DOG, 3, 110, 200},   {GUARD, 3, 340, 420},
    {GUARD, 4, 140, 340}, {GUARD, 5, 250, 420}, {GUARD, 6, 250, 340}, {DOG, 7, 220, 340},
};

static struct { s16 x, step; } patrols[PATROLS];

void place_patrols(void)
{
    for (u16 number = 0; number < PATROLS; number++) {
        patrols[number].x = beats[number].west;
        patrols[number].step = 1;
    }
}

static bool can_catch_thief(u16 number)
{
    if (beats[number].floor != thief.floor || thief.action == HIDING || thief.action == RIDING)
        return false;
    if (magnitude(patrols[number].x - thief.x) >= GRASP)
        return false;
    return beats[number].picture == DOG ? thief.rise < DOG_HEIGHT : thief.rise < GUARD_HEIGHT && !thief.uniform;
}

void move_patrols(void)
{
    for (u16 number = 0; number < PATROLS; number++) {
        s16 x = patrols[number].x += patrols[number].step;
        if (x <= beats[number].west || x >= beats[number].east)
            patrols[number].step = -patrols[number].step;
        if (can_catch_thief(number))
            thief.action = CAUGHT;
    }
}

void show_patrols(void)
{
    for (u16 number = 0; number < PATROLS; number++)
        show_actor(patrols[number].x, beats[number].floor, 0, beats[number].picture);
}
