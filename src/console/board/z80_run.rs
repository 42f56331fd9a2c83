//! Running the Z80, and skipping the turns of a loop in which it only waits.
//!
//! Such a loop is found by trying: if a turn changes no memory, stays off the 68000's bus and ends
//! with the registers it began with, so will the next, until the interrupt pin or the YM2612's
//! status changes.

use super::Board;
use super::z80_bus::{PROGRAM_IN_RAM_END, Z80Run, Z80Wires};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::observer::Event;
use crate::console::z80::{Aftermath, Z80};

const MOST_STEPS_IN_A_TURN: usize = 64;
/// 57 instructions at most, which any stack has room for.
const LONGEST_STEP: u64 = TICKS_PER_LINE;
/// A driver that was busy is left so long before the next try, and twice as long after each further failure.
const FEWEST_RUNS_BETWEEN_TRIES: u8 = 31;

/// What is known of the Z80's waiting. It saves work, and is no part of the state.
#[derive(Default)]
pub(super) struct Waiting {
    /// Up to here the Z80 does nothing that the 68000 could notice, so it may fall behind.
    pub until: MasterClock,
    runs_before_next_try: u8,
    /// Zero if the last try found a wait.
    last_pause: u8,
}

impl Board {
    /// Runs the instructions that start before a moment at which the 68000 changes something.
    #[inline(always)]
    pub(super) fn run_z80_to(&mut self, moment: MasterClock) {
        self.z80_waiting.until = MasterClock(0);
        self.run_z80_unless_waiting(moment);
        self.z80_waiting.until = MasterClock(0);
    }

    /// The same when only its use of the 68000's bus matters.
    #[inline(always)]
    pub(super) fn run_z80_unless_waiting(&mut self, moment: MasterClock) {
        if moment > self.z80_waiting.until && !self.z80_run.is_landing {
            self.advance_z80(moment);
            if self.hardware.z80.waits_for_vdp() {
                self.land_vdp_writes_before(moment);
            }
        }
    }

    /// Runs the Z80 as far toward a moment as it gets without a change on the 68000's side.
    #[inline(always)]
    pub(in crate::console) fn advance_z80(&mut self, moment: MasterClock) {
        let z80 = &self.hardware.z80;
        if z80.queued_since.is_some() || z80.is_running() && z80.clock < moment {
            self.run_z80(moment);
        }
    }

    #[inline(always)]
    pub(super) fn advance_z80_unless_waiting(&mut self, moment: MasterClock) {
        if moment > self.z80_waiting.until {
            self.advance_z80(moment);
        }
    }

    /// Most runs are one step of a busy driver, far from its interrupt.
    #[inline(never)]
    fn run_z80(&mut self, moment: MasterClock) {
        let z80 = &self.hardware.z80;
        let pulse = self.hardware.vdp.z80_interrupt_pulse();
        let is_plain = self.z80_waiting.runs_before_next_try > 0
            && z80.queued_since.is_none()
            && z80.posted.is_empty()
            && (pulse.end <= z80.clock || pulse.start >= moment)
            && moment <= z80.clock + LONGEST_STEP
            && z80.cpu.pc < PROGRAM_IN_RAM_END
            && self.shortcuts.catch_up_late
            && !self.is_watching_z80();
        if is_plain {
            let mut cpu = self.lend_z80();
            self.z80_waiting.until = MasterClock(0);
            self.z80_waiting.runs_before_next_try -= 1;
            self.z80_run = Z80Run::default();
            Z80Wires::<true>::step(self, &mut cpu, moment);
            self.keep_z80(cpu);
            if self.hardware.z80.clock >= moment && !self.z80_run.must_pause {
                return;
            }
        }
        self.run_z80_in_steps(moment);
    }

    /// A copy would be read with wide loads just after narrow stores, which stalls the host on every line.
    #[inline(always)]
    fn lend_z80(&mut self) -> Box<Z80> {
        std::mem::replace(&mut self.hardware.z80.cpu, self.spare_z80.take().unwrap_or_default())
    }

    #[inline(always)]
    fn keep_z80(&mut self, mut cpu: Box<Z80>) {
        if self.z80_run.has_hung {
            cpu.hang();
        }
        self.spare_z80 = Some(std::mem::replace(&mut self.hardware.z80.cpu, cpu));
    }

