//! The rules about a program's own use of memory: pointers, arrays, and its engine's heap and sprites.
//!
//! An optimiser inlines an engine's functions into the game, so these rules watch the engine's data
//! and need none of its functions. What they remember is small, and can be kept with a snapshot.
//! Without it they start again from what RAM holds.

mod array_overrun;
mod arrays;
mod blame;
pub(crate) mod facts;
mod followed;
mod heap;
mod heap_header;
mod null_read;
mod operands;
mod released_sprite;
mod sprite_tiles;
mod suspicion;
mod unrolled_loops;
mod use_after_free;

pub(crate) use blame::inlined_library_calls;

use super::Reporter;
use crate::console::Console;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::observer::{Access, Event, Step};
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::symbols::Symbols;
use facts::EngineFacts;
use heap::{Heap, Place};
use operands::{Addressing, MemoryOperands};
use std::sync::Arc;
use unrolled_loops::UnrolledOverruns;

/// About a frame, at 60 Hz.
const FRAME_TICKS: u64 = 262 * TICKS_PER_LINE;

/// What a rule has before it in one step.
struct Context<'a, 'b> {
    reporter: &'a mut Reporter<'b>,
    facts: &'a EngineFacts,
    calls: &'a [Call],
}

/// A bus cycle in work RAM.
#[derive(Clone, Copy)]
struct Touch {
    offset: u32,
    access: Access,
    /// For a write, what was there.
    overwritten: Option<u16>,
    operands: MemoryOperands,
}

fn verb(is_write: bool) -> &'static str {
    if is_write { "a write to" } else { "a read of" }
}

/// What the rules know of a game before it runs.
pub(crate) struct Knowledge {
    facts: EngineFacts,
    unrolled_overruns: UnrolledOverruns,
    operands: &'static operands::Table,
}

impl Knowledge {
    pub fn new(facts: &EngineFacts, symbols: &Symbols, rom: &[u8]) -> Arc<Self> {
        let unrolled_overruns = UnrolledOverruns::find(symbols, rom);
        Arc::new(Self { facts: facts.clone(), unrolled_overruns, operands: operands::table() })
    }
}

#[derive(Clone)]
pub(crate) struct MemoryRules {
    knowledge: Arc<Knowledge>,
    state: State,
}

#[derive(Clone, Default)]
struct State {
    null_reads: null_read::NullReads,
    heap: Heap,
    headers: heap_header::HeaderWatch,
    freed: use_after_free::FreedBlocks,
    sprites: released_sprite::ReleasedSprites,
    tiles: sprite_tiles::SpriteTiles,
    walks: array_overrun::Walks,
    /// Where in RAM the engine says where its sprites and their tiles are.
    sources: followed::Sources,
    /// The next time at which something is to be done that no access brings about.
    next_look: MasterClock,
    next_frame: MasterClock,
}

impl Context<'_, '_> {
    fn is_on_stack(&self, offset: u32) -> bool {
        offset > self.reporter.console.registers().stack_pointer().wrapping_sub(1) & 0xFFFF
    }
}

impl MemoryRules {
    pub(super) fn new(console: &Console, knowledge: Arc<Knowledge>, is_at_power_on: bool) -> Self {
        let mut state = State::default();
        if !is_at_power_on {
            state.sprites.join_in_mid_play(console.now());
            state.heap.join_in_mid_play(&knowledge.facts, console);
        }
        state.locate_sprites(&knowledge.facts, console);
        Self { knowledge, state }
    }

    pub(super) fn knowledge(&self) -> Arc<Knowledge> {
        self.knowledge.clone()
    }

    /// After a restart, the heap in RAM is left over from the last run.
    #[cold]
    pub(super) fn forget_heap(&mut self) {
        self.state.heap = Heap::default();
        self.state.headers = Default::default();
        self.state.freed = Default::default();
    }

    #[inline(always)]
    pub(super) fn stepped(
        &mut self,
        step: Step,
        events: Events,
        calls: &[Call],
        reporter: &mut Reporter,
    ) {
        let Knowledge { facts, unrolled_overruns, operands } = &*self.knowledge;
        if let (Step::Instruction { opcode, .. }, false) = (step, events.is_empty()) {
            let operands = operands[usize::from(opcode)];
            if operands.are_of_interest() {
                let context = &mut Context { reporter, facts, calls };
                self.state.saw(operands, events, context);
                if !unrolled_overruns.is_empty() {
                    unrolled_overruns.check(context);
                }
            }
        }
        if reporter.console.now() >= self.state.next_look {
            self.state.look(step, &mut Context { reporter, facts, calls });
        }
    }
}

