//! Patches and cheats in the window.

use super::*;

#[test]
fn a_patch_outlasts_a_reload_and_has_slots_of_its_own() {
    let mut bench = Bench::new(5, &[], None);
    bench.press("F5");
    let unpatched_slot = fs::read(bench.file("rom.0.state")).unwrap();
    let patch = bench.file("French.ips");
    fs::write(&patch, b"PATCH\0\x01\xF8\0\x01\x77EOF").unwrap();
    bench.ui.state_mut().open(&patch);
    bench.wait(0.1);
    bench.press("Ctrl+Shift+R");
    assert!(bench.shows("Patched") && bench.ui.state().title().contains("+ French.ips"));
    assert_eq!(bench.value("*(u8*)0x1F8"), 119.0);
    bench.press("F5");
    assert!(bench.file("rom.french.ips.0.state").exists());
    assert!(fs::read(bench.file("rom.0.state")).unwrap() == unpatched_slot);
    let battery = bench.ui.state().game.inspector().game().default_battery_path();
    assert_eq!(battery, Some(bench.file("rom.french.ips.srm")));
    bench.click("File");
    bench.click("Patch ⏵");
    bench.click("Restart without the patch");
    assert!(!bench.shows("Patched") && bench.value("*(u8*)0x1F8") != 119.0);
}

#[test]
fn a_cheat_is_added_saved_and_switched() {
    let mut bench = Bench::new(5, &[], None);
    let is_on = |bench: &Bench| bench.value("*(u16*)0x1F8") == f64::from(0xABCD);
    bench.press("F1");
    bench.press("F10");
    bench.enter("0001f8 abcd");
    assert!(is_on(&bench) && bench.shows("1 cheat code"));
    bench.press("F10");
    bench.ui.state_mut().reload();
    assert!(is_on(&bench));
    let rom = bench.file("rom.bin");
    bench.ui.state_mut().open(&rom);
    assert!(is_on(&bench));
    bench.press("F10");
    bench.click("0001F8:ABCD");
    assert!(!is_on(&bench));
    assert!(fs::read_to_string(bench.file("rom.cheats.toml")).unwrap().contains("on = false"));
    bench.enter("SCRA");
    assert!(bench.shows("is no cheat code"));
}
