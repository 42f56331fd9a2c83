//! Standard output and standard error. A game's texts, its symbols and a test's name may hold
//! control characters, which a terminal would obey, so all that is printed has them spelt out.

use std::fmt::Display;
use std::io::{self, StdoutLock, Write};

pub(crate) fn output() -> Inert<StdoutLock<'static>> {
    Inert(io::stdout().lock())
}

/// Writes a line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn tell(message: impl Display) {
    let _ = Inert(io::stderr()).write_all(format!("{message}\n").as_bytes());
}

pub(crate) fn warn(warning: impl Display) {
    tell(format_args!("warning: {warning:#}"));
}

/// A command that the user can paste into a shell.
pub(crate) fn command_of(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// For a POSIX shell, or on Windows for PowerShell.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./@+:".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}

/// For output whose reader may leave early, where the verdict must outlive that.
pub(crate) fn unless_pipe_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

pub(crate) fn is_closed_pipe(error: &io::Error) -> bool {
    /// Windows has a third code for it, which the standard library leaves unnamed.
    const PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED)
}

/// Lets tabs and line ends through, and writes any other control character as `\u001b`. That is
/// JSON's spelling, so JSON keeps its value. Each write must end on a whole character.
pub(crate) struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        let mut written = 0;
        for (at, control) in text.char_indices().filter(|(_, letter)| letter.is_control()) {
            if !matches!(control, '\t' | '\n') && !text[at..].starts_with("\r\n") {
                write!(self.0, "{}\\u{:04x}", &text[written..at], u32::from(control))?;
                written = at + control.len_utf8();
            }
        }
        self.0.write_all(&text.as_bytes()[written..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
