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

pub(super) struct Z80Wires<'a> {
    pub board: &'a mut Board,
    pub clock: MasterClock,
    /// No instruction starts from here on.
    pub deadline: MasterClock,
    interrupt_pin: bool,
    /// The Z80 has changed something, or used the 68000's bus.
    pub has_acted: bool,
    /// What it has read stays the same until then.
    pub inputs_steady_until: MasterClock,
}

impl<'a> Z80Wires<'a> {
    #[inline(always)]
    pub fn new(
        board: &'a mut Board,
        clock: MasterClock,
        deadline: MasterClock,
        interrupt_pin: bool,
    ) -> Self {
        Self {
            board,
            clock,
            deadline,
            interrupt_pin,
            has_acted: false,
            inputs_steady_until: MasterClock::NEVER,
        }
    }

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
        self.has_acted = true;
        let is_free = hardware.vdp.bus_released_at().is_some_and(|released| released <= self.clock);
        if is_free || hardware.z80.queued_since.is_some() {
            hardware.z80.owe_one_access();
        } else {
            hardware.z80.queued_since = Some(self.clock);
            self.deadline = MasterClock(0);
        }
        self.clock += ARBITRATION_TICKS;
        Some(Address::new(target))
    }

    #[inline(never)]
    fn load_slowly(&mut self, address: u16) -> u8 {
        let Some(target) = self.reach_main_bus(address) else {
            let steady_until = self.board.hardware.sound.fm_status_stable_until(self.clock);
            self.inputs_steady_until = self.inputs_steady_until.min(steady_until);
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
        self.has_acted = true;
        let Some(target) = self.reach_main_bus(address) else {
            return self.board.write_z80_local(self.clock, address, value, true);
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
            ..0x4000 => {
                let cell = &mut self.board.hardware.z80.ram[usize::from(address & 0x1FFF)];
                self.has_acted |= std::mem::replace(cell, value) != value;
            }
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
        self.interrupt_pin
    }
}
