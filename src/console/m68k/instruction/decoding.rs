//! From an opcode to its [`Instruction`], by the map in Motorola's programmer's reference manual.
//!
//! ```text
//!  15  14  13  12  11  10   9   8   7   6   5   4   3   2   1   0
//! |     line      |high field | d |  size |   mode    | low field |
//! ```
//!
//! Most opcodes have these fields. Mode and low field together name an operand, and `d` tells
//! whether that is the destination. Combinations that would be useless encode other instructions.

use super::Operand::*;
use super::Size::{Byte, Long, Word};
use super::{
    BinaryOperation, BitOperation, Condition, Direction, Displacement, Form, Instruction, Logic,
    Operand, Register, ShiftKind, Side, Size, StatusPart, UnaryOperation,
};

impl Instruction {
    /// [`Self::of`] is quicker, except for going through all opcodes once.
    pub fn decode(opcode: u16) -> Self {
        let fields = Fields(opcode);
        let instruction = match opcode >> 12 {
            0x0 => immediates_and_bits(fields),
            0x1 => movement(fields, Byte),
            0x2 => movement(fields, Long),
            0x3 => movement(fields, Word),
            0x4 => miscellaneous(fields),
            0x5 => quick_and_conditional(fields),
            0x6 => Some(branch(fields)),
            0x7 if !fields.direction_bit() => {
                Some(Self::MoveQuick { value: opcode as i8, destination: fields.high_data() })
            }
            0x8 => or_and_division(fields),
            0x9 => sum(fields, BinaryOperation::Subtract, BinaryOperation::SubtractExtended),
            0xB => comparison_and_exclusive_or(fields),
            0xC => and_and_multiplication(fields),
            0xD => sum(fields, BinaryOperation::Add, BinaryOperation::AddExtended),
            0xE => shift(fields),
            _ => None,
        };
        instruction.unwrap_or(Self::Unassigned)
    }
}

#[derive(Clone, Copy)]
struct Fields(u16);

impl Fields {
    fn has_bit(self, number: u32) -> bool {
        self.0 >> number & 1 != 0
    }

    fn high(self) -> u16 {
        self.0 >> 9 & 7
    }

    fn direction_bit(self) -> bool {
        self.has_bit(8)
    }

    fn size_field(self) -> usize {
        usize::from(self.0 >> 6 & 3)
    }

    /// The field's fourth value selects another instruction.
    fn size(self) -> Option<Size> {
        [Some(Byte), Some(Word), Some(Long), None][self.size_field()]
    }

    fn word_or_long(self, bit: u32) -> Size {
        if self.has_bit(bit) { Long } else { Word }
    }

    fn high_data(self) -> Register {
        Register::numbered(self.high())
    }

    fn high_address(self) -> Register {
        Register::numbered(8 + self.high())
    }

    fn low_data(self) -> Register {
        Register::numbered(self.0 & 7)
    }

    fn low_address(self) -> Register {
        Register::numbered(8 + (self.0 & 7))
    }

    /// The high field as a constant from 1 to 8.
    fn quick(self) -> Operand {
        Quick(if self.high() == 0 { 8 } else { self.high() as i8 })
    }

    fn condition(self) -> Condition {
        Condition::IN_ORDER[usize::from(self.0 >> 8 & 15)]
    }

    fn operand(self) -> Option<Operand> {
        Some(match (self.0 >> 3 & 7, self.0 & 7) {
            (0, _) => DataRegister(self.low_data()),
            (1, _) => AddressRegister(self.low_address()),
            (2, _) => Indirect(self.low_address()),
            (3, _) => Postincrement(self.low_address()),
            (4, _) => Predecrement(self.low_address()),
            (5, _) => Displaced(self.low_address()),
            (6, _) => Indexed(self.low_address()),
            (_, 0) => AbsoluteWord,
            (_, 1) => AbsoluteLong,
            (_, 2) => PcDisplaced,
            (_, 3) => PcIndexed,
            (_, 4) => Immediate,
            _ => return None,
        })
    }

    // The methods below give the operand only if it is in one of the manual's classes of modes.

    /// No instruction reads or writes a byte of an address register.
    fn any(self, size: Size) -> Option<Operand> {
        if size == Byte { self.data() } else { self.operand() }
    }

