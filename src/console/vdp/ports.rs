//! The control and data ports. Each is used at the moment up to which the VDP has run.

use serde::{Deserialize, Serialize};

use super::fifo::{self, Entry};
use super::registers::{self, AUTO_INCREMENT, DMA_LENGTH, LINE_INTERRUPT_INTERVAL};
use super::{Screen, Transfer, Vdp, VideoMemory, Wiring};
use crate::console::clock::MasterClock;

/// The bits of the status register. Its top six are not driven.
pub(crate) mod status {
    pub const PAL: u16 = 1 << 0;
    pub const DMA_BUSY: u16 = 1 << 1;
    pub const HORIZONTAL_BLANK: u16 = 1 << 2;
    pub const VERTICAL_BLANK: u16 = 1 << 3;
    pub const ODD_FIELD: u16 = 1 << 4;
    pub const SPRITE_COLLISION: u16 = 1 << 5;
    pub const SPRITE_OVERFLOW: u16 = 1 << 6;
    pub const FRAME_INTERRUPT: u16 = 1 << 7;
    pub const FIFO_FULL: u16 = 1 << 8;
    pub const FIFO_EMPTY: u16 = 1 << 9;
    pub const DRIVEN: u16 = 0x3FF;
    pub const FROM_BEAM: u16 = PAL | HORIZONTAL_BLANK | VERTICAL_BLANK;
}

pub(super) const ADDRESS_BITS: u32 = 0x1_FFFF;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Command {
    /// CD0 to CD4: the memory and the direction.
    pub code: u8,
    pub address: u32,
    /// The address as it was written. A command's first word reloads all of it.
    pub(super) written_address: u32,
    pub(super) awaiting_second_word: bool,
    /// Access slots still needed to fetch the next word that the data port will give.
    pub read_slots_owed: u8,
}

/// What a control port write did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ControlEffect {
    /// Numbers from 24 up do nothing on a console; debuggers use them for messages.
    Register {
        number: u8,
        value: u8,
    },
    FirstWord,
    SecondWord,
    Dma(Transfer),
}

fn flag(bit: u16, is_set: bool) -> u16 {
    if is_set { bit } else { 0 }
}

impl Vdp {
    #[inline(always)]
    pub fn write_control(&mut self, value: u16, screen: &mut Screen) -> ControlEffect {
        let command = &mut self.command;
        if std::mem::take(&mut command.awaiting_second_word) {
            command.written_address = command.written_address & 0x3FFF | u32::from(value & 7) << 14;
            command.address = command.written_address;
            command.code = command.code & 3 | (value >> 2) as u8 & 0x1C;
            self.request_read();
            // CD5 can be written only while DMA is enabled.
            if self.registers.dma_enabled() && self.set_dma_requested(value & 0x80 != 0) {
                return ControlEffect::Dma(self.pending_transfer());
            }
            return ControlEffect::SecondWord;
        }
        // A register write passes through the same latch (Monster World IV needs it).
        command.written_address = command.written_address & !0x3FFF | u32::from(value & 0x3FFF);
        command.address = command.written_address;
        command.code = command.code & !3 | (value >> 14) as u8;
        command.read_slots_owed = 0;
        if value >> 14 != 2 {
            command.awaiting_second_word = self.registers.mode_5();
            if !self.registers.mode_5() {
                command.code &= 3;
            }
            return ControlEffect::FirstWord;
        }
        let [number, value] = (value & 0x1FFF).to_be_bytes();
        self.write_register(number.into(), value, screen);
        ControlEffect::Register { number, value }
    }

    #[inline(never)]
    fn write_register(&mut self, number: usize, value: u8, screen: &mut Screen) {
        let count =
            if self.registers.mode_5() { registers::COUNT } else { LINE_INTERRUPT_INTERVAL + 1 };
        if number >= count || self.registers.values[number] == value {
            return;
        }
        if matches!(number, LINE_INTERRUPT_INTERVAL | AUTO_INCREMENT | DMA_LENGTH..) {
            self.registers.values[number] = value;
            return;
        }
        screen.draw(self);
        self.count_lost_sprite_slots();
        self.beam.latched_counter = self.counter_at(self.now);
        let mut changed = self.registers.clone();
        changed.values[number] = value;
        if changed.display_enabled() != self.registers.display_enabled() {
            screen.draw_pixels_in_flight(self);
        }
        if changed.display_enabled() {
            self.regain_sprite_slots(screen);
        }
        self.registers = changed;
        self.beam.plan_jump(self.registers.blanking_line());
        // The write takes effect in the next slot.
        self.update_interrupt_pins(self.now + self.slot_ticks(1));
        self.update_external_interrupt(self.now + self.slot_ticks(1));
        screen.registers_written(self);
    }

    pub fn write_debug_register(&mut self, value: u16, screen: &mut Screen) {
        screen.draw(self);
        self.registers.debug = value;
    }

    pub fn awaits_second_word(&self) -> bool {
        self.command.awaiting_second_word
    }

    /// Where the next data port write would go, if anywhere.
    pub fn write_target(&self) -> Option<(VideoMemory, u32)> {
        Some(self.place_of(VideoMemory::written_by(self.command.code)?, self.command.address))
    }

