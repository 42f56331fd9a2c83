//! Every opcode's [`Instruction`] against the core.
//!
//! A model that sees only the `Instruction` works out, by Motorola's manual, the registers, the
//! bytes written, the next address and the exception. The core must then do just that. Of the
//! flags, the model predicts those that are an instruction's only result.

use super::Size::{Byte, Long, Word};
use super::*;
use crate::console::address::Address;
use crate::console::m68k::test_bench::{self, NoiseBus, START};
use crate::console::m68k::{Activity, M68k, Registers, Vector};
use fastrand::Rng;
use std::collections::BTreeMap;

const STATES_PER_OPCODE: usize = 8;
const STACK_POINTER: usize = 15;
const PUSH: Operand = Operand::Predecrement(Register::STACK_POINTER);
const POP: Operand = Operand::Postincrement(Register::STACK_POINTER);

#[derive(Clone, Copy)]
enum Place {
    Register(Register),
    Memory(u32),
    Constant(u32),
}

struct Model<'a> {
    bus: &'a NoiseBus,
    position: Address,
    registers: Registers,
    /// The bits of the status register that it makes no claim about.
    unpredicted_flags: u32,
    written: BTreeMap<Address, u8>,
    jumped_to: Option<u32>,
    exception: Option<Vector>,
}

impl ExtensionWords for Model<'_> {
    fn position(&self) -> Address {
        self.position
    }

    fn next_word(&mut self) -> u16 {
        let word = self.bus.code_word(self.position);
        self.position = self.position.offset(2);
        word
    }
}

fn apply_logic(operation: Logic, left: u32, right: u32) -> u32 {
    match operation {
        Logic::And => left & right,
        Logic::Or => left | right,
        Logic::ExclusiveOr => left ^ right,
    }
}

fn from_decimal(byte: u32) -> u32 {
    byte / 16 * 10 + byte % 16
}

fn to_decimal(number: u32) -> u32 {
    number / 10 % 10 * 16 + number % 10
}

/// A word at an odd address is the one at the even address below, on the test's bus.
fn byte_addresses(address: u32, size: Size) -> impl DoubleEndedIterator<Item = Address> {
    let start = Address::new(if size == Byte { address } else { address & !1 });
    (0..size.bytes()).map(move |offset| start.offset(offset))
}

