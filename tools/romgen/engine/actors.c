/* The lives of actors: creation, handles, keys, and deletion at the frame's end. */
#include "engine.h"

enum { SLOT_MASK = 127, GENERATION = 128 };

Actor actors[MAX_ACTORS], *first_of_type[TYPE_COUNT];
/* What an expression reads where there is no actor. */
const Actor nobody;
static Handle last_handles[MAX_ACTORS];
static u16 next_slot;
static Actor **type_ends[TYPE_COUNT];
static u8 doomed_slots[MAX_ACTORS];
static u16 doomed_count;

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
        fill_longs(actor, 0, sizeof *actor / 4);
        ((u16 *)(actor + 1))[-1] = 0;
        u16 generation = (last_handles[slot] & ~SLOT_MASK) + GENERATION;
        actor->handle = last_handles[slot] = (generation ? generation : GENERATION) | slot;
        return actor;
    }
    return NULL;
}

static void apply_settings(Actor *actor, const Setting *setting)
{
    for (; setting && setting->offset != END_OF_SETTINGS; setting++) {
        u8 *place = (u8 *)actor + setting->offset;
        if (setting->offset & 1) *(const char **)(place - 1) = first_texts[setting->value];
        else *(s16 *)place = setting->value;
    }
}

static void copy_definition(Actor *actor, const Definition *definition)
{
    actor->definition = definition, actor->update_scripts = definition->updates;
    actor->behaviour = definition->behaviour, actor->steering_pad = definition->player;
    actor->frame_events = definition->frame_events, actor->active_flag = definition->active_flag;
    actor->touch_scripts = definition->touch_scripts;
    const Script *update = definition->updates;
    u16 is_usual = update->event && update->is_alone && !FRAME_NEEDS_ACTIVE;
    actor->usual_state = is_usual ? definition->frame_events << 16 | 0x0101 : -1;
    actor->own_box = definition->box, actor->moves_plainly = definition->moves_plainly;
    actor->own_speed = definition->speed, actor->own_acceleration = definition->acceleration;
    actor->own_friction = definition->friction, actor->own_gravity = definition->gravity;
    actor->own_jump = definition->jump;
}

static void add_to_type(Actor *actor)
{
    Actor **link =
        first_of_type[actor->type] ? type_ends[actor->type] : &first_of_type[actor->type];
    *link = actor, actor->type_link = link;
    type_ends[actor->type] = &actor->next_of_type;
}

static void remove_from_type(Actor *actor)
{
    Actor *next = *actor->type_link = actor->next_of_type;
    if (next) next->type_link = actor->type_link;
    else type_ends[actor->type] = actor->type_link;
}

Actor *place_actor(const Placement *placement, Actor *parent, s16 team)
{
    const Definition *definition = &definitions[placement->type];
    Actor *actor = take_slot();
    if (!actor) {
        warn_create_failed(definition);
        return NULL;
    }
    copy_definition(actor, definition);
    actor->type = placement->type, actor->name = placement->name;
    actor->last_x = actor->x = placement->x, actor->last_y = actor->y = placement->y;
    actor->scale_x = actor->scale_y = ONE;
    actor->team = team, actor->visible = 1;
    actor->dynamic = definition->dynamic || (parent && parent->dynamic);
    if (parent && parent->deleting) delete_later(actor);
    actor->own_active = !placement->inactive;
    actor->active = actor->own_active && (!parent || parent->active);
    actor->in_tree = !placement->detached && (!parent || parent->in_tree);
    actor->awake = actor->active && actor->in_tree;
    apply_settings(actor, definition->settings);
    apply_settings(actor, placement->settings);
    if (!placement->detached) link_actor(actor, parent);
    if (placement->key) set_key(actor, placement->key);
    add_to_type(actor);
    if (definition->sprite) wear_sprite(actor, definition->sprite);
    update_transform(actor);
    refresh_box(actor);
#if USES_SOLIDS
    actor->last_box = actor->box;
#endif
    for (const Placement *child = definition->children; child && child->name; child++)
        place_actor(child, actor, actor->team);
    for (const Placement *child = placement->children; child && child->name; child++)
        place_actor(child, actor, actor->team);
    return actor;
}

OBSERVED void init_actors(void)
{
    for (const Placement *root = current_scene->placements; root && root->name; root++) {
        plan_loading(CYCLES_TO_PLACE *
                     (root->children || definitions[root->type].children ? 4 : 1));
        place_actor(root, NULL, 0);
    }
#if USES_SLEEPERS
    init_sleepers();
#endif
    order_actors();
}

/* On Start runs once, as soon as the actor is awake. */
void start_actor(Actor *actor)
{
    if (actor->started || !actor->awake) return;
    actor->started = 1;
    run_scripts(actor, actor->definition->scripts, EVENT_START, NULL, 0);
}

void start_subtree(Actor *top)
{
    for (Actor *actor = top; actor; actor = next_below(actor, top)) start_actor(actor);
}

Actor *create_actor(ActorType type, s16 x, s16 y, Actor *parent, const Actor *creator)
{
    Placement placement = {definitions[type].name, NULL, type, 0, 0, x, y, NULL, NULL};
    located(parent);
    Actor *actor = place_actor(&placement, parent, or_nobody(creator)->team);
    start_subtree(actor);
    return actor;
}

void delete_later(Actor *actor)
{
    if (!actor->deleting) doomed_slots[doomed_count++] = actor->handle & SLOT_MASK;
    actor->deleting = 1;
}

OBSERVED static void mark_for_deletion(Actor *actor) { delete_later(actor); }

void destroy_actor(Actor *top)
{
    for (Actor *actor = top; actor; actor = next_below(actor, top)) {
        if (!actor->deleting) mark_for_deletion(actor);
    }
}

void remove_deleted_actors(void)
{
    if (!doomed_count) return;
#if USES_DIALOGUE
    if (speaker_is_deleted()) return;
#endif
    order_actors();
    GroupBits groups = 0;
    for (; doomed_count; doomed_count--) {
        Actor *actor = &actors[doomed_slots[doomed_count - 1]];
        unlink_actor(actor);
        /* Its children are going too, and must not look for it afterwards. */
        while (actor->first_child) unlink_actor(actor->first_child);
        remove_from_type(actor);
        if (actor->pieces) remove_drawn(actor);
#if USES_THREADS
        end_threads(actor);
#endif
        groups |= actor->definition->groups | actor->definition->watched_groups;
        actor->handle = 0, actor->key = NULL, actor->deleting = 0;
    }
    unlist_deleted(groups);
}

OBSERVED void release_actors(void)
{
    for (Actor *actor = actors; actor < actors + MAX_ACTORS; actor++) {
        actor->handle = 0, actor->key = NULL, actor->deleting = 0;
    }
    memset(first_of_type, 0, sizeof first_of_type);
    forget_tree();
    next_slot = doomed_count = 0;
}
