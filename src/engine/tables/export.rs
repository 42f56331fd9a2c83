//! Tables as JSON and as CSV.

use super::{Row, Table};
use crate::symbols::value::{Cell, Value};
use indexmap::{IndexMap, IndexSet};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::collections::HashMap;
use std::sync::Arc;

/// Serialises as `{"NAME": [ROW, ...], ...}`.
pub(crate) struct ByName<'a>(pub(crate) &'a [Arc<Table>]);

impl Serialize for ByName<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|table| (&table.name, table)))
    }
}

/// A table is the list of its rows. What cut it short is a `problem` of the last one.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.rows.iter().enumerate().map(|(position, row)| JsonRow {
            table: self,
            row,
            problem: self.problem(position),
        }))
    }
}

struct JsonRow<'a> {
    table: &'a Table,
    row: &'a Row,
    problem: Option<String>,
}

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        fn optional<M: SerializeMap>(
            map: &mut M,
            key: &str,
            value: Option<impl Serialize>,
        ) -> Result<(), M::Error> {
            value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
        }
        let Self { table, row, problem } = self;
        let fields: IndexMap<_, _> =
            table.columns.iter().zip(row.cells.iter().map(|cell| &cell.value)).collect();
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("index", &row.index)?;
        optional(
            &mut map,
            "subscripts",
            Some(&row.subscripts).filter(|subscripts| !subscripts.is_empty()),
        )?;
        map.serialize_entry("address", &row.location.map(|location| location.address.get()))?;
        optional(&mut map, "depth", table.is_tree.then_some(row.depth))?;
        map.serialize_entry("fields", &fields)?;
        optional(&mut map, "name", row.name.as_ref())?;
        optional(&mut map, "position", row.position)?;
        optional(&mut map, "box", row.bounds)?;
        optional(
            &mut map,
            "warnings",
            Some(&row.warnings).filter(|warnings| !warnings.is_empty()),
        )?;
        optional(&mut map, "problem", problem.as_ref())?;
        map.end()
    }
}

impl Table {
    fn problem(&self, position: usize) -> Option<String> {
        let ending = self.fault.as_ref().filter(|_| position + 1 == self.rows.len());
        self.rows[position].fault.as_ref().or(ending).map(ToString::to_string)
    }

    /// A row's scalars, each under its path from the row: `box.left`, `items[2]`.
    pub(crate) fn leaves<'a>(&self, row: &'a Row) -> Vec<(String, &'a Cell)> {
        fn add<'a>(path: String, cell: &'a Cell, leaves: &mut Vec<(String, &'a Cell)>) {
            match &cell.value {
                Value::Struct(fields) => fields
                    .iter()
                    .for_each(|(name, cell)| add(format!("{path}.{name}"), cell, leaves)),
                Value::Array(cells) => cells
                    .iter()
                    .enumerate()
                    .for_each(|(index, cell)| add(format!("{path}[{index}]"), cell, leaves)),
                _ => leaves.push((path, cell)),
            }
        }
        let mut leaves = Vec::new();
        self.columns
            .iter()
            .zip(&row.cells)
            .for_each(|(name, cell)| add(Arc::as_ref(name).into(), cell, &mut leaves));
        leaves
    }

    /// RFC 4180, with a column for each scalar.
    pub(crate) fn to_csv(&self) -> String {
        let rows: Vec<_> = self.rows.iter().map(|row| self.leaves(row)).collect();
        let mut paths: IndexSet<&str> =
            rows.iter().flatten().map(|(path, _)| path.as_str()).collect();
        if paths.is_empty() {
            paths.extend(self.columns.iter().map(|name| &**name));
        }
        let header = ["index", "address"].iter().chain(&paths).chain(&["problem"]);
        let mut lines = vec![header.map(|name| csv_text(name)).collect::<Vec<_>>().join(",")];
        for (position, (row, leaves)) in self.rows.iter().zip(&rows).enumerate() {
            let values: HashMap<_, _> =
                leaves.iter().map(|(path, cell)| (path.as_str(), &cell.value)).collect();
            let mut line = vec![
                row.index.to_string(),
                row.location.map(|at| at.to_string()).unwrap_or_default(),
            ];
            line.extend(paths.iter().map(|path| match values.get(path) {
                Some(number @ (Value::Integer(_) | Value::Real(_))) => number.to_string(),
                Some(other) => csv_text(&other.to_string()),
                None => String::new(),
            }));
            line.push(csv_text(&self.problem(position).unwrap_or_default()));
            lines.push(line.join(","));
        }
        lines.join("\r\n") + "\r\n"
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
