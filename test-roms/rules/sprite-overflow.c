/* 21 sprites on a line, or 20. */
#include "harness.h"

void subject(void)
{
    u16 count = BROKEN ? 21 : 20;
    VDP_COMMAND = COMMAND(VRAM_WRITE, SPRITES);
    for (u16 word = 0; word < count << 2; word++) {
        u16 next = (word >> 2) + 1, value = (word & 3) != 1 ? 200 : next < count ? next : 0;
        VDP_DATA = value; /* HERE */
    }
    set_register(1, MODE_2 | DISPLAY);
}
