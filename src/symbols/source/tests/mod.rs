mod random_layouts;

use super::layout::{BitFieldRule, Demand, Layout};
use super::project_folder;
use super::test_project::TestProject;
use crate::symbols::expression::{Scalars, Scope};
use crate::symbols::test_game::TestGame;
use std::time::{Duration, SystemTime};

const HEADER: &str = "#ifndef GAME_H\n#define GAME_H\n#include <genesis.h>
#define MOST \\\n  (1 + 2) // The enemies.\n#define STATE_PLAY 2
typedef enum { CRAB = 3, GULL } Kind;
typedef struct { Vect2D_f32 pos; bool active; } Body;
typedef struct Enemy { Body; Kind kind; Sprite *sprite; struct Enemy *friend; } Enemy;
extern Enemy enemies[MOST];\n#endif\n";

const MAIN: &str = "#include \"game.h\"
Enemy enemies[MOST] = {{{{FIX32(96.5), FIX32(-2)}, TRUE}, GULL, 0, &enemies[1]}, {.kind = CRAB}};
Enemy *chosen = &enemies[0];
fix32 speed = FIX32(-1.5);
s16 drift = -2, level = 7;
Kind wanted = GULL;
u8 steps[] = {1, 2, 3}, none[] = {}, unsaid[];
static const s16 FLOOR = 200;
int main(void) { static u16 turns = 5; return turns++ + FLOOR; }\n";

fn sample() -> TestProject {
    TestProject::new(&[("inc/game.h", HEADER), ("src/main.c", MAIN)]).build("-O1 src/main.c")
}

fn typed(game: &TestGame) -> Scope {
    let mut scope = game.scope();
    scope.scalars = Scalars::Typed;
    scope
}

const VALUES: &str = "
    enemies[0].pos.x => 96.5
    chosen->friend->kind => CRAB
    count(enemies, active) => 1
    sizeof(Enemy) * MOST => 66
    speed => -1.5
    wanted => GULL
    steps => {1, 2, 3}
    main::turns + FLOOR + STATE_PLAY => 207";

#[test]
fn the_source_types_an_elf_and_a_list_of_names_alike() {
    let project = sample();
    assert_eq!(project_folder(&project.path("out/rom.bin")), Some(project.path("")));
    for file in ["out/rom.out", "out/symbol.txt"] {
        let game = project.open_with(file, None);
        assert_eq!(game.symbols.warnings, [""; 0]);
        game.expect(&typed(&game), VALUES);
    }
}

