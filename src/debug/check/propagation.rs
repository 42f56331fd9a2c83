//! How each 68000 instruction carries unknown bits from its operands to its results.
//!
//! The instruction has already run, so its memory operands are the bus cycles that it made.

use super::Scene;
use super::definedness::{Definedness, Unknown};
use crate::console::Space;
use crate::console::observer::{Access, Event};
use crate::debug::tracker::Events;

/// MOVEM of every register, with its extra read.
const MOST_CYCLES: usize = 33;
const EXTEND: u32 = 0x10;
const ZERO: u32 = 0x04;
const OVERFLOW: u32 = 0x02;
const CARRY: u32 = 0x01;
/// The flags that each pair of conditions looks at.
const FLAGS_OF_CONDITION: [u32; 8] = [0x0, 0x5, 0x1, 0x4, 0x2, 0x8, 0xA, 0xE];

#[derive(Clone, Copy, Default)]
struct Operand {
    value: u32,
    unknown: Unknown,
}

pub(super) struct Propagation<'a> {
    opcode: u16,
    events: Events<'a>,
    /// Each read's value, from before the instruction's own writes.
    reads: [Operand; MOST_CYCLES],
}

impl<'a> Propagation<'a> {
    pub fn of(opcode: u16, events: Events<'a>, state: &Definedness) -> Self {
        let mut reads = [Operand::default(); MOST_CYCLES];
        let accesses = events.iter().filter_map(|(_, event)| {
            if let Event::Read(access) = *event { Some(access) } else { None }
        });
        for (read, access) in reads.iter_mut().zip(accesses) {
            *read = Operand { value: access.value.into(), unknown: state.load(access) };
        }
        Self { opcode, events, reads }
    }

    pub fn apply(&self, state: &mut Definedness, scene: &mut Scene) {
        if !self.events.iter().any(|(_, event)| matches!(event, Event::Exception(_))) {
            Follower { cycles: self, state, scene, next_read: 0, next_write: 0, extension: 2 }
                .follow();
        }
    }
}

fn mask_of(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}

/// Carries make every bit above an unknown one unknown.
fn with_carries(unknown: Unknown) -> Unknown {
    unknown.with(unknown.bits | unknown.bits.wrapping_neg())
}

fn all_if_any(unknown: Unknown) -> Unknown {
    unknown.with(if unknown.is_none() { 0 } else { u32::MAX })
}

fn sign_extended(unknown: Unknown, bytes: u32) -> Unknown {
    let spare = 32 - 8 * bytes;
    unknown.with(((unknown.bits << spare) as i32 >> spare) as u32)
}

/// A bit for each pair of conditions that a comparison decides, whatever the unknown bits hold.
/// Compilers test a bit field so, without masking off its neighbours.
fn settled_conditions(left: Operand, right: Operand, bytes: u32) -> u8 {
    let settled = |sign: u32| {
        let [(least, most), (other_least, other_most)] = [left, right].map(|operand| {
            let (value, bits) = (operand.value ^ sign, operand.unknown.bits);
            (value & !bits, value | bits)
        });
        let greater = least > other_most || most <= other_least;
        let at_least = least >= other_most || most < other_least;
        (u8::from(greater), u8::from(at_least))
    };
    let ((higher, carry_clear), (greater, at_least)) = (settled(0), settled(1 << (8 * bytes - 1)));
    higher << 1 | carry_clear << 2 | at_least << 6 | greater << 7
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    And,
    Or,
    ExclusiveOr,
    Sum,
    Compare,
}

struct Follower<'a, 'b> {
    cycles: &'a Propagation<'a>,
    state: &'a mut Definedness,
    scene: &'a mut Scene<'b>,
    next_read: usize,
    next_write: usize,
    /// The offset of the next extension word.
    extension: u32,
}

impl Follower<'_, '_> {
    fn extension_word(&mut self) -> u32 {
        let at = self.scene.pc.offset(self.extension).get();
        self.extension += 2;
        (at..at + 2).fold(0, |word, at| {
            word << 8 | u32::from(self.scene.console.peek(Space::Bus, at).unwrap_or(0))
        })
    }

    /// Reports it once: from here on it counts as known.
    fn require_known(&mut self, unknown: Unknown, decided: &str) {
        if !unknown.is_none() {
            Definedness::report(unknown, decided, self.scene);
            for held in self.state.registers.iter_mut().chain([&mut self.state.flags]) {
                if held.origin == unknown.origin {
                    held.bits = 0;
                }
            }
        }
    }

