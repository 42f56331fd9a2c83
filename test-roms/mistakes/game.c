/* A game that makes the mistake whose number is MISTAKE, or with 0, none. A comment gives each one's
 * rule, on the line to be blamed. Around them it does what only looks like a mistake. */
#include "engine.h"

#define MAKES(number) (MISTAKE == number)
#define SHARED __attribute__((externally_visible))

typedef struct { short x, y; u16 is_flying; } Shot;

SHARED struct Boss { short x, y; u8 pattern[600]; short health; } *boss;
SHARED u16 scores[24], few[3], after_few;
SHARED struct { u16 count, items[20], gold; } bag;
SHARED Shot shots[20], lone_shot;
SHARED const u16 speeds[20] = { 1, 2, 3 };
SHARED volatile u32 sum;
/* The compiler does not know these, so it keeps the loops that they bound. */
SHARED volatile u16 twenty, zero;

static __attribute__((noipa)) void fly(Shot *shot) { shot->x += shot->is_flying; } /* 20 array-overrun */
static void vanish(Sprite *sprite) { SPR_releaseSprite(sprite); }

static __attribute__((noipa)) void use_pointers(void)
{
    if (MAKES(1)) sum = boss->x; /* 1 null-read */
    if (MAKES(2)) sum = boss->health; /* 2 null-read */
    for (const volatile u16 *word = (u16 *)(u32)zero; word < (u16 *)0x900; word++) sum += *word;
    sum += LONG_AT(4) + BYTE_AT(0x1F0);
}

static __attribute__((noipa)) void use_heap(void)
{
    u16 *first = MEM_alloc(40), *second = MEM_alloc(40), *third = MEM_alloc(40);
    MEM_fill(first, 1, 40);
    MEM_free(first);
    MEM_free(second);
    end_frame();
    if (MAKES(3)) sum = first[3]; /* 3 use-after-free */
    if (MAKES(4)) first[3] = 7; /* 4 use-after-free */
    if (MAKES(5)) MEM_free(second); /* 5 use-after-free */
    for (u16 at = 0; at < twenty + MAKES(6); at++) third[at] = at; /* 6 heap-header */
    if (MAKES(7)) ((u8 *)third)[2 * twenty] = 0; /* 7 heap-header */
    end_frame();
    if (MAKES(6) || MAKES(7)) return;
    MEM_pack();
    MEM_fill(MEM_alloc(60), 2, 60);
}

static __attribute__((noipa)) void use_sprites(void)
{
    Sprite *hero = SPR_addSprite(ENGINE_LOADS_TILES), *enemy = SPR_addSprite(ENGINE_LOADS_TILES);
    Sprite *drawn_by_game = SPR_addSprite(0);
    SPR_addSprite(ENGINE_LOADS_TILES)->onFrameChange = vanish;
    VDP_loadTileData(artwork, drawn_by_game->attribut, TILES_PER_SPRITE, BY_DMA);
    VDP_loadTileData(artwork, FIRST_SPRITE_TILE + 150, TILES_PER_SPRITE, BY_DMA);
    for (u16 frame = 0; frame < 4; frame++) end_frame();
    SPR_releaseSprite(drawn_by_game);
    SPR_releaseSprite(enemy);
    if (MAKES(8)) SPR_setPosition(enemy, 5, 6); /* 8 released-sprite */
    if (MAKES(9)) enemy->visibility = 1; /* 9 released-sprite */
    if (MAKES(10)) VDP_loadTileData(artwork, FIRST_SPRITE_TILE - 2, 4, BY_CPU); /* 10 sprite-tiles */
    if (MAKES(11)) VDP_loadTileData(artwork, FIRST_SPRITE_TILE + 90, 4, BY_DMA); /* 11 sprite-tiles */
    if (MAKES(12)) VDP_loadTileData(artwork, FIRST_SPRITE_TILE, 1, BY_QUEUE); /* 12 sprite-tiles */
    for (u16 frame = 0; frame < 5; frame++) end_frame();
    SPR_reset();
    if (MAKES(13)) SPR_setPosition(hero, 5, 6); /* 13 released-sprite */
    /* While there are no sprites, their tiles are free for a title screen. */
    VDP_loadTileData(artwork, FIRST_SPRITE_TILE + 16, 16, BY_DMA); /* 14 sprite-tiles */
    for (u16 frame = 0; frame < 35; frame++) end_frame();
    if (MAKES(14)) write_word(VRAM_WRITE, PLANE_A, FIRST_SPRITE_TILE + 16);
    SPR_addSprite(ENGINE_LOADS_TILES);
    end_frame();
}

static __attribute__((noipa)) void use_arrays(void)
{
    volatile u16 local[20];
    for (u16 at = 0; at < twenty + 4 + MAKES(15); at++) scores[at] = at; /* 15 array-overrun */
    for (const u16 *at = speeds; at < speeds + twenty + MAKES(16); at++) sum += *at; /* 16 array-overrun */
    for (short at = twenty + 3 + MAKES(17); at >= 0; at--) sum += scores[at]; /* 17 array-overrun */
    for (u16 at = 0; at < twenty + MAKES(18); at++) bag.items[at] = at; /* 18 array-overrun */
    for (u16 at = 0; at < twenty; at++) local[at] = at;
    for (u16 at = 0; at < twenty + MAKES(19); at++) (void)local[at]; /* 19 array-overrun */
    /* One of these calls goes on in step with the loop, whichever side of the array the shot lies on. */
    for (u16 at = 0; at < twenty + MAKES(20); at++) fly(&shots[at]);
    fly(&lone_shot);
    for (u16 at = twenty; at; at--) fly(&shots[at - 1]);
    fly(&lone_shot);
    for (u16 at = 0; at < 3 + MAKES(21); at++) few[at] = twenty; /* 21 array-overrun */
    after_few = twenty;
    MEM_fill(&bag, 0, sizeof bag);
}

void subject(void)
{
    twenty = 20;
    start_engine();
    use_pointers();
    use_heap();
    if (!MAKES(6) && !MAKES(7)) use_sprites();
    use_arrays();
    for (;;) end_frame();
}
