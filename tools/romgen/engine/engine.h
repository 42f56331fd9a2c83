/* What the engine's files and a game's scripts call. Inline C may use all of it. */
#pragma once
#include "types.h"

#include "offsets.h"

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
/* A debug build keeps a script's own values in memory, where a debugger can always read them. */
#if DEBUG_BUILD
#define IN_SIGHT(value) __asm__ volatile("" : : "a"(&(value)) : "memory")
#else
#define IN_SIGHT(value)
#endif
#define INLINE static inline __attribute__((always_inline))

#include "memory.h"

#define EACH_LISTED(actor, list) for (Actor **at_ = (list), *actor; (actor = *at_++);)
#define EACH_AWAKE(actor) EACH_LISTED(actor, run_order)
#define EACH_OF_GROUP(actor, types) \
    for (Actor *actor = first_of_group(types); actor; actor = next_of_group(types, actor))
#define EACH_OF_TYPE(actor, type) \
    for (Actor *actor = first_of_type[type]; actor; actor = actor->next_of_type)
#define EACH_IN(actor, scope) \
    for (Actor *const *at_ = (scope).actors, *const *end_ = at_ + (scope).count, *actor; \
         at_ != end_ && (actor = *at_++, 1);)
#define EACH_MEMBER(actor, group) EACH_LISTED(actor, group_members[group].actors)

/* A mark is an instruction whose address the profile lists, with a step's number in D0. MARK notes
 * that the step left or hit an actor, which is in A0. The others note how a condition came out. */
#define LISTED_IN(section) ".pushsection " section "\n.long 1b\n.popsection\n"
#define MARK_IN(sections, step, actor) \
    do { \
        const Actor *marked_ = (actor); \
        register u16 step_ __asm__("d0") = (step); \
        register const Actor *actor_ __asm__("a0") = marked_; \
        __asm__ volatile("1: nop\n" sections : : "d"(step_), "a"(actor_)); \
    } while (0)
#define MARK_OUTCOME(section, step) \
    do { \
        register u16 step_ __asm__("d0") = (step); \
        __asm__ volatile("1: nop\n" LISTED_IN(section) : : "d"(step_)); \
    } while (0)
#define MARK(step, actor) MARK_IN(LISTED_IN(".marks"), step, actor)
#define MARK_HELD_FOR(step, actor) MARK_IN(LISTED_IN(".marks") LISTED_IN(".held"), step, actor)
#define MARK_HELD(step) MARK_OUTCOME(".held", step)
#define MARK_FAILED(step) MARK_OUTCOME(".failed", step)

/* game.c and assets.c */
extern const Definition definitions[];
extern const Scene scenes[];
extern const Step event_steps[];
extern const Module linked_modules[];
extern const Sprite *const all_sprites[];
extern const Piece all_pieces[];
extern const Pose all_poses[];
extern const char *const first_texts[];
extern const u8 glyph_tiles[256];
extern const fixed sines[360];

/* processes.c */
extern const Scene *current_scene, *next_scene;
extern u16 game_timer;
extern u8 paused, pause_wanted;
/* The script that asked for the pause, which goes on in it. */
extern const Script *pausing_script;
int main(void);

/* pads.c */
enum {
    BUTTON_UP = 1,
    BUTTON_DOWN = 2,
    BUTTON_LEFT = 4,
    BUTTON_RIGHT = 8,
    BUTTON_B = 16,
    BUTTON_C = 32,
    BUTTON_A = 64,
    BUTTON_START = 128,
    BUTTON_Z = 0x100,
    BUTTON_Y = 0x200,
    BUTTON_X = 0x400,
    BUTTON_MODE = 0x800
};
extern u16 buttons_held, buttons_pressed, buttons_released;
extern u16 second_held, second_pressed, second_released;
void set_up_pads(void), read_pads(void);
INLINE u16 held_on(s16 pad) { return pad == 1 ? buttons_held : pad == 2 ? second_held : 0; }
INLINE u16 pressed_on(s16 pad)
{
    return pad == 1 ? buttons_pressed : pad == 2 ? second_pressed : 0;
}
INLINE u16 released_on(s16 pad)
{
    return pad == 1 ? buttons_released : pad == 2 ? second_released : 0;
}

