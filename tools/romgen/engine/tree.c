/* Parents and children, and the active flag that flows down them. */
#include "engine.h"

Actor *first_root;
static Actor **roots_end = &first_root;

OBSERVED static void warn_attach_loop(const Actor *actor) { (void)actor; }

void link_actor(Actor *actor, Actor *parent)
{
    actor->parent = parent;
    if (!parent) {
        *roots_end = actor, roots_end = &actor->next_sibling;
        if (!first_unlisted) first_unlisted = actor;
        return;
    }
    Actor **link = &parent->first_child;
    while (*link) link = &(*link)->next_sibling;
    *link = actor;
    /* Below a root that is itself not yet listed, the child is listed with it. */
    while (parent->parent) parent = parent->parent;
    if (parent != first_unlisted) tree_changed = 1;
}

void unlink_actor(Actor *actor)
{
    Actor **link = actor->parent ? &actor->parent->first_child : &first_root;
    while (*link && *link != actor) link = &(*link)->next_sibling;
    if (*link) *link = actor->next_sibling;
    if (roots_end == &actor->next_sibling) roots_end = link;
    actor->parent = actor->next_sibling = NULL;
}

void forget_tree(void)
{
    first_root = NULL, roots_end = &first_root;
    tree_changed = 1;
    order_actors();
}

/* The next actor depth first, within the subtree of `top`, or within the scene if that is null. */
Actor *next_below(const Actor *actor, const Actor *top)
{
    if (actor->first_child) return actor->first_child;
    for (; actor && actor != top; actor = actor->parent) {
        if (actor->next_sibling) return actor->next_sibling;
    }
    return NULL;
}

/* All flags are settled before the first script hears of it, as it may change the tree again. */
static void propagate(Actor *top, u16 in_tree)
{
    Actor *changed[MAX_ACTORS], **end = changed;
    for (Actor *actor = top; actor; actor = next_below(actor, top)) {
        const Actor *parent = actor->parent;
        u8 active = actor->own_active && (!parent || parent->active);
        if (active != actor->active) *end++ = actor;
        actor->active = active, actor->in_tree = in_tree, actor->awake = active && in_tree;
        if (parent) actor->dynamic |= parent->dynamic;
        if (parent && parent->deleting) delete_later(actor);
    }
    tree_changed = 1;
    for (Actor **at = changed; at < end; at++) {
        Actor *actor = *at;
        start_actor(actor);
        run_scripts(actor, actor->definition->scripts,
                    actor->active ? EVENT_ACTIVATE : EVENT_DEACTIVATE, NULL, 0);
    }
    start_subtree(top);
}

void set_active(Actor *actor, u16 active)
{
    if (actor->own_active == active) return;
    actor->own_active = active;
    propagate(actor, actor->in_tree);
}

/* The actor keeps its place, angle and scale in the world. */
static void move_in_tree(Actor *actor, Actor *parent, u16 attached)
{
    located(actor);
    s16 x = actor->world_x, y = actor->world_y, angle = actor->world_angle;
    fixed scale_x = actor->world_scale_x, scale_y = actor->world_scale_y;
    unlink_actor(actor);
    if (attached) link_actor(actor, parent);
    set_world_position(actor, x, y);
    set_world_angle(actor, angle);
    set_world_scale(actor, scale_x, scale_y);
    actor->last_x = actor->x, actor->last_y = actor->y;
    propagate(actor, attached && (!parent || parent->in_tree));
}

void attach_actor(Actor *actor, Actor *parent)
{
    for (const Actor *above = parent; above; above = above->parent) {
        if (above != actor) continue;
        warn_attach_loop(actor);
        return;
    }
    move_in_tree(actor, parent, 1);
}

void detach_actor(Actor *actor) { move_in_tree(actor, NULL, 0); }

static void add_children(Scope *found, const Actor *top)
{
    for (Actor *child = top ? top->first_child : first_root; child; child = child->next_sibling) {
        found->actors[found->count++] = child;
    }
}

void walk_children(Scope *found, const Actor *top)
{
    found->count = 0;
    add_children(found, top);
}

void walk_breadth_first(Scope *found, const Actor *top)
{
    walk_children(found, top);
    for (u16 index = 0; index < found->count; index++) add_children(found, found->actors[index]);
}

void walk_depth_first(Scope *found, const Actor *top)
{
    found->count = 0;
    for (Actor *actor = top ? top->first_child : first_root; actor;
         actor = next_below(actor, top)) {
        found->actors[found->count++] = actor;
    }
}

/* Equal names are one string in ROM. Other actors may lie between those of a sequence. */
static u16 ends_sequence(const Actor *actor, const Actor *top, const char *const *names)
{
    const char *const *name = names;
    while (name[1]) name++;
    if (actor->name != *name) return 0;
    for (actor = actor->parent; name > names && actor != top; actor = actor->parent) {
        if (actor->name == name[-1]) name--;
    }
    return name == names;
}

void walk_sequence(Scope *found, const Actor *top, const char *const *names)
{
    found->count = 0;
    for (Actor *actor = top ? top->first_child : first_root; actor;
         actor = next_below(actor, top)) {
        if (ends_sequence(actor, top, names)) found->actors[found->count++] = actor;
    }
}

Actor *find_sequence(const Actor *top, const char *const *names)
{
    Actor *actor = top ? top->first_child : first_root;
    while (actor && !ends_sequence(actor, top, names)) actor = next_below(actor, top);
    return actor;
}

Actor *find_path(const Actor *top, const char *const *names)
{
    Actor *actor = top ? top->first_child : first_root;
    while (actor) {
        if (actor->name != *names) actor = actor->next_sibling;
        else if (*++names) actor = actor->first_child;
        else break;
    }
    return actor;
}
