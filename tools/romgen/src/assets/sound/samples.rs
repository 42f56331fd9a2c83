//! Brings sampled sound to the driver's rate and its signed bytes.

use super::SAMPLE_RATE;
use std::f64::consts::PI;
use std::sync::LazyLock;

/// The driver mixes this many samples at a time, from an address that is a multiple of it.
pub(crate) const BLOCK: usize = 64;
/// The filter's reach to each side, in its zero crossings.
const CROSSINGS: usize = 16;
const STEPS_PER_CROSSING: usize = 512;
/// Of half the lower rate. The filter's slope lies around this.
const CUTOFF: f64 = 0.9;

/// One side of a sinc under a Blackman window.
static FILTER: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let tap = |step: usize| {
        let angle = PI * step as f64 / STEPS_PER_CROSSING as f64;
        let turn = angle / CROSSINGS as f64;
        let window = 0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos();
        if step == 0 { 1.0 } else { (window * angle.sin() / angle) as f32 }
    };
    (0..=(CROSSINGS + 1) * STEPS_PER_CROSSING)
        .map(|step| if step < CROSSINGS * STEPS_PER_CROSSING { tap(step) } else { 0.0 })
        .collect()
});

pub(super) fn blocks_in(seconds: f64) -> usize {
    (seconds * SAMPLE_RATE / BLOCK as f64).ceil() as usize
}

/// `wave` runs from -1 to 1, and is clipped there. The result is whole blocks.
pub(super) fn for_driver(wave: &[f32], rate: f64) -> Vec<u8> {
    let stride = rate / SAMPLE_RATE;
    let scale = CUTOFF / stride.max(1.0);
    let reach = CROSSINGS as f64 / scale;
    let step = scale * STEPS_PER_CROSSING as f64;
    let filter = FILTER.as_slice();
    let sample = |index: usize| {
        let centre = index as f64 * stride;
        let first = (centre - reach).ceil() as usize;
        let end = ((centre + reach) as usize + 1).min(wave.len());
        let mut offset = (first as f64 - centre) * step;
        let mut sum = 0.0;
        for level in wave.get(first..end).unwrap_or_default() {
            sum += level * filter[(offset.abs() + 0.5) as usize];
            offset += step;
        }
        (sum * scale as f32 * 128.0).round() as i8 as u8
    };
    let mut bytes: Vec<_> = (0..(wave.len() as f64 / stride).ceil() as usize).map(sample).collect();
    bytes.resize(bytes.len().next_multiple_of(BLOCK), 0);
    bytes
}
