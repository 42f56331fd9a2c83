//! What a game has written over its own program, on a board that holds the program in RAM.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(super) const PAGE_LENGTH: usize = 0x1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Page {
    #[serde(with = "serde_bytes")]
    pub(super) bytes: Vec<u8>,
    /// A bit for each byte that was written.
    #[serde(with = "serde_bytes")]
    pub(super) written: Vec<u8>,
}

/// Pages by their number in the ROM. The ROM itself stays as it is, outside the console's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Overwrites(pub(super) BTreeMap<u16, Page>);

fn page_and_index(offset: u32) -> (u16, usize) {
    ((offset as usize / PAGE_LENGTH) as u16, offset as usize % PAGE_LENGTH)
}

impl Overwrites {
    pub(super) fn first_offset(&self) -> Option<u32> {
        self.0.keys().next().map(|&number| u32::from(number) * PAGE_LENGTH as u32)
    }

    pub(super) fn set(&mut self, offset: u32, value: u8) {
        let (number, index) = page_and_index(offset);
        let blank = || Page { bytes: vec![0; PAGE_LENGTH], written: vec![0; PAGE_LENGTH / 8] };
        let page = self.0.entry(number).or_insert_with(blank);
        page.bytes[index] = value;
        page.written[index / 8] |= 1 << (index % 8);
    }

    /// The word at this even offset, given what the ROM has there.
    #[inline(always)]
    pub(super) fn over(&self, offset: u32, word: u16) -> u16 {
        let (number, index) = page_and_index(offset);
        let Some(page) = self.0.get(&number) else { return word };
        let mut bytes = word.to_be_bytes();
        for (at, byte) in (index..).zip(&mut bytes) {
            if page.written[at / 8] >> (at % 8) & 1 != 0 {
                *byte = page.bytes[at];
            }
        }
        u16::from_be_bytes(bytes)
    }
}
