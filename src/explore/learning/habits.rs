//! How each byte of work RAM behaves. One that changes in flurries is a position, a timer or a buffer.
//! One that takes a value and keeps it may be a key, a switch or a level's number.

use crate::explore::outing::Flurries;

const RAM_BYTES: usize = 0x1_0000;
const FEWEST_QUICK_CHANGES: u32 = 16;
const QUICK_CHANGES_FOR_A_SETTLED_ONE: u32 = 2;

/// A byte took a value, and then kept it for a while.
#[derive(Clone, Copy, Debug)]
pub(in crate::explore) struct Change {
    pub offset: u16,
    pub from: u8,
    pub to: u8,
    /// Counted from the outing's start.
    pub frame: u32,
    /// It is the upper part of a number whose lower part has run over.
    pub is_carry: bool,
    /// The player was put somewhere else at about that time.
    pub is_near_jump: bool,
}

#[derive(Clone, Copy, Default)]
pub(in crate::explore) struct Habit {
    pub changes: u32,
    quick_changes: u32,
    pub near_jumps: u32,
    /// A bit for each value that is no news.
    known_values: [u64; 4],
}

impl Habit {
    pub fn value_count(&self) -> u32 {
        self.known_values.iter().map(|bits| bits.count_ones()).sum()
    }
}

pub(in crate::explore) struct Habits {
    of_bytes: Box<[Habit]>,
    /// All ones for a byte that is heeded, and zero for a restless one.
    heeded: Box<[u8]>,
}

impl Default for Habits {
    fn default() -> Self {
        Self {
            of_bytes: vec![Habit::default(); RAM_BYTES].into(),
            heeded: vec![0xFF; RAM_BYTES].into(),
        }
    }
}

impl Habits {
    pub fn of(&self, offset: u16) -> &Habit {
        &self.of_bytes[usize::from(offset)]
    }

    pub fn heeded(&self) -> &[u8] {
        &self.heeded
    }

    pub fn is_restless(&self, offset: u16) -> bool {
        self.heeded[usize::from(offset)] == 0
    }

    pub fn is_news(&self, change: &Change) -> bool {
        let known = self.of(change.offset).known_values[usize::from(change.to / 64)];
        known >> (change.to % 64) & 1 == 0 && !self.is_restless(change.offset)
    }

    pub fn note_value(&mut self, offset: u16, value: u8) {
        self.of_bytes[usize::from(offset)].known_values[usize::from(value / 64)] |=
            1 << (value % 64);
    }

    pub fn add(&mut self, changes: &[Change], flurries: &Flurries) {
        for change in changes {
            let habit = &mut self.of_bytes[usize::from(change.offset)];
            habit.changes += 1;
            habit.near_jumps += u32::from(change.is_near_jump);
        }
        for &(offset, quick_changes) in flurries {
            let habit = &mut self.of_bytes[usize::from(offset)];
            habit.quick_changes = habit.quick_changes.saturating_add(quick_changes);
            let enough = FEWEST_QUICK_CHANGES.max(QUICK_CHANGES_FOR_A_SETTLED_ONE * habit.changes);
            if habit.quick_changes >= enough {
                self.heeded[usize::from(offset)] = 0;
            }
        }
    }
}
