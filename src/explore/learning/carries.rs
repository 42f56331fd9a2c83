//! Finds the upper parts of the player's coordinates. A game may count a floor and a height above it,
//! or a page and a column in it, and what is known as the position is then only the lower part.

use super::Change;
use crate::explore::archive::Map;

const FEWEST_WRAPS_EACH_WAY: u32 = 3;

/// The position leapt along one axis, as a number does that runs over.
#[derive(Clone, Copy)]
pub(in crate::explore) struct Wrap {
    /// Counted from the outing's start.
    pub frame: u32,
    pub axis: usize,
    pub is_upward: bool,
}

/// These counts are by the direction of the wrap.
#[derive(Default)]
pub(in crate::explore) struct Carries {
    wraps: [[u32; 2]; 2],
    /// By the axis, the offset, and whether the byte steps in the wrap's direction.
    steps: Map<(usize, u16, bool), [u32; 2]>,
}

impl Carries {
    pub fn add(&mut self, wraps: &[Wrap], changes: &[Change]) {
        for &Wrap { frame, axis, is_upward } in wraps {
            self.wraps[axis][usize::from(is_upward)] += 1;
            for change in changes.iter().filter(|it| it.frame.abs_diff(frame) <= 1) {
                let step = change.to.wrapping_sub(change.from) as i8;
                if step.unsigned_abs() == 1 {
                    let key = (axis, change.offset, (step > 0) == is_upward);
                    self.steps.entry(key).or_default()[usize::from(is_upward)] += 1;
                }
            }
        }
    }

    /// For each axis, the byte that steps one way at most wraps, and back at most of the opposite
    /// ones. A count of lives steps only one way.
    pub fn bytes(&self) -> impl Iterator<Item = u16> {
        (0..2).filter_map(|axis| {
            let follows = |steps: &[u32; 2]| {
                let mut ways = steps.iter().zip(self.wraps[axis]);
                ways.all(|(&steps, wraps)| steps >= FEWEST_WRAPS_EACH_WAY && 2 * steps > wraps)
            };
            let fitting = self.steps.iter().filter(|(key, steps)| key.0 == axis && follows(steps));
            let best = fitting.rev().max_by_key(|(_, steps)| steps[0] + steps[1]);
            best.map(|(&(_, offset, _), _)| offset)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::address::Address;

    const FLOOR: u16 = 0x10;
    const LIVES: u16 = 0x20;

    fn wrap_with(carries: &mut Carries, is_upward: bool, offset: u16, [from, to]: [u8; 2]) {
        let writer = Address::new(0x200);
        let change =
            Change { offset, from, to, writer, frame: 9, is_carry: false, is_near_jump: false };
        carries.add(&[Wrap { frame: 9, axis: 1, is_upward }], &[change]);
    }

    #[test]
    fn a_floor_steps_both_ways_and_lives_do_not() {
        let mut carries = Carries::default();
        for _ in 0..4 {
            wrap_with(&mut carries, false, LIVES, [3, 2]);
            wrap_with(&mut carries, true, LIVES, [2, 1]);
        }
        assert_eq!(carries.bytes().count(), 0);
        for _ in 0..5 {
            wrap_with(&mut carries, false, FLOOR, [1, 2]);
            wrap_with(&mut carries, true, FLOOR, [2, 1]);
        }
        assert_eq!(carries.bytes().collect::<Vec<_>>(), [FLOOR]);
    }
}
