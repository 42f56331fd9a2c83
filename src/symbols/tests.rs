use super::files::newest_build;
use super::names::{Rewrite, plain};
use super::test_game::{TestGame, WITH_DWARF, fixture};
use super::{Format, Symbols, formats};
use crate::console::address::Address;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

fn parsed(bytes: impl AsRef<[u8]>) -> Symbols {
    Symbols::parse(Path::new("game.lst"), bytes.as_ref(), &[]).unwrap()
}

fn name_at(symbols: &Symbols, address: u32) -> String {
    symbols.describe(Address::new(address)).unwrap_or_default()
}

#[test]
fn every_dwarf_gives_lines_and_nested_inlined_calls() {
    for name in WITH_DWARF.into_iter().chain(["optimised.elf"]) {
        let symbols = TestGame::load(name).symbols;
        assert_eq!(
            (symbols.format, &symbols.warnings[..]),
            (Some(Format::ElfWithDwarf), &[][..]),
            "{name}"
        );
        let (line, addresses) =
            symbols.lines.addresses_of(r"C:\elsewhere\game\game.c", 49).unwrap();
        assert_eq!(
            (line, &*symbols.function_at(addresses[0]).unwrap().name),
            (49, "hurt"),
            "{name}"
        );
        let source = symbols.lines.at(addresses[0]).unwrap();
        assert_eq!(symbols.lines.file(source.file).path, "/project/game/game.c", "{name}");
        // Strict DWARF 2 has no ranges, and so no inlined calls.
        if name != "dwarf2.elf" {
            let chain = |span: &(Address, _)| {
                symbols.inlines.chain_at(span.0).map(|call| &*call.name).collect::<Vec<_>>()
            };
            let chains: Vec<_> = symbols.inlines.spans().iter().map(chain).collect();
            assert!(
                chains.contains(&vec!["wound", "fight"]) && chains.contains(&vec!["fight"]),
                "{name}: {chains:?}"
            );
            assert_eq!(chains.last(), Some(&vec![]));
        }
        assert_eq!(symbols.function_starts().count(), 3);
    }
}

#[test]
fn suffixes_go_and_mangling_is_undone() {
    for (linked, name, rewrite) in [
        ("free.lto_priv.63", "free", Rewrite::None),
        ("last.0", "last", Rewrite::None),
        ("add.constprop.36", "add", Rewrite::Arguments),
        ("wait.constprop.0.isra.0", "wait", Rewrite::Signature),
        ("_ZN5world4Hero4walkEs.part.1", "world::Hero::walk", Rewrite::Fragment),
        ("Main.loop", "Main.loop", Rewrite::None),
    ] {
        assert_eq!(plain(linked), (name.into(), rewrite));
    }
}

const NM: &str = "00000000 A __DYNAMIC\n00000200 T main\tC:\\My Game\\héros.c:12\n00000240 t step.isra.0\n00000250 t L3\n\
    e0ff0010 b lives.lto_priv.2\ne0ff0012 B _bend\n";

#[test]
fn a_listing_in_utf_16_without_its_mark_is_refused_by_name() {
    let wide: Vec<u8> = NM.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let error = Symbols::parse(Path::new("game.lst"), &wide, &[]).err().unwrap();
    assert!(error.to_string().contains("UTF-16 without a byte-order mark"), "{error}");
}

#[test]
fn nm_listings_are_read_however_they_were_saved() {
    let wide: Vec<u8> = format!("\u{FEFF}{}", NM.replace('\n', "  \r\n "))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for symbols in [parsed(NM), parsed(wide)] {
        assert_eq!(
            [0x204, 0x252, 0xE0_0011].map(|at| name_at(&symbols, at)),
            ["main+0x4", "step+0x12", "lives+0x1"]
        );
        let source = symbols.lines.at(Address::new(0x200)).unwrap();
        assert_eq!(
            (&*symbols.lines.file(source.file).name, source.line),
            ("C:/My Game/héros.c", 12)
        );
        assert!(symbols.warnings.is_empty());
    }
}

const ASM68K_SYMBOLS: &[u8] =
    b"MND\x01\0\0\0\0\x00\x02\0\0\x02\x05start\x10\0\xFF\xFF\x01\x05lives\x02\x02\0\0\x06\x02@x\
    \x00\x02\0\0\x88\x03\0\0\0\x05a.asm\x02\x02\0\0\x82\x04";

const ASM68K_LISTING: &str = "\
00000000 =FFFF0010                  Lives:\tequ $FFFF0010
00000000                            Pause:\tmacro
00000000                            Inside:\tnop
00000000                            \tendm
00000200                            Start:
00000200 4E71                       \tnop
00000202 60FE                       @spin:\tbra.s @spin
";

