/* Eight still scenes of noise, which between them use every way of drawing. Each press of A shows
   the next. A game cannot read its picture back, so the test compares pictures. */
#include "harness.h"

static const struct Scene { u8 mode_1, mode_3, mode_4, plane_size, window_x, window_y, window_table; } scenes[] = {
    {MODE_1, 0x00, H40, 0x01, 0x00, 0x00, WINDOW >> 10},
    {MODE_1, 0x03, H40 | 0x08, 0x11, 0x8C, 0x05, WINDOW >> 10 | 2}, /* H40 ignores that bit */
    {MODE_1, 0x02, H32, 0x03, 0x05, 0x98, WINDOW >> 10 | 2},
    {MODE_1, 0x07, H40, 0x30, 0x00, 0x00, WINDOW >> 10},
    {MODE_1, 0x07, H32 | 0x08, 0x10, 0x00, 0x00, WINDOW >> 10},
    {MODE_1, 0x01, H40, 0x13, 0x06, 0x00, WINDOW >> 10},
    {MODE_1 | 0x20, 0x03, H40, 0x02, 0x00, 0x00, WINDOW >> 10},
    {MODE_1, 0x00, H40 | 0x06, 0x01, 0x90, 0x03, WINDOW >> 10},
};

static u32 seed;

static u16 noise(void)
{
    seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
    return seed >> 8;
}

/* Two patterns in three are empty, so that every layer shows somewhere. */
static void fill_memories(void)
{
    VDP_COMMAND = COMMAND(VRAM_WRITE, 0);
    for (u16 pattern = 0; pattern < 128; pattern++) {
        u16 mask = (noise() & 0xFF) < 85 ? 0xFFFF : pattern & 1 ? 0xF000 : 0;
        for (u16 word = 0; word < 16; word++)
            VDP_DATA = noise() & mask;
    }
    VDP_COMMAND = COMMAND(VRAM_WRITE, PLANE_A);
    for (u16 word = 0; word < 0x2000; word++)
        VDP_DATA = noise() & 0xF83F;
    VDP_COMMAND = COMMAND(VRAM_WRITE, H_SCROLL);
    for (u16 word = 0; word < 448; word++)
        VDP_DATA = noise();
    VDP_COMMAND = COMMAND(CRAM_WRITE, 0);
    for (u16 word = 0; word < 64; word++)
        VDP_DATA = noise();
    VDP_COMMAND = COMMAND(VSRAM_WRITE, 0);
    for (u16 word = 0; word < 40; word++)
        VDP_DATA = noise() & 0x3FF;
}

/* A crowd near the top passes a line's limits, and some sprites at X = 0 mask the rest. */
static void place_sprites(u16 doubling)
{
    VDP_COMMAND = COMMAND(VRAM_WRITE, SPRITES);
    for (u16 number = 0; number < 80; number++) {
        VDP_DATA = (112 + (noise() & (number & 1 ? 0xFF : 0x1F))) << doubling;
        VDP_DATA = (noise() & 0xF00) | (number < 79 ? number + 1 : 0);
        VDP_DATA = noise() & 0xF82F;
        VDP_DATA = number == 41 || number == 55 ? 0 : 100 + (noise() & 0xFF) + (noise() & 0x7F);
    }
}

static bool a_is_pressed(void)
{
    wait_for_blanking();
    return !(BYTE_AT(0xA10003) & 0x10);
}

int main(void)
{
    reset_video();
    seed = 0x4D454741;
    BYTE_AT(0xA10009) = 0x40;
    BYTE_AT(0xA10003) = 0;
    for (const struct Scene *scene = scenes; scene < scenes + sizeof scenes / sizeof *scenes; scene++) {
        set_register(1, MODE_2);
        set_register(0, scene->mode_1);
        set_register(3, scene->window_table);
        set_register(7, noise() & 0x3F);
        set_register(11, scene->mode_3);
        set_register(12, scene->mode_4);
        set_register(16, scene->plane_size);
        set_register(17, scene->window_x);
        set_register(18, scene->window_y);
        fill_memories();
        place_sprites(scene->mode_4 >> 2 & 1);
        set_register(1, MODE_2 | DISPLAY);
        while (a_is_pressed()) {}
        while (!a_is_pressed()) {}
    }
    return 0;
}
