//! Sizes, registers and addressing modes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Byte = 1,
    Word = 2,
    Long = 4,
}

impl Size {
    #[inline(always)]
    pub fn bytes(self) -> u32 {
        self as u32
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        8 * self.bytes()
    }

    #[inline(always)]
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    /// The number of the bit that holds the sign.
    #[inline(always)]
    pub fn top_bit(self) -> u32 {
        self.bits() - 1
    }

    #[inline(always)]
    pub fn sign_extend(self, value: u32) -> u32 {
        let spare_bits = 32 - self.bits();
        ((value << spare_bits) as i32 >> spare_bits) as u32
    }
}

/// One of D0 to D7 and A0 to A7.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(u8);

impl Register {
    pub const STACK_POINTER: Self = Self(15);

    /// The data registers are 0 to 7 and the address registers 8 to 15, as in an index word.
    #[inline(always)]
    pub fn numbered(number: u16) -> Self {
        Self(number as u8 & 15)
    }

    /// Its place in [`Registers::general`](crate::console::m68k::Registers::general).
    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(self.0 & 15)
    }

    #[inline(always)]
    pub fn is_address_register(self) -> bool {
        self.0 >= 8
    }

    /// How far (An)+ and -(An) move it. The stack pointer stays even.
    #[inline(always)]
    pub fn stride(self, size: Size) -> u32 {
        if self == Self::STACK_POINTER && size == Size::Byte { 2 } else { size.bytes() }
    }
}

/// An addressing mode, with its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// `Dn`
    DataRegister(Register),
    /// `An`
    AddressRegister(Register),
    /// `(An)`
    Indirect(Register),
    /// `(An)+`
    Postincrement(Register),
    /// `-(An)`
    Predecrement(Register),
    /// `d(An)`
    Displaced(Register),
    /// `d(An,Xn)`
    Indexed(Register),
    /// `(address).w`
    AbsoluteWord,
    /// `address`
    AbsoluteLong,
    /// `d(pc)`
    PcDisplaced,
    /// `d(pc,Xn)`
    PcIndexed,
    /// A constant in the extension words.
    Immediate,
    /// A constant in the opcode.
    Quick(i8),
}

impl Operand {
    /// The register itself.
    #[inline(always)]
    pub fn direct(register: Register) -> Self {
        match register.is_address_register() {
            true => Self::AddressRegister(register),
            false => Self::DataRegister(register),
        }
    }

    /// `size` matters only to an immediate.
    pub(super) fn extension_words(self, size: Size) -> u32 {
        match self {
            Self::DataRegister(_)
            | Self::AddressRegister(_)
            | Self::Indirect(_)
            | Self::Postincrement(_)
            | Self::Predecrement(_)
            | Self::Quick(_) => 0,
            Self::Displaced(_)
            | Self::Indexed(_)
            | Self::AbsoluteWord
            | Self::PcDisplaced
            | Self::PcIndexed => 1,
            Self::AbsoluteLong => 2,
            Self::Immediate => size.bytes().div_ceil(2),
        }
    }
}
