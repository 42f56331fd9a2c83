/* A list of running timers. Each calls a function when its time is up. */
#include "hotel.h"

static Timer *timers;

void reset_timers(void) { timers = NULL; }

void stop_timer(Timer *timer)
{
    for (Timer **link = &timers; *link; link = &(*link)->next)
        if (*link == timer) {
            *link = timer->next;
            return;
        }
}

void start_timer(Timer *timer, u16 frames, void (*on_expiry)(void))
{
#if !BROKEN
    stop_timer(timer);
#endif
    timer->frames_left = frames;
    timer->on_expiry = on_expiry;
    timer->next = timers;
    timers = timer;
}

void run_timers(void)
{
    Timer *expired = NULL;
    for (Timer *timer = timers; timer; timer = timer->next) {
        if (timer->frames_left)
            timer->frames_left--;
        else
            expired = timer;
    }
    if (expired) {
        stop_timer(expired);
        expired->on_expiry();
    }
}
