//! C expressions over a ROM's own types. A `Scope` compiles text once, to a tree that is cheap to
//! evaluate against any `Machine`.

mod compile;
mod edit;
mod functions;
mod lexer;
mod lookup;
mod node;
mod operators;
mod parser;
pub(crate) mod rows;
pub(crate) mod template;
#[cfg(test)]
mod tests;

use super::machine::{Location, Machine, RomOnly};
use super::names::Rewrite;
use super::types::{Bits, Field, TypeId, Types};
use super::value::{Cell, Encoding, Fault, Place, Reader, Scalar, Value};
use super::{Signature, Symbols, Variable};
use compile::Compiler;
use node::{Context, Node};
use parser::{Form, Syntax};
use rows::{Row, RowType, Shape};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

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
    node: Arc<Node>,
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
        Self { node: Arc::new(node.folded()), type_id, storage: Storage::Computed, operations: 1 }
    }

    fn stored(types: &Types, location: Arc<Node>, type_id: TypeId, bits: Option<Bits>) -> Self {
        let storage = Encoding::of(types, type_id, bits)
            .map_or(Storage::Aggregate, |encoding| Storage::Scalar(encoding, bits));
        Self { node: location, type_id, storage, operations: 1 }
    }

    pub(crate) fn number(value: i64, type_id: TypeId) -> Self {
        Self::computed(Node::Constant(Scalar::Integer(value)), type_id)
    }

    pub(crate) fn at(types: &Types, location: Location, type_id: TypeId) -> Self {
        Self::stored(types, Self::number(location.pointer(), type_id).node, type_id, None)
    }

    pub(crate) fn of_variable(types: &Types, variable: &Variable) -> Self {
        let by_size = match variable.size {
            1 => TypeId::U8,
            2 => TypeId::U16,
            4 => TypeId::U32,
            _ => TypeId::VOID,
        };
        Self::at(types, Location::main(variable.address), variable.type_id.unwrap_or(by_size))
    }

    /// A column of the rows that probes add to a per-frame table.
    pub(crate) fn recorded(table: usize, column: usize, type_id: TypeId) -> Self {
        Self::computed(Node::Recorded { table, column }, type_id)
    }

    /// A field of this struct, or of the struct that this points to.
    pub(crate) fn field(&self, types: &Types, field: &Field) -> Self {
        let base = if self.type_id.pointee().is_some() { self.target() } else { self.node.clone() };
        let index = Self::number(field.offset.into(), TypeId::INTEGER).node;
        Self::stored(
            types,
            Arc::new(Node::Offset { base, index, stride: 1 }.folded()),
            field.type_id,
            field.bits,
        )
    }

    /// A node for the value. That of an array or a struct is its location.
    fn loaded(&self) -> Arc<Node> {
        match self.storage {
            Storage::Scalar(encoding, _) => Arc::new(Node::Load(self.node.clone(), encoding)),
            _ => self.node.clone(),
        }
    }

    /// A node for where this pointer leads. Only a constant may lead to address zero.
    fn target(&self) -> Arc<Node> {
        if self.storage == Storage::Aggregate {
            self.node.clone()
        } else {
            Arc::new(Node::NonNull(self.loaded()).folded())
        }
    }

    pub(crate) fn type_id(&self) -> TypeId {
        self.type_id
    }

    pub(crate) fn is_scalar(&self) -> bool {
        self.storage != Storage::Aggregate
    }

    /// The value, if it does not depend on the machine.
    pub(crate) fn constant(&self) -> Option<&Scalar> {
        if let (Node::Constant(value), Storage::Computed) = (&*self.node, self.storage) {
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
        let result = Context::run(machine, row, |context| self.node.evaluate(context))?;
        match self.storage {
            Storage::Scalar(encoding, _) => {
                encoding.load(machine, Location::from_pointer(result.integer()))
            }
            _ => Ok(result),
        }
    }

    pub(crate) fn cell_for(&self, reader: &mut Reader, row: Option<&Row>) -> Cell {
        match Context::run(reader.machine, row, |context| self.node.evaluate(context)) {
            Err(fault) => fault.into(),
            Ok(result) => match self.place_at(reader.types, &result) {
                Some(place) => reader.cell(place),
                None => Cell { value: reader.typed(result, self.type_id), place: None },
            },
        }
    }
}

/// The call of a C function in which an expression will be evaluated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) signature: Option<&'a Signature>,
    /// The function has just returned. Otherwise its first instruction is next.
    pub(crate) has_returned: bool,
    /// An optimiser's copy may have lost its arguments, or its result too.
    pub(crate) rewrite: Rewrite,
}

