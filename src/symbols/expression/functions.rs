//! The functions that expressions can call. None of them runs the game's code.

use super::compile::{Compiled, Compiler};
use super::node::Node;
use super::parser::Syntax;
use super::rows::Shape;
use super::summary::Summary;
use super::{CompileError, Expression};
use crate::symbols::names::suggestion;
use crate::symbols::types::{Kind, TypeId};

const USAGE: [(&str, &str); 15] = [
    ("count", "TABLE[, CONDITION]"),
    ("any", "TABLE[, CONDITION]"),
    ("all", "TABLE, CONDITION"),
    ("sum", "TABLE, VALUE[, CONDITION]"),
    ("min", "TABLE, VALUE[, CONDITION]"),
    ("max", "TABLE, VALUE[, CONDITION]"),
    ("list", "TABLE, VALUE[, CONDITION]"),
    ("abs", "NUMBER"),
    ("raw", "FIXED"),
    ("text", "POINTER"),
    ("symbol", "ADDRESS"),
    ("gauge", "\"NAME\""),
    ("arg", "NUMBER"),
    ("previous", "VALUE"),
    ("called", "FUNCTION"),
];

impl Compiler<'_> {
    pub(super) fn function(
        &mut self,
        name: &str,
        arguments: &[Syntax],
        whole: &Syntax,
    ) -> Compiled {
        match (name, arguments) {
            ("count", [_] | [_, _]) => self.summary(Summary::Count, arguments),
            ("any", [_] | [_, _]) => self.summary(Summary::Any, arguments),
            ("all", [_, _]) => self.summary(Summary::All, arguments),
            ("sum", [_, _] | [_, _, _]) => self.summary(Summary::Sum, arguments),
            ("min", [_, _] | [_, _, _]) => self.summary(Summary::Min, arguments),
            ("max", [_, _] | [_, _, _]) => self.summary(Summary::Max, arguments),
            ("list", [_, _] | [_, _, _]) => self.summary(Summary::List, arguments),
            ("abs", [value]) => {
                let value = self.number(value)?;
                Ok(Expression::computed(
                    Node::Absolute(value.loaded()),
                    self.arithmetic_type(&[&value]),
                ))
            }
            ("raw", [value]) => self.bits(value).map(|bits| self.converted(&bits, TypeId::INTEGER)),
            ("text", [value]) => {
                self.expression(value).and_then(|operand| self.text_of(operand, value))
            }
            ("symbol", [address]) => {
                let node =
                    Node::SymbolName(self.number(address)?.loaded(), self.scope.symbols.clone());
                Ok(Expression::computed(node, TypeId::TEXT))
            }
            ("gauge", [name]) => self.gauge(name),
            ("previous", [value]) => self.previous(value),
            ("called", [function]) => self.called(function),
            ("arg", [number]) => {
                let number = self
                    .number(number)?
                    .constant()
                    .and_then(|number| u8::try_from(number.integer()).ok());
                let argument = number
                    .and_then(|number| self.stack_argument(4 * u32::from(number), TypeId::U32));
                argument.ok_or_else(|| {
                    CompileError::new(
                        &whole.span,
                        "`arg` takes a constant from 0, and only in a probe at a function",
                    )
                })
            }
            _ => Err(CompileError::new(
                &whole.span,
                match USAGE.iter().find(|usage| usage.0 == name) {
                    Some((_, usage)) => format!("write `{name}({usage})`"),
                    None => format!(
                        "`{name}` is not a function that expressions can call{}",
                        suggestion(name, USAGE.map(|usage| usage.0))
                    ),
                },
            )),
        }
    }

    fn summary(&mut self, summary: Summary, arguments: &[Syntax]) -> Compiled {
        let table = &arguments[0];
        let shape = match self.table(table) {
            Some(shape) => Shape::clone(&shape),
            None => {
                let source = self.expression(table)?;
                Shape::over(&self.scope.types, &source)
                    .ok_or_else(|| self.mismatch(table, source.type_id, "a table or an array"))?
            }
        };
        self.rows.push(shape.row);
        let value = match arguments.get(1) {
            None => Expression::number(1, TypeId::INTEGER),
            Some(syntax) => {
                let value = self.expression(syntax)?;
                let is_enum = matches!(self.scope.types.kind(value.type_id), Kind::Enum { .. });
                if summary == Summary::List && (is_enum || self.is_string(&value)) {
                    self.text_of(value, syntax)?
                } else {
                    self.number_of(value, syntax)?
                }
            }
        };
        let condition = arguments.get(2).map(|condition| self.number(condition)).transpose()?;
        self.rows.pop();
        let type_id = match summary {
            Summary::Count | Summary::Any | Summary::All => TypeId::INTEGER,
            Summary::Sum | Summary::Min | Summary::Max => self.arithmetic_type(&[&value]),
            Summary::List => TypeId::TEXT,
        };
        let condition = condition.map(|condition| condition.loaded());
        Ok(Expression::computed(
            Node::Summary { summary, rows: shape.rows, value: value.loaded(), condition },
            type_id,
        ))
    }
}
