//! From an opcode to its specialised handler.

use super::addressing::mode::{self, *};
use super::alu::operation::*;
use super::alu::shift::*;
use super::handlers::{bit_operation, unary};
use super::size::{BYTE, LONG, WORD};
use super::{M68k, M68kBus, Outcome};

type Handler<B> = fn(&mut M68k<B>, u16) -> Outcome;

/// A handler for each of the 65,536 opcodes.
pub struct Decoder<B>(Box<[Handler<B>; 0x1_0000]>);

impl<B: M68kBus> Default for Decoder<B> {
    fn default() -> Self {
        let handlers: Box<[Handler<B>]> =
            (0..=u16::MAX).map(|opcode| decode(opcode).unwrap_or(M68k::illegal)).collect();
        Self(handlers.try_into().unwrap_or_else(|_| unreachable!("there is one for each u16")))
    }
}

impl<B> Decoder<B> {
    #[inline(always)]
    pub(super) fn handler(&self, opcode: u16) -> Handler<B> {
        self.0[usize::from(opcode)]
    }
}

/// `choose!(NAME = value, among => body)` gives `body` with `value` as the constant `NAME`, or
/// `None` if the value is not among the choices: a list, or one of the manual's classes of modes.
macro_rules! choose {
    ($name:ident = $value:expr, [$($choice:expr),*] => $body:expr) => {
        match $value {
            $(value if value == $choice => {
                const $name: u8 = $choice;
                $body
            })*
            _ => None,
        }
    };
    ($name:ident = $value:expr, sizes => $body:expr) => {
        choose!($name = $value, [BYTE, WORD, LONG] => $body)
    };
    ($name:ident = $value:expr, conditions => $body:expr) => {
        choose!($name = $value, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] => $body)
    };
    ($name:ident = $value:expr, control $(+ $more:ident)* => $body:expr) => {
        choose!($name = $value, control_alterable + PC_DISPLACED + PC_INDEXED $(+ $more)* => $body)
    };
    ($name:ident = $value:expr, data $(+ $more:ident)* => $body:expr) => {
        choose!($name = $value,
            memory_alterable + DATA + PC_DISPLACED + PC_INDEXED + IMMEDIATE $(+ $more)* => $body)
    };
    ($name:ident = $value:expr, memory_alterable $(+ $more:ident)* => $body:expr) => {
        choose!($name = $value,
            control_alterable + POSTINCREMENT + PREDECREMENT $(+ $more)* => $body)
    };
    ($name:ident = $value:expr, control_alterable $(+ $more:ident)* => $body:expr) => {
        choose!($name = $value,
            [INDIRECT, DISPLACED, INDEXED, ABSOLUTE_WORD, ABSOLUTE_LONG $(, $more)*] => $body)
    };
}

/// The fields that most opcodes share.
#[derive(Clone, Copy)]
struct Fields {
    opcode: u16,
    /// Bits 0 to 5.
    mode: u8,
    /// Bits 6 and 7: one of the three sizes, or [`OTHER`] where they select another instruction.
    size: u8,
    /// Bit 8, which most often makes the effective address the destination.
    direction: bool,
    /// Bits 9 to 11.
    selector: u8,
}

const OTHER: u8 = 8;

fn decode<B: M68kBus>(opcode: u16) -> Option<Handler<B>> {
    let fields = Fields {
        opcode,
        mode: mode::from_fields(opcode >> 3, opcode),
        size: 1 << (opcode >> 6 & 3),
        direction: opcode & 0x100 != 0,
        selector: (opcode >> 9) as u8 & 7,
    };
    match opcode >> 12 {
        0x0 => immediates_and_bits(fields),
        0x1 => moves::<B, BYTE>(fields),
        0x2 => moves::<B, LONG>(fields),
        0x3 => moves::<B, WORD>(fields),
        0x4 => miscellaneous(fields),
        0x5 => quick_and_conditional(fields),
        0x6 => branches(opcode),
        0x7 if !fields.direction => Some(M68k::move_quick),
        0x8 | 0xC => logic_and_products(fields),
        0x9 | 0xB | 0xD => sums_and_comparisons(fields),
        0xE => shifts(fields),
        _ => None,
    }
}

