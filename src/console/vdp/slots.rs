//! A line's VRAM access slots, two pixels each, in H32 and H40.
//!
//! A line starts where the V counter steps, near the end of the previous line's picture. From the
//! horizontal scroll fetch, Kabuto's notes give the pattern, with `~` free for the ports and `r`
//! for refresh:
//!
//! ```text
//! H40: Hssss AsaaBsbb ((A~aaBSbb)*3 AraaBSbb)*5 ~~ s*23 ~ s*11
//! H32: Hssss AsaaBsbb ((A~aaBSbb)*3 AraaBSbb)*4 ~~ s*13 ~ s*13 ~
//! ```

use crate::console::clock::TICKS_PER_LINE;

/// A column is two cells wide.
const PIXELS_IN_A_COLUMN: u16 = 16;
const SLOTS_IN_A_COLUMN: usize = 8;
/// The place of `~` or `r` in a column's slots.
const SPARE_SLOT_IN_COLUMN: usize = 1;
/// The last of every so many columns has `r` in that place.
const COLUMNS_PER_REFRESH: usize = 4;
/// The slot, counted from H = 0, in which the first whole column's names are fetched.
const FIRST_COLUMN_SLOT: usize = 1;
/// The length of `Hssss AsaaBsbb`, from the horizontal scroll fetch to the first whole column.
const SLOTS_FROM_SCROLL_TO_COLUMNS: usize = 13;
/// The pixel, counted from H = 0, at which the active picture leaves the chip.
const FIRST_PIXEL: u16 = 24;
/// The slot of a line in which the horizontal blanking flag rises: H = 0x93, or 0xB3 in H40.
const BLANKING_START_SLOT: usize = 14;
/// The H counter has eight bits.
const H_COUNTER_VALUES: usize = 256;

/// The slots between the last column's fetches and the line's end.
pub(super) const SLOTS_AFTER_PICTURE: usize = 4;

pub(super) const H32_SLOT_TICKS: u16 = 20;
/// Outside horizontal sync.
pub(super) const H40_SLOT_TICKS: u16 = 16;

/// How a line is laid out at one of the two widths.
struct Layout {
    slot_count: usize,
    pixel_ticks: u16,
    /// The whole ones.
    columns: usize,
    /// See [`LineTiming`] for these two.
    counter_origin: usize,
    counter_jump: usize,
    /// The pixel, counted from H = 0, at which the horizontal blanking flag falls.
    blanking_end_pixel: u16,
    /// The pattern from the last column's fetches to the last fetch of a sprite's cell.
    after_columns: &'static [u8],
}

const H32_LAYOUT: Layout = Layout {
    slot_count: 171,
    pixel_ticks: H32_SLOT_TICKS / 2,
    columns: 16,
    counter_origin: 38,
    counter_jump: 15,
    blanking_end_pixel: 10,
    after_columns: b"~~sssssssssssss~sssssssssssss~HssssAsaaBs",
};

const H40_LAYOUT: Layout = Layout {
    slot_count: 210,
    pixel_ticks: H40_SLOT_TICKS / 2,
    columns: 20,
    counter_origin: 45,
    counter_jump: 18,
    blanking_end_pixel: 11,
    after_columns: b"~~sssssssssssssssssssssss~sssssssssssHssssAsaaBs",
};

/// The tables by slot have a place for every byte, so that a masked index needs no bounds check.
const TABLE_LENGTH: usize = 256;

pub(super) struct LineTiming {
    pub slot_count: usize,
    pub pixel_ticks: u16,
    /// When each slot starts, in ticks from the line's start. The line's end follows the last.
    pub slot_start: [u16; TABLE_LENGTH],
    /// For each tick, the first slot that does not start before it.
    first_slot_from: [u8; TICKS_PER_LINE as usize + 1],
    /// From each slot, the first that is free, or else `slot_count`: in blanking, and while drawing.
    pub next_free: [[u8; TABLE_LENGTH]; 2],
    pub is_refresh: [bool; TABLE_LENGTH],
    /// In blanking: how many slots before each are free, and the free slots in order.
    pub free_before: [u8; TABLE_LENGTH],
    pub free_in_order: [u8; TABLE_LENGTH],
    /// In blanking: when a word that may leave the FIFO from each tick on has the second of its two
    /// slots, or else the line's end.
    word_lands_at: [u16; TICKS_PER_LINE as usize + 1],
    /// A bit for each slot that fetches a sprite's cell, from the last column's fetches on.
    pub cell_slots: u64,
    /// The slot in which the H counter reads 0.
    counter_origin: usize,
    /// The slots before the H counter jumps.
    counter_jump: usize,
    /// The ticks in which the horizontal blanking flag is set.
    pub blanking: std::ops::Range<u16>,
}

