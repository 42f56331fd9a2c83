//! Expressions: what each name, property and operator stands for.

use super::code::hole;
use super::scope::Scope;
use super::value::Value;
use super::{Compiler, Local, Thing};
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

/// The same, with the modules that each needs. A name of the project's own hides these.
const YIELDING_VALUES: &[(&str, &str, &[&str])] = &[
    ("has_save", "save_exists", &["saves"]),
    ("in_dialogue", "dialogue_is_open", &["dialogue", "threads"]),
    ("music_playing", "!!music_is_playing()", &[]),
    ("paused", "paused", &[]),
];

impl Compiler<'_> {
    /// A function does not see the values of the script that calls it.
    pub(super) fn local(&self, name: &str) -> Option<&Local> {
        let first = self.callees.last().map_or(0, |callee| callee.first_local);
        self.locals[first..].iter().rfind(|local| local.name.as_deref() == Some(name))
    }

    pub(super) fn is_own_property(&self, name: &str) -> bool {
        let has = |index: usize| {
            let is_hidden =
                self.project.declares(name) || self.project.named_groups.position(name).is_some();
            self.project.field(name).is_some_and(|field| !field.yields || !is_hidden)
                || self.project.types[index].value.has_variable(name)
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
        if let Some(test) = self.any_exists(expression) {
            return Ok(test);
        }
        let value = self.value_with(expression, false)?;
        Ok(match (&expression.shape, value.kind) {
            (_, Kind::Actor) => format!("(handle_of({}) != 0)", value.c),
            (_, Kind::Text) => format!("(text_length({}) != 0)", value.c),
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
            if constant.kind == Kind::Text {
                self.use_module("strings");
            }
            return Ok(Value::of_constant(self.project, constant));
        }
        match &expression.shape {
            Shape::Name(name) => self.named(name, span, warns_if_stale),
            Shape::Field(subject, name) => {
                self.check_property(subject, name)?;
                let actor = self.value_as(subject, Kind::Actor)?;
                Ok(self.property(&actor, name.name()?, warns_if_stale))
            }
            Shape::Index(array, index) => {
                let (kind, item) = self.array_item(array, index)?;
                Ok(Value::stored_at(kind, &item, warns_if_stale))
            }
            Shape::Text(_) => span.fail(
                "text with a value in braces can be shown, or put into a variable of the game or the scene; do that first",
            ),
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
                if let (Some(any), Some("none"), "==" | "!=") = (self.any_exists(left), right.as_name(), *operator) {
                    return Ok(Value::new(Kind::Whole, format!("({any} {operator} 0)")));
                }
                let first = self.value_beside(left, right)?;
                first.combined(operator, self.value_beside(right, left)?, span)
            }
            _ => span.fail("expected a number or an actor"),
        }
    }

    /// Beside the property `animation` or `sprite`, a name is first taken for one of those.
    pub(super) fn value_beside(
        &mut self,
        expression: &Expression,
        other: &Expression,
    ) -> Result<Value> {
        let name = expression.as_name().filter(|name| self.local(name).is_none());
        let is_variable = |name: &str| {
            self.project
                .variables
                .position(name)
                .or(self.project.constants.position(name))
                .is_some()
                || self
                    .own_type()
                    .is_some_and(|own| self.project.types[own].value.has_variable(name))
        };
        let named = match (name, other.last_name()) {
            (Some(name), Some("animation")) if !is_variable(name) => self.animation(name),
            (Some(name), Some("sprite"))
                if self.project.field("sprite").is_some() && !is_variable("sprite") =>
            {
                self.sprite(name)
            }
            _ => None,
        };
        named.map_or_else(|| self.value_with(expression, false), Ok)
    }

    fn animation(&self, name: &str) -> Option<Value> {
        Some(Value::new(Kind::Whole, hole("s16", &self.project.animations.get(name)?.c)))
    }

    fn sprite(&mut self, name: &str) -> Option<Value> {
        let index = self.project.sprites.position(name)?;
        self.bring(Thing::Sprite(index));
        self.needs.made_in_play.insert(Thing::Sprite(index));
        Some(Value::new(Kind::Whole, hole("s16", index)))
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
                Some((index, None)) => loops += &format!("{} ", self.each_of_all(&actor, index)),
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

    pub(super) fn array_item(
        &mut self,
        array: &Expression,
        index: &Expression,
    ) -> Result<(Kind, String)> {
        let array = &self.project.arrays.find(array)?.value;
        if self.project.fold(index, &|name| self.is_hidden(name))?.is_some() {
            self.project.whole(index, 0..=array.length - 1)?;
        }
        self.use_module("arrays");
        let descriptor = hole("const Array *", format!("&{}", array.descriptor));
        let item = format!(
            "(*({}*)array_item({descriptor}, {}))",
            array.kind.stored_type(),
            self.whole(index)?
        );
        Ok((array.kind, item))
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
        } else if let Some(index) = self.project.variables.position(name) {
            let variable = &self.project.variables[index];
            self.needs.variables_read.insert(index);
            Value::stored_at(variable.value.first.kind, &variable.c, warns_if_stale)
        } else if let Some(index) = self.project.types.position(name) {
            let (actor, is_certain) = self.first_of(index);
            certain(&actor, is_certain)
        } else if let Some((_, c)) = ENGINE_VALUES.iter().find(|value| value.0 == name) {
            Value::new(Kind::Whole, *c)
        } else if let Some(animation) = self.animation(name) {
            if self.project.field(name).is_some() && !self.project.is_format_1() {
                let message = format!(
                    "`{name}` is the animation here; for the property, write `self.{name}`"
                );
                self.project.sources.mistakes.warn(span, message);
            }
            animation
        } else if let Some(index) = self.project.type_or_group(name) {
            certain(&self.first_of(index).0, false)
        } else if let Some((_, c, modules)) = YIELDING_VALUES.iter().find(|value| value.0 == name) {
            self.needs.modules.extend(*modules);
            Value::new(Kind::Whole, *c)
        } else if let Some(sprite) = self.sprite(name) {
            sprite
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
        span.unknown_name(format!("there is no value `{name}` here; {cure}"))
    }

    pub(super) fn check_property(&self, subject: &Expression, written: &Expression) -> Result {
        let name = written.name()?;
        let owner = self
            .named_type(subject)
            .or(self.own_type().filter(|_| subject.as_name() == Some("self")));
        let members = owner.map(|index| self.project.members(index));
        let has = |name: &str, &member: &usize| self.project.types[member].value.has_variable(name);
        let variables = (self.project.actor_variables.names()).filter(|name| {
            members.as_ref().is_none_or(|members| members.iter().any(|member| has(name, member)))
        });
        let known: Vec<_> = variables
            .chain(FIELDS.iter().filter_map(|field| Some(self.project.field(field.name)?.name)))
            .collect();
        if known.contains(&name) {
            return Ok(());
        }
        let cure = suggestion(name, known)
            .unwrap_or_else(|| format!("declare it in the actor with `var {name} = 0`"));
        let whose = match owner.map(|index| self.project.types[..].get(index)) {
            Some(Some(owner)) => format!("`{}`", owner.name),
            Some(None) => "this group".into(),
            None => "an actor".into(),
        };
        Err(written.span.unknown_name(format!("{whose} has no `{name}`; {cure}")))
    }

    /// `name` is known to be a property.
    pub(super) fn property(&mut self, actor: &Value, name: &str, warns_if_stale: bool) -> Value {
        let actor =
            if actor.is_certain { actor.c.clone() } else { format!("or_nobody({})", actor.c) };
        match (self.project.field(name), self.project.actor_variables.get(name)) {
            (Some(field), _) => {
                self.needs.modules.extend(field.module);
                Value::new(field.kind, field.read.replace('@', &actor))
            }
            (_, Some(variable)) => Value::stored_at(
                variable.value,
                &format!("{actor}->{}", variable.c),
                warns_if_stale,
            ),
            _ => unreachable!("the property was checked"),
        }
    }
}
