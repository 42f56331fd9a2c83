use super::Bench;
use egui_kittest::kittest::Queryable;
use std::fs;
use std::path::Path;

impl Bench {
    /// The demo in its level, beside its scripts.
    fn in_demo() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("roms/demo");
        for name in ["rom.bin", "rom.elf", "rom.profile.toml", "actors.game", "scenes.game"] {
            fs::copy(demo.join(name), folder.path().join(name)).unwrap();
        }
        Self::in_folder(folder, "rom.bin", 200, &["start@100"])
    }

    fn place(&self) -> String {
        let inspector = self.ui.state().game.inspector();
        let line = inspector.stack().frames()[0].source.unwrap();
        format!("{}:{}", inspector.symbols().lines.file(line.file).name, line.line)
    }
}

#[test]
fn a_key_steps_by_event_and_shows_the_script() {
    let mut bench = Bench::in_demo();
    assert!(bench.shows("Event"));
    let mut step = |key| {
        bench.press(key);
        bench.place()
    };
    let places = ["Alt+Period", "Alt+Period", "Alt+Comma"].map(&mut step);
    assert_eq!(places, ["scenes.game:72", "scenes.game:73", "scenes.game:72"]);
    assert!(bench.shows("hollow_on_update at scenes.game:72"));
}

#[test]
fn a_game_without_scripts_says_that_it_has_no_events() {
    let mut bench = Bench::new(100, &[], None);
    bench.press("Alt+Period");
    assert!(bench.shows("no events are known in this game") && bench.frame() == 100);
}

#[test]
fn a_line_that_why_names_is_a_link_to_it() {
    let mut bench = Bench::with_panel("Why");
    bench.enter("actors[0].x");
    assert!(!bench.shows("Call stack"));
    bench.ui.get_all_by_label_contains("Show line").next().unwrap().click();
    bench.wait(0.0);
    assert!(bench.shows("Call stack") && bench.shows("actors.c") && !bench.shows("No source file"));
}
