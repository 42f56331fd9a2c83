//! How each opcode reaches the program's data, worked out once so that a step only looks it up.

use crate::console::m68k::instruction::{
    BinaryOperation, BitOperation, Direction, Instruction, Logic, Operand, Register, Size,
    UnaryOperation,
};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Addressing {
    /// No access, one at a fixed place on the stack, or a read that the 68000 throws away.
    #[default]
    Ignored,
    Absolute,
    /// At a fixed distance from the instruction.
    BesideCode,
    /// `d(An)`, which is how a compiler reaches a field.
    Field,
    Pointer,
}

impl Addressing {
    fn of(operand: Operand) -> Self {
        const A7: Register = Register::STACK_POINTER;
        match operand {
            Operand::Indirect(A7)
            | Operand::Postincrement(A7)
            | Operand::Predecrement(A7)
            | Operand::Displaced(A7)
            | Operand::DataRegister(_)
            | Operand::AddressRegister(_)
            | Operand::Immediate
            | Operand::Quick(_) => Self::Ignored,
            Operand::AbsoluteWord | Operand::AbsoluteLong => Self::Absolute,
            Operand::PcDisplaced => Self::BesideCode,
            Operand::Displaced(_) => Self::Field,
            _ => Self::Pointer,
        }
    }

    /// Whether the instruction can reach another address the next time.
    #[inline(always)]
    pub fn may_move(self) -> bool {
        matches!(self, Self::Field | Self::Pointer)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MemoryOperands {
    pub read: Addressing,
    pub write: Addressing,
    /// It reads and writes the same place.
    pub modifies: bool,
    /// AND or BCLR.
    pub clears_bits: bool,
    /// MOVEM reads on beyond its last register.
    pub reads_a_word_too_many: bool,
    /// How far from the opcode the extension word of the operand that is read lies.
    pub extension_at: u8,
}

impl MemoryOperands {
    fn of(instruction: &Instruction) -> Self {
        let plain = Self { extension_at: 2, ..Self::default() };
        let reading = |operand| Self { read: Addressing::of(operand), ..plain };
        let writing = |operand| Self { write: Addressing::of(operand), ..plain };
        let modifying = |operand| match Addressing::of(operand) {
            Addressing::Ignored => plain,
            both => Self { read: both, write: both, modifies: true, ..plain },
        };
        let after = |constant, size| match (constant, size) {
            (Operand::Immediate, Size::Long) => 6,
            (Operand::Immediate, _) => 4,
            _ => 2,
        };
        match *instruction {
            Instruction::Move { source, destination, .. } => {
                Self { write: Addressing::of(destination), ..reading(source) }
            }
            Instruction::MoveMultiple { direction: Direction::ToRegisters, memory, .. } => {
                Self { reads_a_word_too_many: true, extension_at: 4, ..reading(memory) }
            }
            Instruction::MovePeripheral { direction: Direction::ToRegisters, memory, .. } => {
                reading(memory)
            }
            Instruction::MoveMultiple { memory: operand, .. }
            | Instruction::MovePeripheral { memory: operand, .. }
            | Instruction::Unary { operation: UnaryOperation::Clear, operand, .. }
            | Instruction::SetIf { destination: operand, .. }
            | Instruction::MoveFromStatus { destination: operand } => writing(operand),
            Instruction::Binary { source, .. } if Addressing::of(source) != Addressing::Ignored => {
                reading(source)
            }
            Instruction::Binary { operation, size, source, destination, .. } => Self {
                clears_bits: operation == BinaryOperation::Logic(Logic::And),
                extension_at: after(source, size),
                ..match operation {
                    BinaryOperation::Compare => reading(destination),
                    _ => modifying(destination),
                }
            },
            Instruction::Bit { operation, number, destination, .. } => Self {
                clears_bits: operation == BitOperation::Clear,
                extension_at: after(number, Size::Byte),
                ..match operation {
                    BitOperation::Test => reading(destination),
                    _ => modifying(destination),
                }
            },
            Instruction::Unary { operation: UnaryOperation::Test, operand, .. }
            | Instruction::Multiply { source: operand, .. }
            | Instruction::Divide { source: operand, .. }
            | Instruction::MoveToStatus { source: operand, .. }
            | Instruction::CheckBounds { bound: operand, .. } => reading(operand),
            Instruction::Unary { operand, .. }
            | Instruction::Shift { destination: operand, .. } => modifying(operand),
            _ => plain,
        }
    }

    #[inline(always)]
    pub fn are_of_interest(self) -> bool {
        self.read != Addressing::Ignored || self.write != Addressing::Ignored
    }
}

pub(super) type Table = [MemoryOperands; 0x1_0000];

pub(super) fn table() -> &'static Table {
    static TABLE: LazyLock<Vec<MemoryOperands>> = LazyLock::new(|| {
        (0..=u16::MAX).map(|opcode| MemoryOperands::of(Instruction::of(opcode))).collect()
    });
    TABLE.first_chunk().expect("there is one for each opcode")
}
