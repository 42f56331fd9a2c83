//! A profile's gauges in expressions. A name of the game's goes before a gauge's, with a warning,
//! since the two look alike in a report: SGDK has a pointer `heap`, and its profile a gauge.

use super::compile::{Compiled, Compiler};
use super::parser::{Form, Syntax};
use super::{CompileError, Expression, Scope};
use crate::symbols::names::suggestion;
use crate::symbols::value::Scalar;

#[derive(Clone, Debug)]
pub(super) struct Gauge {
    value: Expression,
    /// It is called after the variable that it measures, so nobody is misled.
    measures_namesake: bool,
}

impl Scope {
    /// `text` is what `value` was compiled from.
    pub(crate) fn define_gauge(&mut self, name: &str, text: &str, value: Expression) {
        let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let measures_namesake = words.any(|word| word == name);
        self.gauges.insert(name.into(), Gauge { value, measures_namesake });
    }

    /// What to say of a name that means a variable, if a gauge has it too.
    pub(super) fn hidden_gauge(&self, name: &str) -> Option<String> {
        self.gauges.get(name).filter(|gauge| !gauge.measures_namesake).map(|_| {
            format!("`{name}` is the game's variable, not the gauge of that name; for the gauge write `${name}`, and for the variable cast it")
        })
    }
}

impl Compiler<'_> {
    pub(super) fn gauge_named(&mut self, name: &str) -> Option<Expression> {
        let Gauge { value, .. } = self.scope.gauges.get(name)?;
        self.operations += value.operations;
        Some(value.clone())
    }

    /// `gauge("NAME")`, which also reaches names with spaces.
    pub(super) fn gauge(&mut self, argument: &Syntax) -> Compiled {
        let Form::Literal(Scalar::Text(name)) = &argument.form else {
            return Err(CompileError::new(&argument.span, "write `gauge(\"NAME\")`"));
        };
        self.gauge_named(name).ok_or_else(|| {
            let near = suggestion(name, self.scope.gauges.keys().map(String::as_str));
            CompileError::missing(&argument.span, format!("there is no gauge {name:?}{near}"))
        })
    }
}
