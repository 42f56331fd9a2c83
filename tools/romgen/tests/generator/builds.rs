//! What a build writes, and that it writes the same wherever it runs.

use crate::harness::{ROMGEN, Rom, in_repository, project, rows, scratch, text, try_build};
use std::fs;
use std::io::Write;
use std::process::Command;

const TEMPLATE: &str = include_str!("../../template/main.game");

/// GCC names its version in each ELF.
fn compiler_of(elf: &[u8]) -> String {
    text(elf).split('\0').find(|name| name.starts_with("GCC: ")).unwrap().to_owned()
}

/// A game of `roms`, built again. With the compiler that built the committed files, it must equal them.
pub fn rebuilt(name: &str) -> Rom {
    let committed = Rom::at(in_repository(&format!("roms/{name}")));
    let rom = Rom::build(&committed.folder, scratch(name), &[]);
    if compiler_of(&rom.read("rom.elf")) == compiler_of(&committed.read("rom.elf")) {
        for file in ["rom.bin", "rom.elf", "rom.profile.toml"] {
            assert!(
                rom.read(file) == committed.read(file),
                "roms/{name}/{file} is out of date; run tools/build-roms"
            );
        }
    } else {
        // `eprintln!` would be captured, and shown only if the test failed.
        let note = format!("skipped: the comparison with roms/{name}, which another GCC built\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    rom
}

#[test]
fn windows_1252_is_read_and_utf_16_without_its_mark_is_refused_by_name() {
    let western = project("windows-1252", b"game \"G\"\nscene first { place Pi\xE8ce at 0, 0 }");
    let wide: Vec<_> = TEMPLATE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let unmarked = project("unmarked", wide);
    for (folder, expected) in [(western, "Pièce"), (unmarked, "UTF-16 without a byte-order mark")]
    {
        let said = text(&try_build(&folder, &folder.join("out"), &[]).stderr);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_project_gives_the_same_files_wherever_and_however_it_is_saved() {
    let source = TEMPLATE.replace("COINS", "PIÈCES").replace("Hero", "Héros");
    let clean = Rom::of("clean", &source);
    let untidy = source
        .replace('\n', " \t\r\n")
        .replace("é", "e\u{301}")
        .replace("art/", "art\\")
        .replace("    ", "\u{A0} ");
    let wide: Vec<_> =
        format!("\u{FEFF}{untidy}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = project("with spaces é", wide);
    let map = fs::read_to_string(folder.join("meadow.tmx")).unwrap();
    fs::write(folder.join("meadow.tmx"), format!("\u{FEFF}{}", map.replace('\n', "\r\n"))).unwrap();
    let saved = Rom::build(&folder, scratch("elsewhere"), &[]);
    for file in ["rom.bin", "rom.elf", "rom.profile.toml", "game.c", "assets.c"] {
        assert!(clean.read(file) == saved.read(file), "{file} differs");
        let contents = text(&clean.read(file));
        assert!(
            !contents.contains(env!("CARGO_TARGET_TMPDIR"))
                && !contents.contains(std::env::temp_dir().to_str().unwrap())
        );
    }
    assert!(
        ["ROM ", "RAM ", "VRAM "].iter().all(|kind| clean.said.contains(kind)),
        "{}",
        clean.said
    );
}

#[test]
fn twenty_actors_with_one_script_share_one_function() {
    let actor = |n| {
        format!(
            "actor Walker{n} {{ var sum = 0; on update {{ when timer == {n} {{ sum += {} }} }} }}\n",
            n * 100
        )
    };
    let actors: String = (1..=20).map(actor).collect();
    let placed: String = (1..=20).map(|n| format!("place Walker{n}\n")).collect();
    let rom = Rom::of("twenty", format!("game \"Twenty\"\n{actors}scene only {{\n{placed}}}"));
    assert!(rom.said.contains("20 scripts in 1 functions"), "{}", rom.said);
    assert_eq!(text(&rom.read("game.c")).matches("OBSERVED static void").count(), 1);
    assert_eq!(rom.eval(60, "count(actors, it.sum == ($index + 1) * 100)"), "20");
    let events: Vec<_> =
        rom.frames(0, 60).iter().map(|frame| rows(frame, "scope", &["event", "name"])).collect();
    assert!(
        rom.frames(60, 60)[0]["phases"].to_string().contains("Walker20 on update (main.game:21)")
    );
    assert!(events.iter().any(|event| event == "main.game:21 Walker20"), "{events:?}");
}

#[test]
fn names_and_text_stay_text() {
    let source = r#"game "*/ \"é\\ ??/ %s"
var int = 1
var été = 2
var ete = 3
var update = 4
var actors = 5
var linux = 6
var list_1 = 7
var 名前 = 8
var total = 0
actor Box { var handle = 9; var NULL = 10; var order; var scripts }
actor Contact { on message pause {}; on message music {} }
scene switch {
    hud 2
    place Box named "*/ \"a\\\" é" key "??/"
    on start {
        total = int + été + ete + update + actors + linux + list_1 + 名前 + find("??/").handle + Box.NULL
        text "*/\"\\é{{%d}}??/" at 0, 0
    }
}"#;
    let folder = project("names", "");
    fs::write(folder.join("l'été %d.game"), source).unwrap();
    let rom = Rom::build(&folder, folder.join("out"), &[]);
    assert_eq!(rom.eval(40, "total"), "55");
    assert_eq!(rom.frames(40, 40)[0]["tables"]["actors"][0]["name"], r#"*/ "a\" é"#);
    // Twelve characters, of which the `/` and the `?` come twice.
    let cells: Vec<_> = (0..13)
        .map(|column| rom.eval(40, &format!("((u16*)&$vram[0xD000])[{column}] & 0x7FF")))
        .collect();
    assert!(
        cells[..12].iter().all(|tile| tile != "0") && cells[12] == "0" && cells[1] == cells[11],
        "{cells:?}"
    );
    assert_eq!(cells.iter().collect::<std::collections::BTreeSet<_>>().len(), 11);
}

#[test]
fn the_new_project_plays_and_why_names_the_events_line() {
    let rom = Rom::of("new", TEMPLATE).pressing("right@60+40");
    assert_eq!(rom.eval(120, "score"), "1");
    let why: serde_json::Value =
        serde_json::from_str(&rom.megascope("why", &["--frame", "120", "score", "--json"]))
            .unwrap();
    let line = TEMPLATE.lines().position(|line| line.contains("score += 1")).unwrap() + 1;
    assert!(why["file"].as_str().unwrap().ends_with("main.game") && why["line"] == line, "{why}");
}

#[test]
fn run_builds_and_starts_megascope() {
    let folder = scratch("run");
    assert!(
        Command::new(ROMGEN)
            .args(["new", "game"])
            .current_dir(&folder)
            .output()
            .unwrap()
            .status
            .success()
    );
    let again = Command::new(ROMGEN).args(["new", "game"]).current_dir(&folder).output().unwrap();
    assert!(again.status.code() == Some(2) && text(&again.stderr).contains("not empty"));
    let arguments =
        ["run", "game", "--", "--headless", "--frames", "60", "--screenshot", "shot.png"];
    let output = Command::new(ROMGEN).args(arguments).current_dir(&folder).output().unwrap();
    assert!(
        output.status.success() && folder.join("shot.png").is_file(),
        "{}",
        text(&output.stderr)
    );
}

#[test]
fn without_a_compiler_it_says_what_to_install() {
    let folder = project("no-compiler", TEMPLATE);
    let output = Command::new(ROMGEN)
        .arg("build")
        .arg(&folder)
        .env("PATH", &folder)
        .env_remove("ROMGEN_CC")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2)
            && text(&output.stderr).contains("install gcc-m68k-linux-gnu")
    );
}

#[test]
fn a_wait_takes_ram_only_for_the_scopes_read_after_it() {
    let source = |after: &str| {
        format!(
            "game \"G\" {{ max actors 128; max threads 100 }}; actor A; actor B; scene s {{ on update {{
            when A.x == 0 and A.y == 0 and B.x == 0 and B.y == 0 and A overlaps B {{ wait 1; {after} }} }} }}"
        )
    };
    let rom = Rom::of("kept", source("destroy A"));
    assert!(text(&rom.read("project.h")).contains("KEPT_WORDS 129\n"));
    let folder = project("kept-too-much", source("destroy A; destroy B"));
    let said = text(&try_build(&folder, &folder.join("out"), &[]).stderr);
    let parts = ["RAM overflow", "go to threads", "`max threads`", "main.game:2:"];
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");
}

