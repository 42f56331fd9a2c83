/* The last of three sprites links to the second, or ends the list. */
#include "harness.h"

void subject(void)
{
    u16 count = 3;
    VDP_COMMAND = COMMAND(VRAM_WRITE, SPRITES);
    for (u16 word = 0; word < count << 2; word++) {
        u16 next = (word >> 2) + 1, value = (word & 3) != 1 ? 200 : next < count ? next : BROKEN;
        VDP_DATA = value; /* HERE */
    }
    set_register(1, MODE_2 | DISPLAY);
}
