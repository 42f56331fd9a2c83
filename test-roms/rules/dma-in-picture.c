/* More DMA than a blanking period holds, or just less, while a picture is on show. */
#include "harness.h"

void subject(void)
{
    write_word(CRAM_WRITE, 2, 0x0EEE);
    write_word(VRAM_WRITE, 0, 0x1111);
    set_register(1, MODE_2 | DISPLAY);
    set_up_dma(BROKEN ? 3900 : 3600, 0);
    for (u16 frame = 0; frame < 12; frame++)
        wait_for_blanking();
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, 0x2000); /* HERE */
}
