/* The modules, of which only those that an event uses are compiled. */
#pragma once

#if USES_TIMERS
void start_timer(Actor *owner, Event event, s16 frames, u16 repeats),
    stop_timer(Actor *owner, Event event);
void update_timers(void), free_timers(void);
#endif

#if USES_TWEENS
void start_tween(const Actor *owner, s16 *place, s16 to, s16 frames, u16 eased);
void update_tweens(void), free_tweens(void);
#endif

#if USES_CAMERA
void follow_with_camera(const Actor *actor), aim_camera(s16 x, s16 y);
void update_camera(void), reset_camera(void);
#endif

#if USES_SCROLL
void scroll_rows(s16 first, s16 last, fixed parallax, fixed drift);
s16 *find_band_shifts(s16 usual_x, s16 y);
void show_band_shifts(s16 y);
void update_scroll(void), present_scroll(void), forget_scroll(void);
#endif

#if USES_PROJECTILES
typedef struct {
    const char *name;
    const Sprite *sprite;
    Box box;
    u16 life, group;
    fixed gravity;
    Event event;
    const Pose *pose;
} ProjectileKind;
void shoot_projectile(const ProjectileKind *kind, s16 x, s16 y, fixed vx, fixed vy,
                      const Actor *shooter);
void projectiles(void), draw_projectiles(void), free_projectiles(void);
#endif

#if USES_PARTICLES
typedef struct {
    const char *name;
    const Sprite *sprite;
    u16 life, period;
    fixed gravity;
} ParticleKind;
void emit_particle(const ParticleKind *kind, s16 x, s16 y, fixed vx, fixed vy);
void move_particles(void), draw_particles(void), free_particles(void);
#endif

#if USES_ARRAYS
typedef struct {
    const char *name;
    void *items;
    u16 length, item_bytes;
} Array;
extern const Array *const scene_arrays[];
void *array_item(const Array *array, s16 index);
void free_arrays(void);
#endif

#if USES_THREADS
typedef enum __attribute__((packed)) {
    WAIT_FRAMES,
    WAIT_BUTTON,
    WAIT_FADE,
    WAIT_MOVE,
    WAIT_CONDITION,
    WAIT_ANIMATION,
    WAIT_DIALOGUE,
    WAIT_ANSWERED /* Its `amount` is the choice. */
} Wait;
/* In the buttons that a thread waits for. */
enum { ON_SECOND_PAD = 0x4000 };
struct Thread {
    const Script *script; /* Null in a free slot. */
    Actor *owner;         /* Null for the scene. */
    Thread *next;
    Wait waits_for;
    u8 runs_in_pause, has_waited_again;
    u16 resume_point, line, since, amount;
    u16 kept[KEPT_WORDS]; /* Its local values, and its scopes as handles. */
};
extern Thread *scene_threads;
Thread *suspend_script(Thread *thread, Actor *owner, const Script *script, u16 resume_point,
                       u16 line, Wait waits_for, s16 amount);
extern u16 frames_with_pauses;
void resume_in_pause(void);
void resume_threads(Actor *owner), end_threads(Actor *owner), free_threads(void);
void keep_scope(u16 *kept, const Scope *scope), restore_scope(Scope *scope, const u16 *kept);
u16 is_waiting(const Actor *owner, const Script *script);
#else
#define is_waiting(owner, script) 0
#endif

#if USES_DIALOGUE
typedef enum __attribute__((packed)) {
    DIALOGUE_PAUSING,
    DIALOGUE_IN_PLAY,
    DIALOGUE_BARE_MENU
} DialogueStyle;
extern const u16 dialogue_glyphs[256];
extern Thread *speaking_thread;
extern u8 dialogue_is_open, dialogue_pauses_game;
void open_dialogue(DialogueStyle style, const char *wording, const s32 *values);
void place_menu(s16 column, s16 row), allow_cancel(s16 number);
void add_choice(s16 number, const char *wording, const s32 *values);
void update_dialogue(void), settle_dialogue(void), present_dialogue(void), free_dialogue(void);
u16 speaker_is_deleted(void);
#endif
INLINE u16 game_stands_still(void)
{
#if USES_DIALOGUE
    if (dialogue_pauses_game) return 1;
#endif
    return paused;
}

#if USES_STRINGS
u16 texts_are_equal(const char *a, const char *b), text_length(const char *text);
const char *letter_of(const char *text, s16 index);
const char *compose_text(const char *wording, const s32 *values);
void keep_text(const char **variable, char *room, const char *text);
#endif

#if USES_SAVES
typedef struct {
    u32 name_hash;
    void *place;
    u16 bytes;
    const char **text; /* The variable that is to point at `place`, if this is text. */
} SavedValue;
/* It ends with one of no bytes. */
extern const SavedValue saved_values[];
extern u8 save_exists;
void load_saved_values(void), store_saved_values(void), erase_saved_values(void);
#endif

#if USES_SLEEPERS
extern u16 sleeping_counts[TYPE_COUNT];
void init_sleepers(void), wake_actors(void);
#endif

#if USES_SOLIDS
void collide_solids(void);
#endif

#if USES_SLOPES
u16 collide_near_slope(Actor *actor, s16 across, s16 down);
/* The y of a slope's surface, in the cell at this point. */
INLINE s16 slope_surface(u8 cell, s16 x, s16 y)
{
    return (y | 7) + 1 - current_scene->slope_heights[cell - CELL_SLOPE][x & 7];
}
#endif

#if USES_LADDERS
u16 is_at_ladder(const Actor *actor),
    steer_on_ladder(Actor *actor, s16 across, s16 down, u16 jumps);
#endif

#if USES_TILES
const TileStamp *stamp_at(s16 x, s16 y);
void set_tile(s16 x, s16 y, s16 number), set_tile_of_class(s16 x, s16 y, const char *name);
void clear_tile(s16 x, s16 y), forget_changed_tiles(void);
void apply_changed_tiles(u16 *cells, s16 column, s16 row, u16 count, u16 goes_down);
u8 changed_cell(u16 column, u16 row);
#endif

#if USES_TILE_ANIMATION
void start_tile_animations(void), animate_tiles(void);
#endif

#if USES_TILE_STREAMING
/* Each is given cells of the picture. The first two turn them into the VDP's. */
void take_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count);
void find_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count);
void drop_streamed_tiles(const PlanePicture *picture, const u16 *cells, u16 count);
void forget_streamed_tiles(void), present_streamed_tiles(void);
#endif

#if USES_SPRITE_STREAMING
const Piece *stream_frame(const Sprite *sprite, u16 frame, u16 *first_tile);
void begin_streamed_frames(void), forget_streamed_frames(void);
#endif

#if USES_ANIMATION_ENDS
extern const Event animation_end_events[];
void end_animation(Actor *actor), on_animation_end(void), free_animation_ends(void);
u16 animation_is_over(const Actor *actor);
#endif

#if USES_GEOMETRY
extern const u8 arctangents[257];
s16 angle_toward(s32 y, s32 x);
fraction square_root(u32 number, u16 is_fraction), natural_logarithm(s32 number, u16 is_fraction);
s32 distance_between(const Actor *a, const Actor *b);
#endif

#if USES_LOG
void write_log(const char *wording, const s32 *values);
#endif
