//! `test` and `diff`, on the game in C.

use super::{Shell, project_file};

const GAME: &str = "roms/star-catcher/rom.elf";

fn with_game() -> Shell {
    let shell = Shell::new();
    std::fs::copy(project_file(GAME), shell.path("game.elf")).unwrap();
    shell
}

fn test_of(body: &str) -> String {
    format!("rom = \"game.elf\"\nframes = 90\n{body}\n")
}

/// The exit status, and all that was printed.
fn outcome(shell: &Shell, body: &str) -> (i32, String) {
    shell.write("one.test.toml", test_of(body));
    let (status, output, errors) = shell.try_run("test one.test.toml");
    (status.unwrap(), output + &errors)
}

#[test]
fn our_test_roms_pass() {
    let shell = Shell::new();
    let output = shell.command("test").arg(project_file("test-roms")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn a_test_that_names_nothing_is_still_explained_by_name() {
    // The game's count of ticks is the first thing in its RAM.
    let (status, output) = outcome(&with_game(), "[[expect]]\nalways = '*(u32*)0xFF0000 < 20'");
    assert_eq!(status, 1);
    assert!(output.contains("by main at main.c:"), "{output}");
}

#[test]
fn a_test_file_of_the_first_version_still_runs() {
    let shell = with_game();
    std::fs::copy(project_file("tests/fixtures/test-1.toml"), shell.path("old.test.toml")).unwrap();
    assert!(shell.run("test").ends_with("4 passed, 0 failed\n"));
}

#[test]
fn each_kind_of_expectation_can_pass_and_can_fail() {
    let shell = with_game();
    for (met, missed, complaint) in [
        (
            "that = 'actors[0].kind == SAUCER'",
            "that = 'actors[0].kind == MINE'",
            "frame 89: `actors[0].kind == MINE` is false",
        ),
        (
            "that = 'game.ticks > 9'\nby = 60",
            "that = 'game.ticks > 99'\nby = 60",
            "frame 60: `game.ticks > 99` has not become true",
        ),
        ("always = 'game.lag_frames == 0'\nto = 59", "always = 'game.lag_frames == 0'", "frame 61"),
        ("never = 'game.pad & 32'", "never = 'game.pad & 16'", "frame 60"),
        ("lag = false\nfrom = 61", "lag = false\nfrom = 40", "frame 60: the frame lags"),
        ("lag = true\nfrom = 40", "lag = true\nfrom = 61", "no frame has lagged"),
        (
            "phases = ['read_pad', 'collide']",
            "phases = ['collide', 'read_pad']",
            "`read_pad` did not run in its turn",
        ),
        (
            "phase = 'collide'\nbudget = 20000\nfrom = 40",
            "phase = 'collide'\nbudget = 20\nfrom = 40",
            "its budget is 20",
        ),
        (
            "phase = 'main (own code)'\nbudget = 500\nfrom = 40",
            "phase = 'main'\nbudget = 500\nfrom = 40",
            "no phase `main` ran",
        ),
        ("phases = ['main (own code)']", "phases = ['main']", "`main` did not run in its turn"),
        (
            "findings = false",
            "phase = 'start_actors'\nbudget = 20\nfrom = 50",
            "no phase `start_actors` ran",
        ),
        ("that = '1'", "never = '**(u16**)0xFF8000 == 1'", "could not be read on any frame"),
        ("that = '1'", "signal = 'pass'", "neither PASS nor FAIL"),
        ("that = '1'", "log = 'hello'", "no line of the log"),
    ] {
        let (status, text) = outcome(&shell, &format!("press = ['b@60+1']\n[[expect]]\n{met}"));
        assert_eq!(status, 0, "{met}: {text}");
        let (status, text) = outcome(&shell, &format!("press = ['b@60+1']\n[[expect]]\n{missed}"));
        assert!(status == 1 && text.contains(complaint), "{missed}: {text}");
    }
}

#[test]
fn a_failure_gives_the_operands_their_writer_and_a_command() {
    let steps = "[[step]]\nwait = 'game.ticks >= 10'\npress = 'left'\nhold = 7\n";
    let (status, text) =
        outcome(&with_game(), &format!("{steps}[[expect]]\nthat = 'game.autopilot_in == 0'"));
    assert_eq!(status, 1);
    assert!(text.contains("one.test.toml:7: frame 89"), "{text}");
    assert!(
        text.contains("game.autopilot_in = 2") && text.contains("by steer_player at actors.c:"),
        "{text}"
    );
    assert!(
        text.contains("megascope run game.elf --debug --press left@")
            && text.contains("+7 --pause-at 89"),
        "{text}"
    );

    let (status, text) = outcome(
        &with_game(),
        "[[step]]\nwait = 'game.score < 0'\nwithin = 20\n[[expect]]\nthat = '1'",
    );
    assert!(
        status == 1 && text.contains("frame 19: the wait for `game.score < 0` ran out"),
        "{text}"
    );
}

#[test]
fn references_fail_until_blessed_and_again_when_the_game_differs() {
    let shell = with_game();
    let expected = "[[expect]]\npicture = 'all.png'\n[[expect]]\npicture = 'part.png'\narea = [0, 0, 320, 8]\n[[expect]]\nsound = 'end.wav'\nfrom = 80";
    assert_eq!(outcome(&shell, expected).1.matches("it is missing").count(), 3);
    assert_eq!(shell.run("test --bless").matches("new ").count(), 3);
    assert_eq!(shell.run("test --bless"), "ok      one\n1 passed, 0 failed\n");

    let blessed = shell.read("all.png");
    let (status, text) =
        outcome(&shell, &format!("press = ['left@30+60']\nregion = 'eu'\n{expected}"));
    assert!(
        status == 1 && text.contains("pixels differ") && text.contains("end.wav: it lasts"),
        "{text}"
    );
    assert!(shell.path("all.actual.png").exists() && shell.path("all.difference.png").exists());
    assert_eq!(shell.read("all.png"), blessed);
    assert!(shell.run("test --bless").contains("changed all.png"));
    assert!(!shell.path("all.actual.png").exists());
}

#[test]
fn mistakes_make_a_test_invalid_and_name_its_line() {
    let shell = with_game();
    for (body, cause) in [
        ("", "expects nothing"),
        ("fames = 3\n[[expect]]\nthat = '1'", "toml:3: unknown key `fames`"),
        ("name = “x”", "U+201C"),
        ("[[expect]]\nthat = 'gane.score'", "toml:3: `gane.score`"),
        ("[[expect]]\nthat = '1'\nframe = 90", "frame 90 never comes"),
        ("[[expect]]\nframe = 9", "exactly one of"),
        ("[[expect]]\nalways = '1'\nframe = 9", "`frame` does not go with `always`"),
        ("press = ['q@1']\n[[expect]]\nthat = '1'", "toml:3: \"q@1\""),
        ("version = 3\nnovel = 1", "a newer Megascope"),
        ("[[expect]]\nphase = 'colide'\nbudget = 20", "no function or phase `colide`"),
        ("input = \"out\\run.txt\"\n[[expect]]\nthat = '1'", "single quotes"),
        ("input = \"out\\play.txt\"\n[[expect]]\nthat = '1'", "single quotes"),
        ("region = []\n[[expect]]\nthat = '1'", "combinations"),
    ] {
        let (status, text) = outcome(&shell, body);
        assert!(status == 2 && text.contains(cause), "{body}: {text}");
    }
    Shell::new().refuses("test", "no tests were found");
    shell.refuses("test --filter other", "no test's name");
    outcome(&shell, "[[expect]]\nthat = '1'");
    shell.refuses("test --coverage game.elf", "game's own files");
}

#[test]
fn one_broken_test_stops_no_other_and_names_stay_text() {
    let shell = with_game();
    let name = "<b>é & \"q\" 'r'";
    let twice_wrong = "[[expect]]\nthat = '0'\n[[expect]]\npicture = 'none.png'";
    shell.write("a.test.toml", "rom = ");
    shell.write("b.test.toml", test_of(&format!("name = '''{name}'''\n{twice_wrong}")));
    shell.write(
        "c.test.toml",
        format!("\u{FEFF}{}", test_of("  [[expect]] \nthat = '1'").replace('\n', "\r\n")),
    );
    let (status, output, _) = shell.try_run("test --junit out/junit.xml --report out/report.html");
    assert!(status == Some(2) && output.ends_with("1 passed, 1 failed\n"), "{output}");

    let xml = String::from_utf8(shell.read("out/junit.xml")).unwrap();
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag| junit.descendants().filter(move |node| node.has_tag_name(tag));
    assert_eq!(["testcase", "failure", "error"].map(|tag| all(tag).count()), [3, 1, 1]);
    assert_eq!(all("testcase").nth(1).unwrap().attribute("name"), Some(name));
    let page = String::from_utf8(shell.read("out/report.html")).unwrap();
    assert!(!page.contains("<b>") && page.contains("data:image/png;base64,"));

    let statuses =
        ["1/3", "2/3", "3/3"].map(|shard| shell.try_run(&format!("test --shard {shard}")).0);
    assert_eq!(statuses, [Some(2), Some(1), Some(0)]);
}

#[test]
fn coverage_counts_the_lines_that_ran() {
    let shell = with_game();
    let calls_of_overrun = |presses: &str| {
        shell.write(
            "one.test.toml",
            test_of(&format!("press = [{presses}]\n[[expect]]\nthat = '1'")),
        );
        shell.run("test --coverage lcov.info");
        let lcov = String::from_utf8(shell.read("lcov.info")).unwrap();
        assert!(
            lcov.contains("main.c\n")
                && lcov.contains("FNDA:1,main\n")
                && lcov.ends_with("end_of_record\n")
        );
        lcov.lines().find_map(|line| {
            line.strip_prefix("FNDA:")?.strip_suffix(",overrun")?.parse::<u32>().ok()
        })
    };
    assert_eq!([calls_of_overrun(""), calls_of_overrun("'b@60'")], [Some(0), Some(3)]);
}

/// Builds `rom.elf`, a game that does this too while B is held.
fn build_with(shell: &Shell, code: &str) {
    let source = project_file(GAME).with_file_name("");
    for entry in source.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), shell.path(&entry.file_name().to_string_lossy())).unwrap();
    }
    let main = String::from_utf8(shell.read("main.c")).unwrap();
    shell.write("main.c", main.replace("    overrun();", &format!("    overrun(), {code};")));
    let made = std::process::Command::new("make").arg("-sBC").arg(shell.path("")).status();
    assert!(made.unwrap().success());
}

