/* The two pads. The second, and the buttons beyond the first eight, are read only if a game uses
 * them. */
#include "engine.h"

#define PAD_DATA(port) ((volatile u8 *)0xA10003 + 2 * (port))
#define PAD_CONTROL(port) (*((volatile u8 *)0xA10009 + 2 * (port)))
enum { SELECT = 0x40 };

u16 buttons_held, buttons_pressed, buttons_released;
u16 second_held, second_pressed, second_released;
/* Apart from what the game sees, which a dialogue takes away. */
static u16 last_held[2];

void set_up_pads(void)
{
    for (u16 port = 0; port < 2; port++) *PAD_DATA(port) = SELECT, PAD_CONTROL(port) = SELECT;
}

INLINE u8 read_pad_half(volatile u8 *data, u8 select)
{
    *data = select;
    __asm__ volatile("nop\n nop\n nop\n nop");
    return ~*data;
}

INLINE u16 read_pad(volatile u8 *data)
{
    u16 held = (read_pad_half(data, 0) & 0x30) << 2;
    held |= read_pad_half(data, SELECT) & 0x3F;
    if (!READS_SIX_BUTTONS) return held;
    /* At the third pulse a six-button pad shows all four directions, and then its other buttons. */
    read_pad_half(data, 0), read_pad_half(data, SELECT);
    u16 has_six = (read_pad_half(data, 0) & 15) == 15, more = read_pad_half(data, SELECT) & 15;
    read_pad_half(data, 0), read_pad_half(data, SELECT);
    return has_six ? held | more << 8 : held;
}

void read_pads(void)
{
    u16 held = read_pad(PAD_DATA(0));
    buttons_pressed = held & ~last_held[0], buttons_released = last_held[0] & ~held;
    buttons_held = last_held[0] = held;
    if (!READS_SECOND_PAD) return;
    held = read_pad(PAD_DATA(1));
    second_pressed = held & ~last_held[1], second_released = last_held[1] & ~held;
    second_held = last_held[1] = held;
}
