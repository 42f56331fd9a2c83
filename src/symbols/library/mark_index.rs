//! Finds the routines that have many of a fingerprint's marks, which opening a game asks for
//! thousands of fingerprints.

use super::outline::Outline;
use crate::console::bit_set::set_bits;

const MARKS: usize = 1 << u16::BITS;
/// This many counts are compared at once.
const LANES: usize = 32;

pub(super) struct MarkIndex {
    /// The routines that have each mark, mark after mark. There are at most a few thousand.
    routines: Vec<u16>,
    /// Where each mark's routines start, and so where those of the one before end.
    starts: Vec<u32>,
    /// By routine. Any `u16` is within it, so counting checks no bounds.
    counts: Box<[u8; 1 << u16::BITS]>,
    routine_count: usize,
}

impl MarkIndex {
    pub fn new(outlines: &[Outline]) -> Self {
        let mut starts = vec![0u32; MARKS + 1];
        for &mark in outlines.iter().flat_map(|outline| &outline.marks) {
            starts[usize::from(mark)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each is now its mark's end, and comes down to its start.
        let mut routines = vec![0; total as usize];
        for (routine, outline) in (0..).zip(outlines) {
            for &mark in &outline.marks {
                let start = &mut starts[usize::from(mark)];
                *start -= 1;
                routines[*start as usize] = routine;
            }
        }
        let counts = vec![0; 1 << u16::BITS].try_into().expect("it has that length");
        Self { routines, starts, counts, routine_count: outlines.len() }
    }

    /// Visits each routine that has at least `fewest` of a sample's marks, with how many it has.
    pub fn for_each_sharing(
        &mut self,
        sample: &[u16],
        fewest: u8,
        mut visit: impl FnMut(usize, usize),
    ) {
        let counts = &mut *self.counts;
        for mark in sample.iter().copied().map(usize::from) {
            let having = self.starts[mark] as usize..self.starts[mark + 1] as usize;
            for &routine in &self.routines[having] {
                let count = &mut counts[usize::from(routine)];
                *count = count.wrapping_add(1);
            }
        }
        let counts = &mut counts[..self.routine_count.next_multiple_of(LANES)];
        let threshold = wide::u8x32::splat(fewest.max(1));
        for (group, counts) in counts.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let lanes = wide::u8x32::from_array(*counts);
            let enough = lanes.max(threshold).simd_eq(lanes).to_bitmask();
            for lane in set_bits(enough.into()) {
                visit(group * LANES + lane, counts[lane].into());
            }
            *counts = [0; LANES];
        }
    }
}
