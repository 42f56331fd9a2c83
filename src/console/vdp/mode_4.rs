//! Mode 4, the Master System's: one plane and 64 sprites in 256 by 192 pixels, from 16 KiB of VRAM.
//!
//! The chip wires its address lines to VRAM in another order than in mode 5 (Kabuto's notes), and
//! keeps its words with the low byte first. A line is made all at once, as it is fetched.

use super::registers::{MODE_1, MODE_2};
use super::{Screen, Vdp, VdpRegisters};

pub(crate) const WIDTH: usize = 256;
const LINES: u16 = 192;
/// The name table has 28 rows.
pub(crate) const PLANE_LINES: usize = 224;
const SPRITES: usize = 64;
pub(crate) const MOST_SPRITES_PER_LINE: usize = 8;
const LAST_SPRITE_MARK: u8 = 0xD0;
/// Sprites take the second of the two palettes.
pub(crate) const SPRITE_PALETTE: u8 = 0x10;
/// In a line of the plane, a pixel that covers sprites.
pub(crate) const IN_FRONT: u8 = 0x40;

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

/// Where in VRAM the processor's address leads.
pub(crate) fn byte_offset(address: usize) -> usize {
    vram_offset(address as u32 ^ 1) as usize
}

/// The two words of VRAM that hold a pattern's row. Each of their bytes has one bit of all its pixels.
pub(crate) fn row_words(pattern: usize, row: usize) -> [usize; 2] {
    [0, 2].map(|byte| byte_offset(32 * pattern + 4 * row + byte) & !1)
}

/// An entry of the name table.
pub(crate) struct Cell {
    /// In VRAM.
    pub offset: usize,
    pub pattern: usize,
    pub palette: u8,
    pub has_priority: bool,
    is_mirrored: bool,
    is_flipped: bool,
}

impl Cell {
    /// The pattern's row that shows at a line of the plane.
    pub fn row_at(&self, y: usize) -> usize {
        if self.is_flipped { 7 - y % 8 } else { y % 8 }
    }
}

/// The part of a sprite that lies on one line.
pub(crate) struct SpriteRow {
    pub number: usize,
    /// It wraps below zero.
    pub left: usize,
    pub pattern: usize,
    pub row: usize,
    /// Where in VRAM its name, its x and its y are.
    pub offsets: [usize; 3],
}

impl Vdp {
    fn mode_4_byte(&self, address: usize) -> u8 {
        self.vram[byte_offset(address)]
    }

    pub(crate) fn mode_4_pattern_row(&self, pattern: usize, row: usize) -> [u8; 8] {
        let planes = [0, 1, 2, 3].map(|plane| self.mode_4_byte(32 * pattern + 4 * row + plane));
        std::array::from_fn(|x| (0..4).map(|bit| (planes[bit] >> (7 - x) & 1) << bit).sum())
    }

    pub(crate) fn mode_4_cell(&self, [column, row]: [usize; 2]) -> Cell {
        let entry = self.registers.mode_4_name_table() + row * 64 + column * 2;
        let name = u16::from_le_bytes([self.mode_4_byte(entry), self.mode_4_byte(entry + 1)]);
        let [is_mirrored, is_flipped, has_second_palette, has_priority] =
            [9, 10, 11, 12].map(|bit| name >> bit & 1 != 0);
        Cell {
            offset: byte_offset(entry) & !1,
            pattern: usize::from(name & 0x1FF),
            palette: has_second_palette.into(),
            has_priority,
            is_mirrored,
            is_flipped,
        }
    }

    /// Eight pixels of the unscrolled plane, as CRAM indices with [`IN_FRONT`].
    pub(crate) fn mode_4_cell_row(&self, column: usize, y: usize) -> [u8; 8] {
        let cell = self.mode_4_cell([column, y / 8]);
        let mut colours = self.mode_4_pattern_row(cell.pattern, cell.row_at(y));
        if cell.is_mirrored {
            colours.reverse();
        }
        colours.map(|colour| {
            let in_front = if cell.has_priority && colour != 0 { IN_FRONT } else { 0 };
            colour | cell.palette << 4 | in_front
        })
    }