impl Model<'_> {
    fn register(&mut self, register: Register) -> &mut u32 {
        &mut self.registers.general[register.number()]
    }

    fn has(&self, flag: u32) -> bool {
        u32::from(self.registers.status()) & flag != 0
    }

    fn predict(&mut self, flag: u32, is_set: bool) {
        let others = self.registers.status() & !flag as u16;
        self.registers.set_status(if is_set { others | flag as u16 } else { others });
        self.unpredicted_flags &= !flag;
    }

    fn load_status(&mut self, part: StatusPart, value: u32) {
        let kept = if part == StatusPart::Flags { 0xFF00 } else { 0 };
        self.registers.set_status(self.registers.status() & kept | value as u16 & !kept);
        self.unpredicted_flags = 0;
    }

    fn holds(&self, condition: Condition) -> bool {
        let signs_differ = self.has(flag::NEGATIVE) != self.has(flag::OVERFLOW);
        match condition {
            Condition::True => true,
            Condition::False => false,
            Condition::Higher => !self.has(flag::CARRY | flag::ZERO),
            Condition::LowerOrSame => self.has(flag::CARRY | flag::ZERO),
            Condition::CarryClear | Condition::NotEqual => !self.has(condition.flags()),
            Condition::OverflowClear | Condition::Plus => !self.has(condition.flags()),
            Condition::CarrySet | Condition::Equal => self.has(condition.flags()),
            Condition::OverflowSet | Condition::Minus => self.has(condition.flags()),
            Condition::GreaterOrEqual => !signs_differ,
            Condition::Less => signs_differ,
            Condition::Greater => !signs_differ && !self.has(flag::ZERO),
            Condition::LessOrEqual => signs_differ || self.has(flag::ZERO),
        }
    }

    fn address(&mut self, operand: Operand) -> u32 {
        let EffectiveAddress { base, offset, index } = self.effective_address(operand);
        let base = base.map_or(0, |base| *self.register(base));
        let index = index.map_or(0, |(index, size)| size.sign_extend(*self.register(index)));
        base.wrapping_add(offset).wrapping_add(index)
    }

    fn add_to(&mut self, register: Register, amount: u32) {
        *self.register(register) = self.register(register).wrapping_add(amount);
    }

    fn locate(&mut self, operand: Operand, size: Size) -> Place {
        match operand {
            Operand::DataRegister(register) | Operand::AddressRegister(register) => {
                assert_eq!(operand, Operand::direct(register));
                Place::Register(register)
            }
            Operand::Immediate => Place::Constant(self.immediate(size)),
            Operand::Quick(value) => Place::Constant(value as u32),
            Operand::Predecrement(base) => {
                self.add_to(base, base.stride(size).wrapping_neg());
                Place::Memory(*self.register(base))
            }
            Operand::Postincrement(base) => {
                let address = *self.register(base);
                self.add_to(base, base.stride(size));
                Place::Memory(address)
            }
            _ => Place::Memory(self.address(operand)),
        }
    }

    fn get(&mut self, place: Place, size: Size) -> u32 {
        match place {
            Place::Register(register) => *self.register(register) & size.mask(),
            Place::Constant(value) => value & size.mask(),
            Place::Memory(address) => byte_addresses(address, size)
                .fold(0, |value, at| value << 8 | u32::from(self.bus.data_byte(at))),
        }
    }

    fn set(&mut self, place: Place, size: Size, value: u32) {
        match place {
            Place::Register(register) if register.is_address_register() => {
                *self.register(register) = size.sign_extend(value);
            }
            Place::Register(register) => {
                let register = self.register(register);
                *register = *register & !size.mask() | value & size.mask();
            }
            Place::Memory(address) => {
                self.written.extend(byte_addresses(address, size).rev().zip(value.to_le_bytes()));
            }
            Place::Constant(_) => panic!("a constant is a destination"),
        }
    }

    fn read(&mut self, operand: Operand, size: Size) -> u32 {
        let place = self.locate(operand, size);
        self.get(place, size)
    }

    fn write(&mut self, operand: Operand, size: Size, value: u32) {
        let place = self.locate(operand, size);
        self.set(place, size, value);
    }

    fn call(&mut self, target: u32) {
        self.write(PUSH, Long, self.position.get());
        self.jumped_to = Some(target);
    }

    fn run(&mut self, instruction: Instruction) {
        use Instruction::*;
        match instruction {
            Move { size, source, destination } => {
                let value = self.read(source, size);
                self.write(destination, size, value);
            }
            MoveQuick { value, destination } => *self.register(destination) = value as u32,
            MoveMultiple { size, direction, memory } => self.move_multiple(size, direction, memory),
            MovePeripheral { size, direction, register, memory } => {
                let address = self.address(memory);
                for (byte, shift) in (0..).zip((0..size.bits()).step_by(8).rev()) {
                    let place = Place::Memory(address.wrapping_add(2 * byte));
                    let old = *self.register(register);
                    if direction == Direction::ToMemory {
                        self.set(place, Byte, old >> shift);
                    } else {
                        let byte = self.get(place, Byte);
                        *self.register(register) = old & !(0xFF << shift) | byte << shift;
                    }
                }
            }
            LoadAddress { source, destination } => {
                *self.register(destination) = self.address(source);
            }
            PushAddress { source } => {
                let address = self.address(source);
                self.write(PUSH, Long, address);
            }
            Exchange(first, second) => self.registers.general.swap(first.number(), second.number()),
            SwapHalves(register) => {
                *self.register(register) = self.register(register).rotate_left(16);
            }
            ExtendSign { size, register } => {
                let half = if size == Long { Word } else { Byte };
                let value = half.sign_extend(*self.register(register));
                self.set(Place::Register(register), size, value);
            }
            Binary { operation, size, source, destination, .. } => {
                let right = size.sign_extend(self.read(source, size));
                let is_address = matches!(destination, Operand::AddressRegister(_));
                let size = if is_address { Long } else { size };
                let place = self.locate(destination, size);
                let left = self.get(place, size);
                self.binary(operation, size, place, [left, right & size.mask()]);
            }
            Unary { operation, size, operand } => self.unary(operation, size, operand),
            Multiply { is_signed, source, destination } => {
                let factors = [self.read(source, Word), *self.register(destination) & 0xFFFF];
                let [left, right] =
                    factors.map(|word| if is_signed { Word.sign_extend(word) } else { word });
                *self.register(destination) = left.wrapping_mul(right);
            }
            Divide { is_signed, source, destination } => {
                self.divide(is_signed, source, destination)
            }
            Shift { kind, side, size, count, destination } => {
                let places = self.read(count, Byte) % 64;
                let place = self.locate(destination, size);
                let value = self.get(place, size);
                let shifted = self.shifted(kind, side, size, value, places);
                self.set(place, size, shifted);
            }
            Bit { operation, size, number, destination } => {
                let bit = 1 << (self.read(number, Byte) % size.bits());
                let place = self.locate(destination, size);
                let old = self.get(place, size);
                self.predict(flag::ZERO, old & bit == 0);
                match operation {
                    BitOperation::Test => {}
                    BitOperation::Change => self.set(place, size, old ^ bit),
                    BitOperation::Clear => self.set(place, size, old & !bit),
                    BitOperation::Set => self.set(place, size, old | bit),
                }
            }
            SetIf { condition, destination } => {
                self.write(destination, Byte, if self.holds(condition) { 0xFF } else { 0 });
            }
            Branch { condition, displacement } => {
                let target = self.branch_target(displacement).get();
                self.jumped_to = self.holds(condition).then_some(target);
            }
            BranchToSubroutine { displacement } => {
                let target = self.branch_target(displacement).get();
                self.call(target);
            }
            DecrementAndBranch { condition, counter } => {
                let target = self.branch_target(Displacement::Word).get();
                if !self.holds(condition) {
                    let count = self.get(Place::Register(counter), Word);
                    self.set(Place::Register(counter), Word, count.wrapping_sub(1));
                    self.jumped_to = (count != 0).then_some(target);
                }
            }
            Jump { target } => self.jumped_to = Some(self.address(target)),
            JumpToSubroutine { target } => {
                let target = self.address(target);
                self.call(target);
            }
            ReturnFromSubroutine => self.jumped_to = Some(self.read(POP, Long)),
            ReturnAndRestoreFlags => self.return_with_status(StatusPart::Flags),
            ReturnFromException => self.return_with_status(StatusPart::Whole),
            Link { frame_pointer } => {
                let old_frame = *self.register(frame_pointer);
                self.write(PUSH, Long, old_frame);
                *self.register(frame_pointer) = self.registers.stack_pointer();
                let displacement = self.signed_word();
                self.add_to(Register::STACK_POINTER, displacement);
            }
            Unlink { frame_pointer } => {
                self.registers.general[STACK_POINTER] = *self.register(frame_pointer);
                *self.register(frame_pointer) = self.read(POP, Long);
            }
            MoveFromStatus { destination } => {
                self.write(destination, Word, self.registers.status().into());
            }
            MoveToStatus { part, source } => {
                let value = self.read(source, Word);
                self.load_status(part, value);
            }
            LogicToStatus { operation, part } => {
                let constant = self.immediate(Word);
                let value = apply_logic(operation, self.registers.status().into(), constant);
                self.load_status(part, value);
            }
            MoveToUserStackPointer { source } => {
                let pointers = [*self.register(source), self.registers.stack_pointer()];
                self.registers.set_stack_pointers(pointers);
            }
            MoveFromUserStackPointer { destination } => {
                *self.register(destination) = self.registers.stack_pointers()[0];
            }
            CheckBounds { bound, register } => {
                let bound = self.read(bound, Word) as i16;
                let is_within = (0..=bound).contains(&(*self.register(register) as i16));
                self.exception = (!is_within).then_some(Vector::OUT_OF_BOUNDS);
            }
            Trap { number } => self.exception = Some(Vector::trap(number)),
            TrapOnOverflow => self.exception = self.has(flag::OVERFLOW).then_some(Vector::OVERFLOW),
            Stop => {
                let status = self.immediate(Word);
                self.load_status(StatusPart::Whole, status);
                self.registers.activity = Activity::Stopped;
            }
            ResetDevices | NoOperation => self.unpredicted_flags = 0,
            Illegal | Unassigned => self.exception = Some(Vector::ILLEGAL_INSTRUCTION),
        }
    }

    fn return_with_status(&mut self, part: StatusPart) {
        let status = self.read(POP, Word);
        self.jumped_to = Some(self.read(POP, Long));
        self.load_status(part, status);
    }

    fn move_multiple(&mut self, size: Size, direction: Direction, memory: Operand) {
        let list = self.register_list(memory);
        let mut address = self.address(memory);
        if let Operand::Predecrement(_) = memory {
            address = address.wrapping_sub(list.count_ones() * size.bytes());
        }
        let lowest = address;
        for register in (0..16).filter(|number| list >> number & 1 != 0).map(Register::numbered) {
            if direction == Direction::ToMemory {
                let value = *self.register(register);
                self.set(Place::Memory(address), size, value);
            } else {
                *self.register(register) = size.sign_extend(self.get(Place::Memory(address), size));
            }
            address = address.wrapping_add(size.bytes());
        }
        match memory {
            Operand::Predecrement(base) => *self.register(base) = lowest,
            Operand::Postincrement(base) => *self.register(base) = address,
            _ => {}
        }
    }

    fn binary(&mut self, operation: BinaryOperation, size: Size, place: Place, inputs: [u32; 2]) {
        let [left, right] = inputs;
        let extend = u32::from(self.has(flag::EXTEND));
        let result = match operation {
            BinaryOperation::Add => left.wrapping_add(right),
            BinaryOperation::Subtract => left.wrapping_sub(right),
            BinaryOperation::Logic(operation) => apply_logic(operation, left, right),
            BinaryOperation::AddExtended => left.wrapping_add(right).wrapping_add(extend),
            BinaryOperation::SubtractExtended => left.wrapping_sub(right).wrapping_sub(extend),
            BinaryOperation::AddDecimal => {
                to_decimal(from_decimal(left) + from_decimal(right) + extend)
            }
            BinaryOperation::SubtractDecimal => {
                to_decimal(200 + from_decimal(left) - from_decimal(right) - extend)
            }
            BinaryOperation::Compare => {
                let difference = size.sign_extend(left.wrapping_sub(right)) as i32;
                self.predict(flag::NEGATIVE, difference < 0);
                self.predict(flag::ZERO, left == right);
                self.predict(flag::CARRY, left < right);
                return;
            }
        };
        self.set(place, size, result);
    }

    fn unary(&mut self, operation: UnaryOperation, size: Size, operand: Operand) {
        let place = self.locate(operand, size);
        let old = self.get(place, size);
        let (operation, inputs) = match operation {
            UnaryOperation::Clear => (BinaryOperation::Logic(Logic::And), [old, 0]),
            UnaryOperation::Not => (BinaryOperation::Logic(Logic::ExclusiveOr), [old, u32::MAX]),
            UnaryOperation::Negate => (BinaryOperation::Subtract, [0, old]),
            UnaryOperation::NegateExtended => (BinaryOperation::SubtractExtended, [0, old]),
            UnaryOperation::NegateDecimal => (BinaryOperation::SubtractDecimal, [0, old]),
            UnaryOperation::Test => (BinaryOperation::Compare, [old, 0]),
            UnaryOperation::TestAndSet => (BinaryOperation::Logic(Logic::Or), [old, 0x80]),
        };
        self.binary(operation, size, place, inputs);
    }

    fn divide(&mut self, is_signed: bool, source: Operand, destination: Register) {
        let widen = |value: u32, size: Size| match is_signed {
            true => i64::from(size.sign_extend(value) as i32),
            false => i64::from(value & size.mask()),
        };
        let divisor = widen(self.read(source, Word), Word);
        let dividend = widen(*self.register(destination), Long);
        match dividend.checked_div(divisor) {
            None => self.exception = Some(Vector::DIVISION_BY_ZERO),
            Some(quotient) if widen(quotient as u32, Word) != quotient => {
                self.predict(flag::OVERFLOW, true);
            }
            Some(quotient) => {
                let remainder = (dividend % divisor) as u32;
                *self.register(destination) = remainder << 16 | quotient as u32 & 0xFFFF;
            }
        }
    }

    /// One place at a time.
    fn shifted(&self, kind: ShiftKind, side: Side, size: Size, mut value: u32, places: u32) -> u32 {
        let mut extend = u32::from(self.has(flag::EXTEND));
        for _ in 0..places {
            let sign = value >> size.top_bit() & 1;
            let leaving = if side == Side::Left { sign } else { value & 1 };
            let entering = match kind {
                ShiftKind::Arithmetic if side == Side::Right => sign,
                ShiftKind::Arithmetic | ShiftKind::Logical => 0,
                ShiftKind::RotateWithExtend => std::mem::replace(&mut extend, leaving),
                ShiftKind::Rotate => leaving,
            };
            value = match side {
                Side::Left => (value << 1 | entering) & size.mask(),
                Side::Right => value >> 1 | entering << size.top_bit(),
            };
        }
        value
    }
}

