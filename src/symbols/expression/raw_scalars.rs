//! Variables that only the source gives a type. Scripts, tests and profiles of version 1 were
//! written when such a variable read as an unsigned number of its size, so for them it still does,
//! with a warning once its type would give another value.

use super::{Expression, Scope};
use crate::symbols::Variable;
use crate::symbols::machine::{Location, Machine};
use crate::symbols::types::{TypeId, Types};
use indexmap::IndexMap;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scalars {
    #[default]
    Raw,
    Typed,
}

/// The variables that expressions read raw, by name. One that has been warned of is `None`.
#[derive(Clone, Debug, Default)]
pub(super) struct RawReadings(Arc<Mutex<IndexMap<Arc<str>, Option<Variable>>>>);

impl RawReadings {
    pub(super) fn add(&self, variables: &[&Variable]) {
        let Ok(mut readings) = self.0.lock() else { return };
        for &variable in variables {
            readings.entry(variable.name.clone()).or_insert_with(|| Some(variable.clone()));
        }
    }
}

/// The unsigned type of a size, if there is one.
pub(super) fn type_of_size(size: u32) -> Option<TypeId> {
    [(1, TypeId::U8), (2, TypeId::U16), (4, TypeId::U32)]
        .iter()
        .find(|it| it.0 == size)
        .map(|it| it.1)
}

impl Expression {
    /// `None` unless the variable has its type from the source, and was a number without it.
    pub(super) fn of_raw_variable(types: &Types, variable: &Variable) -> Option<Self> {
        let type_id = type_of_size(variable.size_without_source?)?;
        Some(Self::at(types, Location::main(variable.address), type_id))
    }
}

impl Scope {
    /// One for each variable that is read raw and now differs from its typed value, once only.
    pub(crate) fn take_raw_warnings(&self, machine: &dyn Machine) -> Vec<String> {
        let Ok(mut readings) = self.raw_readings.0.lock() else { return Vec::new() };
        let shown = |expression: Expression| {
            let value = expression.evaluate(self, machine).ok()?.value;
            let is_pointer = expression.type_id.pointee().is_some();
            Some(if is_pointer { value.number()?.to_string() } else { value.to_string() })
        };
        let differs = |variable: &mut Variable| {
            Expression::of_raw_variable(&self.types, variable).and_then(shown)
                != shown(Expression::of_variable(&self.types, variable))
        };
        let warning = |variable: Variable| {
            format!(
                "`{}` is read as a raw unsigned number, though the source declares it {}; for its typed value, give --source DIR, or say `version = 2` in a test or a profile",
                variable.name,
                self.types.name(variable.type_id.unwrap_or(TypeId::VOID))
            )
        };
        readings
            .values_mut()
            .filter_map(|variable| variable.take_if(differs))
            .map(warning)
            .collect()
    }
}
