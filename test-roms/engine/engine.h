/* A small engine for the checker's rules to watch. Its names, and the layout of its data, are those
 * that the built-in profile for SGDK looks for. It draws nothing. */
#pragma once

#include "harness.h"

#define NULL ((void *)0)

enum { FIRST_SPRITE_TILE = 1000, SPRITE_TILES = 200, TILES_PER_SPRITE = 4 };
enum Transfer { BY_CPU, BY_DMA, BY_QUEUE };
enum SpriteStatus { IN_USE = 0x8000, ENGINE_LOADS_TILES = 0x400, NEEDS_TILES = 4 };

typedef struct { u16 w, h, maxNumTile; } SpriteDefinition;

typedef struct Sprite {
    u16 status, visibility;
    const SpriteDefinition *definition;
    void (*onFrameChange)(struct Sprite *);
    short x, y;
    u16 attribut;
    struct Sprite *next;
} Sprite;

/* Enough for 16 tiles, none of them blank. */
extern const u16 artwork[256];

/* Makes the heap and the pool of sprites, and waits for a frame. */
void start_engine(void);
/* Starts the queued transfers in the next blanking period. */
void end_frame(void);

void *MEM_alloc(u16 bytes);
void MEM_free(void *block);
/* Joins neighbouring free blocks. */
void MEM_pack(void);
void MEM_fill(void *start, u8 value, u16 bytes);

/* `flags` is ENGINE_LOADS_TILES or 0. */
Sprite *SPR_addSprite(u16 flags);
void SPR_releaseSprite(Sprite *sprite);
void SPR_setPosition(Sprite *sprite, short x, short y);
/* Releases every sprite. */
void SPR_reset(void);
void SPR_update(void);

void VDP_loadTileData(const u16 *tiles, u16 first, u16 count, enum Transfer transfer);
