//! A value as C with its kind, and the operators between values.

use super::code::hole;
use crate::mistakes::Result;
use crate::project::{Constant, Kind};
use crate::source::Span;

pub(super) struct Value {
    pub(super) c: String,
    pub(super) kind: Kind,
    /// An actor that cannot be null.
    pub(super) is_certain: bool,
    pub(super) constant: Option<Constant>,
}

impl Value {
    pub(super) fn new(kind: Kind, c: impl Into<String>) -> Self {
        Self { c: c.into(), kind, is_certain: false, constant: None }
    }

    pub(super) fn of_constant(constant: Constant) -> Self {
        let number = if constant.bits < 0 {
            format!("({})", constant.bits)
        } else {
            constant.bits.to_string()
        };
        let c = match constant.kind {
            Kind::Actor => "((Actor *)NULL)".into(),
            Kind::Whole => hole("s16", number),
            Kind::Fraction => hole("fraction", number),
        };
        Self { constant: Some(constant), ..Self::new(constant.kind, c) }
    }

    /// What a variable of this kind holds at `place`. An actor is kept as a handle.
    pub(super) fn stored_at(kind: Kind, place: &str, warns_if_stale: bool) -> Self {
        match kind {
            Kind::Actor if warns_if_stale => Self::new(kind, format!("follow_handle({place})")),
            Kind::Actor => Self::new(kind, format!("look_up({place})")),
            _ => Self::new(kind, place),
        }
    }

    pub(super) fn converted(self, kind: Kind, span: Span) -> Result<Self> {
        let bits =
            self.constant.unwrap_or(Constant { kind: self.kind, bits: 0 }).bits_as(kind, span)?;
        Ok(match kind {
            _ if kind == self.kind => self,
            _ if self.constant.is_some() => Self::of_constant(Constant { kind, bits }),
            Kind::Fraction => Self::new(kind, format!("({} * ONE)", self.c)),
            _ => Self::new(kind, format!("({} >> 8)", self.c)),
        })
    }

    /// Refuses a constant that a word with eight fraction bits cannot hold.
    pub(super) fn check_small(&self, span: Span) -> Result {
        match self.constant {
            Some(Constant { kind: Kind::Fraction, bits }) if i16::try_from(bits).is_err() => {
                span.fail("too large: a speed or a scale goes from -128 to 127")
            }
            _ => Ok(()),
        }
    }

    /// Whole numbers are both kept whole. Otherwise both become fractions.
    pub(super) fn matched(self, other: Self, span: Span) -> Result<(Self, Self)> {
        let kind = if self.kind == Kind::Whole && other.kind == Kind::Whole {
            Kind::Whole
        } else {
            Kind::Fraction
        };
        Ok((self.converted(kind, span)?, other.converted(kind, span)?))
    }

    pub(super) fn combined(self, operator: &str, right: Self, span: Span) -> Result<Self> {
        let kinds = (self.kind, right.kind);
        match (operator, kinds) {
            ("==" | "!=", (Kind::Actor, Kind::Actor)) => {
                return Ok(Self::new(Kind::Whole, format!("({} {operator} {})", self.c, right.c)));
            }
            ("*", (Kind::Whole, Kind::Fraction) | (Kind::Fraction, Kind::Whole)) => {
                return Ok(Self::new(
                    Kind::Fraction,
                    format!("scaled_by({}, {})", self.c, right.c),
                ));
            }
            ("/", (Kind::Fraction, Kind::Whole)) => {
                return Ok(Self::new(
                    Kind::Fraction,
                    format!("whole_quotient({}, {})", self.c, right.c),
                ));
            }
            _ => {}
        }
        let (Self { c: a, kind, .. }, Self { c: b, .. }) = self.matched(right, span)?;
        let c = match (operator, kind) {
            ("==" | "!=" | "<" | ">" | "<=" | ">=", _) => {
                return Ok(Self::new(Kind::Whole, format!("({a} {operator} {b})")));
            }
            ("+" | "-", _) | ("&" | "|" | "^", Kind::Whole) => format!("({a} {operator} {b})"),
            ("*", Kind::Whole) => format!("scaled_by({a}, {b})"),
            ("*", _) => format!("fraction_product({a}, {b})"),
            ("/", Kind::Whole) => format!("whole_quotient({a}, {b})"),
            ("/", _) => format!("fraction_quotient({a}, {b})"),
            ("%", Kind::Whole) => format!("whole_remainder({a}, {b})"),
            ("<<", Kind::Whole) => format!("shifted_left({a}, {b})"),
            (">>", Kind::Whole) => format!("shifted_right({a}, {b})"),
            _ => {
                return span
                    .fail(format!("`{operator}` takes whole numbers; round with `floor()`"));
            }
        };
        Ok(Self::new(kind, c))
    }
}
