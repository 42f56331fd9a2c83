//! What a test can do and say about time: edits, holds, spans after a step, calls and the frame before.
//! In the dungeon, the hero walks two pixels a frame.

use super::Shell;

const INTO_PLAY: &str =
    "[[step]]\ndelay = 30\npress = 'start'\n[[step]]\nwait = 'game_state == 2'\ndelay = 5\n";

fn outcome(shell: &Shell, body: &str) -> (i32, String) {
    let test = format!(
        "version = 2\nrom = 'explore/dungeon.clean.elf'\nframes = 420\n{INTO_PLAY}{body}\n"
    );
    shell.write("one.test.toml", test);
    let (status, output, errors) = shell.try_run("test one.test.toml");
    (status.unwrap(), output + &errors)
}

fn dungeon() -> Shell {
    let shell = Shell::new();
    shell.make_test_rom(&shell.path("explore/dungeon.clean.elf").display().to_string());
    shell
}

#[test]
fn each_can_pass_and_can_fail() {
    let shell = dungeon();
    let walk = "[[step]]\nname = 'walk'\nset = 'hero.place.x = 40'\npress = 'right'\nuntil = 'hero.place.x >= 60'\n";
    let stride = "hero.place.x - previous(hero.place.x)";
    for (met, missed, complaint) in [
        (
            "that = 'hero.place.x == 60'".into(),
            "that = 'hero.place.x == 62'".into(),
            "hero.place.x = 60",
        ),
        (
            "that = 'hero.place.x == 60'\nafter = 'walk'\nwithin = 10".into(),
            "that = 'hero.place.x == 60'\nafter = 'Walk '\nwithin = 9".into(),
            "has not become true",
        ),
        (
            format!("always = '{stride} == 2'\nfrom = 337\nto = 345"),
            format!("always = '{stride} == 2'\nfrom = 337"),
            "is false",
        ),
        (
            "that = 'called(enter_room) == 1'\nby = 419".into(),
            "never = 'called(enter_room)'".to_string(),
            "is true",
        ),
        (
            "never = 'called(enter_room)'\nafter = 'walk'".into(),
            "that = 'called(reveal_map)'\nby = 419".into(),
            "has not",
        ),
        (
            "busy_cycles = 20000\nafter = 'walk'".into(),
            "busy_cycles = 500\nafter = 'walk'".into(),
            "the limit is 500",
        ),
        (
            "always = '!$lag && $busy_cycles > 500'\nfrom = 350".into(),
            "never = '$lag'".into(),
            "is true",
        ),
        (
            "answers = true\n[[expect]]\nhangs = false".into(),
            "answers = false".into(),
            "still answers",
        ),
        ("warnings = false".into(), "hangs = true".into(), "has not hung"),
    ] {
        let (status, text) = outcome(&shell, &format!("{walk}[[expect]]\n{met}"));
        assert_eq!(status, 0, "{met}: {text}");
        let (status, text) = outcome(&shell, &format!("{walk}[[expect]]\n{missed}"));
        assert!(status == 1 && text.contains(complaint), "{missed}: {text}");
    }
}

#[test]
fn a_failed_test_with_edits_leaves_a_recording_that_shows_them() {
    let shell = dungeon();
    let set = "[[step]]\nset = ['hero.lives = 7', 'hero.keys = hero.lives + 1']\n[[expect]]\n";
    let (_, text) = outcome(&shell, &format!("{set}that = 'hero.keys == 0'"));
    assert!(text.contains("hero.keys = 8") && text.contains("--input one.actual.txt"), "{text}");
    let line =
        "inspect explore/dungeon.clean.elf --input one.actual.txt --frame 419 --eval hero.keys";
    assert_eq!(shell.run(line), "8\n");
    assert_eq!(outcome(&shell, &format!("{set}that = 'hero.keys == 8'")).0, 0);
    assert!(!shell.path("one.actual.txt").exists());
}

#[test]
fn a_hold_that_runs_out_fails_and_mistakes_are_named() {
    let shell = dungeon();
    let passes = "\n[[expect]]\nthat = '1'";
    for (body, status, cause) in [
        (format!("[[step]]\npress = 'left'\nuntil = 'room == 3'\nwithin = 20{passes}"), 1, "`room == 3` ran out"),
        (format!("[[step]]\nuntil = 'room'{passes}"), 2, "needs a `press`"),
        (format!("[[step]]\nset = 'room == 3'{passes}"), 2, "no assignment"),
        (format!("[[step]]\nset = 'rom = 3'{passes}"), 2, "unknown name `rom`"),
        (format!("{passes}\nafter = 'jump'"), 2, "no step is called"),
        (format!("{passes}\nwithin = 3"), 2, "name it with `after`"),
        ("[[expect]]\nnever = 'called(entre_room)'".into(), 2, "enter_room"),
        ("[[step]]\nname = 'a'\npress = 'a'\n[[expect]]\nalways = '1'\nafter = 'a'\nwithin = 500".into(), 2, "raise `frames`"),
    ] {
        let (actual, text) = outcome(&shell, &body);
        assert!(actual == status && text.contains(cause), "{body}: {text}");
    }
}
