//! All that something was made from, which was made of one row of a table.

use super::rows::Row;
use crate::symbols::inputs::{InputLog, Inputs};
use crate::symbols::memory::Memory;

#[derive(Default)]
pub(crate) struct RowOrigin {
    /// `None` if the inputs are not all known.
    row: Option<Row>,
    inputs: Inputs,
}

impl RowOrigin {
    #[inline]
    pub(crate) fn still_holds(&self, row: &Row, memory: &Memory) -> bool {
        self.row.as_ref() == Some(row) && self.inputs.are_unchanged_in(memory)
    }

    /// Becomes the origin of what `read` makes.
    pub(crate) fn take_down(
        &mut self,
        row: &Row,
        log: &InputLog,
        memory: &Memory,
        read: impl FnOnce(),
    ) {
        let is_complete = log.take_down(&mut self.inputs, memory, Some(row.location), read);
        self.row = is_complete.then(|| row.clone());
    }
}
