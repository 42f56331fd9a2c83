/* The things that the thief can take or use. */
#include "hotel.h"

enum { SHUTTER_FRAMES = 300, UNIFORM_FRAMES = 600, TILL_CASH = 400, LIFT_SPEED = 2 };

static u16 heap[28];
static Timer shutter_timer;

void reset_fittings(void)
{
    reset_heap(heap, sizeof heap);
    reset_timers();
    job.is_shutter_open = false;
}

void pick_up(char symbol)
{
    if (symbol == 'k' && !job.has_key) {
        job.has_key = true;
        redraw_floor(LOBBY);
        show_notice("THE STAFF KEY");
    } else if (is_loot(symbol) && !((thief.bag | job.sold) & 1 << (symbol - '0'))) {
        thief.bag |= 1 << (symbol - '0');
        show_notice("TAKE IT TO THE VAN");
    } else {
        return;
    }
    redraw_floor(thief.floor);
}

static void sell_loot(void)
{
    static const u16 prices[LOOT_KINDS] = {100, 200, 300, 800, 2000};
    if (!thief.bag)
        return;
    for (u16 kind = 0; kind < LOOT_KINDS; kind++)
        if (thief.bag & 1 << kind)
            job.cash += prices[kind];
    u8 loot = thief.bag;
    job.sold |= loot;
    thief.bag = 0;
    show_cash();
    show_receipt(loot);
}

static void empty_till(void)
{
    if (job.is_till_empty)
        return;
    job.is_till_empty = true;
#if BROKEN
    for (u16 coin = 0; coin < TILL_CASH; coin++) {
        job.cash++;
        show_cash();
    }
#else
    job.cash += TILL_CASH;
    show_cash();
#endif
}

static void wear_out_uniform(void)
{
    release(thief.uniform);
    thief.uniform = NULL;
}

static void put_on_uniform(void)
{
    if (thief.uniform)
        return;
    thief.uniform = allocate(sizeof *thief.uniform);
    thief.uniform->picture = PORTER;
    start_timer(&thief.uniform->timer, UNIFORM_FRAMES, wear_out_uniform);
    show_notice("TOO TIGHT TO CLIMB");
}

void shed_uniform(void)
{
    if (!thief.uniform)
        return;
    stop_timer(&thief.uniform->timer);
#if !BROKEN
    release(thief.uniform);
#endif
    thief.uniform = NULL;
}

static void close_shutter(void)
{
    job.is_shutter_open = false;
    redraw_floor(FLOORS - 1);
}

static void open_shutter(void)
{
    job.is_shutter_open = true;
    redraw_floor(FLOORS - 1);
    start_timer(&shutter_timer, SHUTTER_FRAMES, close_shutter);
}

static void switch_on_power(void)
{
    job.has_power = true;
    show_notice("THE LIFT IS ON");
}

static void start_lift(void)
{
    if (!job.has_power) {
        show_notice("NO POWER");
        return;
    }
    thief.x = middle_of_block(thief.x);
    thief.action = RIDING;
}

/* The lift has two stops. `floor` stays that of the one it left until it arrives at the other. */
void ride_lift(void)
{
    if (thief.bag & 1 << STATUE) {
        show_notice("TOO HEAVY");
#if !BROKEN
        thief.action = WALKING;
#endif
        return;
    }
    bool is_going_up = thief.floor == LOBBY;
    thief.rise += is_going_up ? LIFT_SPEED : -LIFT_SPEED;
    if (magnitude(thief.rise) == (LIFT_TOP - LOBBY) * FLOOR_HEIGHT) {
        thief.floor = is_going_up ? LIFT_TOP : LOBBY;
        thief.rise = 0;
        thief.action = WALKING;
    }
}

void use_fitting(char symbol)
{
    switch (symbol) {
    case 'V': sell_loot(); break;
    case 'T': empty_till(); break;
    case 'W': put_on_uniform(); break;
    case 'S': open_shutter(); break;
    case 'P': switch_on_power(); break;
    case 'L': start_lift(); break;
    }
}
