//! What pauses the game at a frame's end: lag, a change of scene, or a condition that becomes true.

use crate::desktop::overlay::panels::expression_line;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use egui::Ui;

#[derive(Default)]
pub(super) struct FrameEndSection {
    entry: String,
    error: Option<String>,
}

impl FrameEndSection {
    pub fn show(&mut self, ui: &mut Ui, inspector: &mut Inspector) {
        ui.horizontal_wrapped(|ui| {
            let breaks = &mut inspector.breakpoints.frame_end;
            ui.strong("Pause at a frame's end");
            ui.checkbox(&mut breaks.on_lag, "on a lag frame");
            ui.checkbox(&mut breaks.on_scene_change, "when the scene changes");
        });
        let example = "when this becomes true, such as game.score > 100";
        let is_entered =
            expression_line(ui, &mut self.entry, example, "Add", inspector, Subject::Expression);
        let breaks = &mut inspector.breakpoints.frame_end;
        if is_entered {
            let added = breaks.add_condition(self.entry.trim(), &inspector.play);
            self.error = added.map(|()| self.entry.clear()).err().map(|error| error.to_string());
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::BAD, error);
        }
        let mut removed = None;
        for (index, condition) in breaks.conditions().enumerate() {
            ui.horizontal(|ui| {
                if ui.small_button("🗙").on_hover_text("Remove").clicked() {
                    removed = Some(index);
                }
                ui.monospace(condition);
            });
        }
        if let Some(index) = removed {
            breaks.remove_condition(index);
        }
    }
}
