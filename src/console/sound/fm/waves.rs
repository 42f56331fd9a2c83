//! The loops that run for every sample: from phases and attenuations to an operator's output.
//!
//! The chip never multiplies. It looks up the logarithm of a sine, adds the attenuation, and looks
//! up the power of two. All but those look-ups runs over whole arrays, which the compiler vectorises.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

pub(super) const BLOCK_SAMPLES: usize = 256;
/// From this attenuation on, all 13 bits of an operator's output are shifted away.
pub(super) const INAUDIBLE: u16 = 13 * 64;

/// Spans are written in whole groups of this many samples, and the next span overwrites the excess.
const GROUP: usize = 16;
/// From an envelope's steps to those of the table of sines.
const LEVEL_SHIFT: u32 = 3;
/// No logarithm comes to this.
const POWERS: usize = 1 << 14;

pub(super) struct Tables {
    /// In 256ths of an octave, above a sign bit.
    log_sines: [u16; 1024],
    /// Long enough for any sum of two words, which spares each sample a mask.
    powers: Box<[i16; 2 << u16::BITS]>,
}

/// No entry lies near enough to a rounding boundary for hosts to disagree on it.
pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mantissas: [i32; 256] = std::array::from_fn(|index| {
        (((255 - index) as f64 / 256.0).exp2() * 1024.0).round() as i32
    });
    let mut powers = vec![0; 2 << u16::BITS];
    for (index, power) in powers[..POWERS].iter_mut().enumerate() {
        let size = (mantissas[index >> 1 & 0xFF] << 2 >> (index >> 9)) as i16;
        *power = if index & 1 == 0 { size } else { -size };
    }
    Tables {
        log_sines: std::array::from_fn(|phase| {
            let sine = ((phase as f64 + 0.5) * PI / 512.0).sin();
            ((-sine.abs().log2() * 256.0).round() as u16) << 1 | u16::from(sine < 0.0)
        }),
        powers: powers.try_into().expect("the length is the array's"),
    }
});

impl Tables {
    #[inline(always)]
    fn output(&self, phase: u16, attenuation: u16) -> i16 {
        self.powers
            [usize::from(self.log_sines[usize::from(phase & 0x3FF)]) + usize::from(attenuation)]
    }
}

/// An operator's phase and attenuation in each sample of a block.
pub(super) struct Trace {
    phases: [u16; BLOCK_SAMPLES + GROUP],
    levels: [u16; BLOCK_SAMPLES + GROUP],
}

impl Default for Trace {
    fn default() -> Self {
        Self { phases: [0; _], levels: [0; _] }
    }
}

impl Trace {
    #[inline(always)]
    pub(super) fn hold_level(&mut self, span: Range<usize>, level: u16) {
        let level = level.min(INAUDIBLE) << LEVEL_SHIFT;
        let mut at = span.start;
        while at < span.end {
            self.levels[at % BLOCK_SAMPLES..][..GROUP].fill(level);
            at += GROUP;
        }
    }

    #[inline(always)]
    pub(super) fn ramp_phase(&mut self, span: Range<usize>, mut phase: u32, increment: u32) {
        for slot in &mut self.phases[span] {
            *slot = (phase as i32 >> 22) as u16;
            phase = phase.wrapping_add(increment);
        }
    }

    #[inline(always)]
    pub(super) fn attenuate(&mut self, span: Range<usize>, steps: u16) {
        for level in &mut self.levels[span] {
            *level = level.wrapping_add(steps << LEVEL_SHIFT);
        }
    }

    /// Shifts each phase by half the sum of the modulators' outputs. Absent ones are empty, and last.
    #[inline(always)]
    pub(super) fn modulate(&mut self, first: &[i16], second: &[i16]) {
        if second.is_empty() {
            for (phase, first) in self.phases.iter_mut().zip(first) {
                *phase = phase.wrapping_add_signed(first >> 1);
            }
        }
        for ((phase, first), second) in self.phases.iter_mut().zip(first).zip(second) {
            *phase = phase.wrapping_add_signed(first.wrapping_add(*second) >> 1);
        }
    }

    /// Makes the outputs of the block from sample `from` on.
    #[inline(always)]
    pub(super) fn play(&self, tables: &Tables, from: usize, outputs: &mut [i16]) {
        let inputs = self.phases[from..].iter().zip(&self.levels[from..]);
        for (output, (&phase, &attenuation)) in outputs[from..].iter_mut().zip(inputs) {
            *output = tables.output(phase, attenuation);
        }
    }
}

/// A channel's first operator, which can modulate itself.
pub(super) struct FirstOperator {
    pub(super) trace: Trace,
    /// The last two outputs before the block, and then the block's.
    pub(super) outputs: [i16; 2 + BLOCK_SAMPLES],
    pub(super) feedback_shift: u8,
}

impl Default for FirstOperator {
    fn default() -> Self {
        Self { trace: Trace::default(), outputs: [0; _], feedback_shift: 0 }
    }
}

/// Each sample waits for the look-ups of the one before, so several channels run side by side to
/// keep the processor busy.
pub(super) fn play_with_feedback(tables: &Tables, operators: &mut [FirstOperator], length: usize) {
    match operators.len() {
        0 => {}
        1 => play_side_by_side::<1>(tables, operators, length),
        2 => play_side_by_side::<2>(tables, operators, length),
        3 => play_side_by_side::<3>(tables, operators, length),
        4 => play_side_by_side::<4>(tables, operators, length),
        5 => play_side_by_side::<5>(tables, operators, length),
        _ => play_side_by_side::<6>(tables, operators, length),
    }
}

fn play_side_by_side<const N: usize>(
    tables: &Tables,
    operators: &mut [FirstOperator],
    length: usize,
) {
    let operators = &mut operators[..N];
    let mut latest: [i32; N] = std::array::from_fn(|index| operators[index].outputs[1].into());
    for at in 0..length.min(BLOCK_SAMPLES) {
        for (operator, latest) in operators.iter_mut().zip(&mut latest) {
            let feedback = (*latest + i32::from(operator.outputs[at])) >> operator.feedback_shift;
            let phase = operator.trace.phases[at].wrapping_add(feedback as u16);
            *latest = tables.output(phase, operator.trace.levels[at]).into();
            operator.outputs[at + 2] = *latest as i16;
        }
    }
}
