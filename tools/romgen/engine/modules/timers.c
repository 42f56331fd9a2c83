/* Timers, which run their owner's `on timer` script. */
#include "../engine.h"

typedef struct {
    Handle owner;
    Event event;
    u16 frames_left, period;
} Timer;

static Timer timers[MAX_TIMERS];

OBSERVED static void warn_timer_failed(void) {}

void stop_timer(Actor *owner, Event event)
{
    for (Timer *timer = timers; timer < timers + MAX_TIMERS; timer++) {
        if (timer->event == event && timer->owner == handle_of(owner)) timer->frames_left = 0;
    }
}

void start_timer(Actor *owner, Event event, s16 frames, u16 repeats)
{
    stop_timer(owner, event);
    frames = greater(frames, 1);
    for (Timer *timer = timers; timer < timers + MAX_TIMERS; timer++) {
        if (timer->frames_left && (!timer->owner || look_up(timer->owner))) continue;
        *timer = (Timer){handle_of(owner), event, frames, repeats ? frames : 0};
        return;
    }
    warn_timer_failed();
}

OBSERVED void update_timers(void)
{
    for (Timer *timer = timers; timer < timers + MAX_TIMERS; timer++) {
        if (!timer->frames_left || --timer->frames_left) continue;
        Actor *owner = look_up(timer->owner);
        if (timer->owner && !owner) continue;
        timer->frames_left = timer->period;
        if (!owner || owner->awake) send_to(owner, timer->event, NULL, 0);
    }
}

OBSERVED void free_timers(void) { memset(timers, 0, sizeof timers); }
