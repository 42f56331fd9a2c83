//! How each byte of work RAM behaves. One that changes in flurries is a position, a timer or a buffer.
//! One that takes a value and keeps it may be a key, a switch or a level's number, unless the
//! instruction that wrote it spreads all kinds of values over a table, as that of a log does.

use super::value_set::ValueSet;
use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::explore::archive::Map;
use crate::explore::outing::Flurries;

const FEWEST_QUICK_CHANGES: u32 = 16;
const QUICK_CHANGES_FOR_A_SETTLED_ONE: u32 = 2;
/// A byte with more values is a counter, and an instruction that stores more handles plain data.
pub(in crate::explore) const MOST_VALUES_OF_A_FLAG: u32 = 24;
pub(in crate::explore) const BYTES_OF_A_VARIABLE: u16 = 4;

/// A byte took a value, and then kept it for a while.
#[derive(Clone, Copy, Debug)]
pub(in crate::explore) struct Change {
    pub offset: u16,
    pub from: u8,
    pub to: u8,
    /// The instruction that stored it.
    pub writer: Address,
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
    /// Those that are no news.
    known_values: ValueSet,
}

impl Habit {
    pub fn value_count(&self) -> u32 {
        self.known_values.count()
    }
}

/// What an instruction has been seen to store.
struct Stores {
    /// The lowest and the highest offset.
    reach: [u16; 2],
    values: ValueSet,
}

pub(in crate::explore) struct Habits {
    of_bytes: Box<[Habit]>,
    /// All ones for a byte that is heeded, and zero for a restless one.
    heeded: Box<[u8]>,
    of_writers: Map<Address, Stores>,
}

impl Default for Habits {
    fn default() -> Self {
        Self {
            of_bytes: vec![Habit::default(); WORK_RAM_BYTES].into(),
            heeded: vec![0xFF; WORK_RAM_BYTES].into(),
            of_writers: Map::default(),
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

    pub fn stores_in_a_table(&self, writer: Address) -> bool {
        self.reach_of(writer)
            .is_some_and(|[lowest, highest]| highest - lowest >= BYTES_OF_A_VARIABLE)
    }

    pub fn fills_table(&self, writer: Address) -> bool {
        let stores = self.of_writers.get(&writer);
        stores.is_some_and(|it| it.values.count() > MOST_VALUES_OF_A_FLAG)
            && self.stores_in_a_table(writer)
    }

    /// The lowest and the highest offset at which an instruction has changed a byte.
    pub fn reach_of(&self, writer: Address) -> Option<[u16; 2]> {
        self.of_writers.get(&writer).map(|stores| stores.reach)
    }

    pub fn is_new_value(&self, offset: u16, value: u8) -> bool {
        !self.of(offset).known_values.contains(value) && !self.is_restless(offset)
    }

    pub fn is_news(&self, change: &Change) -> bool {
        self.is_new_value(change.offset, change.to) && !self.fills_table(change.writer)
    }

    pub fn note_value(&mut self, offset: u16, value: u8) {
        self.of_bytes[usize::from(offset)].known_values.insert(value);
    }

    fn note_store(&mut self, &Change { offset, from, to, writer, .. }: &Change) {
        let stores = self
            .of_writers
            .entry(writer)
            .or_insert(Stores { reach: [offset; 2], values: ValueSet::default() });
        stores.reach = [stores.reach[0].min(offset), stores.reach[1].max(offset)];
        // A table of bits or of counts holds a game's progress, however many values that makes.
        if !(from ^ to).is_power_of_two() && from.abs_diff(to) > 1 {
            stores.values.insert(to);
        }
    }

    pub fn add(&mut self, changes: &[Change], flurries: &Flurries) {
        for change in changes {
            let habit = &mut self.of_bytes[usize::from(change.offset)];
            habit.changes += 1;
            habit.near_jumps += u32::from(change.is_near_jump);
            self.note_store(change);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether one instruction's next store is still news after these, each an offset and two values.
    fn is_news_after(stores: impl Iterator<Item = (u16, u8, u8)>) -> bool {
        let writer = Address::new(0x200);
        let change = |(offset, from, to)| Change {
            offset,
            from,
            to,
            writer,
            frame: 0,
            is_carry: false,
            is_near_jump: false,
        };
        let mut habits = Habits::default();
        habits.add(&stores.map(change).collect::<Vec<_>>(), &Vec::new());
        habits.is_news(&change((0x1000, 0, 200)))
    }

    #[test]
    fn a_log_of_positions_makes_no_flags() {
        assert!(!is_news_after((0..64).map(|entry| (2 * u16::from(entry), 0, 3 * entry))));
    }

    #[test]
    fn a_score_eaten_dots_and_a_table_of_bits_still_do() {
        assert!(is_news_after((0..64).map(|step| (0, 0, 3 * step))));
        assert!(is_news_after((0..64).map(|dot| (dot, 7, 0))));
        assert!(is_news_after((0..64).map(|byte| (u16::from(byte), 2 * byte, 2 * byte + 1))));
    }
}
