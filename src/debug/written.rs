//! Which bytes were written in a stretch of time, so that `why` replays only the stretch that
//! holds its answer. Every memory lies in one range of keys, a key to a byte.

use crate::console::Space;
use crate::console::address::Address;
use crate::console::board::{WriteMarks, small_video_marks};
use crate::console::observer::Event;
use crate::console::vdp::{DmaKind, Transfer, VideoMemory};
use std::ops::Range;

const VRAM: u32 = 0x1_0000;
const SMALL_VIDEO: u32 = 0x2_0000;
const CRAM: u32 = SMALL_VIDEO + small_video_marks::CRAM as u32;
const VSRAM: u32 = SMALL_VIDEO + small_video_marks::VSRAM as u32;
const VDP_REGISTERS: u32 = SMALL_VIDEO + small_video_marks::REGISTERS as u32;
/// One key stands for all the cartridge's memory.
pub(super) const CARTRIDGE: u32 = SMALL_VIDEO + small_video_marks::END as u32;
pub(super) const CARTRIDGE_END: u32 = 0x40_0000;
pub(super) const VDP_DATA_PORT: u32 = 0xC0_0000;
const WORDS: usize = CARTRIDGE as usize / 64 + 1;

/// The keys of some bytes. The Z80's RAM has none, as its own writes are not noted.
pub(super) fn keys(space: Space, address: u32, bytes: u32) -> Option<Range<u32>> {
    let (base, size) = match space {
        Space::Bus if Address::new(address).in_work_ram().is_some() => (0, 0x1_0000),
        Space::Bus if address < CARTRIDGE_END => return Some(CARTRIDGE..CARTRIDGE + 1),
        Space::Bus | Space::Z80Ram => return None,
        Space::Vram => (VRAM, 0x1_0000),
        Space::Cram => (CRAM, 0x80),
        Space::Vsram => (VSRAM, 0x80),
    };
    let offset = address & (size - 1);
    Some(base + offset..base + offset.saturating_add(bytes).min(size))
}

pub(super) fn register_key(number: u8) -> Range<u32> {
    let key = VDP_REGISTERS + u32::from(number & 0x1F);
    key..key + 1
}

pub(super) fn space_of(memory: VideoMemory) -> Space {
    match memory {
        VideoMemory::Vram => Space::Vram,
        VideoMemory::Cram => Space::Cram,
        VideoMemory::Vsram => Space::Vsram,
    }
}

/// The keys that an event writes by itself. For a DMA, see [`dma_steps`].
#[inline(always)]
pub(super) fn keys_of_event(event: &Event) -> Option<Range<u32>> {
    match *event {
        Event::Write(access, _) | Event::Z80Write(access, _) => {
            keys(Space::Bus, access.address.get(), access.bytes.into())
        }
        Event::VdpData { target: Some((memory, address)), .. } => {
            keys(space_of(memory), address & !1, 2)
        }
        Event::VdpRegister { number, .. } => Some(register_key(number)),
        _ => None,
    }
}

/// The keys that each step of a DMA writes, with the address that it reads.
pub(super) fn dma_steps(transfer: Transfer) -> impl Iterator<Item = (Range<u32>, u32)> {
    let Transfer { kind, source, memory, destination, increment, length } = transfer;
    (0..length).filter_map(move |step| {
        let space = space_of(memory?);
        // A fill's first word goes through the FIFO as any other.
        let address = destination + increment * (step + u32::from(kind == DmaKind::Fill));
        Some(match (kind, space) {
            (DmaKind::Copy | DmaKind::Fill, Space::Vram) => {
                (keys(space, address ^ 1, 1)?, ((source + step) ^ 1) & 0xFFFF)
            }
            _ => {
                let within_bank = (source + 2 * step) & 0x1_FFFF;
                (keys(space, address & !1, 2)?, source & !0x1_FFFF | within_bank)
            }
        })
    })
}

/// A bit for each key.
#[derive(Clone)]
pub(super) struct Written(Box<[u64; WORDS]>);

impl Default for Written {
    fn default() -> Self {
        Self(Box::new([0; WORDS]))
    }
}

impl Written {
    pub fn add_marks(&mut self, WriteMarks { work_ram, vram, small_video }: &WriteMarks) {
        work_ram.add_to(&mut self.0[..]);
        vram.add_to(&mut self.0[VRAM as usize / 64..]);
        small_video.add_to(&mut self.0[SMALL_VIDEO as usize / 64..]);
    }

    #[inline(always)]
    pub fn mark_vram_word(&mut self, address: u32) {
        let key = VRAM + (address & 0xFFFE);
        self.0[key as usize / 64] |= 0b11 << (key % 64);
    }

    pub fn mark(&mut self, keys: Range<u32>) {
        let mut key = keys.start;
        while key < keys.end {
            let count = (64 - key % 64).min(keys.end - key);
            self.0[key as usize / 64] |= u64::MAX >> (64 - count) << (key % 64);
            key += count;
        }
    }

    pub fn mark_dma(&mut self, transfer: Transfer) {
        let Transfer { kind, memory, destination, increment, length, .. } = transfer;
        let is_one_run =
            (kind, memory, increment) == (DmaKind::FromBus, Some(VideoMemory::Vram), 2);
        let start = destination & !1;
        let end = (destination & !1) + 2 * length;
        if is_one_run && end <= 0x1_0000 {
            self.mark(VRAM + start..VRAM + end);
        } else {
            dma_steps(transfer).for_each(|(keys, _)| self.mark(keys));
        }
    }

    pub fn add(&mut self, runs: &Runs) {
        runs.0.as_chunks().0.iter().for_each(|&[start, end]| self.mark(start..end));
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    pub fn runs(&self) -> Runs {
        let mut edges = Vec::new();
        let mut carry = 0;
        for (first_key, &word) in (0..).step_by(64).zip(self.0.iter()) {
            let mut changes = word ^ (word << 1 | carry);
            carry = word >> 63;
            while changes != 0 {
                edges.push(first_key + changes.trailing_zeros());
                changes &= changes - 1;
            }
        }
        Runs(edges.into())
    }
}

/// The same set in little memory: the keys at which runs start and end, in turn.
#[derive(Clone, Default)]
pub(super) struct Runs(Box<[u32]>);

impl Runs {
    pub fn touches(&self, keys: &Range<u32>) -> bool {
        let next = self.0.partition_point(|&edge| edge <= keys.start);
        next % 2 == 1 || self.0.get(next).is_some_and(|&start| start < keys.end)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
