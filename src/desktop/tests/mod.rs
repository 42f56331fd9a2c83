//! The application is driven as a user would drive it, but without a window or a sound device.

mod actors;
mod addresses;
mod arrangement;
mod clips;
mod code_panels;
mod completion;
mod discovery;
mod explore;
mod focus;
mod hardware_panels;
mod inputs;
mod panels;
mod patches;
mod playing;
mod ram_search;
mod rate_control;
mod scripts;
mod settings;
mod study;
mod undo;
mod variables;

use super::app::App;
use super::input::chord::Chord;
use super::{Launch, Options};
use crate::console::Model;
use crate::console::region::Region;
use crate::debug::{DEFAULT_HISTORY_BYTES, Start};
use crate::engine::{Game, GameFiles};
use crate::inspector::Inspector;
use crate::inspector::reload::GameSource;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Star Catcher, whose tick overruns while B is held.
const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/star-catcher");

struct Bench {
    ui: Harness<'static, App>,
    folder: tempfile::TempDir,
    /// The application's clock, which only `wait` moves.
    now: Instant,
}

impl Bench {
    /// The game with the overlay, paused at the end of a frame.
    fn new(frame: u64, presses: &[&str], profile: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["rom.bin", "rom.elf", "actors.c"] {
            fs::copy(Path::new(GAME).join(name), folder.path().join(name)).unwrap();
        }
        if let Some(profile) = profile {
            fs::write(folder.path().join("rom.profile.toml"), profile).unwrap();
        }
        Self::in_folder(folder, "rom.bin", frame, presses)
    }

    fn in_folder(folder: tempfile::TempDir, rom: &str, frame: u64, presses: &[&str]) -> Self {
        let files = GameFiles { rom: Some(folder.path().join(rom)), ..GameFiles::default() };
        let presses = presses.iter().map(|press| press.parse().unwrap()).collect();
        let start = Start { presses, ..Start::new(Model::new(Region::Us)) };
        let launch = Launch {
            inspector: Inspector::new(
                Game::open(&files).unwrap(),
                start,
                Some(DEFAULT_HISTORY_BYTES),
            )
            .unwrap(),
            source: GameSource {
                files,
                battery: None,
                battery_copy: None,
                history_bytes: DEFAULT_HISTORY_BYTES,
            },
            model: Box::new(|_| Model::new(Region::Us)),
            options: Options { shows_overlay: true, pause_at: Some(frame), ..Options::default() },
        };
        let app = App::new(launch, Some(folder.path().join("settings")));
        let ui = Harness::builder().with_size([1400.0, 1000.0]).with_step_dt(0.05);
        let ui = ui.build_ui_state(|ui, app: &mut App| app.show(ui), app);
        let mut bench = Self { ui, folder, now: Instant::now() };
        bench.wait(0.0);
        bench
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn frame(&self) -> u64 {
        self.ui.state().game.frame()
    }

    fn value(&self, expression: &str) -> f64 {
        let expressions = self.ui.state().game.inspector().expressions();
        expressions.evaluate(expression).unwrap().value.number().unwrap()
    }

    /// Lets some seconds pass, with a turn of the event loop every 10 ms.
    fn wait(&mut self, seconds: f64) {
        for _ in 0..(seconds * 100.0) as u32 {
            self.now += Duration::from_millis(10);
            self.ui.state_mut().advance(self.now, false);
        }
        while self.ui.state().game.hurries_to.is_some() {
            self.ui.state_mut().advance(self.now, false);
        }
        self.ui.run_steps(4);
    }

    fn hold(&mut self, key: &str, seconds: f64) {
        let Chord { key, modifiers } = key.to_owned().try_into().unwrap();
        let context = self.ui.ctx.clone();
        self.ui.state_mut().take_key(key.unwrap(), modifiers, &context);
        self.wait(seconds);
        self.ui.state_mut().input.release(key.unwrap());
    }

    fn press(&mut self, key: &str) {
        self.hold(key, 0.0);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.ui.get_all_by_label(label).next().unwrap().click();
        self.wait(0.0);
    }

    fn click_at(&mut self, pos: egui::Pos2, button: egui::PointerButton) {
        self.ui.hover_at(pos);
        for pressed in [true, false] {
            self.ui.event(egui::Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers: Default::default(),
            });
        }
        self.wait(0.0);
    }

    fn open_panel(&mut self, title: &str) {
        self.click("Panels");
        self.click(title);
    }

    /// Types a line into the first text field.
    fn enter(&mut self, text: &str) {
        self.ui.get_all_by_role(egui::accesskit::Role::TextInput).next().unwrap().focus();
        self.wait(0.0);
        self.ui.event(egui::Event::Text(text.into()));
        self.ui.key_press(egui::Key::Enter);
        self.wait(0.0);
    }

    fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }
}
