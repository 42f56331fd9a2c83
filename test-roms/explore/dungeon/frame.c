/* Paces the game by the vertical interrupt. */
#include "dungeon.h"

volatile u16 frame_count;
static volatile bool has_frame_ended;

INTERRUPT void on_frame(void)
{
    frame_count++;
    has_frame_ended = true;
}

void wait_for_frame(void)
{
    has_frame_ended = false;
    while (!has_frame_ended) {}
}
