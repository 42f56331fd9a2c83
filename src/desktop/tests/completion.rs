use super::Bench;
use egui::accesskit::Role;
use egui::{Key, PointerButton};
use egui_kittest::kittest::Queryable;

impl Bench {
    /// With the focus in one of the text fields.
    pub(super) fn focus_field(&mut self, index: usize) {
        self.ui.get_all_by_role(Role::TextInput).nth(index).unwrap().focus();
        self.wait(0.0);
    }

    pub(super) fn type_then(&mut self, text: &str, keys: &[Key]) {
        self.ui.event(egui::Event::Text(text.into()));
        keys.iter().for_each(|key| self.ui.key_press(*key));
        self.wait(0.0);
    }

    /// Opens the Breakpoints panel, and adds a break at a frame's end in its second field.
    pub(super) fn break_when(&mut self, condition: &str) {
        self.open_panel("Breakpoints");
        self.focus_field(1);
        self.type_then(condition, &[Key::Enter]);
    }

    /// What the field that has the focus holds.
    pub(super) fn typed(&self) -> Option<String> {
        self.ui.get_all_by_role(Role::TextInput).find(|field| field.is_focused())?.value()
    }
}

fn typing_in(panel: &str) -> Bench {
    let mut bench = Bench::new(60, &[], None);
    bench.open_panel(panel);
    bench.focus_field(0);
    bench
}

#[test]
fn keys_choose_and_take_names() {
    let mut bench = typing_in("Watches");
    bench.type_then("gam", &[Key::Tab]);
    bench.type_then(".", &[]);
    assert!(bench.shows("ticks: u32") && bench.shows("score: s16"));
    bench
        .type_then("", &[Key::ArrowDown, Key::ArrowDown, Key::ArrowDown, Key::ArrowUp, Key::Enter]);
    assert_eq!(bench.typed().unwrap(), "game.score");
    assert!(!bench.shows("score: s16"));
    bench.type_then(" + 70000", &[Key::Enter]);
    assert!(bench.shows(&(bench.value("game.score") + 70000.0).to_string()));
}

#[test]
fn escape_closes_the_list_and_then_leaves_the_field() {
    let mut bench = typing_in("Breakpoints");
    bench.focus_field(1);
    bench.type_then("SAU", &[]);
    assert!(bench.shows("SAUCER: = 0"));
    bench.type_then("", &[Key::Escape]);
    assert!(!bench.shows("SAUCER: = 0") && bench.typed().unwrap() == "SAU");
    bench.type_then("", &[Key::ArrowDown]);
    assert!(bench.shows("SAUCER: = 0"));
    bench.type_then("", &[Key::Escape, Key::Escape]);
    assert_eq!(bench.typed(), None);
}

#[test]
fn a_click_takes_a_name_and_no_key_reaches_the_game() {
    let mut bench = typing_in("Why");
    bench.type_then("actors[1].sp", &[]);
    bench.press("Period");
    bench.click_at(bench.ui.get_by_label("speed_y: fix16").rect().center(), PointerButton::Primary);
    bench.press("Period");
    assert_eq!((bench.typed().unwrap(), bench.frame()), ("actors[1].speed_y".into(), 60));
}

#[test]
fn a_filter_offers_its_rows_fields_and_an_edit_any_name() {
    let mut bench = Bench::new(60, &[], None);
    bench.focus_field(0);
    bench.type_then("poi", &[Key::Tab]);
    assert_eq!(bench.typed().unwrap(), "points");

    let mut bench = Bench::new(60, &[], None);
    bench.click_at(bench.ui.get_by_label("SAUCER").rect().center(), PointerButton::Secondary);
    bench.click("Edit");
    bench.type_then("spark", &[]);
    bench.click_at(bench.ui.get_by_label("SPARKLE: = 4").rect().center(), PointerButton::Primary);
    assert_eq!(bench.value("actors[0].kind"), 0.0);
    bench.type_then("", &[Key::Enter]);
    assert_eq!(bench.value("actors[0].kind"), 4.0);
}

#[test]
fn a_breakpoint_offers_functions_and_its_condition_their_locals() {
    let mut bench = typing_in("Breakpoints");
    bench.type_then("play_e", &[Key::Tab, Key::Enter]);
    bench.focus_field(1);
    bench.type_then("eff", &[Key::Tab]);
    bench.type_then(" == CRA", &[Key::Tab, Key::Enter]);
    let set = &bench.ui.state().game.inspector().breakpoints.all()[0];
    assert_eq!((&*set.asked.name(), &*set.asked.condition), ("play_effect", "effect == CRASH"));
    bench.focus_field(0);
    bench.type_then("write game.sc", &[Key::Tab]);
    assert_eq!(bench.typed().unwrap(), "write game.score");
}
