//! Devices, recordings, turbo and the input's editor.

use super::Bench;
use crate::console::ports::{DeviceKind, Pointer};
use crate::console::region::Region;
use crate::debug::input_edit::{Change, InputEdit};
use egui::{PointerButton, pos2, vec2};
use egui_kittest::kittest::Queryable;
use std::fs;

impl Bench {
    fn choose(&mut self, menu: &str, item: &str) {
        self.click("Input");
        self.ui.get_by_label_contains(menu).click();
        self.wait(0.0);
        self.ui.get_all_by_label(item).last().unwrap().click();
        self.wait(0.0);
    }

    /// The recording's lines of actions.
    fn actions(&self) -> String {
        let text = self.ui.state().game.inspector().play.whole_input().0.to_string();
        let lines = text.lines().filter(|line| line.starts_with(|it: char| it.is_ascii_digit()));
        lines.collect::<Vec<_>>().join("; ")
    }

    fn edit_input(&mut self, frames: std::ops::Range<u64>, change: Change) {
        self.ui.state_mut().game.edit_input(&InputEdit { frames, change });
        self.wait(0.0);
    }

    fn plays_like(&self, other: &Self) -> bool {
        self.ui.state().game.console().state() == other.ui.state().game.console().state()
    }
}

#[test]
fn the_menu_restarts_on_another_console_which_a_reload_keeps() {
    let mut bench = Bench::new(20, &[], None);
    let model = |bench: &Bench| bench.ui.state().game.console().model();
    let first = model(&bench);
    bench.choose("Port 2", "Justifier");
    bench.choose("Region", "Europe, 50 Hz");
    bench.press("Ctrl+Z");
    assert_eq!(
        (model(&bench).region, model(&bench).devices()[1]),
        (Region::Us, DeviceKind::Justifier)
    );
    bench.press("Ctrl+Z");
    assert_eq!((model(&bench), bench.frame()), (first, 20));
    bench.choose("Port 1", "Team Player");
    bench.press("Ctrl+Shift+R");
    assert_eq!(model(&bench).devices()[0], DeviceKind::TeamPlayer);
}

#[test]
fn the_pointer_aims_and_fires_a_gun() {
    let mut bench = Bench::new(1, &[], None);
    bench.choose("Port 2", "Menacer");
    bench.press("F1");
    bench.wait(0.1);
    let at = bench.ui.state().screen.to_window * pos2(100.5, 50.5);
    bench.click_at(at, PointerButton::Primary);
    bench.wait(0.1);
    assert!(bench.actions().contains("hold none / a+aim=100,50"), "{}", bench.actions());
    assert_eq!(bench.ui.state().game.console().controls().0[1], "aim=100,50".parse().unwrap());
}

#[test]
fn a_click_captures_the_mouse_until_escape() {
    let mut bench = Bench::new(1, &[], None);
    bench.choose("Port 2", "Mouse");
    bench.wait(0.1);
    let screen = &bench.ui.state().screen;
    let (at, scale) = (screen.space.center(), screen.to_window.scale().y);
    bench.click_at(at, PointerButton::Primary);
    bench.ui.state_mut().input.pointer.take_motion(vec2(10.0, -4.0) * scale);
    bench.wait(0.1);
    assert!(bench.actions().contains("hold none / move=10,-4"), "{}", bench.actions());
    assert_eq!(bench.ui.state().game.console().controls().0[1].pointer, Pointer::Rest);
    bench.press("Escape");
    assert!(!bench.ui.state().input.pointer.is_captured());
}

#[test]
fn turbo_is_recorded_as_presses_and_the_recording_plays_from_the_menu() {
    let mut bench = Bench::new(9, &[], None);
    bench.choose("Turbo", "A");
    bench.press("Ctrl+K");
    let context = bench.ui.ctx.clone();
    bench.ui.state_mut().take_key(winit::keyboard::KeyCode::KeyA, Default::default(), &context);
    (0..6).for_each(|_| bench.press("Period"));
    bench.ui.state_mut().input.release_all();
    bench.press("Ctrl+K");
    let saved = fs::read_to_string(bench.file("rom.play-1.txt")).unwrap();
    assert!(saved.ends_with("stop 16\n10 hold a\n12 hold none\n14 hold a\nend\n"), "{saved}");
    bench.choose("Play a recording", "rom.play-1.txt");
    assert!(bench.shows("Playing to frame 15"));
    bench.ui.state_mut().game.reach_frame(15);
    bench.wait(0.0);
    assert!(bench.plays_like(&Bench::new(15, &["a@10+2", "a@14+2"], None)));
}

