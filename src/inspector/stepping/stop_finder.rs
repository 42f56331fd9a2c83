//! The watcher that finds breakpoints, faults and the end of a step as the game runs.

use super::goal::Goal;
use super::z80_stops::Z80Search;
use crate::console::Console;
use crate::console::Space;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch, Z80Step, Z80Watch};
use crate::debug::Moment;
use crate::debug::player::{Player, Watcher};
use crate::debug::provenance::Storage;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::{Call, Callee, innermost_whole};
use crate::debug::tracker::record::Note;
use crate::debug::watchpoint::{Touch, Watchpoint};
use crate::engine::probes::ProfileProbes;
use crate::engine::profile::Profile;
use crate::inspector::breakpoints::{SetBreakpoint, Trigger, log_points};
use crate::inspector::m68k::{
    Entered, ScriptTrail, Viewpoint, has_moved, innermost_registers, pc_of, real_calls,
};
use crate::inspector::z80::Z80Place;
use crate::inspector::{Break, Inspector};
use crate::symbols::expression::Wanted;
use crate::symbols::locals::Local;
use crate::symbols::machine::{ConsoleView, Machine};
use crate::symbols::{Function, Symbols};
use std::sync::Arc;

/// A place to stop at.
pub(super) struct FoundStop {
    pub moment: Moment,
    pub clock: MasterClock,
    pub reason: Break,
    pub viewpoint: Option<Viewpoint>,
    /// For a stop in the Z80's code, which lies a little after `moment`.
    pub z80: Option<Z80Place>,
}

impl FoundStop {
    fn time(&self) -> (MasterClock, Option<MasterClock>) {
        (self.clock, self.z80.map(|place| place.clock))
    }
}

/// What a run or a search has come upon.
pub(super) struct Findings {
    pub stop: Option<FoundStop>,
    pub logged: Vec<Note>,
    /// With their hits counted. `None` if they were not looked for.
    pub breakpoints: Option<Vec<SetBreakpoint>>,
}

/// A breakpoint has been set off, though its condition may be false.
pub(super) struct Hit<'a> {
    /// The cause, in words.
    pub what: String,
    pub time: MasterClock,
    pub locals: &'a [Local],
    pub console: &'a Console,
    /// What its condition and its log are to see.
    pub machine: &'a dyn Machine,
}

/// The console as it was before the step that is being looked at.
struct StepStart {
    moment: Moment,
    clock: MasterClock,
    scanline: u16,
    /// Where the innermost handler will return to, if that is what was running.
    interrupted_at: Option<Address>,
}

impl StepStart {
    fn new(moment: Moment, console: &Console, calls: &[Call]) -> Self {
        let innermost = real_calls(calls).find(|call| !call.is_tail_call());
        let handler = innermost.filter(|call| matches!(call.callee, Callee::Interrupt { .. }));
        let interrupted_at = handler.map(|call| call.from);
        Self { moment, clock: console.now(), scanline: console.scanline(), interrupted_at }
    }
}

pub(super) struct StopFinder<'a> {
    symbols: Arc<Symbols>,
    profile: Arc<Profile>,
    pub(super) goal: Option<&'a mut Goal>,
    heeds_breakpoints: bool,
    pub(super) breakpoints: Vec<SetBreakpoint>,
    /// `None` unless a breakpoint is on a script's line.
    trail: Option<ScriptTrail>,
    /// The lines of scripts that the last step has come to.
    entered: Vec<Entered>,
    stops_at_faults: bool,
    /// The start of an instruction whose fault has been shown.
    shown_fault: Option<MasterClock>,
    has_crashed: bool,
    /// Going back, the last stop before this time is wanted. Going forward, it is the first.
    searches_before: Option<MasterClock>,
    before: StepStart,
    found: Option<FoundStop>,
    logged: Vec<Note>,
    /// `None` unless something is looked for among the Z80's steps.
    pub(super) z80: Option<Z80Search>,
}

