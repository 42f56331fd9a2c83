//! Which faults refuse a state, and which only cost it a part.

use super::*;
use crate::debug::save_state::envelope;

fn with_value(file: &[u8], path: &str, value: Value) -> Vec<u8> {
    let (version, mut contents) = envelope::open(file).unwrap();
    *value_at(&mut contents, path) = value;
    envelope::wrap(version, &contents)
}

#[test]
fn a_fault_in_the_machine_is_refused_by_its_key() {
    let rom = fixture_rom("eeprom");
    let cases: [(u32, &str, Value, &str); 6] = [
        (
            2,
            "machine.vdp.beam.line",
            262.into(),
            "`machine.vdp.beam.line` is 262, and must be a whole number from 0 to 261",
        ),
        (
            2,
            "machine.io.pads.1.th_high",
            1.into(),
            "`machine.io.pads[1].th_high` is 1, and must be true or false",
        ),
        (2, "machine.z80", Value::Map(Vec::new()), "`machine.z80.af` is missing"),
        (2, "machine.work_ram", [0_u8; 3][..].into(), "`machine.work_ram` must be 65536 bytes"),
        (1, "snapshot.console.cpu.opcode", "nop".into(), "`snapshot.console.cpu.opcode` must be"),
        (
            1,
            "snapshot.console.hardware.vdp.fifo.length",
            5.into(),
            "`machine.vdp.fifo.writes_waiting` is 5",
        ),
    ];
    for (version, path, value, cause) in cases {
        let file = with_value(&fixture_file(&format!("eeprom.v{version}.state")), path, value);
        let error = SaveState::from_bytes(&file, &rom).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_game_goes_on_without_any_other_part() {
    let rom = fixture_rom("z80-and-fm");
    let cases = [
        (
            2,
            "debugger.stack",
            "without its call stack and phases, as `debugger.stack.calls` is missing",
        ),
        (2, "picture.rgb", "without its picture, as `picture.rgb` must be"),
        (2, "inputs", "without the inputs that led to it, as `inputs` must be a recording"),
        (1, "snapshot.tracked.stack", "without its call stack"),
        (1, "picture.rgb", "without its picture"),
    ];
    for (version, path, warning) in cases {
        let file = fixture_file(&format!("z80-and-fm.v{version}.state"));
        let mut whole = load(&rom, &file);
        let mut partial = load(&rom, &with_value(&file, path, "nonsense".into()));
        let messages = partial.take_messages();
        assert!(messages.len() == 1 && messages[0].contains(warning), "{messages:?}");
        whole.run_frames(2);
        partial.run_frames(2);
        assert_eq!(partial.console().state(), whole.console().state(), "{path}");
        assert!(partial.console().picture().rows().eq(whole.console().picture().rows()), "{path}");
        let timing = |play: &Play| (play.player().record().frame, play.player().record().timing());
        assert_eq!(timing(&partial), timing(&whole), "{path}");
    }
}
