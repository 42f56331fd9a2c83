//! Breakpoints that write a line and let the game go on.

use crate::console::Console;
use crate::debug::tracker::record::{Note, NoteKind};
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

pub(in crate::inspector) fn compile(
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

pub(in crate::inspector) fn add_line(
    notes: &mut Vec<Note>,
    console: &Console,
    line: impl FnOnce() -> String,
) {
    let text = match notes.len() {
        ..MOST_LINES_IN_A_RUN => line(),
        MOST_LINES_IN_A_RUN => "the log points' other lines of this frame are left out".into(),
        _ => return,
    };
    notes.push(Note {
        kind: NoteKind::Log,
        frame: console.frame(),
        scanline: console.scanline(),
        text,
    });
}
