//! Finds the ticks in which a tune was played, as a VGM file gives only the time of each write.

use super::vgm::{Log, RATE, Write};
use std::collections::BTreeMap;
use std::f64::consts::TAU;

/// A quarter of a frame, which puts any write within about 2 ms of its time.
const FINEST: f64 = 183.75;
/// In a log, a driver's writes for one tick come one after another, this far apart at most.
const BURST_GAP: u32 = 60;
const LONGEST_BURST: u32 = 300;

pub(super) struct Ticks {
    /// In the file's samples.
    pub(super) length: f64,
    phase: f64,
}

impl Ticks {
    /// The longest tick on which nearly all the bursts fall.
    pub(super) fn find(log: &Log, writes: &[(u32, Write)]) -> Self {
        let mut bursts: Vec<_> = writes.iter().map(|write| write.0).collect();
        bursts.dedup();
        let mut gaps = BTreeMap::new();
        for pair in bursts.windows(2) {
            *gaps.entry(pair[1] - pair[0]).or_insert(0) += 1;
        }
        let commonest = gaps.into_iter().max_by_key(|gap| gap.1).map_or(0, |gap| gap.0);
        // Emulators that log at the console's own 59.92 or 49.70 Hz have the last two.
        let lengths =
            [882.0, 735.0, RATE / log.frame_rate as f64, commonest.into(), 735.947, 887.298, 367.5];
        let fitted = |length: f64| {
            let turns = bursts.iter().map(|&time| (f64::from(time) / length * TAU).sin_cos());
            let (sine, cosine) = turns.fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
            Self { length, phase: f64::atan2(sine, cosine) / TAU * length }
        };
        let fits = |ticks: &Self| {
            let is_off = |time: &&u32| {
                let place = (f64::from(**time) - ticks.phase) / ticks.length;
                (place - place.round()).abs() * ticks.length > FINEST / 2.0
            };
            // A loop that is not whole ticks would gain or lose time.
            let looped = log.repeat.map_or(0.0, |repeat| f64::from(log.length - repeat.0));
            let lost = (looped - (looped / ticks.length).round() * ticks.length).abs();
            bursts.iter().filter(is_off).count() * 20 <= bursts.len() && lost <= looped / 2000.0
        };
        let lengths = lengths.into_iter().filter(|length| (FINEST..=1000.0).contains(length));
        lengths.map(fitted).find(fits).unwrap_or(Self { length: FINEST, phase: 0.0 })
    }

    pub(super) fn at(&self, time: u32) -> usize {
        ((f64::from(time) - self.phase) / self.length).round() as usize
    }
}

/// The writes, each with the time at which its burst began.
pub(super) fn in_bursts(writes: &[(u32, Write)]) -> Vec<(u32, Write)> {
    let (mut start, mut last) = (0, 0);
    let gathered = writes.iter().map(|&(time, write)| {
        if time - last > BURST_GAP || time - start > LONGEST_BURST {
            start = time;
        }
        last = time;
        (start, write)
    });
    gathered.collect()
}
