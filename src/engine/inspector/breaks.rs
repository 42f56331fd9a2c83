//! Reasons to pause, and those that are looked for at a frame's end.

use super::{FrameSummary, Inspector};
use crate::console::m68k::Vector;
use crate::engine::code::BreakpointId;
use crate::symbols::expression::{Expression, Scope};
use crate::symbols::machine::Machine;
use anyhow::Result;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Break {
    Lag,
    SceneChanged(Option<Arc<str>>),
    /// This condition has become true.
    Condition(String),
    /// The game or its profile asked. This and those below come within a frame.
    Stop(String),
    Breakpoint {
        id: BreakpointId,
        what: String,
    },
    /// The next instruction raises this exception, or without one, crashes the console.
    Fault(String, Option<Vector>),
    Stepped,
    StartOfHistory,
}

impl fmt::Display for Break {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lag => write!(out, "the frame lagged"),
            Self::SceneChanged(scene) => {
                write!(out, "the scene changed to {}", scene.as_deref().unwrap_or("none"))
            }
            Self::Condition(text) => write!(out, "`{text}` became true"),
            Self::Stop(reason) | Self::Breakpoint { what: reason, .. } | Self::Fault(reason, _) => {
                write!(out, "{reason}")
            }
            Self::Stepped => write!(out, "stepped"),
            Self::StartOfHistory => write!(out, "history starts here"),
        }
    }
}

struct Condition {
    text: String,
    /// `None` while the profile lacks something that it names.
    expression: Option<Expression>,
    was_true: bool,
}

impl Condition {
    fn holds(&self, machine: &dyn Machine) -> bool {
        self.expression.as_ref().is_some_and(|expression| expression.is_true(machine) == Ok(true))
    }
}

#[derive(Default)]
pub(crate) struct Breaks {
    pub on_lag: bool,
    pub on_scene_change: bool,
    /// Before an instruction that faults or crashes. It needs history.
    pub on_fault: bool,
    conditions: Vec<Condition>,
}

impl Breaks {
    pub(super) fn compile_again(&mut self, scope: &Scope) {
        for condition in &mut self.conditions {
            condition.expression = scope.compile_condition(&condition.text).ok();
        }
    }

    pub(super) fn before_frame(&mut self, machine: &dyn Machine) {
        self.conditions
            .iter_mut()
            .for_each(|condition| condition.was_true = condition.holds(machine));
    }

    pub(super) fn after_frame(
        &self,
        summary: Option<FrameSummary>,
        machine: &dyn Machine,
    ) -> Option<Break> {
        let risen = self
            .conditions
            .iter()
            .find(|condition| !condition.was_true && condition.holds(machine));
        risen.map(|condition| Break::Condition(condition.text.clone())).or_else(|| match summary? {
            summary if self.on_scene_change && summary.scene_changed => {
                Some(Break::SceneChanged(summary.scene))
            }
            summary => (self.on_lag && summary.timing.lag).then_some(Break::Lag),
        })
    }
}

impl Inspector {
    /// Breaks at the end of each frame in which the condition becomes true.
    pub fn add_break(&mut self, text: &str) -> Result<()> {
        let expression = Some(self.profile().scope.compile_condition(text)?);
        self.breaks.conditions.push(Condition {
            text: text.trim().into(),
            expression,
            was_true: false,
        });
        Ok(())
    }

    pub fn remove_break(&mut self, index: usize) {
        if index < self.breaks.conditions.len() {
            self.breaks.conditions.remove(index);
        }
    }

    pub fn break_conditions(&self) -> impl Iterator<Item = &str> {
        self.breaks.conditions.iter().map(|condition| condition.text.as_str())
    }
}
