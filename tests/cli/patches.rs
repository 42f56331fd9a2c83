//! Patches and cheats.

use super::Shell;
use super::cartridges::{reading, words_read};

const PATCH: &[u8] = b"PATCH\0\x10\0\0\x02\xAB\xCDEOF";
const PATCHED: [u8; 4] = [0xAB, 0xCD, 0, 0];
const RUN: &str = "run game.bin --headless --frames 2";

fn game() -> Vec<u8> {
    reading(&[0x1000, 0x9C76], "", 0x1_0000)
}

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("game.bin", game());
    shell
}

fn write_test(shell: &Shell, keys: &str, first_words: &str) {
    let expect = format!("[[expect]]\nthat = '*(u32*)0xFF0000 == {first_words}'");
    shell.write("a.test.toml", format!("rom = 'game.bin'\nframes = 2\n{keys}\n{expect}"));
}

#[test]
fn a_patch_beside_the_rom_is_applied_and_said() {
    let shell = shell();
    shell.write("GAME.Ips", PATCH);
    assert_eq!(words_read(&shell, "game.bin"), PATCHED);
    assert_eq!(words_read(&shell, "game.bin --no-patch"), [0; 4]);
    for command in ["info", "profile", "cheats"] {
        shell.warns(&format!("{command} game.bin"), "applied the patch GAME.Ips");
    }
    assert_eq!(shell.json("info game.bin")["patch"]["file"], "GAME.Ips");
    shell.refuses("info GAME.Ips", "--patch");
    shell.refuses(&format!("{RUN} --no-patch --dump-ram GAME.Ips"), "this is a patch");
    shell.write("game.bps", "BPS1");
    shell.refuses(RUN, "both lie beside");
    shell.refuses(&format!("{RUN} --patch game.bps"), "damaged");
    assert_eq!(words_read(&shell, "game.bin --patch GAME.Ips"), PATCHED);
    assert!(shell.read("game.bin") == game());
}

#[test]
fn states_recordings_and_tests_keep_to_their_own_rom() {
    let shell = shell();
    shell.write("Hack#2.ips", PATCH);
    shell.run(&format!("{RUN} --record plain.txt --save-state plain.state"));
    shell.run(&format!("{RUN} --patch Hack#2.ips --record hack.txt --save-state hack.state"));
    shell.write("game.ips", b"PATCH\0\x10\0\0\x01\x11EOF");
    for play in ["--input plain.txt", "--load-state plain.state"] {
        assert_eq!(words_read(&shell, &format!("game.bin {play}")), [0; 4]);
        shell.refuses(&format!("{RUN} {play} --patch game.ips"), "without the patch game.ips");
    }
    let of_hack = ["--input hack.txt", "--load-state hack.state"];
    for play in of_hack {
        assert_eq!(words_read(&shell, &format!("game.bin {play}")), PATCHED);
        shell.refuses(&format!("{RUN} {play} --no-patch"), "with the patch Hack#2.ips");
    }
    write_test(&shell, "", "0");
    shell.run("test a.test.toml");
    write_test(&shell, "patch = 'Hack#2.ips'\ncheats = ['scra bjx0']", "0xABCD5478");
    shell.run("test a.test.toml");
    write_test(&shell, "cheats = 'scra bjx0'", "1");
    let (_, report, _) = shell.try_run("test a.test.toml");
    assert!(report.contains("--no-patch --cheat SCRA-BJX0"), "{report}");
    write_test(&shell, "input = 'hack.txt'", "0");
    assert_eq!(shell.try_run("test a.test.toml").0, Some(2));
    std::fs::remove_file(shell.path("Hack#2.ips")).unwrap();
    of_hack.iter().for_each(|play| shell.refuses(&format!("{RUN} {play}"), "patch Hack#2.ips"));
    shell.write("game.ips", PATCH);
    assert_eq!(words_read(&shell, "game.bin --input hack.txt"), PATCHED);
}

#[test]
fn edits_are_exported_without_the_cheats() {
    let shell = shell();
    for name in ["out.ips", "out.bps"] {
        let edit = "--set *(u16*)0x1000=0xABCD@0 --cheat SCRA-BJX0";
        shell.run(&format!("{RUN} {edit} --export-patch {name}"));
        assert_eq!(words_read(&shell, &format!("game.bin --patch {name}")), PATCHED);
    }
    assert_eq!(shell.read("out.ips"), PATCH);
    shell.refuses("info stars.elf --patch out.bps", "for another ROM");
    shell.refuses(&format!("{RUN} --export-patch out.ips"), "nothing to export");
    shell.refuses(&format!("{RUN} --export-patch out.bin"), ".ips or .bps");
}

