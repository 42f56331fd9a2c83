//! VRAM with a byte for each pixel, plain and mirrored, kept in step with every write.
//!
//! In a line buffer too a pixel is a byte: priority in bit 6, then the palette and the colour.

use crate::console::vdp::VRAM_BYTES;

pub(super) const PRIORITY: u8 = 0x40;
/// A one in each of eight pixels.
pub(super) const EACH_PIXEL: u64 = 0x0101_0101_0101_0101;
const ROWS: usize = VRAM_BYTES / 4;
/// A name's horizontal flip bit, shifted as its pattern number is to make a row number.
const MIRRORED: usize = 0x800 << 3;

/// Rows of eight pixels, in two halves as VRAM's words are. The mirrored rows follow the plain.
pub(in crate::console::vdp) struct Patterns(Box<[[[u8; 4]; 2]; 2 * ROWS]>);

impl Default for Patterns {
    fn default() -> Self {
        Self(vec![[[0; 4]; 2]; 2 * ROWS].try_into().expect("the length is the array's"))
    }
}

impl Patterns {
    pub fn reload(&mut self, vram: &[u8; VRAM_BYTES]) {
        for (index, &word) in vram.as_chunks().0.iter().enumerate() {
            self.set_word(index, word);
        }
    }

    #[inline(always)]
    pub fn set_word(&mut self, index: usize, [left, right]: [u8; 2]) {
        let spread = u32::from(left) | u32::from(right) << 16;
        let pixels = (spread >> 4 | spread << 8) & 0x0F0F_0F0F;
        let row = index / 2 % ROWS;
        let half = index % 2;
        self.0[row][half] = pixels.to_le_bytes();
        self.0[row | MIRRORED][1 - half] = pixels.to_be_bytes();
    }

    #[inline(always)]
    fn at(&self, index: usize) -> u64 {
        u64::from_le_bytes(bytemuck::cast(self.0[index % (2 * ROWS)]))
    }

    /// A row's eight colours, leftmost in the lowest byte, mirrored if `name` says so.
    #[inline(always)]
    pub fn row(&self, number: usize, name: u16) -> u64 {
        self.at((number % ROWS) | usize::from(name) << 3 & MIRRORED)
    }

    /// The same for a row of the 8 by 8 cell that `name` names.
    #[inline(always)]
    pub fn cell_row(&self, name: u16, row: usize) -> u64 {
        self.at(usize::from(name) << 3 | row)
    }
}

/// A name's priority and palette, in each of eight pixels.
#[inline(always)]
pub(super) const fn attributes(name: u16) -> u64 {
    (name >> 13) as u64 * (0x10 * EACH_PIXEL)
}
