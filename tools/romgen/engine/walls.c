/* Where actors meet the map: its walls, its platforms and the scene's edges. */
#include "engine.h"

/* The top speed, and two cells more from scripts. A longer move in one frame is a teleport. */
enum { LONGEST_MOVE = 3 * CELL_SIDE };
/* Away from slopes.c, a slope is a wall. */
enum { WALLS = CELL_SOLID | CELL_SLOPE };

const u8 *const *collision_rows;
s16 map_width, map_height;

void load_walls(void)
{
    collision_rows = current_scene->collision_rows;
    map_width = current_scene->width, map_height = current_scene->height;
#if USES_TILES
    forget_changed_tiles();
#endif
}

static u16 column_has_wall(s16 x, s16 top, s16 bottom)
{
    if ((u16)x >= (u16)map_width) return 1;
    if (top < 0) top = 0;
    if (bottom > map_height) bottom = map_height;
    for (top &= -CELL_SIDE; top < bottom; top += CELL_SIDE) {
        if (cell_within(x, top) & WALLS) return 1;
    }
    return 0;
}

INLINE u16 row_has(u8 kinds, s16 y, s16 left, s16 right)
{
    if (RARELY((u16)y >= (u16)map_height)) return 1;
    if (RARELY(left < 0)) left = 0;
    if (RARELY(right > map_width)) right = map_width;
    for (left &= -CELL_SIDE; left < right; left += CELL_SIDE) {
        if (cell_within(left, y) & kinds) return 1;
    }
    return 0;
}

u16 row_has_wall(s16 y, s16 left, s16 right) { return row_has(WALLS, y, left, right); }

void shift_actor(Actor *actor, s16 across, s16 down)
{
    Box *box = &actor->box;
    actor->x += across, box->left += across, box->right += across;
    actor->y += down, box->top += down, box->bottom += down;
}

/* Only an edge that has just entered a cell can meet anything. The sideways move is tried first,
 * at the old height. */
INLINE void collide_sideways(Actor *actor, s16 across, s16 down)
{
    Box *box = &actor->box;
    s16 edge = across > 0 ? box->right - 1 : box->left;
    s16 push = across > 0 ? -1 - (edge & (CELL_SIDE - 1)) : CELL_SIDE - (edge & (CELL_SIDE - 1));
    if (across > 0 ? -push > across : push > -across) return;
    if (!column_has_wall(edge, box->top - down, box->bottom - down)) return;
    actor->x += push, box->left += push, box->right += push;
    actor->vx = 0, actor->part_x = across > 0 ? 255 : 0;
    actor->touching |= across > 0 ? ON_RIGHT_WALL : ON_LEFT_WALL;
}

INLINE void collide_upright(Actor *actor, s16 down)
{
    Box *box = &actor->box;
    if (down > 0) {
        s16 edge = box->bottom - 1, sunk = (edge & (CELL_SIDE - 1)) + 1;
        u8 floors = USES_LADDERS && actor->is_climbing ? WALLS : WALLS | CELL_PLATFORM;
        if (sunk > down || !row_has(floors, edge, box->left, box->right)) return;
        actor->y -= sunk, box->top -= sunk, box->bottom -= sunk;
        /* Left at the pixel's very end, so that the slightest gravity finds the floor again. */
        actor->vy = 0, actor->part_y = 255, actor->touching |= ON_FLOOR;
    } else if (down) {
        s16 risen = box->top | -CELL_SIDE;
        if (risen < down || !row_has_wall(box->top, box->left, box->right)) return;
        actor->y -= risen, box->top -= risen, box->bottom -= risen;
        actor->vy = 0, actor->part_y = 0, actor->touching |= ON_CEILING;
    }
}

/* The actor has just moved so far, which is up to a cell each way. */
static void collide_step(Actor *actor, s16 across, s16 down)
{
#if USES_SLOPES
    if (scene_has_slopes() && collide_near_slope(actor, across, down)) return;
#endif
    collide_sideways(actor, across, down);
    collide_upright(actor, down);
}

