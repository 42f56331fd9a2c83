//! The variables and arrays of the game, of its scenes and of its actors.

use super::{ActorType, Constant, Kind, Project, Table, fields};
use crate::mistakes::Result;
use crate::names::Identifiers;
use crate::source::Span;
use crate::syntax::{Expression, Node, Shape, Verb};

const KINDS: &str = "whole, long, fraction, actor or text";

pub(crate) struct Variable {
    pub(crate) first: Constant,
    pub(crate) is_global: bool,
    pub(crate) is_saved: bool,
    /// For text, the C name of the room that it is copied into.
    pub(crate) room: String,
    pub(crate) span: Span,
}

pub(crate) struct Array {
    pub(crate) kind: Kind,
    pub(crate) length: i32,
    pub(crate) is_global: bool,
    pub(crate) is_saved: bool,
    /// The C name of its `Array`.
    pub(crate) descriptor: String,
    pub(crate) first: Vec<Constant>,
    pub(crate) span: Span,
}

impl Project<'_> {
    pub(super) fn add_variables(&mut self, names: &mut Identifiers) {
        self.check_declared_once(self.nodes);
        let in_scenes = self.declared(Verb::Scene).flat_map(|scene| &scene.body);
        let at_top = self.nodes.iter().map(|node| (node, true));
        for (node, is_global) in at_top.chain(in_scenes.map(|node| (node, false))) {
            let added = match node.verb {
                Verb::Variable => self.add_variable(node, is_global, names),
                Verb::Array => self.add_array(node, is_global, names),
                _ => continue,
            };
            self.note_declaration(node, added);
        }
    }

    pub(crate) fn saves_anything(&self) -> bool {
        self.variables.iter().any(|variable| variable.value.is_saved)
            || self.arrays.iter().any(|array| array.value.is_saved)
    }

    /// Blocks may share a name for a variable or an array, but no block may declare one twice.
    fn check_declared_once(&self, block: &[Node]) {
        let mut seen = Table::new("name");
        for node in block {
            self.check_declared_once(&node.body);
            let name = match (node.verb, node.get("declaration").map(|written| &written.shape)) {
                (Verb::Variable, _) => &node["name"],
                (Verb::Array, Some(Shape::Index(name, _))) => name,
                _ => continue,
            };
            self.sources.mistakes.note(seen.add(name, String::new(), ()));
        }
    }

    pub(super) fn check_unused(&self, written: &Expression) -> Result {
        let name = written.name()?;
        let taken = [
            self.constants.position(name),
            self.variables.position(name),
            self.arrays.position(name),
        ];
        if taken.iter().any(Option::is_some)
            || ["true", "false", "none", "self", "scene"].contains(&name)
        {
            return written
                .span
                .fail(format!("`{name}` already means something else; choose another name"));
        }
        Ok(())
    }

    pub(crate) fn first_value(&self, variable: &Node) -> Result<Constant> {
        let Some(value) = variable.get("value") else {
            return Ok(Constant {
                kind: if variable.has("long") { Kind::Long } else { Kind::Whole },
                bits: 0,
            });
        };
        match self.constant(value)? {
            first if !variable.has("long") => Ok(first),
            first if first.kind.is_whole() => Ok(Constant { kind: Kind::Long, ..first }),
            _ => value.span.fail("a `long` holds a whole number; leave that word out"),
        }
    }

    /// The kind of an array's items, which its first values decide, and those values.
    pub(crate) fn first_items(&self, array: &Node) -> Result<(Kind, Vec<Constant>)> {
        let written = array.get("values").map_or(&[][..], Expression::items);
        let values: Vec<_> =
            written.iter().map(|value| self.constant(value)).collect::<Result<_>>()?;
        let least = if array.has("long") { Kind::Long } else { Kind::Whole };
        let kind = match values.first() {
            Some(Constant { kind: kind @ (Kind::Text | Kind::Actor), .. }) => *kind,
            _ => values.iter().fold(least, |kind, value| {
                if value.kind > Kind::Fraction { kind } else { kind.joined(value.kind) }
            }),
        };
        let convert = |(value, written): (&Constant, &Expression)| {
            Ok(Constant { kind, bits: value.bits_as(kind, written.span)? })
        };
        Ok((kind, values.iter().zip(written).map(convert).collect::<Result<_>>()?))
    }

    fn add_variable(&mut self, node: &Node, is_global: bool, names: &mut Identifiers) -> Result {
        let name = &node["name"];
        let first = self.first_value(node)?;
        let is_saved = is_saved(node, is_global, first.kind != Kind::Actor)?;
        // Scenes take turns, so theirs may share a name.
        match self.variables.get(name.name()?) {
            Some(known) if known.value.is_global && is_global => return Ok(()),
            Some(known) if known.value.is_global => {}
            Some(known) if known.value.first.kind == first.kind => return Ok(()),
            Some(known) => return name.span.fail(format!(
                "another scene's `{}` holds another kind of value ({KINDS}); make them alike, or rename one", known.name
            )),
            None => {}
        }
        self.check_unused(name)?;
        let c = names.for_variable(name.name()?);
        let room = if first.kind == Kind::Text {
            names.fresh(&format!("{c}_room"))
        } else {
            String::new()
        };
        self.variables.add(name, c, Variable { first, is_global, is_saved, room, span: node.span })
    }

    fn add_array(&mut self, node: &Node, is_global: bool, names: &mut Identifiers) -> Result {
        let Shape::Index(name, length) = &node["declaration"].shape else {
            return node["declaration"]
                .span
                .fail("expected a name and a length, as in `array scores[10]`");
        };
        let length = self.whole(length, 1..=32767)?;
        let values = node.get("values").map_or(&[][..], Expression::items);
        if let Some(extra) = values.get(length as usize) {
            return extra.span.fail(format!("the array has room for only {length} values"));
        }
        let (kind, first) = self.first_items(node)?;
        let is_saved = is_saved(node, is_global, kind <= Kind::Fraction)?;
        match self.arrays.get(name.name()?).filter(|known| !known.value.is_global) {
            Some(known) if (known.value.length, known.value.kind) == (length, kind) => {
                return Ok(());
            }
            Some(known) => {
                return name.span.fail(format!(
                    "another scene's `{}` has {} items, or another kind of them; make them alike, or rename one",
                    known.name, known.value.length
                ));
            }
            None => self.check_unused(name)?,
        }
        let c = names.for_variable(name.name()?);
        let descriptor = names.fresh(&format!("{}_array", name.name()?));
        let array = Array { kind, length, is_global, is_saved, descriptor, first, span: node.span };
        self.arrays.add(name, c, array)
    }

    pub(super) fn add_actor_variable(
        &mut self,
        actor: &ActorType,
        line: &Node,
        field_names: &mut Identifiers,
    ) -> Result {
        let written = &line["name"];
        let kind = self.first_value(line)?.kind;
        let name = written.name()?;
        is_saved(line, false, true)?;
        self.check_unused(written)?;
        let is_of_motion = matches!(name, "gravity" | "jump");
        if is_of_motion && !self.is_format_1() {
            return written.span.fail(format!(
                "every actor has `{name}` already; give it a first value with `{name} = 0.5`, without `var`, or choose another name"
            ));
        }
        if is_of_motion && actor.node.children(Verb::Platformer).next().is_some() {
            let what = format!(
                "this is a variable like any other, and does not change how the actor moves, as the property `{name}` would"
            );
            self.warn_of_format(written.span, &what);
        }
        match self.actor_variables.get(name) {
            _ if fields::field(name).is_some_and(|field| !field.yields) => {
                written.span.fail(format!("every actor has `{name}` already; choose another name"))
            }
            Some(known) if known.value != kind => written.span.fail(format!(
                "another actor's `{name}` holds another kind of value ({KINDS}); make them alike, or rename one"
            )),
            Some(_) => Ok(()),
            None => self.actor_variables.add(written, field_names.fresh(name), kind),
        }
    }
}

fn is_saved(node: &Node, is_global: bool, can_be_saved: bool) -> Result<bool> {
    match node.get("saved") {
        Some(word) if !is_global => word.span.fail(
            "only what lasts for the whole game can be saved; declare it at the top of a file",
        ),
        Some(word) if !can_be_saved => word
            .span
            .fail("numbers, arrays of numbers and text can be saved, and this is none of those"),
        word => Ok(word.is_some()),
    }
}