#[test]
fn a_build_replaces_and_deletes_only_its_own_files() {
    let folder = project("own-files", "game \"G\"; scene s { on start { wait 1 } }");
    let unrelated = ["engine/modules/tweens.c", "game.c.new"].map(|name| folder.join(name));
    fs::create_dir_all(folder.join("engine/modules")).unwrap();
    for path in unrelated.iter().chain([&folder.join("rom.bin")]) {
        fs::write(path, "mine").unwrap();
    }
    let refused = try_build(&folder, &folder, &[]);
    assert!(
        refused.status.code() == Some(2) && text(&refused.stderr).contains("rom.bin: the build")
    );
    assert!(
        fs::read(folder.join("rom.bin")).unwrap() == b"mine" && !folder.join("game.c").exists()
    );

    fs::remove_file(folder.join("rom.bin")).unwrap();
    Rom::build(&folder, folder.clone(), &[]);
    fs::write(folder.join("main.game"), "game \"G\"; scene s").unwrap();
    Rom::build(&folder, folder.clone(), &[]);
    assert!(!folder.join("engine/modules/threads.c").exists());
    assert!(unrelated.iter().all(|path| fs::read(path).unwrap() == b"mine"));
}

#[test]
fn a_value_links_all_that_it_needs() {
    for value in ["has_save", "in_dialogue", "music_playing", "paused"] {
        let source =
            format!("game \"G\" {{ }}; var seen = 5; scene s {{ on start {{ seen = {value} }} }}");
        assert_eq!(Rom::of("linked", source).eval(20, "seen"), "0", "{value}");
    }
}
