//! An instruction with the calls that led to it.
//!
//! Some rules blame an instruction long after it ran, so they remember a site at many writes. The
//! calls are therefore a list that shares its outer part, and a copy costs only a count.

use crate::console::address::Address;
use crate::debug::tracker::calls::Call;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct CallChain(Option<Arc<Link>>);

#[derive(Debug, PartialEq, Eq)]
struct Link {
    call: Call,
    /// The number of calls, with this one.
    depth: usize,
    callers: CallChain,
}

impl CallChain {
    fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.depth)
    }

    /// Whether `calls` starts with this chain.
    #[inline(always)]
    fn leads_to(&self, calls: &[Call]) -> bool {
        self.0.as_ref().is_none_or(|link| {
            calls.get(link.depth - 1).is_some_and(|call| {
                call.started_at() == link.call.started_at() && call.callee == link.call.callee
            })
        })
    }

    /// Makes it the same as `calls`, which is outermost first.
    #[inline(always)]
    pub fn follow(&mut self, calls: &[Call]) {
        if self.depth() != calls.len() || !self.leads_to(calls) {
            self.catch_up(calls);
        }
    }

    fn catch_up(&mut self, calls: &[Call]) {
        while !self.leads_to(calls) {
            *self = self.0.take().map(|link| link.callers.clone()).unwrap_or_default();
        }
        for &call in &calls[self.depth()..] {
            let depth = self.depth() + 1;
            self.0 = Some(Arc::new(Link { call, depth, callers: std::mem::take(self) }));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub pc: Address,
    /// As they were before the instruction, which may itself call, return or fault.
    pub(super) chain: CallChain,
}

impl Site {
    /// Outermost first.
    pub fn calls(&self) -> Vec<Call> {
        let links = std::iter::successors(self.chain.0.as_ref(), |link| link.callers.0.as_ref());
        let mut calls: Vec<_> = links.map(|link| link.call).collect();
        calls.reverse();
        calls
    }
}