#[test]
fn a_patched_game_keeps_its_symbols_and_its_board() {
    let shell = shell();
    shell.copy("roms/star-catcher/rom.bin", "stars.bin");
    shell.write("stars.ips", b"PATCH\0\x02\0\0\0\x10\0\x4EEOF");
    let info = shell.json("info stars.bin");
    assert!(info["symbols"]["file"] == "stars.elf" && info["warnings"] == serde_json::json!([]));
    shell.write("rugby.bin", reading(&[], "T-88056-50", 0x400));
    shell.write("rugby.ips", b"PATCH\0\x01\x80\0\0\0\x0E EOF");
    let info = shell.json("info rugby.bin");
    assert!(info["header"]["serial"] == "" && info["pad"] == 3 && info["region"] == "eu");
}

#[test]
fn a_patch_may_be_for_either_cartridge_of_a_pair() {
    let shell = shell();
    shell.write("knuckles.bin", reading(&[0x1000, 0x20_1000], "MK-1563", 2 << 20));
    for (rom, words) in [("knuckles.bin", PATCHED), ("game.bin", [0, 0, 0xAB, 0xCD])] {
        let edit = "--set *(u16*)0x1000=0xABCD@0 --export-patch one.bps";
        shell.run(&format!("run {rom} --headless --frames 1 {edit}"));
        assert_eq!(words_read(&shell, "knuckles.bin --lock-on game.bin --patch one.bps"), words);
    }
    let test = "rom = 'knuckles.bin'\nlock_on = 'game.bin'\npatch = 'one.bps'\nframes = 1";
    shell.write("a.test.toml", format!("{test}\n[[expect]]\nthat = '*(u32*)0xFF0000 == 0xABCD'"));
    shell.run("test a.test.toml");
}

#[test]
fn what_a_search_writes_replays_with_its_patch_and_cheats() {
    let shell = shell();
    shell.write("hack.ips", PATCH);
    let never = "--never *(u32*)0xFF0000==0xABCD5478";
    let search =
        format!("explore game.bin --patch hack.ips --cheat SCRA-BJX0 {never} --frames 600");
    let found: serde_json::Value =
        serde_json::from_str(&shell.try_run(&format!("{search} -o found --json")).1).unwrap();
    let finding = found["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "never");
    let path = |key: &str| finding.unwrap()[key].as_str().unwrap();
    let words = words_read(&shell, &format!("game.bin --input {}", path("recording")));
    assert_eq!(words, [0xAB, 0xCD, 0x54, 0x78]);
    assert_eq!(shell.try_run(&format!("test {}", path("test"))).0, Some(1));
}

#[test]
fn cheats_are_typed_or_saved() {
    let shell = shell();
    assert_eq!(words_read(&shell, "game.bin --cheat scrabjxo+FF0001:0007"), [0, 7, 0x54, 0x78]);
    shell.refuses(&format!("{RUN} --cheat 97JT-EVSG"), "past the end of this ROM");
    shell.write("game.cheats.toml", "# Mine\r\n[[cheat]]\r\ncode = 'FF0000:1234'\r\n");
    shell.run("cheats game.bin --add SCRA-BJX0 --name Rings --on ff0000:1234");
    shell.refuses("cheats game.bin --add SCRA-BJX0 --name rings", "already");
    let list = shell.json("cheats game.bin --off RINGS")["cheats"].take();
    assert!(list[0]["on"] == true && list[1]["on"] == false, "{list}");
    assert_eq!(words_read(&shell, "game.bin --cheat rings"), [0, 0, 0x54, 0x78]);
    shell.run("cheats game.bin --remove rings");
    let text = String::from_utf8(shell.read("game.cheats.toml")).unwrap();
    assert_eq!(text, "# Mine\r\n[[cheat]]\r\ncode = 'FF0000:1234'\r\non = true\r\n");
    shell.write("game.cheats.toml", "[[cheat]]\ncode = 'FF'");
    shell.refuses("cheats game.bin --add SCRA-BJX0", "game.cheats.toml:2");
}
