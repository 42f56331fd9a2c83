//! A 68000 instruction as a value, with its operation, size and operands named.
//!
//! An [`Instruction`] is all that the opcode word says. The words that follow it hold constants and
//! parts of addresses, and are read through [`ExtensionWords`]. Tests run every opcode on the core,
//! which has a decoder of its own, and compare what it does with what its `Instruction` says.

mod condition;
mod decoding;
mod extension_words;
mod operand;
#[cfg(test)]
mod tests;

pub(crate) use condition::{Condition, flag};
pub(crate) use extension_words::{EffectiveAddress, ExtensionWords};
pub(crate) use operand::{Operand, Register, Size};

use std::sync::OnceLock;

/// The comments give Motorola's mnemonics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instruction {
    /// MOVE, and MOVEA if the destination is an address register.
    Move {
        size: Size,
        source: Operand,
        destination: Operand,
    },
    /// MOVEQ.
    MoveQuick {
        value: i8,
        destination: Register,
    },
    /// MOVEM. Its list of registers is the first extension word.
    MoveMultiple {
        size: Size,
        direction: Direction,
        memory: Operand,
    },
    /// MOVEP, which uses every other byte of memory.
    MovePeripheral {
        size: Size,
        direction: Direction,
        register: Register,
        memory: Operand,
    },
    /// LEA.
    LoadAddress {
        source: Operand,
        destination: Register,
    },
    /// PEA.
    PushAddress {
        source: Operand,
    },
    /// EXG.
    Exchange(Register, Register),
    /// SWAP.
    SwapHalves(Register),
    /// EXT, to `size` from half of it.
    ExtendSign {
        size: Size,
        register: Register,
    },

    /// Arithmetic or logic on two operands. An address register is a destination with all its 32
    /// bits, whatever the size, and the source is then sign-extended.
    Binary {
        operation: BinaryOperation,
        form: Form,
        size: Size,
        source: Operand,
        destination: Operand,
    },
    Unary {
        operation: UnaryOperation,
        size: Size,
        operand: Operand,
    },
    /// MULU and MULS, of two words.
    Multiply {
        is_signed: bool,
        source: Operand,
        destination: Register,
    },
    /// DIVU and DIVS, of a long by a word.
    Divide {
        is_signed: bool,
        source: Operand,
        destination: Register,
    },
    /// A word in memory has a count of 1.
    Shift {
        kind: ShiftKind,
        side: Side,
        size: Size,
        count: Operand,
        destination: Operand,
    },
    /// The size is a long in a data register, and otherwise a byte. The number is always a byte.
    Bit {
        operation: BitOperation,
        size: Size,
        number: Operand,
        destination: Operand,
    },
    /// Scc.
    SetIf {
        condition: Condition,
        destination: Operand,
    },

    /// Bcc, and BRA if the condition is [`Condition::True`].
    Branch {
        condition: Condition,
        displacement: Displacement,
    },
    /// BSR.
    BranchToSubroutine {
        displacement: Displacement,
    },
    /// DBcc, which counts and branches unless the condition holds. Its displacement is a word.
    DecrementAndBranch {
        condition: Condition,
        counter: Register,
    },
    /// JMP.
    Jump {
        target: Operand,
    },
    /// JSR.
    JumpToSubroutine {
        target: Operand,
    },
    /// RTS.
    ReturnFromSubroutine,
    /// RTR.
    ReturnAndRestoreFlags,
    /// RTE.
    ReturnFromException,
    /// LINK. The extension word is added to the stack pointer.
    Link {
        frame_pointer: Register,
    },
    /// UNLK.
    Unlink {
        frame_pointer: Register,
    },

    /// MOVE from SR.
    MoveFromStatus {
        destination: Operand,
    },
    /// MOVE to CCR or SR. The source is a word for either.
    MoveToStatus {
        part: StatusPart,
        source: Operand,
    },
    /// ANDI, ORI and EORI to CCR or SR. The constant is the extension word.
    LogicToStatus {
        operation: Logic,
        part: StatusPart,
    },
    /// MOVE to USP.
    MoveToUserStackPointer {
        source: Register,
    },
    /// MOVE from USP.
    MoveFromUserStackPointer {
        destination: Register,
    },
    /// CHK, of words.
    CheckBounds {
        bound: Operand,
        register: Register,
    },
    /// TRAP.
    Trap {
        number: u8,
    },
    /// TRAPV.
    TrapOnOverflow,
    /// STOP. The new status is the extension word.
    Stop,
    /// RESET.
    ResetDevices,
    /// NOP.
    NoOperation,
    /// ILLEGAL, the one opcode that Motorola promises never to give a meaning.
    Illegal,
    /// Any other opcode. It raises an exception.
    Unassigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOperation {
    Add,
    Subtract,
    /// Sets the flags as a subtraction would, but for X, and writes nothing.
    Compare,
    Logic(Logic),
    /// ADDX. It and the three below also take in the X flag, and never set Z.
    AddExtended,
    /// SUBX.
    SubtractExtended,
    /// ABCD.
    AddDecimal,
    /// SBCD.
    SubtractDecimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logic {
    And,
    Or,
    ExclusiveOr,
}

/// Which of an operation's encodings this is. The operands alone say what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    General,
    /// ADDA, SUBA and CMPA.
    Address,
    /// ADDI and its like.
    Immediate,
    /// ADDQ and SUBQ.
    Quick,
    /// CMPM.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOperation {
    /// CLR.
    Clear,
    Not,
    /// NEG.
    Negate,
    /// NEGX.
    NegateExtended,
    /// NBCD.
    NegateDecimal,
    /// TST, which writes nothing.
    Test,
    /// TAS.
    TestAndSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShiftKind {
    /// ASL and ASR.
    Arithmetic,
    /// LSL and LSR.
    Logical,
    /// ROXL and ROXR.
    RotateWithExtend,
    /// ROL and ROR.
    Rotate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// BTST, BCHG, BCLR and BSET. Each sets Z if the bit was clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitOperation {
    Test,
    Change,
    Clear,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    ToRegisters,
    ToMemory,
}

/// How far a branch goes, from the end of its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Displacement {
    Short(i8),
    /// In the extension word.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StatusPart {
    /// CCR.
    Flags,
    /// SR, which only the supervisor may write.
    Whole,
}

