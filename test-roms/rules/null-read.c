/* A read of a field through a null pointer, or through a good one. */
#include "harness.h"

static struct Boss { u16 x, y, health; } boss;
static volatile u16 shown;

void subject(void)
{
    struct Boss *volatile pointer = BROKEN ? 0 : &boss;
    shown = pointer->health; /* HERE */
}
