//! A loop that walks off the end of an array.
//!
//! Machine code does not say which array an access is meant for. But an instruction that has gone
//! through an array in even steps, and takes one more step beyond it, is still meant for that one.
//! A function that is called from two places makes two walks, so a neighbour of the array is safe.

use super::arrays::{self, Course};
use super::{Context, verb};
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::check::{ALL_INTERRUPTS_MASKED, Rule};
use crate::debug::tracker::calls::{Call, Callee};
use std::ops::Range;

const SETS: usize = 128;
/// Odd, with its bits well mixed: 2^32 divided by the golden ratio.
const SCATTER: u32 = 0x9E37_79B1;
/// In place of a number of safe steps, for a walk that is in no array or has been reported.
const IGNORED: u8 = u8::MAX;

#[derive(Clone, Copy, Default)]
struct Walk {
    last: u32,
    /// Tells the instruction and its callers from the others that share the set.
    tag: u16,
    stride: i16,
    /// How many steps of that stride it has made, as far as a byte counts.
    steps: u8,
    /// How many more are known to stay within its array.
    safe_steps: u8,
    /// The [`Callers::call`] of the last access.
    call: u8,
    pace: Pace,
}

/// When a walk's steps came, in one byte, since every snapshot of a search holds all the walks.
#[derive(Clone, Copy, Default)]
struct Pace(u8);

impl Pace {
    /// The last two accesses were made in one call.
    const WITHIN_ONE_CALL: u8 = 0x80;
    /// Some two steps were made in one frame.
    const QUICK: u8 = 0x40;
    /// The rest is the last access's frame, modulo a number that is no animation's period.
    const FRAME: u8 = 0x3F;
    const FRAMES_TOLD_APART: u64 = 61;

    fn in_frame(frame: u64) -> Self {
        Self((frame % Self::FRAMES_TOLD_APART) as u8)
    }

    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    fn with(self, flag: u8, is_set: bool) -> Self {
        Self(self.0 | if is_set { flag } else { 0 })
    }

    fn shares_frame_with(self, other: Self) -> bool {
        (self.0 ^ other.0) & Self::FRAME == 0
    }
}

/// The open calls, boiled down.
#[derive(Clone, Copy, Default)]
struct Callers {
    /// When the innermost began, by which a change is noticed.
    latest_start: u64,
    /// A hash of the places from which they were made.
    places: u32,
    /// A hash of when the running function was called.
    call: u8,
}

impl Callers {
    #[inline(never)]
    fn of(calls: &[Call], latest_start: u64) -> Self {
        let mut callers = Self { latest_start, ..Self::default() };
        for call in calls {
            callers.places = match call.callee {
                Callee::Inlined(_) => continue,
                Callee::Function(_) => {
                    (callers.places ^ call.from.get()).wrapping_mul(SCATTER).rotate_left(13)
                }
                _ => 0,
            };
            callers.call = ((call.started_at() as u32).wrapping_mul(SCATTER) >> 24) as u8;
        }
        callers
    }
}

/// The latest accesses of the instructions that ran last: two in each set, the later first.
#[derive(Clone)]
pub(super) struct Walks {
    sets: [[Walk; 2]; SETS],
    callers: Callers,
}

impl Default for Walks {
    fn default() -> Self {
        Self { sets: [[Walk::default(); 2]; SETS], callers: Callers::default() }
    }
}

/// Start-up code clears and copies all the variables in one loop, before `main` is called.
fn is_starting_up(context: &Context) -> bool {
    let reporter = &context.reporter;
    let is_in_main = |pc| reporter.symbols.function_at(pc).is_some_and(|it| &*it.name == "main");
    reporter.console.registers().interrupt_mask() == ALL_INTERRUPTS_MASKED
        && !context.calls.iter().map(|call| call.from).chain([reporter.pc]).any(is_in_main)
}

/// A library may copy a whole line's worth of bytes from a string, and use only those up to its end.
fn is_library_past_text(bytes: &Range<u32>, context: &Context) -> bool {
    let console = context.reporter.console;
    context.is_in_library(context.reporter.pc)
        && bytes.clone().any(|at| console.peek(Space::Bus, at) == Some(0))
}

