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
fn a_play_of_the_first_release_keeps_its_timing() {
    // What that release counts with `addq.l #1,0xFF8000` in a loop.
    const FIRST_RELEASES_COUNT: &str = "221825\n";
    let shell = Shell::new();
    let mut rom = vec![0; 0x400];
    rom[..8].copy_from_slice(&[0, 0xFF, 0xFE, 0, 0, 0, 2, 0]);
    rom[0x100..0x104].copy_from_slice(b"SEGA");
    rom[0x200..0x206].copy_from_slice(&[0x52, 0xB8, 0x80, 0, 0x60, 0xFA]);
    shell.write("count.bin", rom);
    let count = |rest: &str| {
        shell.run(&format!("inspect count.bin --frame 59 --eval *(u32*)0xFF8000 {rest}"))
    };
    let run = |rest: &str| shell.run(&format!("run count.bin --headless --frames 30 {rest}"));
    shell.write("old.txt", "megascope recording 1\nrom 6558CE1B\nregion us\npad 6\nstop 60\nend\n");
    run("--input old.txt --record again.txt --save-state old.state");
    for play in ["--input old.txt", "--input again.txt", "--load-state old.state"] {
        assert_eq!(count(play), FIRST_RELEASES_COUNT, "{play}");
    }

    let present = count("--region us");
    assert_ne!(present, FIRST_RELEASES_COUNT);
    run("--record new.txt --save-state new.state");
    shell.write("typed.txt", "megascope recording 1\nregion us\n5 hold a\nend\n");
    for play in ["--input new.txt", "--input typed.txt", "--load-state new.state"] {
        assert_eq!(count(play), present, "{play}");
    }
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
