//! The last walk over a table's rows, which serves its readers and its summaries for as long as the
//! links, counts and conditions that it read stay the same.

use super::context::Context;
use super::rows::{Row, Rows, Visit, Walk};
use crate::symbols::inputs::{Inputs, Logged};
use crate::symbols::machine::WithVisitLimit;
use crate::symbols::memory::Memory;
use crate::symbols::value::Fault;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

const MOST_KEPT_ROWS: usize = 4096;

pub(super) struct KeptWalk {
    inputs: Inputs,
    /// A walk that cannot be kept is not tried again until the inputs that it did note change.
    is_usable: bool,
    pub(super) rows: Arc<[Row]>,
    /// The visits that it took to reach each row from the one before, and then the end.
    visits: Vec<u32>,
    outcome: Result<(), Fault>,
}

impl KeptWalk {
    /// The walk as it is now, unless it must be made in the ordinary way.
    pub(super) fn of(rows: &Rows, context: &Context) -> Option<Arc<Self>> {
        context.note_gap_in_log();
        let memory = &context.memory().without_log();
        let is_in_memory = !matches!(rows.walk, Walk::Recorded(_) | Walk::Supplied(_));
        let is_for_table = context.reading().is_some() && memory.has_plain_parts();
        if !(is_in_memory && is_for_table && rows.is_free_of_rows()) {
            return None;
        }
        rows.kept.update(memory, |last| {
            let last = last.filter(|last| last.inputs.are_unchanged_in(memory));
            let walk = last.unwrap_or_else(|| Arc::new(Self::make(rows, memory)));
            let usable = walk.is_usable.then(|| walk.clone());
            (walk, usable)
        })
    }

    fn make(table: &Rows, memory: &Memory) -> Self {
        let logged = &Logged::new(memory.machine);
        let (mut inputs, mut rows, mut visits) = (Inputs::default(), Vec::new(), Vec::new());
        let mut outcome = Ok(());
        let walk = |context: &Context| {
            let mut left = context.visits_left();
            let mut note_visits = || {
                visits.push(left - context.visits_left());
                left = context.visits_left();
            };
            outcome = table.walk_in(context, &mut |row| {
                rows.push(row.clone());
                note_visits();
                let is_futile = logged.log.gaps() > 0 || rows.len() > MOST_KEPT_ROWS;
                Ok(if is_futile { Break(()) } else { Continue(()) })
            });
            note_visits();
        };
        let is_complete = logged.log.take_down(&mut inputs, memory, None, || {
            Context::run(&WithVisitLimit::new(logged), None, walk);
        });
        let is_usable =
            is_complete && rows.len() <= MOST_KEPT_ROWS && outcome != Err(Fault::TooMuch);
        Self { inputs, is_usable, rows: rows.into(), visits, outcome }
    }

    /// It takes from the allowance what the walk itself would, so limits fall where they would.
    pub(super) fn replay(&self, context: &Context, visit: &mut Visit) -> Result<(), Fault> {
        for (row, &visits) in self.rows.iter().zip(&self.visits) {
            context.count_visits(visits)?;
            if visit(row)?.is_break() {
                return Ok(());
            }
        }
        context.count_visits(self.visits[self.rows.len()])?;
        self.outcome.clone()
    }

    /// The same as a replay to the end that looks at no row.
    pub(super) fn pass_over(&self, context: &Context) -> Result<(), Fault> {
        context.count_visits(self.visits.iter().sum())?;
        self.outcome.clone()
    }
}
