//! What is typed for a field never plays the game.

use super::Bench;
use egui::{Key, PointerButton};
use egui_kittest::kittest::Queryable;
use winit::keyboard::{KeyCode, ModifiersState};

impl Bench {
    /// Ten frames in the past, where a pad's button would drop the future.
    fn with_a_future() -> Self {
        let mut bench = Self::new(60, &[], None);
        bench.ui.state_mut().game.go_to_frame(50);
        bench.wait(0.0);
        bench
    }

    /// These are pad 1's A, play and pause.
    #[track_caller]
    fn expect_keys_to_miss_the_game(&mut self, place: &str) {
        let frames = self.ui.state().game.inspector().play.frames();
        ["A", "P", "P"].into_iter().for_each(|key| self.hold(key, 0.05));
        assert_eq!(
            (self.frame(), self.ui.state().game.inspector().play.frames()),
            (50, frames),
            "{place}"
        );
    }
}

#[test]
fn the_field_for_a_break_keeps_the_focus_after_enter() {
    let mut bench = Bench::with_a_future();
    bench.break_when("game.score");
    assert_eq!(bench.typed().as_deref(), Some(""));
    bench.expect_keys_to_miss_the_game("a break's condition");
}

#[test]
fn every_field_keeps_the_focus_after_enter() {
    let panels = ["Watches", "Why", "Breakpoints", "Memory", "RAM search", "Variables", "Log"];
    for panel in panels.map(Some).into_iter().chain([None]) {
        let mut bench = Bench::with_a_future();
        panel.into_iter().for_each(|panel| bench.open_panel(panel));
        bench.enter("game.score");
        let place = panel.unwrap_or("a table's filter");
        assert!(bench.typed().is_some(), "{place}");
        bench.expect_keys_to_miss_the_game(place);
        bench.type_then("", &[Key::Escape]);
        bench.press("Period");
        assert_eq!(bench.frame(), 51, "{place}");
    }
}

#[test]
fn a_fields_button_leaves_the_focus_in_it() {
    let mut bench = Bench::with_a_future();
    bench.open_panel("Watches");
    bench.focus_field(0);
    bench.type_then("1 + 70000", &[]);
    bench.click("Watch");
    assert!(bench.shows("70001") && bench.typed().unwrap().is_empty());
}

#[test]
fn a_field_that_was_asked_for_takes_the_focus() {
    for (panel, button) in [(Some("RAM search"), "Name…"), (None, "Set scene…"), (None, "Correct…")]
    {
        let mut bench = Bench::with_a_future();
        panel.into_iter().for_each(|panel| bench.open_panel(panel));
        bench.click(button);
        bench.expect_keys_to_miss_the_game(button);
        bench.type_then("speed", &[]);
        assert_eq!(bench.typed().unwrap(), "speed", "{button}");
    }
}

#[test]
fn a_refused_edit_stays_open_and_a_held_enter_is_not_start() {
    let mut bench = Bench::new(60, &[], None);
    bench.click_at(bench.ui.get_by_label("SAUCER").rect().center(), PointerButton::Secondary);
    bench.click("Edit");
    bench.type_then("1 +", &[Key::Enter]);
    assert_eq!(bench.typed().unwrap(), "1 +");

    let context = bench.ui.ctx.clone();
    let enter = |bench: &mut Bench| {
        let app = bench.ui.state_mut();
        app.take_key(KeyCode::Enter, ModifiersState::empty(), &context);
        app.input.take_controls(&app.settings, &app.game.inspector().play).presses_a_button()
    };
    assert!(!enter(&mut bench));
    bench.type_then(" 3", &[Key::Enter]);
    assert_eq!((bench.typed(), bench.value("actors[0].kind")), (None, 4.0));
    assert!(!enter(&mut bench), "the key repeats");
    bench.ui.state_mut().input.release(KeyCode::Enter);
    assert!(enter(&mut bench));
}

#[test]
fn a_breakpoint_does_not_cover_the_field_in_use() {
    let mut bench = Bench::new(60, &[], None);
    bench.open_panel("Breakpoints");
    bench.enter("move_actors");
    bench.type_then("coll", &[]);
    bench.ui.state_mut().game.is_paused = false;
    bench.wait(0.2);
    assert!(bench.shows("move_actors at actors.c:"));
    assert_eq!(bench.typed().unwrap(), "coll");
}
