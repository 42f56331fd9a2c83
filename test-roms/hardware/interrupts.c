/* The line and frame interrupts: when they come, and in which order. */
#include "harness.h"

static volatile u16 lines, frames, first_line, last_line, frame_line, frame_status;
volatile u16 progress;
static volatile u16 progress_at_frame;

INTERRUPT void on_line(void)
{
    last_line = V_COUNTER;
    if (lines++ == 0)
        first_line = last_line;
}

INTERRUPT void on_frame(void)
{
    frame_line = V_COUNTER;
    progress_at_frame = progress;
    __asm__ volatile("move.w %%sr, %0" : "=m"(frame_status));
    frames++;
}

/* Leaves both interrupts enabled and acknowledged, in blanking, with nothing counted. */
static void count_from_top(u8 interval)
{
    set_register(10, interval);
    set_register(0, MODE_1 | LINE_INTERRUPT);
    set_register(1, MODE_2 | DISPLAY | FRAME_INTERRUPT);
    SET_INTERRUPT_MASK(0);
    wait_for_blanking();
    wait_for_line(0xF0);
    lines = frames = 0;
}

/* Leaves both disabled and pending, in vertical blanking. */
static void make_both_pending(void)
{
    set_register(10, 0);
    set_register(0, MODE_1);
    set_register(1, MODE_2 | DISPLAY);
    wait_for_blanking();
    wait_for_blanking();
    wait_for_line(0xE4);
    lines = frames = progress = 0;
}

static void check_counts(void)
{
    count_from_top(0);
    wait_for_blanking(), wait_for_line(0xE4);
    expect("225 line interrupts", lines, 225);
    expect("one frame interrupt", frames, 1);
    expect("on line 224", frame_line, 0xE0);
    expect("its handler runs at mask 6", frame_status >> 8, 0x26);
    count_from_top(49);
    wait_for_blanking(), wait_for_line(0xE4);
    expect("every fiftieth line", lines, 4);
    expect("from line 49", first_line, 49);
    expect("to line 199", last_line, 199);

    count_from_top(0);
    SET_INTERRUPT_MASK(4);
    wait_for_blanking(), wait_for_line(0xE4);
    expect("mask 4 lets only level 6 in", lines << 8 | frames, 1);

    count_from_top(0xFF);
    __asm__ volatile("stop #0x2500" : : : "memory");
    expect("stop waits for the frame", V_COUNTER << 8 | frames, 0xE001);
    SET_INTERRUPT_MASK(0);
}

static void check_order(void)
{
    make_both_pending();
    expect("pending shows in the status", VDP_CONTROL & FRAME_PENDING, FRAME_PENDING);
    __asm__ volatile("move.w %1, (%0)\n.rept 3\naddq.w #1, progress\n.endr"
                     : : "a"(0xC00004), "d"(0x8100 | MODE_2 | DISPLAY | FRAME_INTERRUPT) : "memory");
    expect("one instruction after enabling", progress_at_frame, 1);
    expect("acknowledging clears it", VDP_CONTROL & FRAME_PENDING, 0);

    make_both_pending();
    __asm__ volatile("move.w %1, (%0)\nmove.w %2, (%0)\nnop\nnop"
                     : : "a"(0xC00004), "d"(0x8000 | MODE_1 | LINE_INTERRUPT),
                         "d"(0x8100 | MODE_2 | DISPLAY | FRAME_INTERRUPT) : "memory");
    expect("enabling both runs line twice", lines << 8 | frames, 0x200);
}

int main(void)
{
    reset_video();
    check_counts();
    check_order();
    return report();
}
