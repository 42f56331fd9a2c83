/* An interrupt whose handler uses the VDP comes inside a command, or after it. */
#include "harness.h"

INTERRUPT void on_frame(void)
{
    VDP_CONTROL = 0x8700; /* HERE */
}

void subject(void)
{
    set_register(1, MODE_2 | FRAME_INTERRUPT);
    VDP_CONTROL = 0x4000;
    if (!BROKEN)
        VDP_CONTROL = 0;
    __asm__ volatile("stop #0x2500");
}
