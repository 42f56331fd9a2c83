//! Nothing passes, or is accepted, that cannot mean what its user thinks.

use super::{Shell, project_file};
use std::fs;

/// The demo is `demo.elf`, whose scenes are called by strings in its ROM.
fn with_demo() -> Shell {
    let shell = Shell::new();
    shell.copy("roms/demo/rom.elf", "demo.elf");
    shell.copy("roms/demo/rom.profile.toml", "demo.profile.toml");
    shell
}

fn write_test(shell: &Shell, rom: &str, body: &str) {
    shell.write("a.test.toml", format!("rom = '{rom}'\nframes = 40\n{body}\n"));
}

/// `rom.bin` beside a `rom.elf` from which it differs in one byte.
fn with_stale_elf() -> Shell {
    let shell = Shell::new();
    shell.copy("roms/star-catcher/rom.elf", "rom.elf");
    let mut rom = fs::read(project_file("roms/star-catcher/rom.bin")).unwrap();
    // The last of the vectors is never used.
    rom[0xFF] ^= 2;
    shell.write("rom.bin", rom);
    shell
}

#[test]
fn symbols_of_another_build_make_a_test_that_uses_them_invalid() {
    let shell = with_stale_elf();
    write_test(&shell, "rom.bin", "[[expect]]\nalways = 'game.score >= 0'");
    shell.refuses("test", "rom.elf: these symbols are from another build");
    write_test(&shell, "rom.bin", "[[expect]]\npicture = 'a.png'");
    shell.warns("test --bless", "another build");
}

#[test]
fn a_list_of_names_that_agrees_with_a_stale_elf_is_suspect() {
    let shell = with_stale_elf();
    let mut lister = std::process::Command::new("m68k-linux-gnu-nm");
    let list = lister.arg("-n").arg(shell.path("rom.elf")).output().unwrap().stdout;
    shell.write("symbol.txt", &list);
    write_test(&shell, "rom.bin", "[[expect]]\nalways = '(u16)busywork == 0'");
    shell.warns("test", "symbol.txt: these symbols seem to be from another build (they agree");
    shell.write("symbol.txt", String::from_utf8(list).unwrap().replace("ff000e", "ff800e"));
    assert_eq!(shell.try_run("test").2, "");
}

#[test]
fn suspect_symbols_are_in_every_report() {
    let shell = Shell::new();
    shell.copy("roms/star-catcher/rom.bin", "rom.bin");
    shell.write("symbol.txt", "00000202 T start\n00001002 T main\n00002002 T last\n");
    write_test(&shell, "rom.bin", "[[expect]]\nthat = 'main > 0'");
    shell.warns("test --junit a.xml --report a.html", "seem to be from another build");
    for report in ["a.xml", "a.html"] {
        assert!(String::from_utf8(shell.read(report)).unwrap().contains("another build"));
    }
}

#[test]
fn no_command_drops_a_warning() {
    let shell = with_stale_elf();
    shell.write("eu.txt", "megascope recording 1\nregion eu\nend\n");
    let playing = [
        "run rom.bin --headless --frames 2",
        "inspect rom.bin --frame 1",
        "variables rom.bin --frame 1",
        "why rom.bin --frame 1 game.ticks",
        "cycles rom.bin --frame 0 --to 1",
        "trace rom.bin --frame 1 -o t.json",
        "check rom.bin --frames 2",
        "bench rom.bin --frames 2",
        "diff rom.bin rom.bin --frames 2",
    ];
    for command in playing {
        let line = format!("{command} --input eu.txt --region us --press start@600");
        let (_, _, errors) = shell.try_run(&line);
        for warning in ["another build", "another console", "start@600 is never pressed"] {
            assert!(errors.contains(warning), "{command}: {errors}");
        }
    }
    for command in ["info rom.bin", "profile rom.bin"] {
        shell.warns(command, "another build");
    }
    write_test(&shell, "stars.elf", "input = 'eu.txt'\nregion = 'us'\n[[expect]]\nthat = '1'");
    shell.warns("test", "another console");
    let mut game = megascope::Emulator::load(shell.path("rom.bin")).unwrap();
    assert!(game.take_warnings()[0].contains("another build") && game.take_warnings().is_empty());

    let probe = "version = 2\n[[probe]]\nenter = 'collide'\nwarn = 'a probe speaks'";
    shell.write("stars.profile.toml", probe);
    shell.warns("cycles stars.elf --frame 0 --to 30", "a probe speaks");
    shell.warns("diff stars.elf stars.elf --frames 30", "a probe speaks");
}

