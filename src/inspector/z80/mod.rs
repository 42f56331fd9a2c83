//! The part of the debugger that knows the Z80: where it stands, its calls, and where a step through
//! its code ends.
//!
//! The game's moments lie between the 68000's steps. So a stop in the Z80's code is the last such moment
//! before the instruction, with the Z80 shown as far on as it has to be.

mod before_step;
mod code_goal;

pub(super) use before_step::BeforeStep;
pub(super) use code_goal::Z80Goal;

use super::Play;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Flow, Step, Z80Step, Z80Watch};
use crate::debug::Moment;
use crate::debug::player::Watcher;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::debug::z80_calls::{CallChange, Z80Call, Z80Calls};
use crate::engine::stack::StackEntry;
use crate::symbols::Symbols;

/// Calls are found by replaying this many frames. One that is older counts as the outermost code.
const FRAMES_OF_CALLS: u64 = 8;

/// A place among the Z80's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Z80Place {
    /// The steps that start before this have been taken.
    pub clock: MasterClock,
    /// It was reached for the sake of the next instruction, whose breakpoints have thus been shown.
    pub is_before_instruction: bool,
}

impl Z80Place {
    pub fn before(step: &Z80Step) -> Self {
        Self { clock: step.time.start, is_before_instruction: true }
    }

    pub fn after(step: &Z80Step) -> Self {
        Self { clock: step.time.start + 1, is_before_instruction: false }
    }
}

/// What is remembered of the Z80's last stop. It counts for as long as the game stands there.
#[derive(Default)]
pub(super) struct Z80Debugger {
    /// With the two processors' clocks.
    last_stop: Option<([MasterClock; 2], Z80Place)>,
}

fn clocks_of(play: &Play) -> [MasterClock; 2] {
    [play.console().now(), play.console().hardware().z80.clock]
}

impl Z80Debugger {
    pub fn stopped(&mut self, place: Option<Z80Place>, play: &Play) {
        self.last_stop = place.map(|place| (clocks_of(play), place));
    }

    pub fn stop_at_present(&self, play: &Play) -> Option<Z80Place> {
        self.last_stop.filter(|(clocks, _)| *clocks == clocks_of(play)).map(|(_, place)| place)
    }

    /// An edit is made at the moment itself, so the Z80 then stands where that moment has it.
    pub fn forget_run_ahead(&mut self, play: &Play) {
        let [now, clock] = clocks_of(play);
        if let Some(([then, shown], place)) = &mut self.last_stop
            && *then == now
            && *shown != clock
        {
            *shown = clock;
            *place = Z80Place { clock, is_before_instruction: true };
        }
    }

    /// The steps that start before this are in the past.
    pub fn present(&self, play: &Play) -> MasterClock {
        self.stop_at_present(play).map_or(clocks_of(play)[1], |place| place.clock)
    }

    /// The moment up to which a replay shows every step of that past.
    pub fn end_of_past(&self, play: &Play) -> Moment {
        let now = play.moment();
        let ahead = self.stop_at_present(play).map(|place| Moment { clock: place.clock, ..now });
        ahead.map_or(now, |ahead| ahead.clamp(now, play.session.head().max(now)))
    }

    pub fn recent_past(&self, play: &Play) -> RecentPast {
        let mut past =
            RecentPast { until: self.present(play), calls: Z80Calls::default(), just_left: None };
        let start = Moment::start_of(play.moment().frame.saturating_sub(FRAMES_OF_CALLS));
        if let Some(mut fork) = play.session.fork(start.max(play.session.origin())) {
            fork.run_to(self.end_of_past(play), Some(&mut past));
        }
        past
    }
}

/// The calls that led to the present.
pub(super) struct RecentPast {
    until: MasterClock,
    pub calls: Z80Calls,
    /// The call from which the last instruction returned.
    pub just_left: Option<Z80Call>,
}

impl Watcher for RecentPast {
    fn stepped(&mut self, _: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        Flow::Continue
    }

    fn z80_watch(&self) -> Z80Watch {
        Z80Watch::Loose
    }

    fn z80_stepped(&mut self, step: &Z80Step, _: &Console) -> Flow {
        if step.time.start < self.until {
            self.just_left = match self.calls.follow(step) {
                CallChange::Returned(call) => call,
                _ => None,
            };
        }
        Flow::Continue
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

/// Innermost first, from calls that are outermost first.
pub(super) fn describe_stack(calls: &[Z80Call], pc: u16, symbols: &Symbols) -> Vec<StackEntry> {
    let called: Vec<_> = calls.iter().map(|call| call.routine).collect();
    describe_stack_among(&called, calls, pc, symbols)
}

/// The same, knowing of more routines that are called.
pub(super) fn describe_stack_among(
    called: &[u16],
    calls: &[Z80Call],
    mut pc: u16,
    symbols: &Symbols,
) -> Vec<StackEntry> {
    let entry = |call: Option<&Z80Call>| {
        let function = symbols.z80_routine_name(call.map(|call| call.routine), pc, called);
        let own_pc = Address::of_z80_code(pc);
        pc = call.map_or(pc, |call| call.from);
        StackEntry { function, pc: own_pc, file: None, line: None, leads: false }
    };
    calls.iter().rev().map(Some).chain([None]).map(entry).collect()
}
