/* A divisor of 0, or of 1. */
#include "harness.h"

void subject(void)
{
    u32 value = 100;
    __asm__ volatile("divu %1, %0" : "+d"(value) : "d"(BROKEN ? 0 : 1)); /* HERE */
}
