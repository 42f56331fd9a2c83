//! Running the Z80, and skipping the turns of a loop in which it only waits.
//!
//! Such a loop is found by trying: if a turn changes no memory, stays off the 68000's bus and ends
//! with the registers it began with, so will the next, until the interrupt pin or the YM2612's
//! status changes.

use super::Board;
use super::z80_bus::Z80Wires;
use crate::console::clock::MasterClock;
use crate::console::observer::Event;
use crate::console::z80::{Aftermath, Z80};

const MOST_STEPS_IN_A_TURN: usize = 64;
/// A driver that is always busy is tried only this seldom.
const RUNS_BETWEEN_TRIES: u8 = 31;

/// What is known of the Z80's waiting. It saves work, and is no part of the state.
#[derive(Default)]
pub(super) struct Waiting {
    /// Up to here the Z80 does nothing that the 68000 could notice, so it may fall behind.
    pub until: MasterClock,
    runs_before_next_try: u8,
}

impl Board {
    /// Runs the instructions that start before a moment.
    #[inline(always)]
    pub(super) fn run_z80_to(&mut self, moment: MasterClock) {
        self.advance_z80(moment);
        // The caller is about to change something.
        self.z80_waiting.until = MasterClock(0);
    }

    #[inline(always)]
    fn advance_z80(&mut self, moment: MasterClock) {
        let z80 = &self.hardware.z80;
        if z80.queued_since.is_some() || z80.is_running() && z80.clock < moment {
            self.run_z80(moment);
        }
    }

    /// The same when only its effects on the 68000's bus matter.
    #[inline(always)]
    pub(super) fn run_z80_to_settlement(&mut self) {
        if self.hardware.z80.next_settlement > self.z80_waiting.until {
            self.advance_z80(self.hardware.z80.next_settlement);
        }
    }

    #[inline(never)]
    fn run_z80(&mut self, moment: MasterClock) {
        while self.z80_has_left_the_queue()
            && self.hardware.z80.is_running()
            && self.hardware.z80.clock < moment
        {
            let (mut cpu, clock) = (self.hardware.z80.cpu.clone(), self.hardware.z80.clock);
            let pulse = self.hardware.vdp.z80_interrupt_pulse();
            let next_edge = [pulse.start, pulse.end].into_iter().find(|&edge| edge > clock);
            let next_edge = next_edge.unwrap_or(MasterClock::NEVER);
            let tries_skipping =
                self.shortcuts.skip_polling && self.z80_waiting.runs_before_next_try == 0;
            self.z80_waiting.runs_before_next_try =
                self.z80_waiting.runs_before_next_try.saturating_sub(1);
            self.z80_waiting.until = MasterClock(0);
            let mut wires =
                Z80Wires::new(self, clock, moment.min(next_edge), pulse.contains(&clock));
            if tries_skipping {
                skip_waiting(&mut cpu, &mut wires, next_edge);
            }
            run_to_deadline(&mut cpu, &mut wires);
            let clock = wires.clock;
            (self.hardware.z80.cpu, self.hardware.z80.clock) = (cpu, clock);
        }
    }

    /// An instruction that found the bus taken by DMA is run at once, and delayed afterwards.
    fn z80_has_left_the_queue(&mut self) -> bool {
        let z80 = &mut self.hardware.z80;
        if let (Some(since), Some(released)) =
            (z80.queued_since, self.hardware.vdp.bus_released_at())
        {
            z80.queued_since = None;
            z80.clock += released - since;
            if since >= released {
                z80.owe_one_access();
            } else {
                self.note(Event::Z80MetDma);
            }
        }
        self.hardware.z80.queued_since.is_none()
    }
}

#[inline(never)]
fn run_to_deadline(cpu: &mut Z80, wires: &mut Z80Wires) {
    while wires.clock < wires.deadline {
        cpu.step(wires);
    }
}

/// Runs up to one turn of what may be a waiting loop. If it is one, skips on toward the deadline.
#[inline(never)]
fn skip_waiting(cpu: &mut Z80, wires: &mut Z80Wires, next_interrupt_edge: MasterClock) {
    let (start, started_at, deadline) = (cpu.clone(), wires.clock, wires.deadline);
    for _ in 0..MOST_STEPS_IN_A_TURN {
        // A deadline just ahead gives one step, without a second copy of the instruction set.
        wires.deadline = wires.clock + 1;
        run_to_deadline(cpu, wires);
        if wires.deadline > MasterClock(0) {
            wires.deadline = deadline;
        }
        // R is the one register that may differ, so a loop must not look at it.
        if wires.has_acted || cpu.aftermath == Aftermath::CopiedInterruptEnable {
            break;
        }
        if let Some(fetches) = cpu.fetches_since(&start) {
            let period = wires.clock - started_at;
            let steady_until = wires.inputs_steady_until.min(next_interrupt_edge);
            let turns = (steady_until.min(wires.deadline) - wires.clock) / period;
            wires.clock += turns * period;
            cpu.advance_refresh(turns * u64::from(fetches));
            // The next interrupt is not scheduled yet if it lies past the VDP's next event.
            let horizon = steady_until.min(wires.board.hardware.vdp.next_event(7));
            wires.board.z80_waiting.until = MasterClock(horizon - MasterClock(period));
            return;
        }
        if wires.clock >= wires.deadline {
            return;
        }
    }
    wires.board.z80_waiting.runs_before_next_try = RUNS_BETWEEN_TRIES;
}
