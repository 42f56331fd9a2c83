//! Recognises waiting for the frame by what a loop does.
//!
//! A short loop is watched for one turn. It waits if it writes nothing and either reads the beam's
//! position, or depends on nothing that it changes, so that only an interrupt or a time-out can
//! end it. The status register also shows DMA and the FIFO: while either is at work, polling it is
//! busy time.

use super::Events;
use super::calls::stack_level;
use super::opcode_classes::Class;
use crate::console::address::Address;
use crate::console::m68k::Registers;
use crate::console::m68k::instruction::{
    BitOperation, Condition, Form, Instruction, Operand, Register, Size,
};
use crate::console::observer::{Access, Event};
use crate::console::vdp::status;
use crate::debug::written::CARTRIDGE_END;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// In bytes, from a loop's first instruction to its branch.
pub(super) const LONGEST_LOOP: u32 = 128;
pub(super) const MOST_STEPS_IN_A_TURN: u8 = 48;
/// How far above the stack pointer a local variable may lie.
const LARGEST_FRAME: u16 = 64;
/// A loop that counts fewer turns is no wait with a time-out.
const SHORTEST_TIME_OUT: u16 = 256;
pub(super) const MOST_KNOWN_WAITS: usize = 16;
/// A wait with a time-out ends on what it waits for, or on its count.
const WAYS_OUT_WITH_TIME_OUT: u8 = 2;

/// The table of busy loops is in rows, because serde takes no array of more than 32.
const BUSY_ROWS: usize = 8;
const BUSY_COLUMNS: usize = 32;

// Sets of registers have a bit for each, by its number.
const EVERY_REGISTER: u16 = 0xFFFF;
const ADDRESS_REGISTERS: u16 = 0xFF00;

const VDP_AREA: Range<u32> = 0xC0_0000..Address::WORK_RAM_START;
/// The VDP's ports repeat at this distance. The next two are offsets among them.
const VDP_PORTS_SIZE: u32 = 0x20;
const STATUS_PORT: Range<u32> = 0x04..0x08;
const BEAM_COUNTER_PORT: Range<u32> = 0x08..0x10;

