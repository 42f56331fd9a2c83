//! The watcher that finds breakpoints, faults and the end of a step as the game runs.

use super::frames::{Viewpoint, innermost_registers, pc_of, real_calls};
use super::stepping::Goal;
use super::{SetBreakpoint, Trigger, log_points};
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
use crate::debug::tracker::record::Note;
use crate::debug::watchpoint::Touch;
use crate::engine::inspector::Break;
use crate::engine::probes::ProfileProbes;
use crate::symbols::Symbols;
use crate::symbols::expression::{Scope, Wanted};
use crate::symbols::locals::Local;
use crate::symbols::machine::ConsoleView;
use std::mem::take;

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
    pub logged: Vec<Note>,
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
            logged: Vec::new(),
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
                // Going back, a return from an interrupt would be a second stop for one visit.
                let sees_returns =
                    matches!(trigger, Trigger::Trap(_)) && self.searches_before.is_none();
                matches!(step, Step::Instruction { .. } | Step::Interrupt { .. })
                    && addresses.contains(&pc)
                    && (sees_returns || self.trail.interrupted_at != Some(pc))
            }
        };
        is_set_off.then(|| format!("breakpoint at {trigger}"))
    }

    fn locals(&self, view: Viewpoint, console: &Console, calls: &[Call]) -> Vec<Local> {
        let (machine, registers) = (ConsoleView::new(console), innermost_registers(console, calls));
        self.symbols.locals.at(pc_of(console), view.inlined, &registers, &machine)
    }

    fn log(&mut self, index: usize, view: Viewpoint, console: &Console, calls: &[Call]) {
        let (text, mut logged) = (&self.breakpoints[index].asked.log, take(&mut self.trail.logged));
        log_points::add_line(&mut logged, console, || {
            match log_points::compile(text, self.scope, &self.locals(view, console, calls)) {
                Ok(template) => template.render(self.scope, &ConsoleView::new(console), None),
                Err(error) => format!("{text}: {}", error.message),
            }
        });
        self.trail.logged = logged;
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
        let (machine, locals) = (ConsoleView::new(console), self.locals(view, console, calls));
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
            let only_logs = !asked.log.is_empty();
            if !self.breakpoints[index].hit(clock, is_forward) {
                continue;
            } else if only_logs && is_forward {
                self.log(index, view, console, calls);
            } else if !only_logs {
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
        // Passing over the whole handler would leave the 68000 at the instruction that it is at.
        let has_just_returned = self.searches_before == Some(clock)
            && self.trail.interrupted_at == Some(pc_of(console));
        if has_just_returned && self.goal.as_ref().is_some_and(|goal| goal.is_one_instruction()) {
            self.offer(self.before_step(Break::Stepped));
        }
        let trail = &mut self.trail;
        (trail.moment, trail.clock, trail.interrupted_at) = (moment, clock, interrupted_at(calls));
        trail.scanline = console.scanline();
        if is_forward && trail.found.is_some() { Flow::Stop } else { Flow::Continue }
    }
}
