//! Recognising 68000 loops that only wait, so that their turns can be skipped exactly.
//!
//! Such a loop writes no memory, carries nothing from one turn to the next, and branches only on
//! bits that stay as they are until the VDP's next event. Every turn then takes the same path and
//! time, and two real turns after a skip leave the registers as if none had been missed.

use super::address::Address;
use super::board::Board;
use super::m68k::Registers;

/// Longer loops do work of some kind.
const MOST_INSTRUCTIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PollingLoop {
    pub head: Address,
    /// The branch back to the head.
    pub tail: Address,
}

impl PollingLoop {
    /// The loop that the next instruction is part of.
    #[inline]
    pub fn around(registers: &Registers, board: &Board) -> Option<Self> {
        let pc = Address::new(registers.pc());
        let found = Reader::new(pc, registers, board).read_to_loop_end(|target| target <= pc)?;
        // From the head on, the same branch must end it, and the next instruction must be in it.
        let mut reader = Reader::new(found.head, registers, board);
        let is_whole = reader.read_to_loop_end(|target| target == found.head)? == found;
        (is_whole && reader.is_sound(found)).then_some(found)
    }

    pub fn contains(self, pc: Address) -> bool {
        (self.head..=self.tail).contains(&pc)
    }
}

/// Follows the few instructions that polling loops are made of. A bit is "noisy" if it may differ
/// between turns.
struct Reader<'a> {
    registers: &'a Registers,
    board: &'a Board,
    next: Address,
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
        !carries_over && !self.branched_on_noise && self.nearest_exit > found.tail
    }

    fn read_to_loop_end(&mut self, closes_loop: impl Fn(Address) -> bool) -> Option<PollingLoop> {
        for _ in 0..MOST_INSTRUCTIONS {
            let (tail, opcode) = (self.next, self.word()?);
            if opcode >> 12 != 6 {
                self.follow(opcode)?;
                continue;
            }
            let target = self.branch(opcode)?;
            if closes_loop(target) {
                return Some(PollingLoop { head: target, tail });
            }
            self.nearest_exit = self.nearest_exit.min(target);
        }
        None
    }

    fn word(&mut self) -> Option<u16> {
        let word = self.board.plain_word(self.next)?;
        self.next = self.next.offset(2);
        Some(word)
    }

    fn signed_word(&mut self) -> Option<u32> {
        Some(self.word()? as i16 as u32)
    }

    fn immediate(&mut self, mask: u32) -> Option<u32> {
        let first = u32::from(self.word()?);
        Some(if mask == u32::MAX { first << 16 | u32::from(self.word()?) } else { first & mask })
    }

    fn branch(&mut self, opcode: u16) -> Option<Address> {
        self.branched_on_noise |= match opcode >> 8 & 15 {
            0 => false,
            1 => return None,
            6 | 7 => self.zero_is_noisy,
            _ => self.zero_is_noisy || self.other_flags_are_noisy,
        };
        let base = self.next;
        let displacement =
            if opcode as u8 == 0 { self.signed_word()? } else { opcode as i8 as u32 };
        (displacement & 1 == 0).then(|| base.offset(displacement))
    }

    fn follow(&mut self, opcode: u16) -> Option<()> {
        let (low_register, high_register) = (usize::from(opcode & 7), usize::from(opcode >> 9 & 7));
        let sized = [0xFF, 0xFFFF, u32::MAX].get(usize::from(opcode >> 6 & 3)).copied();
        let noise = match (opcode >> 12, opcode >> 8) {
            _ if opcode == 0x4E71 => return Some(()),
            // MOVE to a data register.
            (size @ 1..=3, _) if opcode & 0x1C0 == 0 => {
                let mask = [0xFF, u32::MAX, 0xFFFF][usize::from(size - 1)];
                let noise = self.operand(opcode, mask)?;
                self.write(high_register, mask, noise)
            }
            // MOVEQ.
            (7, high) if high & 1 == 0 => self.write(high_register, u32::MAX, 0),
            // TST.
            (_, 0x4A) => self.operand(opcode, sized?)?,
            // CMPI.
            (_, 0x0C) => {
                self.immediate(sized?)?;
                self.operand(opcode, sized?)?
            }
            // CMP.
            (0xB, high) if high & 1 == 0 => {
                self.operand(opcode, sized?)? | self.read(high_register, sized?)
            }
            // ANDI to a data register.
            (_, 0x02) if opcode & 0x38 == 0 => {
                let noise = self.immediate(sized?)? & self.read(low_register, sized?);
                self.write(low_register, sized?, noise)
            }
            // BTST with a constant bit number, which sets Z alone.
            (_, 0x08) if opcode & 0xC0 == 0 => {
                let (mask, bits) = if opcode & 0x38 == 0 { (u32::MAX, 32) } else { (0xFF, 8) };
                let bit = 1 << (self.word()? % bits);
                self.zero_is_noisy =
                    self.operand(opcode, if bits == 32 { bit } else { mask })? & bit != 0;
                return Some(());
            }
            _ => return None,
        };
        (self.zero_is_noisy, self.other_flags_are_noisy) = (noise != 0, noise != 0);
        Some(())
    }

    /// The noisy bits of the operand in the opcode's low six bits.
    fn operand(&mut self, opcode: u16, mask: u32) -> Option<u32> {
        let register = usize::from(opcode & 7);
        let base = self.registers.general[8 + register];
        let address = match (opcode >> 3 & 7, register) {
            (0, _) => return Some(self.read(register, mask)),
            (2, _) => base,
            (5, _) => base.wrapping_add(self.signed_word()?),
            (7, 0) => self.signed_word()?,
            (7, 1) => self.immediate(u32::MAX)?,
            (7, 4) => return self.immediate(mask).map(|_| 0),
            _ => return None,
        };
        let noise_at =
            |offset| self.board.noise_in_word(Address::new(address).offset(offset)).map(u32::from);
        match (mask, address & 1) {
            (0xFF, 0) => Some(noise_at(0)? >> 8),
            (0xFF, _) => Some(noise_at(0)? & 0xFF),
            (0xFFFF, 0) => noise_at(0),
            (_, 0) => Some(noise_at(0)? << 16 | noise_at(2)?),
            _ => None,
        }
    }

    fn read(&mut self, register: usize, mask: u32) -> u32 {
        self.read_before_written[register] |= mask & !self.written[register];
        self.noisy[register] & mask
    }

    fn write(&mut self, register: usize, mask: u32, noise: u32) -> u32 {
        self.written[register] |= mask;
        self.noisy[register] = self.noisy[register] & !mask | noise;
        noise
    }
}
