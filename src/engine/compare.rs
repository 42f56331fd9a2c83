//! What changed in a table between two frames.

use super::tables::{Row, Table};
use crate::symbols::value::Value;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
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
        changes(old, before, new, row, Value::eq).into_iter().for_each(|change| add(row, change));
    }
    old.rows
        .iter()
        .filter(|row| old_rows.contains_key(&row.identity()))
        .for_each(|row| add(row, Change::Died));
    found
}

/// Two builds place things differently, so rows are matched by index, and pointers only by whether
/// they are null.
pub(crate) fn differences_between_builds(old: &Table, new: &Table) -> Vec<String> {
    let is_same = |old: &Value, new: &Value| match (old, new) {
        (Value::Pointer { target: old, .. }, Value::Pointer { target: new, .. }) => {
            old.is_null() == new.is_null()
        }
        (Value::Named(old, _), Value::Named(new, _)) => old == new,
        (Value::Unreadable(_), Value::Unreadable(_)) => true,
        _ => old == new,
    };
    let mut old_rows: BTreeMap<_, _> = old.rows.iter().map(|row| (row.index, row)).collect();
    let mut found = Vec::new();
    for row in &new.rows {
        match old_rows.remove(&row.index) {
            None => found.push(format!("{}[{}] is only in the new build", new.name, row.index)),
            Some(before) => {
                found.extend(changes(old, before, new, row, is_same).into_iter().map(|change| {
                    Difference { table: new.name.clone(), index: row.index, change }.to_string()
                }))
            }
        }
    }
    found.extend(
        old_rows.keys().map(|index| format!("{}[{index}] is only in the old build", old.name)),
    );
    found
}

fn changes(
    old: &Table,
    before: &Row,
    new: &Table,
    row: &Row,
    is_same: impl Fn(&Value, &Value) -> bool,
) -> Vec<Change> {
    if before.cells == row.cells {
        return Vec::new();
    }
    let old_cells: HashMap<_, _> = old.leaves(before).into_iter().collect();
    let changed = new.leaves(row).into_iter().filter_map(|(field, cell)| {
        let old =
            old_cells.get(&field).filter(|old| !is_same(&old.value, &cell.value))?.value.clone();
        Some(Change::Changed { field, old, new: cell.value.clone() })
    });
    changed.collect()
}
