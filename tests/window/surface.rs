//! The window goes on drawing, whatever is done to its size and whichever driver there is.

use super::{Desk, Process, SCREEN, wait_for};
use std::fs;
use std::process::Command;

/// Blue, green and red.
const MENU_COLOR: [u8; 3] = [0x27, 0x1F, 0x1B];

impl Desk {
    /// Xvfb keeps its screen in a file, behind a header.
    fn color_at(&self, x: usize, y: usize) -> [u8; 3] {
        let file = fs::read(self.file("Xvfb_screen0")).unwrap();
        let pixels = &file[file.len() - 4 * SCREEN[0] * SCREEN[1]..];
        pixels[4 * (y * SCREEN[0] + x)..][..3].try_into().unwrap()
    }

    /// The window is made larger than it has been, so only a new frame can reach its edge.
    fn expect_drawing_and_quit(&self, mut window: Process) {
        self.xdotool("search --name Megascope windowsize 1200 700 windowfocus --sync key p");
        wait_for("a pause", || self.paused_frame());
        wait_for("a new frame", || (self.color_at(1198, 2) == MENU_COLOR).then_some(()));
        self.xdotool("key ctrl+q");
        assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
    }
}

fn survives_resizing(desk: &Desk, command: &mut Command) {
    let mut window = Process(command.spawn().unwrap());
    wait_for("the first frame", || {
        assert_eq!(window.0.try_wait().unwrap(), None);
        (desk.color_at(400, 2) == MENU_COLOR).then_some(())
    });
    let id = desk.xdotool("search --name Megascope");
    let id = id.trim();
    for step in 0..500 {
        let width = 260 + step * 37 % 700;
        let height = 230 + step * 53 % 500;
        desk.xdotool(&format!("windowsize {id} {width} {height}"));
    }
    desk.expect_drawing_and_quit(window);
}

#[test]
fn five_hundred_quick_resizes_do_no_harm() {
    let desk = Desk::new();
    survives_resizing(&desk, &mut desk.megascope("rom.bin"));
}

#[test]
fn opengl_serves_where_there_is_no_vulkan() {
    let desk = Desk::new();
    let mut command = desk.megascope("rom.bin");
    survives_resizing(&desk, command.env("VK_ICD_FILENAMES", desk.file("no-driver.json")));
}

pub(super) const OUT_OF_DATE: i32 = -1_000_001_004;
pub(super) const SURFACE_LOST: i32 = -1_000_000_000;
pub(super) const DEVICE_LOST: i32 = -4;

impl Desk {
    /// Runs until the driver has failed three times, on every `period`th request for a frame.
    pub(super) fn run_with_fault(&self, mut command: Command, result: i32, period: u32) -> Process {
        let library = self.compile_library("faulty-gpu");
        let driver = serde_json::json!({
            "file_format_version": "1.0.0",
            "ICD": { "library_path": library, "api_version": "1.1.0" },
        });
        fs::write(self.file("driver.json"), driver.to_string()).unwrap();
        command.env("VK_ICD_FILENAMES", self.file("driver.json"));
        let mut window =
            Process(command.env("FAULT", format!("{result} {period}")).spawn().unwrap());
        wait_for("three faults", || {
            assert_eq!(window.0.try_wait().unwrap(), None, "{result}");
            let requests = fs::read_to_string(self.file("requests.txt")).ok()?;
            (requests.matches('F').count() >= 3).then_some(())
        });
        window
    }
}

#[test]
fn drawing_goes_on_after_a_lost_surface_or_device() {
    for result in [OUT_OF_DATE, SURFACE_LOST, DEVICE_LOST] {
        let desk = Desk::new();
        let window = desk.run_with_fault(desk.megascope("rom.bin"), result, 4);
        desk.expect_drawing_and_quit(window);
    }
}

#[test]
fn a_surface_that_stays_outdated_does_not_hang_the_window() {
    let desk = Desk::new();
    let mut window = desk.run_with_fault(desk.megascope("rom.bin"), OUT_OF_DATE, 1);
    desk.xdotool("search --name Megascope windowfocus --sync key ctrl+q");
    assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
}
