//! What a project declares, gathered by name from all its files before anything is compiled.

mod constants;
pub(crate) mod fields;
mod gather;
mod settings;
mod table;

use crate::mistakes::Result;
use crate::source::{Sources, Span};
use crate::syntax::{Expression, Node, Verb};
pub(crate) use constants::{Constant, Kind};
use settings::Settings;
pub(crate) use table::Table;

pub(crate) struct Variable {
    pub(crate) first: Constant,
    pub(crate) is_global: bool,
}

pub(crate) struct Array {
    pub(crate) length: i32,
    pub(crate) is_global: bool,
    /// The C name of its `Array`.
    pub(crate) descriptor: String,
    pub(crate) first: Vec<i32>,
    pub(crate) span: Span,
}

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
    pub(crate) constants: Table<Constant>,
    pub(crate) variables: Table<Variable>,
    pub(crate) arrays: Table<Array>,
    /// Variables of one name are one field of `Actor`, whichever types declare them.
    pub(crate) actor_variables: Table<Kind>,
    pub(crate) types: Table<ActorType<'a>>,
    pub(crate) scenes: Table<&'a Node>,
    pub(crate) sprites: Table<&'a Node>,
    pub(crate) palettes: Table<&'a Node>,
    pub(crate) tunes: Table<&'a Node>,
    pub(crate) sounds: Table<&'a Node>,
    pub(crate) projectiles: Table<&'a Node>,
    pub(crate) particles: Table<&'a Node>,
    pub(crate) triggers: Table<&'a Node>,
    pub(crate) animations: Table<()>,
    pub(crate) messages: Table<()>,
    pub(crate) timers: Table<()>,
    /// Only those that something collides with. The actors that a projectile hits are one.
    pub(crate) groups: Table<()>,
}

impl<'a> Project<'a> {
    pub(crate) fn declared(&self, verb: Verb) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.nodes.iter().filter(move |node| node.verb == verb)
    }

    pub(crate) fn first_items(&self, array: &Node) -> Result<Vec<i32>> {
        let values = array.get("values").map_or(&[][..], Expression::items);
        values.iter().map(|value| self.whole(value, -32768..=32767)).collect()
    }

    pub(crate) fn first_value(&self, variable: &Node) -> Result<Constant> {
        variable.get("value").map_or(Ok(Constant::whole(0)), |value| self.constant(value))
    }
}
