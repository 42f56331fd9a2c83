//! The game's globals as an outline: its own first, and its library's folded away.

use super::{Panel, clickable, hint, long_list};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::cell::{CellView, EDIT_WIDTH, text_of};
use crate::desktop::overlay::expression_field::plain_field;
use crate::desktop::theme;
use crate::inspector::globals::{self, Global, Grid, Item, Line, RamCopy, Reading};
use egui::{Align, Id, Label, Layout, Rect, RichText, TextStyle, Ui, UiBuilder, vec2};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// In letters.
const INDENT: usize = 2;
const WIDEST_NAME: usize = 36;
const VALUE_WIDTH: usize = 31;
const ROW_NUMBER_WIDTH: usize = 8;

#[derive(Default)]
pub(super) struct Variables {
    search: String,
    /// For a count of loads, a history and a search. A profile that is reloaded starts a history.
    found: Cached<(u64, u64, String), Vec<Global>>,
    shows_folded: bool,
    opened: HashSet<Key>,
    /// In letters. A grid's cells grow and never shrink, so that it stands still in play.
    cell_widths: HashMap<Key, usize>,
}

/// An item's name and its variable's file, which outlast a rebuild as its address does not.
type Key = (String, Option<Arc<str>>);

enum Entry<'a> {
    Line(&'a Global, usize, Line),
    /// With the number of variables under it.
    FoldedHeading(usize),
}

fn key_of(item: &Item, global: &Global) -> Key {
    (item.name.clone(), global.file.clone())
}

impl Panel for Variables {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let search = plain_field(&mut self.search, "find a variable or a field");
        let has_new_search = ui.add(search.desired_width(f32::INFINITY)).changed();
        let search = self.search.trim();
        let scope = &view.game.inspector().profile().scope;
        if has_new_search {
            self.shows_folded = !search.is_empty();
        }
        let found = self.found.get((view.game.loads(), view.game.history(), search.into()), || {
            globals::search(&globals::list(scope), search, &scope.types)
        });
        if found.is_empty() && search.is_empty() {
            return hint(
                ui,
                "No variable has a name. Keep the game's ELF or symbol file beside the ROM, or find variables with RAM search and name them there.",
            );
        } else if found.is_empty() {
            return hint(ui, "No variable's name holds this.");
        }
        let reading = Reading { inspector: view.game.inspector(), earlier: None };
        let entries = entries(found, self.shows_folded, &self.opened, &reading);
        let name_letters = entries.iter().filter_map(|entry| match entry {
            Entry::Line(_, depth, Line::Item { item, own_name_at, .. }) => {
                Some(INDENT * depth + item.name.len() - own_name_at)
            }
            _ => None,
        });
        let earlier = view.shared.earlier_ram.get(view.game);
        let font = TextStyle::Monospace.resolve(ui.style());
        let mut lines = Lines {
            name_letters: name_letters.max().unwrap_or(0).min(WIDEST_NAME) + 4,
            letter: ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0')),
            earlier: earlier.as_deref(),
            opened: &mut self.opened,
            cell_widths: &mut self.cell_widths,
        };
        long_list(ui, entries.len(), None, |ui, index| match &entries[index] {
            Entry::Line(global, depth, line) => lines.show(ui, global, *depth, line, view),
            Entry::FoldedHeading(count) => {
                let text =
                    format!("{} Library and untyped ({count})", mark(Some(self.shows_folded)));
                self.shows_folded ^= clickable(ui, RichText::new(text).weak()).clicked();
            }
        });
    }
}

fn entries<'a>(
    found: &'a [Global],
    shows_folded: bool,
    opened: &HashSet<Key>,
    reading: &Reading,
) -> Vec<Entry<'a>> {
    let lines_of = |global: &'a Global| {
        let is_open = |item: &Item| opened.contains(&key_of(item, global));
        let lines = globals::outline(&global.item, reading, &is_open);
        lines.into_iter().map(move |(depth, line)| Entry::Line(global, depth, line))
    };
    let (own, folded) = found.split_at(found.partition_point(|global| !global.is_folded));
    let mut entries: Vec<_> = own.iter().flat_map(lines_of).collect();
    if !own.is_empty() && !folded.is_empty() {
        entries.push(Entry::FoldedHeading(folded.len()));
    }
    if own.is_empty() || shows_folded {
        entries.extend(folded.iter().flat_map(lines_of));
    }
    entries
}

fn id_of(item: &Item) -> Id {
    Id::new(("variable", item))
}

fn is_edited(item: &Item, view: &View) -> bool {
    view.shared.edit.as_ref().is_some_and(|edit| edit.id == id_of(item))
}

fn mark(is_open: Option<bool>) -> char {
    is_open.map_or(' ', |is_open| if is_open { '▾' } else { '▸' })
}

/// Draws the lines that are in sight.
struct Lines<'a> {
    name_letters: usize,
    /// The width of one.
    letter: f32,
    earlier: Option<&'a RamCopy>,
    opened: &'a mut HashSet<Key>,
    cell_widths: &'a mut HashMap<Key, usize>,
}

