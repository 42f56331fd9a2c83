//! The planes and their tiles, read from the VDP as it stands.

use crate::console::vdp::{VRAM_BYTES, Vdp};
use std::fmt;

/// A name table wraps here, whatever size the planes are set to.
const TABLE_BYTES: usize = 0x2000;

pub(crate) struct Image {
    pub size: [usize; 2],
    pub pixels: Vec<[u8; 3]>,
}

pub(super) fn word(memory: &[u8], address: usize) -> u16 {
    let even = (address % memory.len()) & !1;
    u16::from_be_bytes([memory[even], memory[even + 1]])
}

/// Cells are 16 lines high at double resolution.
pub(crate) fn cell_height(vdp: &Vdp) -> usize {
    8 << usize::from(vdp.registers.double_resolution())
}

pub(crate) fn tile_bytes(vdp: &Vdp) -> usize {
    4 * cell_height(vdp)
}

/// A name table's or a sprite's word: a tile, and how to show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileName(pub u16);

impl TileName {
    pub fn tile(self) -> usize {
        usize::from(self.0 & 0x7FF)
    }

    fn palette(self) -> usize {
        usize::from(self.0 >> 13 & 3)
    }

    fn flips(self) -> [bool; 2] {
        [11, 12].map(|bit| self.0 >> bit & 1 != 0)
    }

    /// As [`Self::index_at`], but where the tile is transparent it is the backdrop's.
    pub(super) fn colour_at(self, vdp: &Vdp, cells: [usize; 2], place: [usize; 2]) -> usize {
        let index = self.index_at(vdp, cells, place);
        if index.is_multiple_of(16) { vdp.registers.backdrop().into() } else { index }
    }

    /// The CRAM index at a place in a block of cells, whose tiles run down each column in turn.
    pub(super) fn index_at(self, vdp: &Vdp, cells: [usize; 2], [x, y]: [usize; 2]) -> usize {
        let height = cell_height(vdp);
        let [flips_x, flips_y] = self.flips();
        let x = if flips_x { 8 * cells[0] - 1 - x } else { x };
        let y = if flips_y { height * cells[1] - 1 - y } else { y };
        let row = (self.tile() + x / 8 * cells[1]) * height + y;
        let colour = vdp.vram[(4 * row + x % 8 / 2) % VRAM_BYTES] >> (4 - x % 2 * 4) & 15;
        16 * self.palette() + usize::from(colour)
    }
}

impl fmt::Display for TileName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "tile {}, palette {}", self.tile(), self.palette())?;
        let [x, y] = self.flips();
        let flags = [(self.0 >> 15 != 0, "priority"), (x, "flip x"), (y, "flip y")];
        flags.iter().filter(|flag| flag.0).try_for_each(|flag| write!(out, ", {}", flag.1))
    }
}

pub(super) fn draw(vdp: &Vdp, size: [usize; 2], index_at: impl Fn(usize, usize) -> usize) -> Image {
    let colours = vdp.colours();
    let mut pixels = Vec::with_capacity(size[0] * size[1]);
    for y in 0..size[1] {
        pixels.extend((0..size[0]).map(|x| colours[index_at(x, y)]));
    }
    Image { size, pixels }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Plane {
    #[default]
    A,
    B,
    Window,
}

impl Plane {
    pub const ALL: [Self; 3] = [Self::A, Self::B, Self::Window];

    pub fn name(self) -> &'static str {
        ["Plane A", "Plane B", "Window"][self as usize]
    }

    pub fn table(self, vdp: &Vdp) -> usize {
        match self {
            Self::A => vdp.registers.plane_a_table(),
            Self::B => vdp.registers.plane_b_table(),
            Self::Window => vdp.registers.window_table(),
        }
    }

    /// Across and down.
    pub fn cells(self, vdp: &Vdp) -> [usize; 2] {
        let registers = &vdp.registers;
        let (across, down) = match self {
            Self::Window => (if registers.h40() { 64 } else { 32 }, 32),
            _ => (registers.plane_columns(), registers.plane_row_mask() + 1),
        };
        [across, down.min(TABLE_BYTES / 2 / across)]
    }

    /// A cell's address in VRAM, and what is there.
    pub fn entry(self, vdp: &Vdp, [column, row]: [usize; 2]) -> (usize, TileName) {
        let address = (self.table(vdp) + 2 * (row * self.cells(vdp)[0] + column)) % VRAM_BYTES;
        (address, TileName(word(&vdp.vram[..], address)))
    }

    /// The place in the plane that a pixel of the screen shows.
    fn place_under(self, vdp: &Vdp, [x, y]: [usize; 2]) -> Option<[usize; 2]> {
        if vdp.registers.mode_4() {
            return vdp.mode_4_place_under([x, y]);
        }
        if self == Self::Window {
            return Some([x, y]);
        }
        let registers = &vdp.registers;
        let height = cell_height(vdp);
        let offset = 2 * self as usize;
        let line = (y * 8 / height) as u16;
        let right = word(&vdp.vram[..], registers.horizontal_scroll_entry(line) + offset).into();
        let column =
            if registers.scrolls_by_column() { x.saturating_sub(right % 16) / 16 } else { 0 };
        let up = usize::from(word(&vdp.vsram[..], 4 * column + offset));
        let [across, down] = self.cells(vdp);
        Some([x.wrapping_sub(right) % (8 * across), (y + up) % (height * down)])
    }

    /// The places in the plane along the edges of the screen, or of the window's part of it.
    /// Scrolling by line or by column makes them ragged.
    pub fn viewport(self, vdp: &Vdp) -> Vec<[usize; 2]> {
        const THICKNESS: usize = 2;
        let registers = &vdp.registers;
        let rows_per_line = cell_height(vdp) / 8;
        let width = registers.active_width();
        let lines = usize::from(registers.active_lines());
        let span = |y: usize| match registers.window_columns((y / rows_per_line) as u16) {
            _ if y >= lines * rows_per_line => 0..0,
            columns if self == Self::Window => 16 * columns.start..width.min(16 * columns.end),
            _ => 0..width,
        };
        let mut places = Vec::new();
        for y in 0..lines * rows_per_line {
            let own = span(y);
            let above = span(y.wrapping_sub(THICKNESS));
            let below = span(y + THICKNESS);
            let is_inside = |x: &usize| {
                own.start + THICKNESS <= *x
                    && x + THICKNESS < own.end
                    && above.contains(x)
                    && below.contains(x)
            };
            let edge = own.clone().filter(|x| !is_inside(x));
            places.extend(edge.filter_map(|x| self.place_under(vdp, [x, y])));
        }
        places
    }
}
