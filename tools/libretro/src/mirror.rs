//! Memory that the frontend reads and writes through a pointer, between our calls.

use std::cell::Cell;

pub struct Mirror {
    /// It never moves, as the frontend keeps its address.
    shared: Box<[Cell<u8>]>,
    /// What it held when we last looked.
    known: Vec<u8>,
}

impl Mirror {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { shared: bytes.iter().copied().map(Cell::new).collect(), known: bytes }
    }

    pub fn shared(&self) -> &[Cell<u8>] {
        &self.shared
    }

    pub fn known(&self) -> &[u8] {
        &self.known
    }

    pub fn show(&mut self, bytes: &[u8]) {
        self.known.copy_from_slice(bytes);
        self.shared.iter().zip(bytes).for_each(|(cell, &byte)| cell.set(byte));
    }

    /// The offsets of the bytes that the frontend has changed. [`Self::known`] then has their new values.
    pub fn take_changes(&mut self) -> Vec<usize> {
        // Most frames have none, which this finds without a branch for each byte.
        let differences =
            self.shared.iter().zip(&self.known).map(|(cell, known)| cell.get() ^ known);
        if differences.fold(0, |all, bits| all | bits) == 0 {
            return Vec::new();
        }
        let has_changed = |&at: &usize| self.shared[at].get() != self.known[at];
        let changed: Vec<_> = (0..self.known.len()).filter(has_changed).collect();
        changed.iter().for_each(|&at| self.known[at] = self.shared[at].get());
        changed
    }
}
