/* The VDP's control and data ports, its FIFO and its counters. */
#include "harness.h"

static void check_memories(void)
{
    write_word(VRAM_WRITE, 0x1001, 0x1234);
    expect("an odd address swaps bytes", read_word(VRAM_READ, 0x1000), 0x3412);
    expect("a byte read", read_word(0x0C, 0x1000) & 0xFF, 0x12);
    write_word(CRAM_WRITE, 0x82, 0xFFFF);
    expect("cram wraps and has nine bits", read_word(CRAM_READ, 2), 0x0EEE);
    write_word(VSRAM_WRITE, 78, 0x0345);
    expect("vsram has forty words", read_word(VSRAM_READ, 78) & 0x3FF, 0x345);

    write_word(VRAM_WRITE, 0x1000, 0xF111);
    VDP_DATA = 0, VDP_DATA = 0, VDP_DATA = 0;
    expect("the fifo fills unused bits", read_word(CRAM_READ, 2), 0xFFFF);

    set_register(15, 6);
    write_word(VRAM_WRITE, 0xFFFC, 1);
    VDP_DATA = 2;
    set_register(15, 2);
    expect("the address steps and wraps", read_word(VRAM_READ, 2), 2);

    VDP_COMMAND = COMMAND(VRAM_WRITE, 0x2000);
    BYTE_AT(0xC00000) = 0x5A;
    expect("a byte write is doubled", read_word(VRAM_READ, 0x2000), 0x5A5A);

    set_register(1, MODE_2 | 0x80);
    write_word(VRAM_WRITE, 0x6002, 0x1234);
    while (!(VDP_CONTROL & FIFO_EMPTY)) {}
    set_register(1, MODE_2);
    expect("128k mode writes one byte", read_word(VRAM_READ, 0x3000), 0x3400);
}

static void check_commands(void)
{
    VDP_CONTROL = 0x4000;
    (void)VDP_CONTROL;
    write_word(VRAM_WRITE, 0x2100, 0x7777);
    expect("a status read ends a command", read_word(VRAM_READ, 0x2100), 0x7777);

    VDP_COMMAND = COMMAND(VRAM_WRITE, 0x0F02);
    set_register(15, 2);
    VDP_DATA = 0x6666;
    expect("a register write ends writing", read_word(VRAM_READ, 0x0F02), 0);

    set_register(1, 0x10);
    set_register(15, 4);
    set_register(1, MODE_2);
    write_word(VRAM_WRITE, 0x2200, 1);
    VDP_DATA = 2;
    expect("mode 4 has eleven registers", read_word(VRAM_READ, 0x2202), 2);
}

/* With the display on, a word needs two of a line's 18 or 16 free slots. */
static u16 lines_for_900_words(u8 width)
{
    set_register(12, width);
    wait_for_blanking();
    VDP_COMMAND = COMMAND(VRAM_WRITE, 0x4000);
    wait_for_line(TOP_LINE);
    __asm__ volatile("move.w #89, %%d1\n1: .rept 10\nmove.w %%d1, (%0)\n.endr\ndbra %%d1, 1b" : : "a"(0xC00000) : "d1");
    return V_COUNTER - TOP_LINE;
}

/* The counter's last value before it jumps back. */
static u8 v_counter_before_jump(void)
{
    wait_for_line(0xD0);
    u8 last = 0xD0;
    for (u8 now; (signed char)((now = V_COUNTER) - last) >= 0;)
        last = now;
    return last;
}

static u16 lines_in_frame(void)
{
    wait_for_blanking();
    u16 lines = 0;
    bool seen_picture = false;
    for (;;) {
        while (VDP_CONTROL & H_BLANK) {}
        while (!(VDP_CONTROL & H_BLANK)) {}
        bool is_blanked = VDP_CONTROL & V_BLANK;
        lines++;
        if (seen_picture && is_blanked)
            return lines;
        seen_picture |= !is_blanked;
    }
}

static void check_beam(void)
{
    bool is_pal = VDP_CONTROL & PAL;
    expect("the version register agrees", BYTE_AT(0xA10001) >> 6 & 1, is_pal);
    expect("display off reads as blanking", (wait_for_line(9), VDP_CONTROL & V_BLANK), V_BLANK);
    set_register(1, MODE_2 | DISPLAY);
    wait_for_blanking();
    expect("blanking starts at line 224", V_COUNTER, 0xE0);
    while (VDP_CONTROL & V_BLANK) {}
    expect("and ends a line early", V_COUNTER, 0xFF);
    expect("the v counter jumps", v_counter_before_jump(), is_pal ? 0x02 : 0xEA);
    expect_between("lines in a frame", lines_in_frame(), is_pal ? 313 : 262, is_pal ? 314 : 263);
    expect_between("the fifo paces h40", lines_for_900_words(H40), 98, 101);
    expect_between("the fifo paces h32", lines_for_900_words(H32), 111, 113);
    set_register(12, H40);

    wait_for_line(50);
    set_register(0, MODE_1 | 2);
    while (!(VDP_CONTROL & V_BLANK)) {}
    expect("the counter latches", V_COUNTER, 50);
    set_register(0, MODE_1);

    set_register(12, H40 | 2);
    wait_for_blanking();
    /* A count waits for the next frame first, so one more frame between two changes the field. */
    u16 first = lines_in_frame();
    wait_for_blanking();
    u16 second = lines_in_frame();
    expect("fields differ by a line", first > second ? first - second : second - first, 1);
    wait_for_line(10);
    u16 status = VDP_CONTROL;
    wait_for_blanking();
    wait_for_line(10);
    expect("and alternate", (status ^ VDP_CONTROL) & ODD_FIELD, ODD_FIELD);
}

int main(void)
{
    reset_video();
    check_memories();
    check_commands();
    check_beam();
    return report();
}
