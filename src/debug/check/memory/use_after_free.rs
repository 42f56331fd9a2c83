//! Reading, writing or freeing a block of the heap that has been freed.

use super::blame::Evidence;
use super::heap::{HEADER_BYTES, Heap};
use super::suspicion::Suspicion;
use super::{Context, Touch, verb};
use crate::console::observer::Step;
use crate::debug::check::{Rule, address_in_ram};
use std::collections::VecDeque;
use std::ops::Range;

/// Only the message needs these, to say where a block was freed.
const FREES_REMEMBERED: usize = 8;

#[derive(Clone, Default)]
pub(super) struct FreedBlocks {
    /// The latest first.
    frees: VecDeque<(Range<u32>, Evidence)>,
    /// A write to a free block, which is the allocator's if its offset turns out to be a header's.
    write: Option<Suspicion<u32>>,
}

/// An inlined call to free a block is known by its one instruction, which clears the header's bit.
fn is_freeing(touch: Touch, context: &Context) -> bool {
    let Some(heap) = &context.facts.heap else { return false };
    touch.operands.clears_bits || context.is_in(&heap.free, context.reporter.pc)
}

fn is_allocating(context: &Context) -> bool {
    context.facts.heap.as_ref().is_some_and(|it| context.is_in(&it.allocate, context.reporter.pc))
}

impl FreedBlocks {
    pub fn note(&mut self, block: Range<u32>, context: &Context) {
        self.frees.truncate(FREES_REMEMBERED - 1);
        self.frees.push_front((block, context.evidence()));
    }

    fn origin(&self, offset: u32, context: &Context) -> String {
        let free = self.frees.iter().find(|(block, _)| block.contains(&offset));
        free.map_or(String::new(), |(_, free)| format!(" {}", context.when_and_where(free)))
    }

    fn describe(&self, offset: u32, is_write: bool, context: &Context) -> String {
        let (address, origin) = (address_in_ram(offset), self.origin(offset, context));
        format!("{} {address}, in a block that was freed{origin}", verb(is_write))
    }

    /// The header is that of a free block.
    pub fn touched_header(&self, touch: Touch, context: &mut Context) {
        if touch.overwritten.is_none() && is_freeing(touch, context) {
            context.report(Rule::USE_AFTER_FREE, |context| {
                let block = address_in_ram((touch.offset & !1) + HEADER_BYTES);
                let origin = self.origin(touch.offset, context);
                format!("a second free of the block at {block}, which was already freed{origin}")
            });
        }
    }

    pub fn touched(&mut self, touch: Touch, context: &mut Context) {
        let is_write = touch.overwritten.is_some();
        let is_old_header = self.frees.iter().any(|(block, _)| block.start == touch.offset & !1);
        if context.is_on_stack(touch.offset) {
            // A stack that has grown into the heap is another rule's.
        } else if is_old_header && !is_write && is_freeing(touch, context) {
            self.touched_header(touch, context);
        } else if !is_write && is_allocating(context) {
            // Its note of the next free block may be older than the last merging of blocks.
        } else if !is_write {
            context.report(Rule::USE_AFTER_FREE, |context| {
                self.describe(touch.offset, touch.operands.modifies, context)
            });
        } else if self.write.is_none() && !touch.operands.modifies {
            self.write = Some(Suspicion::new(touch.offset, context));
        }
    }

    pub fn excuse_new_header(&mut self, heap: &Heap) {
        self.write.take_if(|write| heap.is_lost() || heap.is_free_header(write.about));
    }

    /// Returns whether it must go on waiting.
    pub fn wait(&mut self, step: Step, context: &mut Context) -> bool {
        if let Some(write) = self.write.take_if(|write| write.count(step, context)) {
            context.report_earlier(Rule::USE_AFTER_FREE, &write.evidence, |context| {
                self.describe(write.about, true, context)
            });
        }
        self.write.is_some()
    }
}
