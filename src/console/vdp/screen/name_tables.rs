//! The name tables as pictures, which are kept from line to line and from frame to frame.
//!
//! A column of two cells is drawn when a line first needs it, and again only when one of its names or
//! patterns has changed. Fetching a line is then a copy.

use wide::u8x16;

use super::patterns::{
    COLUMN, Column, TILE_BYTES, UPSIDE_DOWN, VramChanges, attributes, colours_of, pattern_row,
};
use crate::console::bit_set::set_bits;
use crate::console::vdp::VRAM_BYTES;

/// A name table wraps at 8 KiB, whatever size the planes are set to.
pub(super) const TABLE_BYTES: usize = 0x2000;
pub(super) const COLUMN_BYTES: usize = 4;
const COLUMNS: usize = TABLE_BYTES / COLUMN_BYTES;
/// The widest row, within which every row lies.
const GROUP: usize = 64;

#[derive(Clone, Copy, Default)]
struct Drawn {
    names: u32,
    at: u64,
}

/// A row of a name table, in columns. Its width is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub start: u32,
    pub width: u32,
}

/// The columns of a group that were found up to date at one time, with a bit for each.
#[derive(Clone, Copy, Default)]
struct Checked {
    at: u64,
    columns: u64,
}

/// The pictures of 8 KiB of names, with cells of this height.
pub(super) struct NameTable<const LINES: usize> {
    /// The lines that are shown one after another lie close together, for the host's cache.
    groups: Box<[[[Column; GROUP]; LINES]; COLUMNS / GROUP]>,
    drawn: [Drawn; COLUMNS],
    /// When each column was last found up to date.
    checked_at: [u64; COLUMNS],
    last_checked: [Checked; COLUMNS / GROUP],
}

/// Each is made when it is first shown.
pub(super) type NameTables<const LINES: usize> =
    [Option<Box<NameTable<LINES>>>; VRAM_BYTES / TABLE_BYTES];

pub(super) struct Source<'a> {
    pub vram: &'a [u8; VRAM_BYTES],
    pub changes: &'a mut VramChanges,
}

impl<const LINES: usize> NameTable<LINES> {
    #[cold]
    pub fn new() -> Box<Self> {
        let groups = vec![[[[0; COLUMN]; GROUP]; LINES]; COLUMNS / GROUP];
        Box::new(Self {
            groups: groups.try_into().expect("the length is the array's"),
            drawn: [Drawn::default(); _],
            checked_at: [0; _],
            last_checked: Default::default(),
        })
    }

    /// Where a line of a column is kept. Columns are numbered by their place in VRAM.
    #[inline(always)]
    pub fn place(column: u32, line: u32) -> u32 {
        let (columns, group, lines) = (COLUMNS as u32, GROUP as u32, LINES as u32);
        column << u16::BITS
            | ((column % columns / group * lines + line % lines) * group + column % group)
    }

    #[inline(never)]
    pub fn gather(&mut self, source: &mut Source, places: &[u32], targets: &mut [Column]) {
        let places = &places[..targets.len()];
        let column_of = |place: u32| (place >> u16::BITS) as usize;
        let now = source.changes.latest();
        if places.iter().any(|&place| self.checked_at[column_of(place) % COLUMNS] != now) {
            self.update_all(source, places.iter().copied().map(column_of));
        }
        let pixels = self.groups.as_flattened().as_flattened();
        for (target, &place) in targets.iter_mut().zip(places) {
            *target = pixels[place as usize % pixels.len()];
        }
    }

    /// Copies a line of a row's columns from the `first` on, round its end.
    #[inline(always)]
    pub fn copy(
        &mut self,
        source: &mut Source,
        row: Row,
        first: usize,
        line: u32,
        targets: &mut [Column],
    ) {
        let (start, width, count) = (row.start as usize, row.width as usize, targets.len());
        let first = first & (width - 1);
        let run = ((1u128 << count.min(width)) - 1) << first;
        let in_row = (run | run >> width) as u64 & u64::MAX >> (GROUP - width);
        let wanted = in_row << (start % GROUP);
        let group = start % COLUMNS / GROUP;
        let checked = &mut self.last_checked[group];
        if checked.at != source.changes.latest() {
            *checked = Checked { at: source.changes.latest(), columns: 0 };
        }
        let unchecked = wanted & !checked.columns;
        if unchecked != 0 {
            checked.columns |= wanted;
            let group_start = start - start % GROUP;
            self.update_all(source, set_bits(unchecked).map(move |bit| group_start + bit));
        }
        let pixels = &self.groups[group][line as usize % LINES][start % GROUP..][..width];
        let (mut from, mut targets) = (&pixels[first..], targets);
        while targets.len() > from.len() {
            let (now, later) = targets.split_at_mut(from.len());
            now.copy_from_slice(from);
            (from, targets) = (pixels, later);
        }
        targets.copy_from_slice(&from[..targets.len()]);
    }

    #[inline(never)]
    fn update_all(&mut self, source: &mut Source, columns: impl Iterator<Item = usize>) {
        for column in columns {
            if self.checked_at[column % COLUMNS] != source.changes.latest() {
                self.update(source, column);
            }
        }
    }

    #[inline(always)]
    fn update(&mut self, Source { vram, changes }: &mut Source, column: usize) {
        let pair = u32::from_be_bytes(vram.as_chunks().0[column % (VRAM_BYTES / COLUMN_BYTES)]);
        let names = [(pair >> 16) as u16, pair as u16];
        changes.show_tile(column * COLUMN_BYTES / TILE_BYTES);
        let mut changed_at = changes.of_all();
        for name in names {
            for tile in 0..LINES / 8 {
                changed_at =
                    changed_at.max(changes.show_tile(usize::from(name) * (LINES / 8) + tile));
            }
        }
        let column = column % COLUMNS;
        self.checked_at[column] = changes.latest();
        if self.drawn[column].names != pair || self.drawn[column].at < changed_at {
            self.drawn[column] = Drawn { names: pair, at: changes.latest() };
            self.draw(column, names, vram);
        }
    }

    #[inline(never)]
    fn draw(&mut self, column: usize, names: [u16; 2], vram: &[u8; VRAM_BYTES]) {
        let lines = &mut self.groups[column % COLUMNS / GROUP];
        for (half, name) in names.into_iter().enumerate() {
            let attributes = u8x16::splat(attributes(name));
            let flip = if name & UPSIDE_DOWN == 0 { 0 } else { LINES - 1 };
            for first in (0..LINES).step_by(4) {
                let row = |row| pattern_row(vram, usize::from(name) * LINES + first + row);
                let pixels = colours_of(std::array::from_fn(row), name).map(|it| it | attributes);
                let rows: [[u8; 8]; 4] = bytemuck::cast(pixels);
                for (line, pixels) in (first..).zip(rows) {
                    lines[(line ^ flip) % LINES][column % GROUP].as_chunks_mut().0[half] = pixels;
                }
            }
        }
    }
}
