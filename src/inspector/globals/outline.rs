//! A variable as lines to show: structs and arrays one part under the other, and arrays of scalars
//! as grids. Only pointers are read here, so a view need read no more than the lines in sight.

use super::Reading;
use super::item::{Item, Shape};
use crate::symbols::types::{Kind, TypeId, Types};
use std::ops::Range;
use std::rc::Rc;

/// An array of one dimension is wrapped at this length, so that its indices are easy to read off.
const WRAPPED_COLUMNS: u32 = 10;
/// Types from a damaged file may hold themselves.
const DEEPEST_PART: usize = 32;
const MOST_LINES: usize = 1 << 17;

#[derive(Clone, Debug)]
pub(crate) enum Line {
    Item {
        item: Item,
        /// Where in its name its own part starts: `.x`, or `[3]`.
        own_name_at: usize,
        /// `None` if it has no parts.
        is_open: Option<bool>,
    },
    ColumnNumbers(Rc<Grid>),
    Row(Rc<Grid>, u32),
}

#[derive(Debug)]
pub(crate) struct Grid {
    pub array: Item,
    pub rows: u32,
    pub columns: u32,
    element: TypeId,
    count: u32,
    /// `None` for an array of one dimension.
    row_type: Option<TypeId>,
}

impl Grid {
    /// Pointers to structs are listed, since each of them opens.
    fn of(array: &Item, types: &Types) -> Option<Self> {
        let Shape::Array { element: outer, length } = array.shape else { return None };
        let (element, rows, columns, row_type) = match *types.kind(outer) {
            Kind::Array { element, length: columns } => (element, length, columns, Some(outer)),
            _ if outer.pointee().is_some_and(|it| types.fields(it).is_some()) => return None,
            _ => (outer, length.div_ceil(WRAPPED_COLUMNS), length.min(WRAPPED_COLUMNS), None),
        };
        let count = if row_type.is_some() { rows.checked_mul(columns)? } else { length };
        let is_scalar = !matches!(types.kind(element), Kind::Array { .. } | Kind::Struct(_));
        (is_scalar && count as usize <= MOST_LINES).then(|| Self {
            array: array.clone(),
            rows,
            columns,
            element,
            count,
            row_type,
        })
    }

    pub fn has_two_dimensions(&self) -> bool {
        self.row_type.is_some()
    }

    /// The row's index, or in a wrapped array, that of its first element.
    pub fn row_number(&self, row: u32) -> u32 {
        if self.has_two_dimensions() { row } else { row * self.columns }
    }

    /// The last row of a wrapped array may be short.
    pub fn columns_in(&self, row: u32) -> Range<u32> {
        0..self.columns.min(self.count - row * self.columns)
    }

    /// `None` in a wrapped array.
    pub(super) fn row(&self, row: u32, types: &Types) -> Option<Item> {
        Some(self.array.element(self.row_type?, row, types))
    }

    pub fn cell(&self, row: u32, column: u32, types: &Types) -> Item {
        match self.row(row, types) {
            Some(row) => row.element(self.element, column, types),
            None => self.array.element(self.element, row * self.columns + column, types),
        }
    }

    /// The type of its cells, and their number.
    pub(super) fn elements(&self) -> (TypeId, u32) {
        (self.element, self.count)
    }
}

/// The item's line, and those of the parts of whatever `is_open`, each with its depth.
pub(crate) fn outline(
    item: &Item,
    reading: &Reading,
    is_open: &dyn Fn(&Item) -> bool,
) -> Vec<(usize, Line)> {
    let types = reading.types();
    let mut lines = Vec::new();
    let mut waiting = vec![(item.clone(), 0, 0)];
    while let Some((item, depth, own_name_at)) = waiting.pop().filter(|_| lines.len() < MOST_LINES)
    {
        let target = reading.struct_behind(&item);
        let has_parts = (target.is_some() || !item.is_scalar()) && depth < DEEPEST_PART;
        let is_open = has_parts.then(|| is_open(&item));
        lines.push((depth, Line::Item { item: item.clone(), own_name_at, is_open }));
        if is_open != Some(true) {
            continue;
        }
        if let Some(grid) = Grid::of(&item, types).map(Rc::new) {
            lines.push((depth + 1, Line::ColumnNumbers(grid.clone())));
            lines.extend((0..grid.rows).map(|row| (depth + 1, Line::Row(grid.clone(), row))));
            continue;
        }
        let parts = match target {
            Some(target) => item.fields_behind(target, types),
            None => item.fields(types).into_iter().chain(item.elements(types)).collect(),
        };
        waiting.extend(parts.into_iter().rev().map(|part| (part, depth + 1, item.name.len())));
    }
    lines
}