static H32_AND_H40: [LineTiming; 2] = [LineTiming::new(false), LineTiming::new(true)];

impl LineTiming {
    #[inline(always)]
    pub fn of(h40: bool) -> &'static Self {
        &H32_AND_H40[usize::from(h40)]
    }

    const fn new(h40: bool) -> Self {
        let layout = if h40 { &H40_LAYOUT } else { &H32_LAYOUT };
        let Layout { slot_count, pixel_ticks, counter_origin, counter_jump, .. } = *layout;
        let mut timing = Self {
            slot_count,
            pixel_ticks,
            slot_start: [TICKS_PER_LINE as u16; TABLE_LENGTH],
            first_slot_from: [0; TICKS_PER_LINE as usize + 1],
            next_free: [[slot_count as u8; TABLE_LENGTH]; 2],
            is_refresh: [false; TABLE_LENGTH],
            free_before: [0; TABLE_LENGTH],
            free_in_order: [0; TABLE_LENGTH],
            word_lands_at: [TICKS_PER_LINE as u16; _],
            cell_slots: slots_marked_s(layout.after_columns),
            counter_origin,
            counter_jump,
            blanking: 0..0,
        };
        let mut slot = 0;
        let mut tick = 0;
        while slot < slot_count {
            timing.slot_start[slot] = tick;
            let end = tick + if h40 { h40_slot_ticks(slot) } else { H32_SLOT_TICKS };
            while tick < end {
                tick += 1;
                timing.first_slot_from[tick as usize] = slot as u8 + 1;
            }
            slot += 1;
        }
        while slot > 0 {
            slot -= 1;
            let position =
                (slot + 2 * slot_count - counter_origin - FIRST_COLUMN_SLOT) % slot_count;
            let is_free = layout.is_free_while_drawing(position);
            let is_refresh = layout.is_refresh(position);
            timing.is_refresh[slot] = is_refresh;
            let [blanked, drawing] = &mut timing.next_free;
            blanked[slot] = if is_refresh { blanked[slot + 1] } else { slot as u8 };
            drawing[slot] = if is_free { slot as u8 } else { drawing[slot + 1] };
        }
        while slot < slot_count {
            let count = timing.free_before[slot];
            timing.free_in_order[count as usize] = slot as u8;
            timing.free_before[slot + 1] = count + !timing.is_refresh[slot] as u8;
            slot += 1;
        }
        while tick > 0 {
            tick -= 1;
            let [blanked, _] = &timing.next_free;
            let first = blanked[timing.first_slot_from[tick as usize] as usize];
            let second = blanked[first as usize + 1];
            timing.word_lands_at[tick as usize] = timing.slot_start[second as usize];
        }
        timing.blanking = timing.slot_start[BLANKING_START_SLOT]
            ..timing.slot_start[counter_origin] + layout.blanking_end_pixel * pixel_ticks;
        timing
    }

    /// The first slot that starts at or after a tick.
    #[inline(always)]
    pub fn slot_from(&self, tick: u64) -> usize {
        self.first_slot_from[tick.min(TICKS_PER_LINE) as usize].into()
    }

    #[inline(always)]
    pub fn landing_from(&self, tick: u16) -> u16 {
        self.word_lands_at[usize::from(tick.min(TICKS_PER_LINE as u16))]
    }

    /// The H counter, which jumps from 0x93 to 0xE9 in H32. In H40 it jumps from 0xB6 to 0xE4,
    /// and each of those lasts one pixel.
    pub fn h_counter(&self, tick: u16) -> u8 {
        let slot = self.slot_from(u64::from(tick) + 1) - 1;
        let second_half = tick >= self.slot_start[slot] + self.pixel_ticks;
        let jumps_early = self.slot_count == H40_LAYOUT.slot_count && second_half;
        let wrap = if slot + usize::from(jumps_early) < self.counter_jump {
            self.slot_count
        } else {
            H_COUNTER_VALUES
        };
        (slot + wrap - self.counter_origin) as u8
    }

    fn counter_origin_tick(&self) -> u16 {
        self.slot_start[self.counter_origin]
    }

    pub fn frame_interrupt_tick(&self) -> u16 {
        self.counter_origin_tick() + self.pixel_ticks
    }

    pub fn horizontal_scroll_tick(&self) -> u16 {
        self.slot_start[self.counter_origin + FIRST_COLUMN_SLOT - SLOTS_FROM_SCROLL_TO_COLUMNS]
    }

    /// When the partly hidden column left of the picture would be fetched, if no slot were slow.
    /// The others follow every 16 pixels.
    pub fn hidden_column_tick(&self) -> u16 {
        self.slot_start[self.counter_origin + FIRST_COLUMN_SLOT]
            - PIXELS_IN_A_COLUMN * self.pixel_ticks
    }

    pub fn first_pixel_tick(&self) -> u16 {
        self.counter_origin_tick() + FIRST_PIXEL * self.pixel_ticks
    }
}

