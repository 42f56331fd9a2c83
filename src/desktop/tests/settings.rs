use crate::desktop::input::action::Action;
use crate::desktop::input::bindings::{PadButton, Target};
use crate::desktop::input::game_pads::control::{Control, Half};
use crate::desktop::input::game_pads::model::Model;
use crate::desktop::overlay::Overlay;
use crate::desktop::overlay::layout::Layout;
use crate::desktop::settings::file::StoredFile;
use crate::desktop::settings::{Aspect, Remembered, Settings};
use std::fs;
use std::path::Path;

const SETTINGS: &str = include_str!("../../../tests/fixtures/settings-v1.toml");
const WINDOW: &str = include_str!("../../../tests/fixtures/window-v1.toml");

fn file_with(folder: &Path, bytes: &[u8]) -> StoredFile<Settings> {
    fs::write(folder.join("settings.toml"), bytes).unwrap();
    StoredFile::new(Some(folder.join("settings.toml")))
}

fn model(key: &str) -> Model {
    let layout = std::array::from_fn(|place| Control::Button(place as u32));
    Model { key: key.into(), name: "pad".into(), layout, is_unknown: false }
}

#[test]
fn each_model_of_game_pad_keeps_its_own_buttons_and_half_axes() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = file_with(folder.path(), SETTINGS.as_bytes());
    file.load().unwrap();
    let mut changed = file.baseline.clone();
    let sega = model("0ca3:0025");
    let other = model("other");
    let [up, a, b] = ["up", "a", "b"].map(|name| PadButton::try_from(name.to_owned()).unwrap());
    changed.controls.bind_game_pad(&sega, up, Control::Axis(4, Half::Negative));
    changed.controls.bind_game_pad(&sega, a, Control::Button(5));
    file.save(&changed).unwrap();
    file.load().unwrap();
    let bound =
        |model| [up, a, b].map(|it| file.baseline.controls.game_pad_control(model, it).to_string());
    assert_eq!(bound(&sega), ["Axis4-", "Button5", "RightTrigger2"]);
    assert_eq!(bound(&other), ["Button0", "RightTrigger2", "Button5"]);
}

#[test]
fn the_first_version_reads_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let windows = format!("\u{FEFF}{}", SETTINGS.replace('\n', "  \r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [SETTINGS.as_bytes(), windows.as_bytes(), &wide] {
        let mut file = file_with(folder.path(), bytes);
        file.load().unwrap();
        let Settings { volume, aspect, borders, controls, .. } = file.baseline;
        assert_eq!((volume, aspect, borders), (60, Aspect::SquarePixels, true));
        let a = PadButton::try_from("a".to_owned()).unwrap();
        let key = |target| controls.key(target).to_string();
        assert_eq!(key(Target::Pad(0, a)), "P");
        assert_eq!(key(Target::Hotkey(Action::Pause)), "none");
        assert_eq!(key(Target::Hotkey(Action::Reset)), "Ctrl+Shift+F5");
        assert_eq!(controls.game_pad_control(&model("045e:028e"), a).to_string(), "RightTrigger2");
    }
}

#[test]
fn a_broken_file_is_reported_with_its_line_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    for (text, expected) in [
        ("version = 1\nvolume = 300\n", "settings.toml:2: the volume goes from 0 to 100"),
        ("version = 1\n\nvolum = 3\n", "settings.toml:3: unknown key `volum`"),
        ("borders = yes\n", "settings.toml:1: "),
        ("[controls.pad1]\na = \"Spcae\"\n", "settings.toml:2: \"Spcae\" is not a key"),
        (
            "[controls.game_pad]\nup = \"Axis1\"\n",
            "settings.toml:2: \"Axis1\" is not on a game pad",
        ),
        ("version = 2\nshader = \"crt\"\n", "from a newer Megascope"),
    ] {
        let mut file = file_with(folder.path(), text.as_bytes());
        let error = file.load().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(file.save(&Settings::default()).is_ok());
        let mut changed = Settings::default();
        changed.borders = true;
        assert!(file.save(&changed).is_err());
        assert_eq!(fs::read_to_string(folder.path().join("settings.toml")).unwrap(), text);
    }
}

#[test]
fn saving_keeps_what_someone_else_changed_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = file_with(folder.path(), SETTINGS.as_bytes());
    file.load().unwrap();
    let mut mine = file.baseline.clone();
    mine.integer_scaling = true;
    mine.controls = Default::default();
    let mut other = file_with(folder.path(), SETTINGS.replace("60", "25").as_bytes());
    file.save(&mine).unwrap();
    other.load().unwrap();
    mine.volume = 25;
    assert_eq!(other.baseline, mine);
}

#[test]
fn a_stored_layout_comes_back_without_panels_that_do_not_exist() {
    let layout = toml::from_str::<Remembered>(WINDOW).unwrap().layout.unwrap();
    assert_eq!(Layout::of(&layout.to_dock(|_| true)), Some(layout.clone()));
    let only_game = layout.to_dock(|title| title == "Game");
    assert_eq!(Layout::of(&only_game), Some(Layout::panel("Game")));
}

#[test]
fn a_stored_layout_that_names_breaks_gets_the_breakpoints_panel_once() {
    let tabs = |titles: &[&str], active| Layout::Tabs {
        tabs: titles.iter().map(|&title| title.into()).collect(),
        active,
    };
    let beside_game = |other| Layout::Split {
        side_by_side: true,
        percent: 40,
        parts: Box::new([Layout::panel("Game"), other]),
    };
    let loaded = |other| Overlay::new(Some(&beside_game(other))).layout();
    let expected = Some(beside_game(tabs(&["Log", "Breakpoints"], 1)));
    assert_eq!(loaded(tabs(&["Log", "Breaks"], 1)), expected);
    assert_eq!(loaded(tabs(&["Log", "Breakpoints"], 1)), expected);
    assert_eq!(loaded(tabs(&["Log", "Breaks", "Breakpoints"], 2)), expected);
}

#[test]
fn saving_keeps_the_users_comments() {
    let folder = tempfile::tempdir().unwrap();
    let text = "version = 1\n# For the office.\nborders = false # or true\n";
    let mut file = file_with(folder.path(), text.as_bytes());
    file.load().unwrap();
    let mut changed = file.baseline.clone();
    changed.borders = true;
    file.save(&changed).unwrap();
    let saved = fs::read_to_string(folder.path().join("settings.toml")).unwrap();
    assert_eq!(saved, text.replace("= false", "= true"));
}
