//! The guessed actors of Crab Beach, a release build with its source.

use super::Bench;
use egui::PointerButton::Primary;
use egui::accesskit::Role;
use egui::vec2;
use egui_kittest::kittest::Queryable;
use std::fs;
use std::path::Path;

const PROFILE: &str = "megascope.profile.toml";

/// Five of the eight enemies are alive.
fn beach() -> Bench {
    let folder = tempfile::tempdir().unwrap();
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("roms/crab-beach");
    for name in
        ["out/rom.bin", "out/rom.out", "inc/game.h", "src/main.c", "src/beach.c", "src/video.c"]
    {
        let copy = folder.path().join(name);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(project.join(name), copy).unwrap();
    }
    Bench::in_folder(folder, "out/rom.bin", 300, &["start@30"])
}

impl Bench {
    /// The form of the second table, which is `enemies`.
    fn correct_enemies(&mut self) {
        self.ui.get_all_by_label("Correct…").nth(1).unwrap().click();
        self.wait(0.0);
        assert!(self.shows("The actors in enemies") && self.shows("alive while `active`"));
    }

    fn add_to_field(&mut self, present: &str, text: &str) {
        let mut fields = self.ui.get_all_by_role(Role::TextInput);
        fields.find(|field| field.value().as_deref() == Some(present)).unwrap().focus();
        drop(fields);
        self.wait(0.0);
        self.ui.key_press(egui::Key::End);
        self.ui.event(egui::Event::Text(text.into()));
        self.ui.key_press(egui::Key::Enter);
        self.wait(0.0);
    }
}

#[test]
fn live_actors_come_first_and_a_click_on_one_selects_its_row() {
    let mut bench = beach();
    assert!(bench.shows("STATE_PLAY") && bench.shows("guess") && bench.shows("5 rows"));
    let picture = bench.ui.get_by_label("Picture").rect();
    let [x, y] = ["x", "y"].map(|axis| bench.value(&format!("enemies[2].pos.{axis}")) as f32 + 8.0);
    bench.click_at(picture.min + picture.size() * vec2(x / 320.0, y / 224.0), Primary);
    assert_eq!(bench.ui.state().overlay.selection(), Some(("enemies", 2)));
    bench.click("Dead rows too");
    assert!(bench.shows("8 rows") && !bench.shows("5 rows"));
}

#[test]
fn a_correction_is_written_to_the_profile_unless_it_is_wrong() {
    let mut bench = beach();
    bench.correct_enemies();
    bench.add_to_field("active", " && knid == 1");
    assert!(bench.shows("did you mean `kind`") && !bench.file(PROFILE).exists());
    bench.click("Cancel");

    bench.correct_enemies();
    bench.add_to_field("active", " && kind == 0");
    let written = fs::read_to_string(bench.file(PROFILE)).unwrap();
    assert!(
        written.contains("[actors.enemies]") && written.contains("active && kind == 0"),
        "{written}"
    );
    assert_eq!(bench.value("count($actors, table == \"enemies\")"), 4.0);

    fs::write(bench.file(PROFILE), format!("# Mine.\n{written}")).unwrap();
    bench.ui.get_all_by_label("Correct…").next().unwrap().click();
    bench.wait(0.0);
    bench.click("These are no actors");
    let actors = bench.ui.state().game.inspector().tables().actors();
    assert!(!actors.is_empty() && actors.iter().all(|actor| &*actor.table != "enemies"));
    bench.click("Set scene…");
    bench.enter("player.health * 111");
    assert!(bench.shows("333") && !bench.shows("STATE_PLAY"));
    assert!(fs::read_to_string(bench.file(PROFILE)).unwrap().starts_with("# Mine.\n"));
}
