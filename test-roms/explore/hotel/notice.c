/* The line of text under the panel. It is printed, stays for a while, and is erased. */
#include "hotel.h"

enum { NOTICE_ROW = 2, NOTICE_FRAMES = 100, SCREEN_COLUMNS = 40 };

static struct {
#if BROKEN
    char text[20];
#else
    char text[SCREEN_COLUMNS];
#endif
    void (*step)(void);
    u16 frames_left;
} notice;

static char *append(char *end, const char *text)
{
    while ((*end = *text++))
        end++;
    return end;
}

void clear_notice(void)
{
    erase(0, NOTICE_ROW, SCREEN_COLUMNS);
    notice.step = NULL;
}

static void hold_notice(void)
{
    if (--notice.frames_left == 0)
        clear_notice();
}

static void print_notice(void)
{
    erase(0, NOTICE_ROW, SCREEN_COLUMNS);
    print(1, NOTICE_ROW, notice.text);
    notice.frames_left = NOTICE_FRAMES;
    notice.step = hold_notice;
}

void show_notice(const char *text)
{
    notice.step = print_notice;
    append(notice.text, text);
}

void show_receipt(u8 loot)
{
    static const char *const names[LOOT_KINDS] = {" LOCKET", " PEARLS", " BROOCH", " STATUE", " DIADEM"};
    notice.step = print_notice;
    char *end = append(notice.text, "SOLD");
    for (u16 kind = 0; kind < LOOT_KINDS; kind++)
        if (loot & 1 << kind)
            end = append(end, names[kind]);
}

void run_notice(void)
{
    if (notice.step)
        notice.step();
}
