//! A cartridge's program: read-only, and so kept outside the console's state.

use super::header::Header;
use std::fmt;
use std::sync::Arc;

/// The bank mapper's reach: 64 banks of 512 KiB.
pub(crate) const MAX_ROM_LENGTH: usize = 32 << 20;

/// A ROM image in the 68000's byte order. Clones share the bytes.
#[derive(Clone)]
pub struct Rom {
    bytes: Arc<[u8]>,
    header: Arc<Header>,
    crc: u32,
}

impl Rom {
    /// Any bytes will do: what a short image lacks of the header counts as blank.
    pub fn new(mut bytes: Vec<u8>) -> Self {
        let crc = crc32fast::hash(&bytes);
        let header = Arc::new(Header::parse(&bytes, crc));
        bytes.resize(bytes.len().next_multiple_of(2), super::BLANK);
        Self { bytes: bytes.into(), header, crc }
    }

    /// The image, padded to whole words.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn without_padding(&self) -> &[u8] {
        &self.bytes[..self.header.size]
    }

    /// The CRC-32 of the image before padding, as ROM catalogues list it.
    pub fn crc(&self) -> u32 {
        self.crc
    }

    /// Its first vector.
    pub(crate) fn first_stack_pointer(&self) -> u32 {
        self.bytes().first_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes))
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// A chip's size is a power of two. It is blank past the image, and repeats because it does
    /// not see the higher address lines.
    pub(super) fn within_chip(&self, offset: u32) -> usize {
        const SMALLEST_CHIP: usize = 0x1_0000;
        let chip_length = self.bytes.len().next_power_of_two().max(SMALLEST_CHIP);
        offset as usize & (chip_length - 1)
    }

    pub(super) fn word(&self, offset: u32) -> u16 {
        super::word_at(&self.bytes, self.within_chip(offset) & !1)
    }
}

impl fmt::Debug for Rom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "ROM of {} bytes, CRC {:08X}", self.bytes.len(), self.crc)
    }
}
