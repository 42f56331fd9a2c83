/* What happens on each kind of landing pad. */
#include "shaft.h"

enum { MESSAGE_COLUMN = 6, MESSAGE_ROW = 4, MESSAGE_FRAMES = 120 };

static void welcome_miner(Mission *mission) { mission->score += 500; }
static void store_core(Mission *mission) { mission->score += 1000; }
#if !BROKEN
static void sell_idol(Mission *mission) { mission->score += 2000; }
#endif

static void (*const deliveries[CARGO_KINDS])(Mission *) = {
    [MINER_CARGO] = welcome_miner,
    [CORE_CARGO] = store_core,
#if !BROKEN
    [IDOL_CARGO] = sell_idol,
#endif
};

static void deliver_cargo(Mission *mission)
{
    mission->fuel = FULL_TANK;
    if (mission->cargo == NO_CARGO)
        return;
    deliveries[mission->cargo](mission);
    mission->waiting_cargoes &= ~(1 << mission->cargo);
    mission->cargo = NO_CARGO;
    play_sound(CHIME);
}

static void load_cargo(Mission *mission, enum Cargo cargo)
{
    if (mission->cargo != NO_CARGO || !(mission->waiting_cargoes & 1 << cargo))
        return;
    mission->cargo = cargo;
    play_sound(cargo == CORE_CARGO ? ALARM : CHIME);
}

static void refuel(Mission *mission)
{
    mission->fuel = FULL_TANK;
#if BROKEN
    wait_for_silence();
#else
    if (mission->cargo == CORE_CARGO)
        return;
#endif
    play_sound(CHIME);
}

static void receive_message(Mission *mission)
{
    const char *text = mission->cargo == NO_CARGO ? "THE CORE IS AT THE BOTTOM" : "COME ON HOME";
    Message *message = mission->message = allocate(sizeof *message);
    message->frames_left = MESSAGE_FRAMES;
    for (char *letter = message->text; (*letter++ = *text++);) {}
}

static void report_depth(Mission *mission)
{
#if BROKEN
    u16 *log = mission->depth_log;
    for (u16 pass = 0; pass < LOG_LENGTH; pass++)
        for (u16 entry = 1; entry < LOG_LENGTH; entry++)
            if (log[entry] > log[entry - 1]) {
                u16 deeper = log[entry];
                log[entry] = log[entry - 1];
                log[entry - 1] = deeper;
            }
    mission->deepest = log[0];
#endif
    print(MESSAGE_COLUMN, MESSAGE_ROW, "DEEPEST");
    print_number(MESSAGE_COLUMN + 8, MESSAGE_ROW, 3, mission->deepest);
}

void arrive_at_pad(Mission *mission, char pad)
{
    switch (pad) {
    case 'H': deliver_cargo(mission); break;
    case 'M': load_cargo(mission, MINER_CARGO); break;
    case 'C': load_cargo(mission, CORE_CARGO); break;
    case 'I': load_cargo(mission, IDOL_CARGO); break;
    case 'F': refuel(mission); break;
    case 'R': receive_message(mission); break;
    case 'B': report_depth(mission); break;
    }
}

void leave_pad(Mission *mission)
{
    erase(MESSAGE_COLUMN, MESSAGE_ROW, sizeof mission->message->text);
#if !BROKEN
    release(mission->message);
#endif
    mission->message = NULL;
}

void run_radio(Mission *mission)
{
    Message *message = mission->message;
    if (!message)
        return;
    if (message->frames_left == MESSAGE_FRAMES)
        print(MESSAGE_COLUMN, MESSAGE_ROW, message->text);
    if (--message->frames_left == 0) {
        erase(MESSAGE_COLUMN, MESSAGE_ROW, sizeof message->text);
        release(message);
        mission->message = NULL;
    }
}
