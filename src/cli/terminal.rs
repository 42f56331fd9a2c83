//! What is said on standard error while a game runs.

use super::progress::Progress;
use crate::debug::player::Outcome;
use crate::debug::tracker::record::NoteKind;
use crate::engine::{Game, Inspector};
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};

const MOST_WARNINGS: usize = 100;

/// Unlike `eprintln!`, it survives a closed pipe.
pub(super) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub(super) fn tell_warnings(game: &Game) {
    game.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

/// For output whose reader may leave early, where the verdict must outlive that.
pub(super) fn unless_pipe_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

pub(super) fn is_closed_pipe(error: &io::Error) -> bool {
    /// Windows has a third code for it, which the standard library leaves unnamed.
    const PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED)
}

/// Runs frames, and passes on the game's log, each warning once, stops and a crash.
pub(super) struct Narrator {
    pub progress: Progress,
    warned: HashSet<String>,
    has_crashed: bool,
}

impl Narrator {
    /// For a run from the inspector's present to the end of that frame.
    pub fn new(inspector: &Inspector, last_frame: u64) -> Self {
        let frames = last_frame.saturating_add(1).saturating_sub(inspector.moment().frame);
        Self {
            progress: Progress::new(frames, "frames"),
            warned: HashSet::new(),
            has_crashed: false,
        }
    }

    pub fn run_frame(&mut self, inspector: &mut Inspector) {
        let (frame, mut told) = (inspector.moment().frame, 0);
        loop {
            let outcome = inspector.run(None, None);
            for note in &inspector.notes()[told..] {
                if note.kind == NoteKind::Log || self.is_news(&note.text) {
                    self.tell(note);
                    if note.kind == NoteKind::Stop && outcome != Outcome::FrameEnded {
                        inspector
                            .call_stack()
                            .iter()
                            .for_each(|entry| self.tell(format_args!("  in {entry}")));
                    }
                }
            }
            told = inspector.notes().len();
            if outcome == Outcome::FrameEnded {
                break;
            }
        }
        inspector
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
        while inspector.moment().frame <= frame {
            self.run_frame(inspector);
        }
    }

    fn tell(&self, message: impl Display) {
        self.progress.around(|| tell(message));
    }

    fn is_news(&mut self, text: &str) -> bool {
        self.warned.len() < MOST_WARNINGS && self.warned.insert(text.to_owned())
    }
}
