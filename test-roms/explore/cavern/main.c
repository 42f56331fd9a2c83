/* The main loop and the scenes. */
#include "cavern.h"

enum MenuItem { BEGIN, HOW_TO_PLAY };
enum { INTRODUCTION_FRAMES = 280, GAME_OVER_FRAMES = 150 };

u8 scene, level, lives;
u16 frame_count, random_state, score;
static u16 scene_timer;
static u8 menu_item;

void add_score(u16 points)
{
    score += points;
    print_number(8, 1, 5, score);
}

static void draw_hud(void)
{
    print(2, 1, "SCORE");
    print_number(8, 1, 5, score);
    print(16, 1, "LIVES");
    print_number(22, 1, 1, lives);
    print(26, 1, "CAVE");
    print_number(31, 1, 1, level + 1);
}

static void draw_floor(void)
{
    for (u16 column = 0; column < 20; column++)
        draw_block(column, 12, ROCK);
}

void enter_scene(enum Scene next)
{
    scene = next;
    scene_timer = 0;
    show_display(false);
    clear_screen();
    if (next != PLAYING)
        draw_floor();
    switch (next) {
    case TITLE:
        print(14, 6, "C A V E R N");
        print(15, 13, "BEGIN");
        print(15, 16, "HOW TO PLAY");
        break;
    case HELP:
        print(6, 8, "BRING THE KEY TO THE DOOR");
        print(6, 11, "A OR C JUMPS AND B THROWS");
        print(6, 14, "UP TALKS");
        break;
    case INTRODUCTION:
        print(6, 8, "THE ROOF FELL IN BEHIND HIM");
        break;
    case GAME_OVER:
        print(15, 12, "GAME OVER");
        break;
    case ENDING:
        print(12, 8, "DAYLIGHT AT LAST");
        print_number(17, 12, 5, score);
        break;
    default:
        load_level();
        draw_hud();
    }
    show_display(true);
}

static void run_title(void)
{
    if (buttons_pressed & (UP | DOWN))
        menu_item = buttons_pressed & UP ? BEGIN : HOW_TO_PLAY;
    add_sprite(96, 100 + menu_item * 24, frame_count & 8 ? BAT : BAT_FLAPPING);
    if (buttons_pressed & (START | BUTTON_A))
        enter_scene(menu_item == BEGIN ? INTRODUCTION : HELP);
}

static void run_introduction(void)
{
    add_sprite(scene_timer, 176, scene_timer & 8 ? MINER : MINER_STRIDING);
    add_sprite((scene_timer & ~63) - 16, (scene_timer & 63) * 3, RUBBLE);
    if (scene_timer == INTRODUCTION_FRAMES) {
        level = 0;
        lives = 3;
        score = 0;
        enter_scene(PLAYING);
    }
}

static void run_play(void)
{
    move_camera();
    run_enemies();
    run_stone();
    show_player();
    if (is_hermit_speaking) {
        run_speech();
    } else if (buttons_pressed & START) {
        scene = PAUSED;
        print(17, 3, "PAUSED");
    } else {
        run_player();
    }
}

static void run_pause(void)
{
    show_player();
    if (buttons_pressed & START) {
        scene = PLAYING;
        erase(17, 3, 6);
    }
}

int main(void)
{
    set_up_screen(art, ART_COUNT);
    enter_scene(TITLE);
    for (;;) {
        read_pad();
        frame_count++;
        scene_timer++;
        next_random(&random_state);
        switch (scene) {
        case TITLE:
            run_title();
            break;
        case HELP:
            if (buttons_pressed & (START | BUTTON_A | BUTTON_B))
                enter_scene(TITLE);
            break;
        case INTRODUCTION:
            run_introduction();
            break;
        case PLAYING:
            run_play();
            break;
        case PAUSED:
            run_pause();
            break;
        case GAME_OVER:
            if (scene_timer == GAME_OVER_FRAMES)
                enter_scene(TITLE);
            break;
        case ENDING:
            add_sprite(152, frame_count & 16 ? 176 : 170, MINER);
            break;
        }
        wait_for_blanking();
        send_sprites();
        if (scene == PLAYING)
            scroll_blocks(camera_x, 0);
    }
}
