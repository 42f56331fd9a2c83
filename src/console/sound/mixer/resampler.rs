//! A polyphase resampler from the YM2612's rate to the host's, with the output filter in its loop.

use wide::i16x8;

use super::filter::OutputFilter;
use super::kernel::{KERNEL_BITS, low_pass_kernels};

const TAPS: usize = 16;
const PHASES: usize = 256;
/// Positions in the input have this many bits below the point.
const FRACTION_BITS: u32 = 32;

pub(super) struct Resampler {
    kernels: Box<[[i16x8; 2]; PHASES]>,
    inputs: [Vec<i16>; 2],
    position: u64,
    stride: u64,
    nominal_stride: f64,
    filters: [OutputFilter; 2],
}

impl Resampler {
    pub(super) fn new(input_rate_hz: f64, output_rate_hz: f64) -> Self {
        let cutoff = 0.4 * (output_rate_hz / input_rate_hz).min(1.0);
        let kernels = low_pass_kernels::<TAPS>(PHASES, cutoff);
        let nominal_stride = input_rate_hz / output_rate_hz * (1u64 << FRACTION_BITS) as f64;
        Self {
            kernels: Box::new(std::array::from_fn(|phase| bytemuck::cast(kernels[phase]))),
            inputs: [vec![0; TAPS], vec![0; TAPS]],
            position: 0,
            stride: nominal_stride as u64,
            nominal_stride,
            filters: [OutputFilter::new(output_rate_hz); 2],
        }
    }

    pub(super) fn set_adjustment(&mut self, ratio: f64) {
        self.stride = (self.nominal_stride / ratio) as u64;
    }

    /// Left and right, to be extended by the same number of samples.
    pub(super) fn inputs(&mut self) -> &mut [Vec<i16>; 2] {
        &mut self.inputs
    }

    pub(super) fn run(&mut self, outputs: &mut Vec<[i16; 2]>) {
        let usable = self.inputs[0].len().saturating_sub(TAPS - 1);
        let end = (usable as u64) << FRACTION_BITS;
        let count = end.saturating_sub(self.position).div_ceil(self.stride);
        let first = outputs.len();
        let steady = self.steady_output();
        outputs.resize(first + count as usize, steady.unwrap_or_default());
        let mono = self.filters[0] == self.filters[1] && self.inputs[0] == self.inputs[1];
        match steady {
            Some(_) => {}
            None if mono => self.convolve::<false>(&mut outputs[first..]),
            None => self.convolve::<true>(&mut outputs[first..]),
        }
        self.position = self.position + count * self.stride - end;
        for input in &mut self.inputs {
            input.drain(..usable);
        }
    }

    /// The only output, if the input is constant and the filter has settled on it.
    fn steady_output(&self) -> Option<[i16; 2]> {
        let mut filters = self.filters;
        let output =
            [0, 1].map(|side| filters[side].run(i32::from(self.inputs[side][0]) << KERNEL_BITS));
        let constant = |input: &Vec<i16>| input[1..] == input[..input.len() - 1];
        (filters == self.filters && self.inputs.iter().all(constant)).then_some(output)
    }

    #[inline(never)]
    fn convolve<const STEREO: bool>(&mut self, outputs: &mut [[i16; 2]]) {
        let mut position = self.position;
        let mut filters = self.filters;
        let left = self.inputs[0].as_slice();
        let right = &self.inputs[1][..left.len()];
        for output in outputs {
            let at = (position >> FRACTION_BITS) as usize;
            let kernel =
                &self.kernels[(position >> (FRACTION_BITS - PHASES.ilog2())) as usize % PHASES];
            let left = filters[0].run(weigh(&left[at..at + TAPS], kernel));
            let right =
                if STEREO { filters[1].run(weigh(&right[at..at + TAPS], kernel)) } else { left };
            *output = [left, right];
            position += self.stride;
        }
        self.filters = [filters[0], filters[usize::from(STEREO)]];
    }
}

#[inline(always)]
fn weigh(input: &[i16], kernel: &[i16x8; 2]) -> i32 {
    let [first, second]: [i16x8; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(input));
    (first.dot(kernel[0]) + second.dot(kernel[1])).reduce_add()
}
