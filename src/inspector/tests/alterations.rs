//! Cheats and edits of the ROM, through history, states and recordings.

use super::*;
use crate::console::cartridge::CheatCode;
use crate::console::description::Value;
use crate::debug::Moment;
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use crate::symbols::machine::Location;

/// It adds the word at 0x700 to that at 0xFF8000, for ever.
fn adder() -> Game {
    program(&[0x3038, 0x0700, 0xD178, 0x8000, 0x60F6], &[RTE], &[])
}

fn codes(text: &str) -> Vec<CheatCode> {
    CheatCode::parse_all(text).unwrap()
}

fn overwrite(inspector: &mut Inspector, address: u32, bytes: &[u8]) {
    let start = Location::main(crate::console::address::Address::new(address));
    inspector.edit().overwrite(start, bytes).unwrap();
}

#[test]
fn every_way_back_knows_what_was_on() {
    let mut play = inspect(adder(), start(&[]));
    let mut states = Vec::new();
    for frame in 0..60 {
        match frame {
            10 => play.edit().switch_cheats(&codes("000700:0003+FF8002:0009"), true),
            20 => overwrite(&mut play, 0x700, &[0, 5]),
            30 => play.edit().switch_cheats(&codes("000700:0003"), false),
            _ => {}
        }
        play.finish_frame();
        states.push((play.console().state(), number(&play, "*(u16*)0x700")));
    }
    assert_eq!([5, 15, 25, 35].map(|frame| states[frame].1), [0.0, 3.0, 3.0, 5.0]);
    assert_eq!(number(&play, "*(u16*)0xFF8002"), f64::from(0x900));
    let sight = |play: &Inspector| (play.console().state(), number(play, "*(u16*)0x700"));
    let mut on_second_console = Vec::new();
    play.play.replay(5..60, |_, player| on_second_console.push(player.console.state()));
    assert!(on_second_console.iter().eq(states[5..].iter().map(|it| &it.0)));
    for frame in [5, 59, 27, 15] {
        play.travel().seek_frame(frame);
        assert!(sight(&play) == states[frame as usize], "frame {frame}");
    }
    play.travel().seek_frame(35);
    let state = SaveState::from_bytes(&play.play.state().to_bytes(), &adder().rom).ok();
    let loaded = after(24, inspect(adder(), Start { state, ..start(&[]) })).console().state();
    assert!(Value::from(loaded.describe()) == Value::from(states[59].0.describe()));
    let text = play.play.recording().to_string();
    assert!(text.contains("20 set rom 0x700 0005\n30 cheat 000700:0003 off"), "{text}");
    let recording = Recording::parse(&text, &adder().rom, Builds::ThisOne).ok();
    assert!(sight(&after(60, inspect(adder(), Start { recording, ..start(&[]) }))) == states[59]);
}

#[test]
fn a_code_from_the_start_reaches_the_vectors_and_stays_in_the_log() {
    let cheats = codes(&format!("000006:{FUNCTION:04X}+{FUNCTION:06X}:60FE"));
    let mut play = after(2, inspect(adder(), Start { cheats, ..start(&[]) }));
    assert_eq!(play.console().registers().pc(), FUNCTION as u32);
    play.travel().seek(Moment::default());
    play.travel().take_over();
    assert_eq!(play.play.recording().entries.len(), 2);
}

#[test]
fn an_edit_of_the_next_instruction_counts_at_once() {
    let mut play = after(1, inspect(program(&[0x60FE], &[RTE], &[]), start(&[])));
    let pc = play.console().registers().pc();
    // MOVEQ #7,D3, and then the loop.
    overwrite(&mut play, pc, &[0x76, 7, 0x60, 0xFE]);
    assert_eq!(number(&after(1, play), "$d3"), 7.0);
}
