/* A six-button pad in port 1. Hold Left, A, C and Y from power-on. */
#include "harness.h"

#define DATA BYTE_AT(0xA10003)
#define DIRECTION BYTE_AT(0xA10009)

enum { TH = 0x40 };

/* A pressed button reads as 0. */
static u8 pressed_with(u8 select)
{
    DATA = select;
    __asm__ volatile("nop\nnop\nnop\nnop");
    return ~DATA & 0x3F;
}

static void wait_lines(u8 count)
{
    wait_for_line(TOP_LINE);
    wait_for_line(TOP_LINE + count);
}

int main(void)
{
    u8 steps[8];
    reset_video();
    DATA = TH;
    DIRECTION = TH;
    expect("the direction reads back", DIRECTION, TH);
    wait_lines(100);
    for (u16 step = 0; step < 8; step++)
        steps[step] = pressed_with(step & 1 ? 0 : TH);
    DATA = TH;
    expect("high gives c b and the cross", steps[0], 0x24);
    expect("low gives start and a", steps[1], 0x1C);
    expect("the third low names the pad", steps[5], 0x1F);
    expect("then come mode x y and z", steps[6], 0x22);
    expect("then all four lines are high", steps[7], 0x10);

    wait_lines(100);
    (void)pressed_with(0), (void)pressed_with(TH), (void)pressed_with(0), (void)pressed_with(TH);
    /* 40 lines are 2.5 ms. */
    wait_for_line(V_COUNTER + 40);
    expect("the pad forgets its count", pressed_with(0), 0x1C);
    return report();
}