impl State {
    #[inline(always)]
    fn saw(&mut self, operands: MemoryOperands, mut events: Events, context: &mut Context) {
        if let (true, [wanted @ .., (_, Event::Read(_))]) = (operands.reads_a_word_too_many, events)
        {
            events = wanted;
        }
        let (mut has_read, mut has_written) = (false, false);
        for (_, event) in events {
            let (access, overwritten) = match *event {
                Event::Read(access) if operands.read != Addressing::Ignored => {
                    if !has_read {
                        has_read = true;
                        if self.null_reads.is_concerned_with(access.address, operands) {
                            self.null_reads.saw(access.address, operands, context);
                            self.next_look = MasterClock(0);
                        }
                        if operands.read.may_move() && !operands.modifies {
                            self.walks.saw(access.address, false, context);
                        }
                    }
                    (access, None)
                }
                Event::Write(access, old) if operands.write != Addressing::Ignored => {
                    if !has_written && operands.write.may_move() {
                        has_written = true;
                        self.walks.saw(access.address, true, context);
                    }
                    (access, Some(old))
                }
                Event::VdpData { target: Some(target), value } => {
                    self.tiles.saw_data(target, value, context);
                    continue;
                }
                Event::DmaStarted(transfer) => {
                    self.tiles.saw_dma(transfer, events, context);
                    continue;
                }
                // What follows is the processor's own work.
                Event::Exception(_) | Event::OddAccess { .. } => return,
                _ => continue,
            };
            if let Some(offset) = access.address.in_work_ram() {
                self.touched(
                    Touch { offset: offset.into(), access, overwritten, operands },
                    context,
                );
            }
        }
    }

    #[inline(always)]
    fn touched(&mut self, touch: Touch, context: &mut Context) {
        if self.sprites.holds(touch.offset) {
            if !context.is_on_stack(touch.offset) && self.sprites.touched(touch, context) {
                self.next_look = MasterClock(0);
            }
        } else if self.heap.may_object_to(touch.offset) {
            self.touched_heap(touch, context);
        }
        if touch.overwritten.is_some() {
            self.tiles.saw_ram_write(touch, &self.sprites, context);
            if self.sources.contains(touch.offset) {
                self.locate_sprites(context.facts, context.reporter.console);
            }
            if self.heap.is_awaited_at(touch.offset, context.facts) {
                self.heap.join_in_mid_play(context.facts, context.reporter.console);
            }
        }
    }

    #[inline(never)]
    fn touched_heap(&mut self, touch: Touch, context: &mut Context) {
        let is_write = touch.overwritten.is_some();
        match self.heap.place_of(touch.offset) {
            Place::Harmless => return,
            Place::Header { block, is_in_use } => {
                if !is_in_use && !self.headers.is_in_doubt() {
                    self.freed.touched_header(touch, context);
                }
                if !is_write {
                    return;
                }
                self.headers.written(touch, &mut self.heap, context);
                if is_in_use && self.heap.is_free_header(touch.offset) {
                    self.freed.note(block, context);
                }
                self.freed.excuse_new_header(&self.heap);
            }
            Place::Free { .. } if self.headers.is_in_doubt() => {
                if is_write {
                    self.headers.look_again(&mut self.heap, context);
                }
            }
            Place::Free { was_used: true } => self.freed.touched(touch, context),
            Place::Free { was_used: false } => return,
        }
        self.next_look = MasterClock(0);
    }

    #[cold]
    fn locate_sprites(&mut self, facts: &EngineFacts, console: &Console) {
        let reading = followed::Reading::of(console);
        self.sprites.locate(facts, &reading);
        self.tiles.locate(facts, &reading);
        self.sources = reading.into_sources();
    }

    /// Called at each step while a rule has a suspicion, and otherwise once a frame.
    #[cold]
    fn look(&mut self, step: Step, context: &mut Context) {
        let console = context.reporter.console;
        if console.now() >= self.next_frame {
            self.next_frame = MasterClock(console.now().0 + FRAME_TICKS);
            self.heap.find_if_lost(context.facts, console);
            self.tiles.judge_loads(context);
        }
        let are_waiting = [
            self.null_reads.wait(step, context),
            self.headers.wait(step, &mut self.heap, context),
            self.freed.wait(step, context),
            self.sprites.wait(step, context),
        ];
        self.next_look = if are_waiting.contains(&true) { MasterClock(0) } else { self.next_frame };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_the_rules_remember_can_be_kept_with_each_snapshot() {
        fn size_of_shareable<T: Clone + Send + Sync>() -> usize {
            size_of::<T>()
        }
        assert!(size_of_shareable::<super::MemoryRules>() <= 4096);
    }
}
