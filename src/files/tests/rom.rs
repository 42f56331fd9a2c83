use crate::console::cartridge::tests::Image;
use crate::files::{load_rom, load_rom_from_bytes};
use std::fs::File;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const MIB: usize = 1 << 20;

fn game() -> Image {
    let mut random = fastrand::Rng::with_seed(3);
    let body: Vec<u8> = (0x200..0xC000).map(|_| random.u8(..)).collect();
    Image::new(0xC000).with(0x200, &body)
}

fn swapped(image: &[u8]) -> Vec<u8> {
    image.chunks(2).flat_map(|word| [word[1], word[0]]).collect()
}

fn smd(image: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 512];
    for block in image.chunks(0x4000) {
        file.extend(block.iter().skip(1).step_by(2).chain(block.iter().step_by(2)));
    }
    file
}

/// The image's last 16 bytes are data: they run in RAM, and load after the rest.
fn elf(image: &[u8]) -> Vec<u8> {
    let text = image.len() as u32 - 16;
    let header =
        [0x7F45_4C46, 0x0102_0100, 0, 0, 0x2_0004, 1, 0x200, 52, 0, 0, 0x34_0020, 2 << 16, 0];
    let segments =
        [[1, 116, 0, 0, text, text, 5, 2], [1, 116 + text, 0xE0FF_0000, text, 16, 99, 6, 2]];
    let longs = header.iter().chain(segments.as_flattened());
    longs.flat_map(|long: &u32| long.to_be_bytes()).chain(image.iter().copied()).collect()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn every_form(image: &[u8]) -> [Vec<u8>; 6] {
    let headed = [&[0; 512], image].concat();
    [image.to_vec(), swapped(image), smd(image), smd(image).split_off(512), headed, elf(image)]
}

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let message = load_rom_from_bytes("game.bin", file).unwrap_err().to_string();
    assert!(message.starts_with("game.bin: ") && message.contains(cause), "{message}");
    assert!(message.contains("; ") && !message.contains('\n'), "{message}");
}

#[test]
fn every_form_gives_the_same_rom_with_or_without_sega_and_zip() {
    // Read with its bytes swapped, this entry point is in the ROM too.
    let ambiguous = game().with(0x100, b"    ").with(0, &[0, 0, 2, 6].repeat(64));
    let ambiguous = ambiguous.with(0, &[0; 4]).with(0x206, &[0x46, 0xFC]);
    for Image(image) in
        [game(), game().with(0x100, b" SEGA"), game().with(0x100, &[0; 4]), ambiguous]
    {
        for (form, file) in every_form(&image).iter().enumerate() {
            let zip = zipped(&[
                ("README.md", &b"Have fun!\r\n".repeat(99)),
                ("__MACOSX/jeux/._Mon été.txt", &image),
                ("jeux/Mon été.txt", file),
                ("jeux/game.srm", &[0xFF; 0x2000]),
                ("empty", b""),
            ]);
            for (bytes, entry) in [(file, None), (&zip, Some("jeux/Mon été.txt"))] {
                let loaded = load_rom_from_bytes("game", bytes).unwrap();
                assert!(loaded.rom.bytes() == image, "form {form} read as {}", loaded.format);
                assert_eq!(loaded.zip_entry.as_deref(), entry);
                assert!(loaded.elf.as_ref() == file.starts_with(b"\x7FELF").then_some(file));
            }
        }
    }
}

#[test]
fn code_tells_the_byte_order_when_the_vectors_do_not() {
    let vectors = Image(vec![0; 0x400]).with(4, &[0, 0, 2, 2].repeat(63));
    let Image(image) = vectors.with(0x202, &[0x70, 0x00, 0x4E, 0x75]);
    for file in [image.clone(), swapped(&image)] {
        assert!(load_rom_from_bytes("game", &file).unwrap().rom.bytes() == image);
    }
}

#[test]
fn any_length_from_the_header_to_the_limit_loads() {
    for length in [512, 596, 12_987, 32 * MIB] {
        let loaded = load_rom_from_bytes("game", &Image::new(length).0).unwrap();
        assert_eq!(loaded.rom.header().size, length);
    }
}

#[test]
fn a_program_may_be_shorter_than_a_header() {
    let image = [0, 0xFF, 0xFE, 0, 0, 0, 0, 8, 0x60, 0xFE];
    for file in [image.to_vec(), swapped(&image), zipped(&[("a", &image), ("b", &[0; 10])])] {
        assert_eq!(load_rom_from_bytes("game", &file).unwrap().rom.bytes(), image);
    }
    assert_refused(&image[..8], "8 bytes");
    assert_refused(&[0; 300], "300 bytes");
}

