//! Collects the declarations, and gives each its name in the C.

use super::{ActorType, Project, Settings, Table};
use crate::assets::font::Font;
use crate::mistakes::Result;
use crate::mistakes::suggestion;
use crate::names::Identifiers;
use crate::source::{Sources, Span};
use crate::syntax::{Expression, Node, Verb};
use std::cell::RefCell;

/// A bit of `frame_events` each, beside the actor itself, its behaviour and its waiting scripts.
const MAX_COMPONENTS: usize = 13;
const MAX_GROUPS: usize = 32;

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
            font: Font::default(),
            texts: RefCell::default(),
            named_groups: Table::new("group"),
            functions: Vec::new(),
            animation_ends: Table::new("animation"),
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
        project.font = sources.mistakes.note(Font::letters_of(game)).unwrap_or_default();
        for node in project.declared(Verb::Constant) {
            let value = project.constant(&node["value"]);
            let added =
                value.and_then(|value| project.constants.add(&node["name"], String::new(), value));
            project.note_declaration(node, added);
        }
        project.settings.format = Settings::format_of(&project, game)?;
        // Variables choose their C names first, as those are what a debugger's user types.
        project.add_variables(names);
        names.avoid_statics();
        project.add_types(names);
        for node in nodes {
            let added = project.add_resource(node, names);
            project.note_declaration(node, added);
        }
        project.add_used_names(nodes, names);
        project.add_named_groups(names);
        project.add_functions();
        if project.scenes.is_empty() {
            return game.span.fail("the game has no scene; add `scene NAME { }`");
        }
        project.settings = Settings::read(&project, game);
        Ok(project)
    }

    fn add_types(&mut self, names: &mut Identifiers) {
        let mut shared = Table::new("component");
        for node in self.declared(Verb::Component) {
            self.note_declaration(node, shared.add(&node["name"], String::new(), node));
        }
        let mut field_names = Identifiers::of_actor();
        for node in
            self.nodes.iter().filter(|node| matches!(node.verb, Verb::Actor | Verb::Context))
        {
            let actor = ActorType { node, components: self.components_of(node, &shared) };
            for line in actor.lines(Verb::Variable) {
                let added = self.add_actor_variable(&actor, line, &mut field_names);
                self.note_declaration(line, added);
            }
            let name = &node["name"];
            let added = self
                .check_unused(name)
                .and_then(|()| self.types.add(name, names.fresh(name.name()?), actor));
            self.note_declaration(node, added);
        }
    }

    fn components_of(&self, actor: &'a Node, shared: &Table<&'a Node>) -> Vec<&'a Node> {
        let mut own = Table::new("component");
        let mut add = |name: &Expression, component: Result<&'a Node>| {
            if own.len() == MAX_COMPONENTS {
                return name
                    .span
                    .fail(format!("too many components: an actor has up to {MAX_COMPONENTS}"));
            }
            own.add(name, String::new(), component?)
        };
        for line in &actor.body {
            if line.verb == Verb::Component {
                self.sources.mistakes.note(add(&line["name"], Ok(line)));
            } else if line.verb == Verb::Use {
                for name in line["names"].items() {
                    self.sources
                        .mistakes
                        .note(add(name, shared.find(name).map(|entry| entry.value)));
                }
            }
        }
        [actor].into_iter().chain(own.iter().map(|entry| entry.value)).collect()
    }

    fn add_resource(&mut self, node: &'a Node, names: &mut Identifiers) -> Result {
        let (table, suffix) = match node.verb {
            Verb::Scene => (&mut self.scenes, "scene"),
            Verb::Sprite => (&mut self.sprites, "sprite"),
            Verb::Palette => (&mut self.palettes, "palette"),
            Verb::Music | Verb::Song => (&mut self.tunes, "music"),
            Verb::Tone | Verb::Noise | Verb::Sample => (&mut self.sounds, "sound"),
            Verb::Projectile if self.has_group(node["name"].name()?) => {
                return node["name"].span.fail("an actor or a group has this name; choose another");
            }
            Verb::Projectile => (&mut self.projectiles, "kind"),
            Verb::Particle => (&mut self.particles, "kind"),
            Verb::Trigger => (&mut self.triggers, "trigger"),
            _ => return Ok(()),
        };
        table.add(&node["name"], names.fresh(&format!("{}_{suffix}", node["name"].name()?)), node)
    }

    fn has_group(&self, name: &str) -> bool {
        self.types.iter().any(|actor| actor.value.is_in(name))
    }

    fn add_named_groups(&mut self, names: &mut Identifiers) {
        let lines = self.types.iter().flat_map(|actor| actor.value.node.children(Verb::Group));
        for written in lines.flat_map(|line| line["names"].items()) {
            let Some(name) =
                written.as_name().filter(|name| self.named_groups.position(name).is_none())
            else {
                continue;
            };
            let members = (0..self.types.len())
                .filter(|&index| self.types[index].value.is_in(name))
                .collect();
            let added =
                self.named_groups.add(written, names.fresh(&format!("{name}_types")), members);
            self.sources.mistakes.note(added);
        }
    }

    /// The names that need no declaration of their own.
    fn add_used_names(&mut self, nodes: &[Node], names: &mut Identifiers) {
        for node in nodes {
            self.add_used_names(&node.body, names);
            let added = self.add_used_name(node, names);
            self.note_declaration(node, added);
        }
    }

    fn add_used_name(&mut self, node: &Node, names: &mut Identifiers) -> Result {
        let (table, written, pattern) = match node.verb {
            Verb::Animation | Verb::AnimationOfRow | Verb::AnimationOfRange => {
                (&mut self.animations, &node["name"], "{}_animation")
            }
            Verb::OnEndOf => (&mut self.animation_ends, &node["animation"], "end_of_{}"),
            Verb::OnMessage => (&mut self.messages, &node["name"], "{}"),
            Verb::OnTimer => (&mut self.timers, &node["name"], "{}_timer"),
            Verb::Projectile => (&mut self.groups, &node["name"], "touching_{}"),
            Verb::OnCollide | Verb::Trigger => {
                let written = &node["group"];
                let name = written.name()?;
                if !self.has_group(name) {
                    let cure = suggestion(name, self.types.names());
                    let cure =
                        cure.unwrap_or_else(|| format!("write `group {name}` in its actors"));
                    // Each use is a mistake of its own, and the script is still compiled.
                    let message = format!("there is no actor or group `{name}`; {cure}");
                    self.sources.mistakes.add(written.span.unknown_name(message));
                }
                (&mut self.groups, written, "touching_{}")
            }
            _ => return Ok(()),
        };
        if table.position(written.name()?).is_some() {
            return Ok(());
        }
        table.add(written, names.fresh(&pattern.replace("{}", written.name()?)), ())?;
        if pattern.starts_with("touching") && self.groups.len() > MAX_GROUPS {
            return written.span.fail(format!(
                "too many things to collide with: a game has {MAX_GROUPS}, projectiles included; put several actors in one `group`"
            ));
        }
        Ok(())
    }
}
