/* The VDP, and where things are in its memory. */
#ifndef VIDEO_H
#define VIDEO_H

#include "game.h"

#define VDP_DATA (*(volatile u16 *)0xC00000)
#define VDP_DATA_LONG (*(volatile u32 *)0xC00000)
#define VDP_CONTROL (*(volatile u16 *)0xC00004)

enum { PLANE_A = 0xC000, PLANE_B = 0xE000, SPRITE_TABLE = 0xF800, SCROLL_TABLE = 0xFC00 };
enum { PLANE_COLUMNS = 64, SCORE_ROW = 1, SCORE_COLUMN = 33, SCORE_DIGITS = 5 };
#define CELL(plane, column, row) ((plane) + 2 * (PLANE_COLUMNS * (row) + (column)))

/* Bits of a cell or a sprite, beside its tile number. */
enum { SKY_COLOURS = 0, LAND_COLOURS = 0x2000, ACTOR_COLOURS = 0x4000, FLIP_X = 0x800 };

enum {
    TILE_SOLID = 0,                 /* One for each colour. */
    TILE_BLEND = TILE_SOLID + 16,   /* From each colour to the next. */
    TILE_FONT = TILE_BLEND + 16,    /* Digits, then letters. */
    TILE_SAUCER = TILE_FONT + 36,   /* 4 by 2. */
    TILE_PRIZES = TILE_SAUCER + 8,  /* 2 by 2 for each Kind from STAR on. */
    TILE_CLOUD = TILE_PRIZES + 16,  /* 4 by 2. */
    TILE_SLOPE = TILE_CLOUD + 8,    /* Lit and shaded rock, then lit and shaded snow. */
    TILE_WAVES = TILE_SLOPE + 4,    /* One for each of the sea's three colours. */
    TILE_SPECK = TILE_WAVES + 3,
    TILE_SUN = TILE_SPECK + 1,      /* The left half: 4 by 8. */
};

/* LAND_COLOURS */
enum { ROCK = 1, ROCK_SHADE, SNOW, SNOW_SHADE, SEA, FOAM = SEA + 3, DEEP };

extern const u16 colours[64];

void seek_vram(u16 address);
void load_art(void);
void paint_scenery(void);

#endif
