/* The 68000 in the console: flags, exceptions, prefetch and speed, by Motorola's manual. */
#include "harness.h"

volatile u16 stacked[7], exceptions;

/* Both handlers note their stack frame and go on at A1, in supervisor mode. */
__asm__(".globl on_exception, on_address_error\n"
        "on_address_error: move.l (%sp)+, stacked + 6\n"
        "    move.l (%sp)+, stacked + 10\n"
        "on_exception: move.w (%sp)+, stacked\n"
        "    move.l (%sp)+, stacked + 2\n"
        "    addq.w #1, exceptions\n"
        "    jmp (%a1)\n");

/* Runs instructions on D0 and D1 from clear flags, and gives D0's low 24 bits and then the flags. */
#define RESULT(code, first, second) ({ \
    register u32 d0 __asm__("d0") = (first), d1 __asm__("d1") = (second); \
    u16 status; \
    __asm__ volatile("move.w #0, %%ccr\n" code "\nmove.w %%sr, %2" : "+d"(d0), "+d"(d1), "=d"(status)); \
    d0 << 8 | (status & 0x1F); })

/* How far past the label 1 the exception's stacked address points. */
#define RETURN_OFFSET(code) ({ \
    u32 start; \
    stacked[1] = stacked[2] = 0; \
    __asm__ volatile("move.l #1f, %0\nlea 2f, %%a1\n" code "\n2:" : "=&d"(start) : : "d0", "a0", "a1", "memory"); \
    ((u32)stacked[1] << 16 | stacked[2]) - start; })

/* The lines that 500 turns take. DBRA adds 10 cycles to each, and a line has about 481. */
#define LINES_FOR(code) ({ \
    wait_for_line(TOP_LINE); \
    __asm__ volatile("move.w #499, %%d1\n1: " code "\ndbra %%d1, 1b" : : : "d0", "d1"); \
    V_COUNTER - TOP_LINE; })

enum { C = 1, V = 2, Z = 4, N = 8, X = 16 };

static void check_flags(void)
{
    expect("add overflows", RESULT("add.b %%d1, %%d0", 0x7F, 1), 0x8000 | N | V);
    expect("sub borrows", RESULT("sub.w %%d1, %%d0", 0, 1), 0xFFFF00 | X | N | C);
    expect("cmp leaves x", RESULT("cmp.w %%d1, %%d0", 1, 2), 0x100 | N | C);
    expect("addx keeps z clear", RESULT("addx.b %%d1, %%d0", 0x80, 0x80), X | V | C);
    expect("abcd carries", RESULT("abcd %%d1, %%d0", 0x58, 0x67) & ~(N | V), 0x2500 | X | C);
    expect("asl sees a lost sign", RESULT("asl.b #2, %%d0", 0x40, 0), X | Z | V | C);
    expect("roxr goes through x", RESULT("roxr.b #2, %%d0", 1, 0), 0x8000 | N);
    expect("muls is signed", RESULT("muls %%d1, %%d0", 0xFFFE, 3), 0xFFFFFA00 | N);
    expect("divu has a remainder", RESULT("divu %%d1, %%d0", 47, 10), 0x7000400);
    expect("divs overflows", RESULT("divs %%d1, %%d0", 0x10000, 1) & ~(N | Z), 0x1000000 | V);
}

static void check_exceptions(void)
{
    expect("trap returns after it", RETURN_OFFSET("1: trap #3"), 2);
    expect("illegal returns to it", RETURN_OFFSET("1: illegal"), 0);
    expect("division by zero", RETURN_OFFSET("moveq #0, %%d0\n1: divu %%d0, %%d0"), 2);
    expect("stop is privileged", RETURN_OFFSET("move.w #0x0700, %%sr\n1: stop #0x2700"), 0);
    u16 before = exceptions;
    (void)RETURN_OFFSET("lea 0xFF1001, %%a0\n1: move.w (%%a0), %%d0");
    expect("an odd word faults", exceptions - before, 1);
    expect("with its address", (u32)stacked[4] << 16 | stacked[5], 0xFF1001);
    expect("and its kind", stacked[3] & 0x17, 0x15);
}

static void check_bus(void)
{
    static volatile u8 flag;
    __asm__ volatile("tas %0" : "+m"(flag));
    expect("tas does not write back", flag, 0);
    /* Nothing drives the other bits, so they hold the next opcode: a NOP, 0x4E71. */
    expect("open bus holds the prefetch", RESULT("move.w 0xA11100, %%d0\nnop", 0, 0) >> 8 & 0xFEFF, 0x4E71);
    expect("in the vdp status too", RESULT("move.w 0xC00004, %%d0\nnop", 0, 0) >> 8 & 0xFC00, 0x4C00);
}

int main(void)
{
    reset_video();
    check_flags();
    check_exceptions();
    check_bus();
    /* 500 turns of 170 cycles are 174 lines, and 176.7 with refresh. */
    expect_between("refresh slows the cpu", LINES_FOR(".rept 40\nnop\n.endr"), 176, 177);
    /* 10 + 4 + 70 cycles a turn. */
    expect_between("mulu counts set bits", LINES_FOR("moveq #-1, %%d0\nmulu %%d0, %%d0"), 86, 87);
    return report();
}
