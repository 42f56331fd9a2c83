//! Seeded programs that load and show video memory as games do, but at any moment.

use fastrand::Rng;

use super::program::*;

const SPRITE_TABLE: u16 = 0xF000;

/// A1 points at the data port, and A0 at words to copy.
fn with_pointers() -> Program {
    let mut program = Program::with_display();
    program.register(5, (SPRITE_TABLE >> 9) as u8).words(&[0x43F9]).long(VDP_DATA);
    program
}

fn start_dma(program: &mut Program, source: u32, words: u16, address: u16) {
    let [_, bank, high, low] = (source >> 1).to_be_bytes();
    let [length_high, length_low] = words.to_be_bytes();
    for (number, value) in (19..).zip([length_low, length_high, low, high, bank]) {
        program.register(number, value);
    }
    program.command(0x21, address);
}

/// Runs of writes and DMA into VRAM, mostly while nothing is drawn. The status and the counter that follow
/// each are logged.
pub fn random_bursts(random: &mut Rng) -> Program {
    // MOVE.L (A0)+, MOVE.L D1, MOVE.W (A0)+, MOVE.W D1 and MOVE.B D1, each to (A1); ADDQ.L #3,D1; NOP.
    const STEPS: [u16; 9] =
        [0x2298, 0x2298, 0x2281, 0x2281, 0x3298, 0x3281, 0x1281, 0x5681, 0x4E71];
    let mut program = with_pointers();
    let again = program.here();
    for entry in 0..60 {
        match random.u8(..8) {
            0 => program.register(1, *random.choice(&[0x14, 0x14, 0x54, 0x94]).unwrap()),
            1 => program.register(12, *random.choice(&[0x00, 0x81]).unwrap()),
            2 => program.register(15, *random.choice(&[2, 2, 2, 0, 1, 4, 0x80]).unwrap()),
            _ => &mut program,
        };
        let address =
            [random.u16(..), random.u16(..) & !1, SPRITE_TABLE - 40, 0xFFC0][random.usize(..4)];
        if random.u8(..4) == 0 {
            let source = *random.choice(&[START, RAM, 0xFF_FF00, 0x1_FF00]).unwrap();
            start_dma(&mut program, source, random.u16(1..1500), address);
        } else {
            let kinds = random.usize(1..=STEPS.len());
            let body: Vec<_> =
                (0..random.u8(1..20)).map(|_| STEPS[random.usize(..kinds)]).collect();
            // LEA START.W,A0
            program
                .command(1, address)
                .words(&[0x41F8, START as u16])
                .repeat(random.u16(1..20), &body);
        }
        program.copy_word(VDP_CONTROL, RAM + 4 * entry).copy_word(0xC0_0008, RAM + 4 * entry + 2);
    }
    program.jump(again);
    program
}

/// Planes, a window and sprites of a few tiles, of which little changes from one frame to the next.
pub fn random_scene(random: &mut Rng) -> Program {
    const TILES: u16 = 12;
    const TABLES: [u16; 3] = [0x8000, 0xA000, 0xC000];
    let name = |random: &mut Rng| random.u16(..) & 0xF800 | random.u16(..TILES);
    let mut program = with_pointers();
    program.register(2, 0x20).register(4, 0x05).register(3, 0x30).register(13, 0x3F).command(3, 0);
    for _ in 0..64 {
        program.write_word(VDP_DATA, random.u16(..));
    }
    // The program's own words serve as patterns.
    start_dma(&mut program, START, 16 * TILES, 0);
    for table in TABLES {
        let names: Vec<_> = (0..7).flat_map(|_| [0x32BC, name(random)]).collect();
        program.command(1, table).repeat(0x1000 / 7, &names);
    }
    program.command(1, SPRITE_TABLE);
    for link in (1..8).chain([0]) {
        for word in
            [random.u16(110..350), random.u16(..16) << 8 | link, name(random), random.u16(100..450)]
        {
            program.write_word(VDP_DATA, word);
        }
    }
    let again = program.here();
    for _ in 0..40 {
        let word = random.u16(..);
        program.wait_for_line(random.u8(..230)).nops(random.usize(..120));
        match random.u8(..12) {
            0 | 1 => program.command(1, random.u16(..32 * TILES)).write_word(VDP_DATA, word),
            2 => program
                .command(1, TABLES[random.usize(..3)] + random.u16(..0x400))
                .write_word(VDP_DATA, name(random)),
            3 => program.colour(random.u16(..64), word),
            4 => program.command(5, 2 * random.u16(..4)).write_word(VDP_DATA, word),
            5 => program.command(1, 0xFC00 + 2 * random.u16(..4)).write_word(VDP_DATA, word),
            6 => program.register(12, *random.choice(&[0x00, 0x81, 0x81, 0x89, 0x87]).unwrap()),
            7 => program.register(random.u8(17..=18), word as u8 & 0x8F),
            8 => program.register(*random.choice(&[7, 11, 16]).unwrap(), word as u8 & 0x37),
            9 => program.register(
                *random.choice(&[2, 4]).unwrap(),
                *random.choice(&[0x24, 0x2D, 0x36]).unwrap(),
            ),
            10 => program.register(0, *random.choice(&[0x04, 0x04, 0x24, 0x00]).unwrap()),
            _ => program.register(1, 0x14).nops(random.usize(..400)).register(1, 0x54),
        };
    }
    program.jump(again);
    program
}
