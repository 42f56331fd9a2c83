//! What was made of each row of a table, which is made again only when its inputs have changed.

use crate::symbols::expression::row_origin::RowOrigin;
use crate::symbols::expression::rows::{Row, Rows};
use crate::symbols::inputs::Kept;
use crate::symbols::machine::Machine;
use crate::symbols::memory::Memory;
use std::ops::ControlFlow;

/// Later rows are read each time, which bounds what their inputs take up.
const MOST_KEPT_ROWS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct KeptRows<T>(Kept<Vec<(RowOrigin, Option<T>)>>);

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
        let memory = Memory::of(machine);
        let (log, memory) = (memory.log(), &memory.without_log());
        self.0.update(memory, |last| {
            let mut kept = last.unwrap_or_default();
            let mut position = 0;
            let _ = rows.walk(machine, &mut |row| {
                if position == kept.len() && position < MOST_KEPT_ROWS {
                    kept.push((RowOrigin::default(), None));
                }
                let value = match (kept.get_mut(position), log) {
                    (Some((origin, value)), Some(log)) => {
                        if !origin.still_holds(row, memory) {
                            origin.take_down(row, log, memory, || *value = read(row));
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
