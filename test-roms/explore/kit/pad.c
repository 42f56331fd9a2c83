/* Reads three buttons and the directions from the first port. */
#include "kit.h"

#define PAD_DATA BYTE_AT(0xA10003)
#define PAD_CONTROL BYTE_AT(0xA10009)
enum { TH = 0x40 };

u8 buttons_held, buttons_pressed;

static u8 read_pins(u8 select)
{
    PAD_DATA = select;
    /* The pad's multiplexer needs a moment to settle. */
    __asm__ volatile("nop; nop");
    return PAD_DATA;
}

void read_pad(void)
{
    PAD_CONTROL = TH;
    u8 directions_b_and_c = read_pins(TH) & 0x3F;
    u8 a_and_start = (read_pins(0) & 0x30) << 2;
    u8 buttons = ~(directions_b_and_c | a_and_start);
    buttons_pressed = buttons & ~buttons_held;
    buttons_held = buttons;
}
