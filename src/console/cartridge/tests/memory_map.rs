use super::Image;
use crate::console::cartridge::{Save, SaveFileFit};

const MIB: usize = 1 << 20;

#[test]
fn a_small_rom_is_blank_past_its_end_and_then_repeats() {
    let (rom, cartridge) = Image::new(596).insert();
    assert_eq!(cartridge.plain_rom_length(&rom), 596);
    assert_eq!(cartridge.read_word(&rom, 596), Some(0xFFFF));
    assert_eq!(cartridge.read_word(&rom, 0x3F_0100), Some(u16::from_be_bytes(*b"SE")));
    assert_eq!(cartridge.read_word(&rom, 0x40_0000), None);
}

#[test]
fn the_type_byte_picks_lanes_and_battery() {
    // All from the even address, as SGDK's stock header has it.
    for (kind, word, battery) in [
        (0xF8, 0xFF34, true),
        (0xF0, 0x12FF, true),
        (0xE0, 0x1234, true),
        (0xB8, 0xFF34, false),
        (0xA0, 0x1234, false),
    ] {
        let (rom, mut cartridge) = Image::new(0x400).with_save(kind, 0x20_0000, 0x20_FFFF).insert();
        assert_eq!(cartridge.read_word(&rom, 0x20_0000), Some(0xFFFF), "fresh {kind:X}");
        cartridge.write_word(0x20_0000, 0x1234);
        assert_eq!(cartridge.read_word(&rom, 0x20_0000), Some(word), "{kind:X}");
        assert_eq!(cartridge.battery_contents().is_some(), battery);
        assert_eq!(cartridge.battery_write_count() > 0, battery);
    }
}

#[test]
fn only_a_change_counts_as_a_write() {
    let (_, mut cartridge) = Image::new(0x400).insert();
    for (address, value, count) in [(0x20_0001, 7, 1), (0x20_0001, 7, 1), (0x100, 8, 1)] {
        cartridge.write_byte(address, value);
        assert_eq!(cartridge.battery_write_count(), count);
    }
}

#[test]
fn ram_behind_rom_is_switched_in_and_can_be_protected() {
    let (rom, mut cartridge) = Image::new(3 * MIB).with_save(0xF8, 0x20_0001, 0x20_3FFF).insert();
    for (control, value, word, plain) in [
        (0, 0x11, 0x0404, 0x30_0000),
        (3, 0x22, 0xFFFF, 0x20_0000),
        (1, 0x33, 0xFF33, 0x20_0000),
        (0, 0x44, 0x0404, 0x30_0000),
        (3, 0x55, 0xFF33, 0x20_0000),
    ] {
        cartridge.write_register(0xA1_30F1, control);
        cartridge.write_byte(0x20_0001, value);
        assert_eq!(cartridge.read_word(&rom, 0x20_0000), Some(word));
        assert_eq!(cartridge.plain_rom_length(&rom), plain);
    }
    cartridge.reset();
    assert_eq!(cartridge.read_word(&rom, 0x20_0000), Some(0x0404));
    assert_eq!(cartridge.battery_contents().unwrap()[1], 0x33);
}

#[test]
fn undeclared_ram_is_given_only_where_it_hides_nothing() {
    let has_save = |image: Image| image.insert().0.header().save != Save::None;
    assert!(has_save(Image::new(2 * MIB)));
    assert!(!has_save(Image::new(3 * MIB)));
    assert!(!has_save(Image::new(MIB).with(0x180, b"GM T-113016-00")));
    let locked_on = Image::new(0x200).with_save(0xF8, 0x20_0001, 0x20_03FF);
    assert!(has_save(Image::new(4 * MIB).with(2 * MIB, &locked_on.0)));
}

