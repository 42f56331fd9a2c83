use super::channels::note_name;
use super::memory::{Area, parse_hex_bytes};
use super::ram_search::{Comparison, NUMBER_TYPES, RamSearch};
use super::register_words::describe;
use super::sheets::Sheet;
use super::sprites::{LineLoad, line_loads, linked_sprites};
use super::video::Plane;
use super::vram_map::{Usage, usages};
use crate::console::address::Address;
use crate::console::region::Region;
use crate::console::vdp::Vdp;
use crate::symbols::machine::Location;

/// H40, with planes of 64 by 32 cells and the tables where SGDK once put them.
fn vdp(words: &[(usize, &[u16])]) -> Vdp {
    let mut vdp = Vdp::new(Region::Us);
    vdp.registers.values[..17]
        .copy_from_slice(&[4, 0x74, 0x30, 0x2C, 7, 0x7C, 0, 0, 0, 0, 7, 0, 0x81, 0x3F, 0, 2, 1]);
    for (address, words) in words {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        vdp.vram[*address..][..bytes.len()].copy_from_slice(&bytes);
    }
    vdp
}

#[test]
fn a_plane_shows_flipped_tiles_in_their_palette_and_its_viewport_wraps() {
    let mut vdp = vdp(&[(0x20, &[0x1000]), (0xC082, &[0x2801]), (0xFC00, &[10])]);
    vdp.cram[2 * 17 + 1] = 0x0E;
    vdp.vsram[1] = 100;
    let image = Sheet::Plane(Plane::A).image(&vdp).unwrap();
    assert_eq!(image.size, [512, 256]);
    let lit: Vec<_> = image.pixels.iter().enumerate().filter(|it| *it.1 != [0; 3]).collect();
    assert_eq!(lit, [(8 * 512 + 15, &[255, 0, 0])]);
    assert_eq!(Sheet::Tiles(1).image(&vdp).unwrap().pixels[8], [255, 0, 0]);
    let edge = Plane::A.viewport(&vdp);
    assert!(edge.contains(&[502, 100]) && edge.contains(&[309, 67]) && !edge.contains(&[50, 150]));
    assert!(Plane::Window.viewport(&vdp).is_empty());
}

#[test]
fn sprites_follow_their_links_and_load_their_lines() {
    let table = [(0xF800, &[138, 0x0D02, 5, 148][..]), (0xF810, &[150, 0, 40, 0])];
    let mut vdp = vdp(&table);
    let sprites = linked_sprites(&vdp);
    assert_eq!(
        sprites.iter().map(|it| (it.number, it.x)).collect::<Vec<_>>(),
        [(0, 20), (2, -128)]
    );
    let loads = line_loads(&vdp, &sprites);
    assert_eq!([9, 10, 22, 26, 30].map(|line| loads[line].pixels), [0, 32, 40, 8, 0]);
    assert_eq!(LineLoad::limit(&vdp), LineLoad { sprites: 20, pixels: 320 });

    vdp.vram[13 * 32] = 1;
    let map = usages(&vdp);
    let expected = [Usage::PlaneTiles, Usage::SpriteTiles, Usage::Unused, Usage::Blank];
    assert_eq!([0, 12, 13, 14].map(|block| map[block]), expected);
    let expected = [Usage::Names(Plane::A), Usage::Blank, Usage::SpriteTable, Usage::ScrollTable];
    assert_eq!([0xCFFF, 0xD000, 0xFA7F, 0xFC00].map(|address| map[address / 32]), expected);
    vdp.vram[0xF813] = 2;
    assert_eq!(linked_sprites(&vdp).len(), 80);
}

#[test]
fn any_register_values_can_be_shown() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..12 {
        let mut vdp = vdp(&[]);
        random.fill(&mut vdp.registers.values);
        random.fill(&mut vdp.vram[..]);
        for plane in Plane::ALL {
            let Ok(image) = Sheet::Plane(plane).image(&vdp) else {
                assert!(vdp.registers.mode_4() && plane != Plane::A);
                continue;
            };
            let [width, height] = image.size;
            assert!(plane.viewport(&vdp).iter().all(|&[x, y]| x < width && y < height));
        }
        assert!(linked_sprites(&vdp).iter().all(|it| !it.image(&vdp).pixels.is_empty()));
        assert_eq!(usages(&vdp).len(), 2048);
    }
}

#[test]
fn registers_read_as_the_manual_has_them() {
    let words = |number| describe(&vdp(&[]).registers, number).1;
    assert_eq!(words(1), "display on, frame interrupt on, DMA on, 224 lines");
    assert_eq!([2, 3, 5].map(words), ["at 0xC000", "at 0xB000", "at 0xF800"]);
    assert_eq!([10, 12, 16].map(words), ["every 8 lines", "320 pixels wide", "64 by 32 cells"]);
}

#[test]
fn a_search_narrows_by_change_and_by_value_and_can_be_undone() {
    let mut ram = Box::new([0; 0x1_0000]);
    let mut search = RamSearch::new(NUMBER_TYPES[3], &ram);
    ram[0x11] = 5;
    ram[0x21] = 9;
    ram[0xFFFE] = 0xFF;
    let mut step = |ram: &_, comparison, value| {
        search.narrow(ram, comparison, value).unwrap();
        let found: Vec<_> = search.candidates.iter().map(|it| it.address() & 0xFFFF).collect();
        search.undo();
        found
    };
    assert_eq!(step(&ram, Comparison::Changed, None), [0x10, 0x20, 0xFFFE]);
    assert_eq!(step(&ram, Comparison::Greater, None), [0x10, 0x20]);
    assert_eq!(step(&ram, Comparison::Less, None), [0xFFFE]);
    assert_eq!(step(&ram, Comparison::Equal, Some(-256)), [0xFFFE]);
    assert_eq!(step(&ram, Comparison::Equal, Some(0xFF00)), [0xFFFE]);
    assert_eq!(step(&ram, Comparison::ChangedBy, Some(9)), [0x20]);
    assert_eq!(step(&ram, Comparison::ChangedBy, Some(-256)), [0xFFFE]);
    assert!(search.narrow(&ram, Comparison::ChangedBy, None).is_err());
    assert!(search.narrow(&ram, Comparison::Equal, Some(0x1_0000)).is_err());
    assert_eq!(search.number_type.text_of(-2, true), "0xFFFE");
    search.narrow(&ram, Comparison::Greater, Some(5)).unwrap();
    search.narrow(&ram, Comparison::Equal, None).unwrap();
    assert_eq!(search.declaration(search.candidates[0]), "s16 @ 0xFF0020");
}

#[test]
fn notes_bytes_and_mirrors() {
    assert_eq!([440.0, 261.63, 450.0].map(note_name), ["A4 +0", "C4 +0", "A4 +39"]);
    assert_eq!(parse_hex_bytes(" 4E71 ff").unwrap(), [0x4E, 0x71, 0xFF]);
    assert!(["4E7", "é1", "0x10"].iter().all(|text| parse_hex_bytes(text).is_err()));
    assert_eq!(Area::holding(Location::main(Address::new(0xE0_0012))), Some((0, 0x12)));
    assert_eq!(Area::holding(Location::main(Address::new(0xC0_0000))), None);
}
