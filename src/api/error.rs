//! The library's one error.

use crate::symbols::value::Fault;
use std::fmt::Display;
use std::path::Path;

/// What went wrong, in a line or two for the user: the file, the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file that was named does not exist.
    NotFound,
    /// A ROM, a state or another file cannot be read, or is not for this game.
    Format,
    /// A file cannot be written.
    Writing,
    /// An expression is wrong, whatever the game does.
    Expression,
    /// An expression has no value at present, as when it follows a null pointer.
    Unreadable,
    /// Any other argument is wrong.
    Argument,
}

impl Error {
    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, message: format!("{cause:#}") }
    }

    pub(super) fn argument(cause: impl Display) -> Self {
        Self::new(ErrorKind::Argument, cause)
    }

    pub(super) fn writing(cause: impl Display) -> Self {
        Self::new(ErrorKind::Writing, cause)
    }

    pub(super) fn reading<'a>(
        files: impl IntoIterator<Item = &'a Path>,
        cause: impl Display,
    ) -> Self {
        let are_there = files.into_iter().all(Path::exists);
        Self::new(if are_there { ErrorKind::Format } else { ErrorKind::NotFound }, cause)
    }

    pub(super) fn of_expression(cause: anyhow::Error) -> Self {
        let is_fault = cause.is::<Fault>();
        Self::new(if is_fault { ErrorKind::Unreadable } else { ErrorKind::Expression }, cause)
    }

    pub(super) fn in_expression(text: &str, cause: impl Into<anyhow::Error>) -> Self {
        Self::of_expression(cause.into().context(format!("`{text}`")))
    }
}
