/* Collects the checks' results, and gives them on screen, in the KDebug log and in RAM. */
#include "font.h"
#include "harness.h"

enum { MOST_CHECKS = 26, PASSED = 0x4F4B, FAILED = 0x4E4F };
enum { WHITE = 0, GREEN = 0x2000, RED = 0x4000 };

/* The first word of RAM: "OK" or "NO", for emulators that have no log. */
volatile u16 verdict __attribute__((section(".bss.verdict")));

static struct Check { const char *name; u32 actual; bool passed; } checks[MOST_CHECKS];
static u16 check_count;
static bool any_failed;

void expect_between(const char *name, u32 actual, u32 lowest, u32 highest)
{
    bool passed = actual >= lowest && actual <= highest;
    any_failed |= !passed || check_count == MOST_CHECKS;
    if (check_count < MOST_CHECKS) {
        struct Check *check = &checks[check_count++];
        check->name = name, check->actual = actual, check->passed = passed;
    }
}

void expect(const char *name, u32 actual, u32 expected)
{
    expect_between(name, actual, expected, expected);
}

static void log_text(const char *text)
{
    while (*text)
        set_register(30, *text++);
}

void log_line(const char *text)
{
    log_text(text);
    set_register(30, 0);
}

static void print(u16 column, u16 row, u16 colour, const char *text)
{
    VDP_COMMAND = COMMAND(VRAM_WRITE, PLANE_A + (row << 7) + (column << 1));
    for (; *text; text++) {
        char letter = *text & ~0x20;
        bool is_digit = *text >= '0' && *text <= '9', is_letter = letter >= 'A' && letter <= 'Z';
        VDP_DATA = colour | (is_digit ? *text - '0' + 1 : is_letter ? letter - 'A' + 11 : 0);
    }
}

int report(void)
{
    SET_INTERRUPT_MASK(7);
    reset_video();
    load_font();
    write_word(CRAM_WRITE, 0x02, 0xEEE);
    write_word(CRAM_WRITE, 0x22, 0x4E4);
    write_word(CRAM_WRITE, 0x42, 0x44E);
    for (u16 row = 0; row < check_count; row++) {
        const struct Check *check = &checks[row];
        char hex[9];
        for (u16 digit = 0; digit < 8; digit++)
            hex[digit] = "0123456789ABCDEF"[check->actual >> (28 - (digit << 2)) & 15];
        hex[8] = 0;
        print(0, row, WHITE, check->name);
        print(32, row, check->passed ? GREEN : RED, hex);
        if (!check->passed) {
            log_text("FAIL "), log_text(check->name), log_text(": got 0x");
            log_line(hex);
        }
    }
    print(0, 27, any_failed ? RED : GREEN, any_failed ? "FAIL" : "PASS");
    set_register(1, MODE_2 | DISPLAY);
    log_line(any_failed ? "FAIL" : "PASS");
    verdict = any_failed ? FAILED : PASSED;
    return any_failed;
}
