//! The operations of a song, as `driver/song.s` reads them. Numbers are little-endian, and a place
//! is three bytes that count from the song's start.

/// Plus the ticks less one.
pub(super) const WAIT: u8 = 0x00;
/// Plus the count less one: plays that many earlier operations. Then pages back, and the low byte.
pub(super) const PHRASE: u8 = 0x20;
/// The most ticks of a wait, and the most operations of a phrase.
pub(super) const MOST_COUNTED: usize = 32;
/// Plus 16 for the second part, and the register's low four bits. Then the total level, with
/// `CARRIER` if a fade must change it.
pub(super) const LEVEL: u8 = 0x40;
pub(super) const CARRIER: u8 = 0x80;
/// These three are plus the channel, as the key register numbers it.
pub(super) const KEY_OFF: u8 = 0x60;
pub(super) const KEY_ON: u8 = 0x68;
/// Then the frequency's high and low bytes.
pub(super) const PITCH: u8 = 0x70;
/// Then the key register's value.
pub(super) const KEYS: u8 = 0x73;
/// Then channel 3's mode.
pub(super) const MODE: u8 = 0x77;
/// Plus the part. Then the register and its value.
pub(super) const REGISTER: u8 = 0x78;
/// Then the value of the register that enables the DAC.
pub(super) const DAC: u8 = 0x7A;
/// Then the value of channel 6's register of speakers.
pub(super) const SPEAKERS: u8 = 0x7B;
/// Then a place, and a count of blocks in two bytes.
pub(super) const DRUM: u8 = 0x7C;
pub(super) const NEXT_PAGE: u8 = 0x7D;
/// Then a place.
pub(super) const JUMP: u8 = 0x7E;
pub(super) const END: u8 = 0x7F;
/// From here on, an operation is the PSG's own byte, or its two bytes for a tone.
pub(super) const PSG: u8 = 0x80;

/// No operation lies across two pages.
pub(crate) const PAGE: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    length: u8,
    bytes: [u8; 6],
}

impl Operation {
    pub(super) fn of(written: &[u8]) -> Self {
        let mut bytes = [0; 6];
        bytes[..written.len()].copy_from_slice(written);
        Self { length: written.len() as u8, bytes }
    }

    pub(super) fn with_place(code: u8, place: usize, rest: &[u8]) -> Self {
        Self::of(&[&[code], &place.to_le_bytes()[..3], rest].concat())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}
