//! Neither the slicing of time nor muting may change what the chips do, whatever is written to them.

use super::scripts::{Script, TICKS_PER_CYCLE};
use super::{Board, SAMPLE};
use crate::console::clock::MasterClock;
use fastrand::Rng;

#[derive(Clone, Copy)]
enum Action {
    Fm { port: u8, value: u8 },
    Psg(u8),
    Reset,
}

/// A script's writes, and then any byte to any port at any pace, sometimes slightly out of order.
fn actions(seed: u64) -> Vec<(u64, Action)> {
    let mut random = Rng::with_seed(seed);
    let script = Script::with_changes(seed);
    let mut actions = Vec::new();
    for write in script.writes {
        let now = write.cycle * TICKS_PER_CYCLE;
        actions.push((now, Action::Fm { port: write.port, value: write.value }));
        if random.u8(..4) == 0 {
            actions.push((now, Action::Psg(random.u8(..))));
        }
    }
    let mut now = script.cycles * TICKS_PER_CYCLE;
    for _ in 0..4000 {
        let longest_pause = [1, 100, 1000, 10_000][random.usize(..4)];
        now += random.u64(..longest_pause);
        let action = match random.u16(..1000) {
            0 => Action::Reset,
            1..100 => Action::Psg(random.u8(..)),
            100..250 => Action::Fm { port: 0, value: random.u8(0x22..0x2D) },
            _ => Action::Fm { port: random.u8(..4), value: random.u8(..) },
        };
        actions.push((now - random.u64(..200), action));
    }
    actions
}

/// Stops after every `slice` ticks, and ends a little before the last write.
fn play(board: &mut Board, actions: &[(u64, Action)], slice: u64) -> Vec<[i16; 2]> {
    let end = actions[actions.len() - 1].0 - 2 * SAMPLE;
    let mut stops = (slice..end).step_by(slice as usize).peekable();
    for &(now, action) in actions {
        while let Some(stop) = stops.next_if(|&stop| stop + 200 <= now) {
            board.run_to(stop);
        }
        match action {
            Action::Fm { port, value } => board.write_port(now, port, value),
            Action::Psg(value) => board.write_psg(now, &[value]),
            Action::Reset => board.sound.reset_fm(MasterClock(now), &mut board.mixer),
        }
    }
    board.samples_until(end)
}

#[test]
fn slicing_changes_neither_state_nor_samples() {
    for seed in 0..12 {
        let actions = actions(seed);
        let mut whole = Board::new();
        let expected = play(&mut whole, &actions, u32::MAX.into());
        assert!(expected.iter().any(|&sample| sample != [0, 0]));
        for slice in [SAMPLE - 11, 30_011, 896_040] {
            let mut sliced = Board::new();
            assert!(play(&mut sliced, &actions, slice) == expected, "seed {seed}, slice {slice}");
            assert_eq!(sliced.sound, whole.sound, "seed {seed}, slice {slice}");
        }
    }
}

#[test]
fn muting_makes_no_samples_and_the_same_state() {
    for seed in 100..124 {
        let actions = actions(seed);
        let part = &actions[..700 + Rng::with_seed(seed).usize(..2000)];
        let mut heard = Board::new();
        let mut muted = Board::new();
        muted.mixer.set_muted(true);
        assert!(!play(&mut heard, part, 896_040).is_empty());
        assert!(play(&mut muted, part, 896_040).is_empty());
        assert_eq!(muted.sound, heard.sound, "seed {seed}");
    }
}

#[test]
fn a_stored_state_plays_on_the_same() {
    let actions = actions(7);
    let mut first = Board::new();
    let mut second = Board::new();
    let part = &actions[..900];
    play(&mut first, part, 896_040);
    let now = part[part.len() - 1].0 + 10 * SAMPLE;
    first.run_to(now);
    second.sound = serde_json::from_str(&serde_json::to_string(&first.sound).unwrap()).unwrap();
    second.mixer.restart_at(MasterClock(now));
    let [first, second] = [first, second].map(|mut board| {
        board.mixer.take_fm_recording();
        board.run_to(now + 5000 * SAMPLE);
        board.mixer.take_fm_recording()
    });
    assert!(first.iter().any(|&sample| sample != [0, 0]));
    assert!(first == second);
}
