//! The game's KDebug log and timers, and the profile's warnings. Each line leads to its frame.

use super::{Panel, hint};
use crate::debug::tracker::record::NoteKind;
use crate::desktop::overlay::View;
use crate::desktop::overlay::expression_field::plain_field;
use crate::desktop::overlay::links::Links;
use crate::desktop::theme;
use egui::{RichText, TextWrapMode, Ui};

#[derive(Default)]
pub(super) struct Log {
    filter: String,
    warnings_only: bool,
}

impl Panel for Log {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        ui.horizontal(|ui| {
            ui.add(plain_field(&mut self.filter, "filter").desired_width(160.0));
            ui.checkbox(&mut self.warnings_only, "Only warnings");
            if ui.button("Clear").clicked() {
                view.game.notes.clear();
            }
        });
        if view.game.notes.is_empty() {
            return hint(
                ui,
                "What the game prints with kprintf, KDebug_Alert or romgen's log appears here, with the profile's warnings.",
            );
        }
        let filter = self.filter.to_lowercase();
        let now = view.game.frame();
        let mut chosen = None;
        let notes: Vec<_> = (view.game.notes.iter())
            .filter(|note| !self.warnings_only || note.kind != NoteKind::Log)
            .filter(|note| filter.is_empty() || note.text.to_lowercase().contains(&filter))
            .collect();
        let lines = &view.game.inspector().symbols().lines;
        let mut links = Links { lines, requests: &mut view.shared.requests };
        let lines = egui::ScrollArea::both().auto_shrink(false).stick_to_bottom(true);
        lines.show_rows(ui, ui.spacing().interact_size.y, notes.len(), |ui, shown| {
            for note in &notes[shown] {
                let color = match note.kind {
                    _ if note.frame > now => theme::FAINT,
                    NoteKind::Log => theme::TEXT,
                    NoteKind::Warning => theme::CHANGED,
                    NoteKind::Stop => theme::BAD,
                };
                ui.horizontal(|ui| {
                    if ui.link(RichText::new(format!("frame {}", note.frame)).monospace()).clicked()
                    {
                        chosen = Some(note.frame);
                    }
                    let text = RichText::new(&note.text).monospace().color(color);
                    links.label(ui, text, TextWrapMode::Extend);
                });
            }
        });
        if let Some(frame) = chosen {
            view.game.go_to_frame(frame);
        }
    }
}
