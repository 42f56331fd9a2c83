//! A phase that a frame's end cuts goes on in the next frame, under the same name and parents.

use super::*;
use crate::engine::phases::{Phase, PhaseKind};
use crate::inspector::reports::FrameReport;

/// Works for a frame and a half in every other vertical interrupt.
const SLOW_HANDLER: &[u16] = &[0x0878, 0, 0x8004, 0x6708, 0x303C, 19_000, 0x51C8, 0xFFFE, RTE];

/// The labels of the chosen phases, each after those of its parents.
fn paths(phases: &[Phase], is_chosen: &dyn Fn(&Phase) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for phase in phases {
        found.extend(is_chosen(phase).then(|| phase.label().into_owned()));
        let inner = paths(&phase.children, is_chosen).into_iter();
        found.extend(inner.map(|path| format!("{} > {path}", phase.label())));
    }
    found.sort();
    found
}

/// Each frame's phases, once their sums and their cuts are found to be right.
#[track_caller]
pub(super) fn checked_phases(mut inspector: Inspector, frames: u64) -> Vec<Vec<Phase>> {
    let mut all = Vec::<Vec<Phase>>::new();
    for frame in 0..frames {
        inspector.finish_frame();
        let FrameReport { phases, timing, .. } = inspector.report();
        let sum: u32 = phases.iter().map(|phase| phase.cycles).sum();
        assert_eq!(sum, timing.cycles, "frame {frame}: {phases:#?}");
        let earlier = all.last().map_or(&[][..], Vec::as_slice);
        // The main loop's own time may have the last cycle, and a call the next.
        let is_call = |phase: &Phase| !phase.kind.lies_between_calls();
        assert_eq!(
            paths(earlier, &|phase| is_call(phase) && phase.unfinished),
            paths(&phases, &|phase| is_call(phase) && phase.continued),
            "frame {frame}"
        );
        let unfinished = paths(earlier, &|phase| phase.unfinished);
        for path in paths(&phases, &|phase| phase.continued) {
            assert!(unfinished.contains(&path), "frame {frame}: {path}");
        }
        all.push(phases);
    }
    all
}

fn continued(frames: &[Vec<Phase>]) -> Vec<String> {
    frames.iter().flat_map(|phases| paths(phases, &|phase| phase.continued)).collect()
}

fn has(paths: &[String], wanted: &str) -> bool {
    paths.iter().any(|path| path == wanted)
}

fn run(main: &[u16], handler: &[u16], function: &[u16], frames: u64) -> Vec<Vec<Phase>> {
    checked_phases(inspect(program(main, handler, function), start(&[])), frames)
}

#[test]
fn a_call_or_a_return_may_be_the_instruction_that_crosses_the_cut() {
    for turns in 0..4 {
        let frames = run(&for_ever(&[&work(turns), CALL]), &[RTE], &[0x5278, 0x8002, RTS], 40);
        assert!(has(&continued(&frames), "0x000400"));
        let calls: Vec<_> = frames.iter().flatten().filter(|it| &*it.name == "0x000400").collect();
        // The ADDQ and the RTS take 32 cycles, wherever the cut falls.
        for pair in calls.windows(2).filter(|pair| pair[1].continued) {
            assert!(pair[0].cycles + pair[1].cycles >= 32, "{pair:#?}");
        }
    }
}

#[test]
fn a_function_becomes_the_main_loop_between_its_calls() {
    // The loop calls the wait that follows it.
    let scene = [&for_ever(&[&[0x6102]]), WAIT, &[RTS]].concat();
    let frames = run(CALL, SIGNAL, &scene, 8);
    let continued = continued(&frames);
    assert_eq!(continued[..2], ["0x000400", "0x000400 > 0x000404"]);
    assert_eq!(continued.last().unwrap(), "0x000404");
    checked_phases(demo(PLAY), 40);
}

#[test]
fn a_function_that_makes_no_call_becomes_the_main_loop_too() {
    let frames = run(CALL, &[RTE], &[0x60FE], 8);
    assert_eq!(continued(&frames).first().unwrap(), "0x000400");
    assert_eq!(continued(&frames[7..]), ["0x000400 (waiting)"]);
}

#[test]
fn a_call_stays_a_phase_while_an_interrupt_takes_the_whole_frame() {
    let handler = [&work(30_000)[..], &[RTE]].concat();
    let function = [&work(60_000)[..], &[RTS]].concat();
    let frames = run(&for_ever(&[CALL]), &handler, &function, 6);
    let call = frames[2].iter().find(|phase| phase.kind == PhaseKind::Call).unwrap();
    assert_eq!((call.cycles, call.continued, call.unfinished), (0, true, true));
}

#[test]
fn a_task_that_is_resumed_frames_later_is_not_continued() {
    let task = FUNCTION as u16 + 6;
    // A1 is the task's stack and A2 its place. The supervisor works for two frames, then yields.
    let main = [&[0x43F8, 0xF000, 0x4E61, 0x45F8, task][..], &for_ever(&[&work(30_000), CALL])];
    let yield_and_task = [0x2F0A, 0x4267, RTE, 0x6102, 0x4E71, 0x5280, 0x60FC];
    // From user mode, it notes the task's place and returns from the yield.
    let handler = [0x0817, 5, 0x660A, 0x544F, 0x245F, 0x46FC, 0x2000, RTS, RTE];
    let frames = run(&main.concat(), &handler, &yield_and_task, 12);
    assert!(has(&continued(&frames[6..]), "user task > 0x00040A"));
}

#[test]
fn a_jump_table_entry_keeps_its_name_across_a_cut() {
    let entry = [0x4EF8, FUNCTION as u16 + 4, 0x5278, 0x8002, RTS];
    let frames = run(&for_ever(&[CALL]), SLOW_HANDLER, &entry, 60);
    assert!(has(&continued(&frames), "0x000400"));
}

#[test]
fn a_probe_cannot_rename_what_the_last_frame_has_shown() {
    let function = [&work(15_000)[..], &work(100), &[RTS]].concat();
    let game = || program(&for_ever(&[CALL]), &[RTE], &function);
    let halfway = "[[probe]]\nlabel = '0x408'\nphase = 'ending'\n";
    let frames = checked_phases(with_profile(game(), halfway), 4);
    assert_eq!(paths(&frames[1], &|it| it.continued), ["0x000400"]);
    assert!(has(&paths(&frames[1], &|_| true), "ending"));
    let on_return = "[[probe]]\nreturn = 'wait_for_frame'\nphase = 'waited'\n";
    assert!(has(&continued(&checked_phases(demo_with_profile(on_return), 40)), "wait_for_frame"));
}

#[test]
fn a_cut_call_stays_whole_when_the_phase_variable_changes_within_it() {
    for turns in [0, 1, 3000] {
        // It counts, and calls the work that follows it.
        let function = [&[0x5278, 0x8002, 0x6102, RTS][..], &work(turns), &[RTS]].concat();
        let game = program(&for_ever(&[CALL]), &[RTE], &function);
        let frames =
            checked_phases(with_profile(game, "[phases]\nvariable = '*(u16*)0xFF8002'\n"), 20);
        assert!(continued(&frames).iter().any(|path| path.ends_with(" > 0x000400 > 0x000408")));
    }
}
