/* A DMA that passes 0x20000 by a word, or ends there. */
#include "harness.h"

void subject(void)
{
    set_up_dma(BROKEN ? 9 : 8, 0x1FFF0 >> 1);
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, 0); /* HERE */
}
