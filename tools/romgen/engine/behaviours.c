/* Movement, and its meeting with the map. */
#include "engine.h"

enum { CELL = 8, TOP_SPEED = CELL * ONE, FALLING_SPEED = 6 * ONE };
/* The top speed, and two cells more from scripts. A longer move in one frame is a teleport. */
enum { LONGEST_MOVE = 3 * CELL };

OBSERVED void pre_update_actors(void)
{
    order_actors();
    EACH_AWAKE(actor) {
        PAIR(actor->last_x) = PAIR(actor->x);
        if (actor->behaviour == PLATFORMER) actor->ax = 0;
        actor->box_updated = 0;
    }
}

INLINE s16 pad_axis(u16 less, u16 more)
{
    return buttons_held & less ? -1 : buttons_held & more ? 1 : 0;
}

APART static void steer(Actor *actor, const Definition *definition)
{
    enum { JUMP_BUTTONS = BUTTON_A | BUTTON_C };
    s16 across = pad_axis(BUTTON_LEFT, BUTTON_RIGHT);
    if (across && (across ^ actor->scale_x) < 0) actor->scale_x = -actor->scale_x;
    if (definition->behaviour != PLATFORMER) {
        actor->vx = across * definition->speed;
        actor->vy = pad_axis(BUTTON_UP, BUTTON_DOWN) * definition->speed;
        return;
    }
    actor->ax += across * definition->acceleration;
    if (buttons_pressed & JUMP_BUTTONS && actor->touching & ON_FLOOR) actor->vy = -definition->jump;
    /* Letting go early makes a lower jump. */
    if (buttons_released & JUMP_BUTTONS && actor->vy < 0) actor->vy >>= 1;
}

INLINE fixed within_top_speed(fixed speed)
{
    return RARELY((u16)(speed + TOP_SPEED) > 2 * TOP_SPEED) ? (speed < 0 ? -TOP_SPEED : TOP_SPEED)
                                                            : speed;
}

INLINE void move_actor(Actor *actor, const Definition *definition)
{
    if (RARELY(definition->player)) steer(actor, definition);
    fixed vx = actor->vx, vy = actor->vy;
    if (actor->behaviour == PLATFORMER) {
        if (RARELY(actor->ax))
            actor->vx = vx = clamped(vx + actor->ax, -definition->speed, definition->speed);
        else if (RARELY(definition->friction))
            actor->vx = vx -= clamped(vx, -definition->friction, definition->friction);
        vy += definition->gravity;
        if (RARELY(vy > FALLING_SPEED)) vy = FALLING_SPEED;
        actor->vy = vy;
    }
    if (vx)
        advance_by(&actor->x, &actor->part_x,
                   actor->behaviour >= TOP_DOWN ? within_top_speed(vx) : vx);
    if (vy)
        advance_by(&actor->y, &actor->part_y,
                   actor->behaviour >= TOP_DOWN ? within_top_speed(vy) : vy);
    const s16 *position = &actor->x;
    if (RARELY(actor->parent || actor->first_child))
        update_transform(actor), position = &actor->world_x;
    s16 x = position[0], y = position[1];
    actor->box.left = x + definition->box.left, actor->box.top = y + definition->box.top;
    actor->box.right = x + definition->box.right, actor->box.bottom = y + definition->box.bottom;
}

OBSERVED void move_actors(void)
{
    order_actors();
    EACH_AWAKE(actor) {
        if ((!FRAME_NEEDS_ACTIVE && actor->frame_events) || actor->active_flag) {
            actor->box_updated = 1;
            if (actor->dynamic) move_actor(actor, actor->definition);
        } else if (actor->first_child && actor->dynamic) {
            /* Its children may be simulated all the same. */
            update_transform(actor);
        }
    }
}

OBSERVED void clear_touching(void)
{
    EACH_AWAKE(actor) actor->touching = 0;
}

/* Beyond the scene's edges all is solid. */
s16 cell_at(s16 x, s16 y)
{
    const Scene *scene = current_scene;
    if ((u16)x >= (u16)scene->width || (u16)y >= (u16)scene->height) return CELL_SOLID;
    return scene->collision_rows[y >> 3][x >> 3];
}