const AS_BODY: &str = " AS V1.42 Beta [Bld 212] - Source File a.asm - Page 1

(1)    1/       0 : =$FFFFFFFFFFFF0010  Lives = $FFFF0010
       2/     200 :                     Start:
       3/     200 : 4E71                \tnop
       4/     202 : 60FE                .spin:\tbra.s .spin
";

const AS_TABLE: &str = "  Symbol Table (* = unused):\n\n*ARCHITECTURE : \"x86\" - |\n LIVES :  FFFFFFFFFFFF0010 - | *START :  200 C |\n";
const AS_MAP: &str = "Segment CODE\nFile a.asm\n    3:00000200     4:00000202\n\n\
    Symbols in Segment NOTHING\nLives Int FFFF0010 -1 1 0\n\nSymbols in Segment CODE\nStart Int 200 -1 1 0\n";

const ASMX_LISTING: &str = "\
       = FFFF0010       Lives equ 0xFFFF0010
000200                  Start:
000200 4E71                 nop
000202 60FE                 bra.s *

00000 Total Error(s)

LIVES              FFFF0010 E  START              00000200
";

#[test]
fn assemblers_files_give_labels_variables_and_lines() {
    let as_listing = format!("{AS_BODY}{AS_TABLE}");
    for (bytes, format, line) in [
        (ASM68K_SYMBOLS, Format::Asm68kSymbols, Some(7)),
        (ASM68K_LISTING.as_bytes(), Format::Asm68kListing, Some(7)),
        (AS_BODY.as_bytes(), Format::AsListing, Some(6)),
        (as_listing.as_bytes(), Format::AsListing, Some(6)),
        (AS_MAP.as_bytes(), Format::AsMap, Some(4)),
        (ASMX_LISTING.as_bytes(), Format::AsmxListing, Some(4)),
        (b"Start equ $200\nLives = 0xFFFF0010 ; left\n", Format::Equates, None),
    ] {
        let mut game = TestGame { symbols: Arc::new(parsed(bytes)), ..TestGame::blank() };
        let symbols = game.symbols.clone();
        assert_eq!(symbols.format, Some(format));
        assert_eq!(
            [0x202, 0xFF_0010].map(|at| name_at(&symbols, at).to_lowercase()),
            ["start+0x2", "lives"],
            "{format}"
        );
        assert_eq!(
            symbols.lines.at(Address::new(0x202)).map(|source| source.line),
            line,
            "{format}"
        );
        assert_eq!(symbols.functions().len(), 1, "{format}");
        game.write_words(0xFF_0010, &[3]);
        game.expect(&game.scope(), "*(u16*)Lives => 3\n Start => 512");
    }
}

/// Blocks 0 and 1, with `ab` at 0x200 and `b` at 0x10004. The codes are 0 for the end, 10 and 11.
const DEB2: [u16; 19] =
    [0xDEB2, 10, 0, 22, 0, 30, 0, 0x0100, 2, 0x0261, 3, 0x0262, 0xFFFF, 6, 0x200, 0, 0xB000, 6, 4];

#[test]
fn a_debug_rom_carries_its_own_symbols() {
    let mut game = TestGame::blank();
    game.write_words(0x800, &[&DEB2[..], &[0, 0xC000, 0xDEB2, 10]].concat());
    let symbols = Symbols::for_rom(Path::new("nowhere/game.bin"), &game.rom, None).unwrap();
    assert_eq!(
        (symbols.format, name_at(&symbols, 0x200), name_at(&symbols, 0x1_0004)),
        (Some(Format::Embedded), "ab".into(), "b".into())
    );
}

#[test]
fn symbols_of_another_build_get_a_warning() {
    let other = TestGame::load("optimised.elf").rom;
    assert!(
        Symbols::load(&fixture("dwarf4.elf"), &other).unwrap().warnings[0]
            .contains("another build")
    );
    for (target, warnings) in [(0x240, 0), (0x244, 1)] {
        let mut game = TestGame::blank();
        game.write_words(0x200, &[0x4EB9, 0, target].repeat(5));
        let text = format!("{NM}00000300 T last\n");
        assert_eq!(
            Symbols::parse(Path::new("symbol.txt"), text.as_bytes(), &game.rom)
                .unwrap()
                .warnings
                .len(),
            warnings
        );
    }
}

