//! The files in `listings` are what each tool wrote for one program:
//!
//! ```text
//! Lives  equ $FFFF0010
//!        org $200
//! Start: bsr.s AddPoints     2 bytes
//! .spin: nop                 2 bytes
//!        bra.s .spin         2 bytes
//! AddPoints:
//!        move.w #7,Score     Score is the first word of RAM
//! ```

use crate::console::address::Address;
use crate::symbols::test_game::{TestGame, fixture};
use crate::symbols::{Format, Symbols};
use std::path::Path;

/// Each file, its format, and whether it can know where `Score` is.
pub(crate) const FILES: [(&str, Format, bool); 10] = [
    ("vasm-wide.lst", Format::VasmListing, true),
    ("vasm-old.lst", Format::VasmListing, true),
    ("vasm-1.8.lst", Format::VasmListing, true),
    ("vasm-wide-sections.lst", Format::VasmListing, false),
    ("vasm-old-sections.lst", Format::VasmListing, false),
    ("gas.lst", Format::GasListing, false),
    ("vlink.map", Format::VlinkMap, true),
    ("vlink-old.map", Format::VlinkMap, true),
    ("wla.sym", Format::WlaSymbols, true),
    ("wla-short.sym", Format::WlaSymbols, true),
];

pub(crate) fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture("listings").join(name)).unwrap().replace("\r\n", "\n")
}

fn parsed(text: &str, rom: &[u8]) -> Symbols {
    Symbols::parse(Path::new("game.lst"), text.as_bytes(), rom).unwrap()
}

fn names_at<const N: usize>(symbols: &Symbols, addresses: [u32; N]) -> [String; N] {
    addresses.map(|address| symbols.describe(Address::new(address)).unwrap_or_default())
}

fn rom_with_code_at(start: u32) -> Vec<u8> {
    let mut game = TestGame::blank();
    game.write_words(0, &[0x00FF, 0xFE00, 0, start as u16]);
    game.write_words(start, &[0x6104, 0x4E71, 0x60FC, 0x33FC, 7, 0xFF, 0, 0x4E75]);
    game.rom
}

#[test]
fn each_tools_file_names_code_and_variables_however_it_was_saved() {
    for (name, format, knows_ram) in FILES {
        let text = text_of(name);
        let changes = [("\n", "\n"), ("\n", "  \r\n"), ("\n", "\n\n "), (" ", "\u{A0}")];
        for saved in changes.map(|(from, to)| text.replace(from, to)) {
            let symbols = parsed(&saved, &rom_with_code_at(0x200));
            assert_eq!(symbols.format, Some(format), "{name}");
            assert_eq!(names_at(&symbols, [0x204, 0x206]), ["Start+0x4", "AddPoints"], "{name}");
            let score = symbols.constant("Score").map(|score| Address::new(score.value as u32));
            assert_eq!(score, knows_ram.then_some(Address::new(0xFF_0000)), "{name}");
            let warns = symbols.warnings.iter().all(|warning| warning.contains("`Score`"));
            assert!(warns && symbols.warnings.is_empty() == knows_ram, "{:?}", symbols.warnings);
            if name != "wla-short.sym" {
                assert_eq!(names_at(&symbols, [0xFF_0010]), ["Lives"], "{name}");
            }
        }
    }
}

#[test]
fn a_listing_is_its_own_source_and_needs_no_table_for_its_labels() {
    for (name, ..) in FILES.iter().filter(|file| file.0.ends_with(".lst")) {
        let text = text_of(name);
        let tables = ["Symbols by name:", "Symbols:", "DEFINED SYMBOLS"];
        let body = &text[..tables.iter().find_map(|heading| text.find(heading)).unwrap()];
        let symbols = parsed(body, &[]);
        let names: Vec<_> =
            symbols.functions().iter().map(|it| (&*it.name, it.start.get())).collect();
        assert_eq!(names, [("Start", 0x200), ("AddPoints", 0x206)], "{name}");
        let line = symbols.lines.at(Address::new(0x206)).unwrap().line;
        assert!(text.lines().nth(line as usize - 1).unwrap().contains("#7"), "{name}");
    }
}

#[test]
fn a_listing_whose_code_the_linker_moved_is_refused() {
    for name in ["gas.lst", "vasm-wide-sections.lst", "vasm-old-sections.lst"] {
        let outcome = Symbols::load(&fixture("listings").join(name), &rom_with_code_at(0x400));
        assert!(outcome.unwrap_err().to_string().contains("the linker's ELF or map"), "{name}");
    }
}

/// This map also has a file of C, compiled with `-ffunction-sections` and `-fdata-sections`. The
/// addresses and sizes are those that `nm -S` gives for the ELF.
#[test]
fn an_ld_map_names_globals_and_the_statics_that_have_sections() {
    let symbols = parsed(&text_of("ld.map"), &[]);
    assert_eq!(symbols.format, Some(Format::LdMap));
    assert_eq!(
        names_at(&symbols, [0x200, 0x212, 0x218, 0x23A, 0x246, 0x24A, 0]),
        ["Start", "helper+0x2", "add_points", "main", "title_of_the_game_which_is_long", "", ""]
    );
    let variables: Vec<_> = symbols
        .variables()
        .iter()
        .map(|it| (&*it.name, it.address.get() & 0xFFFF, it.size))
        .collect();
    let expected = [
        ("level", 0, 4),
        ("_start", 4, 0),
        ("hidden", 6, 2),
        ("score", 8, 2),
        ("common_one", 10, 0),
        ("_bend", 12, 0),
    ];
    assert_eq!(variables, expected);
    assert_eq!(symbols.constant("_sdata").unwrap().value, 4);
    assert_eq!(symbols.functions_named("unused").count(), 0);
}

#[test]
fn a_call_to_an_unlisted_static_does_not_make_an_ld_map_stale() {
    for (target, warnings) in [(0x206, 0), (0x21C, 1)] {
        let mut game = TestGame::blank();
        game.write_words(0x400, &[0x4EB9, 0, target].repeat(5));
        assert_eq!(parsed(&text_of("ld.map"), &game.rom).warnings.len(), warnings);
    }
}

#[test]
fn labels_in_far_banks_keep_their_addresses() {
    let flat = parsed("00000200 Start\n00480000 FarTable\n", &[]);
    assert_eq!(names_at(&flat, [0x200, 0x48_0002]), ["Start", "FarTable+0x2"]);
    assert_eq!(names_at(&parsed(&text_of("wla.sym"), &[]), [0x1_0004]), ["Far"]);
    let in_one_slot = parsed("[labels]\n00:0200 Start\n00:0300 End\n01:0204 Far\n", &[]);
    assert_eq!(names_at(&in_one_slot, [0x204]), ["Start+0x4"]);
}
