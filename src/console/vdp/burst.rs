//! A run of data port writes into VRAM while nothing is drawn.
//!
//! Until the line's next stage only the FIFO could show when each word lands, by making the 68000 wait.
//! So the words are gathered, with just enough of their timing to see that each finds room, and go to the
//! VDP together. The last four stay in the FIFO.

use std::hint::cold_path;

use super::fifo::{DEPTH, LATENCY_SLOTS};
use super::ports::ADDRESS_BITS;
use super::slots::LineTiming;
use super::{Screen, Vdp, VideoMemory};
use crate::console::clock::MasterClock;

/// It must be finished before anything else is done with the VDP. Its ticks count from the line's start.
pub(crate) struct Burst {
    /// Zero unless it has been started.
    until: MasterClock,
    line_start: MasterClock,
    timing: &'static LineTiming,
    latency: u16,
    queue: Queue,
    count: u8,
    /// A line has time for 122.
    words: [u16; 0x100],
}

/// Where in VRAM a burst's words go.
pub(crate) struct WrittenWords {
    pub start: u32,
    pub step: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Default)]
struct Queue {
    /// When the words in the FIFO may leave it, 16 bits for each, with the newest at the top. An empty
    /// entry has [`EMPTY`].
    ready_ticks: u64,
    served_to: u16,
}

const EMPTY: u16 = u16::MAX;

impl Queue {
    #[inline(always)]
    fn push(&mut self, ready_tick: u16) {
        self.ready_ticks =
            (self.ready_ticks & !0xFFFF | u64::from(ready_tick)).rotate_right(u16::BITS);
    }
}

impl Default for Burst {
    fn default() -> Self {
        Self {
            until: MasterClock(0),
            line_start: MasterClock(0),
            timing: LineTiming::of(true),
            latency: 0,
            queue: Queue::default(),
            count: 0,
            words: [0; _],
        }
    }
}

impl Burst {
    #[inline(always)]
    pub fn is_started(&self) -> bool {
        self.until != MasterClock(0)
    }

    /// Takes all the words if each finds room at its moment, and returns whether it did.
    #[inline(always)]
    pub fn take<const COUNT: usize>(&mut self, words: [(u16, MasterClock); COUNT]) -> bool {
        if words[COUNT - 1].1 >= self.until {
            return false;
        }
        let mut queue = self.queue;
        for (_, moment) in words {
            let tick = (moment.0 - self.line_start.0) as u16;
            let oldest = queue.ready_ticks as u16;
            if oldest != EMPTY {
                let mut lands_at = self.timing.landing_from(oldest);
                // As a branch, this lets the host work on a word before it has timed the last.
                if queue.served_to > oldest {
                    cold_path();
                    lands_at = self.timing.landing_from(queue.served_to);
                }
                if lands_at >= tick {
                    return false;
                }
                queue.served_to = lands_at + 1;
            }
            queue.push(tick + self.latency);
        }
        self.queue = queue;
        for (value, _) in words {
            self.words[usize::from(self.count)] = value;
            self.count += 1;
        }
        true
    }
}

impl Vdp {
    #[inline(always)]
    pub fn may_take_burst(&self) -> bool {
        !self.is_drawing()
            && VideoMemory::written_by(self.command.code) == Some(VideoMemory::Vram)
            && !self.dma.requested
            && self.registers.has_plain_vram()
    }

    /// Starts one if the VDP, which has reached the present stage of the line, is ready for it.
    #[inline(always)]
    pub fn start_burst(&self, burst: &mut Burst, screen: &Screen) {
        let (timing, line_start) = (self.timing(), self.beam.line_start);
        if !self.may_take_burst() || self.registers.display_enabled() && screen.is_fetching() {
            return;
        }
        let mut queue = Queue { ready_ticks: u64::MAX, served_to: (self.now - line_start) as u16 };
        let mut is_half_written = self.fifo.half_written;
        if is_half_written {
            // It then lands as if it had begun in the last free slot.
            let free_slots = timing.free_before[timing.slot_from(queue.served_to.into())];
            let Some(last) = free_slots.checked_sub(1) else { return };
            queue.served_to =
                timing.slot_start[usize::from(timing.free_in_order[usize::from(last)])];
        }
        for entry in self.fifo.waiting() {
            if entry.code != self.command.code {
                return;
            }
            let has_begun = std::mem::take(&mut is_half_written);
            queue.push(if has_begun { 0 } else { (entry.ready_at - line_start) as u16 });
        }
        burst.until = self.next_stage.at;
        (burst.line_start, burst.timing) = (line_start, timing);
        burst.latency = self.slot_ticks(LATENCY_SLOTS) as u16;
        burst.queue = queue;
    }

    #[inline(always)]
    pub fn finish_burst(&mut self, burst: &mut Burst, screen: &mut Screen) -> WrittenWords {
        burst.until = MasterClock(0);
        let words = &burst.words[..std::mem::take(&mut burst.count).into()];
        let (start, increment) = (self.command.address, self.registers.auto_increment());
        let address =
            move |index: usize| start.wrapping_add(index as u32 * increment) & ADDRESS_BITS;
        let landed = (usize::from(self.fifo.length) + words.len()).saturating_sub(DEPTH);
        if landed > 0 {
            self.now = burst.line_start + burst.queue.served_to.into();
            self.dma.fill_primed = true;
        }
        for _ in 0..landed.min(self.fifo.length.into()) {
            if let Some(entry) = self.fifo.oldest() {
                self.fifo.remove_oldest();
                self.store_vram_word(entry.address, entry.value, screen);
            }
        }
        let (passed, waiting) = words.split_at(words.len().saturating_sub(DEPTH));
        self.store_vram_run(start, passed.iter().copied(), screen);
        self.command.address = address(passed.len());
        for (place, &value) in (DEPTH - waiting.len()..).zip(waiting) {
            let ready_tick = (burst.queue.ready_ticks >> (u16::BITS * place as u32)) as u16;
            self.post_data(value, burst.line_start + (ready_tick - burst.latency).into());
        }
        WrittenWords { start, step: increment, count: words.len() as u32 }
    }
}
