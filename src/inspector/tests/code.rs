//! Breakpoints, stepping, locals, the trace and the profiler.

use super::*;
use crate::console::address::Address;
use crate::console::m68k::Vector;
use crate::debug::recording::{Builds, Recording};
use crate::debug::registers::CpuRegister;
use crate::inspector::Break;
use crate::inspector::Cpu;
use crate::inspector::breakpoints::Breakpoint;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::m68k::trace::last_instructions;
use crate::inspector::profiler::CallNode;
use crate::inspector::profiler::Profiler;
use crate::inspector::stepping::Direction::{Back, Forward};
use crate::inspector::stepping::Stepper;
use crate::inspector::stepping::{Direction, Grain, Motion};

const FOR_EVER: u16 = 0x60FE;
/// Sends 64 words from the ROM's start to VRAM 0x100, with A0 at the control port.
const DMA: &[u16] = &[
    0x30BC, 0x8F02, 0x20BC, 0x9340, 0x9400, 0x20BC, 0x9500, 0x9600, 0x30BC, 0x9700, 0x20BC, 0x4100,
    0x0080,
];

impl Inspector {
    pub(super) fn go(&mut self, motion: Motion, direction: Direction) -> Break {
        let mut stepper = Stepper::new(self, motion, direction);
        (0..600).find_map(|_| stepper.advance(self)).expect("there was nowhere to stop")
    }
}

fn break_at(inspector: &mut Inspector, trigger: &str, condition: &str, from_hit: u64) {
    let breakpoint = Breakpoint::new(Trigger::parse(trigger, &inspector.stack()).unwrap());
    let breakpoint = Breakpoint { condition: condition.into(), from_hit, ..breakpoint };
    inspector.breakpoints.add(breakpoint, &inspector.play).unwrap();
}

fn play_to_break(inspector: &mut Inspector) -> Break {
    (0..200).find_map(|_| inspector.run_frame()).expect("nothing stopped the game")
}

/// Stopped there, with no breakpoint left.
fn reach(mut inspector: Inspector, trigger: &str, condition: &str) -> Inspector {
    break_at(&mut inspector, trigger, condition, 0);
    let Break::Breakpoint { id, what } = play_to_break(&mut inspector) else { panic!("{trigger}") };
    assert!(!what.contains("cannot"), "{what}");
    inspector.breakpoints.remove(id);
    inspector
}

fn pc(inspector: &Inspector) -> usize {
    inspector.console().registers().pc() as usize
}

fn local(inspector: &Inspector, level: usize, text: &str) -> String {
    inspector.stack().evaluate(level, text).unwrap().value.to_string()
}

fn functions(inspector: &Inspector) -> Vec<String> {
    inspector.stack().frames().iter().map(|frame| frame.function.to_string()).collect()
}

#[test]
fn steps_forward_and_as_many_back_restore_the_state() {
    // The main loop and the handler both start DMA, and the steps begin just before the interrupt.
    let main = [DMA, &[0x5280, 0x60E2]].concat();
    let game = program(&main, &[DMA, &[0x5281, RTE]].concat(), &[]);
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..4 {
        let mut inspector = after(random.u64(2..5), inspect(game.clone(), start(&[])));
        let motion = || Motion::Into(Grain::Instruction);
        for _ in 0..6 {
            inspector.go(motion(), Back);
        }
        let handled = number(&inspector, "d1");
        let mut states = Vec::new();
        for _ in 0..random.usize(16..40) {
            states.push(inspector.console().state());
            assert_eq!(inspector.go(motion(), Forward), Break::Stepped);
            assert!(pc(&inspector) < HANDLER);
        }
        assert!(
            last_instructions(&inspector.play, 100).iter().any(|entry| entry.text.contains("DMA"))
        );
        assert_eq!(number(&inspector, "d1"), handled + 1.0);
        for state in states.into_iter().rev() {
            inspector.go(motion(), Back);
            assert!(inspector.console().state() == state);
        }
    }
}