    fn data(self) -> Option<Operand> {
        self.operand().filter(|operand| !matches!(operand, AddressRegister(_)))
    }

    fn alterable(self, size: Size) -> Option<Operand> {
        self.any(size).filter(|operand| !matches!(operand, PcDisplaced | PcIndexed | Immediate))
    }

    fn data_alterable(self) -> Option<Operand> {
        self.alterable(Byte)
    }

    fn memory_alterable(self) -> Option<Operand> {
        self.data_alterable().filter(|operand| !matches!(operand, DataRegister(_)))
    }

    /// The modes that name an address without needing a size.
    fn control(self) -> Option<Operand> {
        self.data().filter(|operand| {
            !matches!(operand, DataRegister(_) | Postincrement(_) | Predecrement(_) | Immediate)
        })
    }
}

fn immediates_and_bits(fields: Fields) -> Option<Instruction> {
    if fields.direction_bit() {
        return match fields.operand()? {
            AddressRegister(base) => Some(move_peripheral(fields, base)),
            _ => single_bit(fields, DataRegister(fields.high_data())),
        };
    }
    let operation = match fields.high() {
        0 => BinaryOperation::Logic(Logic::Or),
        1 => BinaryOperation::Logic(Logic::And),
        2 => BinaryOperation::Subtract,
        3 => BinaryOperation::Add,
        4 if fields.operand()? != Immediate => return single_bit(fields, Immediate),
        5 => BinaryOperation::Logic(Logic::ExclusiveOr),
        6 => BinaryOperation::Compare,
        _ => return None,
    };
    Some(match (operation, fields.size()?, fields.operand()?) {
        (BinaryOperation::Logic(operation), Byte, Immediate) => {
            Instruction::LogicToStatus { operation, part: StatusPart::Flags }
        }
        (BinaryOperation::Logic(operation), Word, Immediate) => {
            Instruction::LogicToStatus { operation, part: StatusPart::Whole }
        }
        (_, size, _) => Instruction::Binary {
            operation,
            form: Form::Immediate,
            size,
            source: Immediate,
            destination: fields.data_alterable()?,
        },
    })
}

fn move_peripheral(fields: Fields, base: Register) -> Instruction {
    Instruction::MovePeripheral {
        size: fields.word_or_long(6),
        direction: if fields.has_bit(7) { Direction::ToMemory } else { Direction::ToRegisters },
        register: fields.high_data(),
        memory: Displaced(base),
    }
}

fn single_bit(fields: Fields, number: Operand) -> Option<Instruction> {
    use BitOperation::{Change, Clear, Set, Test};
    let operation = [Test, Change, Clear, Set][fields.size_field()];
    let destination = if operation == Test { fields.data()? } else { fields.data_alterable()? };
    let size = if matches!(destination, DataRegister(_)) { Long } else { Byte };
    Some(Instruction::Bit { operation, size, number, destination })
}

fn movement(fields: Fields, size: Size) -> Option<Instruction> {
    // The destination's mode is in bits 6 to 8, and its register in the high field.
    let destination_mode = fields.0 >> 6 & 7;
    let destination = Fields(destination_mode << 3 | fields.high()).alterable(size)?;
    Some(Instruction::Move { size, source: fields.any(size)?, destination })
}