/* Moves the actor a cell at a time, until the map stops it. */
void push_actor(Actor *actor, s16 across, s16 down)
{
    u8 touched = actor->touching;
    while (across || down) {
        s16 step_x = clamped(across, -CELL_SIDE, CELL_SIDE);
        s16 step_y = clamped(down, -CELL_SIDE, CELL_SIDE);
        shift_actor(actor, step_x, step_y);
        actor->touching = 0;
        collide_step(actor, step_x, step_y);
        across = actor->touching & (ON_LEFT_WALL | ON_RIGHT_WALL) ? 0 : across - step_x;
        down = actor->touching & (ON_FLOOR | ON_CEILING) ? 0 : down - step_y;
        touched |= actor->touching;
    }
    actor->touching = touched;
}

INLINE u16 is_within(s16 move, s16 limit) { return (u16)(move + limit) <= 2 * limit; }

void collide_with_map(Actor *actor)
{
    s16 across = actor->x - actor->last_x, down = actor->y - actor->last_y;
    if (is_within(across, CELL_SIDE) && is_within(down, CELL_SIDE)) {
        collide_step(actor, across, down);
    } else if (is_within(across, LONGEST_MOVE) && is_within(down, LONGEST_MOVE)) {
        shift_actor(actor, -across, -down);
        push_actor(actor, across, down);
    } else if (is_within(down, CELL_SIDE)) {
        /* An actor that wraps round the scene still stands on the floor. */
        collide_step(actor, 0, down);
    }
}

INLINE void clear_touching_of(const ActorList *list)
{
    EACH_LISTED(actor, (Actor **)list->actors)
        actor->was_touching = actor->touching, actor->touching = 0;
}

/* inner_loops.S sets the marks of the actors that it takes, and needs none cleared. */
OBSERVED void clear_touching(void)
{
    if (scene_has_slopes()) clear_touching_of(&plain_movers);
    clear_touching_of(&other_movers);
}

OBSERVED void collide_scene(void)
{
    if (scene_has_slopes()) {
        EACH_LISTED(actor, plain_movers.actors) collide_with_map(actor);
    } else if (travelling_actors.count) {
        collide_plain_actors(travelling_actors.actors, travelling_actors.count);
    }
    if (resting_actors.count) settle_resting_actors(resting_actors.actors, resting_actors.count);
    EACH_LISTED(actor, other_movers.actors) {
        if (actor->behaviour >= TOP_DOWN && is_simulated(actor)) collide_with_map(actor);
    }
}

/* Where the box grows, the edge is pushed out as if the actor moved, and a wall that stops it
 * moves the actor back. So one that stands up does not sink into the floor. */
static void grow_edge(Actor *actor, s16 *edge, s16 *own_edge, s16 across, s16 down)
{
    s16 x = actor->x, y = actor->y, was = *edge;
    push_actor(actor, across, down);
    s16 gained = *edge - was, lost = across + down - gained;
    shift_actor(actor, x - actor->x - (across ? lost : 0), y - actor->y - (down ? lost : 0));
    *own_edge += across + down, *edge += across + down;
}

void set_box(Actor *actor, s16 width, s16 height, s16 x, s16 y)
{
    width = clamped(width, 1, 4096), height = clamped(height, 1, 4096);
    s16 left = x - (width >> 1), top = y - (height >> 1);
    Box wanted = {left, top, left + width, top + height}, *own = &actor->own_box,
        *box = &actor->box;
    if (PAIR(own->left) == PAIR(wanted.left) && PAIR(own->right) == PAIR(wanted.right)) return;
    located(actor), refresh_box(actor);
    if (actor->behaviour >= TOP_DOWN) {
        s16 old_x = actor->x, old_y = actor->y;
        u32 speeds = PAIR(actor->vx);
        u8 touching = actor->touching;
        if (wanted.bottom > own->bottom)
            grow_edge(actor, &box->bottom, &own->bottom, 0, wanted.bottom - own->bottom);
        if (wanted.left < own->left)
            grow_edge(actor, &box->left, &own->left, wanted.left - own->left, 0);
        if (wanted.right > own->right)
            grow_edge(actor, &box->right, &own->right, wanted.right - own->right, 0);
        actor->last_x += actor->x - old_x, actor->last_y += actor->y - old_y;
        PAIR(actor->vx) = speeds, actor->touching = touching;
    }
    *own = wanted;
    located(actor), refresh_box(actor);
}
