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

    /// The type that an expression names, unless a nearer name hides it.
    pub(super) fn named_type(&self, expression: &Expression) -> Option<usize> {
        let name = expression.as_name().filter(|name| !self.is_hidden(name))?;
        self.project.types.position(name)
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
            None => (format!("first_of_type[{}]", self.type_constant(index)), false),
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
            None => format!("scope_all(&{list}, {});", self.type_constant(index)),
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
                (format!("EACH_OF_TYPE({actor}, {})", self.type_constant(index)), actor)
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
        let step = self.step("action", self.here);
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
