//! A game and its library that each have a `joy.c`, built under `/src` and `/sgdk`.

use crate::console::Model;
use crate::console::region::Region;
use crate::debug::Start;
use crate::engine::{Game, GameFiles};
use crate::inspector::Inspector;
use crate::inspector::breakpoints::{Breakpoint, Trigger};
use crate::inspector::m68k::StackFrame;
use crate::inspector::stepping::{Direction, Motion, Stepper};
use crate::symbols::tests::{namesakes_build, project_with};
use std::path::Path;
use tempfile::TempDir;

/// Each build, with the folder of the project that holds its source.
const BUILDS: [(&str, &str); 2] = [("debug.elf", "game/src"), ("flat.elf", "game")];

fn open(build: &str, source_folder: &str) -> (TempDir, Inspector) {
    let folder = project_with(&[
        ("game/out/rom.out", &namesakes_build(build).0),
        (&format!("{source_folder}/main.c"), b"main"),
        (&format!("{source_folder}/joy.c"), b"the game's"),
        ("kit/src/joy.c", b"the library's"),
    ]);
    let rom = Some(folder.path().join("kit/../game/out/rom.out"));
    let game = Game::open(&GameFiles { rom, ..GameFiles::default() }).unwrap();
    let inspector = Inspector::new(game, Start::new(Model::new(Region::Us)), None).unwrap();
    (folder, inspector)
}

/// The functions in which a breakpoint on line 6 of a file lands.
fn functions_at(inspector: &mut Inspector, path: impl AsRef<Path>) -> anyhow::Result<Vec<String>> {
    let trigger = Trigger::parse(&format!("{}:6", path.as_ref().display()), &inspector.stack())?;
    inspector.breakpoints.add(Breakpoint::new(trigger), &inspector.play)?;
    let addresses = &inspector.breakpoints.all().last().unwrap().addresses;
    let name_at = |&address| inspector.symbols().function_at(address).unwrap().name.to_string();
    Ok(addresses.iter().map(name_at).collect())
}

#[test]
fn a_breakpoint_lands_in_the_file_that_was_meant() {
    for (build, source_folder) in BUILDS {
        let (folder, mut inspector) = open(build, source_folder);
        for (path, function) in [
            ("joy.c".into(), "read_pads"),
            ("src/joy.c".into(), "read_pads"),
            (folder.path().join(source_folder).join("joy.c"), "read_pads"),
            ("sgdk/src/joy.c".into(), "poll_ports"),
            (folder.path().join("kit/src/joy.c"), "poll_ports"),
        ] {
            assert_eq!(
                functions_at(&mut inspector, &path).unwrap(),
                [function],
                "{build} {path:?}"
            );
        }
    }
}

#[test]
fn a_games_file_without_lines_gets_no_breakpoint_in_the_librarys() {
    let (folder, mut inspector) = open("release.elf", "game/src");
    for path in ["joy.c".into(), "src/joy.c".into(), folder.path().join("game/src/joy.c")] {
        let refusal = functions_at(&mut inspector, path).unwrap_err().to_string();
        assert!(refusal.contains("another file called joy.c"), "{refusal}");
    }
    assert_eq!(functions_at(&mut inspector, "sgdk/src/joy.c").unwrap(), ["poll_ports"]);
}

#[test]
fn a_stack_tells_the_two_files_apart() {
    let (_folder, mut inspector) = open("debug.elf", "game/src");
    functions_at(&mut inspector, "sgdk/src/joy.c").unwrap();
    let mut stepper = Stepper::new(&inspector, Motion::Continue, Direction::Forward);
    (0..10).find_map(|_| stepper.advance(&mut inspector)).unwrap();
    let file =
        |frame: &StackFrame| &*inspector.symbols().lines.file(frame.source.unwrap().file).name;
    let files: Vec<_> = inspector.stack().frames().iter().map(file).collect();
    assert_eq!(files, ["/sgdk/src/joy.c", "src/joy.c", "src/main.c"]);
}

#[test]
fn each_file_is_found_in_its_own_folder_or_not_at_all() {
    for (build, source_folder) in BUILDS.into_iter().chain([("release.elf", "game/src")]) {
        let (folder, inspector) = open(build, source_folder);
        let game = inspector.game();
        let sgdk = folder.path().join("kit");
        for (id, file) in game.symbols.lines.files().filter(|(_, it)| it.path.ends_with("joy.c")) {
            let found = [None, Some(sgdk.clone())].map(|sgdk| game.find_source_with(id, sgdk));
            let own = Some(folder.path().join(source_folder).join("joy.c"));
            let expected = match &*file.path {
                "/sgdk/src/joy.c" => [None, Some(sgdk.join("src/joy.c"))],
                _ => [own.clone(), own],
            };
            assert_eq!(found, expected, "{build} {}", file.path);
        }
    }
}
