use crate::{Shell, project_file};
use std::fs;

#[test]
fn a_recording_and_a_state_carry_a_run_on() {
    let shell = Shell::new();
    let run = |rest: &str| shell.run(&format!("run stars.elf --headless {rest}"));
    run("--frames 70 --region eu --press left@30+25 --record r.txt --dump-ram whole.ram");
    run("--frames 40 --input r.txt --save-state s.state --screenshot saved.png");
    run("--frames 30 --input r.txt --load-state s.state --dump-ram parts.ram");
    run("--frames 0 --load-state s.state --screenshot loaded.png");
    assert!(shell.read("whole.ram") == shell.read("parts.ram"));
    assert!(shell.read("saved.png") == shell.read("loaded.png"));
    assert_eq!(
        shell.json("inspect stars.elf --frame 39 --load-state s.state"),
        shell.json("inspect stars.elf --frame 39 --input r.txt")
    );
    shell.refuses("inspect stars.elf --frame 38 --load-state s.state", "frame 39");
    shell.refuses(
        "inspect stars.elf --frame 50 --load-state s.state --region us",
        "another console",
    );
}

#[test]
fn a_recording_from_a_loaded_state_plays_with_or_without_it() {
    let shell = Shell::new();
    let run = |rest: &str| shell.run(&format!("run stars.elf --headless {rest}"));
    run("--frames 40 --region eu --press left@30+25 --save-state s.state");
    run("--frames 30 --load-state s.state --press up@50+9 --record r.txt --dump-ram played.ram");
    run("--frames 70 --input r.txt --dump-ram alone.ram");
    run("--frames 30 --input r.txt --load-state s.state --dump-ram with-state.ram");
    assert!(shell.read("alone.ram") == shell.read("played.ram"));
    assert!(shell.read("with-state.ram") == shell.read("played.ram"));

    fs::copy(project_file("tests/fixtures/demo-1.state"), shell.path("old.state")).unwrap();
    run("--frames 30 --load-state old.state --press up@50+9 --record r.txt");
    shell.refuses("run stars.elf --headless --frames 70 --input r.txt", "--load-state");
}

#[test]
fn a_recording_is_read_as_editors_save_it_or_refused_by_name() {
    let shell = Shell::new();
    let text = fs::read_to_string(project_file("tests/fixtures/demo-1.recording.txt")).unwrap();
    let line = "inspect stars.elf --frame 69 --input r.txt --eval *(u32*)0xFF8000+game.lag_frames";
    let windows = format!("\u{FEFF}{}", text.replace('\n', " \r\n").replace(' ', "\t "));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes(), windows.as_bytes(), &wide] {
        shell.write("r.txt", saved);
        assert_eq!(shell.run(line), format!("{}\n", 0x1234_5601));
    }
    for (from, to, cause) in [
        ("recording 1", "recording 2", "newer"),
        ("end\n", "", "cut short"),
        ("region us", "rom 12345678 OTHER", "another ROM"),
        ("hold none", "hold jump", "r.txt:8"),
        ("41 hold", "39 hold", "in order"),
        ("stop 70", "start 30", "--load-state"),
        ("bus 0xFF8000", "bus 0x200", "r.txt:9: these bytes"),
        ("bus 0xFF8000", "bus 0xFFFFFF", "do not lie in RAM"),
        ("bus 0xFF8000", "cram 0x1000", "do not lie in RAM"),
    ] {
        shell.write("r.txt", text.replace(from, to));
        shell.refuses(line, cause);
    }
}

/// `docs/file-formats.md` says how to make the fixture.
#[test]
fn a_state_of_version_1_still_loads() {
    let shell = Shell::new();
    fs::copy(project_file("tests/fixtures/demo-1.state"), shell.path("old.state")).unwrap();
    let ticks = |frame| {
        shell.json(&format!(
            "inspect stars.elf --frame {frame} --load-state old.state --eval game.ticks"
        ))
    };
    assert_eq!(ticks(49).as_u64().unwrap(), ticks(39).as_u64().unwrap() + 10);
}
