//! Questions about the whole play so far: who wrote a value, what the game logged, and what would go
//! wrong on a console.

use super::{Emulator, Error, Value};
use crate::debug::check;
use crate::debug::tracker::record::NoteKind;
use crate::engine::stack::StackEntry;
use crate::inspector::following::Following;
use crate::inspector::why::{self, Answer};
use crate::inspector::{Cpu, checks};
use serde::Serialize;

/// A function, and how far it had got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// Its address in hex, where it has no name.
    pub function: String,
    /// The instruction's address.
    pub pc: u32,
    /// The source file, which only a build with `-g` gives.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}

fn calls_of(stack: &[StackEntry]) -> Vec<Call> {
    let call = |entry: &StackEntry| Call {
        function: entry.function.to_string(),
        pc: entry.pc.get(),
        file: entry.file.clone(),
        line: entry.line,
    };
    stack.iter().map(call).collect()
}

/// The write that gave something its value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Write {
    /// Counted from 0.
    pub frame: u64,
    /// Counted from the top of the picture.
    pub scanline: u16,
    /// `cpu`, `interrupt`, `z80`, `dma`, or `debugger` for a change of your own.
    pub by: &'static str,
    /// `m68000` or `z80`.
    pub cpu: &'static str,
    /// The address of that processor's instruction.
    pub pc: u32,
    /// The function that made it, or the script that called that.
    pub function: Option<String>,
    /// The source file, which only a build with `-g` gives.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// The value before. Of a struct or an array, it is bytes in hex.
    pub old: Value,
    /// The value after, which a DMA fill leaves unknown.
    pub new: Option<Value>,
    /// Innermost first.
    pub stack: Vec<Call>,
    /// All this as `megascope why` prints it, with the values that the new one came from.
    pub explanation: String,
}

impl Write {
    fn of(write: &why::Write, explanation: String) -> Self {
        Self {
            frame: write.frame,
            scanline: write.scanline,
            by: write.by,
            cpu: if write.cpu == Cpu::Z80 { "z80" } else { "m68000" },
            pc: write.pc.get(),
            function: write.function.as_deref().map(Into::into),
            file: write.file.clone(),
            line: write.line,
            old: Value::of(&write.old),
            new: write.new.as_ref().map(Value::of),
            stack: calls_of(&write.stack),
            explanation,
        }
    }
}

/// What made a pixel.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PixelAnswer {
    /// The hardware sprite that it belongs to, if any.
    pub sprite: Option<usize>,
    /// Its tile, unless it is the backdrop.
    pub tile: Option<u16>,
    /// From 0 to 63: sixteen to a palette.
    pub palette_entry: u8,
    /// The bytes of video memory that decided it.
    pub parts: Vec<PixelPart>,
    /// All this as `megascope why --pixel` prints it.
    pub explanation: String,
}

/// Some bytes behind a pixel.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PixelPart {
    /// What they are, in words.
    pub what: &'static str,
    /// Where they are, in words.
    pub location: String,
    /// The last write to them.
    pub write: Option<Write>,
}

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It breaks on a console.
    Error,
    /// It may.
    Warning,
    /// It is advice.
    Note,
}

/// A rule of `megascope check` that the game broke, and where it first did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name, such as `null-read`.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What happened, and the cure.
    pub message: String,
    /// How often it happened.
    pub count: u64,
    /// Counted from 0.
    pub frame: u64,
    /// The function to blame.
    pub function: Option<String>,
    /// Its source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// Innermost first. It is empty for a fault of the ROM's header.
    pub stack: Vec<Call>,
}

impl Finding {
    fn of(finding: checks::Finding) -> Self {
        Self {
            rule: finding.rule.name(),
            severity: match finding.severity {
                check::Severity::Error => Severity::Error,
                check::Severity::Warning => Severity::Warning,
                check::Severity::Note => Severity::Note,
            },
            function: finding.function.as_deref().map(Into::into),
            stack: calls_of(&finding.stack),
            message: finding.message,
            count: finding.count,
            frame: finding.frame,
            file: finding.file,
            line: finding.line,
        }
    }
}

impl Emulator {
    /// The last write to a variable, an address or a sound register, or `None` if the play has none.
    /// This and the other questions about the past turn tracking on, and keep up to 192 MiB of history.
    pub fn why(&self, expression: &str) -> Result<Option<Write>, Error> {
        self.last_write(expression, false)
    }

    /// As [`Self::why`] for work RAM, but it passes over writes that stored the same value again.
    pub fn why_changed(&self, expression: &str) -> Result<Option<Write>, Error> {
        self.last_write(expression, true)
    }

    fn last_write(&self, text: &str, wants_change: bool) -> Result<Option<Write>, Error> {
        let check = self.inspector.borrow().why().check_question(text, wants_change);
        check.map_err(Error::of_expression)?;
        let answer = self.followed(Following::History).why().ask(text, wants_change);
        Ok(match answer.map_err(Error::of_expression)? {
            Answer::Found(found) => Some(Write::of(&found.write, format!("{text}: {found}"))),
            Answer::NotFound { .. } => None,
        })
    }

    /// The writes behind a pixel of the last picture.
    pub fn why_pixel(&self, x: usize, y: usize) -> Result<PixelAnswer, Error> {
        let report =
            self.followed(Following::History).why().pixel(x, y).map_err(Error::argument)?;
        let part = |part: &why::PixelPart| PixelPart {
            what: part.what,
            location: part.location.clone(),
            write: part.write.as_ref().map(|write| Write::of(write, write.to_string())),
        };
        Ok(PixelAnswer {
            sprite: report.sprite,
            tile: report.tile,
            palette_entry: report.palette_entry,
            parts: report.parts.iter().map(part).collect(),
            explanation: report.to_string(),
        })
    }

    /// The lines that the game has sent to its KDebug log, up to the first 5,000.
    pub fn log(&self) -> Vec<String> {
        let inspector = self.followed(Following::History);
        let lines = inspector.reports.new_notes().iter().filter(|note| note.kind == NoteKind::Log);
        lines.map(|note| note.text.clone()).collect()
    }

    /// What `megascope check` finds in the play so far, the worst first. From here on the game runs
    /// under the checker.
    pub fn findings(&self) -> Vec<Finding> {
        let inspector = self.followed(Following::Rules);
        let found = inspector.checks.findings_with_tmss_trial(&inspector.play, &[]);
        found.expect("only a battery save's file can fail").into_iter().map(Finding::of).collect()
    }
}
