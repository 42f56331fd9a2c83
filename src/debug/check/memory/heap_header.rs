//! A write that damages one of the heap's headers, as an overrun of the block before it does.
//!
//! It does not matter who writes a header. The allocator's writes leave a chain that leads to the
//! heap's end again within a few instructions, and any other write breaks it for good.

use super::heap::{HEADER_BYTES, Heap};
use super::suspicion::Suspicion;
use super::{Context, Touch};
use crate::console::observer::Step;
use crate::debug::check::{Rule, address_in_ram};

#[derive(Clone, Default)]
pub(super) struct HeaderWatch {
    /// The write that broke the chain, with its header's offset.
    doubt: Option<Suspicion<u32>>,
}

fn describe(header: u32, heap: &Heap) -> String {
    let before = header.checked_sub(1).and_then(|last| heap.block_at(last));
    let after = before.map_or(String::new(), |(block, _)| {
        let start = block.start + HEADER_BYTES;
        format!(", just past the block of {} bytes at {}", block.end - start, address_in_ram(start))
    });
    format!("a write over the heap's header at {}{after}", address_in_ram(header))
}

impl HeaderWatch {
    pub fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    pub fn written(&mut self, touch: Touch, heap: &mut Heap, context: &mut Context) {
        let header = touch.offset & !1;
        let is_plain_byte = touch.access.bytes == 1 && !touch.operands.modifies;
        if is_plain_byte && touch.offset == header && self.doubt.is_none() {
            // No allocator writes half of a size. A string's last 0 may land here and change nothing.
            context.report(Rule::HEAP_HEADER, |_| describe(header, heap));
            if !heap.read(context.facts, context.reporter.console) {
                heap.give_up();
            }
        } else {
            self.doubt.get_or_insert_with(|| Suspicion::new(header, context)).wait_longer();
            self.look_again(heap, context);
        }
    }

    pub fn look_again(&mut self, heap: &mut Heap, context: &Context) {
        let (facts, console) = (context.facts, context.reporter.console);
        let is_innocent = |heap: &Heap, doubt: &Suspicion<u32>| {
            facts
                .heap
                .as_ref()
                .is_some_and(|it| heap.is_sound_from(doubt.about, it.size_mask, console.work_ram()))
        };
        if heap.read(facts, console) {
            self.doubt = None;
        } else if self.doubt.take_if(|doubt| is_innocent(heap, doubt)).is_some() {
            heap.give_up();
        }
    }

    /// Returns whether it must go on waiting.
    pub fn wait(&mut self, step: Step, heap: &mut Heap, context: &mut Context) -> bool {
        if let Some(doubt) = self.doubt.take_if(|doubt| doubt.count(step, context)) {
            context.report_earlier(Rule::HEAP_HEADER, &doubt.evidence, |_| {
                describe(doubt.about, heap)
            });
            heap.give_up();
        }
        self.is_in_doubt()
    }
}
