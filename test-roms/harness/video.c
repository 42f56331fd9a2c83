/* Small routines for the VDP and the Z80. */
#include "harness.h"

void reset_video(void)
{
    static const u8 registers[] = {
        MODE_1, MODE_2, PLANE_A >> 10, WINDOW >> 10, PLANE_B >> 13, SPRITES >> 9, 0, 0, 0, 0, 0xFF, 0,
        H40, H_SCROLL >> 10, 0, 2, 0x01, 0, 0, 0, 0, 0, 0, 0x80,
    };
    while (VDP_CONTROL & DMA_BUSY) {}
    for (u16 number = 0; number < sizeof registers; number++)
        set_register(number, registers[number]);
    VDP_COMMAND = COMMAND(VRAM_WRITE, 0);
    for (u16 left = 0x4000; left; left--)
        LONG_AT(0xC00000) = 0;
    for (u16 address = 0; address < 128; address += 2) {
        write_word(CRAM_WRITE, address, 0);
        write_word(VSRAM_WRITE, address < 80 ? address : 0, 0);
    }
}

void wait_for_line(u8 line)
{
    while (V_COUNTER == line) {}
    while (V_COUNTER != line) {}
}

void wait_for_blanking(void)
{
    while (VDP_CONTROL & V_BLANK) {}
    while (!(VDP_CONTROL & V_BLANK)) {}
}

void write_word(u16 code, u16 address, u16 value)
{
    VDP_COMMAND = COMMAND(code, address);
    VDP_DATA = value;
}

u16 read_word(u16 code, u16 address)
{
    VDP_COMMAND = COMMAND(code, address);
    return VDP_DATA;
}

void set_up_dma(u16 length, u32 source_registers)
{
    set_register(19, length);
    set_register(20, length >> 8);
    set_register(21, source_registers);
    set_register(22, source_registers >> 8);
    set_register(23, source_registers >> 16);
}

void take_z80_bus(void)
{
    Z80_BUS_REQUEST = 0x100;
    Z80_RESET = 0x100;
    while (Z80_BUS_REQUEST & 0x100) {}
}

void start_z80(const u8 *program, u16 length)
{
    take_z80_bus();
    for (u16 offset = 0; offset < length; offset++)
        Z80_RAM(offset) = program[offset];
    Z80_RESET = 0;
    /* The YM2612 needs 192 cycles of reset. */
    for (volatile u16 delay = 0; delay < 8; delay++) {}
    Z80_BUS_REQUEST = 0;
    Z80_RESET = 0x100;
}
