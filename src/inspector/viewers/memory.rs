//! The memories that a hex editor shows, and which of their bytes changed lately.

use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::debug::provenance::Storage;
use crate::symbols::machine::Location;
use anyhow::{Context, Result};

/// A change is marked for this many looks.
const LOOKS_MARKED: u8 = 30;
const PAGE_BYTES: u32 = 0x1_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub name: &'static str,
    pub space: Space,
    pub start: u32,
    pub size: u32,
}

pub(crate) const AREAS: [Area; 6] = [
    Area { name: "Work RAM", space: Space::Bus, start: 0xFF_0000, size: 0x1_0000 },
    Area { name: "Cartridge", space: Space::Bus, start: 0, size: 0x40_0000 },
    Area { name: "VRAM", space: Space::Vram, start: 0, size: 0x1_0000 },
    Area { name: "CRAM", space: Space::Cram, start: 0, size: 128 },
    Area { name: "VSRAM", space: Space::Vsram, start: 0, size: 80 },
    Area { name: "Z80 RAM", space: Space::Z80Ram, start: 0, size: 0x2000 },
];

impl Area {
    pub fn at(self, offset: u32) -> Location {
        Location { space: self.space, address: Address::new(self.start + offset) }
    }

    /// The area that holds a place or a mirror of it, by its index, and the offset there.
    pub fn holding(place: Location) -> Option<(usize, u32)> {
        if let Some(offset) = place.address.in_work_ram().filter(|_| place.space == Space::Bus) {
            return Some((0, offset.into()));
        }
        AREAS.iter().enumerate().find_map(|(index, area)| {
            let offset = place.address.get().checked_sub(area.start)?;
            (area.space == place.space && offset < area.size).then_some((index, offset))
        })
    }
}

/// Follows one page of an area.
#[derive(Default)]
pub(crate) struct RecentChanges {
    page: Option<Location>,
    bytes: Vec<u8>,
    looks_left: Vec<u8>,
}

impl RecentChanges {
    /// Compares the page around `offset` with how it last looked.
    pub fn look(&mut self, console: &Console, area: Area, offset: u32) {
        let page = area.at(offset - offset % PAGE_BYTES);
        let bytes = Storage::Memory(page, area.size.min(PAGE_BYTES)).bytes_on(console);
        if self.page.replace(page) != Some(page) {
            self.looks_left = vec![0; bytes.len()];
        } else {
            for ((left, old), new) in self.looks_left.iter_mut().zip(&self.bytes).zip(&bytes) {
                *left = if old == new { left.saturating_sub(1) } else { LOOKS_MARKED };
            }
        }
        self.bytes = bytes;
    }

    /// 1 for a byte that has just changed, fading to 0.
    pub fn freshness(&self, place: Location) -> f32 {
        let page = self.page.filter(|page| page.space == place.space);
        let offset = page.and_then(|page| place.address.get().checked_sub(page.address.get()));
        let left = offset.and_then(|offset| self.looks_left.get(offset as usize));
        left.map_or(0.0, |&left| f32::from(left) / f32::from(LOOKS_MARKED))
    }
}

/// `4E71 00 ff` as four bytes.
pub(crate) fn parse_hex_bytes(text: &str) -> Result<Vec<u8>> {
    let digit = |letter: char| letter.to_digit(16).map(|digit| digit as u8);
    let group = |word: &str| {
        let digits = word.chars().map(digit).collect::<Option<Vec<_>>>()?;
        let (pairs, odd) = digits.as_chunks();
        odd.is_empty().then(|| pairs.iter().map(|[high, low]| high << 4 | low).collect::<Vec<_>>())
    };
    let groups = text.split_whitespace().map(group).collect::<Option<Vec<_>>>();
    Ok(groups.context("these are not bytes; type pairs of hex digits, such as 4E 71")?.concat())
}
