//! Mode 4, the Master System's: one plane and 64 sprites in 256 by 192 pixels, from 16 KiB of VRAM.
//!
//! The chip wires its address lines to VRAM in another order than in mode 5 (Kabuto's notes), and
//! keeps its words with the low byte first. A line is made all at once, as it is fetched.

use super::registers::{MODE_1, MODE_2};
use super::{Screen, Vdp, VdpRegisters};

pub(super) const WIDTH: usize = 256;
const LINES: u16 = 192;
/// The name table has 28 rows.
const PLANE_LINES: usize = 224;
const SPRITES: usize = 64;
const MOST_SPRITES_PER_LINE: usize = 8;
const LAST_SPRITE_MARK: u8 = 0xD0;
/// Sprites take the second of the two palettes.
const SPRITE_PALETTE: u8 = 0x10;
/// In a line of the plane, a pixel that covers sprites.
pub(super) const IN_FRONT: u8 = 0x40;

/// Where mode 5 would find the same byte.
pub(super) fn vram_offset(address: u32) -> u32 {
    address & 0x3C01 | (address & 0x1FE) << 1 | (address & 0x200) >> 8
}

/// An address names a whole colour, whose six bits fill the places of mode 5's red and green.
pub(super) fn cram_entry(address: u32, value: u16) -> (usize, u16) {
    (address as usize & 0x1F, value & 0xE00 | (value & 0x38) << 2 | (value & 7) << 1)
}

/// Red, green and blue, of two bits each.
pub(super) fn components(cram_word: usize) -> [usize; 3] {
    let bits = cram_word >> 1 & 7 | cram_word >> 2 & 0x38;
    [bits & 3, bits >> 2 & 3, bits >> 4]
}

impl VdpRegisters {
    fn shifts_sprites_left(&self) -> bool {
        self.bit(MODE_1, 3)
    }

    fn locks_top_rows(&self) -> bool {
        self.bit(MODE_1, 6)
    }

    fn locks_right_columns(&self) -> bool {
        self.bit(MODE_1, 7)
    }

    fn has_tall_sprites(&self) -> bool {
        self.bit(MODE_2, 1)
    }

    fn mode_4_name_table(&self) -> usize {
        usize::from(self.values[2] & 0xE) << 10
    }

    fn mode_4_sprite_table(&self) -> usize {
        usize::from(self.values[5] & 0x7E) << 7
    }

    fn mode_4_first_sprite_pattern(&self) -> usize {
        usize::from(self.values[6] & 4) << 6
    }

    fn mode_4_horizontal_scroll(&self) -> u8 {
        self.values[8]
    }

    pub(super) fn mode_4_vertical_scroll(&self) -> u8 {
        self.values[9]
    }
}

impl Vdp {
    fn mode_4_byte(&self, address: usize) -> u8 {
        self.vram[vram_offset(address as u32 ^ 1) as usize]
    }

    /// Each of a row's four bytes holds one bit of all its pixels.
    pub(crate) fn mode_4_pattern_row(&self, pattern: usize, row: usize) -> [u8; 8] {
        let planes = [0, 1, 2, 3].map(|plane| self.mode_4_byte(32 * pattern + 4 * row + plane));
        std::array::from_fn(|x| (0..4).map(|bit| (planes[bit] >> (7 - x) & 1) << bit).sum())
    }

    /// Eight pixels of the unscrolled plane, as CRAM indices with [`IN_FRONT`].
    pub(crate) fn mode_4_cell_row(&self, column: usize, y: usize) -> [u8; 8] {
        let entry = self.registers.mode_4_name_table() + y / 8 * 64 + column * 2;
        let name = u16::from_le_bytes([self.mode_4_byte(entry), self.mode_4_byte(entry + 1)]);
        let [is_mirrored, is_flipped, has_second_palette, has_priority] =
            [9, 10, 11, 12].map(|bit| name >> bit & 1 != 0);
        let row = if is_flipped { 7 - y % 8 } else { y % 8 };
        let mut colours = self.mode_4_pattern_row(usize::from(name & 0x1FF), row);
        if is_mirrored {
            colours.reverse();
        }
        colours.map(|colour| {
            let in_front = if has_priority && colour != 0 { IN_FRONT } else { 0 };
            colour | u8::from(has_second_palette) << 4 | in_front
        })
    }

    /// CRAM indices, with [`IN_FRONT`].
    pub(super) fn mode_4_plane(&self, line: u16) -> [u8; WIDTH] {
        let registers = &self.registers;
        let is_locked = registers.locks_top_rows() && line < 16;
        let across = if is_locked { 0 } else { usize::from(registers.mode_4_horizontal_scroll()) };
        // The pixels that fine scrolling uncovers at the left are never fetched.
        let mut pixels = [registers.backdrop(); WIDTH + 8];
        for (column, target) in pixels[across % 8..].chunks_exact_mut(8).take(32).enumerate() {
            let is_locked = registers.locks_right_columns() && column >= 24;
            let down = if is_locked { 0 } else { usize::from(self.scroll.mode_4_vertical) };
            let y = (usize::from(line) + down) % PLANE_LINES;
            target.copy_from_slice(&self.mode_4_cell_row((column + 32 - across / 8) % 32, y));
        }
        std::array::from_fn(|x| pixels[x])
    }

    pub(super) fn fetch_mode_4_sprites(&mut self, screen: &mut Screen) {
        let line = self.drawn_line();
        if !self.is_drawing() || line >= LINES {
            return;
        }
        let registers = self.registers.clone();
        let table = registers.mode_4_sprite_table();
        let height = if registers.has_tall_sprites() { 16 } else { 8 };
        let mut pixels = [0; WIDTH];
        let mut count = 0;
        for sprite in 0..SPRITES {
            let y = self.mode_4_byte(table + sprite);
            if y == LAST_SPRITE_MARK {
                break;
            }
            let row = (line as u8).wrapping_sub(y).wrapping_sub(1);
            if row >= height {
                continue;
            }
            count += 1;
            if count > MOST_SPRITES_PER_LINE {
                self.sprites.overflowed = true;
                break;
            }
            let [x, name] = [0, 1].map(|byte| self.mode_4_byte(table + 0x80 + 2 * sprite + byte));
            let name = if registers.has_tall_sprites() { name & !1 } else { name };
            let pattern = registers.mode_4_first_sprite_pattern() + usize::from(name);
            let left =
                usize::from(x).wrapping_sub(8 * usize::from(registers.shifts_sprites_left()));
            for (offset, colour) in
                self.mode_4_pattern_row(pattern, row.into()).into_iter().enumerate()
            {
                match pixels.get_mut(left.wrapping_add(offset)).filter(|_| colour != 0) {
                    Some(pixel @ 0) => *pixel = SPRITE_PALETTE | colour,
                    Some(_) => self.sprites.collided = true,
                    None => {}
                }
            }
        }
        screen.sprite_line.hold(&pixels);
    }
}
