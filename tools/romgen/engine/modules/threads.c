/* Scripts that wait. A script takes a thread at its first wait, and gives it back at its end. */
#include "../engine.h"

static Thread threads[MAX_THREADS];
Thread *scene_threads;
u16 frames_with_pauses;

OBSERVED static void warn_wait_failed(const Script *script) { (void)script; }

static Thread **threads_of(Actor *owner) { return owner ? &owner->threads : &scene_threads; }

INLINE u16 clock_of(const Thread *thread)
{
    return RARELY(thread->runs_in_pause) ? frames_with_pauses : game_timer;
}

/* Null if there is no thread to be had, and then the script ends here. */
Thread *suspend_script(Thread *thread, Actor *owner, const Script *script, u16 resume_point,
                       u16 line, Wait waits_for, s16 amount)
{
    if (!thread) {
        for (thread = threads; thread->script;) {
            if (++thread < threads + MAX_THREADS) continue;
            warn_wait_failed(script);
            return NULL;
        }
        thread->script = script, thread->owner = owner, thread->next = NULL;
        Thread **link = threads_of(owner);
        while (*link) link = &(*link)->next;
        *link = thread;
        if (owner) owner->frame_events |= FRAME_WAITING_SCRIPT;
    }
    thread->resume_point = resume_point, thread->line = line;
    thread->runs_in_pause = WAITS_IN_PAUSE && pause_wanted &&
                            (script == pausing_script || script->event == EVENT_PAUSE);
    thread->has_waited_again = 1;
    thread->since = clock_of(thread);
    thread->waits_for = waits_for, thread->amount = amount < 0 ? 0 : amount;
#if USES_DIALOGUE
    if (waits_for == WAIT_DIALOGUE) speaking_thread = thread;
#endif
    return thread;
}

INLINE u16 is_due(const Thread *thread)
{
    u16 waited = clock_of(thread) - thread->since;
    if (thread->waits_for == WAIT_FRAMES) return waited && waited >= thread->amount;
    if (thread->waits_for >= WAIT_DIALOGUE) return thread->waits_for == WAIT_ANSWERED;
    if (!waited) return 0;
    if (thread->waits_for == WAIT_BUTTON)
        return thread->amount & (thread->amount & ON_SECOND_PAD ? second_pressed : buttons_pressed);
    return thread->waits_for != WAIT_FADE || !fade_frames_left;
}

INLINE void resume_those_due(Actor *owner, u16 is_pause)
{
    for (Thread **link = threads_of(owner), *thread; (thread = *link);) {
        if ((!is_pause || thread->runs_in_pause || thread->waits_for == WAIT_ANSWERED) &&
            is_due(thread)) {
            thread->has_waited_again = 0;
            thread->script->run(owner, thread->script, thread);
            if (!thread->has_waited_again) {
                thread->script = NULL;
                *link = thread->next;
                continue;
            }
        }
        link = &thread->next;
    }
    if (owner && !owner->threads) owner->frame_events &= ~FRAME_WAITING_SCRIPT;
}

void resume_threads(Actor *owner) { resume_those_due(owner, 0); }

#if WAITS_IN_PAUSE
OBSERVED void resume_in_pause(void)
{
    resume_those_due(NULL, 1);
    EACH_AWAKE(actor) {
        if (actor->threads && actor->awake) resume_those_due(actor, 1);
    }
}
#endif

u16 is_waiting(const Actor *owner, const Script *script)
{
    for (const Thread *thread = owner ? owner->threads : scene_threads; thread;
         thread = thread->next) {
        if (thread->script == script) return 1;
    }
    return 0;
}

void end_threads(Actor *owner)
{
    for (Thread *thread = owner->threads; thread; thread = thread->next) thread->script = NULL;
}

OBSERVED void free_threads(void)
{
    for (Thread *thread = threads; thread < threads + MAX_THREADS; thread++) thread->script = NULL;
    scene_threads = NULL;
}

void keep_scope(u16 *kept, const Scope *scope)
{
    *kept++ = scope->count;
    for (u16 index = 0; index < scope->count; index++) *kept++ = handle_of(scope->actors[index]);
}

/* Actors that were deleted during the wait have left the scope. */
void restore_scope(Scope *scope, const u16 *kept)
{
    scope->count = 0;
    for (u16 left = *kept++; left; left--) {
        Actor *actor = look_up(*kept++);
        if (actor) scope->actors[scope->count++] = actor;
    }
}
