/* Text as a value. It is a pointer, to ROM or to the room of a variable, and null is empty. */
#include "../engine.h"

#define LETTERS_4(first) {first}, {first + 1}, {first + 2}, {first + 3}
#define LETTERS_16(first) \
    LETTERS_4(first), LETTERS_4(first + 4), LETTERS_4(first + 8), LETTERS_4(first + 12)
#define LETTERS_64(first) \
    LETTERS_16(first), LETTERS_16(first + 16), LETTERS_16(first + 32), LETTERS_16(first + 48)
static const u8 single_letters[256][2] = {LETTERS_64(0), LETTERS_64(64), LETTERS_64(128),
                                          LETTERS_64(192)};

INLINE u16 is_in_ram(const char *text) { return (u32)text >= 0xE00000; }

u16 texts_are_equal(const char *a, const char *b)
{
    if (!a || !b) return !text_length(a) && !text_length(b);
    for (; *a == *b; a++, b++) {
        if (!*a) return 1;
    }
    return 0;
}

u16 text_length(const char *text)
{
    u16 length = 0;
    while (text && text[length]) length++;
    return length;
}

const char *letter_of(const char *text, s16 index)
{
    return (const char *)single_letters[(u16)index < text_length(text) ? (u8)text[index] : 0];
}

/* It lasts until the next is composed. */
const char *compose_text(const char *wording, const s32 *values)
{
    static char composed[LONGEST_KEPT_TEXT + 1];
    put_into_words(composed, LONGEST_KEPT_TEXT, wording, values);
    return composed;
}

/* Text in ROM is pointed to, however long it is. Any other may change, and so is copied. */
void keep_text(const char **variable, char *room, const char *text)
{
    if (is_in_ram(text)) {
        if (!texts_are_equal(room, text)) {
            put_into_words(room, LONGEST_KEPT_TEXT, "\2", (const s32[]){(s32)text});
            forget_shown_text();
        }
        text = room;
    }
    *variable = text;
}
