//! The locals of the open calls, and expressions that may name them.

use super::StackView;
use crate::inspector::expressions::Expressions;
use crate::symbols::expression::{Expression, Wanted};
use crate::symbols::locals::Local;
use crate::symbols::types::TypeId;
use crate::symbols::value::{Cell, Reader};
use anyhow::Result;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LocalValue {
    pub name: Arc<str>,
    pub is_argument: bool,
    pub type_id: TypeId,
    pub cell: Cell,
}

impl StackView<'_> {
    pub(in crate::inspector) fn locals_of(&self, level: usize) -> Vec<Local> {
        let view = self.play.machine();
        self.frames().get(level).map_or(Vec::new(), |frame| {
            let symbols = self.play.symbols();
            let own = symbols.locals_at(frame.pc, frame.inlined, &frame.registers, &view);
            let of_whole = |(pc, registers)| symbols.locals_at(pc, None, &registers, &view);
            let mut locals = frame.whole.map_or(Vec::new(), of_whole);
            locals.retain(|outer| own.iter().all(|local| local.name != outer.name));
            [locals, own].concat()
        })
    }

    pub fn locals(&self, level: usize) -> Vec<LocalValue> {
        let types = &self.play.profile().scope.types;
        let view = self.play.machine();
        let mut reader = Reader::new(types, &view);
        let value = |local: Local| LocalValue {
            cell: Expression::of_local(types, &local).cell_for(&mut reader, None),
            name: local.name,
            is_argument: local.is_argument,
            type_id: local.type_id,
        };
        self.locals_of(level).into_iter().filter(|local| !local.is_hidden).map(value).collect()
    }

    /// The expression holds only until the game moves.
    pub fn compile(&self, level: usize, text: &str) -> Result<Expression> {
        self.compiler(level)(text)
    }

    /// As [`Self::compile`], for many expressions.
    pub fn compiler(&self, level: usize) -> impl Fn(&str) -> Result<Expression> {
        let locals = self.locals_of(level);
        move |text| Ok(self.play.profile().scope.compile_among(&locals, text, Wanted::Anything)?)
    }

    /// For addresses that may name the locals of a call.
    pub fn addresses(&self, level: usize) -> Expressions<'_> {
        Expressions::new(self.play).with_locals(self.locals_of(level))
    }

    pub fn evaluate(&self, level: usize, text: &str) -> Result<Cell> {
        Ok(Expressions::new(self.play).value_of(&self.compile(level, text)?)?)
    }
}
