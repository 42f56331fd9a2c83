//! The Z80 in the debugger, beside a 68000 that is busy, asleep, or always taking its bus.

use super::*;
use crate::console::address::Address;
use crate::console::sound::SoundRegister;
use crate::debug::provenance::Storage;
use crate::debug::recording::{Builds, Recording};
use crate::inspector::breakpoints::{Breakpoint, Trigger};
use crate::inspector::profiler::Profiler;
use crate::inspector::stepping::Direction::{self, Back, Forward};
use crate::inspector::stepping::{Grain, Motion, Stepper};
use crate::inspector::{Break, Cpu};
use crate::symbols::value::Value;

const INTO: Motion = Motion::Into(Grain::Instruction);
const OVER: Motion = Motion::Over(Grain::Instruction);

/// Each instruction with its address.
const DRIVER: &[(u16, &[u8])] = &[
    (0x00, &[0x31, 0x00, 0x1F]), // ld sp,0x1F00
    (0x03, &[0x21, 0x00, 0x10]), // again: ld hl,count
    (0x06, &[0xCD, 0x20, 0x00]), // call bump
    (0x09, &[0x3E, 0xA4]),       // ld a,0xA4
    (0x0B, &[0x32, 0x02, 0x40]), // ld (0x4002),a
    (0x0E, &[0x7E]),             // ld a,(hl)
    (0x0F, &[0x32, 0x03, 0x40]), // ld (0x4003),a
    (0x12, &[0x18, 0xEF]),       // jr again
    (0x20, &[0x34]),             // bump: inc (hl)
    (0x21, &[0x3E, 0xB5]),       // ld a,0xB5
    (0x23, &[0x32, 0x11, 0x7F]), // ld (0x7F11),a
    (0x26, &[0xC9]),             // ret
];
const TURN: [u16; 11] = [0x03, 0x06, 0x20, 0x21, 0x23, 0x26, 0x09, 0x0B, 0x0E, 0x0F, 0x12];
const SYMBOLS: &str = "again: equ 00000003h\nbump: equ 00000020h\nCOUNT: equ 00001000h\n";

const HOLD_BUS: &[u16] = &[0x33FC, 0x0100, 0x00A1, 0x1100];
const FREE_BUS: &[u16] = &[0x33FC, 0x0000, 0x00A1, 0x1100];
const BUSY: &[u16] = &[0x5240];
const ASLEEP: &[u16] = &[0x4E72, 0x2000];

fn game_with(driver: &[(u16, &[u8])], main_loop: &[&[u16]]) -> Game {
    let mut main =
        [HOLD_BUS, &[0x33FC, 0x0100, 0x00A1, 0x1200, 0x4EB8, FUNCTION as u16], FREE_BUS].concat();
    main.extend(for_ever(main_loop));
    let bytes = driver.iter().flat_map(|&(address, bytes)| (address..).zip(bytes));
    let mut load: Vec<_> =
        bytes.flat_map(|(at, &byte)| [0x13FC, byte.into(), 0x00A0, at]).collect();
    load.push(RTS);
    program(&main, &[RTE], &load)
}

fn beside_each_68000() -> [Inspector; 3] {
    let main_loops: [&[&[u16]]; 3] = [&[BUSY], &[ASLEEP], &[HOLD_BUS, FREE_BUS, &work(9)]];
    main_loops.map(|it| after(3, inspect(game_with(DRIVER, it), start(&[]))))
}

fn with_symbols() -> Inspector {
    with_symbols_for(DRIVER)
}

fn with_symbols_for(driver: &[(u16, &[u8])]) -> Inspector {
    let mut game = game_with(driver, &[BUSY]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SYMBOLS).unwrap();
    Arc::make_mut(&mut game.symbols).add_z80_names(file.path(), game.rom.bytes()).unwrap();
    after(3, with_profile(game, ""))
}

fn pc(inspector: &Inspector) -> u16 {
    inspector.console().hardware().z80.cpu.pc
}

fn step(inspector: &mut Inspector, motion: Motion, direction: Direction) -> u16 {
    Stepper::in_code_of(Cpu::Z80, inspector, motion, direction).finish(inspector);
    pc(inspector)
}

fn run_to(inspector: &mut Inspector, pc: u16) {
    assert_eq!(step(inspector, Motion::To(vec![Address::of_z80_code(pc)]), Forward), pc);
}

fn set(inspector: &mut Inspector, trigger: &str, condition: &str) {
    let trigger = Trigger::parse(trigger, &inspector.stack()).unwrap();
    let breakpoint = Breakpoint { condition: condition.into(), ..Breakpoint::new(trigger) };
    inspector.breakpoints.add(breakpoint, &inspector.play).unwrap();
}

