//! The Z80 that drives the sound chips: an NMOS part, with its undocumented instructions and flags.
//!
//! The bus keeps the time: every T-state of an instruction is spent in one of its calls. Nothing in
//! the console drives the NMI pin, so there is no non-maskable interrupt.

mod arithmetic;
mod bits;
mod description;
mod dispatch;
mod extended;
mod instructions;
mod named;
mod operands;
#[cfg(test)]
mod tests;
mod transfers;

pub(crate) use named::Z80Register;

use serde::{Deserialize, Serialize};

/// Passed by value, so that a small one stays in the host's registers.
pub trait Z80Bus {
    /// Takes 4 T-states.
    fn fetch_opcode(&mut self, address: u16) -> u8;
    /// Takes 3 T-states.
    fn read(&mut self, address: u16) -> u8;
    /// A read of the bytes that follow an opcode.
    #[inline(always)]
    fn read_operand(&mut self, address: u16) -> u8 {
        self.read(address)
    }
    /// Takes 3 T-states.
    fn write(&mut self, address: u16, value: u8);
    /// Takes 4 T-states.
    fn input(&mut self, port: u16) -> u8;
    /// Takes 4 T-states.
    fn output(&mut self, port: u16, value: u8);
    fn idle(&mut self, t_states: u32);
    fn interrupt_requested(&self) -> bool;

    /// Whether the step also takes the next instruction, without a look at the interrupt pin. It comes
    /// with its address if it may not be the one that follows. An unoptimised build uses stack for each,
    /// so the bus must soon say no.
    fn lets_step_go_on(&self, _jumped_to: Option<u16>) -> bool {
        false
    }

    /// Spends up to so many turns of a loop that only counts, each one instruction of so many T-states,
    /// as far as the step would go on after them. Returns how many.
    fn spend_turns(&mut self, _most: u8, _t_states: u32) -> u8 {
        0
    }

    /// Advances R. A bus may put that off until [`Self::settle_refresh`].
    #[inline(always)]
    fn refresh(&mut self, cpu: &mut Z80) {
        cpu.advance_refresh(1);
    }

    fn settle_refresh(&mut self, _cpu: &mut Z80) {}
}

/// What the last step left behind that the next one can notice. These exclude each other, so one
/// store per instruction keeps them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aftermath {
    Nothing,
    /// The latch known as Q holds a copy of the flags, which SCF and CCF leak.
    WroteFlags,
    /// LD A,I or LD A,R, which write the flags too. An interrupt taken now clears the parity flag.
    CopiedInterruptEnable,
    /// No interrupt is taken straight after EI.
    EnabledInterrupts,
    Halted,
    /// The last of several prefixes in a row has been fetched, and its instruction has not.
    PrefixIx,
    PrefixIy,
}

/// Registers that one instruction moves together are kept apart. Side by side they would be read
/// with one wide load, which stalls the host after a narrow store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub struct Z80 {
    pub bc: u16,
    pub ix: u16,
    pub de: u16,
    pub iy: u16,
    pub hl: u16,
    pub sp: u16,
    pub alternate_bc: u16,
    pub pc: u16,
    pub alternate_de: u16,
    /// The internal address latch, also known as MEMPTR. BIT n,(HL) leaks it into the flags.
    pub wz: u16,
    pub alternate_hl: u16,
    pub alternate_af: u16,
    pub a: u8,
    pub i: u8,
    pub f: u8,
    /// Counts opcode fetches. Only its low seven bits are R's.
    refresh_count: u8,
    refresh_top_bit: u8,
    pub iff1: bool,
    pub iff2: bool,
    pub interrupt_mode: u8,
    pub aftermath: Aftermath,
}

impl Default for Z80 {
    fn default() -> Self {
        Self {
            a: 0xFF,
            f: 0xFF,
            bc: 0,
            de: 0,
            hl: 0,
            ix: 0xFFFF,
            iy: 0xFFFF,
            sp: 0xFFFF,
            pc: 0,
            wz: 0,
            alternate_af: 0,
            alternate_bc: 0,
            alternate_de: 0,
            alternate_hl: 0,
            i: 0,
            refresh_count: 0,
            refresh_top_bit: 0,
            iff1: false,
            iff2: false,
            interrupt_mode: 0,
            aftermath: Aftermath::Nothing,
        }
    }
}

impl Z80 {
    /// The reset pin leaves the general registers as they are.
    pub fn reset(&mut self) {
        self.pc = 0;
        self.wz = 0;
        self.i = 0;
        self.set_r(0);
        self.iff1 = false;
        self.iff2 = false;
        self.interrupt_mode = 0;
        self.aftermath = Aftermath::Nothing;
    }

    /// While halted, each step is one opcode fetch that changes nothing but R.
    pub fn is_halted(&self) -> bool {
        self.aftermath == Aftermath::Halted
    }

    pub fn accepts_interrupt(&self) -> bool {
        use Aftermath::{EnabledInterrupts, PrefixIx, PrefixIy};
        self.iff1 && !matches!(self.aftermath, EnabledInterrupts | PrefixIx | PrefixIy)
    }

    /// Nothing but a reset moves it on, as when it waits for an answer that never comes.
    pub fn hang(&mut self) {
        self.iff1 = false;
        self.aftermath = Aftermath::Halted;
    }

    #[inline(always)]
    pub fn r(&self) -> u8 {
        self.refresh_count & 0x7F | self.refresh_top_bit
    }

    #[inline(always)]
    pub fn set_r(&mut self, value: u8) {
        self.refresh_count = value;
        self.refresh_top_bit = value & 0x80;
    }

    /// Accounts for opcode fetches that were skipped.
    #[inline(always)]
    pub fn advance_refresh(&mut self, fetches: u64) {
        self.refresh_count = self.refresh_count.wrapping_add(fetches as u8);
    }

    /// If the two states differ only in R, the opcode fetches between them, modulo 256.
    pub fn fetches_since(&self, earlier: &Self) -> Option<u8> {
        let same = Self { refresh_count: earlier.refresh_count, ..*self } == *earlier;
        same.then(|| self.refresh_count.wrapping_sub(earlier.refresh_count))
    }
}
