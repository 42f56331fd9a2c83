//! Collects the declarations, and gives each its name in the C.

use super::{ActorType, Array, Project, Settings, Table, Variable, fields};
use crate::mistakes::Result;
use crate::names::Identifiers;
use crate::source::{Sources, Span};
use crate::syntax::{Expression, Node, Shape, Verb};

/// A bit of `frame_events` each, beside the actor itself, its behaviour and its waiting scripts.
const MAX_COMPONENTS: usize = 13;
const MAX_GROUPS: usize = 16;

/// Blocks may share a name for a variable or an array, but no block may declare one twice.
fn check_declared_once(block: &[Node]) -> Result {
    let mut seen = Table::new("name");
    for node in block {
        check_declared_once(&node.body)?;
        match (node.verb, node.get("declaration").map(|written| &written.shape)) {
            (Verb::Variable, _) => seen.add(&node["name"], String::new(), ())?,
            (Verb::Array, Some(Shape::Index(name, _))) => seen.add(name, String::new(), ())?,
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Project<'a> {
    pub(crate) fn gather(
        sources: &'a Sources,
        nodes: &'a [Node],
        names: &mut Identifiers,
    ) -> Result<Self> {
        let mut project = Self {
            sources,
            nodes,
            settings: Settings::default(),
            constants: Table::new("constant"),
            variables: Table::new("variable"),
            arrays: Table::new("array"),
            actor_variables: Table::new("variable"),
            types: Table::new("actor"),
            scenes: Table::new("scene"),
            sprites: Table::new("sprite"),
            palettes: Table::new("palette"),
            tunes: Table::new("music"),
            sounds: Table::new("sound"),
            projectiles: Table::new("projectile"),
            particles: Table::new("particle"),
            triggers: Table::new("temporary trigger"),
            animations: Table::new("animation"),
            messages: Table::new("`on message` script for"),
            timers: Table::new("`on timer` script for"),
            groups: Table::new("group"),
        };
        for node in project.declared(Verb::Constant) {
            let value = project.constant(&node["value"])?;
            project.constants.add(&node["name"], String::new(), value)?;
        }
        check_declared_once(nodes)?;
        // Variables choose their C names first, as those are what a debugger's user types.
        let in_scenes = project.declared(Verb::Scene).flat_map(|scene| &scene.body);
        for (node, is_global) in
            nodes.iter().map(|node| (node, true)).chain(in_scenes.map(|node| (node, false)))
        {
            match node.verb {
                Verb::Variable => project.add_variable(node, is_global, names)?,
                Verb::Array => project.add_array(node, is_global, names)?,
                _ => {}
            }
        }
        names.avoid_statics();
        project.add_types(names)?;
        project.add_resources(names)?;
        project.add_used_names(nodes, names)?;
        let mut games = project.declared(Verb::Game);
        let Some(game) = games.next() else {
            return Span::default()
                .fail("the project has no `game \"Its title\" { first scene NAME }`; add one");
        };
        if let Some(second) = games.next() {
            return second
                .span
                .fail("a second `game`: all .game files in a folder and below it are one project");
        }
        if project.scenes.is_empty() {
            return game.span.fail("the game has no scene; add `scene NAME { }`");
        }
        project.settings = Settings::read(&project, game)?;
        Ok(project)
    }

    fn check_unused(&self, written: &Expression) -> Result {
        let name = written.name()?;
        let mut taken =
            self.constants.names().chain(self.variables.names()).chain(self.arrays.names());
        if taken.any(|other| other == name)
            || ["true", "false", "none", "self", "scene"].contains(&name)
        {
            return written
                .span
                .fail(format!("`{name}` already means something else; choose another name"));
        }
        Ok(())
    }

    fn add_variable(&mut self, node: &Node, is_global: bool, names: &mut Identifiers) -> Result {
        let name = &node["name"];
        let first = self.first_value(node)?;
        // Scenes take turns, so theirs may share a name.
        match self.variables.get(name.name()?).filter(|known| !known.value.is_global) {
            Some(known) if known.value.first.kind == first.kind => return Ok(()),
            Some(known) => return name.span.fail(format!(
                "another scene's `{}` holds another kind of value (whole, fraction or actor); make them alike, or rename one", known.name
            )),
            None => {}
        }
        self.check_unused(name)?;
        self.variables.add(name, names.fresh(name.name()?), Variable { first, is_global })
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
        let first = self.first_items(node)?;
        match self.arrays.get(name.name()?).filter(|known| !known.value.is_global) {
            Some(known) if known.value.length == length => return Ok(()),
            Some(known) => {
                return name.span.fail(format!(
                    "another scene's `{}` has {} items; make them alike, or rename one",
                    known.name, known.value.length
                ));
            }
            None => self.check_unused(name)?,
        }
        let c = names.fresh(name.name()?);
        let descriptor = names.fresh(&format!("{}_array", name.name()?));
        self.arrays.add(name, c, Array { length, is_global, descriptor, first, span: node.span })
    }

    fn add_types(&mut self, names: &mut Identifiers) -> Result {
        let mut shared = Table::new("component");
        for node in self.declared(Verb::Component) {
            shared.add(&node["name"], String::new(), node)?;
        }
        let mut field_names = Identifiers::of_actor();
        for node in
            self.nodes.iter().filter(|node| matches!(node.verb, Verb::Actor | Verb::Context))
        {
            let mut own = Table::new("component");
            for line in &node.body {
                if line.verb == Verb::Component {
                    own.add(&line["name"], String::new(), line)?;
                } else if line.verb == Verb::Use {
                    for name in line["names"].items() {
                        own.add(name, String::new(), shared.find(name)?.value)?;
                    }
                }
                if own.len() > MAX_COMPONENTS {
                    return line
                        .span
                        .fail(format!("too many components: an actor has up to {MAX_COMPONENTS}"));
                }
            }
            let components =
                [node].into_iter().chain(own.iter().map(|entry| entry.value)).collect();
            let actor = ActorType { node, components };
            for line in actor.lines(Verb::Variable) {
                self.add_actor_variable(line, &mut field_names)?;
            }
            self.check_unused(&node["name"])?;
            self.types.add(&node["name"], names.fresh(node["name"].name()?), actor)?;
        }
        Ok(())
    }

    fn add_actor_variable(&mut self, line: &Node, field_names: &mut Identifiers) -> Result {
        let written = &line["name"];
        let kind = self.first_value(line)?.kind;
        let name = written.name()?;
        self.check_unused(written)?;
        match self.actor_variables.get(name) {
            _ if fields::field(name).is_some() => {
                written.span.fail(format!("every actor has `{name}` already; choose another name"))
            }
            Some(known) if known.value != kind => written.span.fail(format!(
                "another actor's `{name}` holds another kind of value (whole, fraction or actor); make them alike, or rename one"
            )),
            Some(_) => Ok(()),
            None => self.actor_variables.add(written, field_names.fresh(name), kind),
        }
    }

    fn add_resources(&mut self, names: &mut Identifiers) -> Result {
        for node in self.nodes {
            let (table, suffix) = match node.verb {
                Verb::Scene => (&mut self.scenes, "scene"),
                Verb::Sprite => (&mut self.sprites, "sprite"),
                Verb::Palette => (&mut self.palettes, "palette"),
                Verb::Music | Verb::Song => (&mut self.tunes, "music"),
                Verb::Tone | Verb::Noise | Verb::Sample => (&mut self.sounds, "sound"),
                Verb::Projectile
                    if self.types.iter().any(|actor| {
                        actor.value.is_in(node["name"].as_name().unwrap_or_default())
                    }) =>
                {
                    return node["name"]
                        .span
                        .fail("an actor or a group has this name; choose another");
                }
                Verb::Projectile => (&mut self.projectiles, "kind"),
                Verb::Particle => (&mut self.particles, "kind"),
                Verb::Trigger => (&mut self.triggers, "trigger"),
                _ => continue,
            };
            table.add(
                &node["name"],
                names.fresh(&format!("{}_{suffix}", node["name"].name()?)),
                node,
            )?;
        }
        Ok(())
    }

    /// The names that need no declaration of their own.
    fn add_used_names(&mut self, nodes: &[Node], names: &mut Identifiers) -> Result {
        for node in nodes {
            self.add_used_names(&node.body, names)?;
            let (table, written, pattern) = match node.verb {
                Verb::Animation => (&mut self.animations, &node["name"], "{}_animation"),
                Verb::OnMessage => (&mut self.messages, &node["name"], "{}"),
                Verb::OnTimer => (&mut self.timers, &node["name"], "{}_timer"),
                Verb::OnHit => {
                    self.projectiles.find(&node["projectile"])?;
                    continue;
                }
                Verb::Projectile => (&mut self.groups, &node["name"], "touching_{}"),
                Verb::OnCollide | Verb::Trigger => {
                    let written = &node["group"];
                    let name = node["group"].name()?;
                    if !self.types.iter().any(|actor| actor.value.is_in(name)) {
                        let cure = crate::mistakes::suggestion(name, self.types.names());
                        let cure =
                            cure.unwrap_or_else(|| format!("write `group {name}` in its actors"));
                        return written
                            .span
                            .fail(format!("there is no actor or group `{name}`; {cure}"));
                    }
                    (&mut self.groups, written, "touching_{}")
                }
                _ => continue,
            };
            if table.position(written.name()?).is_none() {
                table.add(written, names.fresh(&pattern.replace("{}", written.name()?)), ())?;
            }
            if self.groups.len() > MAX_GROUPS {
                return written.span.fail(format!(
                    "too many things to collide with: a game has {MAX_GROUPS}, projectiles included; put several actors in one `group`"
                ));
            }
        }
        Ok(())
    }
}
