//! Saved variables, across power cuts and new builds.

use crate::harness::Rom;
use std::fs;

fn game(name: &str, declarations: &str) -> Rom {
    Rom::of(name, format!("game \"G\" {{ format 2 }}
        {declarations}
        saved var best = 10; saved var name = \"Ann\"; saved long array times[2] = 5; var found
        scene s {{ on start {{ found = has_save }}; on update {{
            when pressed(a) {{ best += 1; name = \"{{name}}!\"; times[1] = 100000 + best; save; best += 100 }}
            when pressed(b) {{ load }}
            when pressed(c) {{ erase save }} }} }}"))
}

#[test]
fn saved_values_outlast_the_power_and_a_new_build() {
    let rom = game("saves", "saved var dropped = 3");
    // The header's layout for battery RAM on odd addresses.
    assert_eq!(rom.read("rom.bin")[0x1B0..0x1BC], *b"RA\xF8\x20\x00\x20\x00\x01\x00\x20\xFF\xFF");
    let file = rom.folder.join("game.srm");
    let file = file.to_str().unwrap();
    let play = |presses: &str| {
        rom.pressing(presses).megascope("run", &["--headless", "--frames", "80", "--sram", file])
    };
    let holds = |rom: &Rom, expression: &str| {
        assert_eq!(
            rom.megascope("inspect", &["--frame", "70", "--sram-copy", file, "--eval", expression])
                .trim(),
            "1",
            "{expression}"
        );
    };
    play("");
    play("a@30 b@40 a@50");
    holds(
        &rom,
        "found && best == 12 && times[0] == 5 && times[1] == 100012 && name[4] == 33 && !name[5]",
    );
    holds(
        &game("saves-later", "saved var added = 7"),
        "added == 7 && best == 12 && times[1] == 100012",
    );
    rom.pressing("a@30").assert_clean(60);

    // The second save went to the second slot. With a byte of it wrong, the first is read.
    let whole = fs::read(file).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2 + 41] ^= 1;
    fs::write(file, damaged).unwrap();
    holds(&rom, "found && best == 11");
    fs::write(file, whole).unwrap();
    play("c@30");
    holds(&rom, "!found && best == 10 && !name[3]");
}
