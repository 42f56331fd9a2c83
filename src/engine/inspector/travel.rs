//! Moving through time, and looking at other frames without moving.

use super::Inspector;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Flow, Step};
use crate::debug::Moment;
use crate::debug::player::{Outcome, Player, Watcher};
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::engine::probes::ProfileProbes;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::symbols::expression::Expression;
use anyhow::anyhow;
use std::ops::Range;
use std::sync::Arc;

/// A step gives up after this many frames without an instruction, a line or a phase to stop at.
const MOST_FRAMES_IN_A_STEP: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stride {
    Frame,
    /// To the start of a top-level phase.
    Phase,
    Scanline,
    /// Into calls too. Without line numbers it is an instruction.
    SourceLine,
    Instruction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Back,
    Forward,
}

/// Finds the moments at which a scanline, a source line or an instruction begins.
struct Boundaries {
    stride: Stride,
    symbols: Arc<Symbols>,
    scanline: u16,
    source_line: Option<SourceLine>,
    found: Vec<Moment>,
    stops_at_first: bool,
}

impl Boundaries {
    fn new(
        stride: Stride,
        symbols: &Arc<Symbols>,
        console: &Console,
        stops_at_first: bool,
    ) -> Self {
        Self {
            stride: if stride == Stride::SourceLine && symbols.lines.rows().is_empty() {
                Stride::Instruction
            } else {
                stride
            },
            symbols: symbols.clone(),
            scanline: console.scanline(),
            source_line: symbols.lines.at(Address::new(console.registers().pc())),
            found: Vec::new(),
            stops_at_first,
        }
    }
}

impl Watcher for Boundaries {
    fn stepped(&mut self, step: Step, _: Events, console: &Console, _: &[Call]) -> Flow {
        let is_boundary = match self.stride {
            Stride::Scanline => {
                std::mem::replace(&mut self.scanline, console.scanline()) != self.scanline
            }
            Stride::SourceLine => {
                let line = self.symbols.lines.at(Address::new(console.registers().pc()));
                line.is_some() && std::mem::replace(&mut self.source_line, line) != line
            }
            _ => matches!(step, Step::Instruction { .. } | Step::Interrupt { .. }),
        };
        if is_boundary {
            self.found.push(Moment { frame: console.frame(), clock: console.now() });
        }
        if is_boundary && self.stops_at_first { Flow::Stop } else { Flow::Continue }
    }
}

impl Inspector {
    pub fn moment(&self) -> Moment {
        self.session.moment()
    }

    /// The finished frames that can be shown.
    pub fn frames(&self) -> Range<u64> {
        self.session.origin().frame..self.session.head().frame
    }

    /// Running on replays what happened, until something is changed or a button is pressed.
    pub fn is_in_past(&self) -> bool {
        self.session.is_in_past()
    }

    /// `None` if no history is kept.
    pub fn history_bytes(&self) -> Option<usize> {
        self.session.history_bytes()
    }

    /// Goes as near to a moment as history reaches.
    pub fn seek(&mut self, moment: Moment) {
        self.session.seek(moment);
    }

    /// Goes to a frame's end.
    pub fn seek_frame(&mut self, frame: u64) {
        self.seek(Moment::end_of(frame));
    }

    /// Stepping forward runs the game once it has passed the end of history.
    pub fn step(&mut self, stride: Stride, direction: Direction) {
        let now = self.moment();
        match (stride, direction) {
            (Stride::Frame, Direction::Forward) => self.finish_frame(),
            (Stride::Frame, Direction::Back) => {
                self.seek(Moment::start_of(now.shown_frame().unwrap_or(0)))
            }
            (Stride::Phase, Direction::Forward) => self.step_to_next_phase(),
            (_, Direction::Forward) => {
                let mut boundaries =
                    Boundaries::new(stride, &self.game.symbols, self.console(), true);
                let limit = Moment::start_of(now.frame + MOST_FRAMES_IN_A_STEP);
                while !matches!(
                    self.run(Some(limit), Some(&mut boundaries)),
                    Outcome::WatcherStopped | Outcome::Arrived
                ) {}
            }
            (_, Direction::Back) => {
                let earliest = now
                    .frame
                    .saturating_sub(MOST_FRAMES_IN_A_STEP)
                    .max(self.session.origin().frame);
                let mut frames = (earliest..=now.frame).rev();
                let found = frames.find_map(|frame| self.last_boundary(stride, frame));
                self.seek(found.unwrap_or(Moment::start_of(earliest)));
            }
        }
    }

    fn phase_starts(&self, player: &Player<ProfileProbes>) -> Vec<Moment> {
        let record = player.record();
        let started = self.phases_of(&record).into_iter().filter(|phase| !phase.continued);
        // An interrupt's phase starts within the step that takes it, at whose end a seek arrives.
        let clock =
            |tick: u32| -> MasterClock { record.start + u64::from(tick) + u64::from(tick == 0) };
        started
            .map(|phase| Moment { frame: record.frame, clock: clock(phase.ticks.start) })
            .collect()
    }

    fn step_to_next_phase(&mut self) {
        let now = Moment { frame: self.moment().frame, clock: self.console().now() };
        for _ in 0..MOST_FRAMES_IN_A_STEP {
            self.finish_frame();
            if let Some(next) =
                self.phase_starts(self.session.player()).into_iter().find(|&start| start > now)
            {
                return self.seek(next);
            }
        }
    }

    /// The last one in a frame that comes before the present.
    fn last_boundary(&self, stride: Stride, frame: u64) -> Option<Moment> {
        let (now, mut fork) = (self.moment(), self.session.fork(Moment::start_of(frame))?);
        let fine = if stride == Stride::Phase { Stride::Instruction } else { stride };
        let mut boundaries = Boundaries::new(fine, &self.game.symbols, &fork.player.console, false);
        fork.run_to(now.min(Moment::end_of(frame)), Some(&mut boundaries));
        let mut earlier = boundaries.found;
        earlier.retain(|moment| moment.clock < self.console().now());
        let last = earlier.last().copied()?;
        match stride {
            Stride::Phase => {
                self.phase_starts(&fork.player).into_iter().rfind(|&start| start <= last)
            }
            _ => Some(last),
        }
    }

    /// Replays those of some frames that history holds, and shows `look` the end of each.
    pub(super) fn replay(
        &self,
        frames: Range<u64>,
        mut look: impl FnMut(u64, &Player<ProfileProbes>),
    ) {
        let frames = frames.start.max(self.frames().start)..frames.end.min(self.frames().end);
        if !frames.is_empty()
            && let Some(mut fork) = self.session.fork(Moment::start_of(frames.start))
        {
            for frame in frames {
                fork.run_to(Moment::end_of(frame), None);
                look(frame, &fork.player);
            }
        }
    }

    pub(in crate::engine) fn not_in_history(&self, frame: u64) -> anyhow::Error {
        let Range { start, end } = self.frames();
        anyhow!(
            "frame {frame} is not in history; name one from {start} to {}",
            end.saturating_sub(1)
        )
    }

    /// A value at the end of each frame, or `None` where it could not be read. It replays them.
    pub fn series(&self, expression: &Expression, frames: Range<u64>) -> Vec<(u64, Option<f64>)> {
        let mut points = Vec::new();
        self.replay(frames, |frame, player| {
            points.push((frame, expression.scalar(&player.view()).ok().map(|value| value.real())));
        });
        points
    }
}
