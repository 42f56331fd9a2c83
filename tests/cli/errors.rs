use crate::{Shell, project_file};
use std::io::Read;
use std::process::Stdio;

#[test]
fn bad_input_is_refused_in_a_line_or_two() {
    let shell = Shell::new();
    shell.write("empty.bin", "");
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
    (rom[3], rom[7]) = (1, 1);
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
