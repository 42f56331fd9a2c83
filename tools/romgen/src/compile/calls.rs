//! The functions that expressions can call.

use super::code::hole;
use super::value::Value;
use super::{Compiler, Thing};
use crate::mistakes::{Result, suggestion};
use crate::project::Kind;
use crate::source::Span;
use crate::syntax::{Expression, Shape};

const BUTTONS: [&str; 8] = ["up", "down", "left", "right", "a", "b", "c", "start"];
const MORE_BUTTONS: [&str; 4] = ["x", "y", "z", "mode"];

/// Each with its arguments, as the message for a wrong call shows them.
const FUNCTIONS: &[(&str, &str)] = &[
    ("held", "BUTTON"),
    ("pressed", "BUTTON"),
    ("released", "BUTTON"),
    ("random", "LIMIT"),
    ("every", "FRAMES"),
    ("abs", "NUMBER"),
    ("sign", "NUMBER"),
    ("floor", "NUMBER"),
    ("min", "A, B"),
    ("max", "A, B"),
    ("sin", "DEGREES"),
    ("cos", "DEGREES"),
    ("atan2", "Y, X"),
    ("sqrt", "NUMBER"),
    ("log", "NUMBER"),
    ("distance", "ACTOR, ACTOR"),
    ("long", "NUMBER"),
    ("letter", "TEXT, INDEX"),
    ("solid", "X, Y"),
    ("ladder", "X, Y"),
    ("tile", "X, Y"),
    ("tile_class", "X, Y"),
    ("count", "TYPE"),
    ("length", "ARRAY"),
    ("exists", "ACTOR"),
    ("find", "\"KEY\""),
    ("child", "\"NAME\""),
    ("path", "\"NAME/NAME\""),
    ("search", "\"NAME/NAME\""),
];

