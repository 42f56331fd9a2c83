//! The console's memories, the cartridge's battery save, and cheats.

use super::{Emulator, Error, ErrorKind};
use crate::console::Space;
use crate::console::address::Address;
use crate::console::cartridge::CheatCode;
use crate::debug::read_copy_of_save;
use crate::files::try_to_load_save;
use crate::symbols::machine::Location;
use std::path::Path;

/// One of the console's memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Memory {
    /// All that the 68000 addresses. Work RAM is the 64 KiB from `0xFF0000` on.
    Bus,
    /// The VDP's 64 KiB of tiles, planes and sprites.
    Vram,
    /// The VDP's 64 colours, a word each.
    Cram,
    /// The VDP's vertical scrolling.
    Vsram,
    /// The Z80's 8 KiB.
    Z80Ram,
}

impl Memory {
    fn at(self, address: u32) -> Location {
        let space = match self {
            Self::Bus => Space::Bus,
            Self::Vram => Space::Vram,
            Self::Cram => Space::Cram,
            Self::Vsram => Space::Vsram,
            Self::Z80Ram => Space::Z80Ram,
        };
        Location { space, address: Address::new(address) }
    }
}

impl Emulator {
    /// Reads bytes, without disturbing any device. Addresses have 24 bits.
    pub fn read(&self, memory: Memory, address: u32, length: usize) -> Result<Vec<u8>, Error> {
        let start = memory.at(address);
        let first = start.address.get();
        if length > (Address::MASK - first) as usize + 1 {
            let cause = format!("{length} bytes from {start} pass the last address; read fewer");
            return Err(Error::argument(cause));
        }
        let inspector = self.inspector.borrow();
        let console = inspector.console();
        let offset = start.address.in_work_ram().filter(|_| memory == Memory::Bus).map(usize::from);
        if let Some(bytes) = offset.and_then(|at| console.work_ram().get(at..at + length)) {
            return Ok(bytes.to_vec());
        }
        let byte = |at: u32| {
            let missing = || format!("there is no memory at {}; check the address", memory.at(at));
            console.peek(start.space, at).ok_or_else(|| Error::argument(missing()))
        };
        (first..first + length as u32).map(byte).collect()
    }

    /// Changes bytes of any of the console's RAM. Recordings hold the change.
    pub fn write(&mut self, memory: Memory, address: u32, bytes: &[u8]) -> Result<(), Error> {
        let Location { space, address } = memory.at(address);
        let mut editor = self.inspector.get_mut().edit();
        editor.set_memory(space, address.get(), bytes).map_err(Error::argument)
    }

    /// What the cartridge keeps with the power off, as an `.srm` file holds it. `None` if it can keep
    /// nothing.
    pub fn battery_save(&self) -> Option<Vec<u8>> {
        self.inspector.borrow().console().cartridge().battery_contents()
    }

    /// Puts a battery save in the cartridge, which may be another emulator's. After power-on, the
    /// play's recording starts afresh from here.
    pub fn load_battery_save(&mut self, save: &[u8]) -> Result<(), Error> {
        let mut cartridge = self.inspector.get_mut().console().cartridge().clone();
        let doubt = try_to_load_save(save, &mut cartridge);
        self.warnings
            .extend(doubt.map_err(|it| Error::new(ErrorKind::Format, it))?.map(Into::into));
        self.inspector
            .get_mut()
            .change_outside_log(|console| console.change_cartridge(|old| *old = cartridge));
        Ok(())
    }

    /// As [`Self::load_battery_save`], from a file, which is only read.
    pub fn read_battery_save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let save = read_copy_of_save(path).map_err(|cause| Error::reading([path], cause))?;
        let in_file = |cause| Error::reading([path], format_args!("{}: {cause}", path.display()));
        self.load_battery_save(&save).map_err(in_file)
    }

    /// Switches these Game Genie and Action Replay codes on, and all others off. Each text may join
    /// several with `+`. States and recordings hold the cheats that are on.
    pub fn set_cheats(&mut self, codes: &[&str]) -> Result<(), Error> {
        let inspector = self.inspector.get_mut();
        let parsed = codes.iter().map(|text| CheatCode::parse_for(text, &inspector.game().rom));
        let wanted = parsed.collect::<Result<Vec<_>, _>>().map_err(Error::argument)?.concat();
        let mut unwanted = inspector.console().alterations().cheats().to_vec();
        unwanted.retain(|code| !wanted.contains(code));
        inspector.edit().switch_cheats(&unwanted, false);
        inspector.edit().switch_cheats(&wanted, true);
        Ok(())
    }
}
