//! Running the 68000's code in ROM as a chain, in which each handler ends by calling the next.
//!
//! ROM does not change, so the prefetch queue need not be kept, and an instruction that touches only
//! ROM and work RAM needs no clock. The program counter and the time left stay in the host's
//! registers, and a handler calls nothing else, so it saves none. One that meets anything else gives
//! up, and the whole CPU runs that instruction from its start.

mod link;
#[cfg(test)]
mod tests;
mod vdp_writes;

use std::ops::Range;
use std::sync::LazyLock;

use super::Board;
use super::tally::Tally;
use crate::console::address::Address;
use crate::console::clock::{M68K_DIVIDER, TICKS_PER_LINE};
use crate::console::m68k::{Handlers, M68k};
use crate::console::observer::Leeway;
use crate::console::vdp::Burst;
use vdp_writes::VdpWrite;

static HANDLERS: LazyLock<Handlers<Chain>> = LazyLock::new(Handlers::default);

const ACCESS_CYCLES: u32 = super::fast_paths::ACCESS_CYCLES as u32;
/// The longest instruction, and the two words that are prefetched after it.
const BYTES_READ_AHEAD: u32 = 14;
/// An unoptimised build uses stack for each instruction. Only an edited state has a longer slice.
const MOST_CYCLES: i64 = (2 * TICKS_PER_LINE / M68K_DIVIDER) as i64;

type Cpu = M68k<Board>;
type Table = [fn(&mut Cpu, Place, u16); 0x1_0000];

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Cycles since the slice's deadline, and accesses to work RAM.
    tally: Tally,
    pc: u32,
}

pub(super) struct Chain {
    table: &'static Table,
    leeway: Leeway,
    /// An instruction that starts below this reads nothing of itself but plain ROM.
    rom_end: u32,
    /// The same within the leeway.
    code_end: u32,
    /// Writes to work RAM are marked or watched.
    minds_writes: bool,
    vdp_write: VdpWrite,
    burst: Burst,
    /// Where the last chain's last instruction lay, or `None` if it gave up at the next. A handler that
    /// returned this would not end in a jump.
    ended_with: Option<Address>,
}

impl Default for Chain {
    fn default() -> Self {
        Self {
            table: HANDLERS.table(),
            leeway: Leeway::ANY,
            rom_end: 0,
            code_end: 0,
            minds_writes: false,
            vdp_write: VdpWrite::default(),
            burst: Burst::default(),
            ended_with: None,
        }
    }
}

impl Board {
    #[inline(always)]
    pub fn set_leeway(&mut self, leeway: Leeway) {
        let chain = &mut self.chain;
        chain.code_end = chain.rom_end.min(leeway.code_end);
        chain.minds_writes = self.fast.marks_ram || leeway.watched_ram != [0; 2];
        chain.leeway = leeway;
    }

    #[inline(always)]
    pub fn move_leeway(&mut self, code: Range<u32>) {
        let Chain { leeway, code_end, rom_end, .. } = &mut self.chain;
        *code_end = code.end.min(*rom_end);
        (leeway.code_start, leeway.code_end) = (code.start, code.end);
    }

    #[inline(always)]
    pub fn rom_word(&self, address: Address) -> u16 {
        self.fast.rom_word(address.get())
    }

    /// The observer has ignored this step. If it closed a short loop, it will ignore the next turn's too.
    #[inline(always)]
    pub fn allow_loop(&mut self, from: u32, to: u32) {
        let leeway = &mut self.chain.leeway;
        if from.wrapping_sub(to) <= leeway.longest_loop {
            leeway.quiet_branch = from;
        }
    }

    /// To be called when its mapping may have changed.
    pub(super) fn fit_chain_to_cartridge(&mut self) {
        self.chain.rom_end =
            (2 * self.fast.plain_rom().len() as u32).saturating_sub(BYTES_READ_AHEAD);
        self.set_leeway(self.chain.leeway);
    }

    #[inline(always)]
    fn tally(&self) -> Tally {
        Tally::new(self.hardware.clock.cycles_after(self.deadline), 0)
    }

    #[inline(always)]
    fn settle_tally(&mut self, tally: Tally) {
        self.hardware.clock = self.deadline.offset(tally.time());
        self.hardware.ram_refresh.count_accesses(tally.count().into());
    }
}

impl Cpu {
    /// Runs instructions to the slice's end, or as far as the leeway goes. Returns the address of the
    /// last, or `None` if the next needs the whole CPU.
    #[inline(always)]
    pub(in crate::console) fn run_chain(&mut self) -> Option<Address> {
        let pc = self.registers.pc();
        let board = &self.bus;
        // An edit of the ROM, or a switch of banks, leaves the old words in the queue.
        let is_ready = pc < board.chain.code_end
            && pc & 1 == 0
            && board.tally().time() > -MOST_CYCLES
            && self.registers.prefetch_queue() == board.fast.rom_words(pc);
        if !is_ready {
            return None;
        }
        go_on(self, Place { pc, tally: board.tally() });
        self.bus.finish_burst();
        self.bus.chain.ended_with.take()
    }
}

#[inline(always)]
fn go_on(cpu: &mut Cpu, place: Place) {
    let opcode = cpu.bus.fast.rom_word(place.pc);
    cpu.bus.chain.table[usize::from(opcode)](cpu, place, opcode)
}

#[inline(always)]
fn stop_at(cpu: &mut Cpu, Place { pc, tally }: Place) {
    cpu.bus.settle_tally(tally);
    cpu.registers.set_pc(pc, cpu.bus.fast.rom_words(pc));
}

#[inline(never)]
fn leave(cpu: &mut Cpu, place: Place, last: u32) {
    stop_at(cpu, place);
    cpu.bus.chain.ended_with = Some(Address::new(last));
}

/// With one way out, the compiler would work out both of its conditions before it branched.
#[inline(never)]
fn leave_at_deadline(cpu: &mut Cpu, place: Place, last: u32) {
    leave(cpu, place, last)
}

#[inline(never)]
fn give_up(cpu: &mut Cpu, place: Place) {
    stop_at(cpu, place)
}
