/* A loop that takes one element too many, or the right number. */
#include "harness.h"

enum { PLAYERS = 40 };
static volatile u16 scores[PLAYERS];

void subject(void)
{
    for (volatile u16 number = 0; BROKEN ? number <= PLAYERS : number < PLAYERS; number++)
        scores[number] = number; /* HERE */
}
