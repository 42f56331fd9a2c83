/* Ladders and floors: climb through a guarded hotel, and bring the diadem down to the van. */
#pragma once

#include "kit.h"

enum { COLUMNS = 32, FLOORS = 8, FLOOR_HEIGHT = 48, LOBBY = 1, LIFT_TOP = 6 };
enum Art {
    AIR, BRICK, SLAB, LADDER, DOORWAY, LOCKED_DOOR, SHUTTER, LIFT, POWER_BOX, SWITCH, WARDROBE, TILL, VAN, KEY,
    JEWEL, BUST, EMITTER, BEAM, THIEF, SHADOW, PORTER, GUARD, DOG, ART_COUNT
};
enum Loot { LOCKET, PEARLS, BROOCH, STATUE, DIADEM, LOOT_KINDS };
enum Action { WALKING, JUMPING, CLIMBING, HIDING, RIDING, CAUGHT };

typedef struct Timer {
    struct Timer *next;
    void (*on_expiry)(void);
    u16 frames_left;
} Timer;

typedef struct { Timer timer; u8 picture; } Uniform;

typedef struct {
    /* In pixels: his middle from the west wall, and his feet above `floor`. */
    s16 x, rise;
    u8 floor, action, action_frames;
    /* A bit for each `Loot`. */
    u8 bag;
    Uniform *uniform;
} Thief;

typedef struct {
    u16 ticks, cash;
    u8 lives, sold;
    bool has_key, has_power, is_till_empty, is_shutter_open;
} Job;

extern const Picture art[ART_COUNT];
extern const char hotel_plan[FLOORS][COLUMNS + 1];
extern Thief thief;
extern Job job;

static inline char symbol_at(u16 floor, s16 x) { return hotel_plan[FLOORS - 1 - floor][x >> 4]; }
static inline s16 middle_of_block(s16 x) { return (x & ~15) + 8; }
static inline bool is_loot(char symbol) { return symbol >= '0' && symbol < '0' + LOOT_KINDS; }
static inline bool are_beams_on(void) { return (job.ticks & 127) < 56; }

/* Waits for vertical blanking, and sends the sprites and the scroll. */
void show_frame(void);
extern s16 camera_x, camera_y;

void draw_hotel(void);
void redraw_floor(u16 floor);
void follow_thief(void);
void show_actor(s16 x, u16 floor, s16 rise, u16 picture);
void show_beams(void);
void show_cash(void);

void place_thief(void);
void move_thief(void);
void show_thief(void);

void place_patrols(void);
void move_patrols(void);
void show_patrols(void);

void reset_fittings(void);
void pick_up(char symbol);
void use_fitting(char symbol);
void shed_uniform(void);
void ride_lift(void);

void clear_notice(void);
void show_notice(const char *text);
void show_receipt(u8 loot);
void run_notice(void);

void reset_timers(void);
void start_timer(Timer *timer, u16 frames, void (*on_expiry)(void));
void stop_timer(Timer *timer);
void run_timers(void);
