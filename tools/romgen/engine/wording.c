/* Puts values into words. */
#include "engine.h"

enum { MOST_DIGITS = 10 };

/* It has at least `digits`. Subtracting is quicker than the 68000's division. */
static char *spell_number(char *to, u32 rest, u16 digits)
{
    static const u32 powers[MOST_DIGITS] = {1,      10,      100,      1000,      10000,
                                            100000, 1000000, 10000000, 100000000, 1000000000};
    const u32 *power = powers + digits;
    while (power < powers + MOST_DIGITS && rest >= *power) power++;
    while (power > powers) {
        u32 worth = *--power;
        char digit = '0';
        for (; rest >= worth; rest -= worth) digit++;
        *to++ = digit;
    }
    return to;
}

/* What does not fit `room` is cut off. Gives the length, and writes a 0 after it. */
u16 put_into_words(char *to, u16 room, const char *wording, const s32 *values)
{
    char *at = to, *end = to + room;
    for (u8 letter; at != end && (letter = *wording++);) {
        if (letter > WORDING_FRACTION) {
            *at++ = letter;
            continue;
        }
        s32 value = *values++;
        char number[16], *next = number;
        const char *words = (const char *)value;
        if (letter != WORDING_TEXT) {
            if (value < 0) *next++ = '-', value = -value;
            if (letter == WORDING_NUMBER) {
                next = spell_number(next, value, *wording++);
            } else {
                next = spell_number(next, (u32)value >> 8, 1), *next++ = '.';
                next = spell_number(next, ((u16)(value & 255) * 1000 + 128) >> 8, 3);
            }
            *next = 0, words = number;
        }
        while (words && *words && at != end) *at++ = *words++;
    }
    *at = 0;
    return at - to;
}