/// No instruction reads or writes a byte of an address register.
fn mode_for_size(mode: u8, size: u8) -> Option<u8> {
    (mode != ADDRESS || size != BYTE).then_some(mode)
}

fn immediates_and_bits<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    let Fields { opcode, mode, size, direction, selector } = fields;
    let kind = (opcode >> 6) as u8 & 3;
    if direction && mode == ADDRESS {
        return choose!(SIZE = WORD << (kind & 1), [WORD, LONG] => Some(match kind >> 1 {
            0 => M68k::move_peripheral::<SIZE, false>,
            _ => M68k::move_peripheral::<SIZE, true>,
        }));
    }
    if direction {
        return single_bits::<B, DATA>(kind, mode);
    }
    let operation = match selector {
        0 => OR,
        1 => AND,
        2 => SUBTRACT,
        3 => ADD,
        4 if mode != IMMEDIATE => return single_bits::<B, IMMEDIATE>(kind, mode),
        5 => EXCLUSIVE_OR,
        6 => COMPARE,
        _ => return None,
    };
    if mode == IMMEDIATE {
        return choose!(OPERATION = operation, [OR, AND, EXCLUSIVE_OR] => match size {
            BYTE => Some(M68k::combine_into_status::<false, OPERATION>),
            WORD => Some(M68k::combine_into_status::<true, OPERATION>),
            _ => None,
        });
    }
    choose!(OPERATION = operation, [OR, AND, SUBTRACT, ADD, EXCLUSIVE_OR, COMPARE] =>
        into_operand::<B, OPERATION, IMMEDIATE>(fields))
}

fn single_bits<B: M68kBus, const NUMBER: u8>(kind: u8, mode: u8) -> Option<Handler<B>> {
    use bit_operation::{CHANGE, CLEAR, SET, TEST};
    match (kind, mode) {
        (_, DATA) => choose!(KIND = kind, [TEST, CHANGE, CLEAR, SET] =>
            Some(M68k::single_bit::<KIND, LONG, NUMBER, DATA>)),
        (TEST, _) => {
            choose!(MODE = mode, memory_alterable + PC_DISPLACED + PC_INDEXED + IMMEDIATE =>
            Some(M68k::single_bit::<TEST, BYTE, NUMBER, MODE>))
        }
        _ => choose!(KIND = kind, [CHANGE, CLEAR, SET] => choose!(MODE = mode, memory_alterable =>
            Some(M68k::single_bit::<KIND, BYTE, NUMBER, MODE>))),
    }
}

fn into_operand<B: M68kBus, const OPERATION: u8, const SOURCE: u8>(
    Fields { mode, size, .. }: Fields,
) -> Option<Handler<B>> {
    choose!(SIZE = size, sizes => choose!(MODE = mode, memory_alterable + DATA =>
        Some(M68k::combine_into_operand::<OPERATION, SIZE, SOURCE, MODE>)))
}

fn into_register<B: M68kBus, const OPERATION: u8>(
    Fields { mode, size, .. }: Fields,
) -> Option<Handler<B>> {
    choose!(SIZE = size, sizes => choose!(MODE = mode_for_size(mode, size)?, data + ADDRESS =>
        Some(M68k::combine_into_register::<OPERATION, SIZE, MODE>)))
}

fn moves<B: M68kBus, const SIZE: u8>(Fields { opcode, mode, .. }: Fields) -> Option<Handler<B>> {
    let target = mode_for_size(mode::from_fields(opcode >> 6, opcode >> 9), SIZE)?;
    choose!(SOURCE = mode_for_size(mode, SIZE)?, data + ADDRESS =>
        choose!(TARGET = target, memory_alterable + DATA + ADDRESS =>
            Some(M68k::move_operand::<SIZE, SOURCE, TARGET>)))
}

