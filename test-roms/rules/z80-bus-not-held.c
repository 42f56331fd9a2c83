/* A write to the Z80's RAM without its bus, or with it. */
#include "harness.h"

void subject(void)
{
    if (!BROKEN)
        take_z80_bus();
    Z80_RAM(0) = 0x76; /* HERE */
}
