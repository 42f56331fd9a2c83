//! The header at 0x100. A console reads none of it but `SEGA`, so any field may be wrong or missing.

use super::board::{self, Save};
use super::games::Facts;
use super::mapper::Mapper;
use crate::console::region::Region;
use serde::Serialize;
use std::ops::Range;

/// The vector table and the header together.
pub(crate) const HEADER_END: usize = 0x200;

/// What a ROM says of itself, and the board that this implies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Header {
    pub system: String,
    pub copyright: String,
    pub domestic_title: String,
    pub overseas_title: String,
    pub serial: String,
    /// The image's real length, whatever the header claims.
    pub size: usize,
    /// Of the ROM, as the header states it.
    pub last_address: u32,
    pub checksum: u16,
    pub computed_checksum: u16,
    /// SGDK's own kind makes the exclusive or of all the ROM's words zero.
    pub has_sgdk_checksum: bool,
    /// Best first. Empty if the field names none.
    pub regions: Vec<Region>,
    pub mapper: Mapper,
    pub save: Save,
    /// The ROM answers past the cartridge's 4 MiB, at its own offsets.
    #[serde(skip)]
    pub is_flat: bool,
    #[serde(skip)]
    pub facts: Facts,
}

impl Header {
    /// A patch may change all by which the table knows a game, so the `original`'s facts carry over.
    pub(super) fn parse(image: &[u8], crc: u32, original: Option<&Self>) -> Self {
        let mut header = Self {
            system: text(image, 0x100..0x110),
            copyright: text(image, 0x110..0x120),
            domestic_title: text(image, 0x120..0x150),
            overseas_title: text(image, 0x150..0x180),
            serial: text(image, 0x180..0x18E),
            size: image.len(),
            last_address: super::long_at(image, 0x1A4),
            checksum: super::word_at(image, 0x18E),
            has_sgdk_checksum: (image.as_chunks().0.iter())
                .fold(0, |parity, &word| parity ^ u16::from_be_bytes(word))
                == 0,
            computed_checksum: sum_of_words(image.get(HEADER_END..).unwrap_or_default()),
            regions: regions(field(image, 0x1F0..HEADER_END)),
            mapper: Mapper::None,
            save: Save::None,
            is_flat: false,
            facts: Facts::default(),
        };
        header.facts = Facts::of(&header, image, crc);
        if let Some(original) = original {
            // A patch that rewrites the region field means what it says.
            let region = original.facts.region.filter(|_| original.regions == header.regions);
            header.facts = original.facts.clone().or(header.facts);
            header.facts.region = region;
        }
        header.is_flat = board::is_flat(&header);
        header.mapper = board::mapper(&header);
        header.save = board::save(&header, image);
        header
    }

    /// The overseas title, or the domestic one if that is blank.
    pub fn title(&self) -> &str {
        if self.overseas_title.is_empty() { &self.domestic_title } else { &self.overseas_title }
    }

    /// The US, else Japan, else Europe; the US if the header names none. The table of games
    /// outranks the header.
    pub fn preferred_region(&self) -> Region {
        self.facts.region.or(self.regions.first().copied()).unwrap_or(Region::Us)
    }

    pub(super) fn asks_for_everdrive(&self) -> bool {
        self.system.starts_with("SEGA SSF")
    }
}

fn field(image: &[u8], range: Range<usize>) -> &[u8] {
    image.get(range.start..range.end.min(image.len())).unwrap_or_default()
}

/// Titles are padded and spread out with spaces. Control characters must not reach a terminal.
fn text(image: &[u8], range: Range<usize>) -> String {
    let bytes = field(image, range);
    // Sega specified Shift-JIS; homebrew takes whatever its source file was saved in.
    let decoded = str::from_utf8(bytes).map_or_else(
        |_| encoding_rs::SHIFT_JIS.decode_without_bom_handling(bytes).0,
        std::borrow::Cow::Borrowed,
    );
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || c == char::REPLACEMENT_CHARACTER;
    decoded.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn sum_of_words(bytes: &[u8]) -> u16 {
    let (words, rest) = bytes.as_chunks();
    let last = rest.first().map_or(0, |&byte| u16::from_be_bytes([byte, 0]));
    words.iter().map(|&word| u16::from_be_bytes(word)).fold(last, u16::wrapping_add)
}

/// The field is a list of letters, one hex digit, or the markets' names spelt out.
fn regions(field: &[u8]) -> Vec<Region> {
    const JAPAN: u32 = 0b0001;
    const ASIA_PAL: u32 = 0b0010;
    const AMERICA: u32 = 0b0100;
    const EUROPE: u32 = 0b1000;
    let letter_mask = |letter: &u8| match letter {
        b'J' | b'K' => Some(JAPAN),
        b'U' => Some(AMERICA),
        // A lone E could be the hex mask 14, but every known cartridge means Europe.
        b'E' => Some(EUROPE),
        digit => char::from(*digit).to_digit(16),
    };
    let word_mask = |word: &[u8]| match word {
        [b'E', b'U', b'R', ..] | b"PAL" | b"UK" => EUROPE,
        [b'J', b'A', b'P', ..] | b"JP" | b"JPN" => JAPAN,
        [b'U', b'S', ..] | [b'A', b'M', b'E', b'R', ..] => AMERICA,
        b"NTSC" => AMERICA | JAPAN,
        b"ALL" | b"WORLD" | b"W" => AMERICA | JAPAN | EUROPE,
        letters => letters.iter().take(3).map_while(letter_mask).fold(0, |all, one| all | one),
    };
    let upper = field.to_ascii_uppercase();
    let is_text = |byte: &&u8| byte.is_ascii_graphic() || matches!(byte, b' ' | 0);
    let text_length = upper.iter().take_while(is_text).count();
    // Only three bytes are reserved for the field, and a small program's code may follow them.
    let length = if text_length == upper.len() { text_length } else { text_length.min(3) };
    let mask = upper[..length]
        .split(|byte| !byte.is_ascii_alphanumeric())
        .fold(0, |all, word| all | word_mask(word));
    [(Region::Us, AMERICA), (Region::Jp, JAPAN), (Region::Eu, EUROPE | ASIA_PAL)]
        .into_iter()
        .filter_map(|(region, bits)| (mask & bits != 0).then_some(region))
        .collect()
}