    /// The unknown bits of the address that a six-bit mode field names.
    fn address(&mut self, field: u16) -> Unknown {
        let base = if field >> 3 == 7 {
            Unknown::default()
        } else {
            self.state.registers[8 + usize::from(field & 7)]
        };
        let extension = if field >> 3 >= 5 { self.extension_word() } else { 0 };
        self.extension += if field == 0x39 { 2 } else { 0 };
        if field >> 3 != 6 && field != 0x3B {
            return base;
        }
        let index = self.state.registers[extension as usize >> 12];
        base.or(if extension & 0x800 != 0 { index } else { sign_extended(index, 2) })
    }

    fn use_address(&mut self, field: u16) {
        let address = self.address(field);
        self.require_known(address.with(address.bits & 0xFF_FFFF), "an address");
    }

    fn read_memory(&mut self, bytes: u32) -> Operand {
        let mut operand = Operand::default();
        for _ in 0..bytes.div_ceil(2) {
            let read = self.cycles.reads[self.next_read.min(MOST_CYCLES - 1)];
            operand = Operand {
                value: operand.value << 16 | read.value,
                unknown: operand.unknown.with(operand.unknown.bits << 16).or(read.unknown),
            };
            self.next_read += 1;
        }
        operand
    }

    /// A long's two words come in either order.
    fn write_memory(&mut self, bytes: u32, unknown: Unknown) {
        let writes = self.cycles.events.iter().filter_map(|(_, event)| {
            if let Event::Write(access, _) = *event { Some(access) } else { None }
        });
        let mut writes = writes.skip(self.next_write).take(bytes.div_ceil(2) as usize);
        let (Some(first), second): (_, Option<Access>) = (writes.next(), writes.next()) else {
            return;
        };
        self.next_write += bytes.div_ceil(2) as usize;
        for (access, other) in [(Some(first), second), (second, Some(first))] {
            let Some(access) = access else { continue };
            let is_high = other.is_some_and(|other| access.address.offset(2) == other.address);
            self.state.store(
                access,
                unknown.with(if is_high { unknown.bits >> 16 } else { unknown.bits }),
                self.scene,
            );
        }
    }

    /// A field below 16 numbers a register.
    fn read(&mut self, field: u16, bytes: u32) -> Operand {
        let Operand { value, unknown } = match field {
            ..16 => Operand {
                value: self.state.values[usize::from(field)],
                unknown: self.state.registers[usize::from(field)],
            },
            0x3C => {
                let value =
                    (0..bytes.div_ceil(2)).fold(0, |value, _| value << 16 | self.extension_word());
                Operand { value, unknown: Unknown::default() }
            }
            _ => {
                self.use_address(field);
                self.read_memory(bytes)
            }
        };
        Operand {
            value: value & mask_of(bytes),
            unknown: unknown.with(unknown.bits & mask_of(bytes)),
        }
    }

    /// A memory operand's address has been used already.
    fn write(&mut self, field: u16, bytes: u32, unknown: Unknown) {
        match self.state.registers.get_mut(usize::from(field)) {
            Some(register) if field >= 8 => *register = sign_extended(unknown, bytes),
            Some(register) => {
                *register = unknown
                    .with(unknown.bits & mask_of(bytes))
                    .or(register.with(register.bits & !mask_of(bytes)))
            }
            None => self.write_memory(bytes, unknown),
        }
    }

    fn set_flags(&mut self, affected: u32, unknown: Unknown) {
        self.state.settled_conditions = 0;
        self.state.flags = unknown
            .with(unknown.bits & affected)
            .or(self.state.flags.with(self.state.flags.bits & !affected));
    }

    /// N and Z. One known set bit is enough to clear Z.
    fn test(&mut self, Operand { value, unknown }: Operand, bytes: u32) {
        let bits = unknown.bits & mask_of(bytes);
        let zero = if bits != 0 && value & mask_of(bytes) & !bits == 0 { ZERO } else { 0 };
        self.set_flags(0xF, unknown.with(bits >> (8 * bytes - 1) << 3 | zero));
    }

    fn put(&mut self, field: u16, bytes: u32, result: Operand) {
        self.write(field, bytes, result.unknown);
        let in_register = self.scene.console.registers().general.get(usize::from(field));
        self.test(Operand { value: in_register.copied().unwrap_or(result.value), ..result }, bytes);
    }

