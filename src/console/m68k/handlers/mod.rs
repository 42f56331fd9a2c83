//! The instruction handlers. Each lists its bus cycles and idle cycles in the microcode's order.

mod arithmetic;
mod bits;
mod flow;
mod moves;
mod multiply;
mod system;

pub(super) use arithmetic::unary;
pub(super) use bits::bit_operation;
