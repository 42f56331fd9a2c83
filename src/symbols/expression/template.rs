//! Text with expressions in braces: `no room for {arg(0)} bytes`. `{{` and `}}` are the braces.

use super::rows::Row;
use super::{CompileError, Expression, Scope, Setting, Wanted};
use crate::symbols::machine::Machine;
use crate::symbols::value::{Reader, Value};

/// Room for most texts, so that they need not grow.
const USUAL_LENGTH: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    /// Each value follows its text.
    pieces: Vec<(String, Option<Expression>)>,
}

impl Template {
    /// With `tolerant`, an expression that does not compile becomes a question mark.
    pub(crate) fn compile(
        scope: &Scope,
        text: &str,
        setting: Setting,
        tolerant: bool,
    ) -> Result<Self, CompileError> {
        let setting = Setting { wanted: Wanted::Scalar, ..setting };
        Self::compile_with(text, tolerant, |source| scope.compile_in(source, setting))
    }

    pub(crate) fn compile_with(
        text: &str,
        tolerant: bool,
        compile: impl Fn(&str) -> Result<Expression, CompileError>,
    ) -> Result<Self, CompileError> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((plain, after)) = rest.split_once('{') {
            let plain = plain.replace("}}", "}");
            let start = text.len() - after.len();
            if let Some(after) = after.strip_prefix('{') {
                pieces.push((plain + "{", None));
                rest = after;
                continue;
            }
            let unclosed = || {
                CompileError::new(
                    &(start - 1..start),
                    "this `{` is never closed; write `{{` for the brace itself",
                )
            };
            let source;
            (source, rest) = after.split_once('}').ok_or_else(unclosed)?;
            pieces.push(match compile(source) {
                Ok(expression) => (plain, Some(expression)),
                Err(_) if tolerant => (plain + "?", None),
                Err(error) => {
                    return Err(CompileError {
                        span: start + error.span.start..start + error.span.end,
                        ..error
                    });
                }
            });
        }
        pieces.push((rest.replace("}}", "}"), None));
        Ok(Self { pieces })
    }

    pub(crate) fn render(&self, scope: &Scope, machine: &dyn Machine, row: Option<&Row>) -> String {
        let mut text = String::with_capacity(USUAL_LENGTH);
        let mut reader = Reader::new(&scope.types, machine);
        for (plain, expression) in &self.pieces {
            text += plain;
            if let Some(expression) = expression {
                match expression.cell_for(&mut reader, row).value {
                    Value::Text(value) => text += &value,
                    other => text += &other.to_string(),
                }
            }
        }
        text
    }
}
