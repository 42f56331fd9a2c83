//! The list of version 2's keys, which may grow and may never lose or rename one.

use super::program::Program;
use super::*;
use crate::console::cartridge::tests::Image;
use crate::debug::actions::Action;
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{Note, NoteKind, Span};
use std::collections::BTreeSet;

/// Where one shape stands in several places, the list has it once: as the second of a pair.
const SAME_SHAPES: [(&str, &str); 10] = [
    ("machine.io.devices[].pads[].", "machine.io.pads[]."),
    ("machine.vdp.interrupts.external.", "machine.vdp.interrupts.line."),
    ("debugger.this_frame.", "debugger.last_frame."),
    ("debugger.stack.parked_calls[].", "debugger.stack.calls[]."),
    ("debugger.stack.calls[].callee.", "debugger.last_frame.spans[].callee."),
    ("debugger.last_frame.previous_cut.callees[].", "debugger.last_frame.spans[].callee."),
    ("debugger.last_frame.previous_cut.loop_holder.", "debugger.last_frame.spans[].callee."),
    ("debugger.interrupted_waits[].loop.", "debugger.polling.loop."),
    ("debugger.polling.known_waits[].", "debugger.polling.loop."),
    ("machine.sound.ym2612.timer_a.", "machine.sound.ym2612.timer_b."),
];

fn add_keys(state: &SaveState, keys: &mut BTreeSet<String>) {
    for (_, form) in paths_in(&state.describe()) {
        let key = form.trim_start_matches('.').trim_end_matches("[]").to_owned();
        keys.insert(SAME_SHAPES.iter().fold(key, |key, (from, to)| key.replace(from, to)));
    }
}

/// What only a profile or a task switch would bring about.
fn add_rare_records(state: &mut SaveState) {
    let record = &mut state.last_frame;
    record.labels.push((0, "label".into()));
    record.states.push((0, "state".into()));
    record.notes.push(Note { kind: NoteKind::Log, frame: 0, scanline: 0, text: "note".into() });
    let task = Callee::Task { at: Address::new(0), yielded: false };
    record.spans.push(Span { callee: task, ..record.spans[0] });
}

/// The Z80 writes on the 68000's bus for ever.
fn state_with_posted_writes() -> SaveState {
    let mut program = Program::with_display();
    // LD (0x8000),A, and JR back to it.
    program.load_z80((0..).zip([0x32, 0x00, 0x80, 0x18, 0xFB]));
    let rom = program.write_word(0xA1_1100, 0).hang().rom();
    let mut play = begin(&rom, usual_start(&rom));
    play.run_frames(1);
    play.save_state()
}

fn state_with_alterations() -> SaveState {
    let rom = Program::with_display().hang().rom();
    let mut play = begin(&rom, usual_start(&rom));
    play.act(Action::SetRom(0x100, vec![1]));
    play.act(Action::Cheat("FF0000:01".parse().unwrap(), true));
    play.save_state()
}

/// One for each part of a cartridge that no fixture has.
fn states_of_rare_boards() -> [SaveState; 5] {
    let mut program = Program::with_display();
    let rom = program.write_word(0xA1_30F0, 0xA000).write_word(0x8_0000, 1).hang().rom();
    let mut bytes = rom.bytes().to_vec();
    bytes.resize(bytes.len().max(0x400), 0);
    let blank = || Image::new(0x400);
    [
        Image(bytes).with(0x100, b"SEGA SSF"),
        blank().with_serial("T-120066"),
        blank().with_serial("T-574023"),
        blank().with_flash(0x3F_0000, 0x3F_FFFF),
        blank().with_checksums(0, 0x507C),
    ]
    .map(|Image(image)| {
        let rom = Rom::new(image);
        let mut play = begin(&rom, usual_start(&rom));
        play.run_frames(1);
        play.save_state()
    })
}

fn rom_for_devices() -> Rom {
    let mut program = Program::with_display();
    program.register(11, 8).write_byte(0xA1_0009, 0xE0).write_byte(0xA1_000B, 0xB0);
    program.hang().rom()
}

/// Each device but the plain pad, in the midst of a frame, with players at work.
fn states_with_devices() -> [SaveState; 3] {
    use crate::console::ports::DeviceKind::{FourWayPlay, Justifier, Menacer, Mouse, TeamPlayer};
    let rom = rom_for_devices();
    [[TeamPlayer, Menacer], [Mouse, Justifier], [FourWayPlay; 2]].map(|devices| {
        let model = usual_start(&rom).model.with_devices(devices.map(Some)).unwrap();
        let presses = ["mode+move=3,-4@0", "p2:aim=9,9@0", "p3:aim=off@0", "p5:a@0"];
        let presses = presses.map(|press| press.parse().unwrap()).into();
        let mut play = begin(&rom, Start { presses, ..Start::new(model) });
        play.run_frames(2);
        play.run_ticks(100 * TICKS_PER_LINE);
        play.save_state()
    })
}

#[test]
fn every_device_comes_back_as_it_was() {
    let rom = rom_for_devices();
    for state in states_with_devices() {
        let loaded = load(&rom, &state.to_bytes()).console().state();
        assert_eq!(loaded.hardware.ports, state.snapshot.console.hardware.ports);
        assert_eq!(loaded.hardware.vdp, state.snapshot.console.hardware.vdp);
    }
}

#[test]
fn the_keys_are_those_of_the_list() {
    let mut keys = BTreeSet::new();
    for name in FIXTURES {
        let mut play = load(&fixture_rom(name), &fixture_file(&format!("{name}.v2.state")));
        let mut state = play.save_state();
        add_rare_records(&mut state);
        add_keys(&state, &mut keys);
        // In the vertical interrupt, and then on a line of the sprite.
        for ticks in [TICKS_PER_LINE / 3, 210 * TICKS_PER_LINE] {
            play.run_ticks(ticks);
            add_keys(&play.save_state(), &mut keys);
        }
    }
    add_keys(&state_with_posted_writes(), &mut keys);
    add_keys(&state_with_alterations(), &mut keys);
    states_with_devices().iter().for_each(|state| add_keys(state, &mut keys));
    states_of_rare_boards().iter().for_each(|state| add_keys(state, &mut keys));

    let list = String::from_utf8(fixture_file("keys.txt")).unwrap();
    let listed: BTreeSet<_> = list.lines().map(str::to_owned).collect();
    let lost: Vec<_> = listed.difference(&keys).collect();
    assert!(
        lost.is_empty(),
        "users' states have these keys, which are no longer written: {lost:#?}"
    );
    let new: Vec<_> = keys.difference(&listed).collect();
    assert!(new.is_empty(), "give these keys a default, and add them to keys.txt: {new:#?}");
}
