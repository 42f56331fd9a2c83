/* The engine's data: what the generator puts in ROM, and what the engine keeps in RAM. */
#pragma once

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned int u32;
typedef int s32;
/* Both have eight fraction bits. */
typedef s16 fixed;
typedef s32 fraction;
/* A slot of `actors` in the low seven bits, and above them how often it has been used. 0 is none.
 */
typedef u16 Handle;

#include "../project.h"

#define NULL ((void *)0)
#define ONE 256

typedef struct Actor Actor;
typedef struct Thread Thread;
typedef struct {
    s16 left, top, right, bottom;
} Box;

/* A list of scripts ends with one whose event is EVENT_NONE. */
typedef struct Script {
    Event event;
    u16 component; /* One bit. The lowest is the actor itself. */
    void (*run)(Actor *self, const struct Script *script, Thread *thread);
    const void *values; /* The parameter block, where several scripts share a function. */
    const char *name, *source;
} Script;

/* A condition or an action, for the overlay. */
typedef struct {
    const char *event, *kind, *text;
} Step;

typedef struct {
    const char *name;
} Module;

/* One hardware sprite. Its offsets from the actor are for each way of facing. */
typedef struct {
    u16 tile;
    u8 size, is_last;
    s16 left, top, flipped_left, flipped_top;
} Piece;
/* One frame of an animation. The last leads back to the first, or to itself. */
typedef struct Pose {
    const Piece *pieces;
    const struct Pose *next;
    u16 frame, period, animation;
} Pose;
typedef struct {
    u16 index, frame_count, pieces_per_frame, animation_count;
    const Piece *pieces;
    const Pose *const *animations;
} Sprite;

/* A word of an Actor and its first value. An offset of END_OF_SETTINGS ends a list. */
typedef struct {
    u16 offset;
    s16 value;
} Setting;
#define END_OF_SETTINGS 0xFFFF

/* A list of placements ends with one that has no name. */
typedef struct Placement {
    const char *name, *key;
    ActorType type;
    u8 inactive, detached;
    s16 x, y;
    const Setting *settings;
    const struct Placement *children;
} Placement;

typedef enum __attribute__((packed)) { NO_BEHAVIOUR, MOVING, TOP_DOWN, PLATFORMER } Behaviour;

/* The bits of frame_events above those of the components. */
enum { FRAME_WAITING_SCRIPT = 0x4000, FRAME_BEHAVIOUR = 0x8000 };

typedef struct {
    const char *name;
    const Sprite *sprite;
    Box box;
    Behaviour behaviour;
    u8 player, dynamic, active_flag;
    fixed speed, acceleration, friction, gravity, jump;
    u16 groups, watched_groups, frame_events;
    const Script *updates, *scripts;
    const Setting *settings;
    const Placement *children;
} Definition;

enum { ON_FLOOR = 1, ON_CEILING = 2, ON_LEFT_WALL = 4, ON_RIGHT_WALL = 8 };

struct Actor {
    /* Pairs of words are copied as one long word, so their order matters. */
    s16 x, y; /* From the parent. */
    s16 last_x, last_y, world_x, world_y;
    fixed vx, vy, ax;
    u16 part_x, part_y; /* 256ths of a pixel. */
    s16 angle, world_angle;
    fixed scale_x, scale_y, world_scale_x, world_scale_y;
    Box box; /* In the world, as last refreshed. */
    s16 depth, team;
    Handle handle; /* 0 in a free slot. */
    ActorType type;
    u8 dynamic, started, deleting, visible, box_updated, touching;
    u8 own_active, active; /* Its own flag, and that of all its parents too. */
    u8 in_tree, awake;     /* Awake is active and in the tree. */
    Behaviour behaviour;   /* As in its definition, but quicker to reach. */
    u8 active_flag;        /* ACTIVE, which asks for simulation. */
    u16 frame_events, inactive_components;
    u32 inside_triggers;
    const char *name, *key;
    const Definition *definition;
    Actor *parent, *first_child, *next_sibling, *next_of_type, *next_drawn;
    Thread *threads;
    const Piece *pieces;
    const Pose *pose; /* Null unless an animation plays. */
    u16 first_tile, frame, animation_wait;
    ACTOR_VARIABLES
};

/* The objects of one type that an event has left. */
typedef struct {
    u16 count;
    Actor *actors[MAX_ACTORS];
} Scope;

typedef struct {
    const char *name;
    Box area;
    u16 group;
    const Script *scripts;
} Trigger;
typedef struct {
    const u32 *patterns;
    u16 first, count;
} Tiles;
enum { CELL_SOLID = 1, CELL_PLATFORM = 2 };

typedef struct {
    const char *name;
    s16 width, height;
    u16 hud_rows, map_pitch, trigger_count, font_palette;
    const u16 *palettes; /* 64 colours as drawn, then 64 for each palette of the project. */
    Tiles background_tiles, foreground_tiles, preloaded_tiles;
    const u16 *background, *foreground;
    const u8 *const *collision_rows;
    const u16 *sprite_tiles;
    const Placement *placements;
    const Trigger *triggers;
    const Script *updates, *scripts;
    void (*reset_variables)(void);
} Scene;