/* console.c */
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
    MODE_1 = 0x8004,
    MODE_2 = 0x8100,
    MODE_3 = 0x8B00,
    MODE_4 = 0x8C00,
    INCREMENT = 0x8F00,
    WINDOW_ROWS = 0x9200
};
extern u8 display_on, picture_ready;
void reset(void), crash(void), set_up_console(void), vertical_interrupt(void), line_interrupt(void);
void plan_loading(u16 cycles), wait_for_frame(void), blank_display(void);
void dma(u32 command, const void *source, u16 words);
void load_vram(u16 address, const void *source, u16 words);
void clear_vram(u16 address, u16 bytes);

/* transfers.c */
extern s16 blanking_cycles_left;
void queue_transfer(u16 address, const void *source, u16 words, u8 increment);
void queue_short_transfer(u16 address, const void *source, u16 words, u8 increment);
void present_transfers(void), make_transfers_now(void), present_cells(void);
u16 queue_cells(u16 address, const u16 *cells, u16 count), cells_are_waiting(void);
INLINE u16 has_time_for(u16 tiles)
{
    return !display_on || blanking_cycles_left > (s16)(tiles * 80);
}

/* planes.c */
enum { PLANE_COLUMNS = 64, PLANE_ROWS = 32, DRAWN_COLUMNS = 41, DRAWN_ROWS = 29 };
extern s16 camera_x, camera_y, screen_width, wanted_screen_width;
void load_tiles(const Tiles *tiles);
void draw_background(void), draw_foreground(void), redraw_map(void), scroll_planes(void);
void present_planes(void), read_foreground(u16 *cells, s16 column, s16 row, u16 count);
u16 foreground_shows(s16 column, s16 row);
void drop_foreground_cell(s16 column, s16 row);
void clear_maps(void), clear_images(void), clear_vdp(void), update_vdp_layout(void);
void reset_image_scroll(void), reset_plane_scroll(void);
INLINE u16 cell_offset(u16 column, u16 row)
{
    return (row % PLANE_ROWS * PLANE_COLUMNS + column % PLANE_COLUMNS) * 2;
}
INLINE u16 window_address(u16 column, u16 row)
{
    return WINDOW + (row << (screen_width == 320 ? 7 : 6)) + column * 2;
}

/* palettes.c */
extern u16 fade_frames_left;
extern u8 fades_in_pause;
void load_palettes(void), present_palettes(void), advance_fade(void);
void show_palettes(u16 palette), preload_palettes(u16 palette), start_fade(u16 in, s16 frames);

/* wording.c. In a wording, these stand for the next value. A number has its digits after it. */
enum { WORDING_NUMBER = 1, WORDING_TEXT = 2, WORDING_FRACTION = 3 };
u16 put_into_words(char *to, u16 room, const char *wording, const s32 *values);

/* text.c */
enum { CELL_IN_FRONT = 0x8000 };
void show_text(s16 column, s16 row, const char *wording, const s32 *values, u16 value_count);
void erase_text(s16 column, s16 row, s16 width, s16 height), erase_all_text(void);
void forget_shown_text(void), forget_text_on_map(void), reset_text(void);

/* sprites.c */
enum { FLIP_ACROSS = 0x0800, FLIP_DOWN = 0x1000 };
void set_up_sprites(void), preload_sprites(void), free_preloaded_sprites(void), sync_actors(void),
    present_sprites(void);
void draw_frame(const Sprite *sprite, u16 frame, s16 x, s16 y, u16 flips), draw_actor(Actor *actor);
void add_drawn(Actor *actor), remove_drawn(Actor *actor), set_depth(Actor *actor, s16 depth);
void set_frame(Actor *actor, s16 frame), start_animation(Actor *actor, u16 name);
void wear_sprite(Actor *actor, const Sprite *sprite), set_sprite(Actor *actor, s16 number);
INLINE void set_animation(Actor *actor, u16 name)
{
    if (RARELY(!actor->pose || actor->pose->animation != name)) start_animation(actor, name);
}

