//! Finds the instructions that look up a map. A cracked wall or a belt runs the same code as any other
//! tile until the right thing is done there, but it is a value that such an instruction seldom reads.

use super::value_set::ValueSet;
use super::{Place, hash_of};
use crate::console::address::Address;
use crate::debug::trial::Lookup;
use crate::explore::archive::Map;

/// Of 64 lots, into which addresses are put at random. It takes about 45 addresses to fill so many.
const FEWEST_LOTS_OF_A_MAP: u32 = 32;
/// With more it is a picture, a tune or a table of numbers.
const MOST_KINDS_OF_TILE: u32 = 32;
/// An instruction that reads more in one frame draws a room or writes a text.
const MOST_KINDS_MET_AT_ONCE: usize = 2;

/// Several instructions read one map, so a kind of tile goes by the page in which it lies.
const PAGE_BYTES: u32 = 0x1000;

/// What one instruction has read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Reader {
    lots: u64,
    /// A bit for each page's number, modulo 64.
    pages: u64,
    values: ValueSet,
}

impl Reader {
    fn has_too_many_values(&self) -> bool {
        self.values.count() > MOST_KINDS_OF_TILE
    }

    fn reads_a_map(&self) -> bool {
        self.lots.count_ones() >= FEWEST_LOTS_OF_A_MAP && !self.has_too_many_values()
    }

    fn with(mut self, lookup: Lookup) -> Self {
        if !self.has_too_many_values() {
            self.lots |= 1 << (hash_of(lookup.address) % 64);
            self.pages |= 1 << (lookup.address.get() / PAGE_BYTES % 64);
            self.values.insert(lookup.value);
        }
        self
    }
}

#[derive(Default)]
pub(in crate::explore) struct Terrain(Map<Address, Reader>);

impl Terrain {
    fn reader(&self, pc: Address) -> Reader {
        self.0.get(&pc).copied().unwrap_or_default()
    }

    pub fn would_learn_from(&self, lookup: Lookup) -> bool {
        let reader = self.reader(lookup.pc);
        reader.with(lookup) != reader
    }

    pub fn add(&mut self, lookup: Lookup) {
        self.0.insert(lookup.pc, self.reader(lookup.pc).with(lookup));
    }

    /// The key of each kind of tile among one frame's lookups.
    pub fn tiles_among(&self, lookups: &[Lookup]) -> Vec<Place> {
        let of_maps: Vec<_> =
            lookups.iter().filter(|it| self.reader(it.pc).reads_a_map()).collect();
        let is_met = |pc| of_maps.iter().filter(|it| it.pc == pc).count() <= MOST_KINDS_MET_AT_ONCE;
        let key_of = |&&Lookup { address, value, .. }: &&Lookup| Place {
            area: (address.get() / PAGE_BYTES).into(),
            square: [value.into(), 0],
            is_players: true,
        };
        of_maps.iter().filter(|it| is_met(it.pc)).map(key_of).collect()
    }

    /// What seemed a map may have turned out to be none.
    pub fn is_still_a_tile(&self, key: Place) -> bool {
        let has_read = |it: &Reader| {
            it.pages >> (key.area % 64) & 1 != 0 && it.values.contains(key.square[0] as u8)
        };
        self.0.values().any(|reader| has_read(reader) && reader.reads_a_map())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lookup(address: u32, value: u32) -> Lookup {
        Lookup { pc: Address::new(0x200), address: Address::new(address), value: value as u8 }
    }

    fn after(reads: impl Fn(u32) -> Lookup) -> Terrain {
        let mut terrain = Terrain::default();
        (0..200).for_each(|number| terrain.add(reads(number)));
        terrain
    }

    #[test]
    fn a_map_is_few_values_at_many_addresses() {
        let rare = lookup(0x1000, 9);
        let map = after(|number| lookup(0x1000 + number, number % 4));
        let tiles = map.tiles_among(&[rare, lookup(0x1001, 0)]);
        assert_ne!(tiles[0], tiles[1]);
        assert_eq!(map.tiles_among(&[0, 1, 2, 9].map(|it| lookup(it, it))), [], "a room is drawn");
        assert!(map.would_learn_from(rare));

        let variable = after(|number| lookup(0x1000, number % 4));
        assert_eq!(variable.tiles_among(&[rare]), []);

        let sines = after(|number| lookup(0x1000 + number, number));
        assert_eq!(sines.tiles_among(&[rare]), []);
        assert!(!sines.would_learn_from(lookup(0x2000, 255)));
        assert!(map.is_still_a_tile(tiles[1]) && !sines.is_still_a_tile(tiles[1]));
    }
}
