//! Cuts a scene's planes into cells, and keeps one copy of each tile.

use crate::assets::canvas::{AnimatedCell, Canvas};
use crate::assets::image::Image;
use crate::assets::palettes::Colours;
use crate::assets::tiles::Distinct;
use crate::source::Span;
use std::collections::HashMap;

pub(super) const PRIORITY: u16 = 0x8000;
/// What the engine draws of a plane: a column and a row more than the screen.
pub(super) const WINDOW: (usize, usize) = (41, 29);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tile {
    Blank,
    Still(usize),
    Animated(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub(super) tile: Tile,
    /// The VDP's bits for flips and priority.
    pub(super) bits: u16,
}

#[derive(Default)]
pub(super) struct Cells {
    pub(super) columns: usize,
    pub(super) cells: Vec<Cell>,
}

/// Where a tile is first seen, for a message about it.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub(super) colours: Colours,
    pub(super) span: Span,
    pub(super) at: (usize, usize),
}

#[derive(Default)]
pub(super) struct Cutter {
    pub(super) still: Distinct,
    pub(super) animated: Vec<AnimatedCell>,
    animated_indices: HashMap<AnimatedCell, usize>,
    pub(super) sightings: Vec<Sighting>,
}

impl Cutter {
    pub(super) fn cut(
        &mut self,
        canvas: &Canvas,
        span: Span,
        columns: usize,
        rows: usize,
    ) -> Cells {
        let places = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        Cells { columns, cells: places.map(|place| self.cell(canvas, span, place)).collect() }
    }

    fn cell(&mut self, canvas: &Canvas, span: Span, (column, row): (usize, usize)) -> Cell {
        let image = canvas.image.part(column * 8, row * 8, 8, 8);
        let animated = canvas.animated.get(&(column, row));
        let is_in_front = |frame: &Image| frame.pixels.iter().any(|pixel| pixel.is_in_front());
        let has_priority =
            animated.iter().flat_map(|cell| &cell.frames).any(is_in_front) || is_in_front(&image);
        let priority = if has_priority { PRIORITY } else { 0 };
        let plain = |image: Image| image.mapped(|pixel| pixel.with_priority(false));
        let mut sight =
            |colours| self.sightings.push(Sighting { colours, span, at: (column * 8, row * 8) });
        if let Some(cell) = animated {
            let cell = AnimatedCell {
                timing: cell.timing.clone(),
                frames: cell.frames.iter().cloned().map(plain).collect(),
            };
            let index = *self.animated_indices.entry(cell).or_insert_with_key(|cell| {
                sight(colours_of(cell));
                self.animated.push(cell.clone());
                self.animated.len() - 1
            });
            return Cell { tile: Tile::Animated(index), bits: priority };
        }
        if image.is_clear() {
            return Cell { tile: Tile::Blank, bits: 0 };
        }
        let known = self.still.images.len();
        let (index, flips) = self.still.add(plain(image));
        if index == known {
            sight(self.still.images[index].colours());
        }
        Cell { tile: Tile::Still(index), bits: flips | priority }
    }
}

pub(super) fn colours_of(cell: &AnimatedCell) -> Colours {
    Colours::of_all(cell.frames.iter().map(Image::colours))
}

impl Cells {
    pub(super) fn rows(&self) -> usize {
        self.cells.len() / self.columns.max(1)
    }

    pub(super) fn still_tiles(&self) -> impl Iterator<Item = usize> {
        self.cells
            .iter()
            .filter_map(|cell| if let Tile::Still(index) = cell.tile { Some(index) } else { None })
    }

    /// The most tiles that are `counted` and that the screen can show at once, and the corner of that
    /// view. If its rows scroll apart, each may be at its worst.
    pub(super) fn most_in_view(
        &self,
        counted: &[bool],
        repeats: bool,
        rows_scroll_apart: bool,
    ) -> (usize, (usize, usize)) {
        let rows = self.rows();
        let tops = 0..if repeats { rows } else { (rows + 1).saturating_sub(WINDOW.1) };
        if rows_scroll_apart {
            let each: Vec<_> =
                (0..rows).map(|row| self.most_along(counted, row, 1, repeats).0).collect();
            let views = tops
                .map(|top| ((top..top + WINDOW.1).map(|row| each[row % rows]).sum(), (0, top * 8)));
            return views.max().unwrap_or_default();
        }
        let views = tops.map(|top| (self.most_along(counted, top, WINDOW.1, repeats), top));
        views
            .map(|((count, left), top)| (count, (left * 8, top * 8)))
            .max_by_key(|view| view.0)
            .unwrap_or_default()
    }

    /// Slides a view along some rows. Gives its most tiles, and the column at which it has them.
    fn most_along(
        &self,
        counted: &[bool],
        top: usize,
        height: usize,
        repeats: bool,
    ) -> (usize, usize) {
        let mut uses = vec![0_u16; counted.len()];
        let (mut count, mut most) = (0, (0, 0));
        let starts: Vec<_> =
            (top..top + height).map(|row| row % self.rows() * self.columns).collect();
        let tiles_in = |column: usize| {
            let column = column % self.columns;
            starts.iter().filter_map(move |start| match self.cells[start + column].tile {
                Tile::Still(index) if counted[index] => Some(index),
                _ => None,
            })
        };
        for column in 0..self.columns + if repeats { WINDOW.0 } else { 0 } {
            for tile in column.checked_sub(WINDOW.0).into_iter().flat_map(&tiles_in) {
                uses[tile] -= 1;
                count -= usize::from(uses[tile] == 0);
            }
            for tile in tiles_in(column) {
                count += usize::from(uses[tile] == 0);
                uses[tile] += 1;
            }
            if count > most.0 {
                most = (count, (column + 1).saturating_sub(WINDOW.0));
            }
        }
        most
    }
}