#[test]
fn a_recording_outlives_its_build_and_a_crash_fails_at_its_line() {
    let shell = with_game();
    shell.run("run game.elf --headless --frames 90 --press b@60+1 --record play.txt");
    let test = "input = 'play.txt'\n[[expect]]\npicture = 'end.png'";
    for (code, cause) in [
        ("*(volatile short *)(game.ticks | 1)", "address error"),
        ("*(volatile short *)0x900000", "locked up"),
    ] {
        build_with(&shell, code);
        shell.write("game.elf", shell.read("rom.elf"));
        let (status, text) = outcome(&shell, test);
        assert!(
            status == 1 && text.contains(cause) && text.contains("in main at main.c:"),
            "{text}"
        );
        assert!(shell.try_run("test --bless").0 == Some(1) && !shell.path("end.png").exists());
        assert_eq!(
            outcome(&shell, "may_crash = true\npress = ['b@60']\n[[expect]]\nthat = '1'").0,
            0
        );
        let errors = shell.try_run("run game.elf --headless --frames 90 --press b@60").2;
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn expectations_can_share_a_picture() {
    let shell = with_game();
    let picture = "[[expect]]\npicture = 'a.png'\n";
    outcome(&shell, &format!("{picture}area = [0, 0, 8, 8]\n{picture}"));
    shell.run("test --bless");
    shell.run("test");
    outcome(&shell, &format!("{picture}frame = 50\n{picture}"));
    assert_eq!(shell.try_run("test --report r.html").0, Some(1));
    assert!(shell.path("a.actual.png").exists() && shell.path("a.difference.png").exists());
}

#[test]
fn diff_finds_the_first_frame_at_which_two_builds_differ() {
    let shell = with_game();
    assert_eq!(shell.run("diff game.elf game.elf --frames 40"), "no difference in 40 frames\n");
    build_with(&shell, "game.random++");
    let (status, output, _) =
        shell.try_run("diff game.elf rom.elf --frames 90 --from 30 --press b@60+1");
    assert!(
        status == Some(1) && output.contains("at frame 61\n") && output.contains("game[0].random"),
        "{output}"
    );
}
