//! A hex editor for each memory, with its symbols and its recent changes.

use super::{Panel, Request, choice, entry_line, expression_line, long_list};
use crate::console::Space;
use crate::debug::provenance::Storage;
use crate::debug::watchpoint::Watchpoint;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::cell::CellView;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use crate::inspector::viewers::memory::{AREAS, Area, RecentChanges, parse_hex_bytes};
use crate::symbols::expression::{Given, Purpose};
use crate::symbols::machine::Location;
use crate::symbols::types::TypeId;
use crate::symbols::value::Place;
use anyhow::{Context, Result};
use egui::text::LayoutJob;
use egui::{Color32, Label, Sense, Stroke, TextFormat, TextStyle, Ui};
use std::ops::RangeInclusive;

const ROW_BYTES: u32 = 16;
/// The letters of a row before its first byte.
const ADDRESS_LETTERS: f32 = 7.0;

#[derive(Default)]
pub(super) struct Memory {
    /// In `AREAS`.
    area: usize,
    /// The offsets of the byte that was clicked, and of the one to which the selection reaches.
    selected: u32,
    far_end: u32,
    scrolls_to_selection: bool,
    entry: String,
    new_bytes: String,
    changes: RecentChanges,
    looked: Cached<(u64, usize, u32), ()>,
}

fn name_of(inspector: &Inspector, place: Location) -> Option<String> {
    inspector.symbols().describe(place.address).filter(|_| place.space == Space::Bus)
}

fn show_watchpoint_buttons(ui: &mut Ui, view: &mut View, first: Location, bytes: u32) {
    ui.horizontal_wrapped(|ui| {
        let subject = if bytes == 1 { "this byte".into() } else { format!("these {bytes} bytes") };
        ui.weak(format!("Stop at a use of {subject}:"))
            .on_hover_text("Shift-click selects a range");
        for (label, reads, writes) in
            [("On write", false, true), ("On read", true, false), ("On either", true, true)]
        {
            if ui.button(label).clicked() {
                let storage = Storage::Memory(first, bytes);
                view.add_watchpoint(Watchpoint { storage, reads, writes });
            }
        }
    });
}

impl Panel for Memory {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let areas = AREAS.iter().map(|area| area.name).enumerate();
        if ui.horizontal_wrapped(|ui| choice(ui, &mut self.area, areas)).inner {
            (self.selected, self.far_end) = (0, 0);
            self.scrolls_to_selection = true;
        }
        let example = "a variable, an address or a range";
        let inspector = view.game.inspector();
        if expression_line(ui, &mut self.entry, example, "Go to", inspector, Subject::Expression) {
            view.notices.report(self.go_to_entry(view.game.inspector()));
        }
        let bar = egui::Panel::bottom("selected bytes").frame(egui::Frame::NONE);
        bar.show(ui, |ui| self.show_selection(ui, view));
        let area = AREAS[self.area];
        self.looked.get((view.game.revision(), self.area, self.selected >> 16), || {
            self.changes.look(view.game.console(), area, self.selected);
        });
        let centred = std::mem::take(&mut self.scrolls_to_selection);
        let centred = centred.then_some((self.selected / ROW_BYTES) as usize);
        long_list(ui, (area.size / ROW_BYTES) as usize, centred, |ui, row| {
            self.show_row(ui, view.game.inspector(), row as u32 * ROW_BYTES);
        });
    }

    fn take(&mut self, request: &Request) -> bool {
        matches!(request, Request::ShowMemory(place) if self.select(*place, 1).is_ok())
    }
}

impl Memory {
    fn select(&mut self, place: Location, bytes: u32) -> Result<()> {
        (self.area, self.selected) =
            Area::holding(place).with_context(|| format!("there is no memory at {place}"))?;
        self.far_end = self.selected.saturating_add(bytes - 1).min(AREAS[self.area].size - 1);
        self.scrolls_to_selection = true;
        Ok(())
    }

    /// A number is an address in the memory on show, if that has one so high.
    fn go_to_entry(&mut self, inspector: &Inspector) -> Result<()> {
        let range = inspector.expressions().range_of(&self.entry, Purpose::GoTo)?;
        let in_area = Location { space: AREAS[self.area].space, ..range.first };
        let is_in_area = range.given == Given::Number && Area::holding(in_area).is_some();
        self.select(if is_in_area { in_area } else { range.first }, range.bytes)
    }

    fn selection(&self) -> RangeInclusive<u32> {
        self.selected.min(self.far_end)..=self.selected.max(self.far_end)
    }

