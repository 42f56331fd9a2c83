//! The sprite pipeline, which works on three lines at once (Kabuto's notes).
//!
//! 1. In one horizontal blank, it walks the list in its cache and notes the next line's sprites.
//! 2. During the picture, it fetches their attributes from VRAM.
//! 3. In the next horizontal blank, it fetches their pixels into the line buffer.

use serde::{Deserialize, Serialize};

use super::beam::LINE_BEFORE_PICTURE;
use super::slots::SLOTS_AFTER_PICTURE;
use super::sprite_list::SizeAndLink;
use super::{Screen, VRAM_BYTES, Vdp};
use crate::console::bit_set::set_bits;
use crate::console::clock::MasterClock;
use crate::console::memory::Memory;

pub(super) const MOST_SPRITES: usize = 80;
pub(super) const MOST_PER_LINE: usize = 20;
/// The sprite coordinate of the picture's left edge and top.
pub(super) const ORIGIN: usize = 128;

/// One line of one sprite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SpriteRow {
    pub number: u8,
    pub x: u16,
    /// Priority, palette and flips, as in a name table entry.
    pub name: u16,
    pub cells: u8,
    /// The first cell's pattern row and the distance to the next cell's, in rows of four bytes.
    pub pattern_row: u16,
    pub stride: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sprites {
    /// Each sprite's first two words: its Y, size and link. Only writes to the table update them.
    pub(super) cache: Memory<{ 4 * MOST_SPRITES }>,
    pub(super) found: [u8; MOST_PER_LINE],
    pub(super) found_count: u8,
    pub(super) rows: [SpriteRow; MOST_PER_LINE],
    pub(super) row_count: u8,
    /// The last cell fetched was of a sprite with X other than 0, so that one at 0 would mask.
    pub(super) mask_armed: bool,
    /// A bit for each of the line's slots in which the display was off, as far as counted.
    pub(super) lost_slots: u64,
    pub(super) lost_counted_to: MasterClock,
    pub collided: bool,
    pub overflowed: bool,
}

impl Sprites {
    /// Rows past the count are blank, so that the state does not show which lines were passed over.
    #[inline(always)]
    pub fn keep_rows(&mut self, count: u8) {
        let old_count = std::mem::replace(&mut self.row_count, count);
        if let Some(dropped) = self.rows.get_mut(count.into()..old_count.into()) {
            dropped.fill(SpriteRow::default());
        }
    }

    /// `draw` takes a row's leftmost cells, and returns whether they overlap an earlier sprite.
    ///
    /// A sprite at X = 0 hides those after it, but only if the cell fetched before it, perhaps on
    /// the line above, was of a sprite elsewhere. Unused fetches count as X = 0.
    #[inline(never)]
    fn fetch_cells(
        &mut self,
        mut cells_left: usize,
        mut draw: impl FnMut(&SpriteRow, usize) -> bool,
    ) {
        let mut masked = false;
        for row in self.rows.iter().take(self.row_count.into()) {
            let mut cells = usize::from(row.cells);
            if cells > cells_left {
                self.overflowed = true;
                cells = cells_left;
            }
            if cells == 0 {
                break;
            }
            cells_left -= cells;
            masked |= row.x == 0 && self.mask_armed;
            self.mask_armed = row.x != 0;
            if !masked {
                self.collided |= draw(row, cells);
            }
        }
        self.mask_armed &= cells_left == 0;
    }
}

/// Which sprites touch each line, worked out once for each change of the cache.
pub(super) struct SpriteIndex {
    /// The display mode that the rest was built for, or `None` if it is out of date.
    built_for: Option<(bool, bool)>,
    /// Sprite numbers in link order.
    list: [u8; MOST_SPRITES],
    /// For each sprite Y coordinate, a bit for each position in `list`.
    on_line: Box<[u128; 1024 + 64]>,
}

impl Default for SpriteIndex {
    fn default() -> Self {
        Self { built_for: None, list: [0; MOST_SPRITES], on_line: Box::new([0; 1024 + 64]) }
    }
}

impl SpriteIndex {
    pub fn invalidate(&mut self) {
        self.built_for = None;
    }

    fn rebuild(&mut self, vdp: &Vdp) {
        let doubling = usize::from(vdp.registers.double_resolution());
        let on_line = &mut self.on_line[..(512 + 32) << doubling];
        on_line.fill(0);
        let numbers = vdp.follow_sprite_links(|number| vdp.cached_size_and_link(number));
        for (position, number) in numbers.enumerate() {
            self.list[position] = number as u8;
            let top = vdp.cached_top(number);
            let height = (8 * vdp.cached_size_and_link(number).height()) << doubling;
            on_line[top] ^= 1 << position;
            on_line[top + height] ^= 1 << position;
        }
        let mut open = 0;
        for line in on_line {
            open ^= *line;
            *line = open;
        }
    }
}

