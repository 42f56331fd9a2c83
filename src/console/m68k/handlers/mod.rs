//! The instruction handlers. Each lists its bus cycles and idle cycles in the microcode's order.
//!
//! Those in traits run on any [`Core`](super::Core). The rest need the whole CPU.

mod arithmetic;
mod bits;
mod flow;
mod moves;
mod multiply;
mod split_accesses;
mod system;

pub(super) use arithmetic::{Arithmetic, unary};
pub(super) use bits::{Bits, bit_operation};
pub(super) use flow::Flow;
pub(super) use moves::Moves;
pub(super) use multiply::Multiply;
