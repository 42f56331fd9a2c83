//! Clips in the window: their hotkeys' work, their settings, and their signs in the menu bar.

use super::app::App;
use super::game::ClipOrder;
use super::input::action::Action;
use super::settings::CLIP_SECONDS;
use super::theme;
use crate::clips::ClipFormat;
use egui::Ui;
use std::time::Duration;

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);

impl App {
    pub(super) fn start_or_stop_clip(&mut self) {
        if self.game.clip_seconds().is_some() {
            self.game.end_clip();
            self.notices.say("Saving the clip");
        } else if let Some(order) = self.clip_order() {
            self.game.begin_clip(order);
            self.notices.say("The clip starts here");
        }
    }

    pub(super) fn clip_last_seconds(&mut self) {
        if let Some(order) = self.clip_order() {
            self.game.save_last_seconds(self.settings.clip_seconds, order);
            self.notices.say("Saving the clip");
        }
    }

    /// `None` once it has been said why there can be no clip.
    fn clip_order(&mut self) -> Option<ClipOrder> {
        let format = self.settings.clip_format;
        let beside = format.check_tools().and_then(|()| self.files_beside());
        let beside = self.notices.report(beside)?;
        Some(ClipOrder { beside, format, shows_borders: self.settings.borders })
    }

    pub(super) fn clip_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::Clip, Action::ClipLastSeconds]);
        let seconds = egui::Slider::new(&mut self.settings.clip_seconds, CLIP_SECONDS);
        ui.add(seconds.logarithmic(true).text("seconds"));
        ui.separator();
        // A clip keeps the format with which it was begun.
        ui.add_enabled_ui(self.game.clip_seconds().is_none(), |ui| {
            for format in ClipFormat::ALL {
                let contents = match format {
                    _ if format.is_video() => "video with sound",
                    _ if format.has_pictures() => "animation",
                    _ => "music",
                };
                let label = format!("{} {contents}", format.extension().to_uppercase());
                ui.radio_value(&mut self.settings.clip_format, format, label);
            }
        });
    }

    pub(super) fn show_clip_signs(&self, ui: &mut Ui) {
        if let Some(seconds) = self.game.clip_seconds() {
            ui.colored_label(theme::BAD, format!("⏺ Clip: {seconds:.0} s"));
        }
        if let Some(percent) = self.game.clips.percent_written() {
            ui.colored_label(theme::MARK, format!("Saving: {percent}%"));
            ui.ctx().request_repaint_after(PROGRESS_PERIOD);
        }
    }
}
