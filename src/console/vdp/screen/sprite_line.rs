//! The line buffer into which sprites are drawn, first come, first served.

use std::ops::Range;

use super::patterns::{EACH_PIXEL, Patterns, attributes};
use crate::console::vdp::sprites::{ORIGIN, SpriteRow};

/// A cell may hang over either edge of the picture.
const MARGIN: usize = 8;

pub(in crate::console::vdp) struct SpriteLine {
    pixels: [u8; MARGIN + 320 + MARGIN],
    is_clear: bool,
}

impl Default for SpriteLine {
    fn default() -> Self {
        Self { pixels: [0; _], is_clear: true }
    }
}

/// All ones in each pixel whose colour is not 0.
#[inline(always)]
fn opaque(pixels: u64) -> u64 {
    let colours = pixels & (15 * EACH_PIXEL);
    ((colours + 15 * EACH_PIXEL) >> 4 & EACH_PIXEL) * 0xFF
}

impl SpriteLine {
    /// From the picture's left edge on.
    pub fn hold(&mut self, pixels: &[u8]) {
        *self = Self { pixels: [0; _], is_clear: false };
        self.pixels[MARGIN..][..pixels.len()].copy_from_slice(pixels);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_clear, true) {
            self.pixels.fill(0);
        }
    }

    /// Draws a row's leftmost `cells`, and returns whether they overlap an earlier sprite.
    #[inline(always)]
    pub fn draw(
        &mut self,
        patterns: &Patterns,
        row: &SpriteRow,
        cells: usize,
        width: usize,
    ) -> bool {
        let mut overlap = 0;
        for cell in 0..cells {
            let start = (usize::from(row.x) + 8 * cell + MARGIN).wrapping_sub(ORIGIN);
            if start.wrapping_sub(1) >= width + MARGIN - 1 {
                continue;
            }
            let source =
                if row.name & 0x800 != 0 { usize::from(row.cells) - 1 - cell } else { cell };
            let colours = patterns
                .row(usize::from(row.pattern_row) + source * usize::from(row.stride), row.name);
            let on_screen = u64::MAX << (8 * MARGIN.saturating_sub(start))
                & u64::MAX >> (8 * start.saturating_sub(width));
            let Some(target) = self.pixels[start..].first_chunk_mut() else { continue };
            let earlier = u64::from_le_bytes(*target);
            let taken = opaque(earlier);
            let wanted = opaque(colours) & on_screen;
            overlap |= taken & wanted;
            *target = (earlier | (colours | attributes(row.name)) & wanted & !taken).to_le_bytes();
            self.is_clear = false;
        }
        overlap != 0
    }

    #[inline(always)]
    pub fn span(&self, pixels: Range<usize>) -> &[u8] {
        &self.pixels[MARGIN..][pixels]
    }
}
