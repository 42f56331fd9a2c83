/* The main loop: a title, the beach, and a pause once the turtle is caught. */
#include "game.h"

uint8_t game_state;

/* The select line chooses which half of the buttons the pad gives. */
static uint8_t read_pad(void)
{
    volatile uint8_t *const port = (volatile uint8_t *)0xA10003;
    port[6] = 0x40;
    *port = 0x40;
    __asm__ volatile("nop\n\tnop");
    uint8_t directions = *port & 0x0F;
    *port = 0;
    __asm__ volatile("nop\n\tnop");
    return ~(directions | (*port & 0x30) << 2);
}

int main(void)
{
    start_video();
    for (;;) {
        uint8_t pad = read_pad();
        switch (game_state) {
        case STATE_TITLE:
        case STATE_CAUGHT:
            if (pad & PAD_START) {
                start_beach();
                game_state = STATE_PLAY;
            }
            break;
        case STATE_PLAY:
            play_beach(pad);
            if (player.health == 0) {
                game_state = STATE_CAUGHT;
            }
            break;
        }
        show_frame();
    }
}
