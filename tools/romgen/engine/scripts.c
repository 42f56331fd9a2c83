/* Runs scripts: the update tree, messages, and the activation of components. */
#include "engine.h"

/* Scripts that set one another off without end would overflow the stack. */
enum { DEEPEST_NESTING = 8 };

const Script no_scripts[] = {{0}};
Actor *event_other;
s16 event_value;
u16 script_nesting;

OBSERVED static void warn_nested_too_deep(const Script *script) { (void)script; }
OBSERVED static void warn_starved(const Actor *actor, const Script *script)
{
    (void)actor, (void)script;
}

OBSERVED static void warn_stack_is_low(const char *function) { (void)function; }

/* Asked before a function calls itself. The room is for the deepest step, and the interrupt. */
u16 stack_has_room(const char *function)
{
    enum { ROOM = 3072 };
    extern u8 __variables_end[];
    if ((u8 *)&function > __variables_end + ROOM) return 1;
    warn_stack_is_low(function);
    return 0;
}

static void run_script(Actor *self, const Script *script, Actor *other, s16 value)
{
    if (script_nesting == DEEPEST_NESTING) {
        warn_nested_too_deep(script);
        return;
    }
    event_other = other, event_value = value;
    script_nesting++;
    script->run(self, script, NULL);
    script_nesting--;
}

/* True if any script took the event. */
u16 run_scripts(Actor *self, const Script *script, Event event, Actor *other, s16 value)
{
    u16 handled = 0;
    for (; script->event; script++) {
        if (script->event != event || (self && self->inactive_components & script->component))
            continue;
        handled = 1;
#if USES_THREADS
        /* A touch goes on for many frames, and must not start its script again in each. */
        if (event >= EVENT_COLLIDE && is_waiting(self, script)) continue;
#endif
        run_script(self, script, other, value);
    }
    return handled;
}

/* Null is the scene. */
OBSERVED u16 send_to(Actor *actor, Event event, Actor *sender, s16 value)
{
    if (!actor) return run_scripts(NULL, current_scene->scripts, event, sender, value);
    return actor->active && run_scripts(actor, actor->definition->scripts, event, sender, value);
}

void send_down(Actor *top, Event event, Actor *sender, s16 value)
{
    Scope below;
    walk_depth_first(&below, top);
    send_to(top, event, sender, value);
    for (u16 index = 0; index < below.count; index++)
        send_to(below.actors[index], event, sender, value);
}

void send_up(Actor *actor, Event event, Actor *sender, s16 value)
{
    while (!send_to(actor, event, sender, value) && actor) actor = actor->parent;
}

/* The component is told, and it is the component's job to set or clear its FRAME event. */
void set_component_active(Actor *actor, u16 component, u16 active)
{
    if (!(actor->inactive_components & component) == !!active) return;
    actor->inactive_components ^= component;
    if (!actor->active) return;
    for (const Script *script = actor->definition->scripts; script->event; script++) {
        if (script->component == component &&
            script->event == (active ? EVENT_ACTIVATE : EVENT_DEACTIVATE)) {
            run_script(actor, script, NULL, 0);
        }
    }
}

void clear_active_flag(Actor *actor, const Script *script)
{
    if (FRAME_NEEDS_ACTIVE && actor->active_flag && actor->frame_events & ~script->component)
        warn_starved(actor, script);
    actor->active_flag = 0;
}

OBSERVED void scene_on_pause(void)
{
    for (const Script *script = current_scene->scripts; script->event; script++) {
        if (script->event == EVENT_PAUSE && !is_waiting(NULL, script))
            run_script(NULL, script, NULL, 0);
    }
}

OBSERVED void scene_on_update(void)
{
#if USES_THREADS
    resume_threads(NULL);
#endif
    for (const Script *script = current_scene->updates; script->event; script++) {
#if USES_THREADS
        if (scene_threads && is_waiting(NULL, script)) continue;
#endif
        script->run(NULL, script, NULL);
    }
}

void update_actor(Actor *actor)
{
    u16 may_wait = USES_THREADS && actor->threads;
#if USES_THREADS
    if (may_wait && is_simulated(actor)) resume_threads(actor);
#endif
    for (const Script *script = actor->update_scripts; script->event; script++) {
        if (!(actor->frame_events & script->component) || !is_simulated(actor)) continue;
        if (!may_wait || !is_waiting(actor, script)) script->run(actor, script, NULL);
    }
}

OBSERVED void actors_on_update(void)
{
    order_actors();
    if (run_count) update_listed_actors(run_order, run_count);
}
