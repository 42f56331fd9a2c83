//! One value as every panel shows it: it can be edited, frozen, watched and asked about.

use super::View;
use super::expression_field::{ExpressionField, Typing, select_all};
use super::panels::Request;
use crate::console::Space;
use crate::desktop::theme;
use crate::symbols::value::{Cell, Place, Value};
use egui::{Id, RichText, TextWrapMode, Ui};

/// Longer values are cut short, and shown whole on hovering.
const MOST_LETTERS: usize = 28;
pub(super) const EDIT_WIDTH: f32 = 140.0;

/// The value that is being typed over.
pub(super) struct Edit {
    pub id: Id,
    /// Fixed at the start, so that a row that moves meanwhile does not take the edit.
    place: Place,
    text: String,
    is_new: bool,
}

pub(super) struct CellView<'a> {
    pub cell: &'a Cell,
    /// What it was, if it has changed.
    pub former: Option<&'a Value>,
    /// Its name for the user, and an expression for it.
    pub names: &'a dyn Fn(&View) -> (String, String),
}

pub(super) fn text_of(value: &Value) -> String {
    match value {
        // Fixed point has up to ten decimals, which would make a column jump about.
        Value::Real(real) => format!("{real:.2}"),
        Value::Struct(_) => "{…}".into(),
        Value::Array(cells) => format!("[{}]", cells.len()),
        other => {
            let text = other.to_string();
            let cut = text.char_indices().nth(MOST_LETTERS);
            cut.map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
        }
    }
}

impl CellView<'_> {
    pub fn show(&self, ui: &mut Ui, id: Id, view: &mut View) -> egui::Response {
        self.show_as(ui, id, text_of(&self.cell.value), view)
    }

    /// With the value spelt in the panel's own way.
    pub fn show_as(&self, ui: &mut Ui, id: Id, text: String, view: &mut View) -> egui::Response {
        if let Some(edit) = view.shared.edit.take_if(|edit| edit.id == id) {
            return show_edit(ui, edit, view);
        }
        let Cell { value, place } = self.cell;
        let is_frozen = place.is_some_and(|place| view.game.inspector().play.is_frozen(&place));
        let text = RichText::new(text).monospace();
        let text = match value {
            _ if is_frozen => text.color(theme::MARK).underline(),
            Value::Unreadable(_) | Value::Pointer { is_wild: true, .. } => text.color(theme::BAD),
            _ if self.former.is_some() => {
                text.color(theme::CHANGED).background_color(theme::CHANGED.gamma_multiply(0.12))
            }
            _ if value.number() == Some(0.0) && !matches!(value, Value::Named(..)) => text.weak(),
            _ => text,
        };
        let whole = if let Value::Text(whole) = value { &**whole } else { "" };
        let response = view.links().clickable(ui, text, whole, TextWrapMode::Extend);
        let response = response.on_hover_ui(|ui| {
            let whole: String = value.to_string().chars().take(600).collect();
            ui.monospace(format!("{} = {whole}", (self.names)(view).0));
            if let Some(former) = self.former {
                ui.colored_label(theme::CHANGED, format!("was {}", text_of(former)));
            }
            if let Some(place) = place {
                let type_name = view.game.inspector().profile().scope.types.name(place.type_id);
                ui.weak(format!(
                    "{type_name} at {}. Double-click to edit, right-click for more.",
                    place.location
                ));
                let comment = view.game.inspector().symbols().comment_at(place.location.address);
                if let Some(comment) = comment.filter(|_| place.location.space == Space::Bus) {
                    ui.colored_label(theme::GOOD, &**comment);
                }
            }
        });
        if response.double_clicked() {
            self.start_edit(id, self.cell.value.to_string(), view);
        }
        response.context_menu(|ui| self.menu(ui, id, is_frozen, view));
        response
    }

    pub fn start_edit(&self, id: Id, text: String, view: &mut View) {
        view.shared.edit = self.cell.place.map(|place| Edit { id, place, text, is_new: true });
    }

    pub fn freeze_or_thaw(&self, place: &Place, view: &mut View) {
        let inspector = view.game.inspector_for_edits();
        if inspector.play.is_frozen(place) {
            return inspector.edit().thaw(place);
        }
        let value = &self.cell.value;
        let text = value.number().map_or_else(|| value.to_string(), |number| number.to_string());
        view.notices.report(inspector.edit().freeze(place, &text));
    }

    fn menu(&self, ui: &mut Ui, id: Id, is_frozen: bool, view: &mut View) {
        let (name, expression) = (self.names)(view);
        ui.weak(&name);
        if let Some(place) = self.cell.place {
            if ui.button("Why? Find the last write").clicked() {
                view.shared.requests.push(Request::WhyValue(name, place));
            }
            if ui.button("Edit").clicked() {
                self.start_edit(id, self.cell.value.to_string(), view);
            }
            if ui.button(if is_frozen { "Thaw" } else { "Freeze" }).clicked() {
                self.freeze_or_thaw(&place, view);
            }
        }
        for (label, plotted) in [("Watch", false), ("Plot over time", true)] {
            if !expression.is_empty() && ui.button(label).clicked() {
                view.shared
                    .requests
                    .push(Request::Watch { expression: expression.clone(), plotted });
            }
        }
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(self.cell.value.to_string());
        }
        if let Some(place) = self.cell.place.filter(|place| place.location.space == Space::Bus) {
            let type_name =
                view.game.inspector().profile().scope.types.name(place.type_id).to_string();
            ui.separator();
            view.address_menu(ui, place.location.address, place.size, &type_name);
        }
    }
}

fn show_edit(ui: &mut Ui, mut edit: Edit, view: &mut View) -> egui::Response {
    let id = edit.id.with("edit");
    let field = ExpressionField::new(&mut edit.text, id).bare();
    let Typing { response, is_entered } =
        field.width(ui.available_width().min(EDIT_WIDTH)).show(ui, view.game.inspector());
    if std::mem::take(&mut edit.is_new) {
        select_all(ui, id, &edit.text);
    }
    let is_done = is_entered && {
        let inspector = view.game.inspector_for_edits();
        let written = match inspector.play.is_frozen(&edit.place) {
            true => inspector.edit().freeze(&edit.place, &edit.text),
            false => inspector.edit().set(&edit.place, &edit.text),
        };
        view.notices.report(written).is_some()
    };
    if is_done {
        response.surrender_focus();
    } else if response.has_focus() {
        view.shared.edit = Some(edit);
    }
    response
}
