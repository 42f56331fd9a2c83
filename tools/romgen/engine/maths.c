/* Arithmetic, with the routines that GCC calls. Debian's libgcc is 68020 code, so it is not linked.
 */
#include "engine.h"

static u32 random_state = 0x2545F491;

s16 random_below(s16 limit)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return limit > 0 ? (u32)(u16)(random_state >> 16) * (u16)limit >> 16 : 0;
}

/* The remainder is in the high word. */
INLINE s32 divide_words(s32 a, s16 b)
{
    __asm__("divs.w %1, %0" : "+d"(a) : "d"(b) : "cc");
    return a;
}

/* Then the quotient fits a word too, as the instruction needs. */
INLINE u16 divides_at_once(s32 a, s32 b) { return a == (s16)a && (u32)b - 1 < 0x7FFF; }

s32 whole_quotient(s32 a, s32 b)
{
    return divides_at_once(a, b) ? (s16)divide_words(a, b) : b ? a / b : 0;
}

s32 whole_remainder(s32 a, s32 b)
{
    return divides_at_once(a, b) ? divide_words(a, b) >> 16 : b ? a % b : 0;
}

u16 is_every_of_any(s16 frames)
{
    return frames > 0 && (frames == 1 || divide_words(game_timer, frames) >> 16 == 0);
}

/* In parts, as the whole product would not fit in 32 bits. */
fraction fraction_product(fraction a, fraction b)
{
    s16 part = a & 255;
    return scaled_by(a >> 8, b) + scaled_by(part, b >> 8) + (part * (s16)(b & 255) >> 8);
}

fraction fraction_quotient(fraction a, fraction b)
{
    if (b == ONE) return a;
    if (!b) return 0;
    if (a * ONE >> 8 == a) return a * ONE / b;
    /* The dividend has no room for eight more bits, so those are found one by one. */
    u32 dividend = magnitude(a), divisor = magnitude(b);
    u32 quotient = dividend / divisor, rest = dividend - quotient * divisor;
    for (u16 left = 8; left; left--) {
        quotient <<= 1, rest <<= 1;
        if (rest >= divisor) rest -= divisor, quotient++;
    }
    return (a ^ b) < 0 ? -quotient : quotient;
}

fixed sine_of_any(s32 degrees)
{
    s16 rest = degrees == (s16)degrees ? divide_words(degrees, 360) >> 16 : degrees % 360;
    return sines[rest < 0 ? rest + 360 : rest];
}

u32 __mulsi3(u32 a, u32 b)
{
    u16 high = (u16)(a >> 16) * (u16)b + (u16)a * (u16)(b >> 16);
    u32 low = (u16)a;
    __asm__("mulu.w %1, %0" : "+d"(low) : "d"((u16)b) : "cc");
    return low + ((u32)high << 16);
}

u32 __udivsi3(u32 a, u32 b)
{
    if (!b) return 0;
    if (b <= 0xFFFF && a >> 16 < b) {
        __asm__("divu.w %1, %0" : "+d"(a) : "d"((u16)b) : "cc");
        return (u16)a;
    }
    u32 quotient = 0, bit = 1;
    for (; b < a && (s32)b > 0; b <<= 1) bit <<= 1;
    for (; bit; bit >>= 1, b >>= 1) {
        if (a >= b) a -= b, quotient |= bit;
    }
    return quotient;
}

s32 __divsi3(s32 a, s32 b)
{
    u32 quotient = __udivsi3(magnitude(a), magnitude(b));
    return (a ^ b) < 0 ? -quotient : quotient;
}

u32 __umodsi3(u32 a, u32 b) { return a - __mulsi3(__udivsi3(a, b), b); }
s32 __modsi3(s32 a, s32 b) { return a - __mulsi3(__divsi3(a, b), b); }

void *memset(void *to, int value, __SIZE_TYPE__ bytes)
{
    u8 *at = to, *end = at + bytes;
    if (!value && !((u32)at & 1) && bytes >= 4) fill_longs(at, 0, bytes / 4), at += bytes & -4;
    while (at < end) *at++ = value;
    return to;
}

void *memcpy(void *to, const void *from, __SIZE_TYPE__ bytes)
{
    const u8 *source = from;
    u8 *at = to;
    for (; bytes >= 16; bytes -= 16)
        __asm__ volatile(".rept 16\n move.b (%0)+, (%1)+\n .endr"
                         : "+a"(source), "+a"(at)::"memory");
    while (bytes--) *at++ = *source++;
    return to;
}
