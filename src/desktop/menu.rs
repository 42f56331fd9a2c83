//! The menu bar, and the row of buttons that moves through time.

use super::app::App;
use super::input::action::Action;
use super::input::bindings::Target;
use super::settings::{Aspect, Scaler};
use super::theme;
use crate::debug::tracker::record::NoteKind;
use crate::files::PatchChoice;
use egui::{Button, RichText, Ui};

impl App {
    pub(super) fn show_menu(&mut self, ui: &mut Ui) {
        let is_wanted = || {
            let near_top =
                ui.input(|input| input.pointer.hover_pos().is_some_and(|at| at.y < 30.0));
            near_top || ui.ctx().any_popup_open()
        };
        if self.settings.full_screen && !self.shows_overlay && !is_wanted() {
            return;
        }
        egui::Panel::top("menu").show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.menu_button("File", |ui| self.file_menu(ui));
                ui.menu_button("Play", |ui| self.play_menu(ui));
                ui.menu_button("Input", |ui| self.input_menu(ui));
                ui.menu_button("View", |ui| self.view_menu(ui));
                ui.menu_button("Panels", |ui| {
                    self.items(ui, &[Action::Overlay]);
                    self.shows_overlay |= self.overlay.panels_menu(ui);
                });
                ui.menu_button("Help", |ui| self.items(ui, &[Action::Help]));
                self.show_alterations(ui);
                self.show_recording_sign(ui);
                self.show_clip_signs(ui);
                if !self.shows_overlay {
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        ui.weak(format!("{} looks inside the game", self.key_of(Action::Overlay)));
                        if self.game.is_paused {
                            ui.colored_label(
                                theme::CHANGED,
                                format!("Paused at {}", self.game.position()),
                            );
                        }
                    });
                }
            });
        });
    }

    /// Says when the game is not as its file has it.
    fn show_alterations(&self, ui: &mut Ui) {
        let console = self.game.console();
        let counted = |count: usize, noun: &str| {
            (count > 0).then(|| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
        };
        let signs = [
            console.rom().patch_name().map(|_| "Patched".into()),
            counted(console.alterations().cheats().len(), "cheat code"),
            counted(console.alterations().edited_bytes(), "edited byte"),
        ];
        for sign in signs.into_iter().flatten() {
            ui.colored_label(theme::MARK, sign);
        }
    }

    fn key_of(&self, action: Action) -> String {
        self.settings.controls.key(Target::Hotkey(action)).to_string()
    }

    pub(super) fn items(&mut self, ui: &mut Ui, actions: &[Action]) {
        for &action in actions {
            if ui.add(Button::new(action.label()).shortcut_text(self.key_of(action))).clicked() {
                self.perform(action);
            }
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::Open]);
        ui.add_enabled_ui(!self.remembered.recent_files.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for path in self.remembered.recent_files.clone() {
                    if ui
                        .add(
                            Button::new(path.display().to_string())
                                .wrap_mode(egui::TextWrapMode::Extend),
                        )
                        .clicked()
                    {
                        self.open(&path);
                    }
                }
            })
        });
        ui.add_enabled_ui(!self.game.inspector().game().is_demo(), |ui| {
            self.items(ui, &[Action::Reload])
        });
        ui.menu_button("Cartridge", |ui| self.cartridge_menu(ui));
        ui.menu_button("Patch", |ui| self.patch_menu(ui));
        ui.checkbox(&mut self.settings.watch, "Reload when rebuilt");
        ui.checkbox(&mut self.settings.replay_after_reload, "Replay inputs after reloading");
        ui.separator();
        self.items(ui, &[Action::SaveState, Action::LoadState, Action::Slots, Action::Undo]);
        ui.separator();
        ui.menu_button("Clip", |ui| self.clip_menu(ui));
        self.items(ui, &[Action::Screenshot, Action::Quit]);
    }

    fn patch_menu(&mut self, ui: &mut Ui) {
        if ui.button("Apply a patch and restart…").clicked() {
            self.file_dialog.choose_patch(self.game.path());
        }
        let is_patched = self.game.console().rom().patch_name().is_some();
        if ui.add_enabled(is_patched, Button::new("Restart without the patch")).clicked() {
            self.change_patch(PatchChoice::None);
        }
        let is_edited = self.game.console().alterations().edited_bytes() > 0;
        if ui.add_enabled(is_edited, Button::new("Export edits as a patch…")).clicked() {
            self.file_dialog.export_patch(self.game.path());
        }
    }

    fn cartridge_menu(&self, ui: &mut Ui) {
        let rom = self.game.console().rom();
        let patch = rom.patch_name().map(|name| ("Patch", name.to_owned()));
        egui::Grid::new("cartridge").show(ui, |ui| {
            for (heading, text) in rom.header().board_lines().into_iter().chain(patch) {
                ui.weak(heading);
                ui.add(egui::Label::new(text).extend());
                ui.end_row();
            }
        });
    }

    fn play_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::Pause, Action::NextFrame, Action::PreviousFrame]);
        self.items(ui, &[Action::SlowMotion, Action::Reset, Action::Cheats]);
        ui.separator();
        ui.add(egui::Slider::new(&mut self.settings.volume, 0..=100).suffix("%").text("Volume"));
        self.items(ui, &[Action::Controls]);
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::FullScreen]);
        ui.checkbox(&mut self.settings.integer_scaling, "Integer scaling");
        ui.checkbox(&mut self.settings.borders, "Borders");
        ui.separator();
        ui.radio_value(&mut self.settings.aspect, Aspect::Television, "As on a television");
        ui.radio_value(&mut self.settings.aspect, Aspect::SquarePixels, "Square pixels");
        ui.radio_value(&mut self.settings.aspect, Aspect::Stretch, "Stretch to fill");
        ui.separator();
        ui.radio_value(&mut self.settings.scaler, Scaler::Sharp, "Sharp, even pixels");
        ui.radio_value(&mut self.settings.scaler, Scaler::Nearest, "Nearest pixel");
        ui.radio_value(&mut self.settings.scaler, Scaler::Smooth, "Smooth");
        let scanlines = egui::Slider::new(&mut self.settings.scanlines, 0..=100);
        ui.add(scanlines.suffix("%").text("Scanlines"));
    }

    pub(super) fn show_transport(&mut self, ui: &mut Ui) {
        let frame =
            egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 5));
        egui::Panel::top("transport").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                let label = if self.game.is_paused { "▶ Play" } else { "⏸ Pause" };
                let button =
                    Button::new(label).selected(self.game.is_paused).min_size([70.0, 0.0].into());
                self.transport_button(ui, button, Action::Pause);
                let has_events = !self.game.inspector().symbols().scripts.events.is_empty();
                let by_event =
                    has_events.then_some(("Event", Action::PreviousEvent, Action::NextEvent));
                for (unit, back, forward) in [
                    ("Frame", Action::PreviousFrame, Action::NextFrame),
                    ("Phase", Action::PreviousPhase, Action::NextPhase),
                    ("Line", Action::PreviousLine, Action::NextLine),
                ]
                .into_iter()
                .chain(by_event)
                {
                    ui.separator();
                    ui.scope(|ui| {
                        ui.spacing_mut().item_spacing.x = 4.0;
                        self.transport_button(ui, Button::new("⏴"), back);
                        ui.weak(unit);
                        self.transport_button(ui, Button::new("⏵"), forward);
                    });
                }
                ui.separator();
                self.scrubber(ui);
            });
        });
    }

    fn transport_button(&mut self, ui: &mut Ui, button: Button, action: Action) {
        let hint = format!("{} ({})", action.label(), self.key_of(action));
        if ui.add(button).on_hover_text(hint).clicked() {
            self.perform(action);
        }
    }

    fn scrubber(&mut self, ui: &mut Ui) {
        let mut frame = self.game.frame();
        let past = self.game.inspector().play.frames();
        ui.spacing_mut().slider_width = (ui.available_width() - 420.0).max(60.0);
        let slider =
            egui::Slider::new(&mut frame, past.start..=past.end.saturating_sub(1).max(past.start))
                .smart_aim(false)
                .trailing_fill(true);
        let slider = slider.update_while_editing(false).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.prefix("frame ")).on_hover_text("Drag to any past frame").changed() {
            self.game.go_to_frame(frame);
        }
        let warnings = self.game.notes.iter().filter(|note| note.kind != NoteKind::Log).count();
        let badge = Button::new(RichText::new(format!("⚠ {warnings}")).color(theme::CHANGED));
        if warnings > 0 && ui.add(badge).on_hover_text("Show the warnings").clicked() {
            self.overlay.open("Log");
        }
        let frozen = self.game.inspector().play.frozen_count();
        let badge = Button::new(RichText::new(format!("Thaw {frozen}")).color(theme::MARK));
        if frozen > 0 && ui.add(badge).on_hover_text("Release every frozen value").clicked() {
            self.game.inspector_for_edits().edit().thaw_all();
        }
        let inspector = self.game.inspector();
        let moment = inspector.play.moment();
        let report = self.overlay.report(&self.game);
        let stop = self.game.last_break.as_ref().filter(|stop| stop.0 == moment);
        let badges = [
            (
                theme::TEXT,
                (!moment.is_between_frames())
                    .then(|| format!("line {}", self.game.console().scanline())),
            ),
            (theme::MARK, report.scene.as_ref().map(ToString::to_string)),
            (theme::CHANGED, stop.map(|stop| format!("Stopped: {}", stop.1))),
            (
                theme::CHANGED,
                self.game.hurries_to.map(|frame| format!("Replaying to frame {frame}")),
            ),
            (
                theme::FAINT,
                inspector
                    .play
                    .is_in_past()
                    .then(|| "In the past: a pad button plays on from here".into()),
            ),
        ];
        for (color, text) in badges.into_iter().filter_map(|(color, text)| Some((color, text?))) {
            ui.add(egui::Label::new(RichText::new(text).color(color)).truncate());
        }
    }
}
