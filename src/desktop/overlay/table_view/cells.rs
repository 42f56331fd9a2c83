//! What goes into a table's grid: headings that sort and open, and values.

use super::columns::Column;
use super::rows::{Fate, ShownRow};
use super::{TableView, toggle};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cell::{CellView, text_of};
use crate::desktop::theme;
use crate::engine::tables::Table;
use egui::{Align, Label, Layout, RichText, Sense, Ui};

impl TableView {
    pub(super) fn heading(&self, column: &Column) -> String {
        let mark = match (column.is_open, self.sort.as_ref().filter(|sort| sort.0 == column.name)) {
            (Some(true), _) => " ◂",
            (Some(false), _) => " ▸",
            (None, Some((_, false))) => " ▲",
            (None, Some((_, true))) => " ▼",
            (None, None) => "",
        };
        format!("{}{mark}", column.name)
    }

    pub(super) fn show_heading(&mut self, ui: &mut Ui, column: &Column) {
        let text = RichText::new(self.heading(column)).monospace().color(theme::ACCENT);
        if !ui
            .add(Label::new(text).extend().sense(Sense::CLICK))
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
        {
            return;
        }
        if column.is_open.is_some() {
            toggle(&mut self.opened, &column.name);
        } else if self.most_rows > 1 {
            self.sort = match self.sort.take().filter(|sort| sort.0 == column.name) {
                None => Some((column.name.clone(), false)),
                Some((name, descending)) => (!descending).then_some((name, true)),
            };
        }
    }

    /// Returns whether it was clicked.
    pub(super) fn show_row_heading(&mut self, ui: &mut Ui, shown: ShownRow) -> bool {
        let text = shown.heading();
        self.make_room(ui, "", &text);
        let color = match shown.fate {
            Fate::Spawned => theme::GOOD,
            Fate::Died => theme::BAD,
            Fate::Stayed if !shown.row.warnings.is_empty() => theme::CHANGED,
            Fate::Stayed => theme::FAINT,
        };
        let label =
            Label::new(RichText::new(text).monospace().color(color)).extend().sense(Sense::CLICK);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label)).inner.clicked()
    }

    /// Returns whether it was clicked.
    pub(super) fn show_cell(
        &mut self,
        ui: &mut Ui,
        table: &Table,
        shown: ShownRow,
        column: &Column,
        view: &mut View,
    ) -> bool {
        let Some(cell) = column.cell(shown.row) else {
            if let Some(fault) = &shown.row.fault {
                ui.colored_label(theme::BAD, "⚠").on_hover_text(fault.to_string());
            }
            return false;
        };
        self.make_room(ui, &column.name, &text_of(&cell.value));
        if shown.fate == Fate::Died {
            ui.label(
                RichText::new(text_of(&cell.value)).monospace().strikethrough().color(theme::BAD),
            );
            return false;
        }
        let names = |view: &View| column.names(view.game.inspector(), table, shown.row);
        let id = egui::Id::new((&table.name, shown.row.index, &column.name));
        let clicked = CellView { cell, former: shown.former(column), names: &names }
            .show(ui, id, view)
            .clicked();
        if clicked && column.is_open.is_some() {
            toggle(&mut self.opened, &column.name);
        }
        clicked
    }

    fn make_room(&mut self, ui: &Ui, column: &str, text: &str) {
        let letters = text.chars().count();
        if let Some(widest) = self.widths.get_mut(column).filter(|widest| letters > **widest) {
            *widest = letters;
            ui.ctx().request_repaint();
        }
    }
}