/* actors.c */
extern Actor actors[MAX_ACTORS], *first_of_type[TYPE_COUNT];
extern const Actor nobody;
/* About what an actor takes to make, and a script of a few lines to run. */
enum { CYCLES_TO_PLACE = 6000, CYCLES_TO_START = 3000 };
void init_actors(void), release_actors(void), remove_deleted_actors(void);
Actor *place_actor(const Placement *placement, Actor *parent, s16 team);
void start_subtree(Actor *top), delete_later(Actor *actor);
Actor *create_actor(ActorType type, s16 x, s16 y, Actor *parent, const Actor *creator);
void start_actor(Actor *actor), destroy_actor(Actor *actor), set_key(Actor *actor, const char *key);
Actor *find_key(const char *key), *look_up(Handle handle), *follow_handle(Handle handle);
INLINE Handle handle_of(const Actor *actor) { return actor ? actor->handle : 0; }
INLINE const Actor *or_nobody(const Actor *actor) { return actor ? actor : &nobody; }

/* lists.c. These hold the actors that are awake, depth first, and end with null. */
typedef struct {
    u16 count;
    Actor *actors[MAX_ACTORS + 1];
} ActorList;
extern Actor *run_order[MAX_ACTORS + 1];
extern u16 run_count;
/* Those that can move: the ones that inner_loops.S takes, and the rest. */
extern ActorList plain_movers, other_movers, solid_actors;
/* Watchers collide with a group, and are not in it. */
extern ActorList group_members[GROUP_COUNT], group_watchers[GROUP_COUNT];
extern u8 tree_changed;
extern Actor *first_unlisted;
void update_lists(void), unlist_deleted(GroupBits groups);
/* Steps call this before their loops, so no script changes a list that is being walked. */
INLINE void order_actors(void)
{
    if (RARELY(tree_changed || first_unlisted)) update_lists();
}

/* For an actor that needs more than inner_loops.S does. */
INLINE void stop_moving_plainly(Actor *actor)
{
    if (actor->moves_plainly) actor->moves_plainly = 0, tree_changed = 1;
}

/* inner_loops.S */
void begin_plain_actors(Actor **list, u32 count), settle_resting_actors(Actor **list, u32 count);
void move_plain_actors(Actor **list, u32 count, u32 may_rest);
extern ActorList resting_actors, travelling_actors;
void collide_plain_actors(Actor **list, u32 count), locate_plain_actors(Actor **list, u32 count);
void find_overlapping(Actor **list, u32 count, const Box *box, Actor **found);
typedef struct {
    Actor *actor;
    const Script *script; /* Its first for the group that it has touched. */
    Actor *other;
} ActorContact;
ActorContact *find_pairs(Actor **list, u32 count, u32 group, ActorContact *end,
                         ActorContact *limit);
void update_listed_actors(Actor **list, u32 count), run_contacts(ActorContact *list, u32 count);
void run_contact(const ActorContact *contact), warn_too_many_contacts(void);
void draw_listed_actors(Actor *first, u32 frames_passed);

/* tree.c */
extern Actor *first_root;
void link_actor(Actor *actor, Actor *parent), unlink_actor(Actor *actor), forget_tree(void);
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
extern u16 script_nesting;
u16 stack_has_room(const char *function);
u16 run_scripts(Actor *self, const Script *scripts, Event event, Actor *other, s16 value);
u16 send_to(Actor *actor, Event event, Actor *sender, s16 value);
void send_down(Actor *top, Event event, Actor *sender, s16 value);
void send_up(Actor *actor, Event event, Actor *sender, s16 value);
void update_actor(Actor *actor), scene_on_pause(void), scene_on_update(void),
    actors_on_update(void);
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
/* A group is a list of types that ends with NO_TYPE. */
Actor *first_of_group(const ActorType *types), *next_of_group(const ActorType *types, Actor *actor);
void scope_group(Scope *scope, const ActorType *types), mark_scope(u16 step, const Scope *scope);
u16 count_of_group(const ActorType *types);
Actor *pick_at_random(const Scope *scope);
INLINE Actor *first_in(const Scope *scope) { return scope->count ? scope->actors[0] : NULL; }
INLINE void scope_one(Scope *scope, Actor *actor)
{
    scope->count = !!actor, scope->actors[0] = actor;
}

