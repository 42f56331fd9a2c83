//! Turns the spans of a frame's record into its tree of phases.
//!
//! The overlay asks at every frame, so the names and the working lists are kept between frames.

use super::own_code::{self, OwnerNames};
use super::phases::{Phase, PhaseKind};
use super::profile::Profile;
use super::{stack, state_phases};
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{FrameRecord, Span};
use std::collections::HashMap;
use std::sync::Arc;

/// The optimiser interleaves inlined bodies. Pieces of one that lie this few ticks apart (100 cycles)
/// are taken for one call.
const INLINED_GAP: u32 = 700;

/// It serves one profile.
#[derive(Default)]
pub(crate) struct PhaseBuilder {
    callees: Callees,
    owner_names: OwnerNames,
    notes: Vec<SpanNote>,
    /// The phases of the frame in hand, each after its parent.
    nodes: Vec<Node>,
    /// Counts the nodes of all earlier frames.
    nodes_before: u64,
}

#[derive(Clone, Copy, Default)]
struct SpanNote {
    /// The cycles of the interrupts and tasks within the span.
    taken: u32,
    /// Its place in the record's labels.
    label: Option<u32>,
    /// Its node, or where it has none, the node that its callees belong to.
    home: Option<u32>,
}

struct Node {
    phase: Phase,
    parent: Option<u32>,
    child_count: u32,
}

struct KnownCallee {
    /// What it is called as a phase, or `None` where the profile hides it.
    name: Option<Arc<str>>,
    /// For an inlined call, counted over all frames.
    last_node: Option<u64>,
}

#[derive(Default)]
struct Callees {
    /// By their numbers in the symbols. A frame may have hundreds.
    inlined: Vec<Option<KnownCallee>>,
    others: HashMap<u32, KnownCallee, foldhash::fast::RandomState>,
}

impl Callees {
    #[inline(always)]
    fn get(&mut self, callee: Callee, profile: &Profile) -> &mut KnownCallee {
        let new = || KnownCallee { name: name_of(callee, profile), last_node: None };
        let (class, number) = match callee {
            Callee::Function(at) => (0, at.get()),
            Callee::Inlined(number) => match self.inlined.get_mut(number as usize) {
                Some(known) => return known.get_or_insert_with(new),
                None => (1, number),
            },
            Callee::Task { at, yielded: true } => (2, at.get()),
            Callee::Exception { handler, .. } => (3, handler.get()),
            Callee::Task { yielded: false, .. } => (4, 0),
            Callee::Interrupt { level, handler } => (8 + u32::from(level), handler.get()),
        };
        self.others.entry(class << 24 | number).or_insert_with(new)
    }
}

#[cold]
fn name_of(callee: Callee, profile: &Profile) -> Option<Arc<str>> {
    let start = match callee {
        Callee::Task { yielded: false, .. } => return None,
        Callee::Inlined(_) => None,
        Callee::Function(at) | Callee::Task { at, .. } => Some(at),
        Callee::Exception { handler, .. } | Callee::Interrupt { handler, .. } => Some(handler),
    };
    let own = stack::name_of(callee, &profile.scope.symbols);
    profile.phases.name_of(&own, start).or(kind_of(callee).preempts().then_some(own))
}

fn kind_of(callee: Callee) -> PhaseKind {
    match callee {
        Callee::Inlined(_) => PhaseKind::Inlined,
        Callee::Interrupt { .. } => PhaseKind::Interrupt,
        Callee::Task { yielded: true, .. } => PhaseKind::Task,
        _ => PhaseKind::Call,
    }
}

impl PhaseBuilder {
    pub fn build(&mut self, record: &FrameRecord, profile: &Profile) -> Vec<Phase> {
        self.callees.inlined.resize_with(profile.scope.symbols.inlines.calls().len(), || None);
        self.note_spans(record);
        for (number, span) in record.spans.iter().enumerate() {
            self.notes[number].home = self.place(span, self.notes[number], record, profile);
        }
        let mut top = self.take_tree();
        if !record.states_with_cycles().is_empty() {
            top = state_phases::arrange(record, top);
        }
        let is_phase = |callee| self.callees.get(callee, profile).name.is_some();
        own_code::add(&mut top, record, profile, &mut self.owner_names, is_phase);
        top
    }

    fn note_spans(&mut self, record: &FrameRecord) {
        let notes = &mut self.notes;
        notes.clear();
        notes.resize(record.spans.len(), SpanNote::default());
        for (number, span) in record.spans.iter().enumerate().rev() {
            let preempts = kind_of(span.callee).preempts();
            let taken =
                if preempts { record.cycles(span.start..span.end) } else { notes[number].taken };
            if let Some(parent) = span.parent.and_then(|it| notes.get_mut(usize::from(it))) {
                parent.taken += taken;
            }
        }
        for (label, (span, _)) in (0..).zip(&record.labels) {
            if let Some(note) = notes.get_mut(usize::from(*span)) {
                note.label = Some(label);
            }
        }
    }

    /// Returns the span's home.
    fn place(
        &mut self,
        span: &Span,
        note: SpanNote,
        record: &FrameRecord,
        profile: &Profile,
    ) -> Option<u32> {
        let Span { callee, start, end, continued, unfinished, .. } = *span;
        let kind = kind_of(callee);
        let parent = span.parent.and_then(|parent| self.notes.get(usize::from(parent))?.home);
        let parent = parent.filter(|_| !kind.preempts());
        let known = self.callees.get(callee, profile);
        let label = note.label.map(|label| &record.labels[label as usize].1);
        let Some(name) = label.or(known.name.as_ref()) else { return parent };
        let cycles = record.cycles(start..end).saturating_sub(note.taken);
        // An interrupt may leave a call that crosses a cut no cycle on one side of it.
        if span.holds_main_loop || !(cycles > 0 || continued || unfinished) {
            return parent;
        }
        let next = self.nodes.len() as u32;
        if kind == PhaseKind::Inlined {
            if let Some(last) = known.last_node.and_then(|it| it.checked_sub(self.nodes_before))
                && let old = &mut self.nodes[last as usize]
                && old.parent == parent
                && start <= old.phase.ticks.end + INLINED_GAP
            {
                old.phase.add_piece(record, start..end, cycles);
                old.phase.unfinished = unfinished;
                return Some(last as u32);
            }
            known.last_node = Some(self.nodes_before + u64::from(next));
        }
        if let Some(parent) = parent {
            self.nodes[parent as usize].child_count += 1;
        }
        // `push` would build it on the stack first, and the host would stall on the copy.
        self.nodes.extend(std::iter::once_with(|| {
            let mut phase = Phase::new(record, name.clone(), kind, start..end, cycles);
            (phase.continued, phase.unfinished) = (continued, unfinished);
            Node { phase, parent, child_count: 0 }
        }));
        Some(next)
    }

    fn take_tree(&mut self) -> Vec<Phase> {
        self.nodes_before += self.nodes.len() as u64;
        // The main loop's own work and its waiting join them.
        let top_count = self.nodes.iter().filter(|node| node.parent.is_none()).count() + 2;
        let mut top = Vec::with_capacity(top_count);
        while let Some(Node { mut phase, parent, .. }) = self.nodes.pop() {
            phase.children.reverse();
            match parent.map(|parent| &mut self.nodes[parent as usize]) {
                Some(Node { phase: Phase { children, .. }, child_count, .. }) => {
                    if children.is_empty() {
                        *children = Vec::with_capacity(*child_count as usize);
                    }
                    children.push(phase);
                }
                None => top.push(phase),
            }
        }
        top.reverse();
        top
    }
}
