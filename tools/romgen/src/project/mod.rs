//! What a project declares, gathered by name from all its files before anything is compiled.

mod constants;
pub(crate) mod fields;
mod functions;
mod gather;
mod settings;
mod table;
mod variables;

use crate::assets::font::Font;
use crate::mistakes::Result;
use crate::source::{Sources, Span};
use crate::syntax::{Node, Verb};
pub(crate) use constants::{Constant, Kind};
use fields::Field;
pub(crate) use functions::Function;
use settings::Settings;
use std::cell::RefCell;
pub(crate) use table::Table;
pub(crate) use variables::{Array, Variable};

pub(crate) struct ActorType<'a> {
    pub(crate) node: &'a Node,
    /// The first is the actor itself.
    pub(crate) components: Vec<&'a Node>,
}

impl<'a> ActorType<'a> {
    /// The lines of the actor and of its components.
    pub(crate) fn lines(&self, verb: Verb) -> impl Iterator<Item = &'a Node> {
        self.components.iter().flat_map(move |component| component.children(verb))
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.lines(Verb::Variable).any(|line| line["name"].as_name() == Some(name))
    }

    pub(crate) fn component_bit(&self, name: &str) -> Option<u16> {
        let position =
            self.components[1..].iter().position(|node| node["name"].as_name() == Some(name));
        position.map(|index| 2 << index)
    }

    pub(crate) fn is_in(&self, group: &str) -> bool {
        let named = self.node.children(Verb::Group).flat_map(|line| line["names"].items());
        named.chain([&self.node["name"]]).any(|name| name.as_name() == Some(group))
    }
}

pub(crate) struct Project<'a> {
    pub(crate) sources: &'a Sources,
    pub(crate) nodes: &'a [Node],
    pub(crate) settings: Settings,
    pub(crate) font: Font,
    /// Each text that is a value, in the font's codes.
    pub(crate) texts: RefCell<Vec<Vec<u8>>>,
    pub(crate) constants: Table<Constant>,
    pub(crate) variables: Table<Variable>,
    pub(crate) arrays: Table<Array>,
    /// Variables of one name are one field of `Actor`, whichever types declare them.
    pub(crate) actor_variables: Table<Kind>,
    pub(crate) types: Table<ActorType<'a>>,
    /// The names on `group` lines, each with its types.
    pub(crate) named_groups: Table<Vec<usize>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) scenes: Table<&'a Node>,
    pub(crate) sprites: Table<&'a Node>,
    pub(crate) palettes: Table<&'a Node>,
    pub(crate) tunes: Table<&'a Node>,
    pub(crate) sounds: Table<&'a Node>,
    pub(crate) projectiles: Table<&'a Node>,
    pub(crate) particles: Table<&'a Node>,
    pub(crate) triggers: Table<&'a Node>,
    pub(crate) animations: Table<()>,
    /// The animations that have an `on end of`.
    pub(crate) animation_ends: Table<()>,
    pub(crate) messages: Table<()>,
    pub(crate) timers: Table<()>,
    /// Only those that something collides with. The actors that a projectile hits are one.
    pub(crate) groups: Table<()>,
}

impl<'a> Project<'a> {
    pub(crate) fn declared(&self, verb: Verb) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.nodes.iter().filter(move |node| node.verb == verb)
    }

    pub(crate) fn is_format_1(&self) -> bool {
        self.settings.format == 1
    }

    /// Says, in a project of format 1, that format 2 would do better here.
    pub(crate) fn warn_of_format(&self, span: Span, what: &str) {
        if self.is_format_1() {
            let message =
                format!("in format 1, {what}; to change that, write `format 2` in `game`");
            self.sources.mistakes.warn(span, message);
        }
    }

    /// The property that `ACTOR.name` means, unless that is a variable.
    pub(crate) fn field(&self, name: &str) -> Option<&'static Field> {
        fields::field(name).filter(|_| self.actor_variables.position(name).is_none())
    }

    /// Groups are numbered after the types. A group that has a type's name is that type.
    pub(crate) fn type_or_group(&self, name: &str) -> Option<usize> {
        let group = self.named_groups.position(name).filter(|_| !self.declares(name));
        self.types.position(name).or(group.map(|index| self.types.len() + index))
    }

    /// The type that a map's class means. Letter case, spaces and `_` do not matter, if only one fits.
    pub(crate) fn type_like(&self, class: &str) -> Option<usize> {
        let plain = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
        let alike: Vec<_> = (0..self.types.len())
            .filter(|&index| plain(&self.types[index].name) == plain(class))
            .collect();
        self.types.position(class).or(if let [only] = alike[..] { Some(only) } else { None })
    }

    /// The types of a group, or a type by itself.
    pub(crate) fn members(&self, index: usize) -> Vec<usize> {
        let group = index.checked_sub(self.types.len());
        group.map_or(vec![index], |group| self.named_groups[group].value.clone())
    }

    /// Whether a variable, a constant, a type or an animation has this name.
    pub(crate) fn declares(&self, name: &str) -> bool {
        let found = [
            self.constants.position(name),
            self.variables.position(name),
            self.arrays.position(name),
            self.types.position(name),
            self.animations.position(name),
        ];
        found.iter().any(Option::is_some)
    }

    /// Notes a declaration's mistake, if it has one. Uses of its name are then not blamed.
    fn note_declaration(&self, node: &Node, result: Result) {
        let mistakes = &self.sources.mistakes;
        if mistakes.note(result).is_none() {
            let declared = node
                .get("name")
                .or(node.get("declaration"))
                .map(|written| self.sources.text(written.span));
            declared
                .and_then(|text| text.split(['[', '(']).next())
                .inspect(|name| mistakes.doubt(name.trim()));
        }
    }
}
