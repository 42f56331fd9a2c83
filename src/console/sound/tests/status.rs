//! The YM2612's status port and timers.

use super::scripts::{Script, TICKS_PER_CYCLE};
use super::{Board, SAMPLE, SECOND};
use crate::console::clock::MasterClock;

#[test]
fn only_port_0_is_live_and_the_others_fade() {
    let mut board = Board::new();
    board.write_fm(0, 0x30, 0);
    assert_eq!(board.status(500, 2), 0);
    assert_eq!(board.status(500, 0), 0x80);
    assert_eq!([1, 2, 3].map(|port| board.status(SECOND / 10, port)), [0x80; 3]);
    assert_eq!(board.status(SECOND / 2, 2), 0);
    assert_eq!(board.status(SECOND / 2, 0), 0);
}

#[test]
fn timers_overflow_at_the_periods_in_the_manual() {
    // Timer A lasts 1,024 - 1,000 samples, and timer B 16 x (256 - 250).
    for (flag, samples) in [(1, 24), (2, 96)] {
        let mut board = Board::new();
        let settings = [(0x24, 250), (0x26, 250), (0x27, flag * 0x05)];
        settings.into_iter().for_each(|(register, value)| board.write_fm(0, register, value));
        let mut overflows = Vec::new();
        for now in (0..500 * SAMPLE).step_by(SAMPLE as usize) {
            if board.status(now, 0) & 3 == flag {
                overflows.push(now / SAMPLE);
                board.write_fm(now, 0x27, flag * 0x15);
            }
        }
        assert!(overflows.len() > 3);
        assert!(overflows.windows(2).all(|pair| pair[1] - pair[0] == samples), "{overflows:?}");
    }
}

#[test]
fn reset_stops_the_timers_and_the_sound() {
    let mut board = Board::new();
    for (register, value) in [(0x27, 0x05), (0x2B, 0x80), (0x2A, 0xFF)] {
        board.write_fm(0, register, value);
    }
    board.mixer.take_fm_recording();
    assert_eq!(board.status(SECOND / 10, 0), 1);
    board.sound.reset_fm(MasterClock(SECOND / 10), &mut board.mixer);
    assert_eq!(board.status(SECOND / 5, 0), 0);
    board.run_to(SECOND / 5);
    let levels = board.mixer.take_fm_recording();
    assert_eq!((levels[5000], levels[5500]), ([254; 2], [0; 2]));
}

#[test]
fn reads_change_nothing_while_the_status_is_said_to_be_stable() {
    for seed in 0..20 {
        let script = Script::with_changes(seed);
        let mut board = Board::new();
        for pair in script.writes.windows(2) {
            let [mut now, next_write] = [0, 1].map(|index| pair[index].cycle * TICKS_PER_CYCLE);
            board.write_port(now, pair[0].port, pair[0].value);
            let mut spans = 0;
            while now < next_write {
                let status = board.status(now, 0);
                let state = board.sound.clone();
                now = state.fm_status_stable_until(MasterClock(now)).0.min(next_write);
                assert_eq!(board.status(now - 1, 0), status);
                assert_eq!(board.sound, state);
                spans += 1;
                assert!(spans < 12, "the spans are needlessly short");
            }
        }
    }
}
