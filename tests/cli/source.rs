//! A release build beside its source: Crab Beach, which has no DWARF and no profile.

use super::{Shell, project_file};
use serde_json::{Value, json};
use std::process::Command;

const PLAY: &str = "--frame 300 --press start@30 --press right@40+20";

/// With the project in the folder `beach`.
fn shell() -> Shell {
    let shell = Shell::new();
    let project = project_file("roms/crab-beach");
    for entry in walkdir::WalkDir::new(&project) {
        let entry = entry.unwrap();
        let copy = shell.path("beach").join(entry.path().strip_prefix(&project).unwrap());
        match entry.file_type().is_dir() {
            true => std::fs::create_dir(copy).unwrap(),
            false => drop(std::fs::copy(entry.path(), copy).unwrap()),
        }
    }
    shell
}

fn names(frame: &Value) -> Vec<&str> {
    frame["actors"]
        .as_array()
        .unwrap()
        .iter()
        .map(|actor| actor["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_release_build_shows_its_actors_in_a_named_scene() {
    let shell = shell();
    let frame = shell.json(&format!("inspect beach {PLAY}"));
    assert_eq!(frame["scene"], "STATE_PLAY");
    // An enemy comes every 64 ticks, and the third is a gull.
    assert_eq!(names(&frame)[0], "player");
    assert_eq!(
        names(&frame).iter().filter(|name| ["CRAB", "GULL"].contains(name)).collect::<Vec<_>>(),
        [&"CRAB", &"CRAB", &"GULL", &"CRAB", &"CRAB"]
    );
    assert_eq!((names(&frame).len(), frame["tables"]["enemies"].as_array().unwrap().len()), (9, 8));
    let player = &frame["actors"][0];
    let address: u64 = shell.run("inspect beach --frame 0 --eval &player").trim().parse().unwrap();
    // It starts at 40, and walks 1.25 pixels in each of 20 frames.
    let expected = json!({"table": "player", "index": 0, "name": "player", "player": true, "x": 65.0, "y": 120.0,
        "x_address": address, "y_address": address + 2, "box": [65.0, 120.0, 16.0, 16.0], "sprites": [0]});
    assert_eq!(*player, expected);
    assert_eq!(shell.json("inspect beach --frame 0 --until-scene --press start@30")["frame"], 30);
    assert!(shell.run(&format!("why beach {PLAY} enemies[2].pos.x")).contains("main"));

    shell.run("profile beach -o beach/megascope.profile.toml");
    assert_eq!(shell.json(&format!("inspect beach {PLAY}"))["actors"], frame["actors"]);
    assert!(!shell.run("info beach").contains("guessed"));
}

#[test]
fn the_manual_shows_real_output() {
    let shell = shell();
    for page in ["README.md", "docs/first-steps.md"] {
        let text = std::fs::read_to_string(project_file(page)).unwrap();
        let sessions: Vec<_> = text.split("```console\n$ megascope ").skip(1).collect();
        assert!(!sessions.is_empty(), "{page}");
        for session in sessions {
            let (command, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
            let output = shell.run(&command.replace("roms/crab-beach", "beach").replace('\'', ""));
            let output = output.replace("beach", "roms/crab-beach");
            for part in shown.split("...\n") {
                assert!(output.contains(part), "{page}: {part}\nis not in\n{output}");
            }
        }
    }
}

#[test]
fn what_dwarf_would_add_is_said_once() {
    let shell = shell();
    for line in ["info beach", "inspect beach --frame 5 --to 8"] {
        assert_eq!(shell.run(line).matches("add -g").count(), 1, "{line}");
    }
    assert!(!shell.run("inspect stars.elf --frame 5").contains("-g"));
    shell.refuses("inspect stars.elf --until-scene", "no scene is known");
}

#[test]
fn source_is_named_where_the_rom_has_moved() {
    let shell = shell();
    std::fs::rename(shell.path("beach/out"), shell.path("elsewhere")).unwrap();
    assert_eq!(names(&shell.json(&format!("inspect elsewhere {PLAY}"))), [""; 0]);
    assert_eq!(names(&shell.json(&format!("inspect elsewhere --source beach {PLAY}"))).len(), 9);
    shell.refuses("info elsewhere --source shore", "shore: there is no such folder");
}

fn build(shell: &Shell, main: &str) {
    shell.write("beach/src/main.c", format!("#include \"game.h\"\nuint8_t game_state;\n{main}"));
    let make = Command::new("make").arg("-BC").arg(shell.path("beach")).output().unwrap();
    assert!(make.status.success(), "{}", String::from_utf8_lossy(&make.stderr));
}

#[test]
fn only_version_2_and_the_source_option_read_a_scalar_by_its_type() {
    let shell = shell();
    build(&shell, "volatile fix16 tide; int main(void) { tide = FIX16(2.5); for (;;) {} }");
    let (_, raw, warning) = shell.try_run("inspect beach --frame 9 --eval tide");
    assert!(
        raw == "160\n" && warning.contains("`tide`") && warning.contains("--source"),
        "{raw}{warning}"
    );
    assert_eq!(
        shell.try_run("inspect beach --frame 9 --eval tide --source beach"),
        (Some(0), "2.5\n".into(), String::new())
    );
    for (version, value, is_warned) in
        [("", "160", true), ("version = 1", "160", true), ("version = 2", "2.5", false)]
    {
        shell.write(
            "a.test.toml",
            format!("{version}\nrom = 'beach'\nframes = 10\n[[expect]]\nthat = 'tide == {value}'"),
        );
        let (status, _, warnings) = shell.try_run("test a.test.toml");
        assert_eq!(
            (status, warnings.contains("`tide`")),
            (Some(0), is_warned),
            "{version}: {warnings}"
        );
    }
    for (version, value) in [(1, "160\n"), (2, "2.5\n")] {
        shell.write("a.toml", format!("version = {version}\nvariables.level = 'tide'"));
        let (_, output, warnings) =
            shell.try_run("inspect beach --frame 9 --eval level --source beach --profile a.toml");
        assert_eq!((&*output, warnings.contains("`tide`")), (value, version == 1));
    }
}

#[test]
fn a_screen_that_was_inlined_in_main_is_still_the_scene() {
    let shell = shell();
    let screen = |name: &str| {
        format!("static volatile int {name}_is_over, {name}_left;
            static void {name}(void) {{ {name}_left = 20; greet(); while (!{name}_is_over) {{ show_frame(); {name}_is_over = !--{name}_left; }} }}\n")
    };
    // This is inlined in every screen, though it has a symbol too.
    let greet = "volatile int greeted; __attribute__((used)) void greet(void) { greeted++; }";
    let screens = ["title", "cave", "ending"].map(screen).concat();
    build(
        &shell,
        &format!(
            "{greet}{screens}int main(void) {{ greeted = 0; start_video(); title(); cave(); ending(); for (;;) {{}} }}"
        ),
    );
    shell.refuses("inspect beach --frame 0 --eval cave", "unknown name");
    for (frame, scene) in [(15, "title"), (35, "cave"), (55, "ending")] {
        assert_eq!(shell.json(&format!("inspect beach --frame {frame}"))["scene"], scene);
    }
    shell.write(
        "a.test.toml",
        "rom = 'beach'\nframes = 36\n[[expect]]\nthat = '$scene == \"cave\"'",
    );
    shell.run("test a.test.toml");
}

#[test]
fn a_test_and_a_profile_of_the_second_version_still_run() {
    let shell = shell();
    for (fixture, name) in
        [("test-2.toml", "a.test.toml"), ("profiles/version-2.profile.toml", "beach.toml")]
    {
        std::fs::copy(project_file("tests/fixtures").join(fixture), shell.path(name)).unwrap();
    }
    assert!(shell.run("test a.test.toml").ends_with("1 passed, 0 failed\n"));
}
