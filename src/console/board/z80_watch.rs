//! Running the Z80 a step at a time for an observer, which sees what each step did.

use std::collections::VecDeque;

use super::Board;
use crate::console::clock::MasterClock;
use crate::console::observer::{Z80Access, Z80Step, Z80Watch};
use crate::console::z80::Z80;

/// No part of the state.
#[derive(Default)]
pub(super) struct Trail {
    watch: Z80Watch,
    /// Of the step under way.
    accesses: Vec<Z80Access>,
    unreported: VecDeque<Z80Step>,
}

impl Board {
    #[inline(always)]
    pub fn is_watching_z80(&self) -> bool {
        self.z80_trail.watch != Z80Watch::Off
    }

    #[inline(always)]
    pub fn is_watching_z80_closely(&self) -> bool {
        self.z80_trail.watch == Z80Watch::Close
    }

    /// The oldest step that has not been reported, which is taken now if its time has come.
    pub fn next_z80_step(&mut self) -> Option<Z80Step> {
        if let Some(step) = self.z80_trail.unreported.pop_front() {
            return Some(step);
        }
        let moment = self.now().min(self.hardware.z80.next_settlement);
        // The first call only ends a wait for DMA, which moves the Z80's clock.
        self.advance_z80(MasterClock(0));
        self.advance_z80(moment.min(self.hardware.z80.clock + 1));
        self.z80_trail.unreported.pop_front()
    }

    pub fn watch_z80(&mut self, watch: Z80Watch) {
        self.z80_trail.watch = watch;
        self.z80_trail.unreported.clear();
    }

    #[inline(always)]
    pub(super) fn note_z80_access(&mut self, address: u16, value: u8, replaced: Option<u8>) {
        if self.is_watching_z80() {
            let address = self.hardware.z80.main_address_of(address);
            let sound_register =
                replaced.and_then(|_| self.hardware.sound.register_behind(address));
            self.z80_trail.accesses.push(Z80Access { address, value, sound_register, replaced });
        }
    }

    #[inline(never)]
    pub(super) fn step_watched_z80(&mut self, cpu: &mut Z80) {
        let before = cpu.clone();
        let started_at = self.hardware.z80.clock;
        self.step_z80_slowly(cpu);
        self.z80_trail.unreported.push_back(Z80Step {
            is_interrupt: self.z80_run.interrupt_pin && before.accepts_interrupt(),
            before,
            after: cpu.clone(),
            time: started_at..self.hardware.z80.clock,
            accesses: std::mem::take(&mut self.z80_trail.accesses),
        });
    }
}
