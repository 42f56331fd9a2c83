//! Cartridges that hold more than a ROM, on the whole console.

use super::Shell;

const MIB: usize = 1 << 20;

/// A ROM that copies the word at each of these addresses to the start of RAM.
pub(super) fn reading(addresses: &[u32], serial: &str, length: usize) -> Vec<u8> {
    let mut image = vec![0, 0xFF, 0xFE, 0, 0, 0, 2, 0];
    image.resize(0x100, 0);
    image.extend(format!("{:128}GM {serial:125}", "SEGA MEGA DRIVE").bytes());
    for (address, target) in addresses.iter().zip((0xFF_0000_u32..).step_by(2)) {
        image.extend([&[0x33, 0xF9], &address.to_be_bytes()[..], &target.to_be_bytes()].concat());
    }
    image.extend([0x60, 0xFE]);
    image.resize(length, 0);
    image
}

pub(super) fn words_read(shell: &Shell, arguments: &str) -> Vec<u8> {
    shell.run(&format!("run {arguments} --headless --frames 1 --dump-ram ram"));
    shell.read("ram")[..4].to_vec()
}

#[test]
fn info_names_the_game_and_what_was_applied() {
    let shell = Shell::new();
    shell.write("rugby.bin", reading(&[], "T-88056-50", 0x400));
    let text = shell.run("info rugby.bin");
    assert!(
        text.contains("Known as   International Rugby") && text.contains("three-button pads"),
        "{text}"
    );
    let json = shell.json("info rugby.bin");
    assert_eq!((&json["pad"], &json["region"]), (&3.into(), &"eu".into()));
    for (options, console) in
        [("", "region eu\npad 3"), ("--pad 6 --region us", "region us\npad 6")]
    {
        shell.run(&format!("run rugby.bin --headless --frames 1 --record play.txt {options}"));
        assert!(String::from_utf8(shell.read("play.txt")).unwrap().contains(console));
    }
    shell.write("boxing.bin", reading(&[], "MK-1215", 0x400));
    let eeprom = serde_json::json!({"kind": "eeprom", "chip": "X24C01", "wiring": "sega"});
    assert_eq!(shell.json("info boxing.bin")["save"], eeprom);
    shell.write("racing.bin", reading(&[], "MK-1229", 0x400));
    shell.refuses("run racing.bin --headless --frames 1", "needs the SVP");
}

#[test]
fn a_flat_rom_answers_where_the_console_would_lock_up() {
    let shell = Shell::new();
    let mut image = reading(&[0x40_0000, 0x80_0000], "", 8 * MIB);
    image[4 * MIB] = 0x44;
    image.extend([0x88, 0x99]);
    shell.write("flat.bin", image);
    assert_eq!(words_read(&shell, "flat.bin"), [0x44, 0, 0x88, 0x99]);
}

#[test]
fn a_second_cartridge_locks_on() {
    let shell = Shell::new();
    let knuckles = reading(&[0x20_0100, 0x30_0100], "MK-1563", 2 * MIB);
    shell.write("patched.bin", [knuckles.clone(), vec![0x77; MIB / 4]].concat());
    shell.write("knuckles.bin", knuckles);
    shell.write("other.bin", reading(&[], "", MIB / 2));
    shell.write("sonic2.bin", reading(&[], "00001051-01", MIB));
    assert_eq!(words_read(&shell, "knuckles.bin"), [0xFF; 4]);
    assert_eq!(words_read(&shell, "knuckles.bin --lock-on other.bin"), b"SESE");
    assert_eq!(words_read(&shell, "patched.bin --lock-on sonic2.bin"), b"SE\x77\x77");
    shell.refuses("info knuckles.bin --lock-on sonic2.bin", "lacks the 256 KiB patch");
    shell.refuses("info other.bin --lock-on sonic2.bin", "no slot");
}
