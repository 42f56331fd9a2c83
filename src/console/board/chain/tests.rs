//! Every opcode in a chain, against the whole CPU.

use super::*;
use crate::console::cartridge::Rom;
use crate::console::m68k::Decoder;
use crate::console::region::Region;
use crate::console::{Console, Model};
use fastrand::Rng;

const FIRST_INSTRUCTION: u32 = 0x400;
const BYTES_FOR_EACH: u32 = 16;
const ROM_BYTES: u32 = FIRST_INSTRUCTION + 0x1_0000 * BYTES_FOR_EACH + 0x40;

/// Each opcode, followed by words that are often near displacements or addresses in RAM.
fn rom_of_every_opcode(random: &mut Rng) -> Rom {
    let mut word = |number: u32| match number.checked_sub(FIRST_INSTRUCTION / 2) {
        None => 0,
        Some(number) if number % (BYTES_FOR_EACH / 2) == 0 => {
            (number / (BYTES_FOR_EACH / 2)) as u16
        }
        _ => [random.u16(..), random.u16(..8), 0xFFFF - random.u16(..8), 0xFF][random.usize(..4)],
    };
    Rom::new((0..ROM_BYTES / 2).flat_map(|number| word(number).to_be_bytes()).collect())
}

/// Mostly even, and often at the edge of a memory.
fn address(random: &mut Rng) -> u32 {
    let places = [
        0xFF_8000,
        0xFFFF_1000,
        0xE1_0000,
        0,
        0x8000,
        ROM_BYTES,
        Address::VDP_DATA_PORT,
        random.u32(..),
    ];
    let place = places[random.usize(..places.len())];
    let step = if random.u8(..8) == 0 { 1 } else { 2 };
    if random.bool() { place } else { place.wrapping_add_signed(step * random.i32(-12..4)) }
}

fn marks(cpu: &Cpu) -> [u64; 0x400] {
    let mut marks = [0; _];
    cpu.bus.fast.written.work_ram.add_to(&mut marks);
    marks
}

#[test]
fn every_opcode_does_what_it_does_on_the_whole_cpu() {
    let random = &mut Rng::with_seed(1);
    let rom = rom_of_every_opcode(random);
    let decoder = Decoder::default();
    let [mut chained, mut whole] = [(); 2].map(|()| {
        let mut console = Console::without_outputs(
            rom.clone(),
            Model { ram_seed: Some(1), ..Model::new(Region::Us) },
        );
        console.mark_ram_writes(true);
        console.cpu.bus.set_leeway(Leeway::ANY);
        console.cpu
    });
    let mut run_in_a_chain = 0;
    for opcode in (0..=u16::MAX).flat_map(|opcode| [opcode; 3]) {
        let pc = FIRST_INSTRUCTION + BYTES_FOR_EACH * u32::from(opcode);
        whole.registers.set_status(0x2700 | random.u16(..0x20));
        let (data, addresses) = whole.registers.general.split_at_mut(8);
        data.fill_with(|| if random.bool() { random.u32(..8) } else { random.u32(..) });
        addresses.fill_with(|| address(random));
        whole.registers.set_pc(pc, whole.bus.fast.rom_words(pc));
        chained.registers = whole.registers.clone();
        whole.execute(&decoder);
        chained.bus.deadline = chained.bus.hardware.clock;
        match chained.run_chain() {
            Some(_) => run_in_a_chain += 1,
            None => chained.execute(&decoder),
        }
        let [chained, whole] = [&chained, &whole].map(|cpu| {
            let hardware = &cpu.bus.hardware;
            (
                &cpu.registers,
                hardware.clock,
                hardware.ram_refresh,
                &hardware.work_ram,
                hardware.vdp.write_target(),
            )
        });
        assert_eq!(chained, whole, "{opcode:04X}");
    }
    assert!(
        marks(&whole)
            .into_iter()
            .zip(marks(&chained))
            .all(|(written, marked)| written & !marked == 0)
    );
    // Of the opcodes, 45,815 are instructions.
    assert!(run_in_a_chain > 45_815, "{run_in_a_chain}");
}
