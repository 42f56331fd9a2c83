//! The small windows that open over the game, one at a time.

mod cheats;
mod controls;
mod help;
mod slots;

use super::app::App;
use super::input::game_pads::{GamePads, Press};
use super::settings::Settings;
use winit::keyboard::{KeyCode, ModifiersState};

pub(super) enum Dialog {
    Help,
    Cheats(cheats::Cheats),
    Controls(controls::Controls),
    Slots(slots::Thumbnails),
}

impl Dialog {
    /// Whether it wanted that key, for a new binding.
    pub fn take_key(
        &mut self,
        key: KeyCode,
        held: ModifiersState,
        settings: &mut Settings,
    ) -> bool {
        let Self::Controls(controls) = self else { return false };
        controls.take_key(key, held, &mut settings.controls)
    }

    /// Whether it wanted that press.
    pub fn take_game_pad_press(
        &mut self,
        press: Press,
        game_pads: &GamePads,
        settings: &mut Settings,
    ) -> bool {
        let Self::Controls(controls) = self else { return false };
        controls.take_game_pad_press(press, game_pads, &mut settings.controls)
    }
}

impl App {
    pub(super) fn toggle_dialog(&mut self, dialog: Dialog) {
        let was_open = self.dialog.as_ref().map(std::mem::discriminant);
        self.dialog = Some(dialog).filter(|new| Some(std::mem::discriminant(new)) != was_open);
    }

    pub(super) fn show_dialog(&mut self, ui: &egui::Ui) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let (title, width) = match dialog {
            Dialog::Help => ("Keys and hints", 590.0),
            Dialog::Controls(_) => ("Controls", 740.0),
            Dialog::Cheats(_) => ("Cheats", 500.0),
            Dialog::Slots(_) => ("Save slots", 740.0),
        };
        let mut is_open = true;
        let room = ui.ctx().content_rect().size() - egui::vec2(40.0, 70.0);
        let window =
            egui::Window::new(title).open(&mut is_open).collapsible(false).resizable(false);
        // egui would keep the smallest size that the dialog has had. It still shrinks to its contents.
        window
            .fixed_size([room.x.min(width), room.y])
            .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0])
            .show(ui.ctx(), |ui| {
                egui::ScrollArea::both().max_width(room.x).max_height(room.y).show(ui, |ui| {
                    match &mut dialog {
                        Dialog::Help => help::show(ui, &self.settings.controls),
                        Dialog::Controls(controls) => {
                            controls.show(ui, &mut self.settings.controls, &self.input.game_pads);
                        }
                        Dialog::Cheats(cheats) => cheats.show(ui, self),
                        Dialog::Slots(thumbnails) => thumbnails.show(ui, room.x, self),
                    }
                });
            });
        self.dialog = Some(dialog).filter(|_| is_open);
    }
}