    fn put_arithmetic(&mut self, field: u16, bytes: u32, unknown: Unknown) {
        self.write(field, bytes, unknown);
        self.set_flags(0x1F, all_if_any(unknown.with(unknown.bits & mask_of(bytes))));
    }

    fn combine(
        &mut self,
        operation: Operation,
        source: u16,
        right: Operand,
        target: u16,
        bytes: u32,
    ) {
        let left = self.read(target, bytes);
        let either = left.unknown.or(right.unknown);
        let (a, b) = (left.unknown.bits, right.unknown.bits);
        // A register taken from itself gives zero, whatever it held.
        let cancels = source == target
            && source < 16
            && !matches!(operation, Operation::And | Operation::Or)
            && self.cycles.opcode >> 12 != 0xD;
        let either = if cancels { Unknown::default() } else { either };
        let (value, bits) = match operation {
            Operation::And => {
                (left.value & right.value, either.bits & (left.value | a) & (right.value | b))
            }
            Operation::Or => {
                (left.value | right.value, either.bits & (!left.value | a) & (!right.value | b))
            }
            Operation::ExclusiveOr => (left.value ^ right.value, either.bits),
            Operation::Sum if (8..16).contains(&target) => {
                return self.write(target, 4, with_carries(either));
            }
            // A register added to itself is a shift.
            Operation::Sum if source == target && source < 8 => {
                self.put(
                    target,
                    bytes,
                    Operand { value: 0, unknown: either.with(either.bits << 1) },
                );
                let carried = all_if_any(either.with(either.bits >> (8 * bytes - 1)));
                self.set_flags(EXTEND | CARRY, carried);
                return self.set_flags(OVERFLOW, all_if_any(either));
            }
            Operation::Sum => return self.put_arithmetic(target, bytes, with_carries(either)),
            Operation::Compare => {
                let surely_differ = (left.value ^ right.value) & !either.bits != 0;
                self.set_flags(
                    0xF,
                    either.with(all_if_any(either).bits & if surely_differ { !ZERO } else { !0 }),
                );
                self.state.settled_conditions = settled_conditions(left, right, bytes);
                return;
            }
        };
        self.put(target, bytes, Operand { value, unknown: either.with(bits) });
    }

    fn condition(&self) -> Unknown {
        let pair = usize::from(self.cycles.opcode >> 9 & 7);
        let is_settled = self.state.settled_conditions >> pair & 1 != 0;
        let looked_at = if is_settled { 0 } else { FLAGS_OF_CONDITION[pair] };
        self.state.flags.with(self.state.flags.bits & looked_at)
    }

    fn follow(&mut self) {
        let opcode = self.cycles.opcode;
        let (field, register, size) = (opcode & 0x3F, opcode >> 9 & 7, opcode >> 6 & 3);
        let bytes = 1 << size.min(2);
        match opcode >> 12 {
            0x0 => self.immediates_and_bits(field, register, size),
            line @ 0x1..=0x3 => {
                let (bytes, target) =
                    ([1, 4, 2][usize::from(line - 1)], opcode >> 3 & 0x38 | register);
                let operand = self.read(field, bytes);
                if target >= 16 {
                    self.use_address(target);
                }
                if (8..16).contains(&target) {
                    self.write(target, bytes, operand.unknown)
                } else {
                    self.put(target, bytes, operand)
                }
            }
            0x4 => self.miscellaneous(field, register, size),
            0x5 if size < 3 => self.combine(
                Operation::Sum,
                0x3C,
                Operand::default(),
                field,
                if field >> 3 == 1 { 4 } else { bytes },
            ),
            0x5 if field >> 3 == 1 => {
                let counter = self.read(field & 7, 2).unknown;
                self.require_known(self.condition().or(counter), "a loop");
            }
            0x5 => {
                self.read(field, 1);
                self.write(field, 1, all_if_any(self.condition()));
            }
            0x6 => self.require_known(self.condition(), "a branch"),
            0x7 => self.put(register, 4, Operand::default()),
            0xE => self.shift(field, register, size),
            _ => self.two_operands(field, register, size),
        }
    }

