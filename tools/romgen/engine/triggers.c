/* Areas that run a script when an actor enters or leaves. Temporary ones are opened by an action.
 */
#include "engine.h"

/* Each has a bit of inside_triggers. The scene's own come after the temporary ones. */
enum { TEMPORARY_TRIGGERS = 8 };

typedef struct {
    const Trigger *trigger;
    Box area;
    u16 frames_left;
} TemporaryTrigger;

static TemporaryTrigger temporary_triggers[TEMPORARY_TRIGGERS];

OBSERVED static void warn_trigger_failed(const Trigger *trigger) { (void)trigger; }

static void check_trigger(const Trigger *trigger, const Box *area, u32 bit)
{
    EACH_MEMBER(actor, trigger->group) {
        u16 inside = boxes_overlap(area, &actor->box);
        if (inside == !!(actor->inside_triggers & bit) || !actor->awake) continue;
        actor->inside_triggers ^= bit;
        run_scripts(NULL, trigger->scripts, inside ? EVENT_ENTER : EVENT_LEAVE, actor, 0);
    }
}

OBSERVED void check_triggers(void)
{
    const Trigger *trigger = current_scene->triggers;
    u32 bit = 1 << TEMPORARY_TRIGGERS;
    for (u16 left = current_scene->trigger_count; left; left--, trigger++, bit <<= 1)
        check_trigger(trigger, &trigger->area, bit);
}

void open_trigger(const Trigger *trigger, s16 x, s16 y, s16 frames)
{
    for (u16 index = 0; index < TEMPORARY_TRIGGERS; index++) {
        if (temporary_triggers[index].frames_left) continue;
        const Box *area = &trigger->area;
        temporary_triggers[index] =
            (TemporaryTrigger){trigger,
                               {x + area->left, y + area->top, x + area->right, y + area->bottom},
                               greater(frames, 1)};
        u32 others = ~(1u << index);
        for (Actor *actor = actors; actor < actors + MAX_ACTORS; actor++)
            actor->inside_triggers &= others;
        return;
    }
    warn_trigger_failed(trigger);
}

OBSERVED void check_temporary_triggers(void)
{
    TemporaryTrigger *open = temporary_triggers;
    for (u16 bit = 1; bit < 1 << TEMPORARY_TRIGGERS; bit <<= 1, open++) {
        if (!open->frames_left) continue;
        check_trigger(open->trigger, &open->area, bit);
        open->frames_left--;
    }
}

void reset_triggers(void) { memset(temporary_triggers, 0, sizeof temporary_triggers); }
