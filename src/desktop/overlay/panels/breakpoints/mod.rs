//! All that stops the game: breakpoints, watchpoints, and stops at a scanline, an interrupt or a
//! DMA, and below them the breaks at a frame's end.

mod frame_end;

use super::{Panel, Request, clickable, expression_line, hint};
use crate::debug::watchpoint::Watchpoint;
use crate::desktop::overlay::View;
use crate::desktop::overlay::expression_field::ExpressionField;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::breakpoints::{Breakpoint, BreakpointId, SetBreakpoint, Trigger};
use crate::inspector::completion::Subject;
use egui::{DragValue, RichText, Ui};

const CONDITION_WIDTH: f32 = 150.0;
const EXAMPLES: &str = "Name a line (main.c:40), a function or an address; a watchpoint (write game.score, \
    read vram[32], access FF0B70..FF0B80, write vdp[1]); or scanline 100, vint, hint, interrupt or dma.";

#[derive(Default)]
pub(super) struct Breakpoints {
    entry: String,
    error: Option<String>,
    condition: Draft,
    log: Draft,
    frame_end: frame_end::FrameEndSection,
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
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.show_breakpoints(ui, view);
            ui.separator();
            self.frame_end.show(ui, view.game.inspector_for_settings());
        });
    }
}

impl Breakpoints {
    fn show_breakpoints(&mut self, ui: &mut Ui, view: &mut View) {
        ui.strong("Stop within a frame");
        let inspector = view.game.inspector_for_settings();
        let example = "main.c:40, or write game.score";
        if expression_line(ui, &mut self.entry, example, "Add", inspector, Subject::Trigger) {
            let added = add_typed(self.entry.trim(), inspector);
            self.error = added.map(|_| self.entry.clear()).err().map(|error| error.to_string());
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::BAD, error);
        }
        let breakpoints = inspector.breakpoints.all().to_vec();
        egui::ScrollArea::horizontal().show(ui, |ui| {
            egui::Grid::new("breakpoints").min_col_width(8.0).show(ui, |ui| {
                breakpoints.iter().for_each(|breakpoint| self.show_row(ui, view, breakpoint));
            });
        });
        hint(ui, EXAMPLES);
    }

    fn show_row(&mut self, ui: &mut Ui, view: &mut View, set: &SetBreakpoint) {
        let mut asked = set.asked.clone();
        let is_removed = ui.small_button("🗙").on_hover_text("Remove").clicked();
        ui.checkbox(&mut asked.is_enabled, "on");
        let name = RichText::new(asked.name()).monospace().color(theme::ACCENT);
        if clickable(ui, name).on_hover_text(asked.trigger.to_string()).clicked() {
            let at_address = set.addresses.first().map(|at| Request::ShowCode(Some(*at)));
            let scripts = &view.game.inspector().symbols().scripts;
            let in_script = set.line.filter(|&line| scripts.holds(line)).map(Request::ShowLine);
            view.shared.requests.extend(in_script.or(at_address));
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
        let inspector = view.game.inspector_for_settings();
        if is_removed {
            inspector.breakpoints.remove(set.id);
        } else if asked != set.asked {
            let changed = inspector.breakpoints.change(set.id, asked, &inspector.play);
            self.error = changed.err().map(|error| error.to_string());
        }
    }
}

impl View<'_> {
    /// For a button in another panel. Pressing it twice makes one watchpoint.
    pub(in crate::desktop::overlay) fn add_watchpoint(&mut self, watchpoint: Watchpoint) {
        let breakpoint = Breakpoint::new(Trigger::Watch(watchpoint));
        let done = format!("Will stop at {}; see Breakpoints", breakpoint.name());
        let inspector = self.game.inspector_for_settings();
        let is_set = inspector.breakpoints.all().iter().any(|set| set.asked == breakpoint);
        if is_set
            || self.notices.report(inspector.breakpoints.add(breakpoint, &inspector.play)).is_some()
        {
            self.notices.say(done);
        }
    }
}

fn add_typed(text: &str, inspector: &mut Inspector) -> anyhow::Result<BreakpointId> {
    let trigger = Trigger::parse(text, &inspector.stack())?;
    let breakpoint = Breakpoint { typed: Some(text.into()), ..Breakpoint::new(trigger) };
    inspector.breakpoints.add(breakpoint, &inspector.play)
}