APART static void meet_wall(Actor *actor, s16 across, s16 edge)
{
    const Scene *scene = current_scene;
    Box *box = &actor->box;
    if ((u16)edge < (u16)scene->width) {
        /* The sideways move is tried first, at the old height. */
        s16 down = actor->y - actor->last_y, top = box->top - down, bottom = box->bottom - down;
        if (top < 0) top = 0;
        if (bottom > scene->height) bottom = scene->height;
        const u8 *const *row = scene->collision_rows + (top >> 3);
        for (top &= -CELL;; top += CELL) {
            if (top >= bottom) return;
            if ((*row++)[edge >> 3] & CELL_SOLID) break;
        }
    }
    s16 push = across > 0 ? -1 - (edge & (CELL - 1)) : CELL - (edge & (CELL - 1));
    actor->x += push, box->left += push, box->right += push;
    actor->vx = 0, actor->part_x = across > 0 ? 255 : 0;
    actor->touching |= across > 0 ? ON_RIGHT_WALL : ON_LEFT_WALL;
}

INLINE u16 row_has(const Scene *scene, u8 kinds, s16 y, s16 left, s16 right)
{
    if (RARELY((u16)y >= (u16)scene->height)) return 1;
    if (RARELY(left < 0)) left = 0;
    if (RARELY(right > scene->width)) right = scene->width;
    const u8 *cell = scene->collision_rows[y >> 3] + (left >> 3);
    for (left &= -CELL; left < right; left += CELL) {
        if (*cell++ & kinds) return 1;
    }
    return 0;
}

/* Only an edge that has just entered a cell can meet anything. This and the next do nothing about a
 * move of more than a cell, and then give true. */
INLINE u16 collide_sideways(Actor *actor)
{
    Box *box = &actor->box;
    s16 across = actor->x - actor->last_x;
    if (across > 0) {
        s16 edge = box->right - 1;
        if (RARELY((s16)(edge & (CELL - 1)) < across)) {
            if (across > CELL) return 1;
            meet_wall(actor, across, edge);
        }
    } else if (RARELY((s16)(box->left | -CELL) >= across)) {
        if (across < -CELL) return 1;
        meet_wall(actor, across, box->left);
    }
    return 0;
}

INLINE u16 collide_upright(const Scene *scene, Actor *actor)
{
    Box *box = &actor->box;
    s16 down = actor->y - actor->last_y;
    if (down > 0) {
        s16 edge = box->bottom - 1, sunk = (edge & (CELL - 1)) + 1;
        if (sunk > down) return 0;
        if (RARELY(down > CELL)) return 1;
        if (!row_has(scene, CELL_SOLID | CELL_PLATFORM, edge, box->left, box->right)) return 0;
        actor->y -= sunk, box->top -= sunk, box->bottom -= sunk;
        /* Left at the pixel's very end, so that the slightest gravity finds the floor again. */
        actor->vy = 0, actor->part_y = 255, actor->touching |= ON_FLOOR;
    } else if (down) {
        s16 risen = box->top | -CELL;
        if (risen < down) return 0;
        if (RARELY(down < -CELL)) return 1;
        if (!row_has(scene, CELL_SOLID, box->top, box->left, box->right)) return 0;
        actor->y -= risen, box->top -= risen, box->bottom -= risen;
        actor->vy = 0, actor->part_y = 0, actor->touching |= ON_CEILING;
    }
    return 0;
}

static void shift_actor(Actor *actor, s16 across, s16 down)
{
    Box *box = &actor->box;
    actor->x += across, box->left += across, box->right += across;
    actor->y += down, box->top += down, box->bottom += down;
}

/* Makes the move again, a cell at a time. */
APART static void collide_long_move(const Scene *scene, Actor *actor)
{
    s16 across = actor->x - actor->last_x, down = actor->y - actor->last_y;
    if (magnitude(across) > LONGEST_MOVE || magnitude(down) > LONGEST_MOVE) {
        /* An actor that wraps round the scene still stands on the floor. */
        collide_upright(scene, actor);
        return;
    }
    u32 start = PAIR(actor->last_x);
    shift_actor(actor, -across, -down);
    while (across || down) {
        s16 step_x = clamped(across, -CELL, CELL), step_y = clamped(down, -CELL, CELL);
        PAIR(actor->last_x) = PAIR(actor->x);
        shift_actor(actor, step_x, step_y);
        collide_sideways(actor), collide_upright(scene, actor);
        across = actor->touching & (ON_LEFT_WALL | ON_RIGHT_WALL) ? 0 : across - step_x;
        down = actor->touching & (ON_FLOOR | ON_CEILING) ? 0 : down - step_y;
    }
    PAIR(actor->last_x) = start;
}

OBSERVED void collide_scene(void)
{
    const Scene *scene = current_scene;
    EACH_AWAKE(actor) {
        if (actor->behaviour < TOP_DOWN || !actor->box_updated) continue;
        if (RARELY(collide_sideways(actor) || collide_upright(scene, actor)))
            collide_long_move(scene, actor);
    }
}
