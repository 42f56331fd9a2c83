//! The files here are made to the layouts that the save-file-converter project documents.

use crate::console::cartridge::Cartridge;
use crate::console::cartridge::tests::Image;
use crate::files::load_save;
use std::io::Write;

const KIB: usize = 1024;

fn with_ram(kind: u8, start: u32, end: u32) -> Cartridge {
    Image::new(0x400).with_save(kind, start, end).insert().1
}

fn odd_ram() -> Cartridge {
    with_ram(0xF8, 0x20_0001, 0x20_3FFF)
}

fn eeprom() -> Cartridge {
    with_ram(0xE8, 0x20_0001, 0x20_0001)
}

fn random_bytes(length: usize, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| random.u8(..)).collect()
}

fn padded(bytes: &[u8], length: usize, filler: u8) -> Vec<u8> {
    [bytes, &vec![filler; length.saturating_sub(bytes.len())]].concat()
}

/// Without a gap, each byte is doubled.
fn spread(bytes: &[u8], gap: Option<u8>) -> Vec<u8> {
    bytes.iter().flat_map(|&byte| [gap.unwrap_or(byte), byte]).collect()
}

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn mega_sd(bytes: &[u8], filler: u8) -> Vec<u8> {
    [b"BUP2", &padded(bytes, 32 * KIB, filler)[..]].concat()
}

fn virtual_console(check: &[u8], contents: &[u8]) -> Vec<u8> {
    let length = (check.len() + 4 + contents.len()) as u32;
    padded(
        &[b"VCSD", &length.to_le_bytes(), check, b"SRAM", &counted(contents)].concat(),
        48 * KIB,
        0,
    )
}

fn retron(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    let packed = packer.finish().unwrap();
    let numbers = [bytes.len() as u32, packed.len() as u32, 24, crc32fast::hash(bytes)];
    [b"RTN5\x01\0\x01\0", numbers.map(u32::to_le_bytes).as_flattened(), &packed].concat()
}

fn packed_files(chip: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let compound = [b"compound data\0\0\0SRAM", &counted(&counted(chip))[..]].concat();
    vec![
        ("MiSTer", padded(chip, 64 * KIB, 0xFF)),
        ("MiSTer, with zeros", padded(chip, 64 * KIB, 0)),
        ("Switch Online", chip.to_vec()),
        ("Mega SD", mega_sd(chip, 0)),
        ("Mega SD, with ones", mega_sd(chip, 0xFF)),
        ("Virtual Console", virtual_console(b"1234", chip)),
        ("Virtual Console, compound", virtual_console(b"12345", &compound)),
        ("RetroN 5, packed", retron(chip)),
    ]
}

fn spread_files(chip: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let with_zeros = spread(chip, Some(0));
    vec![
        ("Kega Fusion", padded(&with_zeros, 64 * KIB, 0)),
        ("Kega Fusion, then Genesis Plus GX", padded(&with_zeros, 64 * KIB, 0xFF)),
        ("padded past the window", padded(&with_zeros, 256 * KIB, 0)),
        ("early Mega SD", padded(&spread(chip, Some(0xFF)), 64 * KIB, 0xFF)),
        ("Retrode", spread(chip, None)),
        ("RetroN 5", retron(&with_zeros)),
        ("RetroN 5, with a lead-in", retron(&[&[0; 128 * KIB], &with_zeros[..]].concat())),
        ("EverDrive", with_zeros),
    ]
}

fn odd_bytes(cartridge: &Cartridge, length: usize) -> Vec<u8> {
    cartridge.battery_contents().unwrap().into_iter().skip(1).step_by(2).take(length).collect()
}

#[test]
fn every_devices_save_gives_the_chips_bytes() {
    // The smallest is the FRAM of Sonic 3.
    for (length, used) in [(512, 300), (8 * KIB, 40), (8 * KIB, 8 * KIB), (32 * KIB, 20 * KIB)] {
        for filler in [0, 0xFF] {
            let chip = padded(&random_bytes(used, 13), length, filler);
            for (device, file) in [packed_files(&chip), spread_files(&chip)].concat() {
                let mut cartridge = with_ram(0xF8, 0x20_0001, 0x1F_FFFF + 2 * length as u32);
                let case = format!("{device}, {used} of {length} bytes, then {filler}");
                assert_eq!(load_save(&file, &mut cartridge), None, "{case}");
                assert!(odd_bytes(&cartridge, length) == chip, "{case}");
            }
        }
    }
    let chip = random_bytes(128, 14);
    for (device, file) in packed_files(&chip) {
        let mut cartridge = eeprom();
        assert_eq!(load_save(&file, &mut cartridge), None, "{device}");
        assert_eq!(cartridge.battery_contents().unwrap(), chip, "{device}");
    }
}

