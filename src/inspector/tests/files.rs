use super::*;
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use std::fs;

/// Counts frames in its save RAM.
fn saving_game() -> Game {
    program(&[0x60FE], &[0x5239, 0x0020, 0x0001, RTE], &[])
}

#[test]
fn only_live_play_writes_the_battery_file() {
    let folder = tempfile::tempdir().unwrap();
    let [save, backup, state, input] =
        ["a.srm", "a.srm.bak", "a.state", "a.txt"].map(|name| folder.path().join(name));
    let with_battery = || Start { battery: Some(save.clone()), ..start(&[]) };
    let mut inspector = after(5, inspect(saving_game(), with_battery()));
    inspector.play.state().write(&state).unwrap();
    inspector = after(20, inspector);
    inspector.play.recording().write(&input).unwrap();
    let flushed = |inspector: &mut Inspector| {
        inspector.play.flush_battery().unwrap();
        fs::read(&save).unwrap()
    };
    let saved = flushed(&mut inspector);
    let place = inspector.expressions().place_of("*(u8*)0x200001").unwrap();
    assert_eq!(inspector.why().last_write(&place).unwrap().unwrap().frame, 24);

    inspector.travel().seek_frame(10);
    inspector = after(3, inspector);
    assert_eq!(flushed(&mut inspector), saved);
    let loaded = SaveState::read(&state, &inspector.game().rom).unwrap();
    inspector.travel().restore(loaded);
    assert_eq!(flushed(&mut inspector), saved);
    let recording = Recording::read(&input, &inspector.game().rom, Builds::ThisOne).ok();
    let mut replay = after(8, inspect(saving_game(), Start { recording, ..with_battery() }));
    assert_eq!(flushed(&mut replay), saved);
    assert!(!backup.exists());

    assert_ne!(flushed(&mut after(1, inspector)), saved);
    assert_eq!(fs::read(backup).unwrap(), saved);
}

#[test]
fn playing_on_after_a_recording_keeps_the_save_that_it_displaced() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("a.srm");
    let play = |frames, recording| {
        let start = Start { recording, battery: Some(save.clone()), ..start(&[]) };
        let mut inspector = after(frames, inspect(saving_game(), start));
        inspector.play.flush_battery().unwrap();
        inspector
    };
    let recording = play(3, None).play.recording();
    play(20, None);
    let precious = fs::read(&save).unwrap();
    assert!(play(6, Some(recording.clone())).play.take_messages()[0].contains("a.srm.original"));
    play(6, Some(recording));
    assert_eq!(fs::read(folder.path().join("a.srm.original")).unwrap(), precious);
}

#[test]
fn a_frozen_bit_field_leaves_its_neighbours_free_in_a_recording_too() {
    // Each frame adds one to the byte at 0xFF8000.
    let game = || program(&[0x60FE], &[0x5238, 0x8000, RTE], &[]);
    let mut inspector = after(1, inspect(game(), start(&[])));
    let mut place = inspector.expressions().place_of("*(u8*)0xFF8000").unwrap();
    place.bits = Some(crate::symbols::types::Bits { shift: 4, width: 4 });
    inspector.edit().freeze(&place, "9").unwrap();
    inspector = after(20, inspector);
    assert_eq!(number(&inspector, "*(u8*)0xFF8000"), f64::from(0x94));
    let text = inspector.play.recording().to_string();
    let recording = Recording::parse(&text, &game().rom, Builds::ThisOne).ok();
    let replay = after(21, inspect(game(), Start { recording, ..start(&[]) }));
    assert!(replay.console().state() == inspector.console().state());
}

#[test]
fn a_state_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.state");
    let inspector = demo(&[]);
    let good = inspector.play.session.save_state().to_bytes();
    let newer = [b"megascope state 3", &good[17..]].concat();
    let foreign = inspect(saving_game(), start(&[])).play.session.save_state().to_bytes();
    let cuts =
        [0, 9, 17, 20, 25, good.len() - 1].map(|length| (good[..length].to_vec(), "cut short"));
    let others = [(newer, "newer"), (foreign, "another ROM"), (b"hello".into(), "not a Megascope")];
    for (bytes, cause) in cuts.into_iter().chain(others) {
        fs::write(&path, bytes).unwrap();
        let error = SaveState::read(&path, &inspector.game().rom).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("bad.state"), "{error}");
    }
}

#[test]
fn a_profile_with_a_mistake_leaves_the_old_one_in_use() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("demo.profile.toml");
    fs::write(&path, "version = 1\nengine = 'first'").unwrap();
    let game = Game::open(&GameFiles { profile: Some(path.clone()), ..demo_files() }).unwrap();
    let mut inspector = after(40, inspect(game, start(&[])));
    fs::write(&path, "version = 1\nengine = ").unwrap();
    assert_eq!(inspector.reload_profile().unwrap_err().line, Some(2));
    assert_eq!(inspector.report().engine.as_deref(), Some("first"));
    fs::write(&path, "version = 1\n[[probe]]\nenter = 'collide'\nwarn = 'new'").unwrap();
    inspector.reload_profile().unwrap();
    assert_eq!(inspector.play.notes()[0].text, "new");
}
