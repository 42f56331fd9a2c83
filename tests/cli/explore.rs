//! `explore`, on games whose bugs were put there on purpose. `test-roms/explore/README.md` lists them.

use super::{Shell, project_file};
use serde_json::Value;

impl Shell {
    /// Builds `explore/NAME.elf`, and `NAME.bin` without its symbols.
    fn with_planted(name: &str) -> Self {
        let shell = Self::new();
        shell.make_test_rom(&shell.path(&format!("explore/{name}.elf")).display().to_string());
        shell
    }

    /// Copies one of the recordings that come with the games, without its last frames.
    fn play_short_of(&self, name: &str, frames: u64) {
        let path = project_file(&format!("test-roms/explore/plays/{name}.txt"));
        let text = std::fs::read_to_string(path).unwrap();
        let frame_of = |line: &str| line.split(' ').next().unwrap().parse::<u64>().ok();
        let is_kept =
            |line: &&str| !line.starts_with("stop") && frame_of(line).is_none_or(|it| it < frames);
        let lines: Vec<_> = text.lines().filter(is_kept).filter(|&line| line != "end").collect();
        self.write("play.txt", format!("{}\nstop {frames}\nend\n", lines.join("\n")));
    }

    fn explore(&self, line: &str, status: i32) -> Value {
        let (actual, output, errors) = self.try_run(&format!("explore {line} --json"));
        assert_eq!(actual, Some(status), "{line}: {output}{errors}");
        serde_json::from_str(&output).unwrap()
    }

    fn status_of_test(&self, path: &Value) -> i32 {
        self.try_run(&format!("test {}", text(path))).0.unwrap()
    }

