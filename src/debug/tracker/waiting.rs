//! Recognises waiting for the frame by what a loop does.
//!
//! A short loop is watched for one turn. It waits if it writes nothing and either reads the beam's
//! position, or depends on nothing that it changes, so that only an interrupt or a time-out can
//! end it. The status register also shows DMA and the FIFO: while either is at work, polling it is
//! busy time.

use super::calls::stack_level;
use super::flow::is_conditional_count;
use crate::console::address::Address;
use crate::console::m68k::Registers;
use crate::console::observer::{Access, Event};
use serde::{Deserialize, Serialize};

/// In bytes, from a loop's first instruction to its branch.
pub(super) const LONGEST_LOOP: u32 = 128;
const MOST_STEPS_IN_A_TURN: u8 = 48;
/// How far above the stack pointer a local variable may lie.
const LARGEST_FRAME: u16 = 64;
/// A loop that counts fewer turns is no wait with a time-out.
const SHORTEST_TIME_OUT: u16 = 256;
const MOST_KNOWN_WAITS: usize = 16;
pub(super) const STATUS_DMA_BUSY: u16 = 1 << 1;
const STATUS_FIFO_EMPTY: u16 = 1 << 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Loop {
    pub head: Address,
    pub tail: Address,
    level: u16,
    /// A turn runs every instruction from head to tail and no other, so staying within them is
    /// enough to go on waiting. Any other loop is watched for as long as it waits.
    pub is_straight: bool,
}

impl Loop {
    fn holds(&self, pc: Address) -> bool {
        (self.head..=self.tail).contains(&pc)
    }
}

/// What one turn of a loop has done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Turn {
    since: u32,
    registers: [u32; 16],
    steps: u8,
    reads_memory: bool,
    reads_beam: bool,
    saw_vdp_at_work: bool,
    /// A bit for each register that may have a say in when the loop ends.
    deciding: u16,
    /// The register that the last instruction counted in, as such a bit.
    counter: u16,
    /// All the registers that were counted in.
    counted: u16,
    /// The ways out of the loop.
    conditions: u8,
    polled_value: Option<u16>,
    /// Where in RAM unoptimised code keeps that value.
    polled_local: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Polling {
    /// The loop that the 68000 is in, if that waits or is on trial.
    current: Option<Loop>,
    on_trial: bool,
    turn: Turn,
    /// The branches of loops that were found busy in this frame, hashed by address.
    busy: [[u32; 32]; 8],
    known_waits: Vec<Loop>,
}

impl Polling {
    #[inline(always)]
    fn slot(tail: Address) -> (usize, usize) {
        let hash = (tail.get() >> 1 ^ tail.get() >> 9) as usize;
        (hash / 32 % 8, hash % 32)
    }

    #[inline(always)]
    pub fn is_known_busy(&self, tail: Address) -> bool {
        let (row, column) = Self::slot(tail);
        self.busy[row][column] == tail.get()
    }

    /// A loop may do work in one frame and wait in the next.
    pub fn start_frame(&mut self) {
        self.busy = Default::default();
        self.turn.since = 0;
    }

    #[inline]
    pub fn wait(&self) -> Option<Loop> {
        self.current.filter(|_| !self.on_trial)
    }

    #[inline]
    pub fn is_in_loop(&self) -> bool {
        self.current.is_some()
    }

