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
    pub(super) fn definitions(&mut self, scripts: &Scripts) {
        self.tables += "MAYBE_UNUSED static const Script *const no_touch_scripts[GROUP_COUNT];\n\n";
        let mut definitions = Vec::new();
        for index in 0..self.project.types.len() {
            let definition = self.definition(scripts, index);
            definitions.push(self.noted(definition));
        }
        definitions.push("[NO_TYPE] = {0}".into());
        self.tables += &format!("const Definition definitions[] = {};\n\n", rows(definitions, 1));
    }

    /// The centre of a type's box, and its width and height.
    pub(super) fn area_of(&self, index: usize) -> Result<[i32; 4]> {
        let project = self.project;
        let actor = project.types[index].value.node;
        if let Some(line) = actor.child(Verb::Box)? {
            let offset = |name| project.whole_or(line, name, -4096..=4096, 0);
            let side = |name| project.whole(&line[name], 1..=4096);
            return Ok([offset("x")?, offset("y")?, side("width")?, side("height")?]);
        }
        let sheet = self.sprite_of(index)?.map(|sprite| &self.sheets[sprite]);
        Ok(sheet.map_or([0; 4], |sheet| [0, 0, sheet.width as i32, sheet.height as i32]))
    }

    pub(super) fn sprite_of(&self, index: usize) -> Result<Option<usize>> {
        let actor = self.project.types[index].value.node;
        match actor.child(Verb::Look)? {
            Some(line) if actor.verb == Verb::Context => {
                line.span.fail("a context has no sprite; make this an `actor`")
            }
            line => line.map(|line| self.project.sprites.index_of(&line["sprite"])).transpose(),
        }
    }

    fn definition(&mut self, scripts: &Scripts, index: usize) -> Result<String> {
        let project = self.project;
        let entry = &project.types[index];
        let actor = &project.types[index].value;
        let mut fields = vec![("name", self.needs.label(&entry.name))];
        if let Some(sprite) = self.noted(self.sprite_of(index)) {
            self.needs.brings.insert((Thing::Type(index), Thing::Sprite(sprite)));
            fields.push(("sprite", format!("&{}", project.sprites[sprite].c)));
        }
        let [x, y, width, height] = self.noted(self.area_of(index));
        fields.push(("box", centred(x, y, width, height)));
        let mut solidities =
            actor.node.body.iter().filter(|line| matches!(line.verb, Verb::Solid | Verb::Platform));
        if let Some(line) = solidities.next() {
            self.needs.modules.insert("solids");
            fields.push((
                "solidity",
                if line.verb == Verb::Solid { "SOLID_ALL_ROUND" } else { "SOLID_ON_TOP" }.into(),
            ));
        }
        if let Some(second) = solidities.next() {
            return second.span.fail("an actor is `solid` or a `platform`; keep one");
        }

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
            let values = self.behaviour(line);
            fields.extend(self.noted(values));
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
            ("frame_events", frame_events.into()),
        ];
        fields.extend(
            numbers
                .into_iter()
                .filter(|field| field.1 != 0)
                .map(|(name, value)| (name, format!("{value:#x}"))),
        );
        fields.push(("updates", self.script_list(scripts, actor.node, true)));
        let others = self.script_list(scripts, actor.node, false);
        fields.push(("touch_scripts", self.touch_scripts(scripts, index, &others, watched)));
        fields.push(("scripts", others));
        let settings = self.first_settings(index);
        fields.push(("settings", self.noted(settings)));
        let children = self.written_placements(actor.node, Thing::Type(index));
        fields
            .push(("children", self.placement_list(&format!("{}_children", entry.name), children)));
        let words = self.variable_words(index);
        if !words.is_empty() {
            fields.push(("variable_words", format!("(const u16[]){{{}, 0}}", words.join(", "))));
        }
        Ok(format!("[{}] = {}", entry.c, initialiser(&fields)))
    }

    /// The offset in `Actor` of each word of a type's own variables.
    pub(super) fn variable_words(&self, index: usize) -> Vec<String> {
        let actor = &self.project.types[index].value;
        let own = self
            .project
            .actor_variables
            .iter()
            .filter(|variable| actor.has_variable(&variable.name));
        own.flat_map(|variable| {
            (0..variable.value.stored_words())
                .map(|word| format!("OFFSET({}) + {}", variable.c, word * 2))
        })
        .collect()
    }

    fn touch_scripts(
        &mut self,
        scripts: &Scripts,
        index: usize,
        list: &str,
        watched: u32,
    ) -> String {
        let actor = &self.project.types[index];
        if watched == 0 {
            return "no_touch_scripts".into();
        }
        let first_for = |(bit, event): (usize, &str)| {
            let position = scripts
                .position_of(actor.value.node, event)
                .filter(|_| watched >> (bit % 32) & 1 == 1);
            position.map_or("NULL".into(), |position| format!("&{list}[{position}]"))
        };
        let firsts: Vec<_> = self
            .project
            .groups
            .iter()
            .map(|group| group.c.as_str())
            .enumerate()
            .map(first_for)
            .collect();
        self.table("Script *const", &format!("{}_touches", actor.name), &firsts)
    }

    fn behaviour(&mut self, line: &Node) -> Result<Vec<(&'static str, String)>> {
        let name = match line.verb {
            Verb::Moving => "MOVING",
            Verb::TopDown => "TOP_DOWN",
            _ => "PLATFORMER",
        };
        let pad = self.project.whole_or(line, "pad", 1..=2, line.has("player").into())?;
        self.needs.reads_second_pad |= pad == 2;
        let is_player = pad > 0;
        let moves_plainly = line.verb != Verb::Moving && !self.project.settings.frame_needs_active;
        let mut fields = vec![
            ("behaviour", name.into()),
            ("player", pad.to_string()),
            ("moves_plainly", u8::from(moves_plainly).to_string()),
        ];
        // Without friction, a speed that a script sets is kept.
        let friction = if is_player { 64 } else { 0 };
        for (name, usual) in [
            ("speed", 512),
            ("acceleration", 64),
            ("friction", friction),
            ("gravity", if line.verb == Verb::Platformer { 64 } else { 0 }),
            ("jump", 1280),
        ] {
            fields.push((name, self.project.rate_or(line, name, usual)?.to_string()));
        }
        Ok(fields)
    }

    /// The groups that it is in, and those that it collides with.
    fn groups_of(&self, actor: &ActorType) -> (u32, u32) {
        let mut groups = 0;
        let mut watched = 0;
        for (bit, group) in self.project.groups.names().enumerate().take(32) {
            let handles = |verb, argument| {
                actor.lines(verb).any(|line| line[argument].as_name() == Some(group))
            };
            groups |= u32::from(actor.is_in(group) || handles(Verb::OnHit, "projectile")) << bit;
            watched |= u32::from(handles(Verb::OnCollide, "group")) << bit;
        }
        (groups, watched)
    }

    pub(super) fn temporary_triggers(&mut self, scripts: &Scripts) {
        for trigger in self.project.triggers.iter() {
            let initialiser = self.trigger(scripts, trigger.value, None);
            self.tables +=
                &format!("const Trigger {} = {};\n\n", trigger.c, self.noted(initialiser));
        }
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
        let list = self.script_list(scripts, node, false);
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
