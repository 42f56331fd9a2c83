//! The sprite table's entries, and the one walk along their links.
//!
//! The VDP takes a sprite's Y, size and link from its cache, and the rest from VRAM. The two agree
//! unless the table has been moved, so the debugger shows VRAM, where the game's writes can be traced.

use super::{VRAM_BYTES, Vdp};

const ENTRY_BYTES: usize = 8;
const LINK_BITS: u16 = 0x7F;
const X_BITS: u16 = 0x1FF;

/// A sprite's second word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SizeAndLink(pub u16);

impl SizeAndLink {
    /// In cells.
    pub fn width(self) -> usize {
        usize::from(self.0 >> 10 & 3) + 1
    }

    /// In cells.
    pub fn height(self) -> usize {
        usize::from(self.0 >> 8 & 3) + 1
    }

    pub fn link(self) -> usize {
        usize::from(self.0 & LINK_BITS)
    }
}

/// A sprite as VRAM holds it. The picture's top left corner is at 128, 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpriteEntry {
    pub number: usize,
    /// Of its eight bytes.
    pub address: usize,
    pub x: usize,
    /// At double resolution it counts half lines.
    pub y: usize,
    pub size: SizeAndLink,
    /// Priority, palette, flips and tile, as in a name table entry.
    pub name: u16,
}

impl Vdp {
    /// The numbers of the sprites that the VDP comes to, in order. It starts at sprite 0, and ends
    /// at a link of 0 or one past the table. A list that loops ends after as many sprites as the
    /// table has.
    #[inline(always)]
    pub(super) fn follow_sprite_links(
        &self,
        size_and_link_of: impl Fn(usize) -> SizeAndLink,
    ) -> impl Iterator<Item = usize> {
        let capacity = self.sprite_capacity();
        let next = move |&number: &usize| {
            let link = size_and_link_of(number).link();
            (link != 0 && link < capacity).then_some(link)
        };
        std::iter::successors(Some(0), next).take(capacity)
    }

    /// As VRAM lists them.
    pub(crate) fn linked_sprites(&self) -> impl Iterator<Item = SpriteEntry> {
        let numbers = self.follow_sprite_links(|number| self.sprite_entry(number).size);
        numbers.map(|number| self.sprite_entry(number))
    }

    /// The sprite whose link makes the VDP come to a sprite twice. The last link of a full list is
    /// never followed, so it does not matter.
    pub fn sprite_that_links_back(&self) -> Option<usize> {
        let mut seen = 0_u128;
        let mut previous = 0;
        for number in self.follow_sprite_links(|number| self.cached_size_and_link(number)) {
            if seen >> number & 1 != 0 {
                return Some(previous);
            }
            seen |= 1 << number;
            previous = number;
        }
        None
    }

    fn sprite_entry(&self, number: usize) -> SpriteEntry {
        let address = (self.registers.sprite_table() as usize + ENTRY_BYTES * number) % VRAM_BYTES;
        let word = |index: usize| {
            let at = address + 2 * index;
            u16::from_be_bytes([self.vram[at], self.vram[at + 1]])
        };
        SpriteEntry {
            number,
            address,
            x: usize::from(word(3) & X_BITS),
            y: usize::from(word(0)) & self.sprite_y_mask(),
            size: SizeAndLink(word(1)),
            name: word(2),
        }
    }
}
