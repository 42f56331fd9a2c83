//! Recognising 68000 loops that only wait, so that their turns can be skipped exactly.
//!
//! Such a loop writes no memory, carries nothing from one turn to the next, and branches only on
//! bits that stay as they are until the VDP's next event. Every turn then takes the same path and
//! time, and two real turns after a skip leave the registers as if none had been missed.

use super::address::Address;
use super::board::{Board, CARTRIDGE_WORDS};
use super::m68k::Registers;
use super::m68k::instruction::{
    BinaryOperation, BitOperation, Condition, Displacement, ExtensionWords, Form, Instruction,
    Logic, Operand, Register, Size, UnaryOperation, flag,
};

/// Longer loops do work of some kind.
pub(super) const MOST_INSTRUCTIONS: usize = 8;
const JUMP_TO_LONG_ADDRESS: u16 = 0x4EF9;
const RECENT_READINGS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PollingLoop {
    pub head: Address,
    /// The branch or jump back to the head.
    pub tail: Address,
}

impl PollingLoop {
    /// The loop that the next instruction is part of.
    #[inline(always)]
    pub fn around(registers: &Registers, board: &mut Board) -> Option<Self> {
        let pc = Address::new(registers.pc());
        // Interrupts are often sent on by a jump in RAM, where nothing is remembered.
        let is_jump =
            registers.prefetch_queue()[0] == JUMP_TO_LONG_ADDRESS && pc.in_work_ram().is_some();
        if is_jump || board.busy_code.contains(pc) {
            None
        } else {
            Self::recall(pc, registers, board)
        }
    }

    #[inline(never)]
    fn recall(pc: Address, registers: &Registers, board: &mut Board) -> Option<Self> {
        let setting = Setting {
            pc,
            address_registers: std::array::from_fn(|number| registers.general[8 + number]),
            vdp_is_busy: board.hardware.vdp.is_busy(),
        };
        let place = pc.get() as usize / 2 % RECENT_READINGS;
        let known = &board.recent_readings.0[place];
        if let Some((_, found)) = known.as_ref().filter(|(known, _)| *known == setting) {
            return *found;
        }
        let found = Self::read_around(pc, registers, board);
        if pc.in_work_ram().is_none() {
            board.recent_readings.0[place] = Some((setting, found));
        }
        found
    }

    #[inline(never)]
    fn read_around(pc: Address, registers: &Registers, board: &mut Board) -> Option<Self> {
        let mut ahead = Reader::new(pc, registers, board);
        let Some(found) = ahead.read_to_loop_end(|target| target <= pc) else {
            if board.plain_word(pc).is_some() {
                board.busy_code.insert(pc);
            }
            return None;
        };
        if ahead.reads_unskippable_word {
            return None;
        }
        // From the head on, the same branch must end it, and the next instruction must be in it.
        let mut reader = Reader::new(found.head, registers, board);
        let is_whole = reader.read_to_loop_end(|target| target == found.head)? == found;
        (is_whole && reader.is_sound(found)).then_some(found)
    }

    pub fn contains(self, pc: Address) -> bool {
        (self.head..=self.tail).contains(&pc)
    }
}

/// All that the reading of code in ROM depends on, while the cartridge's mapping stays the same.
#[derive(PartialEq, Eq)]
struct Setting {
    pc: Address,
    address_registers: [u32; 8],
    vdp_is_busy: bool,
}

/// A game with line interrupts comes back to its wait on every line.
#[derive(Default)]
pub(super) struct RecentReadings([Option<(Setting, Option<PollingLoop>)>; RECENT_READINGS]);

/// The addresses in ROM from which the code leads to no polling loop, whatever the registers hold.
/// Most slices start in such code, and reading it again each time would miss the host's caches.
/// An address that is here wrongly, as when its loop ran on into a switched bank, only loses a skip.
pub(super) struct BusyCode {
    /// A bit for each word of the cartridge.
    bits: Vec<u64>,
}

impl Default for BusyCode {
    fn default() -> Self {
        Self { bits: vec![0; CARTRIDGE_WORDS / u64::BITS as usize] }
    }
}