fn random_state(opcode: u16, instruction: Instruction, random: &mut Rng) -> M68k<NoiseBus> {
    use BinaryOperation::{AddDecimal, SubtractDecimal};
    let mut cpu = test_bench::about_to_run(opcode, random);
    // The manual does not say what comes of digits above 9.
    if let Instruction::Binary { operation: AddDecimal | SubtractDecimal, .. }
    | Instruction::Unary { operation: UnaryOperation::NegateDecimal, .. } = instruction
    {
        cpu.bus.is_decimal = true;
        for register in &mut cpu.registers.general[..8] {
            *register = test_bench::decimal_digits(*register as u8).into();
        }
    }
    cpu
}

/// What the core does with the opcode that `instruction` does not say, if anything.
fn disagreement(opcode: u16, instruction: Instruction, random: &mut Rng) -> Option<String> {
    let before = random_state(opcode, instruction, random);
    let M68k { registers, bus } = test_bench::after_running(&before);
    let mut model = Model {
        bus: &before.bus,
        position: START.offset(2),
        registers: before.registers.clone(),
        unpredicted_flags: flag::ALL,
        written: BTreeMap::new(),
        jumped_to: None,
        exception: None,
    };
    model.run(instruction);

    let exception = bus.exception().map(|vector| match vector {
        Vector::LINE_A | Vector::LINE_F => Vector::ILLEGAL_INSTRUCTION,
        other => other,
    });
    let end = START.offset(instruction.length());
    let flag_differences = u32::from(registers.status() ^ model.registers.status());
    let what = if exception != model.exception {
        "exception"
    } else if model.position != end {
        "extension words"
    } else if exception.is_some() {
        return None;
    } else if Address::new(registers.pc()) != model.jumped_to.map_or(end, Address::new) {
        "next address"
    } else if registers.general != model.registers.general
        || registers.stack_pointers() != model.registers.stack_pointers()
    {
        "registers"
    } else if flag_differences & !model.unpredicted_flags != 0
        || registers.activity() != model.registers.activity()
    {
        "status"
    } else if bus.bytes_written().collect::<BTreeMap<_, _>>() != model.written {
        "writes"
    } else {
        return None;
    };
    Some(format!("{opcode:04X} as {instruction:?}: the {what}"))
}

