//! Moving the 68000's clock over whole turns of a polling loop.

use super::Board;
use super::cpu_clock::CpuClock;
use super::memory_map::Device;
use super::video_ports::Port;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::vdp::status;

/// The turns that really run before anything can look: one to clear the status flags that built up
/// meanwhile, and one to read the status as it would have been.
const REAL_TURNS: u64 = 2;

impl Board {
    /// A word of unbanked ROM or of work RAM.
    #[inline(always)]
    pub fn plain_word(&self, address: Address) -> Option<u16> {
        match address.in_work_ram() {
            Some(_) => Some(self.ram_word(address.get())),
            None => self.fast.plain_rom().get(address.get() as usize / 2).copied(),
        }
    }

    /// The bits of a word that may change before the VDP's next event, without a write. `None` if
    /// reads of it cannot be skipped.
    pub fn noise_in_word(&self, address: Address) -> Option<u16> {
        const EACH_LINE: u16 =
            status::HORIZONTAL_BLANK | status::SPRITE_COLLISION | status::SPRITE_OVERFLOW;
        const WHILE_BUSY: u16 = status::DMA_BUSY | status::FIFO_EMPTY | status::FIFO_FULL;
        match (Device::at(address), Port::at(address.get())) {
            (Device::Vdp, Port::Control) if self.hardware.vdp.is_busy() => {
                Some(EACH_LINE | WHILE_BUSY)
            }
            (Device::Vdp, Port::Control) => Some(EACH_LINE),
            _ => self.plain_word(address).map(|_| 0),
        }
    }

    /// With the 68000 at the head of a loop that takes `period` cycles, skips turns up to shortly
    /// before `wake`, or before a write of the Z80's lands. Returns how many.
    ///
    /// The Z80's delays are added as they fall due: the order of additions makes no difference, as
    /// long as the real turns come after them all.
    pub fn skip_turns(&mut self, period: u64, wake: MasterClock) -> u64 {
        let room_needed = (REAL_TURNS + 3) * period;
        while self.hardware.z80.next_settlement < wake {
            let settlement = self.hardware.z80.next_settlement;
            self.run_z80_unless_waiting(settlement);
            let room = CpuClock::reaching(wake.min(settlement + TICKS_PER_LINE))
                .since(CpuClock::reaching(settlement));
            let z80 = &self.hardware.z80;
            if !z80.posted_writes.is_empty() || room < room_needed + z80.cycles_owed() {
                break;
            }
            self.settle_with_z80(true);
        }
        let limit = CpuClock::reaching(wake.min(self.hardware.z80.next_settlement));
        let turns = (limit.since(self.hardware.clock) / period).saturating_sub(REAL_TURNS);
        self.hardware.clock.spend(turns * period);
        turns
    }
}
