//! Stepping, by anything from a frame to an instruction, and running to a breakpoint.
//!
//! Forward, the game runs. Back, ever earlier stretches of history are replayed on a second console
//! until one holds a place to stop.

mod goal;
mod stop_finder;
mod z80_stops;

use super::m68k::{CodeGoal, ScriptGoal};
use super::z80::Z80Goal;
use super::{Break, Cpu, Inspector};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::Moment;
use crate::debug::player::Outcome;
use crate::symbols::code_map::SourceLine;
use goal::{Goal, phase_starts};
use stop_finder::{FoundStop, StopFinder};

/// The most frames that one call of `advance` searches.
const LONGEST_STRETCH: u64 = 48;
/// A step through time gives up after this many frames without a scanline or a phase to stop at.
const MOST_FRAMES_IN_A_TIME_STEP: u64 = 8;
/// A step through the Z80's code gives up once that has stood still for this many frames.
const MOST_FRAMES_WITHOUT_Z80: u64 = 600;
/// A step through scripts gives up when none has run for this many frames.
const MOST_FRAMES_WITHOUT_SCRIPT: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grain {
    /// From code without line numbers, it is an instruction, and from a script it is a script's line.
    Line,
    /// A script's line, from wherever the game stands.
    ScriptLine,
    Instruction,
}

/// How far a step goes. The first three are steps through time, which nothing cuts short. The rest
/// are steps through code, which stop at breakpoints, and otherwise run through interrupts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Frame,
    /// To the start of a top-level phase.
    Phase,
    Scanline,
    Into(Grain),
    Over(Grain),
    /// Forward to just after the call, or back to just before it.
    Out,
    To(Vec<Address>),
    ToScriptLine(SourceLine),
    /// To the start of a script, or of an event that one tests.
    Event,
    Continue,
}

/// A step that is under way. Going forward, it runs the game once it has passed the end of history.
pub(crate) struct Stepper {
    goal: Goal,
    direction: Direction,
    began: Moment,
    /// Going back, all from here to the present has been searched.
    searched_from: Moment,
    frames_searched: u64,
}

impl Stepper {
    pub fn new(inspector: &Inspector, motion: Motion, direction: Direction) -> Self {
        let enters_inlined_call =
            motion == Motion::Into(Grain::Line) && direction == Direction::Forward;
        let stack = inspector.stack();
        if let Some(goal) = ScriptGoal::new(&motion, &stack) {
            return Self::towards(Goal::Script(goal), direction, inspector);
        }
        let goal = match (motion, stack.inner_viewpoint().filter(|_| enters_inlined_call)) {
            (_, Some(inner)) => Goal::InlinedCall(inner),
            (Motion::Frame, _) => Goal::Frame,
            (Motion::Phase, _) => Goal::Phase,
            (Motion::Scanline, _) => Goal::Scanline,
            (motion, _) => Goal::Code(CodeGoal::new(motion, &stack)),
        };
        Self::towards(goal, direction, inspector)
    }

    /// A step through the code of either processor.
    pub fn in_code_of(
        cpu: Cpu,
        inspector: &Inspector,
        motion: Motion,
        direction: Direction,
    ) -> Self {
        match cpu {
            Cpu::M68k => Self::new(inspector, motion, direction),
            Cpu::Z80 => {
                let goal = Goal::Z80Code(Z80Goal::new(inspector, motion, direction));
                Self::towards(goal, direction, inspector)
            }
        }
    }

    pub(super) fn back_to_z80_instruction(inspector: &Inspector, began_at: MasterClock) -> Self {
        Self::towards(Goal::Z80Code(Z80Goal::starting_at(began_at)), Direction::Back, inspector)
    }

    fn towards(goal: Goal, direction: Direction, inspector: &Inspector) -> Self {
        let play = &inspector.play;
        let began = Moment { frame: play.moment().frame, clock: play.console().now() };
        let searched_from = match goal.is_in_code() {
            true => inspector.z80.end_of_past(play),
            false => play.moment(),
        };
        Self { goal, direction, began, searched_from, frames_searched: 0 }
    }

