//! Fetching planes A and B and the window into line buffers, in columns of two cells.

use std::ops::Range;

use super::name_tables::{COLUMN_BYTES, NameTable, NameTables, Row, Source, TABLE_BYTES};
use super::patterns::{COLUMN, Column, VramChanges};
use crate::console::vdp::memory::word_at;
use crate::console::vdp::{VSRAM_WORDS, Vdp, VdpRegisters};

/// The hidden column, twenty more, and room for fine scrolling to push them right.
pub(super) const BUFFER: usize = 22 * COLUMN;

/// Plane A with the window, and plane B. The picture starts one column in.
pub(super) struct PlaneLines(pub [[u8; BUFFER]; 2]);

impl Default for PlaneLines {
    fn default() -> Self {
        Self([[0; BUFFER]; 2])
    }
}

/// What lasts from line to line.
#[derive(Default)]
pub(super) struct KeptPlanes {
    tables: NameTables<8>,
    /// At double resolution, cells are 16 lines high.
    tall_tables: NameTables<16>,
    layout: Layout,
}

impl KeptPlanes {
    pub fn follow(&mut self, registers: &VdpRegisters) {
        let plane =
            |address| Grid::new(address, registers.plane_columns(), registers.plane_row_mask());
        self.layout = Layout {
            planes: [registers.plane_a_table(), registers.plane_b_table()].map(plane),
            window: Grid::new(
                registers.window_table(),
                if registers.h40() { 64 } else { 32 },
                0x1F,
            ),
            has_window: [0, u16::MAX]
                .into_iter()
                .any(|line| !registers.window_columns(line).is_empty()),
        };
    }
}

/// What the registers say of the name tables.
#[derive(Default)]
struct Layout {
    planes: [Grid; 2],
    window: Grid,
    has_window: bool,
}

/// Where a name table is, and its shape. Columns are numbered by their place in VRAM.
#[derive(Clone, Copy, Default)]
struct Grid {
    first_column: u32,
    width_bits: u32,
    row_mask: u32,
}

impl Grid {
    fn new(address: usize, cells_across: usize, row_mask: usize) -> Self {
        let most_rows = TABLE_BYTES / (2 * cells_across);
        Self {
            first_column: (address / COLUMN_BYTES) as u32,
            width_bits: (cells_across / 2).ilog2(),
            row_mask: (row_mask & (most_rows - 1)) as u32,
        }
    }

    #[inline(always)]
    fn width(self) -> u32 {
        1 << self.width_bits
    }

    #[inline(always)]
    fn row(self, number: u32) -> Row {
        Row {
            start: self.first_column + ((number & self.row_mask) << self.width_bits),
            width: self.width(),
        }
    }
}

struct Fetcher<'a, const LINES: usize> {
    vdp: &'a Vdp,
    layout: &'a Layout,
    source: Source<'a>,
    /// The line within an unscrolled plane.
    y: u32,
}

