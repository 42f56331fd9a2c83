//! The pacer and the sound queue against a simulated device and monitor.

use crate::desktop::pacer::Pacer;
use crate::desktop::sound::device::PERIODS_PER_SECOND;
use crate::desktop::sound::queue::SoundQueue;
use std::time::{Duration, Instant};

const HOUR: f64 = 3600.0;
const NTSC: f64 = 53_693_175.0 / (262.0 * 3420.0);
const PAL: f64 = 53_203_424.0 / (313.0 * 3420.0);

#[derive(Clone, Copy, Debug)]
struct Host {
    rate_hz: u32,
    /// The device's clock, over the host's.
    clock: f64,
    monitor_hz: f64,
    frames_per_second: f64,
    obeys_adjustment: bool,
}

#[derive(Debug, Default)]
struct Outcome {
    gaps: u32,
    longest_delay: f64,
    frames: u32,
}

/// The worst case: drawing blocks until each refresh, so frames run only then, and 0 to 2 ms late.
/// Samples carry serial numbers, so that a lost or made-up one shows at the device.
fn simulate(host: Host, seconds: f64) -> Outcome {
    let start = Instant::now();
    let at = |time: f64| start + Duration::from_secs_f64(time);
    let mut pacer = Pacer::default();
    let mut queue = SoundQueue::new(host.rate_hz);
    let mut outcome = Outcome::default();
    let mut random = fastrand::Rng::with_seed(1);
    let rate = f64::from(host.rate_hz);
    let period = (host.rate_hz / PERIODS_PER_SECOND) as usize;
    let period_seconds = period as f64 / (rate * host.clock);
    let numbered: Vec<_> = (0..1 << 17).map(|serial| [serial as i16, 1]).collect();
    let mut next_period = 0.003;
    let mut adjustment = 1.0;
    let mut made = 0.0;
    let mut heard = 0_usize;

    for refresh in 0..(seconds * host.monitor_hz) as u32 {
        let now = f64::from(refresh) / host.monitor_hz + random.f64() * 0.002;
        while next_period <= now {
            let mut taken = Vec::new();
            queue.take(period, at(next_period), &mut taken);
            let played =
                &taken[if heard == 0 { taken.partition_point(|s| s[1] == 0) } else { 0 }..];
            let last = numbered[(heard + played.len()).saturating_sub(1) % (1 << 16)];
            heard += played.len();
            if played.last().is_some_and(|sample| *sample != last) {
                return Outcome { gaps: 1, ..outcome };
            }
            next_period += period_seconds;
        }
        let due = pacer.take_due_frames(at(now), host.frames_per_second);
        if due > 0 {
            outcome.frames += due;
            let first = made as usize;
            made += f64::from(due) * rate / host.frames_per_second * adjustment;
            let samples = &numbered[first % (1 << 16)..][..made as usize - first];
            let asked = queue.push(samples, at(now), pacer.next_frame().unwrap());
            adjustment = if host.obeys_adjustment { asked } else { 1.0 };
            // The newest sample waits for the queue, and for the device's two periods.
            let in_device = next_period - now + period_seconds;
            let delay = (made - heard as f64) / (rate * host.clock) + in_device;
            outcome.longest_delay = outcome.longest_delay.max(delay);
        }
    }
    outcome
}

#[test]
fn an_hour_has_no_gap_and_under_60_ms_of_delay() {
    for rate_hz in [44_100, 48_000] {
        for clock in [0.997, 1.003] {
            for monitor_hz in [60.0, 75.0, 144.0] {
                for frames_per_second in [NTSC, PAL] {
                    let host = Host {
                        rate_hz,
                        clock,
                        monitor_hz,
                        frames_per_second,
                        obeys_adjustment: true,
                    };
                    let outcome = simulate(host, HOUR);
                    println!("{host:?}: {outcome:?}");
                    assert_eq!(outcome.gaps, 0, "{host:?}");
                    assert!(outcome.longest_delay < 0.060, "{host:?}: {outcome:?}");
                    assert!((f64::from(outcome.frames) - HOUR * frames_per_second).abs() < 2.0);
                }
            }
        }
    }
}

#[test]
fn without_the_adjustment_the_same_device_has_gaps() {
    for clock in [0.997, 1.003] {
        let host = Host {
            rate_hz: 48_000,
            clock,
            monitor_hz: 60.0,
            frames_per_second: NTSC,
            obeys_adjustment: false,
        };
        assert_eq!(simulate(host, 60.0).gaps, 1);
    }
}

#[test]
fn a_stalled_host_does_not_rush_afterwards() {
    let mut pacer = Pacer::default();
    let start = Instant::now();
    assert_eq!(pacer.take_due_frames(start, NTSC), 1);
    assert!(pacer.take_due_frames(start + Duration::from_secs(30), NTSC) <= 10);
}