#[test]
fn lines_are_stepped_into_over_and_out_both_ways() {
    for motion in [Motion::Into(Grain::Line), Motion::Over(Grain::Line)] {
        let mut inspector = reach(after(20, demo(&[])), "read_pad", "");
        inspector.go(Motion::Out, Forward);
        assert_eq!(functions(&inspector), ["main"]);
        let mut stops = Vec::new();
        let mut seen = Vec::new();
        for _ in 0..14 {
            assert_eq!(inspector.go(motion.clone(), Forward), Break::Stepped);
            stops.push((inspector.console().now(), inspector.stack().frames()[0].source));
            seen.extend(functions(&inspector));
        }
        assert_eq!(seen.contains(&"steer_player".into()), motion == Motion::Into(Grain::Line));
        stops.dedup_by_key(|stop| stop.0);
        for (clock, _) in stops.into_iter().rev().skip(1) {
            inspector.go(motion.clone(), Back);
            assert_eq!(inspector.console().now(), clock, "{motion:?}");
        }
    }
    let mut inspector = reach(after(20, demo(&[])), "autopilot", "");
    let call = inspector.stack().frames()[1].pc;
    inspector.go(Motion::Out, Back);
    assert_eq!(pc(&inspector), call.get() as usize);
    let (_, line) = inspector.symbols().lines.addresses_of("C:\\Game\\ACTORS.C", 92).unwrap();
    inspector.go(Motion::To(line), Back);
    assert_eq!(local(&inspector, 0, "actor - actors"), "11");
}

#[test]
fn conditions_and_hit_counts_choose_the_stop_and_locals_can_be_changed() {
    let mut inspector = demo(&[]);
    break_at(&mut inspector, "spawn", "x > 130", 3);
    play_to_break(&mut inspector);
    assert_eq!(functions(&inspector), ["spawn", "start_actors", "main"]);
    assert_eq!([local(&inspector, 0, "x"), local(&inspector, 1, "actor - actors")], ["212", "4"]);
    inspector.go(Motion::Continue, Forward);
    inspector.go(Motion::Continue, Back);
    assert_eq!((local(&inspector, 0, "x"), inspector.breakpoints.all()[0].hits), ("212".into(), 4));
    assert_eq!(inspector.go(Motion::Continue, Back), Break::StartOfHistory);
    inspector.go(Motion::Continue, Forward);
    inspector.edit().set_in(0, "x", "x - 300").unwrap();
    inspector.go(Motion::Out, Forward);
    assert_eq!(number(&inspector, "actors[4].x"), -88.0);

    let misspelt = Breakpoint {
        condition: "actr != 0".into(),
        ..inspector.breakpoints.all()[0].asked.clone()
    };
    assert!(
        inspector
            .breakpoints
            .add(misspelt, &inspector.play)
            .unwrap_err()
            .to_string()
            .contains("`actor`")
    );
}