fn miscellaneous(fields: Fields) -> Option<Instruction> {
    use Instruction::*;
    let unary =
        |operation, size| Some(Unary { operation, size, operand: fields.data_alterable()? });
    if fields.direction_bit() {
        return Some(match fields.size() {
            Some(Long) => CheckBounds { bound: fields.data()?, register: fields.high_data() },
            None => LoadAddress { source: fields.control()?, destination: fields.high_address() },
            Some(_) => return None,
        });
    }
    let is_on_data_register = matches!(fields.operand(), Some(DataRegister(_)));
    Some(match (fields.high(), fields.size()) {
        (0, Some(size)) => unary(UnaryOperation::NegateExtended, size)?,
        (0, None) => MoveFromStatus { destination: fields.data_alterable()? },
        (1, Some(size)) => unary(UnaryOperation::Clear, size)?,
        (2, Some(size)) => unary(UnaryOperation::Negate, size)?,
        (2, None) => MoveToStatus { part: StatusPart::Flags, source: fields.data()? },
        (3, Some(size)) => unary(UnaryOperation::Not, size)?,
        (3, None) => MoveToStatus { part: StatusPart::Whole, source: fields.data()? },
        (4, Some(Byte)) => unary(UnaryOperation::NegateDecimal, Byte)?,
        (4, Some(Word)) if is_on_data_register => SwapHalves(fields.low_data()),
        (4, Some(Word)) => PushAddress { source: fields.control()? },
        (4, _) if is_on_data_register => {
            ExtendSign { size: fields.word_or_long(6), register: fields.low_data() }
        }
        (4, _) => move_multiple(fields, Direction::ToMemory)?,
        (5, Some(size)) => unary(UnaryOperation::Test, size)?,
        (5, None) if fields.operand()? == Immediate => Illegal,
        (5, None) => unary(UnaryOperation::TestAndSet, Byte)?,
        (6, Some(Long) | None) => move_multiple(fields, Direction::ToRegisters)?,
        (7, Some(Word)) => without_effective_address(fields)?,
        (7, Some(Long)) => JumpToSubroutine { target: fields.control()? },
        (7, None) => Jump { target: fields.control()? },
        _ => return None,
    })
}

fn move_multiple(fields: Fields, direction: Direction) -> Option<Instruction> {
    let memory = match (direction, fields.operand()?) {
        (Direction::ToMemory, memory @ Predecrement(_)) => memory,
        (Direction::ToMemory, _) => fields.control().and(fields.data_alterable())?,
        (Direction::ToRegisters, memory @ Postincrement(_)) => memory,
        (Direction::ToRegisters, _) => fields.control()?,
    };
    Some(Instruction::MoveMultiple { size: fields.word_or_long(6), direction, memory })
}

fn without_effective_address(fields: Fields) -> Option<Instruction> {
    use Instruction::*;
    Some(match fields.0 {
        0x4E40..=0x4E4F => Trap { number: fields.0 as u8 & 15 },
        0x4E50..=0x4E57 => Link { frame_pointer: fields.low_address() },
        0x4E58..=0x4E5F => Unlink { frame_pointer: fields.low_address() },
        0x4E60..=0x4E67 => MoveToUserStackPointer { source: fields.low_address() },
        0x4E68..=0x4E6F => MoveFromUserStackPointer { destination: fields.low_address() },
        0x4E70 => ResetDevices,
        0x4E71 => NoOperation,
        0x4E72 => Stop,
        0x4E73 => ReturnFromException,
        0x4E75 => ReturnFromSubroutine,
        0x4E76 => TrapOnOverflow,
        0x4E77 => ReturnAndRestoreFlags,
        _ => return None,
    })
}

fn quick_and_conditional(fields: Fields) -> Option<Instruction> {
    let condition = fields.condition();
    Some(match (fields.size(), fields.operand()?) {
        (Some(size), _) => Instruction::Binary {
            operation: match fields.direction_bit() {
                true => BinaryOperation::Subtract,
                false => BinaryOperation::Add,
            },
            form: Form::Quick,
            size,
            source: fields.quick(),
            destination: fields.alterable(size)?,
        },
        (None, AddressRegister(_)) => {
            Instruction::DecrementAndBranch { condition, counter: fields.low_data() }
        }
        (None, _) => Instruction::SetIf { condition, destination: fields.data_alterable()? },
    })
}

fn branch(fields: Fields) -> Instruction {
    let displacement = match fields.0 as i8 {
        0 => Displacement::Word,
        distance => Displacement::Short(distance),
    };
    match fields.condition() {
        Condition::False => Instruction::BranchToSubroutine { displacement },
        condition => Instruction::Branch { condition, displacement },
    }
}

fn or_and_division(fields: Fields) -> Option<Instruction> {
    match (fields.size(), fields.direction_bit(), fields.operand()?) {
        (None, is_signed, _) => Some(Instruction::Divide {
            is_signed,
            source: fields.data()?,
            destination: fields.high_data(),
        }),
        (Some(Byte), true, DataRegister(_) | AddressRegister(_)) => {
            with_extend(fields, BinaryOperation::SubtractDecimal)
        }
        (_, _, AddressRegister(_)) => None,
        _ => with_data_register(fields, BinaryOperation::Logic(Logic::Or)),
    }
}

