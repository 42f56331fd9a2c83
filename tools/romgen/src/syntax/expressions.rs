//! Parses expressions, by precedence.

use super::lexer::Kind;
use super::parser::Parser;
use super::{Expression, Shape};
use crate::mistakes::Result;

/// From the loosest to the tightest. `not` binds just above `and`.
const LEVELS: &[&[&str]] = &[
    &["or"],
    &["and"],
    &["==", "!=", "<=", ">=", "<", ">", "overlaps"],
    &["|", "^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMPARISONS: usize = 2;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.binary(0)
    }

    fn take_operator(&mut self, operator: &str) -> bool {
        let as_in_c = match operator {
            "and" => "&&",
            "or" => "||",
            "not" => "!",
            same => same,
        };
        self.take(operator) || self.take(as_in_c)
    }

    fn binary(&mut self, level: usize) -> Result<Expression> {
        let start = self.peek().span;
        let depth = self.depth;
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        if level == COMPARISONS && self.take_operator("not") {
            self.deeper()?;
            let shape = Shape::Unary("not", Box::new(self.binary(level)?));
            self.depth = depth;
            return Ok(Expression { shape, span: self.since(start) });
        }
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take_operator(operator)) {
            if level == COMPARISONS && self.depth > depth {
                return self
                    .since(start)
                    .fail("compare two things at a time, and join them with `and`");
            }
            self.deeper()?;
            let shape = Shape::Binary(operator, Box::new(left), Box::new(self.binary(level + 1)?));
            left = Expression { shape, span: self.since(start) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        let operator = if self.take("-") {
            "-"
        } else if !self.take("pick") {
            return self.postfix();
        } else if self.take("all") {
            "pick all"
        } else if self.take("random") {
            "pick random"
        } else {
            return Err(self.expected("`random` or `all` after `pick`"));
        };
        self.deeper()?;
        let shape = Shape::Unary(operator, Box::new(self.unary()?));
        self.depth -= 1;
        Ok(Expression { shape, span: self.since(start) })
    }

    pub(super) fn postfix(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        let depth = self.depth;
        let mut value = self.primary()?;
        loop {
            let is_named = matches!(value.shape, Shape::Name(_) | Shape::Field(..));
            let shape = if self.take(".") {
                Shape::Field(Box::new(value), Box::new(self.word()?))
            } else if is_named && self.take("[") {
                self.deeper()?;
                let index = self.expression()?;
                self.require("]")?;
                Shape::Index(Box::new(value), Box::new(index))
            } else if self.peek().span.start == value.span.end && is_named && self.take("(") {
                self.deeper()?;
                let mut arguments = Vec::new();
                while !self.take(")") {
                    if !arguments.is_empty() && !self.take(",") {
                        return Err(self.expected("`,` or `)`"));
                    }
                    arguments.push(self.expression()?);
                }
                Shape::Call(Box::new(value), arguments)
            } else {
                self.depth = depth;
                return Ok(value);
            };
            self.deeper()?;
            value = Expression { shape, span: self.since(start) };
        }
    }

    fn word(&mut self) -> Result<Expression> {
        if !matches!(self.peek().kind, Kind::Word) {
            return Err(self.expected("a name or a value"));
        }
        let token = self.advance();
        Ok(Expression { shape: Shape::Name(token.text.into()), span: token.span })
    }

    fn primary(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        if let Kind::Literal(shape) = self.peek().kind.clone() {
            return Ok(Expression { shape, span: self.advance().span });
        }
        if !self.take("(") {
            return self.word();
        }
        self.deeper()?;
        let inner = self.expression()?;
        self.depth -= 1;
        self.require(")")?;
        Ok(Expression { span: self.since(start), ..inner })
    }
}
