//! What is compared of a routine: hashes of what it does, and of the places where it uses addresses.
//!
//! A change here or in `steps.rs` changes the hashes, so the fingerprints must be learned again.

use super::routines::{self, Routine};
use crate::console::address::Address;
use std::collections::HashMap;

/// A fingerprint keeps only this many of a function's marks, those with the lowest hashes. They are
/// a fair sample, of which the same part can be taken from any other routine.
pub(super) const SAMPLE_LENGTH: usize = 32;
/// The instructions on each side of a reference that make its wide context.
const WIDE_REACH: usize = 3;

/// A routine's use of an address that the linker chose.
pub(super) struct Reference {
    pub address: Address,
    /// Tells it from the routine's other references.
    pub near_context: u16,
    /// May tell it from every other reference in the ROM, whichever function it was inlined in.
    pub wide_context: u32,
}

pub(super) struct Outline {
    pub start: Address,
    pub size: u32,
    /// A hash for each instruction and each pair of neighbours, in ascending order.
    pub marks: Vec<u16>,
    pub references: Vec<Reference>,
}

/// The same on every host and in every release, which the standard library's hashes are not.
pub(super) fn hash(numbers: impl IntoIterator<Item = u32>) -> u32 {
    let mix = |state: u64, number| {
        let product = (state ^ u64::from(number)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        product ^ product >> 29
    };
    (mix(numbers.into_iter().fold(1 << 40, mix), 0) >> 32) as u32
}

/// Gives a hash that repeats a new value each time, so that a set of them also tells how many.
struct Repeats(HashMap<u32, u32, foldhash::fast::FixedState>);

impl Repeats {
    fn numbered(&mut self, value: u32) -> u16 {
        let count = self.0.entry(value).or_default();
        *count += 1;
        hash([value, *count]) as u16
    }
}

impl Outline {
    /// In order of address.
    pub fn all_in(rom: &[u8]) -> Vec<Self> {
        routines::find(rom)
            .into_iter()
            .map(|it| Self::of(&it))
            .filter(|it| !it.marks.is_empty())
            .collect()
    }

    fn of(routine: &Routine) -> Self {
        let steps: Vec<_> =
            routine.steps.iter().filter(|step| !step.wording.is_housekeeping()).collect();
        let words: Vec<_> = steps.iter().map(|step| step.wording.hash()).collect();
        let pairs = words.windows(2).map(|pair| hash(pair.iter().copied()));
        let mut repeats =
            Repeats(HashMap::with_capacity_and_hasher(3 * words.len(), Default::default()));
        let mut marks: Vec<_> =
            words.iter().copied().chain(pairs).map(|word| repeats.numbered(word)).collect();
        marks.sort_unstable();
        marks.dedup();

        let padded = [&[0; WIDE_REACH], &words[..], &[0; WIDE_REACH]].concat();
        let mut references = Vec::new();
        for (step, around) in steps.iter().zip(padded.windows(2 * WIDE_REACH + 1)) {
            // The compiler orders a run of like instructions as it pleases.
            if around.iter().filter(|&&word| word == around[WIDE_REACH]).count() > WIDE_REACH {
                continue;
            }
            for (operand, address) in (0..).zip(step.addresses) {
                let context = |words: &[u32]| hash(words.iter().copied().chain([operand]));
                references.extend(address.map(|address| Reference {
                    address,
                    near_context: repeats.numbered(context(&around[WIDE_REACH - 1..][..3])),
                    wide_context: context(around),
                }));
            }
        }
        Self {
            start: routine.start,
            size: routine.end.get() - routine.start.get(),
            marks,
            references,
        }
    }

    pub fn sample(&self) -> &[u16] {
        &self.marks[..self.marks.len().min(SAMPLE_LENGTH)]
    }

    /// The percentage of marks that it has in common with a function, of those that either has.
    /// That function has `mark_count` marks, and this routine has `shared` of their `sample`.
    pub fn likeness(&self, sample: &[u16], mark_count: usize, shared: usize) -> usize {
        let own = match sample.get(SAMPLE_LENGTH - 1) {
            Some(last) => self.marks.partition_point(|mark| mark <= last),
            None => self.marks.len(),
        };
        let by_sample = 100 * shared / (own + sample.len() - shared);
        by_sample.min(self.likeness_in_length(mark_count))
    }

    /// The most that its likeness to a function with so many marks can be.
    pub fn likeness_in_length(&self, mark_count: usize) -> usize {
        100 * mark_count.min(self.marks.len()) / mark_count.max(self.marks.len())
    }
}
