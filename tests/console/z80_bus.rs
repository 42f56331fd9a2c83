//! The Z80 on the 68000's bus. Where no source is named, the expected values are from the same programs
//! on Nuked-MD, a model of the die.

use megascope::internals::{Console, Crash, Model, Region, Space};

use crate::program::*;

const LOAD: u8 = 0x3A;
const STORE: u8 = 0x32;
const HALT: u8 = 0x76;
/// LD (0x1000),A
const KEEP: [u8; 3] = [STORE, 0x00, 0x10];

fn kept(console: &Console) -> u8 {
    console.peek(Space::Z80Ram, 0x1000).unwrap()
}

fn with_bank(address: u32) -> Program {
    let mut program = Program::with_display();
    program.command(1, 0).write_word(VDP_DATA, 0x1122).write_word(VDP_DATA, 0x3344).load_z80([]);
    (15..24)
        .fold(&mut program, |program, bit| program.write_byte(0xA0_6000, (address >> bit) as u8));
    program
}

#[test]
fn an_access_that_nothing_answers_locks_the_console() {
    for (opcode, address, bank, locks_at) in [
        (LOAD, 0x7F00_u16, 0, Some(0xC0_0000)),
        (LOAD, 0x7F05, 0, None),
        (LOAD, 0x7F11, 0, Some(0xC0_0011)),
        (LOAD, 0x7F1D, 0, None),
        (LOAD, 0x7F20, 0, Some(0xC0_0020)),
        (STORE, 0x7F00, 0, None),
        (STORE, 0x7F08, 0, Some(0xC0_0008)),
        (STORE, 0x7F10, 0, None),
        (STORE, 0x7F80, 0, Some(0xC0_0080)),
        (LOAD, 0x8100, 0xA0_0000, Some(0xA0_0100)),
        (STORE, 0x8100, 0xA0_0000, Some(0xA0_0100)),
        (LOAD, 0x8000, 0x90_0000, Some(0x90_0000)),
        (LOAD, 0x8010, 0xFF_0000, None),
    ] {
        let [low, high] = address.to_le_bytes();
        let mut program = with_bank(bank);
        program.run_z80(&[opcode, low, high, 0x3E, 1, STORE, 0x00, 0x10, HALT]).hang();
        let console = program.run(1);
        let locked_at = console.crash().map(|crash| match crash {
            Crash::LockUp(address) => address.get(),
            Crash::DoubleFault => panic!("{crash}"),
        });
        assert_eq!(
            (locked_at, kept(&console) == 1),
            (locks_at, locks_at.is_none()),
            "{address:04X}"
        );
        let tolerant = program.run_on(Model { tolerant: true, ..Model::new(Region::Us) }, 1);
        assert_eq!((tolerant.crash(), kept(&tolerant)), (None, 1));
    }
}

/// A long wait first, after which the Z80 is no longer followed closely for being new.
fn after_three_frames(code: &[u8]) -> Vec<u8> {
    // LD BC,7000; DEC BC; LD A,B; OR C; JR NZ,back
    [&[0x01, 0x58, 0x1B, 0x0B, 0x78, 0xB1, 0x20, 0xFB], code].concat()
}

#[test]
fn the_data_port_gives_a_word_for_each_read_by_either_cpus_command() {
    let mut program = with_bank(0);
    let reads = [&[LOAD, 0x00, 0x7F, LOAD, 0x01, 0x7F][..], &KEEP, &[HALT]].concat();
    assert_eq!(kept(&program.command(0, 0).run_z80(&reads).hang().run(1)), 0x44);

    let command = [0xAF, STORE, 0x04, 0x7F, STORE, 0x04, 0x7F];
    let code = [&command[..], &[LOAD, 0x01, 0x7F], &KEEP, &[HALT]].concat();
    for code in [after_three_frames(&code), code] {
        assert_eq!(kept(&with_bank(0).run_z80(&code).hang().run(5)), 0x22);
    }
}

/// The line that notaz's testpico reaches on consoles, after 768 turns with two reads in each.
#[test]
fn the_wait_for_the_vdp_is_shorter_than_for_the_cartridge() {
    for (high, lines) in [(0x00, 0x80..=0x80), (0x7F, 0x91..=0x91), (0x80, 0x95..=0x96)] {
        let mut code = vec![0x06, 9, 0x10, 0xFE, 0x21, 0x08, high, 0x01, 0x00, 0x03];
        code.extend([0x7E, 0x7E, 0x0B, 0x78, 0xB1, 0xC2, 10, 0, LOAD, 0x08, 0x7F]);
        code.extend(KEEP.into_iter().chain([HALT]));
        let mut program = with_bank(0);
        program.load_z80((0..).zip(code)).wait_for_line(255).wait_for_line(0);
        let line = kept(&program.write_word(0xA1_1100, 0).hang().run(2));
        assert!(lines.contains(&line), "{high:02X} reached {line:02X}");
    }
}

#[test]
fn a_write_to_work_ram_lands_when_it_happens() {
    for delay in 1..20 {
        // Waits, writes 1, and at once notes the H counter.
        let code = [0x06, delay, 0x10, 0xFE, 0x3E, 1, STORE, 0x00, 0x80, LOAD, 0x09, 0x7F];
        let mut program = with_bank(RAM);
        program.run_z80(&after_three_frames(&[&code[..], &KEEP, &[HALT]].concat()));
        program.words(&[0x4A39]).long(RAM).words(&[0x67F8]).copy_word(0xC0_0008, RAM + 2).hang();
        let console = program.run(5);
        let in_line = |count: u8| i32::from(count) - if count >= 0xE4 { 46 } else { 0 };
        let seen = in_line(ram_word(&console, RAM + 2) as u8);
        // A count is 16 ticks. The 68000 needs up to 64 cycles to notice and read, and the Z80 15.5 of its own.
        let lateness = (seen - in_line(kept(&console)) + 105).rem_euclid(210) - 105;
        assert!((-8..=24).contains(&lateness), "delay {delay}: {lateness}");
    }
}
