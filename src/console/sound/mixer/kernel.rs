//! Windowed-sinc kernels, for the resampler and for the PSG's band-limited steps.

use std::f64::consts::PI;

/// The taps of every kernel add up to exactly two to this power, so a constant stays constant.
pub(super) const KERNEL_BITS: u32 = 14;

/// One kernel for each of `phases` delays within a sample. `cutoff` is a share of the sample rate.
pub(super) fn low_pass_kernels<const TAPS: usize>(phases: usize, cutoff: f64) -> Vec<[i16; TAPS]> {
    let half = TAPS as f64 / 2.0;
    let kernel = |phase: usize| {
        let weights: [f64; TAPS] = std::array::from_fn(|tap| {
            let distance = tap as f64 + 1.0 - half - (phase as f64 + 0.5) / phases as f64;
            let angle = 2.0 * PI * cutoff * distance;
            let edge = PI * distance / half;
            let blackman = 0.42 + 0.5 * edge.cos() + 0.08 * (2.0 * edge).cos();
            angle.sin() / angle * blackman
        });
        let scale = f64::from(1 << KERNEL_BITS) / weights.iter().sum::<f64>();
        let mut taps = weights.map(|weight| (weight * scale).round() as i16);
        taps[TAPS / 2] +=
            (1 << KERNEL_BITS) - taps.iter().map(|&tap| i32::from(tap)).sum::<i32>() as i16;
        taps
    };
    (0..phases).map(kernel).collect()
}
