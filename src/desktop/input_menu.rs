//! The Input menu: the console's region and devices, recordings, and turbo.

use super::app::App;
use super::input::action::Action;
use super::input::bindings::PadButton;
use super::theme;
use crate::console::Model;
use crate::console::ports::{Buttons, DeviceKind, PadKind};
use crate::console::region::Region;
use crate::files::FileKind;
use egui::{Button, Ui};
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

const REGIONS: [(Region, &str); 3] =
    [(Region::Us, "America, 60 Hz"), (Region::Jp, "Japan, 60 Hz"), (Region::Eu, "Europe, 50 Hz")];
const PADS: [(PadKind, &str); 2] =
    [(PadKind::ThreeButton, "Three buttons"), (PadKind::SixButton, "Six buttons")];
const MOST_RECORDINGS_LISTED: usize = 12;

/// Radio buttons, with those that the ROM's header lists first. Returns the one that was newly chosen.
fn choose<T: Copy + PartialEq>(
    ui: &mut Ui,
    present: T,
    all: &[(T, &str)],
    listed: &[T],
) -> Option<T> {
    let mut chosen = present;
    let of_header: Vec<_> =
        listed.iter().filter_map(|it| all.iter().find(|entry| entry.0 == *it)).collect();
    let others: Vec<_> = all.iter().filter(|entry| !listed.contains(&entry.0)).collect();
    for (heading, group) in [("In the game's header", of_header), ("Others", others)] {
        if !listed.is_empty() && !group.is_empty() {
            ui.weak(heading);
        }
        for (value, label) in group {
            ui.radio_value(&mut chosen, *value, *label);
        }
    }
    Some(chosen).filter(|&chosen| chosen != present)
}

/// The recordings whose names start as the ROM's does, the newest first.
fn recordings_beside(rom: &Path) -> Vec<PathBuf> {
    let stem = rom.file_stem().unwrap_or_default().to_string_lossy();
    let folder = rom.parent().filter(|it| it.is_dir()).unwrap_or(Path::new("."));
    let is_named = |name: &str| name.starts_with(&*stem) && name.ends_with(".txt");
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        files.filter(|it| is_named(&it.file_name().to_string_lossy())).collect();
    files.sort_by_cached_key(|it| {
        std::cmp::Reverse(it.metadata().and_then(|it| it.modified()).ok())
    });
    let recordings =
        files.iter().map(|it| it.path()).filter(|path| FileKind::Recording.is_at(path));
    recordings.take(MOST_RECORDINGS_LISTED).collect()
}

impl App {
    pub(super) fn input_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::Record]);
        ui.menu_button("Play a recording", |ui| self.recordings_menu(ui));
        self.items(ui, &[Action::InputEditor, Action::InputDisplay]);
        ui.menu_button("Turbo", |ui| self.turbo_menu(ui));
        ui.separator();
        ui.weak("A change restarts the game");
        if let Some(model) = self.console_menus(ui) {
            let restarted = self.game.restart(model, None, &mut self.notices);
            if self.notices.report(restarted).is_some() {
                self.notices.say("Restarted on the new console; Undo brings the old play back");
            }
        }
    }

    /// Returns the console that was newly chosen.
    fn console_menus(&self, ui: &mut Ui) -> Option<Model> {
        let (model, rom) = (self.game.console().model(), self.game.console().rom());
        let mut chosen = None;
        let devices = DeviceKind::ALL.map(|(kind, _, label)| (kind, label));
        for (port, present) in model.devices().into_iter().enumerate() {
            ui.menu_button(format!("Port {}: {}", port + 1, present.label()), |ui| {
                if let Some(kind) = choose(ui, present, &devices, &DeviceKind::listed_by(rom)) {
                    chosen = model.with_devices([0, 1].map(|it| (it == port).then_some(kind))).ok();
                }
            });
        }
        if model
            .devices()
            .iter()
            .any(|it| matches!(it, DeviceKind::TeamPlayer | DeviceKind::FourWayPlay))
        {
            ui.menu_button("Pads in the multitap", |ui| {
                if let Some(pad) = choose(ui, model.pad, &PADS, &[]) {
                    chosen = Model { pad, ..model }.with_devices(model.devices().map(Some)).ok();
                }
            });
        }
        ui.menu_button(format!("Region: {}", model.region.name().to_uppercase()), |ui| {
            if let Some(region) = choose(ui, model.region, &REGIONS, &rom.header().regions) {
                chosen = Some(Model { region, ..model });
            }
        });
        chosen.map(Model::with_latest_timing)
    }

    fn recordings_menu(&mut self, ui: &mut Ui) {
        for path in self.files_beside().map(|rom| recordings_beside(&rom)).unwrap_or_default() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui.add(Button::new(name).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                self.play_recording(&path);
            }
        }
        if ui.button("Another file…").clicked() {
            self.file_dialog.choose_recording(self.game.path());
        }
    }

    fn turbo_menu(&mut self, ui: &mut Ui) {
        let rate = self.game.console().frames_per_second();
        let turbo = &mut self.settings.turbo;
        let unfit = Buttons::ALL.directions() | Buttons::START | Buttons::MODE;
        for button in PadButton::all() {
            let mut is_on = turbo.buttons.contains(&button);
            if (is_on || !unfit.contains(button.as_set()))
                && ui.checkbox(&mut is_on, button.label()).changed()
            {
                match is_on {
                    true => turbo.buttons.insert(button),
                    false => turbo.buttons.remove(&button),
                };
            }
        }
        ui.separator();
        for frames in [1, 2, 3, 5].into_iter().filter_map(NonZeroU8::new) {
            let label = format!("{:.0} presses a second", rate / f64::from(2 * frames.get()));
            ui.radio_value(&mut turbo.frames, frames, label);
        }
    }

    pub(super) fn show_recording_sign(&self, ui: &mut Ui) {
        if let Some(recorder) = &self.game.recorder {
            ui.colored_label(theme::BAD, "⏺ Recording")
                .on_hover_text(recorder.path().display().to_string());
        }
        if let Some(end) = self.game.inspector().play.end_of_playback() {
            ui.colored_label(theme::GOOD, format!("▶ Playing to frame {}", end - 1));
        }
    }

    pub(super) fn toggle_recording(&mut self) {
        let outcome = match self.game.recorder.as_ref().map(|it| it.path().to_owned()) {
            Some(path) => self.game.stop_recording().map(|()| format!("Saved {}", path.display())),
            None => self.files_beside().and_then(|rom| {
                let path = unused_recording_path(&rom);
                self.game.start_recording(path.clone())?;
                Ok(format!("Recording to {}", path.display()))
            }),
        };
        if let Some(done) = self.notices.report(outcome) {
            self.notices.say(done);
        }
    }

    pub(super) fn play_recording(&mut self, path: &Path) {
        let started = self.game.play_recording(path, &mut self.notices);
        if self.notices.report(started).is_some() {
            self.notices.say(format!("Playing {}", path.display()));
        }
    }

    pub(super) fn open_input_editor(&mut self) {
        self.shows_overlay = true;
        self.overlay.open_input_editor();
    }
}

pub(super) fn unused_recording_path(rom: &Path) -> PathBuf {
    let mut paths = (1..).map(|number| rom.with_extension(format!("play-{number}.txt")));
    paths.find(|path| !path.exists()).unwrap_or_default()
}