impl<'a> StopFinder<'a> {
    /// For running on from the present.
    pub fn forward(inspector: &Inspector, goal: Option<&'a mut Goal>) -> Self {
        let play = &inspector.play;
        let shown_fault = inspector.m68k.is_at_shown_fault(play).then(|| play.console().now());
        let finder = Self::new(inspector, play.player(), goal);
        let trail = finder.trail.is_some().then(|| ScriptTrail::at_stop(&inspector.stack()));
        Self { shown_fault, trail, ..finder }
    }

    /// For a replay of history, from where another player stands.
    pub fn backward(
        inspector: &Inspector,
        player: &Player<ProfileProbes>,
        goal: &'a mut Goal,
    ) -> Self {
        let searches_before = Some(inspector.console().now());
        Self { searches_before, ..Self::new(inspector, player, Some(goal)) }
    }

    fn new(
        inspector: &Inspector,
        player: &Player<ProfileProbes>,
        goal: Option<&'a mut Goal>,
    ) -> Self {
        let heeds_breakpoints = goal.as_ref().is_none_or(|goal| goal.is_in_code());
        let breakpoints = if heeds_breakpoints { inspector.breakpoints.all() } else { &[] };
        let needs_z80_steps = matches!(goal.as_deref(), Some(Goal::Z80Code(_)))
            || breakpoints.iter().any(SetBreakpoint::needs_z80_steps);
        let symbols = inspector.symbols();
        let is_in_script = |it: &SetBreakpoint| it.line.is_some_and(|it| symbols.scripts.holds(it));
        let trail = || ScriptTrail::at(symbols, &player.console, player.tracker.calls());
        Self {
            trail: breakpoints.iter().any(is_in_script).then(trail),
            entered: Vec::new(),
            z80: needs_z80_steps.then(|| Z80Search::new(inspector, player)),
            symbols: inspector.game().symbols.clone(),
            profile: inspector.game().profile.clone(),
            goal,
            heeds_breakpoints,
            breakpoints: breakpoints.to_vec(),
            stops_at_faults: heeds_breakpoints && inspector.breakpoints.on_fault,
            shown_fault: None,
            has_crashed: player.console.crash().is_some(),
            searches_before: None,
            before: StepStart::new(player.moment(), &player.console, player.tracker.calls()),
            found: None,
            logged: Vec::new(),
        }
    }

    pub fn into_findings(self) -> Findings {
        let breakpoints = self.heeds_breakpoints.then_some(self.breakpoints);
        Findings { stop: self.found, logged: self.logged, breakpoints }
    }

    pub(super) fn is_forward(&self) -> bool {
        self.searches_before.is_none()
    }

    /// Of two stops at one time, the first that is offered stands.
    pub(super) fn offer(&mut self, stop: FoundStop) {
        let found = self.found.as_ref().map(FoundStop::time);
        let is_wanted = match self.searches_before {
            None => found.is_none_or(|found| stop.z80.is_some() && stop.time() < found),
            Some(limit) => found < Some(stop.time()) && (stop.clock < limit || stop.z80.is_some()),
        };
        if is_wanted {
            self.found = Some(stop);
        }
    }

    fn offer_before_step(&mut self, reason: Break) {
        let StepStart { moment, clock, .. } = self.before;
        self.offer(FoundStop { moment, clock, reason, viewpoint: None, z80: None });
    }

    fn offer_after_step(&mut self, reason: Break, viewpoint: Viewpoint, console: &Console) {
        let moment = moment_on(console);
        let viewpoint = Some(viewpoint);
        self.offer(FoundStop { moment, clock: console.now(), reason, viewpoint, z80: None });
    }