fn first_disagreement(opcode: u16, instruction: Instruction, random: &mut Rng) -> Option<String> {
    (0..STATES_PER_OPCODE).find_map(|_| disagreement(opcode, instruction, random))
}

#[test]
fn the_core_does_what_each_opcodes_instruction_says() {
    let mut random = Rng::with_seed(68_000);
    let disagreements: Vec<_> = (0..=u16::MAX)
        .filter_map(|opcode| first_disagreement(opcode, *Instruction::of(opcode), &mut random))
        .collect();
    let some: Vec<_> = disagreements.iter().step_by(disagreements.len() / 20 + 1).collect();
    assert!(disagreements.is_empty(), "{} disagree, such as {some:#?}", disagreements.len());
}

#[test]
fn a_wrong_instruction_is_noticed() {
    let mut random = Rng::with_seed(68_000);
    // ADD.W D1,D2, and then the same with one thing changed.
    let opcode = 0xD441;
    let mistakes = [
        ("operation", 0x9441),
        ("size", 0xD481),
        ("source", 0xD443),
        ("mode", 0xD451),
        ("destination", 0xD641),
        ("legality", 0xF441),
    ];
    for (name, mistake) in mistakes {
        let found = first_disagreement(opcode, *Instruction::of(mistake), &mut random);
        assert!(found.is_some(), "{name}");
    }
}

#[test]
fn no_instruction_is_longer_than_the_longest() {
    let longest = (0..=u16::MAX).map(|opcode| Instruction::decode(opcode).length()).max();
    assert_eq!(longest, Some(Instruction::LONGEST));
}
