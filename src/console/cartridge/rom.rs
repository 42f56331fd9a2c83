//! A cartridge's program: read-only, and so kept outside the console's state.

use super::alterations::Alterations;
use super::header::Header;
use std::fmt;
use std::sync::Arc;

/// The bank mapper's reach: 64 banks of 512 KiB.
pub(crate) const MAX_ROM_LENGTH: usize = 32 << 20;

/// A ROM image in the 68000's byte order. Clones share the bytes.
#[derive(Clone)]
pub struct Rom {
    bytes: Arc<[u8]>,
    /// Without edits and cheat codes. The header and the CRC are those of these bytes.
    unaltered: Arc<[u8]>,
    header: Arc<Header>,
    crc: u32,
    patch_name: Option<Arc<str>>,
}

impl Rom {
    /// Any bytes will do: what a short image lacks of the header counts as blank.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self::made_from(None, bytes)
    }

    /// What a patch has made of this ROM. It stays on this one's board.
    pub(crate) fn patched(&self, bytes: Vec<u8>, patch_name: &str) -> Self {
        Self { patch_name: Some(patch_name.into()), ..Self::made_from(Some(&self.header), bytes) }
    }

    fn made_from(original: Option<&Header>, mut bytes: Vec<u8>) -> Self {
        let crc = crc32fast::hash(&bytes);
        let header = Arc::new(Header::parse(&bytes, crc, original));
        bytes.resize(bytes.len().next_multiple_of(2), super::BLANK);
        let bytes: Arc<[u8]> = bytes.into();
        Self { unaltered: bytes.clone(), bytes, header, crc, patch_name: None }
    }

    pub(crate) fn unaltered(&self) -> Self {
        Self { bytes: self.unaltered.clone(), ..self.clone() }
    }

    pub(crate) fn is_altered(&self) -> bool {
        !Arc::ptr_eq(&self.bytes, &self.unaltered)
    }

    pub(super) fn altered(&self, alterations: &Alterations) -> Self {
        let mut bytes = self.unaltered.to_vec();
        alterations.apply(&mut bytes);
        Self { bytes: bytes.into(), ..self.clone() }
    }

    /// Of the patch's file, without its folder.
    pub(crate) fn patch_name(&self) -> Option<&str> {
        self.patch_name.as_deref()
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
