/* What the parts of Star Catcher share. */
#ifndef GAME_H
#define GAME_H

#include <stdbool.h>

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned long u32;
typedef long s32;

/* Fixed point as in SGDK, with 6 and 10 bits of fraction. */
typedef s16 fix16;
typedef s32 fix32;
#define FIX16(value) ((fix16)((value) * 64))
#define FIX32(value) ((fix32)((value) * 1024))
#define FIX16_TO_FIX32(value) ((fix32)(value) * 16)
#define PIXELS(value) ((s16)((value) >> 10))

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* A step of the main loop stays a function of its own, so that a debugger can time it. */
#define PHASE __attribute__((noinline))

enum { SCREEN_WIDTH = 320, SCREEN_ROWS = 28, ACTOR_COUNT = 12 };
enum { PAD_UP = 1, PAD_DOWN = 2, PAD_LEFT = 4, PAD_RIGHT = 8, PAD_B = 16, PAD_DIRECTIONS = 15 };

typedef enum { SAUCER, STAR, GEM, MINE, SPARKLE } Kind;

typedef struct {
    Kind kind;
    fix32 x, y; /* The centre, in screen pixels. */
    fix16 speed_x, speed_y;
    s16 points; /* For touching it. */
    u16 timer;  /* Ticks left of a sparkle, or of the saucer's blinking. */
} Actor;

typedef struct {
    u32 ticks;
    s16 score;
    u16 pad;
    u16 autopilot_in; /* Ticks until the saucer flies by itself. */
    u16 lag_frames;
    u16 random;
} Game;

extern Actor actors[ACTOR_COUNT]; /* The first is the player. */
extern Game game;

void start_actors(void);
void steer_player(void);
void move_actors(void);
void collide(void);

void start_video(void);
void draw_sprites(void);
void draw_scenery(void);
void upload_frame(void);

typedef enum { CHIME, CRASH } Effect;
void start_sound(void);
void play_effect(Effect effect);
void update_sound(void);

#endif
