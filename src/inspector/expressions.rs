//! Expressions about the game as it now is, or as it was on frames of history.

use super::Play;
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::player::Attention;
use crate::symbols::expression::{COMPUTED, CompileError, Expression, Scope};
use crate::symbols::machine::{Machine, Register};
use crate::symbols::value::{Cell, Fault, Place, Reader, Scalar, Value};
use anyhow::{Result, anyhow};
use std::ops::Range;

/// Notes whether an expression asks for what only the tracker knows.
struct TrackerUse<'a> {
    machine: &'a dyn Machine,
    wanted_tracker: std::cell::Cell<bool>,
}

impl Machine for TrackerUse<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.machine.byte(space, address)
    }

    fn register(&self, register: Register) -> u64 {
        self.wanted_tracker.update(|wanted| wanted || matches!(register, Register::LowestStack));
        self.machine.register(register)
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.wanted_tracker.set(true);
        self.machine.recorded(table)
    }

    fn callers(&self) -> Vec<Address> {
        self.wanted_tracker.set(true);
        self.machine.callers()
    }
}

pub(crate) struct Expressions<'a> {
    play: &'a Play,
}

impl<'a> Expressions<'a> {
    pub(super) fn new(play: &'a Play) -> Self {
        Self { play }
    }

    fn scope(&self) -> &'a Scope {
        &self.play.profile().scope
    }

    pub fn compile(&self, text: &str) -> Result<Expression, CompileError> {
        self.scope().compile(text)
    }

    /// As [`Self::compile`], but refuses what cannot be true or false.
    pub fn compile_condition(&self, text: &str) -> Result<Expression, CompileError> {
        self.scope().compile_condition(text)
    }

    /// False if it cannot be read.
    pub fn holds(&self, condition: &Expression) -> bool {
        self.truth_of(condition) == Ok(true)
    }

    pub fn truth_of(&self, condition: &Expression) -> Result<bool, Fault> {
        condition.is_true(&self.play.machine())
    }

    pub fn value_of(&self, expression: &Expression) -> Result<Cell, Fault> {
        expression.evaluate(self.scope(), &self.play.machine())
    }

    pub fn evaluate(&self, text: &str) -> Result<Cell> {
        Ok(self.value_of(&self.compile(text)?)?)
    }

    /// Where the variable, field or cell that an expression names now lies.
    pub fn place_of(&self, text: &str) -> Result<Place> {
        let place = self.compile(text)?.place(self.scope(), &self.play.machine())?;
        place.ok_or(anyhow!(COMPUTED))
    }

    /// What a place holds now.
    pub fn cell_at(&self, place: Place) -> Cell {
        Reader::new(&self.scope().types, &self.play.machine()).cell(place)
    }

    /// A value at the end of each frame, or `None` where it could not be read. It replays them.
    pub fn series(&self, expression: &Expression, frames: Range<u64>) -> Vec<(u64, Option<f64>)> {
        let mut points = Vec::new();
        self.play.replay(frames, |frame, player| {
            points.push((frame, expression.scalar(&player.view()).ok().map(|value| value.real())));
        });
        points
    }

    /// Refuses an assignment that would be refused on any frame.
    pub fn check_assignment(&self, target: &str, value: &str) -> Result<()> {
        let target = self.compile(target)?;
        let checked = self.scope().check_assignment(&target, value, &self.play.machine());
        checked.map_err(|cause| anyhow!(cause))
    }

    /// `None` if the answer depends on probes, and the game is not followed closely enough for them.
    pub fn truth_if_known(&self, condition: &Expression) -> Option<Result<bool, Fault>> {
        let player = self.play.player();
        let noting = TrackerUse { machine: &player.view(), wanted_tracker: false.into() };
        let truth = condition.is_true(&noting);
        (player.attention == Attention::Everything || !noting.wanted_tracker.get()).then_some(truth)
    }

    /// The variables, fields and sums in an expression, with their present values.
    pub fn operands(&self, text: &str) -> Vec<(String, Cell)> {
        self.scope().operands(text, &self.play.machine())
    }

    /// A condition that holds while an expression has the value that it has now, if that is a
    /// number or an enumerator.
    pub fn condition_for_present_value(&self, text: &str) -> Option<String> {
        let value = self.evaluate(text).ok()?.value;
        let is_plain =
            text.chars().all(|letter| letter.is_alphanumeric() || "_.[]".contains(letter));
        let condition =
            if is_plain { format!("{text} == {value}") } else { format!("({text}) == {value}") };
        let is_stable = matches!(value, Value::Integer(_) | Value::Real(_) | Value::Named(..));
        (is_stable && self.holds(&self.compile_condition(&condition).ok()?)).then_some(condition)
    }
}
