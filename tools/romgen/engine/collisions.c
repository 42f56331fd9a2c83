/* Overlaps between actors. They are all found first, and their scripts run afterwards. */
#include "engine.h"

enum { MAX_CONTACTS = MAX_ACTORS * 4 };

typedef struct {
    Actor *actor, *other;
    u16 group;
} Contact;

static Contact contacts[MAX_CONTACTS], *contacts_end;

OBSERVED static void warn_too_many_contacts(void) {}

APART static void add_contact(Actor *actor, Actor *other, u16 group)
{
    if (contacts_end == contacts + MAX_CONTACTS) warn_too_many_contacts();
    else *contacts_end++ = (Contact){actor, other, group};
}

OBSERVED void overlap_actor_groups(void)
{
    contacts_end = contacts;
    for (u16 group = 0; group < GROUP_COUNT; group++) {
        Actor **members = group_members[group];
        if (!*members) continue;
        for (Actor **watcher = group_watchers[group], *actor; (actor = *watcher++);) {
            for (Actor **member = members, *other; (other = *member++);) {
                if (boxes_overlap(&actor->box, &other->box)) add_contact(actor, other, group);
            }
        }
    }
}

OBSERVED void overlap_within_groups(void)
{
    for (u16 group = 0, bit = 1; bit && bit <= SELF_COLLIDING_GROUPS; group++, bit <<= 1) {
        if (!(SELF_COLLIDING_GROUPS & bit)) continue;
        EACH_MEMBER(actor, group) {
            for (Actor **later = in_, *other; (other = *later++);) {
                if (!boxes_overlap(&actor->box, &other->box)) continue;
                if (actor->definition->watched_groups & bit) add_contact(actor, other, group);
                if (other->definition->watched_groups & bit) add_contact(other, actor, group);
            }
        }
    }
}

OBSERVED void on_collide(void)
{
    for (const Contact *contact = contacts; contact < contacts_end; contact++) {
        Actor *actor = contact->actor;
        if (!actor->awake || !contact->other->awake) continue;
        run_scripts(actor, actor->definition->scripts, EVENT_COLLIDE + contact->group,
                    contact->other, 0);
    }
}
