//! A frame's calls as a tree of named phases. Those at the top add up to the frame.

use super::profile::Profile;
use super::timeline::Stretch;
use super::{own_code, stack, state_phases};
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{FrameRecord, Span};
use indexmap::IndexMap;
use serde::Serialize;
use std::borrow::Cow;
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
    /// The work of the function that holds the main loop, outside every other phase.
    OwnCode,
    /// The time in which that function itself waits for the frame.
    Wait,
}

impl PhaseKind {
    /// It takes the processor from whatever was running.
    pub fn preempts(self) -> bool {
        matches!(self, Self::Interrupt | Self::Task)
    }

    /// It is the main loop's time between its calls.
    pub fn lies_between_calls(self) -> bool {
        matches!(self, Self::OwnCode | Self::Wait)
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
    /// Empty unless other code ran in between.
    #[serde(skip)]
    pieces: Vec<Stretch>,
    pub children: Vec<Phase>,
}

/// A function's own code must not pass for a whole call of it.
pub(crate) fn label_of(name: &str, is_own_code: bool) -> Cow<'_, str> {
    if is_own_code { format!("{name} (own code)").into() } else { name.into() }
}

/// The calls of each name together, in the order of each one's first.
pub(crate) fn by_label<'a>(
    phases: impl IntoIterator<Item = &'a Phase>,
) -> IndexMap<Cow<'a, str>, Vec<&'a Phase>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    phases.into_iter().for_each(|phase| groups.entry(phase.label()).or_default().push(phase));
    groups
}

impl Phase {
    pub(super) fn new(
        record: &FrameRecord,
        name: Arc<str>,
        kind: PhaseKind,
        ticks: Range<u32>,
        cycles: u32,
    ) -> Self {
        let Stretch { start_line, end_line, ticks, .. } = Stretch::new(record, ticks, cycles);
        Self {
            name,
            kind,
            start_line,
            end_line,
            cycles,
            continued: false,
            unfinished: false,
            ticks,
            pieces: Vec::new(),
            children: Vec::new(),
        }
    }

    /// What lists, bars, traces and tests call it.
    pub fn label(&self) -> Cow<'_, str> {
        label_of(&self.name, self.kind == PhaseKind::OwnCode)
    }

    /// From its start to its end, with whatever ran in between.
    fn whole(&self) -> Stretch {
        let Self { start_line, end_line, cycles, .. } = *self;
        let ticks = self.ticks.clone();
        let description = String::new();
        Stretch { start_line, end_line, cycles, ticks, description }
    }

    /// An inlined call and the main loop's own time may have several, and all else has one.
    pub fn pieces(&self) -> impl Iterator<Item = Stretch> {
        self.pieces.iter().cloned().chain(self.pieces.is_empty().then(|| self.whole()))
    }

    /// Where a chart draws it: in pieces if it lies between calls, and else whole.
    pub fn drawn_stretches(&self) -> Vec<Stretch> {
        if self.kind.lies_between_calls() { self.pieces().collect() } else { vec![self.whole()] }
    }

    pub(super) fn add_piece(&mut self, record: &FrameRecord, ticks: Range<u32>, cycles: u32) {
        if self.pieces.is_empty() {
            self.pieces.push(self.whole());
        }
        let piece = Stretch::new(record, ticks, cycles);
        self.ticks.end = piece.ticks.end;
        self.end_line = piece.end_line;
        self.cycles += cycles;
        self.pieces.push(piece);
    }
}

/// What each callee is called as a phase, or `None` where the profile hides it.
#[derive(Default)]
pub(crate) struct PhaseNames(HashMap<u32, Option<Arc<str>>, foldhash::fast::RandomState>);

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

/// Each span's cycles, less those of the interrupts and tasks within it.
fn own_cycles(record: &FrameRecord) -> Vec<u32> {
    // An entry holds what was taken from its span until that span's turn comes.
    let mut cycles = vec![0; record.spans.len()];
    for (number, span) in record.spans.iter().enumerate().rev() {
        let whole = record.cycles(span.start..span.end);
        let taken = cycles[number];
        cycles[number] = whole.saturating_sub(taken);
        if let Some(parent) = span.parent.and_then(|parent| cycles.get_mut(usize::from(parent))) {
            *parent += if kind_of(span.callee).preempts() { whole } else { taken };
        }
    }
    cycles
}

pub(crate) fn build(record: &FrameRecord, profile: &Profile, names: &mut PhaseNames) -> Vec<Phase> {
    let labels: HashMap<_, _, foldhash::fast::RandomState> =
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
        // An interrupt may leave a call that crosses a cut no cycle on one side of it.
        let is_shown = !span.holds_main_loop && (cycles > 0 || continued || unfinished);
        let Some(name) = label.or_else(|| names.of(callee, profile)).filter(|_| is_shown) else {
            homes.push(parent);
            continue;
        };
        if let Callee::Inlined(call) = callee {
            let last = last_inlined.entry(call).or_insert(flat.len());
            if let Some((old, old_parent)) = flat.get_mut(*last)
                && *old_parent == parent
                && start <= old.ticks.end + INLINED_GAP
            {
                old.add_piece(record, start..end, cycles);
                old.unfinished = unfinished;
                homes.push(Some(*last));
                continue;
            }
            *last = flat.len();
        }
        homes.push(Some(flat.len()));
        let new = Phase::new(record, name, kind, start..end, cycles);
        flat.push((Phase { continued, unfinished, ..new }, parent));
    }
    let mut top = Vec::new();
    while let Some((mut phase, parent)) = flat.pop() {
        phase.children.reverse();
        parent.map_or(&mut top, |parent| &mut flat[parent].0.children).push(phase);
    }
    top.reverse();
    if !record.states_with_cycles().is_empty() {
        top = state_phases::arrange(record, top);
    }
    own_code::add(&mut top, record, profile, |callee| names.of(callee, profile).is_some());
    top
}
