/* Placed actors that exist only near the camera. One that sleeps has no slot of `actors`, and costs
 * no time: it is looked at only when the view comes near its square of the scene. */
#include "../engine.h"

enum { SQUARE_SHIFT = 6, URGENT_DISTANCE = 32, MOST_SLEEPING_AT_ONCE = 4 };
/* One that was destroyed stays AWAKE, and so never wakes again. */
typedef enum __attribute__((packed)) { NEVER_WOKEN, ASLEEP, AWAKE } SleeperState;

u16 sleeping_counts[TYPE_COUNT];
static SleeperState sleeper_states[MOST_SLEEPERS];
static u16 kept_variables[MOST_SLEEPER_WORDS];
/* The squares near the view, with the last ones included. */
static Box near_squares;
static u8 some_may_wake, some_may_sleep;

void init_sleepers(void)
{
    const SleeperGrid *grid = &current_scene->sleepers;
    memset(sleeper_states, NEVER_WOKEN, grid->count);
    memset(sleeping_counts, 0, sizeof sleeping_counts);
    const Placement *placement = grid->placements;
    for (u16 left = grid->count; left; left--) {
        if (left % 64 == 0) plan_loading(6000);
        sleeping_counts[placement++->type]++;
    }
    near_squares.left = -1;
}

static void exchange_variables(Actor *actor, u16 number, u16 is_waking)
{
    u16 *kept = kept_variables + current_scene->sleepers.kept_starts[number];
    for (const u16 *offset = actor->definition->variable_words; offset && *offset; kept++) {
        u16 *word = (u16 *)((u8 *)actor + *offset++);
        if (is_waking) *word = *kept;
        else *kept = *word;
    }
}

static void wake_sleeper(const Placement *placement, u16 number)
{
    if (!display_on) plan_loading(CYCLES_TO_PLACE + CYCLES_TO_START);
    Actor *actor = place_actor(placement, NULL, 0);
    if (!actor) {
        some_may_wake = some_may_sleep = 1;
        return;
    }
    if (sleeper_states[number] == ASLEEP) exchange_variables(actor, number, 1);
    sleeper_states[number] = AWAKE, actor->sleeper_number = number + 1;
    sleeping_counts[actor->type]--;
    start_subtree(actor);
}

INLINE u16 is_about_to_show(const Placement *placement, s16 distance)
{
    return (u16)(placement->x - camera_x + distance) < screen_width + 2 * distance &&
           (u16)(placement->y - camera_y + distance) < SCREEN_HEIGHT + 2 * distance;
}

/* Waking takes time, so only one wakes in a frame, beside those that cannot wait. */
static void wake_those_near(const SleeperGrid *grid)
{
    u16 has_woken = 0;
    some_may_wake = 0;
    const u16 *starts = grid->square_starts + (u32)(u16)near_squares.top * grid->columns;
    for (s16 row = near_squares.top; row <= near_squares.bottom; row++, starts += grid->columns) {
        const SleeperState *end = sleeper_states + starts[near_squares.right + 1];
        for (const SleeperState *state = sleeper_states + starts[near_squares.left]; state != end;
             state++) {
            if (*state == AWAKE) continue;
            u16 number = state - sleeper_states;
            const Placement *placement = &grid->placements[number];
            if (has_woken && display_on &&
                !is_about_to_show(placement, grid->margin - URGENT_DISTANCE))
                some_may_wake = 1;
            else wake_sleeper(placement, number), has_woken = 1;
        }
    }
}

/* A square further than those that wake, so that none flickers between the two. */
INLINE u16 is_far(s16 x, s16 y)
{
    x >>= SQUARE_SHIFT, y >>= SQUARE_SHIFT;
    return x < near_squares.left - 1 || x > near_squares.right + 1 || y < near_squares.top - 1 ||
           y > near_squares.bottom + 1;
}

/* One that has followed the player stays awake, and so does one whose own place is still near. */
static void put_far_ones_to_sleep(const SleeperGrid *grid)
{
    u16 left = MOST_SLEEPING_AT_ONCE;
    EACH_AWAKE(actor) {
        if (!actor->sleeper_number || !is_far(actor->x, actor->y)) continue;
        u16 number = actor->sleeper_number - 1;
        const Placement *home = &grid->placements[number];
        if (actor->deleting || actor->parent || !is_far(home->x, home->y)) continue;
        if (!left--) return;
        exchange_variables(actor, number, 0);
        sleeper_states[number] = ASLEEP, sleeping_counts[actor->type]++;
        for (Actor *below = actor; below; below = next_below(below, actor)) delete_later(below);
    }
    some_may_sleep = 0;
}

OBSERVED void wake_actors(void)
{
    const SleeperGrid *grid = &current_scene->sleepers;
    if (!grid->count) return;
    s16 margin = grid->margin;
    Box now = {greater(camera_x - margin, 0) >> SQUARE_SHIFT,
               greater(camera_y - margin, 0) >> SQUARE_SHIFT,
               lesser((camera_x + screen_width + margin) >> SQUARE_SHIFT, grid->columns - 1),
               lesser((camera_y + SCREEN_HEIGHT + margin) >> SQUARE_SHIFT, grid->rows - 1)};
    order_actors();
    if (PAIR(now.left) != PAIR(near_squares.left) || PAIR(now.right) != PAIR(near_squares.right))
        near_squares = now, some_may_wake = some_may_sleep = 1;
    else if (some_may_sleep) put_far_ones_to_sleep(grid);
    if (some_may_wake) wake_those_near(grid);
}