fn and_and_multiplication(fields: Fields) -> Option<Instruction> {
    use Instruction::Exchange;
    match (fields.size(), fields.direction_bit(), fields.operand()?) {
        (None, is_signed, _) => Some(Instruction::Multiply {
            is_signed,
            source: fields.data()?,
            destination: fields.high_data(),
        }),
        (Some(Byte), true, DataRegister(_) | AddressRegister(_)) => {
            with_extend(fields, BinaryOperation::AddDecimal)
        }
        (Some(Word), true, DataRegister(second)) => Some(Exchange(fields.high_data(), second)),
        (Some(Word), true, AddressRegister(second)) => {
            Some(Exchange(fields.high_address(), second))
        }
        (Some(Long), true, AddressRegister(second)) => Some(Exchange(fields.high_data(), second)),
        (_, _, AddressRegister(_)) => None,
        _ => with_data_register(fields, BinaryOperation::Logic(Logic::And)),
    }
}

fn sum(fields: Fields, plain: BinaryOperation, extended: BinaryOperation) -> Option<Instruction> {
    match (fields.size(), fields.direction_bit(), fields.operand()?) {
        (None, ..) => into_address_register(fields, plain),
        (_, true, DataRegister(_) | AddressRegister(_)) => with_extend(fields, extended),
        _ => with_data_register(fields, plain),
    }
}

fn comparison_and_exclusive_or(fields: Fields) -> Option<Instruction> {
    match (fields.size(), fields.direction_bit(), fields.operand()?) {
        (None, ..) => into_address_register(fields, BinaryOperation::Compare),
        (_, false, _) => with_data_register(fields, BinaryOperation::Compare),
        (Some(size), true, AddressRegister(source)) => Some(Instruction::Binary {
            operation: BinaryOperation::Compare,
            form: Form::Memory,
            size,
            source: Postincrement(source),
            destination: Postincrement(fields.high_address()),
        }),
        (Some(size), true, _) => Some(Instruction::Binary {
            operation: BinaryOperation::Logic(Logic::ExclusiveOr),
            form: Form::General,
            size,
            source: DataRegister(fields.high_data()),
            destination: fields.data_alterable()?,
        }),
    }
}

/// From any operand to a data register, or from that register to memory.
fn with_data_register(fields: Fields, operation: BinaryOperation) -> Option<Instruction> {
    let size = fields.size()?;
    let register = DataRegister(fields.high_data());
    let (source, destination) = match fields.direction_bit() {
        true => (register, fields.memory_alterable()?),
        false => (fields.any(size)?, register),
    };
    Some(Instruction::Binary { operation, form: Form::General, size, source, destination })
}

fn into_address_register(fields: Fields, operation: BinaryOperation) -> Option<Instruction> {
    Some(Instruction::Binary {
        operation,
        form: Form::Address,
        size: fields.word_or_long(8),
        source: fields.operand()?,
        destination: AddressRegister(fields.high_address()),
    })
}

/// Between data registers, or from `-(An)` to `-(An)` where the mode says `An`.
fn with_extend(fields: Fields, operation: BinaryOperation) -> Option<Instruction> {
    let (source, destination) = match fields.operand()? {
        AddressRegister(source) => (Predecrement(source), Predecrement(fields.high_address())),
        source => (source, DataRegister(fields.high_data())),
    };
    let size = fields.size()?;
    Some(Instruction::Binary { operation, form: Form::General, size, source, destination })
}

fn shift(fields: Fields) -> Option<Instruction> {
    use ShiftKind::{Arithmetic, Logical, Rotate, RotateWithExtend};
    const KINDS: [ShiftKind; 4] = [Arithmetic, Logical, RotateWithExtend, Rotate];
    let side = if fields.direction_bit() { Side::Left } else { Side::Right };
    Some(match fields.size() {
        // A register's shift spends the mode field on its kind, and on where its count is.
        Some(size) => Instruction::Shift {
            kind: KINDS[usize::from(fields.0 >> 3 & 3)],
            side,
            size,
            count: if fields.has_bit(5) {
                DataRegister(fields.high_data())
            } else {
                fields.quick()
            },
            destination: DataRegister(fields.low_data()),
        },
        None => Instruction::Shift {
            kind: *KINDS.get(usize::from(fields.high()))?,
            side,
            size: Word,
            count: Quick(1),
            destination: fields.memory_alterable()?,
        },
    })
}
