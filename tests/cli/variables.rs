use crate::Shell;

fn with_board() -> Shell {
    let shell = Shell::new();
    let variables = "board = 'u16[2][3] @ &game.ticks'";
    shell.write("stars.profile.toml", format!("version = 1\n[variables]\n{variables}\n"));
    shell
}

fn words_of_line<'a>(text: &'a str, word: &str) -> Vec<&'a str> {
    let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.find(|words| words.contains(&word)).unwrap_or_else(|| panic!("no {word} in {text}"))
}

#[test]
fn variables_are_listed_with_their_changes_and_grids() {
    let shell = with_board();
    let ticks = shell.run("inspect stars.elf --frame 60 --eval game.ticks");
    let text = shell.run("variables stars.elf --frame 60");
    assert!(
        matches!(words_of_line(&text, ".ticks")[..], ["*", _, _, "u32", it] if it == ticks.trim())
    );
    assert_eq!(words_of_line(&text, ".lag_frames")[0], ".lag_frames");
    assert_eq!(words_of_line(&text, "[0]")[..3], ["[0]", "0", ticks.trim()]);
    assert!(!text.contains("SAUCER"), "{text}");
    let actors = shell.run("variables stars.elf --frame 60 actors");
    assert_eq!(words_of_line(&actors, "SAUCER")[0], ".kind");
}

#[test]
fn the_librarys_are_left_out_unless_asked_for() {
    let shell = Shell::new();
    let symbols = crate::project_file("tests/fixtures/symbols/dwarf5.elf");
    shell.write("other.elf", std::fs::read(symbols).unwrap());
    let list =
        |more| shell.run(&format!("variables stars.elf --symbols other.elf --frame 1 {more}"));
    assert!(list("").contains("With --all: 3 more") && !list("").contains("queue"));
    assert!(list("--all").contains("queue") && list("que").contains("queue"));
}

#[test]
fn json_has_whole_values_and_a_search_narrows_it() {
    let shell = with_board();
    let found = shell.json("variables stars.elf --frame 60 board");
    let ticks = shell.json("inspect stars.elf --frame 60 --eval game.ticks");
    let [board] = &found["variables"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&board["type"], &board["changed"]), (&"u16[2][3]".into(), &true.into()));
    assert_eq!((&found["frame"], &board["value"][0][1]), (&60.into(), &ticks));
    assert!(shell.json("variables stars.elf --frame 0 board")["variables"][0]["changed"].is_null());
    assert!(shell.run("variables --frame 60 actor").contains("actor"), "the demo needs no ROM");
}

#[test]
fn what_is_not_there_is_said() {
    let shell = with_board();
    let (status, _, errors) = shell.try_run("variables stars.elf --frame 1 baord");
    assert!(status == Some(1) && errors.contains("did you mean `board`"), "{errors}");
    shell.refuses("variables stras.elf --frame 1", "stras.elf");
    shell.write(
        "bare.bin",
        std::fs::read(crate::project_file("roms/star-catcher/rom.bin")).unwrap(),
    );
    shell.refuses("variables bare.bin --frame 1", "--symbols");
}
