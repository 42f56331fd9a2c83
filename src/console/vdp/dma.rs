//! The three kinds of DMA: from the 68000's bus, filling, and copying within VRAM.

use serde::{Deserialize, Serialize};
use std::ops::Range;

use super::fifo::DEPTH;
use super::ports::ADDRESS_BITS;
use super::slots::H32_SLOT_TICKS;
use super::{Screen, Vdp, VideoMemory, Wiring};
use crate::console::address::Address;
use crate::console::cartridge::{Cartridge, Rom};
use crate::console::clock::MasterClock;

/// The slots that the VDP takes to get the 68000's bus.
const BUS_GRANT_SLOTS: u64 = 2;
/// The slots from the start of the last read until the 68000 has its bus again. Both figures are
/// guesses, within what test ROMs that end a DMA at the picture's edge allow.
const BUS_RELEASE_SLOTS: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum DmaKind {
    FromBus,
    Fill,
    Copy,
}

/// A DMA as it was set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Transfer {
    pub kind: DmaKind,
    /// On the 68000's bus, or in VRAM for a copy.
    pub source: u32,
    pub memory: Option<VideoMemory>,
    pub destination: u32,
    pub increment: u32,
    /// Words from the bus, otherwise bytes.
    pub length: u32,
}

/// What DMA can read of the 68000's address space.
pub(crate) struct DmaSource<'a> {
    pub work_ram: &'a [u8; 0x1_0000],
    /// The start of the address space, as far as it is unbanked ROM.
    pub plain_rom: &'a [u16],
    pub cartridge: &'a Cartridge,
    pub rom: &'a Rom,
}

