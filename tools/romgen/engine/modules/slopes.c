/* A platformer near a slope stands on the point below its centre, so a corner of its box may be in
 * the ground. Its lowest pixels are therefore legs, which no wall stops. */
#include "../engine.h"

enum { NO_GROUND = 0x7FFF };

/* The first surface at `x` from `top` down to `bottom`. Platforms count from `platform_top` down.
 */
static s16 surface_between(s16 x, s16 top, s16 bottom, s16 platform_top)
{
    for (s16 y = top & -CELL_SIDE; y <= bottom; y += CELL_SIDE) {
        u8 cell = cell_at(x, y);
        s16 surface = y;
        if (cell & CELL_SLOPE) surface = slope_surface(cell, x, y);
        else if (!(cell & CELL_SOLID) && !(cell & CELL_PLATFORM && y >= platform_top)) continue;
        if (surface < y + CELL_SIDE) return surface <= bottom ? surface : NO_GROUND;
    }
    return NO_GROUND;
}

static void meet_walls(Actor *actor, s16 across, s16 top, s16 hips)
{
    s16 edge = across > 0 ? actor->box.right - 1 : actor->box.left, back = across > 0 ? -1 : 1;
    s16 push = 0;
    while (push != -across &&
           surface_between(edge + push, greater(top, 0), hips - 1, NO_GROUND) != NO_GROUND)
        push += back;
    if (!push) return;
    shift_actor(actor, push, 0);
    actor->vx = 0, actor->part_x = across > 0 ? 255 : 0;
    actor->touching |= across > 0 ? ON_RIGHT_WALL : ON_LEFT_WALL;
}

/* At a ledge, it stands on whatever is left below its box. */
static s16 ground_below_box(const Box *box, s16 hips, s16 platform_top)
{
    s16 highest = NO_GROUND, centre = centre_x_of(box);
    for (s16 left = box->left & -CELL_SIDE; left < box->right; left += CELL_SIDE) {
        s16 x = clamped(centre, left, left + CELL_SIDE - 1);
        s16 ground = surface_between(x, hips, box->bottom, platform_top);
        if (ground >= hips && ground < highest) highest = ground;
    }
    return highest;
}

/* False if the actor is far from any slope, and nothing was done. */
u16 collide_near_slope(Actor *actor, s16 across, s16 down)
{
    Box *box = &actor->box;
    s16 feet_were = box->bottom - down, run = magnitude(across), half = width_of(box) >> 1;
    if (actor->behaviour != PLATFORMER ||
        !(cell_at(centre_x_of(box) - across, feet_were - 1) & (CELL_NEAR_SLOPE | CELL_SLOPE)))
        return 0;
    s16 legs = lesser(half + run + 1, height_of(box) - 1);
    if (across) meet_walls(actor, across, box->top - down, feet_were - legs);
    if (down < 0 && row_has_wall(box->top, box->left, box->right) &&
        (box->top | -CELL_SIDE) >= down) {
        shift_actor(actor, 0, -(box->top | -CELL_SIDE));
        actor->vy = 0, actor->part_y = 0, actor->touching |= ON_CEILING;
    }

    u16 is_climbing = USES_LADDERS && actor->is_climbing;
    u16 is_walking = actor->was_touching & ON_FLOOR && actor->vy >= 0 && down >= 0 && !is_climbing;
    s16 hips = lesser(feet_were, box->bottom) - legs, centre = centre_x_of(box);
    s16 platform_top = is_climbing || down < 0 ? NO_GROUND : feet_were - (is_walking ? run : 0);
    s16 reach = box->bottom + (is_walking ? 2 * run : 0);
    s16 ground =
        surface_between(centre, hips, greater(reach, box->bottom + half + 1), platform_top);
    if (ground > reach) {
        u16 is_over_slope = ground != NO_GROUND && cell_at(centre, ground) & CELL_SLOPE;
        if (is_over_slope) return 1;
        ground = ground_below_box(box, hips, platform_top);
        if (ground == NO_GROUND) return 1;
    }
    /* In a jump, the ground may lift it but does not stop it. */
    if (ground < box->bottom || actor->vy >= 0)
        shift_actor(actor, 0, greater(ground, hips) - box->bottom);
    if (actor->vy >= 0) actor->vy = 0, actor->part_y = 255, actor->touching |= ON_FLOOR;
    return 1;
}
