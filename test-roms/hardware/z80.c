/* The Z80, its bus request and reset, its interrupt and its window on the 68000's bus. */
#include "harness.h"

enum { RESULT = 0x100 };
#define STORE_A(offset) 0x32, (RESULT + (offset)) & 0xFF, RESULT >> 8
#define HALT 0x76

static volatile u8 written_by_z80;

static void run_for_lines(const u8 *program, u16 length, u8 lines)
{
    wait_for_line(TOP_LINE);
    start_z80(program, length);
    wait_for_line(V_COUNTER + lines);
    take_z80_bus();
}

static void select_bank(u32 address)
{
    take_z80_bus();
    for (u16 bit = 15; bit < 24; bit++)
        BYTE_AT(0xA06000) = address >> bit & 1;
}

static void check_instructions(void)
{
    static const u8 program[] = {
        0x31, 0x00, 0x20,                   /* ld sp, 0x2000 */
        0x3E, 0x58, 0xC6, 0x67, 0x27,       /* ld a, 0x58; add a, 0x67; daa */
        STORE_A(0),
        0xAF, 0x3D, 0xF5, 0xC1, 0x79,       /* xor a; dec a; push af; pop bc; ld a, c */
        STORE_A(1),
        0xDD, 0x26, 0x41, 0xDD, 0x7C,       /* ld ixh, 0x41; ld a, ixh */
        0xCB, 0x37,                         /* sll a */
        STORE_A(2),
        0x21, 0x00, 0x00, 0x11, 0x03, 0x01, /* ld hl, 0; ld de, RESULT + 3 */
        0x01, 0x04, 0x00, 0xED, 0xB0,       /* ld bc, 4; ldir */
        HALT,
    };
    run_for_lines(program, sizeof program, 4);
    expect("daa", Z80_RAM(RESULT), 0x25);
    expect("all eight flags of dec", Z80_RAM(RESULT + 1), 0xBA);
    expect("ixh and sll", Z80_RAM(RESULT + 2), 0x83);
    expect("ldir", Z80_RAM(RESULT + 6), 0x3E);
}

static void check_bus_control(void)
{
    take_z80_bus();
    Z80_RAM(RESULT) = 0x11;
    expect("ram has a mirror", Z80_RAM(0x2000 + RESULT), 0x11);
    expect("a word read doubles a byte", WORD_AT(0xA00000 + RESULT), 0x1111);
    Z80_RESET = 0;
    expect("no grant in reset", Z80_BUS_REQUEST & 0x100, 0x100);
    Z80_RAM(RESULT) = 0x22;
    take_z80_bus();
    expect("a write in reset is lost", Z80_RAM(RESULT), 0x11);
    static const u8 halt[] = {HALT};
    start_z80(halt, sizeof halt);
    Z80_RAM(RESULT) = 0x33;
    take_z80_bus();
    expect("and one without the bus", Z80_RAM(RESULT), 0x11);

    /* 200 turns of 40 reads of 9 cycles, and DBRA: 153.8 lines. At 8 cycles they would be 137. */
    wait_for_line(TOP_LINE);
    __asm__ volatile("move.w #199, %%d1\n1: .rept 40\ntst.b (%0)\n.endr\ndbra %%d1, 1b" : : "a"(0xA00000) : "d1");
    expect_between("an access costs a cycle more", V_COUNTER - TOP_LINE, 152, 155);
}

static void check_window(void)
{
    static const u8 read[] = {0x3A, 0x00, 0x81, STORE_A(0), HALT}; /* ld a, (0x8100) */
    select_bank(0);
    run_for_lines(read, sizeof read, 2);
    expect("the window reads rom", Z80_RAM(RESULT), 'S');

    u32 target = (u32)&written_by_z80;
    u8 write[6];
    write[0] = 0x3E, write[1] = 0x5A; /* ld a, 0x5A; ld (target), a */
    write[2] = 0x32, write[3] = target, write[4] = target >> 8 | 0x80, write[5] = HALT;
    select_bank(target);
    run_for_lines(write, sizeof write, 3);
    expect("and writes work ram", written_by_z80, 0x5A);

    /* A read every 22 Z80 cycles takes about 10 of each 47 cycles from the 68000. Alone, 400
       turns of 170 cycles are 141 lines. */
    static const u8 hammer[] = {0x21, 0x00, 0x80, 0x7E, 0x18, 0xFD}; /* ld hl, 0x8000; ld a, (hl); jr */
    select_bank(0);
    start_z80(hammer, sizeof hammer);
    wait_for_line(TOP_LINE);
    __asm__ volatile("move.w #399, %%d1\n1: .rept 40\nnop\n.endr\ndbra %%d1, 1b" : : : "d1");
    expect_between("the window slows the 68000", V_COUNTER - TOP_LINE, 165, 190);
}

static void check_timing(void)
{
    /* 38 cycles a turn, and 228 in a line. */
    static const u8 count[] = {0x21, 0x00, 0x00, 0x23, 0x22, 0x00, 0x01, 0x00, 0x18, 0xF9}; /* inc hl; ld (RESULT), hl; nop; jr */
    run_for_lines(count, sizeof count, 200);
    expect_between("the clock is a fifteenth", Z80_RAM(RESULT + 1) << 8 | Z80_RAM(RESULT), 1190, 1206);

    static const u8 interrupts[0x44] = {
        0x31, 0x00, 0x20, 0xED, 0x56, /* ld sp, 0x2000; im 1 */
        0xAF, 0xFB, HALT, 0x18, 0xFC, /* xor a; ei; halt; jr */
        [0x38] = 0x3C, STORE_A(0),    /* inc a */
        0x06, 0x20, 0x10, 0xFE, 0xC9, /* outlast the pulse; ret */
    };
    wait_for_line(TOP_LINE);
    start_z80(interrupts, sizeof interrupts);
    for (u16 frame = 0; frame < 5; frame++)
        wait_for_line(200), wait_for_line(TOP_LINE);
    take_z80_bus();
    expect("one interrupt a frame", Z80_RAM(RESULT), 5);
}

int main(void)
{
    reset_video();
    check_instructions();
    check_bus_control();
    check_window();
    check_timing();
    return report();
}
