//! An I²C master as the 24Cxx data sheets describe it, on each board's wiring.

use super::Image;
use crate::console::cartridge::{Cartridge, Rom, Save, SaveFileFit};

/// An address and a bit.
type Pin = (u32, u8);

struct Master {
    rom: Rom,
    cartridge: Cartridge,
    clock: Pin,
    data_in: Pin,
    data_out: Pin,
    /// Address bytes after the first byte of a command.
    address_bytes: usize,
    data_level: bool,
}

impl Master {
    fn new(image: Image, [clock, data_in, data_out]: [Pin; 3], address_bytes: usize) -> Self {
        let (rom, cartridge) = image.insert();
        Self { rom, cartridge, clock, data_in, data_out, address_bytes, data_level: true }
    }

    fn lines(&mut self, clock: bool, data: bool) {
        let clock_bit = u8::from(clock) << self.clock.1;
        let data_bit = u8::from(data) << self.data_in.1;
        if self.clock.0 == self.data_in.0 {
            self.cartridge.write_byte(self.clock.0, clock_bit | data_bit);
        } else {
            self.cartridge.write_byte(self.clock.0, clock_bit);
            self.cartridge.write_byte(self.data_in.0, data_bit);
        }
        self.data_level = data;
    }

    /// One clock pulse, during which the data line goes from one level to the other.
    fn pulse(&mut self, from: bool, to: bool) -> bool {
        self.lines(false, self.data_level);
        self.lines(false, from);
        self.lines(true, from);
        self.lines(true, to);
        self.cartridge.read_word(&self.rom, self.data_out.0).unwrap() >> self.data_out.1 & 1 != 0
    }

    fn send(&mut self, byte: u8) {
        for bit in (0..8).rev().map(|number| byte >> number & 1 != 0) {
            self.pulse(bit, bit);
        }
        assert!(!self.pulse(true, true), "no acknowledgement");
    }

    fn command(&mut self, address: u16, read: bool) {
        let [high, low] = address.to_be_bytes();
        let first = [low << 1, 0xA0 | high << 1, 0xA0][self.address_bytes];
        self.pulse(true, false);
        self.send(first | u8::from(read));
        if !read {
            [high, low][2 - self.address_bytes..].iter().for_each(|&byte| self.send(byte));
        }
    }

    fn write(&mut self, address: u16, bytes: &[u8]) {
        self.command(address, false);
        bytes.iter().for_each(|&byte| self.send(byte));
        self.pulse(false, true);
    }

    fn read<const N: usize>(&mut self, address: u16) -> [u8; N] {
        self.command(address, false);
        self.command(address, true);
        let bytes = std::array::from_fn(|index| {
            let byte = (0..8).fold(0, |byte, _| byte << 1 | u8::from(self.pulse(true, true)));
            self.pulse(index == N - 1, index == N - 1);
            byte
        });
        self.pulse(false, true);
        bytes
    }
}

const SEGA: [Pin; 3] = [(0x20_0001, 1), (0x20_0001, 0), (0x20_0001, 0)];

fn with_serial(serial: &str) -> Image {
    Image::new(0x400).with(0x183, serial.as_bytes())
}

#[test]
fn every_board_writes_and_reads_back() {
    let electronic_arts = [(0x20_0001, 6), (0x20_0001, 7), (0x20_0001, 7)];
    let early_acclaim = [(0x20_0000, 1), (0x20_0000, 0), (0x20_0001, 1)];
    let late_acclaim = [(0x20_0000, 0), (0x20_0001, 0), (0x20_0001, 0)];
    let codemasters = [(0x30_0000, 1), (0x30_0000, 0), (0x38_0001, 7)];
    for (image, pins, address_bytes, length, page) in [
        (with_serial("").with_save(0xE8, 0x20_0001, 0x20_0001), SEGA, 0, 128, 4),
        (with_serial("G-4060"), SEGA, 0, 128, 4),
        (with_serial("T-50396"), electronic_arts, 0, 128, 4),
        (with_serial("T-081326"), early_acclaim, 1, 256, 4),
        (with_serial("T-081276"), late_acclaim, 1, 256, 8),
        (with_serial("T-81406"), late_acclaim, 1, 512, 16),
        (with_serial("T-81576"), late_acclaim, 2, 8192, 64),
        (with_serial("T-120096"), codemasters, 1, 2048, 16),
        (with_serial("").with(0x18E, &[0x2C, 0x41]), codemasters, 1, 2048, 16),
        (with_serial("").with(0x18E, &[0xCE, 0xE0]), codemasters, 1, 1024, 16),
    ] {
        let mut master = Master::new(image, pins, address_bytes);
        if pins == late_acclaim {
            master.cartridge.write_word(0x20_0000, 0);
        }
        master.write(0, &[0x5A]);
        // Writes wrap within the page, and reads within the chip.
        master.write(length - 2, &[0x12, 0x34, 0x56]);
        assert_eq!(master.read(length - 2), [0x12, 0x34, 0x5A, 0xFF], "{length} bytes");
        assert_eq!(master.read(length - page), [0x56]);
        let saved = master.cartridge.battery_contents().unwrap();
        assert_eq!((saved.len(), saved.last()), (length.into(), Some(&0x34)));
        assert_eq!(master.cartridge.battery_write_count(), 4);
    }
}

#[test]
fn a_padded_save_loads_and_a_foreign_one_does_not() {
    let mut master = Master::new(with_serial("MK-1215"), SEGA, 0);
    let mut file = vec![0xFF; 0x1_0000];
    file[5] = 0x42;
    assert_eq!(master.cartridge.load_battery(&file), SaveFileFit::Recognised);
    assert_eq!(master.cartridge.load_battery(&[1; 0x2000]), SaveFileFit::Unrecognised);
    assert_eq!(master.read(5), [0x42]);
}

#[test]
fn a_hack_that_declares_ram_gets_ram() {
    let (rom, _) = with_serial("T-12046").with_save(0xF8, 0x20_0001, 0x20_3FFF).insert();
    assert!(matches!(rom.header().save, Save::Ram(_)));
}

#[test]
fn an_spi_eeprom_is_written_only_when_enabled() {
    let (rom, mut cartridge) = with_serial("T-574023").insert();
    let mut exchange = |bytes: &[u8]| {
        let mut last = 0;
        for bit in bytes.iter().flat_map(|byte| (0..8).rev().map(move |number| byte >> number & 1))
        {
            cartridge.write_register(0xA1_3009, 0b0100 | bit);
            cartridge.write_register(0xA1_3009, 0b0110 | bit);
            last = last << 1 | cartridge.read_register(&rom, 0xA1_300B).unwrap();
            cartridge = super::through_a_state(&cartridge, &rom);
        }
        cartridge.write_register(0xA1_3009, 0b1100);
        last
    };
    exchange(&[6]);
    assert_eq!(exchange(&[5, 0]) & 0xFF, 2);
    exchange(&[2, 0x01, 0x20, 0x12, 0x34]);
    // A write disables the next.
    exchange(&[2, 0x01, 0x20, 0x56]);
    assert_eq!(exchange(&[3, 0x01, 0x20, 0, 0]), 0x1234);
    assert_eq!(cartridge.battery_contents().unwrap()[0x120..0x123], [0x12, 0x34, 0xFF]);
}
