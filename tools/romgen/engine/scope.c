/* The parts of object scope that the generator does not write out in place. */
#include "engine.h"

void scope_all(Scope *scope, ActorType type)
{
    Actor **end = scope->actors;
    for (Actor *actor = first_of_type[type]; actor; actor = actor->next_of_type) *end++ = actor;
    scope->count = end - scope->actors;
}

/* A loop takes actors from the end, so that a wait may drop some without it losing its place. */
void reverse_scope(Scope *scope)
{
    for (s16 low = 0, high = scope->count - 1; low < high; low++, high--) {
        Actor *swapped = scope->actors[low];
        scope->actors[low] = scope->actors[high], scope->actors[high] = swapped;
    }
}

Actor *first_of_group(const ActorType *types)
{
    for (; *types != NO_TYPE; types++) {
        if (first_of_type[*types]) return first_of_type[*types];
    }
    return NULL;
}

Actor *next_of_group(const ActorType *types, Actor *actor)
{
    if (actor->next_of_type) return actor->next_of_type;
    while (*types++ != actor->type) {
    }
    return first_of_group(types);
}

void scope_group(Scope *scope, const ActorType *types)
{
    Actor **end = scope->actors;
    for (; *types != NO_TYPE; types++) {
        EACH_OF_TYPE(actor, *types) *end++ = actor;
    }
    scope->count = end - scope->actors;
}

void mark_scope(u16 step, const Scope *scope)
{
    EACH_IN(actor, *scope) MARK(step, actor);
}

u16 count_of_group(const ActorType *types)
{
    u16 count = 0;
    while (*types != NO_TYPE) count += count_of_type(*types++);
    return count;
}

/* Those that sleep count too. */
u16 count_of_type(ActorType type)
{
    u16 count = 0;
#if USES_SLEEPERS
    count = sleeping_counts[type];
#endif
    for (const Actor *actor = first_of_type[type]; actor; actor = actor->next_of_type) count++;
    return count;
}

Actor *pick_at_random(const Scope *scope)
{
    return scope->count ? scope->actors[random_below(scope->count)] : NULL;
}

void copy_scope(Scope *to, const Scope *from)
{
    to->count = from->count;
    for (u16 index = 0; index < from->count; index++) to->actors[index] = from->actors[index];
}

u16 actors_overlap(const Actor *a, const Actor *b)
{
    return a && b && a != b && a->awake && b->awake && boxes_overlap(&a->box, &b->box);
}

static void keep_touching(Scope *scope, const Scope *others)
{
    u16 kept = 0;
    for (u16 index = 0; index < scope->count; index++) {
        Actor *actor = scope->actors[index];
        if (!actor->awake) continue;
        for (Actor *const *other = others->actors, *const *end = other + others->count; other < end;
             other++) {
            if (!boxes_overlap(&actor->box, &(*other)->box) || *other == actor || !(*other)->awake)
                continue;
            scope->actors[kept++] = actor;
            break;
        }
    }
    scope->count = kept;
}

void keep_overlapping(Scope *first, Scope *second)
{
    keep_touching(first, second);
    keep_touching(second, first);
}
