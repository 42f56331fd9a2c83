/* What the engine's files and a game's scripts call. Inline C may use all of it. */
#pragma once
#include "types.h"

/* The overlay finds steps and warnings by their calls, which the optimiser must leave alone. */
#define OBSERVED __attribute__((noipa))
/* Kept for the overlay, even if no code reads it. */
#define USED __attribute__((used))
/* Pictures and sound, which lie after all else so that save RAM hides no table. */
#define BULK(alignment) __attribute__((section(".bulk"), aligned(alignment), nonstring))
#define OFFSET(field) __builtin_offsetof(Actor, field)
#define PAIR(first_word) (*(u32 *)&(first_word))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define APART __attribute__((noinline))
#define MAYBE_UNUSED __attribute__((unused))
#define INLINE static inline __attribute__((always_inline))
#define EACH_AWAKE(actor) for (Actor **at_ = run_order, *actor; (actor = *at_++);)
#define EACH_OF_TYPE(actor, type) \
    for (Actor *actor = first_of_type[type]; actor; actor = actor->next_of_type)
#define EACH_IN(actor, scope) \
    for (Actor **at_ = scope.actors, *actor; at_ < scope.actors + scope.count && (actor = *at_); \
         at_++)
#define EACH_MEMBER(actor, group) \
    for (Actor **in_ = group_members[group], *actor; (actor = *in_++);)

/* Notes that a step of an event left or hit an actor. The profile lists these addresses. */
#define MARK(step, actor) \
    do { \
        const Actor *marked_ = (actor); \
        register u16 step_ __asm__("d0") = (step); \
        register const Actor *actor_ __asm__("a0") = marked_; \
        __asm__ volatile("1: nop\n.pushsection .marks\n.long 1b\n.popsection" \
                         : \
                         : "d"(step_), "a"(actor_)); \
    } while (0)

/* game.c and assets.c */
extern const Definition definitions[];
extern const Scene scenes[];
extern const Step event_steps[];
extern const Module linked_modules[];
extern const u8 glyph_tiles[256];
extern const fixed sines[360];

/* processes.c */
extern const Scene *current_scene, *next_scene;
extern u16 game_timer;
extern u8 paused, pause_wanted;
int main(void);

/* console.c */
enum {
    BUTTON_UP = 1,
    BUTTON_DOWN = 2,
    BUTTON_LEFT = 4,
    BUTTON_RIGHT = 8,
    BUTTON_B = 16,
    BUTTON_C = 32,
    BUTTON_A = 64,
    BUTTON_START = 128
};
#define VDP_DATA (*(volatile u16 *)0xC00000)
#define VDP_CONTROL (*(volatile u16 *)0xC00004)
#define VDP_COMMAND (*(volatile u32 *)0xC00004)
#define VRAM_WRITE(at) (0x40000000u | ((u32)(at) & 0x3FFF) << 16 | (u32)(at) >> 14)
#define CRAM_WRITE 0xC0000000u
#define VSRAM_WRITE 0x40000010u
enum {
    FOREGROUND = 0xC000,
    WINDOW = 0xD000,
    BACKGROUND = 0xE000,
    SPRITE_TABLE = 0xF000,
    SCROLL_TABLE = 0xF400,
    PLANE_BYTES = 0x1000,
    SCREEN_HEIGHT = 224
};
enum {
    MODE_2 = 0x8100,
    MODE_3 = 0x8B00,
    MODE_4 = 0x8C00,
    INCREMENT = 0x8F00,
    WINDOW_ROWS = 0x9200
};
extern u16 buttons_held, buttons_pressed, buttons_released;
extern u8 display_on, picture_ready;
void reset(void), crash(void), set_up_console(void), vertical_interrupt(void);
void wait_for_frame(void), blank_display(void);
void dma(u32 command, const void *source, u16 words);
void load_vram(u16 address, const void *source, u16 words);
void clear_vram(u16 address, u16 bytes);

