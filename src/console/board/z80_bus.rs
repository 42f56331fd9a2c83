//! The Z80's address space, and running the Z80.

use std::ops::Range;

use super::Board;
use super::memory_map::{Device, byte_of};
use super::video_ports::Port;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::z80::Z80Bus;

/// The Z80 waits 3.3 of its cycles on average for the 68000's bus (Kabuto's notes).
const ARBITRATION_TICKS: u64 = 49;

struct Z80Wires<'a> {
    board: &'a mut Board,
    clock: MasterClock,
    /// No instruction starts from here on.
    deadline: MasterClock,
    interrupt_pulse: Range<MasterClock>,
}

impl Board {
    /// Runs the instructions that start before a moment.
    #[inline(always)]
    pub(super) fn run_z80_to(&mut self, moment: MasterClock) {
        let z80 = &self.hardware.z80;
        if z80.waiting_since.is_some() || z80.is_running() && z80.clock < moment {
            self.run_z80(moment);
        }
    }

    #[inline(never)]
    fn run_z80(&mut self, moment: MasterClock) {
        while self.z80_has_left_the_queue()
            && self.hardware.z80.is_running()
            && self.hardware.z80.clock < moment
        {
            let (mut cpu, clock) = (self.hardware.z80.cpu.clone(), self.hardware.z80.clock);
            let interrupt_pulse = self.hardware.vdp.z80_interrupt_pulse();
            let mut wires = Z80Wires { board: self, clock, deadline: moment, interrupt_pulse };
            while wires.clock < wires.deadline {
                cpu.step(&mut wires);
            }
            let clock = wires.clock;
            (self.hardware.z80.cpu, self.hardware.z80.clock) = (cpu, clock);
        }
    }

    /// An instruction that found the bus taken by DMA is run at once, and delayed afterwards.
    fn z80_has_left_the_queue(&mut self) -> bool {
        let z80 = &mut self.hardware.z80;
        if let (Some(since), Some(released)) =
            (z80.waiting_since, self.hardware.vdp.bus_released_at())
        {
            z80.clock += released - since;
            z80.waiting_since = None;
        }
        z80.waiting_since.is_none()
    }
}

impl Z80Wires<'_> {
    #[inline(always)]
    fn spend(&mut self, t_states: u32) {
        self.clock += u64::from(t_states) * Z80_DIVIDER;
    }

    #[inline(always)]
    fn load(&mut self, address: u16) -> u8 {
        match address {
            ..0x4000 => self.board.hardware.z80.ram[usize::from(address & 0x1FFF)],
            _ => self.load_slowly(address),
        }
    }

    /// Asks for the 68000's bus if the address lies there.
    #[inline(always)]
    fn reach_main_bus(&mut self, address: u16) -> Option<Address> {
        let hardware = &mut self.board.hardware;
        let target = match address {
            0x8000.. => u32::from(hardware.z80.bank) << 15 | u32::from(address & 0x7FFF),
            0x7F00..0x7F20 => 0xC0_0000 | u32::from(address & 0x1F),
            _ => return None,
        };
        if hardware.vdp.bus_released_at().is_some_and(|released| released <= self.clock) {
            hardware.z80.owe_one_access();
        } else {
            hardware.z80.waiting_since.get_or_insert(self.clock);
            self.deadline = MasterClock(0);
        }
        self.clock += ARBITRATION_TICKS;
        Some(Address::new(target))
    }

    #[inline(never)]
    fn load_slowly(&mut self, address: u16) -> u8 {
        let Some(target) = self.reach_main_bus(address) else {
            return self.board.read_z80_local(self.clock, address);
        };
        let (board, hardware) = (&self.board, &self.board.hardware);
        if let Some(&word) = board.fast.plain_rom().get(target.get() as usize / 2) {
            return byte_of(word, target);
        }
        let word = match (Device::at(target), Port::at(target.get())) {
            (Device::Cartridge, _) => hardware.cartridge.read_word(&board.rom, target.get() & !1),
            (Device::Vdp, Port::Counter) => Some(hardware.vdp.counter_at(self.clock)),
            (Device::Vdp, Port::Control) => Some(0xFC00 | hardware.vdp.beam_status_at(self.clock)),
            (Device::Ports, _) => return hardware.ports.read(self.clock, target.get() | 1),
            // Work RAM takes the Z80's writes, but does not answer its reads.
            _ => None,
        };
        word.map_or(0xFF, |word| byte_of(word, target))
    }

    #[inline(never)]
    fn store_slowly(&mut self, address: u16, value: u8) {
        let Some(target) = self.reach_main_bus(address) else {
            return self.board.write_z80_local(self.clock, address, value);
        };
        let Board { hardware, mixer, .. } = self.board;
        match (Device::at(target), Port::at(target.get())) {
            (Device::Vdp, Port::Psg) if target.get() & 1 == 1 => {
                hardware.sound.write_psg(self.clock, value, mixer)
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
    }
}

impl Z80Bus for Z80Wires<'_> {
    #[inline(always)]
    fn fetch_opcode(&mut self, address: u16) -> u8 {
        self.spend(4);
        self.load(address)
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
            ..0x4000 => self.board.hardware.z80.ram[usize::from(address & 0x1FFF)] = value,
            _ => self.store_slowly(address, value),
        }
    }

    /// Nothing is wired to the Z80's I/O space.
    fn input(&mut self, _: u16) -> u8 {
        self.spend(4);
        0xFF
    }

    fn output(&mut self, _: u16, _: u8) {
        self.spend(4);
    }

    #[inline(always)]
    fn idle(&mut self, t_states: u32) {
        self.spend(t_states);
    }

    #[inline(always)]
    fn interrupt_requested(&self) -> bool {
        self.interrupt_pulse.contains(&self.clock)
    }
}
