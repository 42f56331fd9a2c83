/* The main loop, and a table of the game's states. */
#include "dungeon.h"

enum { STORY_FRAMES = 300, DEFEAT_FRAMES = 120, FIRST_ROOM = 8 };

u8 game_state;
u16 random_state;
static u16 frames_in_state;
static bool is_hard_chosen;

static void start_title(void)
{
    for (u16 column = 0; column < 20; column++) {
        draw_block(column, 1, WALL);
        draw_block(column, 12, WALL);
    }
    print(13, 8, "D U N G E O N");
    print(15, 14, "THREE LIVES");
    print(15, 17, "ONE LIFE");
}

static void run_title(void)
{
    if (buttons_pressed & (UP | DOWN))
        is_hard_chosen = !is_hard_chosen;
    add_sprite(96, is_hard_chosen ? 132 : 108, HERO + (frame_count >> 4 & 1));
    if (buttons_pressed & START)
        change_state(STORY);
}

static void start_story(void) { print(7, 8, "A GHOST HAS TAKEN THE CROWN"); }

static void run_story(void)
{
    add_sprite(frames_in_state, 120 + (frames_in_state >> 3 & 3), GHOST);
    add_sprite(frames_in_state + 14, 116, CROWN);
    if (frames_in_state == STORY_FRAMES)
        change_state(EXPLORING);
}

static void start_exploring(void)
{
    build_world();
    reset_monsters();
    reset_hero();
    hero.lives = is_hard_chosen ? 1 : 3;
    draw_panel();
    enter_room(FIRST_ROOM);
}

static void run_exploring(void)
{
    show_hero();
    run_monsters();
    run_bomb();
    if (hero.state == WALKING && buttons_pressed & START) {
        game_state = PAUSE;
        print(13, 26, "PAUSE");
    } else {
        run_hero();
    }
}

static void run_pause(void)
{
    show_hero();
    if (buttons_pressed & START) {
        game_state = EXPLORING;
        erase(13, 26, 5);
    }
}

static void start_defeat(void) { print(15, 13, "GAME OVER"); }

static void run_defeat(void)
{
    if (frames_in_state == DEFEAT_FRAMES)
        change_state(TITLE_SCREEN);
}

static void start_victory(void)
{
    print(11, 8, "THE CROWN IS YOURS");
    print_number(17, 20, 5, hero.score);
}

static void run_victory(void)
{
    add_sprite(152, 120, HERO);
    add_sprite(152, 102 - (frame_count >> 4 & 1), CROWN);
}

static const struct { void (*start)(void), (*run)(void); } states[] = {
    [TITLE_SCREEN] = {start_title, run_title},
    [STORY] = {start_story, run_story},
    [EXPLORING] = {start_exploring, run_exploring},
    [PAUSE] = {NULL, run_pause},
    [DEFEAT] = {start_defeat, run_defeat},
    [VICTORY] = {start_victory, run_victory},
};

void change_state(enum GameState next)
{
    game_state = next;
    frames_in_state = 0;
    show_display(false);
    clear_screen();
    states[next].start();
    show_display(true);
}

int main(void)
{
    set_up_screen(art, ART_COUNT);
    change_state(TITLE_SCREEN);
    SET_INTERRUPT_MASK(5);
    for (;;) {
        read_pad();
        frames_in_state++;
        next_random(&random_state);
        states[game_state].run();
        wait_for_frame();
        send_sprites();
    }
}
