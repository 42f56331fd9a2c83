//! Fetching planes A and B and the window into line buffers, in columns of two cells.

use std::ops::Range;

use super::patterns::{Patterns, attributes};
use crate::console::vdp::memory::word_at;
use crate::console::vdp::{VRAM_BYTES, Vdp};

const COLUMN: usize = 16;
/// The hidden column, twenty more, and room for fine scrolling to push them right.
pub(super) const BUFFER: usize = 22 * COLUMN;
/// Fetching so few takes less time than looking through their row.
const FEW_COLUMNS: usize = 4;
/// A name table wraps at 8 KiB, whatever size the planes are set to.
const TABLE_BYTES: usize = 0x2000;

/// Tables by a name's top four bits: priority, palette and vertical flip. They measure faster than
/// working these out for each cell.
static ATTRIBUTES: [u64; 16] = {
    let mut table = [0; 16];
    let mut top_bits = 0;
    while top_bits < 16 {
        table[top_bits] = attributes((top_bits as u16) << 12);
        top_bits += 1;
    }
    table
};
static ROW_AFTER_FLIP: [[u8; 16]; 8] = {
    let mut table = [[0; 16]; 8];
    let mut index = 0;
    while index < 8 * 16 {
        table[index / 16][index % 16] = ((index / 16) ^ (index % 2 * 7)) as u8;
        index += 1;
    }
    table
};

/// Plane A with the window, and plane B. The picture starts one column in.
pub(super) struct PlaneLines(pub [[u8; BUFFER]; 2]);

impl Default for PlaneLines {
    fn default() -> Self {
        Self([[0; BUFFER]; 2])
    }
}

/// One line of pixels across a name table.
struct Strip<'a, const DOUBLED: bool> {
    patterns: &'a Patterns,

    /// A row of the table, a column at a time. Its length is a power of two.
    names: &'a [[u8; 4]],
    row_in_cell: usize,
}

impl<const DOUBLED: bool> Strip<'_, DOUBLED> {
    /// As the empty rows of a plane are. Most others show it at the first glance, which saves the rest.
    #[inline(always)]
    fn is_uniform(&self) -> bool {
        let first = u32::from_ne_bytes(self.names[0]);
        let differences = |all, name: &[u8; 4]| all | u32::from_ne_bytes(*name) ^ first;
        let halfway = &self.names[self.names.len() / 2 - 1];
        differences(0, halfway) == 0 && self.names.iter().fold(0, differences) == 0
    }

    #[inline(always)]
    fn column(&self, number: usize) -> [u8; COLUMN] {
        let pair = u32::from_be_bytes(self.names[number & (self.names.len() - 1)]);
        let left = (pair >> 16) as u16;
        let right = pair as u16;
        bytemuck::cast([self.cell(left).to_le(), self.cell(right).to_le()])
    }

    #[inline(always)]
    fn cell(&self, name: u16) -> u64 {
        let top_bits = usize::from(name >> 12);
        let row = self.row_in_cell;
        ATTRIBUTES[top_bits]
            | match DOUBLED {
                true => {
                    self.patterns.row(usize::from(name) << 4 | row ^ ((top_bits & 1) * 15), name)
                }
                false => self.patterns.cell_row(name, ROW_AFTER_FLIP[row % 8][top_bits].into()),
            }
    }
}

/// At double resolution, cells are 16 lines high.
struct Fetcher<'a, const DOUBLED: bool> {
    vdp: &'a Vdp,
    patterns: &'a Patterns,
    /// The line within an unscrolled plane.
    y: usize,
}

impl<'a, const DOUBLED: bool> Fetcher<'a, DOUBLED> {
    const CELL_HEIGHT: usize = if DOUBLED { 16 } else { 8 };

