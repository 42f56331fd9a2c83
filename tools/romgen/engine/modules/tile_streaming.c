/* Planes with more tiles than VRAM holds. A tile is loaded as its first cell comes on to the
 * screen. When its last has gone, it stays until its slot is needed, the longest unused going
 * first. */
#include "../engine.h"

enum { BUCKETS = 512, IN_QUEUE = 0x8000 };

/* Slots are counted from 1, and 0 is none. Those of one bucket are chained. */
typedef struct {
    u16 tile, next, uses;
    u16 next_unused;
} TileSlot;

static TileSlot tile_slots[MOST_STREAMED_TILES + 1];
static u16 buckets[BUCKETS], slots_taken, first_unused, last_unused;

OBSERVED static void warn_no_tile_slot(void) {}

void forget_streamed_tiles(void)
{
    memset(buckets, 0, sizeof buckets);
    slots_taken = first_unused = 0;
}

INLINE u16 slot_of(u16 tile)
{
    u16 slot = buckets[tile % BUCKETS];
    while (slot && tile_slots[slot].tile != tile) slot = tile_slots[slot].next;
    return slot;
}

/* A slot in the queue may have come into use again since it joined. */
INLINE u16 free_slot(void)
{
    if (slots_taken < current_scene->streamed_tiles.count) return ++slots_taken;
    while (first_unused) {
        u16 number = first_unused;
        TileSlot *slot = &tile_slots[number];
        first_unused = slot->next_unused;
        if (slot->uses &= ~IN_QUEUE) continue;
        u16 *link = &buckets[slot->tile % BUCKETS];
        while (*link != number) link = &tile_slots[*link].next;
        *link = slot->next;
        return number;
    }
    warn_no_tile_slot();
    return 0;
}

APART static u16 load_tile(u16 tile)
{
    const Tiles *tiles = &current_scene->streamed_tiles;
    if (!display_on) plan_loading(1400);
    u16 number = free_slot(), *bucket = &buckets[tile % BUCKETS];
    if (!number) return 0;
    TileSlot *slot = &tile_slots[number];
    slot->tile = tile, slot->next = *bucket, slot->uses = 0;
    *bucket = number;
    queue_short_transfer((tiles->first + number - 1) * 32, tiles->patterns + ((u32)(tile - 1) << 5),
                         16, 2);
    return number;
}

void take_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count)
{
    const u32 *looks = picture->looks;
    u16 before_first = current_scene->streamed_tiles.first - 1;
    for (u16 *end = cells + count; cells != end;) {
        const u16 *look = (const u16 *)&looks[*cells];
        u16 cell = look[0], tile = look[1];
        if (tile) {
            u16 slot = slot_of(tile);
            if (!slot) slot = load_tile(tile);
            tile_slots[slot].uses++;
            cell = slot ? cell + before_first + slot : 0;
        }
        *cells++ = cell;
    }
}

void find_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count)
{
    for (; count; count--, cells++) {
        u32 look = picture->looks[*cells];
        u16 slot = (u16)look ? slot_of(look) : 0;
        *cells = (look >> 16) + (slot ? current_scene->streamed_tiles.first + slot - 1 : 0);
    }
}

void drop_streamed_tiles(const PlanePicture *picture, const u16 *cells, u16 count)
{
    const u32 *looks = picture->looks;
    for (const u16 *end = cells + count; cells != end;) {
        u16 tile = looks[*cells++], number = tile ? slot_of(tile) : 0;
        TileSlot *slot = &tile_slots[number];
        if (!number || --slot->uses) continue;
        slot->uses = IN_QUEUE, slot->next_unused = 0;
        if (first_unused) tile_slots[last_unused].next_unused = number;
        else first_unused = number;
        last_unused = number;
    }
}
