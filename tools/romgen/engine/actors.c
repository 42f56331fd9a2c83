/* The lives of actors: creation, handles, keys, and deletion at the frame's end. */
#include "engine.h"

enum { SLOT_MASK = 127, GENERATION = 128 };

Actor actors[MAX_ACTORS], *first_of_type[TYPE_COUNT];
/* What an expression reads where there is no actor. */
const Actor nobody;
static Handle last_handles[MAX_ACTORS];
static u16 next_slot;
static u8 deletions_pending;

OBSERVED static void warn_create_failed(const Definition *definition) { (void)definition; }
OBSERVED static void warn_stale_handle(u32 slot) { (void)slot; }
OBSERVED static void warn_duplicate_key(const Actor *actor, const char *key)
{
    (void)actor, (void)key;
}

Actor *look_up(Handle handle)
{
    Actor *actor = &actors[handle & SLOT_MASK];
    return handle && actor->handle == handle ? actor : NULL;
}

Actor *follow_handle(Handle handle)
{
    Actor *actor = look_up(handle);
    if (handle && !actor) warn_stale_handle(handle & SLOT_MASK);
    return actor;
}

Actor *find_key(const char *key)
{
    for (Actor *actor = actors; actor < actors + MAX_ACTORS; actor++) {
        if (actor->key == key) return actor;
    }
    return NULL;
}

void set_key(Actor *actor, const char *key)
{
    Actor *holder = find_key(key);
    if (!holder) actor->key = key;
    else if (holder != actor) warn_duplicate_key(actor, key);
}

/* Slots are taken in turn, so that a handle's generation takes long to come round again. */
static Actor *take_slot(void)
{
    for (u16 left = MAX_ACTORS; left; left--) {
        u16 slot = next_slot;
        next_slot = slot + 1 == MAX_ACTORS ? 0 : slot + 1;
        Actor *actor = &actors[slot];
        if (actor->handle) continue;
        memset(actor, 0, sizeof *actor);
        u16 generation = (last_handles[slot] & ~SLOT_MASK) + GENERATION;
        actor->handle = last_handles[slot] = (generation ? generation : GENERATION) | slot;
        return actor;
    }
    return NULL;
}

static void apply_settings(Actor *actor, const Setting *setting)
{
    for (; setting && setting->offset != END_OF_SETTINGS; setting++) {
        *(s16 *)((u8 *)actor + setting->offset) = setting->value;
    }
}

static Actor *place(const Placement *placement, Actor *parent, s16 team)
{
    const Definition *definition = &definitions[placement->type];
    Actor *actor = take_slot();
    if (!actor) {
        warn_create_failed(definition);
        return NULL;
    }
    actor->type = placement->type, actor->definition = definition, actor->name = placement->name;
    actor->last_x = actor->x = placement->x, actor->last_y = actor->y = placement->y;
    actor->scale_x = actor->scale_y = ONE;
    actor->behaviour = definition->behaviour, actor->team = team, actor->visible = 1;
    actor->dynamic = definition->dynamic || (parent && parent->dynamic);
    actor->deleting = parent && parent->deleting;
    actor->frame_events = definition->frame_events, actor->active_flag = definition->active_flag;
    actor->own_active = !placement->inactive;
    actor->active = actor->own_active && (!parent || parent->active);
    actor->in_tree = !placement->detached && (!parent || parent->in_tree);
    actor->awake = actor->active && actor->in_tree;
    apply_settings(actor, definition->settings);
    apply_settings(actor, placement->settings);
    if (!placement->detached) link_actor(actor, parent);
    if (placement->key) set_key(actor, placement->key);

    Actor **link = &first_of_type[actor->type];
    while (*link) link = &(*link)->next_of_type;
    *link = actor;

    const Sprite *sprite = definition->sprite;
    if (sprite) {
        actor->first_tile = current_scene->sprite_tiles[sprite->index];
        if (sprite->animation_count) set_animation(actor, sprite->animations[0]->animation);
        else set_frame(actor, actor->frame);
        add_drawn(actor);
    }
    update_transform(actor);
    refresh_box(actor);
    for (const Placement *child = definition->children; child && child->name; child++)
        place(child, actor, actor->team);
    for (const Placement *child = placement->children; child && child->name; child++)
        place(child, actor, actor->team);
    return actor;
}

OBSERVED void init_actors(void)
{
    for (const Placement *root = current_scene->placements; root && root->name; root++)
        place(root, NULL, 0);
    tree_changed = 1;
    order_actors();
}

/* On Start runs once, as soon as the actor is awake. */
void start_actor(Actor *actor)
{
    if (actor->started || !actor->awake) return;
    actor->started = 1;
    run_scripts(actor, actor->definition->scripts, EVENT_START, NULL, 0);
}

Actor *create_actor(ActorType type, s16 x, s16 y, Actor *parent, const Actor *creator)
{
    Placement placement = {definitions[type].name, NULL, type, 0, 0, x, y, NULL, NULL};
    located(parent);
    Actor *actor = place(&placement, parent, or_nobody(creator)->team);
    for (Actor *born = actor; born; born = next_below(born, actor)) start_actor(born);
    return actor;
}

OBSERVED static void mark_for_deletion(Actor *actor) { actor->deleting = 1; }

void destroy_actor(Actor *top)
{
    for (Actor *actor = top; actor; actor = next_below(actor, top)) {
        if (!actor->deleting) mark_for_deletion(actor);
    }
    deletions_pending = 1;
}

void remove_deleted_actors(void)
{
    if (!deletions_pending) return;
    deletions_pending = 0;
    for (Actor *actor = actors; actor < actors + MAX_ACTORS; actor++) {
        if (!actor->deleting) continue;
        unlink_actor(actor);
        /* Children in later slots are going too, and one in no slot must not be looked for. */
        while (actor->first_child) unlink_actor(actor->first_child);
        Actor **link = &first_of_type[actor->type];
        while (*link != actor) link = &(*link)->next_of_type;
        *link = actor->next_of_type;
        if (actor->pieces) remove_drawn(actor);
#if USES_THREADS
        end_threads(actor);
#endif
        actor->handle = 0, actor->key = NULL, actor->deleting = 0;
    }
    order_actors();
}

OBSERVED void release_actors(void)
{
    for (Actor *actor = actors; actor < actors + MAX_ACTORS; actor++) {
        actor->handle = 0, actor->key = NULL, actor->deleting = 0;
    }
    memset(first_of_type, 0, sizeof first_of_type);
    first_root = run_order[0] = NULL;
    next_slot = run_count = 0;
}
