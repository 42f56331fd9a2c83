//! What an expression is evaluated in: a machine, the rows that it is within, and its allowance.

use super::rows::{Row, Rows};
use crate::symbols::machine::Machine;
use crate::symbols::memory::Memory;
use crate::symbols::value::Fault;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// The rows that one evaluation may visit, over all its walks.
const MOST_VISITS: u32 = 1 << 18;
/// The same for a whole table, whose every cell may walk other tables.
const MOST_VISITS_FOR_A_TABLE: u32 = 1 << 21;
const REMEMBERED_VALUES: usize = 32;

/// `None` if the walk must be made each time.
type Walked = Option<Rc<[Row]>>;

/// What the evaluations for a table's cells share. The machine does not change meanwhile, so what no row
/// has a say in is worked out once.
pub(crate) struct TableReading<'a> {
    memory: Memory<'a>,
    visits_left: Cell<u32>,
    values: [Cell<(u64, i64)>; REMEMBERED_VALUES],
    walks: RefCell<Vec<(Arc<Rows>, Walked)>>,
}

impl<'a> TableReading<'a> {
    pub(crate) fn new(machine: &'a dyn Machine) -> Self {
        Self {
            memory: Memory::of(machine),
            visits_left: Cell::new(MOST_VISITS_FOR_A_TABLE),
            values: Default::default(),
            walks: RefCell::default(),
        }
    }

    /// Each value has a key of its own, which is not zero.
    #[inline(always)]
    pub(super) fn value(&self, key: u64, work_out: impl FnOnce() -> Option<i64>) -> Option<i64> {
        let place = &self.values[key as usize % REMEMBERED_VALUES];
        if place.get().0 != key {
            place.set((key, work_out()?));
        }
        Some(place.get().1)
    }

    pub(super) fn rows(&self, table: &Arc<Rows>, walk: impl FnOnce() -> Walked) -> Walked {
        if let Some((_, rows)) =
            self.walks.borrow().iter().find(|known| Arc::ptr_eq(&known.0, table))
        {
            return rows.clone();
        }
        let rows = walk();
        self.walks.borrow_mut().push((table.clone(), rows.clone()));
        rows
    }
}

/// What stays the same from row to row.
struct Evaluation<'a> {
    memory: &'a Memory<'a>,
    reading: Option<&'a TableReading<'a>>,
    visits_left: &'a Cell<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    evaluation: &'a Evaluation<'a>,
    pub(super) row: Option<&'a Row>,
    /// From the row's start on, as far as memory is plain.
    pub(super) row_bytes: &'a [u8],
    outer: Option<&'a Context<'a>>,
}

impl Context<'_> {
    #[inline(always)]
    pub(super) fn run<T>(
        machine: &dyn Machine,
        row: Option<&Row>,
        body: impl FnOnce(&Context) -> T,
    ) -> T {
        let reading = machine.table_reading();
        let own;
        let memory = match reading {
            Some(reading) => &reading.memory,
            None => {
                own = Memory::of(machine);
                &own
            }
        };
        let evaluation = &Evaluation { memory, reading, visits_left: &Cell::new(MOST_VISITS) };
        let row_bytes = row.map_or(&[][..], |row| memory.bytes_from(row.location));
        body(&Context { evaluation, row, row_bytes, outer: None })
    }

    /// With the same rows and allowance.
    pub(super) fn on<T>(&self, machine: &dyn Machine, body: impl FnOnce(&Context) -> T) -> T {
        let evaluation =
            &Evaluation { memory: &Memory::of(machine), reading: None, ..*self.evaluation };
        body(&Context { evaluation, row_bytes: &[], ..*self })
    }

    #[inline(always)]
    pub(super) fn memory(&self) -> &Memory<'_> {
        self.evaluation.memory
    }

    pub(super) fn machine(&self) -> &dyn Machine {
        self.memory().machine
    }

    #[inline(always)]
    pub(super) fn reading(&self) -> Option<&TableReading<'_>> {
        self.evaluation.reading
    }

    #[inline(always)]
    pub(super) fn within<'a>(&'a self, row: &'a Row) -> Context<'a> {
        let row_bytes = self.evaluation.memory.bytes_from(row.location);
        Context { row: Some(row), row_bytes, outer: Some(self), ..*self }
    }

    #[inline(always)]
    pub(super) fn count_visit(&self) -> Result<(), Fault> {
        let count = |left: &Cell<u32>| left.get().checked_sub(1).map(|fewer| left.set(fewer));
        count(self.evaluation.visits_left)
            .and_then(|()| self.reading().map_or(Some(()), |reading| count(&reading.visits_left)))
            .ok_or(Fault::TooMuch)
    }

    #[inline(always)]
    pub(super) fn row(&self, level: usize) -> Result<&Row, Fault> {
        let context = std::iter::successors(Some(self), |context| context.outer).nth(level);
        context.and_then(|context| context.row).ok_or(Fault::NoSuchRow(0))
    }
}
