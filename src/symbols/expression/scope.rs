//! The names that expressions can use, and the ways to compile text with them.

use super::compile::Compiler;
use super::gauges::Gauge;
use super::parser::{self, Form, Syntax};
use super::quoted_names::Witnesses;
use super::raw_scalars::{RawReadings, Scalars};
use super::rows::{RowType, Shape};
use super::warnings::Warnings;
use super::{CompileError, Expression};
use crate::symbols::machine::Machine;
use crate::symbols::names::Rewrite;
use crate::symbols::types::{TypeId, Types};
use crate::symbols::value::{Cell, Reader};
use crate::symbols::{Signature, Symbols};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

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
    /// As `Anything`, and also a variable of no known type, since only its place matters.
    Address,
}

/// All the names that expressions can use: the ROM's symbols, and what a profile adds to them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) types: Types,
    /// How variables that have their type from the source are read.
    pub(crate) scalars: Scalars,
    pub(super) raw_readings: RawReadings,
    /// A profile is being read, which must open whatever names it quotes.
    pub(crate) is_being_made: bool,
    pub(crate) warnings: Warnings,
    pub(super) witnesses: Witnesses,
    pub(super) wants_previous_frame: Arc<AtomicBool>,
    pub(super) gauges: HashMap<String, Gauge>,
    pub(super) definitions: HashMap<String, Expression>,
    /// The definitions that a built-in profile made, which are about its engine and not the game.
    pub(crate) library_names: HashSet<String>,
    pub(super) tables: HashMap<String, Arc<Shape>>,
    /// Each stands for an expression over a script's locals, and is compiled where it is used.
    pub(crate) script_names: HashMap<String, String>,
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

    /// Whether a profile has given this name a meaning, which hides the game's.
    pub(crate) fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name) || self.tables.contains_key(name)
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

    /// The first operand of an expression, which in `x - camera.x` is `x`.
    pub(crate) fn compile_first_operand(&self, text: &str, setting: Setting) -> Option<Expression> {
        let mut syntax = &self.parse(text).ok()?;
        while let Form::Binary(_, inner, _) | Form::Cast(_, inner) = &syntax.form {
            syntax = inner;
        }
        Compiler::new(self, text, setting).finish(syntax, Wanted::Number).ok()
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
        let mut operands: Vec<(String, Cell)> = Vec::new();
        let mut waiting = vec![&syntax];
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

    pub(super) fn parse(&self, text: &str) -> Result<Syntax, CompileError> {
        parser::parse(text, &|name| {
            let is_hidden = !self.types.is_certain(name) && self.defines(name);
            self.types.named(name).is_some()
                && !is_hidden
                && self.symbols.variables_named(name).is_empty()
        })
    }
}
