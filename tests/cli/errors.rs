use crate::{Shell, project_file};
use std::io::Read;
use std::process::Stdio;

#[test]
fn bad_input_is_refused_in_a_line_or_two() {
    let shell = Shell::new();
    shell.write("empty.bin", "");
    shell.write("r.txt", "megascope recording 1\nend");
    shell.write("game.elf", shell.read("stars.elf"));
    shell.write("game.bin", std::fs::read(project_file("roms/star-catcher/rom.bin")).unwrap());
    for (line, cause) in [
        ("missing.bin", "missing.bin"),
        ("info empty.bin", "empty.bin"),
        ("inspcet", "inspect"),
        ("run stars.elf --headless", "--frames"),
        ("run stars.elf --headless --frames 1 --press jump@3", "not a button"),
        ("run stars.elf --headless --frames 1 --screenshot nowhere/a.png", "no folder"),
        ("run game.bin --headless --frames 1 --dump-ram game.bin", "game's own files"),
        ("inspect stars.elf --frame 5 --to 4", "comes before"),
        ("inspect stars.elf --frame 5 --eval actor", "actors"),
        ("inspect stars.elf --frame 5 --csv nothing", "actors"),
        ("inspect stars.elf --frame 5 --set *(u8*)16=1@2", "not in RAM"),
        ("inspect stars.elf --frame 5 --eval $D0", "`0xD0` or `$d0`"),
        ("run game.bin --headless --frames 1 --screenshot game.elf", "game's own files"),
        ("run game.bin --headless --frames 1 --input r.txt --wav r.txt", "another input"),
        ("diff game.bin stars.elf --difference stars.elf", "game's own files"),
        ("why stars.elf --frame 5 1+1", "computed"),
        ("why stars.elf --frame 30 --pixel 320,0", "outside the picture"),
    ] {
        shell.refuses(line, cause);
    }
}

#[test]
fn a_crash_is_reported_and_the_run_ends() {
    let shell = Shell::new();
    // With an odd stack pointer, the address error of an odd entry point cannot be handled.
    let mut rom = std::fs::read(project_file("roms/star-catcher/rom.bin")).unwrap();
    rom[3] = 1;
    rom[7] = 1;
    shell.write("crash.bin", rom);
    for line in ["run crash.bin --headless --frames 5", "inspect crash.bin --frame 4"] {
        let (status, _, errors) = shell.try_run(line);
        assert!(status == Some(0) && errors.contains("crash: "), "{errors}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shell = Shell::new();
    let mut command = shell.command("inspect stars.elf --frame 0 --to 1000000 --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_closed_pipe_hides_no_finding() {
    let shell = Shell::new();
    let mut rom = std::fs::read(project_file("roms/star-catcher/rom.bin")).unwrap();
    rom[7] |= 1;
    shell.write("odd.bin", rom);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = shell.command("check odd.bin --frames 2").stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn cells_that_walk_whole_tables_cannot_hang_a_reading() {
    let shell = Shell::new();
    let table = |name| format!("[tables.{name}]\narray = 0xFF0000\ntype = 'u8'\ncount = '60000'\n");
    let column = "columns = { twins = 'count(a, it == outer)' }";
    shell.write("slow.toml", format!("version = 1\n{}{}{column}", table("a"), table("b")));
    let report = shell.json("inspect stars.elf --profile slow.toml --frame 1");
    assert!(report["tables"]["b"].as_array().unwrap().len() < 100);
}