/* walls.c */
enum { CELL_SIDE = 8 };
extern const u8 *const *collision_rows;
extern s16 map_width, map_height;
void load_walls(void), clear_touching(void), collide_scene(void), collide_with_map(Actor *actor);
void shift_actor(Actor *actor, s16 across, s16 down),
    push_actor(Actor *actor, s16 across, s16 down);
void set_box(Actor *actor, s16 width, s16 height, s16 x, s16 y);
u16 row_has_wall(s16 y, s16 left, s16 right);
INLINE u16 scene_has_slopes(void) { return USES_SLOPES && current_scene->has_slopes; }
INLINE s16 width_of(const Box *box) { return box->right - box->left; }
INLINE s16 height_of(const Box *box) { return box->bottom - box->top; }
INLINE s16 centre_x_of(const Box *box) { return box->left + (width_of(box) >> 1); }
INLINE s16 centre_y_of(const Box *box) { return box->top + (height_of(box) >> 1); }

/* behaviours.c, collisions.c and triggers.c */
void pre_update_actors(void), move_actors(void), move_actor(Actor *actor);
void overlap_actor_groups(void), overlap_within_groups(void), on_collide(void);
void check_triggers(void), check_temporary_triggers(void), reset_triggers(void);
void open_trigger(const Trigger *trigger, s16 x, s16 y, s16 frames);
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
u16 is_every_of_any(s16 frames);
INLINE u16 is_every(s16 frames)
{
    u16 is_power_of_two = __builtin_constant_p(frames) && frames > 0 && !(frames & (frames - 1));
    return is_power_of_two ? !(game_timer & (frames - 1)) : is_every_of_any(frames);
}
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
    if (__builtin_constant_p(b) && b > 0 && !(b & (b - 1))) return a * b;
    return RARELY(a != (s16)a || b != (s16)b) ? __mulsi3(a, b) : (u32)word_product(a, b);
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

INLINE u16 any_of_type(ActorType type)
{
#if USES_SLEEPERS
    if (sleeping_counts[type]) return 1;
#endif
    return first_of_type[type] != NULL;
}

/* The cell at a point within the scene. */
INLINE u8 cell_within(u16 x, u16 y)
{
    u8 cell;
    const u8 *row;
    __asm__("move.l (%2, %3.w), %1\n move.b (%1, %4.w), %0"
            : "=d"(cell), "=&a"(row)
            : "a"(collision_rows), "d"((u16)(y >> 1 & -4)), "d"((u16)(x >> 3)),
              "m"(*collision_rows));
#if USES_TILES
    if (RARELY(cell == CELL_MAY_HAVE_CHANGED)) return changed_cell(x >> 3, y >> 3);
#endif
    return cell;
}
/* Beyond the scene's edges all is solid. */
INLINE s16 cell_at(s16 x, s16 y)
{
    return RARELY((u16)x >= (u16)map_width || (u16)y >= (u16)map_height) ? CELL_SOLID
                                                                         : cell_within(x, y);
}
/* Whether the map has one of these kinds of cell at a point. A slope is solid below its surface. */
INLINE u16 map_has(u8 kinds, s16 x, s16 y)
{
    u8 cell = cell_at(x, y);
#if USES_SLOPES
    if (RARELY(cell & CELL_SLOPE)) return kinds & CELL_SOLID && y >= slope_surface(cell, x, y);
#endif
    return (cell & kinds) != 0;
}