/// What an expression can name besides the scope's names.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting<'a> {
    pub(crate) row: Option<&'a RowType>,
    pub(crate) call: Option<Call<'a>>,
    pub(crate) wanted: Wanted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Wanted {
    #[default]
    Anything,
    /// A number, a pointer or a string. `char` arrays and pointers become strings.
    Scalar,
    /// A number or a pointer. An array becomes a pointer.
    Number,
}

/// All the names that expressions can use: the ROM's symbols, and what a profile adds to them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) types: Types,
    definitions: HashMap<String, Expression>,
    tables: HashMap<String, Arc<Shape>>,
}

impl Scope {
    pub(crate) fn new(symbols: Arc<Symbols>) -> Self {
        Self { types: symbols.types.clone(), symbols, ..Self::default() }
    }

    pub(crate) fn define(&mut self, name: &str, expression: Expression) {
        self.definitions.insert(name.to_owned(), expression);
    }

    pub(crate) fn define_table(&mut self, name: &str, shape: Arc<Shape>) {
        self.tables.insert(name.to_owned(), shape);
    }

    pub(crate) fn compile(&self, text: &str) -> Result<Expression, CompileError> {
        self.compile_in(text, Setting::default())
    }

    /// As `compile`, but refuses what cannot be true or false, such as a struct.
    pub(crate) fn compile_condition(&self, text: &str) -> Result<Expression, CompileError> {
        self.compile_in(text, Setting { wanted: Wanted::Number, ..Setting::default() })
    }

    pub(crate) fn compile_in(
        &self,
        text: &str,
        setting: Setting,
    ) -> Result<Expression, CompileError> {
        Compiler::new(self, text, setting).finish(&self.parse(text)?, setting.wanted)
    }

    /// A type as C spells it in a cast, such as `struct Actor *` or `u8[4][2]`.
    pub(crate) fn parse_type(&mut self, text: &str) -> Result<TypeId, CompileError> {
        let name = parser::parse_type(text)?;
        let element = Compiler::new(self, text, Setting::default()).element_type(&name)?;
        Ok(name
            .lengths
            .iter()
            .rfold(element, |element, &length| self.types.add_array(element, length)))
    }

    /// The variables, cells and calls in an expression, each with its text and its value now.
    pub(crate) fn operands(&self, text: &str, machine: &dyn Machine) -> Vec<(String, Cell)> {
        let Ok(syntax) = self.parse(text) else { return Vec::new() };
        let (mut operands, mut waiting): (Vec<(String, Cell)>, _) = (Vec::new(), vec![&syntax]);
        while let Some(syntax) = waiting.pop() {
            let (is_operand, parts): (bool, Vec<&Syntax>) = match &syntax.form {
                Form::Binary(_, left, right) => (false, vec![right, left]),
                Form::Choose(parts) => (false, parts.iter().rev().collect()),
                Form::Unary("-" | "+" | "!" | "~", inner) => (false, vec![inner]),
                Form::Index(_, index) => (true, vec![index]),
                _ => (true, Vec::new()),
            };
            waiting.extend(parts);
            let source = &text[syntax.span.clone()];
            if is_operand
                && operands.iter().all(|(known, _)| known != source)
                && let Ok(operand) =
                    Compiler::new(self, text, Setting::default()).finish(syntax, Wanted::Anything)
                && operand.constant().is_none()
            {
                operands.push((
                    source.to_owned(),
                    operand.cell_for(&mut Reader::new(&self.types, machine), None),
                ));
            }
        }
        operands
    }

    /// The address that a name or an expression stands for, given nothing but the ROM's bytes.
    pub(crate) fn address_of(&self, text: &str, rom: &[u8]) -> Result<Location, CompileError> {
        let syntax = self.parse(text)?;
        let expression = Compiler::new(self, text, Setting::default()).expression(&syntax)?;
        let node = if matches!(syntax.form, Form::Name(_)) {
            expression.node.clone()
        } else {
            expression.loaded()
        };
        let address = Context::run(&RomOnly(rom), None, |context| node.evaluate(context)).map_err(
            |fault| {
                CompileError::new(
                    &syntax.span,
                    format!(
                        "`{text}` must be an address that is known before the game runs ({fault})"
                    ),
                )
            },
        )?;
        Ok(Location::main(Location::from_pointer(address.integer()).address))
    }

    fn parse(&self, text: &str) -> Result<Syntax, CompileError> {
        parser::parse(text, &|name| {
            self.types.named(name).is_some() && self.symbols.variables_named(name).is_empty()
        })
    }
}
