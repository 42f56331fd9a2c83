//! The 68000 in a save state, which is always taken between two instructions.

use super::registers::{Activity, Registers, STACK_POINTER};
use crate::console::description::{Checked, Description, Reader, list, named_values};

const DATA_REGISTERS: usize = 8;
/// A0 to A6. A7 is one of the two stack pointers.
const ADDRESS_REGISTERS: usize = 7;

named_values!(Activity { Running => "running", Stopped => "stopped", Halted => "halted" });

impl Registers {
    pub(in crate::console) fn describe(&self) -> Description {
        let (data, addresses) = self.general[..STACK_POINTER].split_at(DATA_REGISTERS);
        let [user_stack, supervisor_stack] = self.stack_pointers();
        Description::new()
            .with("d", list(data.iter().copied()))
            .with("a", list(addresses.iter().copied()))
            .with("usp", user_stack)
            .with("ssp", supervisor_stack)
            .with("sr", self.status())
            .with("pc", self.pc())
            .with("prefetch_queue", list(self.prefetch_queue()))
            .with("activity", self.activity)
    }

    pub(in crate::console) fn from_description(from: &Reader) -> Checked<Self> {
        let data: [u32; DATA_REGISTERS] = from.key("d").read()?;
        let addresses: [u32; ADDRESS_REGISTERS] = from.key("a").read()?;
        let mut registers = Self { activity: from.key("activity").read()?, ..Self::default() };
        registers.general[..DATA_REGISTERS].copy_from_slice(&data);
        registers.general[DATA_REGISTERS..STACK_POINTER].copy_from_slice(&addresses);
        // The mode comes first, as it decides which stack pointer is A7.
        registers.set_status(from.key("sr").read()?);
        registers.set_stack_pointers([from.key("usp").read()?, from.key("ssp").read()?]);
        registers.set_pc(from.key("pc").read()?, from.key("prefetch_queue").read()?);
        Ok(registers)
    }
}