    fn look_for_fault(&mut self, events: Events, console: &Console) {
        let crash = console.crash().filter(|_| !self.has_crashed);
        self.has_crashed |= crash.is_some();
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
            _ if self.shown_fault == Some(self.before.clock) => return,
            (Some(crash), _) => Break::Fault(crash.to_string(), None),
            (_, Some((vector, name))) => {
                Break::Fault(format!("{name}{}", odd.unwrap_or_default()), Some(vector))
            }
            _ => return,
        };
        self.offer_before_step(fault);
    }

    /// What the step did to set off a breakpoint, in words.
    fn cause(
        &self,
        index: usize,
        step: Step,
        events: Events,
        console: &Console,
        calls: &[Call],
    ) -> Option<String> {
        let SetBreakpoint { asked, addresses, line, .. } = &self.breakpoints[index];
        let trigger = &asked.trigger;
        let is_set_off = match *trigger {
            _ if !asked.is_enabled => false,
            Trigger::Watch(_) if events.is_empty() => false,
            Trigger::Watch(watchpoint) => return self.access_to(watchpoint, events, console),
            Trigger::Scanline(line) => {
                // One step may take many lines, as when DMA holds the bus.
                let from = self.before.scanline;
                let to = console.scanline();
                if from <= to { from < line && line <= to } else { from < line || line <= to }
            }
            Trigger::Interrupt(wanted) => {
                matches!(step, Step::Interrupt { level, .. } if wanted.is_none_or(|it| it == level))
            }
            Trigger::Dma => events.iter().any(|(_, event)| matches!(event, Event::DmaStarted(_))),
            Trigger::Line { .. } if line.is_some_and(|line| self.symbols.scripts.holds(line)) => {
                self.entered.iter().any(|entered| Some(entered.line) == *line)
            }
            Trigger::Function(ref name)
                if addresses.contains(&pc_of(console)) && self.runs_for_another(name, calls) =>
            {
                false
            }
            Trigger::Address(_)
            | Trigger::Trap(_)
            | Trigger::Line { .. }
            | Trigger::Function(_) => {
                let pc = pc_of(console);
                let is_return = self.before.interrupted_at == Some(pc);
                // Going back, a return from an interrupt would be a second stop for one visit.
                let sees_returns = matches!(trigger, Trigger::Trap(_)) && self.is_forward();
                has_moved(step) && addresses.contains(&pc) && (sees_returns || !is_return)
            }
        };
        is_set_off.then(|| format!("breakpoint at {trigger}"))
    }

    /// Whether a shared function has been called for another script than the one of this name.
    fn runs_for_another(&self, name: &str, calls: &[Call]) -> bool {
        let scripts = &self.symbols.scripts;
        let Some(call) = innermost_whole(calls, &self.symbols) else { return false };
        let is_function = |function: &Function| call.callee == Callee::Function(function.start);
        match scripts.sharer(call.sharer) {
            Some(sharer) if *sharer.name == *name => false,
            Some(_) if self.symbols.functions_named(name).any(is_function) => true,
            _ => scripts.sharers.iter().any(|sharer| *sharer.name == *name),
        }
    }

    fn access_to(&self, watched: Watchpoint, events: Events, console: &Console) -> Option<String> {
        Some(self.access_in_words(watched, watched.touched_by(events, console)?))
    }

    pub(super) fn access_in_words(
        &self,
        watched: Watchpoint,
        (touch, offset): (Touch, u32),
    ) -> String {
        let name = match watched.storage {
            Storage::Memory(first, _) => {
                let at = first.offset(offset);
                let name = self.symbols.describe(at.address).filter(|_| at.space == Space::Bus);
                name.unwrap_or_else(|| at.to_string())
            }
            register => register.to_string(),
        };
        let verb = if touch == Touch::Read { "read" } else { "written" };
        format!("{name} was {verb}")
    }

    fn locals(&self, view: Viewpoint, console: &Console, calls: &[Call]) -> Vec<Local> {
        let registers = innermost_registers(console, calls);
        self.symbols.locals_at(pc_of(console), view.inlined, &registers, &ConsoleView::new(console))
    }

    fn log(&mut self, index: usize, locals: &[Local], console: &Console, machine: &dyn Machine) {
        let text = &self.breakpoints[index].asked.log;
        let scope = &self.profile.scope;
        log_points::add_line(&mut self.logged, console, || {
            match log_points::compile(text, scope, locals) {
                Ok(template) => template.render(scope, machine, None),
                Err(error) => format!("{text}: {}", error.message),
            }
        });
    }

    fn holds(
        &self,
        condition: &str,
        locals: &[Local],
        machine: &dyn Machine,
    ) -> Result<bool, String> {
        if condition.is_empty() {
            return Ok(true);
        }
        let compiled = self.profile.scope.compile_among(locals, condition, Wanted::Number);
        let condition = compiled.map_err(|error| error.message)?;
        condition.is_true(machine).map_err(|fault| fault.to_string())
    }

    /// Counts or logs a hit, and returns the reason to stop if there is one.
    pub(super) fn take_hit(&mut self, index: usize, hit: Hit) -> Option<Break> {
        let Hit { mut what, time, locals, console, machine } = hit;
        match self.holds(&self.breakpoints[index].asked.condition, locals, machine) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(cause) => what += &format!(", whose condition cannot be read: {cause}"),
        }
        let is_forward = self.is_forward();
        let breakpoint = &mut self.breakpoints[index];
        if is_forward {
            breakpoint.count_hit(time);
        }
        if !breakpoint.is_armed_at(time) {
            return None;
        }
        if breakpoint.asked.log.is_empty() {
            return Some(Break::Breakpoint { id: breakpoint.id, what });
        }
        if is_forward {
            self.log(index, locals, console, machine);
        }
        None
    }

    /// A step of the 68000's has set off a breakpoint, for the cause that `what` gives.
    fn reach_breakpoint(&mut self, index: usize, what: String, console: &Console, calls: &[Call]) {
        let SetBreakpoint { line, ref asked, .. } = self.breakpoints[index];
        let entered = self.entered.iter().find(|entered| Some(entered.line) == line);
        let in_code = || Viewpoint::at_breakpoint(&self.symbols, pc_of(console), line);
        let view =
            entered.map_or_else(|| in_code().out_to_script(&self.symbols), |it| it.viewpoint);
        // Going back, an access has been undone when it stops, as it has been done going forward.
        let is_undone = !self.is_forward() && matches!(asked.trigger, Trigger::Watch(_));
        let has_expressions = !asked.condition.is_empty() || !asked.log.is_empty();
        let locals = if has_expressions { self.locals(view, console, calls) } else { Vec::new() };
        let machine = &ConsoleView::new(console);
        match self
            .take_hit(index, Hit { what, time: console.now(), locals: &locals, console, machine })
        {
            Some(reason) if is_undone => self.offer_before_step(reason),
            Some(reason) => self.offer_after_step(reason, view, console),
            None => {}
        }
    }

    fn flow(&self) -> Flow {
        if self.is_forward() && self.found.is_some() { Flow::Stop } else { Flow::Continue }
    }

    fn look_for_goal(&mut self, step: Step, console: &Console, calls: &[Call]) {
        let Some(goal) = &mut self.goal else { return };
        let is_one_instruction = goal.is_one_instruction();
        if let Some(view) = goal.follow(step, self.before.scanline, &self.symbols, console, calls) {
            self.offer_after_step(Break::Stepped, view, console);
        }
        // Passing over the whole handler would leave the 68000 at the instruction that it is at.
        let has_just_returned = self.searches_before == Some(console.now())
            && self.before.interrupted_at == Some(pc_of(console));
        if has_just_returned && is_one_instruction {
            self.offer_before_step(Break::Stepped);
        }
    }
}