#[test]
fn the_newest_build_and_its_richest_symbols_are_found() {
    let project = tempfile::tempdir().unwrap();
    let rom = TestGame::load("dwarf4.elf").rom;
    assert!(newest_build(project.path()).unwrap_err().to_string().contains("build the project"));
    for (build, age) in [("out/debug", 1), ("out/release", 100)] {
        let folder = project.path().join(build);
        fs::create_dir_all(&folder).unwrap();
        fs::copy(fixture("dwarf4.elf"), folder.join("rom.out")).unwrap();
        fs::copy(fixture("symbol.txt"), folder.join("symbol.txt")).unwrap();
        fs::File::create(folder.join("rom.bin"))
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(age))
            .unwrap();
    }
    let path = newest_build(project.path()).unwrap();
    assert_eq!(path, project.path().join("out/debug").join("rom.bin"));
    assert_eq!(Symbols::for_rom(&path, &rom, None).unwrap().format, Some(Format::ElfWithDwarf));

    let copy = project.path().join("out").join("rom.bin");
    for (bytes, newest) in [("", &path), ("a later build", &copy)] {
        fs::write(&copy, bytes).unwrap();
        assert_eq!(newest_build(project.path()).unwrap(), *newest);
    }

    let elf = path.with_extension("out");
    fs::File::create(&elf).unwrap().set_len((256 << 20) + 1).unwrap();
    let symbols = Symbols::for_rom(&path, &rom, None).unwrap();
    assert!(
        symbols.format == Some(Format::Nm) && symbols.warnings[0].contains("256 MiB"),
        "{:?}",
        symbols.warnings
    );
    assert!(Symbols::for_rom(&path, &rom, Some(&elf)).is_err());
}

/// Writes each file of a project, and returns its folder.
pub(crate) fn project_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = project.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    project
}

/// One of the builds of a game that has a `src/joy.c`, as its library has: its ELF and its ROM.
pub(crate) fn namesakes_build(name: &str) -> (Vec<u8>, Vec<u8>) {
    let path = fixture("../namesakes").join(name);
    let loaded = crate::files::load_rom(&path).unwrap();
    (loaded.elf.unwrap(), loaded.rom.bytes().to_vec())
}

#[test]
fn a_copied_rom_gets_the_symbols_of_its_own_build_only() {
    let (elf, rom) = namesakes_build("debug.elf");
    let other_elf = fs::read(fixture("dwarf4.elf")).unwrap();
    let other_rom = [&rom[..], &[1]].concat();
    let names = b"00000200 T start\n";
    let found = |copy: &str, files: &[(&str, &[u8])]| {
        let project = project_with(&[files, &[(copy, &rom)]].concat());
        let symbols = Symbols::for_rom(&project.path().join(copy), &rom, None).unwrap();
        assert!(symbols.warnings.is_empty(), "{:?}", symbols.warnings);
        Some(symbols.path?.strip_prefix(project.path()).unwrap().to_owned())
    };
    let both: [(&str, &[u8]); 5] = [
        ("out/rom.out", &other_elf),
        ("out/debug/rom.bin", &other_rom),
        ("out/debug/rom.out", &other_elf),
        ("out/release/rom.bin", &rom),
        ("out/release/rom.out", &elf),
    ];
    for copy in ["out/rom.bin", "out/game.gen", "game.md"] {
        assert_eq!(found(copy, &both), Some("out/release/rom.out".into()));
        assert_eq!(found(copy, &both[4..]), Some("out/release/rom.out".into()));
        assert_eq!(found(copy, &both[1..3]), None);
    }
    let listed = ("out/release/symbol.txt", &names[..]);
    assert_eq!(found("out/rom.bin", &[both[3], listed]), Some(listed.0.into()));
    assert_eq!(found("out/rom.bin", &[("out/release/rom.bin", &other_rom), listed]), None);
}

#[test]
fn a_projects_rom_may_have_any_name() {
    let (elf, rom) = namesakes_build("debug.elf");
    let other = [&rom[..], &[1, 2]].concat();
    let opened = |files: &[(&str, &[u8])]| {
        let clutter: [(&str, &[u8]); 2] =
            [("README.md", b"A game"), ("out/rom_head.bin", &rom[0x100..0x200])];
        let project = project_with(&[files, &clutter].concat());
        let path = newest_build(project.path()).map_err(|error| error.to_string())?;
        Ok::<_, String>(path.strip_prefix(project.path()).unwrap().to_owned())
    };
    for name in ["game.gen", "out/My Game.MD", "out/release/game", "build/game.bin"] {
        assert_eq!(opened(&[(name, &rom), ("out/rom.out", &elf)]), Ok(name.into()));
    }
    assert_eq!(opened(&[("game.elf", &elf)]), Ok("game.elf".into()));
    assert_eq!(opened(&[("old.gen", &other), ("out/rom.bin", &rom)]), Ok("out/rom.bin".into()));
    let copied: [(&str, &[u8]); 3] = [("out/a.gen", &rom), ("out/a.elf", &elf), ("b.gen", &rom)];
    assert_eq!(opened(&copied), Ok("out/a.gen".into()));
    let refusal = opened(&[("a.gen", &rom), ("b.md", &other)]).unwrap_err();
    assert!(refusal.ends_with("several ROMs (a.gen, b.md); name one"), "{refusal}");
}

