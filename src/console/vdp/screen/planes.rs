//! Fetching planes A and B and the window into line buffers, in columns of two cells.

use std::ops::Range;

use super::patterns::{Patterns, attributes};
use crate::console::vdp::memory::word_at;
use crate::console::vdp::{VRAM_BYTES, Vdp};

const COLUMN: usize = 16;
/// The hidden column, twenty more, and room for fine scrolling to push them right.
const BUFFER: usize = 22 * COLUMN;
/// A name table wraps at 8 KiB, whatever size the planes are set to.
const TABLE_BYTES: usize = 0x2000;

/// Plane A with the window, and plane B. The picture starts one column in.
pub(super) struct PlaneLines([[u8; BUFFER]; 2]);

impl Default for PlaneLines {
    fn default() -> Self {
        Self([[0; BUFFER]; 2])
    }
}

/// One line of pixels across a name table.
struct Strip<'a> {
    vram: &'a [u8; VRAM_BYTES],
    patterns: &'a Patterns,
    /// 3, or 4 at double resolution.
    cell_height_shift: u32,
    names: usize,
    column_mask: usize,
    row_in_cell: usize,
}

impl Strip<'_> {
    #[inline(always)]
    fn column(&self, number: usize) -> [u8; COLUMN] {
        let first = (self.names + 4 * (number & self.column_mask)) % VRAM_BYTES / 4 * 2;
        let flipped = self.row_in_cell ^ ((1 << self.cell_height_shift) - 1);
        let [left, right] = [first, first + 1].map(|index| {
            let name = word_at(self.vram, index);
            let row =
                std::hint::select_unpredictable(name & 0x1000 != 0, flipped, self.row_in_cell);
            self.patterns.row(usize::from(name) << self.cell_height_shift | row, name)
                | attributes(name)
        });
        (u128::from(right) << 64 | u128::from(left)).to_le_bytes()
    }
}

struct Fetcher<'a> {
    vdp: &'a Vdp,
    patterns: &'a Patterns,
    /// The line within an unscrolled plane.
    y: usize,
    cell_height_shift: u32,
}

impl<'a> Fetcher<'a> {
    #[inline(always)]
    fn strip(&self, table: usize, cells_across: usize, row_mask: usize, y: usize) -> Strip<'a> {
        let row = y >> self.cell_height_shift & row_mask;
        Strip {
            vram: &self.vdp.vram,
            patterns: self.patterns,
            cell_height_shift: self.cell_height_shift,
            names: table + row * 2 * cells_across % TABLE_BYTES,
            column_mask: cells_across / 2 - 1,
            row_in_cell: y & ((1 << self.cell_height_shift) - 1),
        }
    }

    #[inline(always)]
    fn plane_strip(&self, plane: usize, column: usize) -> Strip<'a> {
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
            for (target, column) in targets {
                *target = strip.column(leftmost + column);
            }
        }
    }

    fn fetch_plane_a_and_window(
        &self,
        window: Range<usize>,
        columns: Range<usize>,
        buffer: &mut [u8; BUFFER],
    ) {
        let clip = |column: usize| column.clamp(columns.start, columns.end);
        let (first, after) = (clip(window.start + 1), clip(window.end + 1));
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
        let [a, b] = &mut self.0;
        if !vdp.registers.display_enabled() {
            for (buffer, scroll) in [a, b].into_iter().zip(vdp.scroll.horizontal) {
                buffer[usize::from(scroll) % COLUMN..].as_chunks_mut().0[columns.clone()]
                    .fill([0; COLUMN]);
            }
            return;
        }
        let (y, cell_height_shift) = match vdp.registers.double_resolution() {
            true => (2 * usize::from(line) + usize::from(vdp.beam.odd_field), 4),
            false => (usize::from(line), 3),
        };
        let fetcher = Fetcher { vdp, patterns, y, cell_height_shift };
        match vdp.registers.window_columns(line) {
            window if window.is_empty() => fetcher.fetch_plane(0, columns.clone(), a),
            window => fetcher.fetch_plane_a_and_window(window, columns.clone(), a),
        }
        fetcher.fetch_plane(1, columns, b);
    }

    #[inline(always)]
    pub fn spans(&self, pixels: Range<usize>) -> [&[u8]; 2] {
        [0, 1].map(|plane| &self.0[plane][COLUMN..][pixels.clone()])
    }
}
