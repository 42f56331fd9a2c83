/* See engine.h. */
#include "engine.h"

#define KEPT __attribute__((used, externally_visible))

enum { HEAP_END = 0xFFF000, MOST_SPRITES = 8, LONGEST_QUEUE = 8, WORDS_PER_TILE = 16 };

typedef struct { u16 index; Sprite sprite; } Slot;

extern u16 _bend[];
KEPT u32 vtimer;
KEPT u16 intTrace;
KEPT Sprite *firstSprite;
KEPT struct Pool { Slot *bank; void *unused[2]; u16 objectSize, size; } *spritesPool;
KEPT struct { u16 startIndex, endIndex, *free, *vram; } vram;

static struct { u32 source; u16 words; volatile u32 command; } queue[LONGEST_QUEUE];
static u16 queued;

const u16 artwork[256] = { [0 ... 255] = 0x1234 };

/* A header holds its block's size, with bit 0 set while the block is in use. */
static u16 *after(u16 *header) { return header + *header / 2; }

__attribute__((noinline)) void *MEM_alloc(u16 bytes)
{
    u16 size = (bytes + 3) & ~1;
    for (u16 *header = _bend; *header; header = after(header)) {
        if (*header & 1 || *header < size) continue;
        if (*header > size) header[size / 2] = *header - size;
        *header = size | 1;
        return header + 1;
    }
    return NULL;
}

void MEM_free(void *block) { ((u16 *)block)[-1] &= ~1; }

/* For a moment, this leaves a chain of headers that leads nowhere. */
void MEM_pack(void)
{
    for (u16 *header = _bend; *header; header = after(header)) {
        while (!(*header & 1) && *after(header) && !(*after(header) & 1)) {
            volatile u16 *swallowed = after(header);
            u16 size = *swallowed;
            *swallowed = 0;
            *(volatile u16 *)header += size;
        }
    }
}

void MEM_fill(void *start, u8 value, u16 bytes)
{
    for (u8 *byte = start; bytes; bytes--) *byte++ = value;
}

void SPR_reset(void)
{
    firstSprite = NULL;
    MEM_fill(spritesPool->bank, 0, MOST_SPRITES * sizeof(Slot));
}

Sprite *SPR_addSprite(u16 flags)
{
    static const SpriteDefinition square = { 16, 16, TILES_PER_SPRITE };
    /* A new sprite takes the place after the last one that was added. */
    static u16 turn;
    u16 number = turn++ % MOST_SPRITES;
    Sprite *sprite = &spritesPool->bank[number].sprite;
    sprite->definition = &square;
    sprite->onFrameChange = NULL;
    sprite->attribut = FIRST_SPRITE_TILE + number * TILES_PER_SPRITE;
    sprite->next = firstSprite;
    sprite->status = IN_USE | NEEDS_TILES | flags;
    return firstSprite = sprite;
}

void SPR_releaseSprite(Sprite *sprite)
{
    sprite->status &= ~IN_USE;
    for (Sprite **link = &firstSprite; *link; link = &(*link)->next) {
        if (*link == sprite) {
            *link = sprite->next;
            return;
        }
    }
}

void SPR_setPosition(Sprite *sprite, short x, short y)
{
    if (sprite->x != x) sprite->x = x;
    sprite->y = y;
}

__attribute__((noinline)) void SPR_update(void)
{
    for (Sprite *sprite = firstSprite; sprite; sprite = sprite->next) {
        if (sprite->onFrameChange) sprite->onFrameChange(sprite);
        if (sprite->status & ENGINE_LOADS_TILES && sprite->status & NEEDS_TILES)
            VDP_loadTileData(artwork, sprite->attribut, TILES_PER_SPRITE, BY_QUEUE);
        sprite->status &= ~NEEDS_TILES;
    }
}

void VDP_loadTileData(const u16 *tiles, u16 first, u16 count, enum Transfer transfer)
{
    u16 address = first * 2 * WORDS_PER_TILE, words = count * WORDS_PER_TILE;
    if (transfer == BY_QUEUE) {
        queue[queued].source = (u32)tiles / 2;
        queue[queued].words = words;
        queue[queued++].command = COMMAND(VRAM_WRITE | DMA, address);
    } else if (transfer == BY_DMA) {
        set_up_dma(words, (u32)tiles / 2);
        VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, address);
    } else {
        VDP_COMMAND = COMMAND(VRAM_WRITE, address);
        while (words--) VDP_DATA = *tiles++;
    }
}

void end_frame(void)
{
    SPR_update();
    wait_for_blanking();
    for (u16 number = 0; number < queued; number++) {
        set_up_dma(queue[number].words, queue[number].source);
        __asm__ volatile("move.l %0, 0xC00004" : : "m"(queue[number].command));
    }
    queued = 0;
}

void start_engine(void)
{
    WORD_AT(HEAP_END) = 0;
    *(volatile u16 *)_bend = HEAP_END - (u32)_bend;
    struct Pool *pool = MEM_alloc(sizeof *pool);
    pool->bank = MEM_alloc(MOST_SPRITES * sizeof(Slot));
    pool->objectSize = sizeof(Sprite);
    pool->size = MOST_SPRITES;
    spritesPool = pool;
    SPR_reset();
    vram.startIndex = FIRST_SPRITE_TILE;
    vram.endIndex = FIRST_SPRITE_TILE + SPRITE_TILES - 1;
    vram.vram = MEM_alloc(sizeof *vram.vram);
    *vram.vram = 0;
    set_register(1, MODE_2 | DISPLAY);
    end_frame();
}
