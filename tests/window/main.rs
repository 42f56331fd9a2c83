//! The real window under Xvfb, driven by real key events from xdotool.
//!
//! Each step waits for its effect to show in the window's title or in a file, so a slow machine
//! only makes these tests slow.
#![cfg(all(feature = "desktop", target_os = "linux"))]

mod game_pads;
mod surface;
mod wayland;

use std::collections::HashSet;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/star-catcher");
/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const SCREEN: [usize; 2] = [1280, 800];

struct Process(Child);

impl Process {
    /// Sends SIGTERM, and waits for the end.
    fn terminate(&mut self) {
        let kill = format!("kill -TERM {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        wait_for("the end", || self.0.try_wait().unwrap());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A display of its own, and a folder with the game in it.
struct Desk {
    _server: Process,
    display: String,
    folder: tempfile::TempDir,
}

fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir"])
            .arg(folder.path());
        server.args(["-screen", "0", &format!("{}x{}x24", SCREEN[0], SCREEN[1])]);
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("these tests need Xvfb; tools/test installs it"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        for name in ["rom.bin", "rom.elf"] {
            fs::copy(Path::new(GAME).join(name), folder.path().join(name)).unwrap();
        }
        fs::write(folder.path().join("alsa.conf"), "").unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// From a C file beside these tests.
    fn compile_library(&self, name: &str) -> PathBuf {
        let source = format!("{}/tests/window/{name}.c", env!("CARGO_MANIFEST_DIR"));
        let library = self.file(&format!("{name}.so"));
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Wextra", "-Werror"]);
        cc.args(["-shared", "-fPIC", &source, "-ldl", "-o"]).arg(&library);
        assert!(cc.status().unwrap().success());
        library
    }

    fn megascope(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_megascope"));
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
            .env("MEGASCOPE_SETTINGS", self.file("settings"))
            .env("XDG_RUNTIME_DIR", self.folder.path());
        command.env("ALSA_CONFIG_PATH", self.file("alsa.conf"));
        command
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8(output.expect("these tests need xdotool").stdout).unwrap()
    }

    fn title(&self) -> String {
        self.xdotool("search --name Megascope getwindowname")
    }

    fn paused_frame(&self) -> Option<u64> {
        self.title().split_once("paused at frame ")?.1.split_once(')')?.0.parse().ok()
    }

    fn expect_frame(&self, frame: u64) {
        wait_for(&format!("frame {frame}"), || self.paused_frame().filter(|at| *at == frame));
    }

    /// Looks into the paused game by way of a save slot.
    fn save_and_evaluate(&self, expression: &str) -> String {
        let _ = fs::remove_file(self.file("rom.0.state"));
        self.xdotool("key F5");
        wait_for("the slot's file", || self.file("rom.0.state").exists().then_some(()));
        let frame = self.paused_frame().unwrap();
        let arguments =
            format!("inspect rom.bin --load-state rom.0.state --frame {frame} --eval {expression}");
        let output = self.megascope(&arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }
}

#[test]
fn play_pause_step_rewind_save_load_rebuild_and_reload() {
    let desk = Desk::new();
    let mut window =
        Process(desk.megascope("run rom.bin --watch --replay --pause-at 30").spawn().unwrap());
    desk.expect_frame(30);
    desk.xdotool("search --name Megascope windowfocus --sync");

    // Step with a direction held: the game switches its autopilot off.
    assert_eq!(desk.save_and_evaluate("game.autopilot_in>0"), "0");
    desk.xdotool("keydown Down key period keyup Down");
    desk.expect_frame(31);
    assert_eq!(desk.save_and_evaluate("game.autopilot_in"), "300");

    // Play and pause, with the overlay showing from here on.
    desk.xdotool("key F1");
    let played_to = wait_for("some play", || {
        desk.xdotool("key p");
        wait_for("play", || (!desk.title().contains("paused")).then_some(()));
        desk.xdotool("sleep 0.3 key p");
        Some(wait_for("a pause", || desk.paused_frame())).filter(|frame| *frame > 45)
    });
    desk.xdotool("key comma");
    desk.expect_frame(played_to - 1);
    desk.xdotool("key period");
    desk.expect_frame(played_to);

    // A new build has a new title, and is replayed to the same frame with the same inputs.
    let before = desk.save_and_evaluate("actors[0].y");
    let mut rom = fs::read(desk.file("rom.bin")).unwrap();
    for title in [0x120, 0x150] {
        rom[title..][..48].copy_from_slice(format!("{:48}", "SECOND BUILD").as_bytes());
    }
    fs::write(desk.file("rom.bin"), &rom[..100]).unwrap();
    std::thread::sleep(Duration::from_secs(1));
    fs::write(desk.file("rom.bin"), &rom).unwrap();
    wait_for("the reload", || desk.title().contains("SECOND BUILD").then_some(()));
    desk.expect_frame(played_to);
    assert_eq!(desk.save_and_evaluate("actors[0].y"), before);

    // Rewind, load what was just saved, and undo that.
    desk.xdotool("keydown BackSpace");
    wait_for("rewinding", || desk.paused_frame().filter(|frame| *frame < played_to - 10));
    desk.xdotool("keyup BackSpace key F8");
    desk.expect_frame(played_to);
    desk.xdotool("key ctrl+z");
    wait_for("the undo", || desk.paused_frame().filter(|frame| *frame < played_to - 10));

    desk.xdotool("key F12 key ctrl+q");
    assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
    assert!(fs::read(desk.file("rom.001.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(!desk.file("settings/settings.toml").exists(), "flags are not settings");
}

#[test]
fn a_silent_window_says_so_once_and_plays_as_a_headless_run_does() {
    let desk = Desk::new();
    let options = "run rom.bin --frames 150 --press up@20+40 --dump-ram";
    let output = desk.megascope(&format!("{options} window.ram")).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    assert_eq!(errors.matches("no sound device").count(), 1, "{errors}");
    assert!(!errors.contains("ALSA lib"), "{errors}");
    assert!(desk.megascope(&format!("{options} plain.ram --headless")).status().unwrap().success());
    assert!(
        fs::read(desk.file("window.ram")).unwrap() == fs::read(desk.file("plain.ram")).unwrap()
    );
}

/// ALSA writes into a pipe, which this test empties at about a device's pace and then closes.
#[test]
fn sound_reaches_the_device_and_the_game_outlives_it() {
    let desk = Desk::new();
    assert!(Command::new("mkfifo").arg(desk.file("speaker")).status().unwrap().success());
    let device = "pcm.!default { type file file speaker format raw slave.pcm { type null } }";
    fs::write(desk.file("alsa.conf"), device).unwrap();
    let mut window = Process(desk.megascope("rom.bin").stderr(Stdio::null()).spawn().unwrap());
    let pipe = desk.file("speaker");
    let listener = std::thread::spawn(move || {
        let mut speaker = fs::File::open(&pipe).unwrap();
        let mut levels = HashSet::new();
        let mut period = [0; 3072];
        while levels.len() < 2000 {
            speaker.read_exact(&mut period).unwrap();
            levels.extend(period.as_chunks::<4>().0.iter().copied());
            std::thread::sleep(Duration::from_millis(8));
        }
        fs::remove_file(&pipe).and_then(|()| fs::create_dir(&pipe)).unwrap();
    });
    wait_for("music", || listener.is_finished().then_some(()));
    listener.join().unwrap();

    desk.xdotool("search --name Megascope windowfocus --sync sleep 1 key p");
    let frame = wait_for("a pause", || desk.paused_frame());
    desk.xdotool("key period");
    desk.expect_frame(frame + 1);
    desk.xdotool("key ctrl+q");
    assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
}

impl Desk {
    /// A window that is paused at frame 29, with the pointer over the field of the Watches panel.
    fn open_watches(&self) -> Process {
        let layout = include_str!("../fixtures/window-v1.toml").replace("\"Log\"", "\"Watches\"");
        fs::create_dir(self.file("settings")).unwrap();
        fs::write(self.file("settings/window.toml"), layout).unwrap();
        let window = Process(self.megascope("run rom.bin --debug --pause-at 30").spawn().unwrap());
        self.expect_frame(30);
        self.xdotool("search --name Megascope windowfocus --sync mousemove 800 90 key comma");
        self.expect_frame(29);
        window
    }
}

#[test]
fn text_is_pasted_from_another_program_and_copied_to_one() {
    let desk = Desk::new();
    let _window = desk.open_watches();
    let xclip = |arguments: &[&str]| {
        let mut command = Command::new("xclip");
        command.args(["-selection", "clipboard"]).args(arguments).current_dir(&desk.folder);
        command.env("DISPLAY", &desk.display).stderr(Stdio::null());
        command
    };
    let clipboard_holds =
        |text: &str| (xclip(&["-out"]).output().unwrap().stdout == text.as_bytes()).then_some(());
    fs::write(desk.file("copied.txt"), "12").unwrap();
    let copied = xclip(&["-in", "copied.txt"]).stdout(Stdio::null()).status();
    assert!(copied.expect("this test needs xclip; tools/test installs it").success());
    wait_for("the other program's copy", || clipboard_holds("12"));
    desk.xdotool("click 1 key ctrl+v 3 ctrl+a ctrl+c");
    wait_for("the window's copy", || clipboard_holds("123"));
}

#[test]
fn keys_that_come_before_the_next_frame_still_go_to_the_field() {
    let desk = Desk::new();
    let _window = desk.open_watches();
    // In the game, each of these periods would be a step forward.
    desk.xdotool("click 1 key --delay 0 1 period 5 Return 2 period 5 Escape comma");
    desk.expect_frame(28);
}

#[test]
fn what_is_missing_is_named() {
    let desk = Desk::new();
    let refusal = |command: &mut Command| {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal(desk.megascope("rom.bin").env_remove("DISPLAY")).contains("--headless"));
    let without_gpu = refusal(desk.megascope("rom.bin").env("WGPU_BACKEND", "metal"));
    assert!(without_gpu.contains("mesa-vulkan-drivers"), "{without_gpu}");
}

#[test]
fn a_signal_finishes_the_outputs_and_keeps_the_layout() {
    let desk = Desk::new();
    let line = "run rom.bin --pause-at 30 --press left@20 --record r.txt --save-state s.state";
    let mut window = Process(desk.megascope(line).spawn().unwrap());
    desk.expect_frame(30);
    window.terminate();
    assert!(fs::read_to_string(desk.file("r.txt")).unwrap().contains("stop 31\n20 hold left"));
    assert!(desk.file("s.state").exists() && desk.file("settings/window.toml").exists());
}
