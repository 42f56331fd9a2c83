//! From an opcode to its specialised handler.

use super::addressing::mode::{self, *};
use super::alu::operation::*;
use super::alu::shift::*;
use super::dispatch::Handler;
use super::handlers::{Arithmetic, Bits, Flow, Moves, Multiply, bit_operation, unary};
use super::size::{BYTE, LONG, WORD};
use super::{Core, Course, Dispatch};

/// A method of any [`Core`], as a handler for the [`Dispatch`] called `D`.
macro_rules! handler {
    ($course:ident: $($method:tt)+) => {
        (|machine, carried, opcode| {
            D::run(machine, carried, Course::$course, #[inline(always)] |core| core.$($method)+(opcode))
        }) as Handler<D>
    };
    ($($method:tt)+) => { handler!(Onward: $($method)+) };
}

/// The same for a method of the whole CPU.
macro_rules! whole_cpu {
    ($($method:tt)+) => {
        (|machine, carried, opcode| {
            D::run(machine, carried, Course::Onward, |core| {
                core.on_whole_cpu(|cpu| cpu.$($method)+(opcode))
            })
        }) as Handler<D>
    };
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

pub(super) fn illegal<D: Dispatch>() -> Handler<D> {
    whole_cpu!(illegal)
}

pub(super) fn decode<D: Dispatch>(opcode: u16) -> Option<Handler<D>> {
    let fields = Fields {
        opcode,
        mode: mode::from_fields(opcode >> 3, opcode),
        size: 1 << (opcode >> 6 & 3),
        direction: opcode & 0x100 != 0,
        selector: (opcode >> 9) as u8 & 7,
    };
    match opcode >> 12 {
        0x0 => immediates_and_bits::<D>(fields),
        0x1 => moves::<D, BYTE>(fields),
        0x2 => moves::<D, LONG>(fields),
        0x3 => moves::<D, WORD>(fields),
        0x4 => miscellaneous::<D>(fields),
        0x5 => quick_and_conditional::<D>(fields),
        0x6 => branches::<D>(opcode),
        0x7 if !fields.direction => Some(handler!(move_quick)),
        0x8 | 0xC => logic_and_products::<D>(fields),
        0x9 | 0xB | 0xD => sums_and_comparisons::<D>(fields),
        0xE => shifts::<D>(fields),
        _ => None,
    }
}

/// No instruction reads or writes a byte of an address register.
fn mode_for_size(mode: u8, size: u8) -> Option<u8> {
    (mode != ADDRESS || size != BYTE).then_some(mode)
}

fn immediates_and_bits<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
    let Fields { opcode, mode, size, direction, selector } = fields;
    let kind = (opcode >> 6) as u8 & 3;
    if direction && mode == ADDRESS {
        return choose!(SIZE = WORD << (kind & 1), [WORD, LONG] => Some(match kind >> 1 {
            0 => whole_cpu!(move_peripheral::<SIZE, false>),
            _ => whole_cpu!(move_peripheral::<SIZE, true>),
        }));
    }
    if direction {
        return single_bits::<D, DATA>(kind, mode);
    }
    let operation = match selector {
        0 => OR,
        1 => AND,
        2 => SUBTRACT,
        3 => ADD,
        4 if mode != IMMEDIATE => return single_bits::<D, IMMEDIATE>(kind, mode),
        5 => EXCLUSIVE_OR,
        6 => COMPARE,
        _ => return None,
    };
    if mode == IMMEDIATE {
        return choose!(OPERATION = operation, [OR, AND, EXCLUSIVE_OR] => match size {
            BYTE => Some(whole_cpu!(combine_into_status::<false, OPERATION>)),
            WORD => Some(whole_cpu!(combine_into_status::<true, OPERATION>)),
            _ => None,
        });
    }
    choose!(OPERATION = operation, [OR, AND, SUBTRACT, ADD, EXCLUSIVE_OR, COMPARE] =>
        into_operand::<D, OPERATION, IMMEDIATE>(fields))
}

fn single_bits<D: Dispatch, const NUMBER: u8>(kind: u8, mode: u8) -> Option<Handler<D>> {
    use bit_operation::{CHANGE, CLEAR, SET, TEST};
    match (kind, mode) {
        (_, DATA) => choose!(KIND = kind, [TEST, CHANGE, CLEAR, SET] =>
            Some(handler!(single_bit::<KIND, LONG, NUMBER, DATA>))),
        (TEST, _) => {
            choose!(MODE = mode, memory_alterable + PC_DISPLACED + PC_INDEXED + IMMEDIATE =>
            Some(handler!(single_bit::<TEST, BYTE, NUMBER, MODE>)))
        }
        _ => choose!(KIND = kind, [CHANGE, CLEAR, SET] => choose!(MODE = mode, memory_alterable =>
            Some(handler!(single_bit::<KIND, BYTE, NUMBER, MODE>)))),
    }
}

fn into_operand<D: Dispatch, const OPERATION: u8, const SOURCE: u8>(
    Fields { mode, size, .. }: Fields,
) -> Option<Handler<D>> {
    choose!(SIZE = size, sizes => choose!(MODE = mode, memory_alterable + DATA =>
        Some(handler!(combine_into_operand::<OPERATION, SIZE, SOURCE, MODE>))))
}

fn into_register<D: Dispatch, const OPERATION: u8>(
    Fields { mode, size, .. }: Fields,
) -> Option<Handler<D>> {
    choose!(SIZE = size, sizes => choose!(MODE = mode_for_size(mode, size)?, data + ADDRESS =>
        Some(handler!(combine_into_register::<OPERATION, SIZE, MODE>))))
}

fn moves<D: Dispatch, const SIZE: u8>(Fields { opcode, mode, .. }: Fields) -> Option<Handler<D>> {
    let target = mode_for_size(mode::from_fields(opcode >> 6, opcode >> 9), SIZE)?;
    choose!(SOURCE = mode_for_size(mode, SIZE)?, data + ADDRESS =>
        choose!(TARGET = target, memory_alterable + DATA + ADDRESS =>
            Some(handler!(move_operand::<SIZE, SOURCE, TARGET>))))
}

fn miscellaneous<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
    use unary::{CLEAR, NEGATE, NEGATE_DECIMAL, NEGATE_EXTENDED, NOT};
    let Fields { opcode, mode, size, direction, selector } = fields;
    match (direction, selector, size) {
        (true, _, LONG) => choose!(MODE = mode, data => Some(whole_cpu!(check_bounds::<MODE>))),
        (true, _, OTHER) => choose!(MODE = mode, control => Some(handler!(load_address::<MODE>))),
        (true, ..) => None,
        (_, 0, OTHER) => {
            choose!(MODE = mode, memory_alterable + DATA => Some(whole_cpu!(move_from_status::<MODE>)))
        }
        (_, 2, OTHER) => {
            choose!(MODE = mode, data => Some(whole_cpu!(move_to_status::<false, MODE>)))
        }
        (_, 3, OTHER) => {
            choose!(MODE = mode, data => Some(whole_cpu!(move_to_status::<true, MODE>)))
        }
        (_, 0..=3, _) => choose!(KIND = selector, [NEGATE_EXTENDED, CLEAR, NEGATE, NOT] =>
            choose!(SIZE = size, sizes => choose!(MODE = mode, memory_alterable + DATA =>
                Some(handler!(change_operand::<KIND, SIZE, MODE>))))),
        (_, 4, BYTE) => choose!(MODE = mode, memory_alterable + DATA =>
            Some(handler!(change_operand::<NEGATE_DECIMAL, BYTE, MODE>))),
        (_, 4, WORD) if mode == DATA => Some(handler!(swap_halves)),
        (_, 4, WORD) => choose!(MODE = mode, control => Some(handler!(push_address::<MODE>))),
        (_, 4, _) => choose!(SIZE = size / 2, [WORD, LONG] => match mode {
            DATA => Some(handler!(extend_sign::<SIZE>)),
            _ => choose!(MODE = mode, control_alterable + PREDECREMENT =>
                Some(handler!(store_multiple::<SIZE, MODE>))),
        }),
        (_, 5, OTHER) => {
            choose!(MODE = mode, memory_alterable + DATA => Some(whole_cpu!(test_and_set::<MODE>)))
        }
        (_, 5, _) => choose!(SIZE = size, sizes =>
            choose!(MODE = mode, memory_alterable + DATA => Some(handler!(test::<SIZE, MODE>)))),
        (_, 6, _) => choose!(SIZE = size / 2, [WORD, LONG] =>
            choose!(MODE = mode, control + POSTINCREMENT => Some(handler!(load_multiple::<SIZE, MODE>)))),
        (_, _, LONG) => {
            choose!(MODE = mode, control => Some(handler!(Control: jump_to_subroutine::<MODE>)))
        }
        (_, _, OTHER) => choose!(MODE = mode, control => Some(handler!(Control: jump_to::<MODE>))),
        _ => without_effective_address::<D>(opcode),
    }
}