    fn immediates_and_bits(&mut self, field: u16, register: u16, size: u16) {
        let opcode = self.cycles.opcode;
        if opcode & 0x138 == 0x108 {
            // MOVEP.
            self.use_address(0x28 | field & 7);
            if size < 2 {
                self.write(register, 2 << size, Unknown::default());
            }
        } else if opcode & 0x100 != 0 || register == 4 {
            let (number, bytes) = (
                self.read(if opcode & 0x100 != 0 { register } else { 0x3C }, 1),
                if field < 8 { 4 } else { 1 },
            );
            let (bit, old) = (1 << (number.value % (8 * bytes)), self.read(field, bytes).unknown);
            self.set_flags(ZERO, all_if_any(old.with(old.bits & bit).or(number.unknown)));
            if size >= 1 {
                self.write(
                    field,
                    bytes,
                    old.with(if size == 1 { old.bits } else { old.bits & !bit }),
                );
            }
        } else if field == 0x3C {
            // ORI, ANDI or EORI to the status.
            let bits = self.extension_word();
            let forced = [bits, !bits].get(usize::from(register)).copied().unwrap_or(0);
            self.set_flags(forced & 0x1F, Unknown::default());
        } else {
            use Operation::*;
            let (bytes, operation) = (
                1 << size.min(2),
                [Or, And, Sum, Sum, Sum, ExclusiveOr, Compare, Sum][usize::from(register)],
            );
            let right = self.read(0x3C, bytes);
            self.combine(operation, 0x3C, right, field, bytes);
        }
    }

    fn two_operands(&mut self, field: u16, register: u16, size: u16) {
        let (line, into_field, bytes) =
            (self.cycles.opcode >> 12, self.cycles.opcode & 0x100 != 0, 1 << size.min(2));
        let operation = match line {
            0x8 => Operation::Or,
            0xB if into_field && size < 3 && field >> 3 != 1 => Operation::ExclusiveOr,
            0xB => Operation::Compare,
            0xC => Operation::And,
            _ => Operation::Sum,
        };
        match (line, size, into_field, field >> 3) {
            // Multiplication and division.
            (0x8 | 0xC, 3, ..) => {
                let either = self
                    .read(field, 2)
                    .unknown
                    .or(self.read(register, if line == 8 { 4 } else { 2 }).unknown);
                self.put(register, 4, Operand { value: 0, unknown: all_if_any(either) });
            }
            (_, 3, ..) => {
                let bytes = if into_field { 4 } else { 2 };
                let right = self.read(field, bytes);
                let value = if into_field { right.value } else { right.value as i16 as u32 };
                self.combine(
                    operation,
                    field,
                    Operand { value, unknown: sign_extended(right.unknown, bytes) },
                    8 + register,
                    4,
                );
            }
            // EXG.
            (0xC, 1 | 2, true, 0 | 1) => {
                let high = if size == 1 { field & 8 | register } else { register };
                self.state.registers.swap(high.into(), field.into());
            }
            // CMPM.
            (0xB, _, true, 1) => {
                let right = self.read(0x18 | field & 7, bytes);
                self.combine(operation, 0x3C, right, 0x18 | register, bytes);
            }
            // ADDX and its like. SUBX of a register from itself only spreads the X flag.
            (0x8 | 0x9 | 0xC | 0xD, _, true, kind @ (0 | 1)) => {
                let (source, target) =
                    if kind == 0 { (field, register) } else { (0x20 | field & 7, 0x20 | register) };
                let either = self.read(source, bytes).unknown.or(self.read(target, bytes).unknown);
                let either = if line == 9 && kind == 0 && source == target {
                    Unknown::default()
                } else {
                    either
                };
                self.put_arithmetic(
                    target,
                    bytes,
                    all_if_any(either.or(self.state.flags.with(self.state.flags.bits & EXTEND))),
                );
            }
            _ => {
                let (source, target) =
                    if into_field { (register, field) } else { (field, register) };
                let right = self.read(source, bytes);
                self.combine(operation, source, right, target, bytes);
            }
        }
    }

    fn shift(&mut self, field: u16, register: u16, size: u16) {
        let opcode = self.cycles.opcode;
        let (kind, target, bytes, count) = match (size, opcode & 0x20) {
            (3, _) => (register & 3, field, 2, Operand { value: 1, ..Operand::default() }),
            (_, 0) => (
                field >> 3 & 3,
                field & 7,
                1 << size,
                Operand {
                    value: u32::from(register.wrapping_sub(1) & 7) + 1,
                    ..Operand::default()
                },
            ),
            _ => (field >> 3 & 3, field & 7, 1 << size, self.read(register, 1)),
        };
        let (old, places, width, is_left) =
            (self.read(target, bytes).unknown, count.value & 63, 8 * bytes, opcode & 0x100 != 0);
        let (wide, turn) =
            (u64::from(old.bits), if is_left { places % width } else { width - places % width });
        let (bits, carried) = match (kind, is_left) {
            (0 | 1, true) => (wide << places, wide << places >> width),
            (0, false) => (
                (i64::from(sign_extended(old, bytes).bits as i32) >> places) as u64,
                wide << 1 >> places,
            ),
            (1, false) => (wide >> places, wide << 1 >> places),
            (2, _) => (all_if_any(old).bits.into(), (!old.is_none()).into()),
            _ => (wide << turn | wide >> (width - turn), (!old.is_none()).into()),
        };
        let result =
            old.with(bits as u32).or(all_if_any(count.unknown.with(count.unknown.bits & 63)));
        self.put(target, bytes, Operand { value: 0, unknown: result });
        self.set_flags(
            if kind == 3 { CARRY } else { EXTEND | CARRY },
            all_if_any(old.with(carried as u32 & 1)),
        );
    }