pub(super) fn set_of(register: Register) -> u16 {
    1 << register.number()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Loop {
    pub head: Address,
    pub tail: Address,
    pub(super) level: u16,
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
pub(super) struct Turn {
    pub(super) since: u32,
    pub(super) registers: [u32; 16],
    pub(super) steps: u8,
    pub(super) reads_memory: bool,
    pub(super) reads_beam: bool,
    pub(super) saw_vdp_at_work: bool,
    /// A bit for each register that may have a say in when the loop ends.
    pub(super) deciding: u16,
    /// The register that the last instruction counted in, as such a bit.
    pub(super) counter: u16,
    /// All the registers that were counted in.
    pub(super) counted: u16,
    /// The ways out of the loop.
    pub(super) conditions: u8,
    pub(super) polled_value: Option<u16>,
    /// Where in RAM unoptimised code keeps that value.
    pub(super) polled_local: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Polling {
    /// The loop that the 68000 is in, if that waits or is on trial.
    pub(super) current: Option<Loop>,
    pub(super) on_trial: bool,
    pub(super) turn: Turn,
    /// The branches of loops that were found busy in this frame, hashed by address.
    pub(super) busy: [[u32; BUSY_COLUMNS]; BUSY_ROWS],
    pub(super) known_waits: Vec<Loop>,
    /// Of the turn's instructions that it has yet to note. Most trials end before their registers matter.
    #[serde(skip)]
    pub(super) unread_opcodes: Vec<u16>,
}

impl Polling {
    #[inline(always)]
    fn slot(tail: Address) -> (usize, usize) {
        let word_number = tail.get() as usize / 2;
        let hash = word_number ^ (word_number / (BUSY_ROWS * BUSY_COLUMNS));
        (hash / BUSY_COLUMNS % BUSY_ROWS, hash % BUSY_COLUMNS)
    }

    #[inline(always)]
    pub fn is_known_busy(&self, tail: Address) -> bool {
        let (row, column) = Self::slot(tail);
        self.busy[row][column] == tail.get()
    }

    pub fn note_busy(&mut self, tail: Address) {
        let (row, column) = Self::slot(tail);
        self.busy[row][column] = tail.get();
    }

    pub fn busy_branches(&self) -> impl Iterator<Item = Address> {
        self.busy.as_flattened().iter().filter(|&&tail| tail != 0).map(|&tail| Address::new(tail))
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
        self.current = wait;
        self.on_trial = false;
    }

    /// Follows an instruction within a loop.
    #[inline(never)]
    pub fn follow(
        &mut self,
        pc: Address,
        opcode: u16,
        class: Class,
        events: Events,
        registers: &Registers,
    ) {
        let Some(current) = &mut self.current else { return };
        let next = Address::new(registers.pc());
        let level = stack_level(registers.stack_pointer());
        let mut works = false;
        for (_, event) in events {
            match *event {
                Event::Write(access, old) if self.on_trial || !current.is_straight => {
                    let instruction = Instruction::of(opcode);
                    works |= !access.address.in_work_ram().is_some_and(|offset| {
                        let is_in_called_frame = offset > level && offset <= current.level;
                        is_in_called_frame
                            || is_bit_clear(instruction) && access.value == old
                            || self.turn.note_local_write(offset, access.value, instruction, level)
                    });
                }
                Event::Read(access) if self.on_trial => works |= !self.turn.note_read(access),
                _ => {}
            }
        }
        if self.on_trial {
            self.unread_opcodes.push(opcode);
            self.turn.steps += 1;
            works |= self.turn.steps > MOST_STEPS_IN_A_TURN;
            if current.is_straight && class != Class::Plain && pc != current.tail {
                current.is_straight = !has_jumped(Instruction::of(opcode), pc, next);
            }
        }
        if works && self.on_trial {
            self.reject();
        } else if works || !current.holds(next) && level >= current.level {
            self.resume(None);
        }
    }

    /// Brings the turn up to date.
    pub fn catch_up(&mut self) {
        for opcode in self.unread_opcodes.drain(..) {
            self.turn.note_instruction(Instruction::of(opcode));
        }
    }

    /// A branch went back a short way. Returns the tick from which the game has been waiting, if
    /// that has only now become clear.
    pub fn branched_back(
        &mut self,
        tail: Address,
        registers: &Registers,
        tick: u32,
        cannot_wait: impl FnOnce() -> bool,
    ) -> Option<u32> {
        let head = Address::new(registers.pc());
        let level = stack_level(registers.stack_pointer());
        match self.current {
            Some(current) if current.tail == tail && !self.on_trial => return None,
            Some(current) if current.tail == tail && !self.turn.saw_vdp_at_work => {
                return self.judge(current, registers);
            }
            Some(outer) if outer.tail != tail && self.on_trial => self.reject(),
            _ => self.resume(None),
        }
        if self.is_known_busy(tail) {
            return None;
        }
        if cannot_wait() {
            self.note_busy(tail);
        } else {
            self.current = Some(Loop { head, tail, level, is_straight: true });
            self.on_trial = !self.known_waits.iter().any(|wait| wait.tail == tail);
            self.turn = Turn { since: tick, registers: registers.general, ..Turn::default() };
            self.unread_opcodes.clear();
        }
        None
    }

    fn judge(&mut self, current: Loop, registers: &Registers) -> Option<u32> {
        self.catch_up();
        if !self.turn.waited(registers) {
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
            self.note_busy(tail);
        }
        self.resume(None);
    }
}

/// A wait may take its signal with BCLR, which changes nothing until the signal comes.
fn is_bit_clear(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Bit { operation: BitOperation::Clear, .. })
}

fn has_jumped(instruction: &Instruction, pc: Address, next: Address) -> bool {
    match instruction {
        Instruction::Jump { .. } | Instruction::JumpToSubroutine { .. } => true,
        Instruction::Branch { .. } | Instruction::BranchToSubroutine { .. } => {
            next != pc.offset(instruction.length())
        }
        _ => false,
    }
}

/// The data registers that an instruction may take a value from. Errs towards too many.
fn registers_used(instruction: &Instruction) -> u16 {
    let used_by = |operand| match operand {
        Operand::DataRegister(register) => set_of(register),
        // The index register is named in the extension word.
        Operand::Indexed(_) | Operand::PcIndexed => EVERY_REGISTER,
        _ => 0,
    };
    match instruction {
        // A loop that counts while it shifts, delays or calls is taken to count for a purpose.
        Instruction::Shift { .. }
        | Instruction::NoOperation
        | Instruction::ResetDevices
        | Instruction::Stop
        | Instruction::TrapOnOverflow
        | Instruction::ReturnFromSubroutine
        | Instruction::ReturnAndRestoreFlags
        | Instruction::ReturnFromException => EVERY_REGISTER,
        _ => instruction.operands().fold(0, |used, operand| used | used_by(operand)),
    }
}

impl Turn {
    /// Whether the whole turn, which left these registers, was one of a wait.
    fn waited(&self, registers: &Registers) -> bool {
        let differs = |&number: &usize| self.registers[number] != registers.general[number];
        let numbers = 0..self.registers.len();
        let changed = numbers.filter(differs).fold(0u16, |set, number| set | 1 << number);
        let counts_to_its_end = changed & self.counted & self.deciding != 0;
        let follows_beam = self.reads_beam && !counts_to_its_end;
        // Some games count their spare time while they wait.
        let only_counts = self.reads_memory && changed & (self.deciding | ADDRESS_REGISTERS) == 0;
        changed == 0 || follows_beam || only_counts || self.has_time_out(changed)
    }

    fn has_time_out(&self, changed: u16) -> bool {
        let polls = self.reads_beam || self.reads_memory && changed == self.counted;
        let has_one_counter = self.counted.is_power_of_two();
        let turns_left = || self.registers[self.counted.trailing_zeros() as usize] as u16;
        polls
            && self.conditions >= WAYS_OUT_WITH_TIME_OUT
            && has_one_counter
            && turns_left() >= SHORTEST_TIME_OUT
    }

    /// Returns whether the write only moves what was just polled into a local variable.
    fn note_local_write(
        &mut self,
        offset: u16,
        value: u16,
        instruction: &Instruction,
        level: u16,
    ) -> bool {
        if !matches!(instruction, Instruction::Move { size: Size::Byte | Size::Word, .. }) {
            return false;
        }
        let is_polled = self.polled_value.is_some_and(|polled| {
            let [upper_byte, _] = polled.to_be_bytes();
            value == polled || value == u16::from(upper_byte)
        });
        if is_polled && offset.wrapping_sub(level) <= LARGEST_FRAME {
            self.polled_local.get_or_insert(offset);
        }
        self.polled_local == Some(offset)
    }

    /// Returns whether a wait for the frame could make this read.
    fn note_read(&mut self, access: Access) -> bool {
        let address = access.address.get();
        if !VDP_AREA.contains(&address) {
            let is_in_ram = access.address.in_work_ram().is_some();
            self.reads_memory |= is_in_ram;
            return is_in_ram || address < CARTRIDGE_END;
        }
        self.polled_value = Some(access.value);
        let port = address % VDP_PORTS_SIZE;
        self.saw_vdp_at_work |= STATUS_PORT.contains(&port) && shows_vdp_at_work(access);
        let shows_beam = STATUS_PORT.contains(&port) || BEAM_COUNTER_PORT.contains(&port);
        self.reads_beam |= shows_beam;
        shows_beam
    }

    /// Errs towards calling a register deciding, and so a loop busy.
    fn note_instruction(&mut self, instruction: &Instruction) {
        let just_counted = std::mem::take(&mut self.counter);
        match *instruction {
            Instruction::Binary {
                form: Form::Quick,
                destination: Operand::DataRegister(counter),
                ..
            } => {
                self.counter = set_of(counter);
                self.counted |= set_of(counter);
            }
            Instruction::DecrementAndBranch { condition, counter } if !condition.is_constant() => {
                self.counted |= set_of(counter);
                self.deciding |= set_of(counter);
                self.conditions += WAYS_OUT_WITH_TIME_OUT;
            }
            Instruction::Branch { condition: Condition::True, .. } => {}
            Instruction::Branch { .. } | Instruction::BranchToSubroutine { .. } => {
                self.deciding |= just_counted;
                self.conditions += 1;
            }
            _ => self.deciding |= registers_used(instruction),
        }
    }
}

/// Of a read of the status register. The half that a byte's read leaves out counts as at rest.
fn shows_vdp_at_work(Access { address, bytes, value }: Access) -> bool {
    let is_word = u32::from(bytes) == Size::Word.bytes();
    let is_upper_half = address.get().is_multiple_of(2);
    let flags = match (is_word, is_upper_half) {
        (true, _) => value,
        (false, true) => value << u8::BITS,
        (false, false) => value | status::FIFO_EMPTY,
    };
    flags & status::DMA_BUSY != 0 || flags & status::FIFO_EMPTY == 0
}
