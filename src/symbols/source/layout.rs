//! Where GCC puts the members of a struct on the 68000. Nothing is aligned to more than a word
//! unless it asks to be.

/// GCC has two rules for bit fields, and which it follows is fixed when GCC itself is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BitFieldRule {
    /// `m68k-elf`, which SGDK ships: a field lies within one unit of its declared type, and gives
    /// the struct that type's alignment.
    ByType,
    /// `m68k-linux-gnu`: fields follow one another bit by bit, whatever their types.
    Contiguous,
}

/// A member's demands. Sizes and alignments are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) size: u32,
    pub(super) alignment: u32,
    pub(super) asked_alignment: Option<u32>,
    pub(super) is_packed: bool,
    pub(super) bit_width: Option<u32>,
    pub(super) is_named: bool,
}

pub(super) struct Layout {
    rule: BitFieldRule,
    is_union: bool,
    /// The alignment that `#pragma pack` allows.
    limit: Option<u32>,
    end_bit: u64,
    pub(super) alignment: u32,
}

const WORD: u32 = 2;

impl Layout {
    pub(super) fn new(rule: BitFieldRule, is_union: bool, packing: u8) -> Self {
        let limit = (packing > 0).then_some(packing.into());
        Self { rule, is_union, limit, end_bit: 0, alignment: 1 }
    }

    pub(super) fn size(&self) -> u64 {
        self.end_bit.div_ceil(8).next_multiple_of(self.alignment.into())
    }

    /// Returns the member's first bit.
    pub(super) fn place(&mut self, member: Demand) -> u64 {
        let next = if self.is_union { 0 } else { self.end_bit };
        let (start, alignment) = match member.bit_width {
            Some(width) => self.place_bits(member, width.into(), next),
            None => {
                let natural = if member.is_packed { 1 } else { member.alignment };
                let alignment = self.limited(natural.max(member.asked_alignment.unwrap_or(1)));
                (aligned(next, alignment), alignment)
            }
        };
        let bits = member.bit_width.map_or(8 * u64::from(member.size), u64::from);
        self.end_bit = self.end_bit.max(start + bits);
        self.alignment = self.alignment.max(alignment);
        start
    }

    fn limited(&self, alignment: u32) -> u32 {
        alignment.min(self.limit.unwrap_or(u32::MAX))
    }

    /// The field's first bit, and the alignment that it gives the struct.
    fn place_bits(&self, member: Demand, width: u64, next: u64) -> (u64, u32) {
        match self.rule {
            BitFieldRule::Contiguous if width == 0 => (aligned(next, WORD), WORD),
            BitFieldRule::Contiguous => {
                // A field that is a whole word or two, on a word, is made an ordinary member.
                let is_whole = matches!(width, 16 | 32 | 64) && next == aligned(next, WORD);
                (next, if is_whole && !member.is_packed { self.limited(WORD) } else { 1 })
            }
            BitFieldRule::ByType if width == 0 => (aligned(next, member.alignment), 1),
            BitFieldRule::ByType if member.is_packed => (next, 1),
            BitFieldRule::ByType => {
                let into_unit = next % (8 * u64::from(member.alignment));
                let overhangs = into_unit + width > 8 * u64::from(member.size);
                let must_move = overhangs && self.limit.is_none();
                let start = if must_move { aligned(next, member.alignment) } else { next };
                (start, if member.is_named { self.limited(member.alignment) } else { 1 })
            }
        }
    }
}

fn aligned(bit: u64, alignment: u32) -> u64 {
    bit.next_multiple_of(8 * u64::from(alignment))
}
