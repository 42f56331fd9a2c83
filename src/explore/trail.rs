//! The inputs that lead from the search's start to some moment. Trails share their beginnings.

use crate::console::address::Address;
use crate::debug::actions::Pads;
use crate::debug::pages::{Charge, Ledger};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(super) struct Trail(Option<Arc<Leg>>);

pub(super) struct Leg {
    before: Trail,
    /// One for each frame.
    pub inputs: Box<[Pads]>,
    /// The instructions that no earlier leg ran.
    pub new_code: Box<[Address]>,
    /// With those of the legs before.
    frames: u64,
    _charge: Charge,
}

impl Leg {
    /// The same for the same leg, as long as it lives.
    pub fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

/// A long trail would overflow the stack if each leg dropped the one before.
impl Drop for Leg {
    fn drop(&mut self) {
        let mut next = self.before.0.take();
        while let Some(mut leg) = next.and_then(Arc::into_inner) {
            next = leg.before.0.take();
        }
    }
}

impl Trail {
    pub fn continued(&self, inputs: &[Pads], new_code: &[Address], ledger: &Ledger) -> Self {
        Self(Some(Arc::new(Leg {
            before: self.clone(),
            inputs: inputs.into(),
            new_code: new_code.into(),
            frames: self.frames() + inputs.len() as u64,
            _charge: ledger.charge(size_of::<Leg>() + size_of_val(inputs) + size_of_val(new_code)),
        })))
    }

    pub fn frames(&self) -> u64 {
        self.0.as_ref().map_or(0, |leg| leg.frames)
    }

    /// The last first.
    pub fn legs(&self) -> impl Iterator<Item = &Leg> {
        std::iter::successors(self.0.as_deref(), |leg| leg.before.0.as_deref())
    }

    pub fn inputs(&self) -> Vec<Pads> {
        let legs: Vec<_> = self.legs().collect();
        legs.iter().rev().flat_map(|leg| leg.inputs.iter().copied()).collect()
    }

    pub fn last_input(&self) -> Pads {
        self.legs().find_map(|leg| leg.inputs.last().copied()).unwrap_or_default()
    }

    /// Every instruction that runs along it, each once.
    pub fn code(&self) -> impl Iterator<Item = Address> {
        self.legs().flat_map(|leg| leg.new_code.iter().copied())
    }
}