/* planes.c */
extern s16 camera_x, camera_y, screen_width, wanted_screen_width;
void load_tiles(const Tiles *tiles);
void draw_background(void), draw_foreground(void), redraw_map(void), present_planes(void);
void clear_maps(void), clear_images(void), clear_vdp(void), update_vdp_layout(void);
void reset_image_scroll(void), reset_plane_scroll(void);

/* palettes.c */
extern u16 fade_frames_left;
void load_palettes(void), present_palettes(void), advance_fade(void);
void show_palettes(u16 palette), preload_palettes(u16 palette), start_fade(u16 in, s16 frames);

/* text.c */
void begin_text(s16 column, s16 row), print_text(const char *text);
void print_number(s16 number, u16 digits), present_text(void);

/* sprites.c */
void set_up_sprites(void), preload_sprites(void), free_preloaded_sprites(void), sync_actors(void),
    present_sprites(void);
void draw_frame(const Sprite *sprite, u16 frame, s16 x, s16 y);
void add_drawn(Actor *actor), remove_drawn(Actor *actor), set_depth(Actor *actor, s16 depth);
void set_frame(Actor *actor, s16 frame), set_animation(Actor *actor, u16 name);

/* actors.c */
extern Actor actors[MAX_ACTORS], *first_of_type[TYPE_COUNT];
extern const Actor nobody;
void init_actors(void), release_actors(void), remove_deleted_actors(void);
Actor *create_actor(ActorType type, s16 x, s16 y, Actor *parent, const Actor *creator);
void start_actor(Actor *actor), destroy_actor(Actor *actor), set_key(Actor *actor, const char *key);
Actor *find_key(const char *key), *look_up(Handle handle), *follow_handle(Handle handle);
INLINE Handle handle_of(const Actor *actor) { return actor ? actor->handle : 0; }
INLINE const Actor *or_nobody(const Actor *actor) { return actor ? actor : &nobody; }

/* tree.c */
extern Actor *first_root, *run_order[MAX_ACTORS + 1], *group_members[GROUP_COUNT][MAX_ACTORS + 1];
extern Actor *group_watchers[GROUP_COUNT][MAX_ACTORS + 1];
extern u16 run_count;
extern u8 tree_changed;
void link_actor(Actor *actor, Actor *parent), unlink_actor(Actor *actor), order_actors(void);
void attach_actor(Actor *actor, Actor *parent), detach_actor(Actor *actor);
void set_active(Actor *actor, u16 active);
Actor *next_below(const Actor *actor, const Actor *top);
void walk_children(Scope *found, const Actor *top),
    walk_depth_first(Scope *found, const Actor *top);
void walk_breadth_first(Scope *found, const Actor *top);
void walk_sequence(Scope *found, const Actor *top, const char *const *names);
Actor *find_sequence(const Actor *top, const char *const *names);
Actor *find_path(const Actor *top, const char *const *names);

/* transform.c */
void inherit_transform(Actor *actor), refresh_box(Actor *actor);
const Actor *located(const Actor *actor);
void set_world_position(Actor *actor, s16 x, s16 y), set_world_angle(Actor *actor, s16 angle);
void set_world_scale(Actor *actor, fixed x, fixed y), warn_static_moved(const Actor *actor);
u16 step_toward(Actor *actor, s16 x, s16 y, fraction speed);
INLINE u16 may_move(const Actor *actor)
{
    if (!actor->dynamic) warn_static_moved(actor);
    return actor->dynamic;
}
INLINE void update_transform(Actor *actor)
{
    if (RARELY(actor->parent)) {
        inherit_transform(actor);
        return;
    }
    PAIR(actor->world_x) = PAIR(actor->x), PAIR(actor->world_scale_x) = PAIR(actor->scale_x);
    actor->world_angle = actor->angle;
}

