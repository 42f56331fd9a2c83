/* Recursion that reaches a large array, or stops short of it. */
#include "harness.h"

static volatile u8 map[0xF000];

static void __attribute__((noinline)) descend(u16 depth)
{ if (depth) descend(depth - 1); map[1] = 0; } /* HERE */

void subject(void)
{
    map[0] = 1;
    descend(BROKEN ? 1000 : 100);
}
