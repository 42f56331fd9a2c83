/* A read of a block after it is freed, or before. */
#include "engine.h"

static volatile u16 shown;

void subject(void)
{
    start_engine();
    u16 *scores = MEM_alloc(8);
    scores[1] = 7;
    if (BROKEN) MEM_free(scores);
    shown = scores[1]; /* HERE */
    if (!BROKEN) MEM_free(scores);
}