impl BusyCode {
    #[inline(always)]
    fn index_and_bit(address: Address) -> (usize, u64) {
        let word = address.get() / 2;
        ((word / u64::BITS) as usize, 1 << (word % u64::BITS))
    }

    #[inline(always)]
    fn contains(&self, address: Address) -> bool {
        let (index, bit) = Self::index_and_bit(address);
        self.bits.get(index).is_some_and(|bits| bits & bit != 0)
    }

    /// Code in RAM may change, and lies past the last bit.
    fn insert(&mut self, address: Address) {
        let (index, bit) = Self::index_and_bit(address);
        if let Some(bits) = self.bits.get_mut(index) {
            *bits |= bit;
        }
    }
}

/// Follows the few instructions that polling loops are made of. A bit is "noisy" if it may differ
/// between turns.
struct Reader<'a> {
    registers: &'a Registers,
    board: &'a Board,
    next: Address,
    /// An extension word or an operand lies where reads cannot be skipped.
    reads_unskippable_word: bool,
    /// For each data register, masks of its bits.
    noisy: [u32; 8],
    written: [u32; 8],
    read_before_written: [u32; 8],
    zero_is_noisy: bool,
    other_flags_are_noisy: bool,
    branched_on_noise: bool,
    /// The lowest target of a branch forward.
    nearest_exit: Address,
}

impl<'a> Reader<'a> {
    fn new(start: Address, registers: &'a Registers, board: &'a Board) -> Self {
        Self {
            registers,
            board,
            next: start,
            reads_unskippable_word: false,
            noisy: [0; 8],
            written: [0; 8],
            read_before_written: [0; 8],
            zero_is_noisy: true,
            other_flags_are_noisy: true,
            branched_on_noise: false,
            nearest_exit: Address::new(Address::MASK),
        }
    }

    fn is_sound(&self, found: PollingLoop) -> bool {
        let carries_over = self
            .written
            .iter()
            .zip(self.read_before_written)
            .any(|(written, read)| written & read != 0);
        !carries_over
            && !self.branched_on_noise
            && !self.reads_unskippable_word
            && self.nearest_exit > found.tail
    }

    /// Whether there is one depends on the code alone.
    fn read_to_loop_end(&mut self, closes_loop: impl Fn(Address) -> bool) -> Option<PollingLoop> {
        for _ in 0..MOST_INSTRUCTIONS {
            let tail = self.next;
            let instruction = Instruction::of(self.board.plain_word(tail)?);
            self.next = tail.offset(2);
            if let Instruction::Jump { target } = *instruction {
                let head = self.jump_target(target).filter(|&target| closes_loop(target))?;
                return Some(PollingLoop { head, tail });
            }
            let Instruction::Branch { condition, displacement } = *instruction else {
                self.follow(instruction)?;
                continue;
            };
            let target = self.branch(condition, displacement)?;
            if closes_loop(target) {
                return Some(PollingLoop { head: target, tail });
            }
            self.nearest_exit = self.nearest_exit.min(target);
        }
        None
    }

    fn branch(&mut self, condition: Condition, displacement: Displacement) -> Option<Address> {
        self.branched_on_noise |= match condition.flags() {
            0 => false,
            flag::ZERO => self.zero_is_noisy,
            _ => self.zero_is_noisy || self.other_flags_are_noisy,
        };
        Some(self.branch_target(displacement)).filter(|target| target.get() & 1 == 0)
    }

    /// SGDK's idle task is a jump to itself. `None` for one that a register has a say in.
    fn jump_target(&mut self, operand: Operand) -> Option<Address> {
        let is_fixed =
            matches!(operand, Operand::AbsoluteWord | Operand::AbsoluteLong | Operand::PcDisplaced);
        let target = is_fixed.then(|| self.effective_address(operand).offset)?;
        (target & 1 == 0).then(|| Address::new(target))
    }

