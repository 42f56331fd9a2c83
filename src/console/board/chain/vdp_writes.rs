//! Writes to the VDP, which are too common to end a chain. Each is the last transfer of its instruction,
//! so it can be made after the handler, as of the right moment.

use super::{ACCESS_CYCLES, Cpu, Place, go_on, leave};
use crate::console::address::Address;
use crate::console::board::Board;
use crate::console::board::memory_map::{Device, Width};
use crate::console::board::tally::Tally;
use crate::console::board::video_ports::Port;
use crate::console::m68k::size::{BYTE, LONG, WORD};
use crate::console::vdp::{VRAM_BYTES, WrittenWords};

#[derive(Clone, Copy, Default)]
pub(super) struct VdpWrite {
    pub address: u32,
    pub value: u32,
    /// Those that are still to be written.
    pub bytes: u8,
    pub began_at: Tally,
}

impl VdpWrite {
    #[inline(always)]
    fn is_data_word(&self) -> bool {
        self.bytes >= WORD && Port::at(self.address) == Port::Data && Device::is_vdp(self.address)
    }

    #[inline(always)]
    fn step(&mut self) {
        self.bytes = self.bytes.saturating_sub(WORD);
        self.address = self.address.wrapping_add(WORD.into());
    }

    #[inline(always)]
    fn next_value(&self) -> u16 {
        (if self.bytes == LONG { self.value >> 16 } else { self.value }) as u16
    }
}

/// Goes on with a burst if it can, which makes no events.
#[inline(never)]
pub(super) fn write_to_vdp<const WORDS: usize>(cpu: &mut Cpu, mut place: Place, last: u32) {
    let Board { chain, deadline, .. } = &mut cpu.bus;
    let VdpWrite { address, value, began_at, .. } = chain.vdp_write;
    if !chain.burst.is_started() || Address::new(address).get() != Address::VDP_DATA_PORT {
        return write_to_vdp_slowly(cpu, place, last);
    }
    let word = |number: usize| {
        let ends_at =
            deadline.offset(began_at.time() + i64::from(ACCESS_CYCLES) * (number as i64 + 1));
        ((value >> (16 * (WORDS - 1 - number))) as u16, ends_at.now())
    };
    if !chain.burst.take::<WORDS>(std::array::from_fn(word)) {
        return write_to_vdp_slowly(cpu, place, last);
    }
    place.tally.add(ACCESS_CYCLES * WORDS as u32, 0);
    if place.tally.is_due() || place.pc >= chain.code_end {
        return leave(cpu, place, last);
    }
    go_on(cpu, place)
}

#[inline(never)]
pub(super) fn write_to_vdp_slowly(cpu: &mut Cpu, Place { pc, tally }: Place, last: u32) {
    let board = &mut cpu.bus;
    let mut write = board.chain.vdp_write;
    board.settle_tally(write.began_at);
    while write.bytes != 0 {
        board.hardware.clock.spend(ACCESS_CYCLES.into());
        if !(write.is_data_word() && board.write_in_burst(write.next_value())) {
            board.finish_burst();
            let (address, value) = (Address::new(write.address), write.next_value());
            if write.bytes == BYTE {
                board.note_and_write(address, Width::Byte, value);
            } else if board.fast.watch.writes || !Device::is_vdp(write.address) {
                board.note_and_write(address, Width::Word, value);
            } else {
                board.write_vdp_word(address, value);
            }
        }
        write.step();
    }
    board.hardware.clock.spend((tally.time() - write.began_at.time()) as u64);
    if board.slice_is_over() || pc >= board.chain.code_end || !board.journal.is_empty() {
        cpu.registers.set_pc(pc, board.fast.rom_words(pc));
        board.chain.ended_with = Some(Address::new(last));
        return;
    }
    let tally = board.tally();
    go_on(cpu, Place { pc, tally })
}

impl Board {
    /// Returns whether the burst under way, or a new one, has taken the word.
    #[inline(always)]
    fn write_in_burst(&mut self, value: u16) -> bool {
        let now = self.now();
        if self.chain.burst.take([(value, now)]) {
            return true;
        }
        self.finish_burst();
        if !self.hardware.vdp.may_take_burst()
            || !self.shortcuts.batch_slots
            || self.hardware.vdp_is_locked()
        {
            return false;
        }
        if self.hardware.vdp.has_stage_by(now) {
            self.catch_up_vdp();
        }
        self.hardware.vdp.start_burst(&mut self.chain.burst, &self.screen);
        self.chain.burst.take([(value, now)])
    }

    #[inline(always)]
    pub(super) fn finish_burst(&mut self) {
        if self.chain.burst.is_started() {
            self.hand_burst_to_vdp();
        }
    }

    #[inline(never)]
    fn hand_burst_to_vdp(&mut self) {
        let WrittenWords { start, step, count } =
            self.hardware.vdp.finish_burst(&mut self.chain.burst, &mut self.screen);
        if !self.fast.marks_ram {
            return;
        }
        let (marks, first) = (&mut self.fast.written.vram, start as u16 & !1);
        if step == 2 && usize::from(first) + 2 * count as usize <= VRAM_BYTES {
            marks.mark(first, 2 * count);
        } else {
            (0..count).for_each(|word| marks.mark((start + word * step) as u16 & !1, 2));
        }
    }
}
