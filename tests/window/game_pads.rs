//! USB pads, for which `mock-pad.c` stands in. The numbers are those of SDL's database and of
//! Linux's `input-event-codes.h`.

use super::{Desk, Process, wait_for};
use std::fs;
use std::io::Write;
use std::process::Command;

#[derive(Clone, Copy)]
enum Input {
    Button(u16),
    /// With its value when pressed. It rests at the middle of 0 to 255.
    Axis(u16, i32),
    Hat(u16, i32),
}
use Input::{Axis, Button, Hat};

impl Input {
    /// A `struct input_event`, and the one that ends the report.
    fn report(self, is_pressed: bool) -> Vec<u8> {
        let (kind, code, value) = match self {
            Button(code) => (1u16, code, i32::from(is_pressed)),
            Axis(code, value) => (3, code, if is_pressed { value } else { 127 }),
            Hat(code, value) => (3, 0x10 + code, if is_pressed { value } else { 0 }),
        };
        let time = [0; 2 * size_of::<usize>()];
        let kind = kind.to_ne_bytes();
        let code = code.to_ne_bytes();
        [&time[..], &kind, &code, &value.to_ne_bytes(), &time, &[0; 8]].concat()
    }
}

fn d_pad(across: u16, down: u16) -> [(Input, &'static str); 4] {
    [
        (Axis(down, 0), "up"),
        (Axis(down, 255), "down"),
        (Axis(across, 0), "left"),
        (Axis(across, 255), "right"),
    ]
}

/// Each name with its button's place on the pad.
fn buttons(first: u16, names: &'static str, places: &[u16]) -> Vec<(Input, &'static str)> {
    places.iter().map(|place| Button(first + place)).zip(names.split(' ')).collect()
}

/// Steps one frame with each input held, and reads from the recording what the console was given.
fn expect(pad: &str, settings: &str, inputs: &[&[(Input, &str)]]) {
    let desk = Desk::new();
    let inputs = inputs.concat();
    assert!(Command::new("mkfifo").arg(desk.file("event0")).status().unwrap().success());
    fs::create_dir(desk.file("settings")).unwrap();
    fs::write(desk.file("settings/settings.toml"), settings).unwrap();
    let mut command = desk.megascope("run rom.bin --pause-at 1 --record seen.txt");
    command.env("PAD", pad).env("PAD_FIFO", desk.file("event0"));
    command
        .env("LD_PRELOAD", desk.compile_library("mock-pad"))
        .env_remove("SDL_GAMECONTROLLERCONFIG");
    let mut window = Process(command.spawn().unwrap());
    desk.expect_frame(1);
    desk.xdotool("search --name Megascope windowsize 256 224 windowfocus --sync");
    let mut device = fs::File::options().write(true).open(desk.file("event0")).unwrap();
    for ((input, _), frame) in inputs.iter().zip(2..) {
        device.write_all(&input.report(true)).unwrap();
        desk.xdotool("key period");
        desk.expect_frame(frame);
        device.write_all(&input.report(false)).unwrap();
    }
    desk.xdotool("key ctrl+q");
    assert!(wait_for("the exit", || window.0.try_wait().unwrap()).success());
    let recording = fs::read_to_string(desk.file("seen.txt")).unwrap();
    let held = recording.lines().filter_map(|line| Some(line.split_once(" hold ")?.1));
    let names: Vec<_> = inputs.iter().map(|input| input.1).collect();
    assert_eq!(held.take(names.len()).collect::<Vec<_>>(), names, "{pad}");
}

const ALL: &str = "a b c x y z start mode";

#[test]
fn sega_pads_have_their_d_pads_and_their_own_layout() {
    let three_buttons = buttons(0x120, "a b c start", &[2, 1, 5, 9]);
    expect("ca3 25 111 0 120", "", &[&d_pad(3, 4), &three_buttons]);
    expect("79 11 111 0 120", "", &[&d_pad(0, 1), &buttons(0x120, ALL, &[1, 2, 4, 0, 3, 5, 9, 8])]);
}

#[test]
fn a_pad_whose_driver_names_c_and_z_follows_its_letters() {
    expect(
        "1234 1 1 0 130",
        "",
        &[&d_pad(0, 1), &buttons(0x130, ALL, &[0, 1, 2, 3, 4, 5, 11, 10])],
    );
}

#[test]
fn a_common_pad_has_its_hat_its_stick_and_the_first_versions_bindings() {
    let hat = [(Hat(1, -1), "up"), (Hat(1, 1), "down"), (Hat(0, -1), "left"), (Hat(0, 1), "right")];
    let others = buttons(0x130, "b c x y z start mode", &[0, 1, 4, 3, 5, 7, 6]);
    let settings = include_str!("../fixtures/settings-v1.toml");
    expect("45e 28e 114 1 130", settings, &[&hat, &d_pad(0, 1), &[(Axis(5, 255), "a")], &others]);
}

#[test]
fn an_unknown_pad_plays_and_takes_buttons_and_half_axes_by_number() {
    let settings = r#"
        [controls.game_pads."1234:0002"]
        up = "Axis4-"
        x = "Axis0+"
        start = "Button299"
    "#;
    let bound = [(Axis(4, 0), "up"), (Axis(0, 255), "x"), (Button(299), "start")];
    let guessed = buttons(0x120, "a b c", &[0, 1, 2]);
    expect("1234 2 1 0 120", settings, &[&bound, &[(Axis(0, 0), "left")], &guessed]);
}