#[test]
fn steps_visit_each_instruction_both_ways_and_leave_the_game_as_it_was() {
    for (mut inspector, undisturbed) in beside_each_68000().into_iter().zip(beside_each_68000()) {
        run_to(&mut inspector, 0x12);
        let expected: Vec<_> = TURN.into_iter().cycle().take(40).collect();
        let visited: Vec<_> = (0..40).map(|_| step(&mut inspector, INTO, Forward)).collect();
        assert_eq!(visited, expected);
        let mut visited: Vec<_> = (0..39).map(|_| step(&mut inspector, INTO, Back)).collect();
        visited.reverse();
        assert_eq!(visited, expected[..39]);
        assert_eq!(inspector.stopped_cpu(), Cpu::Z80);
        assert!(after(2, inspector).console().state() == after(2, undisturbed).console().state());
    }
}

#[test]
fn steps_cross_the_end_of_a_frame() {
    for mut inspector in beside_each_68000() {
        let earlier = (0..4).map(|_| step(&mut inspector, INTO, Back)).last().unwrap();
        let from = TURN.iter().position(|&pc| pc == earlier).unwrap();
        for expected in TURN.into_iter().cycle().skip(from + 1).take(8) {
            assert_eq!(step(&mut inspector, INTO, Forward), expected);
        }
    }
}

#[test]
fn over_and_out_pass_calls_both_ways() {
    for mut inspector in beside_each_68000() {
        run_to(&mut inspector, 0x06);
        assert_eq!(step(&mut inspector, OVER, Forward), 0x09);
        assert_eq!(step(&mut inspector, OVER, Back), 0x06);
        assert_eq!(step(&mut inspector, OVER, Back), 0x03);
        run_to(&mut inspector, 0x23);
        let places: Vec<_> = inspector.z80_stack().iter().map(|it| it.pc.get()).collect();
        assert_eq!(places, [0xA0_0023, 0xA0_0006]);
        assert_eq!(step(&mut inspector, Motion::Out, Back), 0x06);
        run_to(&mut inspector, 0x21);
        assert_eq!(step(&mut inspector, Motion::Out, Forward), 0x09);
    }
}

#[test]
fn a_breakpoint_stops_once_for_each_visit_and_sees_the_state_before_its_instruction() {
    for mut inspector in beside_each_68000() {
        set(&mut inspector, "z80 0x20", "$z80[0x1000] % 4 == 1 && $z80_pc == 0x20");
        let mut counts = Vec::new();
        for _ in 0..3 {
            assert!(matches!(inspector.run_frame(), Some(Break::Breakpoint { .. })));
            assert_eq!(pc(&inspector), 0x20);
            counts.push(number(&inspector, "$z80[0x1000]") as u8);
        }
        assert_eq!(counts, [0, 4, 8].map(|more| counts[0].wrapping_add(more)));
        assert_eq!(counts[0] % 4, 1);
        step(&mut inspector, Motion::Continue, Back);
        assert_eq!(number(&inspector, "$z80[0x1000]") as u8, counts[1]);
    }
}

#[test]
fn watchpoints_see_its_ram_and_the_sound_chips() {
    for (trigger, after_access) in [
        ("write 0xA01000", 0x21),
        ("write 0xA03000", 0x21),
        ("read $z80[0x1EFE]", 0x09),
        ("write 0xA04002", 0x0E),
        ("write fm[0x1A4]", 0x12),
        ("write psg[3]", 0x26),
        ("write 0xC00011", 0x26),
    ] {
        let [_, mut inspector, _] = beside_each_68000();
        set(&mut inspector, trigger, "");
        for _ in 0..2 {
            assert!(matches!(inspector.run_frame(), Some(Break::Breakpoint { .. })), "{trigger}");
            assert_eq!(pc(&inspector), after_access, "{trigger}");
        }
    }
    let [mut inspector, ..] = beside_each_68000();
    set(&mut inspector, "write fm[0xA4]", "");
    assert_eq!(inspector.run_frame(), None);
}

#[test]
fn why_names_the_z80s_instruction_and_goes_there() {
    let mut inspector = with_symbols();
    let place = inspector.expressions().place_of("z80::COUNT").unwrap();
    let write = inspector.why().last_write(&place).unwrap().unwrap();
    let count = number(&inspector, "z80::COUNT") as i64;
    assert_eq!(
        (write.cpu, write.pc.get(), write.function.as_deref()),
        (Cpu::Z80, 0x20, Some("z80::bump"))
    );
    assert_eq!(
        [Some(write.old.clone()), write.new.clone()],
        [count - 1, count].map(|it| Some(Value::Integer(it & 0xFF)))
    );

    let pitch = Storage::Sound(SoundRegister::Fm(0x1A4));
    let of_pitch =
        inspector.why().last_write_before(pitch, inspector.play.moment()).unwrap().unwrap();
    assert_eq!(of_pitch.pc.get(), 0x0F);
    assert_eq!(
        (of_pitch.new.unwrap().number().unwrap() - of_pitch.old.number().unwrap())
            .rem_euclid(256.0),
        1.0
    );

    let loaded = inspector.expressions().place_of("0xA00020").unwrap();
    let of_code = inspector.why().last_write(&loaded).unwrap().unwrap();
    assert_eq!(
        (of_code.cpu, of_code.frame, of_code.new),
        (Cpu::M68k, 0, Some(Value::Integer(0x34)))
    );

    inspector.travel().seek_write(&write);
    assert_eq!(
        (pc(&inspector), number(&inspector, "z80::COUNT") as i64),
        (0x20, (count - 1) & 0xFF)
    );
}