    fn show_row(&mut self, ui: &mut Ui, inspector: &Inspector, start: u32) {
        let area = AREAS[self.area];
        let font = TextStyle::Monospace.resolve(ui.style());
        let plain = |color| TextFormat::simple(font.clone(), color);
        let mut row = LayoutJob::default();
        let mut letters = String::new();
        let mut names = Vec::new();
        row.append(&format!("{:06X} ", area.start + start), 0.0, plain(theme::FAINT));
        for offset in start..start + ROW_BYTES {
            let place = area.at(offset);
            let byte = inspector.console().peek(place.space, place.address.get());
            let mut format = plain(if byte.unwrap_or(0) == 0 { theme::FAINT } else { theme::TEXT });
            let freshness = self.changes.freshness(place);
            if freshness > 0.0 {
                format.color = theme::CHANGED;
                format.background = theme::CHANGED.gamma_multiply(0.25 * freshness);
            }
            if self.selection().contains(&offset) {
                format.color = Color32::WHITE;
                format.background = ui.visuals().selection.bg_fill;
            }
            if let Some(name) = name_of(inspector, place).filter(|name| !name.contains('+')) {
                format.underline = Stroke::new(1.0, theme::ACCENT);
                names.push(name);
            }
            row.append(" ", 0.0, plain(theme::TEXT));
            row.append(&byte.map_or("--".into(), |byte| format!("{byte:02X}")), 0.0, format);
            letters.push(byte.filter(u8::is_ascii_graphic).map_or('.', char::from));
        }
        let bytes = ui.add(Label::new(row).sense(Sense::CLICK));
        if let Some(pointer) = bytes.interact_pointer_pos().filter(|_| bytes.clicked()) {
            let letter = bytes.rect.width() / (ADDRESS_LETTERS + 3.0 * ROW_BYTES as f32);
            let column = ((pointer.x - bytes.rect.left()) / letter - ADDRESS_LETTERS - 0.5) / 3.0;
            self.far_end = start + (column as u32).min(ROW_BYTES - 1);
            if !ui.input(|input| input.modifiers.shift) {
                self.selected = self.far_end;
            }
        }
        ui.weak(letters);
        ui.colored_label(theme::ACCENT, names.join(" "));
    }

    /// The numbers that start at the first selected byte, and a line to type over it.
    fn show_selection(&mut self, ui: &mut Ui, view: &mut View) {
        let (first, last) = self.selection().into_inner();
        let location = AREAS[self.area].at(first);
        let place_of = |location, size, type_id| Place { location, size, type_id, bits: None };
        let name = name_of(view.game.inspector(), location)
            .map_or(location.to_string(), |name| format!("{name} at {location}"));
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(theme::ACCENT, &name);
            let types = [("u8", 1, TypeId::U8), ("u16", 2, TypeId::U16), ("u32", 4, TypeId::U32)];
            for (type_name, size, type_id) in
                types.into_iter().filter(|it| first.is_multiple_of(it.1.min(2)))
            {
                let address = location.address;
                let expression = match location.space {
                    Space::Bus => format!("*({type_name}*){address}"),
                    Space::Vram => format!("*({type_name}*)&$vram[{address}]"),
                    Space::Z80Ram => format!("*({type_name}*)&$z80[{address}]"),
                    Space::Cram | Space::Vsram => String::new(),
                };
                ui.weak(type_name);
                let cell =
                    view.game.inspector().expressions().cell_at(place_of(location, size, type_id));
                let names = |_: &View| (name.clone(), expression.clone());
                CellView { cell: &cell, former: None, names: &names }.show(
                    ui,
                    egui::Id::new(("memory", size)),
                    view,
                );
            }
        });
        show_watchpoint_buttons(ui, view, location, last - first + 1);
        let id = egui::Id::new("new bytes");
        let example = "bytes to put here, such as 4E 71";
        if entry_line(ui, id, &mut self.new_bytes, example, "Write") {
            let written = parse_hex_bytes(&self.new_bytes).and_then(|bytes| {
                view.game.inspector_for_edits().edit().overwrite(location, &bytes)
            });
            view.notices.report(written.map(|()| self.new_bytes.clear()));
        }
        let is_edited = view.game.console().alterations().edited_bytes() > 0;
        if is_edited && ui.button("Export the cartridge's edits as a patch…").clicked() {
            view.file_dialog.export_patch(view.game.path());
        }
    }
}