impl Compiler<'_> {
    pub(super) fn buttons(&mut self, written: &[Expression]) -> Result<String> {
        let mut bits = Vec::new();
        for button in written {
            let name = button.as_name().map(str::to_lowercase).unwrap_or_default();
            let is_of_six = MORE_BUTTONS.contains(&name.as_str());
            if !is_of_six && !BUTTONS.contains(&name.as_str()) {
                return button.span.fail(format!(
                    "expected a button: {}, {}",
                    BUTTONS.join(", "),
                    MORE_BUTTONS.join(", ")
                ));
            }
            self.needs.reads_six_buttons |= is_of_six;
            bits.push(format!("BUTTON_{}", name.to_uppercase()));
        }
        Ok(hole("u16", format!("({})", bits.join(" | "))))
    }

    pub(super) fn pad(&mut self, written: &Expression) -> Result<String> {
        let is_constant = self.project.fold(written, &|name| self.is_hidden(name))?.is_some();
        self.needs.reads_second_pad |= !is_constant || self.project.whole(written, 1..=2)? == 2;
        self.whole(written)
    }

    /// A number of any kind.
    fn number(&mut self, written: &Expression) -> Result<Value> {
        Ok(self.value(written)?.matched(Value::new(Kind::Whole, "0"), written.span)?.0)
    }

    fn point(&mut self, arguments: &[Expression]) -> Result<String> {
        Ok(format!("{}, {}", self.whole(&arguments[0])?, self.whole(&arguments[1])?))
    }

    fn geometry(&mut self, name: &str, arguments: &[Expression], span: Span) -> Result<Value> {
        self.use_module("geometry");
        if name == "atan2" {
            let (y, x) = self.value(&arguments[0])?.matched(self.value(&arguments[1])?, span)?;
            return Ok(Value::new(Kind::Whole, format!("angle_toward({}, {})", y.c, x.c)));
        }
        if name == "distance" {
            let (a, b) = (
                self.value_as(&arguments[0], Kind::Actor)?,
                self.value_as(&arguments[1], Kind::Actor)?,
            );
            return Ok(Value::new(Kind::Whole, format!("distance_between({}, {})", a.c, b.c)));
        }
        let number = self.number(&arguments[0])?;
        let function = if name == "sqrt" { "square_root" } else { "natural_logarithm" };
        Ok(Value::new(
            Kind::Fraction,
            format!("{function}({}, {})", number.c, u8::from(number.kind == Kind::Fraction)),
        ))
    }

    pub(super) fn call(
        &mut self,
        called: &Expression,
        arguments: &[Expression],
        span: Span,
    ) -> Result<Value> {
        let (subject, written) = match &called.shape {
            Shape::Field(subject, name) => (Some(&**subject), &**name),
            _ => (None, called),
        };
        let name = written.name()?;
        if let Some(result) = self.call_own_function(subject, written, arguments, span)? {
            return result.ok_or_else(|| {
                span.mistake(format!("`{name}` gives no value; end it with `return VALUE`"))
            });
        }
        let Some((_, parameters)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            let known = FUNCTIONS.iter().map(|function| function.0);
            let cure = suggestion(
                name,
                known.clone().chain(self.project.functions.iter().map(|own| own.name)),
            )
            .unwrap_or_else(|| format!("there are {}", known.collect::<Vec<_>>().join(", ")));
            return Err(written
                .span
                .unknown_name(format!("there is no function `{name}`; {cure}")));
        };
        let is_search = matches!(name, "child" | "path" | "search");
        let has_pad = *parameters == "BUTTON" && arguments.len() == 2;
        if (arguments.len() != parameters.split(',').count() && !has_pad)
            || (subject.is_some() && !is_search)
        {
            return span.fail(format!("write `{name}({parameters})`"));
        }
        let first = &arguments[0];
        let whole = |c: String| Ok(Value::new(Kind::Whole, c));
        match name {
            "held" | "pressed" | "released" => {
                let all = if has_pad {
                    format!("{name}_on({})", self.pad(&arguments[1])?)
                } else {
                    format!("buttons_{name}")
                };
                whole(format!("!!({all} & {})", self.buttons(&arguments[..1])?))
            }
            "atan2" | "sqrt" | "log" | "distance" => self.geometry(name, arguments, span),
            "long" => self.value_as(first, Kind::Long),
            "letter" => {
                let text = self.value_as(first, Kind::Text)?.c;
                Ok(Value::new(
                    Kind::Text,
                    format!("letter_of({text}, {})", self.whole(&arguments[1])?),
                ))
            }
            "tile" | "tile_class" => {
                self.use_tiles(Thing::TileReading);
                let (kind, field) = if name == "tile" {
                    (Kind::Whole, "number")
                } else {
                    (Kind::Text, "class_name")
                };
                Ok(Value::new(kind, format!("stamp_at({})->{field}", self.point(arguments)?)))
            }
            "random" => whole(format!("random_below({})", self.whole(first)?)),
            "every" => whole(format!("is_every({})", self.whole(first)?)),
            "floor" => {
                let number = self.number(first)?;
                if number.kind.is_whole() {
                    Ok(number)
                } else {
                    number.converted(Kind::Whole, first.span)
                }
            }
            "solid" => {
                whole(format!("map_has(CELL_SOLID | CELL_PLATFORM, {})", self.point(arguments)?))
            }
            "ladder" => whole(format!("map_has(CELL_LADDER, {})", self.point(arguments)?)),
            "length" => match (self.project.arrays.find(first), self.value(first)) {
                (Ok(array), _) => whole(hole("s16", array.value.length)),
                (_, Ok(text @ Value { kind: Kind::Text, .. })) => {
                    whole(format!("(s16)text_length({})", text.c))
                }
                (Err(mistake), _) => Err(mistake),
            },
            "sin" | "cos" => {
                let degrees = self.value_as(first, Kind::Whole)?.c;
                let turn = if name == "cos" { " + 90" } else { "" };
                Ok(Value::new(Kind::Fraction, format!("sine_of({degrees}{turn})")))
            }
            "abs" | "sign" => {
                let value = self.number(first)?;
                let (kind, function) = if name == "abs" {
                    (value.kind, "magnitude")
                } else {
                    (Kind::Whole, "sign_of")
                };
                Ok(Value::new(kind, format!("{function}({})", value.c)))
            }
            "min" | "max" => {
                let (a, b) = self.value(first)?.matched(self.value(&arguments[1])?, span)?;
                let function = if name == "min" { "lesser" } else { "greater" };
                Ok(Value::new(a.kind, format!("{function}({}, {})", a.c, b.c)))
            }
            "count" => whole(self.count_of(self.required_type(first)?)),
            "exists" => {
                self.value_with(first, false)?.converted(Kind::Actor, first.span)?;
                whole(self.truth(first)?)
            }
            "find" => {
                Ok(Value::new(Kind::Actor, format!("find_key({})", self.label(first.text()?))))
            }
            _ => {
                let function = if name == "path" { "find_path" } else { "find_sequence" };
                let top = self.top(subject)?;
                let names = self.name_sequence(first)?;
                Ok(Value::new(Kind::Actor, format!("{function}({top}, {names})")))
            }
        }
    }

    pub(super) fn label(&mut self, text: &str) -> String {
        hole("const char *", self.needs.label(text))
    }

    pub(super) fn name_sequence(&mut self, written: &Expression) -> Result<String> {
        let names: Vec<_> =
            written.text()?.split('/').map(|name| self.label(name.trim())).collect();
        Ok(format!("(const char *const[]){{{}, NULL}}", names.join(", ")))
    }

    /// Where a search or a walk starts: the script's owner, unless another is named. Null is the scene.
    pub(super) fn top(&mut self, written: Option<&Expression>) -> Result<String> {
        match written {
            None => Ok("self".into()),
            Some(scene) if scene.as_name() == Some("scene") => Ok("NULL".into()),
            Some(actor) => Ok(format!("or_nobody({})", self.value_as(actor, Kind::Actor)?.c)),
        }
    }
}