/// Zero past the memory's end.
#[inline(always)]
fn two_words(memory: &[u8], pair: usize) -> [u16; 2] {
    let both = memory.as_chunks().0.get(pair).map_or(0, |&bytes| u32::from_be_bytes(bytes));
    [(both >> 16) as u16, both as u16]
}

#[inline(always)]
fn name_and_x(vram: &[u8; VRAM_BYTES], table: u32, number: u8) -> [u16; 2] {
    let [name, x] =
        two_words(vram, (table as usize + 8 * usize::from(number) + 4) % VRAM_BYTES / 4);
    [name, x & 0x1FF]
}

/// Whether two rows cover the same X coordinate.
fn may_overlap(rows: &[SpriteRow]) -> bool {
    let starts_before_end_of = |row: &SpriteRow, other: &SpriteRow| {
        u32::from(row.x) < u32::from(other.x) + 8 * u32::from(other.cells)
    };
    rows.iter().enumerate().any(|(place, row)| {
        rows[..place]
            .iter()
            .any(|other| starts_before_end_of(other, row) & starts_before_end_of(row, other))
    })
}

impl Vdp {
    /// 80 in H40 and 64 in H32. A line shows a quarter as many sprites, and half as many cells.
    pub fn sprite_capacity(&self) -> usize {
        self.registers.active_width() / 4
    }

    /// Y has nine bits, or ten at double resolution.
    pub(super) fn sprite_y_mask(&self) -> usize {
        if self.registers.double_resolution() { 0x3FF } else { 0x1FF }
    }

    #[inline(always)]
    fn cached_word(&self, number: usize, index: usize) -> u16 {
        two_words(&self.sprites.cache[..], number)[index]
    }

    #[inline(always)]
    fn cached_top(&self, number: usize) -> usize {
        usize::from(self.cached_word(number, 0)) & self.sprite_y_mask()
    }

    #[inline(always)]
    pub(super) fn cached_size_and_link(&self, number: usize) -> SizeAndLink {
        SizeAndLink(self.cached_word(number, 1))
    }

    /// The part of a sprite's row that is the same on each of its lines: where it lies across them.
    #[inline(always)]
    fn sprite_extent(&self, number: u8) -> SpriteRow {
        let [_, x] = name_and_x(&self.vram, self.registers.sprite_table(), number);
        let cells = self.cached_size_and_link(number.into()).width() as u8;
        SpriteRow { number, x, cells, ..SpriteRow::default() }
    }

    /// A line as a sprite's Y coordinate.
    fn sprite_y(&self, line: u16) -> usize {
        let y = ORIGIN + usize::from(line);
        let doubled = 2 * y + usize::from(self.beam.odd_field);
        (if self.registers.double_resolution() { doubled } else { y }) & self.sprite_y_mask()
    }

    /// All seventeen address bits must match, even in 64 KiB mode.
    #[inline(always)]
    pub(super) fn write_through_sprite_cache(
        &mut self,
        address: u32,
        bytes: &[u8],
        screen: &mut Screen,
    ) {
        let offset = address.wrapping_sub(self.registers.sprite_table()) as usize;
        if offset < 8 * self.sprite_capacity() && offset & 4 == 0 {
            let cached = &mut self.sprites.cache[offset / 8 * 4 + offset % 4..][..bytes.len()];
            if cached != bytes {
                cached.copy_from_slice(bytes);
                screen.sprite_index.invalidate();
            }
        }
    }

    /// Slots in which the display is off fetch no cells and scan no sprites (Mickey Mania).
    pub(super) fn count_lost_sprite_slots(&mut self) {
        if self.next_stage.is_fetch() {
            if !self.registers.display_enabled() {
                self.sprites.lost_slots |=
                    self.slots_from(self.sprites.lost_counted_to) & !self.slots_from(self.now);
            }
            self.sprites.lost_counted_to = self.now;
        }
    }

    /// A bit for each slot from a moment of horizontal blanking on, as in `LineTiming::cell_slots`.
    fn slots_from(&self, moment: MasterClock) -> u64 {
        match self.timing().slot_from(moment - self.beam.line_start) {
            0 => u64::MAX,
            slot => u64::MAX << (slot + SLOTS_AFTER_PICTURE).min(63),
        }
    }

    fn lost_sprite_slots(&self) -> usize {
        match self.sprites.lost_slots {
            0 => 0,
            lost => (lost & self.timing().cell_slots).count_ones() as usize,
        }
    }

    /// A bit for each position in the list.
    #[inline(always)]
    pub(super) fn sprites_on_next_line(&self, index: &mut SpriteIndex) -> u128 {
        let mode = Some((self.registers.h40(), self.registers.double_resolution()));
        if std::mem::replace(&mut index.built_for, mode) != mode {
            index.rebuild(self);
        }
        index.on_line[self.sprite_y((self.drawn_line() + 1) & LINE_BEFORE_PICTURE)]
    }

