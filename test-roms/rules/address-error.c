/* A word at an odd address, or an even one. */
#include "harness.h"

static u16 words[2];

void subject(void)
{
    volatile u32 address = (u32)words + (BROKEN ? 1 : 2);
    WORD_AT(address) = 1; /* HERE */
}
