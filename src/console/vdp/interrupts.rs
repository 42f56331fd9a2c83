//! The external interrupt (level 2), the line's (level 4), the frame's (level 6) and the Z80's.

use serde::{Deserialize, Serialize};
use std::ops::Range;

use super::Vdp;
use crate::console::clock::{M68K_DIVIDER, MasterClock, TICKS_PER_LINE};

/// The 68000 samples its interrupt pins as an instruction's last bus cycle starts. A request that
/// comes later, as from the instruction's own write, waits for the next one (jgenesis 119).
const SAMPLING_TICKS: u64 = 4 * M68K_DIVIDER;
/// About 171.5 Z80 cycles, as BlastEm's author measured.
pub(super) const Z80_PULSE_TICKS: u64 = 2573;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Request {
    /// Stays set until it is acknowledged, even while the interrupt is disabled.
    pub(super) pending: bool,
    /// From when an instruction boundary sees it.
    pub(super) seen_from: MasterClock,
    /// When a boundary still sees a request that has since been disabled (jgenesis 482).
    pub(super) lingers: Range<MasterClock>,
}

impl Default for Request {
    fn default() -> Self {
        Self { pending: false, seen_from: MasterClock::NEVER, lingers: Range::default() }
    }
}

impl Request {
    fn update(&mut self, enabled: bool, now: MasterClock) {
        let seen_at = now + SAMPLING_TICKS;
        if self.pending && enabled {
            self.seen_from = self.seen_from.min(seen_at);
        } else if self.seen_from != MasterClock::NEVER {
            self.lingers = std::mem::replace(&mut self.seen_from, MasterClock::NEVER)..seen_at;
        }
    }

    #[inline(always)]
    fn is_seen(&self, now: MasterClock) -> bool {
        self.seen_from <= now || now < self.lingers.end && self.lingers.start <= now
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Interrupts {
    pub(super) external: Request,
    pub(super) line: Request,
    pub(super) frame: Request,
    pub(super) line_countdown: u8,
    pub(super) z80_pulse: Range<MasterClock>,
}

impl Vdp {
    /// The level that the 68000 sees at an instruction boundary, or 0.
    #[inline(always)]
    pub fn interrupt_level(&self, now: MasterClock) -> u8 {
        if self.interrupts.frame.is_seen(now) {
            6
        } else if self.interrupts.line.is_seen(now) {
            4
        } else if self.interrupts.external.is_seen(now) {
            2
        } else {
            0
        }
    }

    /// The VDP does not look at which level is acknowledged: it clears the one that it is
    /// requesting by then (jgenesis 254; Fatal Rewind needs it).
    pub fn acknowledge_interrupt(&mut self) {
        let Interrupts { frame, line, external, .. } = &mut self.interrupts;
        let mut requests = [frame, line, external].into_iter();
        if let Some(request) = requests.find(|request| request.seen_from != MasterClock::NEVER) {
            request.pending = false;
            request.seen_from = MasterClock::NEVER;
        }
    }

    /// When the Z80's interrupt pin was, or will be, held in this frame. Nothing acknowledges it.
    pub fn z80_interrupt_pulse(&self) -> Range<MasterClock> {
        self.interrupts.z80_pulse.clone()
    }

    /// If nothing writes to the VDP, then until this moment the 68000's interrupt level does not
    /// rise above `mask`, vertical blanking neither starts nor ends, and no frame ends.
    pub fn next_event(&self, mask: u8) -> MasterClock {
        let mut next = self.beam.next_landmark(self.height()).min(self.next_light);
        if let Some(moment) = self.next_stage.frame_interrupt_due(self) {
            next = next.min(moment);
        }
        if mask < 6 {
            next = next.min(self.interrupts.frame.seen_from);
        }
        if mask < 4 && self.registers.line_interrupt_enabled() {
            let lines = u64::from(self.interrupts.line_countdown) + 1;
            next = next.min(self.interrupts.line.seen_from);
            next = next.min(self.beam.line_start + lines * TICKS_PER_LINE + SAMPLING_TICKS);
        }
        if mask < 2 {
            next = next.min(self.interrupts.external.seen_from);
        }
        next
    }

    pub(super) fn frame_interrupt_pending(&self) -> bool {
        self.interrupts.frame.pending
    }

    pub(super) fn update_interrupt_pins(&mut self, now: MasterClock) {
        self.interrupts.line.update(self.registers.line_interrupt_enabled(), now);
        self.interrupts.frame.update(self.registers.frame_interrupt_enabled(), now);
    }

    /// Unlike the others, it is not remembered while it is disabled, as in Genesis Plus GX.
    pub(super) fn raise_external_interrupt(&mut self, now: MasterClock) {
        self.interrupts.external.pending = true;
        self.update_external_interrupt(now);
    }

    pub(super) fn update_external_interrupt(&mut self, now: MasterClock) {
        self.interrupts.external.pending &= self.registers.external_interrupt_enabled();
        self.interrupts.external.update(true, now);
    }

    /// The countdown runs as each drawn line ends, the one before the picture included. As a
    /// blanked line ends, it reloads.
    pub(super) fn count_line(&mut self, was_drawn: bool) {
        let interrupts = &mut self.interrupts;
        if was_drawn && interrupts.line_countdown > 0 {
            interrupts.line_countdown -= 1;
            return;
        }
        interrupts.line_countdown = self.registers.line_interrupt_interval();
        if was_drawn {
            interrupts.line.pending = true;
            self.update_interrupt_pins(self.now);
        }
    }

    pub(super) fn schedule_z80_interrupt(&mut self) {
        let start = self.beam.line_start + self.timing().frame_interrupt_tick().into();
        self.interrupts.z80_pulse = start..start + Z80_PULSE_TICKS;
    }

    pub(super) fn raise_frame_interrupt(&mut self) {
        self.interrupts.frame.pending = true;
        self.update_interrupt_pins(self.now);
    }
}
