//! Catching up: the fixed stages of each line, and the access slots between them.

use serde::{Deserialize, Serialize};
use std::ops::Range;

use super::fifo::Entry;
use super::memory::word_at;
use super::{Screen, Vdp, VideoMemory, Wiring};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    /// In horizontal blanking: the scroll values and the sprites' pixels are fetched.
    #[default]
    Fetch,
    /// Only on the first blanked line.
    FrameInterrupt,
    /// The V counter steps.
    NextLine,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NextStage {
    stage: Stage,
    at: MasterClock,
    frame_interrupt_on_line: bool,
}

impl NextStage {
    pub fn frame_interrupt_due(&self, vdp: &Vdp) -> Option<MasterClock> {
        (self.frame_interrupt_on_line && self.stage != Stage::NextLine)
            .then(|| vdp.z80_interrupt_pulse().start)
    }

    pub fn is_fetch(&self) -> bool {
        self.stage == Stage::Fetch
    }
}

/// The current line's scroll values, for planes A and B.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ScrollLatches {
    pub horizontal: [u16; 2],
    /// Used unless the planes scroll by column.
    pub vertical: [u16; 2],
}

impl Vdp {
    /// Whether drawing takes most of the access slots.
    #[inline(always)]
    pub(super) fn is_drawing(&self) -> bool {
        self.registers.display_enabled() && !self.beam.in_vertical_blank
    }

    #[inline(always)]
    pub(super) fn slot_ticks(&self, slots: u64) -> u64 {
        slots * if self.registers.h40() { 16 } else { 20 }
    }

