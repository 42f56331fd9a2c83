//! A frame's calls as a tree of named phases.

use super::profile::Profile;
use super::stack;
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{FrameRecord, Span};
use serde::Serialize;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// The optimiser interleaves inlined bodies. Pieces of one that lie this few ticks apart (100 cycles)
/// are taken for one call.
const INLINED_GAP: u32 = 700;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PhaseKind {
    Call,
    Inlined,
    Interrupt,
    Task,
    /// The time in which the profile's phase variable had one value.
    State,
}

impl PhaseKind {
    /// It takes the processor from whatever was running.
    pub fn preempts(self) -> bool {
        matches!(self, Self::Interrupt | Self::Task)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Phase {
    pub name: Arc<str>,
    pub kind: PhaseKind,
    pub start_line: u16,
    pub end_line: u16,
    /// In this frame, with its children and without the interrupts that it suffered.
    pub cycles: u32,
    pub continued: bool,
    pub unfinished: bool,
    /// Master ticks from the frame's start.
    #[serde(skip)]
    pub ticks: Range<u32>,
    pub children: Vec<Phase>,
}

/// What each callee is called as a phase, or `None` where the profile hides it.
#[derive(Default)]
pub(super) struct PhaseNames(HashMap<u32, Option<Arc<str>>, foldhash::fast::RandomState>);

impl PhaseNames {
    fn of(&mut self, callee: Callee, profile: &Profile) -> Option<Arc<str>> {
        let (class, number, start) = match callee {
            Callee::Task { yielded: false, .. } => return None,
            Callee::Function(at) => (0, at.get(), Some(at)),
            Callee::Inlined(number) => (1, number, None),
            Callee::Task { at, .. } => (2, at.get(), Some(at)),
            Callee::Exception { handler, .. } => (3, handler.get(), Some(handler)),
            Callee::Interrupt { level, handler } => {
                (8 + u32::from(level), handler.get(), Some(handler))
            }
        };
        let name = || {
            let own = stack::name_of(callee, &profile.scope.symbols);
            let preempts = kind_of(callee).preempts();
            profile.phases.name_of(&own, start).or(preempts.then_some(own))
        };
        self.0.entry(class << 24 | number).or_insert_with(name).clone()
    }
}

fn kind_of(callee: Callee) -> PhaseKind {
    match callee {
        Callee::Inlined(_) => PhaseKind::Inlined,
        Callee::Interrupt { .. } => PhaseKind::Interrupt,
        Callee::Task { yielded: true, .. } => PhaseKind::Task,
        _ => PhaseKind::Call,
    }
}

fn phase(
    record: &FrameRecord,
    name: Arc<str>,
    kind: PhaseKind,
    ticks: Range<u32>,
    cycles: u32,
) -> Phase {
    Phase {
        name,
        kind,
        start_line: record.line_at(ticks.start),
        end_line: record.line_at(ticks.end),
        cycles,
        continued: false,
        unfinished: false,
        ticks: ticks.start.min(record.length)..ticks.end.min(record.length),
        children: Vec::new(),
    }
}

/// Each span's cycles, less those of the interrupts and tasks within it.
fn own_cycles(record: &FrameRecord) -> Vec<u32> {
    // An entry holds what was taken from its span until that span's turn comes.
    let mut cycles = vec![0; record.spans.len()];
    for (number, span) in record.spans.iter().enumerate().rev() {
        let (whole, taken) = (record.cycles(span.start..span.end), cycles[number]);
        cycles[number] = whole.saturating_sub(taken);
        if let Some(parent) = span.parent.and_then(|parent| cycles.get_mut(usize::from(parent))) {
            *parent += if kind_of(span.callee).preempts() { whole } else { taken };
        }
    }
    cycles
}

pub(super) fn build(record: &FrameRecord, profile: &Profile, names: &mut PhaseNames) -> Vec<Phase> {
    let labels: HashMap<_, _> =
        record.labels.iter().map(|(span, name)| (usize::from(*span), name)).collect();
    // Each with its parent, which comes earlier.
    let mut flat: Vec<(Phase, Option<usize>)> = Vec::with_capacity(record.spans.len());
    // For each span its phase, or where it is none, the phase that its callees belong to.
    let mut homes: Vec<Option<usize>> = Vec::with_capacity(record.spans.len());
    let mut last_inlined = HashMap::<u32, usize, foldhash::fast::RandomState>::default();
    for (number, (span, cycles)) in record.spans.iter().zip(own_cycles(record)).enumerate() {
        let Span { callee, start, end, continued, unfinished, .. } = *span;
        let kind = kind_of(callee);
        let parent = span.parent.and_then(|parent| *homes.get(usize::from(parent))?);
        let parent = parent.filter(|_| !kind.preempts());
        let label = labels.get(&number).map(|&name| name.clone());
        let is_shown = !span.holds_main_loop && cycles > 0;
        let Some(name) = label.or_else(|| names.of(callee, profile)).filter(|_| is_shown) else {
            homes.push(parent);
            continue;
        };
        let new = Phase { continued, unfinished, ..phase(record, name, kind, start..end, cycles) };
        if let Callee::Inlined(call) = callee {
            let last = last_inlined.entry(call).or_insert(flat.len());
            if let Some((old, old_parent)) = flat.get_mut(*last)
                && *old_parent == parent
                && start <= old.ticks.end + INLINED_GAP
            {
                (old.ticks.end, old.end_line, old.unfinished) =
                    (new.ticks.end, new.end_line, unfinished);
                old.cycles += cycles;
                homes.push(Some(*last));
                continue;
            }
            *last = flat.len();
        }
        homes.push(Some(flat.len()));
        flat.push((new, parent));
    }
    let mut top = Vec::new();
    while let Some((mut phase, parent)) = flat.pop() {
        phase.children.reverse();
        parent.map_or(&mut top, |parent| &mut flat[parent].0.children).push(phase);
    }
    top.reverse();
    if record.states.is_empty() { top } else { by_state(record, top) }
}

/// Puts the calls under the values of the phase variable. A call within which the value changed
/// gives way to its children.
fn by_state(record: &FrameRecord, top: Vec<Phase>) -> Vec<Phase> {
    let (mut phases, mut calls): (Vec<_>, Vec<_>) =
        top.into_iter().partition(|phase| phase.kind.preempts());
    let ends = record.states.iter().skip(1).map(|(tick, _)| *tick).chain([record.length]);
    let state = |((start, name), end): (&(u32, Arc<str>), u32)| {
        let overlap = |other: &Phase| other.ticks.start.max(*start)..other.ticks.end.min(end);
        let mut covered_to = 0u32;
        let taken = phases.iter().map(overlap).map(|ticks| {
            let from = covered_to;
            covered_to = ticks.end.max(from);
            record.cycles(ticks.start.max(from)..ticks.end)
        });
        let cycles = record.cycles(*start..end).saturating_sub(taken.sum());
        let (continued, unfinished) = (*start == 0 && record.frame > 0, end >= record.length);
        Phase {
            continued,
            unfinished,
            ..phase(record, name.clone(), PhaseKind::State, *start..end, cycles)
        }
    };
    let mut states: Vec<_> = record.states.iter().zip(ends).map(state).collect();
    calls.reverse();
    while let Some(call) = calls.pop() {
        let home =
            states.partition_point(|state| state.ticks.start <= call.ticks.start).saturating_sub(1);
        if call.ticks.end <= states[home].ticks.end {
            states[home].children.push(call);
        } else {
            calls.extend(call.children.into_iter().rev());
        }
    }
    phases.extend(states.into_iter().filter(|state| state.cycles > 0));
    phases.sort_by_key(|phase| phase.ticks.start);
    phases
}