    /// `None` if no polling loop has such an instruction.
    #[inline(always)]
    fn follow(&mut self, instruction: &Instruction) -> Option<()> {
        let noise = match *instruction {
            Instruction::NoOperation => return Some(()),
            Instruction::Move { size, source, destination: Operand::DataRegister(register) } => {
                let noise = self.operand(source, size)?;
                self.write(register, size.mask(), noise)
            }
            Instruction::Move {
                size: Size::Long,
                source: Operand::Immediate,
                destination: Operand::AddressRegister(register),
            }
            | Instruction::LoadAddress { source: Operand::AbsoluteLong, destination: register } => {
                // GCC may load a port's address in each turn, which after the first changes nothing.
                let address = self.immediate(Size::Long);
                self.reads_unskippable_word |= address != self.registers.general[register.number()];
                return Some(());
            }
            Instruction::MoveQuick { destination, .. } => self.write(destination, u32::MAX, 0),
            Instruction::Unary { operation: UnaryOperation::Test, size, operand } => {
                self.operand(operand, size)?
            }
            Instruction::Binary {
                operation: BinaryOperation::Compare,
                size,
                source,
                destination,
                ..
            } => self.operand(source, size)? | self.operand(destination, size)?,
            Instruction::Binary {
                operation: BinaryOperation::Logic(Logic::And),
                form: Form::Immediate,
                size,
                destination: Operand::DataRegister(register),
                ..
            } => {
                let noise = self.immediate(size) & self.read(register, size.mask());
                self.write(register, size.mask(), noise)
            }
            Instruction::Bit {
                operation: BitOperation::Test,
                size,
                number: Operand::Immediate,
                destination,
            } => {
                let bit = 1 << (self.immediate(Size::Byte) & size.top_bit());
                let noise = match destination {
                    Operand::DataRegister(register) => self.read(register, bit),
                    _ => self.operand(destination, size)? & bit,
                };
                // BTST sets Z alone.
                self.zero_is_noisy = noise != 0;
                return Some(());
            }
            _ => return None,
        };
        self.zero_is_noisy = noise != 0;
        self.other_flags_are_noisy = noise != 0;
        Some(())
    }

    /// An operand's noisy bits.
    fn operand(&mut self, operand: Operand, size: Size) -> Option<u32> {
        let general = &self.registers.general;
        let address = match operand {
            Operand::DataRegister(register) => return Some(self.read(register, size.mask())),
            Operand::Immediate => {
                self.immediate(size);
                return Some(0);
            }
            Operand::Indirect(base) => general[base.number()],
            Operand::Displaced(base) => general[base.number()].wrapping_add(self.signed_word()),
            Operand::AbsoluteWord => self.signed_word(),
            Operand::AbsoluteLong => self.immediate(Size::Long),
            _ => return None,
        };
        let noise = self.noise_in_memory(address, size);
        self.reads_unskippable_word |= noise.is_none();
        Some(noise.unwrap_or(u32::MAX))
    }

    fn noise_in_memory(&self, address: u32, size: Size) -> Option<u32> {
        let noise_at =
            |offset| self.board.noise_in_word(Address::new(address).offset(offset)).map(u32::from);
        let is_even = address & 1 == 0;
        match size {
            Size::Byte if is_even => Some(noise_at(0)? >> 8),
            Size::Byte => Some(noise_at(0)? & 0xFF),
            Size::Word if is_even => noise_at(0),
            Size::Long if is_even => Some(noise_at(0)? << 16 | noise_at(2)?),
            Size::Word | Size::Long => None,
        }
    }

    fn read(&mut self, register: Register, mask: u32) -> u32 {
        let number = register.number();
        self.read_before_written[number] |= mask & !self.written[number];
        self.noisy[number] & mask
    }

    fn write(&mut self, register: Register, mask: u32, noise: u32) -> u32 {
        let number = register.number();
        self.written[number] |= mask;
        self.noisy[number] = self.noisy[number] & !mask | noise;
        noise
    }
}

