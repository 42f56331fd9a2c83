//! Nothing that was played or recorded is lost to a load, a stray key or another game.

use super::Bench;
use crate::debug::Start;
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use crate::inspector::Inspector;
use crate::inspector::recorder::Recorder;
use std::fs;
use std::ops::Range;

impl Bench {
    fn frames(&self) -> Range<u64> {
        self.ui.state().game.inspector().play.frames()
    }

    fn ram(&self) -> Vec<u8> {
        self.ui.state().game.console().work_ram().to_vec()
    }

    fn start_recording(&mut self) {
        let path = self.file("play.txt");
        let game = &mut self.ui.state_mut().game;
        game.recorder = Some(Recorder::new(path, None, game.inspector()));
    }

    /// Plays for a while with a key down, and pauses again.
    fn play(&mut self, key: &str, seconds: f64) {
        self.press("P");
        self.hold(key, seconds);
        self.press("P");
    }

    /// Work RAM at the end of a recording, which begins at its own state if it has one.
    fn ram_after(&self, name: &str) -> Vec<u8> {
        let game = self.ui.state().game.inspector().game().clone();
        let path = self.file(name);
        let recording = Recording::read(&path, &game.rom, Builds::ThisOne).unwrap();
        let state = SaveState::read(&path.with_extension("start.state"), &game.rom).ok();
        let end = recording.frames.end;
        let model = recording.model.unwrap();
        let start = Start { recording: Some(recording), state, ..Start::new(model) };
        let mut inspector = Inspector::new(game, start, None).unwrap();
        while inspector.play.moment().frame < end {
            inspector.finish_frame();
        }
        inspector.console().work_ram().to_vec()
    }
}

#[test]
fn a_future_that_stray_keys_drop_comes_back() {
    let mut bench = Bench::new(20, &[], None);
    bench.play("Left", 1.0);
    let frames = bench.frames();
    let ram = bench.ram();
    bench.ui.state_mut().game.go_to_frame(30);
    bench.play("Right", 0.2);
    assert!(bench.frames().end < 50 && bench.shows("later frames; Ctrl+Z undoes that"));
    for key in ["Comma", "Comma", "Up", "Period"] {
        bench.press(key);
    }
    let strayed = (bench.frames(), bench.ram());

    bench.press("Ctrl+Z");
    bench.press("Ctrl+Z");
    assert_eq!((bench.frame(), bench.frames()), (30, frames.clone()));
    assert_eq!(bench.ui.state().game.inspector().reports.summaries().len() as u64, frames.end);
    bench.ui.state_mut().game.go_to_frame(frames.end - 1);
    assert!(bench.ram() == ram);
    bench.press("Ctrl+Z");
    assert!((bench.frames(), bench.ram()) == strayed, "undoing on comes round again");
}

#[test]
fn a_state_from_this_play_keeps_its_history_and_its_recording() {
    let mut bench = Bench::new(20, &[], None);
    bench.start_recording();
    bench.play("Left", 0.5);
    bench.press("F5");
    let saved = bench.frame();
    bench.play("Up", 0.5);
    bench.hold("F8", 0.01);
    assert_eq!(bench.frames(), 0..saved + 1);
    assert!(bench.shows("later frames from this recording"));
    bench.play("Right", 0.5);
    bench.ui.state_mut().finish().unwrap();
    assert!(bench.ram_after("play.txt") == bench.ram());
    assert!(!bench.file("play.start.state").exists());
}

#[test]
fn a_state_from_elsewhere_sets_the_recording_aside_and_can_be_undone() {
    let mut other = Bench::new(40, &["down@25+30"], None);
    other.press("F5");
    let mut bench = Bench::new(20, &[], None);
    fs::copy(other.file("rom.0.state"), bench.file("rom.0.state")).unwrap();
    bench.start_recording();
    bench.play("Left", 0.5);
    let unedited = bench.ram();
    let place = bench.ui.state().game.inspector().expressions().place_of("game.score").unwrap();
    bench.ui.state_mut().game.inspector_for_edits().edit().set(&place, "777").unwrap();
    let frames = bench.frames();
    let ram = bench.ram();

    bench.press("F8");
    assert!(bench.shows("play.1.txt") && bench.ram_after("play.1.txt") == unedited);
    // The state holds Down too, so the pad never changes.
    bench.play("Down", 0.5);
    let loaded_ram = bench.ram();
    bench.press("Ctrl+Z");
    assert!((bench.frames(), bench.ram()) == (frames, ram));
    assert!(bench.ram_after("play.2.txt") == loaded_ram);

    bench.press("Ctrl+Z");
    bench.press("F5");
    bench.ui.state_mut().finish().unwrap();
    assert!(bench.ram_after("play.txt") == loaded_ram);
}

#[test]
fn a_reload_carries_the_recording_on_or_sets_it_aside() {
    let mut bench = Bench::new(20, &[], None);
    bench.start_recording();
    bench.play("Left", 0.5);
    let ram = bench.ram();
    bench.ui.state_mut().settings.replay_after_reload = true;
    bench.press("Ctrl+Shift+R");
    assert!(!bench.file("play.1.txt").exists());
    bench.ui.state_mut().settings.replay_after_reload = false;
    bench.press("Ctrl+Shift+R");
    assert!(bench.shows("play.1.txt") && bench.ram_after("play.1.txt") == ram);
}
