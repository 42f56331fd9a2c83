//! The profiler. Every cycle of a frame is charged to the instruction that took it, under the calls
//! that led there. Nothing is sampled, so a profile adds up to its frames' cycles exactly.

mod meter;

use super::{Inspector, Play};
use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::player::Outcome;
use crate::engine::stack;
use crate::symbols::Symbols;
use anyhow::Result;
use indexmap::IndexMap;
use meter::Meter;
use serde::Serialize;
use std::cmp::Reverse;
use std::ops::{AddAssign, Range};
use std::sync::Arc;

/// In 68000 cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Cost {
    pub running: u64,
    /// For the next frame.
    pub waiting: u64,
    /// Stalled while DMA had the bus.
    pub dma: u64,
    /// Stalled while the Z80 had the bus.
    pub z80: u64,
}

impl Cost {
    pub fn busy(&self) -> u64 {
        self.running + self.dma + self.z80
    }

    pub fn total(&self) -> u64 {
        self.busy() + self.waiting
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.running += other.running;
        self.waiting += other.waiting;
        self.dma += other.dma;
        self.z80 += other.z80;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct FunctionCost {
    pub name: Arc<str>,
    /// Inlined calls are not counted.
    pub calls: u64,
    pub own: Cost,
    /// With its callees, but not the interrupts that came meanwhile.
    pub inclusive: Cost,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct LineCost {
    pub function: Arc<str>,
    pub file: String,
    pub line: u32,
    /// One of its instructions.
    pub pc: Address,
    pub own: Cost,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct CallNode {
    pub name: Arc<str>,
    pub own: Cost,
    pub inclusive: Cost,
    pub children: Vec<CallNode>,
}

/// Each list has the busiest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct CycleProfile {
    pub frames: Range<u64>,
    pub total: Cost,
    pub functions: Vec<FunctionCost>,
    /// Code without line numbers is left out.
    pub lines: Vec<LineCost>,
    /// Each interrupt handler is a root of its own.
    pub tree: Vec<CallNode>,
}

/// `path` is outermost first.
fn add_to_tree(nodes: &mut Vec<CallNode>, path: &[&Arc<str>], cost: Cost) {
    let Some((&name, rest)) = path.split_first() else { return };
    let index = nodes.iter().position(|node| node.name == *name).unwrap_or_else(|| {
        nodes.push(CallNode { name: name.clone(), ..CallNode::default() });
        nodes.len() - 1
    });
    let node = &mut nodes[index];
    node.inclusive += cost;
    if rest.is_empty() {
        node.own += cost;
    }
    add_to_tree(&mut node.children, rest, cost);
}

fn sort_tree(nodes: &mut [CallNode]) {
    nodes.sort_by_key(|node| Reverse(node.inclusive.busy()));
    nodes.iter_mut().for_each(|node| sort_tree(&mut node.children));
}

impl CycleProfile {
    fn new(frames: Range<u64>, meter: &Meter, symbols: &Symbols) -> Self {
        let mut profile = Self { frames, ..Self::default() };
        let mut functions = IndexMap::<_, FunctionCost>::new();
        let mut lines = IndexMap::new();
        for (path, pc, tally) in meter.tallies() {
            let mut entries = stack::describe(&path.calls, pc, symbols);
            if let Some(interrupted) = path.interrupted_at() {
                let outside = 1 + symbols.inlines.chain_at(interrupted).count();
                entries.truncate(entries.len().saturating_sub(outside).max(1));
            }
            let names: Vec<_> = entries.iter().rev().map(|entry| &entry.function).collect();
            let cost = tally.cost;
            let innermost = &entries[0];
            profile.total += cost;
            add_to_tree(&mut profile.tree, &names, cost);
            let called = symbols.inlines.chain_at(pc).count();
            for (depth, &name) in names.iter().rev().enumerate() {
                let function = functions.entry(name.clone()).or_default();
                function.name = name.clone();
                function.calls += if depth == called { tally.calls } else { 0 };
                function.own += if depth == 0 { cost } else { Cost::default() };
                // A function that calls itself has its time once.
                if !names[names.len() - depth..].contains(&name) {
                    function.inclusive += cost;
                }
            }
            if let (Some(file), Some(line)) = (innermost.file.clone(), innermost.line) {
                let function = innermost.function.clone();
                let own = Cost::default();
                let new = LineCost { function, file, line, pc, own };
                lines.entry(symbols.lines.at(pc)).or_insert(new).own += cost;
            }
        }
        profile.functions = functions.into_values().collect();
        profile.functions.sort_by_key(|function| Reverse(function.own.busy()));
        profile.lines = lines.into_values().collect();
        profile.lines.sort_by_key(|line| Reverse(line.own.busy()));
        sort_tree(&mut profile.tree);
        profile
    }
}

/// A measurement of the frames that the game runs next, which needs no history.
pub(crate) struct Profiler {
    meter: Meter,
    first_frame: u64,
}

impl Profiler {
    pub fn start(play: &Play) -> Self {
        Self { meter: Meter::new(play.player()), first_frame: play.moment().frame }
    }

    /// Runs the game to its frame's end.
    pub fn run_frame(&mut self, inspector: &mut Inspector) {
        while inspector.run(None, Some(&mut self.meter)) != Outcome::FrameEnded {}
        self.meter.end_frame(inspector.play.player().raw_record());
    }

    pub fn finish(self, play: &Play) -> CycleProfile {
        CycleProfile::new(self.first_frame..play.moment().frame, &self.meter, play.symbols())
    }

    /// Measures those of some earlier frames that history holds, by replaying them.
    pub fn replay(play: &Play, frames: Range<u64>) -> Result<CycleProfile> {
        let held = play.held_part_of(&frames);
        let fork = (!held.is_empty()).then(|| play.session.fork(Moment::start_of(held.start)));
        let mut fork = fork.flatten().ok_or_else(|| play.not_in_history(frames.start))?;
        let mut meter = Meter::new(&fork.player);
        for frame in held.clone() {
            fork.run_to(Moment::end_of(frame), Some(&mut meter));
            meter.end_frame(fork.player.raw_record());
        }
        Ok(CycleProfile::new(held, &meter, play.symbols()))
    }
}