    /// Returns when the FIFO had room for the word.
    #[inline]
    pub fn write_data(&mut self, value: u16, wiring: &mut Wiring) -> MasterClock {
        self.command.awaiting_second_word = false;
        if self.fifo.is_full() {
            self.run_until(MasterClock::NEVER, wiring, |vdp| !vdp.fifo.is_full());
            // The entry is free only at the end of the slot in which its word left.
            self.run_to(self.now + self.slot_ticks(1), wiring);
        }
        self.enqueue(value, self.now);
        self.now
    }

    /// Whether a word is sure to find room and to hold nothing up, however far behind the VDP is.
    #[inline(always)]
    pub fn can_post_data(&self) -> bool {
        !self.fifo.is_full() && self.only_fifo_wants_slots() && self.command.code & 1 == 1
    }

    /// Writes such a word at a moment that the VDP need not have reached.
    #[inline(always)]
    pub fn post_data(&mut self, value: u16, moment: MasterClock) {
        self.command.awaiting_second_word = false;
        self.enqueue(value, moment);
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, value: u16, moment: MasterClock) {
        let Command { code, address, .. } = self.command;
        let ready_at = moment + self.slot_ticks(fifo::LATENCY_SLOTS);
        self.fifo.push(Entry { code, address, value, ready_at });
        self.step_address();
    }

    #[inline(always)]
    pub(super) fn step_address(&mut self) {
        self.command.address =
            self.command.address.wrapping_add(self.registers.address_step()) & ADDRESS_BITS;
    }

    /// Returns the word and when it was ready, or `None` if the command is no read: the VDP then
    /// never answers.
    pub fn read_data(&mut self, wiring: &mut Wiring) -> Option<(u16, MasterClock)> {
        self.command.awaiting_second_word = false;
        let memory = VideoMemory::read_by(self.command.code)?;
        let ready = |vdp: &Self| vdp.fifo.is_empty() && vdp.command.read_slots_owed == 0;
        if !ready(self) {
            self.run_until(MasterClock::NEVER, wiring, ready);
        }
        let value = self.load_word(memory, self.command.code, self.command.address);
        self.step_address();
        self.request_read();
        Some((value, self.now))
    }

    /// Whether the command is a read, without which the data port does not answer one.
    #[inline(always)]
    pub fn expects_reads(&self) -> bool {
        VideoMemory::read_by(self.command.code).is_some()
    }

    pub fn has_dma(&self) -> bool {
        self.dma.requested
    }

    /// A read by the Z80, at a moment that the VDP may have passed or not reached. The FIFO empties
    /// before any read is served, so a word that is still in it counts as written.
    pub fn read_data_unhurried(&mut self) -> Option<u16> {
        let Command { code, address, .. } = self.command;
        let value = self.load_word_behind_fifo(VideoMemory::read_by(code)?, code, address);
        self.command.awaiting_second_word = false;
        self.step_address();
        Some(value)
    }

    /// Where the data port was read so many reads ago, if the command is still the same.
    pub fn earlier_read(&self, ago: u32) -> Option<(VideoMemory, u32)> {
        let distance = ago * u32::from(self.registers.values[15]);
        let address = self.command.address.wrapping_sub(distance);
        Some(self.place_of(VideoMemory::read_by(self.command.code)?, address))
    }

    /// The VDP fetches ahead of the reader.
    fn request_read(&mut self) {
        self.command.read_slots_owed = match VideoMemory::read_by(self.command.code) {
            Some(VideoMemory::Vram) => 2,
            Some(_) => 1,
            None => 0,
        };
    }

    #[inline]
    pub fn read_status(&mut self) -> u16 {
        let value = self.status();
        self.command.awaiting_second_word = false;
        self.sprites.collided = false;
        self.sprites.overflowed = false;
        value
    }

    /// The status register, without the effects of reading it.
    #[inline]
    pub fn status(&self) -> u16 {
        let tick = (self.now - self.beam.line_start) as u16;
        flag(status::PAL, self.beam.region.is_pal())
            | flag(status::DMA_BUSY, self.dma.requested)
            | flag(status::HORIZONTAL_BLANK, self.timing().blanking.contains(&tick))
            | flag(status::VERTICAL_BLANK, !self.is_drawing())
            | flag(status::ODD_FIELD, self.beam.odd_field)
            | flag(status::SPRITE_COLLISION, self.sprites.collided)
            | flag(status::SPRITE_OVERFLOW, self.sprites.overflowed)
            | flag(status::FRAME_INTERRUPT, self.frame_interrupt_pending())
            | flag(status::FIFO_FULL, self.fifo.is_full())
            | flag(status::FIFO_EMPTY, self.fifo.is_empty())
    }

    /// The status bits that follow from the beam, at a moment that the VDP need not have reached.
    pub fn beam_status_at(&self, moment: MasterClock) -> u16 {
        let (vertical, horizontal) = self.blanking_at(moment);
        flag(status::PAL, self.beam.region.is_pal())
            | flag(status::HORIZONTAL_BLANK, horizontal)
            | flag(status::VERTICAL_BLANK, vertical || !self.registers.display_enabled())
    }
}