#[test]
fn each_kind_of_trigger_stops_just_after_its_cause() {
    let access = [
        0x31C0, 0x8000, // move.w d0,$FF8000
        0x3039, 0x00E0, 0x8000, // move.w $E08000,d0
        0x20BC, 0xC002, 0x0000, 0x3140, 0xFFFC, // writes CRAM 2
        0x20BC, 0x4004, 0x0010, 0x3140, 0xFFFC, // writes VSRAM 4
        0x20BC, 0x0200, 0x0000, 0x2028, 0xFFFC, // reads VRAM 0x200 to 0x203
        FOR_EVER,
    ];
    let game = program(&[DMA, &access].concat(), &[RTE], &[]);
    let after_dma = ENTRY + 2 * (SET_UP.len() + DMA.len());
    let stopped = |trigger| reach(inspect(game.clone(), start(&[])), trigger, "");
    for (trigger, expected) in [
        ("write vdp[15]", after_dma - 22),
        ("dma", after_dma),
        ("write vram[0x17F]", after_dma),
        ("read 0x7E", after_dma),
        ("write 0xFF8001", after_dma + 4),
        ("read *(u16*)0xFF8000", after_dma + 10),
        ("write cram[1]", after_dma + 20),
        ("access vsram[2]", after_dma + 30),
        ("read vram[0x200]", after_dma + 40),
        ("vint", HANDLER),
    ] {
        assert_eq!(pc(&stopped(trigger)), expected, "{trigger}");
    }
    assert_eq!(stopped("scanline 100").console().scanline(), 100);
    let mut inspector = inspect(game, start(&[]));
    for near_miss in
        ["write vram[0x180]", "read vram[0x204]", "write cram[2]", "hint", "write 0xFF8002"]
    {
        break_at(&mut inspector, near_miss, "", 0);
    }
    assert!((0..3).all(|_| inspector.run_frame().is_none()));
}

#[test]
fn breakpoints_leave_the_game_as_it_would_have_been() {
    let mut watched = demo(PLAY);
    let plain = after(40, demo(PLAY));
    ["collide", "dma", "access game.pad"]
        .iter()
        .for_each(|trigger| break_at(&mut watched, trigger, "", 0));
    while watched.play.moment() < plain.play.moment() {
        watched.run_frame();
    }
    assert!(watched.breakpoints.all().iter().all(|breakpoint| breakpoint.hits > 20));
    assert!(watched.console().state() == plain.console().state());
}

#[test]
fn a_fault_or_a_crash_stops_before_its_instruction_with_the_stack() {
    for (code, vector) in [
        (&[0x4AFC][..], Some(Vector::ILLEGAL_INSTRUCTION)),
        (&[0x80FC, 0], Some(Vector::DIVISION_BY_ZERO)),
        (&[0x4A78, 0x8001], Some(Vector::ADDRESS_ERROR)),
        (&[0x4A79, 0x0090, 0], None),
    ] {
        let game = program(&[0x4EB8, FUNCTION as u16], &[RTE], &[&[0x4E71], code].concat());
        let mut inspector = inspect(game, start(&[]));
        inspector.breakpoints.on_fault = true;
        assert!(matches!(play_to_break(&mut inspector), Break::Fault(_, found) if found == vector));
        assert_eq!((pc(&inspector), inspector.stack().frames().len()), (FUNCTION + 2, 2));
        let stopped = inspector.console().now();
        inspector.go(Motion::Into(Grain::Instruction), Back);
        assert!(matches!(play_to_break(&mut inspector), Break::Fault(..)));
        assert_eq!(inspector.console().now(), stopped);
        inspector.run_frame();
        assert!(inspector.console().now() > stopped);
        if vector.is_none() {
            assert!(matches!(inspector.run_frame(), Some(Break::Fault(..))));
            assert!(matches!(inspector.go(Motion::Out, Forward), Break::Fault(..)));
        }
    }
}

#[test]
fn a_changed_register_is_replayed_and_traced() {
    let game = program(&[0x5280, FOR_EVER], &[RTE], &[0x2200, FOR_EVER]);
    let mut inspector = after(1, inspect(game.clone(), start(&[])));
    inspector.go(Motion::Into(Grain::Instruction), Forward);
    inspector.edit().set_in(0, "$d0", "0xABC").unwrap();
    inspector.edit().set_register(CpuRegister::PROGRAM_COUNTER, FUNCTION as u32).unwrap();
    inspector.go(Motion::To(vec![Address::new(FUNCTION as u32 + 2)]), Forward);
    let copy = last_instructions(&inspector.play, 1)[0].to_string();
    assert!(copy.contains("000400  move.l d0,d1") && copy.contains("d1=ABC"), "{copy}");
    let inspector = after(2, inspector);
    let recording =
        Recording::parse(&inspector.play.recording().to_string(), &game.rom, Builds::ThisOne).ok();
    let replayed = after(3, inspect(game, Start { recording, ..start(&[]) }));
    assert!(replayed.console().state() == inspector.console().state());
}

