//! The VDP and the PSG as the 68000 reaches them, and the waits that they impose.

use super::{Board, small_video_marks};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::Event;
use crate::console::vdp::{
    ControlEffect, DmaSource, REGISTER_COUNT, Vdp, VideoMemory, Wiring, status,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Port {
    Data,
    Control,
    Counter,
    Psg,
    Unused,
    Debug,
}

impl Port {
    #[inline(always)]
    pub fn at(address: u32) -> Self {
        match address & 0x1F {
            0x00..0x04 => Self::Data,
            0x04..0x08 => Self::Control,
            0x08..0x10 => Self::Counter,
            0x10..0x18 => Self::Psg,
            0x18..0x1C => Self::Unused,
            _ => Self::Debug,
        }
    }
}

impl Board {
    #[inline(always)]
    fn with_vdp<T>(&mut self, action: impl FnOnce(&mut Vdp, &mut Wiring) -> T) -> T {
        let hardware = &mut self.hardware;
        let source = DmaSource {
            work_ram: &hardware.work_ram,
            plain_rom: self.fast.plain_rom(),
            cartridge: &hardware.cartridge,
            rom: &self.rom,
        };
        let single_slots = !self.shortcuts.batch_slots;
        action(&mut hardware.vdp, &mut Wiring { screen: &mut self.screen, source, single_slots })
    }

    #[inline(always)]
    pub fn catch_up_vdp(&mut self) {
        let now = self.now();
        let vdp = &mut self.hardware.vdp;
        if vdp.is_busy() || !self.shortcuts.batch_slots {
            self.with_vdp(|vdp, wiring| vdp.run_to(now, wiring));
        } else {
            vdp.idle_to(now, &mut self.screen);
        }
    }

    /// Whether the VDP has nothing to tell the CPUs yet, so that it can take many lines at once. Up to its next
    /// stage, catching up is less work than finding that out.
    #[inline(always)]
    pub fn vdp_may_lag(&self) -> bool {
        let (vdp, now) = (&self.hardware.vdp, self.now());
        self.shortcuts.catch_up_late
            && vdp.has_stage_by(now)
            && !vdp.is_busy()
            && now < vdp.next_event(0)
    }

    /// Holds the 68000 until DMA gives the bus back, or until something else needs attention.
    pub fn wait_for_dma(&mut self) {
        self.wait_for_dma_until(self.next_event(7));
    }

    fn wait_for_dma_until(&mut self, limit: MasterClock) {
        self.with_vdp(|vdp, wiring| vdp.run_bus_dma(limit, wiring));
        self.hardware.clock.wait_until(self.hardware.vdp.bus_released_at().unwrap_or(limit));
    }

    /// Returns whether the VDP answers.
    #[inline(always)]
    fn reach_vdp(&mut self, address: Address) -> bool {
        if self.hardware.vdp_is_locked() {
            self.lock_up(address);
            return self.hardware.model.tolerant;
        }
        self.catch_up_vdp();
        // The instruction that started a DMA has more to write.
        while self.hardware.vdp.holds_bus() {
            self.wait_for_dma_until(MasterClock::NEVER);
            self.run_z80_unless_waiting(self.now());
            self.catch_up_vdp();
        }
        true
    }

    /// Games poll the status, so that takes no call while the VDP has nothing to do.
    #[inline(always)]
    pub(super) fn read_vdp(&mut self, address: Address, floating: u16) -> u16 {
        let now = self.now();
        let is_locked = self.hardware.vdp_is_locked();
        let vdp = &mut self.hardware.vdp;
        if Port::at(address.get()) != Port::Control
            || is_locked
            || vdp.is_busy()
            || vdp.has_stage_by(now)
            || !self.shortcuts.batch_slots
        {
            return self.read_any_vdp_port(address, floating);
        }
        vdp.idle_to(now, &mut self.screen);
        vdp.read_status() | floating & !status::DRIVEN
    }

    #[inline(never)]
    fn read_any_vdp_port(&mut self, address: Address, floating: u16) -> u16 {
        // The Z80 may be reading there too.
        if Port::at(address.get()) == Port::Data {
            self.run_z80_unless_waiting(self.now());
        }
        if !self.reach_vdp(address) {
            return floating;
        }
        match Port::at(address.get()) {
            Port::Control => return self.hardware.vdp.read_status() | floating & !status::DRIVEN,
            Port::Counter => return self.hardware.vdp.counter_at(self.now()),
            Port::Data => match self.with_vdp(Vdp::read_data) {
                Some((value, ready_at)) => {
                    self.wait_for_fifo_until(ready_at);
                    return value;
                }
                None => self.lock_up(address),
            },
            Port::Psg => self.lock_up(address),
            Port::Unused | Port::Debug => {}
        }
        floating
    }

    #[inline(always)]
    fn note_vdp_data(&mut self, value: u16) {
        let fast = &mut self.fast;
        if self.notes_video_writes {
            self.note(Event::VdpData { target: self.hardware.vdp.write_target(), value });
        } else if fast.marks_ram
            && let Some((memory, address)) = self.hardware.vdp.write_target()
        {
            let word = address as u16 & !1;
            let small = &mut fast.written.small_video;
            match memory {
                VideoMemory::Vram => fast.written.vram.mark(word, 2),
                VideoMemory::Cram => small.mark(small_video_marks::CRAM + word % 0x80, 2),
                VideoMemory::Vsram => small.mark(small_video_marks::VSRAM + word % 0x80, 2),
            }
        }
    }

    /// Any observer hears of the numbers past the last register, which games use to talk to a debugger.
    #[inline(always)]
    fn note_vdp_register(&mut self, number: u8, value: u8) {
        if self.notes_video_writes || usize::from(number) >= REGISTER_COUNT {
            self.note(Event::VdpRegister { number, value });
        } else if self.fast.marks_ram {
            self.fast.written.small_video.mark(small_video_marks::REGISTERS + u16::from(number), 1);
        }
    }

    #[inline(never)]
    pub(super) fn write_vdp_word(&mut self, address: Address, value: u16) {
        if !self.post_vdp_data(address, value) {
            self.write_vdp(address, value, true);
        }
    }

    /// Takes a data port write that makes the 68000 no wait, and returns whether this was one.
    #[inline(always)]
    fn post_vdp_data(&mut self, address: Address, value: u16) -> bool {
        if Port::at(address.get()) != Port::Data
            || !self.shortcuts.batch_slots
            || self.hardware.vdp_is_locked()
        {
            return false;
        }
        let now = self.now();
        let vdp = &mut self.hardware.vdp;
        if !(vdp.can_post_data() || vdp.drain_to(now, &mut self.screen) && vdp.can_post_data()) {
            return false;
        }
        self.note_vdp_data(value);
        self.hardware.vdp.post_data(value, now);
        true
    }

    #[inline(always)]
    pub(super) fn write_vdp(&mut self, address: Address, value: u16, drives_low_byte: bool) {
        let port = Port::at(address.get());
        if port == Port::Psg {
            if drives_low_byte {
                self.run_z80_to(self.now());
                self.hardware.sound.write_psg(self.now(), value as u8, &mut self.mixer);
            }
            return;
        }
        // The Z80 reads the counters and the data port, and waits for DMA, so it catches up before any
        // of those can change.
        if port == Port::Control || self.hardware.vdp.expects_reads() {
            self.run_z80_unless_waiting(self.now());
        }
        if !self.reach_vdp(address) {
            return;
        }
        match port {
            Port::Data => {
                self.note_vdp_data(value);
                let accepted_at = self.with_vdp(|vdp, wiring| vdp.write_data(value, wiring));
                self.wait_for_fifo_until(accepted_at);
            }
            Port::Control => self.write_vdp_control(value),
            Port::Debug => self.hardware.vdp.write_debug_register(value, &mut self.screen),
            Port::Counter => self.lock_up(address),
            Port::Psg | Port::Unused => {}
        }
    }

    #[inline(always)]
    fn write_vdp_control(&mut self, value: u16) {
        let effect = self.hardware.vdp.write_control(value, &mut self.screen);
        self.hardware.z80.vdp_had_dma =
            self.hardware.vdp.has_dma() && self.hardware.vdp.expects_reads();
        match effect {
            ControlEffect::Register { number, value } => {
                self.note_vdp_register(number, value);
                // The picture's height moves the Z80's interrupt.
                if number == 1 {
                    self.run_z80_to(self.now());
                }
                // The first two registers enable the interrupts and set the picture's height.
                if number <= 1 || self.hardware.vdp.holds_bus() {
                    self.end_slice();
                }
            }
            ControlEffect::Dma(transfer) => {
                self.note(Event::DmaStarted(transfer));
                self.end_slice();
            }
            ControlEffect::FirstWord | ControlEffect::SecondWord => {}
        }
    }
}