    /// Whether anything waits for an access slot.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        !self.fifo.is_empty() || self.dma.requested || self.command.read_slots_owed > 0
    }

    /// Moves to a moment before which there is nothing to do, or returns false.
    #[inline(always)]
    pub fn idle_to(&mut self, moment: MasterClock) -> bool {
        let is_idle = moment < self.next_stage.at && !self.is_busy();
        if is_idle {
            self.now = self.now.max(moment);
        }
        is_idle
    }

    /// Moves to a moment before which only the FIFO has work, or returns false.
    #[inline(never)]
    pub fn drain_to(&mut self, moment: MasterClock, screen: &mut Screen) -> bool {
        let is_simple = moment < self.next_stage.at && self.only_fifo_wants_slots();
        if is_simple {
            let (timing, line_start) = (self.timing(), self.beam.line_start);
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
            if (self.is_busy() || wiring.single_slots) && self.serve_slots(end, wiring, &done) {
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

    /// Serves this line's slots that start before `end`. Returns whether `done` stopped it.
    #[inline(always)]
    fn serve_slots(
        &mut self,
        end: MasterClock,
        wiring: &mut Wiring,
        done: &impl Fn(&Self) -> bool,
    ) -> bool {
        let (timing, line_start) = (self.timing(), self.beam.line_start);
        let next_free = &timing.next_free[usize::from(self.is_drawing())];
        let end_slot = timing.slot_from(end - line_start);
        let mut slot = timing.slot_from(self.now - line_start);
        if self.only_fifo_wants_slots() && !wiring.single_slots {
            return self.drain_fifo(slot..end_slot, next_free, wiring.screen, done);
        }
        loop {
            let wants_bus = self.holds_bus() && !self.fifo.is_full();
            if !wants_bus && !wiring.single_slots {
                slot = self.stream_into_vram(slot..end_slot, wiring);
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
        let (timing, line_start) = (self.timing(), self.beam.line_start);
        let mut slot = slots.start;
        while let Some(entry) = self.fifo.oldest() {
            slot = next_free[slot.max(timing.slot_from(entry.ready_at - line_start)) & 0xFF].into();
            if slot < slots.end && self.starts_with_half_a_word(entry) {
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
        if entry.ready_at <= self.now && !self.starts_with_half_a_word(entry) {
            self.land(entry, screen);
        }
    }

    /// Spends a slot on a word's first byte, if it needs two and has had none. VRAM is a byte wide,
    /// and a word with an invalid code takes as long (Clue needs that).
    #[inline(always)]
    fn starts_with_half_a_word(&mut self, entry: Entry) -> bool {
        matches!(VideoMemory::written_by(entry.code), None | Some(VideoMemory::Vram))
            && !self.registers.wide_vram()
            && !std::mem::replace(&mut self.fifo.half_written, true)
    }

    #[inline(always)]
    fn land(&mut self, entry: Entry, screen: &mut Screen) {
        self.fifo.remove_oldest();
        self.dma.fill_primed = true;
        if let Some(memory) = VideoMemory::written_by(entry.code) {
            self.store_word(memory, entry.address, entry.value, screen);
        }
    }

    fn run_stage(&mut self, screen: &mut Screen) {
        let line_end = (Stage::NextLine, self.beam.line_start + TICKS_PER_LINE);
        (self.next_stage.stage, self.next_stage.at) = match self.next_stage.stage {
            Stage::Fetch => {
                self.fetch_for_line(screen);
                match self.next_stage.frame_interrupt_on_line {
                    true => (Stage::FrameInterrupt, self.z80_interrupt_pulse().start),
                    false => line_end,
                }
            }
            Stage::FrameInterrupt => {
                self.raise_frame_interrupt();
                self.beam.interlaced = self.registers.interlaced();
                self.beam.odd_field = self.beam.interlaced && !self.beam.odd_field;
                line_end
            }
            Stage::NextLine => {
                self.start_next_line(screen);
                (Stage::Fetch, self.fetch_time())
            }
        };
    }

    fn fetch_time(&self) -> MasterClock {
        self.beam.line_start + self.timing().horizontal_scroll_tick().into()
    }

    /// Just after a line's fetch, steps over the lines that follow for as long as they leave nothing
    /// that the next does not replace. The last of them is fetched, as if it had no sprites.
    #[inline(always)]
    fn pass_unseen_lines(&mut self, limit: MasterClock, screen: &mut Screen) {
        let has_time = |vdp: &Self, end| vdp.beam.line_start + 2 * TICKS_PER_LINE <= end;
        // The line after the first sets the picture's width.
        let is_plain = self.next_stage.stage == Stage::NextLine
            && has_time(self, limit)
            && self.beam.line > 0
            && !self.is_busy()
            && (self.registers.display_enabled() || self.beam.in_vertical_blank);
        if !is_plain {
            return;
        }
        let (active_lines, is_drawn) = (self.registers.active_lines(), self.is_drawing());
        let end = limit.min(self.beam.next_landmark(active_lines));
        let (first, mut harmless) = (self.beam.line, 0);
        while has_time(self, end) {
            let index = &mut screen.sprite_index;
            let positions = if is_drawn { self.sprites_on_next_line(index) } else { 0 };
            if positions & !harmless != 0 {
                if !self.sprites_leave_no_trace(positions, index) {
                    break;
                }
                harmless = positions;
            }
            self.beam.step(active_lines);
            self.now = self.beam.line_start;
            self.count_line(is_drawn);
        }
        if self.beam.line != first {
            self.sprites.keep_rows(0);
            self.next_stage = NextStage { at: self.fetch_time(), ..NextStage::default() };
        }
    }

    fn start_next_line(&mut self, screen: &mut Screen) {
        screen.fetch_planes(self);
        let was_drawn = !self.beam.in_vertical_blank;
        if self.beam.step(self.registers.active_lines()) {
            screen.finish_frame(self);
        }
        self.count_line(was_drawn);
        self.next_stage.frame_interrupt_on_line = was_drawn && self.beam.in_vertical_blank;
        if self.next_stage.frame_interrupt_on_line {
            self.schedule_z80_interrupt();
        }
        // So a write to VSRAM from the line interrupt's handler shows a line later.
        self.scroll.vertical = [word_at(&self.vsram[..], 0), word_at(&self.vsram[..], 1)];
        self.fetch_sprite_attributes();
    }

    fn fetch_for_line(&mut self, screen: &mut Screen) {
        screen.finish_line(self);
        if self.is_drawing() {
            let entry = self.registers.horizontal_scroll_entry(self.drawn_line());
            self.scroll.horizontal = [self.vram_word(entry), self.vram_word(entry + 2)];
        }
        self.fetch_sprite_pixels(screen);
        self.scan_sprites(screen);
        screen.start_line(self);
    }
}
