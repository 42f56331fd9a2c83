//! The call stack, the chosen call's locals, and the 68000's registers.

use crate::debug::registers::CpuRegister;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cell::CellView;
use crate::desktop::overlay::panels::{clickable, expression_line};
use crate::desktop::theme;
use crate::inspector::completion::Subject;
use crate::inspector::m68k::StackFrame;
use crate::inspector::study::operand_values::m68k_flags;
use crate::symbols::value::Value;
use anyhow::Context;
use egui::text::LayoutJob;
use egui::{CollapsingHeader, RichText, TextFormat, TextStyle, Ui};

#[derive(Default)]
pub(super) struct StateView {
    assignment: String,
    /// The last two sets of registers seen, with the revision of the game that gave the later.
    seen: (u64, Vec<u32>, Vec<u32>),
}

impl StateView {
    /// Returns the call that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        stack: &[StackFrame],
        level: usize,
    ) -> Option<usize> {
        show_assignment(ui, view, &mut self.assignment, "$d0 = 5", level);
        let mut chosen = None;
        show_column(ui, |ui| {
            section("Call stack").show_unindented(ui, |ui| {
                for (position, frame) in stack.iter().enumerate() {
                    let files = &view.game.inspector().symbols().lines;
                    let place = frame.source.map_or(frame.pc.to_string(), |source| {
                        let name = files.file(source.file).name.rsplit('/').next();
                        format!("{}:{}", name.unwrap_or_default(), source.line)
                    });
                    let color = if position == level { theme::ACCENT } else { theme::TEXT };
                    let text = RichText::new(format!("{} at {place}", frame.function)).color(color);
                    let row = clickable(ui, text);
                    chosen = chosen.or(row.clicked().then_some(position));
                    row.context_menu(|ui| view.routine_menu(ui, &frame.function));
                }
            });
            section("Locals").show_unindented(ui, |ui| show_locals(ui, view, level));
            section("Registers").show_unindented(ui, |ui| self.show_registers(ui, view));
        });
        chosen
    }

    fn show_registers(&mut self, ui: &mut Ui, view: &View) {
        if self.seen.0 != view.game.revision() {
            let values = CpuRegister::all().map(|it| it.read(view.game.console())).collect();
            self.seen = (view.game.revision(), values, std::mem::take(&mut self.seen.1));
        }
        let processor = view.game.console().registers();
        let mask = format!("mask {}", processor.interrupt_mask());
        show_flags(ui, &m68k_flags(processor.status()), &mask);
        let names: Vec<_> = CpuRegister::all().map(CpuRegister::name).collect();
        // Each data register is beside the address register of its number.
        let pairs = (0..8).map(|number| [number, number + 8]).chain([[16, 17], [18, 19]]);
        for pair in pairs {
            ui.horizontal(|ui| {
                for index in pair {
                    let value = self.seen.1[index];
                    let has_changed = self.seen.2.get(index).is_some_and(|former| *former != value);
                    let color = if has_changed { theme::CHANGED } else { theme::TEXT };
                    let text = RichText::new(format!("{:<3} {value:08X}", names[index]));
                    ui.label(text.monospace().color(color));
                }
            });
        }
    }
}

pub(super) fn show_column(ui: &mut Ui, sections: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 14.0;
        sections(ui);
    });
}

pub(super) fn section(title: &str) -> CollapsingHeader {
    CollapsingHeader::new(title).default_open(true)
}

/// The field in which `name = value` is typed.
pub(super) fn show_assignment(
    ui: &mut Ui,
    view: &mut View,
    text: &mut String,
    example: &str,
    level: usize,
) {
    if expression_line(ui, text, example, "Set", view.game.inspector(), Subject::InCall(level)) {
        let parts = text.split_once('=').context("write it as `name = value`");
        let done = parts.and_then(|(target, value)| {
            view.game.inspector_for_edits().edit().set_in(level, target, value)
        });
        view.notices.report(done.map(|()| text.clear()));
    }
}

/// A flag that is set has a bright capital, and one that is clear a faint small letter.
pub(super) fn show_flags(ui: &mut Ui, flags: &[(char, bool)], more: &str) {
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut line = LayoutJob::default();
    for &(letter, is_set) in flags {
        let (letter, color) = if is_set {
            (letter, theme::CHANGED)
        } else {
            (letter.to_ascii_lowercase(), theme::FAINT)
        };
        line.append(&format!("{letter} "), 0.0, TextFormat::simple(font.clone(), color));
    }
    line.append(more, 0.0, TextFormat::simple(font, theme::TEXT));
    ui.label(line).on_hover_text("The flags. A capital letter is one that is set.");
}

fn show_locals(ui: &mut Ui, view: &mut View, level: usize) {
    let locals = view.game.inspector().stack().locals(level);
    if locals.is_empty() {
        ui.weak("None are known here.");
    }
    for (position, local) in locals.iter().enumerate() {
        let type_name = view.game.inspector().profile().scope.types.name(local.type_id);
        let role = if local.is_argument { "An argument" } else { "A local" };
        ui.horizontal(|ui| {
            ui.monospace(format!("{} =", local.name)).on_hover_text(format!("{role}: {type_name}"));
            let names = |_: &View| (local.name.to_string(), String::new());
            let id = egui::Id::new(("local", position));
            CellView { cell: &local.cell, former: None, names: &names }.show(ui, id, view);
            if let Some(name) = name_of_row_at(view, &local.cell.value) {
                ui.weak(name);
            }
        });
    }
}

/// The name of the actor that a value points to, if a profile describes it.
fn name_of_row_at(view: &View, value: &Value) -> Option<String> {
    let Value::Pointer { target, .. } = value else { return None };
    let inspector = view.game.inspector();
    let mut tables = inspector.profile().tables.iter().filter(|table| table.has_actors());
    tables.find_map(|table| {
        let table = inspector.tables().read(table);
        let row = table.rows.iter().find(|row| row.location == Some(*target))?;
        Some(format!("{} [{}]", row.name.as_ref()?, row.index))
    })
}
