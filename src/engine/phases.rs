//! A frame's calls as a tree of named phases. Those at the top add up to the frame.

use super::timeline::Stretch;
use crate::debug::tracker::record::FrameRecord;
use indexmap::IndexMap;
use serde::Serialize;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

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
    #[inline]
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
        Stretch { start_line, end_line, cycles, ticks, description: None }
    }

    /// An inlined call and the main loop's own time may have several, and all else has one.
    pub fn pieces(&self) -> impl Iterator<Item = Stretch> {
        self.pieces.iter().cloned().chain(self.pieces.is_empty().then(|| self.whole()))
    }

    /// Those of [`Self::pieces`], without making the pieces.
    #[inline]
    pub(super) fn add_ticks_to(&self, all: &mut Vec<Range<u32>>) {
        match &self.pieces[..] {
            [] => all.push(self.ticks.clone()),
            pieces => all.extend(pieces.iter().map(|piece| piece.ticks.clone())),
        }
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
