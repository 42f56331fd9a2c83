//! The profiler. Every cycle of a frame is charged to the instruction that took it, under the calls
//! that led there. Nothing is sampled, so a profile adds up to its frames' cycles exactly.

mod meter;
mod z80_meter;

use super::{Cpu, Inspector, Play};
use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::player::{Outcome, Player, Watcher};
use crate::engine::probes::ProfileProbes;
use crate::engine::stack;
use crate::symbols::Symbols;
use anyhow::Result;
use indexmap::IndexMap;
use meter::Meter;
use serde::Serialize;
use std::cmp::Reverse;
use std::ops::{AddAssign, Range};
use std::sync::Arc;
use z80_meter::Z80Meter;

/// In cycles of the processor that was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Cost {
    pub running: u64,
    /// For the next frame. The Z80 waits only in a HALT.
    pub waiting: u64,
    /// Stalled while DMA had the bus.
    pub dma: u64,
    /// Stalled while the Z80 had the bus.
    pub z80: u64,
    /// The Z80 stood still, for the 68000 or for DMA.
    #[serde(skip_serializing_if = "is_zero")]
    pub held: u64,
}

fn is_zero(cycles: &u64) -> bool {
    *cycles == 0
}

impl Cost {
    pub fn stalled(&self) -> u64 {
        self.dma + self.z80 + self.held
    }

    pub fn busy(&self) -> u64 {
        self.running + self.stalled()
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
        self.held += other.held;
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct InstructionCost {
    pub function: Arc<str>,
    /// The Z80's own.
    pub pc: u16,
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
    pub cpu: Cpu,
    pub frames: Range<u64>,
    pub total: Cost,
    pub functions: Vec<FunctionCost>,
    /// Code without line numbers is left out.
    pub lines: Vec<LineCost>,
    /// In place of lines, for the Z80.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<InstructionCost>,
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

/// A profile as its costs come in.
#[derive(Default)]
struct Sums {
    profile: CycleProfile,
    functions: IndexMap<Arc<str>, FunctionCost>,
}

impl Sums {
    /// `names` are outermost first. The calls are those of the function that lies `called` out from the last.
    fn add(&mut self, names: &[&Arc<str>], cost: Cost, calls: u64, called: usize) {
        self.profile.total += cost;
        add_to_tree(&mut self.profile.tree, names, cost);
        for (depth, &name) in names.iter().rev().enumerate() {
            let function = self.functions.entry(name.clone()).or_default();
            function.name = name.clone();
            function.calls += if depth == called { calls } else { 0 };
            function.own += if depth == 0 { cost } else { Cost::default() };
            // A function that calls itself has its time once.
            if !names[names.len() - depth..].contains(&name) {
                function.inclusive += cost;
            }
        }
    }

    fn finish(self, cpu: Cpu, frames: Range<u64>) -> CycleProfile {
        let mut profile = CycleProfile { cpu, frames, ..self.profile };
        profile.functions = self.functions.into_values().collect();
        profile.functions.sort_by_key(|function| Reverse(function.own.busy()));
        profile.lines.sort_by_key(|line| Reverse(line.own.busy()));
        profile.instructions.sort_by_key(|instruction| Reverse(instruction.own.busy()));
        sort_tree(&mut profile.tree);
        profile
    }
}

impl Meter {
    fn sums(&self, symbols: &Symbols) -> Sums {
        let mut sums = Sums::default();
        let mut lines = IndexMap::new();
        for (path, pc, tally) in self.tallies() {
            let mut entries = stack::describe(&path.calls, pc, symbols);
            if let Some(interrupted) = path.interrupted_at() {
                let outside = 1 + symbols.inlines.chain_at(interrupted).count();
                entries.truncate(entries.len().saturating_sub(outside).max(1));
            }
            let names: Vec<_> = entries.iter().rev().map(|entry| &entry.function).collect();
            let cost = tally.cost;
            let innermost = &entries[0];
            sums.add(&names, cost, tally.calls, symbols.inlines.chain_at(pc).count());
            if let (Some(file), Some(line)) = (innermost.file.clone(), innermost.line) {
                let function = innermost.function.clone();
                let own = Cost::default();
                let place = (file.clone(), line);
                let new = LineCost { function, file, line, pc, own };
                lines.entry(place).or_insert(new).own += cost;
            }
        }
        sums.profile.lines = lines.into_values().collect();
        sums
    }
}

enum EitherMeter {
    M68k(Meter),
    Z80(Z80Meter),
}

/// A measurement of the frames that the game runs next, which needs no history.
pub(crate) struct Profiler {
    meter: EitherMeter,
    first_frame: u64,
}

impl Profiler {
    pub fn start(cpu: Cpu, play: &Play) -> Self {
        Self::start_on(cpu, play.player())
    }

    fn start_on(cpu: Cpu, player: &Player<ProfileProbes>) -> Self {
        let meter = match cpu {
            Cpu::M68k => EitherMeter::M68k(Meter::new(player)),
            Cpu::Z80 => EitherMeter::Z80(Z80Meter::new(&player.console)),
        };
        Self { meter, first_frame: player.moment().frame }
    }

    fn watcher(&mut self) -> &mut dyn Watcher {
        match &mut self.meter {
            EitherMeter::M68k(meter) => meter,
            EitherMeter::Z80(meter) => meter,
        }
    }

    fn end_frame(&mut self, player: &Player<ProfileProbes>) {
        match &mut self.meter {
            EitherMeter::M68k(meter) => meter.end_frame(player.raw_record()),
            EitherMeter::Z80(meter) => meter.hold_until(player.console.now()),
        }
    }

    /// Runs the game to its frame's end.
    pub fn run_frame(&mut self, inspector: &mut Inspector) {
        while inspector.run(None, Some(self.watcher())) != Outcome::FrameEnded {}
        self.end_frame(inspector.play.player());
    }

    pub fn finish(self, play: &Play) -> CycleProfile {
        self.profile_until(play.moment().frame, play.symbols())
    }

    fn profile_until(&self, end: u64, symbols: &Symbols) -> CycleProfile {
        let frames = self.first_frame..end;
        match &self.meter {
            EitherMeter::M68k(meter) => meter.sums(symbols).finish(Cpu::M68k, frames),
            EitherMeter::Z80(meter) => meter.sums(symbols).finish(Cpu::Z80, frames),
        }
    }

    /// Measures those of some earlier frames that history holds, by replaying them.
    pub fn replay(cpu: Cpu, play: &Play, frames: Range<u64>) -> Result<CycleProfile> {
        let held = play.held_part_of(&frames);
        let fork = (!held.is_empty()).then(|| play.session.fork(Moment::start_of(held.start)));
        let mut fork = fork.flatten().ok_or_else(|| play.not_in_history(frames.start))?;
        let mut profiler = Self::start_on(cpu, &fork.player);
        for frame in held.clone() {
            fork.run_to(Moment::end_of(frame), Some(profiler.watcher()));
            profiler.end_frame(&fork.player);
        }
        Ok(profiler.profile_until(held.end, play.symbols()))
    }
}
