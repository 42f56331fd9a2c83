//! Running to a breakpoint or to the end of a step. Forward, the game runs. Back, ever earlier
//! stretches of history are replayed on a second console until one holds a place to stop.

use super::lookout::{Find, Lookout, Trail};
use super::stepping::Goal;
use super::{Grain, Motion, Viewpoint};
use crate::debug::Moment;
use crate::debug::player::Outcome;
use crate::engine::Inspector;
use crate::engine::inspector::{Break, Direction};

/// The most frames that one call of `advance` searches.
const LONGEST_STRETCH: u64 = 48;

/// A step or a run that is under way.
pub(crate) struct Journey {
    goal: Goal,
    direction: Direction,
    /// It needs no time, but only another view of this instruction.
    enters: Option<Viewpoint>,
    /// Going back, all from here to the present has been searched.
    searched_from: Moment,
    frames_searched: u64,
}

impl Inspector {
    pub fn journey(&self, motion: Motion, direction: Direction) -> Journey {
        let (symbols, start) = (self.symbols(), self.viewpoint());
        let innermost = Viewpoint::innermost(symbols, super::frames::pc_of(self.console()));
        let goes_in = (&motion, direction) == (&Motion::Into(Grain::Line), Direction::Forward);
        let inner = innermost.outwards(symbols).take_while(|view| view.inlined != start.inlined);
        Journey {
            enters: inner.last().filter(|_| goes_in),
            goal: Goal::new(motion, start, symbols, self.calls()),
            direction,
            searched_from: self.moment(),
            frames_searched: 0,
        }
    }

    /// Does a short while's work, and says why the journey has ended if it has.
    pub fn advance(&mut self, journey: &mut Journey) -> Option<Break> {
        if let Some(inner) = journey.enters {
            self.code.viewpoint = Some((self.console().now(), inner));
            return Some(Break::Stepped);
        }
        match journey.direction {
            Direction::Forward => {
                self.standing_crash().or_else(|| self.run_with_lookout(Some(&mut journey.goal)))
            }
            Direction::Back => self.search_earlier(journey),
        }
    }

    /// A crashed console runs no instruction, so nothing else would ever stop it.
    fn standing_crash(&self) -> Option<Break> {
        self.console().crash().map(|crash| Break::Fault(crash.to_string(), None))
    }

    /// Runs to the frame's end, unless something stops it. Without breakpoints nothing more is
    /// watched than in any run, and a frame in which the game faulted is run again to find where.
    pub(in crate::engine) fn run_to_breakpoint(&mut self) -> Option<Break> {
        if self.breaks.on_fault && self.console().crash().is_some() {
            return self.standing_crash();
        }
        if self.code.breakpoints.iter().any(|breakpoint| breakpoint.asked.is_enabled) {
            return self.run_with_lookout(None);
        }
        let troubles =
            |inspector: &Self| (inspector.console().faults_seen(), inspector.console().crash());
        let (start, before) = (self.moment(), troubles(self));
        let outcome = self.run(None, None);
        if self.breaks.on_fault && self.history_bytes().is_some() && troubles(self) != before {
            self.seek(start);
            return self.run_with_lookout(None);
        }
        match outcome {
            Outcome::Halted(reason) => Some(Break::Stop(reason)),
            _ => None,
        }
    }

    fn run_with_lookout(&mut self, goal: Option<&mut Goal>) -> Option<Break> {
        let (game, mut breakpoints) = (self.game(), self.code.breakpoints.clone());
        let (symbols, profile) = (game.symbols.clone(), game.profile.clone());
        let mut lookout = Lookout {
            symbols: &symbols,
            scope: &profile.scope,
            breakpoints: &mut breakpoints,
            goal,
            stops_at_faults: self.breaks.on_fault,
            shown_fault: self.code.shown_fault.filter(|&clock| clock == self.console().now()),
            searches_before: None,
            trail: Trail::starting_at(self.session.player()),
        };
        let is_replay = self.is_in_past();
        let outcome = self.run(None, Some(&mut lookout));
        let Trail { found, logged, .. } = lookout.trail;
        self.keep_logged(logged, is_replay);
        self.code.breakpoints = breakpoints;
        match (found, outcome) {
            (Some(find), _) => Some(self.stop_at(find)),
            (_, Outcome::Halted(reason)) => Some(Break::Stop(reason)),
            _ => None,
        }
    }

    fn stop_at(&mut self, find: Find) -> Break {
        if find.clock != self.console().now() {
            self.seek(find.moment);
        }
        self.code.shown_fault = matches!(find.reason, Break::Fault(..)).then_some(find.clock);
        self.code.viewpoint = find.viewpoint.map(|viewpoint| (find.clock, viewpoint));
        find.reason
    }

    fn search_earlier(&mut self, journey: &mut Journey) -> Option<Break> {
        let (origin, end) = (self.session.origin(), journey.searched_from);
        let length = journey.frames_searched.clamp(1, LONGEST_STRETCH);
        let first_frame = end.shown_frame().map_or(0, |last| (last + 1).saturating_sub(length));
        let start = Moment::start_of(first_frame).max(origin);
        let Some(mut fork) = self.session.fork(start).filter(|_| start < end) else {
            self.seek(origin);
            self.code.viewpoint = None;
            return Some(Break::StartOfHistory);
        };
        (journey.searched_from, journey.frames_searched) =
            (start, journey.frames_searched + length);
        journey.goal.begin_at(self.symbols(), &fork.player.console, fork.player.tracker.calls());
        let mut lookout = Lookout {
            symbols: self.symbols(),
            scope: &self.profile().scope,
            breakpoints: &mut self.code.breakpoints.clone(),
            goal: Some(&mut journey.goal),
            stops_at_faults: self.breaks.on_fault,
            shown_fault: None,
            searches_before: Some(self.console().now()),
            trail: Trail::starting_at(&fork.player),
        };
        fork.run_to(end, Some(&mut lookout));
        let find = lookout.trail.found?;
        Some(self.stop_at(find))
    }
}
