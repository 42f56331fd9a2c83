/* The VDP is used after the wrong word is written to the TMSS register, or the right one. */
#include "harness.h"

void subject(void)
{
    if (BYTE_AT(0xA10001) & 15)
        LONG_AT(0xA14000) = BROKEN ? 0x73656761 : 0x53454741;
    (void)VDP_CONTROL; /* HERE */
}
