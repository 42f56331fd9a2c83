/* The vertical interrupt, which updates the screen and runs the sound. */
#include "shaft.h"

enum { SOUND_FRAMES = 20, TONE_0 = 0x80, VOLUME_0 = 0x90, MUTE = 15 };

volatile u32 frames_shown;
s16 scroll_y;
static volatile bool is_picture_ready;
static volatile u8 playing, sound_frames;

static void run_sound(void)
{
    if (playing != SILENCE && --sound_frames == 0)
        play_sound(playing == ALARM ? ALARM : SILENCE);
    PSG = TONE_0;
    PSG = 8 + (sound_frames >> 1);
    PSG = VOLUME_0 | (playing == SILENCE ? MUTE : 6);
}

INTERRUPT void on_frame(void)
{
    frames_shown++;
    run_sound();
    if (is_picture_ready) {
        send_sprites();
        scroll_blocks(0, scroll_y);
        is_picture_ready = false;
    }
}

void wait_for_frame(void)
{
    is_picture_ready = true;
    while (is_picture_ready) {}
}

void play_sound(enum Sound sound)
{
    sound_frames = SOUND_FRAMES;
    playing = sound;
}

void wait_for_silence(void)
{
    while (playing != SILENCE) {}
}
