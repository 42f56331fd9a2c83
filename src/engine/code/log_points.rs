//! Breakpoints that write a line and let the game go on.

use crate::console::Console;
use crate::debug::tracker::record::{Note, NoteKind};
use crate::engine::Inspector;
use crate::symbols::expression::template::Template;
use crate::symbols::expression::{CompileError, Scope, Wanted};
use crate::symbols::locals::Local;

/// A run is a frame at most.
const MOST_LINES_IN_A_RUN: usize = 1000;

/// What the log points wrote in one run.
#[derive(Default)]
pub(crate) struct Logged {
    /// Counts the runs in which they wrote anything.
    pub run: u64,
    pub notes: Vec<Note>,
}

pub(super) fn compile(
    text: &str,
    scope: &Scope,
    locals: &[Local],
) -> Result<Template, CompileError> {
    Template::compile_with(text, false, |source| {
        // A `char*` reads best as its text, and a struct is no scalar.
        let compile = |wanted| scope.compile_among(locals, source, wanted);
        compile(Wanted::Scalar).or_else(|_| compile(Wanted::Anything))
    })
}

pub(super) fn add_line(notes: &mut Vec<Note>, console: &Console, line: impl FnOnce() -> String) {
    let text = match notes.len() {
        ..MOST_LINES_IN_A_RUN => line(),
        MOST_LINES_IN_A_RUN => "the log points' other lines of this frame are left out".into(),
        _ => return,
    };
    let (frame, scanline) = (console.frame(), console.scanline());
    notes.push(Note { kind: NoteKind::Log, frame, scanline, text });
}

impl Inspector {
    pub fn last_logged(&self) -> &Logged {
        &self.code.logged
    }

    /// What a replay logs is in the game's log already.
    pub(super) fn keep_logged(&mut self, notes: Vec<Note>, is_replay: bool) {
        if notes.is_empty() {
            return;
        } else if !is_replay {
            self.add_new_notes(&notes);
        }
        self.code.logged = Logged { run: self.code.logged.run + 1, notes };
    }
}