impl Walks {
    #[inline(always)]
    pub fn saw(&mut self, address: Address, is_write: bool, context: &mut Context) {
        if context.reporter.symbols.format.is_none() {
            return;
        }
        let latest_start = context.calls.last().map_or(0, Call::started_at);
        if latest_start != self.callers.latest_start {
            self.callers = Callers::of(context.calls, latest_start);
        }
        let Callers { places, call, .. } = self.callers;
        let hash = (places ^ context.reporter.pc.get() ^ u32::from(is_write)).wrapping_mul(SCATTER);
        let tag = (hash >> 8) as u16;
        let set = &mut self.sets[(hash >> 25) as usize % SETS];
        let address = address.without_mirror().get();
        let now = Pace::in_frame(context.reporter.console.frame());
        if set[0].tag != tag {
            let other = set[1];
            set[1] = set[0];
            if other.tag != tag {
                set[0] = Walk { last: address, tag, call, pace: now, ..Walk::default() };
                return;
            }
            set[0] = other;
        }
        let walk = &mut set[0];
        let stride = address.wrapping_sub(walk.last) as i32;
        if stride == 0 {
            return;
        }
        // A function with a loop of its own starts a new walk each time that it is called.
        let is_new_call = walk.pace.has(Pace::WITHIN_ONE_CALL) && call != walk.call;
        let is_new_walk = stride != i32::from(walk.stride) || is_new_call;
        let is_quick =
            walk.pace.shares_frame_with(now) || walk.pace.has(Pace::QUICK) && !is_new_walk;
        walk.pace = now.with(Pace::WITHIN_ONE_CALL, call == walk.call).with(Pace::QUICK, is_quick);
        (walk.last, walk.call) = (address, call);
        if is_new_walk {
            walk.stride = if is_new_call { 0 } else { i16::try_from(stride).unwrap_or(0) };
            (walk.steps, walk.safe_steps) = (1, 0);
            return;
        }
        walk.steps = walk.steps.saturating_add(1);

        match walk.safe_steps {
            IGNORED => {}
            0 => walk.safe_steps = judge(*walk, is_write, context).unwrap_or(IGNORED),
            _ => walk.safe_steps -= 1,
        }
    }
}

/// Returns how many more steps are safe, if the walk is still within an array.
#[inline(never)]
fn judge(walk: Walk, is_write: bool, context: &mut Context) -> Option<u8> {
    let stride = i32::from(walk.stride);
    let back = |steps: u8| walk.last.wrapping_add_signed(-stride * i32::from(steps));
    let course = Course { first: back(walk.steps), previous: back(1), stride };
    let array = arrays::find(course, context)?;
    let bytes = &array.bytes;
    let stray = if bytes.contains(&course.first) {
        if bytes.contains(&walk.last) {
            let room = if stride > 0 { bytes.end - 1 - walk.last } else { walk.last - bytes.start };
            return Some((room / stride.unsigned_abs()).min(u32::from(IGNORED) - 1) as u8);
        }
        walk.last
    } else if stride < 0
        && array.element_bytes == Some(stride.unsigned_abs())
        && bytes.contains(&walk.last)
    {
        // A loop that counts down has started one element too high.
        course.first
    } else {
        return None;
    };
    let is_spare_copy = !is_write && stride == 1 && is_library_past_text(bytes, context);
    // A pointer that moves on now and then, as through an animation, may be sent to the next array.
    let is_cursor = !is_write && !walk.pace.has(Pace::QUICK);
    if !is_spare_copy && !is_cursor && !is_starting_up(context) {
        context.report(Rule::ARRAY_OVERRUN, |_| {
            let side = if stray < bytes.start { "before the start" } else { "past the end" };
            format!(
                "a loop made {} {}, {side} of {}",
                verb(is_write),
                Address::new(stray),
                array.describe()
            )
        });
    }
    None
}