    /// Every instruction and its accesses must be shown to [`Self::follow`].
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.current.is_some_and(|current| self.on_trial || !current.is_straight)
    }

    pub fn is_known_wait(&self, pc: Address) -> bool {
        self.known_waits.iter().any(|wait| wait.holds(pc))
    }

    /// Goes on with a wait that was interrupted, or with none.
    pub fn resume(&mut self, wait: Option<Loop>) {
        (self.current, self.on_trial) = (wait, false);
    }

    /// Follows an instruction within a loop.
    pub fn follow<'a>(
        &mut self,
        pc: Address,
        opcode: u16,
        events: impl Iterator<Item = &'a Event>,
        registers: &Registers,
    ) {
        let Some(current) = &mut self.current else { return };
        let (next, level) = (Address::new(registers.pc()), stack_level(registers.stack_pointer()));
        let mut works = false;
        for event in events {
            match *event {
                Event::Write(access, old) if self.on_trial || !current.is_straight => {
                    let is_bit_clear = opcode & 0xF1C0 == 0x0180 || opcode & 0xFFC0 == 0x0880;
                    works |= !access.address.in_work_ram().is_some_and(|offset| {
                        offset > level && offset <= current.level
                            || is_bit_clear && access.value == old
                            || self.turn.keeps_polled_value(offset, access.value, opcode, level)
                    });
                }
                Event::Read(access) if self.on_trial => works |= !self.turn.read(access),
                _ => {}
            }
        }
        if self.on_trial {
            self.turn.execute(opcode);
            works |= self.turn.steps > MOST_STEPS_IN_A_TURN;
            let falls_through = next.get() == pc.get() + if opcode as u8 == 0 { 4 } else { 2 };
            let is_jump = opcode & 0xFF80 == 0x4E80 || opcode >> 12 == 6 && !falls_through;
            current.is_straight &= pc == current.tail || !is_jump;
        }
        if works && self.on_trial {
            self.reject();
        } else if works || !current.holds(next) && level >= current.level {
            self.resume(None);
        }
    }

    /// A branch went back a short way. Returns the tick from which the game has been waiting, if
    /// that has only now become clear.
    pub fn branched_back(
        &mut self,
        tail: Address,
        registers: &Registers,
        tick: u32,
    ) -> Option<u32> {
        let (head, level) = (Address::new(registers.pc()), stack_level(registers.stack_pointer()));
        match self.current {
            Some(current) if current.tail == tail && !self.on_trial => return None,
            Some(current) if current.tail == tail && !self.turn.saw_vdp_at_work => {
                return self.judge(current, registers);
            }
            Some(outer) if outer.tail != tail && self.on_trial => self.reject(),
            _ => self.resume(None),
        }
        if !self.is_known_busy(tail) {
            self.current = Some(Loop { head, tail, level, is_straight: true });
            self.on_trial = !self.known_waits.iter().any(|wait| wait.tail == tail);
            self.turn = Turn { since: tick, registers: registers.general, ..Turn::default() };
        }
        None
    }

    fn judge(&mut self, current: Loop, registers: &Registers) -> Option<u32> {
        let turn = &self.turn;
        let differs = |&number: &usize| turn.registers[number] != registers.general[number];
        let changed = (0..16).filter(differs).fold(0u16, |bits, number| bits | 1 << number);
        // Some games count their spare time while they wait.
        let only_counts = turn.reads_memory && changed & turn.deciding == 0 && changed >> 8 == 0;
        let counts_to_its_end = changed & turn.counted & turn.deciding != 0;
        let has_time_out = turn.conditions >= 2
            && (turn.reads_beam || turn.reads_memory && changed == turn.counted)
            && turn.counted.is_power_of_two()
            && turn.registers[turn.counted.trailing_zeros() as usize] as u16 >= SHORTEST_TIME_OUT;
        if !(turn.reads_beam && !counts_to_its_end || changed == 0 || only_counts || has_time_out) {
            self.reject();
            return None;
        }
        self.on_trial = false;
        if current.is_straight && current.tail.in_work_ram().is_none() {
            self.known_waits.insert(0, current);
            self.known_waits.truncate(MOST_KNOWN_WAITS);
        }
        Some(self.turn.since)
    }

    fn reject(&mut self) {
        if let Some(Loop { tail, .. }) = self.current {
            let (row, column) = Self::slot(tail);
            self.busy[row][column] = tail.get();
        }
        self.resume(None);
    }
}

impl Turn {
    /// Whether a write only moves what was just polled into a local variable.
    fn keeps_polled_value(&mut self, offset: u16, value: u16, opcode: u16, level: u16) -> bool {
        let is_move = matches!(opcode >> 12, 1 | 3);
        let is_polled =
            self.polled_value.is_some_and(|polled| value == polled || value == polled >> 8);
        if is_move && is_polled && offset.wrapping_sub(level) <= LARGEST_FRAME {
            self.polled_local.get_or_insert(offset);
        }
        is_move && self.polled_local == Some(offset)
    }

    /// Returns whether a wait for the frame could make this read.
    fn read(&mut self, Access { address, bytes, value }: Access) -> bool {
        if (0xC0_0000..Address::WORK_RAM_START).contains(&address.get()) {
            self.polled_value = Some(value);
        }
        match (address.get(), address.get() & 0x1F) {
            (..0x40_0000, _) => {}
            (Address::WORK_RAM_START.., _) => self.reads_memory = true,
            (0xC0_0000.., 4..8) => {
                let status = match (bytes, address.get() % 2) {
                    (2, _) => value,
                    (_, 0) => value << 8,
                    _ => value | STATUS_FIFO_EMPTY,
                };
                self.saw_vdp_at_work |=
                    status & STATUS_DMA_BUSY != 0 || status & STATUS_FIFO_EMPTY == 0;
                self.reads_beam = true;
            }
            (0xC0_0000.., 8..16) => self.reads_beam = true,
            _ => return false,
        }
        true
    }

    /// Errs towards calling a register deciding, and so a loop busy.
    fn execute(&mut self, opcode: u16) {
        self.steps += 1;
        let counter = std::mem::take(&mut self.counter);
        let (low, mode, high) = (1 << (opcode & 7), opcode >> 3 & 7, 1 << (opcode >> 9 & 7));
        let is_quick_arithmetic = opcode & 0xF038 == 0x5000 && opcode & 0xC0 != 0xC0;
        match opcode >> 12 {
            _ if is_quick_arithmetic => (self.counter, self.counted) = (low, self.counted | low),
            _ if is_conditional_count(opcode) => {
                (self.counted, self.deciding) = (self.counted | low, self.deciding | low);
                self.conditions += 2;
            }
            6 if opcode >> 8 == 0x60 => {}
            6 => (self.deciding, self.conditions) = (self.deciding | counter, self.conditions + 1),
            // An index register is named in the extension word, and a shift has no mode field.
            group if group == 0xE || mode == 6 || opcode & 0x3F == 0x3B => self.deciding = !0,
            group => {
                let has_second_register = !matches!(group, 0 | 4) || opcode & 0x100 != 0;
                self.deciding |= if mode <= 1 { low } else { 0 };
                self.deciding |= if has_second_register { high } else { 0 };
            }
        }
    }
}