impl<const LINES: usize> Fetcher<'_, LINES> {
    #[inline(always)]
    fn table(tables: &mut NameTables<LINES>, grid: Grid) -> &mut NameTable<LINES> {
        tables[grid.first_column as usize * COLUMN_BYTES / TABLE_BYTES % tables.len()]
            .get_or_insert_with(NameTable::new)
    }

    /// The pixels by which a plane's columns are pushed right.
    #[inline(always)]
    fn fine_scroll(&self, plane: usize) -> usize {
        usize::from(self.vdp.scroll.horizontal[plane]) % COLUMN
    }

    #[inline(always)]
    fn fetch_columns(
        &mut self,
        tables: &mut NameTables<LINES>,
        plane: usize,
        first: usize,
        targets: &mut [Column],
    ) {
        let registers = &self.vdp.registers;
        let grid = self.layout.planes[plane];
        let table = Self::table(tables, grid);
        // The name table column that the hidden one shows.
        let leftmost = !(usize::from(self.vdp.scroll.horizontal[plane]) / COLUMN) & 0x3F;
        if registers.scrolls_by_column() {
            return self.fetch_scrolled_columns(table, grid, plane, [first, leftmost], targets);
        }
        let y = self.y + u32::from(self.vdp.scroll.vertical[plane]);
        table.copy(&mut self.source, grid.row(y / LINES as u32), leftmost + first, y, targets);
    }

    #[inline(never)]
    fn fetch_scrolled_columns(
        &mut self,
        table: &mut NameTable<LINES>,
        grid: Grid,
        plane: usize,
        [first, leftmost]: [usize; 2],
        targets: &mut [Column],
    ) {
        let vsram = &self.vdp.vsram;
        let place = |column: u32, scroll: u32| {
            let y = self.y + scroll;
            let row = grid.row(y / LINES as u32).start;
            NameTable::<LINES>::place(row + ((leftmost as u32 + column) & (grid.width() - 1)), y)
        };
        let mut places = [0; 1 + VSRAM_WORDS / 2];
        for ((target, column), &entry) in places[1..].iter_mut().zip(1..).zip(vsram.as_chunks().0) {
            let pair = u32::from_le_bytes(entry) >> (16 * plane);
            *target = place(column, pair << 8 & 0xFF00 | pair >> 8 & 0xFF);
        }
        // The hidden column has no entry, and finds what the last two left on the bus.
        let left_over = word_at(&vsram[..], 38) & word_at(&vsram[..], 39);
        places[0] = place(0, if self.vdp.registers.h40() { left_over.into() } else { 0 });
        table.gather(&mut self.source, &places[first..], targets);
    }

    #[inline(always)]
    fn fetch_plane(
        &mut self,
        tables: &mut NameTables<LINES>,
        plane: usize,
        columns: Range<usize>,
        buffer: &mut [u8; BUFFER],
    ) {
        let targets = &mut buffer[self.fine_scroll(plane)..].as_chunks_mut().0[columns.clone()];
        self.fetch_columns(tables, plane, columns.start, targets);
    }

    #[inline(always)]
    fn fetch(
        &mut self,
        tables: &mut NameTables<LINES>,
        line: u16,
        columns: Range<usize>,
        [a, b]: &mut [[u8; BUFFER]; 2],
    ) {
        let window =
            if self.layout.has_window { self.vdp.registers.window_columns(line) } else { 0..0 };
        match window {
            window if window.is_empty() => self.fetch_plane(tables, 0, columns.clone(), a),
            window => self.fetch_plane_a_and_window(tables, window, columns.clone(), a),
        }
        self.fetch_plane(tables, 1, columns, b);
    }

    #[inline(never)]
    fn fetch_plane_a_and_window(
        &mut self,
        tables: &mut NameTables<LINES>,
        window: Range<usize>,
        columns: Range<usize>,
        buffer: &mut [u8; BUFFER],
    ) {
        let clip = |column: usize| column.clamp(columns.start, columns.end);
        let first = clip(window.start + 1);
        let after = clip(window.end + 1);
        if window.start > 0 && columns.start < first {
            self.fetch_plane(tables, 0, columns.start..first, buffer);
        }
        let grid = self.layout.window;
        let targets = &mut buffer.as_chunks_mut().0[first..after];
        let row = grid.row(self.y / LINES as u32);
        Self::table(tables, grid).copy(
            &mut self.source,
            row,
            first.wrapping_sub(1),
            self.y,
            targets,
        );
        if after == columns.end {
            return;
        }
        self.fetch_plane(tables, 0, after..columns.end, buffer);
        // The window took the fetches of the partial column to its right, which repeats the next.
        if after == window.end + 1 {
            let start = after * COLUMN;
            buffer.copy_within(start + COLUMN..start + COLUMN + self.fine_scroll(0), start);
        }
    }
}

impl PlaneLines {
    #[inline(never)]
    pub fn fetch(
        &mut self,
        vdp: &Vdp,
        changes: &mut VramChanges,
        kept: &mut KeptPlanes,
        line: u16,
        columns: Range<usize>,
    ) {
        let layout = &kept.layout;
        let source = Source { vram: &vdp.vram, changes };
        if !vdp.registers.display_enabled() {
            for (buffer, scroll) in self.0.iter_mut().zip(vdp.scroll.horizontal) {
                buffer[usize::from(scroll) % COLUMN..].as_chunks_mut().0[columns.clone()]
                    .fill([0; COLUMN]);
            }
        } else if vdp.registers.double_resolution() {
            let y = 2 * u32::from(line) + u32::from(vdp.beam.odd_field);
            Fetcher { vdp, layout, source, y }.fetch(
                &mut kept.tall_tables,
                line,
                columns,
                &mut self.0,
            );
        } else {
            Fetcher { vdp, layout, source, y: line.into() }.fetch(
                &mut kept.tables,
                line,
                columns,
                &mut self.0,
            );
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