    fn miscellaneous(&mut self, field: u16, register: u16, size: u16) {
        let (opcode, bytes) = (self.cycles.opcode, 1 << size.min(2));
        match (opcode & 0x100 != 0, register, size) {
            // LEA, and CHK.
            (true, _, 3) => {
                self.state.registers[8 + usize::from(register)] = with_carries(self.address(field))
            }
            (true, ..) => _ = self.read(field, 2),
            // CLR, and MOVE from SR.
            (_, 1, _) | (_, 0, 3) => {
                let bytes = if size == 3 { 2 } else { bytes };
                self.read(field, bytes);
                self.put(field, bytes, Operand::default());
            }
            // MOVE to CCR or SR.
            (_, 2 | 3, 3) => self.state.flags = Unknown::default(),
            // NOT.
            (_, 3, _) => {
                let old = self.read(field, bytes);
                self.put(field, bytes, Operand { value: !old.value, ..old });
            }
            // NEGX, NEG and NBCD.
            (_, 0 | 2, _) | (_, 4, 0) => {
                let old = self.read(field, bytes).unknown;
                self.put_arithmetic(field, bytes, with_carries(old));
            }
            // SWAP and EXT.
            (_, 4, _) if field < 8 => {
                let (old, bytes) = (self.read(field, 4).unknown, if size == 2 { 2 } else { 4 });
                let unknown = if size == 1 {
                    old.with(old.bits.rotate_left(16))
                } else {
                    sign_extended(old, bytes / 2)
                };
                self.put(field, bytes, Operand { value: 0, unknown });
            }
            // PEA.
            (_, 4, 1) => {
                let address = self.address(field);
                self.write_memory(4, with_carries(address));
            }
            (_, 4 | 6, _) => {
                self.move_multiple(field, if size == 3 { 4 } else { 2 }, register == 6)
            }
            // TST and TAS.
            (_, 5, _) => {
                let bytes = if size == 3 { 1 } else { bytes };
                let operand = self.read(field, bytes);
                self.test(operand, bytes);
                // On this console, TAS's write to memory is lost.
                if size == 3 && field < 8 {
                    self.write(field, 1, operand.unknown.with(operand.unknown.bits & 0x7F));
                }
            }
            (_, _, 2 | 3) => self.use_address(field),
            _ => self.stack_frames(field & 7),
        }
    }

    fn move_multiple(&mut self, field: u16, bytes: u32, is_load: bool) {
        let list = self.extension_word();
        self.use_address(field);
        for number in (0..16).filter(|number| list >> number & 1 != 0) {
            if is_load {
                self.state.registers[number] =
                    sign_extended(self.read_memory(bytes).unknown, bytes);
            } else {
                self.write_memory(
                    bytes,
                    self.state.registers[if field >> 3 == 4 { 15 - number } else { number }],
                );
            }
        }
    }

    fn stack_frames(&mut self, register: u16) {
        let pointer = 8 + usize::from(register);
        match self.cycles.opcode {
            // LINK, UNLK and MOVE from USP.
            0x4E50..=0x4E57 => {
                let old = std::mem::take(&mut self.state.registers[pointer]);
                self.write_memory(4, old);
            }
            0x4E58..=0x4E5F => self.state.registers[pointer] = self.read_memory(4).unknown,
            0x4E68..=0x4E6F => self.state.registers[pointer] = Unknown::default(),
            // RTE and RTR.
            0x4E73 | 0x4E77 => self.state.flags = Unknown::default(),
            0x4E75 => {
                let target = self.read_memory(4).unknown;
                self.require_known(target.with(target.bits & 0xFF_FFFF), "a return");
            }
            _ => {}
        }
    }
}
