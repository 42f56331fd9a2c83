//! Names from a profile and from a short symbol file, on a program that has no others.

use super::*;
use crate::console::address::Address;
use crate::inspector::Cpu;
use crate::inspector::breakpoints::{Breakpoint, Trigger};
use crate::inspector::profiler::Profiler;
use crate::symbols::Symbols;
use std::path::Path;

/// Calls a routine at 0x400 that counts in 0xFF0010 and returns, and a long one right after it.
pub(super) fn two_routines() -> Game {
    let main = for_ever(&[CALL, &[0x4EB8, 0x410], WAIT]);
    let short = [&work(9)[..], &[0x5239, 0x00FF, 0x0010, RTS]].concat();
    program(&main, SIGNAL, &[&short[..], &work(999), &[RTS]].concat())
}

fn with_symbols(game: Game, text: &str) -> Game {
    let symbols = Symbols::parse(Path::new("game.sym"), text.as_bytes(), game.rom.bytes());
    Game { symbols: Arc::new(symbols.unwrap()), ..game }
}

fn running_cycles(inspector: Inspector, function: &str) -> Option<u64> {
    let profile = Profiler::replay(Cpu::M68k, &after(4, inspector).play, 2..3).unwrap();
    profile.functions.iter().find(|it| &*it.name == function).map(|it| it.own.running)
}

fn name_at(inspector: &Inspector, address: u32) -> String {
    inspector.symbols().describe(Address::new(address)).unwrap_or_default()
}

#[test]
fn one_label_names_its_own_routine_and_no_more() {
    let by_file = |text| with_profile(with_symbols(two_routines(), text), "");
    let ways: [&dyn Fn() -> Inspector; 5] = [
        &|| by_file("Count equ $400"),
        &|| by_file("00000400 T Count"),
        &|| by_file("00000400 Count"),
        &|| with_profile(two_routines(), "[labels]\nCount = 0x400"),
        &|| with_profile(two_routines(), "[phases.rename]\n0x400 = 'Count'"),
    ];
    for way in ways {
        assert_eq!(way().game().warnings(), [""; 0]);
        let names = [0x400, 0x40E, 0x410].map(|at| name_at(&way(), at));
        assert_eq!(names, ["Count", "Count+0xE", ""]);
        // By Motorola's tables 8 + 9 * 10 + 14 + 20 + 16, and the bus's refresh adds a few.
        assert!((148..160).contains(&running_cycles(way(), "Count").unwrap()));
        assert!(running_cycles(way(), "0x000410").unwrap() > 10_000);
    }
}

#[test]
fn a_routine_that_runs_on_into_another_does_not_take_its_calls() {
    // The second routine is called through a register, which reading the code does not show.
    let main = for_ever(&[CALL, &[0x303C, 0x402, 0x3240, 0x4E91], WAIT]);
    let game = program(&main, SIGNAL, &[&[0x4E71][..], &work(99), &[RTS]].concat());
    let open = || with_profile(game.clone(), "[labels]\nFirst = 0x400");
    let [first, second] = ["First", "0x000402"].map(|name| running_cycles(open(), name).unwrap());
    assert!(first > 1000 && first.abs_diff(second) < 12, "{first} and {second}");
}

#[test]
fn a_label_within_a_routine_leaves_the_routine_whole() {
    let inspector = with_profile(two_routines(), "[labels]\nCount = 0x400\nAgain = 'Count + 4'");
    assert_eq!([0x404, 0x408].map(|at| name_at(&inspector, at)), ["Again", "Count+0x8"]);
    assert_eq!(inspector.listing(Cpu::M68k).lines(0x404, 1)[0].text, "dbf d0,Again");
    assert_eq!(running_cycles(inspector, "Again"), None);
}

#[test]
fn a_few_labels_are_of_another_build_only_if_they_split_instructions() {
    let is_stale = |text| with_symbols(two_routines(), text).symbols.other_build.is_some();
    assert!(!is_stale("a equ $400\nb equ $404\nc equ $408"));
    assert!(is_stale("a equ $402\nb equ $406\nc equ $40A"));
}

#[test]
fn a_profiles_names_reach_code_phases_breakpoints_and_why() {
    let profile = "[labels]\nCount = '$400'\n[variables]\nticks = 'u8 @ 0xE00010'";
    let mut inspector = after(3, with_profile(two_routines(), profile));
    assert_eq!(inspector.listing(Cpu::M68k).lines(0x408, 1)[0].text, "addq.b #1,ticks");
    assert_eq!([0xFF0010, 0xFF0011].map(|at| name_at(&inspector, at)), ["ticks", ""]);
    assert!(inspector.report().phases.iter().any(|phase| &*phase.name == "Count"));
    assert_eq!(number(&inspector, "Count"), 1024.0);
    let globals = crate::inspector::globals::list(&inspector.profile().scope);
    assert_eq!(Vec::from_iter(globals.iter().map(|it| &*it.item.name)), ["ticks"]);

    let trigger = Trigger::parse("Count", &inspector.stack()).unwrap();
    inspector.breakpoints.add(Breakpoint::new(trigger), &inspector.play).unwrap();
    assert!(inspector.run_frame().is_some());
    assert_eq!(number(&inspector, "$pc"), 1024.0);
}