    /// Takes the whole step. One through code may never end, so a view that must stay awake calls
    /// [`Self::advance`] instead.
    pub fn finish(mut self, inspector: &mut Inspector) -> Break {
        loop {
            if let Some(reason) = self.advance(inspector) {
                return reason;
            }
        }
    }

    /// Does a short while's work, and says why the step has ended if it has.
    pub fn advance(&mut self, inspector: &mut Inspector) -> Option<Break> {
        match (&self.goal, self.direction) {
            (&Goal::InlinedCall(inner), _) => inspector.m68k.look_from(inner, &inspector.play),
            (Goal::Frame, Direction::Forward) => inspector.finish_frame(),
            (Goal::Frame, Direction::Back) => {
                let shown = inspector.play.shown_frame().unwrap_or(0);
                inspector.travel().seek(Moment::start_of(shown));
            }
            (_, Direction::Back) => return self.search_earlier(inspector),
            (Goal::Phase, Direction::Forward) => return self.run_to_next_phase(inspector),
            (Goal::Scanline, Direction::Forward) => return self.run_to_next_scanline(inspector),
            (Goal::Code(_), Direction::Forward) => return self.run_through_code(inspector),
            (Goal::Script(_), Direction::Forward) => return self.run_through_scripts(inspector),
            (Goal::Z80Code(_), Direction::Forward) => return self.run_through_z80_code(inspector),
        }
        Some(Break::Stepped)
    }

    fn run_through_code(&mut self, inspector: &mut Inspector) -> Option<Break> {
        standing_crash(inspector).or_else(|| run_to_stop(inspector, Some(&mut self.goal)))
    }

    fn run_through_scripts(&mut self, inspector: &mut Inspector) -> Option<Break> {
        let reason = self.run_through_code(inspector);
        reason.or_else(|| self.lack_of_scripts(inspector.play.moment()))
    }

    fn lack_of_scripts(&self, reached: Moment) -> Option<Break> {
        let is_far = reached.frame.abs_diff(self.began.frame) >= MOST_FRAMES_WITHOUT_SCRIPT;
        (is_far && self.goal.needs_a_script_to_run())
            .then(|| Break::Stop(format!("no script ran in {MOST_FRAMES_WITHOUT_SCRIPT} frames")))
    }

    fn run_through_z80_code(&mut self, inspector: &mut Inspector) -> Option<Break> {
        let reason = self.run_through_code(inspector);
        let z80 = &inspector.console().hardware().z80;
        let stands_still = !z80.is_running() || z80.cpu.is_halted() && !z80.cpu.iff1;
        self.frames_searched = if stands_still { self.frames_searched + 1 } else { 0 };
        reason.or_else(|| {
            (self.frames_searched >= MOST_FRAMES_WITHOUT_Z80).then(|| {
                Break::Stop(format!("the Z80 has stood still for {MOST_FRAMES_WITHOUT_Z80} frames"))
            })
        })
    }

    fn has_run_too_far(&self, inspector: &Inspector) -> bool {
        inspector.play.moment().frame >= self.began.frame + MOST_FRAMES_IN_A_TIME_STEP
    }

    fn run_to_next_scanline(&mut self, inspector: &mut Inspector) -> Option<Break> {
        let is_found = run_to_stop(inspector, Some(&mut self.goal)) == Some(Break::Stepped);
        (is_found || self.has_run_too_far(inspector)).then_some(Break::Stepped)
    }

    /// What counts as a phase is only known once its frame has run, so this runs on and comes back.
    fn run_to_next_phase(&self, inspector: &mut Inspector) -> Option<Break> {
        inspector.finish_frame();
        let starts = phase_starts(inspector, inspector.play.player());
        match starts.into_iter().find(|&start| start > self.began) {
            Some(next) => inspector.travel().seek(next),
            None if self.has_run_too_far(inspector) => {}
            None => return None,
        }
        Some(Break::Stepped)
    }

    /// The frames that come before those already searched. A phase is read from one frame's record.
    fn next_stretch_start(&mut self) -> Moment {
        let longest = if self.goal.is_in_code() { LONGEST_STRETCH } else { 1 };
        let length = self.frames_searched.clamp(1, longest);
        self.frames_searched += length;
        let end = self.searched_from.shown_frame().map_or(0, |last| last + 1);
        Moment::start_of(end.saturating_sub(length))
    }

