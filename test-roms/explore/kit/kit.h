/* What the games share: the pad, the screen, a heap and some arithmetic. */
#pragma once

#include <stddef.h>

#include "harness.h"

typedef short s16;

enum Button { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, BUTTON_B = 0x10, BUTTON_C = 0x20, BUTTON_A = 0x40, START = 0x80 };
enum Colour { CLEAR, WHITE, GREY, SLATE, BROWN, EARTH, RED, ORANGE, YELLOW, GREEN, BLUE, CYAN, PURPLE };

/* Eight rows of eight dots, shown at twice that size. */
typedef struct { u8 ink, paper, rows[8]; } Picture;

extern u8 buttons_held, buttons_pressed;
void read_pad(void);

void set_up_screen(const Picture *pictures, u16 count);
void show_display(bool is_on);
/* Empties both planes and resets the scroll. It takes most of a frame. */
void clear_screen(void);
/* Text is on plane A, in cells of 8 pixels. It has capitals and digits only. */
void print(u16 column, u16 row, const char *text);
void print_number(u16 column, u16 row, u16 digits, u16 number);
void erase(u16 column, u16 row, u16 length);
/* Blocks are on plane B, which holds 32 by 16 of them and wraps round. */
void draw_block(u16 column, u16 row, u16 picture);
void scroll_blocks(s16 x, s16 y);
void add_sprite(s16 x, s16 y, u16 picture);
/* Sends and empties the sprite buffer. Call it in vertical blanking. */
void send_sprites(void);

void reset_heap(u16 *memory, u16 size);
/* Returns null if there is no room. */
void *allocate(u16 size);
void release(void *memory);

/* C's own division would need libgcc. */
static inline s16 divide(int dividend, s16 divisor)
{
    __asm__("divs %1, %0" : "+d"(dividend) : "d"(divisor));
    return dividend;
}

static inline s16 magnitude(s16 value) { return value < 0 ? -value : value; }

static inline u16 next_random(u16 *state) { return *state = (u16)(*state * 25173u) + 13849; }
