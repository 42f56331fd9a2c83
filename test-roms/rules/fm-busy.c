/* Two writes to the YM2612 in a row, or with a wait between. */
#include "harness.h"

void subject(void)
{
    take_z80_bus();
    FM_PORT(0) = 0x40;
    FM_PORT(1) = 0x7F;
    while (!BROKEN && FM_PORT(0) & 0x80) {}
    FM_PORT(0) = 0x44; /* HERE */
}
