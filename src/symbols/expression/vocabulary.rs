//! The texts that an expression can give. A quoted name outside them is a mistake, which would
//! otherwise make a comparison false for ever.

use super::Expression;
use super::node::Node;
use crate::symbols::Symbols;
use crate::symbols::machine::Location;
use crate::symbols::types::{Enumerators, Kind, Types};
use crate::symbols::value::{Scalar, enumerator};
use std::sync::Arc;

/// Where texts come from that cannot be listed, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unlisted {
    #[default]
    Nowhere,
    /// A pointer that a table or another pointer leads to, which is how games keep names.
    NamePointer,
    /// A variable or a probe, which may as well give a text that the game has put together.
    AnyPointer,
    Anywhere,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    names: Vec<Arc<str>>,
    /// Each may have an index after it.
    tables: Vec<Arc<str>>,
    has_numbers: bool,
    symbols: Option<Arc<Symbols>>,
    pub(super) unlisted: Unlisted,
}

impl Vocabulary {
    pub(super) fn of(node: &Node) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.add_node(node);
        vocabulary
    }

    pub(crate) fn add_name(&mut self, name: &Arc<str>) {
        self.names.push(name.clone());
    }

    /// A row goes by `table` or `table[3]`.
    pub(crate) fn add_rows_of(&mut self, table: &Arc<str>) {
        self.tables.push(table.clone());
    }

    /// Adds the expression's values, as they are shown.
    pub(crate) fn add_values(&mut self, expression: &Expression, types: &Types) {
        match types.kind(expression.type_id) {
            Kind::Text => self.add_node(&expression.node),
            Kind::Enum { values, .. } => self.add_enumerators(values),
            _ => self.widen(Unlisted::Anywhere),
        }
    }

    /// Of several names for one value, only the first is ever shown.
    fn add_enumerators(&mut self, values: &Enumerators) {
        self.names.extend(values.iter().filter_map(|known| enumerator(values, known.1)).cloned());
        self.has_numbers = true;
    }

    fn widen(&mut self, unlisted: Unlisted) {
        self.unlisted = self.unlisted.max(unlisted);
    }

    fn add_node(&mut self, node: &Node) {
        match node {
            Node::Constant(Scalar::Text(text)) => self.add_name(text),
            Node::Choose([_, then, otherwise]) => {
                self.add_node(then);
                self.add_node(otherwise);
            }
            Node::InRow(_, inner) | Node::Witnessed(inner, _) | Node::Previous(inner) => {
                self.add_node(inner)
            }
            Node::EnumeratorName(_, values) => self.add_enumerators(values),
            Node::Running(stretches) => {
                self.names.extend(stretches.iter().map(|(_, name)| name.clone()));
                self.names.push("".into());
            }
            Node::SymbolName(_, symbols) => {
                self.symbols = Some(symbols.clone());
                self.has_numbers = true;
                self.names.push("NULL".into());
            }
            Node::Supplied(_, theirs) => {
                self.names.extend_from_slice(&theirs.names);
                self.tables.extend_from_slice(&theirs.tables);
                self.has_numbers |= theirs.has_numbers;
                self.symbols = self.symbols.take().or(theirs.symbols.clone());
                self.widen(theirs.unlisted);
            }
            Node::Text(start, length) => {
                self.names.push("".into());
                self.widen(match &***start {
                    Node::Load(pointer, _) if is_fixed_in_ram(pointer) => Unlisted::AnyPointer,
                    _ if length.is_some() || is_fixed_in_ram(start) => Unlisted::Anywhere,
                    _ => Unlisted::NamePointer,
                });
            }
            Node::Recorded { .. } => self.widen(Unlisted::AnyPointer),
            _ => self.widen(Unlisted::Anywhere),
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let of_symbols = self.symbols.iter().flat_map(|symbols| symbols.names());
        self.names.iter().chain(&self.tables).map(|name| &**name).chain(of_symbols)
    }

    pub(super) fn lists(&self, text: &str) -> bool {
        let before = |mark| text.rsplit_once(mark).map(|(name, _)| name);
        let is_number = text.parse::<i64>().is_ok() || text.starts_with("0x");
        self.has_numbers && is_number
            || self.tables.iter().any(|table| Some(&**table) == before("["))
            || self.names().any(|name| name == text)
            || self.symbols.is_some() && self.names().any(|name| Some(name) == before("+0x"))
    }
}

/// Whether an address lies in a variable in RAM, as against being found through a pointer or a row.
fn is_fixed_in_ram(address: &Node) -> bool {
    match address {
        Node::Constant(pointer) => {
            Location::from_pointer(pointer.integer()).address.in_work_ram().is_some()
        }
        Node::Offset { base, .. } => is_fixed_in_ram(base),
        _ => false,
    }
}
