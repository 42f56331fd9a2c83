//! Carries out what hotkeys and menus ask for.

use super::app::App;
use super::dialogs::Dialog;
use super::file_dialog::Purpose;
use super::input::action::Action;
use super::input::bindings::Target;
use super::slots::SLOTS;
use crate::files::{FileKind, PatchChoice, PatchFormat, png_of, replace_file};
use crate::inspector::stepping::Motion;
use crate::suite::draft::save_as_test;
use anyhow::Context;
use std::path::{Path, PathBuf};

const VOLUME_STEP: u8 = 10;

impl App {
    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Overlay => self.shows_overlay ^= true,
            Action::Help => self.toggle_dialog(Dialog::Help),
            Action::Slots => self.toggle_dialog(Dialog::Slots(Default::default())),
            Action::Controls => self.toggle_dialog(Dialog::Controls(Default::default())),
            Action::Cheats => self.toggle_dialog(Dialog::Cheats(Default::default())),
            Action::Record => self.toggle_recording(),
            Action::InputDisplay => self.settings.input_display ^= true,
            Action::InputEditor => self.open_input_editor(),
            Action::Open => self.file_dialog.choose_rom(self.game.path()),
            Action::Reload => self.reload(),
            Action::Quit => self.has_quit = true,
            Action::Pause => self.game.is_paused ^= true,
            Action::Reset => {
                self.game.inspector_for_edits().edit().press_reset();
                self.notices.say("Reset");
            }
            // These last for as long as their key is held.
            Action::FastForward | Action::Rewind => {}
            Action::SlowMotion => {
                self.is_in_slow_motion ^= true;
                self.notices.say(if self.is_in_slow_motion {
                    "Quarter speed"
                } else {
                    "Full speed"
                });
            }
            Action::NextFrame => self.step_forward(Motion::Frame),
            Action::NextLine => self.step_forward(Motion::Scanline),
            Action::NextPhase => self.step_forward(Motion::Phase),
            Action::PreviousFrame => self.game.step_back(Motion::Frame),
            Action::PreviousLine => self.game.step_back(Motion::Scanline),
            Action::PreviousPhase => self.game.step_back(Motion::Phase),
            Action::NextEvent | Action::PreviousEvent => {
                match self.game.inspector().require_events() {
                    Err(error) => self.notices.say(error),
                    Ok(()) if action == Action::NextEvent => self.step_forward(Motion::Event),
                    Ok(()) => self.game.step_back(Motion::Event),
                }
                self.shows_overlay |= self.game.has_stopped_in_code;
            }
            Action::Undo => {
                let outcome = self.game.undo(&mut self.notices);
                self.slots.writes += 1;
                if let Some(done) = self.notices.report(outcome) {
                    self.notices.say(done);
                }
            }
            Action::SaveState | Action::LoadState | Action::Screenshot => {
                let outcome = self.files_beside().and_then(|beside| match action {
                    Action::SaveState => self.slots.save(&beside, &mut self.game),
                    Action::LoadState => {
                        self.slots.load(&beside, &mut self.game, &mut self.notices)
                    }
                    _ => self.take_screenshot(&beside),
                });
                if let Some(done) = self.notices.report(outcome) {
                    self.notices.say(done);
                }
            }
            Action::PreviousSlot | Action::NextSlot => {
                let step = if action == Action::NextSlot { 1 } else { SLOTS - 1 };
                self.slots.current = (self.slots.current + step) % SLOTS;
                self.notices.say(format!("Slot {}", self.slots.current));
            }
            Action::Clip => self.start_or_stop_clip(),
            Action::ClipLastSeconds => self.clip_last_seconds(),
            Action::FullScreen => self.settings.full_screen ^= true,
            Action::Quieter => self.set_volume(self.settings.volume.saturating_sub(VOLUME_STEP)),
            Action::Louder => self.set_volume(self.settings.volume + VOLUME_STEP),
        }
    }

    pub(super) fn tell_of_dropped_future(&mut self) {
        let Some(frames) = self.game.take_dropped_frames() else { return };
        let key = self.settings.controls.key(Target::Hotkey(Action::Undo));
        let cure = if key.key.is_some() { key.to_string() } else { "Undo".into() };
        let frames = format!("{frames} later frame{}", if frames == 1 { "" } else { "s" });
        match &self.game.recorder {
            None => self.notices.say(format!("Dropped {frames}; {cure} undoes that")),
            Some(recorder) => self.notices.warn(format!(
                "{}: dropped {frames} from this recording; {cure} undoes that",
                recorder.path().display()
            )),
        }
    }

    fn step_forward(&mut self, motion: Motion) {
        let controls = self.input.take_controls(&self.settings, &self.game.inspector().play);
        self.game.step_forward(motion, controls, &mut self.notices);
    }

    fn set_volume(&mut self, percent: u8) {
        self.settings.volume = percent.min(100);
        self.notices.say(format!("Volume {}%", self.settings.volume));
    }

    /// The path that states, cheats and screenshots are named after.
    pub(super) fn files_beside(&self) -> anyhow::Result<PathBuf> {
        let game = self.game.inspector().game();
        if let Some(namesake) = game.namesake() {
            return Ok(namesake);
        }
        let folder = self
            .folder
            .as_ref()
            .context("there is no home folder; set MEGASCOPE_SETTINGS to a folder")?;
        std::fs::create_dir_all(folder)
            .with_context(|| format!("{}: cannot make this folder", folder.display()))?;
        Ok(folder.join(game.rom.patch_name().map_or("demo".into(), |it| format!("demo.{it}.bin"))))
    }

    fn take_screenshot(&self, beside: &Path) -> anyhow::Result<String> {
        let mut names = (1..).map(|number| beside.with_extension(format!("{number:03}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        replace_file(&path, &png_of(self.game.console().picture())?)
            .with_context(|| format!("{}: cannot save the screenshot", path.display()))?;
        Ok(format!("Saved {}", path.display()))
    }

    pub(super) fn use_file(&mut self, purpose: Purpose, path: PathBuf) {
        let saved = match purpose {
            Purpose::Rom => return self.open(&path),
            Purpose::Recording => return self.play_recording(&path),
            Purpose::Patch => return self.change_patch(PatchChoice::File(path)),
            Purpose::ExportedPatch => self.game.inspector().play.export_patch(&path).map(|()| path),
            Purpose::Test(_)
                if *self.game.inspector_for_settings().play.outputs().hidden_layers()
                    != Default::default() =>
            {
                Err(anyhow::anyhow!(
                    "a test expects the whole picture; show every layer in Planes first"
                ))
            }
            Purpose::Test(watches) => save_as_test(self.game.inspector(), &path, &watches),
            Purpose::Contents(bytes) => FileKind::Other.check_may_replace(&path).and_then(|()| {
                replace_file(&path, &bytes)
                    .with_context(|| {
                        format!("{}: cannot save; choose another place", path.display())
                    })
                    .map(|()| path)
            }),
        };
        if let Some(path) = self.notices.report(saved) {
            self.notices.say(format!("Saved {}", path.display()));
        }
    }

    pub(super) fn change_patch(&mut self, patch: PatchChoice) {
        let opened = self.game.change_patch(patch, &self.model, &mut self.notices);
        if self.notices.report(opened).is_some() {
            self.overlay.forget_game();
        }
    }

    /// A patch or a recording is for the game that is open.
    pub(super) fn open(&mut self, path: &Path) {
        if PatchFormat::of_name(path).is_some() {
            return self.change_patch(PatchChoice::File(path.into()));
        }
        if FileKind::Recording.is_at(path) {
            return self.play_recording(path);
        }
        let opened = self.game.open(path, &self.model, &mut self.notices);
        if self.notices.report(opened).is_some() {
            self.overlay.forget_game();
            self.remembered.add_recent_file(path);
        }
    }

    pub(super) fn reload(&mut self) {
        let replay = self.settings.replay_after_reload;
        let reloaded = self.game.reload(&self.model, replay, &mut self.notices);
        if self.notices.report(reloaded).is_some() {
            for file in self.game.inspector().game().files() {
                self.notices.dismiss_errors_about(&file.display().to_string());
            }
            self.notices.say("Reloaded");
        }
    }
}
