//! Runs that are ended from outside.

use super::Shell;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const LONG_RUN: &str = "run stars.elf --headless --frames 1000000 --press left@1+1000000";

impl Shell {
    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.path("")).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// Only a failure waits until the deadline.
    fn wait_for(&self, file: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !self.names().iter().any(|name| name.starts_with(file)) {
            assert!(Instant::now() < deadline, "{file} never came");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn start(&self, mut command: Command, first_file: &str) -> Running {
        let running = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        self.wait_for(first_file);
        running
    }
}

struct Running(Child);

impl Running {
    fn send(&self, signal: i32) {
        let line = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    fn end_by(mut self, signal: i32) {
        self.send(signal);
        assert_eq!(self.0.wait().unwrap().signal(), Some(signal));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and(self.0.wait());
    }
}

fn recorded_frames(shell: &Shell) -> u64 {
    let text = String::from_utf8(shell.read("r.txt")).unwrap();
    text.lines().find_map(|line| line.strip_prefix("stop ")).unwrap().parse().unwrap()
}

#[test]
fn a_signal_finishes_every_output_of_a_run() {
    let outputs = |name: &str| {
        format!(
            "--save-state {name}.state --wav {name}.wav --screenshot {name}.png --dump-ram {name}.ram"
        )
    };
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let shell = Shell::new();
        let command = shell.command(&format!("{LONG_RUN} --record r.txt {}", outputs("cut")));
        shell.start(command, "r.txt").end_by(signal);
        assert!(shell.names().iter().all(|name| !name.starts_with('.')), "a draft is left");
        let frames = recorded_frames(&shell);
        shell.run(&format!(
            "run stars.elf --headless --frames {frames} --input r.txt {}",
            outputs("whole")
        ));
        for kind in ["state", "wav", "png", "ram"] {
            assert!(
                shell.read(&format!("cut.{kind}")) == shell.read(&format!("whole.{kind}")),
                "{kind}"
            );
        }
    }
}

#[test]
fn a_recording_outlives_a_kill() {
    let shell = Shell::new();
    let child = shell.start(shell.command(&format!("{LONG_RUN} --record r.txt")), "r.txt");
    child.end_by(libc::SIGKILL);
    assert!(recorded_frames(&shell) > 0);
    shell.run("run stars.elf --headless --frames 1 --input r.txt");
}

#[test]
fn nohup_still_works() {
    let shell = Shell::new();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_megascope")).current_dir(shell.path(""));
    command.args(LONG_RUN.split(' ')).args(["--record", "r.txt"]);
    let child = shell.start(command, "r.txt");
    child.send(libc::SIGHUP);
    // The run goes on for long enough to write its recording twice more.
    for _ in 0..2 {
        std::fs::remove_file(shell.path("r.txt")).unwrap();
        shell.wait_for("r.txt");
    }
    child.end_by(libc::SIGTERM);
}

#[test]
fn a_signal_leaves_a_whole_trace_and_an_honest_test_report() {
    let shell = Shell::new();
    let trace = shell.command("trace stars.elf --frame 0 --to 1000000 -o t.json");
    shell.start(trace, ".megascope-").end_by(libc::SIGINT);
    serde_json::from_slice::<serde_json::Value>(&shell.read("t.json")).unwrap();

    shell.write("a.test.toml", "rom = 'stars.elf'\nframes = 1\n[[expect]]\npicture = 'a.png'");
    shell.write("b.test.toml", "rom = 'stars.elf'\nframes = 9000000\n[[expect]]\nthat = '1'");
    let tests = shell.command("test --bless --jobs 1 --junit results.xml");
    shell.start(tests, "a.png").end_by(libc::SIGTERM);
    let report = String::from_utf8(shell.read("results.xml")).unwrap();
    assert!(report.contains(r#"tests="2" failures="0" errors="1""#), "{report}");
}

#[test]
fn a_signal_keeps_what_a_search_has_found() {
    let shell = Shell::new();
    let search =
        shell.command("explore stars.elf --frames 1000000000 --never $frame==2 --press a@1");
    shell.start(search, "explored").end_by(libc::SIGINT);
    assert_eq!(shell.try_run("test explored/findings").0, Some(1));
    assert!(shell.path("explored/report.html").exists());
}
