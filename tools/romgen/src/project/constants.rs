//! Numbers that are known when the game is built.

use super::Project;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::source::Span;
use crate::syntax::{Expression, Node, Shape};
use std::ops::RangeInclusive;

const TOO_LARGE: &str =
    "too large: a whole number has up to 32 bits, and a fraction goes up to 8388607";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Whole,
    /// A whole number of 32 bits.
    Long,
    /// In 256ths.
    Fraction,
    Actor,
    /// As a constant, its number among the project's texts.
    Text,
}

impl Kind {
    pub(crate) fn is_whole(self) -> bool {
        matches!(self, Self::Whole | Self::Long)
    }

    /// The kind of number that holds both kinds.
    pub(crate) fn joined(self, other: Self) -> Self {
        if self.is_whole() && other.is_whole() { self.max(other) } else { Self::Fraction }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Whole | Self::Long | Self::Fraction => "a number",
            Self::Actor => "an actor",
            Self::Text => "text",
        }
    }

    /// Its C type in a script, with the space before a name.
    pub(crate) fn c_type(self) -> &'static str {
        match self {
            Self::Whole => "s16 ",
            Self::Long => "s32 ",
            Self::Fraction => "fraction ",
            Self::Actor => "Actor *",
            Self::Text => "const char *",
        }
    }

    /// The same in a variable, which holds an actor as a handle.
    pub(crate) fn stored_type(self) -> &'static str {
        if self == Self::Actor { "Handle " } else { self.c_type() }
    }

    pub(crate) fn stored_words(self) -> usize {
        if matches!(self, Self::Whole | Self::Actor) { 1 } else { 2 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constant {
    pub(crate) kind: Kind,
    pub(crate) bits: i32,
}

impl Constant {
    pub(crate) fn whole(bits: i32) -> Self {
        Self { kind: if i16::try_from(bits).is_ok() { Kind::Whole } else { Kind::Long }, bits }
    }

    /// A fraction is rounded down to make a whole number.
    pub(crate) fn bits_as(self, kind: Kind, span: Span) -> Result<i32> {
        match (self.kind, kind) {
            (Kind::Whole | Kind::Long, Kind::Fraction) => {
                self.bits.checked_mul(256).ok_or_else(|| span.mistake(TOO_LARGE))
            }
            (Kind::Fraction, Kind::Whole | Kind::Long) => Ok(self.bits >> 8),
            (Kind::Long, Kind::Whole) if i16::try_from(self.bits).is_err() => {
                span.fail("too large: this goes from -32768 to 32767; a `long var` holds more")
            }
            (from, to) if from == to || (from.is_whole() && to.is_whole()) => Ok(self.bits),
            (from, Kind::Actor) => {
                span.fail(format!("expected an actor or `none`, not {}", from.description()))
            }
            (from, to) => {
                span.fail(format!("expected {}, not {}", to.description(), from.description()))
            }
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
        match (kind, bits) {
            // So that `1 << 15` is `0x8000`.
            (Kind::Long, 32768..=65535) if is_mask => Ok(Some(Constant::whole(bits - 65536))),
            (Kind::Fraction, _) if i16::try_from(bits >> 8).is_err() => {
                expression.span.fail("too large: a fraction is written from -32768 to 32767")
            }
            _ => Ok(Some(Constant { kind, bits })),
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
            Shape::Text(text) => return self.text_constant(text, expression.span),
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
        if left.kind == Kind::Text && operator == "+" {
            return Ok(None);
        }
        let is_fraction = left.kind == Kind::Fraction || right.kind == Kind::Fraction;
        let (kind, shift) = if is_fraction { (Kind::Fraction, 8) } else { (Kind::Long, 0) };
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
        Ok(Some(if is_fraction { Constant { kind, bits } } else { Constant::whole(bits) }))
    }

    /// Text with a value in braces is no constant.
    fn text_constant(&self, text: &str, span: Span) -> Result<Option<Constant>> {
        if text.replace("{{", "").contains('{') {
            return Ok(None);
        }
        let plain = text.replace("{{", "{").replace("}}", "}").replace("\\n", "\n");
        self.text(&plain, span).map(Some)
    }

    pub(crate) fn text(&self, text: &str, span: Span) -> Result<Constant> {
        let encoded = self.font.encode(text, span)?;
        let mut texts = self.texts.borrow_mut();
        let known = texts.iter().position(|known| *known == encoded);
        let index = known.unwrap_or(texts.len());
        texts.extend(known.is_none().then_some(encoded));
        Ok(Constant { kind: Kind::Text, bits: index as i32 })
    }

    /// The constant as C.
    pub(crate) fn written(&self, constant: Constant) -> String {
        match constant.kind {
            Kind::Text => c_string(&self.texts.borrow()[constant.bits as usize]),
            _ if constant.bits == i32::MIN => format!("({} - 1)", constant.bits + 1),
            _ if constant.bits < 0 => format!("({})", constant.bits),
            _ => constant.bits.to_string(),
        }
    }

    pub(crate) fn constant(&self, expression: &Expression) -> Result<Constant> {
        self.fold(expression, &|_| false)?.ok_or_else(|| {
            expression.span.unknown_name(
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
