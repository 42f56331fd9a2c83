//! The Z80's address space.

use super::Board;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::z80::Z80Bus;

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
    /// The instruction under way must be the last, until the 68000's side has dealt with it.
    pub must_pause: bool,
    pub has_hung: bool,
    /// A device is taking one of the Z80's writes, and must not ask the Z80 to catch up for it.
    pub is_landing: bool,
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
    /// Returns the byte, and when the Z80 has it.
    #[cold]
    #[inline(never)]
    fn load_for_z80(&mut self, now: MasterClock, address: u16) -> (u8, MasterClock) {
        if let Some(target) = self.reach_main_bus(now, address) {
            return self.read_main_bus_for_z80(now, target);
        }
        if let Some(steady_until) = &mut self.z80_run.inputs_steady_until {
            *steady_until = self.hardware.sound.fm_status_stable_until(now).min(*steady_until);
        }
        (self.read_z80_local(now, address), now)
    }

    /// Returns when the write is over.
    #[cold]
    #[inline(never)]
    fn store_for_z80(&mut self, now: MasterClock, address: u16, value: u8) -> MasterClock {
        self.z80_run.inputs_steady_until = None;
        match self.reach_main_bus(now, address) {
            Some(target) => self.write_main_bus_for_z80(now, target, value),
            None => {
                self.write_z80_local(now, address, value, true);
                now
            }
        }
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
        let value = self.load(address);
        if !RUNS_IN_RAM {
            self.board.note_z80_access(address, value, None);
        }
        value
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
                if !RUNS_IN_RAM {
                    self.board.note_z80_access(address, value, Some(old));
                }
            }
            _ => {
                self.clock = self.board.store_for_z80(self.clock, address, value);
                if !RUNS_IN_RAM {
                    self.board.note_z80_access(address, value, Some(0));
                }
            }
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
