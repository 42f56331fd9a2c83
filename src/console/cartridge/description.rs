//! The cartridge in a save state. Which chips it has, and how they are wired, follows from the ROM.

use super::alterations::Alterations;
use super::cells::Cells;
use super::eeprom::{ACKNOWLEDGE, Eeprom, Phase};
use super::eeprom_board::EepromBoard;
use super::flash::{Flash, Pending, Showing};
use super::j_cart::JCart;
use super::mapper::{LAST_BANK, Mapping};
use super::overwrites::{Overwrites, PAGE_LENGTH, Page};
use super::protection::Protection;
use super::save_ram::SaveRam;
use super::spi_eeprom::{BYTES_BEFORE_DATA, SPI_EEPROM_LENGTH, SpiEeprom};
use super::{Cartridge, MAX_ROM_LENGTH, Mapper, Rom, SaveChip};
use crate::console::description::{Checked, Description, Reader, list, named_values};

/// Only the EverDrive switches the first 512 KiB, whose bank so has a key of its own.
const SWITCHED_SLOTS: usize = 7;

named_values!(Phase {
    Idle => "idle",
    Command => "command",
    AddressHigh => "address_high",
    AddressLow => "address_low",
    Writing => "writing",
    Reading => "reading",
});

named_values!(Showing {
    Data => "data",
    Identity => "identity",
    Query => "query",
    SecuredSector => "secured_sector",
});
named_values!(Pending {
    Nothing => "nothing",
    Program => "program",
    Erase => "erase",
    LeaveSecuredSector => "leave_secured_sector",
});

impl Cartridge {
    pub(in crate::console) fn describe(&self) -> Description {
        let mut description = self.alterations.describe(Description::new());
        if self.mapping.mapper != Mapper::None {
            description = description
                .with("banks", list(self.mapping.banks[1..].iter().copied()))
                .with("mapper", self.mapping.describe())
                .with("overwritten_pages", list(self.overwrites.0.iter().map(describe_page)));
        }
        if let Some(sockets) = &self.j_cart {
            description = description.with("j_cart", sockets.describe());
        }
        if let Some(chip) = &self.protection {
            description = description.with("protection", &chip.registers[..]);
        }
        match &self.save {
            SaveChip::None => description,
            SaveChip::Ram(ram) => description.with("save_ram", ram.describe()),
            SaveChip::Eeprom(board) => description.with("eeprom", board.describe()),
            SaveChip::SpiEeprom(chip) => description.with("spi_eeprom", chip.describe()),
            SaveChip::Flash(flash) => description.with("flash", flash.describe()),
        }
    }

    /// A state may be older than our knowledge of a part. That part is then as at power-on.
    pub(in crate::console) fn from_description(from: &Reader, rom: &Rom) -> Checked<Self> {
        let mut cartridge = Self::new(&rom.unaltered());
        cartridge.alterations = Alterations::from_description(from, rom)?.into();
        // What the header alone implies is in every state.
        let has = |key: &str| from.key(key).is_present() || rom.header().facts.name.is_none();
        let has_new = |key: &str| from.key(key).is_present();
        let Self { mapping, overwrites, save, j_cart, protection, .. } = &mut cartridge;
        if mapping.mapper != Mapper::None {
            if has("banks") {
                let switched: [u8; SWITCHED_SLOTS] =
                    from.key("banks").array(|bank| bank.within(0..=LAST_BANK))?;
                mapping.banks[1..].copy_from_slice(&switched);
            }
            if has_new("mapper") {
                *mapping = Mapping::from_description(&from.key("mapper"), mapping)?;
                let pages =
                    from.key("overwritten_pages").list(MAX_ROM_LENGTH / PAGE_LENGTH, page_from)?;
                *overwrites = Overwrites(pages.into_iter().collect());
            }
        }
        if let Some(sockets) = j_cart.as_mut().filter(|_| has_new("j_cart")) {
            *sockets = JCart::from_description(&from.key("j_cart"))?;
        }
        if let Some(Protection { registers, .. }) = protection {
            *registers = from.key("protection").or_else_use(*registers, Reader::byte_array)?;
        }
        match save {
            SaveChip::Ram(ram) if has("save_ram") => {
                *ram = SaveRam::from_description(&from.key("save_ram"), ram)?
            }
            SaveChip::Eeprom(board) if has("eeprom") => {
                *board = EepromBoard::from_description(&from.key("eeprom"), board)?
            }
            SaveChip::SpiEeprom(chip) if has_new("spi_eeprom") => {
                *chip = SpiEeprom::from_description(&from.key("spi_eeprom"))?
            }
            SaveChip::Flash(flash) if has_new("flash") => {
                *flash = Flash::from_description(&from.key("flash"), flash)?
            }
            _ => {}
        }
        cartridge.pass_on_ram_switch();
        Ok(cartridge)
    }
}

