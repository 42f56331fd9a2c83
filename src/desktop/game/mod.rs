//! The game in the window: its inspector, whether it is running, and the files that it came from.

mod clipping;
mod discovering;
mod exploring;
mod inputs;
mod opening;
mod outputs;
mod serving;
mod undo;

pub(super) use clipping::ClipOrder;
pub(crate) use opening::ChooseModel;
pub(super) use serving::Serving;
pub(crate) use serving::SharedServer;

use super::WriteLast;
use super::file_watch::FileWatch;
use super::notices::Notices;
use crate::console::Console;
use crate::console::ports::Controls;
use crate::debug::Moment;
use crate::debug::tracker::record::Note;
use crate::files::PatchChoice;
use crate::inspector::recorder::Recorder;
use crate::inspector::reload::{GameSource, Replay};
use crate::inspector::stepping::{Direction, Motion, Stepper};
use crate::inspector::why::Write;
use crate::inspector::{Break, Inspector};
use crate::terminal;
use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

const MOST_NOTES: usize = 5000;

pub(super) struct RunningGame {
    inspector: Inspector,
    source: GameSource,
    pub is_paused: bool,
    /// A frame to reach as quickly as possible.
    pub hurries_to: Option<u64>,
    /// Why the game last stopped by itself, and where.
    pub last_break: Option<(Moment, String)>,
    /// A breakpoint, a fault or a step by event stopped it, and its code has yet to be shown.
    pub has_stopped_in_code: bool,
    pub profile_error: Option<String>,
    /// The log lines and warnings so far, oldest first.
    pub notes: VecDeque<Note>,
    pub build_watch: FileWatch,
    pub serving: Option<Serving>,
    pub recorder: Option<Recorder>,
    pub write_last: Option<WriteLast>,
    pub clips: clipping::Clips,
    pub discoveries: discovering::Discoveries,
    pub explorations: exploring::Explorations,
    undoable: undo::Undoable,
    profile_watch: FileWatch,
    /// The inputs that are being replayed, in case another build comes before they end.
    replayed: Option<Replay>,
    /// The frame that was on show before the reload, to go back to once they have.
    returns_to: Option<u64>,
    loads: u64,
    next_noted_frame: u64,
    has_rewound: bool,
    revision: u64,
    history: u64,
}

impl RunningGame {
    pub fn new(inspector: Inspector, mut source: GameSource) -> Self {
        // A reload keeps the patch or its absence, whatever has since been put beside the ROM.
        source.files.patch =
            inspector.game().patch.clone().map_or(PatchChoice::None, PatchChoice::File);
        let mut built = inspector.game().files();
        built.retain(|file| !file.to_string_lossy().ends_with(".toml"));
        Self {
            build_watch: FileWatch::new(built),
            profile_watch: FileWatch::new(inspector.game().profile_path()),
            inspector,
            source,
            is_paused: false,
            hurries_to: None,
            last_break: None,
            has_stopped_in_code: false,
            profile_error: None,
            notes: VecDeque::new(),
            serving: None,
            recorder: None,
            write_last: None,
            clips: clipping::Clips::default(),
            discoveries: discovering::Discoveries::default(),
            explorations: exploring::Explorations::default(),
            undoable: undo::Undoable::default(),
            replayed: None,
            returns_to: None,
            loads: 1,
            next_noted_frame: 0,
            has_rewound: false,
            revision: 1,
            history: 1,
        }
    }

    pub fn into_inspector(self) -> Inspector {
        self.inspector
    }

    /// `None` for the built-in game.
    pub fn path(&self) -> Option<&Path> {
        self.inspector.game().path.as_deref()
    }

    pub fn inspector(&self) -> &Inspector {
        &self.inspector
    }

    /// For what leaves the game's state and its past alone.
    pub fn inspector_for_settings(&mut self) -> &mut Inspector {
        &mut self.inspector
    }

    /// For what changes the game, and so ends the future that it had.
    pub fn inspector_for_edits(&mut self) -> &mut Inspector {
        self.revision += 1;
        self.history += 1;
        &mut self.inspector
    }

    /// Counts up whenever there is something new to show.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Counts up whenever what was learnt about some frame may no longer hold.
    pub fn history(&self) -> u64 {
        self.history
    }

