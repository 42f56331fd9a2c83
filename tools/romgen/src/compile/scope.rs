//! The objects that an event has left of each type, and doing something to each of them.

use super::Compiler;
use super::code::hole;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Expression, Shape};

/// Each holds the name of a C variable.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Scope {
    /// One actor, which is certainly there.
    Certain(String),
    /// One actor, or null.
    One(String),
    List(String),
}

impl Compiler<'_> {
    pub(super) fn type_constant(&self, index: usize) -> String {
        hole("ActorType", &self.project.types[index].c)
    }

    /// The type or the group that an expression names, unless a nearer name hides it.
    pub(super) fn named_type(&self, expression: &Expression) -> Option<usize> {
        self.project.type_or_group(expression.as_name().filter(|name| !self.is_hidden(name))?)
    }

    /// The same, where nothing else may stand.
    pub(super) fn required_type(&self, written: &Expression) -> Result<usize> {
        let found = self.project.type_or_group(written.name()?);
        found.map_or_else(|| self.project.types.index_of(written), Ok)
    }

    /// The C for the list of a group's types, or `None` for a type.
    fn group_constant(&self, index: usize) -> Option<String> {
        let group = &self.project.named_groups[index.checked_sub(self.project.types.len())?];
        Some(hole("const ActorType *", &group.c))
    }

    /// The heading of a loop over all objects of a type or a group.
    pub(super) fn each_of_all(&self, actor: &str, index: usize) -> String {
        match self.group_constant(index) {
            Some(group) => format!("EACH_OF_GROUP({actor}, {group})"),
            None => format!("EACH_OF_TYPE({actor}, {})", self.type_constant(index)),
        }
    }

    pub(super) fn count_of(&self, index: usize) -> String {
        match (self.scopes.get(&index), self.group_constant(index)) {
            (Some(Scope::Certain(actor) | Scope::One(actor)), _) => format!("({actor} != NULL)"),
            (Some(Scope::List(list)), _) => format!("(s16){list}.count"),
            (None, Some(group)) => format!("(s16)count_of_group({group})"),
            (None, None) => format!("(s16)count_of_type({})", self.type_constant(index)),
        }
    }

    /// Whether a type has any object, asleep or awake, if `written` names one that is not narrowed.
    pub(super) fn any_exists(&self, written: &Expression) -> Option<String> {
        let index = self.named_type(written).filter(|index| !self.scopes.contains_key(index))?;
        let members = self.project.members(index);
        let tests: Vec<_> = members
            .iter()
            .map(|&member| format!("any_of_type({})", self.type_constant(member)))
            .collect();
        Some(format!("({})", tests.join(" || ")))
    }

    /// The first type that an expression reads from. A bare property reads from the script's own.
    pub(super) fn first_type(&self, expression: &Expression) -> Option<usize> {
        self.first_type_in(expression, false)
    }

    /// A question about a type as a whole is passed over: asked of each object, it could not be
    /// true when there is none.
    fn first_type_in(&self, expression: &Expression, is_negated: bool) -> Option<usize> {
        let within = |part: &Expression| self.first_type_in(part, is_negated);
        let is_type = |part: &Expression| self.named_type(part).is_some();
        match &expression.shape {
            Shape::Name(_) => self.named_type(expression),
            Shape::Unary("not", inner) if is_type(inner) => None,
            Shape::Unary("not", inner) => self.first_type_in(inner, !is_negated),
            Shape::Field(inner, _) | Shape::Unary(_, inner) | Shape::Index(_, inner) => {
                within(inner)
            }
            Shape::Call(called, arguments)
                if matches!(called.as_name(), Some("count" | "exists"))
                    && arguments.iter().all(is_type) =>
            {
                None
            }
            Shape::Call(called, arguments) => {
                [&**called].into_iter().chain(arguments).find_map(within)
            }
            Shape::Binary("==", left, right)
                if is_type(left) && right.as_name() == Some("none") =>
            {
                None
            }
            Shape::Binary("overlaps", left, right) if is_negated && is_type(right) => within(left),
            Shape::Binary(_, left, right) => within(left).or_else(|| within(right)),
            _ => None,
        }
    }

    /// The first object of a type's scope, and whether that is certain not to be null.
    pub(super) fn first_of(&self, index: usize) -> (String, bool) {
        match self.scopes.get(&index) {
            Some(Scope::Certain(actor)) => (actor.clone(), true),
            Some(Scope::One(actor)) => (actor.clone(), false),
            Some(Scope::List(list)) => (format!("first_in(&{list})"), false),
            None => match self.group_constant(index) {
                Some(group) => (format!("first_of_group({group})"), false),
                None => (format!("first_of_type[{}]", self.type_constant(index)), false),
            },
        }
    }

    /// A new list of the objects in a type's scope.
    pub(super) fn copy_scope(&mut self, index: usize) -> String {
        let list = self.declare_list();
        self.fill_list(&list, index);
        list
    }

    pub(super) fn fill_list(&mut self, list: &str, index: usize) {
        self.write(match self.scopes.get(&index) {
            Some(Scope::Certain(actor) | Scope::One(actor)) => {
                format!("scope_one(&{list}, {actor});")
            }
            Some(Scope::List(from)) => format!("copy_scope(&{list}, &{from});"),
            None => match self.group_constant(index) {
                Some(group) => format!("scope_group(&{list}, {group});"),
                None => format!("scope_all(&{list}, {});", self.type_constant(index)),
            },
        });
    }

    /// Writes `inside` for each object in a type's scope. There the type is scoped to that object.
    pub(super) fn each_of(
        &mut self,
        index: usize,
        inside: impl FnOnce(&mut Self, &str) -> Result,
    ) -> Result {
        let (opening, actor) = match self.scopes.get(&index).cloned() {
            Some(Scope::Certain(actor)) => return inside(self, &actor),
            Some(Scope::One(actor)) => (format!("if ({actor})"), actor),
            Some(Scope::List(list)) => {
                let actor = self.fresh("each");
                (format!("EACH_IN({actor}, {list})"), actor)
            }
            None => {
                let actor = self.fresh("each");
                (self.each_of_all(&actor, index), actor)
            }
        };
        self.block(&opening, |compiler| {
            compiler.scopes.insert(index, Scope::Certain(actor.clone()));
            inside(compiler, &actor)
        })
    }

    /// Writes an action for each actor that `subject` stands for, which is `self` if there is none.
    pub(super) fn act_on(
        &mut self,
        subject: Option<&Expression>,
        action: impl FnOnce(&mut Self, &str) -> Result,
    ) -> Result {
        let step = self.step("action", self.here, true);
        let marked = |compiler: &mut Self, actor: &str| {
            compiler.write(format!("MARK({step}, {actor});"));
            action(compiler, actor)
        };
        let Some(subject) = subject else {
            self.require_self(self.here)?;
            return marked(self, "self");
        };
        let evaluated = |compiler: &mut Self| {
            let value = compiler.value_as(subject, Kind::Actor)?;
            if value.is_certain {
                return marked(compiler, &value.c);
            }
            let actor = compiler.fresh("actor");
            compiler.write(format!("Actor *{actor} = {};", value.c));
            compiler.block(&format!("if ({actor})"), |compiler| marked(compiler, &actor))
        };
        match self.first_type(subject) {
            Some(index) => self.each_of(index, |compiler, _| evaluated(compiler)),
            None => evaluated(self),
        }
    }

    /// Writes an action once, or once for each object of the type that `driver` gives.
    pub(super) fn repeat_for(
        &mut self,
        driver: Option<usize>,
        action: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        match driver {
            Some(index) => self.each_of(index, |compiler, _| action(compiler)),
            None => action(self),
        }
    }
}
