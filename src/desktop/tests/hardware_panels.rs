use super::Bench;
use crate::desktop::file_dialog::Purpose;
use egui::PointerButton::{Primary, Secondary};
use egui::accesskit::Role;
use egui::{Pos2, vec2};
use egui_kittest::kittest::Queryable;

impl Bench {
    pub(super) fn with_panel(title: &str) -> Self {
        let mut bench = Self::new(60, &[], None);
        bench.open_panel(title);
        bench
    }

    /// A place in a drawing, as shares of its width and height.
    pub(super) fn place_in(&self, drawing: &str, x: f32, y: f32) -> Pos2 {
        let rect = self.ui.get_by_label(drawing).rect();
        rect.min + rect.size() * vec2(x, y)
    }

    #[track_caller]
    pub(super) fn click_text(&mut self, part: &str) {
        let row = self.ui.get_all_by_label_contains(part).next().unwrap().rect();
        self.click_at(row.left_center() + vec2(8.0, 0.0), Primary);
    }

    /// Types into the text field that is lowest in the window, and presses a button.
    pub(super) fn fill_in(&mut self, text: &str, button: &str) {
        let fields = self.ui.get_all_by_role(Role::TextInput);
        fields.max_by_key(|field| field.rect().top() as i32).unwrap().focus();
        self.type_then_click(text, button);
    }

    /// Into the field that has just been given the focus.
    pub(super) fn type_then_click(&mut self, text: &str, button: &str) {
        self.wait(0.0);
        self.ui.event(egui::Event::Text(text.into()));
        self.wait(0.0);
        self.click(button);
    }
}

#[test]
fn memory_finds_a_variable_and_edits_it_and_the_rom() {
    let mut bench = Bench::with_panel("Memory");
    bench.enter("game.score");
    assert!(bench.shows("game") && bench.shows(" at 0xFF"));
    bench.fill_in("12 34", "Write");
    assert!(bench.shows("12 34") && bench.shows("4660"));
    assert_eq!(bench.value("*(u16*)&game.score"), 4660.0);
    bench.click("Cartridge");
    assert!(bench.shows("000100  53 45 47 41"));
    bench.click_text("000100  53");
    bench.fill_in("00", "Write");
    assert!(bench.shows("000100  00 45 47 41") && bench.shows("1 edited byte"));
    let patch = bench.file("mine.ips");
    bench.ui.state_mut().use_file(Purpose::ExportedPatch, patch.clone());
    assert_eq!(std::fs::read(patch).unwrap(), b"PATCH\0\x01\0\0\x01\0EOF");
}

#[test]
fn a_ram_search_ends_in_a_watch_and_a_line_of_the_profile() {
    let mut bench = Bench::new(60, &[], Some("version = 1\r\n# mine\r\n[variables] # these\r\n"));
    bench.open_panel("RAM search");
    bench.click("u16");
    assert!(bench.shows("Places left: 32,768"));
    bench.press("Period");
    bench.click("Greater");
    bench.fill_in("game.ticks", "Equal");
    bench.click("Name…");
    bench.fill_in("clock", "Add");
    assert_eq!(bench.value("clock"), bench.value("game.ticks"));
    let text = std::fs::read_to_string(bench.file("rom.profile.toml")).unwrap();
    assert!(text.contains("# mine\r\n[variables] # these\r\nclock = \"u16 @ 0xFF"), "{text}");
    bench.click("Name…");
    bench.fill_in("clock", "Add");
    assert_eq!(std::fs::read_to_string(bench.file("rom.profile.toml")).unwrap(), text);
    bench.click("Watch");
    assert!(bench.shows("*(u16*)0xFF"));
}

#[test]
fn a_name_from_a_ram_search_starts_a_profile() {
    let mut bench = Bench::with_panel("RAM search");
    bench.click("Name…");
    bench.fill_in("first", "Add");
    assert_eq!(bench.value("first"), bench.value("*(u8*)0xFF0000"));
    assert!(bench.value("count(vdp_sprites)") > 0.0);
}