    /// Counts up whenever a game or a build is opened.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    pub fn console(&self) -> &Console {
        self.inspector.console()
    }

    /// Only then may panels take the time to replay.
    pub fn is_at_rest(&self) -> bool {
        self.is_paused && self.hurries_to.is_none()
    }

    pub fn frame(&self) -> u64 {
        self.inspector.play.shown_frame().unwrap_or_default()
    }

    pub fn position(&self) -> String {
        match self.inspector.play.moment().is_between_frames() {
            true => format!("frame {}", self.frame()),
            false => format!("frame {}, line {}", self.frame(), self.console().scanline()),
        }
    }

    pub fn play_frame(&mut self, controls: Controls, notices: &mut Notices) {
        // A player who rewinds wants another try, and not to see the same mistake again.
        if std::mem::take(&mut self.has_rewound) {
            self.inspector_for_edits().travel().take_over();
        }
        self.run(controls, notices, |game| {
            let stop = game.inspector.run_frame();
            game.tell_server(stop.clone());
            if let Some(reason) = stop {
                game.stop_for(reason);
            }
        });
    }

    fn stop_for(&mut self, reason: Break) {
        self.is_paused = true;
        self.has_stopped_in_code = matches!(reason, Break::Breakpoint { .. } | Break::Fault(..));
        let is_news = !matches!(reason, Break::Stepped);
        self.last_break = is_news.then(|| (self.inspector.play.moment(), reason.to_string()));
    }

    /// Whether the game stands where something other than a step has stopped it.
    pub fn is_at_break(&self) -> bool {
        self.last_break.as_ref().is_some_and(|(moment, _)| *moment == self.inspector.play.moment())
    }

    /// Does a short part of a step through code, and returns whether it has ended.
    pub fn advance_step(&mut self, stepper: &mut Stepper, notices: &mut Notices) -> bool {
        let mut has_ended = false;
        self.run(Default::default(), notices, |game| {
            if let Some(reason) = stepper.advance(game.paused_inspector()) {
                has_ended = true;
                game.stop_for(reason);
            }
        });
        has_ended
    }

    /// Runs towards `hurries_to` until the deadline, past any break but a new build's fault.
    pub fn hurry(&mut self, deadline: Instant, notices: &mut Notices) {
        while let Some(frame) = self.hurries_to.filter(|_| Instant::now() < deadline) {
            match self.inspector.play.moment() < Moment::end_of(frame) {
                true => self.run(Default::default(), notices, Self::hurry_on),
                false => {
                    self.hurries_to = None;
                    if let Some(shown) = self.returns_to.take().filter(|&shown| shown < frame) {
                        self.inspector.travel().seek_frame(shown);
                    }
                }
            }
            self.revision += 1;
        }
    }

    fn hurry_on(&mut self) {
        if self.replayed.is_none() {
            self.inspector.finish_frame();
        } else if let Some(fault @ Break::Fault(..)) = self.inspector.run_frame() {
            self.hurries_to = None;
            self.returns_to = None;
            self.stop_for(fault);
        }
    }

    pub fn step_forward(&mut self, motion: Motion, controls: Controls, notices: &mut Notices) {
        self.run(controls, notices, |game| game.step(motion, Direction::Forward));
    }

    pub fn step_back(&mut self, motion: Motion) {
        self.step(motion, Direction::Back);
    }

    fn step(&mut self, motion: Motion, direction: Direction) {
        let is_by_event = motion == Motion::Event;
        let inspector = self.paused_inspector();
        let reason = Stepper::new(inspector, motion, direction).finish(inspector);
        if is_by_event {
            let has_arrived = reason == Break::Stepped;
            self.stop_for(reason);
            self.has_stopped_in_code |= has_arrived;
        }
    }

    pub fn go_to_frame(&mut self, frame: u64) {
        self.paused_inspector().travel().seek_frame(frame);
    }

    pub fn go_to(&mut self, moment: Moment) {
        self.paused_inspector().travel().seek(moment);
    }

    pub fn go_to_write(&mut self, write: &Write) {
        self.paused_inspector().travel().seek_write(write);
    }

    pub fn rewind(&mut self, frames: u64) {
        let earliest = self.inspector.play.frames().start;
        let frame = self.frame().saturating_sub(frames).max(earliest);
        self.inspector.travel().seek_frame(frame);
        self.has_rewound = !self.is_paused;
        self.revision += 1;
    }

    /// For moving through time, which pauses the game.
    fn paused_inspector(&mut self) -> &mut Inspector {
        self.is_paused = true;
        self.has_rewound = false;
        self.hurries_to = None;
        self.returns_to = None;
        self.revision += 1;
        &mut self.inspector
    }

    fn run(&mut self, controls: Controls, notices: &mut Notices, run: impl FnOnce(&mut Self)) {
        let was_in_past = self.inspector.play.is_in_past();
        self.inspector.set_controls(controls);
        self.keep_dropped_future();
        let is_live = !self.inspector.play.is_in_past();
        self.history += u64::from(was_in_past && is_live);
        let frame = self.console().frame();
        if is_live && frame < self.next_noted_frame {
            self.notes.retain(|note| note.frame < frame);
        }
        run(self);
        self.revision += 1;
        self.keep_notes();
        self.pass_messages_on(notices);
    }

    fn pass_messages_on(&mut self, notices: &mut Notices) {
        self.inspector.play.take_expression_warnings().iter().for_each(|it| notices.warn(it));
        self.inspector.play.take_messages().iter().for_each(|message| notices.error(message));
    }

    fn keep_notes(&mut self) {
        self.next_noted_frame = self.inspector.play.frames().end;
        for note in self.inspector.reports.take_new_notes() {
            terminal::tell(&note);
            self.notes.push_back(note);
        }
        self.notes.drain(..self.notes.len().saturating_sub(MOST_NOTES));
    }

    /// What must go on even while paused.
    pub fn do_chores(&mut self, now: Instant, notices: &mut Notices) {
        self.inspector.play.poll_battery();
        self.tend_exploration(notices);
        self.tend_clips(notices);
        self.recorder.iter_mut().for_each(|recorder| recorder.keep_up(&self.inspector, now));
        self.pass_messages_on(notices);
        self.inspector.game().take_unknown_names().iter().for_each(|it| notices.warn(&it.message));
        if self.profile_watch.has_changed(now) {
            self.profile_error =
                self.inspector_for_edits().reload_profile().err().map(|error| error.to_string());
            match &self.profile_error {
                Some(error) => notices.warn(error),
                None => {
                    notices.say("Reloaded the profile");
                    self.inspector.profile().warnings.iter().for_each(|it| notices.warn(it));
                }
            }
        }
    }
}
