//! What code a stretch of frames runs, and whether the main loop comes round in it.

use crate::console::Console;
use crate::console::address::Address;
use crate::console::m68k::instruction::{Condition, Instruction};
use crate::console::observer::{Flow, Step};
use crate::debug::code_set::InstructionSet;
use crate::debug::excerpt::Replay;
use crate::debug::player::Watcher;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::{Call, Callee};
use crate::engine::probes::ProfileProbes;
use std::collections::BTreeMap;

/// In instructions. Unoptimised code that polls a flag or the beam has no more.
const LONGEST_WAIT: usize = 12;

/// An instruction with the calls that led to it, outermost first.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub pc: Address,
    pub calls: Vec<Call>,
}

#[derive(Default)]
pub(super) struct Stretch {
    /// What ran outside every interrupt's handler.
    own_code: InstructionSet,
    /// Each branch in that, and whether it has a condition.
    branches: Vec<bool>,
    was_interrupted: bool,
    pub has_waited: bool,
    pub moves_sprites: bool,
    /// The last instruction that ran with the fewest calls open.
    pub outermost: Option<Place>,
    /// How often a frame ended within a call from each of the main loop's instructions.
    frame_ends: BTreeMap<Address, u32>,
}

fn is_handler(call: &Call) -> bool {
    matches!(call.callee, Callee::Interrupt { .. })
}

fn depth_of(calls: &[Call]) -> usize {
    calls.iter().filter(|call| !matches!(call.callee, Callee::Inlined(_))).count()
}

fn sprite_places(console: &Console) -> Vec<[usize; 2]> {
    console.hardware().vdp.linked_sprites().map(|sprite| [sprite.x, sprite.y]).collect()
}

struct StretchWatcher<'a> {
    stretch: &'a mut Stretch,
    /// Before the step.
    calls: Vec<Call>,
}

impl Watcher for StretchWatcher<'_> {
    fn stepped(&mut self, step: Step, _: Events, _: &Console, calls: &[Call]) -> Flow {
        let stretch = &mut *self.stretch;
        stretch.was_interrupted |= matches!(step, Step::Interrupt { .. });
        if let Step::Instruction { pc, opcode } = step {
            if !self.calls.iter().any(is_handler)
                && stretch.own_code.insert(pc)
                && let Instruction::Branch { condition, .. } = Instruction::of(opcode)
            {
                stretch.branches.push(*condition != Condition::True);
            }
            // A loop is best shown by its lowest address, which is its head.
            let rank = |pc: Address, calls: &[Call]| (depth_of(calls), calls.len(), pc);
            if stretch
                .outermost
                .as_ref()
                .is_none_or(|old| rank(pc, &self.calls) < rank(old.pc, &old.calls))
            {
                stretch.outermost = Some(Place { pc, calls: self.calls.clone() });
            }
        }
        calls.clone_into(&mut self.calls);
        Flow::Continue
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

impl Stretch {
    pub fn of(replay: &mut Replay<ProfileProbes>, frames: u64) -> Self {
        let mut stretch = Self::default();
        let began = replay.player().console.now().0;
        let first_places = sprite_places(&replay.player().console);
        for _ in 0..frames {
            let calls = replay.player().tracker.calls().to_vec();
            replay.run_frame(Some(&mut StretchWatcher { stretch: &mut stretch, calls }));
            let player = replay.player();
            stretch.has_waited |= !player.raw_record().waits.is_empty();
            stretch.moves_sprites |= sprite_places(&player.console) != first_places;
            let recent = player.tracker.calls().iter().find(|call| call.started_at() > began);
            let pc = Address::new(player.console.registers().pc());
            *stretch.frame_ends.entry(recent.map_or(pc, |call| call.from)).or_default() += 1;
        }
        stretch
    }

    fn only_waits(&self) -> bool {
        self.own_code.all().len() <= LONGEST_WAIT
    }

    /// It never leaves one wait that has a way out, so it was not meant to stay there.
    pub fn waits_in_vain(&self) -> bool {
        self.only_waits() && self.branches == [true]
    }

    /// Whether the main loop of a stretch of play goes on in this one. Its mark is the instruction
    /// from which it waits for the frame. A game that does all its work in the vertical interrupt
    /// has only the wait for a main loop.
    pub fn goes_on_with_loop_of(&self, play: &Self) -> bool {
        let mark = play.frame_ends.iter().max_by_key(|&(_, count)| count).map(|(&pc, _)| pc);
        let does_work = !self.only_waits() || play.only_waits() && self.was_interrupted;
        mark.is_some_and(|mark| self.own_code.contains(mark)) && does_work
    }

    /// From 0 to 1.
    pub fn share_of_code_of(&self, play: &Self) -> f64 {
        let played = play.own_code.all();
        played.iter().filter(|&&pc| self.own_code.contains(pc)).count() as f64
            / played.len().max(1) as f64
    }
}
