use super::Bench;
use crate::desktop::screen::fitted_size;
use crate::desktop::settings::{Aspect, Settings};
use egui::vec2;
use egui_kittest::kittest::Queryable;
use std::fs;

#[test]
fn the_game_runs_at_the_consoles_rate_and_rests_when_paused_or_minimised() {
    let mut bench = Bench::new(9, &[], None);
    let now = bench.now;
    assert!(!bench.ui.state_mut().advance(now, false), "a paused game needs no drawing");
    bench.hold("P", 2.0);
    assert_eq!(bench.frame(), 9 + 120);
    bench.hold("F4", 2.0);
    assert_eq!(bench.frame(), 9 + 120 + 30);
    let later = bench.now + std::time::Duration::from_secs(1);
    bench.ui.state_mut().advance(later, true);
    assert_eq!(bench.frame(), 9 + 120 + 30);
}

#[test]
fn a_tap_between_two_frames_counts_and_typing_does_not() {
    let mut bench = Bench::new(20, &[], None);
    bench.press("Up");
    bench.press("Period");
    assert_eq!(bench.value("game.pad"), 1.0);
    bench.ui.get_all_by_role(egui::accesskit::Role::TextInput).next().unwrap().focus();
    bench.wait(0.0);
    for key in ["Up", "S", "Period"] {
        bench.press(key);
    }
    assert_eq!(bench.frame(), 21);
    bench.click("Frame");
    bench.press("Period");
    assert_eq!((bench.frame(), bench.value("game.pad")), (22, 0.0));
}

#[test]
fn play_after_rewinding_does_not_repeat_the_old_buttons() {
    let mut bench = Bench::new(20, &[], None);
    bench.press("P");
    bench.hold("Up", 1.0);
    bench.hold("Backspace", 0.5);
    assert_eq!(bench.value("game.pad"), 1.0);
    bench.wait(0.1);
    assert!(bench.frame() < 60);
    assert_eq!(bench.value("game.pad"), 0.0);
}

#[test]
fn slots_save_load_and_undo_both() {
    let mut bench = Bench::new(20, &[], None);
    for key in ["F7", "F5", "Period", "Period", "F5", "Ctrl+Z", "Period", "F8"] {
        bench.press(key);
    }
    assert_eq!(bench.frame(), 20);
    bench.press("Ctrl+Z");
    assert_eq!(bench.frame(), 23);
    fs::write(bench.file("rom.2.state"), "megascope sta").unwrap();
    for key in ["F7", "F8", "F3"] {
        bench.press(key);
    }
    assert_eq!(bench.frame(), 23);
    assert!(
        bench.shows("cut short") && bench.shows("1: frame 20") && bench.shows("2: does not fit")
    );
}

#[test]
fn a_rebound_key_works_and_is_saved() {
    let mut bench = Bench::new(20, &[], None);
    bench.press("F9");
    bench.click("Period");
    for key in ["Ctrl+X", "Escape", "Period", "Ctrl+X", "F2"] {
        bench.hold(key, 0.3);
    }
    assert_eq!(bench.frame(), 21);
    assert!(bench.shows("Ctrl+X"));
    let saved = fs::read_to_string(bench.file("settings/settings.toml")).unwrap();
    assert!(saved.contains("next_frame = \"Ctrl+X\""), "{saved}");
}

#[test]
fn a_dropped_file_is_opened_and_a_bad_one_leaves_the_game_running() {
    let mut bench = Bench::new(20, &[], None);
    fs::write(bench.file("empty.bin"), "").unwrap();
    // Its stack is at an odd address and its first instruction is illegal.
    let mut crashing = fs::read(bench.file("rom.bin")).unwrap();
    crashing[..8].copy_from_slice(&[0, 0xFF, 0, 1, 0, 0, 2, 0]);
    crashing[0x200..0x202].copy_from_slice(&[0x4A, 0xFC]);
    fs::write(bench.file("crash.bin"), crashing).unwrap();
    for (name, frame) in [("empty.bin", 20), ("crash.bin", 0)] {
        let path = Some(bench.file(name));
        bench.ui.input_mut().dropped_files.push(egui::DroppedFile { path, ..Default::default() });
        bench.wait(0.0);
        assert_eq!(bench.frame(), frame);
    }
    // With the overlay open, the game pauses just before it crashes.
    bench.wait(0.1);
    bench.hold("P", 0.1);
    assert!(bench.shows("empty.bin") && bench.shows("The game has crashed"));
    assert_eq!(
        bench.ui.state().remembered.recent_files,
        ["crash.bin", "rom.bin"].map(|name| bench.file(name))
    );
}

