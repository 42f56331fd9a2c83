/* The lists that the steps walk. A new actor at the tree's end is added to them, and a deleted one
 * is taken out. After any other change of the tree they are made again. */
#include "engine.h"

#define PLACED(field, offset) _Static_assert(OFFSET(field) == (offset), #field)
PLACED(y, AT_Y);
PLACED(world_x, AT_WORLD_X);
PLACED(world_scale_x, AT_WORLD_SCALE_X);
PLACED(last_x, AT_LAST_X);
PLACED(vx, AT_VX);
PLACED(own_speed, AT_SPEED);
PLACED(part_x, AT_PART_X);
PLACED(own_box, AT_OWN_BOX);
PLACED(box, AT_LEFT);
PLACED(next_drawn, AT_NEXT_DRAWN);
PLACED(pieces, AT_PIECES);
PLACED(first_tile, AT_FIRST_TILE);
PLACED(visible, AT_VISIBLE);
PLACED(behaviour, AT_BEHAVIOUR);
PLACED(touching, AT_TOUCHING);
PLACED(touch_scripts, AT_TOUCH_SCRIPTS);
PLACED(usual_state, AT_USUAL_STATE);
_Static_assert(__builtin_offsetof(Script, is_alone) == AT_SCRIPT_IS_ALONE, "Script");
_Static_assert(sizeof(Piece) == PIECE_BYTES, "Piece");
_Static_assert(__builtin_offsetof(Pose, ending) == AT_POSE_ENDING, "Pose");

Actor *run_order[MAX_ACTORS + 1];
u16 run_count;
ActorList plain_movers, other_movers, group_members[GROUP_COUNT], group_watchers[GROUP_COUNT];
#if USES_SOLIDS
ActorList solid_actors;
#endif
u8 tree_changed;
Actor *first_unlisted;

INLINE void add_to(ActorList *list, Actor *actor)
{
    Actor **end = list->actors + list->count++;
    end[0] = actor, end[1] = NULL;
}

INLINE void add_to_each(ActorList *lists, GroupBits groups, Actor *actor)
{
    for (; groups; groups >>= 1, lists++) {
        if (groups & 1) add_to(lists, actor);
    }
}

static void list_actor(Actor *actor)
{
    const Definition *definition = actor->definition;
    run_order[run_count++] = actor;
    if (actor->moves_plainly && !actor->steering_pad && !actor->parent && !actor->first_child)
        add_to(&plain_movers, actor);
    else if (actor->dynamic) add_to(&other_movers, actor);
#if USES_SOLIDS
    if (definition->solidity) add_to(&solid_actors, actor);
#endif
    add_to_each(group_members, definition->groups, actor);
    add_to_each(group_watchers, definition->watched_groups & ~definition->groups, actor);
}

INLINE void empty_list(ActorList *list) { list->count = 0, list->actors[0] = NULL; }

void update_lists(void)
{
    if (tree_changed) {
        first_unlisted = first_root;
        run_count = 0;
        empty_list(&plain_movers), empty_list(&other_movers);
#if USES_SOLIDS
        empty_list(&solid_actors);
#endif
        for (u16 group = 0; group < GROUP_COUNT; group++)
            empty_list(&group_members[group]), empty_list(&group_watchers[group]);
    }
    for (Actor *actor = first_unlisted; actor; actor = next_below(actor, NULL)) {
        if (actor->awake) list_actor(actor);
    }
    run_order[run_count] = NULL;
    tree_changed = 0, first_unlisted = NULL;
}

/* Gives how many are left. */
static u16 drop_deleted(Actor **list)
{
    Actor **end = list;
    EACH_LISTED(actor, list) {
        if (actor->handle) *end++ = actor;
    }
    *end = NULL;
    return end - list;
}

INLINE void drop_deleted_from(ActorList *list) { list->count = drop_deleted(list->actors); }

/* `groups` are those that the deleted actors were in or watched. */
void unlist_deleted(GroupBits groups)
{
    run_count = drop_deleted(run_order);
    drop_deleted_from(&plain_movers), drop_deleted_from(&other_movers);
#if USES_SOLIDS
    drop_deleted_from(&solid_actors);
#endif
    for (u16 group = 0; groups; group++, groups >>= 1) {
        if (groups & 1)
            drop_deleted_from(&group_members[group]), drop_deleted_from(&group_watchers[group]);
    }
}
