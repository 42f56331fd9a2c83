/* The pictures, and the sprites that show them. All is written to the VDP during blanking. */
#include "game.h"

#define DATA_PORT (*(volatile uint16_t *)0xC00000)
#define CONTROL_PORT (*(volatile uint16_t *)0xC00004)

enum { BLANKING = 8, PLANE = 0xC000, SPRITES = 0xF800, SEA_ROWS = 5 };
enum { TO_VRAM = 0x4000, TO_CRAM = 0xC000 };
enum { PICTURE_TURTLE = 1, PICTURE_CRAB, PICTURE_GULL, PICTURE_SHELL, PICTURE_SEA, PICTURE_END };

/* Eight rows of eight colours each, drawn at twice their size. */
static const uint32_t pictures[PICTURE_END][8] = {
    {0},
    {0x02000200, 0x00333000, 0x03232322, 0x23323321, 0x03232322, 0x00333000, 0x02000200, 0},
    {0x44000044, 0x40100104, 0x04444440, 0x04444440, 0x44444444, 0x04400440, 0x40000004, 0},
    {0x00000055, 0x00000555, 0x05505550, 0x61555500, 0x05555555, 0x00055500, 0x00005550, 0},
    {0, 0x00777700, 0x07575770, 0x07575770, 0x00775700, 0x00077000, 0x00777700, 0},
    {0x88888888, 0x88998888, 0x89889888, 0x88888888, 0x88888888, 0x88888899, 0x98888988, 0x88888888},
};

/* Blue, green, red. The first is the sand. */
static const uint16_t colours[] = {0x8CE, 0x000, 0x2A2, 0x262, 0x22E, 0xEEE, 0x08E, 0xA6E, 0xC60, 0xEC8};

static uint16_t sprite_count;

static void seek(uint16_t memory, uint16_t address)
{
    CONTROL_PORT = memory | (address & 0x3FFF);
    CONTROL_PORT = address >> 14;
}

/* A sprite's tiles go down its left half and then down its right. */
static void load_picture(const uint32_t *rows)
{
    for (int shift = 16; shift >= 0; shift -= 16) {
        for (int line = 0; line < 16; line++) {
            uint16_t four = rows[line / 2] >> shift;
            uint16_t left = (four & 0xF000) | (four >> 4 & 0xF0), right = (four & 0xF0) << 8 | (four & 0xF) << 4;
            DATA_PORT = left | left >> 4;
            DATA_PORT = right | right >> 4;
        }
    }
}

void start_video(void)
{
    static const uint16_t settings[] = {0x8004, 0x8104, 0x8230, 0x8406, 0x857C, 0x8700, 0x8B00, 0x8C81, 0x8D3F, 0x8F02, 0x9001, 0x9100, 0x9200};
    for (unsigned i = 0; i < sizeof settings / sizeof *settings; i++) {
        CONTROL_PORT = settings[i];
    }
    seek(TO_VRAM, 0);
    for (int picture = 0; picture < PICTURE_END; picture++) {
        load_picture(pictures[picture]);
    }
    seek(TO_VRAM, PLANE);
    for (int cell = 0; cell < 0x2000; cell++) {
        DATA_PORT = cell < 64 * SEA_ROWS ? 4 * PICTURE_SEA + 2 * (cell & 1) + (cell >> 6 & 1) : 0;
    }
    seek(TO_CRAM, 0);
    for (unsigned i = 0; i < sizeof colours / sizeof *colours; i++) {
        DATA_PORT = colours[i];
    }
    CONTROL_PORT = 0x8144;
}

static void draw_sprite(int picture, int16_t x, int16_t y)
{
    DATA_PORT = 128 + y;
    DATA_PORT = 0x500 | ++sprite_count;
    DATA_PORT = 4 * picture;
    DATA_PORT = 128 + x;
}

static void wait_for_vblank(void)
{
    while (CONTROL_PORT & BLANKING) {
    }
    while (!(CONTROL_PORT & BLANKING)) {
    }
}

void show_frame(void)
{
    wait_for_vblank();
    seek(TO_VRAM, SPRITES);
    sprite_count = 0;
    if (game_state != STATE_TITLE) {
        if (!(player.blink_timer & 4)) {
            draw_sprite(PICTURE_TURTLE, PIXELS(player.pos.x), PIXELS(player.pos.y));
        }
        for (const Enemy *enemy = enemies; enemy < enemies + MOST_ENEMIES; enemy++) {
            if (enemy->active) {
                draw_sprite(PICTURE_CRAB + enemy->kind, PIXELS(enemy->pos.x), PIXELS(enemy->pos.y));
            }
        }
        for (int i = 0; i < SHELL_COUNT; i++) {
            draw_sprite(PICTURE_SHELL, shell_x[i], shell_y[i]);
        }
    }
    /* An empty sprite above the picture ends the list. */
    for (int word = 0; word < 4; word++) {
        DATA_PORT = 0;
    }
}
