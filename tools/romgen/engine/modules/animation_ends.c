/* The end of an animation. Drawing finds it, and its scripts run in the next frame. */
#include "../engine.h"

typedef struct {
    Handle actor;
    u16 animation;
} Ending;

/* `ended_animation` is one of these. One that loops has ended only until the frame's end. */
enum { NOT_ENDED, JUST_ENDED, RESTS_AT_END };

static Ending endings[MAX_ACTORS];
static u16 ending_count;

void end_animation(Actor *actor)
{
    if (actor->ended_animation == RESTS_AT_END || ending_count == MAX_ACTORS) return;
    actor->ended_animation = actor->pose->ending == POSE_RESTS ? RESTS_AT_END : JUST_ENDED;
    endings[ending_count++] = (Ending){actor->handle, actor->pose->animation};
}

u16 animation_is_over(const Actor *actor) { return !actor->pose || actor->ended_animation; }

OBSERVED void on_animation_end(void)
{
    for (const Ending *ending = endings; ending < endings + ending_count; ending++) {
        Actor *actor = look_up(ending->actor);
        if (!actor || !actor->awake) continue;
        const Script *scripts = actor->definition->scripts;
        Event own = animation_end_events[ending->animation];
        if (own) run_scripts(actor, scripts, own, NULL, 0);
        run_scripts(actor, scripts, EVENT_ANIMATION_END, NULL, 0);
    }
}

void free_animation_ends(void)
{
    for (; ending_count; ending_count--) {
        Actor *actor = look_up(endings[ending_count - 1].actor);
        if (actor && actor->ended_animation == JUST_ENDED) actor->ended_animation = NOT_ENDED;
    }
}
