/* More DMA than a blanking period holds, or just less. */
#include "harness.h"

void subject(void)
{
    set_register(1, MODE_2 | DISPLAY);
    set_up_dma(BROKEN ? 3900 : 3600, 0);
    wait_for_blanking();
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, 0); /* HERE */
}
