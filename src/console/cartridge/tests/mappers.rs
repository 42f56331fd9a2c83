//! Which of the ROM's bytes each unusual board shows.

use super::{Image, through_a_state};
use crate::console::cartridge::{Cartridge, Rom};

const MIB: usize = 1 << 20;

enum Step {
    Write(u32, u16),
    Read(u32),
    Reset,
    /// An address, and the offset that it shows.
    Shows(u32, u32),
}
use Step::*;

#[track_caller]
fn follow(image: Image, steps: &[Step]) {
    let (rom, mut cartridge) = image.insert();
    for step in steps {
        match *step {
            Write(address @ 0xA1_3000.., word) => cartridge.write_register_word(address, word),
            Write(address, word) => cartridge.write_word(address, word),
            Read(address) => cartridge.note_read(address),
            Reset => cartridge.reset(),
            Shows(address, offset) => {
                assert_eq!(cartridge.rom_offset(&rom, address), Some(offset), "at {address:X}");
                assert!(offset == address || cartridge.plain_rom_length(&rom) <= address);
            }
        }
        assert_eq!(through_a_state(&cartridge, &rom), cartridge);
    }
}

fn with_serial(length: usize, serial: &str) -> Image {
    Image::new(length).with_serial(serial)
}

#[test]
fn licensed_wiring() {
    follow(
        with_serial(MIB / 2, "00004054-01"),
        &[Shows(0x4_1000, 0x1000), Shows(0x30_1000, 0x4_1000)],
    );
    follow(with_serial(3 * MIB, "T-172116"), &[Shows(0x30_1000, 0x20_1000)]);
    let with_gap = with_serial(4 * MIB, "T-172116").with(2 * MIB, &[0xFF]);
    follow(with_gap, &[Shows(0x30_1000, 0x30_1000)]);
}

#[test]
fn lock_on_shows_the_second_cartridge_or_nothing() {
    let (rom, cartridge) = with_serial(2 * MIB, "MK-1563").insert();
    assert_eq!(cartridge.read_word(&rom, 0x20_0100), Some(0xFFFF));
    assert_eq!(cartridge.battery_contents(), None);
    follow(with_serial(5 * MIB / 2, "MK-1563"), &[Shows(0x38_0100, 0x20_0100)]);
    follow(
        with_serial(13 * MIB / 4, "MK-1563"),
        &[Write(0xA1_30F0, 1), Shows(0x2F_0000, 0x2F_0000), Shows(0x34_0002, 0x30_0002)],
    );
    assert!(with_serial(4 * MIB, "MK-1563").insert().1.battery_contents().is_some());
}

/// Sets the last four of the first `length` bytes, so that those have this CRC-32.
fn with_crc(image: Image, length: usize, crc: u32) -> Image {
    let undo_bit =
        |state: u32, _| if state >> 31 == 1 { (state ^ 0xEDB8_8320) << 1 | 1 } else { state << 1 };
    let patch = (0..32).fold(!crc, undo_bit) ^ !crc32fast::hash(&image.0[..length - 4]);
    image.with(length - 4, &patch.to_le_bytes())
}

#[test]
fn each_reset_starts_the_next_game() {
    let two = with_crc(Image::new(3 * MIB), MIB / 2, 0x4644_7E7A);
    follow(two, &[Shows(4, 4), Reset, Shows(4, 0x20_0004), Reset, Shows(0x20_0004, 4)]);
    let three = with_crc(Image::new(4 * MIB), 4 * MIB, 0x25DA_0747);
    follow(three, &[Reset, Shows(4, 0x10_0004), Reset, Shows(4, 0x20_0004), Reset, Shows(4, 4)]);
}