#[test]
fn what_is_not_a_rom_is_named() {
    let utf16: Vec<u8> =
        "\u{FEFF}hi".repeat(300).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let blank = || Image(vec![0; 0x8000]);
    assert_refused(b"", "empty");
    assert_refused(&game().0[..511], "511 bytes");
    assert_refused(b"hello\n", "text file");
    assert_refused(&b"SEGA".repeat(999), "text file");
    assert_refused(&utf16, "text file");
    assert_refused(&blank().0, "not a Mega Drive ROM");
    assert_refused(&game().0[0x1000..], "not a Mega Drive ROM");
    assert_refused(&game().with(0, b"SEGADISCSYSTEM  ").0, "Sega CD");
    assert_refused(&blank().with(16, b"SEGADISCSYSTEM  ").0, "Sega CD");
    assert_refused(&blank().with(0x7FF0, b"TMR SEGA").0, "Master System");
    assert_refused(&game().with(0x3C0, b"MARS CHECK MODE").0, "32X");
    every_form(&game().with(0x100, b"SEGA 32X").0).iter().for_each(|it| assert_refused(it, "32X"));
    assert_refused(&game().with(0x180, b"GM MK-1229 -00").0, "Virtua Racing needs the SVP");
    assert_refused(&zipped(&[("a", &game().with(0x1C8, b"SV").0)]), "SVP");
    assert_refused(&game().with(0x100, b"SEGA PICO      ").0, "Sega Pico");
    assert_refused(b"7z\xBC\xAF\x27\x1C", "7z");
    assert_refused(&elf(&game().0)[..0x1000], "cut short");
    assert_refused(&elf(&blank().0), "holds no ROM");
    assert_refused(&Image(elf(&game().0)).with(18, &[0x3E, 0]).0, "another processor");
    assert_refused(&Image(elf(&game().0)).with(96, &[0x10, 0, 0, 0]).0, "32 MiB");
}

#[test]
fn what_is_wrong_with_a_zip_is_named() {
    let Image(image) = game();
    let zip = zipped(&[("a.gen", &image)]);
    assert_refused(&zip[..zip.len() / 2], "cut short");
    assert_refused(&Image(zip).with(0xB000, b"scratch").0, "damaged");
    assert_refused(&zipped(&[]), "no Mega Drive ROM");
    assert_refused(&zipped(&[("rom.bin", b"text")]), "no Mega Drive ROM");
    assert_refused(&zipped(&[("a.gen", &image), ("b.smd", &smd(&image))]), "a.gen, b.smd");
    assert_refused(&zipped(&[("a", &game().with(0x100, b"SEGA 32X").0)]), "a: this is a 32X");
}

#[test]
fn a_zip_is_not_unpacked_past_the_limit_whatever_it_claims() {
    let bomb = zipped(&[("a", &Image::new(32 * MIB + 1).0)]);
    assert_refused(&bomb, "32 MiB");
    let listing = bomb.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    let claim = 0x1_0000_u32.to_le_bytes();
    assert_refused(&Image(bomb).with(22, &claim).with(listing + 24, &claim).0, "damaged");
}

#[test]
fn files_are_refused_by_their_length_and_kind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grand été.bin");
    let refusal = |path| load_rom(path).unwrap_err().to_string();
    assert!(refusal(&path).contains("grand été.bin: no such file"));
    assert!(refusal(folder.path()).contains("folder"));
    for (start, limit) in [(game().0, 32), (elf(&game().0), 256)] {
        let mut file = File::create(&path).unwrap();
        file.write_all(&start).unwrap();
        assert!(load_rom(&path).unwrap().rom.bytes() == game().0);
        file.set_len((limit << 20) + 1).unwrap();
        assert!(refusal(&path).contains(&format!("{limit} MiB")));
    }
}

#[test]
fn damaged_files_load_or_are_refused_in_one_line() {
    let forms = every_form(&game().0[..0x4000]);
    let zips = forms.each_ref().map(|file| zipped(&[("a", file), ("b", b"text")]));
    let mut random = fastrand::Rng::with_seed(4);
    let mut loads = 0;
    for file in forms.iter().chain(&zips).cycle().take(3000) {
        let mut file = file.clone();
        for _ in 0..random.usize(1..20) {
            // Headers are at the start, and a zip's list of files at the end.
            let at = [random.usize(..0x200), file.len() - random.usize(1..130)][random.usize(..2)];
            file[at] = [0, 0xFF, random.u8(..)][random.usize(..3)];
        }
        if random.u8(..8) == 0 {
            file.truncate(random.usize(..file.len()));
        }
        match load_rom_from_bytes("game.bin", &file) {
            Ok(loaded) => {
                assert!((8..=32 * MIB).contains(&loaded.rom.bytes().len()));
                loads += 1;
            }
            Err(_) => assert_refused(&file, ""),
        }
    }
    assert!((500..2500).contains(&loads), "{loads} loads: the damage is too light or too heavy");
}
