/* Each tick prepares the next picture in RAM, and the vertical interrupt sends it by DMA. */
#include "video.h"

enum { MODE_2 = 1, AUTO_INCREMENT = 15, DMA_LENGTH = 19, DMA_SOURCE = 21 };
enum { DISPLAY_OFF = 0x34, DISPLAY_ON = 0x74 };
#define TO_VRAM 0x40000000UL
#define TO_CRAM 0xC0000000UL
#define TO_VSRAM 0x40000010UL
enum { SPRITE_ORIGIN = 128, SIZE_2_BY_2 = 0x500, SIZE_4_BY_2 = 0xD00 };

static u16 sprite_words[ACTOR_COUNT * 4];
static u16 row_scroll[SCREEN_ROWS];
static u16 score_cells[SCORE_DIGITS];

static void set_register(u16 number, u8 value)
{
    VDP_CONTROL = 0x8000 | number << 8 | value;
}

static void send_command(u32 command, u16 address)
{
    /* The word that starts a DMA must come from RAM, or some consoles hang. */
    volatile u16 second = command | address >> 14;
    VDP_CONTROL = command >> 16 | (address & 0x3FFF);
    VDP_CONTROL = second;
}

void seek_vram(u16 address)
{
    send_command(TO_VRAM, address);
}

static void dma(u32 target, u16 address, const u16 *source, u16 words, u8 step)
{
    u32 word_address = (u32)source >> 1;
    set_register(AUTO_INCREMENT, step);
    set_register(DMA_LENGTH, words);
    set_register(DMA_LENGTH + 1, words >> 8);
    set_register(DMA_SOURCE, word_address);
    set_register(DMA_SOURCE + 1, word_address >> 8);
    set_register(DMA_SOURCE + 2, word_address >> 16 & 0x7F);
    __asm__ volatile("" ::: "memory");
    send_command(target | 0x80, address);
}

static void clear(u32 target, u16 longs)
{
    send_command(target, 0);
    while (longs--) {
        VDP_DATA_LONG = 0;
    }
}

void start_video(void)
{
    /* 40 cells wide, planes of 64 by 32 that scroll by the row, and no window. */
    static const u8 registers[] = {
        0x04, DISPLAY_OFF, PLANE_A >> 10, 0, PLANE_B >> 13, SPRITE_TABLE >> 9, 0, 0, 0, 0,
        0xFF, 0x02, 0x81, SCROLL_TABLE >> 10, 0, 2, 0x01, 0, 0,
    };
    (void)VDP_CONTROL; /* The reset button may have cut a command in two. */
    for (u16 number = 0; number < COUNT(registers); number++) {
        set_register(number, registers[number]);
    }
    clear(TO_VRAM, 0x10000 / 4);
    clear(TO_VSRAM, 80 / 4);
    load_art();
    paint_scenery();
    dma(TO_CRAM, 0, colours, COUNT(colours), 2);
}

PHASE void draw_sprites(void)
{
    u16 *word = sprite_words;
    u16 link = 0;
    for (const Actor *actor = actors; actor < actors + ACTOR_COUNT; actor++) {
        bool saucer = actor->kind == SAUCER;
        bool hidden = actor->timer & 2;
        u16 tile = saucer ? TILE_SAUCER : TILE_PRIZES + 4 * (actor->kind - STAR);
        link = link == ACTOR_COUNT - 1 ? 0 : link + 1;
        *word++ = hidden ? 0 : SPRITE_ORIGIN + PIXELS(actor->y) - 8;
        *word++ = (saucer ? SIZE_4_BY_2 : SIZE_2_BY_2) | link;
        *word++ = ACTOR_COLOURS | tile | (game.ticks & 16 ? FLIP_X : 0);
        *word++ = SPRITE_ORIGIN + PIXELS(actor->x) - (saucer ? 16 : 8);
    }
}

PHASE void draw_scenery(void)
{
    /* In eighths of a pixel a tick: text, two layers of cloud, mountains, the sea, text. */
    static const u8 speeds[SCREEN_ROWS] = {
        0, 0, 0, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 0, 4, 4, 4, 4, 4, 4, 4, 4, 7, 10, 14, 0, 0, 0,
    };
    static const s16 places[SCORE_DIGITS] = {10000, 1000, 100, 10, 1};
    for (u16 row = 0; row < SCREEN_ROWS; row++) {
        row_scroll[row] = -((u16)((u16)game.ticks * speeds[row]) >> 3);
    }
    s16 rest = game.score;
    for (u16 digit = 0; digit < SCORE_DIGITS; digit++) {
        score_cells[digit] = ACTOR_COLOURS | TILE_FONT;
        for (; rest >= places[digit]; rest -= places[digit]) {
            score_cells[digit]++;
        }
    }
}

PHASE void upload_frame(void)
{
    dma(TO_VRAM, SPRITE_TABLE, sprite_words, COUNT(sprite_words), 2);
    dma(TO_VRAM, SCROLL_TABLE, row_scroll, COUNT(row_scroll), 32);
    dma(TO_VRAM, CELL(PLANE_A, SCORE_COLUMN, SCORE_ROW), score_cells, COUNT(score_cells), 2);
    set_register(MODE_2, DISPLAY_ON);
}
