//! The Z80's address space.

use super::Board;
use super::tally::Tally;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::z80::{Z80, Z80Bus};

/// From below this, a step cannot run straight on past the end of RAM's mirror.
pub(super) const PROGRAM_IN_RAM_END: u16 = 0x4000 - 0x100;

/// The YM2612 lies between RAM's mirror and this.
const FM_END: u16 = 0x6000;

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
    board: &'a mut Board,
    /// Ticks since the step's end, and opcode fetches that R has yet to count.
    tally: Tally,
}

impl<'a, const RUNS_IN_RAM: bool> Z80Wires<'a, RUNS_IN_RAM> {
    /// Takes a step that may go on up to a moment.
    #[inline(always)]
    pub fn step(board: &'a mut Board, cpu: &mut Z80, end: MasterClock) {
        board.z80_run.step_end = end;
        let tally = board.z80_tally(board.hardware.z80.clock, 0);
        let mut wires = cpu.step(Self { board, tally });
        wires.settle_refresh(cpu);
        wires.board.hardware.z80.clock = wires.board.z80_clock(wires.tally);
    }

    #[inline(always)]
    fn spend(&mut self, t_states: u32) {
        self.tally.add(t_states * Z80_DIVIDER as u32, 0);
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
                (value, self.tally) = self.board.load_for_z80(self.tally, address);
                value
            }
        }
    }
}

impl Board {
    #[inline(always)]
    fn z80_tally(&self, clock: MasterClock, fetches: u16) -> Tally {
        Tally::new(clock.0.wrapping_sub(self.z80_run.step_end.0) as i64, fetches)
    }

    #[inline(always)]
    fn z80_clock(&self, tally: Tally) -> MasterClock {
        MasterClock(self.z80_run.step_end.0.wrapping_add_signed(tally.time()))
    }

    /// Returns the byte, and when the Z80 has it. The YM2612's status takes no further call.
    #[cold]
    #[inline(never)]
    fn load_for_z80(&mut self, tally: Tally, address: u16) -> (u8, Tally) {
        let now = self.z80_clock(tally);
        if address < FM_END && self.z80_run.inputs_steady_until.is_none() {
            return (
                self.hardware.sound.read_fm_status(now, address as u8 & 3, &mut self.mixer),
                tally,
            );
        }
        self.load_elsewhere_for_z80(now, tally, address)
    }

    #[inline(never)]
    fn load_elsewhere_for_z80(
        &mut self,
        now: MasterClock,
        tally: Tally,
        address: u16,
    ) -> (u8, Tally) {
        if let Some(target) = self.reach_main_bus(now, address) {
            let (value, at) = self.read_main_bus_for_z80(now, target);
            return (value, self.z80_tally(at, tally.count()));
        }
        if let Some(steady_until) = &mut self.z80_run.inputs_steady_until {
            *steady_until = self.hardware.sound.fm_status_stable_until(now).min(*steady_until);
        }
        (self.read_z80_local(now, address), tally)
    }

    /// Returns when the write is over.
    #[cold]
    #[inline(never)]
    fn store_for_z80(&mut self, tally: Tally, address: u16, value: u8) -> Tally {
        let now = self.z80_clock(tally);
        self.z80_run.inputs_steady_until = None;
        if address < FM_END && !self.fast.watch.reads {
            self.hardware.sound.write_fm(now, address as u8 & 3, value, &mut self.mixer);
            return tally;
        }
        self.store_elsewhere_for_z80(now, tally, address, value)
    }

    #[inline(never)]
    fn store_elsewhere_for_z80(
        &mut self,
        now: MasterClock,
        tally: Tally,
        address: u16,
        value: u8,
    ) -> Tally {
        let Some(target) = self.reach_main_bus(now, address) else {
            self.write_z80_local(now, address, value, true);
            return tally;
        };
        let at = self.write_main_bus_for_z80(now, target, value);
        self.z80_tally(at, tally.count())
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
                if !RUNS_IN_RAM {
                    if old != value {
                        self.board.z80_run.inputs_steady_until = None;
                    }
                    self.board.note_z80_access(address, value, Some(old));
                }
            }
            _ => {
                self.tally = self.board.store_for_z80(self.tally, address, value);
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
    fn lets_step_go_on(&self, jumped_to: Option<u16>) -> bool {
        RUNS_IN_RAM && !self.tally.is_due() && jumped_to.is_none_or(|pc| pc < PROGRAM_IN_RAM_END)
    }

    #[inline(always)]
    fn spend_turns(&mut self, most: u8, t_states: u32) -> u8 {
        if !RUNS_IN_RAM || self.tally.is_due() || !self.board.shortcuts.skip_polling {
            return 0;
        }
        let ticks = t_states * Z80_DIVIDER as u32;
        let turns = (-self.tally.time() as u32).div_ceil(ticks).min(most.into());
        self.tally.add(turns * ticks, turns);
        turns as u8
    }

    #[inline(always)]
    fn refresh(&mut self, _: &mut Z80) {
        self.tally.add(0, 1);
    }

    #[inline(always)]
    fn settle_refresh(&mut self, cpu: &mut Z80) {
        cpu.advance_refresh(self.tally.count().into());
        self.tally = Tally::new(self.tally.time(), 0);
    }
}
