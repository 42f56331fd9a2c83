//! Finding a variable by how it changes, and turning it into a watch or a line of the profile.

use super::{Panel, Request, choice, entry_line, grouped, long_list};
use crate::console::address::Address;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cell::CellView;
use crate::desktop::overlay::expression_field::{ExpressionField, select_all};
use crate::desktop::theme;
use crate::inspector::viewers::ram_search::{Candidate, Comparison, NUMBER_TYPES, RamSearch};
use crate::symbols::value::Value;
use anyhow::{Context, Result};
use egui::{Button, Ui};

const COMPARISONS: [(Comparison, &str); 4] = [
    (Comparison::Equal, "Equal"),
    (Comparison::Changed, "Changed"),
    (Comparison::Greater, "Greater"),
    (Comparison::Less, "Less"),
];

#[derive(Default)]
pub(super) struct Search {
    /// In `NUMBER_TYPES`.
    number_type: usize,
    search: Option<RamSearch>,
    value: String,
    /// The declaration that is being given a name, and the name so far.
    naming: Option<(String, String)>,
    has_begun_naming: bool,
}

fn number(text: &str, view: &View) -> Result<Option<i64>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let value = view.game.inspector().expressions().evaluate(text)?.value.number();
    Ok(Some(value.context("this is not a number to compare with")? as i64))
}

impl Panel for Search {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        ui.horizontal_wrapped(|ui| {
            let types = NUMBER_TYPES.iter().map(|number_type| number_type.name).enumerate();
            if choice(ui, &mut self.number_type, types) | ui.button("Start again").clicked() {
                self.search = None;
            }
        });
        let search = self.search.get_or_insert_with(|| {
            RamSearch::new(NUMBER_TYPES[self.number_type], view.game.console().work_ram())
        });
        ui.horizontal_wrapped(|ui| {
            ui.label("Keep what is");
            for (comparison, label) in COMPARISONS {
                if ui.button(label).clicked() {
                    let value = number(&self.value, view);
                    let ram = view.game.console().work_ram();
                    view.notices.report(value.map(|value| search.narrow(ram, comparison, value)));
                }
            }
            ui.label("against");
            let value = ExpressionField::new(&mut self.value, ui.id().with("against"));
            value.hint("its last value").width(115.0).show(ui, view.game.inspector());
            if ui.add_enabled(search.can_undo(), Button::new("Undo")).clicked() {
                search.undo();
            }
        });
        let name_field = egui::Id::new("name of a find");
        if let Some((declaration, name)) = &mut self.naming
            && entry_line(ui, name_field, name, &format!("a name for {declaration}"), "Add")
        {
            let added = view
                .game
                .inspector_for_edits()
                .edit_profile()
                .add_variable(name.trim(), declaration);
            let added = added.map(|path| view.notices.say(format!("Added to {}", path.display())));
            self.naming.take_if(|_| added.is_ok());
            view.notices.report(added);
        }
        if std::mem::take(&mut self.has_begun_naming) {
            select_all(ui, name_field, "");
        }
        let count = search.candidates.len();
        ui.weak(format!("Places left: {}. Play a little, then narrow them down.", grouped(count)));
        long_list(ui, count, None, |ui, index| {
            let candidate = search.candidates[index];
            if show_candidate(ui, view, search, candidate) {
                self.naming = Some((search.declaration(candidate), String::new()));
                self.has_begun_naming = true;
            }
        });
    }
}

/// Returns whether it is to be named.
fn show_candidate(ui: &mut Ui, view: &mut View, search: &RamSearch, candidate: Candidate) -> bool {
    let expression = search.expression(candidate);
    let address = Address::new(candidate.address());
    if ui.small_button("Watch").clicked() {
        view.shared.requests.push(Request::Watch { expression: expression.clone(), plotted: true });
    }
    let is_named = ui.small_button("Name…").on_hover_text("Add it to the profile").clicked();
    ui.label(address.to_string());
    ui.weak(format!("was {:<6}", candidate.before));
    if let Ok(cell) = view.game.inspector().expressions().evaluate(&expression) {
        let before = Value::Integer(candidate.before);
        let names = |_: &View| (expression.clone(), expression.clone());
        let former = Some(&before).filter(|before| before.number() != cell.value.number());
        CellView { cell: &cell, former, names: &names }.show(
            ui,
            egui::Id::new(("found", address)),
            view,
        );
    }
    if let Some(name) = view.game.inspector().symbols().describe(address) {
        ui.colored_label(theme::ACCENT, name);
    }
    is_named
}
