//! A table's columns, with those structs and arrays that the user has opened spread out.

use crate::engine::tables::{Row, Table};
use crate::inspector::Inspector;
use crate::symbols::value::{Cell, Value};
use std::collections::BTreeSet;

pub(super) struct Column {
    /// The path from the row: `box.left`, `items[2]`.
    pub name: String,
    /// The same, as a position in each struct or array on the way.
    pub steps: Vec<usize>,
    /// For a struct or an array, whether its parts follow it.
    pub is_open: Option<bool>,
}

impl Column {
    pub fn cell<'a>(&self, row: &'a Row) -> Option<&'a Cell> {
        let (first, rest) = self.steps.split_first()?;
        rest.iter().try_fold(row.cells.get(*first)?, |cell, &step| match &cell.value {
            Value::Struct(fields) => fields.get(step).map(|field| &field.1),
            Value::Array(cells) => cells.get(step),
            _ => None,
        })
    }

    /// What the user would call a cell, and an expression that gives it, if there is one.
    pub fn names(&self, inspector: &Inspector, table: &Table, row: &Row) -> (String, String) {
        let name = &table.name;
        let field = &self.name;
        let cell = self.cell(row);
        let subscripts: String = row.subscripts.iter().map(|index| format!("[{index}]")).collect();
        let element = format!("{name}[{}]", row.index);
        let mut candidates = vec![
            format!("{name}.{field}"),
            format!("{name}->{field}"),
            format!("{name}{subscripts}.{field}"),
            format!("{element}.{field}"),
            format!("{element}->{field}"),
            element.clone(),
        ];
        candidates.extend(cell.and_then(|cell| cell.place).map(|place| {
            let type_name = inspector.profile().scope.types.name(place.type_id);
            format!("*({type_name}*){:#X}", place.location.address.get())
        }));
        let gives_cell =
            |text: &String| inspector.expressions().evaluate(text).ok().as_ref() == cell;
        let expression = candidates.into_iter().find(gives_cell).unwrap_or_default();
        match expression.starts_with(&**name) {
            true => (expression.clone(), expression),
            false => (format!("{element}.{field}"), expression),
        }
    }
}

pub(super) fn columns(
    table: &Table,
    opened: &BTreeSet<String>,
    hidden: &BTreeSet<String>,
    most_parts: usize,
) -> Vec<Column> {
    let sample = table.rows.iter().find(|row| !row.cells.is_empty());
    let shown = table.columns.iter().enumerate().filter(|(_, name)| !hidden.contains(&***name));
    let mut waiting: Vec<_> =
        shown.rev().map(|(step, name)| (name.to_string(), vec![step])).collect();
    let mut columns = Vec::new();
    while let Some((name, steps)) = waiting.pop() {
        let mut column = Column { name, steps, is_open: None };
        let name = &column.name;
        let value = sample.and_then(|row| column.cell(row)).map(|cell| &cell.value);
        let is_open = opened.contains(name);
        let parts: Vec<_> = match value {
            Some(Value::Struct(fields)) if is_open => {
                fields.iter().map(|field| format!("{name}.{}", field.0)).collect()
            }
            Some(Value::Array(cells)) if is_open => {
                (0..cells.len().min(most_parts)).map(|index| format!("{name}[{index}]")).collect()
            }
            _ => Vec::new(),
        };
        column.is_open =
            matches!(value, Some(Value::Struct(_) | Value::Array(_))).then_some(is_open);
        waiting.extend(
            parts
                .into_iter()
                .enumerate()
                .rev()
                .map(|(step, name)| (name, [&column.steps[..], &[step]].concat())),
        );
        columns.push(column);
    }
    columns
}
