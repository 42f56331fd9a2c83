//! Devices in the ports, through options, recordings, states, tests and the library.

use super::Shell;
use super::cartridges::{reading, words_read};
use megascope::{Button, Device, Emulator, Pad, Value};

const DATA_1: u32 = 0xA1_0002;
const DATA_2: u32 = 0xA1_0004;

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

#[test]
fn players_are_counted_through_the_ports_and_then_the_j_cart() {
    let shell = Shell::new();
    shell.write("ports.bin", reading(&[DATA_1, DATA_2], "", 0x400));
    let read = |options| words_read(&shell, &format!("ports.bin {options}"));
    assert_eq!(read("--port1 none --press p2:up@0"), [0x7F, 0x7F, 0x7E, 0x7E]);
    assert_eq!(read("--port1 team-player --press p5:b@0"), [0x73, 0x73, 0x6F, 0x6F]);
    assert_eq!(read("--port1 JUSTIFIER --port2 menacer --press p3:a@0"), [0x73, 0x73, 0x42, 0x42]);
    shell.write("j-cart.bin", reading(&[0x38_0000], "T-120066", 0x400));
    let sockets = words_read(&shell, "j-cart.bin --press p3:up@0 --press p4:b@0");
    assert_eq!(sockets[..2], [0x2F, 0x7E]);
}

#[test]
fn input_that_no_device_carries_is_reported() {
    let shell = Shell::new();
    let run = |options: &str| format!("run stars.elf --headless --frames 2 {options}");
    shell.warns(&run("--press p3:a@0"), "no device in port 1 or port 2 carries player 3");
    shell.warns(&run("--press move=1,1@0"), "neither port has a mouse");
    shell.warns(&run("--port2 menacer --press aim=1,1@0"), "the gun is p2");
    shell.warns(&run("--port2 justifier --press p3:b@0"), "the Justifier has only a, start");
    shell.refuses(&run("--port1 ea-4way --port2 mouse"), "takes both ports");
    shell.refuses(&run("--press p9:a@0"), "p1 to p8");
    shell.write("three.txt", "megascope recording 1\n0 hold p3:a\nend\n");
    shell.warns(&run("--input three.txt"), "carries player 3");
    shell.write("slashes.txt", "megascope recording 1\n0 hold a / b / c\nend\n");
    shell.refuses(&run("--input slashes.txt"), "hold p3:start");
}

#[test]
fn recordings_and_states_keep_the_devices_and_all_that_the_players_do() {
    let shell = Shell::new();
    let run = |options: &str| shell.run(&format!("run stars.elf --headless {options}"));
    let play = "--port1 team-player --port2 mouse --press a@1+2 --press p3:b@1+1 --press p5:c+move=3,-4@2+4";
    run(&format!("{play} --frames 8 --record play.txt --save-state whole.state"));
    let lines = "pad 6\ntiming 2\nport1 team-player\nport2 mouse\nstop 8\n1 hold a\n1 hold p3:b\n\
        2 hold p3:none\n2 hold p5:c+move=3,-4\n3 hold none\n6 hold p5:none\nend\n";
    assert!(text(&shell, "play.txt").ends_with(lines), "{}", text(&shell, "play.txt"));
    run("--input play.txt --frames 4 --save-state half.state");
    run("--input play.txt --load-state half.state --frames 4 --record again.txt");
    // A play that begins at a state says again what is held.
    assert_eq!(text(&shell, "again.txt").replace("4 hold none\n", ""), text(&shell, "play.txt"));
    shell.refuses(
        "run stars.elf --headless --frames 1 --load-state half.state --port2 none",
        "another console",
    );
    run("--port1 pad3 --port2 pad3 --press p2:a@0 --frames 1 --record pads.txt");
    assert!(text(&shell, "pads.txt").ends_with("pad 3\ntiming 2\nstop 1\n0 hold none / a\nend\n"));
}

#[test]
fn a_test_names_its_devices() {
    let shell = Shell::new();
    shell.write("ports.bin", reading(&[DATA_2], "", 0x400));
    let test = |device: &str| {
        let steps = "[[step]]\npress = 'p2:a+aim=1,2'\n[[expect]]\nthat = '*(u8*)0xFF0000 == 0x42'";
        shell.write(
            "gun.test.toml",
            format!("rom = 'ports.bin'\nframes = 9\nport2 = '{device}'\n{steps}"),
        );
        shell.try_run("test gun.test.toml")
    };
    let (status, output, errors) = test("menacer");
    assert_eq!(status, Some(0), "{output}{errors}");
    let (status, output, _) = test("justifier");
    assert!(status == Some(1) && output.contains("--port2 justifier"), "{output}");
    let (status, output, errors) = test("zapper");
    assert!(status == Some(2) && (output + &errors).contains(":3: \"zapper\" is not a device"));
}

#[test]
fn the_library_plugs_devices_in() {
    let shell = Shell::new();
    shell.write("ports.bin", reading(&[DATA_2], "", 0x400));
    let devices = (Some(Device::TeamPlayer), Some(Device::Menacer));
    let mut game =
        Emulator::load_with_devices(shell.path("ports.bin"), devices.0, devices.1).unwrap();
    game.take_warnings();
    game.press(Pad::Five, &[Button::Start]);
    game.aim(Pad::Five, None);
    game.run(1);
    assert_eq!(game.evaluate("*(u8*)0xFF0000").unwrap(), Value::Integer(0x48));
    assert!(game.take_warnings().is_empty());
    game.move_mouse(Pad::One, 1, 1);
    assert!(game.take_warnings()[0].contains("neither port has a mouse"));
}
