//! The Z80's address space.

use super::Board;
use super::memory_map::{Device, byte_of};
use super::video_ports::Port;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::z80::Z80Bus;

/// The Z80 waits 2 to 5 of its cycles for the 68000's bus (Kabuto's notes), and 3 on average by
/// jgenesis' measurement. The fraction is a fit: with it, the load that SGDK's XGM driver measures
/// on itself is what BlastEm and Genesis Plus GX agree on.
const ARBITRATION_TICKS: u64 = 3 * Z80_DIVIDER - 1;

/// An instruction that starts below this lies wholly in RAM or its mirror.
pub(super) const PROGRAM_IN_RAM_END: u16 = 0x4000 - 4;

/// What lasts for one run of the Z80.
#[derive(Default)]
pub(super) struct Z80Run {
    /// Until then, a step goes on from one instruction to the next.
    pub step_end: MasterClock,
    pub interrupt_pin: bool,
    /// While a loop is tried for waiting: until when what it has read stays the same. `None` once
    /// it has changed something, or used the 68000's bus.
    pub inputs_steady_until: Option<MasterClock>,
}

/// With `RUNS_IN_RAM`, the program's bytes need no decoding, and most handlers call nothing.
pub(super) struct Z80Wires<'a, const RUNS_IN_RAM: bool> {
    pub board: &'a mut Board,
    pub clock: MasterClock,
}

impl<const RUNS_IN_RAM: bool> Z80Wires<'_, RUNS_IN_RAM> {
    #[inline(always)]
    fn spend(&mut self, t_states: u32) {
        self.clock += u64::from(t_states) * Z80_DIVIDER;
    }

    #[inline(always)]
    fn load_program(&mut self, address: u16) -> u8 {
        self.load(if RUNS_IN_RAM { address & 0x1FFF } else { address })
    }

    #[inline(always)]
    fn load(&mut self, address: u16) -> u8 {
        match address {
            ..0x4000 => self.board.hardware.z80.ram[usize::from(address & 0x1FFF)],
            _ => {
                let value;
                (value, self.clock) = self.board.load_for_z80(self.clock, address);
                value
            }
        }
    }
}

impl Board {
    /// Asks for the 68000's bus if the address lies there.
    #[inline(always)]
    fn reach_main_bus(&mut self, now: MasterClock, address: u16) -> Option<Address> {
        let hardware = &mut self.hardware;
        let target = match address {
            0x8000.. => u32::from(hardware.z80.bank) << 15 | u32::from(address & 0x7FFF),
            0x7F00..0x7F20 => 0xC0_0000 | u32::from(address & 0x1F),
            _ => return None,
        };
        self.z80_run.inputs_steady_until = None;
        let is_free = hardware.vdp.bus_released_at().is_some_and(|released| released <= now);
        if is_free || hardware.z80.queued_since.is_some() {
            hardware.z80.owe_one_access();
        } else {
            hardware.z80.queued_since = Some(now);
            self.z80_run.step_end = MasterClock(0);
        }
        Some(Address::new(target))
    }

    /// Returns the byte, and when the Z80 has it.
    #[cold]
    #[inline(never)]
    fn load_for_z80(&mut self, now: MasterClock, address: u16) -> (u8, MasterClock) {
        if let Some(target) = self.reach_main_bus(now, address) {
            let now = now + ARBITRATION_TICKS;
            return (self.read_main_bus_for_z80(now, target), now);
        }
        if let Some(steady_until) = &mut self.z80_run.inputs_steady_until {
            *steady_until = self.hardware.sound.fm_status_stable_until(now).min(*steady_until);
        }
        (self.read_z80_local(now, address), now)
    }

    #[inline(always)]
    fn read_main_bus_for_z80(&self, now: MasterClock, target: Address) -> u8 {
        let hardware = &self.hardware;
        if let Some(&word) = self.fast.plain_rom().get(target.get() as usize / 2) {
            return byte_of(word, target);
        }
        let word = match (Device::at(target), Port::at(target.get())) {
            (Device::Cartridge, _) => hardware.cartridge.read_word(&self.rom, target.get() & !1),
            (Device::Vdp, Port::Counter) => Some(hardware.vdp.counter_at(now)),
            (Device::Vdp, Port::Control) => Some(0xFC00 | hardware.vdp.beam_status_at(now)),
            (Device::Ports, _) => return hardware.ports.read(now, target.get() | 1),
            // Work RAM takes the Z80's writes, but does not answer its reads.
            _ => None,
        };
        word.map_or(0xFF, |word| byte_of(word, target))
    }

    /// Returns when the write is over.
    #[cold]
    #[inline(never)]
    fn store_for_z80(&mut self, now: MasterClock, address: u16, value: u8) -> MasterClock {
        self.z80_run.inputs_steady_until = None;
        let Some(target) = self.reach_main_bus(now, address) else {
            self.write_z80_local(now, address, value, true);
            return now;
        };
        let now = now + ARBITRATION_TICKS;
        let Board { hardware, mixer, .. } = self;
        match (Device::at(target), Port::at(target.get())) {
            (Device::Vdp, Port::Psg) if target.get() & 1 == 1 => {
                hardware.sound.write_psg(now, value, mixer)
            }
            (Device::Vdp, Port::Data | Port::Control)
            | (
                Device::WorkRam | Device::Cartridge | Device::CartridgeRegister | Device::Ports,
                _,
            ) => {
                hardware.z80.posted_writes.push((target, value));
            }
            _ => {}
        }
        now
    }
}

impl<const RUNS_IN_RAM: bool> Z80Bus for Z80Wires<'_, RUNS_IN_RAM> {
    #[inline(always)]
    fn fetch_opcode(&mut self, address: u16) -> u8 {
        self.spend(4);
        self.load_program(address)
    }

    #[inline(always)]
    fn read_operand(&mut self, address: u16) -> u8 {
        self.spend(3);
        self.load_program(address)
    }

    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.spend(3);
        self.load(address)
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        self.spend(3);
        match address {
            ..0x4000 => {
                let cell = &mut self.board.hardware.z80.ram[usize::from(address & 0x1FFF)];
                let old = std::mem::replace(cell, value);
                let run = &mut self.board.z80_run;
                if run.inputs_steady_until.is_some() && old != value {
                    run.inputs_steady_until = None;
                }
            }
            _ => self.clock = self.board.store_for_z80(self.clock, address, value),
        }
    }

    /// Nothing is wired to the Z80's I/O space.
    #[inline(always)]
    fn input(&mut self, _: u16) -> u8 {
        self.spend(4);
        0xFF
    }

    #[inline(always)]
    fn output(&mut self, _: u16, _: u8) {
        self.spend(4);
    }

    #[inline(always)]
    fn idle(&mut self, t_states: u32) {
        self.spend(t_states);
    }

    #[inline(always)]
    fn interrupt_requested(&self) -> bool {
        self.board.z80_run.interrupt_pin
    }

    #[inline(always)]
    fn lets_step_go_on(&self, pc: u16) -> bool {
        RUNS_IN_RAM && pc < PROGRAM_IN_RAM_END && self.clock < self.board.z80_run.step_end
    }
}
