//! Carrying out a test's steps: wait for a condition, let some frames pass, set variables, and press.

use super::judge::{Failure, Interruption, truth_of};
use super::step::Step;
use crate::console::ports::Controls;
use crate::inspector::Inspector;
use crate::symbols::expression::Expression;
use std::collections::VecDeque;
use std::ops::Range;

struct Compiled<'a> {
    step: &'a Step,
    wait: Option<Expression>,
    until: Option<Expression>,
}

impl<'a> Compiled<'a> {
    fn of(step: &'a Step, inspector: &Inspector) -> Result<Self, String> {
        let expressions = inspector.expressions();
        let compile = |text: &Option<String>| {
            let compiled = text.as_ref().map(|text| {
                expressions.compile_condition(text).map_err(|cause| format!("`{text}`: {cause}"))
            });
            compiled.transpose()
        };
        for (place, value) in &step.assignments {
            let checked = expressions.check_assignment(place, value);
            checked.map_err(|cause| format!("`{place} = {value}`: {cause:#}"))?;
        }
        Ok(Self { step, wait: compile(&step.wait)?, until: compile(&step.until)? })
    }

    /// Whether anything is left to do for it once its press is planned.
    fn needs_tending(&self) -> bool {
        self.until.is_some() || !self.step.assignments.is_empty()
    }
}

/// How far the first of the steps that are left has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Waiting,
    Delayed,
    Holding,
}

pub(super) struct Script<'a> {
    left: VecDeque<Compiled<'a>>,
    stage: Stage,
    /// The frame from which that stage counts.
    stage_from: u64,
    /// The frame in which each step so far acts.
    acted_in: Vec<u64>,
    held: Vec<(Range<u64>, &'a Step)>,
    pub has_edited: bool,
}

/// At power-on no frame has ended at which it could.
fn holds(condition: &Expression, inspector: &Inspector) -> Result<bool, Interruption> {
    Ok(inspector.play.moment().frame > 0 && truth_of(condition, inspector)? == Ok(true))
}

impl<'a> Script<'a> {
    pub fn new(steps: &'a [Step], inspector: &Inspector) -> Result<Self, (usize, String)> {
        let compile = |step: &'a Step| Compiled::of(step, inspector).map_err(|it| (step.line, it));
        Ok(Self {
            left: steps.iter().map(compile).collect::<Result<_, _>>()?,
            stage: Stage::Waiting,
            stage_from: inspector.play.moment().frame,
            acted_in: Vec::new(),
            held: Vec::new(),
            has_edited: false,
        })
    }

    pub fn is_finished(&self) -> bool {
        self.left.is_empty()
    }

    /// `None` until its wait is over.
    pub fn frame_of_step(&self, number: usize) -> Option<u64> {
        self.acted_in.get(number).copied()
    }

    /// What has been pressed, as `--press` takes it.
    pub fn presses(&self) -> Vec<String> {
        let text_of = |(frames, step): &(Range<u64>, &Step)| {
            let (player, hand) = step.press.filter(|_| !frames.is_empty())?;
            let Range { start, end } = frames;
            Some(format!("{}@{start}+{}", hand.text_for(player), end - start))
        };
        self.held.iter().filter_map(text_of).collect()
    }

    /// The buttons for the frame that is about to run, or the step that has failed.
    pub fn advance(
        &mut self,
        inspector: &mut Inspector,
    ) -> Result<Result<Controls, Failure>, Interruption> {
        let frame = inspector.play.moment().frame;
        while let Some(next) = self.left.front().filter(|_| frame >= self.stage_from) {
            let step = next.step;
            let condition = match self.stage {
                Stage::Waiting => next.wait.as_ref(),
                Stage::Delayed => None,
                Stage::Holding => next.until.as_ref(),
            };
            if condition.map(|it| holds(it, inspector)).transpose()? == Some(false) {
                if step.within.is_some_and(|within| frame - self.stage_from >= within) {
                    return Ok(Err(self.failure(step, frame.saturating_sub(1))));
                }
                if let Some((frames, _)) =
                    self.held.last_mut().filter(|_| self.stage == Stage::Holding)
                {
                    frames.end = frame + 1;
                }
                break;
            }
            match self.stage {
                Stage::Waiting if next.needs_tending() => self.delay(step, frame),
                Stage::Waiting => {
                    self.delay(step, frame);
                    self.press(step);
                }
                Stage::Delayed => match self.assign(step, inspector) {
                    Ok(()) => self.press(step),
                    Err(cause) => return Ok(Err(Failure::new(step.line, frame, cause))),
                },
                Stage::Holding => self.finish_step(frame + u64::from(frame > self.stage_from)),
            }
        }
        let mut controls = Controls::default();
        let held = self.held.last().filter(|(frames, _)| frames.contains(&frame));
        if let Some((player, hand)) = held.and_then(|(_, step)| step.press) {
            controls.0[player] = hand;
        }
        Ok(Ok(controls))
    }

    fn delay(&mut self, step: &Step, frame: u64) {
        self.stage = Stage::Delayed;
        self.stage_from = frame.saturating_add(step.delay);
        self.acted_in.push(self.stage_from);
    }

    fn assign(&mut self, step: &Step, inspector: &mut Inspector) -> Result<(), String> {
        for (place, value) in &step.assignments {
            let found = inspector.expressions().place_of(place);
            let set = found.and_then(|at| inspector.edit().set(&at, value));
            set.map_err(|cause| format!("`{place}` cannot be set: {cause:#}"))?;
            self.has_edited = true;
        }
        Ok(())
    }

    fn press(&mut self, step: &'a Step) {
        let first = self.stage_from;
        if step.until.is_some() {
            self.held.push((first..first, step));
            self.stage = Stage::Holding;
        } else if step.press.is_some() {
            let end = first.saturating_add(step.hold);
            self.held.push((first..end, step));
            // A frame with nothing held keeps two presses of one button apart.
            self.finish_step(end.saturating_add(1));
        } else {
            self.finish_step(first);
        }
    }

    fn finish_step(&mut self, next_from: u64) {
        self.left.pop_front();
        (self.stage, self.stage_from) = (Stage::Waiting, next_from);
    }

    /// For a step that is not done when the test's frames are up.
    pub fn unfinished(
        &self,
        frame: u64,
        inspector: &Inspector,
    ) -> Result<Option<Failure>, Interruption> {
        let Some(next) = self.left.front() else { return Ok(None) };
        let last_hold =
            next.until.as_ref().filter(|_| self.stage == Stage::Holding && self.left.len() == 1);
        let is_over = last_hold.map(|it| holds(it, inspector)).transpose()? == Some(true);
        Ok((!is_over).then(|| self.failure(next.step, frame)))
    }

    fn failure(&self, step: &Step, frame: u64) -> Failure {
        let awaited = match self.stage {
            Stage::Waiting => step.wait.clone(),
            Stage::Delayed => None,
            Stage::Holding => step.until.clone(),
        };
        let message = awaited.as_ref().map_or("the test ended before this step".into(), |text| {
            format!("the wait for `{text}` ran out of frames")
        });
        Failure { expression: awaited, ..Failure::new(step.line, frame, message) }
    }
}