fn without_effective_address<D: Dispatch>(opcode: u16) -> Option<Handler<D>> {
    Some(match opcode {
        0x4E40..=0x4E4F => whole_cpu!(trap),
        0x4E50..=0x4E57 => handler!(Control: link),
        0x4E58..=0x4E5F => handler!(Control: unlink),
        0x4E60..=0x4E6F => whole_cpu!(move_user_stack_pointer),
        0x4E70 => whole_cpu!(reset_devices),
        0x4E71 => handler!(Control: no_operation),
        0x4E72 => whole_cpu!(stop),
        0x4E73 => whole_cpu!(return_from_exception),
        0x4E75 => handler!(Control: return_from_subroutine),
        0x4E76 => whole_cpu!(trap_on_overflow),
        0x4E77 => whole_cpu!(return_and_restore),
        _ => return None,
    })
}

fn quick_and_conditional<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
    let Fields { opcode, mode, size, direction, .. } = fields;
    match (size, mode_for_size(mode, size)?) {
        (OTHER, ADDRESS) => choose!(CONDITION = (opcode >> 8) as u8 & 15, conditions =>
            Some(handler!(Branch: decrement_and_branch::<CONDITION>))),
        (OTHER, _) => {
            choose!(MODE = mode, memory_alterable + DATA => Some(handler!(set_if::<MODE>)))
        }
        _ => {
            choose!(OPERATION = if direction { SUBTRACT } else { ADD }, [ADD, SUBTRACT] => match mode {
                ADDRESS => Some(handler!(combine_into_address::<OPERATION, LONG, QUICK>)),
                _ => into_operand::<D, OPERATION, QUICK>(fields),
            })
        }
    }
}

