//! The tracker records the same whether it is shown every instruction, or lets chains of them pass.

use super::*;
use crate::console::address::Address;
use crate::console::observer::{Flow, Step};
use crate::console::{Console, Space};
use crate::debug::player::{Outcome, Watcher};
use crate::debug::provenance::Storage;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::symbols::machine::Location;
use fastrand::Rng;

struct SeesEveryStep;

impl Watcher for SeesEveryStep {
    fn stepped(&mut self, _: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        Flow::Continue
    }
}

fn assert_same_records(frames: u64, open: impl Fn() -> Inspector) {
    let (mut chained, mut stepped) = (open(), open());
    for frame in 0..frames {
        chained.finish_frame();
        while stepped.run(None, Some(&mut SeesEveryStep)) != Outcome::FrameEnded {}
        assert_eq!(chained.report(), stepped.report(), "frame {frame}");
        assert_eq!(chained.tables().all(), stepped.tables().all(), "frame {frame}");
    }
    assert_eq!(chained.play.player().snapshot(), stepped.play.player().snapshot());
}

#[test]
fn a_game_with_probes_and_inlined_calls_is_recorded_alike() {
    let game = Game::open(&GameFiles::default()).unwrap();
    assert_same_records(160, || inspect(game.clone(), start(&["start@60", "right@90+60"])));
}

#[test]
fn a_phase_variable_is_recorded_alike() {
    // MOVE.L D0 across its address, among other writes near it.
    let main = for_ever(&[
        &[0x5280, 0x21C0, 0x800E],
        &work(30),
        &[0x31C0, 0x8012, 0x31C0, 0x800E],
        CALL,
        WAIT,
    ]);
    let game = program(&main, SIGNAL, &[&work(20)[..], &[0x5278, 0x8010, RTS]].concat());
    let open = || with_profile(game.clone(), "[phases]\nvariable = '*(u16*)0xFF8010'");
    assert_same_records(4, open);
    let states = after(4, open())
        .report()
        .phases
        .into_iter()
        .filter(|it| it.kind == crate::engine::phases::PhaseKind::State);
    assert_eq!(states.count(), 3);
}

/// Each calls only those after it.
fn random_functions(random: &mut Rng) -> Vec<u16> {
    const COUNT: usize = 8;
    const WORDS: usize = 0x40;
    const NOP: u16 = 0x4E71;
    let function = |number: usize| {
        let mut words = Vec::new();
        for _ in 0..random.usize(..5) {
            let later = random.usize(number + 1..=COUNT);
            let later = (FUNCTION + 2 * WORDS * later.min(COUNT - 1)) as u16;
            words.extend_from_slice(
                &match random.u8(if number + 1 < COUNT { 0..9 } else { 0..4 }) {
                    0 => vec![NOP],
                    1 => work(random.u16(..40)).into(),
                    // LINK and UNLK.
                    2 => vec![0x4E56, 0xFFF8, 0x4E5E],
                    // Scans four words of ROM.
                    3 => vec![0x43F8, 0x0200, 0x4A59, 0xB2FC, 0x0208, 0x66F8],
                    // A tail call, and the same by a pushed address.
                    4 => vec![0x4EF8, later],
                    5 => vec![0x4878, later, RTS],
                    // A call that takes its return address off the stack.
                    6 => vec![0x6102, NOP, 0x588F],
                    _ => vec![0x4EB8, later],
                },
            );
        }
        words.resize(WORDS, RTS);
        words
    };
    (0..COUNT).flat_map(function).collect()
}

#[test]
fn random_calls_and_returns_are_recorded_alike() {
    for seed in 0..40 {
        let functions = random_functions(&mut Rng::with_seed(seed));
        let game = program(&for_ever(&[CALL, CALL, WAIT]), &[CALL, SIGNAL].concat(), &functions);
        assert_same_records(10, || inspect(game.clone(), start(&[])));
    }
}

#[test]
fn code_and_vectors_in_ram_are_recorded_alike() {
    const JUMP: u16 = 0x4EF9;
    const STOP: [u16; 2] = [0x4E72, 0x2000];
    // MOVE.W #word to its place, from 0xFF9000 on.
    let in_ram = [JUMP, 0, FUNCTION as u16, 0x588F, JUMP, 0, FUNCTION as u16 + 2];
    let copy: Vec<_> =
        (0..).zip(in_ram).flat_map(|(at, word)| [0x31FC, word, 0x9000 + 2 * at]).collect();
    // The first call is sent on at once. The second drops its return address, and its function jumps back.
    let back = (ENTRY + 2 * (SET_UP.len() + copy.len() + 4)) as u16;
    let main = [copy, for_ever(&[&[0x4EB8, 0x9000, 0x4EB8, 0x9006], &STOP, &work(9)])].concat();
    let game = program(&main, &[0x4EB8, 0x9000, RTE], &[RTS, 0x4EF8, back]);
    assert_same_records(4, || inspect(game.clone(), start(&[])));
    let phases = after(4, inspect(game, start(&[]))).report().phases;
    assert!(phases.iter().any(|phase| phase.name.contains("400")), "{phases:?}");
}

#[test]
fn history_finds_the_video_writes_that_were_only_marked() {
    const TO_DATA_PORT: &[u16] = &[0x3141, 0xFFFC];
    let command = |high, low| [0x20BC, high, low];
    let main = [
        // With the display off, words that follow one another make a burst.
        &[0x30BC, 0x8134, 0x30BC, 0x8F02][..],
        &command(0xC006, 0x0000),
        TO_DATA_PORT,
        &command(0x4004, 0x0010),
        TO_DATA_PORT,
        &command(0x4100, 0x0000),
        &TO_DATA_PORT.repeat(3),
        &[0x60FE],
    ];
    let inspector = after(60, inspect(program(&main.concat(), &[RTE], &[]), start(&[])));
    let word = |space, at| Storage::Memory(Location { space, address: Address::new(at) }, 2);
    for (storage, words_before) in [
        (Storage::VdpRegister(15), 2),
        (word(Space::Cram, 6), 7),
        (word(Space::Vsram, 4), 12),
        (word(Space::Vram, 0x100), 17),
        (word(Space::Vram, 0x104), 21),
    ] {
        let write = inspector.why().last_write_before(storage, inspector.play.moment()).unwrap();
        let pc = Address::new((ENTRY + 2 * (SET_UP.len() + words_before)) as u32);
        assert_eq!(write.map(|write| write.pc), Some(pc));
    }
}
