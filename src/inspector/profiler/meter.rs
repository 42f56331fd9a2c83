//! The watcher that charges each step's time to an instruction and a path of calls.

use super::Cost;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{BusOwner, Flow, Step};
use crate::debug::player::{Player, Watcher};
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::{Call, Callee};
use crate::debug::tracker::record::FrameRecord;
use crate::engine::probes::ProfileProbes;
use crate::inspector::m68k::{pc_of, real_calls};
use foldhash::fast::FixedState;
use indexmap::IndexMap;

/// Open calls, outermost first. An interrupt starts a path afresh.
pub(super) struct CallPath {
    pub calls: Vec<Call>,
}

impl CallPath {
    pub fn interrupted_at(&self) -> Option<Address> {
        self.calls.first().filter(|call| is_interrupt(call)).map(|call| call.from)
    }
}

fn is_interrupt(call: &Call) -> bool {
    matches!(call.callee, Callee::Interrupt { .. })
}

#[derive(Default)]
pub(super) struct Tally {
    pub cost: Cost,
    /// The calls whose first instruction this was.
    pub calls: u64,
}

/// A stretch of time. Whether it was spent waiting is known only at the frame's end.
#[derive(Clone, Copy)]
struct Stretch {
    end: MasterClock,
    tally: usize,
    stalled_by: Option<BusOwner>,
}

pub(super) struct Meter {
    paths: IndexMap<Vec<(Callee, Address, u16)>, CallPath, FixedState>,
    tallies: IndexMap<(usize, Address), Tally, FixedState>,
    /// The path of the next instruction, and its innermost call.
    path: usize,
    innermost: Option<(Callee, u64)>,
    /// A stall is charged to the instruction before it, which is the one that starts a DMA.
    last_tally: usize,
    stretches: Vec<Stretch>,
}

impl Meter {
    pub fn new(player: &Player<ProfileProbes>) -> Self {
        let mut meter = Self {
            paths: IndexMap::default(),
            tallies: IndexMap::default(),
            path: 0,
            innermost: None,
            last_tally: 0,
            stretches: Vec::new(),
        };
        meter.find_path(player.tracker.calls());
        meter.last_tally = meter.tally_at(pc_of(&player.console));
        // The last instruction of the frame before may reach into this one.
        let end = player.console.now();
        meter.stretches.push(Stretch { end, tally: meter.last_tally, stalled_by: None });
        meter
    }

    pub fn tallies(&self) -> impl Iterator<Item = (&CallPath, Address, &Tally)> {
        self.tallies.iter().map(|(&(path, pc), tally)| (&self.paths[path], pc, tally))
    }

    fn find_path(&mut self, calls: &[Call]) {
        let calls = &calls[calls.iter().rposition(is_interrupt).unwrap_or(0)..];
        let site = |call: &Call| if is_interrupt(call) { Address::default() } else { call.from };
        let entry = self
            .paths
            .entry(real_calls(calls).map(|it| (it.callee, site(it), it.sharer)).collect());
        self.path = entry.index();
        entry.or_insert_with(|| {
            let with_site = |call: &Call| call.made_from(site(call));
            CallPath { calls: calls.iter().map(with_site).collect() }
        });
    }

    fn tally_at(&mut self, pc: Address) -> usize {
        let entry = self.tallies.entry((self.path, pc));
        let index = entry.index();
        entry.or_default();
        index
    }

    pub fn end_frame(&mut self, record: &FrameRecord) {
        let mut start = 0;
        let mut waits = record.waits.as_slice();
        for stretch in &self.stretches {
            let end = record.tick(stretch.end);
            let cost = &mut self.tallies[stretch.tally].cost;
            let all = record.cycles(start..end);
            waits = &waits[waits.partition_point(|wait| wait.end <= start)..];
            let within = waits.iter().take_while(|wait| wait.start < end);
            let waiting: u32 =
                within.map(|wait| record.cycles(wait.start.max(start)..wait.end.min(end))).sum();
            cost.waiting += u64::from(waiting);
            *match stretch.stalled_by {
                Some(BusOwner::Dma) => &mut cost.dma,
                Some(BusOwner::Z80) => &mut cost.z80,
                None => &mut cost.running,
            } += u64::from(all.saturating_sub(waiting));
            start = end;
        }
        self.stretches.retain(|stretch| record.tick(stretch.end) > record.length);
    }
}

impl Watcher for Meter {
    fn stepped(&mut self, step: Step, _: Events, console: &Console, calls: &[Call]) -> Flow {
        if let Step::Instruction { pc, .. } = step {
            self.last_tally = self.tally_at(pc);
        }
        let innermost = real_calls(calls).next().map(|call| (call.callee, call.started_at()));
        if std::mem::replace(&mut self.innermost, innermost) != innermost {
            self.find_path(calls);
            if innermost.is_some_and(|(_, started_at)| started_at == console.now().0) {
                let first = self.tally_at(pc_of(console));
                self.tallies[first].calls += 1;
            }
        }
        if let Step::Interrupt { .. } = step {
            self.last_tally = self.tally_at(pc_of(console));
        }
        let stalled_by = if let Step::Stalled(owner) = step { Some(owner) } else { None };
        self.stretches.push(Stretch { end: console.now(), tally: self.last_tally, stalled_by });
        Flow::Continue
    }
}