#[test]
fn a_frames_profile_adds_up_to_its_cycles() {
    fn own_cycles(nodes: &[CallNode]) -> u64 {
        nodes.iter().map(|node| node.own.total() + own_cycles(&node.children)).sum()
    }
    let inspector = after(60, demo(PLAY));
    // Start-up, calm frames, and frames that lag.
    for summary in inspector.reports.summaries().iter().filter(|it| !(4..48).contains(&it.frame)) {
        let profile =
            Profiler::replay(Cpu::M68k, &inspector.play, summary.frame..summary.frame + 1).unwrap();
        let timing = summary.timing;
        let by_function: u64 = profile.functions.iter().map(|function| function.own.total()).sum();
        let by_line: u64 = profile.lines.iter().map(|line| line.own.total()).sum();
        let by_root: u64 = profile.tree.iter().map(|root| root.inclusive.total()).sum();
        let sums =
            [profile.total.total(), by_function, by_line, by_root, own_cycles(&profile.tree)];
        assert_eq!(sums, [u64::from(timing.cycles); 5], "frame {}", summary.frame);
        assert_eq!(profile.total.waiting, u64::from(timing.idle_cycles));
    }
    let profile = Profiler::replay(Cpu::M68k, &inspector.play, 30..40).unwrap();
    let mut live = after(30, demo(PLAY));
    let mut profiler = Profiler::start(Cpu::M68k, &live.play);
    (30..40).for_each(|_| profiler.run_frame(&mut live));
    assert_eq!(profile, profiler.finish(&live.play));
    let function = |name| profile.functions.iter().find(|it| &*it.name == name).unwrap();
    assert_eq!([function("collide").calls, function("vertical_interrupt").calls], [10, 10]);
    assert_eq!(function("vertical_interrupt").inclusive.dma, profile.total.dma);
    assert!(profile.total.dma > 0 && profile.tree.len() == 2);
}

#[test]
fn a_functions_cycles_are_those_of_the_manual() {
    // NOP takes 4 cycles and RTS 16. Refresh may hold up a bus cycle by 2.
    let game = program(&[0x4EB8, FUNCTION as u16, FOR_EVER], &[RTE], &[0x4E71, 0x4E71, RTS]);
    let profile =
        Profiler::replay(Cpu::M68k, &after(1, inspect(game, start(&[]))).play, 0..1).unwrap();
    let function = profile.functions.iter().find(|it| &*it.name == "0x000400").unwrap();
    assert!(function.calls == 1 && (24..=27).contains(&function.own.running), "{function:?}");
}

#[test]
fn the_trace_sums_up_a_wait() {
    let trace = last_instructions(&after(40, demo(&[])).play, 100);
    assert!(trace.iter().any(|entry| entry.text.ends_with("more turns of this loop)")));
    assert!(trace.iter().any(|entry| entry.text == "rts"));
}

#[test]
fn steps_through_time_pass_breakpoints_without_counting_them() {
    for motion in [Motion::Frame, Motion::Phase, Motion::Scanline] {
        let mut plain = after(40, demo(&[]));
        let mut watched = after(40, demo(&[]));
        break_at(&mut watched, "vint", "", 0);
        break_at(&mut watched, "access game.ticks", "", 0);
        for direction in [[Forward; 12], [Back; 12]].concat() {
            plain.go(motion.clone(), direction);
            assert_eq!(watched.go(motion.clone(), direction), Break::Stepped);
            assert_eq!(watched.play.moment(), plain.play.moment(), "{motion:?}");
        }
        assert!(watched.breakpoints.all().iter().map(|it| it.hits).eq([0, 0]), "{motion:?}");
    }
}
