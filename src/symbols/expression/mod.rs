//! C expressions over a ROM's own types. A `Scope` compiles text once, to a tree that is cheap to
//! evaluate against any `Machine`.

mod address;
mod address_range;
mod compile;
pub(crate) mod completion;
pub(super) mod constant;
mod context;
mod edit;
mod frames;
mod functions;
mod gauges;
pub(crate) mod hexadecimal;
mod kept_walk;
mod lexer;
mod locals;
mod lookup;
mod node;
mod operators;
mod parser;
mod quick;
mod quoted_names;
mod raw_scalars;
pub(crate) mod row_origin;
pub(crate) mod rows;
mod scope;
mod summary;
pub(crate) mod template;
#[cfg(test)]
mod tests;
mod vocabulary;
mod warnings;

use super::encoding::Encoding;
use super::machine::{Location, Machine};
use super::types::{Bits, Field, Kind, TypeId, Types};
use super::value::{Cell, Fault, Place, Reader, Scalar, Value};
use super::{Constant, Variable};
use crate::console::address::Address;
pub(crate) use address::{AddressReader, Addressed, Given, Purpose};
pub(crate) use address_range::AddressRange;
use context::Context;
pub(crate) use context::TableReading;
pub(crate) use edit::COMPUTED;
pub(crate) use lexer::is_nameless;
use node::{Child, Node, recorded_cell};
pub(crate) use quoted_names::UnknownName;
pub(crate) use raw_scalars::Scalars;
use rows::Row;
pub(crate) use scope::{Call, Scope, Setting, Wanted};
use std::ops::Range;
use std::sync::Arc;
pub(crate) use vocabulary::Vocabulary;

/// In bytes.
pub(crate) const LONGEST_EXPRESSION: usize = 4096;
pub(crate) const DEEPEST_NESTING: usize = 64;
/// Counts the operations of the columns, tables and named expressions that one uses, too.
pub(crate) const MOST_OPERATIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct CompileError {
    pub(crate) message: String,
    /// The bytes of the text that are at fault.
    pub(crate) span: Range<usize>,
    /// The text is sound, but names something that this ROM lacks.
    pub(crate) is_missing_name: bool,
}

impl CompileError {
    fn new(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.clone(), is_missing_name: false }
    }

    fn missing(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { is_missing_name: true, ..Self::new(span, message) }
    }
}

/// A compiled expression. It belongs to the scope that made it, and is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// Gives the value, or for something in memory, its location.
    node: Child,
    type_id: TypeId,
    storage: Storage,
    operations: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    Computed,
    Scalar(Encoding, Option<Bits>),
    /// A struct, an array, or something of unknown type.
    Aggregate,
}

impl Expression {
    fn computed(node: Node, type_id: TypeId) -> Self {
        Self { node: node.folded().shared(), type_id, storage: Storage::Computed, operations: 1 }
    }

    fn stored(types: &Types, location: Child, type_id: TypeId, bits: Option<Bits>) -> Self {
        let storage = Encoding::of(types, type_id, bits)
            .map_or(Storage::Aggregate, |encoding| Storage::Scalar(encoding, bits));
        Self { node: location, type_id, storage, operations: 1 }
    }

    pub(crate) fn number(value: i64, type_id: TypeId) -> Self {
        Self::computed(Node::Constant(Scalar::Integer(value)), type_id)
    }

    /// A constant's value is its stored bits, which for fixed point are not what it stands for.
    fn of_constant(types: &Types, Constant { value, type_id }: Constant) -> Self {
        let is_fixed = matches!(types.kind(type_id), Kind::Fixed { .. });
        match Encoding::of(types, type_id, None).filter(|_| is_fixed) {
            Some(encoding) => {
                Self::computed(Node::Constant(encoding.decode(value as u64)), type_id)
            }
            None => Self::number(value, type_id),
        }
    }

    pub(crate) fn at(types: &Types, location: Location, type_id: TypeId) -> Self {
        Self::stored(types, Self::number(location.pointer(), type_id).node, type_id, None)
    }

    pub(crate) fn of_variable(types: &Types, variable: &Variable) -> Self {
        let by_size = raw_scalars::type_of_size(variable.size).unwrap_or(TypeId::VOID);
        Self::at(types, Location::main(variable.address), variable.type_id.unwrap_or(by_size))
    }

    /// A column of the rows that probes add to a per-frame table.
    pub(crate) fn recorded(table: usize, column: usize, type_id: TypeId) -> Self {
        Self::computed(Node::Recorded { table, column }, type_id)
    }

    /// A column of the rows that a [`rows::RowSource`] works out.
    pub(crate) fn supplied(column: usize, type_id: TypeId, texts: Vocabulary) -> Self {
        Self::computed(Node::Supplied(column, texts.into()), type_id)
    }

    /// The name of the innermost of these stretches of code that is running, or an empty text.
    /// They are in order of address.
    pub(crate) fn running(stretches: Vec<(Range<Address>, Arc<str>)>) -> Self {
        Self::computed(Node::Running(stretches), TypeId::TEXT)
    }

    /// A field of this struct, or of the struct that this points to.
    pub(crate) fn field(&self, types: &Types, field: &Field) -> Self {
        let base = if self.type_id.pointee().is_some() { self.target() } else { self.node.clone() };
        let index = Self::number(field.offset.into(), TypeId::INTEGER).node;
        Self::stored(
            types,
            Node::Offset { base, index, stride: 1 }.folded().shared(),
            field.type_id,
            field.bits,
        )
    }

