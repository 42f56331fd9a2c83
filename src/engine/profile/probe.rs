//! Probes catch what is gone by the frame's end. Whoever watches execution fires them.

use crate::console::address::Address;
use crate::symbols::expression::template::Template;
use crate::symbols::expression::{Expression, Scope};
use crate::symbols::machine::Machine;
use crate::symbols::value::{Reader, Scalar};
use std::collections::HashMap;
use std::sync::Arc;

/// Rows that are recorded past this many, in one table and one frame, are to be dropped.
pub(crate) const MOST_RECORDED_ROWS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ProbeTiming {
    /// The instruction at the address is about to run.
    Reaching,
    /// A call of the function at the address has returned, and the caller's next instruction is
    /// about to run. After a tail call, that is when the function jumped to returns.
    Returning,
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) address: Address,
    pub(crate) timing: ProbeTiming,
    /// The same for all the places in a list.
    pub(super) actions: Arc<Actions>,
}

#[derive(Debug, Default)]
pub(super) struct Actions {
    pub(super) condition: Option<Expression>,
    /// A per-frame table's number, and what goes in each of its columns.
    pub(super) record: Option<(usize, Vec<Option<Expression>>)>,
    pub(super) phase: Option<Template>,
    pub(super) warning: Option<Template>,
    pub(super) stop: Option<Template>,
    /// The text that tells which script a shared function runs for, and the sharers' numbers by it.
    pub(super) sharers: Option<(Template, HashMap<String, u16>)>,
}

/// What a probe asks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Firing {
    /// A row for the per-frame table of that number, for `Machine::recorded` to give back.
    pub(crate) row: Option<(usize, Vec<Scalar>)>,
    /// The name of the call that is being entered, is returning, or holds the label.
    pub(crate) phase: Option<String>,
    pub(crate) sharer: Option<u16>,
    pub(crate) warning: Option<String>,
    /// Stop the game, and show this with the call stack.
    pub(crate) stop: Option<String>,
}

impl Probe {
    /// `None` if the probe's condition is false, or cannot be read. `scope` is the profile's.
    pub(crate) fn fire(&self, scope: &Scope, machine: &dyn Machine) -> Option<Firing> {
        let actions = &*self.actions;
        let reader = &Reader::new(&scope.types, machine);
        if actions.condition.as_ref().is_some_and(|condition| {
            !condition.scalar_with(reader, None).is_ok_and(|it| it.is_true())
        }) {
            return None;
        }
        let cell = |column: &Option<Expression>| match column {
            Some(column) => column
                .scalar_with(reader, None)
                .unwrap_or_else(|fault| Scalar::Text(format!("<{fault}>").into())),
            None => Scalar::Text("".into()),
        };
        let text =
            |template: &Option<Template>| Some(template.as_ref()?.render(scope, machine, None));
        Some(Firing {
            row: actions
                .record
                .as_ref()
                .map(|(table, columns)| (*table, columns.iter().map(cell).collect())),
            phase: text(&actions.phase),
            sharer: actions.sharers.as_ref().and_then(|(running, numbers)| {
                numbers.get(&running.render(scope, machine, None)).copied()
            }),
            warning: text(&actions.warning),
            stop: text(&actions.stop),
        })
    }
}
