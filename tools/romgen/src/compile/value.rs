//! A value as C with its kind, and the operators between values.

use super::code::hole;
use crate::mistakes::Result;
use crate::project::{Constant, Kind, Project};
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

    fn of_number(constant: Constant, written: &str) -> Self {
        Self {
            constant: Some(constant),
            ..Self::new(constant.kind, hole(constant.kind.c_type().trim(), written))
        }
    }

    pub(super) fn of_constant(project: &Project, constant: Constant) -> Self {
        match constant.kind {
            Kind::Actor => {
                Self { constant: Some(constant), ..Self::new(Kind::Actor, "((Actor *)NULL)") }
            }
            _ => Self::of_number(constant, &project.written(constant)),
        }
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
            _ if self.constant.is_some() => {
                Self::of_number(Constant { kind, bits }, &format!("({bits})"))
            }
            _ if kind.is_whole() && self.kind.is_whole() => Self::new(kind, self.c),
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
        let kind = self.kind.joined(other.kind);
        Ok((self.converted(kind, span)?, other.converted(kind, span)?))
    }

    pub(super) fn combined(self, operator: &str, right: Self, span: Span) -> Result<Self> {
        let kinds = (self.kind, right.kind);
        match (operator, kinds) {
            ("==" | "!=", (Kind::Actor, Kind::Actor)) => {
                return Ok(Self::new(Kind::Whole, format!("({} {operator} {})", self.c, right.c)));
            }
            ("==" | "!=", (Kind::Text, Kind::Text)) => {
                let not = if operator == "!=" { "!" } else { "" };
                return Ok(Self::new(
                    Kind::Whole,
                    format!("({not}texts_are_equal({}, {}))", self.c, right.c),
                ));
            }
            (_, (Kind::Text, _) | (_, Kind::Text)) => {
                return span.fail("text can be compared with text, by `==` and `!=`; to join it, write \"{first}{second}\"");
            }
            (
                "*",
                (Kind::Whole | Kind::Long, Kind::Fraction)
                | (Kind::Fraction, Kind::Whole | Kind::Long),
            ) => {
                return Ok(Self::new(
                    Kind::Fraction,
                    format!("scaled_by({}, {})", self.c, right.c),
                ));
            }
            ("/", (Kind::Fraction, Kind::Whole | Kind::Long)) => {
                return Ok(Self::new(
                    Kind::Fraction,
                    format!("whole_quotient({}, {})", self.c, right.c),
                ));
            }
            _ => {}
        }
        let (Self { c: a, kind, .. }, Self { c: b, .. }) = self.matched(right, span)?;
        let c = match (operator, if kind.is_whole() { Kind::Whole } else { kind }) {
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
