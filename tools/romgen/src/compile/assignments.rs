//! Changing a variable or a property, at once or by a tween.

use super::Compiler;
use super::value::Value;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::project::fields::Write;
use crate::syntax::{Expression, Node, Shape, Verb};

/// Somewhere that a value can be put.
struct Target {
    now: Value,
    /// C, with `$` for the value.
    write: String,
    /// The address, if it is a word that a tween can change.
    word: Option<String>,
    /// The actor that it belongs to, or `NULL`.
    owner: String,
    /// Whether it has room for text that is put together in play.
    has_room: bool,
}

impl Target {
    fn variable(kind: Kind, place: &str, owner: &str) -> Self {
        let write = if kind == Kind::Actor {
            format!("{place} = handle_of($)")
        } else {
            format!("{place} = $")
        };
        let word = (kind == Kind::Whole).then(|| format!("&{place}"));
        Self {
            now: Value::stored_at(kind, place, false),
            write,
            word,
            owner: owner.into(),
            has_room: false,
        }
    }
}

impl Compiler<'_> {
    pub(super) fn assign(&mut self, node: &Node) -> Result {
        self.with_target(&node["target"], |compiler, target| {
            let kind = target.now.kind;
            let span = node["value"].span;
            let operator = node["sign"].name()?.strip_suffix('=').filter(|sign| !sign.is_empty());
            let value = match operator {
                None if target.has_room => compiler.composed(None, &node["value"])?,
                Some("+") if target.has_room => {
                    compiler.composed(Some(&target.now), &node["value"])?
                }
                None => compiler.value_beside(&node["value"], &node["target"])?,
                Some(operator) => target.now.combined(
                    operator,
                    compiler.value_with(&node["value"], false)?,
                    node.span,
                )?,
            };
            compiler.warn_of_fall(node, &value);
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

    fn warn_of_fall(&self, node: &Node, value: &Value) {
        const FASTEST_FALL: i32 = 6 * 256;
        let speed = value.constant.and_then(|it| it.bits_as(Kind::Fraction, node.span).ok());
        let subject = if let Shape::Field(subject, _) = &node["target"].shape {
            self.named_type(subject)
        } else {
            self.own_type()
        };
        let falls = |member: &usize| {
            self.project.types[*member].value.node.children(Verb::Platformer).next().is_some()
        };
        if node["target"].last_name() == Some("vy")
            && speed.is_some_and(|speed| speed > FASTEST_FALL)
            && subject.is_some_and(|index| self.project.members(index).iter().any(falls))
        {
            self.project.warn_of_format(
                node["value"].span,
                "a platformer falls at up to 6 pixels a frame, and not 8",
            );
        }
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
            Some(index) => self
                .needs
                .moved
                .extend(self.project.members(index).iter().map(|&member| (member, self.here))),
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
                let (kind, item) = self.array_item(array, index)?;
                let place = self.fresh("item");
                self.write(format!("{}*{place} = &{item};", kind.stored_type()));
                return change(self, Target::variable(kind, &format!("*{place}"), "NULL"));
            }
            Shape::Name(name) => {
                if let Some(local) = self.local(name) {
                    let now = Value::new(local.kind.unwrap_or(Kind::Actor), &local.c);
                    let write = format!("{} = $", local.c);
                    return change(
                        self,
                        Target { now, write, word: None, owner: String::new(), has_room: false },
                    );
                }
                // An animation cannot be changed, so `jump = 6` means the property.
                let is_property = self.own_type().is_some()
                    && self.project.field(name).is_some()
                    && self.project.animations.position(name).is_some();
                if !self.is_own_property(name)
                    && (!is_property || self.project.variables.position(name).is_some())
                {
                    let Some(variable) = self.project.variables.get(name) else {
                        self.value(written)?;
                        return written
                            .span
                            .fail(format!("`{name}` is no variable, and cannot be changed"));
                    };
                    let mut target =
                        Target::variable(variable.value.first.kind, &variable.c, "NULL");
                    if target.now.kind == Kind::Text {
                        target.write =
                            format!("keep_text(&{}, {}, $)", variable.c, variable.value.room);
                        target.has_room = true;
                    }
                    return change(self, target);
                }
                (None, name.as_str())
            }
            _ => {
                return written
                    .span
                    .fail("only a variable, a property or an array's item can be changed");
            }
        };
        let Some(field) = self.project.field(name) else {
            let variables = &self.project.actor_variables;
            let variable = &variables[variables.position(name).unwrap_or_default()];
            return self.act_on(subject, |compiler, actor| {
                change(
                    compiler,
                    Target::variable(variable.value, &format!("{actor}->{}", variable.c), actor),
                )
            });
        };
        self.needs.modules.extend(field.module);
        self.needs.reads_second_pad |= field.name == "pad";
        if field.moves {
            self.note_movement(subject);
        }
        self.act_on(subject, |compiler, actor| {
            let (write, word) = match field.write {
                Write::Never => {
                    return written.span.fail(format!("`{name}` can be read but not changed"));
                }
                Write::Word => {
                    let place = field.read.replace('@', actor);
                    (format!("{place} = $"), Some(format!("&{place}")))
                }
                Write::By(c) => (c.replace('@', actor), None),
            };
            let now = Value::new(field.kind, field.read.replace('@', actor));
            let target = Target { now, write, word, owner: actor.into(), has_room: false };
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
