/* A data port write after a read command, or a write command. */
#include "harness.h"

void subject(void)
{
    VDP_COMMAND = COMMAND(BROKEN ? VRAM_READ : VRAM_WRITE, 0);
    VDP_DATA = 1; /* HERE */
}
