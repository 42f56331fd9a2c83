//! Local variables in expressions. Where they lie changes from one instruction to the next, so
//! such an expression is compiled for one stop of the machine.

use super::compile::Compiler;
use super::node::Node;
use super::{CompileError, Expression, Scope, Setting, Wanted};
use crate::console::address::Address;
use crate::symbols::encoding::Encoding;
use crate::symbols::locals::{Local, Slot};
use crate::symbols::machine::{Location, Register};
use crate::symbols::types::{TypeId, Types};
use crate::symbols::value::{Fault, Scalar};

impl Expression {
    pub(crate) fn of_local(types: &Types, local: &Local) -> Self {
        let type_id = local.type_id;
        let size = types.size(local.type_id);
        let at = |address: Address| Self::at(types, Location::main(address), type_id);
        let decoded =
            |bits: Node, encoding| Self::computed(Node::Decode(bits.shared(), encoding), type_id);
        match (local.slot, Encoding::of(types, type_id, None)) {
            (Some(Slot::Memory(address)), _) => at(address),
            (Some(Slot::SavedRegister(address)), _) if size <= 4 => at(address.offset(4 - size)),
            (Some(Slot::Register(number)), Some(encoding)) if size <= 4 => {
                let register = match number {
                    0..8 => Register::Data(number),
                    _ => Register::Address(number - 8),
                };
                decoded(Node::Register(register), encoding)
            }
            (Some(Slot::Value(value)), Some(encoding)) => {
                decoded(Node::Constant(Scalar::Integer(value as i64)), encoding)
            }
            (Some(_), None) if type_id != TypeId::VOID => {
                Self::stored(types, Node::Fail(Fault::NotInMemory).shared(), type_id, None)
            }
            _ => Self::stored(types, Node::Fail(Fault::OptimisedOut).shared(), type_id, None),
        }
    }
}

impl Scope {
    /// Locals hide every other name but a row's.
    pub(crate) fn compile_among(
        &self,
        locals: &[Local],
        text: &str,
        wanted: Wanted,
    ) -> Result<Expression, CompileError> {
        let mut compiler = Compiler::new(self, text, Setting::default());
        compiler.locals = locals;
        compiler.finish(&self.parse(text)?, wanted)
    }
}
