//! Tables of handlers, and how a handler is entered and left.

use super::decode::{decode, illegal};
use super::{Core, M68k, M68kBus, Outcome};

/// Where an instruction may lead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Course {
    Onward,
    /// Bcc, BRA and DBcc.
    Branch,
    /// Jumps, calls, returns, stack frames and NOP.
    Control,
}

/// A way of running handlers.
pub(crate) trait Dispatch {
    type Core<'a>: Core;
    type Machine;
    /// What goes into a handler in the host's registers.
    type Carried;

    fn run(
        machine: &mut Self::Machine,
        carried: Self::Carried,
        course: Course,
        instruction: impl FnOnce(&mut Self::Core<'_>) -> Outcome,
    );
}

pub(super) type Handler<D> = fn(&mut <D as Dispatch>::Machine, <D as Dispatch>::Carried, u16);

/// A handler for each of the 65,536 opcodes.
pub(crate) struct Handlers<D: Dispatch>(Box<[Handler<D>; 0x1_0000]>);

impl<D: Dispatch> Default for Handlers<D> {
    fn default() -> Self {
        let handlers: Box<[Handler<D>]> =
            (0..=u16::MAX).map(|opcode| decode::<D>(opcode).unwrap_or(illegal::<D>())).collect();
        Self(handlers.try_into().unwrap_or_else(|_| unreachable!("there is one for each u16")))
    }
}

impl<D: Dispatch> Handlers<D> {
    #[inline(always)]
    pub fn table(&self) -> &[Handler<D>; 0x1_0000] {
        &self.0
    }
}

/// The handlers that run one instruction on the whole CPU.
pub struct Decoder<B: M68kBus>(Handlers<M68k<B>>);

impl<B: M68kBus> Default for Decoder<B> {
    fn default() -> Self {
        Self(Handlers::default())
    }
}

impl<B: M68kBus> Dispatch for M68k<B> {
    type Core<'a> = Self;
    type Machine = Self;
    type Carried = ();

    #[inline(always)]
    fn run(cpu: &mut Self, (): (), _: Course, instruction: impl FnOnce(&mut Self) -> Outcome) {
        // An aborted instruction leaves the CPU at its exception's handler: nothing is left to do.
        let _ = instruction(cpu);
    }
}

impl<B: M68kBus> M68k<B> {
    /// Runs the prefetched instruction, with any exception that it raises other than a trace.
    #[inline(always)]
    pub fn execute(&mut self, decoder: &Decoder<B>) {
        let opcode = self.registers.opcode;
        decoder.0.table()[usize::from(opcode)](self, (), opcode);
    }
}
