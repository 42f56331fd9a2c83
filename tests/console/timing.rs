//! Refresh, interrupts, the V counter and changes of the display. Where no source is named, the expected
//! values are from the same programs on Nuked-MD, a model of the die.

use megascope::internals::{Console, Model, Region};

use crate::program::*;

const COUNTER: u32 = 0xC0_0008;
const RED: [u8; 4] = [255, 0, 0, 255];

#[test]
fn work_rams_refresh_slows_a_loop_by_how_much_it_uses_that_ram() {
    // The body, its turns, and the cycles that they took.
    let loops: [(&[u16], u16, f64); 4] = [
        (&[], 4001, 40_700.0),
        (&[0x3210], 2301, 43_183.0),
        (&[0x5290], 1401, 43_449.0),
        (&[0x2150, 0x0008, 0x4E71], 1101, 43_423.0),
    ];
    for (body, turns, expected) in loops {
        let mut program = Program::with_display();
        program.register(12, 0).words(&[0x41F9]).long(RAM + 0x100).wait_for_line(2);
        program.copy_word(COUNTER, RAM).repeat(turns, body).copy_word(COUNTER, RAM + 2).hang();
        let console = program.run(1);
        let [start, end] = [RAM, RAM + 2].map(|at| {
            let [line, across] = ram_word(&console, at).to_be_bytes().map(f64::from);
            let jumps = if across >= 233.0 {
                218.0
            } else if across >= 133.0 {
                133.0
            } else {
                -38.0
            };
            (171.0 * line + across - jumps) * 20.0 / 7.0
        });
        let error = (end - start) / expected - 1.0;
        assert!(error.abs() < 0.007, "{body:04X?} is off by {error}");
    }
}

/// As notaz's testpico expects of consoles.
#[test]
fn an_interrupt_that_is_enabled_for_one_instruction_is_taken_and_stays_pending() {
    let mut program = Program::with_display();
    program.words(&[0x41F9]).long(VDP_CONTROL).wait_for_line(226).words(&[0x46FC, 0x2000]);
    program.words(&[0x30BC, 0x8164, 0x30BC, 0x8144]).nops(20).copy_word(0xFF_FFFE, RAM);
    program.register(1, 0x64).nops(20).copy_word(0xFF_FFFE, RAM + 2).hang();
    let console = program.run(2);
    assert_eq!([RAM, RAM + 2].map(|at| ram_word(&console, at)), [1, 2]);
}

/// The V counter's values over one field, as ranges.
fn counter_runs(console: Console) -> Vec<(u8, u8)> {
    let mut runs: Vec<(u8, u8)> = Vec::new();
    for &value in console.work_ram()[..600].iter().skip_while(|&&value| value != 1) {
        match runs.last_mut() {
            Some((_, last)) if last.checked_add(1) == Some(value) => *last = value,
            _ => runs.push((value, value)),
        }
    }
    runs
}

/// Charles MacDonald's tables.
#[test]
fn the_v_counter_jumps_by_the_mode_and_not_at_all_with_30_rows_at_60_hz() {
    for (region, mode_2, expected) in [
        (Region::Us, 0x40, &[(1, 0xDA), (0xD5, 0xFF)][..]),
        (Region::Eu, 0x40, &[(1, 0xF2), (0xBA, 0xFF)]),
        (Region::Us, 0x44, &[(1, 0xEA), (0xE5, 0xFF)]),
        (Region::Eu, 0x4C, &[(1, 0xFF), (0, 0x0A), (0xD2, 0xFF)]),
        (Region::Us, 0x4C, &[(1, 0xFF), (0, 0xFF)]),
    ] {
        let mut program = Program::with_display();
        program.register(1, mode_2).words(&[0x41F9]).long(RAM).words(&[0x43F9]).long(COUNTER);
        // Reads until the value changes, and stores that.
        program.repeat(600, &[0x1211, 0xB401, 0x67FA, 0x1401, 0x10C1]).hang();
        let runs = counter_runs(program.run_on(Model::new(region), 3));
        assert_eq!(runs[..expected.len()], *expected, "{region:?} {mode_2:02X}");
    }
    let console = Program::with_display().register(1, 0x4C).hang().run(2);
    assert_eq!(console.frames_per_second().round(), 31.0);
}

fn with_red_plane() -> Program {
    let mut program = Program::with_display();
    program.register(2, 0x30).register(4, 7).register(5, 0x50).register(13, 0x2C);
    program.colour(1, 0x00E).command(1, 0);
    (0..16).fold(&mut program, |program, _| program.write_word(VDP_DATA, 0x1111));
    program
}

#[test]
fn switching_the_display_off_shows_15_pixels_later_than_a_colour_would() {
    let width_of_red = |change: (u8, u8)| {
        let mut program = with_red_plane();
        program.wait_for_line(100).nops(50).register(change.0, change.1).hang();
        program.run(1).picture().row(100).iter().take_while(|&&pixel| pixel == RED).count()
    };
    let dimmed_from = width_of_red((0, 0));
    assert!((32..288).contains(&dimmed_from));
    assert_eq!(width_of_red((1, 0x14)), dimmed_from + 15);
}

/// A television draws every line equally wide.
#[test]
fn lines_of_both_widths_fill_the_picture() {
    for (last_wide_line, width) in [(2, 256), (20, 256), (112, 320), (220, 320)] {
        let mut program = with_red_plane();
        let again = program.here();
        program.wait_for_line(225).register(12, 0x81).wait_for_line(last_wide_line).register(12, 0);
        let console = program.jump(again).run(3);
        assert_eq!(console.picture().width(), width);
        let mut rows = console.picture().rows().enumerate();
        assert!(rows.all(|(y, row)| y == usize::from(last_wide_line) || row.iter().all(|&it| it == RED)));
    }
}
