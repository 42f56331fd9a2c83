use super::Image;
use crate::console::cartridge::Rom;
use crate::console::region::Region::{self, Eu, Jp, Us};

fn rom_with(offset: usize, bytes: &[u8]) -> Rom {
    Rom::new(Image::new(0x400).with(offset, bytes).0)
}

fn assert_regions(cases: &[(&str, &[Region])]) {
    for (field, regions) in cases {
        let rom = rom_with(0x1F0, field.as_bytes());
        assert_eq!(rom.header().regions, *regions, "{field:?}");
        assert_eq!(rom.header().preferred_region(), *regions.first().unwrap_or(&Us));
    }
}

#[test]
fn region_names_are_not_lists_of_letters() {
    assert_regions(&[
        ("EUROPE", &[Eu]),
        ("Europe", &[Eu]),
        ("JAPAN", &[Jp]),
        ("USA", &[Us]),
        ("JAPAN,EUROPE", &[Jp, Eu]),
        ("ALL", &[Us, Jp, Eu]),
    ]);
}

#[test]
fn one_digit_is_a_mask() {
    assert_regions(&[
        ("4", &[Us]),
        ("1", &[Jp]),
        ("F", &[Us, Jp, Eu]),
        ("8", &[Eu]),
        ("A", &[Eu]),
        ("5", &[Us, Jp]),
        ("9", &[Jp, Eu]),
        ("c", &[Us, Eu]),
    ]);
}

#[test]
fn region_letters_come_in_any_order_and_place() {
    assert_regions(&[
        ("JUE", &[Us, Jp, Eu]),
        ("E", &[Eu]),
        ("EJ", &[Jp, Eu]),
        ("J E", &[Jp, Eu]),
        ("  U", &[Us]),
        ("ue", &[Us, Eu]),
        ("E\0\0", &[Eu]),
        ("", &[]),
        ("        J\u{1}", &[]),
    ]);
}

#[test]
fn titles_are_decoded_and_tidied() {
    let katakana = rom_with(0x120, b"\x83\x5C\x83\x6A\x83\x62\x83\x4E   2\x1B\0");
    assert_eq!(katakana.header().title(), "ソニック 2");
    assert_eq!(rom_with(0x150, "CAFÉ".as_bytes()).header().title(), "CAFÉ");
}

#[test]
fn the_checksum_sums_the_words_after_the_header() {
    let image = Image::new(0x205).with(0x18E, &[0x12, 0x34]).with(0x200, &[0xFF, 0xFF, 0, 3, 1]);
    let rom = Rom::new(image.0);
    assert_eq!((rom.header().checksum, rom.header().computed_checksum), (0x1234, 0x0102));
    assert_eq!((rom.header().size, rom.bytes().len()), (0x205, 0x206));
}

#[test]
fn an_image_may_end_anywhere() {
    let image = Image::new(0x200).with_save(0xF8, 0x20_0001, 0x20_3FFF).0;
    for length in 0..image.len() {
        assert_eq!(Rom::new(image[..length].to_vec()).header().size, length);
    }
}

#[test]
fn the_board_is_described_in_json() {
    let (rom, _) = Image::new(0x400).with_save(0xF8, 0x20_0001, 0x20_3FFF).insert();
    let json = serde_json::to_value(rom.header()).unwrap();
    assert_eq!(json["mapper"], "none");
    assert_eq!((&json["save"]["kind"], &json["save"]["lanes"]), (&"ram".into(), &"odd".into()));
}
