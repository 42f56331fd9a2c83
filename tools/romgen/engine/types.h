/* The engine's data: what the generator puts in ROM, and what the engine keeps in RAM. */
#pragma once

#include "numbers.h"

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
    u16 is_alone; /* Whether its owner has no other script for its event. */
} Script;

/* A condition or an action, for the overlay. */
typedef struct {
    const char *event, *source, *kind, *text;
    u16 has_scope; /* Whether it is about actors. */
} Step;

typedef struct {
    const char *name;
} Module;

/* One hardware sprite. Its offsets from the actor are for each way of facing. */
typedef struct {
    s16 top, left;
    u16 tile;
    u8 size, is_last;
    s16 flipped_left, flipped_top;
} Piece;
/* One frame of an animation. The last leads back to the first, or to itself. */
typedef struct Pose {
    const Piece *pieces;
    u16 frame, period;
    const struct Pose *next;
    u16 animation;
    enum __attribute__((packed)) { POSE_GOES_ON, POSE_LOOPS, POSE_RESTS } ending;
} Pose;
typedef struct {
    u16 index, frame_count, animation_count;
    const Piece *const *frames;
    const Pose *const *animations;
} Sprite;

/* A word of an Actor and its first value. An offset of END_OF_SETTINGS ends a list. One that
 * is odd is that of text, whose number in `first_texts` is the value. */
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

typedef enum __attribute__((packed)) { NOT_SOLID, SOLID_ALL_ROUND, SOLID_ON_TOP } Solidity;

typedef struct {
    const char *name;
    const Sprite *sprite;
    Box box;
    Behaviour behaviour;
    Solidity solidity;
    u8 player; /* The pad that steers it, from 1. */
    u8 dynamic, active_flag;
    u8 moves_plainly; /* The map stops it, and it is always simulated. */
    fixed speed, acceleration, friction, gravity, jump;
    GroupBits groups, watched_groups;
    u16 frame_events;
    const Script *updates, *scripts;
    const Script *const *touch_scripts; /* For each group that it watches, its first script. */
    const Setting *settings;
    const Placement *children;
    const u16 *variable_words; /* The offsets that it keeps in its sleep, and then 0. */
} Definition;

enum { ON_FLOOR = 1, ON_CEILING = 2, ON_LEFT_WALL = 4, ON_RIGHT_WALL = 8, IS_CRUSHED = 16 };

struct Actor {
    /* Pairs of words are copied as one long word, and offsets.h places those down to
     * `touch_scripts` for the assembler, so their order matters. */
    s16 x, y; /* From the parent. */
    fixed scale_x, scale_y;
    s16 angle;
    s16 world_x, world_y;
    fixed world_scale_x, world_scale_y;
    s16 world_angle;
    s16 last_x, last_y;
    fixed vx, vy, ax, own_friction, own_gravity, own_speed;
    u16 part_x, part_y; /* 256ths of a pixel. */
    Box own_box;        /* From its position. */
    Box box;            /* In the world, as last refreshed. */
    Actor *next_drawn;
    const Pose *pose; /* Null unless an animation plays. */
    const Piece *pieces;
    u16 frame, animation_wait, first_tile;
    u16 inactive_components, frame_events;
    u8 visible, awake; /* Awake is active and in the tree. */
    u8 is_streamed;
    Behaviour behaviour; /* As in its definition, but quicker to reach. */
    u8 ended_animation;  /* From when an animation ends until the next begins or loops on. */
    u8 touching;
    /* What `frame_events` and the two bytes after it hold when its only update script is due. */
    u32 usual_state;
    const Script *update_scripts;
    const Script *const *touch_scripts; /* As in its definition. */

