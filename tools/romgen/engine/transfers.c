/* What waits for the blanking period: transfers by DMA, and runs of cells that the 68000 writes. */
#include "engine.h"

/* Of the period's 18,500 cycles at 60 Hz, these are left beside the sprites and the colours. */
enum { BLANKING_CYCLES = 9500, CYCLES_A_TRANSFER = 110 };
/* Callers start nothing once the time is spent, and what they have started has room. */
enum {
    SPARE_TRANSFERS = 8,
    MOST_TRANSFERS = USES_TILE_ANIMATION || USES_SPRITE_STREAMING ? 56 : 28
};
enum { QUEUE_WORDS = 1400, MOST_WORDS_A_FRAME = 160, FEWEST_WORDS_A_FRAME = 40 };

typedef struct {
    u8 registers[12]; /* Each number stays, with its value after it. */
    u16 command[2];
} Transfer;

static Transfer transfers[MOST_TRANSFERS], *transfers_end = transfers, *numbered_end = transfers;
s16 blanking_cycles_left = BLANKING_CYCLES;
static u16 words_allowed = MOST_WORDS_A_FRAME;
/* Runs of an address, a length, and that many cells. */
static u16 cell_queue[QUEUE_WORDS], queue_start, queue_end;

OBSERVED static void warn_text_queue_full(void) {}

APART static void number_registers(Transfer *transfer)
{
    u32 *numbers = (u32 *)transfer->registers;
    numbers[0] = 0x94009300, numbers[1] = 0x8F009700, numbers[2] = 0x96009500;
    numbered_end++;
}

/* The source does not cross a multiple of 128 KiB. */
void queue_short_transfer(u16 address, const void *source, u16 words, u8 increment)
{
    if (RARELY(transfers_end == transfers + MOST_TRANSFERS)) make_transfers_now();
    Transfer *transfer = transfers_end++;
    if (RARELY(transfer == numbered_end)) number_registers(transfer);
    u32 from = (u32)source >> 1 & 0x7FFFFF;
    __asm__ volatile("movep.w %1, 1(%0)\n movep.l %2, 5(%0)"
                     :
                     : "a"(transfer), "d"(words), "d"(from)
                     : "memory");
    transfer->registers[5] = increment;
    transfer->command[0] = 0x4000 | (address & 0x3FFF);
    transfer->command[1] = 0x80 | ((u16)(address << 2 | address >> 14) & 3);
    blanking_cycles_left -= CYCLES_A_TRANSFER + words * 5;
    if (RARELY(transfers_end >= transfers + MOST_TRANSFERS - SPARE_TRANSFERS))
        blanking_cycles_left = 0;
}

/* A transfer's source wraps within its 128 KiB, so one that would cross is made as two. */
void queue_transfer(u16 address, const void *source, u16 words, u8 increment)
{
    u32 room = (0x20000 - ((u32)source & 0x1FFFF)) / 2;
    if (RARELY(words > room)) {
        queue_short_transfer(address, source, room, increment);
        address += (u16)room * increment, source = (const u16 *)source + room, words -= room;
    }
    queue_short_transfer(address, source, words, increment);
}

void present_transfers(void)
{
    /* The word that starts a transfer must come from RAM, or some consoles lock up. */
    for (const Transfer *at = transfers; at != transfers_end;) {
        __asm__ volatile(".rept 3\n move.l (%0)+, (%1)\n .endr\n"
                         "move.w (%0)+, (%1)\n move.w (%0)+, (%1)"
                         : "+a"(at)
                         : "a"(&VDP_CONTROL)
                         : "memory");
    }
    VDP_CONTROL = INCREMENT | 2;
#if USES_TILE_STREAMING
    present_streamed_tiles();
#endif
    transfers_end = transfers;
    words_allowed = blanking_cycles_left > 4000 ? MOST_WORDS_A_FRAME : FEWEST_WORDS_A_FRAME;
    blanking_cycles_left = BLANKING_CYCLES;
}

/* Meant for when the display is off. */
void make_transfers_now(void)
{
    sound_before_transfers();
    present_transfers();
    sound_after_transfers();
}

/* The cells go along a row of a plane, which wraps round to its own start. False if there is no
 * room. */
u16 queue_cells(u16 address, const u16 *cells, u16 count)
{
    if (queue_end + count + 4 > QUEUE_WORDS) {
        warn_text_queue_full();
        return 0;
    }
    u16 *to = &cell_queue[queue_end];
    while (count) {
        u16 length = fewer(count, PLANE_COLUMNS - address % 128 / 2);
        *to++ = address, *to++ = length;
        count -= length, address &= -128;
        to = copy_words(to, cells, length), cells += length;
    }
    queue_end = to - cell_queue;
    return 1;
}

u16 cells_are_waiting(void) { return queue_end; }

void present_cells(void)
{
    u16 limit = display_on ? lesser(queue_start + words_allowed, queue_end) : queue_end;
    while (queue_start < limit) {
        const u16 *word = &cell_queue[queue_start];
        u16 address = *word++, length = *word++;
        VDP_COMMAND = VRAM_WRITE(address);
        queue_start += length + 2;
        send_words(&VDP_DATA, word, length);
    }
    if (queue_start == queue_end) queue_start = queue_end = 0;
}
