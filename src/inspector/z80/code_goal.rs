//! Before which of the Z80's instructions a step through its code may end.

use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::Z80Step;
use crate::debug::z80_calls::{CallChange, Z80Calls};
use crate::inspector::Inspector;
use crate::inspector::stepping::{Direction, Motion};

enum Aim {
    Any,
    /// Outside the calls that have been made since the start.
    SameRoutine,
    Caller,
    Addresses(Vec<Address>),
    /// The last that starts by then. An interrupt is no instruction to stop before.
    StartingBy(MasterClock),
    None,
}

pub(in crate::inspector) struct Z80Goal {
    aim: Aim,
    /// Going forward, the instruction at which the Z80 stands has yet to run.
    is_at_start: bool,
    new_calls: Z80Calls,
    has_returned: bool,
    /// LDIR and its kin take a step for each byte.
    is_repeating: bool,
}

impl Z80Goal {
    pub fn new(inspector: &Inspector, motion: Motion, direction: Direction) -> Self {
        let past = || inspector.z80.recent_past(&inspector.play);
        let aim = match (motion, direction) {
            (Motion::To(addresses), _) => Aim::Addresses(addresses),
            (Motion::Into(_), _) => Aim::Any,
            (Motion::Over(_), Direction::Forward) => Aim::SameRoutine,
            (Motion::Out, Direction::Forward) => Aim::Caller,
            (Motion::Over(_), Direction::Back) => {
                past().just_left.map_or(Aim::Any, |call| Aim::StartingBy(call.started_at))
            }
            (Motion::Out, Direction::Back) => {
                past().calls.open.last().map_or(Aim::None, |call| Aim::StartingBy(call.started_at))
            }
            _ => Aim::None,
        };
        let is_halted = inspector.console().hardware().z80.cpu.is_halted();
        Self { is_at_start: direction == Direction::Forward && !is_halted, ..Self::aiming(aim) }
    }

    /// For going back to an instruction whose time is known.
    pub fn starting_at(clock: MasterClock) -> Self {
        Self::aiming(Aim::StartingBy(clock))
    }

    fn aiming(aim: Aim) -> Self {
        let new_calls = Z80Calls::default();
        Self { aim, is_at_start: false, new_calls, has_returned: false, is_repeating: false }
    }

    /// Follows a step, and returns whether the goal may lie just before it.
    pub fn follow(&mut self, step: &Z80Step) -> bool {
        let is_reached = match &self.aim {
            Aim::Any => true,
            Aim::SameRoutine => self.new_calls.open.is_empty() && !self.is_repeating,
            Aim::Caller => self.has_returned && self.new_calls.open.is_empty(),
            Aim::Addresses(addresses) => addresses.contains(&Address::of_z80_code(step.before.pc)),
            Aim::StartingBy(clock) => step.time.start <= *clock,
            Aim::None => false,
        };
        let is_elsewhere = !self.is_at_start;
        if self.new_calls.open.is_empty() && step.is_instruction() {
            self.is_at_start = false;
            self.is_repeating = step.after.pc == step.before.pc && !step.accesses.is_empty();
        }
        self.has_returned |= self.new_calls.follow(step) == CallChange::Returned(None);
        is_reached && is_elsewhere && step.is_instruction()
    }
}
