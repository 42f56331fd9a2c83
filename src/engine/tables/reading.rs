//! Reading a table. Its last reading is brought up to date, and a row is read again only when
//! something that it was read from has changed.

use super::{Row, Table, TableDefinition};
use crate::symbols::expression::Scope;
use crate::symbols::expression::row_origin::RowOrigin;
use crate::symbols::expression::rows::{self, Walk};
use crate::symbols::inputs::{InputLog, Logged};
use crate::symbols::machine::{Machine, WithVisitLimit};
use crate::symbols::memory::Memory;
use crate::symbols::value::{Fault, FieldPlan, Reader};
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

/// Later rows are read each time, which bounds what their inputs take up.
const MOST_KEPT_ROWS: usize = 1024;

pub(in crate::engine) struct Reading {
    table: Arc<Table>,
    fields: Vec<FieldPlan>,
    origins: Vec<Origin>,
}

/// All that a row was made from.
#[derive(Default)]
struct Origin {
    found: RowOrigin,
    /// The reader's budget before and after.
    cells_left: [usize; 2],
    /// The computed columns whose inputs are not known, as with summaries and recorded values.
    always_read: Vec<usize>,
}

impl TableDefinition {
    /// `scope` is the profile's.
    pub(crate) fn read(&self, scope: &Scope, machine: &dyn Machine) -> Arc<Table> {
        let memory = &Memory::of(machine);
        self.kept.update(memory, |last| {
            let mut reading = last.unwrap_or_else(|| self.empty_reading(scope));
            self.refresh(&mut reading, scope, memory);
            let table = reading.table.clone();
            (reading, table)
        })
    }

    fn empty_reading(&self, scope: &Scope) -> Reading {
        let computed = self.shape.row.columns.iter().map(|column| &column.0);
        let table = Table {
            name: self.name.clone(),
            is_folded: self.is_folded,
            is_tree: matches!(self.shape.rows.walk, Walk::Links { child: Some(_), .. }),
            columns: self.fields.iter().map(|field| &field.name).chain(computed).cloned().collect(),
            rows: Vec::new(),
            fault: None,
        };
        let fields = self.fields.iter().map(|field| FieldPlan::new(&scope.types, field)).collect();
        Reading { table: Arc::new(table), fields, origins: Vec::new() }
    }

    fn refresh(&self, reading: &mut Reading, scope: &Scope, memory: &Memory) {
        let Reading { table, fields, origins } = reading;
        let table = Arc::make_mut(table);
        let logged = &Logged::new(memory.machine);
        let (machine, log) = (&WithVisitLimit::new(logged), &logged.log);
        let reader = &mut Reader::new(&scope.types, machine);
        let mut count = 0;
        let outcome = self.shape.rows.walk(machine, &mut |found| {
            if reader.is_spent() {
                return Err(Fault::TooMuch);
            }
            if count == table.rows.len() {
                table.rows.push(Arc::default());
                origins.extend((count < MOST_KEPT_ROWS).then(Origin::default));
            }
            let row = &mut table.rows[count];
            match origins.get_mut(count) {
                Some(origin) if origin.still_holds(found, reader, memory) => {
                    reader.cells_left = origin.cells_left[1];
                    self.read_columns(&origin.always_read, reader, found, row);
                }
                Some(origin) => {
                    let before = reader.cells_left;
                    origin.found.take_down(found, log, memory, || {
                        let row = emptied(row);
                        origin.always_read = self.read_row(scope, reader, fields, log, found, row);
                    });
                    origin.cells_left = [before, reader.cells_left];
                }
                None => _ = self.read_row(scope, reader, fields, log, found, emptied(row)),
            }
            count += 1;
            Ok(Continue(()))
        });
        table.rows.truncate(count);
        origins.truncate(count);
        table.fault = outcome.err();
    }

    fn read_columns(
        &self,
        columns: &[usize],
        reader: &mut Reader,
        found: &rows::Row,
        row: &mut Arc<Row>,
    ) {
        if !columns.is_empty() {
            let cells = &mut Arc::make_mut(row).cells[self.fields.len()..];
            for &column in columns {
                cells[column] = self.shape.row.columns[column].1.cell_for(reader, Some(found));
            }
        }
    }

    /// Fills an empty row, and returns the columns that were left out of the log.
    fn read_row(
        &self,
        scope: &Scope,
        reader: &mut Reader,
        fields: &[FieldPlan],
        log: &InputLog,
        found: &rows::Row,
        row: &mut Row,
    ) -> Vec<usize> {
        let machine = reader.memory.machine;
        let mut left_out = Vec::new();
        row.index = found.index;
        row.subscripts = self.subscripts(found.index);
        row.location = Some(found.location).filter(|location| !location.is_null());
        row.depth = found.depth;
        row.fault = found.fault.clone();
        if row.fault.is_some() {
            return left_out;
        }
        row.cells.reserve_exact(self.fields.len() + self.shape.row.columns.len());
        reader.add_fields(fields, found.location, &mut row.cells);
        for (number, (_, column)) in self.shape.row.columns.iter().enumerate() {
            let mut read = || column.cell_for(reader, Some(found));
            // One that is stored takes from the budget of cells, so it cannot be read out of turn.
            let (cell, is_noted) =
                if column.is_computed() { log.unless_gap(read) } else { (read(), true) };
            row.cells.push(cell);
            left_out.extend((!is_noted).then_some(number));
        }
        row.name = self.actor.name.as_ref().map(|name| name.text_for(reader, Some(found)));
        (row.position, row.bounds) = self.actor.on_screen(machine, found);
        for (condition, message) in &self.warnings {
            if condition.scalar_for(machine, Some(found)).is_ok_and(|value| value.is_true()) {
                row.warnings.push(message.render(scope, machine, Some(found)));
            }
        }
        left_out
    }

    fn subscripts(&self, index: i64) -> Vec<u32> {
        let mut subscripts = self.dimensions.clone();
        let mut rest = index as u32;
        for subscript in subscripts.iter_mut().rev() {
            let length = (*subscript).max(1);
            *subscript = rest % length;
            rest /= length;
        }
        subscripts
    }
}

impl Origin {
    fn still_holds(&self, found: &rows::Row, reader: &Reader, memory: &Memory) -> bool {
        self.cells_left[0] == reader.cells_left && self.found.still_holds(found, memory)
    }
}

/// The room for its cells is used again, unless an earlier reading still has the row.
fn emptied(row: &mut Arc<Row>) -> &mut Row {
    if Arc::strong_count(row) > 1 {
        *row = Arc::default();
    }
    let row = Arc::make_mut(row);
    row.cells.clear();
    *row = Row { cells: std::mem::take(&mut row.cells), ..Row::default() };
    row
}