fn branches<D: Dispatch>(opcode: u16) -> Option<Handler<D>> {
    // The condition "false" would be useless, and stands for BSR.
    choose!(SIZE = if opcode as u8 == 0 { WORD } else { BYTE }, [BYTE, WORD] =>
    match (opcode >> 8) as u8 & 15 {
        1 => Some(handler!(Control: branch_to_subroutine::<SIZE>)),
        condition => choose!(CONDITION = condition, conditions =>
            Some(handler!(Branch: branch::<CONDITION, SIZE>))),
    })
}

fn with_extend<D: Dispatch, const OPERATION: u8, const SIZE: u8>(mode: u8) -> Handler<D> {
    match mode {
        DATA => handler!(extend_registers::<OPERATION, SIZE>),
        _ => whole_cpu!(extend_memory::<OPERATION, SIZE>),
    }
}

fn logic_and_products<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
    let Fields { opcode, mode, size, direction, .. } = fields;
    let operation = if opcode >> 12 == 0xC { AND } else { OR };
    match (operation, direction, size, mode) {
        (OR, false, OTHER, _) => {
            choose!(MODE = mode, data => Some(handler!(divide::<false, MODE>)))
        }
        (OR, true, OTHER, _) => choose!(MODE = mode, data => Some(handler!(divide::<true, MODE>))),
        (_, false, OTHER, _) => {
            choose!(MODE = mode, data => Some(handler!(multiply::<false, MODE>)))
        }
        (_, true, OTHER, _) => choose!(MODE = mode, data => Some(handler!(multiply::<true, MODE>))),
        (OR, true, BYTE, DATA | ADDRESS) => Some(with_extend::<D, SUBTRACT_DECIMAL, BYTE>(mode)),
        (AND, true, BYTE, DATA | ADDRESS) => Some(with_extend::<D, ADD_DECIMAL, BYTE>(mode)),
        (AND, true, WORD, DATA) => Some(handler!(exchange::<0, 0>)),
        (AND, true, WORD, ADDRESS) => Some(handler!(exchange::<8, 8>)),
        (AND, true, LONG, ADDRESS) => Some(handler!(exchange::<0, 8>)),
        (_, true, _, DATA) | (_, _, _, ADDRESS) => None,
        _ => choose!(OPERATION = operation, [AND, OR] => match direction {
            true => into_operand::<D, OPERATION, DATA>(fields),
            false => into_register::<D, OPERATION>(fields),
        }),
    }
}

fn sums_and_comparisons<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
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
                    Some(handler!(combine_into_address::<OPERATION, SIZE, MODE>))))),
        (_, false, ..) => choose!(OPERATION = operation, [ADD, SUBTRACT, COMPARE] =>
            into_register::<D, OPERATION>(fields)),
        (COMPARE, _, _, ADDRESS) => {
            choose!(SIZE = size, sizes => Some(handler!(compare_memory::<SIZE>)))
        }
        (COMPARE, ..) => into_operand::<D, EXCLUSIVE_OR, DATA>(fields),
        (ADD, _, _, DATA | ADDRESS) => {
            choose!(SIZE = size, sizes => Some(with_extend::<D, ADD_EXTENDED, SIZE>(mode)))
        }
        (_, _, _, DATA | ADDRESS) => {
            choose!(SIZE = size, sizes => Some(with_extend::<D, SUBTRACT_EXTENDED, SIZE>(mode)))
        }
        _ => choose!(OPERATION = operation, [ADD, SUBTRACT] =>
            into_operand::<D, OPERATION, DATA>(fields)),
    }
}

fn shifts<D: Dispatch>(fields: Fields) -> Option<Handler<D>> {
    let Fields { opcode, mode, size, direction, selector } = fields;
    let family = if size == OTHER { selector } else { (opcode >> 3) as u8 & 3 };
    let count = if opcode & 0x20 != 0 { DATA } else { QUICK };
    choose!(KIND = family * 2 + u8::from(direction), [ASR, ASL, LSR, LSL, ROXR, ROXL, ROR, ROL] =>
    match size {
        OTHER => choose!(MODE = mode, memory_alterable => Some(handler!(shift_memory::<KIND, MODE>))),
        _ => choose!(SIZE = size, sizes => choose!(COUNT = count, [DATA, QUICK] =>
            Some(handler!(shift_register::<KIND, SIZE, COUNT>)))),
    })
}
