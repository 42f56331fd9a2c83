/* The colours on show, their backup, and fades between the backup and black. */
#include "engine.h"

enum { COLOURS = 64, FULL = 7 };

static u16 shown_colours[COLOURS], backup_colours[COLOURS];
static u8 colours_changed, fading_in;
static u16 fade_frames, brightness;
u16 fade_frames_left;
u8 fades_in_pause;

static void copy_palettes(u16 *to, u16 palette)
{
    copy_words(to, current_scene->palettes + palette * COLOURS, COLOURS);
}

/* This leaves the backup alone, so a fade overwrites it. */
void show_palettes(u16 palette)
{
    copy_palettes(shown_colours, palette);
    colours_changed = 1;
}

void preload_palettes(u16 palette) { copy_palettes(backup_colours, palette); }

OBSERVED void load_palettes(void)
{
    show_palettes(0);
    preload_palettes(0);
    fade_frames_left = 0;
}

static void set_brightness(u16 level)
{
    /* Two colours at once. Each channel is lowered in its own four bits, the highest of which
     * takes the borrow and then masks a channel that would have gone below zero. */
    enum { LOWEST = 0x01110111, BORROWS = 0x08880888 };
    u32 loss = (FULL - level) * LOWEST, *to = (u32 *)shown_colours;
    for (const u32 *from = (u32 *)backup_colours; from < (u32 *)(backup_colours + COLOURS);) {
        u32 lowered = (*from++ >> 1 | BORROWS) - loss, kept = lowered & BORROWS;
        *to++ = (lowered & (kept - (kept >> 3))) << 1;
    }
    brightness = level;
    colours_changed = 1;
}

void start_fade(u16 in, s16 frames)
{
    fading_in = in, fades_in_pause = PROJECT_FORMAT > 1 && pause_wanted;
    fade_frames = fade_frames_left = clamped(frames, 1, 4000);
    set_brightness(in ? 0 : FULL);
}

void advance_fade(void)
{
    if (!fade_frames_left) return;
    u16 level = whole_quotient(--fade_frames_left * FULL + fade_frames - 1, fade_frames);
    if (fading_in) level = FULL - level;
    if (level != brightness) set_brightness(level);
}

void present_palettes(void)
{
    if (colours_changed) dma(CRAM_WRITE, shown_colours, COLOURS);
    colours_changed = 0;
}