#[test]
fn planes_hide_layers_and_lead_to_why() {
    let mut bench = Bench::with_panel("Planes");
    let picture = |bench: &Bench| bench.ui.state().game.console().picture().to_rgb();
    let whole = picture(&bench);
    bench.click("sprites");
    assert!(picture(&bench) != whole);
    bench.click("sprites");
    assert!(picture(&bench) == whole);
    bench.click_at(bench.place_in("The plane", 33.5 / 64.0, 1.5 / 32.0), Primary);
    assert!(bench.shows("cell 33, 1 of Plane A") && bench.shows("score_cells"));
}

#[test]
fn tiles_lead_to_why() {
    let mut bench = Bench::with_panel("Tiles");
    bench.click_at(bench.place_in("The tiles", 2.5 / 32.0, 0.5 / 64.0), Primary);
    assert!(bench.shows("The last write to tile 2 (VRAM 0x0040)") && bench.shows("Go there"));
}

#[test]
fn sprites_are_listed_by_line_and_lead_to_why() {
    let mut bench = Bench::with_panel("Sprites");
    assert!(bench.shows(&format!("{} linked", bench.value("count(vdp_sprites)"))));
    bench.click_at(bench.place_in("Load by line", 0.5, 0.001), Primary);
    assert!(!bench.shows(" 0  at "));
    bench.click("Only line 0 🗙");
    bench.click_text(" 0  at ");
    assert!(bench.shows("sprite 0 (VRAM 0xF800)") && bench.shows("It was copied from"));
}

#[test]
fn palettes_lead_to_why_and_to_their_bytes() {
    let mut bench = Bench::with_panel("Palettes");
    let colour = bench.place_in("The palettes", 3.5 / 16.0, 0.1);
    bench.click_at(colour, Secondary);
    assert!(bench.shows("CRAM 0x0006") && bench.shows("000070 "));
    let mut bench = Bench::with_panel("Palettes");
    bench.click_at(colour, Primary);
    assert!(bench.shows("The last write to colour 3 of palette 0") && bench.shows("Go there"));
}

#[test]
fn the_vram_map_places_the_tables() {
    let mut bench = Bench::with_panel("VRAM map");
    assert!(bench.shows("Plane B: 0xE000 to 0xEFFF") && bench.shows("Sprite table: 0xF800"));
    bench.click_at(bench.place_in("The map", 0.005, 0.99), Primary);
    assert!(bench.shows("Sprite table (VRAM 0xF800)") && bench.shows("Go there"));
}

#[test]
fn vdp_registers_are_put_in_words() {
    let mut bench = Bench::with_panel("VDP registers");
    bench.click_text("64 by 32 cells");
    assert!(bench.shows("VDP register 16") && bench.shows("start_video"));
}

#[test]
fn events_are_filtered_and_lead_to_why() {
    let mut bench = Bench::with_panel("Events");
    assert!(bench.shows("frame interrupt") && bench.shows("(DMA length)"));
    for kind in ["registers", "commands"] {
        bench.click(kind);
    }
    assert!(!bench.shows("(DMA length)"));
    bench.click_text("to VRAM 0xF800");
    assert!(bench.shows("The last write to VRAM 0xF800") && bench.shows("upload_frame"));
}

#[test]
fn sound_names_notes_and_mutes_and_solos() {
    let mut bench = Bench::with_panel("Sound");
    assert!(bench.shows("alg 4, feedback 3") && bench.shows(" Hz"));
    for (button, silenced) in [("Mute", 1), ("Solo", 0x3FE), ("Solo", 0)] {
        bench.click(button);
        assert_eq!(
            bench
                .ui
                .state_mut()
                .game
                .inspector_for_settings()
                .play
                .outputs()
                .mixer()
                .silenced_channels(),
            silenced
        );
    }
}
