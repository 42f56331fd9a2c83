/* Thirty rows on any console, or only on a PAL one. */
#include "harness.h"

void subject(void)
{
    VDP_CONTROL = 0x8100 | MODE_2 | DISPLAY | (BROKEN || VDP_CONTROL & PAL ? V30 : 0); /* HERE */
}