#[test]
fn source_as_windows_keeps_it_reads_the_same() {
    let project = sample();
    let main = MAIN
        .replace("\"game.h\"", "\"..\\INC\\Game.H\" /* d\u{E9}j\u{E0} */")
        .replace('\n', " \r\n");
    project.write("src/main.c", main.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let header = format!("\u{FEFF}{}", HEADER.replace('\n', " \r\n"));
    project
        .write("inc/game.h", header.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let game = project.open();
    game.expect(&typed(&game), VALUES);
}

#[test]
fn a_scalar_that_could_be_read_without_source_keeps_its_value_with_one_warning() {
    let game = sample().open();
    let scope = game.scope();
    game.expect(
        &scope,
        "speed => 4294965760
         drift => 65534
         level => 7
         (s16)drift + (s16)speed => -3
         chosen->pos.x + level => 103.5
         wanted == \"GULL\" => 1
         ((s32*)enemies)[1] => -2048",
    );
    let warnings = scope.take_raw_warnings(&game);
    assert!(
        matches!(&warnings[..], [one, other] if one.contains("`speed`") && one.contains("fix32") && other.contains("`drift`")),
        "{warnings:?}"
    );
    assert_eq!(scope.take_raw_warnings(&game), [""; 0]);
}

#[test]
fn an_array_without_a_type_casts_to_a_pointer_to_its_start() {
    let game = TestGame::load(sample().path("out/rom.out").to_str().unwrap());
    game.expect(&game.scope(), "((s32*)enemies)[1] => -2048\n ((s32*)chosen)[1] => -2048");
}

#[test]
fn stale_source_gives_a_warning_and_no_type_even_through_a_pointer() {
    let project = sample();
    project.write("inc/game.h", HEADER.replace("Body; Kind", "u16 added; Body; Kind"));
    for file in ["out/rom.out", "out/symbol.txt"] {
        let game = project.open_with(file, None);
        let [warning] = &game.symbols.warnings[..] else { panic!("{:?}", game.symbols.warnings) };
        assert!(
            warning.contains("main.c") && warning.contains("`enemies` has 72 bytes here and 66"),
            "{warning}"
        );
        let scope = typed(&game);
        assert!(
            scope.compile("enemies[0].kind").is_err() && scope.compile("chosen->kind").is_err()
        );
        game.expect(&scope, "speed => -1.5");
    }
}

#[test]
fn a_struct_saved_after_the_build_is_warned_of() {
    let project = sample();
    let header = std::fs::File::options().write(true).open(project.path("inc/game.h")).unwrap();
    header.set_modified(SystemTime::now() + Duration::from_secs(600)).unwrap();
    let warnings = &project.open().symbols.warnings;
    assert!(
        matches!(&warnings[..], [one] if one.contains("game.h: this file is newer")),
        "{warnings:?}"
    );
}

#[test]
fn sgdks_bool_has_the_size_that_the_build_shows() {
    let source = "#include <genesis.h>\nstruct { bool on; s16 x; } lamp = {1, 5}; bool flag = 1; int main() {}";
    for flags in ["", "-DWIDE_BOOL"] {
        let game = TestProject::new(&[("main.c", source)]).build(&format!("{flags} main.c")).open();
        game.expect(&typed(&game), "lamp => {on = 1, x = 5}\n flag => 1");
    }
}

#[test]
fn the_librarys_other_types_come_from_its_own_headers() {
    let source = "#include <genesis.h>\nPalette colours = {{1, 2, 3}}; int main() {}";
    let project = TestProject::new(&[("main.c", source)]).build("main.c");
    assert!(project.open().symbols.warnings[0].contains("no type is given to `colours`"));
    let game = project.open_with("out/rom.out", Some("../sdk"));
    game.expect(&typed(&game), "colours.version[2] => 3");
}

#[test]
fn a_declaration_with_a_macro_from_the_makefile_is_warned_of() {
    let source = "PLACED short speeds[3] = {1}, lives = 2; level = -3; int main() {}";
    let game = TestProject::new(&[("main.c", source)]).build("-DPLACED= main.c").open();
    assert!(
        game.symbols.warnings[0].contains("no type is given to `speeds`, `lives`,"),
        "{:?}",
        game.symbols.warnings
    );
    game.expect(&typed(&game), "level => -3");
}

#[test]
fn statics_of_one_name_are_told_apart() {
    let file = |name: &str, members: &str| {
        format!("#include <genesis.h>\nstatic u16 before_{name} = 1; static struct {{ {members} }} thing = {{1, 2}}; static u16 after_{name} = 1;
            void *{name}(int which) {{ return which ? &thing : which > 5 ? (void*)&before_{name} : &after_{name}; }}")
    };
    let one = file("one", "s16 x, y;");
    let other = file("other", "s16 y, x;") + "int main() {}";
    let project = TestProject::new(&[("one.c", &one), ("other.c", &other)]).build("one.c other.c");
    let game = project.open_with("out/symbol.txt", None);
    game.expect(&typed(&game), "one.c::thing.x => 1\n other.c::thing.x => 2");

    let mut bare = project.open();
    bare.symbols =
        crate::symbols::Symbols::load(&project.path("out/symbol.txt"), &[]).unwrap().into();
    let message = bare.scope().compile("thing").unwrap_err().message;
    assert!(message.contains("`thing::1` at 0xFF0002 or `thing::2` at 0xFF000A"), "{message}");
    bare.expect(&bare.scope(), "(u32)&thing::2 & 0xFFFF => 10");
}

#[test]
fn source_past_a_limit_is_refused_and_the_symbols_stay() {
    let doubling: String = (1..40).map(|it| format!("#define M{it} M{0} M{0}\n", it - 1)).collect();
    let endless = format!("#define M0 {}\n{doubling}M39", "x ".repeat(4000));
    let project = sample();
    project.write("src/endless.c", endless);
    let refused = |cause: &str| {
        let game = project.open();
        assert!(
            game.symbols.source.is_none() && game.symbols.warnings[0].contains(cause),
            "{:?}",
            game.symbols.warnings
        );
        game.expect(&game.scope(), "level => 7");
    };
    refused("grow without end");
    std::fs::File::create(project.path("src/huge.c")).unwrap().set_len(33 << 20).unwrap();
    refused("more than 32 MiB");
}

#[test]
fn what_is_not_c_leaves_the_rest_readable() {
    let project = sample();
    let nested = format!("{}int x;{} deep;", "struct {".repeat(3000), "} a;".repeat(3000));
    let loops = "typedef B A; typedef A B; struct S { struct S s; } level2; enum { P = Q, Q = P };\n#include \"loops.c\"\n#define";
    for (name, text) in [
        ("nested", &*nested),
        ("loops", loops),
        ("cut", "int f() { if ( \"x /* ["),
        ("odd", "} ) ] = ; #\n#if\n#else\n#else\n__attribute__"),
    ] {
        project.write(&format!("src/{name}.c"), text);
    }
    let game = project.open();
    game.expect(&typed(&game), VALUES);
}

/// The expected places are those of x86 GCC, which has the same rule, with `int` aligned to a word.
#[test]
fn sgdks_compiler_keeps_a_bit_field_within_its_type() {
    let byte = 1;
    let word = 2;
    let long = 4;
    for (members, size, first_bits) in [
        (&[(byte, Some(7)), (byte, Some(7)), (byte, Some(2))][..], 3, &[0, 8, 16][..]),
        (&[(byte, None), (word, Some(9))], 4, &[0, 16]),
        (&[(word, Some(3))], 2, &[0]),
        (&[(byte, None), (long, Some(24))], 4, &[0, 8]),
        (&[(byte, None), (long, Some(25))], 6, &[0, 16]),
        (&[(byte, Some(3)), (byte, Some(0)), (byte, None)], 2, &[0, 8, 8]),
    ] {
        let mut layout = Layout::new(BitFieldRule::ByType, false, 0);
        let place = |&(size, bit_width): &(u32, _)| {
            let alignment = size.min(2);
            let is_named = bit_width != Some(0);
            layout.place(Demand {
                size,
                alignment,
                asked_alignment: None,
                is_packed: false,
                bit_width,
                is_named,
            })
        };
        assert_eq!(members.iter().map(place).collect::<Vec<_>>(), first_bits);
        assert_eq!(layout.size(), size);
    }
}
