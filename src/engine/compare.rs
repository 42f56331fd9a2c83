//! What changed in a table between two frames.

use super::tables::{Row, Table};
use crate::symbols::value::Value;
use serde::Serialize;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Difference {
    pub table: Arc<str>,
    /// The row's index in the new table, or for one that died, in the old.
    pub index: i64,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub(crate) enum Change {
    Spawned,
    Died,
    /// `field` is a scalar's path from its row, as `Table::leaves` gives it.
    Changed {
        field: String,
        old: Value,
        new: Value,
    },
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}[{}]", self.table, self.index)?;
        match &self.change {
            Change::Spawned => write!(out, " spawned"),
            Change::Died => write!(out, " died"),
            Change::Changed { field, old, new } => write!(out, ".{field}: {old} -> {new}"),
        }
    }
}

pub(crate) fn differences(old: &Table, new: &Table) -> Vec<Difference> {
    let mut old_rows: HashMap<_, _> = old.rows.iter().map(|row| (row.identity(), row)).collect();
    let mut found = Vec::new();
    let mut add = |row: &Row, change| {
        found.push(Difference { table: new.name.clone(), index: row.index, change })
    };
    for row in &new.rows {
        let Some(before) = old_rows.remove(&row.identity()) else {
            add(row, Change::Spawned);
            continue;
        };
        if before.cells == row.cells {
            continue;
        }
        let old_cells: HashMap<_, _> = old.leaves(before).into_iter().collect();
        for (field, cell) in new.leaves(row) {
            if let Some(old) = old_cells.get(&field).filter(|old| old.value != cell.value) {
                add(
                    row,
                    Change::Changed { field, old: old.value.clone(), new: cell.value.clone() },
                );
            }
        }
    }
    old.rows
        .iter()
        .filter(|row| old_rows.contains_key(&row.identity()))
        .for_each(|row| add(row, Change::Died));
    found
}
