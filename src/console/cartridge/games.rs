//! The table of known cartridges, `games.toml`, and how a ROM is found in it.

use super::board::KnownSave;
use super::header::Header;
use super::mapper::Mapper;
use super::protection::ProtectionKind;
use super::save_ram::RamWiring;
use crate::console::region::Region;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Deserialize)]
struct Table {
    board: Vec<Facts>,
}

pub(super) static BOARDS: LazyLock<Vec<Facts>> = LazyLock::new(|| {
    toml::from_str::<Table>(include_str!("games.toml")).expect("a test reads the table").board
});

/// What the table says of one board, or all that it says of one ROM.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// Each game by its name, with the ways to know it.
    pub(super) games: BTreeMap<String, Vec<Signs>>,
    /// The name of the game that matched first.
    #[serde(skip)]
    pub name: Option<&'static str>,
    /// Hardware without which it cannot run at all.
    pub needs: Option<String>,
    /// Hardware that is not emulated, and that it can do without.
    pub lacks: Option<String>,
    pub three_button_pads: bool,
    pub region: Option<Region>,
    /// It has two pad sockets of its own.
    pub j_cart: bool,
    pub(super) mapper: Option<Mapper>,
    /// For a reset counter, each game's offset and length.
    pub(super) turns: Option<Vec<(u32, u32)>>,
    pub(super) save: Option<KnownSave>,
    pub(super) ram: Option<RamWiring>,
    /// The words that the factory put into a flash chip's secured sector.
    pub(super) secured_sector: Option<Vec<u16>>,
    pub(super) protection: Option<ProtectionKind>,
    /// The first and last address at which each word answers. The first that fits counts.
    pub(super) constants: Option<Vec<(u32, u32, u16)>>,
}

/// One way to know a game. Every sign that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Signs {
    /// Part of the serial number.
    pub serial: Option<String>,
    /// Part of either title.
    pub title: Option<String>,
    /// Text at these offsets.
    pub text: Vec<(usize, String)>,
    /// The first vector.
    pub stack: Option<u32>,
    /// As the header states it.
    pub checksum: Option<u16>,
    /// What the checksum ought to be.
    pub sum: Option<u16>,
    pub size: Option<usize>,
    pub size_over: Option<usize>,
    pub size_at_most: Option<usize>,
    pub crc: Option<u32>,
    /// A length, and the CRC-32 of so many bytes. It also knows a dump that was padded.
    pub crc_of_first: Option<(usize, u32)>,
}

struct Candidate<'a> {
    header: &'a Header,
    image: &'a [u8],
    crc: u32,
    crcs_of_first: BTreeMap<usize, Option<u32>>,
}

impl Candidate<'_> {
    fn shows(&mut self, signs: &Signs) -> bool {
        let Self { header, image, .. } = *self;
        let titles = [&header.domestic_title, &header.overseas_title];
        let holds = |(at, text): &(usize, String)| {
            image.get(*at..).is_some_and(|rest| rest.starts_with(text.as_bytes()))
        };
        signs.serial.as_ref().is_none_or(|serial| header.serial.contains(serial))
            && signs.title.as_ref().is_none_or(|part| titles.iter().any(|it| it.contains(part)))
            && signs.text.iter().all(holds)
            && signs.stack.is_none_or(|stack| stack == super::long_at(image, 0))
            && signs.checksum.is_none_or(|checksum| checksum == header.checksum)
            && signs.sum.is_none_or(|sum| sum == header.computed_checksum)
            && signs.size.is_none_or(|size| image.len() == size)
            && signs.size_over.is_none_or(|size| image.len() > size)
            && signs.size_at_most.is_none_or(|size| image.len() <= size)
            && signs.crc.is_none_or(|crc| crc == self.crc)
            && signs.crc_of_first.is_none_or(|(length, crc)| {
                let compute = || image.get(..length).map(crc32fast::hash);
                *self.crcs_of_first.entry(length).or_insert_with(compute) == Some(crc)
            })
    }
}

impl Facts {
    pub(super) fn of(header: &Header, image: &[u8], crc: u32) -> Self {
        let mut candidate = Candidate { header, image, crc, crcs_of_first: BTreeMap::new() };
        let mut facts = Self::default();
        for board in BOARDS.iter() {
            let mut games = board.games.iter();
            if let Some((name, _)) =
                games.find(|(_, ways)| ways.iter().any(|it| candidate.shows(it)))
            {
                facts = facts.or(Self { name: Some(name), ..board.clone() });
            }
        }
        facts
    }

    pub(super) fn or(self, later: Self) -> Self {
        Self {
            games: BTreeMap::new(),
            name: self.name.or(later.name),
            needs: self.needs.or(later.needs),
            lacks: self.lacks.or(later.lacks),
            three_button_pads: self.three_button_pads || later.three_button_pads,
            region: self.region.or(later.region),
            j_cart: self.j_cart || later.j_cart,
            mapper: self.mapper.or(later.mapper),
            turns: self.turns.or(later.turns),
            save: self.save.or(later.save),
            ram: self.ram.or(later.ram),
            secured_sector: self.secured_sector.or(later.secured_sector),
            protection: self.protection.or(later.protection),
            constants: self.constants.or(later.constants),
        }
    }

    pub(super) fn constant_at(&self, address: u32) -> Option<u16> {
        let mut constants = self.constants.iter().flatten();
        constants.find(|(first, last, _)| (*first..=*last).contains(&address)).map(|it| it.2)
    }
}
