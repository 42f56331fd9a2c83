/* Overlaps between actors. They are all found first, and their scripts run afterwards. */
#include "engine.h"

enum { MAX_CONTACTS = MAX_ACTORS * 4 };

typedef struct {
    Actor *actor, *other;
    const Script *script;
} Contact;

static Contact contacts[MAX_CONTACTS], *contacts_end;

OBSERVED static void warn_too_many_contacts(void) {}

/* Gives the new end of the contacts. */
INLINE Contact *add_contact(Contact *end, Actor *actor, Actor *other, u16 group)
{
    const Script *script = actor->definition->touch_scripts[group];
    if (RARELY(!script)) return end;
    if (RARELY(end == contacts + MAX_CONTACTS)) {
        warn_too_many_contacts();
        return end;
    }
    end->actor = actor, end->other = other, end->script = script;
    return end + 1;
}

OBSERVED void overlap_actor_groups(void)
{
    Contact *end = contacts;
    Actor *found[MAX_ACTORS + 1];
    ActorList *members = group_members, *watchers = group_watchers;
    for (u16 group = 0; group < GROUP_COUNT; group++, members++, watchers++) {
        if (!members->count || !watchers->count) continue;
        if (members->count == 1) {
            Actor *other = members->actors[0];
            find_overlapping(watchers->actors, watchers->count, &other->box, found);
            EACH_LISTED(actor, found) end = add_contact(end, actor, other, group);
            continue;
        }
        EACH_LISTED(actor, watchers->actors) {
            find_overlapping(members->actors, members->count, &actor->box, found);
            EACH_LISTED(other, found) end = add_contact(end, actor, other, group);
        }
    }
    contacts_end = end;
}

/* Passes over left edges until one is less than `reach` to the left of `right`, or `*left` is -1.
 * Gives the place after it. */
INLINE const s16 *next_near(const s16 *edge, s16 *left, s16 right, u16 reach)
{
    s16 distance;
    __asm__("1: move.w %3, %2\n sub.w (%0)+, %2\n cmp.w %4, %2\n dbcs %1, 1b"
            : "+a"(edge), "+d"(*left), "=&d"(distance)
            : "d"(right), "d"(reach)
            : "cc", "memory");
    return edge;
}

/* Most pairs are far apart, which one comparison of their left edges shows. */
static void overlap_within(const ActorList *members, u16 group)
{
    s16 lefts[MAX_ACTORS], *lefts_end = lefts, widest = 0;
    EACH_LISTED(actor, (Actor **)members->actors) {
        *lefts_end++ = actor->box.left;
        if (width_of(&actor->box) > widest) widest = width_of(&actor->box);
    }
    Contact *end = contacts_end;
    const s16 *first_later = lefts + 1;
    Actor *const *member = members->actors;
    for (s16 last = members->count - 2; last >= 0; last--, first_later++) {
        Actor *actor = *member++;
        const s16 *edge = first_later;
        s16 right = actor->box.right - 1, reach = width_of(&actor->box) + widest - 1;
        for (s16 left = last; left >= 0; left--) {
            edge = next_near(edge, &left, right, reach);
            if (left < 0) break;
            Actor *other = member[(s16)(last - left)];
            if (actor->box.top >= other->box.bottom || other->box.top >= actor->box.bottom ||
                actor->box.left >= other->box.right)
                continue;
            end = add_contact(add_contact(end, actor, other, group), other, actor, group);
        }
    }
    contacts_end = end;
}

OBSERVED void overlap_within_groups(void)
{
    u16 group = 0;
    for (GroupBits left = SELF_COLLIDING_GROUPS; left; left >>= 1, group++) {
        if (left & 1) overlap_within(&group_members[group], group);
    }
}

OBSERVED void on_collide(void)
{
    script_nesting = 1;
    for (const Contact *contact = contacts, *end = contacts_end; contact != end; contact++) {
        Actor *actor = contact->actor, *other = contact->other;
        const Script *script = contact->script;
        if (RARELY(!actor->awake || !other->awake)) continue;
        if (RARELY(actor->inactive_components || (USES_THREADS && actor->threads) ||
                   script[1].event == script->event)) {
            script_nesting = 0;
            run_scripts(actor, script, script->event, other, 0);
            script_nesting = 1;
        } else {
            event_other = other;
            script->run(actor, script, NULL);
        }
    }
    script_nesting = 0;
}
