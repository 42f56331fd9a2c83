//! What an expression is evaluated in: a machine, the rows that it is within, and its allowance.

use super::node::Child;
use super::rows::{Row, Rows};
use crate::symbols::inputs::InputLog;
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
type Walked = Option<Arc<[Row]>>;
/// One for each row of a walk. `None` if any has a fault.
type Keys = Option<Rc<[i64]>>;

#[derive(Clone, Copy, Default)]
struct Remembered {
    key: u64,
    value: i64,
    /// The edition of the machine's log that has the value's inputs, or [`NEVER_LOGGED`].
    edition: u64,
}

const NEVER_LOGGED: u64 = u64::MAX;

/// What the evaluations for a table's cells share. The machine does not change meanwhile, so what no row
/// has a say in is worked out once.
pub(crate) struct TableReading<'a> {
    memory: Memory<'a>,
    visits_left: Cell<u32>,
    values: [Cell<Remembered>; REMEMBERED_VALUES],
    walks: RefCell<Vec<(Arc<Rows>, Walked)>>,
    keys: RefCell<Vec<(Child, Keys)>>,
}

impl<'a> TableReading<'a> {
    pub(crate) fn new(machine: &'a dyn Machine) -> Self {
        Self {
            memory: Memory::of(machine),
            visits_left: Cell::new(MOST_VISITS_FOR_A_TABLE),
            values: Default::default(),
            walks: RefCell::default(),
            keys: RefCell::default(),
        }
    }

    /// Each value has a key of its own, which is not zero. It is worked out again for a log that
    /// lacks its inputs.
    #[inline(always)]
    pub(super) fn value(&self, key: u64, work_out: impl FnOnce() -> Option<i64>) -> Option<i64> {
        let place = &self.values[key as usize % REMEMBERED_VALUES];
        let (known, log) = (place.get(), self.memory.log());
        let edition = log.map_or(0, InputLog::edition);
        if known.key == key && known.edition == edition {
            return Some(known.value);
        }
        if known.key == key && known.edition == NEVER_LOGGED {
            log.inspect(|log| log.note_gap());
            return Some(known.value);
        }
        let gaps = log.map(InputLog::gaps);
        let value = work_out()?;
        let edition = if log.map(InputLog::gaps) == gaps { edition } else { NEVER_LOGGED };
        place.set(Remembered { key, value, edition });
        Some(value)
    }

    pub(super) fn rows(&self, table: &Arc<Rows>, walk: impl FnOnce() -> Walked) -> Walked {
        once_for(table, &self.walks, walk)
    }

    /// For the condition of a summary.
    pub(super) fn keys(&self, condition: &Child, work_out: impl FnOnce() -> Keys) -> Keys {
        once_for(condition, &self.keys, work_out)
    }
}

fn once_for<Subject, T: Clone>(
    subject: &Arc<Subject>,
    known: &RefCell<Vec<(Arc<Subject>, T)>>,
    work_out: impl FnOnce() -> T,
) -> T {
    if let Some((_, value)) = known.borrow().iter().find(|known| Arc::ptr_eq(&known.0, subject)) {
        return value.clone();
    }
    let value = work_out();
    known.borrow_mut().push((subject.clone(), value.clone()));
    value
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
        Self::run_with(memory, reading, row, body)
    }

    #[inline(always)]
    pub(super) fn run_with<T>(
        memory: &Memory,
        reading: Option<&TableReading>,
        row: Option<&Row>,
        body: impl FnOnce(&Context) -> T,
    ) -> T {
        let memory = reading.map_or(memory, |reading| &reading.memory);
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

    pub(super) fn visits_left(&self) -> u32 {
        self.evaluation.visits_left.get()
    }

    /// The same as counting them one by one, up to the first that an allowance has no room for.
    #[inline(always)]
    pub(super) fn count_visits(&self, visits: u32) -> Result<(), Fault> {
        let take = |left: &Cell<u32>, visits: u32| {
            let taken = visits.min(left.get());
            left.update(|left| left - taken);
            taken
        };
        let own = self.evaluation.visits_left;
        let Some(reading) = self.reading() else {
            return if take(own, visits) == visits { Ok(()) } else { Err(Fault::TooMuch) };
        };
        let tried = visits.min(reading.visits_left.get() + 1);
        let taken = take(&reading.visits_left, take(own, tried));
        if taken == visits { Ok(()) } else { Err(Fault::TooMuch) }
    }

    /// For a result that does not follow from what the machine's log is told.
    pub(super) fn note_gap_in_log(&self) {
        self.memory().log().inspect(|log| log.note_gap());
    }

    #[inline(always)]
    pub(super) fn row(&self, level: usize) -> Result<&Row, Fault> {
        let context = std::iter::successors(Some(self), |context| context.outer).nth(level);
        context.and_then(|context| context.row).ok_or(Fault::NoSuchRow(0))
    }
}
