//! What the Z80 reaches on the 68000's bus: the VDP and the PSG from 0x7F00, and the rest through its
//! bank window.
//!
//! The 68000 has run ahead, by an amount that no result may depend on. So a read is answered from
//! what cannot have changed since, and whatever changes the other side is posted, to land when the
//! two settle.

use super::Board;
use super::memory_map::{Device, byte_of};
use super::video_ports::Port;
use super::z80_settlement::{Errand, Posted};
use crate::console::Timing;
use crate::console::address::Address;
use crate::console::clock::MasterClock;

/// The Z80 waits for the 68000 to finish a bus cycle, and then for the device. For the cartridge,
/// that is 3.3 of its cycles on average (Kabuto's measurement).
const CARTRIDGE_WAIT_TICKS: u64 = 49;
/// The VDP answers a 68000 cycle sooner, and has no refresh to wait for: 2.5 cycles in all (notaz's
/// testpico, on consoles).
const VDP_WAIT_TICKS: u64 = 37;
const FIRST_TIMINGS_WAIT_TICKS: u64 = 44;

impl Board {
    /// Asks for the 68000's bus if the address lies there.
    #[inline(always)]
    pub(super) fn reach_main_bus(&mut self, now: MasterClock, address: u16) -> Option<Address> {
        let hardware = &mut self.hardware;
        let target = match address {
            0x8000.. => u32::from(hardware.z80.bank) << 15 | u32::from(address & 0x7FFF),
            0x7F00.. => 0xC0_0000 | u32::from(address & 0xFF),
            _ => return None,
        };
        self.z80_run.inputs_steady_until = None;
        let is_free = hardware.vdp.bus_released_at().is_some_and(|released| released <= now);
        if is_free || hardware.z80.queued_since.is_some() {
            hardware.z80.owe_one_access();
        } else {
            hardware.z80.queued_since = Some(now);
            self.pause_z80();
        }
        Some(Address::new(target))
    }

    #[inline(always)]
    fn z80_wait_for(&self, device: Device) -> u64 {
        match (self.hardware.model.timing, device) {
            (Timing::First, _) => FIRST_TIMINGS_WAIT_TICKS,
            (Timing::Second, Device::Vdp) => VDP_WAIT_TICKS,
            (Timing::Second, _) => CARTRIDGE_WAIT_TICKS,
        }
    }

    /// Returns the byte, and when the Z80 has it.
    #[inline(always)]
    pub(super) fn read_main_bus_for_z80(
        &mut self,
        now: MasterClock,
        target: Address,
    ) -> (u8, MasterClock) {
        if let Some(&word) = self.fast.plain_rom().get(target.get() as usize / 2) {
            return (byte_of(word, target), now + self.z80_wait_for(Device::Cartridge));
        }
        self.read_device_for_z80(now, target)
    }

    #[inline(never)]
    fn read_device_for_z80(&mut self, now: MasterClock, target: Address) -> (u8, MasterClock) {
        let device = Device::at(target);
        let at = now + self.z80_wait_for(device);
        let hardware = &self.hardware;
        let word = match device {
            Device::Cartridge => hardware.cartridge.read_word(&self.rom, target.get() & !1),
            Device::CartridgeRegister => hardware.cartridge.read_register(&self.rom, target.get()),
            Device::Missing if let word @ Some(_) = self.flat_rom_word(target) => word,
            Device::Vdp => self.read_vdp_for_z80(at, target),
            Device::Ports => return (hardware.ports.read(at, target.get() | 1), at),
            Device::Z80Side | Device::Missing => self.leave_z80_unanswered(at, target, false),
            // Work RAM takes the Z80's writes, but does not answer its reads.
            _ => None,
        };
        (word.map_or(0xFF, |word| byte_of(word, target)), at)
    }

    /// Each access is to a whole word, of which the Z80 takes one half.
    #[inline(always)]
    fn read_vdp_for_z80(&mut self, at: MasterClock, target: Address) -> Option<u16> {
        let is_locked = self.hardware.vdp_is_locked();
        let hardware = &mut self.hardware;
        match Port::at(target.get()) {
            Port::Counter if !is_locked => Some(hardware.vdp.counter_at(at)),
            Port::Control if !is_locked => {
                let status = hardware.vdp.beam_status_at(at) | hardware.z80.settled_vdp_status;
                self.post_for_z80(Posted { at, address: target, errand: Errand::ReadStatus });
                Some(0xFC00 | status)
            }
            Port::Data if !is_locked && hardware.vdp.expects_reads() => {
                // A DMA moves the address on by itself.
                (!hardware.z80.vdp_had_dma).then(|| hardware.vdp.read_data_unhurried())?
            }
            Port::Unused | Port::Debug if !is_locked => None,
            _ => self.leave_z80_unanswered(at, target, false),
        }
    }

    /// Returns when the write is over.
    #[inline(always)]
    pub(super) fn write_main_bus_for_z80(
        &mut self,
        now: MasterClock,
        target: Address,
        value: u8,
    ) -> MasterClock {
        let device = Device::at(target);
        let at = now + self.z80_wait_for(device);
        let port = Port::at(target.get());
        match device {
            Device::Vdp if port == Port::Psg => {
                if target.get() & 1 == 1 {
                    self.hardware.sound.write_psg(at, value, &mut self.mixer);
                }
            }
            Device::Vdp if port == Port::Counter || self.hardware.vdp_is_locked() => {
                self.leave_z80_unanswered(at, target, true);
            }
            Device::Missing if self.flat_rom_word(target).is_some() => {}
            // The way into its own side leads through the bus that it is using.
            Device::Z80Side | Device::Missing => {
                self.leave_z80_unanswered(at, target, true);
            }
            _ => self.post_for_z80(Posted { at, address: target, errand: Errand::Write(value) }),
        }
        at
    }

    #[cold]
    #[inline(never)]
    fn post_for_z80(&mut self, posted: Posted) {
        self.hardware.z80.posted.push(posted);
        if posted.is_vdp_write() {
            self.pause_z80();
        }
    }

    #[cold]
    #[inline(never)]
    fn leave_z80_unanswered(
        &mut self,
        at: MasterClock,
        address: Address,
        is_write: bool,
    ) -> Option<u16> {
        self.post_for_z80(Posted { at, address, errand: Errand::Unanswered { is_write } });
        if !self.hardware.model.tolerant {
            self.z80_run.has_hung = true;
            self.pause_z80();
        }
        None
    }

    #[inline(always)]
    fn pause_z80(&mut self) {
        self.z80_run.step_end = self.hardware.z80.clock;
        self.z80_run.must_pause = true;
    }
}
