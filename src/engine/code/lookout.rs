//! The watcher that finds breakpoints, faults and the end of a step as the game runs.

use super::frames::{Viewpoint, innermost_registers, pc_of, real_calls};
use super::stepping::Goal;
use super::{SetBreakpoint, Trigger};
use crate::console::Console;
use crate::console::Space;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch};
use crate::debug::Moment;
use crate::debug::player::{Player, Watcher};
use crate::debug::provenance::Sought;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::{Call, Callee};
use crate::debug::watchpoint::Touch;
use crate::engine::inspector::Break;
use crate::engine::probes::ProfileProbes;
use crate::symbols::Symbols;
use crate::symbols::expression::{Scope, Wanted};
use crate::symbols::machine::ConsoleView;

/// A place to stop at.
pub(super) struct Find {
    pub moment: Moment,
    pub clock: MasterClock,
    pub reason: Break,
    pub viewpoint: Option<Viewpoint>,
}

pub(super) struct Lookout<'a> {
    pub symbols: &'a Symbols,
    pub scope: &'a Scope,
    pub breakpoints: &'a mut [SetBreakpoint],
    pub goal: Option<&'a mut Goal>,
    pub stops_at_faults: bool,
    /// The start of an instruction whose fault has been shown.
    pub shown_fault: Option<MasterClock>,
    /// Going back, the last find before this time is wanted. Going forward, it is the first.
    pub searches_before: Option<MasterClock>,
    pub trail: Trail,
}

/// What the lookout carries from one step to the next.
pub(super) struct Trail {
    pub found: Option<Find>,
    /// Where the step began.
    moment: Moment,
    clock: MasterClock,
    scanline: u16,
    /// Where the innermost handler will return to, if that is what was running.
    interrupted_at: Option<Address>,
    has_crashed: bool,
}

impl Trail {
    pub fn starting_at(player: &Player<ProfileProbes>) -> Self {
        let console = &player.console;
        Self {
            found: None,
            moment: player.moment(),
            clock: console.now(),
            scanline: console.scanline(),
            interrupted_at: interrupted_at(player.tracker.calls()),
            has_crashed: console.crash().is_some(),
        }
    }
}

fn interrupted_at(calls: &[Call]) -> Option<Address> {
    let call = real_calls(calls).find(|call| !call.is_tail_call())?;
    matches!(call.callee, Callee::Interrupt { .. }).then_some(call.from)
}

