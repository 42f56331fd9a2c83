//! Breaks that are looked for at a frame's end: lag, a change of scene, or a condition that has
//! become true. They cost the frame's instructions nothing.

use crate::inspector::reports::FrameSummary;
use crate::inspector::{Break, Play};
use crate::symbols::expression::{Expression, Scope};
use crate::symbols::machine::Machine;
use anyhow::Result;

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
pub(crate) struct FrameEndBreaks {
    pub on_lag: bool,
    pub on_scene_change: bool,
    conditions: Vec<Condition>,
}

impl FrameEndBreaks {
    pub fn conditions(&self) -> impl Iterator<Item = &str> {
        self.conditions.iter().map(|condition| condition.text.as_str())
    }

    /// Breaks at the end of each frame in which the condition becomes true.
    pub fn add_condition(&mut self, text: &str, play: &Play) -> Result<()> {
        let expression = Some(play.profile().scope.compile_condition(text)?);
        self.conditions.push(Condition { text: text.trim().into(), expression, was_true: false });
        Ok(())
    }

    pub fn remove_condition(&mut self, index: usize) {
        if index < self.conditions.len() {
            self.conditions.remove(index);
        }
    }

    pub(in crate::inspector) fn compile_again(&mut self, scope: &Scope) {
        for condition in &mut self.conditions {
            condition.expression = scope.compile_condition(&condition.text).ok();
        }
    }

    pub(in crate::inspector) fn before_frame(&mut self, machine: &dyn Machine) {
        for condition in &mut self.conditions {
            condition.was_true = condition.holds(machine);
        }
    }

    pub(in crate::inspector) fn after_frame(
        &self,
        summary: Option<&FrameSummary>,
        machine: &dyn Machine,
    ) -> Option<Break> {
        let has_risen = |condition: &&Condition| !condition.was_true && condition.holds(machine);
        if let Some(condition) = self.conditions.iter().find(has_risen) {
            return Some(Break::Condition(condition.text.clone()));
        }
        let summary = summary?;
        if self.on_scene_change && summary.scene_changed {
            return Some(Break::SceneChanged(summary.scene.clone()));
        }
        (self.on_lag && summary.timing.lag).then_some(Break::Lag)
    }
}
