//! Expressions: what each name, property and operator stands for.

use super::code::hole;
use super::scope::Scope;
use super::value::Value;
use super::{Compiler, Local};
use crate::mistakes::{Mistake, Result, suggestion};
use crate::project::Kind;
use crate::project::fields::{self, FIELDS};
use crate::source::Span;
use crate::syntax::{Expression, Shape};

/// What any script can read of the engine.
const ENGINE_VALUES: &[(&str, &str)] = &[
    ("timer", "(s16)game_timer"),
    ("camera_x", "camera_x"),
    ("camera_y", "camera_y"),
    ("scene_width", "current_scene->width"),
    ("scene_height", "current_scene->height"),
    ("fading", "(fade_frames_left != 0)"),
];

impl Compiler<'_> {
    pub(super) fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| local.name.as_deref() == Some(name))
    }

    pub(super) fn is_own_property(&self, name: &str) -> bool {
        let has = |index: usize| {
            fields::field(name).is_some() || self.project.types[index].value.has_variable(name)
        };
        self.own_type().is_some_and(has)
    }

    pub(super) fn is_hidden(&self, name: &str) -> bool {
        self.local(name).is_some() || self.is_own_property(name)
    }

    pub(super) fn value_as(&mut self, expression: &Expression, kind: Kind) -> Result<Value> {
        self.value(expression)?.converted(kind, expression.span)
    }

    pub(super) fn whole(&mut self, expression: &Expression) -> Result<String> {
        Ok(format!("(s16){}", self.value_as(expression, Kind::Whole)?.c))
    }

    pub(super) fn truth(&mut self, expression: &Expression) -> Result<String> {
        let value = self.value_with(expression, false)?;
        Ok(match (&expression.shape, value.kind) {
            (_, Kind::Actor) => format!("(handle_of({}) != 0)", value.c),
            (
                Shape::Binary("==" | "!=" | "<" | ">" | "<=" | ">=" | "and" | "or", ..)
                | Shape::Unary("not", _),
                _,
            ) => value.c,
            _ => format!("({} != 0)", value.c),
        })
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Result<Value> {
        self.value_with(expression, true)
    }

    /// Asking whether a handle is stale is no mistake, so that does not warn.
    pub(super) fn value_with(
        &mut self,
        expression: &Expression,
        warns_if_stale: bool,
    ) -> Result<Value> {
        let span = expression.span;
        if let Some(constant) = self.project.fold(expression, &|name| self.is_hidden(name))? {
            return Ok(Value::of_constant(constant));
        }
        match &expression.shape {
            Shape::Name(name) => self.named(name, span, warns_if_stale),
            Shape::Field(subject, name) => {
                self.check_property(subject, name)?;
                let actor = self.value_as(subject, Kind::Actor)?;
                Ok(self.property(&actor, name.name()?, warns_if_stale))
            }
            Shape::Index(array, index) => {
                Ok(Value::new(Kind::Whole, self.array_item(array, index)?))
            }
            Shape::Call(called, arguments) => self.call(called, arguments, span),
            Shape::Unary("not", inner) => {
                Ok(Value::new(Kind::Whole, format!("(!{})", self.truth(inner)?)))
            }
            Shape::Unary("-", inner) => {
                Value::new(Kind::Whole, "0").combined("-", self.value(inner)?, span)
            }
            Shape::Unary(..) => {
                span.fail("`pick` is a condition of its own: join it to the others with `and`")
            }
            Shape::Binary(word @ ("and" | "or"), left, right) => {
                let operator = if *word == "and" { "&&" } else { "||" };
                Ok(Value::new(
                    Kind::Whole,
                    format!("({} {operator} {})", self.truth(left)?, self.truth(right)?),
                ))
            }
            Shape::Binary("overlaps", left, right) => self.any_overlap(left, right),
            Shape::Binary(operator, left, right) => {
                let left = self.value_with(left, false)?;
                left.combined(operator, self.value_with(right, false)?, span)
            }
            _ => span.fail("expected a number or an actor"),
        }
    }

    /// A type on either side stands for any of its objects in scope.
    fn any_overlap(&mut self, left: &Expression, right: &Expression) -> Result<Value> {
        let mut declarations = String::new();
        let mut loops = String::new();
        let mut actors = Vec::new();
        for (side, is_right) in [(left, false), (right, true)] {
            let actor = self.fresh("side");
            let index = self.named_type(side);
            let scope = index.map(|index| match &self.tested {
                // In `not Rock overlaps Rock`, the second is the others.
                Some((tested, before))
                    if is_right && *tested == index && self.named_type(left) == Some(index) =>
                {
                    (index, before.clone())
                }
                _ => (index, self.scopes.get(&index).cloned()),
            });
            match scope {
                Some((index, None)) => {
                    loops += &format!("EACH_OF_TYPE({actor}, {}) ", self.type_constant(index))
                }
                Some((_, Some(Scope::List(list)))) => {
                    loops += &format!("EACH_IN({actor}, {list}) ")
                }
                _ => {
                    let value = self.value_as(side, Kind::Actor)?.c;
                    declarations += &format!("const Actor *{actor} = {value}; ");
                }
            }
            actors.push(actor);
        }
        let found = self.fresh("found");
        let actors = actors.join(", ");
        let test = format!("{found} = {found} || actors_overlap({actors});");
        Ok(Value::new(
            Kind::Whole,
            format!("({{ s16 {found} = 0; {declarations}{loops}{test} {found}; }})"),
        ))
    }

    pub(super) fn array_item(&mut self, array: &Expression, index: &Expression) -> Result<String> {
        let array = &self.project.arrays.find(array)?.value;
        if self.project.fold(index, &|name| self.is_hidden(name))?.is_some() {
            self.project.whole(index, 0..=array.length - 1)?;
        }
        self.use_module("arrays");
        Ok(format!(
            "(*array_item({}, {}))",
            hole("const Array *", format!("&{}", array.descriptor)),
            self.whole(index)?
        ))
    }

    fn named(&mut self, name: &str, span: Span, warns_if_stale: bool) -> Result<Value> {
        let certain = |c: &str, is_certain| Value { is_certain, ..Value::new(Kind::Actor, c) };
        Ok(if let Some(Local { c, kind: Some(kind), .. }) = self.local(name) {
            Value::new(*kind, c)
        } else if name == "self" {
            self.require_self(span)?;
            certain("self", true)
        } else if self.is_own_property(name) {
            self.property(&certain("self", true), name, warns_if_stale)
        } else if let Some(variable) = self.project.variables.get(name) {
            Value::stored_at(variable.value.first.kind, &variable.c, warns_if_stale)
        } else if let Some(index) = self.project.types.position(name) {
            let (actor, is_certain) = self.first_of(index);
            certain(&actor, is_certain)
        } else if let Some((_, c)) = ENGINE_VALUES.iter().find(|value| value.0 == name) {
            Value::new(Kind::Whole, *c)
        } else if let Some(animation) = self.project.animations.get(name) {
            Value::new(Kind::Whole, hole("s16", &animation.c))
        } else {
            return Err(self.unknown_name(name, span));
        })
    }

    pub(super) fn unknown_name(&self, name: &str, span: Span) -> Mistake {
        let project = self.project;
        let known = (self.locals.iter().filter_map(|local| local.name.as_deref()))
            .chain(
                project
                    .variables
                    .names()
                    .chain(project.constants.names())
                    .chain(project.types.names()),
            )
            .chain(project.actor_variables.names().chain(project.animations.names()))
            .chain(
                FIELDS
                    .iter()
                    .map(|field| field.name)
                    .chain(ENGINE_VALUES.iter().map(|value| value.0)),
            );
        let cure = if project.arrays.position(name).is_some() {
            format!("it is an array: write `{name}[INDEX]`")
        } else if fields::field(name).is_some() || project.actor_variables.position(name).is_some()
        {
            format!("say whose, as in `Hero.{name}`")
        } else if matches!(name, "other" | "value" | "it") {
            "`other` and `value` come with a collision, a hit, a trigger or a message, and `it` with `for each`".into()
        } else {
            suggestion(name, known).unwrap_or_else(|| format!("declare it with `var {name} = 0`"))
        };
        span.mistake(format!("there is no value `{name}` here; {cure}"))
    }

    pub(super) fn check_property(&self, subject: &Expression, written: &Expression) -> Result {
        let name = written.name()?;
        let owner = self
            .named_type(subject)
            .or(self.own_type().filter(|_| subject.as_name() == Some("self")));
        let owner = owner.map(|index| &self.project.types[index]);
        let variables = self
            .project
            .actor_variables
            .names()
            .filter(|name| owner.is_none_or(|owner| owner.value.has_variable(name)));
        let known: Vec<_> = variables.chain(FIELDS.iter().map(|field| field.name)).collect();
        if known.contains(&name) {
            return Ok(());
        }
        let cure = suggestion(name, known)
            .unwrap_or_else(|| format!("declare it in the actor with `var {name} = 0`"));
        let whose = owner.map_or("an actor".into(), |owner| format!("`{}`", owner.name));
        written.span.fail(format!("{whose} has no `{name}`; {cure}"))
    }

    /// `name` is known to be a property.
    pub(super) fn property(&self, actor: &Value, name: &str, warns_if_stale: bool) -> Value {
        let actor =
            if actor.is_certain { actor.c.clone() } else { format!("or_nobody({})", actor.c) };
        match (fields::field(name), self.project.actor_variables.get(name)) {
            (Some(field), _) => Value::new(field.kind, field.read.replace('@', &actor)),
            (_, Some(variable)) => Value::stored_at(
                variable.value,
                &format!("{actor}->{}", variable.c),
                warns_if_stale,
            ),
            _ => unreachable!("the property was checked"),
        }
    }
}
