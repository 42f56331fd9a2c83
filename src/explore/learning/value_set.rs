//! A set of the values that a byte can have.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ValueSet([u64; 4]);

impl ValueSet {
    pub fn contains(&self, value: u8) -> bool {
        self.0[usize::from(value / 64)] >> (value % 64) & 1 != 0
    }

    pub fn insert(&mut self, value: u8) {
        self.0[usize::from(value / 64)] |= 1 << (value % 64);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }
}