#[test]
fn a_rebuild_keeps_watches_and_breaks() {
    let mut bench = Bench::new(20, &["up@10+30"], None);
    bench.break_when("game.ticks == 1000");
    bench.open_panel("Watches");
    bench.focus_field(2);
    bench.type_then("actors[0].y", &[egui::Key::Enter]);
    let y = bench.value("actors[0].y");
    let settings = &mut bench.ui.state_mut().settings;
    settings.watch = true;
    settings.replay_after_reload = true;
    let mut rom = fs::read(bench.file("rom.bin")).unwrap();
    rom.extend([0; 2]);
    for (bytes, is_whole) in [(&rom[..0], false), (&rom[..], true)] {
        fs::write(bench.file("rom.bin"), bytes).unwrap();
        bench.wait(1.0);
        assert_eq!(bench.shows("Reloaded"), is_whole);
    }
    assert_eq!((bench.frame(), bench.value("actors[0].y")), (20, y));
    assert!(bench.shows("actors[0].y"));
    assert_eq!(bench.ui.state().game.inspector().breakpoints.frame_end.conditions().count(), 1);
}

#[test]
fn a_minimised_window_plays_for_a_debugger_that_waits() {
    use crate::inspector::{Break, Inspector};
    use crate::remote::{HostRequest, Server};
    use std::{cell::RefCell, rc::Rc, time::Duration};

    struct Continuing;
    impl Server for Continuing {
        fn poll(&mut self, _: &mut Inspector, _: Duration) -> bool {
            false
        }
        fn request(&self) -> HostRequest {
            HostRequest::Play
        }
        fn played(&mut self, _: &Inspector, _: Option<Break>) {}
    }
    let mut bench = Bench::new(10, &[], None);
    let app = bench.ui.state_mut();
    app.game.serving = Some(crate::desktop::game::Serving::new(Rc::new(RefCell::new(Continuing))));
    app.advance(bench.now, true);
    assert_eq!(bench.frame(), 11);
}

#[test]
fn the_picture_fits_its_space() {
    let size = |aspect, integer_scaling| {
        let mut settings = Settings::default();
        settings.aspect = aspect;
        settings.integer_scaling = integer_scaling;
        fitted_size(vec2(320.0, 224.0), 1.25, vec2(1920.0, 1080.0), &settings)
    };
    assert_eq!(size(Aspect::Television, false), vec2(1350.0, 1080.0));
    assert_eq!(size(Aspect::Television, true), vec2(1120.0, 896.0));
    assert_eq!(size(Aspect::SquarePixels, true), vec2(1280.0, 896.0));
    assert_eq!(size(Aspect::Stretch, false), vec2(1920.0, 1080.0));
}

#[test]
fn a_rebuild_in_the_past_keeps_the_later_play_and_a_lost_elf_loses_no_break() {
    let mut bench = Bench::new(60, &["up@40+15"], None);
    bench.break_when("game.ticks == 1000");
    let y = bench.value("actors[0].y");
    let elf = fs::read(bench.file("rom.elf")).unwrap();
    let app = bench.ui.state_mut();
    app.settings.watch = true;
    app.settings.replay_after_reload = true;
    app.game.go_to_frame(10);
    for (bytes, breaks) in [(&elf[..2000], 0), (&elf[..], 1)] {
        fs::write(bench.file("rom.elf"), bytes).unwrap();
        bench.wait(1.0);
        assert_eq!(
            bench.ui.state().game.inspector().breakpoints.frame_end.conditions().count(),
            breaks
        );
        assert_eq!(bench.frame(), 10);
    }
    bench.ui.state_mut().game.go_to_frame(60);
    assert_eq!((bench.frame(), bench.value("actors[0].y")), (60, y));

    let rom = fs::read(bench.file("rom.bin")).unwrap();
    fs::write(bench.file("rom.bin"), &rom[..6000]).unwrap();
    bench.wait(1.0);
    assert!(bench.shows("cut short") && bench.value("actors[0].y") == y);
}

#[test]
fn stepping_by_phase_loses_no_warning_and_no_break() {
    let profile = "version = 1\n[[probe]]\nenter = 'collide'\nwarn = 'tick {game.ticks}'";
    let mut bench = Bench::new(40, &[], Some(profile));
    let next_tick = bench.value("game.ticks") + 1.0;
    let inspector = bench.ui.state_mut().game.inspector_for_settings();
    inspector
        .breakpoints
        .frame_end
        .add_condition(&format!("game.ticks == {next_tick}"), &inspector.play)
        .unwrap();
    while bench.value("game.ticks") < next_tick {
        bench.press("Ctrl+Period");
    }
    bench.hold("P", 0.2);
    let game = &bench.ui.state().game;
    assert_eq!((game.is_paused, game.frame()), (true, 41));
    assert_eq!(game.notes.iter().filter(|note| note.frame == 41).count(), 1);
}
