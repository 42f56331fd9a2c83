/* The VDP's ports and the vertical interrupt. */
#include "engine.h"

enum { DISPLAY_OFF = 0x34, DISPLAY_ON = 0x74, DMA_BUSY = 2 };

u8 display_on, picture_ready;
static volatile u8 waiting;
static u32 loading_cycles;

void dma(u32 command, const void *source, u16 words)
{
    u32 from = (u32)source >> 1;
    VDP_CONTROL = 0x9300 | (words & 255);
    VDP_CONTROL = 0x9400 | words >> 8;
    VDP_CONTROL = 0x9500 | (from & 255);
    VDP_CONTROL = 0x9600 | (u16)from >> 8;
    VDP_CONTROL = 0x9700 | (from >> 16 & 127);
    /* The word that starts a transfer must come from RAM, or some consoles lock up. */
    volatile u16 last = command | 0x80;
    VDP_CONTROL = command >> 16;
    __asm__ volatile("move.w %0, 0xC00004" : : "m"(last) : "memory");
}

/* A transfer's source wraps within its 128 KiB, so one that would cross is made as two. */
void load_vram(u16 address, const void *source, u16 words)
{
    u32 room = (0x20000 - ((u32)source & 0x1FFFF)) / 2;
    u16 first = words > room ? room : words;
    sound_before_transfers();
    if (first) dma(VRAM_WRITE(address), source, first);
    if (words > first)
        dma(VRAM_WRITE(address + first * 2), (const u16 *)source + first, words - first);
    sound_after_transfers();
}

/* The data word that starts a fill takes the first two bytes, and the fill goes on from there. */
void clear_vram(u16 address, u16 bytes)
{
    VDP_CONTROL = INCREMENT | 1;
    VDP_CONTROL = 0x9300 | ((bytes - 1) & 255);
    VDP_CONTROL = 0x9400 | (u16)(bytes - 1) >> 8;
    VDP_CONTROL = 0x9780;
    VDP_COMMAND = VRAM_WRITE(address) | 0x80;
    VDP_DATA = 0;
    while (VDP_CONTROL & DMA_BUSY) {
    }
    VDP_CONTROL = INCREMENT | 2;
}

void blank_display(void)
{
    VDP_CONTROL = MODE_2 | DISPLAY_OFF;
    VDP_COMMAND = CRAM_WRITE;
    VDP_DATA = 0;
    display_on = picture_ready = 0;
}

void set_up_console(void)
{
    static const u8 registers[] = {
        0x04,
        DISPLAY_OFF,
        FOREGROUND >> 10,
        WINDOW >> 10,
        BACKGROUND >> 13,
        SPRITE_TABLE >> 9,
        0,
        0,
        0,
        0,
        255,
        0,
        0x81,
        SCROLL_TABLE >> 10,
        0,
        2,
        0x01,
        0,
        0,
    };
    /* The reset button does not stop a transfer. Reading also ends a half-written command. */
    while (VDP_CONTROL & DMA_BUSY) {
    }
    for (u16 index = 0; index < sizeof registers; index++)
        VDP_CONTROL = 0x8000 | index << 8 | registers[index];
    VDP_COMMAND = CRAM_WRITE;
    for (u16 colour = 0; colour < 64; colour++) VDP_DATA = 0;
    VDP_COMMAND = VSRAM_WRITE;
    for (u16 column = 0; column < 40; column++) VDP_DATA = 0;
    clear_vram(0, 0x8000);
    clear_vram(0x8000, 0x8000);
    set_up_pads();
    set_up_sprites();
    set_up_sound();
    __asm__ volatile("move.w #0x2000, %%sr" : : : "memory");
}

/* It touches the VDP only while the game waits, so a long frame never shows half done. */
__attribute__((interrupt_handler)) void vertical_interrupt(void)
{
    if (waiting) {
        if (picture_ready) {
            sound_before_transfers();
            present_sprites();
            present_palettes();
            present_planes();
            present_transfers();
            present_cells();
            sound_after_transfers();
            if (!display_on) VDP_CONTROL = MODE_2 | DISPLAY_ON;
            display_on = 1;
            picture_ready = 0;
        }
        read_pads();
        waiting = 0;
    }
#if USES_DIALOGUE
    present_dialogue();
#endif
    advance_sound();
}

#if !USES_DIALOGUE
__attribute__((interrupt_handler)) void line_interrupt(void) {}
#endif

/* From format 2 on, a scene is set up over as many frames as it needs, and none of them lags. The
 * work is counted and not timed, so that it takes the same frames on every console and emulator. */
void plan_loading(u16 cycles)
{
    enum { FRAME_CYCLES = 84000 };
    if (PROJECT_FORMAT == 1 || display_on) return;
    if (loading_cycles + cycles > FRAME_CYCLES) wait_for_frame();
    loading_cycles += cycles;
}

OBSERVED void wait_for_frame(void)
{
    loading_cycles = 0;
    waiting = 1;
    while (waiting) {
    }
}