impl DmaSource<'_> {
    #[inline(always)]
    pub fn word(&self, address: u32) -> u16 {
        match (Address::new(address).in_work_ram(), self.plain_rom.get(address as usize / 2)) {
            (Some(offset), _) => super::memory::word_at(self.work_ram, usize::from(offset / 2)),
            (None, Some(&word)) => word,
            (None, None) => self.cartridge.read_word(self.rom, address).unwrap_or(0xFFFF),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Dma {
    /// CD5, which is also the busy flag. It clears when the length runs out.
    pub requested: bool,
    pub(super) bus_granted_at: MasterClock,
    pub(super) bus_released_at: MasterClock,
    /// A fill starts once a word has passed through the FIFO.
    pub fill_primed: bool,
    /// The byte that a copy has read and not yet written.
    pub(super) copied_byte: Option<u8>,
}

impl Vdp {
    /// Returns whether a DMA starts.
    pub(super) fn set_dma_requested(&mut self, requested: bool) -> bool {
        self.dma.requested = requested;
        if requested {
            self.dma.fill_primed = false;
            self.dma.copied_byte = None;
            self.dma.bus_granted_at = self.now + self.slot_ticks(BUS_GRANT_SLOTS);
            self.command.read_slots_owed = 0;
        }
        requested
    }

    pub(super) fn pending_transfer(&self) -> Transfer {
        let kind = self.registers.dma_kind();
        let (source, memory) = match kind {
            DmaKind::Copy => (self.registers.dma_counter().into(), Some(VideoMemory::Vram)),
            _ => (self.registers.dma_bus_address(), VideoMemory::written_by(self.command.code)),
        };
        Transfer {
            kind,
            source,
            memory,
            destination: self.command.address,
            increment: self.registers.auto_increment(),
            length: self.registers.dma_length(),
        }
    }

    /// The VDP has the 68000's bus, and both CPUs must wait for it.
    #[inline(always)]
    pub fn holds_bus(&self) -> bool {
        self.dma.requested && self.registers.dma_kind() == DmaKind::FromBus
    }

    /// When the last DMA from the bus ended, or `None` while one runs.
    pub fn bus_released_at(&self) -> Option<MasterClock> {
        (!self.holds_bus()).then_some(self.dma.bus_released_at)
    }

    /// Whether a fill or a copy wants access slots.
    #[inline(always)]
    pub(super) fn internal_dma_runs(&self) -> bool {
        self.dma.requested
            && match self.registers.dma_kind() {
                DmaKind::FromBus => false,
                DmaKind::Fill => self.dma.fill_primed,
                DmaKind::Copy => true,
            }
    }

    #[inline(always)]
    pub(super) fn read_from_bus(&mut self, source: &DmaSource) {
        if self.now < self.dma.bus_granted_at {
            return;
        }
        self.enqueue(source.word(self.registers.dma_bus_address()), self.now);
        self.count_dma_step(2);
        if !self.dma.requested {
            self.dma.bus_released_at = self.now + self.slot_ticks(BUS_RELEASE_SLOTS);
        }
    }

    /// In blanking, DMA into VRAM settles into a rhythm: the FIFO stays full, and a word passes in
    /// every two free slots. This moves such words without visiting their slots, and returns the slot
    /// that it reached. The last few before the run's `limit` are left, so that they enter the FIFO at
    /// their true times.
    #[inline(always)]
    pub(super) fn stream_into_vram(
        &mut self,
        slots: Range<usize>,
        limit: MasterClock,
        wiring: &mut Wiring,
    ) -> usize {
        const WORDS_LEFT: usize = 6;
        const SLOTS_LEFT: usize = 2 * WORDS_LEFT + 4;
        if self.is_drawing() || !self.fifo.half_written {
            return slots.start;
        }
        let code = self.command.code;
        let slot = slots.start;
        let goes_on_after_stage = limit - self.next_stage.at
            > SLOTS_LEFT as u64 * u64::from(H32_SLOT_TICKS)
            && self.beam.line + 2 < self.beam.field_lines;
        let last_slot = slots.end.saturating_sub(if goes_on_after_stage { 0 } else { SLOTS_LEFT });
        let length = self.registers.dma_length() as usize;
        let is_steady = slot < last_slot
            && self.holds_bus()
            && self.fifo.is_full()
            && self.registers.has_plain_vram()
            && VideoMemory::written_by(code) == Some(VideoMemory::Vram)
            && self.fifo.holds_only(code)
            && self.now >= self.dma.bus_granted_at;
        if !is_steady {
            return slot;
        }
        let timing = self.timing();
        let [first, last] =
            [slot, last_slot].map(|slot| usize::from(timing.free_before[slot & 0xFF]));
        let words = ((last - first) / 2).min(length.saturating_sub(WORDS_LEFT));
        if words < DEPTH {
            return slot;
        }
        self.pass_words_through_fifo(words, wiring);
        usize::from(timing.free_in_order[(first + 2 * words - 1) & 0xFF]) + 1
    }

    /// At least as many as the FIFO holds.
    #[inline(never)]
    fn pass_words_through_fifo(&mut self, words: usize, wiring: &mut Wiring) {
        let bank = self.registers.dma_bus_address() & !0x1_FFFF;
        let counter = self.registers.dma_counter();
        let start = self.command.address;
        let increment = self.registers.auto_increment();
        let address = |index: usize| start.wrapping_add(index as u32 * increment) & ADDRESS_BITS;
        let source = &wiring.source;
        let word = |index: usize| {
            (address(index), source.word(bank | u32::from(counter.wrapping_add(index as u16)) << 1))
        };
        for entry in self.fifo.oldest_first() {
            self.store_vram_word(entry.address, entry.value, wiring.screen);
        }
        let (first, passed) = (self.registers.dma_bus_address(), words - DEPTH);
        let stays_in_bank = usize::from(counter) + passed <= 0x1_0000;
        let in_ram = Address::new(first).in_work_ram().map(usize::from);
        let in_rom = first as usize / 2;
        if let Some(bytes) = in_ram.and_then(|at| source.work_ram.get(at..at + 2 * passed)) {
            let words = bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
            self.store_vram_run(start, words, wiring.screen);
        } else if stays_in_bank && let Some(words) = source.plain_rom.get(in_rom..in_rom + passed) {
            self.store_vram_run(start, words.iter().copied(), wiring.screen);
        } else {
            self.store_vram_run(start, (0..passed).map(|index| word(index).1), wiring.screen);
        }
        self.fifo.refill(|age| word(words - DEPTH + age));
        self.command.address = address(words);
        self.registers.advance_dma(words as u16);
        self.dma_bytes += 2 * words as u64;
    }

    #[inline(always)]
    pub(super) fn serve_internal_dma(&mut self, screen: &mut Screen) {
        let address = self.command.address;
        if self.registers.dma_kind() == DmaKind::Copy {
            let Some(byte) = self.dma.copied_byte.take() else {
                self.dma.copied_byte =
                    Some(self.vram[usize::from(self.registers.dma_counter() ^ 1)]);
                return;
            };
            self.store_vram_byte(address ^ 1, byte, screen);
        } else {
            match VideoMemory::written_by(self.command.code) {
                Some(VideoMemory::Vram) => {
                    self.store_vram_byte(
                        address ^ 1,
                        (self.fifo.newest_value() >> 8) as u8,
                        screen,
                    );
                }
                // The word-wide memories take their data from the wrong entry of the FIFO.
                Some(memory) => self.store_word(memory, address, self.fifo.stale_value(), screen),
                None => {}
            }
        }
        self.step_address();
        self.count_dma_step(1);
    }

    /// Every kind counts the source up, even a fill.
    #[inline(always)]
    fn count_dma_step(&mut self, bytes: u64) {
        self.dma.requested = self.registers.dma_length() > 1;
        self.registers.advance_dma(1);
        self.dma_bytes += bytes;
    }
}