fn miscellaneous<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    use unary::{CLEAR, NEGATE, NEGATE_DECIMAL, NEGATE_EXTENDED, NOT};
    let Fields { opcode, mode, size, direction, selector } = fields;
    match (direction, selector, size) {
        (true, _, LONG) => choose!(MODE = mode, data => Some(M68k::check_bounds::<MODE>)),
        (true, _, OTHER) => choose!(MODE = mode, control => Some(M68k::load_address::<MODE>)),
        (true, ..) => None,
        (_, 0, OTHER) => {
            choose!(MODE = mode, memory_alterable + DATA => Some(M68k::move_from_status::<MODE>))
        }
        (_, 2, OTHER) => choose!(MODE = mode, data => Some(M68k::move_to_status::<false, MODE>)),
        (_, 3, OTHER) => choose!(MODE = mode, data => Some(M68k::move_to_status::<true, MODE>)),
        (_, 0..=3, _) => choose!(KIND = selector, [NEGATE_EXTENDED, CLEAR, NEGATE, NOT] =>
            choose!(SIZE = size, sizes => choose!(MODE = mode, memory_alterable + DATA =>
                Some(M68k::change_operand::<KIND, SIZE, MODE>)))),
        (_, 4, BYTE) => choose!(MODE = mode, memory_alterable + DATA =>
            Some(M68k::change_operand::<NEGATE_DECIMAL, BYTE, MODE>)),
        (_, 4, WORD) if mode == DATA => Some(M68k::swap_halves),
        (_, 4, WORD) => choose!(MODE = mode, control => Some(M68k::push_address::<MODE>)),
        (_, 4, _) => choose!(SIZE = size / 2, [WORD, LONG] => match mode {
            DATA => Some(M68k::extend_sign::<SIZE>),
            _ => choose!(MODE = mode, control_alterable + PREDECREMENT =>
                Some(M68k::store_multiple::<SIZE, MODE>)),
        }),
        (_, 5, OTHER) => {
            choose!(MODE = mode, memory_alterable + DATA => Some(M68k::test_and_set::<MODE>))
        }
        (_, 5, _) => choose!(SIZE = size, sizes =>
            choose!(MODE = mode, memory_alterable + DATA => Some(M68k::test::<SIZE, MODE>))),
        (_, 6, _) => choose!(SIZE = size / 2, [WORD, LONG] =>
            choose!(MODE = mode, control + POSTINCREMENT => Some(M68k::load_multiple::<SIZE, MODE>))),
        (_, _, LONG) => choose!(MODE = mode, control => Some(M68k::jump_to_subroutine::<MODE>)),
        (_, _, OTHER) => choose!(MODE = mode, control => Some(M68k::jump_to::<MODE>)),
        _ => without_effective_address(opcode),
    }
}

fn without_effective_address<B: M68kBus>(opcode: u16) -> Option<Handler<B>> {
    Some(match opcode {
        0x4E40..=0x4E4F => M68k::trap,
        0x4E50..=0x4E57 => M68k::link,
        0x4E58..=0x4E5F => M68k::unlink,
        0x4E60..=0x4E6F => M68k::move_user_stack_pointer,
        0x4E70 => M68k::reset_devices,
        0x4E71 => M68k::no_operation,
        0x4E72 => M68k::stop,
        0x4E73 => M68k::return_from_exception,
        0x4E75 => M68k::return_from_subroutine,
        0x4E76 => M68k::trap_on_overflow,
        0x4E77 => M68k::return_and_restore,
        _ => return None,
    })
}

fn quick_and_conditional<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    let Fields { opcode, mode, size, direction, .. } = fields;
    match (size, mode_for_size(mode, size)?) {
        (OTHER, ADDRESS) => choose!(CONDITION = (opcode >> 8) as u8 & 15, conditions =>
            Some(M68k::decrement_and_branch::<CONDITION>)),
        (OTHER, _) => choose!(MODE = mode, memory_alterable + DATA => Some(M68k::set_if::<MODE>)),
        _ => {
            choose!(OPERATION = if direction { SUBTRACT } else { ADD }, [ADD, SUBTRACT] => match mode {
                ADDRESS => Some(M68k::combine_into_address::<OPERATION, LONG, QUICK>),
                _ => into_operand::<B, OPERATION, QUICK>(fields),
            })
        }
    }
}

fn branches<B: M68kBus>(opcode: u16) -> Option<Handler<B>> {
    // The condition "false" would be useless, and stands for BSR.
    choose!(SIZE = if opcode as u8 == 0 { WORD } else { BYTE }, [BYTE, WORD] =>
    match (opcode >> 8) as u8 & 15 {
        1 => Some(M68k::branch_to_subroutine::<SIZE>),
        condition => choose!(CONDITION = condition, conditions =>
            Some(M68k::branch::<CONDITION, SIZE>)),
    })
}

