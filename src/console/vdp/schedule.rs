//! Catching up: serving the access slots between a line's stages.

use std::ops::Range;

use super::fifo::Entry;
use super::slots::{H32_SLOT_TICKS, H40_SLOT_TICKS};
use super::{Screen, Vdp, VideoMemory, Wiring};
use crate::console::clock::MasterClock;

impl Vdp {
    /// Whether drawing takes most of the access slots.
    #[inline(always)]
    pub(super) fn is_drawing(&self) -> bool {
        self.registers.display_enabled() && !self.beam.in_vertical_blank
    }

    #[inline(always)]
    pub(super) fn slot_ticks(&self, slots: u64) -> u64 {
        slots * u64::from(if self.registers.h40() { H40_SLOT_TICKS } else { H32_SLOT_TICKS })
    }

    /// Whether anything waits for an access slot.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        !self.fifo.is_empty() || self.dma.requested || self.command.read_slots_owed > 0
    }

    /// Runs to a moment while nothing waits for an access slot.
    #[inline(always)]
    pub fn idle_to(&mut self, moment: MasterClock, screen: &mut Screen) {
        if self.has_stage_by(moment) {
            self.run_stages_to(moment, screen);
        }
        self.now = self.now.max(moment);
    }

    #[inline(always)]
    pub fn has_stage_by(&self, moment: MasterClock) -> bool {
        moment >= self.next_stage.at
    }

    #[inline(never)]
    fn run_stages_to(&mut self, moment: MasterClock, screen: &mut Screen) {
        while self.has_stage_by(moment) {
            self.now = self.now.max(self.next_stage.at);
            self.run_stage(screen);
            if !screen.enabled {
                self.pass_unseen_lines(moment, screen);
            }
        }
    }

    /// Moves to a moment before which only the FIFO has work, or returns false.
    #[inline(never)]
    pub fn drain_to(&mut self, moment: MasterClock, screen: &mut Screen) -> bool {
        let is_simple = moment < self.next_stage.at && self.only_fifo_wants_slots();
        if is_simple {
            let timing = self.timing();
            let line_start = self.beam.line_start;
            let slots =
                timing.slot_from(self.now - line_start)..timing.slot_from(moment - line_start);
            self.drain_fifo(
                slots,
                &timing.next_free[usize::from(self.is_drawing())],
                screen,
                &|_| false,
            );
            self.now = self.now.max(moment);
        }
        is_simple
    }

    #[inline(always)]
    pub(super) fn only_fifo_wants_slots(&self) -> bool {
        !self.dma.requested && self.command.read_slots_owed == 0
    }

    pub fn run_to(&mut self, moment: MasterClock, wiring: &mut Wiring) {
        self.run_until(moment, wiring, |_| false);
    }

    /// Runs while a DMA has the 68000's bus, up to `limit`.
    pub fn run_bus_dma(&mut self, limit: MasterClock, wiring: &mut Wiring) {
        self.run_until(limit, wiring, |vdp| !vdp.holds_bus());
    }

    /// Runs to `limit`, or to just after the first access slot that leaves `done` true.
    pub(super) fn run_until(
        &mut self,
        limit: MasterClock,
        wiring: &mut Wiring,
        done: impl Fn(&Self) -> bool,
    ) {
        loop {
            let end = limit.min(self.next_stage.at);
            if (self.is_busy() || wiring.single_slots) && self.serve_slots(limit, wiring, &done) {
                return;
            }
            self.now = self.now.max(end);
            if self.next_stage.at > limit {
                return;
            }
            self.run_stage(wiring.screen);
            if !wiring.screen.enabled && !wiring.single_slots {
                self.pass_unseen_lines(limit, wiring.screen);
            }
        }
    }

    /// Serves this line's slots that start before `limit` and the next stage. Returns whether `done` stopped it.
    #[inline(always)]
    fn serve_slots(
        &mut self,
        limit: MasterClock,
        wiring: &mut Wiring,
        done: &impl Fn(&Self) -> bool,
    ) -> bool {
        let timing = self.timing();
        let line_start = self.beam.line_start;
        let next_free = &timing.next_free[usize::from(self.is_drawing())];
        let end_slot = timing.slot_from(limit.min(self.next_stage.at) - line_start);
        let mut slot = timing.slot_from(self.now - line_start);
        if self.only_fifo_wants_slots() && !wiring.single_slots {
            return self.drain_fifo(slot..end_slot, next_free, wiring.screen, done);
        }
        loop {
            let wants_bus = self.holds_bus() && !self.fifo.is_full();
            if !wants_bus && !wiring.single_slots {
                slot = self.stream_into_vram(slot..end_slot, limit, wiring);
                slot = next_free[slot & 0xFF].into();
            }
            if slot >= end_slot {
                return false;
            }
            slot &= 0xFF;
            self.now = line_start + timing.slot_start[slot].into();
            // Each refresh costs DMA two reads of the bus.
            if wants_bus
                && !timing.is_refresh[slot]
                && !timing.is_refresh[slot.wrapping_sub(1) & 0xFF]
            {
                self.read_from_bus(&wiring.source);
            }
            if usize::from(next_free[slot]) == slot {
                self.serve_free_slot(wiring.screen);
            }
            if done(self) {
                self.now += 1;
                return true;
            }
            if wiring.single_slots {
                wiring.screen.draw(self);
            } else if !self.is_busy() {
                return false;
            }
            slot += 1;
        }
    }

    /// The same while the FIFO alone wants slots, a word at a time.
    #[inline(always)]
    fn drain_fifo(
        &mut self,
        slots: Range<usize>,
        next_free: &[u8; 256],
        screen: &mut Screen,
        done: &impl Fn(&Self) -> bool,
    ) -> bool {
        let timing = self.timing();
        let line_start = self.beam.line_start;
        let mut slot = slots.start;
        while let Some(entry) = self.fifo.oldest() {
            slot = next_free[slot.max(timing.slot_from(entry.ready_at - line_start)) & 0xFF].into();
            if slot < slots.end && self.spend_slot_on_first_byte(entry) {
                slot = next_free[(slot + 1) & 0xFF].into();
            }
            if slot >= slots.end {
                break;
            }
            self.now = line_start + timing.slot_start[slot].into();
            self.land(entry, screen);
            if done(self) {
                self.now += 1;
                return true;
            }
            slot += 1;
        }
        false
    }

    /// The FIFO comes first, then a fill or a copy, then the read ahead.
    #[inline(always)]
    fn serve_free_slot(&mut self, screen: &mut Screen) {
        let Some(entry) = self.fifo.oldest() else {
            if self.internal_dma_runs() {
                self.serve_internal_dma(screen);
            } else {
                self.command.read_slots_owed = self.command.read_slots_owed.saturating_sub(1);
            }
            return;
        };
        if entry.ready_at <= self.now && !self.spend_slot_on_first_byte(entry) {
            self.land(entry, screen);
        }
    }

    /// Spends a slot on a word's first byte, if it needs two and has had none, and returns whether
    /// it did. VRAM is a byte wide, and a word with an invalid code takes as long (Clue needs that).
    #[inline(always)]
    fn spend_slot_on_first_byte(&mut self, entry: Entry) -> bool {
        matches!(VideoMemory::written_by(entry.code), None | Some(VideoMemory::Vram))
            && !self.registers.wide_vram()
            && !std::mem::replace(&mut self.fifo.half_written, true)
    }

    #[inline(always)]
    pub(super) fn land(&mut self, entry: Entry, screen: &mut Screen) {
        self.fifo.remove_oldest();
        self.dma.fill_primed = true;
        if let Some(memory) = VideoMemory::written_by(entry.code) {
            self.store_word(memory, entry.address, entry.value, screen);
        }
    }
}