#[test]
fn banks_switch_on_large_roms_and_on_request() {
    for (image, bank, word) in [
        (Image::new(32 * MIB), 63, 0x3F3F),
        (Image::new(5 * MIB), 9, 0x0909),
        (Image::new(4 * MIB).with(0x100, b"SEGA SSF        "), 2, 0x0202),
        (Image::new(4 * MIB), 2, 0x0606),
    ] {
        let (rom, mut cartridge) = image.insert();
        cartridge.write_register(0xA1_30FD, bank);
        assert_eq!(cartridge.read_word(&rom, 0x30_0000), Some(word));
        assert_eq!(cartridge.read_word(&rom, 0x38_0000), Some(0x0707));
        cartridge.reset();
        assert_eq!(cartridge.read_word(&rom, 0x30_0000), Some(0x0606));
        assert_eq!(cartridge.plain_rom_length(&rom), 0x40_0000);
    }
}

#[test]
fn other_emulators_saves_load() {
    let pad = |bytes: &[u8], length, filler| [bytes, &vec![filler; length - bytes.len()]].concat();
    let spread = [0xFF, 1, 0xFF, 2];
    for (kind, file, words) in [
        // Genesis Plus GX, whole and trimmed; then trimmed to just the length of BlastEm's.
        (0xF8, pad(&spread, 0x1_0000, 0xFF), [0xFF01, 0xFF02]),
        (0xF8, spread.to_vec(), [0xFF01, 0xFF02]),
        (0xF8, spread.repeat(0x800), [0xFF01, 0xFF02]),
        (0xE0, vec![1, 2, 3], [0x0102, 0x03FF]),
        // BlastEm.
        (0xF8, pad(&[1, 2], 0x2000, 0), [0xFF01, 0xFF02]),
        (0xF8, pad(&[0xFF, 2], 0x2000, 0xFF), [0xFFFF, 0xFF02]),
        (0xF0, pad(&[1, 2], 0x2000, 0), [0x01FF, 0x02FF]),
        (0xE0, pad(&[1, 2, 3, 4], 0x4000, 0), [0x0102, 0x0304]),
    ] {
        let (rom, mut cartridge) = Image::new(0x400).with_save(kind, 0x20_0000, 0x20_3FFF).insert();
        assert_eq!(cartridge.load_battery(&file), SaveFileFit::Recognised);
        let read = [0x20_0000, 0x20_0002].map(|at| cartridge.read_word(&rom, at).unwrap());
        assert_eq!(read, words, "type {kind:X}, {} bytes", file.len());
        assert_eq!(cartridge.battery_write_count(), 0);
    }
}

#[test]
fn random_boards_keep_their_promises_under_random_writes() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let length = random.choice([0x201, MIB, 3 * MIB, 5 * MIB]).unwrap();
        let start = [0x20_0000, 0x20_0001, 0x3F_8001, random.u32(..)][random.usize(..4)];
        let end = start.wrapping_add(random.u32(..) >> random.u32(8..32));
        let serial = random.choice(["", "", "", "T-81406", "T-120096", "T-50176"]).unwrap();
        let image = Image::new(length).with_save(random.u8(..), start, end);
        let (rom, mut cartridge) = image.with(0x183, serial.as_bytes()).insert();
        let fresh = cartridge.clone();
        for _ in 0..2000 {
            let address = random.u32(..0x80) << 16 | random.u32(..4);
            match random.u8(..4) {
                0 => cartridge.write_register(0xA1_30E0 + random.u32(..0x20), random.u8(..9)),
                1 => cartridge.write_word(address, random.u16(..)),
                _ => cartridge.write_byte(address, random.u8(..)),
            }
            let plain = cartridge.plain_rom_length(&rom);
            for at in [address & !1, plain - 2].into_iter().filter(|&at| at < plain) {
                let word = cartridge.read_word(&rom, at).unwrap();
                assert_eq!(word.to_be_bytes(), rom.bytes()[at as usize..][..2]);
            }
        }
        if let Some(saved) = cartridge.battery_contents() {
            let mut reloaded = fresh;
            assert_eq!(reloaded.load_battery(&saved), SaveFileFit::Recognised);
            assert!(reloaded.battery_contents() == Some(saved));
        }
    }
}
