//! The table of known games, and the facts that are not a mapper.

use super::{Image, through_a_state};
use crate::console::Model;
use crate::console::cartridge::games::{BOARDS, Signs};
use crate::console::cartridge::mapper::RESETS_COUNTED;
use crate::console::cartridge::{Cartridge, Mapper, Rom};
use crate::console::description::{Description, Reader};
use crate::console::ports::{Buttons, PadKind};
use crate::console::region::Region;

const MIB: usize = 1 << 20;

#[test]
fn the_table_is_sound() {
    for board in BOARDS.iter() {
        assert!(!board.games.is_empty());
        assert!(board.games.values().flatten().all(|signs| *signs != Signs::default()));
        assert_eq!(board.turns.is_some(), board.mapper == Some(Mapper::ResetCounter));
        if let Some(turns) = &board.turns {
            assert_eq!(usize::from(RESETS_COUNTED) % turns.len(), 0);
            assert!(turns.iter().all(|(_, length)| length.is_power_of_two()));
        }
    }
    assert_eq!(Image::new(0x400).insert().0.header().facts.name, None);
}

#[test]
fn a_known_game_gets_its_pads_and_region() {
    let model = |serial, checksum: u16| {
        let image = Image::new(0x400).with_serial(serial).with(0x18E, &checksum.to_be_bytes());
        let Model { pad, region, .. } = Model::for_rom(&Rom::new(image.with(0x1F0, b"JUE").0));
        (pad, region)
    };
    assert_eq!(model("00004016-00", 0), (PadKind::ThreeButton, Region::Us));
    assert_eq!(model("T-88056-50", 0), (PadKind::ThreeButton, Region::Eu));
    assert_eq!(model("T-45033", 0x0F81), (PadKind::SixButton, Region::Eu));
    assert_eq!(model("T-45033", 0x0F82), (PadKind::SixButton, Region::Us));
}

#[test]
fn known_save_ram_repeats_and_ignores_the_register() {
    for (serial, length, mirror) in
        [("T-119186", 2 * MIB, 0x23_0000), ("T-172026", 3 * MIB, 0x2F_0000)]
    {
        let (rom, mut cartridge) = Image::new(length).with_serial(serial).insert();
        cartridge.write_register(0xA1_30F1, 0);
        cartridge.write_byte(mirror + 1, 0x42);
        assert_eq!(cartridge.read_word(&rom, 0x20_0000), Some(0xFF42), "{serial}");
    }
    let (rom, cartridge) = Image::new(0x400).with(0x150, b"Sonic 1 Remastered").insert();
    assert_eq!(cartridge.read_word(&rom, 0x20_1000), Some(0));
}

#[test]
fn a_j_cart_shows_two_pads_by_its_th_line() {
    let (rom, mut cartridge) = Image::new(0x400).with_serial("T-120066").insert();
    assert_eq!(cartridge.read_word(&rom, 0x38_FFFE), Some(0x3F7F));
    cartridge.set_j_cart_buttons([Buttons::B, Buttons::START]);
    for (th, word) in [(1, 0x3F6F), (0, 0x1333)] {
        cartridge.write_word(0x38_FFFE, th);
        assert_eq!(through_a_state(&cartridge, &rom).read_word(&rom, 0x3F_FFFE), Some(word));
    }
}

#[test]
fn a_state_from_before_a_board_was_known_opens() {
    let image = || Image::new(0x400);
    let known = ["T-120096", "T-574023", "SF-004"].map(|serial| image().with_serial(serial));
    for image in known.into_iter().chain([image().with_flash(0x3F_0000, 0x3F_FFFF)]) {
        let (rom, fresh) = image.insert();
        let without_parts = Description::new().into();
        assert_eq!(Cartridge::from_description(&Reader::new(&without_parts), &rom).unwrap(), fresh);
    }
}

#[test]
fn protection_chips_answer() {
    type Accesses<'a> = &'a [(u32, u16)];
    let cases: [(u16, u16, Accesses, Accesses); 6] = [
        (0, 0x1A28, &[], &[(0x40_0000, 0x5500), (0x40_0006, 0xF000)]),
        (
            0xFFFF,
            0x1D9B,
            &[(0x40_0000, 0x1234), (0x40_0004, 0x5678)],
            &[(0x40_0002, 0x1234), (0x40_0006, 0x5678)],
        ),
        (0, 0x507C, &[(0x60_0000, 0x13), (0x60_0002, 3)], &[(0x60_0004, 0xC8)]),
        (0, 0x507C, &[(0x60_0000, 0x13), (0x60_0002, 2)], &[(0x60_0004, 0x31)]),
        (0, 0xC2F0, &[(0x40_0000, 0xFF), (0x40_0004, 1), (0x40_0008, 1)], &[(0x40_0002, 0x0404)]),
        (0x9490, 0x8180, &[(0x40_0008, 0x2121)], &[(0x41_0008, 0x2121)]),
    ];
    for (stated, sum, writes, reads) in cases {
        let (rom, mut cartridge) = Image::new(0x400).with_checksums(stated, sum).insert();
        writes.iter().for_each(|&(address, word)| cartridge.write_word(address, word));
        for &(address, word) in reads {
            assert_eq!(
                through_a_state(&cartridge, &rom).read_word(&rom, address),
                Some(word),
                "{sum:X}"
            );
        }
    }
    let (rom, cartridge) = Image::new(0x400).with_checksums(0x7F7F, 0x2AAD).insert();
    assert_eq!(cartridge.read_register(&rom, 0xA1_3000), Some(0x28));
}
