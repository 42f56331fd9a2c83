//! The watcher that charges the Z80's time to its instructions and their calls.

use super::{Cost, InstructionCost, Sums};
use crate::console::Console;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::observer::{Flow, Step, Z80Step, Z80Watch};
use crate::debug::player::Watcher;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::debug::z80_calls::{CallChange, Z80Call, Z80Calls};
use crate::inspector::z80::describe_stack_among;
use crate::symbols::Symbols;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

pub(super) struct Z80Meter {
    calls: Z80Calls,
    /// Each by its routines and their callers. An interrupt starts a path afresh.
    paths: IndexMap<Vec<(u16, u16)>, Vec<Z80Call>, FixedState>,
    path: usize,
    /// By path and instruction, each with the calls that began there.
    tallies: IndexMap<(usize, u16), (Cost, u64), FixedState>,
    /// The instruction before which the Z80 stands, whose are the cycles for which it is held.
    pc: u16,
    counted_until: MasterClock,
}

impl Z80Meter {
    pub fn new(console: &Console) -> Self {
        Self {
            calls: Z80Calls::default(),
            paths: [Default::default()].into_iter().collect(),
            path: 0,
            tallies: IndexMap::default(),
            pc: console.hardware().z80.cpu.pc,
            counted_until: console.now(),
        }
    }

    /// A wait for the 68000's bus is no whole number of cycles. Counting from power-on loses no fraction.
    fn cycles_until(&mut self, moment: MasterClock) -> u64 {
        let moment = moment.max(self.counted_until);
        moment.0 / Z80_DIVIDER - std::mem::replace(&mut self.counted_until, moment).0 / Z80_DIVIDER
    }

    fn tally(&mut self) -> &mut (Cost, u64) {
        self.tallies.entry((self.path, self.pc)).or_default()
    }

    pub fn hold_until(&mut self, moment: MasterClock) {
        let cycles = self.cycles_until(moment);
        if cycles > 0 {
            self.tally().0.held += cycles;
        }
    }

    fn find_path(&mut self) {
        let open = &self.calls.open;
        let calls = &open[open.iter().rposition(|call| call.is_interrupt).unwrap_or(0)..];
        let key = |call: &Z80Call| (call.routine, if call.is_interrupt { 0 } else { call.from });
        let entry = self.paths.entry(calls.iter().map(key).collect());
        self.path = entry.index();
        entry.or_insert_with(|| calls.to_vec());
    }

    pub fn sums(&self, symbols: &Symbols) -> Sums {
        let mut sums = Sums::default();
        let mut instructions = IndexMap::<_, InstructionCost>::new();
        let called: Vec<_> = self.paths.values().flatten().map(|call| call.routine).collect();
        for (&(path, pc), &(cost, calls)) in &self.tallies {
            let path = &self.paths[path];
            let mut entries = describe_stack_among(&called, path, pc, symbols);
            if path.first().is_some_and(|call| call.is_interrupt) {
                entries.pop();
            }
            let names: Vec<_> = entries.iter().rev().map(|entry| &entry.function).collect();
            sums.add(&names, cost, calls, 0);
            let function = entries[0].function.clone();
            let new = InstructionCost { function, pc, own: Cost::default() };
            instructions.entry(pc).or_insert(new).own += cost;
        }
        sums.profile.instructions = instructions.into_values().collect();
        sums
    }
}

impl Watcher for Z80Meter {
    fn stepped(&mut self, _: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        Flow::Continue
    }

    fn z80_watch(&self) -> Z80Watch {
        Z80Watch::Loose
    }

    fn z80_stepped(&mut self, step: &Z80Step, _: &Console) -> Flow {
        self.pc = step.before.pc;
        self.hold_until(step.time.start);
        let change = self.calls.follow(step);
        // Taking an interrupt is part of its handler.
        if step.is_interrupt {
            self.find_path();
            self.pc = step.after.pc;
        }
        let cycles = self.cycles_until(step.time.end);
        let cost = &mut self.tally().0;
        *if step.before.is_halted() && !step.is_interrupt {
            &mut cost.waiting
        } else {
            &mut cost.running
        } += cycles;
        self.pc = step.after.pc;
        if change != CallChange::None || step.before.pc == 0 {
            self.find_path();
        }
        if change == CallChange::Entered {
            self.tally().1 += 1;
        }
        Flow::Continue
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}