impl ExtensionWords for Reader<'_> {
    #[inline]
    fn position(&self) -> Address {
        self.next
    }

    #[inline]
    fn next_word(&mut self) -> u16 {
        let word = self.board.plain_word(self.next);
        self.reads_unskippable_word |= word.is_none();
        self.next = self.next.offset(2);
        word.unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::Model;
    use crate::console::cartridge::Rom;
    use crate::console::region::Region;

    const CODE: u32 = 0x200;
    const WORK_RAM: u32 = 0xFF_0000;
    const PAD_DATA: u32 = 0xA1_0003;
    /// `tst.b (a0)`, and `beq` back to it.
    const WAIT: [u8; 4] = [0x4A, 0x10, 0x67, 0xFC];
    /// `addq.w #1,d0`, and `bne` back to it.
    const COUNT: [u8; 4] = [0x52, 0x40, 0x66, 0xFC];

    fn board_with<const N: usize>(code: [u8; N]) -> Board {
        let mut bytes = vec![0; 0x400];
        bytes[CODE as usize..][..N].copy_from_slice(&code);
        Board::new(Rom::new(bytes), Model::new(Region::Us))
    }

    fn loop_at(pc: u32, a0: u32, board: &mut Board) -> Option<PollingLoop> {
        let mut registers = Registers::default();
        registers.set_pc(pc, [0; 2]);
        registers.general[8] = a0;
        PollingLoop::around(&registers, board)
    }

    fn two_instructions_from(head: u32) -> Option<PollingLoop> {
        Some(PollingLoop { head: Address::new(head), tail: Address::new(head + 2) })
    }

    #[test]
    fn a_loop_that_works_is_remembered_as_busy() {
        let mut board = board_with(COUNT);
        assert_eq!(loop_at(CODE, WORK_RAM, &mut board), None);
        assert!(board.busy_code.contains(Address::new(CODE)));
        assert!(!board.busy_code.contains(Address::new(CODE + 2)));
    }

    #[test]
    fn a_loop_that_once_read_a_pad_is_found_when_it_reads_ram() {
        for pc in [CODE, CODE + 2] {
            let mut board = board_with(WAIT);
            assert_eq!(loop_at(pc, PAD_DATA, &mut board), None);
            assert_eq!(loop_at(pc, WORK_RAM, &mut board), two_instructions_from(CODE));
        }
    }

    #[test]
    fn a_loop_may_load_the_address_that_it_has_already() {
        // `movea.l #$FF0000,a0`, and then as WAIT.
        let mut board = board_with([0x20, 0x7C, 0x00, 0xFF, 0x00, 0x00, 0x4A, 0x10, 0x67, 0xF6]);
        let whole = PollingLoop { head: Address::new(CODE), tail: Address::new(CODE + 8) };
        assert_eq!(loop_at(CODE, WORK_RAM, &mut board), Some(whole));
        assert_eq!(loop_at(CODE, WORK_RAM + 2, &mut board), None);
    }

    #[test]
    fn a_loop_may_end_in_a_jump_to_a_fixed_address() {
        let code = Address::new(CODE);
        for jump in
            [[0x4E, 0xFA, 0xFF, 0xFE, 0, 0], [0x4E, 0xF8, 2, 0, 0, 0], [0x4E, 0xF9, 0, 0, 2, 0]]
        {
            let found = loop_at(CODE, 0, &mut board_with(jump));
            assert_eq!(found, Some(PollingLoop { head: code, tail: code }), "{jump:X?}");
        }
        // `jmp (a0)`.
        assert_eq!(loop_at(CODE, CODE, &mut board_with([0x4E, 0xD0])), None);
    }

    #[test]
    fn a_changed_rom_is_read_afresh() {
        let mut board = board_with(WAIT);
        assert_eq!(loop_at(CODE, WORK_RAM, &mut board), two_instructions_from(CODE));
        board.replace_rom(board_with(COUNT).rom);
        assert_eq!(loop_at(CODE, WORK_RAM, &mut board), None);
    }

    #[test]
    fn code_in_ram_is_read_afresh() {
        let mut board = board_with(COUNT);
        board.hardware.work_ram[..4].copy_from_slice(&COUNT);
        assert_eq!(loop_at(WORK_RAM, WORK_RAM + 8, &mut board), None);
        board.hardware.work_ram[..4].copy_from_slice(&WAIT);
        assert_eq!(loop_at(WORK_RAM, WORK_RAM + 8, &mut board), two_instructions_from(WORK_RAM));
    }
}
