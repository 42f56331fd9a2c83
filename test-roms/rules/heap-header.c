/* Filling a block and a word more, or just the block. */
#include "engine.h"

void subject(void)
{
    start_engine();
    u8 *map = MEM_alloc(40);
    MEM_fill(map, 0x11, BROKEN ? 42 : 40); /* HERE */
}