    fn mode_4_scroll_across(&self, line: usize) -> usize {
        let is_locked = self.registers.locks_top_rows() && line < 16;
        if is_locked { 0 } else { self.registers.mode_4_horizontal_scroll().into() }
    }

    /// The place in the plane that a pixel of the screen shows. The pixels that fine scrolling
    /// uncovers at the left are never fetched, and have none.
    pub(crate) fn mode_4_place_under(&self, [x, line]: [usize; 2]) -> Option<[usize; 2]> {
        let across = self.mode_4_scroll_across(line);
        let column = x.checked_sub(across % 8)? / 8;
        let is_locked = self.registers.locks_right_columns() && column >= 24;
        let down = if is_locked { 0 } else { usize::from(self.scroll.mode_4_vertical) };
        Some([x.wrapping_sub(across) % WIDTH, (line + down) % PLANE_LINES])
    }

    /// CRAM indices, with [`IN_FRONT`].
    pub(super) fn mode_4_plane(&self, line: u16) -> [u8; WIDTH] {
        let line = usize::from(line);
        let mut pixels = [self.registers.backdrop(); WIDTH + 8];
        for left in (self.mode_4_scroll_across(line) % 8..WIDTH).step_by(8) {
            if let Some([x, y]) = self.mode_4_place_under([left, line]) {
                pixels[left..][..8].copy_from_slice(&self.mode_4_cell_row(x / 8, y));
            }
        }
        std::array::from_fn(|x| pixels[x])
    }

    /// From front to back. Only the first [`MOST_SPRITES_PER_LINE`] show.
    pub(crate) fn mode_4_sprites_on(&self, line: usize) -> impl Iterator<Item = SpriteRow> {
        let registers = &self.registers;
        let table = registers.mode_4_sprite_table();
        let is_tall = registers.has_tall_sprites();
        let tops = (0..SPRITES).map(move |number| self.mode_4_byte(table + number));
        tops.take_while(|&y| y != LAST_SPRITE_MARK).enumerate().filter_map(move |(number, y)| {
            let row = usize::from((line as u8).wrapping_sub(y).wrapping_sub(1));
            let pair = table + 0x80 + 2 * number;
            let offsets = [pair + 1, pair, table + number].map(byte_offset);
            let [name, x, _] = offsets.map(|offset| usize::from(self.vram[offset]));
            let name = name & !usize::from(is_tall);
            (row < 8 << u8::from(is_tall)).then(|| SpriteRow {
                number,
                left: x.wrapping_sub(8 * usize::from(registers.shifts_sprites_left())),
                pattern: registers.mode_4_first_sprite_pattern() + name + row / 8,
                row: row % 8,
                offsets,
            })
        })
    }

    pub(super) fn fetch_mode_4_sprites(&mut self, screen: &mut Screen) {
        let line = self.drawn_line();
        if !self.is_drawing() || line >= LINES {
            return;
        }
        let mut pixels = [0; WIDTH];
        let mut has_collision = false;
        let mut sprites = self.mode_4_sprites_on(line.into());
        for sprite in sprites.by_ref().take(MOST_SPRITES_PER_LINE) {
            let colours = self.mode_4_pattern_row(sprite.pattern, sprite.row);
            for (offset, colour) in colours.into_iter().enumerate() {
                match pixels.get_mut(sprite.left.wrapping_add(offset)).filter(|_| colour != 0) {
                    Some(pixel @ 0) => *pixel = SPRITE_PALETTE | colour,
                    Some(_) => has_collision = true,
                    None => {}
                }
            }
        }
        self.sprites.overflowed |= sprites.count() > 0;
        self.sprites.collided |= has_collision;
        screen.sprite_line.hold(&pixels);
    }
}
