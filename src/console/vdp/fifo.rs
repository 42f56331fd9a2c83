//! The four-word queue in which writes wait for an access slot.

use serde::{Deserialize, Serialize};

use crate::console::clock::MasterClock;

pub(super) const DEPTH: usize = 4;
/// A word can leave this many slots after it came.
pub(super) const LATENCY_SLOTS: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub code: u8,
    pub address: u32,
    pub value: u16,
    pub ready_at: MasterClock,
}

#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
pub(super) struct Fifo {
    /// A ring. Words that have left stay in it, and some reads and fills expose them.
    pub(super) entries: [Entry; DEPTH],
    /// Wider than it need be: the compiler reads a byte with a wide load, which stalls the host.
    pub(super) next_in: u32,
    pub(super) length: u8,
    /// The oldest word has had the first of the two slots that byte-wide VRAM needs.
    pub half_written: bool,
}

/// Where the ring starts makes no difference.
impl PartialEq for Fifo {
    fn eq(&self, other: &Self) -> bool {
        self.oldest_first() == other.oldest_first()
            && self.length == other.length
            && self.half_written == other.half_written
    }
}

impl Fifo {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        usize::from(self.length) >= DEPTH
    }

    #[inline(always)]
    fn behind_input(&self, places: u8) -> &Entry {
        &self.entries[self.next_in.wrapping_sub(places.into()) as usize % DEPTH]
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        self.entries[self.next_in as usize % DEPTH] = entry;
        self.next_in = self.next_in.wrapping_add(1) % DEPTH as u32;
        self.length += 1;
    }

    #[inline(always)]
    pub fn oldest(&self) -> Option<Entry> {
        (!self.is_empty()).then(|| *self.behind_input(self.length))
    }

    /// Oldest first.
    #[inline(always)]
    pub fn waiting(&self) -> impl Iterator<Item = &Entry> {
        (0..self.length).map(|age| self.behind_input(self.length - age))
    }

    #[inline(always)]
    pub fn remove_oldest(&mut self) {
        self.length -= 1;
        self.half_written = false;
    }

    /// The last four words to come in, whether or not they have left.
    #[inline(always)]
    pub fn oldest_first(&self) -> [Entry; DEPTH] {
        [4, 3, 2, 1].map(|places| *self.behind_input(places))
    }

    /// Takes the words that four or more writes would leave, oldest first.
    #[inline(always)]
    pub fn refill(&mut self, mut word: impl FnMut(usize) -> (u32, u16)) {
        for age in 0..DEPTH {
            let entry = &mut self.entries[(self.next_in as usize).wrapping_add(age) % DEPTH];
            (entry.address, entry.value) = word(age);
        }
    }

    pub fn holds_only(&self, code: u8) -> bool {
        self.entries.iter().all(|entry| entry.code == code)
    }

    pub fn newest_value(&self) -> u16 {
        self.behind_input(1).value
    }

    /// The word that the next write will replace: the one from four writes ago.
    pub fn stale_value(&self) -> u16 {
        self.behind_input(0).value
    }
}