    #[inline(never)]
    fn run_z80_in_steps(&mut self, moment: MasterClock) {
        while self.z80_has_left_the_queue()
            && self.hardware.z80.is_running()
            && self.hardware.z80.clock < moment
            && !self.hardware.z80.waits_for_vdp()
        {
            let mut cpu = self.lend_z80();
            let clock = self.hardware.z80.clock;
            let pulse = self.hardware.vdp.z80_interrupt_pulse();
            let next_edge = [pulse.start, pulse.end].into_iter().find(|&edge| edge > clock);
            let next_edge = next_edge.unwrap_or(MasterClock::NEVER);
            let deadline = moment.min(next_edge);
            let interrupt_pin = pulse.contains(&clock);
            let is_watched = self.is_watching_z80();
            let tries_skipping = self.shortcuts.skip_polling
                && self.z80_waiting.runs_before_next_try == 0
                && !is_watched;
            self.z80_waiting.runs_before_next_try =
                self.z80_waiting.runs_before_next_try.saturating_sub(1);
            self.z80_waiting.until = MasterClock(0);
            self.z80_run = Z80Run { interrupt_pin, ..Z80Run::default() };
            if tries_skipping {
                self.skip_z80_waiting(&mut cpu, deadline, next_edge);
                self.z80_run.inputs_steady_until = None;
            }
            while self.hardware.z80.clock < deadline && !self.z80_run.must_pause {
                if is_watched {
                    self.step_watched_z80(&mut cpu);
                    continue;
                }
                let clock = self.hardware.z80.clock;
                self.step_z80(
                    &mut cpu,
                    if interrupt_pin { clock } else { deadline.min(clock + LONGEST_STEP) },
                );
            }
            self.keep_z80(cpu);
        }
    }

    /// The registers are apart from the board, so that the compiler knows that no bus access changes them.
    #[inline(always)]
    fn step_z80(&mut self, cpu: &mut Z80, end: MasterClock) {
        if cpu.pc < PROGRAM_IN_RAM_END && self.shortcuts.catch_up_late {
            Z80Wires::<true>::step(self, cpu, end);
        } else {
            self.step_z80_slowly(cpu);
        }
    }

    /// Takes one instruction, from anywhere.
    #[inline(always)]
    pub(super) fn step_z80_slowly(&mut self, cpu: &mut Z80) {
        Z80Wires::<false>::step(self, cpu, self.hardware.z80.clock);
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

    /// Runs up to one turn of what may be a waiting loop. If it is one, skips on toward the deadline.
    #[inline(never)]
    fn skip_z80_waiting(
        &mut self,
        cpu: &mut Z80,
        deadline: MasterClock,
        next_interrupt_edge: MasterClock,
    ) {
        let start = cpu.clone();
        let started_at = self.hardware.z80.clock;
        self.z80_run.inputs_steady_until = Some(next_interrupt_edge);
        for _ in 0..MOST_STEPS_IN_A_TURN {
            self.step_z80_slowly(cpu);
            let Some(steady_until) = self.z80_run.inputs_steady_until else { break };
            // R is the one register that may differ, so a loop must not look at it.
            if cpu.aftermath == Aftermath::CopiedInterruptEnable {
                break;
            }
            let clock = &mut self.hardware.z80.clock;
            if let Some(fetches) = cpu.fetches_since(&start) {
                let period = *clock - started_at;
                let turns = (steady_until.min(deadline) - *clock) / period;
                *clock += turns * period;
                cpu.advance_refresh(turns * u64::from(fetches));
                // The next interrupt is not scheduled yet if it lies past the VDP's next event.
                let horizon = steady_until.min(self.hardware.vdp.next_event(7));
                self.z80_waiting.until = MasterClock(horizon - MasterClock(period));
                self.z80_waiting.last_pause = 0;
                return;
            }
            if *clock >= deadline {
                return;
            }
        }
        let waiting = &mut self.z80_waiting;
        waiting.last_pause = waiting.last_pause.saturating_mul(2).max(FEWEST_RUNS_BETWEEN_TRIES);
        waiting.runs_before_next_try = waiting.last_pause;
    }
}
