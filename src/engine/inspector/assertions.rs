//! Expressions as tests use them.

use super::Inspector;
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::player::Attention;
use crate::symbols::expression::Expression;
use crate::symbols::machine::{Machine, Register};
use crate::symbols::value::{Cell, Fault, Scalar, Value};

/// Notes whether an expression asks for what only the tracker knows.
struct Listener<'a> {
    machine: &'a dyn Machine,
    wanted_tracker: std::cell::Cell<bool>,
}

impl Machine for Listener<'_> {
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

impl Inspector {
    /// `None` if the answer depends on probes, and the game is not followed closely enough for them.
    pub fn truth_if_known(&self, condition: &Expression) -> Option<Result<bool, Fault>> {
        let player = self.session.player();
        let listener = Listener { machine: &player.view(), wanted_tracker: false.into() };
        let truth = condition.is_true(&listener);
        (player.attention == Attention::Everything || !listener.wanted_tracker.get())
            .then_some(truth)
    }

    /// The variables, fields and sums in an expression, with their present values.
    pub fn operands(&self, text: &str) -> Vec<(String, Cell)> {
        self.profile().scope.operands(text, &self.session.player().view())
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
