/* An instruction of the 68020, or its two steps on a 68000. */
#include "harness.h"

void subject(void)
{
#if BROKEN
    __asm__ volatile(".word 0x49C0" : : : "d0"); /* HERE */
#else
    __asm__ volatile("ext.w %%d0\next.l %%d0" : : : "d0");
#endif
}
