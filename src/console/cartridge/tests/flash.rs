//! The commands of the S29GL064N's data sheet, at the addresses that SGDK uses.

use super::{Image, through_a_state};
use crate::console::cartridge::{Cartridge, Rom, SaveFileFit};

fn insert() -> (Rom, Cartridge) {
    Image::new(0x2_0000).with_flash(0x3D_0000, 0x3E_FFFF).insert()
}

fn unlock(cartridge: &mut Cartridge) {
    cartridge.write_byte(0xAAB, 0xAA);
    cartridge.write_byte(0x555, 0x55);
}

fn command(cartridge: &mut Cartridge, code: u8) {
    unlock(cartridge);
    cartridge.write_byte(0xAAB, code);
}

fn program(cartridge: &mut Cartridge, address: u32, value: u16) {
    command(cartridge, 0xA0);
    cartridge.write_word(address, value);
}

#[test]
fn programming_clears_bits_and_erasing_sets_one_sector() {
    let (rom, mut cartridge) = insert();
    cartridge.write_word(0x3D_0002, 0);
    for (address, value) in
        [(0x3D_0000, 0x12F0), (0x3D_0000, 0xFF3F), (0x3E_0000, 0x5678), (0x100, 0)]
    {
        program(&mut cartridge, address, value);
    }
    let read = |cartridge: &Cartridge| {
        [0x3D_0000, 0x3D_0002, 0x3E_0000, 0x100, 0x2_0100]
            .map(|at| cartridge.read_word(&rom, at).unwrap())
    };
    assert_eq!(read(&cartridge), [0x1230, 0xFFFF, 0x5678, 0x5345, 0xFFFF]);

    let mut restarted = Cartridge::new(&rom);
    assert_eq!(
        restarted.load_battery(&cartridge.battery_contents().unwrap()),
        SaveFileFit::Recognised
    );
    assert_eq!(read(&restarted), read(&cartridge));

    command(&mut cartridge, 0x80);
    unlock(&mut cartridge);
    cartridge = through_a_state(&cartridge, &rom);
    cartridge.write_byte(0x3D_8001, 0x30);
    assert_eq!(read(&cartridge)[..3], [0xFFFF, 0xFFFF, 0x5678]);
    assert!(cartridge.takes_commands_at(0xAAB) && !cartridge.takes_commands_at(0x1_0000));
}

#[test]
fn the_chip_names_and_describes_itself() {
    let (rom, mut cartridge) = insert();
    command(&mut cartridge, 0x90);
    assert_eq!([0, 2].map(|at| cartridge.read_word(&rom, at)), [Some(1), Some(0x227E)]);
    assert_eq!(cartridge.plain_rom_length(&rom), 0);
    cartridge.write_byte(0xAB, 0x98);
    let at = |word: u32| u32::from(cartridge.read_word(&rom, 2 * word).unwrap());
    assert_eq!([0x10, 0x11, 0x12].map(at), b"QRY".map(u32::from));
    let region = |first| (at(first) + 1) * (at(first + 2) + 256 * at(first + 3)) * 256;
    assert_eq!((at(0x2C), region(0x2D) + region(0x31)), (2, 1 << at(0x27)));
    cartridge.write_byte(1, 0xF0);
    assert_eq!(cartridge.plain_rom_length(&rom), 0x2_0000);
}
