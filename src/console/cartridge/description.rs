//! The cartridge in a save state. Which chips it has, and how they are wired, follows from the ROM.

use super::cells::Cells;
use super::eeprom::{ACKNOWLEDGE, Eeprom, Phase};
use super::eeprom_board::EepromBoard;
use super::save_ram::SaveRam;
use super::{Cartridge, LAST_BANK, Mapper, Rom, SaveChip};
use crate::console::description::{Checked, Description, Reader, list, named_values};

/// The first 512 KiB always show bank 0.
const SWITCHED_SLOTS: usize = 7;

named_values!(Phase {
    Idle => "idle",
    Command => "command",
    AddressHigh => "address_high",
    AddressLow => "address_low",
    Writing => "writing",
    Reading => "reading",
});

impl Cartridge {
    pub(in crate::console) fn describe(&self) -> Description {
        let description = match self.mapper {
            Mapper::None => Description::new(),
            Mapper::Banked => {
                Description::new().with("banks", list(self.banks[1..].iter().copied()))
            }
        };
        match &self.save {
            SaveChip::None => description,
            SaveChip::Ram(ram) => description.with("save_ram", ram.describe()),
            SaveChip::Eeprom(board) => description.with("eeprom", board.describe()),
        }
    }

    pub(in crate::console) fn from_description(from: &Reader, rom: &Rom) -> Checked<Self> {
        let Self { mapper, mut banks, save } = Self::new(rom);
        if mapper == Mapper::Banked {
            let switched: [u8; SWITCHED_SLOTS] =
                from.key("banks").array(|bank| bank.within(0..=LAST_BANK))?;
            banks[1..].copy_from_slice(&switched);
        }
        let save = match save {
            SaveChip::None => SaveChip::None,
            SaveChip::Ram(new) => {
                SaveChip::Ram(SaveRam::from_description(&from.key("save_ram"), &new)?)
            }
            SaveChip::Eeprom(new) => {
                SaveChip::Eeprom(EepromBoard::from_description(&from.key("eeprom"), &new)?)
            }
        };
        Ok(Self { mapper, banks, save })
    }
}

impl SaveRam {
    fn describe(&self) -> Description {
        Description::new()
            .with("contents", self.cells.stored())
            .with("mapped", self.mapped)
            .with("write_protected", self.write_protected)
    }

    /// `new` is the chip at power-on.
    fn from_description(from: &Reader, new: &Self) -> Checked<Self> {
        Ok(Self {
            layout: new.layout,
            shares_addresses_with_rom: new.shares_addresses_with_rom,
            cells: Cells::holding(from.key("contents").bytes(0..=new.layout.window_length())?),
            mapped: from.key("mapped").read()?,
            write_protected: from.key("write_protected").read()?,
        })
    }
}

impl EepromBoard {
    fn describe(&self) -> Description {
        let chip = &self.chip;
        Description::new()
            .with("contents", chip.cells.stored())
            .with("clock_high", chip.clock)
            .with("data_in_high", chip.data_in)
            .with("pulling_data_low", chip.pulling_data_low)
            .with("phase", chip.phase)
            .with("pulses_in_byte", chip.pulses)
            .with("shift_register", chip.shift)
            .with("address", chip.address)
            .with("rom_selected", self.rom_selected)
    }

    /// `new` is the board at power-on.
    fn from_description(from: &Reader, new: &Self) -> Checked<Self> {
        let length = new.chip.chip.length();
        let chip = Eeprom {
            chip: new.chip.chip,
            cells: Cells::holding(from.key("contents").bytes(0..=length.into())?),
            clock: from.key("clock_high").read()?,
            data_in: from.key("data_in_high").read()?,
            pulling_data_low: from.key("pulling_data_low").read()?,
            phase: from.key("phase").read()?,
            pulses: from.key("pulses_in_byte").within(0..=ACKNOWLEDGE + 1)?,
            shift: from.key("shift_register").read()?,
            address: from.key("address").within(0..=length - 1)?,
        };
        let rom_selected = from.key("rom_selected").read()?;
        Ok(Self { chip, wiring: new.wiring, end: new.end, rom_selected })
    }
}
