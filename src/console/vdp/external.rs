//! The HL pin, by which a light gun latches the HV counter and raises the external interrupt.

use super::Vdp;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};

impl Vdp {
    /// At a moment near the present. The counter is latched in any case, and shown only if asked for.
    pub fn lower_hl(&mut self, moment: MasterClock) {
        self.beam.latched_counter = self.running_counter_at(moment);
        self.raise_external_interrupt(moment);
    }

    /// The first moment after `now` that lies `delay` ticks after the drawing of a pixel.
    pub fn moment_at_pixel(&self, [x, y]: [u16; 2], delay: u64, now: MasterClock) -> MasterClock {
        let beam = &self.beam;
        let field_start = beam.line_start.0.saturating_sub(u64::from(beam.line) * TICKS_PER_LINE);
        let tick = self.timing().first_pixel_tick() + x * self.timing().pixel_ticks;
        let moment =
            MasterClock(field_start + u64::from(y) * TICKS_PER_LINE + u64::from(tick) + delay);
        if moment > now { moment } else { moment + u64::from(beam.field_lines) * TICKS_PER_LINE }
    }
}
