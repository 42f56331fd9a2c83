/* Draws text, blocks and sprites. */
#include "font.h"
#include "kit.h"

enum { FIRST_DIGIT_TILE = 1, FIRST_LETTER_TILE = 11, FIRST_PICTURE_TILE = 64 };
enum { MOST_SPRITES = 32, SPRITE_ORIGIN = 128, TWO_BY_TWO_CELLS = 0x500, IN_FRONT = 0x8000, ROW_BYTES = 128 };

typedef struct { u16 y, size_and_link, tile, x; } Sprite;

static Sprite sprite_buffer[MOST_SPRITES];
static u16 sprite_count;

static inline void start_writing(u16 address) { VDP_COMMAND = COMMAND(VRAM_WRITE, address); }

/* A sprite's tiles run down its left half and then down its right half. */
static void load_picture(const Picture *picture)
{
    for (u16 half = 0; half < 2; half++)
        for (u16 row = 0; row < 8; row++) {
            u32 pixels = 0;
            for (u8 dot = half ? 0x08 : 0x80, left = 4; left; dot >>= 1, left--) {
                u8 colour = picture->rows[row] & dot ? picture->ink : picture->paper;
                pixels = pixels << 8 | colour << 4 | colour;
            }
            LONG_AT(0xC00000) = pixels;
            LONG_AT(0xC00000) = pixels;
        }
}

void set_up_screen(const Picture *pictures, u16 count)
{
    static const u16 palette[] = {
        0x200, 0xEEE, 0x999, 0x533, 0x26A, 0x024, 0x22E, 0x08E, 0x2EE, 0x2C2, 0xC42, 0xEE4, 0xC2A,
    };
    reset_video();
    load_font();
    start_writing(FIRST_PICTURE_TILE * 32);
    for (u16 number = 0; number < count; number++)
        load_picture(&pictures[number]);
    VDP_COMMAND = COMMAND(CRAM_WRITE, 0);
    for (u16 colour = 0; colour < sizeof palette / sizeof *palette; colour++)
        VDP_DATA = palette[colour];
}

void show_display(bool is_on)
{
    set_register(1, MODE_2 | FRAME_INTERRUPT | (is_on ? DISPLAY : 0));
}

static void clear_plane(u16 plane)
{
    start_writing(plane);
    for (u16 left = 32 * ROW_BYTES / 4; left; left--)
        LONG_AT(0xC00000) = 0;
}

void clear_screen(void)
{
    clear_plane(PLANE_A);
    clear_plane(PLANE_B);
    scroll_blocks(0, 0);
    sprite_count = 0;
}

void print(u16 column, u16 row, const char *text)
{
    start_writing(PLANE_A + row * ROW_BYTES + column * 2);
    for (; *text; text++) {
        u16 tile = *text >= 'A' ? *text - 'A' + FIRST_LETTER_TILE : *text >= '0' ? *text - '0' + FIRST_DIGIT_TILE : 0;
        VDP_DATA = IN_FRONT | tile;
    }
}

void print_number(u16 column, u16 row, u16 digits, u16 number)
{
    char text[6];
    text[digits] = 0;
    while (digits--) {
        u16 tens = divide(number, 10);
        text[digits] = '0' + number - tens * 10;
        number = tens;
    }
    print(column, row, text);
}

void erase(u16 column, u16 row, u16 length)
{
    start_writing(PLANE_A + row * ROW_BYTES + column * 2);
    while (length--)
        VDP_DATA = 0;
}

void draw_block(u16 column, u16 row, u16 picture)
{
    u16 tile = FIRST_PICTURE_TILE + picture * 4;
    u32 command = COMMAND(VRAM_WRITE, PLANE_B) + ((u32)((row & 15) << 8 | (column & 31) << 2) << 16);
    VDP_COMMAND = command;
    VDP_DATA = tile;
    VDP_DATA = tile + 2;
    VDP_COMMAND = command + (ROW_BYTES << 16);
    VDP_DATA = tile + 1;
    VDP_DATA = tile + 3;
}

void scroll_blocks(s16 x, s16 y)
{
    start_writing(H_SCROLL + 2);
    VDP_DATA = -x;
    VDP_COMMAND = COMMAND(VSRAM_WRITE, 2);
    VDP_DATA = y;
}

void add_sprite(s16 x, s16 y, u16 picture)
{
    if (x <= -16 || x >= 320 || y <= -16 || y >= 224 || sprite_count == MOST_SPRITES)
        return;
    Sprite *sprite = &sprite_buffer[sprite_count++];
    sprite->y = y + SPRITE_ORIGIN;
    sprite->size_and_link = TWO_BY_TWO_CELLS | sprite_count;
    sprite->tile = FIRST_PICTURE_TILE + picture * 4;
    sprite->x = x + SPRITE_ORIGIN;
}

void send_sprites(void)
{
    /* The VDP always shows the first sprite, so an empty list is one sprite above the screen. */
    if (sprite_count == 0)
        sprite_buffer[sprite_count++].y = 0;
    sprite_buffer[sprite_count - 1].size_and_link = TWO_BY_TWO_CELLS;
    set_up_dma(sprite_count * 4, (u32)sprite_buffer >> 1 & 0x7FFFFF);
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, SPRITES);
    sprite_count = 0;
}
