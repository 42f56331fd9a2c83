//! Expressions, and their values.

use super::{Emulator, Error};
use crate::symbols::expression::{CompileError, Expression, Scope};
use crate::symbols::machine::Machine;
use crate::symbols::value::{self, Fault};
use serde::Serialize;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

const MOST_KEPT_EXPRESSIONS: usize = 1024;

/// The value of an expression.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// An integer, a pointer's address, or a condition as 0 or 1.
    Integer(i64),
    /// A fixed-point or floating-point number.
    Real(f64),
    /// An enumerator's name, a string, or a struct or an array as `megascope inspect` prints it.
    Text(String),
}

impl Value {
    pub(super) fn of(value: &value::Value) -> Self {
        match value {
            value::Value::Integer(number) => Self::Integer(*number),
            value::Value::Real(number) => Self::Real(*number),
            value::Value::Pointer { target, .. } => Self::Integer(target.address.get().into()),
            other => Self::Text(other.to_string()),
        }
    }
}

type Kept = RefCell<HashMap<String, Arc<Expression>>>;

/// By their text, so that one that is asked for in every frame is compiled once.
#[derive(Default)]
pub(super) struct CompiledExpressions {
    values: Kept,
    conditions: Kept,
}

impl Emulator {
    /// Evaluates a C expression over the game's variables, such as `actors[3].x`.
    pub fn evaluate(&self, expression: &str) -> Result<Value, Error> {
        let compiled = self.compile(&self.compiled.values, expression, Scope::compile)?;
        let read =
            |scope: &Scope, machine: &dyn Machine| match compiled.evaluate(scope, machine)?.value {
                value::Value::Unreadable(fault) => Err(fault),
                value => Ok(Value::of(&value)),
            };
        self.value(read).map_err(|fault| Error::in_expression(expression, fault))
    }

    /// Whether a condition, such as `lives == 0`, is true now.
    pub fn holds(&self, condition: &str) -> Result<bool, Error> {
        let compiled = self.compile_condition(condition)?;
        let truth = self.scalar(|machine| compiled.is_true(machine));
        truth.map_err(|fault| Error::in_expression(condition, fault))
    }

    /// Gives a variable, a field or an address the value of an expression. Recordings hold the change.
    pub fn set(&mut self, target: &str, value: &str) -> Result<(), Error> {
        let inspector = self.inspector.get_mut();
        let place = inspector.expressions().place_of(target);
        let done = place.and_then(|place| inspector.edit().set(&place, value));
        done.map_err(|cause| Error::in_expression(&format!("{target} = {value}"), cause))
    }

    pub(super) fn compile_condition(&self, text: &str) -> Result<Arc<Expression>, Error> {
        self.compile(&self.compiled.conditions, text, Scope::compile_condition)
    }

    fn compile(
        &self,
        kept: &Kept,
        text: &str,
        compile: impl FnOnce(&Scope, &str) -> Result<Expression, CompileError>,
    ) -> Result<Arc<Expression>, Error> {
        let mut kept = kept.borrow_mut();
        if let Some(known) = kept.get(text) {
            return Ok(known.clone());
        }
        let compiled = compile(&self.inspector.borrow().profile().scope, text);
        let compiled = Arc::new(compiled.map_err(|cause| Error::in_expression(text, cause))?);
        if kept.len() == MOST_KEPT_EXPRESSIONS {
            kept.clear();
        }
        kept.insert(text.into(), compiled.clone());
        Ok(compiled)
    }

    pub(super) fn scalar<T>(
        &self,
        read: impl Fn(&dyn Machine) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.value(|_, machine| read(machine))
    }

    fn value<T>(
        &self,
        read: impl Fn(&Scope, &dyn Machine) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let attempt = || self.read_present(|profile, machine| read(&profile.scope, machine));
        let was_tracking = self.is_tracking();
        match attempt() {
            // The frame before is kept only from the first expression that wants it.
            Err(Fault::NoPreviousFrame) if was_tracking => {
                let following = self.inspector.borrow().following();
                self.inspector.borrow_mut().follow(following);
                attempt()
            }
            outcome => outcome,
        }
    }
}
