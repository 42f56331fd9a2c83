//! The definition of each type of actor.

use super::Emitter;
use super::data::rows;
use super::resources::centred;
use super::scripts::Scripts;
use crate::compile::Thing;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::project::ActorType;
use crate::syntax::{Node, Verb};

const FRAME_BEHAVIOUR: u16 = 0x8000;

impl Emitter<'_> {
    pub(super) fn definitions(&mut self, scripts: &Scripts) -> Result {
        let mut definitions: Vec<_> = (0..self.project.types.len())
            .map(|index| self.definition(scripts, index))
            .collect::<Result<_>>()?;
        definitions.push("[NO_TYPE] = {0}".into());
        self.tables += &format!("const Definition definitions[] = {};\n\n", rows(definitions, 1));
        Ok(())
    }

    fn definition(&mut self, scripts: &Scripts, index: usize) -> Result<String> {
        let project = self.project;
        let entry = &project.types[index];
        let actor = &project.types[index].value;
        let mut fields = vec![("name", self.needs.label(&entry.name))];
        let mut area = (0, 0, 0, 0);
        if let Some(line) = actor.node.child(Verb::Look)? {
            if actor.node.verb == Verb::Context {
                return line.span.fail("a context has no sprite; make this an `actor`");
            }
            let sprite = project.sprites.index_of(&line["sprite"])?;
            self.needs.brings.insert((Thing::Type(index), Thing::Sprite(sprite)));
            fields.push(("sprite", format!("&{}", project.sprites[sprite].c)));
            area = (0, 0, self.sheets[sprite].width as i32, self.sheets[sprite].height as i32);
        }
        if let Some(line) = actor.node.child(Verb::Box)? {
            let offset = |name| project.whole_or(line, name, -4096..=4096, 0);
            let side = |name| project.whole(&line[name], 1..=4096);
            area = (offset("x")?, offset("y")?, side("width")?, side("height")?);
        }
        fields.push(("box", centred(area.0, area.1, area.2, area.3)));

        let mut behaviours =
            actor.node.body.iter().filter(|line| {
                matches!(line.verb, Verb::Moving | Verb::TopDown | Verb::Platformer)
            });
        let behaviour = behaviours.next();
        if let Some(second) = behaviours.next() {
            return second
                .span
                .fail("an actor has one of `moving`, `topdown` and `platformer`; keep one");
        }
        let mut frame_events = scripts.frame_events(actor.node);
        if let Some(line) = behaviour {
            frame_events |= FRAME_BEHAVIOUR;
            fields.extend(self.behaviour(line)?);
        }
        let starts_active = actor.node.child(Verb::StartsActive)?.is_some();
        if behaviour.is_some() || starts_active || actor.node.child(Verb::Dynamic)?.is_some() {
            self.needs.dynamic.insert(index);
        }
        let (groups, watched) = self.groups_of(actor);
        let numbers = [
            ("dynamic", self.needs.dynamic.contains(&index).into()),
            ("active_flag", starts_active.into()),
            ("groups", groups),
            ("watched_groups", watched),
            ("frame_events", frame_events),
        ];
        fields.extend(
            numbers
                .into_iter()
                .filter(|field| field.1 != 0)
                .map(|(name, value)| (name, format!("{value:#x}"))),
        );
        fields.push(("updates", self.script_list(scripts, actor.node, true)?));
        fields.push(("scripts", self.script_list(scripts, actor.node, false)?));
        fields.push(("settings", self.first_settings(index)?));
        let children = self.written_placements(actor.node, Thing::Type(index))?;
        fields
            .push(("children", self.placement_list(&format!("{}_children", entry.name), children)));
        Ok(format!("[{}] = {}", entry.c, initialiser(&fields)))
    }

    fn behaviour(&self, line: &Node) -> Result<Vec<(&'static str, String)>> {
        let name = match line.verb {
            Verb::Moving => "MOVING",
            Verb::TopDown => "TOP_DOWN",
            _ => "PLATFORMER",
        };
        let is_player = line.has("player");
        let mut fields =
            vec![("behaviour", name.into()), ("player", u8::from(is_player).to_string())];
        // Without friction, a speed that a script sets is kept.
        let friction = if is_player { 64 } else { 0 };
        for (name, usual) in [
            ("speed", 512),
            ("acceleration", 64),
            ("friction", friction),
            ("gravity", 64),
            ("jump", 1280),
        ] {
            fields.push((name, self.project.rate_or(line, name, usual)?.to_string()));
        }
        Ok(fields)
    }

    /// The groups that it is in, and those that it collides with.
    fn groups_of(&self, actor: &ActorType) -> (u16, u16) {
        let mut groups = 0;
        let mut watched = 0;
        for (bit, group) in self.project.groups.names().enumerate() {
            let handles = |verb, argument| {
                actor.lines(verb).any(|line| line[argument].as_name() == Some(group))
            };
            groups |= u16::from(actor.is_in(group) || handles(Verb::OnHit, "projectile")) << bit;
            watched |= u16::from(handles(Verb::OnCollide, "group")) << bit;
        }
        (groups, watched)
    }

    /// Gives their declarations, which scripts need before the triggers are written.
    pub(super) fn temporary_triggers(&mut self, scripts: &Scripts) -> Result<String> {
        let mut declarations = String::new();
        for trigger in self.project.triggers.iter() {
            let initialiser = self.trigger(scripts, trigger.value, None)?;
            self.tables += &format!("const Trigger {} = {initialiser};\n\n", trigger.c);
            declarations += &format!("extern const Trigger {};\n", trigger.c);
        }
        Ok(declarations)
    }

    /// `drawn` is the area of the map's object of the same name.
    pub(super) fn trigger(
        &mut self,
        scripts: &Scripts,
        node: &Node,
        drawn: Option<[i32; 4]>,
    ) -> Result<String> {
        let project = self.project;
        let name = node["name"].name()?;
        let area = match drawn {
            _ if node.has("size") => {
                let at = |name| project.whole_or(node, name, -16384..=16384, 0);
                let side = |name| project.whole(&node[name], 1..=16384);
                centred(at("x")?, at("y")?, side("width")?, side("height")?)
            }
            Some(edges) => format!("{{{}}}", super::joined(edges)),
            None => return node.span.fail(format!("this trigger has no area; give it `size WIDTH, HEIGHT`, or draw a rectangle named `{name}` in the map")),
        };
        let group = project.groups.index_of(&node["group"])?;
        let list = self.script_list(scripts, node, false)?;
        Ok(format!("{{{}, {area}, {group}, {list}}}", c_string(name)))
    }
}

pub(super) fn initialiser(fields: &[(&str, String)]) -> String {
    let given = fields.iter().filter(|field| field.1 != "NULL");
    format!(
        "{{\n{}    }}",
        given.map(|(name, value)| format!("        .{name} = {value},\n")).collect::<String>()
    )
}
