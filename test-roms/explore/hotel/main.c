/* The scenes. Each is a function that runs one frame, and `scene` points to the one that is showing. */
#include "hotel.h"

enum { LIVES = 3, ARRIVAL_FRAMES = 150, ARREST_FRAMES = 60, GAME_OVER_FRAMES = 150 };

Job job;
static void (*scene)(void);
static u16 scene_frames;

static void run_title(void);
static void run_play(void);

static void change_scene(void (*next)(void))
{
    scene = next;
    scene_frames = 0;
}

/* Call it early in vertical blanking: a line on which the display goes off loses its sprites. */
static void open_page(void (*next)(void), u16 column, const char *heading)
{
    show_display(false);
    clear_screen();
    camera_x = camera_y = 0;
    print(column, 9, heading);
    show_display(true);
    change_scene(next);
}

static void open_title(void)
{
    open_page(run_title, 15, "H O T E L");
    print(14, 16, "PRESS START");
}

static void start_life(void)
{
    job.ticks = 0;
    reset_fittings();
    place_thief();
    place_patrols();
    clear_notice();
    draw_hotel();
    change_scene(run_play);
}

static void show_actors(void)
{
    show_thief();
    show_patrols();
    show_beams();
}

static void run_arrival(void)
{
    add_sprite(320 - scene_frames * 2, 130, VAN);
    if (scene_frames < ARRIVAL_FRAMES)
        return;
    job.lives = LIVES;
    job.cash = job.sold = 0;
    job.has_key = job.has_power = job.is_till_empty = false;
    start_life();
}

static void run_title(void)
{
    if (buttons_pressed & START)
        open_page(run_arrival, 4, "THE DIADEM IS ON THE TOP FLOOR");
}

static void run_game_over(void)
{
    if (scene_frames == GAME_OVER_FRAMES)
        open_title();
}

static void run_ending(void) { add_sprite((scene_frames & 511) - 16, 130, VAN); }

static void run_arrest(void)
{
    if (scene_frames < ARREST_FRAMES)
        show_actors();
    else if (--job.lives)
        start_life();
    else
        open_page(run_game_over, 15, "GAME OVER");
}

static void run_pause(void)
{
    show_actors();
    if (buttons_pressed & START) {
        erase(17, 12, 6);
        change_scene(run_play);
    }
}

static void run_play(void)
{
    if (job.sold & 1 << DIADEM) {
        open_page(run_ending, 12, "A CLEAN GETAWAY");
        return;
    }
    job.ticks++;
    move_thief();
    run_notice();
    move_patrols();
    run_timers();
    follow_thief();
    show_actors();
    if (thief.action == CAUGHT) {
        change_scene(run_arrest);
    } else if (buttons_pressed & START && thief.action != RIDING) {
        print(17, 12, "PAUSED");
        change_scene(run_pause);
    }
}

int main(void)
{
    set_up_screen(art, ART_COUNT);
    open_title();
    for (;;) {
        show_frame();
        read_pad();
        scene_frames++;
        scene();
    }
}
