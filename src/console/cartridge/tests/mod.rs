//! Cartridges made up for tests, here and in `files`.

mod eeprom;
mod flash;
mod games;
mod header;
mod mappers;
mod memory_map;

use super::{Cartridge, Rom};
use crate::console::description::Reader;

/// A ROM image under construction.
#[derive(Clone)]
pub(crate) struct Image(pub(crate) Vec<u8>);

impl Image {
    /// A vector table and a blank header. Every later byte holds the number of its 512 KiB bank.
    pub(crate) fn new(length: usize) -> Self {
        let mut bytes = vec![0; length];
        for (number, bank) in bytes.chunks_mut(0x8_0000).enumerate() {
            bank.fill(number as u8);
        }
        Self(bytes)
            .with(0, &[0, 0, 2, 0].repeat(64))
            .with(0, &[0, 0xFF, 0xFE, 0])
            .with(0x100, &[b' '; 0x100])
            .with(0x100, b"SEGA MEGA DRIVE")
    }

    pub(crate) fn with(mut self, offset: usize, bytes: &[u8]) -> Self {
        self.0[offset..offset + bytes.len()].copy_from_slice(bytes);
        self
    }

    pub(crate) fn with_save(self, kind: u8, start: u32, end: u32) -> Self {
        self.with(0x1B0, &[b'R', b'A', kind, 0x20])
            .with(0x1B4, &start.to_be_bytes())
            .with(0x1B8, &end.to_be_bytes())
    }

    pub(crate) fn with_serial(self, serial: &str) -> Self {
        self.with(0x183, serial.as_bytes())
    }

    pub(crate) fn with_flash(self, start: u32, end: u32) -> Self {
        self.with_save(0, start, end).with(0x1B0, b"FL")
    }

    /// The header's checksum, and what the ROM really sums to.
    pub(crate) fn with_checksums(self, stated: u16, sum: u16) -> Self {
        let image = self.with(0x18E, &stated.to_be_bytes()).with(0x3FE, &[0, 0]);
        let missing = sum.wrapping_sub(Rom::new(image.0.clone()).header().computed_checksum);
        image.with(0x3FE, &missing.to_be_bytes())
    }

    pub(crate) fn insert(self) -> (Rom, Cartridge) {
        let rom = Rom::new(self.0);
        let cartridge = Cartridge::new(&rom);
        (rom, cartridge)
    }
}

/// What a save state gives back.
fn through_a_state(cartridge: &Cartridge, rom: &Rom) -> Cartridge {
    Cartridge::from_description(&Reader::new(&cartridge.describe().into()), rom).unwrap()
}