fn with_extend<B: M68kBus, const OPERATION: u8, const SIZE: u8>(mode: u8) -> Handler<B> {
    match mode {
        DATA => M68k::extend_registers::<OPERATION, SIZE>,
        _ => M68k::extend_memory::<OPERATION, SIZE>,
    }
}

fn logic_and_products<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    let Fields { opcode, mode, size, direction, .. } = fields;
    let operation = if opcode >> 12 == 0xC { AND } else { OR };
    match (operation, direction, size, mode) {
        (OR, false, OTHER, _) => choose!(MODE = mode, data => Some(M68k::divide::<false, MODE>)),
        (OR, true, OTHER, _) => choose!(MODE = mode, data => Some(M68k::divide::<true, MODE>)),
        (_, false, OTHER, _) => choose!(MODE = mode, data => Some(M68k::multiply::<false, MODE>)),
        (_, true, OTHER, _) => choose!(MODE = mode, data => Some(M68k::multiply::<true, MODE>)),
        (OR, true, BYTE, DATA | ADDRESS) => Some(with_extend::<B, SUBTRACT_DECIMAL, BYTE>(mode)),
        (AND, true, BYTE, DATA | ADDRESS) => Some(with_extend::<B, ADD_DECIMAL, BYTE>(mode)),
        (AND, true, WORD, DATA) => Some(M68k::exchange::<0, 0>),
        (AND, true, WORD, ADDRESS) => Some(M68k::exchange::<8, 8>),
        (AND, true, LONG, ADDRESS) => Some(M68k::exchange::<0, 8>),
        (_, true, _, DATA) | (_, _, _, ADDRESS) => None,
        _ => choose!(OPERATION = operation, [AND, OR] => match direction {
            true => into_operand::<B, OPERATION, DATA>(fields),
            false => into_register::<B, OPERATION>(fields),
        }),
    }
}

fn sums_and_comparisons<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    let Fields { opcode, mode, size, direction, .. } = fields;
    let operation = match opcode >> 12 {
        0x9 => SUBTRACT,
        0xB => COMPARE,
        _ => ADD,
    };
    match (operation, direction, size, mode) {
        (_, _, OTHER, _) => choose!(OPERATION = operation, [ADD, SUBTRACT, COMPARE] =>
            choose!(SIZE = if direction { LONG } else { WORD }, [WORD, LONG] =>
                choose!(MODE = mode, data + ADDRESS =>
                    Some(M68k::combine_into_address::<OPERATION, SIZE, MODE>)))),
        (_, false, ..) => choose!(OPERATION = operation, [ADD, SUBTRACT, COMPARE] =>
            into_register::<B, OPERATION>(fields)),
        (COMPARE, _, _, ADDRESS) => {
            choose!(SIZE = size, sizes => Some(M68k::compare_memory::<SIZE>))
        }
        (COMPARE, ..) => into_operand::<B, EXCLUSIVE_OR, DATA>(fields),
        (ADD, _, _, DATA | ADDRESS) => {
            choose!(SIZE = size, sizes => Some(with_extend::<B, ADD_EXTENDED, SIZE>(mode)))
        }
        (_, _, _, DATA | ADDRESS) => {
            choose!(SIZE = size, sizes => Some(with_extend::<B, SUBTRACT_EXTENDED, SIZE>(mode)))
        }
        _ => choose!(OPERATION = operation, [ADD, SUBTRACT] =>
            into_operand::<B, OPERATION, DATA>(fields)),
    }
}

fn shifts<B: M68kBus>(fields: Fields) -> Option<Handler<B>> {
    let Fields { opcode, mode, size, direction, selector } = fields;
    let family = if size == OTHER { selector } else { (opcode >> 3) as u8 & 3 };
    let count = if opcode & 0x20 != 0 { DATA } else { QUICK };
    choose!(KIND = family * 2 + u8::from(direction), [ASR, ASL, LSR, LSL, ROXR, ROXL, ROR, ROL] =>
    match size {
        OTHER => choose!(MODE = mode, memory_alterable => Some(M68k::shift_memory::<KIND, MODE>)),
        _ => choose!(SIZE = size, sizes => choose!(COUNT = count, [DATA, QUICK] =>
            Some(M68k::shift_register::<KIND, SIZE, COUNT>))),
    })
}
