//! What pauses the game: lag, a change of scene, or a condition that becomes true.

use super::{Panel, expression_line};
use crate::desktop::overlay::View;
use crate::desktop::theme;
use crate::engine::code::completion::Subject;
use egui::Ui;

#[derive(Default)]
pub(super) struct Breaks {
    entry: String,
    error: Option<String>,
}

impl Panel for Breaks {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let inspector = view.game.configure();
        ui.strong("Pause the game");
        ui.checkbox(&mut inspector.breaks.on_lag, "on a lag frame");
        ui.checkbox(&mut inspector.breaks.on_scene_change, "when the scene changes");
        ui.label("when one of these becomes true:");
        let example = "a condition, such as game.score > 100";
        if expression_line(ui, &mut self.entry, example, "Add", inspector, Subject::Expression) {
            self.error =
                inspector.add_break(self.entry.trim()).err().map(|error| error.to_string());
            if self.error.is_none() {
                self.entry.clear();
            }
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::BAD, error);
        }
        let mut removed = None;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (index, condition) in inspector.break_conditions().enumerate() {
                ui.horizontal(|ui| {
                    if ui.small_button("🗙").on_hover_text("Remove").clicked() {
                        removed = Some(index);
                    }
                    ui.monospace(condition);
                });
            }
        });
        if let Some(index) = removed {
            inspector.remove_break(index);
        }
    }
}
