//! The Z80's side of the board, and the YM2612.

use super::{Reporter, Rule};
use crate::console::clock::MasterClock;
use crate::console::observer::{Access, Event};
use crate::console::vdp::DmaKind;

/// One of the YM2612's internal cycles.
const FM_CYCLE_TICKS: u64 = 42;

#[derive(Clone, Default)]
pub(super) struct SoundCheck {
    fm_address: u8,
    fm_ready_at: MasterClock,
    dma_source: u32,
}

impl SoundCheck {
    #[inline(always)]
    pub fn saw(&mut self, event: &Event, reporter: &mut Reporter) {
        match *event {
            Event::Read(Access { address, .. }) | Event::Write(Access { address, .. }, _)
                if address.get() >> 16 == 0xA0
                    && !reporter.console.hardware().z80.bus_granted() =>
            {
                let cause = if reporter.console.hardware().z80.bus_requested {
                    "the Z80 in reset"
                } else {
                    "no bus request"
                };
                reporter.report(Rule::Z80_BUS_NOT_HELD, || {
                    format!("an access to {address} with {cause}")
                });
            }
            Event::FmWrite { at, port, value, by_z80 } => {
                self.check_fm_write(at, port, value, by_z80, reporter)
            }
            Event::DmaStarted(transfer) if transfer.kind == DmaKind::FromBus => {
                self.dma_source = transfer.source
            }
            Event::Z80MetDma => {
                let source = self.dma_source;
                reporter.report_at(Rule::Z80_BUS_DURING_DMA, None, || {
                    format!("the Z80 asked for the 68000's bus during a DMA from 0x{source:06X}")
                });
            }
            _ => {}
        }
    }

    /// The busy flag stays up far longer than the chip needs, and drivers that count cycles ignore
    /// it. What counts is that an operator's register comes round every 12 cycles and a channel's
    /// every 6, and that the next write replaces the pending one (Kabuto's notes).
    fn check_fm_write(
        &mut self,
        at: MasterClock,
        port: u8,
        value: u8,
        by_z80: bool,
        reporter: &mut Reporter,
    ) {
        if at < self.fm_ready_at {
            let writer = if by_z80 { "Z80" } else { "68000" };
            let register = self.fm_address;
            let early = (self.fm_ready_at - at).div_ceil(FM_CYCLE_TICKS);
            reporter.report_at(Rule::FM_BUSY, (!by_z80).then(|| reporter.site()), || {
                format!("the {writer} wrote to the YM2612 while it was still storing register 0x{register:02X}, for up to {early} more of its cycles")
            });
        }
        let cycles = match (port & 1, self.fm_address) {
            (0, _) | (_, ..0x30) => 0,
            (_, ..0xA0) => 12,
            _ => 6,
        };
        self.fm_ready_at = at + cycles * FM_CYCLE_TICKS;
        if port & 1 == 0 {
            self.fm_address = value;
        }
    }
}