const fn slots_marked_s(pattern: &[u8]) -> u64 {
    match pattern {
        [] => 0,
        [first, rest @ ..] => slots_marked_s(rest) << 1 | (*first == b's') as u64,
    }
}

/// H40 slows its clock to H32's during horizontal sync, so that its line lasts as long as H32's.
const fn h40_slot_ticks(slot: usize) -> u16 {
    const FIRST_SLOW_SLOT: usize = 19;
    const LAST_SLOW_SLOT: usize = 35;
    /// Between those two, every so many slots is only half slowed.
    const HALF_SLOW_INTERVAL: usize = 4;
    const HALF_SLOW_TICKS: u16 = 18;
    const THREE_QUARTERS_SLOW_TICKS: u16 = 19;
    if slot < FIRST_SLOW_SLOT || slot > LAST_SLOW_SLOT {
        H40_SLOT_TICKS
    } else if slot == FIRST_SLOW_SLOT || slot == LAST_SLOW_SLOT {
        THREE_QUARTERS_SLOW_TICKS
    } else if (slot - FIRST_SLOW_SLOT).is_multiple_of(HALF_SLOW_INTERVAL) {
        HALF_SLOW_TICKS
    } else {
        H32_SLOT_TICKS
    }
}

/// A `position` counts slots from the first whole column's first fetch.
impl Layout {
    const fn is_free_while_drawing(&self, position: usize) -> bool {
        match position.checked_sub(SLOTS_IN_A_COLUMN * self.columns) {
            None => {
                position % SLOTS_IN_A_COLUMN == SPARE_SLOT_IN_COLUMN && !self.is_refresh(position)
            }
            Some(after) => after < self.after_columns.len() && self.after_columns[after] == b'~',
        }
    }

    /// While nothing is drawn, the partly hidden column's spare slot refreshes too.
    const fn is_refresh(&self, position: usize) -> bool {
        let column = position / SLOTS_IN_A_COLUMN;
        if column >= self.columns {
            return position == self.slot_count - SLOTS_IN_A_COLUMN + SPARE_SLOT_IN_COLUMN;
        }
        position % SLOTS_IN_A_COLUMN == SPARE_SLOT_IN_COLUMN
            && column % COLUMNS_PER_REFRESH == COLUMNS_PER_REFRESH - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(timing: &LineTiming) -> (usize, usize) {
        let slots = 0..timing.slot_count;
        let drawing = slots.clone().filter(|&slot| usize::from(timing.next_free[1][slot]) == slot);
        (drawing.count(), slots.filter(|&slot| !timing.is_refresh[slot]).count())
    }

    #[test]
    fn free_slots_per_line_are_as_measured() {
        assert_eq!(counts(LineTiming::of(true)), (18, 204));
        assert_eq!(counts(LineTiming::of(false)), (16, 166));
        assert_eq!(H32_AND_H40.each_ref().map(|timing| timing.cell_slots.count_ones()), [32, 40]);
    }

    #[test]
    fn the_h_counter_runs_through_the_documented_values() {
        let values = |timing: &LineTiming| {
            let mut values: Vec<u8> = (0..3420).map(|tick| timing.h_counter(tick)).collect();
            values.dedup();
            values
        };
        assert_eq!(
            values(LineTiming::of(true)),
            (0xA5..=0xB6).chain(0xE4..=0xFF).chain(0..=0xA4).collect::<Vec<_>>()
        );
        assert_eq!(
            values(LineTiming::of(false)),
            (0x85..=0x93).chain(0xE9..=0xFF).chain(0..=0x84).collect::<Vec<_>>()
        );
    }
}
