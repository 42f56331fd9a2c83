//! Completing a name for each sort of text that a view takes, with the locals that it can name.

use super::{SetBreakpoint, Viewpoint};
use crate::engine::Inspector;
use crate::symbols::expression::completion::{Completion, Nearby};
use crate::symbols::locals::{CallRegisters, Local};

const WATCHPOINT_WORDS: [&str; 3] = ["read", "write", "access"];

/// What is being typed.
#[derive(Clone, Copy, Default)]
pub(crate) enum Subject<'a> {
    #[default]
    Expression,
    /// An expression about a row of the table of this name.
    RowOf(&'a str),
    /// An expression in one of [`Inspector::stack_frames`].
    InCall(usize),
    ConditionOf(&'a SetBreakpoint),
    /// What [`Inspector::parse_trigger`] reads.
    Trigger,
    Function,
}

impl Inspector {
    /// `cursor` counts bytes.
    pub fn complete(&self, text: &str, cursor: usize, subject: Subject) -> Completion {
        let first_word = text.trim_start().split_once(char::is_whitespace).map(|words| words.0);
        let subject = match (subject, first_word) {
            (Subject::Trigger, Some(word)) if WATCHPOINT_WORDS.contains(&word) => {
                Subject::InCall(0)
            }
            (Subject::Trigger | Subject::Function, _) if text.contains(['.', ':']) => {
                return Completion::default();
            }
            (Subject::Trigger, Some(_)) => return Completion::default(),
            (Subject::Trigger, None) => Subject::Function,
            (other, _) => other,
        };
        let nearby = Nearby {
            table: if let Subject::RowOf(table) = subject { Some(table) } else { None },
            locals: &self.locals_for(subject),
            wants_function: matches!(subject, Subject::Function),
        };
        self.profile().scope.complete(text, cursor, nearby)
    }

    fn locals_for(&self, subject: Subject) -> Vec<Local> {
        let (symbols, view) = (self.symbols(), self.session.player().view());
        let place = match subject {
            Subject::InCall(level) => self.stack_frames().get(level).map(|it| (it.pc, it.inlined)),
            Subject::ConditionOf(set) => (set.addresses.first())
                .map(|&pc| (pc, Viewpoint::at_breakpoint(symbols, pc, set.line).inlined)),
            _ => None,
        };
        place.map_or(Vec::new(), |(pc, inlined)| {
            symbols.locals.at(pc, inlined, &CallRegisters::default(), &view)
        })
    }
}
