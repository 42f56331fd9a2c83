//! Seeded programs that use the hardware as no game would. The tests of save states use them too.

use fastrand::Rng;
use megascope::internals::Rom;

use super::program::*;

/// Pieces of Z80 code that wait, or use the sound chips or the 68000's bus, among random bytes.
fn load_random_z80(program: &mut Program, random: &mut Rng) {
    let mut code = vec![0x31, 0x00, 0x1F, 0xED, 0x56];
    while code.len() < 0x48 {
        let low = random.u8(..);
        let high = random.u8(0x80..);
        code.extend(match random.u8(..12) {
            0 => vec![0x3A, low, high],
            1 => vec![0x3C, 0x32, low, high],
            2 => vec![0x3A, low & 0xF, 0x7F, 0x32, 0x11, 0x7F],
            3 => vec![0x3E, low, 0x32, low & 3, 0x40],
            4 => vec![0xFB, 0x76],
            5 => vec![0x3A, 0x00, 0x40, 0xE6, low & 0x83, 0x20, 0xF9],
            6 => vec![0xFB, 0x3A, 0x00, 0x10, 0xB7, 0x28, 0xFA],
            7 => vec![0x21, low, random.u8(..), 0x22, 0x04, 0x7F],
            8 => vec![0x3A, low & 7, 0x7F, 0x32, low, 0x11],
            9 => vec![0x32, low & 3, 0x7F],
            _ => vec![low],
        });
    }
    code.extend([0xC3, 0x00, 0x00]);
    program.load_z80((0..).zip(code));
    let bank = *random.choice(&[0, 0x1FF, 0x180, 0x142]).unwrap();
    for bit in 0..9 {
        program.write_byte(0xA0_6000, (bank >> bit) as u8);
    }
    program.write_word(0xA1_1100, 0);
}

pub fn random_port_writes(random: &mut Rng) -> Program {
    let mut program = Program::with_display();
    load_random_z80(&mut program, random);
    let again = program.words(&[0x46FC, 0x2000]).here();
    for _ in 0..150 {
        let byte = random.u8(..);
        let word = random.u16(..);
        match random.u8(..24) {
            0..4 => program.register(random.u8(2..24), byte),
            4 => program.register(1, byte | 0x14).register(0, random.u8(..) & !2),
            5..8 => {
                program.command(*random.choice(&[1, 1, 3, 5, 0, 4, 8, byte & 15]).unwrap(), word)
            }
            8..12 => (0..byte % 8)
                .fold(&mut program, |program, _| program.write_word(VDP_DATA, random.u16(..))),
            12 | 13 => program
                .register(19, byte)
                .register(20, byte % 8)
                .register(23, random.u8(..) & 0xC0)
                .command(0x21 + byte % 3 * 2, word),
            14 => {
                program.copy_word(VDP_DATA + u32::from(byte & 0x1E), RAM + u32::from(word & 0xFE))
            }
            15 => program.write_word(VDP_DATA + u32::from(byte & 0x1E), word),
            16 => program.write_byte(0xA1_0000 + u32::from(byte & 0x1F), word as u8),
            17 => program
                .write_word(0xA1_1100, 0x100)
                .write_byte(0xA0_4000, byte)
                .write_byte(0xA0_4001, word as u8)
                .write_word(0xA1_1100, 0),
            18 => program.write_byte(0xA0_0000 + random.u32(..0x1_4200), byte),
            19 => program.register(1, 0x74).wait_for_status(3, byte & 1 == 0),
            20 => program.register(1, 0x74).words(&[0x3038, 0xFFFE, 0xB078, 0xFFFE, 0x67FA]),
            21 => program.register(1, 0x74).words(&[0x4E72, 0x2000]),
            22 => program.write_byte(0xC0_0011, byte),
            _ => program.nops(byte.into()),
        };
    }
    program.jump(again);
    program
}

/// Sprites of every size, crowded enough to collide and overflow on some lines, whose flags are
/// logged after waits of many lines.
pub fn random_sprites(random: &mut Rng) -> Program {
    const TABLE: u16 = 0xF000;
    let mut program = Program::with_display();
    program.register(12, *random.choice(&[0x00, 0x81, 0x87]).unwrap());
    program.register(5, (TABLE >> 9) as u8).register(10, random.u8(..)).command(1, 0);
    for _ in 0..0x200 {
        program.write_word(VDP_DATA, if random.u8(..8) == 0 { random.u16(..) } else { 0 });
    }
    let count = random.u16(2..=64);
    let spread = random.u16(8..300);
    let sizes = random.u16(1..=16);
    program.command(1, TABLE);
    for number in 1..=count {
        let x = if random.u8(..12) == 0 { 0 } else { random.u16(100..460) };
        let size_and_link = random.u16(..sizes) << 8 | (number % count);
        for word in [random.u16(250..250 + spread) % 400, size_and_link, random.u16(..) & 0x180F, x]
        {
            program.write_word(VDP_DATA, word);
        }
    }
    let again = program.here();
    for entry in 0..40 {
        // MOVE.W #turns,D0, and DBF to itself.
        program.words(&[0x303C, random.u16(..1500), 0x51C8, 0xFFFE]);
        program.copy_word(VDP_CONTROL, RAM + 2 * entry);
        if random.u8(..4) == 0 {
            let word = TABLE + 8 * random.u16(..count) + if random.bool() { 0 } else { 6 };
            program.command(1, word).write_word(VDP_DATA, random.u16(120..400));
        }
    }
    program.jump(again);
    program
}

/// Noise behind a valid header.
pub fn random_bytes(random: &mut Rng) -> Rom {
    let mut program = Program::with_display();
    // Address registers start on the devices, and every exception lands somewhere in the noise.
    for (register, address) in
        (0..).zip([VDP_DATA, VDP_CONTROL, 0xA0_0000, 0xA1_0000, 0xA1_1100, 0xA1_30F0, RAM])
    {
        program.words(&[0x41F9 | register << 9]).long(address);
    }
    program.0.extend((0..0x4000).map(|_| random.u16(..)));
    let mut image = program.rom().bytes().to_vec();
    for vector in image[8..0x100].as_chunks_mut().0 {
        *vector = (START + 2 * random.u32(..0x4000)).to_be_bytes();
    }
    Rom::new(image)
}
