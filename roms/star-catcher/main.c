/* The main loop and the vertical interrupt. One tick of the game runs in each frame. */
#include "game.h"

#define PAD_DATA (*(volatile u8 *)0xA10003)
#define PAD_CONTROL (*(volatile u8 *)0xA10009)
enum { PAD_SELECT = 0x40 };

Game game;
static volatile bool waiting;
static volatile u16 busywork;

__attribute__((interrupt_handler)) void vertical_interrupt(void)
{
    if (waiting) {
        upload_frame();
    } else if (game.ticks > 0) {
        game.lag_frames++;
    }
    update_sound();
    waiting = false;
}

static PHASE void wait_for_frame(void)
{
    waiting = true;
    while (waiting) {
    }
}

static PHASE void read_pad(void)
{
    game.pad = ~PAD_DATA & 0x3F;
}

/* About 180,000 cycles: with the rest of the tick, more than one frame and less than two, at 50 Hz
 * and at 60. */
static PHASE void overrun(void)
{
    for (u16 step = 0; step < 4700; step++) {
        busywork = step;
    }
}

int main(void)
{
    PAD_DATA = PAD_SELECT;
    PAD_CONTROL = PAD_SELECT;
    start_sound();
    /* Interrupts go on early, so that none is left pending to start the first tick in mid-frame. */
    __asm__ volatile("move.w #0x2000, %%sr" ::: "memory", "cc");
    start_actors();
    start_video();
    for (;;) {
        draw_sprites();
        draw_scenery();
        wait_for_frame();
        read_pad();
        steer_player();
        move_actors();
        collide();
        if (game.pad & PAD_B) {
            overrun();
        }
        game.ticks++;
    }
}
