/* Movement, and its meeting with the map. */
#include "engine.h"

/* No faster than a cell a frame, so that nothing passes through a wall. */
enum { CELL = 8, TOP_SPEED = CELL * ONE, FALLING_SPEED = 6 * ONE };

OBSERVED void pre_update_actors(void)
{
    order_actors();
    EACH_AWAKE(actor) {
        actor->last_x = actor->x, actor->last_y = actor->y;
        if (actor->definition->behaviour == PLATFORMER) actor->ax = 0;
        actor->box_updated = 0;
    }
}

INLINE s16 pad_axis(u16 less, u16 more) { return buttons_held & less ? -1 : buttons_held & more ? 1 : 0; }

static void steer(Actor *actor, const Definition *definition)
{
    enum { JUMP_BUTTONS = BUTTON_A | BUTTON_C };
    s16 across = pad_axis(BUTTON_LEFT, BUTTON_RIGHT);
    if (across * actor->scale_x < 0) actor->scale_x = -actor->scale_x;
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

INLINE void run_and_fall(Actor *actor, const Definition *definition)
{
    fixed vx = actor->vx, friction = definition->friction, vy = actor->vy + definition->gravity;
    if (actor->ax) actor->vx = clamped(vx + actor->ax, -definition->speed, definition->speed);
    else if (friction) actor->vx = vx - clamped(vx, -friction, friction);
    actor->vy = vy > FALLING_SPEED ? FALLING_SPEED : vy;
}

OBSERVED void move_actors(void)
{
    order_actors();
    EACH_AWAKE(actor) {
        if (!is_simulated(actor)) {
            /* Its children may be simulated all the same. */
            if (actor->first_child && actor->dynamic) update_transform(actor);
            continue;
        }
        actor->box_updated = 1;
        if (!actor->dynamic) continue;
        const Definition *definition = actor->definition;
        if (definition->player) steer(actor, definition);
        if (definition->behaviour == PLATFORMER) run_and_fall(actor, definition);
        fixed vx = actor->vx, vy = actor->vy;
        if (definition->behaviour >= TOP_DOWN) vx = clamped(vx, -TOP_SPEED, TOP_SPEED), vy = clamped(vy, -TOP_SPEED, TOP_SPEED);
        if (vx) advance_by(&actor->x, &actor->part_x, vx);
        if (vy) advance_by(&actor->y, &actor->part_y, vy);
        s16 x = actor->x, y = actor->y;
        if (actor->parent) inherit_transform(actor), x = actor->world_x, y = actor->world_y;
        else if (actor->first_child) update_transform(actor);
        actor->box.left = x + definition->box.left, actor->box.top = y + definition->box.top;
        actor->box.right = x + definition->box.right, actor->box.bottom = y + definition->box.bottom;
    }
}

OBSERVED void clear_touching(void) { EACH_AWAKE(actor) actor->touching = 0; }

/* Beyond the scene's edges all is solid. */
s16 cell_at(s16 x, s16 y)
{
    const Scene *scene = current_scene;
    if ((u16)x >= (u16)scene->width || (u16)y >= (u16)scene->height) return CELL_SOLID;
    return scene->collision_rows[y >> 3][x >> 3];
}

INLINE u16 column_is_solid(const Scene *scene, s16 x, s16 top, s16 bottom)
{
    if ((u16)x >= (u16)scene->width) return 1;
    if (top < 0) top = 0;
    if (bottom > scene->height) bottom = scene->height;
    const u8 *const *row = scene->collision_rows + (top >> 3);
    for (top &= -CELL, x >>= 3; top < bottom; top += CELL) {
        if ((*row++)[x] & CELL_SOLID) return 1;
    }
    return 0;
}

INLINE u16 row_has(const Scene *scene, u8 kinds, s16 y, s16 left, s16 right)
{
    if ((u16)y >= (u16)scene->height) return 1;
    if (left < 0) left = 0;
    if (right > scene->width) right = scene->width;
    const u8 *cell = scene->collision_rows[y >> 3] + (left >> 3);
    for (left &= -CELL; left < right; left += CELL) {
        if (*cell++ & kinds) return 1;
    }
    return 0;
}

/* Only an edge that has just entered a cell can meet anything. A longer move is a teleport. */
INLINE void collide_actor(const Scene *scene, Actor *actor)
{
    Box *box = &actor->box;
    s16 across = actor->x - actor->last_x, down = actor->y - actor->last_y;
    if (across && (u16)(across + CELL) <= 2 * CELL) {
        s16 edge = across > 0 ? box->right - 1 : box->left;
        if ((edge ^ (s16)(edge - across)) & -CELL && column_is_solid(scene, edge, box->top - down, box->bottom - down)) {
            s16 push = across > 0 ? -1 - (edge & (CELL - 1)) : CELL - (edge & (CELL - 1));
            actor->x += push, box->left += push, box->right += push;
            actor->vx = 0, actor->part_x = across > 0 ? 255 : 0;
            actor->touching |= across > 0 ? ON_RIGHT_WALL : ON_LEFT_WALL;
        }
    }
    if (down && (u16)(down + CELL) <= 2 * CELL) {
        s16 edge = down > 0 ? box->bottom - 1 : box->top;
        u8 kinds = down > 0 ? CELL_SOLID | CELL_PLATFORM : CELL_SOLID;
        if ((edge ^ (s16)(edge - down)) & -CELL && row_has(scene, kinds, edge, box->left, box->right)) {
            s16 push = down > 0 ? -1 - (edge & (CELL - 1)) : CELL - (edge & (CELL - 1));
            actor->y += push, box->top += push, box->bottom += push;
            /* Left at the pixel's very end, so that the slightest gravity finds the floor again. */
            actor->vy = 0, actor->part_y = down > 0 ? 255 : 0;
            actor->touching |= down > 0 ? ON_FLOOR : ON_CEILING;
        }
    }
}

OBSERVED void collide_scene(void)
{
    const Scene *scene = current_scene;
    EACH_AWAKE(actor) if (actor->box_updated && actor->definition->behaviour >= TOP_DOWN) collide_actor(scene, actor);
}
