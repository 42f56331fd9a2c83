/* What every test ROM shares: the hardware's addresses, and reporting. */
#pragma once

#include <stdbool.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;

#define BYTE_AT(address) (*(volatile u8 *)(address))
#define WORD_AT(address) (*(volatile u16 *)(address))
#define LONG_AT(address) (*(volatile u32 *)(address))

#define VDP_DATA WORD_AT(0xC00000)
#define VDP_CONTROL WORD_AT(0xC00004)
#define VDP_COMMAND LONG_AT(0xC00004)
#define HV_COUNTER WORD_AT(0xC00008)
#define V_COUNTER BYTE_AT(0xC00008)
#define PSG BYTE_AT(0xC00011)
#define Z80_RAM(offset) BYTE_AT(0xA00000 + (offset))
#define FM_PORT(number) BYTE_AT(0xA04000 + (number))
#define Z80_BUS_REQUEST WORD_AT(0xA11100)
#define Z80_RESET WORD_AT(0xA11200)

#define INTERRUPT __attribute__((interrupt))
#define SET_INTERRUPT_MASK(level) __asm__ volatile("move.w %0, %%sr" : : "i"(0x2000 | (level) << 8) : "memory")

enum Code { VRAM_READ = 0, VRAM_WRITE = 1, CRAM_WRITE = 3, VSRAM_READ = 4, VSRAM_WRITE = 5, CRAM_READ = 8, DMA = 0x20, COPY = 0x30 };
enum Status { PAL = 1, DMA_BUSY = 2, H_BLANK = 4, V_BLANK = 8, ODD_FIELD = 0x10, COLLISION = 0x20, OVERFLOW = 0x40, FRAME_PENDING = 0x80, FIFO_FULL = 0x100, FIFO_EMPTY = 0x200 };
enum Mode { MODE_1 = 0x04, LINE_INTERRUPT = 0x10, MODE_2 = 0x14, V30 = 0x08, FRAME_INTERRUPT = 0x20, DISPLAY = 0x40, H40 = 0x81, H32 = 0 };
enum Table { PLANE_A = 0xC000, WINDOW = 0xD000, PLANE_B = 0xE000, SPRITES = 0xF000, H_SCROLL = 0xFC00 };

/* The first line whose number the V counter shows only once in a PAL frame. */
enum { TOP_LINE = 3 };

#define COMMAND(code, address) \
    ((u32)((code) & 3) << 30 | (u32)((address) & 0x3FFF) << 16 | ((code) & 0x3C) << 2 | (address) >> 14)

static inline void set_register(u16 number, u8 value) { VDP_CONTROL = 0x8000 | number << 8 | value; }

/* Sets every register, with the display off, and clears the three memories. */
void reset_video(void);
void wait_for_line(u8 line);
/* Returns as vertical blanking starts. The display must be on. */
void wait_for_blanking(void);
void write_word(u16 code, u16 address, u16 value);
u16 read_word(u16 code, u16 address);
/* Sets the length and source registers. The next command with DMA in its code starts it. */
void set_up_dma(u16 length, u32 source_registers);
void take_z80_bus(void);
/* Loads a program at 0 and lets the Z80 run it. */
void start_z80(const u8 *program, u16 length);

void expect_between(const char *name, u32 actual, u32 lowest, u32 highest);
void expect(const char *name, u32 actual, u32 expected);
/* Shows the results, sets `verdict`, and logs PASS or FAIL. */
int report(void);
void log_line(const char *text);
