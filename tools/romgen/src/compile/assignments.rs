//! Changing a variable or a property, at once or by a tween.

use super::Compiler;
use super::value::Value;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::project::fields::{self, Write};
use crate::syntax::{Expression, Node, Shape};

/// Somewhere that a value can be put.
struct Target {
    now: Value,
    /// C, with `$` for the value.
    write: String,
    /// The address, if it is a word that a tween can change.
    word: Option<String>,
    /// The actor that it belongs to, or `NULL`.
    owner: String,
}

impl Target {
    fn variable(kind: Kind, place: &str, owner: &str) -> Self {
        let write = if kind == Kind::Actor {
            format!("{place} = handle_of($)")
        } else {
            format!("{place} = $")
        };
        let word = (kind == Kind::Whole).then(|| format!("&{place}"));
        Self { now: Value::stored_at(kind, place, false), write, word, owner: owner.into() }
    }
}

impl Compiler<'_> {
    pub(super) fn assign(&mut self, node: &Node) -> Result {
        self.with_target(&node["target"], |compiler, target| {
            let kind = target.now.kind;
            let span = node["value"].span;
            let mut value = compiler.value_with(&node["value"], false)?;
            if let Some(operator) =
                node["sign"].name()?.strip_suffix('=').filter(|sign| !sign.is_empty())
            {
                value = target.now.combined(operator, value, node.span)?;
            }
            let value = value.converted(kind, span)?;
            if target.word.is_some() {
                value.check_small(span)?;
            }
            let c = if kind == Kind::Whole { format!("(s16){}", value.c) } else { value.c };
            let (before, after) = target.write.rsplit_once('$').unwrap_or_default();
            compiler.write(format!("{before}{c}{after};"));
            Ok(())
        })
    }

    pub(super) fn tween(&mut self, node: &Node) -> Result {
        self.use_module("tweens");
        self.with_target(&node["target"], |compiler, target| {
            let Some(word) = target.word else {
                return node["target"].span.fail("a tween changes a whole `var`, an array's item, or x, y, vx, vy, angle or a scale");
            };
            let goal = compiler.value_as(&node["value"], target.now.kind)?;
            goal.check_small(node["value"].span)?;
            let frames = compiler.whole(&node["frames"])?;
            let eased = u8::from(node.has("eased"));
            compiler.write(format!("start_tween({}, {word}, {}, {frames}, {eased});", target.owner, goal.c));
            Ok(())
        })
    }

    /// Notes that a script moves `subject`. Its own scripts make a type dynamic, and no others do.
    pub(super) fn note_movement(&mut self, subject: Option<&Expression>) {
        let is_self = subject.is_none_or(|subject| subject.as_name() == Some("self"));
        match if is_self {
            self.own_type()
        } else {
            subject.and_then(|subject| self.named_type(subject))
        } {
            Some(index) if self.own_type() == Some(index) => drop(self.needs.dynamic.insert(index)),
            Some(index) => self.needs.moved.push((index, self.here)),
            None => {}
        }
    }

    fn with_target(
        &mut self,
        written: &Expression,
        change: impl FnOnce(&mut Self, Target) -> Result,
    ) -> Result {
        let (subject, name) = match &written.shape {
            Shape::Field(subject, name) => {
                self.check_property(subject, name)?;
                (Some(&**subject), name.name()?)
            }
            Shape::Index(array, index) => {
                let item = self.array_item(array, index)?;
                let place = self.fresh("item");
                self.write(format!("s16 *{place} = &{item};"));
                return change(self, Target::variable(Kind::Whole, &format!("*{place}"), "NULL"));
            }
            Shape::Name(name) => {
                if let Some(local) = self.local(name) {
                    let now = Value::new(local.kind.unwrap_or(Kind::Actor), &local.c);
                    let write = format!("{} = $", local.c);
                    return change(self, Target { now, write, word: None, owner: String::new() });
                }
                if !self.is_own_property(name) {
                    let Some(variable) = self.project.variables.get(name) else {
                        self.value(written)?;
                        return written
                            .span
                            .fail(format!("`{name}` is no variable, and cannot be changed"));
                    };
                    return change(
                        self,
                        Target::variable(variable.value.first.kind, &variable.c, "NULL"),
                    );
                }
                (None, name.as_str())
            }
            _ => {
                return written
                    .span
                    .fail("only a variable, a property or an array's item can be changed");
            }
        };
        let Some(field) = fields::field(name) else {
            let variables = &self.project.actor_variables;
            let variable = &variables[variables.position(name).unwrap_or_default()];
            return self.act_on(subject, |compiler, actor| {
                change(
                    compiler,
                    Target::variable(variable.value, &format!("{actor}->{}", variable.c), actor),
                )
            });
        };
        if field.moves {
            self.note_movement(subject);
        }
        self.act_on(subject, |compiler, actor| {
            let (write, word) = match field.write {
                Write::Never => {
                    return written.span.fail(format!("`{name}` can be read but not changed"));
                }
                Write::Word => (format!("{actor}->{name} = $"), Some(format!("&{actor}->{name}"))),
                Write::By(c) => (c.replace('@', actor), None),
            };
            let now = Value::new(field.kind, field.read.replace('@', actor));
            let target = Target { now, write, word, owner: actor.into() };
            // A script that moves its own actor makes it dynamic.
            if field.moves && actor != "self" {
                compiler
                    .block(&format!("if (may_move({actor}))"), |compiler| change(compiler, target))
            } else {
                change(compiler, target)
            }
        })
    }
}
