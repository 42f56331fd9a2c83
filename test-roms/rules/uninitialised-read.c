/* Unwritten RAM is copied and partly overwritten. The branch takes a bit that was not, or one that was. */
#include "harness.h"

static volatile u32 copy;

void subject(void)
{
    copy = LONG_AT(0xFF8000);
    copy = (copy | 1) << 4;
    if (copy & (BROKEN ? 0x20 : 0x10)) /* HERE */
        reset_video();
}
