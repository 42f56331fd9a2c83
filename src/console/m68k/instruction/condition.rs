//! The condition codes, and the tests of them that Bcc, DBcc and Scc make.

/// The flags, as bits of the status register.
pub(crate) mod flag {
    pub const CARRY: u32 = 1 << 0;
    pub const OVERFLOW: u32 = 1 << 1;
    pub const ZERO: u32 = 1 << 2;
    pub const NEGATIVE: u32 = 1 << 3;
    pub const EXTEND: u32 = 1 << 4;
    pub const ALL: u32 = CARRY | OVERFLOW | ZERO | NEGATIVE | EXTEND;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    True,
    False,
    Higher,
    LowerOrSame,
    CarryClear,
    CarrySet,
    NotEqual,
    Equal,
    OverflowClear,
    OverflowSet,
    Plus,
    Minus,
    GreaterOrEqual,
    Less,
    Greater,
    LessOrEqual,
}

impl Condition {
    /// As opcodes number them.
    pub(super) const IN_ORDER: [Self; 16] = [
        Self::True,
        Self::False,
        Self::Higher,
        Self::LowerOrSame,
        Self::CarryClear,
        Self::CarrySet,
        Self::NotEqual,
        Self::Equal,
        Self::OverflowClear,
        Self::OverflowSet,
        Self::Plus,
        Self::Minus,
        Self::GreaterOrEqual,
        Self::Less,
        Self::Greater,
        Self::LessOrEqual,
    ];

    /// The flags that it looks at.
    #[inline]
    pub fn flags(self) -> u32 {
        match self {
            Self::True | Self::False => 0,
            Self::Higher | Self::LowerOrSame => flag::CARRY | flag::ZERO,
            Self::CarryClear | Self::CarrySet => flag::CARRY,
            Self::NotEqual | Self::Equal => flag::ZERO,
            Self::OverflowClear | Self::OverflowSet => flag::OVERFLOW,
            Self::Plus | Self::Minus => flag::NEGATIVE,
            Self::GreaterOrEqual | Self::Less => flag::NEGATIVE | flag::OVERFLOW,
            Self::Greater | Self::LessOrEqual => flag::NEGATIVE | flag::OVERFLOW | flag::ZERO,
        }
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Self::True | Self::False)
    }
}
