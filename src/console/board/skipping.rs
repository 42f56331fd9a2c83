//! Moving the 68000's clock over whole turns of a polling loop.

use super::Board;
use super::cpu_clock::CpuClock;
use super::memory_map::Device;
use super::ram_refresh::RamRefresh;
use super::video_ports::Port;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::polling::MOST_INSTRUCTIONS;
use crate::console::vdp::status;

/// The turns that really run before anything can look: one to clear the status flags that built up
/// meanwhile, and one to read the status as it would have been.
const REAL_TURNS: u64 = 2;

/// One turn of a polling loop, as it was timed.
pub(crate) struct Turn {
    began_at: CpuClock,
    ram_accesses_before: u32,
    /// The cycles and the accesses to work RAM up to each instruction boundary, from the head's on.
    boundaries: [(u32, u32); MOST_INSTRUCTIONS + 1],
    instructions: usize,
}

impl Turn {
    pub fn begin(board: &Board) -> Self {
        Self {
            began_at: board.hardware.clock,
            ram_accesses_before: board.hardware.ram_refresh.accesses,
            boundaries: Default::default(),
            instructions: 0,
        }
    }

    pub fn add_instruction(&mut self, board: &Board) {
        let cycles = board.hardware.clock.since(self.began_at) as u32;
        let ram_accesses = board.hardware.ram_refresh.accesses - self.ram_accesses_before;
        self.instructions += 1;
        self.boundaries[self.instructions] = (cycles, ram_accesses);
    }

    fn cycles(&self) -> u64 {
        self.boundaries[self.instructions].0.into()
    }

    /// Turn after turn, up to the first instruction boundary from so many cycles on.
    #[inline(always)]
    fn ram_accesses_within(&self, cycles: u64) -> u32 {
        let (period, in_each_turn) = self.boundaries[self.instructions];
        if in_each_turn == 0 {
            return 0;
        }
        let (turns, rest) = (cycles as u32 / period, cycles as u32 % period);
        let next_boundary = self.boundaries.iter().find(|&&(cycles, _)| cycles >= rest);
        turns * in_each_turn + next_boundary.map_or(0, |&(_, accesses)| accesses)
    }
}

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

    /// With the 68000 at the head of a loop, skips turns like the one that was timed, up to shortly
    /// before `wake`, or before the Z80 needs attention. Returns how many.
    ///
    /// Each line's delays are added as they fall due: the order of additions makes no difference, as
    /// long as the real turns come after them all.
    pub fn skip_turns(&mut self, turn: &Turn, wake: MasterClock) -> u64 {
        let room_needed = (REAL_TURNS + 3) * turn.cycles() + RamRefresh::MOST_CYCLES_IN_A_LINE;
        let mut ram_accesses_counted = 0;
        while self.hardware.z80.next_settlement < wake {
            let settlement = self.hardware.z80.next_settlement;
            self.advance_z80_unless_waiting(settlement);
            let settles_at = CpuClock::reaching(settlement);
            let room = CpuClock::reaching(wake.min(settlement + TICKS_PER_LINE)).since(settles_at);
            let hardware = &mut self.hardware;
            if hardware.z80.needs_attention() || room < room_needed + hardware.z80.cycles_owed() {
                break;
            }
            let ram_accesses = turn.ram_accesses_within(settles_at.since(hardware.clock));
            hardware.ram_refresh.accesses += ram_accesses - ram_accesses_counted;
            ram_accesses_counted = ram_accesses;
            hardware.settle_line(true);
            hardware.pay_for_z80(true);
            self.pay_for_ram_refresh();
        }
        let hardware = &mut self.hardware;
        let limit = CpuClock::reaching(wake.min(hardware.z80.next_settlement));
        let turns = (limit.since(hardware.clock) / turn.cycles()).saturating_sub(REAL_TURNS);
        let cycles = turns * turn.cycles();
        hardware.clock.spend(cycles);
        hardware.ram_refresh.accesses += turn.ram_accesses_within(cycles) - ram_accesses_counted;
        turns
    }
}
