/* The four processes: start, update, exit and pause. Each call in them is a phase in the overlay.
 */
#include "engine.h"

const Scene *current_scene, *next_scene;
u16 game_timer;
u8 paused, pause_wanted;
const Script *pausing_script;

OBSERVED static void setup_scene(void)
{
    current_scene = next_scene;
    next_scene = NULL;
    load_walls();
    if (current_scene->reset_variables) current_scene->reset_variables();
}

OBSERVED static void set_scene_mode(void)
{
    VDP_CONTROL = WINDOW_ROWS | current_scene->hud_rows;
    camera_x = camera_y = 0;
}

OBSERVED static void wait_vsync(void) { wait_for_frame(); }
OBSERVED static void scene_on_start(void)
{
    plan_loading(10 * CYCLES_TO_START);
    send_to(NULL, EVENT_START, NULL, 0);
}

OBSERVED static void scene_on_exit(void) { send_to(NULL, EVENT_EXIT, NULL, 0); }

OBSERVED static void actors_on_start(void)
{
    order_actors();
    EACH_AWAKE(actor) plan_loading(CYCLES_TO_START), start_actor(actor);
}

OBSERVED static void actors_on_exit(void)
{
    order_actors();
    EACH_AWAKE(actor) run_scripts(actor, actor->definition->scripts, EVENT_EXIT, NULL, 0);
}

OBSERVED static void advance_timer(void) { game_timer++; }
OBSERVED static void check_pause(void) { paused = pause_wanted; }
OBSERVED static void check_unpause(void) { paused = pause_wanted; }

OBSERVED static void reset_scene(void)
{
    paused = pause_wanted = 0;
    game_timer = 0;
    reset_triggers();
}

OBSERVED static void start(void)
{
    setup_scene();
    set_scene_mode();
    load_palettes();
    draw_background();
    wait_vsync();
    draw_foreground();
    wait_vsync();
    init_actors();
    scene_on_start();
    actors_on_start();
    preload_sprites();
}

OBSERVED static void behaviours(void)
{
    move_actors();
    clear_touching();
    overlap_actor_groups();
    overlap_within_groups();
    collide_scene();
#if USES_SOLIDS
    collide_solids();
#endif
    on_collide();
}

OBSERVED static void scene_update(void)
{
    scene_on_update();
    actors_on_update();
    behaviours();
    check_triggers();
#if USES_PROJECTILES
    projectiles();
#endif
    check_temporary_triggers();
#if USES_PARTICLES
    move_particles();
#endif
}

OBSERVED static void update(void)
{
    pre_update_actors();
#if USES_DIALOGUE
    update_dialogue();
#endif
#if USES_ANIMATION_ENDS
    on_animation_end();
#endif
#if USES_TIMERS
    update_timers();
#endif
#if USES_TWEENS
    update_tweens();
#endif
    scene_update();
#if USES_CAMERA
    update_camera();
#endif
#if USES_SLEEPERS
    wake_actors();
#endif
#if USES_SCROLL
    update_scroll();
#endif
#if USES_TILE_ANIMATION
    animate_tiles();
#endif
    advance_timer();
    check_pause();
#if USES_ANIMATION_ENDS
    free_animation_ends();
#endif
#if USES_DIALOGUE
    settle_dialogue();
#endif
    sync_actors();
    advance_fade();
    remove_deleted_actors();
}

OBSERVED static void exit(void)
{
    actors_on_exit();
    scene_on_exit();
#if USES_DIALOGUE
    free_dialogue();
#endif
    free_preloaded_sprites();
    release_actors();
    clear_maps();
    reset_scene();
    clear_images();
#if DEBUG_BUILD
    clear_vdp();
#endif
#if USES_PROJECTILES
    free_projectiles();
#endif
#if USES_ARRAYS
    free_arrays();
#endif
#if USES_PARTICLES
    free_particles();
#endif
    reset_image_scroll();
    reset_plane_scroll();
#if USES_THREADS
    free_threads();
#endif
#if USES_TIMERS
    free_timers();
#endif
#if USES_TWEENS
    free_tweens();
#endif
#if USES_CAMERA
    reset_camera();
#endif
    update_vdp_layout();
    start();
#if USES_CAMERA
    update_camera();
#endif
#if USES_SLEEPERS
    wake_actors();
#endif
#if USES_DIALOGUE
    settle_dialogue();
#endif
}

OBSERVED static void pause(void)
{
    pre_update_actors();
#if USES_DIALOGUE
    update_dialogue();
#endif
#if WAITS_IN_PAUSE
    resume_in_pause();
#endif
    /* A dialogue stops the game without a pause, and a script may just have ended one. */
    if (paused && pause_wanted) scene_on_pause();
    check_unpause();
#if USES_DIALOGUE
    settle_dialogue();
#endif
    sync_actors();
    if (fades_in_pause || (USES_DIALOGUE && !paused)) advance_fade();
    remove_deleted_actors();
}

int main(void)
{
    set_up_console();
#if USES_SAVES
    load_saved_values();
#endif
    /* Every process begins with the blanking period. */
    wait_for_frame();
    next_scene = &scenes[BOOT_SCENE];
    start();
    for (;;) {
        wait_for_frame();
        if (current_scene == &scenes[BOOT_SCENE] && game_timer == 2)
            next_scene = &scenes[FIRST_SCENE];
#if WAITS_IN_PAUSE
        frames_with_pauses++;
#endif
        if (next_scene) exit();
        else if (game_stands_still()) pause();
        else update();
    }
}
