//! The main loop's own code and waiting, which make the top-level phases add up to the frame.

use super::cuts::checked_phases;
use super::*;
use crate::engine::phases::{Phase, PhaseKind};
use crate::inspector::reports::FrameReport;
use crate::inspector::stepping::{Direction, Motion};

fn of_kind(report: &FrameReport, kind: PhaseKind) -> &Phase {
    report.phases.iter().find(|phase| phase.kind == kind).unwrap()
}

/// Returns how many of the main loop's own phases were continued.
#[track_caller]
fn check_sums_and_cuts(inspector: Inspector, frames: u64) -> usize {
    let phases = checked_phases(inspector, frames).into_iter().flatten();
    phases.filter(|phase| phase.kind.lies_between_calls() && phase.continued).count()
}

#[test]
fn an_inlined_wait_is_parted_from_inlined_work() {
    let function = [&work(100)[..], &[RTS]].concat();
    let main = for_ever(&[&work(2000), CALL, &work(1000), WAIT]);
    let report = after(10, inspect(program(&main, SIGNAL, &function), start(&[]))).report();
    let [own, wait] = [PhaseKind::OwnCode, PhaseKind::Wait].map(|kind| of_kind(&report, kind));
    assert_eq!([own.label(), wait.label()], ["main loop (own code)", "main loop (waiting)"]);
    assert!((30_000..31_500).contains(&own.cycles), "{own:#?}");
    assert_eq!((own.pieces().count(), wait.cycles), (2, report.timing.idle_cycles));
    assert!(wait.continued && wait.unfinished && !own.continued && !own.unfinished);
}

#[test]
fn the_function_that_holds_the_loop_gives_the_name() {
    let inspector = after(40, demo(&[]));
    assert_eq!(&*of_kind(&inspector.report(), PhaseKind::OwnCode).name, "main");
    let renamed = after(40, demo_with_profile("[phases]\nrename = { main = 'game' }\n"));
    assert_eq!(&*of_kind(&renamed.report(), PhaseKind::OwnCode).name, "game");
    // The loop calls the RTS that follows it.
    let scene = [for_ever(&[&[0x610C], WAIT]), vec![RTS]].concat();
    let game = program(CALL, SIGNAL, &scene);
    let without_symbols = after(10, inspect(game, start(&[]))).report();
    assert_eq!(&*of_kind(&without_symbols, PhaseKind::OwnCode).name, "0x000400");
}

#[test]
fn what_a_profile_hides_is_the_loops_own() {
    let shown = after(40, demo(&[])).report();
    let hidden = after(40, demo_with_profile("[phases]\nonly = ['read_pad']\n")).report();
    let collide = shown.phases.iter().find(|phase| &*phase.name == "collide").unwrap();
    assert!(of_kind(&hidden, PhaseKind::OwnCode).cycles > collide.cycles);
    assert_eq!(of_kind(&hidden, PhaseKind::Wait).cycles, hidden.timing.idle_cycles);
}

#[test]
fn whole_games_add_up_in_every_frame() {
    check_sums_and_cuts(demo(PLAY), 80);
    check_sums_and_cuts(demo_with_profile("[phases]\nvariable = 'game.ticks'\n"), 40);
    // This cannot be read until the first tick, which starts in the midst of a frame.
    check_sums_and_cuts(demo_with_profile("[phases]\nvariable = '9 / game.ticks'\n"), 40);
    let generated = Game::open(&GameFiles::default()).unwrap();
    assert!(check_sums_and_cuts(inspect(generated, start(&["start@100"])), 130) > 50);
}

#[test]
fn a_cut_may_fall_anywhere_between_short_calls() {
    for turns in 0..4 {
        let game = program(&for_ever(&[&work(turns), CALL]), &[RTE], &[0x5278, 0x8002, RTS]);
        assert!((1..39).contains(&check_sums_and_cuts(inspect(game, start(&[])), 40)));
    }
}

#[test]
fn a_frame_under_way_adds_up_too() {
    let mut inspector = after(40, demo(&[]));
    for _ in 0..40 {
        inspector.go(Motion::Scanline, Direction::Forward);
        let report = inspector.report();
        assert_eq!(report.phases.iter().map(|it| it.cycles).sum::<u32>(), report.timing.cycles);
    }
}

#[test]
fn own_code_that_overruns_is_cut_and_is_named_as_the_cause() {
    // The count of turns is a variable.
    let main = for_ever(&[&[0x3038, 0x8002, 0x51C8, 0xFFFE], WAIT]);
    let mut inspector = after(20, inspect(program(&main, SIGNAL, &[]), start(&[])));
    let turns = inspector.expressions().place_of("*(u16*)0xFF8002").unwrap();
    inspector.edit().set(&turns, "15000").unwrap();
    inspector.finish_frame();
    assert!(of_kind(&inspector.report(), PhaseKind::OwnCode).unfinished);
    assert_eq!(inspector.reports.growth(&inspector.play, 20)[0].label(), "main loop (own code)");
    inspector.finish_frame();
    assert!(of_kind(&inspector.report(), PhaseKind::OwnCode).continued);
}
