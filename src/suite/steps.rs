//! A test's steps: wait for a condition, let some frames pass, and press.

use super::judge::{Failure, Interruption, truth_of};
use super::plan::Step;
use crate::console::pads::Buttons;
use crate::inspector::Inspector;
use crate::symbols::expression::Expression;
use std::collections::VecDeque;
use std::ops::Range;

pub(super) struct Script<'a> {
    waiting: VecDeque<(&'a Step, Option<Expression>)>,
    /// The frame from which the next step counts.
    free_from: u64,
    held: (Range<u64>, [Buttons; 2]),
    /// What has been pressed, as `--press` takes it.
    pub presses: Vec<String>,
}

impl<'a> Script<'a> {
    pub fn new(steps: &'a [Step], inspector: &Inspector) -> Result<Self, (usize, String)> {
        let compiled = steps.iter().map(|step| {
            let condition = step.wait.as_deref().map(|text| {
                inspector
                    .expressions()
                    .compile_condition(text)
                    .map_err(|cause| (step.line, format!("`{text}`: {cause}")))
            });
            Ok((step, condition.transpose()?))
        });
        let waiting = compiled.collect::<Result<_, _>>()?;
        Ok(Self {
            waiting,
            free_from: inspector.play.moment().frame,
            held: Default::default(),
            presses: Vec::new(),
        })
    }

    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The buttons for the frame that is about to run, or the step that has run out of time.
    pub fn buttons(
        &mut self,
        inspector: &Inspector,
    ) -> Result<Result<[Buttons; 2], Failure>, Interruption> {
        let frame = inspector.play.moment().frame;
        while let Some((step, condition)) = self.waiting.front().filter(|_| frame >= self.free_from)
        {
            if let Some(condition) = condition
                && (frame == 0 || truth_of(condition, inspector)? != Ok(true))
            {
                if step.within.is_some_and(|within| frame - self.free_from >= within) {
                    return Ok(Err(Self::failure(step, frame.saturating_sub(1))));
                }
                break;
            }
            self.free_from = frame.saturating_add(step.delay);
            if let Some((pad, buttons)) = step.press {
                self.held =
                    (self.free_from..self.free_from.saturating_add(step.hold), Default::default());
                self.held.1[pad] = buttons;
                self.presses.push(format!(
                    "{}{buttons}@{}+{}",
                    ["", "p2:"][pad],
                    self.free_from,
                    step.hold
                ));
                // A frame with nothing held keeps two presses of one button apart.
                self.free_from = self.held.0.end.saturating_add(1);
            }
            self.waiting.pop_front();
        }
        Ok(Ok(if self.held.0.contains(&frame) { self.held.1 } else { Default::default() }))
    }

    /// For a step that is still waiting when the test's frames are up.
    pub fn unfinished(&self, frame: u64) -> Option<Failure> {
        self.waiting.front().map(|(step, _)| Self::failure(step, frame))
    }

    fn failure(step: &Step, frame: u64) -> Failure {
        let message = step.wait.as_ref().map_or("the test ended before this step".into(), |text| {
            format!("the wait for `{text}` ran out of frames")
        });
        Failure { expression: step.wait.clone(), ..Failure::new(step.line, frame, message) }
    }
}
