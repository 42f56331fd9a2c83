/* An address that nothing answers, or open bus just below it. */
#include "harness.h"

void subject(void)
{
    (void)WORD_AT(BROKEN ? 0x800000 : 0x7FFFFE); /* HERE */
}
