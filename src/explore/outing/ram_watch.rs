//! Finds the bytes of work RAM that change from frame to frame, and those that then stay as they are.

use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::debug::trial::Writers;
use crate::explore::archive::Map;
use crate::explore::learning::Change;
use std::ops::Range;

/// Most of RAM stands still, and is passed over in blocks.
const BLOCK_BYTES: usize = 256;
pub(super) const FRAMES_TO_SETTLE: u32 = 10;

/// Bytes that changed again before they had settled, each with how often.
pub(in crate::explore) type Flurries = Vec<(u16, u32)>;

struct Unsettled {
    change: Change,
    quick_changes: u32,
}

pub(in crate::explore) struct RamWatch {
    last: Box<[u8]>,
    unsettled: Map<u16, Unsettled>,
    flurries: Flurries,
}

impl Default for RamWatch {
    fn default() -> Self {
        Self {
            last: vec![0; WORK_RAM_BYTES].into(),
            unsettled: Map::default(),
            flurries: Vec::new(),
        }
    }
}

impl RamWatch {
    pub(super) fn start(&mut self, ram: &[u8; WORK_RAM_BYTES]) {
        self.last.copy_from_slice(ram);
    }

    /// `heeded` has a mask for each byte. What lies in `stack` is passed over.
    pub(super) fn look(
        &mut self,
        ram: &[u8; WORK_RAM_BYTES],
        writers: &Writers,
        frame: u32,
        heeded: &[u8],
        stack: Range<usize>,
    ) {
        for start in (0..WORK_RAM_BYTES).step_by(BLOCK_BYTES) {
            let block = start..start + BLOCK_BYTES;
            if self.last[block.clone()] == ram[block.clone()] {
                continue;
            }
            for first in block.clone().step_by(8) {
                let eight = |bytes: &[u8]| {
                    bytes[first..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it))
                };
                let mut differing = (eight(&self.last) ^ eight(ram)) & eight(heeded);
                while differing != 0 {
                    let byte = differing.trailing_zeros() / 8;
                    differing &= !(0xFF << (8 * byte));
                    let offset = first + byte as usize;
                    if !stack.contains(&offset) {
                        self.note_change(ram, offset, writers.of(offset as u16), frame);
                    }
                }
            }
            self.last[block.clone()].copy_from_slice(&ram[block]);
        }
    }

    fn note_change(
        &mut self,
        ram: &[u8; WORK_RAM_BYTES],
        offset: usize,
        writer: Address,
        frame: u32,
    ) {
        let (from, to) = (self.last[offset], ram[offset]);
        let lower = offset | 1;
        let is_carry = lower != offset
            && self.last[lower].abs_diff(ram[lower]) > 0xC0
            && matches!(to.wrapping_sub(from), 1 | 0xFF);
        let change = Change {
            offset: offset as u16,
            from,
            to,
            writer,
            frame,
            is_carry,
            is_near_jump: false,
        };
        self.unsettled
            .entry(change.offset)
            .and_modify(|it| {
                it.quick_changes += 1;
                it.change = Change { from: it.change.from, ..change };
            })
            .or_insert(Unsettled { change, quick_changes: 0 });
    }

    /// The changes that have now stood for long enough. A level's loading may clear a byte and then set it.
    pub(super) fn take_settled(&mut self, frame: u32) -> Vec<Change> {
        let mut settled = Vec::new();
        self.unsettled.retain(|&offset, &mut Unsettled { change, quick_changes }| {
            let has_settled = frame - change.frame >= FRAMES_TO_SETTLE;
            if has_settled {
                self.flurries.extend((quick_changes > 0).then_some((offset, quick_changes)));
                settled.extend((quick_changes <= 1 && change.from != change.to).then_some(change));
            }
            !has_settled
        });
        settled
    }

    pub(super) fn awaits(&self, is_wanted: impl Fn(&Change) -> bool) -> bool {
        self.unsettled.values().any(|it| it.quick_changes == 0 && is_wanted(&it.change))
    }

    /// Ends an outing.
    pub(super) fn take_flurries(&mut self) -> Flurries {
        let unsettled = self.unsettled.drain(..).map(|(offset, it)| (offset, it.quick_changes));
        self.flurries.extend(unsettled.filter(|&(_, quick_changes)| quick_changes > 0));
        std::mem::take(&mut self.flurries)
    }
}
