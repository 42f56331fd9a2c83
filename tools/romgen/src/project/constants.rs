//! Numbers that are known when the game is built.

use super::Project;
use crate::mistakes::Result;
use crate::source::Span;
use crate::syntax::{Expression, Node, Shape};
use std::ops::RangeInclusive;

const TOO_LARGE: &str = "too large: numbers go from -32768 to 32767";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Whole,
    /// In 256ths.
    Fraction,
    Actor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constant {
    pub(crate) kind: Kind,
    pub(crate) bits: i32,
}

impl Constant {
    pub(crate) fn whole(bits: i32) -> Self {
        Self { kind: Kind::Whole, bits }
    }

    /// A fraction is rounded down to make a whole number.
    pub(crate) fn bits_as(self, kind: Kind, span: Span) -> Result<i32> {
        match (self.kind, kind) {
            (Kind::Whole, Kind::Fraction) => {
                self.bits.checked_mul(256).ok_or_else(|| span.mistake(TOO_LARGE))
            }
            (Kind::Fraction, Kind::Whole) => Ok(self.bits >> 8),
            (from, to) if from == to => Ok(self.bits),
            (Kind::Actor, _) => span.fail("expected a number, not an actor"),
            _ => span.fail("expected an actor or `none`, not a number"),
        }
    }
}

impl Project<'_> {
    /// The value, if it is made of numbers and constants alone. `is_hidden` tells the names that
    /// mean something else where the expression stands.
    pub(crate) fn fold(
        &self,
        expression: &Expression,
        is_hidden: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Constant>> {
        let Some(Constant { kind, bits }) = self.fold_widely(expression, is_hidden)? else {
            return Ok(None);
        };
        let is_mask = matches!(expression.shape, Shape::Binary("<<" | "&" | "|" | "^", ..));
        match if kind == Kind::Fraction { bits >> 8 } else { bits } {
            -32768..=32767 => Ok(Some(Constant { kind, bits })),
            // So that `1 << 15` is `0x8000`.
            32768..=65535 if is_mask => Ok(Some(Constant::whole(bits - 65536))),
            _ => expression.span.fail(TOO_LARGE),
        }
    }

    /// As in play, the steps on the way have 32 bits.
    fn fold_widely(
        &self,
        expression: &Expression,
        is_hidden: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Constant>> {
        let (operator, left, right) = match &expression.shape {
            Shape::Whole(bits) => return Ok(Some(Constant::whole(*bits))),
            Shape::Fraction(bits) => {
                return Ok(Some(Constant { kind: Kind::Fraction, bits: *bits }));
            }
            Shape::Name(name) if !is_hidden(name) => {
                return Ok(match name.as_str() {
                    "true" | "false" => Some(Constant::whole((name == "true").into())),
                    "none" => Some(Constant { kind: Kind::Actor, bits: 0 }),
                    _ => self.constants.get(name).map(|entry| entry.value),
                });
            }
            Shape::Unary("-", inner) => {
                ("-", Some(Constant::whole(0)), self.fold_widely(inner, is_hidden)?)
            }
            Shape::Binary(
                operator @ ("+" | "-" | "*" | "/" | "%" | "<<" | ">>" | "&" | "|" | "^"),
                left,
                right,
            ) => {
                (*operator, self.fold_widely(left, is_hidden)?, self.fold_widely(right, is_hidden)?)
            }
            _ => return Ok(None),
        };
        let span = expression.span;
        if matches!(operator, "/" | "%") && right.is_some_and(|right| right.bits == 0) {
            return span.fail("this divides by zero");
        }
        let (Some(left), Some(right)) = (left, right) else { return Ok(None) };
        let is_fraction = left.kind == Kind::Fraction || right.kind == Kind::Fraction;
        let (kind, shift) = if is_fraction { (Kind::Fraction, 8) } else { (Kind::Whole, 0) };
        let a = left.bits_as(kind, span)?;
        let b = right.bits_as(kind, span)?;
        let count = b.cast_unsigned().min(32);
        let a = i64::from(a);
        let b = i64::from(b);
        let bits = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => (a * b) >> shift,
            "/" => (a << shift) / b,
            "%" => a % b,
            _ if is_fraction => {
                return span.fail(format!("`{operator}` takes whole numbers"));
            }
            "<<" => a << count,
            ">>" => a >> count,
            "&" => a & b,
            "|" => a | b,
            _ => a ^ b,
        };
        let bits = i32::try_from(bits).map_err(|_| span.mistake(TOO_LARGE))?;
        Ok(Some(Constant { kind, bits }))
    }

    pub(crate) fn constant(&self, expression: &Expression) -> Result<Constant> {
        self.fold(expression, &|_| false)?.ok_or_else(|| {
            expression.span.mistake(
                "this is fixed when the game is built, so it may hold only numbers, each `const` from above, and + - * / % << >> & | ^",
            )
        })
    }

    pub(crate) fn whole(&self, expression: &Expression, range: RangeInclusive<i32>) -> Result<i32> {
        match self.constant(expression)? {
            Constant { kind: Kind::Whole, bits } if range.contains(&bits) => Ok(bits),
            _ => expression.span.fail(format!(
                "expected a whole number from {} to {}",
                range.start(),
                range.end()
            )),
        }
    }

    pub(crate) fn whole_or(
        &self,
        node: &Node,
        name: &str,
        range: RangeInclusive<i32>,
        default: i32,
    ) -> Result<i32> {
        node.get(name).map_or(Ok(default), |value| self.whole(value, range))
    }

    /// A speed or an acceleration, in 256ths.
    pub(crate) fn rate_or(&self, node: &Node, name: &str, default: i32) -> Result<i32> {
        let Some(value) = node.get(name) else { return Ok(default) };
        let bits = self.constant(value)?.bits_as(Kind::Fraction, value.span)?;
        if bits.abs() > 32 * 256 {
            value.span.fail("expected a number from -32 to 32")
        } else {
            Ok(bits)
        }
    }
}
