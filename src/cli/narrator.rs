//! What is said on standard error while a game runs.

use super::progress::Progress;
use crate::debug::player::Outcome;
use crate::debug::tracker::record::NoteKind;
use crate::inspector::Inspector;
use crate::quitting;
use crate::terminal::{tell, warn};
use anyhow::Result;
use std::collections::HashSet;
use std::fmt::Display;

const MOST_WARNINGS: usize = 100;

/// Ends a command's run: gives the warnings that are left, and writes the battery save.
pub(super) fn conclude(inspector: &mut Inspector) -> Result<()> {
    if !quitting::is_asked() {
        inspector.play.missed_presses().iter().for_each(warn);
    }
    conclude_early(inspector)
}

/// As [`conclude`], for a run that ended before its last frame, with presses still to come.
pub(super) fn conclude_early(inspector: &mut Inspector) -> Result<()> {
    inspector.play.take_messages().iter().for_each(warn);
    inspector.play.flush_battery()
}

/// Runs frames, and passes on the game's log, each warning once, stops and a crash.
pub(super) struct Narrator {
    pub progress: Progress,
    warned: HashSet<String>,
    has_crashed: bool,
    /// How many of this frame's notes have been passed on.
    told: usize,
    prefix: String,
}

impl Narrator {
    /// For a run from the inspector's present to the end of that frame.
    pub fn new(inspector: &Inspector, last_frame: u64) -> Self {
        let frames = last_frame.saturating_add(1).saturating_sub(inspector.play.moment().frame);
        Self {
            progress: Progress::new(frames, "frames"),
            warned: HashSet::new(),
            has_crashed: false,
            told: 0,
            prefix: String::new(),
        }
    }

    /// For one of several games that run side by side, under one progress bar.
    pub fn naming_its_game(inspector: &Inspector, progress: Progress) -> Self {
        let prefix = format!("{}: ", inspector.game().name());
        Self { progress, prefix, ..Self::new(inspector, 0) }
    }

    pub fn run_frame(&mut self, inspector: &mut Inspector) {
        while inspector.run(None, None) != Outcome::FrameEnded {
            self.tell_notes(inspector, true);
        }
        self.frame_ended(inspector);
    }

    fn tell_notes(&mut self, inspector: &Inspector, has_stopped: bool) {
        for note in &inspector.play.notes()[self.told..] {
            if note.kind == NoteKind::Log || self.is_news(&note.text) {
                self.tell(note);
                if note.kind == NoteKind::Stop && has_stopped {
                    let stack = inspector.stack().entries();
                    stack.iter().for_each(|entry| self.tell(format_args!("  in {entry}")));
                }
            }
        }
        self.told = inspector.play.notes().len();
    }

    /// For a frame that the caller has run.
    pub fn frame_ended(&mut self, inspector: &mut Inspector) {
        let frame = inspector.play.shown_frame().unwrap_or(0);
        self.tell_notes(inspector, false);
        self.told = 0;
        inspector
            .play
            .take_messages()
            .iter()
            .for_each(|message| self.tell(format_args!("warning: {message}")));
        let crash = inspector.console().crash();
        if let Some(crash) = crash.filter(|_| !self.has_crashed) {
            self.tell(format_args!(
                "frame {frame}: crash: {crash}; --tolerant runs on, as some emulators do"
            ));
        }
        self.has_crashed = crash.is_some();
        self.progress.advance();
    }

    /// Runs until that frame has ended.
    pub fn run_through(&mut self, inspector: &mut Inspector, frame: u64) {
        while inspector.play.moment().frame <= frame {
            self.run_frame(inspector);
        }
    }

    fn tell(&self, message: impl Display) {
        self.progress.around(|| tell(format_args!("{}{message}", self.prefix)));
    }

    fn is_news(&mut self, text: &str) -> bool {
        self.warned.len() < MOST_WARNINGS && self.warned.insert(text.to_owned())
    }
}
