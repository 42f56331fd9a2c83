//! The PSG and the mixer, measured as a listener would.

use super::{Board, SECOND};
use crate::console::region::Region;
use crate::console::sound::Mixer;
use std::f64::consts::TAU;

/// The PSG's clock, divided by 32: a tone's frequency at period 1.
const TONE_HZ: f64 = SECOND as f64 / 15.0 / 32.0;

/// The amplitude at one frequency, on the left.
fn amplitude(samples: &[[i16; 2]], hz: f64) -> f64 {
    let length = samples.len() as f64;
    let part = |wave: fn(f64) -> f64| {
        let weighted = samples.iter().enumerate().map(|(at, sample)| {
            let window = 1.0 - (TAU * at as f64 / length).cos();
            f64::from(sample[0]) * window * wave(TAU * hz * at as f64 / 48_000.0)
        });
        weighted.sum::<f64>()
    };
    2.0 * part(f64::sin).hypot(part(f64::cos)) / length
}

fn tone(period: u16, attenuation: u8) -> Vec<[i16; 2]> {
    let mut board = Board::new();
    board.write_psg(0, &[0x80 | period as u8 & 0x0F, (period >> 4) as u8, 0x90 | attenuation]);
    board.samples_until(SECOND / 2)
}

fn decibels(ratio: f64) -> f64 {
    20.0 * ratio.log10()
}

#[test]
fn a_tone_has_its_pitch_and_loses_two_decibels_a_step() {
    let fundamental = |attenuation| amplitude(&tone(254, attenuation), TONE_HZ / 254.0);
    assert!(fundamental(0) > 100.0 * amplitude(&tone(254, 0), TONE_HZ / 248.0));
    for step in 1..15 {
        let loss = decibels(fundamental(0) / fundamental(step));
        assert!((loss - 2.0 * f64::from(step)).abs() < 0.1, "{loss} dB at step {step}");
    }
    assert!(tone(254, 15).iter().all(|&sample| sample == [0, 0]));
}

#[test]
fn the_low_pass_filter_takes_three_decibels_at_its_corner() {
    let [low, corner] =
        [1000, 33].map(|period| amplitude(&tone(period, 0), TONE_HZ / f64::from(period)));
    assert!((decibels(low / corner) - 3.0).abs() < 0.3);
}

#[test]
fn harmonics_do_not_fold_back() {
    let samples = tone(20, 0);
    let hz = TONE_HZ / 20.0;
    for harmonic in [7.0, 9.0, 11.0] {
        for rate in [48_000.0, SECOND as f64 / 1008.0] {
            let alias = amplitude(&samples, harmonic * hz - rate) / amplitude(&samples, hz);
            assert!(decibels(alias) < -60.0, "{} dB from harmonic {harmonic}", decibels(alias));
        }
    }
}

#[test]
fn a_tone_of_period_0_or_1_plays_samples_through_its_volume() {
    for period in [0, 1] {
        let mut board = Board::new();
        board.write_psg(0, &[0x80 | period, 0]);
        for half_wave in 0..200 {
            board.write_psg(half_wave * SECOND / 400, &[0x90 + 15 * (half_wave as u8 & 1)]);
        }
        let played = amplitude(&board.samples_until(SECOND / 2), 200.0);
        assert!((played / amplitude(&tone(559, 0), TONE_HZ / 559.0) - 0.5).abs() < 0.02);
    }
}

#[test]
fn periodic_noise_lies_four_octaves_below_the_third_tone() {
    let mut board = Board::new();
    board.write_psg(0, &[0xC0, 2, 0xE3, 0xF0]);
    let samples = board.samples_until(SECOND / 2);
    let hz = TONE_HZ / 32.0 / 16.0;
    assert!(amplitude(&samples, hz) > 100.0 * amplitude(&samples, hz * 16.0 / 15.0));
}

/// With taps at bits 0 and 3, a 16-bit register repeats after 57,337 shifts, which is 7 x 8,191.
#[test]
fn white_noise_has_the_length_of_segas_register() {
    let shifter_after = |shifts: u64| {
        let mut board = Board::new();
        board.write_psg(0, &[0xE4]);
        board.run_to(shifts * 32 * 240);
        serde_json::to_value(&board.sound).unwrap()["psg"]["noise_shifter"].as_u64().unwrap()
    };
    assert_eq!(
        [7, 8191, 57_337].map(|shifts| shifter_after(shifts) == 0x8000),
        [false, false, true]
    );
}

#[test]
fn a_second_makes_a_seconds_samples() {
    for (region, rate, ratio) in [
        (Region::Us, 48_000, 1.0),
        (Region::Eu, 44_100, 1.0),
        (Region::Jp, 96_000, 1.01),
        (Region::Us, 1000, 0.5),
    ] {
        let mut board = Board { mixer: Mixer::new(region, rate), ..Board::new() };
        board.mixer.set_rate_adjustment(ratio);
        board.write_psg(0, &[0x8F, 0x10, 0x90]);
        let count = board.samples_until(region.master_clock_hz().into()).len();
        assert!((count as f64 - f64::from(rate) * ratio).abs() < 4.0, "{count} at {rate} Hz");
    }
}

#[test]
fn samples_that_nobody_takes_do_not_pile_up() {
    assert!(Board::new().samples_until(60 * SECOND).len() < 5 * 48_000);
}
