/* Actors that are walls and floors to others, and that carry those who stand on them. */
#include "../engine.h"

/* The side that an actor came from is told by where both were in the frame before. */
static void meet_solid(Actor *actor, const Box *was, const Actor *solid)
{
    const Box *box = &actor->box, *wall = &solid->box, *wall_was = &solid->last_box;
    if (was->bottom <= wall_was->top) {
        push_actor(actor, 0, wall->top - box->bottom);
        if (actor->vy > 0) actor->vy = 0;
        actor->part_y = 255, actor->touching |= ON_FLOOR, actor->carrier_handle = solid->handle;
    } else if (solid->definition->solidity == SOLID_ON_TOP) {
        return;
    } else if (was->right <= wall_was->left) {
        push_actor(actor, wall->left - box->right, 0);
        if (actor->vx > 0) actor->vx = 0;
        actor->part_x = 255, actor->touching |= ON_RIGHT_WALL;
    } else if (was->left >= wall_was->right) {
        push_actor(actor, wall->right - box->left, 0);
        if (actor->vx < 0) actor->vx = 0;
        actor->part_x = 0, actor->touching |= ON_LEFT_WALL;
    } else if (was->top >= wall_was->bottom) {
        /* Of two crates, the upper one gives way. */
        if (actor->definition->solidity && solid->behaviour >= TOP_DOWN) return;
        push_actor(actor, 0, wall->bottom - box->top);
        if (actor->vy < 0) actor->vy = 0;
        actor->part_y = 0, actor->touching |= ON_CEILING;
    }
    if (solid->definition->solidity == SOLID_ALL_ROUND && boxes_overlap(box, wall))
        actor->touching |= IS_CRUSHED;
}

static void collide_with_solids(Actor *actor)
{
    Box *box = &actor->box;
    s16 across = actor->x - actor->last_x, down = actor->y - actor->last_y;
    Box was = {box->left - across, box->top - down, box->right - across, box->bottom - down};
    if (actor->carrier_handle) {
        const Actor *carrier = look_up(actor->carrier_handle);
        actor->carrier_handle = 0;
        if (carrier && carrier->awake && actor->vy >= 0) {
            push_actor(actor, carrier->box.left - carrier->last_box.left,
                       carrier->box.top - carrier->last_box.top);
        }
    }
    EACH_LISTED(solid, solid_actors.actors) {
        if (boxes_overlap(box, &solid->box) && solid != actor) meet_solid(actor, &was, solid);
    }
}

OBSERVED void collide_solids(void)
{
    /* A script may have moved one that is not simulated. */
    EACH_LISTED(solid, solid_actors.actors) {
        if (solid->dynamic) located(solid), refresh_box(solid);
    }
    EACH_LISTED(actor, plain_movers.actors) {
        if (solid_actors.count || actor->carrier_handle) collide_with_solids(actor);
    }
    EACH_LISTED(actor, other_movers.actors) {
        if (actor->behaviour >= TOP_DOWN && is_simulated(actor)) collide_with_solids(actor);
    }
    EACH_LISTED(solid, solid_actors.actors) solid->last_box = solid->box;
}
