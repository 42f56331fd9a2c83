//! The states in `tests/fixtures/states`, which earlier builds wrote and which are never made again.
//!
//! `expected.txt` has what the release that wrote version 1 made of its own states.

use super::*;
use crate::console::{Space, Timing};
use crate::debug::recording::{Builds, Recording};

const FRAMES_BEFORE: u64 = 21;
const FRAMES_AFTER: u64 = 60;

/// Runs on, and gives a line of `expected.txt`.
fn outcome(name: &str, play: &mut Play) -> String {
    let mut samples = Vec::new();
    for _ in 0..FRAMES_AFTER {
        play.run_frames(1);
        samples.extend(play.take_samples().as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    }
    let ram = crc32fast::hash(play.console().work_ram());
    let picture = crc32fast::hash(&play.console().picture().to_rgb());
    format!("{name} {ram:08X} {picture:08X} {:08X}", crc32fast::hash(&samples))
}

fn played_from_power_on(name: &str, rom: &Rom) -> Play {
    let freezes = String::from_utf8(fixture_file("freezes.txt")).unwrap();
    let recording =
        Recording::parse(&freezes, rom, Builds::ThisOne).ok().filter(|_| name == "freezes");
    let model = Model { timing: Timing::First, ..usual_start(rom).model };
    let mut play = begin(rom, Start { recording, model, ..usual_start(rom) });
    play.run_frames(FRAMES_BEFORE);
    play.listen_afresh();
    play
}

/// `condition` is what makes the fixture worth having. `spoiled` is the same state without it,
/// which must not pass.
fn judge(name: &str, condition: &[(&str, Value)], spoiled: (&str, Value)) {
    let rom = fixture_rom(name);
    let expectations = String::from_utf8(fixture_file("expected.txt")).unwrap();
    let expected = expectations.lines().find(|line| line.starts_with(name)).unwrap();
    let mut unbroken = played_from_power_on(name, &rom);
    let mut machine = unbroken.console().state();
    // These states are older than the count, for which their timing has no use.
    machine.hardware.ram_refresh = Default::default();
    assert_eq!(outcome(name, &mut unbroken), expected, "from power-on");

    for version in [1, 2] {
        let file = fixture_file(&format!("{name}.v{version}.state"));
        assert!(file.starts_with(format!("megascope state {version}\n").as_bytes()));
        let mut loaded = load(&rom, &file);
        assert_eq!(loaded.take_messages(), [""; 0], "version {version}");
        assert_eq!(loaded.console().state(), machine, "version {version}");
        assert!(!loaded.player().tracker.calls().is_empty(), "version {version}");
        let mut contents = loaded.save_state().describe();
        for (path, value) in condition {
            assert_eq!(value_at(&mut contents, path), value, "{path} in version {version}");
        }
        assert_eq!(outcome(name, &mut loaded), expected, "version {version}");

        *value_at(&mut contents, spoiled.0) = spoiled.1.clone();
        let state = Some(SaveState::from_contents(&contents, &rom).unwrap());
        let outcome = outcome(name, &mut begin(&rom, Start { state, ..usual_start(&rom) }));
        let mut checksums = outcome.split(' ').zip(expected.split(' ')).skip(1);
        assert!(
            checksums.all(|(got, expected)| got != expected),
            "without {}: {outcome}",
            spoiled.0
        );
    }
}

#[test]
fn in_the_middle_of_a_dma() {
    let condition = [
        ("machine.vdp.dma.busy", true.into()),
        ("debugger.running_dma.transfer.kind", "from_bus".into()),
        ("debugger.running_dma.transfer.length", 1024.into()),
    ];
    judge("mid-dma", &condition, ("machine.vdp.dma.busy", false.into()));
}

#[test]
fn with_a_running_z80_and_fm_notes() {
    let condition = [
        ("machine.z80_side.bus_requested", false.into()),
        ("machine.z80_side.in_reset", false.into()),
        ("machine.sound.ym2612.channels.0.operators.3.key_on", true.into()),
        ("machine.sound.ym2612.channels.0.operators.3.envelope.stage", "decay".into()),
        ("machine.sound.ym2612.timer_b.sets_flag", true.into()),
    ];
    judge("z80-and-fm", &condition, ("machine.sound.ym2612.timer_b.running", Value::Nil));
}

#[test]
fn with_pal_interlace() {
    let condition = [
        ("machine.model.region", "eu".into()),
        ("machine.vdp.beam.interlaced", true.into()),
        ("machine.vdp.beam.lines_in_field", 312.into()),
        ("picture.height", 448.into()),
    ];
    judge("pal-interlace", &condition, ("machine.vdp.beam.odd_field", true.into()));
}

#[test]
fn in_the_middle_of_an_eeprom_read() {
    let condition = [
        ("machine.cartridge.eeprom.contents", [0x5A_u8, 0xC3, 0x17, 0x8E][..].into()),
        ("machine.cartridge.eeprom.phase", "reading".into()),
        ("machine.cartridge.eeprom.address", 2.into()),
    ];
    judge("eeprom", &condition, ("machine.cartridge.eeprom.address", 1.into()));
}

#[test]
fn with_a_bank_switched() {
    let bank = "machine.cartridge.banks.0";
    judge("mapper", &[(bank, 2.into())], (bank, 1.into()));
}

#[test]
fn with_frozen_values() {
    let condition = [
        ("freezes.0.address", 0xFF_0002.into()),
        ("freezes.0.bytes", [0_u8, 99][..].into()),
        ("freezes.1.space", Space::Cram.into()),
    ];
    judge("freezes", &condition, ("freezes", Value::Array(Vec::new())));
}

/// The first is older than the release, and the second is from the last build to write version 1.
/// Between them, the tracker gained fields.
#[test]
fn every_kind_of_version_1_opens_with_its_call_stack_and_picture() {
    let rom = star_catcher();
    for (path, has_cut) in [("demo-1.state", false), ("states/star-catcher.v1.state", true)] {
        let mut loaded = load(&rom, &fs::read(project_file("tests/fixtures").join(path)).unwrap());
        assert_eq!(loaded.take_messages(), [""; 0], "{path}");
        assert_eq!(loaded.player().tracker.calls().len(), 2, "{path}");
        let last_frame = loaded.player().record();
        assert!(last_frame.frame == 39 && last_frame.spans.len() > 10, "{path}");
        assert_eq!(last_frame.previous_cut.is_some(), has_cut, "{path}");
        let picture = loaded.console().picture().to_rgb();
        assert!(picture.chunks(3).any(|pixel| pixel != &picture[..3]), "{path}");
    }
}
