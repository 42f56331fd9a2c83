//! Snapshots from which any past moment can be replayed, kept under a cap on memory.
//!
//! A snapshot is a clone of the live structs, packed field after field without names or checks. It
//! never leaves memory, so unlike a save state it has no format to keep.

use super::packing::{Packed, Packer};
use super::player::Snapshot;
use super::written::{Runs, Written};
use std::ops::Range;

/// Leaves room under 256 MiB for the rest of the program.
pub(crate) const DEFAULT_HISTORY_BYTES: usize = 192 << 20;
/// A step back replays half of this on average.
const FRAMES_BETWEEN_SNAPSHOTS: u64 = 24;

/// A snapshot, and the time from it to the next.
#[derive(Clone)]
struct Stretch {
    frame: u64,
    /// Shares pages with its neighbours, and with the copies of a history that are kept for undoing.
    packed: Packed,
    /// Empty for the last stretch, whose writes the tracker is still gathering.
    written: Runs,
}

impl Stretch {
    fn new(snapshot: &Snapshot, packer: &mut Packer) -> Self {
        let frame = snapshot.moment().frame;
        Self { frame, packed: packer.pack(snapshot), written: Runs::default() }
    }
}

pub(super) struct History {
    /// Never empty.
    stretches: Vec<Stretch>,
    pub cap: usize,
    bytes: usize,
    packer: Packer,
}

impl Clone for History {
    /// Without the packer's unpacked snapshot, which no cap counts.
    fn clone(&self) -> Self {
        Self { stretches: self.stretches.clone(), packer: Packer::default(), ..*self }
    }
}

impl History {
    pub fn new(origin: &Snapshot, cap: usize) -> Self {
        let mut packer = Packer::default();
        let stretches = vec![Stretch::new(origin, &mut packer)];
        let mut history = Self { stretches, cap, bytes: 0, packer };
        history.bytes = history.bytes_of(0..1);
        history
    }

    /// A page counts for the first stretch that has it.
    fn bytes_of(&self, indices: Range<usize>) -> usize {
        let bytes = |index: usize| {
            let Stretch { packed, written, .. } = &self.stretches[index];
            let earlier = self.stretches[..index].last().map(|earlier| &earlier.packed);
            size_of::<Stretch>() + packed.bytes_beyond(earlier) + written.bytes()
        };
        indices.map(bytes).sum()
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
        written.clear();
        let next = self.stretches.len();
        self.stretches.push(Stretch::new(snapshot, &mut self.packer));
        self.bytes += runs.bytes() + self.bytes_of(next..next + 1);
        self.stretches[next - 1].written = runs;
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
        self.bytes -= self.bytes_of(index - 1..index + 2);
        let dropped = self.stretches.remove(index);
        let kept = &mut self.stretches[index - 1];
        let mut both = Written::default();
        both.add(&kept.written);
        both.add(&dropped.written);
        kept.written = both.runs();
        self.bytes += self.bytes_of(index - 1..index + 1);
    }

    /// Forgets the snapshots after a frame's start. `written` may be left naming too many bytes,
    /// which costs a search some time and nothing else.
    pub fn forget_after(&mut self, frame: u64, written: &mut Written) {
        let last = self.index_of(frame);
        if last + 1 < self.stretches.len() {
            self.stretches.truncate(last + 1);
            written.clear();
            written.add(&std::mem::take(&mut self.stretches[last].written));
            self.bytes = self.bytes_of(0..last + 1);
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
        self.stretches[self.index_of(frame)].packed.unpack()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::cartridge::Rom;
    use crate::console::{Console, Model};

    const CAP: usize = 150_000;

    fn first_snapshot() -> Snapshot {
        let rom = Rom::new(vec![0; 0x400]);
        let mut console = Console::new(rom.clone(), Model::for_rom(&rom)).state();
        fastrand::Rng::with_seed(1).fill(&mut *console.hardware.vdp.vram);
        Snapshot {
            console,
            tracked: Default::default(),
            frozen: Vec::new(),
            is_within_frame: false,
        }
    }

    #[test]
    fn snapshots_stay_whole_and_counted_through_thinning_forgetting_and_copying() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut written = Written::default();
        let mut all = vec![first_snapshot()];
        let mut history = History::new(&all[0], CAP);
        for step in 1..=100 {
            let mut next = all[all.len() - 1].clone();
            let at = random.usize(..0xFF00);
            random.fill(&mut next.console.hardware.work_ram[at..at + 0x100]);
            written.mark(at as u32..at as u32 + 0x100);
            next.console.hardware.frame += FRAMES_BETWEEN_SNAPSHOTS;
            history.add(&next, &mut written);
            all.push(next);
            if step % 30 == 0 {
                all.truncate(all.len() - 5);
                history.forget_after(all[all.len() - 1].moment().frame, &mut written);
            }
            if step == 70 {
                history = history.clone();
            }
            assert_eq!(history.bytes(), history.bytes_of(0..history.stretches.len()));
            assert!(history.bytes() <= CAP || step > 70 && history.stretches.len() == 2);
            if step == 69 {
                // No more than two would fit if each had its own video memory.
                assert!((5..all.len()).contains(&history.stretches.len()));
            }
            for &Stretch { frame, .. } in history.stretches.iter().step_by(7) {
                assert_eq!(
                    history.snapshot(frame),
                    all[(frame / FRAMES_BETWEEN_SNAPSHOTS) as usize]
                );
            }
        }
    }
}
