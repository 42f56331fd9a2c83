//! The machine as it was before a step of the Z80's, for a breakpoint's condition. A step is reported
//! only once it has been taken.

use crate::console::Space;
use crate::console::address::Address;
use crate::console::observer::Z80Step;
use crate::symbols::machine::{ConsoleView, Location, Machine, Register};

pub(in crate::inspector) struct BeforeStep<'a> {
    pub after: ConsoleView<'a>,
    pub step: &'a Z80Step,
}

impl Machine for BeforeStep<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        let now = self.after.byte(space, address)?;
        let on_bus = Location { space, address: Address::new(address) }.on_main_bus();
        let in_its_ram = self.step.accesses.iter().filter(|it| it.address.on_z80_side().is_some());
        Some(
            in_its_ram
                .filter(|it| Some(it.address) == on_bus)
                .find_map(|it| it.replaced)
                .unwrap_or(now),
        )
    }

    fn register(&self, register: Register) -> u64 {
        match register {
            Register::Z80(register) => register.read(&self.step.before).into(),
            _ => self.after.register(register),
        }
    }
}
