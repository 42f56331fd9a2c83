//! What each opcode can do to the flow of control.
//!
//! The tracker asks at every instruction, so the answers are worked out once and kept small.

use crate::console::m68k::instruction::{Condition, Instruction};
use std::ops::Range;
use std::sync::LazyLock;

/// All others are plain. Decoding them too would be a sixth of the work of starting a test.
const OPCODES_OF_FLOW: [Range<usize>; 2] = [0x4E00..0x4F00, 0x5000..0x7000];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Plain,
    /// Bcc, and DBcc with a real condition. DBT and DBF poll nothing.
    ConditionalBranch,
    /// BRA.
    Branch,
    /// JMP.
    Jump,
    ReturnFromException,
    /// The other returns, traps, stack frames, STOP and the like.
    OtherControl,
    Call,
}

impl Class {
    fn of(instruction: Instruction) -> Self {
        use Instruction::*;
        match instruction {
            Branch { condition: Condition::True, .. } => Self::Branch,
            Branch { .. } => Self::ConditionalBranch,
            DecrementAndBranch { condition, .. } if !condition.is_constant() => {
                Self::ConditionalBranch
            }
            Jump { .. } => Self::Jump,
            JumpToSubroutine { .. } | BranchToSubroutine { .. } => Self::Call,
            ReturnFromException => Self::ReturnFromException,
            ReturnFromSubroutine
            | ReturnAndRestoreFlags
            | Link { .. }
            | Unlink { .. }
            | MoveToUserStackPointer { .. }
            | MoveFromUserStackPointer { .. }
            | Trap { .. }
            | TrapOnOverflow
            | Stop
            | ResetDevices
            | NoOperation => Self::OtherControl,
            _ => Self::Plain,
        }
    }

    #[inline(always)]
    pub fn always_jumps(self) -> bool {
        matches!(self, Self::Branch | Self::Jump)
    }

    /// Whether the tracker then looks for calls that the stack pointer has left behind.
    #[inline(always)]
    pub fn may_end_calls(self) -> bool {
        matches!(self, Self::Jump | Self::ReturnFromException | Self::OtherControl)
    }

    fn attention(self) -> Attention {
        match self {
            Self::Plain => Attention::Never,
            Self::ConditionalBranch | Self::Branch => Attention::IfItLoops,
            _ => Attention::Always,
        }
    }
}

/// When an instruction within a quiet stretch needs the tracker's slow path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attention {
    Never,
    IfItLoops,
    Always,
}

#[derive(Clone, Copy)]
pub(super) struct OpcodeClasses {
    /// The most that any opcode with this upper byte needs. Four cache lines hold it all.
    attention: [Attention; 0x100],
    classes: &'static [Class; 0x1_0000],
}

impl OpcodeClasses {
    pub fn new() -> Self {
        static SHARED: LazyLock<OpcodeClasses> = LazyLock::new(OpcodeClasses::work_out);
        *SHARED
    }

    fn work_out() -> Self {
        let mut attention = [Attention::Never; 0x100];
        let classes = Box::leak(Box::new([Class::Plain; 0x1_0000]));
        for opcode in OPCODES_OF_FLOW.into_iter().flatten() {
            let class = &mut classes[opcode];
            *class = Class::of(Instruction::decode(opcode as u16));
            if *class != Class::Plain {
                let most = &mut attention[opcode >> 8];
                *most = class.attention().max(*most);
            }
        }
        Self { attention, classes }
    }

    #[inline(always)]
    pub fn attention(&self, opcode: u16) -> Attention {
        self.attention[usize::from(opcode >> 8)]
    }

    #[inline(always)]
    pub fn of(&self, opcode: u16) -> Class {
        // The small table is in the host's cache, and the large one seldom is.
        match self.attention(opcode) {
            Attention::Never => Class::Plain,
            _ => self.classes[usize::from(opcode)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_give_every_opcode_the_class_of_its_instruction() {
        let classes = OpcodeClasses::new();
        for opcode in 0..=u16::MAX {
            assert_eq!(classes.of(opcode), Class::of(Instruction::decode(opcode)), "{opcode:04X}");
        }
    }
}
