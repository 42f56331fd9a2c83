//! The stop finder's search among the Z80's steps.

use super::goal::Goal;
use super::stop_finder::{FoundStop, Hit, StopFinder};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::Z80Step;
use crate::debug::Moment;
use crate::debug::player::Player;
use crate::engine::probes::ProfileProbes;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::z80::{BeforeStep, Z80Place};
use crate::inspector::{Break, Inspector};
use crate::symbols::machine::{ConsoleView, Machine};
use std::collections::VecDeque;

/// A step of the Z80's is reported after the 68000's in which it began, or after the stall that follows.
const BOUNDARIES_KEPT: usize = 4;

pub(super) struct Z80Search {
    /// The stop in its code at which the game stands.
    standing: Option<Z80Place>,
    /// Going back, only steps that start before this count.
    present: MasterClock,
    /// The last moments between the 68000's steps, each with its time.
    boundaries: VecDeque<(Moment, MasterClock)>,
}

impl Z80Search {
    pub fn new(inspector: &Inspector, player: &Player<ProfileProbes>) -> Self {
        Self {
            standing: inspector.z80.stop_at_present(&inspector.play),
            present: inspector.z80.present(&inspector.play),
            boundaries: [(player.moment(), player.console.now())].into(),
        }
    }

    pub fn pass_boundary(&mut self, moment: Moment, clock: MasterClock) {
        if self.boundaries.len() == BOUNDARIES_KEPT {
            self.boundaries.pop_front();
        }
        self.boundaries.push_back((moment, clock));
    }

    /// The last at which the Z80 had yet to take a step.
    fn boundary_before(&self, step: &Z80Step) -> (Moment, MasterClock) {
        let last = self.boundaries.iter().rfind(|(_, clock)| *clock <= step.time.start);
        last.copied().unwrap_or(self.boundaries[0])
    }
}

impl StopFinder<'_> {
    pub(super) fn look_at_z80_step(&mut self, step: &Z80Step, console: &Console) {
        let is_forward = self.is_forward();
        let Some(search) = &mut self.z80 else { return };
        let is_past = match search.standing {
            _ if !is_forward => step.time.start < search.present,
            Some(standing) => step.time.start < standing.clock,
            None => false,
        };
        if is_past == is_forward {
            return;
        }
        let was_shown = is_forward
            && step.is_instruction()
            && search.standing.take().is_some_and(|standing| standing.is_before_instruction);
        let (moment, clock) = search.boundary_before(step);
        let stop =
            |reason, place| FoundStop { moment, clock, reason, viewpoint: None, z80: Some(place) };
        let after = ConsoleView::new(console);
        let before = BeforeStep { after, step };
        let pc = Address::of_z80_code(step.before.pc);
        for index in 0..self.breakpoints.len() {
            let breakpoint = &self.breakpoints[index];
            let (what, machine, place): (_, &dyn Machine, _) = match breakpoint.asked.trigger {
                _ if !breakpoint.needs_z80_steps() => continue,
                Trigger::Watch(watchpoint) => {
                    let Some(touch) = watchpoint.touched_by_z80(step) else { continue };
                    let what = format!("{} by the Z80", self.access_in_words(watchpoint, touch));
                    (
                        what,
                        &after,
                        if is_forward { Z80Place::after(step) } else { Z80Place::before(step) },
                    )
                }
                Trigger::Address(address)
                    if address == pc && step.is_instruction() && !was_shown =>
                {
                    (
                        format!("breakpoint at {}", breakpoint.asked.name()),
                        &before,
                        Z80Place::before(step),
                    )
                }
                _ => continue,
            };
            let hit = Hit { what, time: step.time.start, locals: &[], console, machine };
            if let Some(reason) = self.take_hit(index, hit) {
                self.offer(stop(reason, place));
            }
        }
        if let Some(Goal::Z80Code(goal)) = &mut self.goal
            && goal.follow(step)
        {
            self.offer(stop(Break::Stepped, Z80Place::before(step)));
        }
    }
}