#[test]
fn why_follows_a_write_to_work_ram_into_the_z80() {
    let driver: &[(u16, &[u8])] = &[
        (0x00, &[0x3E, 0x01, 0x06, 0x09]),       // ld a,1; ld b,9
        (0x04, &[0x32, 0x00, 0x60, 0x10, 0xFB]), // ld (0x6000),a; djnz back
        (0x09, &[0x32, 0x34, 0x92, 0x76]),       // ld (0x9234),a; halt
    ];
    let inspector = after(2, inspect(game_with(driver, &[BUSY]), start(&[])));
    let place = inspector.expressions().place_of("0xFF9234").unwrap();
    let write = inspector.why().last_write(&place).unwrap().unwrap();
    assert_eq!((write.cpu, write.pc.get(), write.by), (Cpu::Z80, 9, "z80"));
}

#[test]
fn its_names_serve_breakpoints_and_the_listing() {
    let mut inspector = with_symbols();
    let call = inspector.listing(Cpu::Z80).lines(6, 1).remove(0);
    assert_eq!(call.text, "call z80::bump");
    for trigger in ["z80 bump", "z80::bump", "0xA00020"] {
        let parsed = Trigger::parse(trigger, &inspector.stack()).unwrap();
        assert_eq!(parsed.to_string(), "z80 0x0020");
    }
    run_to(&mut inspector, 0x23);
    let names: Vec<_> = inspector.z80_stack().into_iter().map(|it| it.function).collect();
    assert_eq!(names, ["z80::bump", "z80::again"].map(Arc::from));
}

#[test]
fn the_profiler_charges_each_instruction_its_documented_cycles() {
    let inspector = with_symbols();
    let profile = Profiler::replay(Cpu::Z80, &inspector.play, 1..3).unwrap();
    // Two frames of 262 lines of 228 cycles, give or take an instruction at each end.
    assert!(profile.total.total().abs_diff(2 * 262 * 228) < 40, "{:?}", profile.total);
    let bump = profile.functions.iter().find(|it| &*it.name == "z80::bump").unwrap();
    let increment = profile.instructions.iter().find(|it| it.pc == 0x20).unwrap();
    assert!(increment.own.running.abs_diff(11 * bump.calls) <= 11);

    let [.., often_held] = beside_each_68000();
    let total = Profiler::replay(Cpu::Z80, &often_held.play, 1..3).unwrap().total;
    assert!(total.held > total.running / 10 && total.total().abs_diff(2 * 262 * 228) < 40);
}

#[test]
fn the_main_loop_is_not_charged_to_a_routine_whose_name_comes_before_it() {
    let driver: &[(u16, &[u8])] = &[
        (0x00, &[0x31, 0x00, 0x1F, 0x18, 0x2B]), // ld sp,0x1F00; jr 0x30
        (0x20, &[0xC9]),                         // bump: ret
        (0x30, &[0xCD, 0x20, 0x00, 0x18, 0xFB]), // call bump; jr 0x30
    ];
    let profile = Profiler::replay(Cpu::Z80, &with_symbols_for(driver).play, 1..3).unwrap();
    let names: Vec<_> = profile.functions.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["z80::(outermost)", "z80::bump"]);
}

#[test]
fn an_edit_of_its_register_is_replayed_from_a_recording() {
    let [mut inspector, ..] = beside_each_68000();
    run_to(&mut inspector, 0x20);
    inspector.edit().set_in(0, "$z80_hl", "0x1234").unwrap();
    assert_eq!(step(&mut inspector, INTO, Forward), 0x21);
    assert_eq!(number(&inspector, "$z80[0x1234]"), 1.0);
    let inspector = after(1, inspector);
    let text = inspector.play.session.recording().to_string();
    let game = inspector.game().clone();
    let recording = Recording::parse(&text, &game.rom, Builds::ThisOne).ok();
    let replayed = after(4, inspect(game, Start { recording, ..start(&[]) }));
    assert!(replayed.console().state() == inspector.console().state());
}
