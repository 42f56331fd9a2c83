//! Cuts a frame by the values of the profile's phase variable, and puts the calls under them.
//!
//! A call within which the value changed gives way to its children. Only its part at a frame's
//! edge stays, since the frame on the other side shows that call.

use super::phases::{Phase, PhaseKind};
use crate::debug::tracker::record::FrameRecord;
use std::ops::Range;
use std::sync::Arc;

/// The time in which the variable had one value.
struct Period {
    /// `None` before the variable could be read. The calls of that time stay at the top.
    value: Option<Arc<str>>,
    ticks: Range<u32>,
    calls: Vec<Phase>,
}

struct Frame<'a> {
    record: &'a FrameRecord,
    /// The interrupts and tasks, in order of starting.
    preempting: Vec<Phase>,
    /// There is at least one.
    periods: Vec<Period>,
}

pub(super) fn arrange(record: &FrameRecord, top: Vec<Phase>) -> Vec<Phase> {
    let (preempting, calls): (Vec<_>, Vec<_>) =
        top.into_iter().partition(|phase| phase.kind.preempts());
    let mut frame = Frame { record, preempting, periods: periods_of(record) };
    calls.into_iter().for_each(|call| frame.place(call));
    let mut phases = Vec::new();
    let count = frame.periods.len();
    for (number, period) in std::mem::take(&mut frame.periods).into_iter().enumerate() {
        let Some(value) = period.value else {
            phases.extend(period.calls);
            continue;
        };
        let mut state = frame.phase(value, PhaseKind::State, period.ticks, period.calls);
        state.continued = number == 0;
        state.unfinished = number + 1 == count;
        phases.extend((state.cycles > 0 || state.continued || state.unfinished).then_some(state));
    }
    frame.preempting.extend(phases);
    frame.preempting.sort_by_key(|phase| phase.ticks.start);
    frame.preempting
}

/// The first is the one in which the last frame ended.
fn periods_of(record: &FrameRecord) -> Vec<Period> {
    let had_value = record.previous_cut.as_ref().is_some_and(|cut| cut.has_state);
    let values = record.states_with_cycles().iter().map(|(tick, it)| (*tick, Some(it.clone())));
    let starts = (!had_value).then_some((0, None)).into_iter().chain(values);
    let ends = starts.clone().skip(1).map(|(tick, _)| tick).chain([record.length]);
    let period = |((start, value), end)| Period { value, ticks: start..end, calls: Vec::new() };
    starts.zip(ends).map(period).collect()
}

impl Frame<'_> {
    fn place(&mut self, call: Phase) {
        let (first, last) = self.periods_around(&call);
        if first == last {
            return self.periods[first].calls.push(call);
        }
        let first_part = call.continued.then(|| self.part_in(first, &call));
        let last_part = call.unfinished.then(|| self.part_in(last, &call));
        let known = [first, last].map(|number| self.periods[number].calls.len());
        call.children.into_iter().for_each(|child| self.place(child));
        for ((number, part), known) in
            [(first, first_part), (last, last_part)].into_iter().zip(known)
        {
            if let Some(mut part) = part {
                part.children = self.periods[number].calls.split_off(known);
                self.periods[number].calls.push(part);
            }
        }
    }

    /// The numbers of those in which a call starts and ends.
    fn periods_around(&self, call: &Phase) -> (usize, usize) {
        let started_before =
            |tick: u32| self.periods.partition_point(|it| it.ticks.start < tick).saturating_sub(1);
        let first = if call.continued { 0 } else { started_before(call.ticks.start + 1) };
        let last =
            if call.unfinished { self.periods.len() - 1 } else { started_before(call.ticks.end) };
        (first, last.max(first))
    }

    /// Without its children.
    fn part_in(&self, number: usize, call: &Phase) -> Phase {
        let period = &self.periods[number].ticks;
        let ticks = call.ticks.start.max(period.start)..call.ticks.end.min(period.end);
        let mut part = self.phase(call.name.clone(), call.kind, ticks, Vec::new());
        part.continued = call.continued && number == 0;
        part.unfinished = call.unfinished && number + 1 == self.periods.len();
        part
    }

    /// With all the cycles of its time that no interrupt or task took.
    fn phase(
        &self,
        name: Arc<str>,
        kind: PhaseKind,
        ticks: Range<u32>,
        children: Vec<Phase>,
    ) -> Phase {
        let mut covered_to = ticks.start;
        let taken = self.preempting.iter().map(|other| {
            let overlap = other.ticks.start.max(covered_to)..other.ticks.end.min(ticks.end);
            covered_to = covered_to.max(overlap.end);
            self.record.cycles(overlap)
        });
        let cycles = self.record.cycles(ticks.clone()).saturating_sub(taken.sum());
        let mut phase = Phase::new(self.record, name, kind, ticks, cycles);
        phase.children = children;
        phase
    }
}