    #[inline(always)]
    fn strip(
        &self,
        table: usize,
        cells_across: usize,
        row_mask: usize,
        y: usize,
    ) -> Strip<'a, DOUBLED> {
        let row = (y / Self::CELL_HEIGHT) & row_mask;
        Strip {
            patterns: self.patterns,

            names: &self.vdp.vram[(table + row * 2 * cells_across % TABLE_BYTES) % VRAM_BYTES..]
                .as_chunks()
                .0[..cells_across / 2],
            row_in_cell: y % Self::CELL_HEIGHT,
        }
    }

    #[inline(always)]
    fn plane_strip(&self, plane: usize, column: usize) -> Strip<'a, DOUBLED> {
        let registers = &self.vdp.registers;
        let vsram = |index| word_at(&self.vdp.vsram[..], index);
        let scroll = match (registers.scrolls_by_column(), column) {
            (false, _) => self.vdp.scroll.vertical[plane],
            // The hidden column has no entry, and finds what the last two left on the bus.
            (true, 0) if registers.h40() => vsram(38) & vsram(39),
            (true, 0) => 0,
            (true, _) => vsram(2 * (column - 1) + plane),
        };
        let table = if plane == 0 { registers.plane_a_table() } else { registers.plane_b_table() };
        self.strip(
            table,
            registers.plane_columns(),
            registers.plane_row_mask(),
            self.y + usize::from(scroll),
        )
    }

    /// The pixels by which a plane's columns are pushed right, and the name table column that the
    /// hidden one shows.
    #[inline(always)]
    fn horizontal_scroll(&self, plane: usize) -> (usize, usize) {
        let scroll = usize::from(self.vdp.scroll.horizontal[plane]);
        (scroll % COLUMN, !(scroll / COLUMN) & 0x3F)
    }

    #[inline(always)]
    fn fetch_plane(&self, plane: usize, columns: Range<usize>, buffer: &mut [u8; BUFFER]) {
        if columns.is_empty() {
            return;
        }
        let (fine, leftmost) = self.horizontal_scroll(plane);
        let targets = buffer[fine..].as_chunks_mut().0[columns.clone()].iter_mut().zip(columns);
        if self.vdp.registers.scrolls_by_column() {
            for (target, column) in targets {
                *target = self.plane_strip(plane, column).column(leftmost + column);
            }
        } else {
            let strip = self.plane_strip(plane, 0);
            if targets.len() > FEW_COLUMNS && strip.is_uniform() {
                let pixels = strip.column(0);
                return targets.for_each(|(target, _)| *target = pixels);
            }
            for (target, column) in targets {
                *target = strip.column(leftmost + column);
            }
        }
    }

    #[inline(always)]
    fn fetch(&self, line: u16, columns: Range<usize>, [a, b]: &mut [[u8; BUFFER]; 2]) {
        match self.vdp.registers.window_columns(line) {
            window if window.is_empty() => self.fetch_plane(0, columns.clone(), a),
            window => self.fetch_plane_a_and_window(window, columns.clone(), a),
        }
        self.fetch_plane(1, columns, b);
    }

    #[inline(never)]
    fn fetch_plane_a_and_window(
        &self,
        window: Range<usize>,
        columns: Range<usize>,
        buffer: &mut [u8; BUFFER],
    ) {
        let clip = |column: usize| column.clamp(columns.start, columns.end);
        let first = clip(window.start + 1);
        let after = clip(window.end + 1);
        if window.start > 0 {
            self.fetch_plane(0, columns.start..first, buffer);
        }
        let registers = &self.vdp.registers;
        let strip = self.strip(
            registers.window_table(),
            if registers.h40() { 64 } else { 32 },
            0x1F,
            self.y,
        );
        for column in first..after {
            buffer.as_chunks_mut().0[column] = strip.column(column - 1);
        }
        // The window took the fetches of the partial column to its right, which repeats the next.
        if after == window.end + 1 && after < columns.end {
            let (fine, leftmost) = self.horizontal_scroll(0);
            let pixels = self.plane_strip(0, after).column(leftmost + after);
            buffer[after * COLUMN..][..fine].copy_from_slice(&pixels[COLUMN - fine..]);
        }
        self.fetch_plane(0, after..columns.end, buffer);
    }
}

impl PlaneLines {
    pub fn fetch(&mut self, vdp: &Vdp, patterns: &Patterns, line: u16, columns: Range<usize>) {
        if !vdp.registers.display_enabled() {
            for (buffer, scroll) in self.0.iter_mut().zip(vdp.scroll.horizontal) {
                buffer[usize::from(scroll) % COLUMN..].as_chunks_mut().0[columns.clone()]
                    .fill([0; COLUMN]);
            }
        } else if vdp.registers.double_resolution() {
            let y = 2 * usize::from(line) + usize::from(vdp.beam.odd_field);
            Fetcher::<true> { vdp, patterns, y }.fetch(line, columns, &mut self.0);
        } else {
            Fetcher::<false> { vdp, patterns, y: line.into() }.fetch(line, columns, &mut self.0);
        }
    }

    /// Takes mode 4's one plane, from the picture's left edge on.
    pub fn hold(&mut self, pixels: &[u8]) {
        *self = Self::default();
        self.0[0][COLUMN..][..pixels.len()].copy_from_slice(pixels);
    }

    #[inline(always)]
    pub fn spans(&self, pixels: Range<usize>) -> [&[u8]; 2] {
        [&self.0[0][COLUMN..][pixels.clone()], &self.0[1][COLUMN..][pixels]]
    }
}
