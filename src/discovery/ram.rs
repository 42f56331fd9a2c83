//! Places in work RAM, and what a frame left in them and did to them.

use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::debug::lineage::BusCell;
use std::fmt;
use std::ops::Range;

pub(crate) type Ram = [u8; WORK_RAM_BYTES];

/// A byte, a word or a long in work RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub offset: u16,
    pub size: u8,
}

impl Cell {
    pub fn new(offset: u16, size: u8) -> Self {
        Self { offset, size }
    }

    pub fn of(cell: BusCell) -> Option<Self> {
        Some(Self::new(cell.address.in_work_ram()?, cell.size))
    }

    pub fn address(self) -> Address {
        Address::of_work_ram(self.offset)
    }

    pub fn bytes(self) -> Range<usize> {
        usize::from(self.offset)
            ..WORK_RAM_BYTES.min(usize::from(self.offset) + usize::from(self.size))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bytes().start < other.bytes().end && other.bytes().start < self.bytes().end
    }

    pub fn moved(self, bytes: i32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as u16), ..self }
    }

    /// What a 1 in a part of this cell is worth in the whole, as a number of bits.
    pub fn bits_below(self, part: Self) -> i32 {
        8 * (self.bytes().end as i32 - part.bytes().end as i32)
    }

    pub fn unsigned(self, ram: &Ram) -> u32 {
        ram[self.bytes()].iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
    }

    /// Where in RAM it points. A word does so with its sign extended, as the 68000 loads it.
    pub fn pointer(self, ram: &Ram) -> Option<u16> {
        Address::new(self.signed(ram) as u32).in_work_ram()
    }

    pub fn signed(self, ram: &Ram) -> i32 {
        let spare_bits = 32 - 8 * u32::from(self.size);
        (self.unsigned(ram) << spare_bits) as i32 >> spare_bits
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(out)
    }
}

/// A bit for each byte of work RAM.
#[derive(Clone)]
pub(crate) struct ByteSet(Box<[u64; WORK_RAM_BYTES / 64]>);

impl Default for ByteSet {
    fn default() -> Self {
        Self(Box::new([0; WORK_RAM_BYTES / 64]))
    }
}

impl ByteSet {
    #[inline]
    pub fn add(&mut self, cell: Cell) {
        cell.bytes().for_each(|byte| self.0[byte / 64] |= 1 << (byte % 64));
    }

    #[inline]
    pub fn touches(&self, cell: Cell) -> bool {
        cell.bytes()
            .any(|byte| self.0.get(byte / 64).is_some_and(|word| word >> (byte % 64) & 1 != 0))
    }
}
