//! A followed console as expressions and tables see it, in this frame and at the end of the last.

use super::probes::ProfileProbes;
use crate::console::Console;
use crate::console::address::Address;
use crate::debug::player::Player;
use crate::debug::tracker::calls::{Call, Callee};
use crate::debug::tracker::record::FrameRecord;
use crate::symbols::machine::{ConsoleView, Copies, Observed};
use crate::symbols::value::Scalar;

fn sites_of(calls: &[Call]) -> Vec<Address> {
    let real = calls.iter().rev().filter(|call| !matches!(call.callee, Callee::Inlined(_)));
    real.map(|call| call.from).collect()
}

fn count_calls(record: &FrameRecord, function: &Copies) -> u64 {
    record.calls_begun(|callee| match callee {
        Callee::Inlined(number) => function.inlined.contains(&number),
        Callee::Function(at)
        | Callee::Interrupt { handler: at, .. }
        | Callee::Exception { handler: at, .. }
        | Callee::Task { at, .. } => function.starts.contains(&at),
    }) as u64
}

impl Observed for Player<ProfileProbes> {
    fn call_sites(&self) -> Vec<Address> {
        sites_of(self.tracker.calls())
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        count_calls(self.raw_record(), function)
    }

    fn busy_cycles(&self) -> u64 {
        self.record().timing().busy_cycles.into()
    }

    fn lags(&self) -> bool {
        self.raw_record().lag
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.tracker.probes.previous.as_deref().map(FrameEnd::view)
    }
}

impl Player<ProfileProbes> {
    pub fn view(&self) -> ConsoleView<'_> {
        ConsoleView {
            frame: self.moment().shown_frame().unwrap_or(0),
            lowest_stack: self.raw_record().lowest_stack,
            recorded: &self.tracker.probes.recorded,
            observed: self,
            ..ConsoleView::new(&self.console)
        }
    }
}

/// A copy of all that an expression can read at a frame's end.
pub(super) struct FrameEnd {
    console: Console,
    call_sites: Vec<Address>,
    record: FrameRecord,
    recorded: Vec<Vec<Vec<Scalar>>>,
}

impl FrameEnd {
    /// The console of a `spare` one is used again.
    pub fn of(
        console: &Console,
        calls: &[Call],
        record: &FrameRecord,
        recorded: &[Vec<Vec<Scalar>>],
        spare: Option<Self>,
    ) -> Self {
        let new = || Console::new(console.rom().clone(), console.model());
        let mut copy = spare.map_or_else(new, |spare| spare.console);
        copy.restore(&console.state());
        Self {
            console: copy,
            call_sites: sites_of(calls),
            record: record.clone(),
            recorded: recorded.to_vec(),
        }
    }

    fn view(&self) -> ConsoleView<'_> {
        ConsoleView {
            frame: self.console.frame() - 1,
            lowest_stack: self.record.lowest_stack,
            recorded: &self.recorded,
            observed: self,
            ..ConsoleView::new(&self.console)
        }
    }
}

impl Observed for FrameEnd {
    fn call_sites(&self) -> Vec<Address> {
        self.call_sites.clone()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        count_calls(&self.record, function)
    }

    fn busy_cycles(&self) -> u64 {
        self.record.timing().busy_cycles.into()
    }

    fn lags(&self) -> bool {
        self.record.lag
    }
}
