//! The line buffer into which sprites are drawn, first come, first served.

use std::ops::Range;

use wide::u8x16;

use super::patterns::{COLUMN, MIRRORED, attributes, colours_of, pattern_row};
use super::picture::{NARROWEST, WIDEST};
use crate::console::vdp::VRAM_BYTES;
use crate::console::vdp::sprites::{ORIGIN, SpriteRow};

/// Every X coordinate, and room for the widest sprite at the last.
const LENGTH: usize = 0x200 + 2 * COLUMN;

/// All ones where the picture is, in H32 and in H40.
static ON_SCREEN: [[u8; LENGTH]; 2] = [on_screen(NARROWEST), on_screen(WIDEST)];

/// All ones in the pixels of so many cells. Its length spares a bounds check.
static FIRST_CELLS: [[u8x16; 2]; 8] = {
    const NONE: u8x16 = u8x16::from_array([0; COLUMN]);
    const ONE: u8x16 = u8x16::from_array((u64::MAX as u128).to_le_bytes());
    const TWO: u8x16 = u8x16::from_array([0xFF; COLUMN]);
    [[NONE; 2], [ONE, NONE], [TWO, NONE], [TWO, ONE], [TWO; 2], [TWO; 2], [TWO; 2], [TWO; 2]]
};

const fn on_screen(width: usize) -> [u8; LENGTH] {
    let mut mask = [0; LENGTH];
    let mut x = 0;
    while x < width {
        mask[ORIGIN + x] = 0xFF;
        x += 1;
    }
    mask
}

#[repr(C, align(64))]
pub(in crate::console::vdp) struct SpriteLine {
    /// Zero where there is no sprite, and everywhere off the picture.
    pixels: [u8; LENGTH],
    is_clear: bool,
}

impl Default for SpriteLine {
    fn default() -> Self {
        Self { pixels: [0; _], is_clear: true }
    }
}

#[inline(always)]
fn column_at(line: &[u8; LENGTH], x: usize) -> u8x16 {
    bytemuck::pod_read_unaligned(&line[x..][..COLUMN])
}

impl SpriteLine {
    /// From the picture's left edge on.
    pub fn hold(&mut self, pixels: &[u8]) {
        *self = Self { pixels: [0; _], is_clear: false };
        self.pixels[ORIGIN..][..pixels.len()].copy_from_slice(pixels);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_clear, true) {
            self.pixels[ORIGIN..][..WIDEST].fill(0);
        }
    }

    /// Draws a row's leftmost `cells`, and returns whether they overlap an earlier sprite.
    #[inline(always)]
    pub fn draw(
        &mut self,
        vram: &[u8; VRAM_BYTES],
        row: &SpriteRow,
        cells: usize,
        h40: bool,
    ) -> bool {
        let stride = usize::from(row.stride);
        let (first, step) = match row.name & MIRRORED {
            0 => (0, stride),
            _ => {
                (usize::from(row.cells).wrapping_sub(1).wrapping_mul(stride), stride.wrapping_neg())
            }
        };
        let first = first.wrapping_add(row.pattern_row.into());
        let cell = |number: usize| pattern_row(vram, first.wrapping_add(number.wrapping_mul(step)));
        let colours = colours_of(std::array::from_fn(cell), row.name);
        let wanted = &FIRST_CELLS[cells % FIRST_CELLS.len()];
        let attributes = u8x16::splat(attributes(row.name));
        let mut overlap = u8x16::ZERO;
        for column in 0..2 {
            let x = usize::from(row.x) % 0x200 + column * COLUMN;
            let colours =
                colours[column] & wanted[column] & column_at(&ON_SCREEN[usize::from(h40)], x);
            let earlier = column_at(&self.pixels, x);
            let is_free = earlier.simd_eq(u8x16::ZERO);
            overlap |= colours & !is_free;
            let pixels = earlier | (colours | attributes) & is_free & !colours.simd_eq(u8x16::ZERO);
            self.pixels[x..][..COLUMN].copy_from_slice(pixels.as_array());
        }
        self.is_clear = false;
        !overlap.simd_eq(u8x16::ZERO).all()
    }

    #[inline(always)]
    pub fn span(&self, pixels: Range<usize>) -> &[u8] {
        &self.pixels[ORIGIN..][pixels]
    }
}
