//! Completing a name for each sort of text that a view takes, with the locals that it can name.

use super::breakpoints::SetBreakpoint;
use super::m68k::StackView;
use crate::symbols::expression::completion::{Completion, Nearby};
use crate::symbols::locals::Local;

const WATCHPOINT_WORDS: [&str; 3] = ["read", "write", "access"];

/// What is being typed.
#[derive(Clone, Copy, Default)]
pub(crate) enum Subject<'a> {
    #[default]
    Expression,
    /// An expression about a row of the table of this name.
    RowOf(&'a str),
    /// An expression in one of [`StackView::frames`].
    InCall(usize),
    ConditionOf(&'a SetBreakpoint),
    /// What [`Trigger::parse`](super::breakpoints::Trigger::parse) reads.
    Trigger,
    Function,
}

/// `cursor` counts bytes.
pub(crate) fn complete(
    text: &str,
    cursor: usize,
    subject: Subject,
    stack: &StackView,
) -> Completion {
    let first_word = text.trim_start().split_once(char::is_whitespace).map(|words| words.0);
    let subject = match (subject, first_word) {
        (Subject::Trigger, Some(word)) if WATCHPOINT_WORDS.contains(&word) => Subject::InCall(0),
        (Subject::Trigger | Subject::Function, _) if text.contains(['.', ':']) => {
            return Completion::default();
        }
        (Subject::Trigger, Some(_)) => return Completion::default(),
        (Subject::Trigger, None) => Subject::Function,
        (other, _) => other,
    };
    let nearby = Nearby {
        table: if let Subject::RowOf(table) = subject { Some(table) } else { None },
        locals: &locals_for(subject, stack),
        wants_function: matches!(subject, Subject::Function),
    };
    stack.play.profile().scope.complete(text, cursor, nearby)
}

fn locals_for(subject: Subject, stack: &StackView) -> Vec<Local> {
    match subject {
        Subject::InCall(level) => stack.locals_of(level),
        Subject::ConditionOf(breakpoint) => breakpoint.locals(stack.play),
        _ => Vec::new(),
    }
}
