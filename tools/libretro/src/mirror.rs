//! Memory that the frontend reads and writes through a pointer, between our calls.

use std::cell::Cell;
use std::ops::Range;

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

    /// The runs of bytes that the frontend has changed. [`Self::known`] then has their new values.
    pub fn take_changes(&mut self) -> Vec<Range<usize>> {
        let differences =
            self.shared.iter().zip(&self.known).map(|(cell, known)| cell.get() ^ known);
        let mut runs: Vec<Range<usize>> = Vec::new();
        if differences.fold(0, |all, bits| all | bits) == 0 {
            return runs;
        }
        for (at, (cell, known)) in self.shared.iter().zip(&mut self.known).enumerate() {
            if std::mem::replace(known, cell.get()) != cell.get() {
                match runs.last_mut() {
                    Some(run) if run.end == at => run.end += 1,
                    _ => runs.push(at..at + 1),
                }
            }
        }
        runs
    }
}
