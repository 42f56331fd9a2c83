//! The main loop's own time as phases: all of a frame that no other top-level phase has.
//!
//! An optimiser may inline a whole game into its loop, with the wait for the frame. So that time is
//! parted into work and waiting. Each is one phase a frame, made of the pieces between the calls.

use super::phases::{Phase, PhaseKind};
use super::profile::Profile;
use super::stack;
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{FrameRecord, Span};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// For a loop that the code at the reset vector runs into, as in most assembly games.
const UNCALLED_LOOP: &str = "main loop";

/// What a piece of time belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Owner {
    loop_holder: Option<Callee>,
    is_waiting: bool,
}

impl Owner {
    /// The profile can rename the function but not hide it, since the phases must add up.
    fn name(self, profile: &Profile) -> Arc<str> {
        let function = self.loop_holder.map_or(UNCALLED_LOOP.into(), |callee| {
            let own = stack::name_of(callee, &profile.scope.symbols);
            let start = if let Callee::Function(at) = callee { Some(at) } else { None };
            profile.phases.name_of(&own, start).unwrap_or(own)
        });
        if self.is_waiting { format!("{function} (waiting)").into() } else { function }
    }

    fn kind(self) -> PhaseKind {
        if self.is_waiting { PhaseKind::Wait } else { PhaseKind::OwnCode }
    }
}

#[derive(Default)]
pub(super) struct OwnerNames(HashMap<Owner, Arc<str>, foldhash::fast::RandomState>);

/// Adds to the top-level phases. `is_phase` tells whether a call of something would be one.
pub(super) fn add(
    top: &mut Vec<Phase>,
    record: &FrameRecord,
    profile: &Profile,
    names: &mut OwnerNames,
    mut is_phase: impl FnMut(Callee) -> bool,
) {
    let mut own: Vec<(Owner, Phase)> = Vec::new();
    let holders: Vec<_> = record.spans.iter().filter(|span| span.holds_main_loop).collect();
    for Range { mut start, end } in gaps_between(top, record.length) {
        while start < end {
            let (owner, until) = owner_at(record, &holders, start);
            let ticks = start..until.min(end);
            start = ticks.end;
            let cycles = record.cycles(ticks.clone());
            match own.iter_mut().find(|known| known.0 == owner) {
                _ if cycles == 0 => {}
                Some((_, phase)) => phase.add_piece(record, ticks, cycles),
                None => {
                    let name = names.0.entry(owner).or_insert_with(|| owner.name(profile)).clone();
                    own.push((owner, Phase::new(record, name, owner.kind(), ticks, cycles)));
                }
            }
        }
    }
    let was_cut = (record.previous_cut.as_ref())
        .filter(|cut| !cut.is_labelled && !cut.callees.iter().any(|&callee| is_phase(callee)))
        .map(|cut| Owner { loop_holder: cut.loop_holder, is_waiting: cut.is_waiting });
    for (owner, mut phase) in own {
        phase.continued = was_cut == Some(owner) && record.cycles(0..phase.ticks.start) == 0;
        phase.unfinished = record.last_cycle_tick().is_some_and(|last| phase.ticks.end > last);
        top.insert(top.partition_point(|other| other.ticks.start <= phase.ticks.start), phase);
    }
}

fn gaps_between(phases: &[Phase], length: u32) -> Vec<Range<u32>> {
    let mut taken = Vec::with_capacity(phases.len() + 1);
    phases.iter().for_each(|phase| phase.add_ticks_to(&mut taken));
    taken.sort_unstable_by_key(|ticks| ticks.start);
    taken.push(length..length);
    let mut reached = 0;
    let gap_before = |ticks: Range<u32>| {
        let gap = reached..ticks.start;
        reached = ticks.end.max(reached);
        gap
    };
    taken.into_iter().map(gap_before).filter(|gap| !gap.is_empty()).collect()
}

/// With the later tick at which that may change.
fn owner_at(record: &FrameRecord, holders: &[&Span], tick: u32) -> (Owner, u32) {
    let holder = holders.iter().rfind(|span| (span.start..span.end).contains(&tick));
    let holder_edges = holders.iter().flat_map(|span| [span.start, span.end]);
    let wait = record.waits.get(record.waits.partition_point(|wait| wait.end <= tick));
    let is_waiting = wait.is_some_and(|wait| wait.start <= tick);
    let edge = wait.map_or(u32::MAX, |wait| if is_waiting { wait.end } else { wait.start });
    let owner = Owner { loop_holder: holder.map(|span| span.callee), is_waiting };
    (owner, holder_edges.filter(|&at| at > tick).fold(edge, u32::min))
}