    /// The test that a search of the broken build wrote, on its clean twin.
    fn status_on_twin(&self, path: &Value) -> i32 {
        let test = String::from_utf8(self.read(text(path))).unwrap();
        self.write(text(path), test.replace(".broken.", ".clean."));
        self.status_of_test(path)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn rules(found: &Value) -> Vec<&str> {
    found["findings"].as_array().unwrap().iter().map(|it| text(&it["rule"])).collect()
}

fn functions(finding: &Value) -> Vec<&str> {
    finding["stack"].as_array().unwrap().iter().map(|it| text(&it["function"])).collect()
}

/// Searches on from the end of the play that leads into a lock, and returns the one finding.
fn lock_in(game: &str, play: &str, frames: u64, rom: &str) -> (Shell, Value) {
    let shell = Shell::with_planted(&format!("{game}.broken"));
    shell.make_test_rom(&shell.path(&format!("explore/{game}.clean.elf")).display().to_string());
    shell.play_short_of(&format!("{game}-{play}"), frames);
    let found = shell.explore(&format!("{rom} --input play.txt --frames {}", frames + 3000), 1);
    assert_eq!(rules(&found), [play]);
    let finding = found["findings"][0].clone();
    assert_eq!(shell.status_of_test(&finding["test"]), 1);
    assert_eq!(shell.status_on_twin(&finding["test"]), 0);
    (shell, finding)
}

#[test]
fn a_wait_that_never_ends_is_a_hang_and_its_test_passes_once_that_is_mended() {
    let (_, finding) = lock_in("dungeon", "hang", 1600, "explore/dungeon.broken.elf");
    assert!(functions(&finding).contains(&"wait_for_frame"), "{finding}");
    assert!(text(&finding["message"]).contains("bomb"), "{finding}");
}

#[test]
fn a_speech_that_never_ends_is_a_soft_lock_without_any_symbols() {
    lock_in("cavern", "soft-lock", 1520, "cavern.broken.bin");
}

#[test]
fn an_ending_is_no_bug() {
    let shell = Shell::with_planted("dungeon.clean");
    shell.copy("test-roms/explore/plays/dungeon-finish.txt", "play.txt");
    let found = shell.explore("dungeon.clean.bin --input play.txt --frames 6000", 0);
    assert_eq!(found["endings"].as_array().unwrap().len(), 1);
}

#[test]
fn a_crash_near_the_start_is_found_with_its_stack_its_picture_and_a_failing_test() {
    let shell = Shell::with_planted("cavern.broken");
    shell.play_short_of("cavern-crash", 2400);
    let found = shell.explore("explore/cavern.broken.elf --input play.txt --frames 30000", 1);
    let findings = found["findings"].as_array().unwrap();
    let crash = findings.iter().find(|it| it["rule"] == "address-error").unwrap();
    assert!(functions(crash).contains(&"open_chest"), "{crash}");
    let frames = crash["frame"].as_u64().unwrap() + 1;
    let line = format!(
        "check explore/cavern.broken.elf --input {} --frames {frames} --json",
        text(&crash["recording"])
    );
    let checked: Value = serde_json::from_str(&shell.try_run(&line).1).unwrap();
    for (key, value) in checked["findings"][0].as_object().unwrap() {
        assert_eq!(&crash[key], value, "{key}");
    }
    assert!(shell.read(text(&crash["picture"])).starts_with(b"\x89PNG"));
    assert_eq!(shell.status_of_test(&crash["test"]), 1);
    assert!(text(&crash["command"]).ends_with(&format!("--pause-at {}", frames - 1)));
}

#[test]
fn a_leak_is_repeated_until_the_heap_runs_out() {
    let shell = Shell::with_planted("dungeon.broken");
    shell.play_short_of("dungeon-leak", 1917);
    let found = shell.explore("explore/dungeon.broken.elf --input play.txt --frames 90000", 1);
    let findings = found["findings"].as_array().unwrap();
    assert!(findings.iter().any(|it| it["rule"] == "rom-write" && it["function"] == "add_ghost"));
}

#[test]
fn random_play_keeps_within_its_budget() {
    let shell = Shell::with_planted("dungeon.clean");
    let found = shell.explore("dungeon.clean.bin --random --frames 20000", 0);
    assert!((15_000..=20_000).contains(&found["search"]["frames"].as_u64().unwrap()));
}

#[test]
fn the_worst_lag_has_its_phase() {
    let shell = Shell::with_planted("dungeon.broken");
    shell.play_short_of("dungeon-lag", 1330);
    let found = shell.explore("explore/dungeon.broken.elf --input play.txt --frames 38000", 0);
    assert_eq!(
        (&found["lag"]["phase"], &found["lag"]["in_play"]),
        (&"reveal_map".into(), &true.into())
    );
    let peaks = found["peaks"].as_array().unwrap();
    assert!(
        ["stack", "hardware sprites"].iter().all(|name| peaks.iter().any(|it| it["name"] == *name))
    );
}

#[test]
fn it_gets_through_the_menus_to_a_goal_and_any_number_of_threads_give_the_same() {
    let shell = Shell::with_planted("dungeon.clean");
    let line = "explore/dungeon.clean.elf --goal room==9 --frames 40000 --seed 3";
    let [one, three] = ["1", "3"].map(|jobs| {
        let found = shell.explore(&format!("{line} --jobs {jobs} -o found"), 0);
        let files = [&found["goal"]["recording"], &found["archive"], &found["report"]];
        (files.map(|path| shell.read(text(path))), found)
    });
    assert!(one == three);
    let goal = &one.1["goal"];
    let value = format!(
        "inspect explore/dungeon.clean.elf --input {} --frame {} --eval room",
        text(&goal["recording"]),
        goal["frame"]
    );
    assert_eq!(shell.run(&value), "9\n");
    assert!(one.1["search"]["frames"].as_u64().unwrap() <= 40000);
    assert!(shell.run("test found/tests").ends_with(" 0 failed\n"));
    let report = String::from_utf8(shell.read("found/report.html")).unwrap();
    assert!(report.contains("<rect") && report.contains("lines never ran"));
}

#[test]
fn a_recording_is_shrunk_to_the_presses_that_the_bug_needs() {
    let shell = Shell::with_planted("dungeon.clean");
    let found = shell.explore(
        "explore/dungeon.clean.elf --never is_hard_chosen&&game_state==1 --frames 12000",
        1,
    );
    assert_eq!(rules(&found), ["never"]);
    let finding = &found["findings"][0];
    let recording = String::from_utf8(shell.read(text(&finding["recording"]))).unwrap();
    let presses = recording.lines().filter(|line| line.contains("hold") && !line.ends_with("none"));
    // It takes Up or Down, and Start. The title screen is there after a few frames.
    assert!(presses.count() <= 2 && finding["frame"].as_u64().unwrap() < 20, "{recording}");
    assert_eq!(shell.status_of_test(&finding["test"]), 1);
}

#[test]
fn a_profiles_warning_is_a_finding_and_only_the_given_buttons_are_pressed() {
    let shell = Shell::with_planted("dungeon.clean");
    shell.write("p.toml", "version = 2\n[[probe]]\nenter = 'change_state'\nwhen = 'next == 1'\nwarn = '<b> in {frame_count}'\n");
    let line = "explore/dungeon.clean.elf --profile p.toml --frames 2000";
    assert!(rules(&shell.explore(&format!("{line} --buttons up,a"), 0)).is_empty());
    let found = shell.explore(line, 1);
    assert_eq!(rules(&found), ["profile-warning"]);
    assert_eq!(found["findings"][0]["function"], "change_state");
    assert_eq!(shell.status_of_test(&found["findings"][0]["test"]), 1);
    assert!(!String::from_utf8(shell.read("explored/report.html")).unwrap().contains("<b> in"));
}

#[test]
fn a_search_carries_on_from_its_archive_under_a_cap_and_replaces_no_test() {
    let shell = Shell::with_planted("dungeon.clean");
    let line = "explore/dungeon.clean.elf --memory 4";
    let first = shell.explore(&format!("{line} --frames 30000 --shard 1/2"), 0);
    assert!(first["search"]["archive_bytes"].as_u64().unwrap() <= 4 << 20);
    let test = text(&first["tests"][0]["test"]);
    shell.write(test, "# mine now");
    let second = shell.explore(&format!("{line} --frames 300 --resume explored"), 0);
    assert!(second["search"]["instructions"].as_u64() >= first["search"]["instructions"].as_u64());
    assert_eq!(shell.read(test), b"# mine now");
    shell.refuses(&format!("explore {line} --resume explored --press a@5"), "same --input");
}

#[test]
fn an_archive_of_version_1_is_read_or_refused_by_name() {
    let shell = Shell::with_planted("dungeon.clean");
    let kept = std::fs::read_to_string(project_file("tests/fixtures/archive-1.json")).unwrap();
    let line = "explore/dungeon.clean.elf --frames 1 --goal game_state==2 --resume a.json";
    shell.write("a.json", format!("\u{FEFF}{}", kept.replace('\n', "\r\n")));
    assert_eq!(shell.explore(line, 0)["goal"]["reached"], true);
    for (from, to, cause) in [
        ("archive\": 1", "archive\": 2", "newer"),
        ("start", "jump", "damaged"),
        ("\"plays", "\"games", "plays"),
    ] {
        shell.write("a.json", kept.replace(from, to));
        shell.refuses(&format!("explore {line}"), cause);
    }
}

#[test]
fn mistakes_are_refused_before_the_search() {
    let shell = Shell::new();
    shell.refuses("explore stars.elf --goal gaem.score", "--goal `gaem.score`: unknown name");
    shell.refuses("explore stars.elf --buttons a,jump", "not a button");
    shell.refuses("explore stars.elf -o stars.elf", "name a folder");
    shell.refuses("explore stars.elf --press a@500 --frames 100", "raise --frames");
    shell.refuses("explore stars.elf --resume nowhere", "nowhere");
    assert_eq!(
        shell.explore("stars.elf --goal game.score<0 --frames 400", 1)["goal"]["reached"],
        false
    );
}
