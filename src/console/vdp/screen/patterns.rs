//! From VRAM's patterns to pixels, sixteen at a time, and when each pattern last changed.
//!
//! In a line buffer a pixel is a byte: priority in bit 6, then the palette and the colour.

use std::ops::Range;

use wide::{u8x16, u16x8};

use crate::console::vdp::VRAM_BYTES;

pub(super) const PRIORITY: u8 = 0x40;
/// Two cells' worth.
pub(super) const COLUMN: usize = 16;
pub(super) type Column = [u8; COLUMN];

pub(super) const TILE_BYTES: usize = 32;
const TILES: usize = VRAM_BYTES / TILE_BYTES;
pub(super) const MIRRORED: u16 = 0x800;
pub(super) const UPSIDE_DOWN: u16 = 0x1000;

/// A row of eight pixels, by its number in VRAM.
#[inline(always)]
pub(super) fn pattern_row(vram: &[u8; VRAM_BYTES], number: usize) -> [u8; 4] {
    vram.as_chunks().0[number % (VRAM_BYTES / 4)]
}

/// The upper and the lower half of each byte.
#[inline(always)]
fn nibbles(bytes: u8x16) -> [u8x16; 2] {
    let upper: u8x16 = bytemuck::cast(bytemuck::cast::<_, u16x8>(bytes) >> 4);
    [upper & u8x16::splat(15), bytes & u8x16::splat(15)]
}

/// The colours of four rows, one after another, each of them mirrored if `name` says so.
#[inline(always)]
pub(super) fn colours_of(rows: [[u8; 4]; 4], name: u16) -> [u8x16; 2] {
    let [first, second] = if name & MIRRORED == 0 {
        nibbles(bytemuck::cast(rows))
    } else {
        let reversed = rows.map(|row| u32::from_ne_bytes(row).swap_bytes());
        let [upper, lower] = nibbles(bytemuck::cast(reversed));
        [lower, upper]
    };
    [u8x16::interleave_low(first, second), u8x16::interleave_high(first, second)]
}

/// A name's priority and palette, as a pixel has them.
#[inline(always)]
pub(super) fn attributes(name: u16) -> u8 {
    (name >> 13 << 4) as u8
}

/// Time is counted in the writes to VRAM that may change a plane.
pub(in crate::console::vdp) struct VramChanges {
    latest: u64,
    /// No tile counts as older than this.
    of_all: u64,
    of_tiles: [u64; TILES],
    /// A plane has shown it, or the names in its place, since it last changed.
    is_shown: [bool; TILES],
}

impl Default for VramChanges {
    fn default() -> Self {
        Self { latest: 1, of_all: 1, of_tiles: [0; TILES], is_shown: [false; TILES] }
    }
}

impl VramChanges {
    #[inline(always)]
    pub fn note(&mut self, offset: u16) {
        let tile = usize::from(offset) / TILE_BYTES;
        if self.is_shown[tile] {
            self.is_shown[tile] = false;
            self.latest += 1;
            self.of_tiles[tile] = self.latest;
        }
    }

    #[inline(always)]
    pub fn note_all(&mut self, offsets: Range<usize>) {
        for tile in offsets.start / TILE_BYTES..offsets.end.div_ceil(TILE_BYTES) {
            self.note((tile * TILE_BYTES) as u16);
        }
    }

    pub(super) fn forget_all(&mut self) {
        self.latest += 1;
        self.of_all = self.latest;
    }

    #[inline(always)]
    pub(super) fn latest(&self) -> u64 {
        self.latest
    }

    #[inline(always)]
    pub(super) fn of_all(&self) -> u64 {
        self.of_all
    }

    /// Returns when it last changed.
    #[inline(always)]
    pub(super) fn show_tile(&mut self, tile: usize) -> u64 {
        self.is_shown[tile % TILES] = true;
        self.of_tiles[tile % TILES]
    }
}
