//! What was made of each row of a table, which is made again only when its inputs have changed.

use crate::symbols::expression::rows::{Row, Rows};
use crate::symbols::inputs::{Inputs, Kept};
use crate::symbols::machine::Machine;
use crate::symbols::memory::Memory;
use std::ops::ControlFlow;

/// Later rows are read each time, which bounds what their inputs take up.
const MOST_KEPT_ROWS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct KeptRows<T>(Kept<Vec<KeptRow<T>>>);

struct KeptRow<T> {
    /// `None` if the inputs are not all known.
    found: Option<Row>,
    inputs: Inputs,
    value: Option<T>,
}

impl<T> Default for KeptRows<T> {
    fn default() -> Self {
        Self(Kept::default())
    }
}

impl<T: Clone> KeptRows<T> {
    /// Visits what `read` makes of each row, up to any fault. Nothing is kept unless the machine
    /// has a log, and `read` must note a gap there if it depends on more than the machine.
    pub(super) fn walk(
        &self,
        rows: &Rows,
        machine: &dyn Machine,
        read: impl Fn(&Row) -> Option<T>,
        mut visit: impl FnMut(T) -> ControlFlow<()>,
    ) {
        let log = Memory::of(machine).log();
        let memory = &Memory::of(machine).without_log();
        self.0.update(memory, |last| {
            let mut kept = last.unwrap_or_default();
            let mut position = 0;
            let _ = rows.walk(machine, &mut |row| {
                if position == kept.len() && position < MOST_KEPT_ROWS {
                    kept.push(KeptRow { found: None, inputs: Inputs::default(), value: None });
                }
                let value = match (kept.get_mut(position), log) {
                    (Some(KeptRow { found, inputs, value }), Some(log)) => {
                        if found.as_ref() != Some(row) || !inputs.are_unchanged_in(memory) {
                            let start = Some(row.location);
                            let is_complete =
                                log.take_down(inputs, memory, start, || *value = read(row));
                            *found = is_complete.then(|| row.clone());
                        }
                        value.clone()
                    }
                    _ => read(row),
                };
                position += 1;
                Ok(value.map_or(ControlFlow::Continue(()), &mut visit))
            });
            (kept, ())
        });
    }
}