    s16 depth, team;
    Handle handle; /* 0 in a free slot. */
    ActorType type;
    u8 dynamic, started, deleting, was_touching, is_climbing;
    u8 own_active, active; /* Its own flag, and that of all its parents too. */
    u8 in_tree;
    u8 active_flag; /* ACTIVE, which asks for simulation. */
    u8 moves_plainly;
    u16 steering_pad;
    fixed own_acceleration, own_jump;
    u32 inside_triggers;
    const char *name, *key;
    const Definition *definition;
    const Sprite *own_sprite;
    Actor *parent, *first_child, *next_sibling, *next_of_type;
    /* The pointers that lead to it, in the lists of its type and of drawing. */
    Actor **type_link, **drawn_link;
    Thread *threads;
#if USES_SLEEPERS
    u16 sleeper_number; /* From 1. */
#endif
#if USES_SOLIDS
    Handle carrier_handle;
    Box last_box; /* Of a solid actor, in the frame before. */
#endif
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
    const u8 *patterns;
    u16 first, count;
} Tiles;

/* What 8 by 8 pixels of the map are to an actor. From CELL_SLOPE up, the rest is a slope's number.
 */
enum {
    CELL_SOLID = 1,
    CELL_PLATFORM = 2,
    CELL_LADDER = 4,
    CELL_NEAR_SLOPE = 8,
    CELL_SLOPE = 0x80,
    CELL_MAY_HAVE_CHANGED = 0xFF
};

typedef struct {
    u16 cell; /* The VDP's, without the tile if that is streamed. */
    /* Twice a number that no other tile has while this one can show, or 0 if it is always loaded.
     */
    u16 key;
    const u8 *pattern;
} StreamedLook;

/* A plane's picture, in chunks of 16 by 16 cells that are each stored once. It repeats. */
typedef struct {
    const u16 *cells, *chunks;
    u16 chunks_across, columns, rows;
    const StreamedLook *looks; /* If its tiles are streamed, a cell is an index of this. */
} PlanePicture;

/* Tiles side by side in VRAM, whose patterns change together. */
typedef struct {
    Tiles tiles;
    u16 frame_count;
    const u16 *periods;
} TileAnimation;

/* Room in VRAM for some of a sprite's frames at a time. */
typedef struct {
    const u8 *patterns;
    const Piece *const *frames; /* Whose tiles count from the slot's first. */
    const u16 *frame_starts;    /* In tiles, with one more for the end. */
    u16 first_slot, slot_count, slot_tiles;
} SpriteStream;

/* A tile of the map, as scripts see it and put it down. */
typedef struct {
    s16 number;
    u16 below; /* The stamp that is left when this one is cleared. */
    const char *class_name;
    const u16 *cells;
    const u8 *collision;
} TileStamp;
typedef struct {
    u16 width, height; /* Of a tile, in cells. */
    u16 columns, rows, stamp_count;
    const u16 *grid;
    const TileStamp *stamps;
} TileGrid;

/* Actors that are created only near the camera, sorted into squares of the scene. */
typedef struct {
    u16 count, columns, rows, margin;
    const Placement *placements;
    const u16 *square_starts, *kept_starts;
} SleeperGrid;

typedef struct {
    const char *name;
    s16 width, height;
    u16 hud_rows, trigger_count, font_palette;
    u16 dialogue_tile; /* The first of the box's tiles, with their palette. */
    u8 has_slopes;
    fixed parallax_x, parallax_y;
    const u16 *palettes; /* 64 colours as drawn, then 64 for each palette of the project. */
    Tiles background_tiles, foreground_tiles, preloaded_tiles;
    Tiles streamed_tiles; /* The part of VRAM that they share. */
    /* The background is either all of plane B's cells, or a picture that is drawn as it scrolls. */
    const u16 *background_plane;
    PlanePicture background, foreground;
    const u8 *const *collision_rows;
    const u8 (*slope_heights)[8];
    const u16 *sprite_tiles;
    const SpriteStream *const *sprite_streams;
    const TileAnimation *tile_animations;
    u16 tile_animation_count;
    TileGrid tile_grid;
    SleeperGrid sleepers;
    const Placement *placements;
    const Trigger *triggers;
    const Script *updates, *scripts;
    void (*reset_variables)(void);
} Scene;
