//! The window under sway, where `pixels` draws it.

use super::surface::{DEVICE_LOST, OUT_OF_DATE, SURFACE_LOST};
use super::{Desk, Process, wait_for};
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

const NOBODY: u32 = 65534;

struct Sway {
    _server: Process,
    folder: tempfile::TempDir,
}

impl Sway {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("config"), "xwayland disable\n").unwrap();
        let mut server = Command::new("sway");
        server.args(["--config", "config"]).current_dir(&folder).stderr(Stdio::null());
        server.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
        server.env("XDG_RUNTIME_DIR", folder.path()).env("SWAYSOCK", folder.path().join("control"));
        // sway is not meant to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
            server.uid(NOBODY).gid(NOBODY);
        }
        let server = Process(server.spawn().expect("this test needs sway; tools/test installs it"));
        let sway = Self { _server: server, folder };
        wait_for("sway", || sway.ask("--type get_tree").contains("HEADLESS").then_some(()));
        sway
    }

    fn megascope(&self, desk: &Desk, arguments: &str) -> Command {
        let mut command = desk.megascope(arguments);
        command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", self.folder.path().join("wayland-1"));
        command
    }

    fn ask(&self, arguments: &str) -> String {
        let mut command = Command::new("swaymsg");
        command.arg("--socket").arg(self.folder.path().join("control")).args(arguments.split(' '));
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }
}

#[test]
fn no_fault_of_the_surface_hangs_or_ends_the_window() {
    let sway = Sway::new();
    for (result, period) in [(OUT_OF_DATE, 1), (SURFACE_LOST, 4), (DEVICE_LOST, 4)] {
        let desk = Desk::new();
        let mut window = desk.run_with_fault(sway.megascope(&desk, "rom.bin"), result, period);
        window.terminate();
        assert!(desk.file("settings/window.toml").exists(), "{result}: the end was not orderly");
    }
}

#[test]
fn a_hidden_window_still_serves_its_debugger() {
    let desk = Desk::new();
    let sway = Sway::new();
    // With no Vulkan driver, OpenGL draws.
    for vulkan_drivers in [None, Some(desk.file("no-driver.json"))] {
        let mut command = sway.megascope(&desk, "gdb rom.bin --port 0");
        command.envs(vulkan_drivers.map(|file| ("VK_ICD_FILENAMES", file)));
        let mut window = Process(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(window.0.stderr.as_mut().unwrap()).lines();
        let line =
            lines.find(|line| line.as_ref().unwrap().contains("127.0.0.1:")).unwrap().unwrap();
        let address = line.split_whitespace().last().unwrap();

        sway.ask("workspace 1");
        wait_for("the window", || sway.ask("--type get_tree").contains("Megascope").then_some(()));
        sway.ask("workspace 2");
        assert!(sway.ask("--type get_tree").contains(r#""visible": false"#));

        let target = format!("target remote {address}");
        let script =
            [&target, "break move_actors", "ignore 1 60", "continue", "info break", "kill"];
        let mut gdb = assert_cmd::Command::new("gdb-multiarch");
        gdb.args(["-nx", "-batch"]).args(script.iter().flat_map(|step| ["-ex", step]));
        let output = gdb.arg(desk.file("rom.elf")).timeout(super::PATIENCE).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("already hit 61 times"), "{printed}");
        assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
    }
}
