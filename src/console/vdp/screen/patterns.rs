//! VRAM with a byte for each pixel, kept in step with every write.
//!
//! In a line buffer too a pixel is a byte: priority in bit 6, then the palette and the colour.

use crate::console::vdp::VRAM_BYTES;

pub(super) const PRIORITY: u8 = 0x40;
/// A one in each of eight pixels.
pub(super) const EACH_PIXEL: u64 = 0x0101_0101_0101_0101;
const ROWS: usize = VRAM_BYTES / 4;

pub(in crate::console::vdp) struct Patterns(Box<[[u8; 8]; ROWS]>);

impl Default for Patterns {
    fn default() -> Self {
        Self(vec![[0; 8]; ROWS].try_into().expect("the length is ROWS"))
    }
}

impl Patterns {
    pub fn reload(&mut self, vram: &[u8; VRAM_BYTES]) {
        let (pairs, _) = self.0.as_flattened_mut().as_chunks_mut();
        for (pair, byte) in pairs.iter_mut().zip(vram) {
            *pair = [byte >> 4, byte & 15];
        }
    }

    #[inline(always)]
    pub fn set_byte(&mut self, offset: u16, value: u8) {
        let (pairs, _) = self.0.as_flattened_mut().as_chunks_mut();
        pairs[usize::from(offset)] = [value >> 4, value & 15];
    }

    /// A row's eight colours, leftmost in the lowest byte, mirrored if `name` says so.
    #[inline(always)]
    pub fn row(&self, number: usize, name: u16) -> u64 {
        let colours = u64::from_le_bytes(self.0[number % ROWS]);
        std::hint::select_unpredictable(name & 0x800 != 0, colours.swap_bytes(), colours)
    }
}

/// A name's priority and palette, in each of eight pixels.
#[inline(always)]
pub(super) fn attributes(name: u16) -> u64 {
    u64::from(name >> 13) * (0x10 * EACH_PIXEL)
}
