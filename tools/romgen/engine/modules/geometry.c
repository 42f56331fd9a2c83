/* Angles, roots and logarithms. */
#include "../engine.h"

/* In degrees, from -179 to 180, clockwise from the right. */
s16 angle_toward(s32 y, s32 x)
{
    u32 across = magnitude(x), down = magnitude(y);
    while ((across | down) > 0xFFFF) across >>= 1, down >>= 1;
    if (!(across | down)) return 0;
    s16 angle = down <= across ? arctangents[((down << 8) + across / 2) / across]
                               : 90 - arctangents[((across << 8) + down / 2) / down];
    if (x < 0) angle = 180 - angle;
    return y < 0 && angle != 180 ? -angle : angle;
}

/* The root of `number` with `more` pairs of zero bits after it, a bit at a time. */
static u32 whole_root(u32 number, u16 more)
{
    u32 root = 0, rest = 0;
    for (u16 left = 16 + more; left; left--, number <<= 2) {
        rest = rest << 2 | number >> 30, root <<= 1;
        if (rest > 2 * root) rest -= 2 * root + 1, root++;
    }
    return root;
}

fraction square_root(u32 number, u16 is_fraction)
{
    return (s32)number > 0 ? whole_root(number, is_fraction ? 4 : 8) : 0;
}

s32 distance_between(const Actor *a, const Actor *b)
{
    a = located(a), b = located(b);
    u32 across = magnitude(a->world_x - b->world_x), down = magnitude(a->world_y - b->world_y);
    u16 halvings = 0;
    for (; (across | down) > 0x7FFF; halvings++) across >>= 1, down >>= 1;
    return whole_root((u32)(u16)across * (u16)across + (u32)(u16)down * (u16)down, 0) << halvings;
}

/* The logarithm to base 2 gains a bit from each squaring of the number's leading digits. */
fraction natural_logarithm(s32 number, u16 is_fraction)
{
    enum { BITS = 10, LN_2 = 45426 }; /* In 65536ths. */
    if (number <= 0) return 0;
    s16 logarithm = is_fraction ? 30 - 8 : 30;
    for (; number < 1 << 30; number <<= 1) logarithm--;
    u16 leading = number >> 15;
    for (u16 left = BITS; left; left--) {
        u32 square = (u32)leading * leading;
        logarithm = logarithm * 2 + (square >> 31);
        leading = square >> 31 ? square >> 16 : square >> 15;
    }
    return (scaled_by(logarithm, LN_2) + (1 << (BITS + 7))) >> (BITS + 8);
}
