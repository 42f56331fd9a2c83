//! The actors that a scene, a map or another actor places, and their first values.

use super::{Emitter, joined};
use crate::assets::map::Object;
use crate::compile::Thing;
use crate::mistakes::{Result, suggestion};
use crate::project::fields::{self, Write};
use crate::project::{Constant, Kind};
use crate::source::Span;
use crate::syntax::{Node, Verb};
use tiled::PropertyValue;

pub(super) struct Placement {
    pub(super) span: Span,
    /// With all its children.
    pub(super) count: usize,
    depth: i32,
    c: String,
}

/// What `place` and a map's object both give.
#[derive(Default)]
struct Request {
    span: Span,
    type_index: usize,
    name: Option<String>,
    key: Option<String>,
    position: (i32, i32),
    inactive: bool,
    detached: bool,
    values: Vec<(String, Constant, Span)>,
    children: Vec<Placement>,
}

impl Emitter<'_> {
    /// The `name = value` lines of a block.
    fn assigned(&self, node: &Node) -> Result<Vec<(String, Constant, Span)>> {
        let read = |line: &Node| match line["sign"].name()? {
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
        values.retain(|value| value.1.bits != 0);
        values.extend(self.assigned(actor.value.node)?);
        Ok(match self.settings(index, &values)? {
            words if words.is_empty() => "NULL".into(),
            words => self.table("Setting", &format!("{}_settings", actor.name), &words),
        })
    }

    fn settings(&self, index: usize, values: &[(String, Constant, Span)]) -> Result<Vec<String>> {
        let project = self.project;
        let mut words = Vec::new();
        let actor = &project.types[index];
        let settable = fields::FIELDS
            .iter()
            .filter(|field| field.write == Write::Word || ["depth", "frame"].contains(&field.name));
        for (name, value, span) in values {
            let mut word = |c: &str, after: &str, bits: i32| {
                words.push(format!("{{OFFSET({c}){after}, {}}}", bits as i16))
            };
            if let Some(variable) =
                project.actor_variables.get(name).filter(|_| actor.value.has_variable(name))
            {
                let bits = value.bits_as(variable.value, *span)?;
                if variable.value == Kind::Fraction {
                    word(&variable.c, "", bits >> 16);
                }
                word(&variable.c, if variable.value == Kind::Fraction { " + 2" } else { "" }, bits);
            } else if let Some(field) = settable.clone().find(|field| field.name == name) {
                let bits = value.bits_as(field.kind, *span)?;
                if i16::try_from(bits).is_err() {
                    return span.fail("too large: a speed or a scale goes from -128 to 127");
                }
                word(name, "", bits);
            } else if name == "flip" {
                word("scale_x", "", if value.bits == 0 { 256 } else { -256 });
            } else {
                let known =
                    project.actor_variables.names().filter(|name| actor.value.has_variable(name));
                let cure = suggestion(name, known.chain(settable.map(|field| field.name)));
                let cure =
                    cure.unwrap_or_else(|| "declare it with `var`, or set it in `on start`".into());
                return span.fail(format!(
                    "`{}` has no `{name}` that can be given a first value; {cure}",
                    actor.name
                ));
            }
        }
        if !words.is_empty() {
            words.push("{END_OF_SETTINGS, 0}".into());
        }
        Ok(words)
    }

    pub(super) fn written_placements(
        &mut self,
        holder: &Node,
        owner: Thing,
    ) -> Result<Vec<Placement>> {
        let project = self.project;
        let mut placements = Vec::new();
        for node in holder.children(Verb::Place) {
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
                children: self.written_placements(node, owner)?,
            };
            for (name, written) in
                ["depth", "team"].into_iter().filter_map(|name| Some((name, node.get(name)?)))
            {
                request.values.push((name.into(), project.constant(written)?, written.span));
            }
            if holder.verb != Verb::Scene {
                self.needs.children.insert(request.type_index);
            }
            placements.push(self.placement(request, owner)?);
        }
        Ok(placements)
    }

    /// `span` is that of the map's file name.
    pub(super) fn drawn_placement(
        &mut self,
        object: &Object,
        span: Span,
        owner: Thing,
    ) -> Result<Placement> {
        let in_object =
            |cause: &str| span.mistake(format!("object {} of this map: {cause}", object.id));
        let Some(type_index) = self.project.types.position(&object.class) else {
            let cure = suggestion(&object.class, self.project.types.names())
                .unwrap_or_else(|| "declare it, or clear the class".into());
            return Err(in_object(&format!("its class `{}` is no actor; {cure}", object.class)));
        };
        let [left, top, right, bottom] = object.area;
        let name = Some(object.name.clone()).filter(|name| !name.is_empty());
        let mut request = Request {
            span,
            type_index,
            name,
            position: ((left + right) / 2, (top + bottom) / 2),
            ..Request::default()
        };
        for (name, value) in &object.properties {
            let mut set = |constant| request.values.push((name.trim().to_owned(), constant, span));
            match (name.trim(), value) {
                ("key", PropertyValue::StringValue(key)) => request.key = Some(key.clone()),
                ("inactive", &PropertyValue::BoolValue(flag)) => request.inactive = flag,
                ("detached", &PropertyValue::BoolValue(flag)) => request.detached = flag,
                (_, &PropertyValue::BoolValue(flag)) => set(Constant::whole(flag.into())),
                (_, &PropertyValue::IntValue(number @ -32768..=32767)) => {
                    set(Constant::whole(number))
                }
                (_, &PropertyValue::FloatValue(real @ -32768.0..32768.0)) => {
                    set(Constant { kind: Kind::Fraction, bits: (real * 256.0).round() as i32 })
                }
                _ => {
                    return Err(in_object(&format!(
                        "`{name}` must be a bool, or an int or float from -32768 to 32767"
                    )));
                }
            }
        }
        self.placement(request, owner).map_err(|mistake| match mistake.span {
            Some(place) if place == span => in_object(&mistake.message),
            _ => mistake,
        })
    }

    /// An actor of this type, with the children that it is born with.
    fn size_of_type(&self, index: usize, outer: &mut Vec<usize>) -> Result<usize> {
        let mut open: Vec<_> = self.project.types[index].value.node.children(Verb::Place).collect();
        let mut count = 1;
        outer.push(index);
        while let Some(node) = open.pop() {
            let inner = self.project.types.index_of(&node["type"])?;
            if outer.contains(&inner) {
                return node.span.fail(
                    "this actor would contain itself without end; `create` it in a script instead",
                );
            }
            count += self.size_of_type(inner, outer)?;
            if count > self.project.settings.max_actors() {
                return node.span.fail("too many actors: these children alone are more than `max actors` in `game` allows");
            }
            open.extend(node.children(Verb::Place));
        }
        outer.pop();
        Ok(count)
    }

    fn placement(&mut self, request: Request, owner: Thing) -> Result<Placement> {
        let index = request.type_index;
        let actor = &self.project.types[request.type_index];
        self.needs.brings.insert((owner, Thing::Type(index)));
        let count = self.size_of_type(index, &mut Vec::new())?
            + request.children.iter().map(|child| child.count).sum::<usize>();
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
        Ok(Placement { span: request.span, count, depth, c: format!("{{{}}}", joined(fields)) })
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
