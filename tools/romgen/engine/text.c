/* Text, which waits in a queue for the blanking period. */
#include "engine.h"

/* As much as the blanking period has time for, beside a map that scrolls at its fastest. */
enum { FRAME_WORDS = 160, QUEUE_WORDS = 1400, HIGH_PRIORITY = 0x8000 };

/* Runs of an address, a length, and that many cells. */
static u16 text_queue[QUEUE_WORDS], queue_start, queue_end;
static u16 *run_length, run_address, columns_left;

OBSERVED static void warn_text_queue_full(void) {}

void begin_text(s16 column, s16 row)
{
    run_length = NULL;
    columns_left = column >= 0 && column < screen_width >> 3 && (u16)row < 28
                       ? (screen_width >> 3) - column
                       : 0;
    if (row < (s16)current_scene->hud_rows) {
        run_address = WINDOW + (row << (screen_width == 320 ? 7 : 6)) + column * 2;
    } else {
        run_address = FOREGROUND + ((row + (camera_y >> 3)) & 31) * 128 +
                      ((column + (camera_x >> 3)) & 63) * 2;
    }
}

static void print_character(u8 character)
{
    if (!columns_left) return;
    if (queue_end + 3 > QUEUE_WORDS) {
        warn_text_queue_full();
        columns_left = 0;
        return;
    }
    if (!run_length) {
        text_queue[queue_end++] = run_address;
        run_length = &text_queue[queue_end++];
        *run_length = 0;
    }
    text_queue[queue_end++] = HIGH_PRIORITY | current_scene->font_palette | glyph_tiles[character];
    ++*run_length, columns_left--;
    /* A row of the plane wraps round to its own start. */
    run_address += 2;
    if (run_address % 128 == 0) run_address -= 128, run_length = NULL;
}

void print_text(const char *text)
{
    while (*text) print_character(*text++);
}

void print_number(s16 number, u16 digits)
{
    static const u16 powers[] = {10000, 1000, 100, 10, 1};
    u16 rest = magnitude(number);
    if (number < 0) print_character('-');
    for (u16 place = 0; place < 5; place++) {
        u8 digit = '0';
        for (; rest >= powers[place]; rest -= powers[place]) digit++;
        if (digit != '0') digits = 5;
        if (place + digits >= 5) print_character(digit);
    }
}

void present_text(void)
{
    u16 limit = display_on ? lesser(queue_start + FRAME_WORDS, queue_end) : queue_end;
    while (queue_start < limit) {
        const u16 *word = &text_queue[queue_start];
        u16 address = *word++, length = *word++;
        VDP_COMMAND = VRAM_WRITE(address);
        queue_start += length + 2;
        while (length--) VDP_DATA = *word++;
    }
    if (queue_start == queue_end) queue_start = queue_end = 0;
}
