//! Shifts and rotations, as copies of parts of a value.

use super::Surroundings;
use super::follower::Follower;
use super::label::{Derivation, Derive, Label};
use crate::console::m68k::instruction::{Operand, ShiftKind, Side, Size, flag};

/// A count in a register is taken modulo 64.
const COUNT_BITS: u32 = 63;

struct Shifted<L> {
    result: L,
    /// The last bit to leave, as 0 or 1.
    carry: L,
}

fn shifted_left<L: Label>(input: L, size: Size, places: u32) -> L {
    input.moved(size.mask().unbounded_shr(places), places as i32)
}

fn shifted_right<L: Label>(input: L, size: Size, places: u32) -> L {
    input.moved(size.mask() & u32::MAX.unbounded_shl(places), -(places as i32))
}

/// As 0 or 1. Bits above the value's size are zeros.
fn bit<L: Label>(input: L, size: Size, number: u32) -> L {
    shifted_right(input, size, number).part(1)
}

/// `places` is at least 1, and `extend` is the X flag as 0 or 1.
fn shifted<L: Label>(
    kind: ShiftKind,
    side: Side,
    size: Size,
    input: L,
    places: u32,
    extend: L,
) -> Shifted<L> {
    let width = size.bits();
    let leftwards_in_ring = |ring: u32| match side {
        Side::Left => places % ring,
        Side::Right => (ring - places % ring) % ring,
    };
    match (kind, side) {
        (ShiftKind::Arithmetic | ShiftKind::Logical, Side::Left) => Shifted {
            result: shifted_left(input, size, places),
            carry: width.checked_sub(places).map_or(L::CONSTANT, |last| bit(input, size, last)),
        },
        (ShiftKind::Logical, Side::Right) => Shifted {
            result: shifted_right(input, size, places),
            carry: bit(input, size, places - 1),
        },
        (ShiftKind::Arithmetic, Side::Right) => {
            let moved = places.min(size.top_bit());
            let kept = shifted_right(input, size, moved);
            let sign_bit = size.top_bit() - moved;
            Shifted {
                result: L::derived(Derivation::SignExtended { input: kept, sign_bit }),
                carry: bit(input, size, places.min(width) - 1),
            }
        }
        (ShiftKind::Rotate, _) => {
            let turn = leftwards_in_ring(width);
            let wrapped = shifted_right(input, size, width - turn);
            let result = shifted_left(input, size, turn).joined(wrapped);
            let arrived_last = if side == Side::Left { 0 } else { size.top_bit() };
            Shifted { result, carry: bit(result, size, arrived_last) }
        }
        // X is one more bit in the ring, above the value's top.
        (ShiftKind::RotateWithExtend, _) => match leftwards_in_ring(width + 1) {
            0 => Shifted { result: input, carry: extend },
            turn => {
                let wrapped = shifted_right(input, size, width + 1 - turn);
                let rotated = shifted_left(input, size, turn).joined(wrapped);
                Shifted {
                    result: rotated.joined(extend.moved(1, turn as i32 - 1)),
                    carry: bit(input, size, width - turn),
                }
            }
        },
    }
}

impl<L: Label, S: Surroundings<L>> Follower<'_, L, S> {
    pub fn shift(
        &mut self,
        kind: ShiftKind,
        side: Side,
        size: Size,
        count: Operand,
        destination: Operand,
    ) {
        let count = self.read(count, Size::Byte).part(COUNT_BITS);
        let place = self.locate(destination, size);
        let input = self.get(place, size).label;
        let takes_extend = kind == ShiftKind::RotateWithExtend;
        let extend = if takes_extend { self.extend().label } else { L::CONSTANT };
        let sets_extend = kind != ShiftKind::Rotate;

        if !count.label.is_constant() {
            let everything = input.combined(count.label).combined(extend);
            self.set(place, size, everything);
            let affected = if sets_extend { flag::ALL } else { flag::ALL & !flag::EXTEND };
            // A count of zero would have left X as it was.
            let old_extend = self.labels.flags.part(flag::EXTEND & affected);
            let new_extend = everything.combined(old_extend).part(flag::EXTEND);
            return self.set_flags(affected, everything.part(!flag::EXTEND).joined(new_extend));
        }

        let places = count.number;
        let Shifted { result, carry } = match places {
            0 => Shifted { result: input, carry: extend },
            _ => shifted(kind, side, size, input, places, extend),
        };
        self.set_and_test(place, size, result);
        self.set_flags(flag::CARRY, carry.bit_as_flag(0, flag::CARRY));
        if sets_extend && places != 0 {
            self.set_flags(flag::EXTEND, carry.bit_as_flag(0, flag::EXTEND));
        }
        // ASL sets V if the bits that pass through the sign are not all alike.
        if (kind, side) == (ShiftKind::Arithmetic, Side::Left) && places != 0 {
            let passing = shifted_right(input, size, size.top_bit().saturating_sub(places));
            self.set_flags(flag::OVERFLOW, passing.combined(L::CONSTANT));
        }
    }
}
