//! Breakpoints, watchpoints, and breaks at a scanline, an interrupt or a DMA.

use super::{Panel, Request, clickable, expression_line, hint};
use crate::desktop::overlay::View;
use crate::desktop::overlay::expression_field::ExpressionField;
use crate::desktop::theme;
use crate::engine::code::completion::Subject;
use crate::engine::code::{Breakpoint, BreakpointId, SetBreakpoint};
use egui::{DragValue, RichText, Ui};

const CONDITION_WIDTH: f32 = 150.0;
const EXAMPLES: &str = "Name a line (main.c:40), a function or an address; a watchpoint (write game.score, \
    read vram[32], access lives, write vdp[1]); or scanline 100, vint, hint, interrupt or dma.";

#[derive(Default)]
pub(super) struct Breakpoints {
    entry: String,
    error: Option<String>,
    condition: Draft,
    log: Draft,
}

/// A breakpoint's text that is being typed, and so is not yet in force.
#[derive(Default)]
struct Draft(Option<(BreakpointId, String)>);

impl Draft {
    /// `show_field` says whether the typing goes on. Once it does not, the text is put in force.
    fn edit(
        &mut self,
        id: BreakpointId,
        in_force: &mut String,
        show_field: impl FnOnce(&mut String) -> bool,
    ) {
        let draft = self.0.take_if(|draft| draft.0 == id);
        let mut text = draft.map_or_else(|| in_force.clone(), |draft| draft.1);
        if show_field(&mut text) {
            self.0 = Some((id, text));
        } else {
            *in_force = text;
        }
    }
}

impl Panel for Breakpoints {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let (example, inspector) = ("main.c:40, or write game.score", view.game.inspector());
        if expression_line(ui, &mut self.entry, example, "Add", inspector, Subject::Trigger) {
            let inspector = view.game.configure();
            let trigger = inspector.parse_trigger(self.entry.trim());
            let typed = Some(self.entry.trim().into());
            let added = trigger.and_then(|it| {
                inspector.add_breakpoint(Breakpoint { typed, ..Breakpoint::new(it) })
            });
            self.error = added.map(|_| self.entry.clear()).err().map(|error| error.to_string());
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::BAD, error);
        }
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let breakpoints = view.game.inspector().breakpoints().to_vec();
            egui::Grid::new("breakpoints").min_col_width(8.0).show(ui, |ui| {
                breakpoints.iter().for_each(|breakpoint| self.show_row(ui, view, breakpoint));
            });
            hint(ui, EXAMPLES);
        });
    }
}

impl Breakpoints {
    fn show_row(&mut self, ui: &mut Ui, view: &mut View, set: &SetBreakpoint) {
        let mut asked = set.asked.clone();
        let is_removed = ui.small_button("🗙").on_hover_text("Remove").clicked();
        ui.checkbox(&mut asked.is_enabled, "on");
        let name = RichText::new(asked.name()).monospace().color(theme::ACCENT);
        if clickable(ui, name).clicked() {
            view.shared
                .requests
                .extend(set.addresses.first().map(|at| Request::ShowCode(Some(*at))));
        }
        self.condition.edit(set.id, &mut asked.condition, |text| {
            let field = ExpressionField::new(text, egui::Id::new(("only if", set.id)));
            let field =
                field.subject(Subject::ConditionOf(set)).hint("only if").width(CONDITION_WIDTH);
            let typing = ui.allocate_ui([CONDITION_WIDTH, 18.0].into(), |ui| {
                field.show(ui, view.game.inspector())
            });
            typing.inner.response.has_focus() && !typing.inner.is_entered
        });
        self.log.edit(set.id, &mut asked.log, |text| {
            let field = egui::TextEdit::singleline(text).id(egui::Id::new(("log", set.id)));
            let typing = ui.add_sized([CONDITION_WIDTH, 18.0], field.hint_text("log, and go on"));
            typing.on_hover_text("Text with expressions in braces: x is {player.x}").has_focus()
        });
        let mut from_hit = asked.from_hit.max(1);
        if ui.add(DragValue::new(&mut from_hit).range(1..=u32::MAX).prefix("from hit ")).changed() {
            asked.from_hit = from_hit;
        }
        ui.weak(format!("hits: {}", set.hits));
        ui.end_row();
        if is_removed {
            view.game.configure().remove_breakpoint(set.id);
        } else if asked != set.asked {
            let changed = view.game.configure().change_breakpoint(set.id, asked);
            self.error = changed.err().map(|error| error.to_string());
        }
    }
}