impl Lines<'_> {
    fn show(&mut self, ui: &mut Ui, global: &Global, depth: usize, line: &Line, view: &mut View) {
        ui.spacing_mut().item_spacing.x = 0.0;
        self.reserve(ui, INDENT * depth);
        match line {
            Line::Item { item, own_name_at, is_open } => {
                let room =
                    self.reserve(ui, self.name_letters.saturating_sub(INDENT * depth).max(8));
                let text = format!("{} {}", mark(*is_open), &item.name[*own_name_at..]);
                let name = Label::new(RichText::new(text).color(theme::ACCENT)).truncate();
                let name = within(ui, room, Align::Min).add(name.sense(egui::Sense::CLICK));
                let room = self.reserve(ui, VALUE_WIDTH);
                let value = self.show_value(&mut within(ui, room, Align::Min), item, view);
                let is_clicked = name.clicked() || value.clicked() && !item.is_scalar();
                if is_clicked && is_open.is_some() && !self.opened.remove(&key_of(item, global)) {
                    self.opened.insert(key_of(item, global));
                }
                let type_name =
                    ui.weak(item.type_name(&view.game.inspector().profile().scope.types));
                if let Some(file) = &global.file {
                    type_name.on_hover_text(format!("Defined in {file}"));
                }
            }
            Line::ColumnNumbers(grid) => {
                self.reserve(ui, ROW_NUMBER_WIDTH);
                for (column, room) in self.cells_in_sight(ui, global, grid, grid.columns, view) {
                    within(ui, room, Align::Max).colored_label(theme::ACCENT, column.to_string());
                }
            }
            Line::Row(grid, row) => self.show_row(ui, global, grid, *row, view),
        }
    }

    fn show_row(&mut self, ui: &mut Ui, global: &Global, grid: &Grid, row: u32, view: &mut View) {
        let room = self.reserve(ui, ROW_NUMBER_WIDTH);
        within(ui, room, Align::Max)
            .colored_label(theme::ACCENT, format!("[{}]", grid.row_number(row)));
        let in_sight = self.cells_in_sight(ui, global, grid, grid.columns_in(row).end, view);
        let types = &view.game.inspector().profile().scope.types;
        let mut cells: Vec<_> = in_sight
            .into_iter()
            .map(|(column, room)| (grid.cell(row, column, types), room))
            .collect();
        // A cell that is being typed over covers its neighbours, so it is drawn last.
        cells.sort_by_key(|(cell, _)| is_edited(cell, view));
        for (cell, room) in cells {
            if is_edited(&cell, view) {
                let left = room.left().min(ui.clip_rect().right() - EDIT_WIDTH);
                let room = Rect::from_x_y_ranges(left..=left + EDIT_WIDTH, room.y_range());
                self.show_value(&mut within(ui, room, Align::Min), &cell, view);
                continue;
            }
            let shown = self.show_value(&mut within(ui, room, Align::Max), &cell, view);
            let letters = (shown.rect.width() / self.letter).round() as usize;
            if let Some(width) = self.cell_widths.get_mut(&key_of(&grid.array, global))
                && letters > *width
            {
                *width = letters;
                ui.ctx().request_repaint();
            }
        }
        let reading = Reading { inspector: view.game.inspector(), earlier: None };
        if let Some(text) = reading.text_in_row(grid, row) {
            ui.weak(format!("  {text:?}"));
        }
    }

    /// Makes room for a row of a grid, which may be hundreds of cells wide.
    fn cells_in_sight(
        &mut self,
        ui: &mut Ui,
        global: &Global,
        grid: &Grid,
        columns: u32,
        view: &View,
    ) -> Vec<(u32, Rect)> {
        let letters = *self.cell_widths.entry(key_of(&grid.array, global)).or_insert_with(|| {
            let reading = Reading { inspector: view.game.inspector(), earlier: None };
            let values = reading.values_in(grid).map(|value| text_of(&value).chars().count());
            values.fold(grid.columns.saturating_sub(1).to_string().len(), usize::max)
        }) + 1;
        let row = self.reserve(ui, letters * columns as usize);
        let width = letters as f32 * self.letter;
        let column_at = |x: f32| (((x - row.left()) / width) as u32).min(columns);
        let room = |column: u32| {
            Rect::from_min_size(
                row.min + vec2(column as f32 * width, 0.0),
                vec2(width, row.height()),
            )
        };
        let in_sight = column_at(ui.clip_rect().left())..column_at(ui.clip_rect().right() + width);
        in_sight.map(|column| (column, room(column))).collect()
    }

    fn show_value(&self, ui: &mut Ui, item: &Item, view: &mut View) -> egui::Response {
        let reading = Reading { inspector: view.game.inspector(), earlier: self.earlier };
        let cell = reading.cell(item);
        let former = reading.former(item);
        let names = |view: &View| {
            (item.name.clone(), item.expression(view.game.inspector()).unwrap_or_default())
        };
        let id = id_of(item);
        CellView { cell: &cell, former: former.as_ref(), names: &names }.show(ui, id, view)
    }

    fn reserve(&self, ui: &mut Ui, letters: usize) -> Rect {
        ui.allocate_space(vec2(letters as f32 * self.letter, ui.spacing().interact_size.y)).1
    }
}

/// For what stands in reserved room, against its left or its right side.
fn within(ui: &mut Ui, room: Rect, side: Align) -> Ui {
    let layout = if side == Align::Min { Layout::left_to_right } else { Layout::right_to_left };
    ui.new_child(UiBuilder::new().max_rect(room).layout(layout(Align::Center)))
}