impl Instruction {
    /// In bytes.
    pub const LONGEST: u32 = 10;

    /// Looks the opcode up. Those that share an upper byte are decoded together when the first of
    /// them is asked for, so starting costs nothing.
    #[inline(always)]
    pub fn of(opcode: u16) -> &'static Self {
        type Page = OnceLock<Box<[Instruction; 256]>>;
        static PAGES: [Page; 256] = [const { OnceLock::new() }; 256];

        let [upper, lower] = opcode.to_be_bytes();
        let decode = move |lower: usize| Self::decode(u16::from_be_bytes([upper, lower as u8]));
        let page = PAGES[usize::from(upper)].get_or_init(|| Box::new(std::array::from_fn(decode)));
        &page[usize::from(lower)]
    }

    /// The operands that the opcode names, in the order of their extension words.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let direct = Operand::direct;
        let operands = match *self {
            Self::Move { source, destination, .. }
            | Self::Binary { source, destination, .. }
            | Self::Shift { count: source, destination, .. }
            | Self::Bit { number: source, destination, .. } => [Some(source), Some(destination)],
            Self::MovePeripheral { memory: operand, register, .. }
            | Self::LoadAddress { source: operand, destination: register }
            | Self::Multiply { source: operand, destination: register, .. }
            | Self::Divide { source: operand, destination: register, .. }
            | Self::CheckBounds { bound: operand, register } => {
                [Some(operand), Some(direct(register))]
            }
            Self::MoveQuick { value, destination } => {
                [Some(Operand::Quick(value)), Some(direct(destination))]
            }
            Self::Exchange(first, second) => [Some(direct(first)), Some(direct(second))],
            Self::MoveMultiple { memory: operand, .. }
            | Self::PushAddress { source: operand }
            | Self::Unary { operand, .. }
            | Self::SetIf { destination: operand, .. }
            | Self::Jump { target: operand }
            | Self::JumpToSubroutine { target: operand }
            | Self::MoveFromStatus { destination: operand }
            | Self::MoveToStatus { source: operand, .. } => [Some(operand), None],
            Self::SwapHalves(register)
            | Self::ExtendSign { register, .. }
            | Self::DecrementAndBranch { counter: register, .. }
            | Self::Link { frame_pointer: register }
            | Self::Unlink { frame_pointer: register }
            | Self::MoveToUserStackPointer { source: register }
            | Self::MoveFromUserStackPointer { destination: register } => {
                [Some(direct(register)), None]
            }
            Self::Branch { .. }
            | Self::BranchToSubroutine { .. }
            | Self::ReturnFromSubroutine
            | Self::ReturnAndRestoreFlags
            | Self::ReturnFromException
            | Self::LogicToStatus { .. }
            | Self::Trap { .. }
            | Self::TrapOnOverflow
            | Self::Stop
            | Self::ResetDevices
            | Self::NoOperation
            | Self::Illegal
            | Self::Unassigned => [None, None],
        };
        operands.into_iter().flatten()
    }

    /// In bytes, with the extension words.
    pub fn length(&self) -> u32 {
        let has_word_of_its_own = matches!(
            self,
            Self::MoveMultiple { .. }
                | Self::Branch { displacement: Displacement::Word, .. }
                | Self::BranchToSubroutine { displacement: Displacement::Word }
                | Self::DecrementAndBranch { .. }
                | Self::Link { .. }
                | Self::LogicToStatus { .. }
                | Self::Stop
        );
        let immediate_size = match *self {
            Self::Move { size, .. } | Self::Binary { size, .. } => size,
            _ => Size::Word,
        };
        let operand_words: u32 =
            self.operands().map(|operand| operand.extension_words(immediate_size)).sum();
        2 * (1 + u32::from(has_word_of_its_own) + operand_words)
    }
}
