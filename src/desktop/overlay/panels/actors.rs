//! The actor tables: the game's own first, and its library's folded away.

use super::{Panel, Request, hint};
use crate::desktop::overlay::View;
use crate::desktop::overlay::table_view::TableView;
use crate::desktop::theme;
use crate::engine::tables::TableDefinition;
use egui::collapsing_header::CollapsingState;
use egui::{Align, Label, Layout, RichText, Sense, Ui};
use std::collections::HashMap;
use std::sync::Arc;

/// Only open tables are read, so a game with hundreds stays quick.
const OPEN_AT_FIRST: usize = 4;

#[derive(Default)]
pub(super) struct Actors {
    tables: HashMap<Arc<str>, TableView>,
    search: String,
    reveals_selection: bool,
}

impl Panel for Actors {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        if let Some(error) = &view.game.profile_error {
            ui.add(Label::new(RichText::new(error).color(theme::BAD)).wrap());
            ui.weak("The last good profile is in use until this one is saved again.");
            ui.separator();
        }
        let mut tables = view.game.inspector().profile().tables.clone();
        if tables.len() > 2 * OPEN_AT_FIRST {
            ui.add(
                egui::TextEdit::singleline(&mut self.search)
                    .hint_text("find a table")
                    .desired_width(f32::INFINITY),
            );
            let search = self.search.trim().to_lowercase();
            tables.retain(|table| table.name.to_lowercase().contains(&search));
        }
        let (folded, own): (Vec<_>, Vec<_>) = tables.iter().partition(|table| table.is_folded);
        let revealed =
            view.shared.selection.clone().filter(|_| std::mem::take(&mut self.reveals_selection));
        let revealed = revealed.map(|selection| selection.0);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (position, table) in own.iter().enumerate() {
                self.show_table(ui, table, position < OPEN_AT_FIRST, revealed.as_ref(), view);
            }
            let must_open = !self.search.is_empty() || folded.iter().any(|table| Some(&table.name) == revealed.as_ref());
            let heading = RichText::new(format!("Library and hardware ({})", folded.len())).weak();
            let group = egui::CollapsingHeader::new(heading).id_salt("folded").default_open(own.is_empty());
            group.open(must_open.then_some(true)).show(ui, |ui| {
                for table in &folded {
                    self.show_table(ui, table, folded.len() == 1, revealed.as_ref(), view);
                }
            });
            if own.is_empty() && self.search.is_empty() {
                hint(ui, "To see the game's own actors, build it with -g and keep the ELF beside the ROM, or describe them in a profile (megascope profile ROM drafts one).");
            }
        });
    }

    fn take(&mut self, request: &Request) -> bool {
        let is_mine = matches!(request, Request::ShowSelection);
        if is_mine {
            (self.reveals_selection, self.search) = (true, String::new());
        }
        is_mine
    }
}

impl Actors {
    fn show_table(
        &mut self,
        ui: &mut Ui,
        table: &TableDefinition,
        starts_open: bool,
        revealed: Option<&Arc<str>>,
        view: &mut View,
    ) {
        let table_view = self.tables.entry(table.name.clone()).or_default();
        let mut state = CollapsingState::load_with_default_open(
            ui.ctx(),
            egui::Id::new(("table", &table.name)),
            starts_open,
        );
        let is_revealed = revealed == Some(&table.name);
        if is_revealed {
            state.set_open(true);
            table_view.scrolls_to_selection = true;
        }
        let shown = ui.push_id(&table.name, |ui| {
            ui.horizontal(|ui| {
                state.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
                if ui
                    .add(
                        Label::new(RichText::new(&*table.name).strong().size(14.0))
                            .sense(Sense::CLICK),
                    )
                    .clicked()
                {
                    state.toggle(ui);
                }
                if state.is_open() {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        table_view.show_tools(ui, table, view)
                    });
                }
            });
            if state.is_open() {
                ui.indent("rows", |ui| table_view.show(ui, table, view));
            }
        });
        state.store(ui.ctx());
        if is_revealed {
            shown.response.scroll_to_me(Some(Align::TOP));
        }
    }
}
