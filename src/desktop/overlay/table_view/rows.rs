//! Which rows a table shows, in what order, and what became of each since the frame before.

use super::columns::Column;
use crate::engine::tables::{Row, Table};
use crate::symbols::value::Value;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Stayed,
    Spawned,
    Died,
}

#[derive(Clone, Copy)]
pub(super) struct ShownRow<'a> {
    pub row: &'a Row,
    earlier: Option<&'a Row>,
    pub fate: Fate,
}

impl<'a> ShownRow<'a> {
    /// What a cell was, if it has changed.
    pub fn former(&self, column: &Column) -> Option<&'a Value> {
        let former = &column.cell(self.earlier?)?.value;
        (*former != column.cell(self.row)?.value).then_some(former)
    }

    /// Its number in the table, after a sign for a spawn or a death and a tree's indent.
    pub fn heading(&self) -> String {
        let Row { index, subscripts, depth, name, .. } = self.row;
        let sign = match self.fate {
            Fate::Stayed => ' ',
            Fate::Spawned => '+',
            Fate::Died => '-',
        };
        let number = match subscripts.is_empty() {
            true => index.to_string(),
            false => subscripts.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
        };
        let indent = "· ".repeat((*depth).min(12) as usize);
        format!("{sign}{indent}{number} {}", name.as_deref().unwrap_or_default()).trim_end().into()
    }
}

/// The table's rows, and then those that have just gone.
pub(super) fn rows<'a>(table: &'a Table, earlier: Option<&'a Table>) -> Vec<ShownRow<'a>> {
    let before = earlier.map_or(&[][..], |table| &table.rows);
    let mut unmatched: HashMap<_, _> = before.iter().map(|row| (row.identity(), &**row)).collect();
    let mut rows = Vec::new();
    for row in &table.rows {
        let was = unmatched.remove(&row.identity());
        let fate = if earlier.is_some() && was.is_none() { Fate::Spawned } else { Fate::Stayed };
        rows.push(ShownRow { row, earlier: was, fate });
    }
    let gone = before.iter().filter(|row| unmatched.contains_key(&row.identity()));
    rows.extend(gone.map(|row| ShownRow { row, earlier: None, fate: Fate::Died }));
    rows
}

pub(super) fn sort(rows: &mut [ShownRow], column: &Column, descending: bool) {
    let value = |shown: &ShownRow<'_>| column.cell(shown.row).map(|cell| cell.value.clone());
    rows.sort_by(|first, second| {
        let values = [value(first), value(second)];
        let [first, second] = values
            .each_ref()
            .map(|value| value.as_ref().and_then(Value::number).unwrap_or(f64::INFINITY));
        let order = first.total_cmp(&second).then_with(|| {
            let [first, second] = values.map(|value| value.map(|value| value.to_string()));
            first.cmp(&second)
        });
        if descending { order.reverse() } else { order }
    });
}

/// Whether any of a row's values, or its name, holds some lower-case text.
pub(super) fn mentions(row: &Row, text: &str) -> bool {
    let values = row.cells.iter().map(|cell| cell.value.to_string());
    values.chain(row.name.clone()).any(|value| value.to_lowercase().contains(text))
}
