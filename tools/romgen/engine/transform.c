/* Local and global position, rotation and scale. Angles are degrees, clockwise on the screen. */
#include "engine.h"

OBSERVED void warn_static_moved(const Actor *actor) { (void)actor; }

INLINE s16 scaled(s16 value, fixed scale)
{
    return scale == ONE ? value : (value * scale + ONE / 2) >> 8;
}

static void rotate(s16 *x, s16 *y, s16 angle)
{
    fixed sine = sine_of(angle), cosine = sine_of(angle + 90);
    s16 across = (*x * cosine - *y * sine + ONE / 2) >> 8;
    *y = (*x * sine + *y * cosine + ONE / 2) >> 8;
    *x = across;
}

/* A mirrored parent turns its children the other way. */
INLINE s16 as_seen_from(const Actor *parent, s16 angle)
{
    return (parent->world_scale_x ^ parent->world_scale_y) < 0 ? -angle : angle;
}

void inherit_transform(Actor *actor)
{
    const Actor *parent = actor->parent;
    s16 x = scaled(actor->x, parent->world_scale_x), y = scaled(actor->y, parent->world_scale_y);
    if (parent->world_angle) rotate(&x, &y, parent->world_angle);
    actor->world_x = parent->world_x + x, actor->world_y = parent->world_y + y;
    actor->world_angle = parent->world_angle + as_seen_from(parent, actor->angle);
    actor->world_scale_x = scaled(actor->scale_x, parent->world_scale_x);
    actor->world_scale_y = scaled(actor->scale_y, parent->world_scale_y);
}

void refresh_box(Actor *actor)
{
    const Box *box = &actor->own_box;
    s16 x = actor->world_x, y = actor->world_y;
    actor->box.left = x + box->left, actor->box.top = y + box->top;
    actor->box.right = x + box->right, actor->box.bottom = y + box->bottom;
}

/* The actor with its global transform up to date, for a script that reads it in mid-frame. */
const Actor *located(const Actor *actor)
{
    if (!actor) return &nobody;
    if (actor->dynamic) {
        located(actor->parent);
        update_transform((Actor *)actor);
    }
    return actor;
}

void set_world_position(Actor *actor, s16 x, s16 y)
{
    if (actor->parent) {
        const Actor *parent = located(actor->parent);
        x -= parent->world_x, y -= parent->world_y;
        rotate(&x, &y, -parent->world_angle);
        x = fraction_quotient(x, parent->world_scale_x),
        y = fraction_quotient(y, parent->world_scale_y);
    }
    actor->x = x, actor->y = y;
}

void set_world_angle(Actor *actor, s16 angle)
{
    const Actor *parent = located(actor->parent);
    actor->angle = as_seen_from(parent, angle - parent->world_angle);
}

void set_world_scale(Actor *actor, fixed x, fixed y)
{
    const Actor *parent = located(actor->parent);
    actor->scale_x = actor->parent ? fraction_quotient(x, parent->world_scale_x) : x;
    actor->scale_y = actor->parent ? fraction_quotient(y, parent->world_scale_y) : y;
}

static u16 approach(s16 *whole, u16 *part, s16 goal, fixed speed)
{
    s32 before = goal - *whole;
    if (!before) return 1;
    advance_by(whole, part, before > 0 ? speed : -speed);
    if ((before ^ (goal - *whole)) < 0) *whole = goal;
    return *whole == goal;
}

/* One frame of `move to`. True once the actor is there, or can never be. */
u16 step_toward(Actor *actor, s16 x, s16 y, fraction speed)
{
    if (!may_move(actor)) return 1;
    fixed step = greater(1, lesser(speed, 64 * ONE));
    return approach(&actor->x, &actor->part_x, x, step) &
           approach(&actor->y, &actor->part_y, y, step);
}
