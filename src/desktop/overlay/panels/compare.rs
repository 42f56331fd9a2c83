//! What differs in the tables between a pinned frame and the one on show.

use super::{Panel, hint};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cell::text_of;
use crate::desktop::theme;
use crate::engine::compare::{Change, Difference, differences};
use crate::engine::tables::Table;
use egui::{RichText, Ui};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Compare {
    /// The tables are kept, so that they can be compared with another try or another build.
    pinned: Option<(u64, Vec<Arc<Table>>)>,
    with_library: bool,
}

impl Panel for Compare {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let inspector = view.game.inspector();
        let tables = &inspector.profile().tables;
        let with_library = self.with_library || tables.iter().all(|table| table.is_folded);
        ui.horizontal(|ui| {
            if ui.button("Pin this frame").clicked() {
                self.pinned = Some((view.game.frame(), inspector.tables().all()));
            }
            ui.checkbox(&mut self.with_library, "Library tables too");
        });
        let Some((frame, pinned)) = &self.pinned else {
            return hint(
                ui,
                "Pin a frame, and then step, scrub or play to another to see every value that differs.",
            );
        };
        let mut found = Vec::new();
        for table in tables.iter().filter(|table| with_library || !table.is_folded) {
            if let Some(old) = pinned.iter().find(|old| old.name == table.name) {
                found.extend(differences(old, &inspector.tables().read(table)));
            }
        }
        ui.strong(format!(
            "From frame {frame} to {}: {} differences",
            view.game.position(),
            found.len()
        ));
        let lines = egui::ScrollArea::both().auto_shrink(false);
        lines.show_rows(ui, ui.spacing().interact_size.y, found.len(), |ui, shown| {
            found[shown].iter().for_each(|difference| show_difference(ui, difference));
        });
    }
}

fn show_difference(ui: &mut Ui, Difference { table, index, change }: &Difference) {
    let code = |text: &str| RichText::new(text).monospace();
    ui.horizontal(|ui| match change {
        Change::Spawned => ui.label(code(&format!("{table}[{index}] spawned")).color(theme::GOOD)),
        Change::Died => ui.label(code(&format!("{table}[{index}] died")).color(theme::BAD)),
        Change::Changed { field, old, new } => {
            ui.label(code(&format!("{:<30}", format!("{table}[{index}].{field}"))));
            ui.label(code(&format!("{:>10} →", text_of(old))).weak());
            ui.label(code(&text_of(new)).color(theme::CHANGED))
        }
    });
}
