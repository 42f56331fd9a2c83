/* Planes with more tiles than VRAM holds. A tile is loaded as its first cell comes on to the
 * screen, and its slot is free again when its last has gone. */
#include "../engine.h"

/* The 68000 writes a tile about as quickly as it could start a transfer of it. */
enum { CYCLES_A_TILE = 230, MOST_WAITING = 72 };

typedef struct {
    u32 command;
    const u8 *pattern;
} WaitingTile;

/* Slots are counted from 1, and these tables hold twice their numbers. A free slot has the next
 * free one in place of a count. */
static u16 slots_by_key[MOST_TILE_KEYS], slot_uses[MOST_STREAMED_TILES + 1], first_free_slot;
static WaitingTile waiting_tiles[MOST_WAITING], *waiting_end = waiting_tiles;

OBSERVED static void warn_no_tile_slot(void) {}

/* The 68000 indexes by a word at no cost, which GCC does not know. */
INLINE u16 *word_at(u16 *table, s16 offset)
{
    u16 *word;
    __asm__("lea (%1, %2.w), %0" : "=a"(word) : "a"(table), "d"(offset));
    return word;
}

void forget_streamed_tiles(void)
{
    u16 count = current_scene->streamed_tiles.count;
    if (!count) return;
    plan_loading(60000);
    fill_words(slots_by_key, 0, MOST_TILE_KEYS);
    for (u16 *slot = slot_uses + 1, next = 4; next <= 2 * count; next += 2) *slot++ = next;
    slot_uses[count] = 0, first_free_slot = 2;
}

void present_streamed_tiles(void)
{
    for (const WaitingTile *tile = waiting_tiles; tile != waiting_end; tile++) {
        const u8 *pattern = tile->pattern;
        VDP_COMMAND = tile->command;
        __asm__ volatile(".rept 8\n move.l (%0)+, (%1)\n .endr" : "+a"(pattern) : "a"(&VDP_DATA));
    }
    waiting_end = waiting_tiles;
}

void take_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count)
{
    if (RARELY(waiting_end + count > waiting_tiles + MOST_WAITING)) present_streamed_tiles();
    const StreamedLook *looks = picture->looks;
    const u16 before_first = current_scene->streamed_tiles.first - 1;
    WaitingTile *waiting = waiting_end;
    for (const u16 *end = cells + count; cells != end;) {
        const StreamedLook *look = looks + *cells;
        u16 cell = look->cell;
        if (look->key) {
            u16 *held = word_at(slots_by_key, look->key), slot = *held;
            if (slot) {
                ++*word_at(slot_uses, slot);
            } else if (RARELY(!first_free_slot)) {
                warn_no_tile_slot();
            } else {
                u16 *uses = word_at(slot_uses, *held = slot = first_free_slot);
                first_free_slot = *uses, *uses = 1;
                u32 command = (u16)((before_first + (slot >> 1)) << 5);
                __asm__("lsl.l #2, %0\n lsr.w #2, %0\n or.w #0x4000, %0\n swap %0" : "+d"(command));
                waiting->command = command, waiting++->pattern = look->pattern;
            }
            cell += before_first + (slot >> 1);
        }
        *cells++ = cell;
    }
    blanking_cycles_left -= (s16)(waiting - waiting_end) * CYCLES_A_TILE;
    waiting_end = waiting;
}

void find_streamed_tiles(const PlanePicture *picture, u16 *cells, u16 count)
{
    for (; count; count--, cells++) {
        const StreamedLook *look = picture->looks + *cells;
        u16 slot = *word_at(slots_by_key, look->key) >> 1;
        *cells = look->cell + (slot ? current_scene->streamed_tiles.first + slot - 1 : 0);
    }
}

void drop_streamed_tiles(const PlanePicture *picture, const u16 *cells, u16 count)
{
    const StreamedLook *looks = picture->looks;
    for (const u16 *end = cells + count; cells != end;) {
        u16 *held = word_at(slots_by_key, looks[*cells++].key), slot = *held;
        if (!slot) continue;
        u16 *uses = word_at(slot_uses, slot);
        if (!--*uses) *uses = first_free_slot, first_free_slot = slot, *held = 0;
    }
}
