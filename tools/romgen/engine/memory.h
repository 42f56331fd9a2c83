/* Copying and filling, in the 68000's own loops. GCC's take three or four times as long. No count
 * may be 0. */
#pragma once

/* Gives the end of what it wrote. `step` is the bytes from one word of the source to the next. */
INLINE u16 *gather_words(u16 *to, const u16 *from, u16 count, s16 step)
{
    count--;
    if (step == 2) {
        __asm__ volatile("1: move.w (%1)+, (%0)+\n dbra %2, 1b"
                         : "+a"(to), "+a"(from), "+d"(count)
                         :
                         : "memory");
    } else {
        __asm__ volatile("1: move.w (%1), (%0)+\n adda.w %3, %1\n dbra %2, 1b"
                         : "+a"(to), "+a"(from), "+d"(count)
                         : "d"(step)
                         : "memory");
    }
    return to;
}

INLINE u16 *copy_words(u16 *to, const u16 *from, u16 count)
{
    return gather_words(to, from, count, 2);
}

INLINE void fill_words(void *to, u16 value, u16 count)
{
    count--;
    __asm__ volatile("1: move.w %2, (%0)+\n dbra %1, 1b"
                     : "+a"(to), "+d"(count)
                     : "d"(value)
                     : "memory");
}

INLINE void fill_longs(void *to, u32 value, u16 count)
{
    count--;
    __asm__ volatile("1: move.l %2, (%0)+\n dbra %1, 1b"
                     : "+a"(to), "+d"(count)
                     : "d"(value)
                     : "memory");
}

/* To a port, which stays where it is. */
INLINE const u16 *send_words(volatile u16 *port, const u16 *from, u16 count)
{
    count--;
    __asm__ volatile("1: move.w (%0)+, (%2)\n dbra %1, 1b"
                     : "+a"(from), "+d"(count)
                     : "a"(port)
                     : "memory");
    return from;
}

/* GCC may see that both are words, and still call the routine for long numbers. */
INLINE s32 word_product(s16 a, s16 b)
{
    s32 product;
    __asm__("muls.w %2, %0" : "=d"(product) : "0"(a), "dmi"(b) : "cc");
    return product;
}

INLINE u16 fewer(u16 a, u16 b) { return a < b ? a : b; }