fn moment_on(console: &Console) -> Moment {
    Moment { frame: console.frame(), clock: console.now() }
}

impl Watcher for StopFinder<'_> {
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
        if self.stops_at_faults && !events.is_empty() {
            self.look_for_fault(events, console);
        }
        if let Some(trail) = &mut self.trail {
            self.entered = trail.follow(&self.symbols, console, calls);
        }
        for index in 0..self.breakpoints.len() {
            if let Some(what) = self.cause(index, step, events, console, calls) {
                self.reach_breakpoint(index, what, console, calls);
            }
        }
        self.look_for_goal(step, console, calls);
        self.before = StepStart::new(moment_on(console), console, calls);
        if let Some(search) = &mut self.z80 {
            search.pass_boundary(self.before.moment, console.now());
        }
        self.flow()
    }

    fn z80_watch(&self) -> Z80Watch {
        if self.z80.is_some() { Z80Watch::Close } else { Z80Watch::Off }
    }

    /// A stop of the 68000's must leave the Z80 caught up with it.
    fn z80_stepped(&mut self, step: &Z80Step, console: &Console) -> Flow {
        self.look_at_z80_step(step, console);
        match &self.found {
            Some(FoundStop { z80: Some(_), .. }) => self.flow(),
            _ => Flow::Continue,
        }
    }
}