#[test]
fn a_librarys_variables_are_not_the_games_where_only_it_has_dwarf() {
    for (build, game_has_dwarf) in
        [("debug.elf", true), ("flat.elf", true), ("release.elf", false), ("inlined.elf", false)]
    {
        let symbols = parsed(namesakes_build(build).0);
        let in_library =
            ["player", "ports"].map(|name| symbols.variables_named(name)[0].in_library);
        assert_eq!(
            (symbols.game_has_dwarf(), in_library),
            (game_has_dwarf, [false, true]),
            "{build}"
        );
    }
    assert!(!TestGame::load("names.elf").symbols.game_has_dwarf() && !parsed(NM).game_has_dwarf());
}

#[test]
fn constants_without_storage_have_their_values() {
    let symbols = Arc::new(parsed(namesakes_build("debug.elf").0));
    let game = TestGame { symbols, ..TestGame::blank() };
    game.expect(
        &game.scope(),
        "GRAVITY => -3
        FULL => 200
        LEVEL => HARD
        PADS => 1
        SPEED => 1.5
        main::BONUS => 50
        main.c::LIMIT * 100 + joy.c::LIMIT => 1020",
    );
    assert!(game.symbols.constant("LIMIT").is_none());
}

#[test]
fn a_char_array_is_text_only_if_that_hides_no_numbers() {
    let mut game = TestGame::load("dwarf4.elf");
    let name = game.scope().compile("&actors[0].name[0]").unwrap().scalar(&game).unwrap();
    for (bytes, shown) in [
        (b"\0\x01\x02\x03\0\0\0\0", "{0, 1, 2, 3, 0, 0, 0, 0}"),
        (b"\x40\0\x02\0\0\0\0\0", "{64, 0, 2, 0, 0, 0, 0, 0}"),
        (b"\x0A\x0A\0\0\0\0\0\0", "{10, 10, 0, 0, 0, 0, 0, 0}"),
        (b"\xFF\xFF\0\0\0\0\0\0", "{-1, -1, 0, 0, 0, 0, 0, 0}"),
        (b"\0\0\0\0\0\0\0\0", ""),
        (b"7\0 lives", "7"),
        (b"Zo\xEB\0\x01\xFF\x02\0", "Zoë"),
    ] {
        game.write(name.integer() as u32, bytes);
        game.expect(&game.scope(), &format!("actors[0].name => {shown}"));
    }
}

#[test]
fn recorded_paths_lose_their_dots() {
    for (recorded, plain) in [
        ("/game/build/../src/./main.c", "/game/src/main.c"),
        ("C:/game//src/../inc/a.h", "C:/game/inc/a.h"),
        ("//server/game/main.c", "//server/game/main.c"),
        ("./../../lib/a.c", "../../lib/a.c"),
    ] {
        assert_eq!(super::code_map::without_dots(recorded), plain);
    }
}

/// Reads damaged files of every format, and passes on those that are accepted.
pub(crate) fn read_damaged_files(rom: &[u8], mut accepted: impl FnMut(Symbols)) {
    let mut random = fastrand::Rng::with_seed(1);
    let elves = ["dwarf2.elf", "dwarf5.elf", "optimised.elf", "classes.elf"]
        .map(|name| fs::read(fixture(name)).unwrap());
    let texts = [NM, ASM68K_LISTING, AS_BODY, AS_TABLE, AS_MAP, ASMX_LISTING]
        .map(|text| text.as_bytes().to_vec());
    let tools_files = formats::tests::FILES.iter().map(|file| file.0).chain(["ld.map"]);
    let listings = tools_files.map(|name| formats::tests::text_of(name).into_bytes());
    let texts: Vec<_> = texts.into_iter().chain(listings).collect();
    let table = DEB2.iter().chain(&[0, 0xC000]).flat_map(|word| word.to_be_bytes()).collect();
    for original in elves.iter().chain(&texts).chain(&[ASM68K_SYMBOLS.to_vec(), table]) {
        for _ in 0..if original.starts_with(b"\x7FELF") { 300 } else { 60 } {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..12) {
                bytes[random.usize(..original.len())] =
                    [0, 0xFF, random.u8(..), random.u8(..32)][random.usize(..4)];
            }
            if random.u8(..10) == 0 {
                bytes.truncate(random.usize(..original.len()));
            }
            if let Ok(symbols) = Symbols::parse(Path::new("damaged"), &bytes, rom) {
                accepted(symbols);
            }
        }
    }
}
