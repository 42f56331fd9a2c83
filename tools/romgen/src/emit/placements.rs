//! The actors that a scene, a map or another actor places, and their first values.

use super::{Emitter, joined};
use crate::compile::Thing;
use crate::mistakes::{Result, suggestion};
use crate::project::fields::FIELDS;
use crate::project::{Constant, Kind};
use crate::source::Span;
use crate::syntax::{Node, Verb};

pub(super) struct Placement {
    pub(super) span: Span,
    /// Its own, and then those of all its children.
    pub(super) types: Vec<usize>,
    pub(super) position: (i32, i32),
    /// One that has a key, or starts inactive or detached, is one that scripts expect to find.
    pub(super) may_sleep: bool,
    pub(super) depth: i32,
    pub(super) c: String,
}

/// What `place` and a map's object both give.
#[derive(Default)]
pub(super) struct Request {
    pub(super) span: Span,
    pub(super) type_index: usize,
    pub(super) name: Option<String>,
    pub(super) key: Option<String>,
    pub(super) position: (i32, i32),
    pub(super) inactive: bool,
    pub(super) detached: bool,
    pub(super) values: Vec<(String, Constant, Span)>,
    pub(super) children: Vec<Placement>,
}

impl Emitter<'_> {
    /// The `name = value` lines of a block.
    fn assigned(&self, node: &Node) -> Result<Vec<(String, Constant, Span)>> {
        let read = |line: &Node| match line["sign"].name()? {
            "=" if matches!(line["target"].name(), Ok("animation" | "sprite"))
                && self.project.constant(&line["value"]).is_err() =>
            {
                line.span.fail("this cannot be a first value; set it in `on start`")
            }
            "=" => Ok((
                line["target"].name()?.into(),
                self.project.constant(&line["value"])?,
                line.span,
            )),
            _ => line["sign"]
                .span
                .fail("this is a first value, so expected `=`; changes belong in a script"),
        };
        node.children(Verb::Assign).map(read).collect()
    }

    pub(super) fn first_settings(&mut self, index: usize) -> Result<String> {
        let actor = &self.project.types[index];
        let mut values = Vec::new();
        for line in actor.value.lines(Verb::Variable) {
            values.push((
                line["name"].name()?.to_owned(),
                self.project.first_value(line)?,
                line.span,
            ));
        }
        values.retain(|value| value.1.bits != 0 || value.1.kind == Kind::Text);
        values.extend(self.assigned(actor.value.node)?);
        Ok(match self.settings(index, &values)? {
            words if words.is_empty() => "NULL".into(),
            words => self.table("Setting", &format!("{}_settings", actor.name), &words),
        })
    }

    /// The kind of a type's variable or property of this name, if it can be given a first value.
    pub(super) fn settable_kind(&self, index: usize, name: &str) -> Option<Kind> {
        let variable = self
            .project
            .actor_variables
            .get(name)
            .filter(|_| self.project.types[index].value.has_variable(name));
        let field =
            self.project.field(name).filter(|field| field.word().is_some() || name == "flip");
        variable.map(|variable| variable.value).or(field.map(|field| field.kind))
    }

    fn settings(
        &mut self,
        index: usize,
        values: &[(String, Constant, Span)],
    ) -> Result<Vec<String>> {
        let project = self.project;
        let mut words = Vec::new();
        for (name, value, span) in values {
            let mut word = |c: &str, after: &str, bits: i32| {
                words.push(format!("{{OFFSET({c}){after}, {}}}", bits as i16))
            };
            let Some(kind) = self.settable_kind(index, name) else {
                let known =
                    project.actor_variables.names().chain(FIELDS.iter().map(|field| field.name));
                let cure = suggestion(
                    name,
                    known.filter(|name| self.settable_kind(index, name).is_some()),
                );
                let cure =
                    cure.unwrap_or_else(|| "declare it with `var`, or set it in `on start`".into());
                return span.fail(format!(
                    "`{}` has no `{name}` that can be given a first value; {cure}",
                    project.types[index].name
                ));
            };
            let bits = value.bits_as(kind, *span)?;
            match (project.actor_variables.get(name), kind) {
                (Some(variable), Kind::Text) => word(&variable.c, " + 1", bits),
                (Some(variable), Kind::Long | Kind::Fraction) => {
                    word(&variable.c, "", bits >> 16);
                    word(&variable.c, " + 2", bits);
                }
                (Some(variable), _) => word(&variable.c, "", bits),
                _ if name == "flip" => {
                    word("scale_x", "", if value.bits == 0 { 256 } else { -256 })
                }
                _ if i16::try_from(bits).is_err() => {
                    return span.fail("too large: a speed or a scale goes from -128 to 127");
                }
                _ => word(
                    project.field(name).and_then(|field| field.word()).unwrap_or_default(),
                    "",
                    bits,
                ),
            }
            self.needs.reads_second_pad |= name == "pad" && bits == 2;
        }
        if !words.is_empty() {
            words.push("{END_OF_SETTINGS, 0}".into());
        }
        Ok(words)
    }

    pub(super) fn written_placements(&mut self, holder: &Node, owner: Thing) -> Vec<Placement> {
        let mistakes = &self.project.sources.mistakes;
        holder
            .children(Verb::Place)
            .filter_map(|node| mistakes.note(self.written_placement(holder, node, owner)))
            .collect()
    }

    fn written_placement(&mut self, holder: &Node, node: &Node, owner: Thing) -> Result<Placement> {
        let project = self.project;
        let text =
            |name| node.get(name).map(|written| written.text().map(str::to_owned)).transpose();
        let coordinate = |name| project.whole_or(node, name, -32768..=32767, 0);
        let mut request = Request {
            span: node.span,
            type_index: project.types.index_of(&node["type"])?,
            name: text("name")?,
            key: text("key")?,
            position: (coordinate("x")?, coordinate("y")?),
            inactive: node.has("inactive"),
            detached: node.has("detached"),
            values: self.assigned(node)?,
            children: self.written_placements(node, owner),
        };
        for (name, written) in
            ["depth", "team"].into_iter().filter_map(|name| Some((name, node.get(name)?)))
        {
            request.values.push((name.into(), project.constant(written)?, written.span));
        }
        if holder.verb != Verb::Scene {
            self.needs.children.insert(request.type_index);
        }
        self.placement(request, owner)
    }

    /// This type, and those of the children that it is born with.
    fn family_of(&self, index: usize, outer: &mut Vec<usize>) -> Result<Vec<usize>> {
        let mut open: Vec<_> = self.project.types[index].value.node.children(Verb::Place).collect();
        let mut family = vec![index];
        outer.push(index);
        while let Some(node) = open.pop() {
            let inner = self.project.types.index_of(&node["type"])?;
            if outer.contains(&inner) {
                return node.span.fail(
                    "this actor would contain itself without end; `create` it in a script instead",
                );
            }
            family.extend(self.family_of(inner, outer)?);
            if family.len() > self.project.settings.max_actors() {
                return node.span.fail("too many actors: these children alone are more than `max actors` in `game` allows");
            }
            open.extend(node.children(Verb::Place));
        }
        outer.pop();
        Ok(family)
    }

    pub(super) fn placement(&mut self, request: Request, owner: Thing) -> Result<Placement> {
        let index = request.type_index;
        let actor = &self.project.types[request.type_index];
        self.needs.brings.insert((owner, Thing::Type(index)));
        let mut types = self.family_of(index, &mut Vec::new())?;
        types.extend(request.children.iter().flat_map(|child| &child.types));
        let may_sleep = request.key.is_none() && !request.inactive && !request.detached;
        let usual = self.assigned(actor.value.node)?;
        let depth = usual
            .iter()
            .chain(&request.values)
            .rfind(|value| value.0 == "depth")
            .map_or(0, |value| value.1.bits);
        let settings = match self.settings(index, &request.values)? {
            words if words.is_empty() => "NULL".into(),
            words => format!("(const Setting[]){{{}}}", words.join(", ")),
        };
        let fields = [
            self.needs.label(request.name.as_ref().unwrap_or(&actor.name)),
            request.key.map_or("NULL".into(), |key| self.needs.label(&key)),
            actor.c.clone(),
            joined([
                request.inactive.into(),
                request.detached.into(),
                request.position.0,
                request.position.1,
            ]),
            settings,
            self.placement_list(&format!("in_{}", actor.name), request.children),
        ];
        Ok(Placement {
            span: request.span,
            types,
            position: request.position,
            may_sleep,
            depth,
            c: format!("{{{}}}", joined(fields)),
        })
    }

    /// The order of this list is the order in which the actors run: by depth, then as written.
    pub(super) fn placement_list(&mut self, hint: &str, mut placements: Vec<Placement>) -> String {
        if placements.is_empty() {
            return "NULL".into();
        }
        placements.sort_by_key(|placement| placement.depth);
        let items: Vec<_> =
            placements.into_iter().map(|placement| placement.c).chain(["{0}".into()]).collect();
        self.table("Placement", hint, &items)
    }
}