impl Mapping {
    fn describe(&self) -> Description {
        Description::new()
            .with("first_bank", self.banks[0])
            .with("selection", self.selection)
            .with("mode", self.mode)
            .with("locked", self.is_locked)
            .with("enables_ram", self.enables_ram)
            .with("rom_writable", self.rom_is_writable)
    }

    /// `known` has the mapper and its other banks.
    fn from_description(from: &Reader, known: &Self) -> Checked<Self> {
        let mut banks = known.banks;
        banks[0] = from.key("first_bank").within(0..=LAST_BANK)?;
        Ok(Self {
            mapper: known.mapper,
            banks,
            selection: from.key("selection").read()?,
            mode: from.key("mode").read()?,
            is_locked: from.key("locked").read()?,
            enables_ram: from.key("enables_ram").read()?,
            rom_is_writable: from.key("rom_writable").read()?,
        })
    }
}

fn describe_page((number, page): (&u16, &Page)) -> Description {
    Description::new()
        .with("number", *number)
        .with("bytes", &page.bytes[..])
        .with("written", &page.written[..])
}

fn page_from(from: &Reader) -> Checked<(u16, Page)> {
    let exactly = |key, length| from.key(key).bytes(length..=length).map(<[u8]>::to_vec);
    let page = Page {
        bytes: exactly("bytes", PAGE_LENGTH)?,
        written: exactly("written", PAGE_LENGTH / 8)?,
    };
    Ok((from.key("number").read()?, page))
}

impl JCart {
    fn describe(&self) -> Description {
        Description::new()
            .with("th_high", self.th_high)
            .with("buttons", list(self.buttons.map(|held| held.bits())))
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self { th_high: from.key("th_high").read()?, buttons: from.key("buttons").read()? })
    }
}

impl Flash {
    fn describe(&self) -> Description {
        Description::new()
            .with("contents", self.cells.stored())
            .with("showing", self.showing)
            .with("pending_command", self.pending)
            .with("unlock_cycles", self.unlock_cycles)
    }

    /// `new` is the chip at power-on.
    fn from_description(from: &Reader, new: &Self) -> Checked<Self> {
        Ok(Self {
            layout: new.layout,
            cells: Cells::holding(from.key("contents").bytes(0..=new.layout.length())?),
            showing: from.key("showing").read()?,
            pending: from.key("pending_command").read()?,
            unlock_cycles: from.key("unlock_cycles").within(0..=2)?,
        })
    }
}

impl SpiEeprom {
    fn describe(&self) -> Description {
        Description::new()
            .with("contents", self.cells.stored())
            .with("status", self.status)
            .with("clock_high", self.clock)
            .with("pulling_data_low", self.pulling_data_low)
            .with("pulses_in_byte", self.pulses)
            .with("bytes_in_command", self.bytes)
            .with("shift_register", self.shift)
            .with("command", self.command)
            .with("address", self.address)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            cells: Cells::holding(from.key("contents").bytes(0..=SPI_EEPROM_LENGTH)?),
            status: from.key("status").read()?,
            clock: from.key("clock_high").read()?,
            pulling_data_low: from.key("pulling_data_low").read()?,
            pulses: from.key("pulses_in_byte").within(0..=7)?,
            bytes: from.key("bytes_in_command").within(0..=BYTES_BEFORE_DATA)?,
            shift: from.key("shift_register").read()?,
            command: from.key("command").read()?,
            address: from.key("address").read()?,
        })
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
        let mapped = from.key("mapped").read()?;
        Ok(Self {
            layout: new.layout,
            wiring: new.wiring,
            starts_mapped: new.starts_mapped,
            cells: Cells::holding(from.key("contents").bytes(0..=new.layout.window_length())?),
            mapped: if new.has_register() { mapped } else { new.mapped },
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
