/* What the parts of Crab Beach share. */
#ifndef GAME_H
#define GAME_H

#include <stdint.h>

/* Fixed point as in SGDK, with 6 bits of fraction. */
typedef int16_t fix16;
#define FIX16(pixels) ((fix16)((pixels) * 64))
#define PIXELS(fixed) ((fixed) >> 6)

#define STATE_TITLE 0
#define STATE_PLAY 1
#define STATE_CAUGHT 2

#define MOST_ENEMIES 8
#define SHELL_COUNT 3

enum { PAD_UP = 1, PAD_DOWN = 2, PAD_LEFT = 4, PAD_RIGHT = 8, PAD_START = 0x80 };

typedef struct {
    fix16 x, y;
} Point;

typedef enum { CRAB, GULL } Species;

typedef struct {
    Point pos, speed;
    Species kind;
    uint8_t active;
} Enemy;

typedef struct {
    Point pos;
    uint8_t health;
    uint8_t blink_timer;
} Turtle;

extern uint8_t game_state;
extern Turtle player;
extern Enemy enemies[MOST_ENEMIES];
extern int16_t shell_x[SHELL_COUNT], shell_y[SHELL_COUNT];

void start_beach(void);
void play_beach(uint8_t pad);

void start_video(void);
void show_frame(void);

#endif