impl Lookout<'_> {
    /// Of two finds at one time, the first that is offered stands.
    fn offer(&mut self, find: Find) {
        let is_better = |old: &Find| match self.searches_before {
            Some(_) => find.clock > old.clock,
            None => false,
        };
        if self.searches_before.is_none_or(|limit| find.clock < limit)
            && self.trail.found.as_ref().is_none_or(is_better)
        {
            self.trail.found = Some(find);
        }
    }

    fn before_step(&self, reason: Break) -> Find {
        Find { moment: self.trail.moment, clock: self.trail.clock, reason, viewpoint: None }
    }

    fn look_for_fault(&mut self, events: Events, console: &Console) {
        let crash = console.crash().filter(|_| !self.trail.has_crashed);
        self.trail.has_crashed |= crash.is_some();
        let odd = events.iter().find_map(|(_, event)| match *event {
            Event::OddAccess { address, is_write: true } => Some(format!(", writing {address}")),
            Event::OddAccess { address, .. } => Some(format!(", reading {address}")),
            _ => None,
        });
        let exception = events.iter().find_map(|(_, event)| match *event {
            Event::Exception(vector) => Some((vector, vector.fault_name()?)),
            _ => None,
        });
        let fault = match (crash, exception) {
            _ if self.shown_fault == Some(self.trail.clock) => return,
            (Some(crash), _) => Break::Fault(crash.to_string(), None),
            (_, Some((vector, name))) => {
                Break::Fault(format!("{name}{}", odd.unwrap_or_default()), Some(vector))
            }
            _ => return,
        };
        self.offer(self.before_step(fault));
    }

    /// What the step did to set off a breakpoint, in words.
    fn cause(&self, index: usize, step: Step, events: Events, console: &Console) -> Option<String> {
        let SetBreakpoint { asked, addresses, .. } = &self.breakpoints[index];
        let (pc, trigger) = (pc_of(console), &asked.trigger);
        let is_set_off = match *trigger {
            _ if !asked.is_enabled => false,
            Trigger::Watch(_) if events.is_empty() => false,
            Trigger::Watch(watchpoint) => {
                let touch = watchpoint.touched_by(events, console)?;
                let name = match watchpoint.sought {
                    Sought::Memory(at, _) if at.space == Space::Bus => {
                        self.symbols.describe(at.address)
                    }
                    _ => None,
                };
                let name = name.unwrap_or_else(|| watchpoint.sought.to_string());
                let verb = if touch == Touch::Read { "read" } else { "written" };
                return Some(format!("{name} was {verb}"));
            }
            Trigger::Scanline(line) => {
                // One step may take many lines, as when DMA holds the bus.
                let (from, to) = (self.trail.scanline, console.scanline());
                if from <= to { from < line && line <= to } else { from < line || line <= to }
            }
            Trigger::Interrupt(wanted) => {
                matches!(step, Step::Interrupt { level, .. } if wanted.is_none_or(|it| it == level))
            }
            Trigger::Dma => events.iter().any(|(_, event)| matches!(event, Event::DmaStarted(_))),
            _ => {
                matches!(step, Step::Instruction { .. } | Step::Interrupt { .. })
                    && addresses.contains(&pc)
                    && (matches!(trigger, Trigger::Trap(_))
                        || self.trail.interrupted_at != Some(pc))
            }
        };
        is_set_off.then(|| format!("breakpoint at {trigger}"))
    }

    fn holds(
        &self,
        condition: &str,
        view: Viewpoint,
        console: &Console,
        calls: &[Call],
    ) -> Result<bool, String> {
        if condition.is_empty() {
            return Ok(true);
        }
        let (machine, registers) = (ConsoleView::new(console), innermost_registers(console, calls));
        let locals = self.symbols.locals.at(pc_of(console), view.inlined, &registers, &machine);
        let compiled = self.scope.compile_among(&locals, condition, Wanted::Number);
        compiled
            .map_err(|error| error.message)?
            .is_true(&machine)
            .map_err(|fault| fault.to_string())
    }
}

impl Watcher for Lookout<'_> {
    fn watch(&self) -> Watch {
        let mut watch = Watch::default();
        for breakpoint in self.breakpoints.iter().filter(|it| it.asked.is_enabled) {
            if let Trigger::Watch(watchpoint) = breakpoint.asked.trigger {
                watch.reads |= watchpoint.reads;
                watch.writes |= watchpoint.writes;
            }
        }
        watch
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        let (clock, is_forward) = (console.now(), self.searches_before.is_none());
        let moment = Moment { frame: console.frame(), clock };
        if self.stops_at_faults && !events.is_empty() {
            self.look_for_fault(events, console);
        }
        for index in 0..self.breakpoints.len() {
            let Some(mut what) = self.cause(index, step, events, console) else { continue };
            let SetBreakpoint { id, line, ref asked, .. } = self.breakpoints[index];
            let view = Viewpoint::at_breakpoint(self.symbols, pc_of(console), line);
            match self.holds(&asked.condition, view, console, calls) {
                Ok(true) => {}
                Ok(false) => continue,
                Err(cause) => what += &format!(", whose condition cannot be read: {cause}"),
            }
            // Going back, an access has been undone when it stops, as it has been done going forward.
            let is_undone = !is_forward && matches!(asked.trigger, Trigger::Watch(_));
            if self.breakpoints[index].hit(clock, is_forward) {
                let reason = Break::Breakpoint { id, what };
                self.offer(match is_undone {
                    true => self.before_step(reason),
                    false => Find { moment, clock, reason, viewpoint: Some(view) },
                });
            }
        }
        let met =
            self.goal.as_mut().and_then(|goal| goal.is_met(step, self.symbols, console, calls));
        if met.is_some() {
            self.offer(Find { moment, clock, reason: Break::Stepped, viewpoint: met });
        }
        let trail = &mut self.trail;
        (trail.moment, trail.clock, trail.interrupted_at) = (moment, clock, interrupted_at(calls));
        trail.scanline = console.scanline();
        if is_forward && trail.found.is_some() { Flow::Stop } else { Flow::Continue }
    }
}
