/* The main loop sleeps until the vertical interrupt, and then updates the screen itself. */
#include "hotel.h"

INTERRUPT void on_frame(void) {}

void show_frame(void)
{
    __asm__ volatile("stop #0x2500" : : : "memory");
    SET_INTERRUPT_MASK(7);
    send_sprites();
    scroll_blocks(camera_x, camera_y);
}
