//! Where dialogs, messages and new panels go.

use super::Bench;
use crate::desktop::overlay::layout::Layout;
use egui::{Rect, vec2};
use egui_kittest::kittest::Queryable;

impl Bench {
    fn resize(&mut self, width: f32, height: f32) {
        self.ui.set_size(vec2(width, height));
        self.wait(0.0);
    }

    fn rect_of(&self, label: &str) -> Rect {
        self.ui.get_all_by_label_contains(label).next().unwrap().rect()
    }
}

fn tab_counts(layout: &Layout) -> Vec<usize> {
    match layout {
        Layout::Tabs { tabs, .. } => vec![tabs.len()],
        Layout::Split { parts, .. } => parts.iter().flat_map(tab_counts).collect(),
    }
}

#[test]
fn a_dialog_follows_the_window_down_and_up() {
    for (key, title) in [("F3", "Save slots"), ("F9", "Controls"), ("F2", "Keys and hints")] {
        let mut bench = Bench::new(1, &[], None);
        let size = |bench: &Bench| {
            bench.ui.get_by_role_and_label(egui::accesskit::Role::Window, title).rect().size()
        };
        bench.press(key);
        let usual = size(&bench);
        bench.resize(300.0, 240.0);
        assert!(size(&bench).x <= 300.0 && size(&bench).y <= 240.0, "{title}: {}", size(&bench));
        bench.resize(1400.0, 1000.0);
        assert_eq!(size(&bench), usual, "{title}");
    }
}

#[test]
fn messages_cover_no_panel() {
    let mut bench = Bench::new(60, &[], None);
    let notices = &mut bench.ui.state_mut().notices;
    notices.error("trouble ".repeat(40));
    notices.say("All is well");
    bench.wait(0.0);
    assert!(bench.rect_of("trouble").top() >= bench.rect_of("Next lag").bottom());
    assert!(bench.ui.state().screen.space.contains_rect(bench.rect_of("All is well")));
    bench.click("Dismiss");
    assert!(!bench.shows("trouble"));
}

#[test]
fn new_panels_spread_over_the_groups_or_split_a_large_one() {
    let counts_after = |width, height, panels: &[&str]| {
        let mut bench = Bench::new(1, &[], None);
        bench.resize(width, height);
        panels.iter().for_each(|panel| bench.open_panel(panel));
        tab_counts(&bench.ui.state().overlay.layout().unwrap())
    };
    let eight =
        ["Watches", "Breakpoints", "Log", "Budgets", "Palettes", "Compare", "Trace", "Tiles"];
    let counts = counts_after(1280.0, 800.0, &eight);
    assert!(
        counts[0] == 1 && counts[1..].iter().all(|count| (2..=5).contains(count)),
        "{counts:?}"
    );
    assert_eq!(counts_after(2560.0, 1440.0, &eight[..3]), [1; 7]);
}

#[test]
fn an_unusual_pace_shows_for_as_long_as_it_lasts() {
    for shows_overlay in [true, false] {
        let mut bench = Bench::new(60, &[], None);
        bench.ui.state_mut().shows_overlay = shows_overlay;
        bench.press("P");
        for (key, seconds, sign) in [
            ("Tab", 0.05, "⏩ Fast forward"),
            ("Backspace", 0.1, "⏪ Rewind"),
            ("Backspace", 2.0, "Start of history"),
        ] {
            bench.hold(key, seconds);
            assert!(bench.shows(sign), "{sign}");
            bench.wait(0.0);
            assert!(!bench.shows(sign), "{sign}");
        }
    }
}
