/* The bank mapper, which this ROM's header asks for. */
#include "harness.h"

#define BANK_OF_SLOT(slot) BYTE_AT(0xA130F1 + 2 * (slot))
#define SLOT(slot) ((slot) << 19)

enum { MARK = 0x12345678, SEGA = 0x53454741 };

static const u32 second_bank[64] __attribute__((used, section(".second_bank"))) = {MARK};

int main(void)
{
    expect("slots start in order", LONG_AT(SLOT(1)), MARK);
    BANK_OF_SLOT(1) = 0;
    expect("a slot shows bank 0", LONG_AT(SLOT(1) + 0x100), SEGA);
    BANK_OF_SLOT(7) = 1;
    expect("the last one shows bank 1", LONG_AT(SLOT(7)), MARK);

    reset_video();
    set_up_dma(2, SLOT(7) >> 1);
    VDP_COMMAND = COMMAND(VRAM_WRITE | DMA, 0);
    expect("dma sees the banks", read_word(VRAM_READ, 2), MARK & 0xFFFF);
    return report();
}
