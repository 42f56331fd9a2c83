//! The functions that expressions can call.

use super::Compiler;
use super::code::hole;
use super::scope::Scope;
use super::value::Value;
use crate::mistakes::{Result, suggestion};
use crate::project::Kind;
use crate::source::Span;
use crate::syntax::{Expression, Shape};

const BUTTONS: [&str; 8] = ["up", "down", "left", "right", "a", "b", "c", "start"];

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
    ("solid", "X, Y"),
    ("count", "TYPE"),
    ("length", "ARRAY"),
    ("exists", "ACTOR"),
    ("find", "\"KEY\""),
    ("child", "\"NAME\""),
    ("path", "\"NAME/NAME\""),
    ("search", "\"NAME/NAME\""),
];

pub(super) fn buttons(written: &[Expression]) -> Result<String> {
    let bit = |button: &Expression| match button.as_name().map(str::to_lowercase) {
        Some(name) if BUTTONS.contains(&name.as_str()) => {
            Ok(format!("BUTTON_{}", name.to_uppercase()))
        }
        _ => button.span.fail(format!("expected a button: {}", BUTTONS.join(", "))),
    };
    Ok(hole(
        "u16",
        format!("({})", written.iter().map(bit).collect::<Result<Vec<_>>>()?.join(" | ")),
    ))
}

impl Compiler<'_> {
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
        let Some((_, parameters)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            let known = FUNCTIONS.iter().map(|function| function.0);
            let cure = suggestion(name, known.clone())
                .unwrap_or_else(|| format!("there are {}", known.collect::<Vec<_>>().join(", ")));
            return written.span.fail(format!("there is no function `{name}`; {cure}"));
        };
        let is_search = matches!(name, "child" | "path" | "search");
        if arguments.len() != parameters.split(',').count() || (subject.is_some() && !is_search) {
            return span.fail(format!("write `{name}({parameters})`"));
        }
        let first = &arguments[0];
        let whole = |c: String| Ok(Value::new(Kind::Whole, c));
        match name {
            "held" | "pressed" | "released" => {
                whole(format!("!!(buttons_{name} & {})", buttons(arguments)?))
            }
            "random" => whole(format!("random_below({})", self.whole(first)?)),
            "every" => whole(format!("is_every({})", self.whole(first)?)),
            "floor" => self.value_as(first, Kind::Whole),
            "solid" => {
                whole(format!("!!cell_at({}, {})", self.whole(first)?, self.whole(&arguments[1])?))
            }
            "length" => whole(hole("s16", self.project.arrays.find(first)?.value.length)),
            "sin" | "cos" => {
                let degrees = self.value_as(first, Kind::Whole)?.c;
                let turn = if name == "cos" { " + 90" } else { "" };
                Ok(Value::new(Kind::Fraction, format!("sine_of({degrees}{turn})")))
            }
            "abs" | "sign" => {
                let (value, _) =
                    self.value(first)?.matched(Value::new(Kind::Whole, "0"), first.span)?;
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
            "count" => {
                let index = self.project.types.index_of(first)?;
                whole(match self.scopes.get(&index) {
                    Some(Scope::Certain(actor) | Scope::One(actor)) => format!("({actor} != NULL)"),
                    Some(Scope::List(list)) => format!("(s16){list}.count"),
                    None => format!("(s16)count_of_type({})", self.type_constant(index)),
                })
            }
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