#[test]
fn the_display_counts_frames_and_lag() {
    let mut bench = Bench::new(60, &["b@50+3"], None);
    bench.press("Ctrl+I");
    let summaries = bench.ui.state().game.inspector().reports.summaries();
    let lag_before = summaries.iter().filter(|it| it.frame <= 45 && it.timing.lag).count();
    assert!(bench.shows("Frame 60  Lag") && !bench.shows(&format!("Lag {lag_before}\n")));
    bench.ui.state_mut().game.go_to_frame(45);
    bench.wait(0.0);
    assert!(bench.shows(&format!("Frame 45  Lag {lag_before}\n")));
}

#[test]
fn the_game_follows_an_edit_and_keeps_the_later_input() {
    let mut bench = Bench::new(60, &["left@20+10", "up@50+5"], None);
    bench.ui.state_mut().game.go_to_frame(40);
    bench.edit_input(22..26, Change::Delete);
    assert_eq!(bench.actions(), "20 hold left; 26 hold none; 46 hold up; 51 hold none");
    assert!(bench.plays_like(&Bench::new(40, &["left@20+6"], None)));
    bench.edit_input(44..46, Change::Insert);
    bench.ui.state_mut().game.reach_frame(58);
    bench.wait(0.0);
    assert!(bench.plays_like(&Bench::new(58, &["left@20+6", "up@48+5"], None)));
    bench.press("Ctrl+Z");
    assert_eq!(bench.actions(), "20 hold left; 26 hold none; 46 hold up; 51 hold none");
    // A button drops input that has yet to run, as it drops any future.
    bench.hold("Down", 0.0);
    bench.press("Period");
    assert_eq!(bench.actions(), "20 hold left; 26 hold none; 41 hold down");
    (0..2).for_each(|_| bench.press("Ctrl+Z"));
    assert_eq!(bench.actions(), "20 hold left; 30 hold none; 50 hold up; 55 hold none");
}

#[test]
fn a_click_on_a_cell_toggles_it_and_the_roll_is_saved() {
    let mut bench = Bench::new(4, &[], None);
    bench.press("Ctrl+E");
    let corner = bench.ui.get_by_label("Roll of frames").rect().min;
    let cell = |frame: f32, column: f32| corner + vec2(75.0 + 22.0 * column, 8.0 + 16.0 * frame);
    for at in [cell(2.0, 4.0), cell(6.0, 0.0), cell(3.0, 5.0), cell(3.0, 5.0)] {
        bench.click_at(at, PointerButton::Primary);
    }
    bench.click("Save");
    let saved = fs::read_to_string(bench.file("rom.play-1.txt")).unwrap();
    assert!(saved.ends_with("stop 7\n2 hold a\n3 hold none\n6 hold up\nend\n"), "{saved}");
}

#[test]
fn a_dropped_recording_can_be_edited_ahead_of_the_game_and_taken_back() {
    let mut bench = Bench::new(9, &["up@2+1"], None);
    let text = "megascope recording 1\nstop 40\n20 hold a\n30 hold b\nend";
    fs::write(bench.file("theirs.txt"), text).unwrap();
    let path = Some(bench.file("theirs.txt"));
    bench.ui.input_mut().dropped_files.push(egui::DroppedFile { path, ..Default::default() });
    bench.wait(0.0);
    bench.edit_input(22..25, Change::Delete);
    assert_eq!(bench.actions(), "20 hold a; 27 hold b");
    bench.press("Ctrl+Z");
    assert_eq!(bench.actions(), "20 hold a; 30 hold b");
    bench.press("Ctrl+Z");
    assert_eq!((bench.frame(), &*bench.actions()), (9, "2 hold up; 3 hold none"));
}

#[test]
fn the_devices_of_the_header_come_first() {
    let mut bench = Bench::new(1, &[], None);
    let mut rom = fs::read(bench.file("rom.bin")).unwrap();
    rom[0x190..0x1A0].copy_from_slice(format!("{:16}", "MJ").as_bytes());
    fs::write(bench.file("rom.bin"), rom).unwrap();
    bench.press("Ctrl+Shift+R");
    bench.click("Input");
    bench.ui.get_by_label_contains("Port 2").click();
    bench.wait(0.0);
    let labels = ["Mouse", "Three-button pad", "Others", "Six-button pad"];
    assert!(labels.map(|label| bench.ui.get_by_label(label).rect().top()).is_sorted());
}
