/* What a game can read back of sprites: the collision and overflow flags. */
#include "harness.h"

enum { SOLID = 1, EMPTY = 0x20, TOP = 128 + 50, LEFT = 128 };

static void place(u16 number, u16 y, u16 x, u16 size, u16 pattern, u16 link)
{
    write_word(VRAM_WRITE, SPRITES + (number << 3), y);
    VDP_DATA = size << 8 | link;
    VDP_DATA = pattern;
    VDP_DATA = x;
}

static u16 flags_after_a_frame(void)
{
    wait_for_blanking();
    wait_for_line(0xF0);
    (void)VDP_CONTROL;
    wait_for_line(200);
    return VDP_CONTROL & (COLLISION | OVERFLOW);
}

static u16 flags_for_pair(u16 x, u16 y, u16 pattern)
{
    place(0, TOP, LEFT + 20, 0, SOLID, 1);
    place(1, TOP + y, LEFT + 20 + x, 0, pattern, 0);
    return flags_after_a_frame();
}

static u16 flags_for_row(u16 count, u16 size)
{
    for (u16 number = 0; number < count; number++)
        place(number, TOP, LEFT + 8, size, EMPTY, number + 1 < count ? number + 1 : 0);
    return flags_after_a_frame();
}

int main(void)
{
    reset_video();
    VDP_COMMAND = COMMAND(VRAM_WRITE, 32 * SOLID);
    for (u16 word = 0; word < 16; word++)
        VDP_DATA = 0x1111;
    set_register(1, MODE_2 | DISPLAY);

    expect("one shared pixel collides", flags_for_pair(7, 7, SOLID), COLLISION);
    expect("reading clears the flag", VDP_CONTROL & COLLISION, 0);
    expect("side by side does not", flags_for_pair(8, 0, SOLID), 0);
    expect("nor one above the other", flags_for_pair(0, 8, SOLID), 0);
    expect("nor transparent pixels", flags_for_pair(0, 0, EMPTY), 0);

    place(0, TOP, LEFT, 0, EMPTY, 1);
    place(1, TOP, 0, 0, EMPTY, 2);
    place(2, TOP, LEFT + 20, 0, SOLID, 3);
    place(3, TOP, LEFT + 20, 0, SOLID, 0);
    expect("masked sprites do not collide", flags_after_a_frame(), 0);

    /* The new table has the X and the pattern; Y and the links stay in the cache. */
    (void)flags_for_pair(8, 0, SOLID);
    for (u16 number = 0; number < 2; number++) {
        write_word(VRAM_WRITE, 0xB004 + (number << 3), SOLID);
        VDP_DATA = LEFT;
    }
    set_register(5, 0xB000 >> 9);
    expect("the cache outlives a move", flags_after_a_frame(), COLLISION);
    set_register(5, SPRITES >> 9);

    expect("twenty fit in h40", flags_for_row(20, 0), 0);
    expect("but not 21", flags_for_row(21, 0), OVERFLOW);
    expect("40 cells fit", flags_for_row(10, 0xC), 0);
    expect("44 cells do not", flags_for_row(11, 0xC), OVERFLOW);
    set_register(12, H32);
    expect("sixteen fit in h32", flags_for_row(16, 0), 0);
    expect("but not 17", flags_for_row(17, 0), OVERFLOW);
    return report();
}
