/* Movement: by the pad, by gravity and by speed. */
#include "engine.h"

ActorList resting_actors, travelling_actors;

OBSERVED void pre_update_actors(void)
{
    order_actors();
    if (plain_movers.count) begin_plain_actors(plain_movers.actors, plain_movers.count);
    EACH_LISTED(actor, other_movers.actors) {
        PAIR(actor->last_x) = PAIR(actor->x);
        if (actor->behaviour == PLATFORMER) actor->ax = 0;
    }
}

INLINE s16 pad_axis(u16 held, u16 less, u16 more) { return held & less ? -1 : !!(held & more); }

APART static void steer(Actor *actor)
{
    enum { JUMP_BUTTONS = BUTTON_A | BUTTON_C };
    u16 pad = actor->steering_pad, held = held_on(pad), jumps = pressed_on(pad) & JUMP_BUTTONS;
    s16 across = pad_axis(held, BUTTON_LEFT, BUTTON_RIGHT);
    s16 down = pad_axis(held, BUTTON_UP, BUTTON_DOWN);
    if (across && (across ^ actor->scale_x) < 0) actor->scale_x = -actor->scale_x;
    if (actor->behaviour != PLATFORMER) {
        actor->vx = across * actor->own_speed, actor->vy = down * actor->own_speed;
        return;
    }
#if USES_LADDERS
    if (steer_on_ladder(actor, across, down, jumps)) return;
#endif
    actor->ax += across * actor->own_acceleration;
    if (jumps && actor->touching & ON_FLOOR) actor->vy = -actor->own_jump;
    /* Letting go early makes a lower jump. */
    if (released_on(pad) & JUMP_BUTTONS && actor->vy < 0) actor->vy >>= 1;
}

void move_actor(Actor *actor)
{
    if (RARELY(actor->steering_pad)) steer(actor);
    fixed vx = actor->vx, vy = actor->vy;
    if (!USES_LADDERS || !actor->is_climbing) vy += actor->own_gravity;
    if (actor->behaviour == PLATFORMER) {
        if (actor->ax) vx = clamped(vx + actor->ax, -actor->own_speed, actor->own_speed);
        else vx -= clamped(vx, -actor->own_friction, actor->own_friction);
        if (vy > FASTEST_FALL) vy = FASTEST_FALL;
    }
    actor->vx = vx, actor->vy = vy;
    if (actor->behaviour >= TOP_DOWN) {
        vx = clamped(vx, -FASTEST_STOPPED, FASTEST_STOPPED);
        vy = clamped(vy, -FASTEST_STOPPED, FASTEST_STOPPED);
    }
    if (vx) advance_by(&actor->x, &actor->part_x, vx);
    if (vy) advance_by(&actor->y, &actor->part_y, vy);
    const s16 *position = &actor->x;
    if (RARELY(actor->parent || actor->first_child))
        update_transform(actor), position = &actor->world_x;
    s16 x = position[0], y = position[1];
    actor->box.left = x + actor->own_box.left, actor->box.top = y + actor->own_box.top;
    actor->box.right = x + actor->own_box.right, actor->box.bottom = y + actor->own_box.bottom;
}

OBSERVED void move_actors(void)
{
    order_actors();
    resting_actors.count = travelling_actors.count = 0;
    if (plain_movers.count)
        move_plain_actors(plain_movers.actors, plain_movers.count, !scene_has_slopes());
    EACH_LISTED(actor, other_movers.actors) {
        if (is_simulated(actor)) move_actor(actor);
        /* Its children may be simulated all the same. */
        else if (actor->first_child) update_transform(actor);
    }
}
