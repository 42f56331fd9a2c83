//! The words after an opcode: constants, displacements and index registers.

use super::{Displacement, Operand, Register, Size};
use crate::console::address::Address;

/// The parts whose sum is a memory operand's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EffectiveAddress {
    pub base: Option<Register>,
    /// A displacement or an absolute address. It includes the program counter, if the mode has it.
    pub offset: u32,
    /// A register, and how much of it counts. A word is sign-extended.
    pub index: Option<(Register, Size)>,
}

/// A reader of the code that follows an opcode. A source's words come before a destination's.
pub(crate) trait ExtensionWords {
    /// Where the next word lies.
    fn position(&self) -> Address;

    fn next_word(&mut self) -> u16;

    fn signed_word(&mut self) -> u32 {
        Size::Word.sign_extend(self.next_word().into())
    }

    fn immediate(&mut self, size: Size) -> u32 {
        let first = u32::from(self.next_word());
        match size {
            Size::Long => first << 16 | u32::from(self.next_word()),
            Size::Byte | Size::Word => first & size.mask(),
        }
    }

    fn branch_target(&mut self, displacement: Displacement) -> Address {
        let base = self.position();
        match displacement {
            Displacement::Short(distance) => base.offset(distance as u32),
            Displacement::Word => base.offset(self.signed_word()),
        }
    }

    /// MOVEM's registers, as a bit for each by its number.
    fn register_list(&mut self, memory: Operand) -> u16 {
        match memory {
            Operand::Predecrement(_) => self.next_word().reverse_bits(),
            _ => self.next_word(),
        }
    }

    /// For `(An)+` and `-(An)`, this leaves out the step. A register or a constant has no parts.
    #[inline]
    fn effective_address(&mut self, operand: Operand) -> EffectiveAddress {
        const INDEX_IS_LONG: u16 = 1 << 11;
        let mut address = EffectiveAddress { base: None, offset: 0, index: None };
        match operand {
            Operand::Indirect(base)
            | Operand::Postincrement(base)
            | Operand::Predecrement(base)
            | Operand::Displaced(base)
            | Operand::Indexed(base) => address.base = Some(base),
            Operand::PcDisplaced | Operand::PcIndexed => address.offset = self.position().get(),
            _ => {}
        }
        let displacement = match operand {
            Operand::Displaced(_) | Operand::PcDisplaced | Operand::AbsoluteWord => {
                self.signed_word()
            }
            Operand::AbsoluteLong => self.immediate(Size::Long),
            Operand::Indexed(_) | Operand::PcIndexed => {
                let word = self.next_word();
                let size = if word & INDEX_IS_LONG != 0 { Size::Long } else { Size::Word };
                address.index = Some((Register::numbered(word >> 12), size));
                Size::Byte.sign_extend(word.into())
            }
            _ => 0,
        };
        address.offset = address.offset.wrapping_add(displacement);
        address
    }
}
