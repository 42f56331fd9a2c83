//! A hex editor for each memory, with its symbols and its recent changes.

use super::{Panel, Request, choice, entry_line, expression_line, hex_address, long_list};
use crate::console::Space;
use crate::console::address::Address;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::cell::CellView;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use crate::inspector::viewers::memory::{AREAS, Area, RecentChanges, parse_hex_bytes};
use crate::symbols::machine::Location;
use crate::symbols::types::TypeId;
use crate::symbols::value::{Cell, Place, Value};
use anyhow::{Context, Result};
use egui::text::LayoutJob;
use egui::{Color32, Label, Sense, Stroke, TextFormat, TextStyle, Ui};

const ROW_BYTES: u32 = 16;
/// The letters of a row before its first byte.
const ADDRESS_LETTERS: f32 = 7.0;

#[derive(Default)]
pub(super) struct Memory {
    /// In `AREAS`.
    area: usize,
    selected: u32,
    scrolls_to_selection: bool,
    entry: String,
    new_bytes: String,
    changes: RecentChanges,
    looked: Cached<(u64, usize, u32), ()>,
}

fn name_of(inspector: &Inspector, place: Location) -> Option<String> {
    inspector.symbols().describe(place.address).filter(|_| place.space == Space::Bus)
}

impl Panel for Memory {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let areas = AREAS.iter().map(|area| area.name).enumerate();
        if ui.horizontal_wrapped(|ui| choice(ui, &mut self.area, areas)).inner {
            self.selected = 0;
            self.scrolls_to_selection = true;
        }
        let example = "a variable, or an address in hex";
        let inspector = view.game.inspector();
        if expression_line(ui, &mut self.entry, example, "Go to", inspector, Subject::Expression) {
            let found = self.find(view.game.inspector()).and_then(|place| self.select(place));
            view.notices.report(found);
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
        matches!(request, Request::ShowMemory(place) if self.select(*place).is_ok())
    }
}

impl Memory {
    fn select(&mut self, place: Location) -> Result<()> {
        (self.area, self.selected) =
            Area::holding(place).with_context(|| format!("there is no memory at {place}"))?;
        self.scrolls_to_selection = true;
        Ok(())
    }

    /// A variable wins over a number that is spelt the same, such as `face`.
    fn find(&self, inspector: &Inspector) -> Result<Location> {
        let text = self.entry.trim();
        let space = AREAS[self.area].space;
        let at = |address: u32| Location { space, address: Address::new(address) };
        match (inspector.expressions().evaluate(text), hex_address(text)) {
            (Ok(Cell { place: Some(place), .. }), _) => Ok(place.location),
            (_, Some(address)) => Ok(at(address)),
            (cell, _) => match cell?.value {
                Value::Pointer { target, .. } => Ok(target),
                value => Ok(at(value.number().context("this is not an address")? as i64 as u32)),
            },
        }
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
            if offset == self.selected {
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
            self.selected = start + (column as u32).min(ROW_BYTES - 1);
        }
        ui.weak(letters);
        ui.colored_label(theme::ACCENT, names.join(" "));
    }

    /// The numbers that start at the selected byte, and a line to type over it.
    fn show_selection(&mut self, ui: &mut Ui, view: &mut View) {
        let location = AREAS[self.area].at(self.selected);
        let place_of = |location, size, type_id| Place { location, size, type_id, bits: None };
        let name = name_of(view.game.inspector(), location)
            .map_or(location.to_string(), |name| format!("{name} at {location}"));
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(theme::ACCENT, &name);
            let types = [("u8", 1, TypeId::U8), ("u16", 2, TypeId::U16), ("u32", 4, TypeId::U32)];
            for (type_name, size, type_id) in
                types.into_iter().filter(|it| self.selected.is_multiple_of(it.1.min(2)))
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
        let id = egui::Id::new("new bytes");
        let example = "bytes to put here, such as 4E 71";
        if entry_line(ui, id, &mut self.new_bytes, example, "Write") {
            let written = parse_hex_bytes(&self.new_bytes).and_then(|bytes| {
                view.game.inspector_for_edits().edit().set_memory(
                    location.space,
                    location.address.get(),
                    &bytes,
                )
            });
            view.notices.report(written.map(|()| self.new_bytes.clear()));
        }
    }
}
