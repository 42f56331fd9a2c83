/* A Z80 that reads ROM runs on during a DMA, or is held. */
#include "harness.h"

void subject(void)
{
    static const u8 program[] = {0x3A, 0x00, 0x80, 0x18, 0xFB}; /* ld a, (0x8000); jr */
    start_z80(program, sizeof program);
    if (!BROKEN)
        take_z80_bus();
    set_up_dma(100, 0);
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, 0);
}
