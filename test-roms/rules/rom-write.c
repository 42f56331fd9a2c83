/* A write through a null pointer, or a good one. */
#include "harness.h"

static u16 score;

void subject(void)
{
    volatile u16 *volatile pointer = BROKEN ? 0 : &score;
    *pointer = 1; /* HERE */
}
