/* Save RAM is used. The Makefile declares it in the clean twin only. */
#include "harness.h"

void subject(void)
{
    BYTE_AT(0x200001) = 1; /* HERE */
}
