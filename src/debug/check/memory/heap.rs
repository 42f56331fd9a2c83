//! The engine's heap as it was when its headers last made sense.

use super::facts::{EngineFacts, HeapFacts};
use crate::console::Console;
use std::ops::Range;

pub(super) const HEADER_BYTES: u32 = 2;
/// A heap of more blocks is not checked, so that this stays small.
const MOST_BLOCKS: usize = 1024;

/// A header's offset in RAM, which is even, with bit 0 set if its block is in use.
#[derive(Clone, Copy)]
struct Header(u16);

impl Header {
    fn offset(self) -> u32 {
        u32::from(self.0 & !1)
    }

    fn is_in_use(self) -> bool {
        self.0 & 1 != 0
    }
}

pub(super) enum Place {
    Harmless,
    /// `block` includes the header.
    Header {
        block: Range<u32>,
        is_in_use: bool,
    },
    Free {
        was_used: bool,
    },
}

#[derive(Clone, Default)]
pub(super) struct Heap {
    /// With the one that ends them. Empty while the heap is not known.
    headers: Vec<Header>,
    /// From the first of those up to the last, which a deep stack may overwrite and do no harm.
    span: Range<u32>,
    /// Where the headers ended, even if they have since been damaged.
    end: Option<u32>,
    /// No block that lies beyond this has ever been in use.
    used_up_to: u32,
    /// The contents of the last two blocks in use that were touched.
    recent: [Range<u32>; 2],
    /// The game has written the first header, so what RAM holds is not left over.
    has_begun: bool,
}

/// Once the heap's end is known, it no longer matters what the word there holds.
fn read_headers(facts: &HeapFacts, end: Option<u32>, console: &Console) -> Option<Vec<Header>> {
    let words = console.work_ram().as_chunks().0;
    let mut headers = Vec::new();
    let mut offset = facts.start;
    loop {
        let word = u16::from_be_bytes(words[usize::from(offset / 2)]);
        headers.push(Header(offset | u16::from(word & facts.in_use_mask != 0)));
        let size = word & facts.size_mask & !1;
        let is_at_end = match end {
            Some(end) => end == u32::from(offset),
            None => word == 0 && offset >= facts.least_end && headers.len() > 1,
        };
        if is_at_end {
            return Some(headers);
        }
        offset = offset.checked_add(size).filter(|_| size != 0)?;
    }
}

impl Heap {
    pub fn join_in_mid_play(&mut self, facts: &EngineFacts, console: &Console) {
        self.has_begun = true;
        self.find_if_lost(facts, console);
    }

    /// Whether a write here may be the start of a heap that is not known yet.
    #[inline(always)]
    pub fn is_awaited_at(&self, offset: u32, facts: &EngineFacts) -> bool {
        self.span.end == 0
            && facts.heap.as_ref().is_some_and(|it| u32::from(it.start) == offset & !1)
    }

    pub fn find_if_lost(&mut self, facts: &EngineFacts, console: &Console) {
        if self.has_begun
            && self.is_lost()
            && self.read(facts, console)
            && let [.., last, _] = self.headers[..]
        {
            // All but the last block were split off at some time, and so have been in use.
            self.used_up_to = self.used_up_to.max(last.offset());
        }
    }

    /// Takes over the headers in RAM if they lead to the heap's end, and returns whether they do.
    pub fn read(&mut self, facts: &EngineFacts, console: &Console) -> bool {
        let Some(facts) = &facts.heap else { return false };
        let Some(headers) = read_headers(facts, self.end, console) else { return false };
        self.span = headers[0].offset()..headers[headers.len() - 1].offset();
        self.end = Some(self.span.end);
        let last_used = headers.windows(2).rfind(|pair| pair[0].is_in_use());
        self.used_up_to = self.used_up_to.max(last_used.map_or(0, |pair| pair[1].offset()));
        self.headers = headers;
        self.recent = Default::default();
        if self.headers.len() > MOST_BLOCKS {
            self.give_up();
        }
        true
    }

    /// Whether the blocks from a header on still lead to a later one that was known. If the heap as a
    /// whole does not add up, the damage is then elsewhere, and came unseen from a deep stack.
    pub fn is_sound_from(&self, header: u32, size_mask: u16, ram: &[u8]) -> bool {
        let next = |&offset: &u32| {
            let word = u16::from_be_bytes(*ram.get(offset as usize..)?.first_chunk()?);
            Some(offset + u32::from(word & size_mask & !1)).filter(|&next| next > offset)
        };
        let is_known =
            |offset| self.headers.binary_search_by_key(&offset, |it| it.offset()).is_ok();
        // An allocation splits one block in two.
        std::iter::successors(Some(header), next).skip(1).take(2).any(is_known)
    }

    /// Nothing is said of a damaged heap until its headers make sense again.
    pub fn give_up(&mut self) {
        *self = Self { end: self.end, has_begun: true, ..Self::default() };
    }

    pub fn is_lost(&self) -> bool {
        self.headers.is_empty()
    }

    #[inline(always)]
    pub fn may_object_to(&self, offset: u32) -> bool {
        let is_within = |range: &Range<u32>| range.start <= offset && offset < range.end;
        is_within(&self.span) && !is_within(&self.recent[0]) && !is_within(&self.recent[1])
    }

    /// The block that holds an offset, with its header, and whether it is in use.
    pub fn block_at(&self, offset: u32) -> Option<(Range<u32>, bool)> {
        let next = self.headers.partition_point(|header| header.offset() <= offset);
        let header = self.headers[..next].last()?;
        Some((header.offset()..self.headers.get(next)?.offset(), header.is_in_use()))
    }

    pub fn is_free_header(&self, offset: u32) -> bool {
        self.block_at(offset).is_some_and(|(block, used)| !used && block.start == offset & !1)
    }

    pub fn place_of(&mut self, offset: u32) -> Place {
        match self.block_at(offset) {
            None => Place::Harmless,
            Some((block, is_in_use)) if offset < block.start + HEADER_BYTES => {
                Place::Header { block, is_in_use }
            }
            Some((block, true)) => {
                self.recent = [block.start + HEADER_BYTES..block.end, self.recent[0].clone()];
                Place::Harmless
            }
            Some((_, false)) => Place::Free { was_used: offset < self.used_up_to },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_is_sound_though_a_later_header_is_damaged_and_a_wrong_size_is_not() {
        let heap = Heap { headers: [0, 8, 12].map(Header).into(), ..Heap::default() };
        let is_sound = |words: [u16; 7]| {
            heap.is_sound_from(0, 0xFFFE, words.map(u16::to_be_bytes).as_flattened())
        };
        assert!(is_sound([5, 0, 4, 0, 0, 0, 0]));
        assert!(!is_sound([7, 0, 4, 0, 4, 0, 0]));
        assert!(!is_sound([0, 0, 4, 0, 4, 0, 0]));
    }
}