    fn search_earlier(&mut self, inspector: &mut Inspector) -> Option<Break> {
        let end = self.searched_from;
        if let Some(reason) = self.lack_of_scripts(end) {
            return Some(reason);
        }
        let start = self.next_stretch_start().max(inspector.play.session.origin());
        let is_too_far = start.frame + MOST_FRAMES_IN_A_TIME_STEP < self.began.frame;
        if is_too_far && !self.goal.is_in_code() {
            inspector.travel().seek(end);
            return Some(Break::Stepped);
        }
        let Some(mut fork) = inspector.play.session.fork(start).filter(|_| start < end) else {
            let origin = inspector.play.session.origin();
            inspector.travel().seek(origin);
            inspector.m68k.forget_viewpoint();
            return Some(Break::StartOfHistory);
        };
        self.searched_from = start;
        self.goal.begin_at(inspector.symbols(), &fork.player);
        let mut finder = StopFinder::backward(inspector, &fork.player, &mut self.goal);
        fork.run_to(end, Some(&mut finder));
        let found = finder.into_findings().stop?;
        if let Goal::Phase = self.goal {
            let starts = phase_starts(inspector, &fork.player);
            let start = starts.into_iter().rfind(|&start| start <= found.moment)?;
            inspector.travel().seek(start);
            return Some(Break::Stepped);
        }
        Some(stop_at(inspector, found))
    }
}

/// A crashed console runs no instruction, so nothing else would ever stop it.
fn standing_crash(inspector: &Inspector) -> Option<Break> {
    inspector.console().crash().map(|crash| Break::Fault(crash.to_string(), None))
}

/// Runs to the frame's end, unless something stops it. Without breakpoints nothing more is
/// watched than in any run, and a frame in which the game faulted is run again to find where.
pub(super) fn run_to_breakpoint(inspector: &mut Inspector) -> Option<Break> {
    let stops_at_faults = inspector.breakpoints.on_fault;
    if stops_at_faults && inspector.console().crash().is_some() {
        return standing_crash(inspector);
    }
    if inspector.breakpoints.all().iter().any(|breakpoint| breakpoint.asked.is_enabled) {
        return run_to_stop(inspector, None);
    }
    let troubles = |it: &Inspector| (it.console().faults_seen(), it.console().crash());
    let start = inspector.play.moment();
    let earlier_troubles = troubles(inspector);
    let outcome = inspector.run(None, None);
    let has_history = inspector.play.history_bytes().is_some();
    if stops_at_faults && has_history && troubles(inspector) != earlier_troubles {
        inspector.travel().seek(start);
        return run_to_stop(inspector, None);
    }
    halt_in(outcome)
}

/// Runs to the frame's end at most, and looks at each instruction.
fn run_to_stop(inspector: &mut Inspector, goal: Option<&mut Goal>) -> Option<Break> {
    let is_replay = inspector.play.is_in_past();
    let mut finder = StopFinder::forward(inspector, goal);
    let outcome = inspector.run(None, Some(&mut finder));
    let findings = finder.into_findings();
    // What a replay logs is in the game's log already.
    if !is_replay {
        inspector.reports.add_new_notes(&findings.logged);
    }
    inspector.breakpoints.keep_results(findings.breakpoints, findings.logged);
    findings.stop.map(|stop| stop_at(inspector, stop)).or_else(|| halt_in(outcome))
}

fn halt_in(outcome: Outcome) -> Option<Break> {
    match outcome {
        Outcome::Halted(reason) => Some(Break::Stop(reason)),
        _ => None,
    }
}

fn stop_at(inspector: &mut Inspector, stop: FoundStop) -> Break {
    if let Some(place) = stop.z80 {
        inspector.play.session.seek_with_z80_at(stop.moment, place.clock);
    } else if stop.clock != inspector.console().now() {
        inspector.travel().seek(stop.moment);
    }
    inspector.z80.stopped(stop.z80, &inspector.play);
    let is_at_fault = matches!(stop.reason, Break::Fault(..));
    inspector.m68k.stopped(stop.clock, stop.viewpoint, is_at_fault);
    stop.reason
}