    /// A node for the value. That of an array or a struct is its location.
    fn loaded(&self) -> Child {
        match self.storage {
            Storage::Scalar(encoding, _) => Node::Load(self.node.clone(), encoding).shared(),
            _ => self.node.clone(),
        }
    }

    /// A node for where this pointer leads. Only a constant may lead to address zero.
    fn target(&self) -> Child {
        if self.storage == Storage::Aggregate {
            self.node.clone()
        } else {
            Node::NonNull(self.loaded()).folded().shared()
        }
    }

    pub(crate) fn type_id(&self) -> TypeId {
        self.type_id
    }

    /// Whether its value has no place in memory.
    pub(crate) fn is_computed(&self) -> bool {
        self.storage == Storage::Computed
    }

    /// The value, if it does not depend on the machine.
    pub(crate) fn constant(&self) -> Option<&Scalar> {
        if let (Node::Constant(value), Storage::Computed) = (&**self.node, self.storage) {
            Some(value)
        } else {
            None
        }
    }

    /// The quick way to a number, for conditions and plots. A struct or an array gives its address.
    pub(crate) fn scalar(&self, machine: &dyn Machine) -> Result<Scalar, Fault> {
        self.scalar_for(machine, None)
    }

    pub(crate) fn is_true(&self, machine: &dyn Machine) -> Result<bool, Fault> {
        Ok(self.scalar(machine)?.is_true())
    }

    /// The whole value, with its place if it has one.
    pub(crate) fn evaluate(&self, scope: &Scope, machine: &dyn Machine) -> Result<Cell, Fault> {
        match self.cell_for(&mut Reader::new(&scope.types, machine), None) {
            Cell { value: Value::Unreadable(fault), .. } => Err(fault),
            cell => Ok(cell),
        }
    }

    /// As [`Self::place`], for a table's row.
    pub(crate) fn place_for(
        &self,
        scope: &Scope,
        machine: &dyn Machine,
        row: &Row,
    ) -> Option<Place> {
        let location = Context::run(machine, Some(row), |context| self.node.evaluate(context));
        self.place_at(&scope.types, &location.ok()?)
    }

    /// Where the value is now stored, or `None` if it is computed.
    pub(crate) fn place(
        &self,
        scope: &Scope,
        machine: &dyn Machine,
    ) -> Result<Option<Place>, Fault> {
        Ok(self.place_at(
            &scope.types,
            &Context::run(machine, None, |context| self.node.evaluate(context))?,
        ))
    }

    fn place_at(&self, types: &Types, location: &Scalar) -> Option<Place> {
        let bits = match self.storage {
            Storage::Computed => return None,
            Storage::Scalar(_, bits) => bits,
            Storage::Aggregate => None,
        };
        Some(Place::new(types, Location::from_pointer(location.integer()), self.type_id, bits))
    }

    /// As `scalar`, for an expression that was compiled for a table's rows.
    pub(crate) fn scalar_for(
        &self,
        machine: &dyn Machine,
        row: Option<&Row>,
    ) -> Result<Scalar, Fault> {
        Context::run(machine, row, |context| self.scalar_in(context))
    }

    /// The same, where a reader has the machine's memory at hand.
    pub(crate) fn scalar_with(&self, reader: &Reader, row: Option<&Row>) -> Result<Scalar, Fault> {
        Context::run_with(&reader.memory, reader.reading, row, |context| self.scalar_in(context))
    }

    /// The same for several at once. `None` if any has a fault.
    pub(crate) fn reals_for<const N: usize>(
        expressions: &[Self; N],
        machine: &dyn Machine,
        row: &Row,
    ) -> Option<[f64; N]> {
        Context::run(machine, Some(row), |context| {
            let mut values = [0.0; N];
            for (value, expression) in values.iter_mut().zip(expressions) {
                *value = expression.scalar_in(context).ok()?.real();
            }
            Some(values)
        })
    }

    #[inline(always)]
    fn scalar_in(&self, context: &Context) -> Result<Scalar, Fault> {
        let result = self.node.evaluate(context)?;
        match self.storage {
            Storage::Scalar(encoding, _) => {
                encoding.load(context.memory(), Location::from_pointer(result.integer()))
            }
            _ => Ok(result),
        }
    }

    /// The value as it is shown.
    pub(crate) fn text_for(&self, reader: &mut Reader, row: Option<&Row>) -> String {
        match self.cell_for(reader, row).value {
            Value::Text(text) => String::from(&*text),
            other => other.to_string(),
        }
    }

    pub(crate) fn cell_for(&self, reader: &mut Reader, row: Option<&Row>) -> Cell {
        let evaluate = |context: &Context| self.node.evaluate(context);
        let result = match (&**self.node, row) {
            (&Node::Recorded { table, column }, Some(row)) => {
                recorded_cell(reader.memory.machine, table, row, column)
            }
            _ => Context::run_with(&reader.memory, reader.reading, row, evaluate),
        };
        match result {
            Err(fault) => fault.into(),
            Ok(result) => match self.place_at(reader.types, &result) {
                Some(place) => reader.cell(place),
                None => Cell { value: reader.typed(result, self.type_id), place: None },
            },
        }
    }
}