    /// Whether a line with these sprites is sure to raise no flag, and to leave masking unarmed.
    pub(super) fn sprites_leave_no_trace(&self, mut positions: u128, index: &SpriteIndex) -> bool {
        let mut rows = [SpriteRow::default(); MOST_PER_LINE];
        let mut count = 0;
        let mut cells_left = self.sprite_capacity() / 2;
        while positions != 0 {
            let row = self.sprite_extent(index.list[positions.trailing_zeros() as usize]);
            if count == self.sprite_capacity() / 4 || usize::from(row.cells) >= cells_left {
                return false;
            }
            rows[count] = row;
            count += 1;
            cells_left -= usize::from(row.cells);
            positions &= positions - 1;
        }
        self.sprites.collided || !may_overlap(&rows[..count])
    }

    #[inline(always)]
    pub(super) fn scan_sprites(&mut self, screen: &mut Screen) {
        let scanned = self.sprite_capacity().saturating_sub(2 * self.lost_sprite_slots());
        self.sprites.found = [0; MOST_PER_LINE];
        self.sprites.found_count = 0;
        if scanned == 0 || self.beam.in_vertical_blank || !self.registers.mode_5() {
            return;
        }
        let index = &mut screen.sprite_index;
        let mut positions = self.sprites_on_next_line(index);
        if positions == 0 {
            return;
        }
        if scanned < self.sprite_capacity() {
            positions &= (1 << scanned) - 1;
        }
        let most = self.sprite_capacity() / 4;
        let mut count = 0;
        for half in [0, u64::BITS as usize] {
            for position in set_bits((positions >> half) as u64) {
                if count == most {
                    self.sprites.overflowed = true;
                    break;
                }
                self.sprites.found[count] = index.list[half + position];
                count += 1;
            }
        }
        self.sprites.found_count = count as u8;
    }

    /// The scan is made in one go, before its last slots. If the display comes on in time for those, it
    /// reaches further after all.
    pub(super) fn regain_sprite_slots(&mut self, screen: &mut Screen) {
        let regained = self.sprites.lost_slots & self.slots_from(self.now);
        if !self.next_stage.is_fetch() && regained & self.timing().cell_slots != 0 {
            self.sprites.lost_slots &= !regained;
            self.scan_sprites(screen);
        }
    }

    pub(super) fn fetch_sprite_attributes(&mut self) {
        self.sprites.lost_slots = 0;
        let count = if self.beam.in_vertical_blank { 0 } else { self.sprites.found_count };
        self.sprites.keep_rows(count);
        if count == 0 {
            return;
        }
        let cell_height = 8 << u16::from(self.registers.double_resolution());
        let y = self.sprite_y(self.drawn_line());
        let table = self.registers.sprite_table();
        let Sprites { cache, found, rows, .. } = &mut self.sprites;
        let (cache, vram) = (&**cache, &*self.vram);
        for (row, &number) in rows.iter_mut().zip(found.iter()).take(count.into()) {
            let [top, size] = two_words(cache, number.into());
            let size = SizeAndLink(size);
            let [name, x] = name_and_x(vram, table, number);
            let height = size.height() as u16 * cell_height;
            // Y is read again, and may have changed: only the low bits of the difference count.
            let line = (y as u16).wrapping_sub(top);
            let line = if name & 0x1000 != 0 { (height - 1).wrapping_sub(line) } else { line };
            *row = SpriteRow {
                number,
                x,
                name,
                cells: size.width() as u8,
                pattern_row: (name & 0x7FF) * cell_height + (line & (4 * cell_height - 1)),
                stride: height,
            };
        }
    }

    pub(super) fn fetch_sprite_pixels(&mut self, screen: &mut Screen) {
        self.count_lost_sprite_slots();
        if !self.registers.display_enabled() {
            self.sprites.lost_slots |= self.slots_from(self.now);
        }
        screen.sprite_line.clear();
        if self.beam.in_vertical_blank {
            return;
        }
        let cells = (self.sprite_capacity() / 2).saturating_sub(self.lost_sprite_slots());
        let sprites = &mut self.sprites;
        let rows = &sprites.rows[..usize::from(sprites.row_count).min(MOST_PER_LINE)];
        if rows.is_empty() {
            sprites.mask_armed &= cells == 0;
        } else if screen.enabled || !sprites.collided && may_overlap(rows) {
            let (line, vram, h40) = (&mut screen.sprite_line, &*self.vram, self.registers.h40());
            sprites.fetch_cells(cells, move |row, cells| line.draw(vram, row, cells, h40));
        } else {
            // Unseen, the pixels matter only for a collision.
            sprites.fetch_cells(cells, |_, _| false);
        }
    }
}
