//! A state carries the inputs that led to it, so that a recording goes on from power-on.

use super::*;
use crate::console::Space;
use crate::debug::actions::{Action, Patch};
use crate::debug::recording::{Builds, Recording};
use crate::debug::{DEFAULT_HISTORY_BYTES, save_state::LONGEST_INPUTS};

fn with_presses(rom: &Rom, presses: &[&str]) -> Start {
    let presses = presses.iter().map(|press| press.parse().unwrap()).collect();
    Start { presses, ..usual_start(rom) }
}

fn through_a_file(play: &Play) -> Option<SaveState> {
    Some(SaveState::from_bytes(&play.save_state().to_bytes(), play.console().rom()).unwrap())
}

/// Plays the text of the recording, from power-on or from a state.
fn assert_replays(play: &Play, state: Option<SaveState>) {
    let rom = play.console().rom();
    let recording = Recording::parse(&play.recording().to_string(), rom, Builds::ThisOne).unwrap();
    assert_eq!(recording.frames, 0..play.moment().frame);
    let mut replay = begin(rom, Start { recording: Some(recording), state, ..usual_start(rom) });
    replay.run_frames(play.moment().frame - replay.moment().frame);
    assert_eq!(replay.console().state(), play.console().state());
}

#[test]
fn a_recording_reaches_back_over_two_loads() {
    let rom = star_catcher();
    let mut first = begin(&rom, with_presses(&rom, &["left@25+30"]));
    first.run_frames(35);
    first.run_ticks(1000);
    first.act(Action::Freeze(Patch::new(Space::Bus, 0xFF_8000, vec![7])));
    first.run_ticks(1000);

    let start = with_presses(&rom, &["right@38+30"]);
    let mut second = begin(&rom, Start { state: through_a_file(&first), ..start });
    second.run_frames(10);
    // Pressing reset twice would show, if playing from the state did so.
    second.act(Action::Reset);

    let mut third = begin(&rom, with_presses(&rom, &["up@70+9"]));
    third.run_frames(3);
    third.load_state(through_a_file(&second).unwrap());
    third.run_frames(40);
    assert_replays(&third, None);
    assert_replays(&third, through_a_file(&second));
}

#[test]
fn a_state_from_the_past_has_none_of_the_future() {
    let rom = star_catcher();
    let mut first = begin(&rom, with_presses(&rom, &["left@25+5", "right@40+5"]));
    first.keep_history(DEFAULT_HISTORY_BYTES);
    first.run_frames(50);
    first.seek(Moment::start_of(35));
    let mut second = begin(&rom, Start { state: through_a_file(&first), ..usual_start(&rom) });
    second.run_frames(15);
    assert_replays(&second, None);
}

#[test]
fn the_battery_save_that_the_play_began_with_comes_along() {
    let rom = fixture_rom("eeprom");
    // The game writes four bytes, and leaves the fifth.
    let save = vec![1, 2, 3, 4, 5];
    let recording = Some(Recording { battery: Some(save.clone()), ..Recording::default() });
    let mut first = begin(&rom, Start { recording, ..usual_start(&rom) });
    first.run_frames(5);
    let mut second = load(&rom, &first.save_state().to_bytes());
    second.run_frames(5);
    assert!(second.recording().battery.unwrap().starts_with(&save));
    assert_replays(&second, None);
}

#[test]
fn a_play_from_a_state_without_inputs_is_recorded_from_that_state() {
    let rom = fixture_rom("freezes");
    let mut long_play = begin(&rom, usual_start(&rom));
    long_play.run_frames(21);
    let edit = Patch::new(Space::Bus, 0xFF_8000, vec![0; 0x4000]);
    for _ in 0..LONGEST_INPUTS / (2 * edit.bytes.len()) {
        long_play.act(Action::Set(edit.clone()));
    }
    for file in [fixture_file("freezes.v1.state"), long_play.save_state().to_bytes()] {
        let mut play = load(&rom, &file);
        play.run_frames(2);
        assert_eq!(play.recording().frames, 21..23);
        assert!(through_a_file(&play).unwrap().inputs.is_none());
    }
}
