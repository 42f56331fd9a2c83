//! The 68000's instructions, in Motorola's syntax.

use super::Instruction;
use super::m68k_operands::Size::{Byte, Long, Word};
use super::m68k_operands::{
    ALTERABLE, ANY, CONTROL, DATA, DATA_ALTERABLE, Decoder, IMMEDIATE, MEMORY_ALTERABLE,
    POSTINCREMENT, PREDECREMENT, register, register_list, signed,
};
use crate::console::address::Address;

pub(crate) const LONGEST_INSTRUCTION: u32 = 10;

const CONDITIONS: [&str; 16] =
    ["t", "f", "hi", "ls", "cc", "cs", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"];

/// `word` reads memory, and `name` knows what lies at an address.
pub(crate) fn disassemble(
    address: Address,
    word: &dyn Fn(Address) -> u16,
    name: &dyn Fn(Address) -> Option<String>,
) -> Instruction {
    let opcode = word(address);
    let mut decoder = Decoder { address, length: 2, opcode, target: None, word, name };
    match decoder.instruction() {
        Some(text) => Instruction { length: decoder.length, text, target: decoder.target },
        None => Instruction { length: 2, text: format!("dc.w ${opcode:04X}"), target: None },
    }
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Option<String> {
        let text = match self.opcode >> 12 {
            0 => self.bit_or_immediate(),
            1..=3 => self.movement(),
            4 => self.miscellaneous(),
            5 => self.quick_or_condition(),
            6 => Some(self.branch()),
            7 if !self.has_bit(8) => {
                Some(format!("moveq #{},d{}", signed((self.opcode as i8).into()), self.field(9)))
            }
            8 | 9 | 0xB..=0xD => self.arithmetic(),
            0xE => self.shift(),
            _ => None,
        };
        let transfers_control = matches!(self.opcode, 0x4E80..=0x4EFF | 0x6000..=0x6FFF)
            || self.opcode & 0xF0F8 == 0x50C8;
        self.target = self.target.filter(|_| transfers_control);
        text
    }

    fn bit_or_immediate(&mut self) -> Option<String> {
        let (high, low) = (self.field(9), self.field(0));
        if self.has_bit(8) && self.field(3) == 1 {
            let (size, memory) = (self.word_or_long(6), self.operand_in(5, low, Word, ANY)?);
            return Some(match self.has_bit(7) {
                true => format!("movep{size} d{high},{memory}"),
                false => format!("movep{size} {memory},d{high}"),
            });
        }
        if self.has_bit(8) || high == 4 {
            let name = ["btst", "bchg", "bclr", "bset"][usize::from(self.field(6) & 3)];
            let (bit, readable) = match self.has_bit(8) {
                true => (register(high), DATA),
                false => (self.immediate(Byte), DATA & !IMMEDIATE),
            };
            let allowed = if name == "btst" { readable } else { DATA_ALTERABLE };
            return Some(format!("{name} {bit},{}", self.operand(Byte, allowed)?));
        }
        let name = *["ori", "andi", "subi", "addi", "", "eori", "cmpi"].get(usize::from(high))?;
        let size = self.size()?;
        let value = self.immediate(size);
        let destination = match (self.opcode & 0xFF, high) {
            (0x3C, 0 | 1 | 5) => "ccr".into(),
            (0x7C, 0 | 1 | 5) => "sr".into(),
            _ => self.operand(size, DATA_ALTERABLE)?,
        };
        Some(format!("{name}{size} {value},{destination}"))
    }

    fn movement(&mut self) -> Option<String> {
        let size = [Byte, Long, Word][usize::from(self.field(12) - 1)];
        let source = self.operand(size, ANY)?;
        let destination = self.operand_in(self.field(6), self.field(9), size, ALTERABLE)?;
        let name = if self.field(6) == 1 { "movea" } else { "move" };
        Some(format!("{name}{size} {source},{destination}"))
    }

    fn miscellaneous(&mut self) -> Option<String> {
        let (high, low) = (self.field(9), self.field(0));
        let address_register = register(8 + low);
        Some(match self.opcode {
            0x40C0..=0x40FF => format!("move.w sr,{}", self.operand(Word, DATA_ALTERABLE)?),
            0x44C0..=0x44FF => format!("move.w {},ccr", self.operand(Word, DATA)?),
            0x46C0..=0x46FF => format!("move.w {},sr", self.operand(Word, DATA)?),
            0x4800..=0x483F => format!("nbcd {}", self.operand(Byte, DATA_ALTERABLE)?),
            0x4840..=0x4847 => format!("swap d{low}"),
            0x4848..=0x487F => format!("pea {}", self.operand(Long, CONTROL)?),
            0x4880..=0x4887 | 0x48C0..=0x48C7 => format!("ext{} d{low}", self.word_or_long(6)),
            0x4888..=0x48FF => {
                let (size, mask) = (self.word_or_long(6), self.next_word());
                let list =
                    register_list(if self.field(3) == 4 { mask.reverse_bits() } else { mask });
                let memory = self.operand(size, CONTROL & ALTERABLE | PREDECREMENT)?;
                format!("movem{size} {list},{memory}")
            }
            0x4C80..=0x4CFF => {
                let (size, list) = (self.word_or_long(6), register_list(self.next_word()));
                format!("movem{size} {},{list}", self.operand(size, CONTROL | POSTINCREMENT)?)
            }
            0x4AFC => "illegal".into(),
            0x4AC0..=0x4AFF => format!("tas {}", self.operand(Byte, DATA_ALTERABLE)?),
            0x4E40..=0x4E4F => format!("trap #{}", self.opcode & 15),
            0x4E50..=0x4E57 => {
                format!("link {address_register},#{}", signed((self.next_word() as i16).into()))
            }
            0x4E58..=0x4E5F => format!("unlk {address_register}"),
            0x4E60..=0x4E67 => format!("move.l {address_register},usp"),
            0x4E68..=0x4E6F => format!("move.l usp,{address_register}"),
            0x4E70 => "reset".into(),
            0x4E71 => "nop".into(),
            0x4E72 => format!("stop {}", self.immediate(Word)),
            0x4E73 => "rte".into(),
            0x4E75 => "rts".into(),
            0x4E76 => "trapv".into(),
            0x4E77 => "rtr".into(),
            0x4E80..=0x4EBF => format!("jsr {}", self.operand(Long, CONTROL)?),
            0x4EC0..=0x4EFF => format!("jmp {}", self.operand(Long, CONTROL)?),
            _ => match (self.field(6), high) {
                (7, _) => format!("lea {},{}", self.operand(Long, CONTROL)?, register(8 + high)),
                (6, _) => format!("chk.w {},d{high}", self.operand(Word, DATA)?),
                (0..=2, 0..=3 | 5) => {
                    let name = ["negx", "clr", "neg", "not", "", "tst"][usize::from(high)];
                    let size = self.size()?;
                    format!("{name}{size} {}", self.operand(size, DATA_ALTERABLE)?)
                }
                _ => return None,
            },
        })
    }

    fn quick_or_condition(&mut self) -> Option<String> {
        let condition = CONDITIONS[usize::from(self.opcode >> 8 & 15)];
        Some(match self.size() {
            Some(size) => {
                let name = if self.has_bit(8) { "subq" } else { "addq" };
                format!("{name}{size} #{},{}", self.quick(), self.operand(size, ALTERABLE)?)
            }
            None if self.field(3) == 1 => {
                format!("db{condition} d{},{}", self.field(0), self.relative())
            }
            None => format!("s{condition} {}", self.operand(Byte, DATA_ALTERABLE)?),
        })
    }

    fn branch(&mut self) -> String {
        let condition = match self.opcode >> 8 & 15 {
            0 => "ra",
            1 => "sr",
            other => CONDITIONS[usize::from(other)],
        };
        match self.opcode as i8 {
            0 => format!("b{condition}.w {}", self.relative()),
            short => {
                let target = self.address.offset(2).offset(short as u32);
                format!("b{condition}.s {}", self.place(target))
            }
        }
    }

    fn arithmetic(&mut self) -> Option<String> {
        let (group, high, low) = (self.opcode >> 12, self.field(9), self.field(0));
        let (name, is_logic) = match group {
            8 => ("or", true),
            9 => ("sub", false),
            0xB => ("cmp", false),
            0xC => ("and", true),
            _ => ("add", false),
        };
        let Some(size) = self.size() else {
            if is_logic {
                let name = if group == 8 { "div" } else { "mul" };
                let sign = if self.has_bit(8) { 's' } else { 'u' };
                return Some(format!("{name}{sign}.w {},d{high}", self.operand(Word, DATA)?));
            }
            let size = self.word_or_long(8);
            let source = self.operand(size, ANY)?;
            return Some(format!("{name}a{size} {source},{}", register(8 + high)));
        };
        if !self.has_bit(8) {
            let source = self.operand(size, if is_logic { DATA } else { ANY })?;
            return Some(format!("{name}{size} {source},d{high}"));
        }
        let (first, second) = (register(8 + low), register(8 + high));
        let pair = match self.field(3) {
            0 => format!("d{low},d{high}"),
            _ => format!("-({first}),-({second})"),
        };
        Some(match (group, size, self.field(3)) {
            (0xB, _, 1) => format!("cmpm{size} ({first})+,({second})+"),
            (0xB, ..) => format!("eor{size} d{high},{}", self.operand(size, DATA_ALTERABLE)?),
            (8, Byte, 0 | 1) => format!("sbcd {pair}"),
            (0xC, Byte, 0 | 1) => format!("abcd {pair}"),
            (0xC, Word, 0) => format!("exg d{high},d{low}"),
            (0xC, Word, 1) => format!("exg {second},{first}"),
            (0xC, Long, 1) => format!("exg d{high},{first}"),
            (9 | 0xD, _, 0 | 1) => format!("{name}x{size} {pair}"),
            _ => format!("{name}{size} d{high},{}", self.operand(size, MEMORY_ALTERABLE)?),
        })
    }

    fn shift(&mut self) -> Option<String> {
        const NAMES: [&str; 4] = ["as", "ls", "rox", "ro"];
        let side = if self.has_bit(8) { 'l' } else { 'r' };
        let Some(size) = self.size() else {
            let name = NAMES.get(usize::from(self.field(9)))?;
            return Some(format!("{name}{side}.w {}", self.operand(Word, MEMORY_ALTERABLE)?));
        };
        let count = match self.has_bit(5) {
            true => register(self.field(9)),
            false => format!("#{}", self.quick()),
        };
        let name = NAMES[usize::from(self.field(3) & 3)];
        Some(format!("{name}{side}{size} {count},d{}", self.field(0)))
    }
}
