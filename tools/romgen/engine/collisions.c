/* Overlaps between actors. They are all found first, and their scripts run afterwards. */
#include "engine.h"

/* A frame has no time for the scripts of more. */
enum { MAX_CONTACTS = MAX_ACTORS > 48 ? 320 : MAX_ACTORS * 4 + 24 };

static ActorContact contacts[MAX_CONTACTS], *contacts_end;

OBSERVED void warn_too_many_contacts(void) {}

/* Gives the new end of the contacts. */
INLINE ActorContact *add_contact(ActorContact *end, Actor *actor, Actor *other, u16 group)
{
    const Script *script = actor->touch_scripts[group];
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
    ActorContact *end = contacts;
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

OBSERVED void overlap_within_groups(void)
{
    ActorList *members = group_members;
    u16 group = 0;
    for (GroupBits left = SELF_COLLIDING_GROUPS; left; left >>= 1, group++, members++) {
        if (left & 1 && members->count > 1)
            contacts_end = find_pairs(members->actors, members->count, group, contacts_end,
                                      contacts + MAX_CONTACTS);
    }
}

void run_contact(const ActorContact *contact)
{
    if (!contact->actor->awake || !contact->other->awake) return;
    script_nesting = 0;
    run_scripts(contact->actor, contact->script, contact->script->event, contact->other, 0);
    script_nesting = 1;
}

OBSERVED void on_collide(void)
{
    script_nesting = 1;
    if (contacts_end != contacts)
        run_contacts(contacts, (u16)((u8 *)contacts_end - (u8 *)contacts) / (u16)sizeof *contacts);
    script_nesting = 0;
}
