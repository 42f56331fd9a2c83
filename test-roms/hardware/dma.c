/* The three kinds of DMA: what they write, and how fast. */
#include "harness.h"

enum { FILL = 0x800000, VRAM_COPY = 0xC00000 };

static const u16 words[] = {0x1122, 0x3344, 0x0566, 0x0788};

/* The word that starts a DMA from the bus must come from RAM. */
static volatile u32 command;

static void start(u16 code, u16 address)
{
    command = COMMAND(code, address);
    __asm__ volatile("move.l %0, 0xC00004" : : "m"(command) : "memory");
}

static void transfer(u16 code, u16 address, u32 source, u16 length)
{
    set_up_dma(length, source >> 1 & 0x7FFFFF);
    start(code | DMA, address);
}

static void finish(void)
{
    while (VDP_CONTROL & DMA_BUSY) {}
}

static void check_transfers(void)
{
    transfer(VRAM_WRITE, 0x1000, (u32)words, 3);
    expect("to vram", read_word(VRAM_READ, 0x1004), 0x0566);
    expect("and no further", read_word(VRAM_READ, 0x1006), 0);
    set_register(19, 1);
    start(VSRAM_WRITE | DMA, 4);
    expect("the source counts on", read_word(VSRAM_READ, 4) & 0x3FF, 0x388);
    transfer(CRAM_WRITE, 0x7E, (u32)words, 2);
    expect("cram wraps", read_word(CRAM_READ, 0) & 0xEEE, 0x244);
    /* Past the end of its 128 KiB come RAM's first words again, not the vector table. */
    WORD_AT(0xFF0000 + 0x4000) = 0xBEEF;
    transfer(VRAM_WRITE, 0x2000, 0xFFFFFE, 0x2002);
    expect("the source wraps at 128k", read_word(VRAM_READ, 0x6002), 0xBEEF);

    set_register(1, MODE_2 & ~0x10);
    transfer(VRAM_WRITE, 0x1100, (u32)words, 1);
    set_register(1, MODE_2);
    expect("none unless enabled", read_word(VRAM_READ, 0x1100), 0);
}

static void check_fill_and_copy(void)
{
    set_register(15, 1);
    set_up_dma(3, FILL);
    write_word(VRAM_WRITE | DMA, 0x1200, 0xAB12);
    finish();
    expect("a fill repeats the high byte", (u32)read_word(VRAM_READ, 0x1200) << 16 | read_word(VRAM_READ, 0x1202), 0xAB12ABAB);
    set_up_dma(4, VRAM_COPY | 0x1000);
    start(COPY, 0x1300);
    finish();
    expect("a copy", (u32)read_word(VRAM_READ, 0x1300) << 16 | read_word(VRAM_READ, 0x1302), 0x11223344);
    set_register(15, 2);
}

/* The lines that it takes, with the display as it is. */
static u16 lines_for(u16 code, u32 source_registers, u16 length)
{
    set_up_dma(length, source_registers);
    command = COMMAND(code, 0);
    wait_for_line(TOP_LINE);
    VDP_COMMAND = command;
    if (source_registers == FILL)
        VDP_DATA = 0;
    while (VDP_CONTROL & DMA_BUSY) {}
    return V_COUNTER - TOP_LINE;
}

static void check_rates(void)
{
    u32 ram = 0xFF0000 >> 1;
    /* The manual's 205 and 167 bytes would end each of these a line sooner. */
    expect("204 bytes a line in h40", lines_for(VRAM_WRITE | DMA, ram, 102 * 210), 210);
    expect("198 words to vsram", lines_for(VSRAM_WRITE | DMA, ram, 198 * 200), 200);
    expect("a fill has every slot", lines_for(VRAM_WRITE | DMA, FILL, 204 * 200), 200);
    expect("a copy needs two", lines_for(COPY, VRAM_COPY, 102 * 200), 200);
    set_register(12, H32);
    expect("166 bytes a line in h32", lines_for(VRAM_WRITE | DMA, ram, 83 * 210), 210);
    set_register(1, MODE_2 | DISPLAY);
    expect_between("16 while drawing", lines_for(VRAM_WRITE | DMA, ram, 8 * 200), 199, 200);
    set_register(12, H40);
    expect_between("and 18 in h40", lines_for(VRAM_WRITE | DMA, ram, 9 * 200), 199, 200);
}

int main(void)
{
    reset_video();
    check_transfers();
    check_fill_and_copy();
    check_rates();
    return report();
}