#[test]
fn a_quoted_name_that_can_never_match_is_unknown() {
    let shell = with_demo();
    for (rom, condition, meant) in [
        ("stars.elf", r#"actors[0].kind == "SAUCR""#, "`SAUCER`"),
        ("stars.elf", r#"any(actors, "mine" == kind)"#, "`MINE`"),
        ("stars.elf", r#"text(actors[0].kind) != "ZEPPELIN""#, "SAUCER, STAR, GEM"),
        ("stars.elf", r#"any($actors, name == "SAUCR")"#, "`SAUCER`"),
        ("stars.elf", r#"any($actors, table == "actor")"#, "`actors`"),
        ("stars.elf", r#"symbol($pc) == "colide""#, "`collide`"),
        ("demo.elf", r#"$scene == "holow""#, "`hollow`"),
        ("demo.elf", r#"current_scene->name == "holl""#, "`hollow`"),
    ] {
        write_test(&shell, rom, &format!("\n[[expect]]\nnever = '{condition}'"));
        shell.refuses("test", "a.test.toml:4:");
        shell.refuses("test", meant);
        let condition = condition.replace(' ', "");
        shell.refuses(&format!("inspect {rom} --frame 39 --eval {condition}"), "unknown name");
    }
    for (rom, condition) in [
        ("stars.elf", r#"actors[0].kind == "MINE" || actors[0].kind == "77""#),
        ("stars.elf", r#"any($actors, name == "actors[99]") || symbol(0) == "main+0x2""#),
        ("demo.elf", r#"$scene == "hollow""#),
    ] {
        write_test(&shell, rom, &format!("[[expect]]\nnever = '{condition}'"));
        assert_eq!(
            shell.try_run("test"),
            (Some(0), "ok      a\n1 passed, 0 failed\n".into(), "".into())
        );
    }
}

#[test]
fn a_text_that_the_game_puts_together_may_be_anything() {
    let shell = Shell::new();
    shell.write("stars.profile.toml", "version = 2\nscene = 'text(*(char**)0xFF8000)'");
    let edits = "--set *(u32*)0xFF8000=0xFF8004@30 --set *(u32*)0xFF8004=0x51583700@30";
    let line = |name| format!("inspect stars.elf --frame 31 {edits} --eval $scene==\"{name}\"");
    assert_eq!(shell.run(&line("QX7")), "1\n");
    assert_eq!(shell.run(&line("QX8")), "0\n");
}

#[test]
fn a_profile_with_a_misspelt_name_opens_with_a_warning() {
    let shell = Shell::new();
    let profile = "version = 1\n[variables]\nflies = 'actors[0].kind == \"SAUCR\"'";
    shell.write("stars.profile.toml", profile);
    shell.warns("info stars.elf", "stars.profile.toml: unknown name \"SAUCR\"");
}

#[test]
fn a_variable_that_hides_a_gauge_is_warned_of() {
    let shell = Shell::new();
    let gauges = "busywork = { value = '7', limit = 9 }\nfuel = { value = '8', limit = 9 }";
    shell.write("stars.profile.toml", format!("version = 2\n[gauges]\n{gauges}"));
    write_test(&shell, "stars.elf", "[[expect]]\nthat = 'busywork < 5'");
    shell.warns("test", "for the gauge write `$busywork`");
    let clear = "$busywork == 7 && gauge(\"busywork\") == 7 && fuel == 8 && (u16)busywork == 0";
    write_test(&shell, "stars.elf", &format!("[[expect]]\nthat = '{clear}'"));
    let (status, _, errors) = shell.try_run("test");
    assert_eq!((status, &*errors), (Some(0), ""));
    shell.refuses("inspect stars.elf --frame 0 --eval gauge(\"fule\")", "`fuel`");
}

#[test]
fn two_tests_cannot_bless_one_reference_differently() {
    for (expectation, file) in [
        ("picture = 'FILE'", "a.png"),
        ("picture = 'FILE'\narea = [0, 0, 320, 200]", "a.png"),
        ("sound = 'FILE'", "a.wav"),
    ] {
        let shell = Shell::new();
        fs::create_dir(shell.path("other")).unwrap();
        let write = |name: &str, up: &str, frames: u32| {
            let expectation = expectation.replace("FILE", &format!("{up}{file}"));
            let text =
                format!("rom = '{up}stars.elf'\nframes = {frames}\n[[expect]]\n{expectation}");
            shell.write(name, text);
        };
        write("a.test.toml", "", 40);
        write("other/b.test.toml", "../", 60);
        for jobs in [1, 2] {
            let (status, output, _) = shell.try_run(&format!("test --bless --jobs {jobs}"));
            assert_eq!(status, Some(1), "{output}");
            assert!(
                output.contains("cannot be blessed") && output.ends_with("1 passed, 1 failed\n")
            );
        }
        write("a.test.toml", "", 60);
        assert!(shell.run("test --bless").ends_with("2 passed, 0 failed\n"));
    }
}

#[test]
fn what_would_never_happen_is_not_accepted_in_silence() {
    let shell = Shell::new();
    for input in ["press = ['start@600']", "[[step]]\ndelay = 600\npress = 'start'"] {
        write_test(&shell, "stars.elf", &format!("{input}\n[[expect]]\nthat = '1'"));
        shell.warns("test", "start@600 is never pressed, as the run ends with frame 39");
    }
    let inspect = "inspect stars.elf --frame 5";
    shell.refuses(&format!("{inspect} --set game.score=lots@600"), "unknown name `lots`");
    shell.refuses(&format!("{inspect} --freeze game.score=99999@600"), "does not fit");
    shell.refuses(&format!("{inspect} --set game.score+1=2@600"), "computed");
    shell.warns(&format!("{inspect} --set game.score=9@600"), "is never changed at frame 600");
    shell.refuses(
        &format!("{inspect} --to 9 --until **(u16**)0xFF8000"),
        "could not be read on any",
    );
    shell.warns(&format!("{inspect} --pad 3 --press x@1"), "the pad has three buttons");
    shell.warns("run stars.elf --headless --frames 1 --screenshot a.gif", "will hold PNG");
    shell.warns("run stars.elf --headless --frames 1 --wav a.mp3", "will hold WAV");
    assert_eq!(shell.try_run("run stars.elf --headless --frames 1 --screenshot A.PNG").2, "");
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_stops_no_other_test() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    const NOBODY: u32 = 65534;
    let shell = Shell::new();
    let set_mode =
        |name, mode| fs::set_permissions(shell.path(name), PermissionsExt::from_mode(mode));
    write_test(&shell, "stars.elf", "[[expect]]\nthat = '1'");
    fs::create_dir(shell.path("Locked")).unwrap();
    set_mode("Locked", 0o000).unwrap();
    let mut command = shell.command("test");
    // Permissions do not stop the superuser, and another user may not reach the build's folder.
    if shell.path("Locked").metadata().unwrap().uid() == 0 {
        let copy = shell.path("megascope");
        assert!(
            Command::new("cp").arg(command.get_program()).arg(&copy).status().unwrap().success()
        );
        for name in ["", "megascope", "stars.elf", "a.test.toml"] {
            set_mode(name, 0o755).unwrap();
        }
        command = Command::new(copy);
        command.arg("test").current_dir(shell.path("")).uid(NOBODY);
    }
    let output = command.output().unwrap();
    set_mode("Locked", 0o700).unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.contains("Locked: cannot search this folder"), "{errors}");
    assert_eq!(
        (output.status.code(), &*output.stdout),
        (Some(2), &b"ok      a\n1 passed, 0 failed\n"[..])
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let shell = Shell::new();
    shell.write("named.txt", "00000200 T st\x1b[2Jart\n00ff0000 B a\u{9b}2Jb\x07\n");
    write_test(&shell, "stars.elf", "name = \"a\\u001b[2J\\rb\"\n[[expect]]\nthat = '0'");
    let text = "--frame 30 --set *(u32*)0xFF8000=0x1B5B7F00@30 --eval text((char*)0xFF8000)";
    for line in [
        "test",
        &format!("inspect stars.elf {text}"),
        "variables stars.elf --symbols named.txt --frame 0 --all",
        "cycles stars.elf --symbols named.txt --frame 0",
        "info \x1b[2J.bin",
    ] {
        let (_, output, errors) = shell.try_run(line);
        let all = output + &errors;
        assert!(all.contains("\\u"), "{line}: {all}");
        assert!(all.chars().all(|letter| letter == '\n' || !letter.is_control()), "{line}: {all}");
    }
    assert_eq!(shell.json(&format!("inspect stars.elf {text}")), "\x1b[\x7f");
}