#[test]
fn a_large_rom_is_flat_unless_it_asks_for_the_mapper() {
    follow(Image::new(11 * MIB), &[Shows(0x40_0000, 0x40_0000), Shows(0x9F_FFFE, 0x9F_FFFE)]);
    let reads = |(rom, cartridge): (Rom, Cartridge), address| cartridge.read_word(&rom, address);
    assert_eq!(reads(Image::new(11 * MIB).insert(), 0xA0_0000), None);
    assert_eq!(reads(Image::new(5 * MIB).with(0x100, b"SEGA SSF ").insert(), 0x40_0000), None);
}

#[test]
fn the_everdrive_switches_its_first_bank_and_can_be_written() {
    let image = Image::new(2 * MIB).with(0x100, b"SEGA SSF ");
    follow(
        image.clone(),
        &[Write(0xA1_30F0, 1), Shows(4, 4), Write(0xA1_30F0, 0x8002), Shows(4, 0x10_0004)],
    );
    let (rom, mut cartridge) = image.insert();
    for (control, value) in [(0xA000, 0x42), (0x8000, 0x43)] {
        cartridge.write_register_word(0xA1_30F0, control);
        cartridge.write_byte(0x8_0001, value);
    }
    cartridge.write_register(0xA1_30FF, 1);
    assert_eq!(through_a_state(&cartridge, &rom).read_word(&rom, 0x38_0000), Some(0x0142));
    assert_eq!(cartridge.plain_rom_length(&rom), 0x8_0000);
}

#[test]
fn later_boards() {
    let probe = || Read(0x1_8100);
    follow(
        with_serial(8 * MIB, "T-574023"),
        &[
            Shows(0x1_8100, 0x100),
            probe(),
            probe(),
            probe(),
            Shows(0x1_8100, 0x1_8100),
            Write(0xA1_3004, 9),
            Shows(0x30_0000, 0x48_0000),
        ],
    );
    follow(
        with_serial(4 * MIB, "SF-001"),
        &[Write(0xE00, 0xA0), Write(0xE00, 0), Shows(4, 0x38_0004), Reset, Shows(4, 4)],
    );
    follow(with_serial(3 * MIB, "SF-002"), &[Write(0, 0x80), Shows(0x21_0000, 0x1_0000)]);
    follow(
        with_serial(2 * MIB, "SF-004"),
        &[Shows(0x4_0004, 4), Write(0xF00, 0x20), Write(0xE00, 0xC0), Shows(0x4_0004, 0xC_0004)],
    );
}

#[test]
fn boards_of_several_games_and_unlicensed_ones() {
    let with_sums = |length, stated, sum| Image::new(length).with_checksums(stated, sum);
    follow(with_sums(4 * MIB, 0x24F4, 0xFC84), &[Read(0xA1_307E), Shows(4, 0x3F_0004)]);
    follow(with_sums(2 * MIB, 0x3296, 0x2370), &[Read(0xA1_301A), Shows(4, 0x14_0004)]);
    follow(with_sums(2 * MIB, 0xE43C, 0x886F), &[Write(0x8_9000, 0xA0), Shows(4, 0x8_0004)]);
    follow(
        Image::new(2 * MIB).with(0x120, b"FLICKY"),
        &[Write(0xA1_3008, 0), Shows(4, 0x8_0004), Reset, Shows(4, 4)],
    );
    follow(
        with_sums(MIB / 2, 0xFFFF, 0x44FB),
        &[
            Shows(0x2004, 0x7_E004),
            Write(0x40_2000, 2),
            Write(0x40_4000, 2),
            Write(0x40_0000, 1),
            Shows(0x2_0004, 0x6_0004),
        ],
    );
    follow(with_sums(2 * MIB, 0, 0x507C), &[Write(0x70_0000, 0x21), Shows(4, 0x10_8004)]);
    follow(
        with_sums(2 * MIB, 0x9490, 0x8180),
        &[Write(0x60_0000, 0xD7D7), Shows(0x1_0004, 0x7_0004)],
    );
    follow(
        Image::new(4 * MIB).with(0x20_0150, b"CANON"),
        &[Write(0xA1_3002, 0x3002), Shows(4, 0x20_0004)],
    );
}