#[test]
fn a_packed_save_lands_where_the_game_will_look() {
    let chip = random_bytes(256, 15);
    let mut undeclared = Image::new(0x400).insert().1;
    assert_eq!(load_save(&mega_sd(&chip, 0), &mut undeclared), None);
    assert_eq!(odd_bytes(&undeclared, 256), chip);

    let from_window = padded(&[&[0xFF; 0x800], &chip[..]].concat(), 64 * KIB, 0xFF);
    for file in [chip.clone(), from_window] {
        let mut cartridge = with_ram(0xF8, 0x20_1001, 0x20_11FF);
        assert_eq!(load_save(&file, &mut cartridge), None);
        assert_eq!(odd_bytes(&cartridge, 0x900)[0x800..], chip);
    }
}

#[test]
fn a_save_that_could_be_read_in_two_ways_says_so() {
    let short = random_bytes(100, 16);
    let long = random_bytes(16 * KIB, 17);
    let small_words = spread(&short, Some(0));
    let swapped = short.iter().flat_map(|&byte| [byte, 0]).collect::<Vec<_>>();
    for (file, cause, start) in [
        (padded(&small_words, 64 * KIB, 0xFF), "could also be", &small_words[..4]),
        (padded(&small_words, 8 * KIB, 0), "could also be", &small_words[..4]),
        (padded(&long, 64 * KIB, 0xFF), "both odd and even", &[long[1], long[3], long[5], long[7]]),
        (padded(&swapped, 16 * KIB, 0), "swapped", &short[..4]),
    ] {
        let mut cartridge = odd_ram();
        let message = load_save(&file, &mut cartridge).expect(cause);
        assert!(message.contains(cause), "{message}");
        assert_eq!(odd_bytes(&cartridge, 4), start, "{cause}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let chip = random_bytes(8 * KIB, 18);
    let mut damaged = retron(&chip);
    damaged[20] ^= 1;
    let sega_cd = [&chip[32..], b"SEGA_CD_ROM\0\x01\0\0\0RAM_CARTRIDGE___"].concat();
    let wii = [&random_bytes(0xF0C0, 19)[..], b"\0\0\0\x70Bk\0\x01"].concat();
    for (mut cartridge, file, name) in [
        (odd_ram(), b"#RZIPv\x01#".to_vec(), "RetroArch"),
        (odd_ram(), b"PK\x03\x04\x0A\0".to_vec(), "zip"),
        (odd_ram(), b"PicoSEXT\x91\x01".to_vec(), "save state"),
        (odd_ram(), wii, "Wii"),
        (odd_ram(), mega_sd(&sega_cd, 0), "Sega CD"),
        (odd_ram(), sega_cd, "Sega CD"),
        (odd_ram(), damaged, "RetroN 5"),
        (odd_ram(), mega_sd(&chip, 0)[..5000].to_vec(), "Mega SD"),
        (odd_ram(), virtual_console(b"1234", &chip)[..5000].to_vec(), "Virtual Console"),
        (with_ram(0xE0, 0x20_0000, 0x20_3FFF), mega_sd(&chip, 0), "word-wide"),
        (eeprom(), mega_sd(&chip, 0), "could not hold it"),
    ] {
        let blank = cartridge.clone();
        let message = load_save(&file, &mut cartridge).expect(name);
        assert!(message.contains(name) && message.contains("not loaded"), "{message}");
        assert!(cartridge == blank, "{name}");
    }
}

#[test]
fn our_own_save_may_begin_with_a_signature() {
    for (mut cartridge, length) in
        [(with_ram(0xE0, 0x20_0000, 0x20_3FFF), 64 * KIB), (eeprom(), 128)]
    {
        let file = padded(b"BUP2", length, 0xFF);
        assert_eq!(load_save(&file, &mut cartridge), None);
        assert!(cartridge.battery_contents() == Some(file));
    }
}

#[test]
fn a_wrapper_that_is_cut_anywhere_in_its_header_is_refused() {
    let wrapped = packed_files(&random_bytes(128, 20)).split_off(3);
    for (device, file) in wrapped {
        for length in 9..60 {
            let is_whole = device.starts_with("Mega SD") && (length - 4usize).is_power_of_two();
            let message = load_save(&file[..length], &mut odd_ram());
            assert_eq!(message.is_none(), is_whole, "{device}, {length} bytes");
        }
    }
}