/* scripts.c */
extern const Script no_scripts[];
extern Actor *event_other;
extern s16 event_value;
u16 run_scripts(Actor *self, const Script *scripts, Event event, Actor *other, s16 value);
u16 send_to(Actor *actor, Event event, Actor *sender, s16 value);
void send_down(Actor *top, Event event, Actor *sender, s16 value);
void send_up(Actor *actor, Event event, Actor *sender, s16 value);
void scene_on_update(void), actors_on_update(void);
void set_component_active(Actor *actor, u16 component, u16 active);
void clear_active_flag(Actor *actor, const Script *script);
INLINE u16 is_simulated(const Actor *actor)
{
    return actor->awake && (actor->active_flag || (!FRAME_NEEDS_ACTIVE && actor->frame_events));
}

/* scope.c */
void scope_all(Scope *scope, ActorType type), keep_overlapping(Scope *first, Scope *second);
void copy_scope(Scope *to, const Scope *from), reverse_scope(Scope *scope);
u16 actors_overlap(const Actor *a, const Actor *b);
u16 count_of_type(ActorType type);
Actor *pick_at_random(const Scope *scope);
INLINE Actor *first_in(const Scope *scope) { return scope->count ? scope->actors[0] : NULL; }
INLINE void scope_one(Scope *scope, Actor *actor)
{
    scope->count = !!actor, scope->actors[0] = actor;
}

/* behaviours.c, collisions.c and triggers.c */
void pre_update_actors(void), move_actors(void), clear_touching(void), collide_scene(void);
void overlap_actor_groups(void), overlap_within_groups(void), on_collide(void);
void check_triggers(void), check_temporary_triggers(void), reset_triggers(void);
void open_trigger(const Trigger *trigger, s16 x, s16 y, s16 frames);
s16 cell_at(s16 x, s16 y);
INLINE u16 boxes_overlap(const Box *a, const Box *b)
{
    return RARELY(a->left < b->right && b->left < a->right) && a->top < b->bottom &&
           b->top < a->bottom;
}
/* Adds a speed to a position that has its fraction apart. */
INLINE void advance_by(s16 *whole, u16 *part, fixed speed)
{
    s16 sum = *part + speed;
    *part = sum & 255;
    *whole += sum >> 8;
}

/* maths.c. Dividing by zero gives zero. */
s16 random_below(s16 limit);
s32 whole_quotient(s32 a, s32 b), whole_remainder(s32 a, s32 b);
fraction fraction_product(fraction a, fraction b), fraction_quotient(fraction a, fraction b);
u16 is_every(s16 frames);
fixed sine_of_any(s32 degrees);
INLINE fixed sine_of(s32 degrees)
{
    return (u32)degrees < 360 ? sines[degrees] : sine_of_any(degrees);
}
u32 __mulsi3(u32 a, u32 b);
void *memset(void *to, int value, __SIZE_TYPE__ bytes);
void *memcpy(void *to, const void *from, __SIZE_TYPE__ bytes);
/* The 68000 multiplies words at once, and longer numbers only by a routine. */
INLINE s32 scaled_by(s32 a, s32 b)
{
    return RARELY(a != (s16)a || b != (s16)b) ? __mulsi3(a, b) : (u32)((s16)a * (s16)b);
}
/* C leaves a count outside 0 to 31 undefined. Here it shifts every bit out. */
INLINE s32 shifted_left(s32 a, u32 count) { return count < 32 ? (u32)a << count : 0; }
INLINE s32 shifted_right(s32 a, u32 count) { return a >> (count < 32 ? count : 31); }
INLINE s32 lesser(s32 a, s32 b) { return a < b ? a : b; }
INLINE s32 greater(s32 a, s32 b) { return a > b ? a : b; }
INLINE s32 magnitude(s32 a) { return a < 0 ? -a : a; }
INLINE s16 sign_of(s32 a) { return (a > 0) - (a < 0); }
INLINE s16 clamped(s16 a, s16 low, s16 high) { return a < low ? low : a > high ? high : a; }

#include "modules.h"
#include "sound.h"
