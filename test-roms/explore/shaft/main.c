/* The screens. Each is a function with a loop of its own, so no variable says which is showing. */
#include "shaft.h"

static u16 heap[96];

static void next_frame(void)
{
    wait_for_frame();
    read_pad();
}

static void open_page(u16 column, const char *heading)
{
    play_sound(SILENCE);
    show_display(false);
    clear_screen();
    scroll_y = 0;
    print(column, 8, heading);
    show_display(true);
}

static u8 choose_ships(void)
{
    open_page(15, "S H A F T");
    print(16, 14, "CADET");
    print(16, 17, "CAPTAIN");
    bool is_captain = false;
    do {
        add_sprite(104, is_captain ? 132 : 108, SHIP);
        next_frame();
        if (buttons_pressed & (UP | DOWN))
            is_captain = buttons_pressed & DOWN;
    } while (!(buttons_pressed & (START | BUTTON_C)));
    return is_captain ? 2 : 4;
}

static void show_briefing(void)
{
    open_page(4, "BRING UP THE MINER AND THE CORE");
    for (s16 x = 0; x < 270; x++) {
        add_sprite(x, 130, SHIP);
        if (x & 2)
            add_sprite(x, 146, FLAME);
        next_frame();
    }
}

static void pause(Mission *mission)
{
    print(17, 12, "PAUSED");
    do {
        show_mission(mission);
        next_frame();
    } while (!(buttons_pressed & START));
    erase(17, 12, 6);
}

static bool is_accomplished(const Mission *mission)
{
    return !(mission->waiting_cargoes & (1 << MINER_CARGO | 1 << CORE_CARGO));
}

static __attribute__((noinline)) void fly_sortie(Mission *mission)
{
    while (!mission->is_wrecked && !is_accomplished(mission)) {
        u8 working_buttons = mission->stun_frames ? 0 : 0xFF;
        if (buttons_pressed & working_buttons & START)
            pause(mission);
        mission->ticks++;
        fly_ship(mission, buttons_held & working_buttons);
        move_sparks(mission);
        run_radio(mission);
        follow_ship(mission);
        show_mission(mission);
        next_frame();
    }
}

static __attribute__((noinline)) bool play(u8 ships)
{
    Mission mission;
    mission.score = mission.ticks = mission.deepest = mission.log_position = 0;
    mission.random_state = frames_shown;
    mission.waiting_cargoes = 1 << MINER_CARGO | 1 << CORE_CARGO | 1 << IDOL_CARGO;
    mission.message = NULL;
    reset_heap(heap, sizeof heap);
    for (u16 entry = 0; entry < LOG_LENGTH; entry++)
        mission.depth_log[entry] = 0;
    for (mission.ships = ships; mission.ships; mission.ships--) {
        launch_ship(&mission);
        place_sparks(&mission);
        draw_shaft(&mission);
        fly_sortie(&mission);
        if (is_accomplished(&mission))
            return true;
        play_sound(SILENCE);
        for (u16 frame = 0; frame < 50; frame++) {
            show_mission(&mission);
            next_frame();
        }
    }
    return false;
}

int main(void)
{
    set_up_screen(art, ART_COUNT);
    SET_INTERRUPT_MASK(5);
    for (;;) {
        u8 ships = choose_ships();
        show_briefing();
        if (play(ships))
            break;
        open_page(15, "GAME OVER");
        for (u16 frame = 0; frame < 120; frame++)
            next_frame();
    }
    open_page(12, "ALL SAFE ON TOP");
    for (;;) {
        add_sprite(152, frames_shown & 16 ? 120 : 116, MINER);
        next_frame();
    }
}
