//! Snapshots from which any past moment can be replayed, kept under a cap on memory.
//!
//! A snapshot is a clone of the live structs, packed field after field without names or checks. It
//! never leaves memory, so unlike a save state it has no format to keep.

use super::player::Snapshot;
use super::written::{Runs, Written};
use std::ops::Range;
use std::sync::Arc;

/// Leaves room under 256 MiB for the rest of the program.
pub(crate) const DEFAULT_HISTORY_BYTES: usize = 192 << 20;
/// A step back replays half of this on average.
const FRAMES_BETWEEN_SNAPSHOTS: u64 = 24;
/// Before packing: the three large memories, and a little more.
const USUAL_SNAPSHOT_BYTES: usize = 0x2_8000;

/// A snapshot, and the time from it to the next.
#[derive(Clone)]
struct Stretch {
    frame: u64,
    /// Shared with the copies of a history that are kept for undoing.
    packed: Arc<[u8]>,
    /// Empty for the last stretch, whose writes the tracker is still gathering.
    written: Runs,
}

impl Stretch {
    fn new(snapshot: &Snapshot) -> Self {
        let bytes = postcard::to_extend(snapshot, Vec::with_capacity(USUAL_SNAPSHOT_BYTES));
        let bytes = bytes.expect("a snapshot is plain data");
        // A copy leaves no gap in the heap, as shrinking the compressor's buffer would.
        let packed = lz4_flex::compress_prepend_size(&bytes).as_slice().into();
        Self { frame: snapshot.moment().frame, packed, written: Runs::default() }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.packed.len() + self.written.bytes()
    }
}

#[derive(Clone)]
pub(super) struct History {
    /// Never empty.
    stretches: Vec<Stretch>,
    pub cap: usize,
    bytes: usize,
}

impl History {
    pub fn new(origin: &Snapshot, cap: usize) -> Self {
        let first = Stretch::new(origin);
        Self { bytes: first.bytes(), stretches: vec![first], cap }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_due(&self, frame: u64) -> bool {
        self.stretches.last().is_some_and(|last| frame >= last.frame + FRAMES_BETWEEN_SNAPSHOTS)
    }

    /// Closes the last stretch with its writes, and starts another.
    pub fn add(&mut self, snapshot: &Snapshot, written: &mut Written) {
        let runs = written.runs();
        let next = Stretch::new(snapshot);
        written.clear();
        self.bytes += runs.bytes() + next.bytes();
        let last = self.stretches.len() - 1;
        self.stretches[last].written = runs;
        self.stretches.push(next);
        while self.bytes > self.cap && self.stretches.len() > 2 {
            self.thin();
        }
    }

    /// Drops the snapshot that leaves the smallest gap for its age.
    fn thin(&mut self) {
        let newest = self.stretches[self.stretches.len() - 1].frame;
        let loss = |index: usize| {
            let gap = self.stretches[index + 1].frame - self.stretches[index - 1].frame;
            (gap << 24) / (newest - self.stretches[index].frame)
        };
        let Some(index) = (1..self.stretches.len() - 1).min_by_key(|&index| loss(index)) else {
            return;
        };
        let dropped = self.stretches.remove(index);
        let kept = &mut self.stretches[index - 1];
        let mut both = Written::default();
        both.add(&kept.written);
        both.add(&dropped.written);
        self.bytes -= dropped.bytes() + kept.written.bytes();
        kept.written = both.runs();
        self.bytes += kept.written.bytes();
    }

    /// Forgets the snapshots after a frame's start. `written` may be left naming too many bytes,
    /// which costs a search some time and nothing else.
    pub fn forget_after(&mut self, frame: u64, written: &mut Written) {
        let last = self.index_of(frame);
        if last + 1 < self.stretches.len() {
            self.stretches.truncate(last + 1);
            written.clear();
            written.add(&std::mem::take(&mut self.stretches[last].written));
            self.bytes = self.stretches.iter().map(Stretch::bytes).sum();
        }
    }

    fn index_of(&self, frame: u64) -> usize {
        self.stretches.partition_point(|stretch| stretch.frame <= frame).saturating_sub(1)
    }

    /// The frame of the last snapshot up to a frame, or of the first of all.
    pub fn snapshot_frame(&self, frame: u64) -> u64 {
        self.stretches[self.index_of(frame)].frame
    }

    pub fn snapshot(&self, frame: u64) -> Snapshot {
        let packed = &self.stretches[self.index_of(frame)].packed;
        let bytes = lz4_flex::decompress_size_prepended(packed).expect("we packed it");
        postcard::from_bytes(&bytes).expect("we encoded it")
    }

    /// The stretches up to a frame that may have written some keys, newest first.
    pub fn stretches_writing<'a>(
        &'a self,
        keys: &'a Range<u32>,
        up_to: u64,
        open: &Written,
    ) -> impl Iterator<Item = Range<u64>> + use<'a> {
        let open = open.runs();
        (0..=self.index_of(up_to)).rev().filter_map(move |index| {
            let stretch = &self.stretches[index];
            let next = self.stretches.get(index + 1);
            let (runs, end) = next.map_or((&open, u64::MAX), |next| (&stretch.written, next.frame));
            runs.touches(keys).then_some(stretch.frame..end)
        })
    }
}
