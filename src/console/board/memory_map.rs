//! The 68000's address space.

use super::Board;
use super::fast_paths::ACCESS_CYCLES;
use crate::console::address::Address;
use crate::console::observer::{Access, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Width {
    Byte = 1,
    Word = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Device {
    /// With the expansion port's half, where nothing is plugged in.
    Cartridge,
    Z80Side,
    Ports,
    Z80BusRequest,
    Z80Reset,
    CartridgeRegister,
    Security,
    /// The access is acknowledged, but nothing drives the data lines.
    Open,
    Vdp,
    WorkRam,
    /// Nothing acknowledges the access.
    Missing,
}

impl Device {
    #[inline(always)]
    pub fn is_vdp(address: u32) -> bool {
        address & 0xE7_00E0 == 0xC0_0000
    }

    #[inline(always)]
    pub fn at(address: Address) -> Self {
        match address.get() {
            Address::WORK_RAM_START.. => Self::WorkRam,
            address if Self::is_vdp(address) => Self::Vdp,
            ..0x80_0000 => Self::Cartridge,
            0xA0_0000..=0xA0_FFFF => Self::Z80Side,
            0xA1_0000..=0xA1_001F => Self::Ports,
            0xA1_4000..=0xA1_4003 => Self::Security,
            address => match address >> 8 {
                0xA111 => Self::Z80BusRequest,
                0xA112 => Self::Z80Reset,
                0xA130 => Self::CartridgeRegister,
                0xA100 | 0xA110 | 0xA113 | 0xA120 | 0xA140 | 0xA141 | 0xA144 | 0xA150 => Self::Open,
                _ => Self::Missing,
            },
        }
    }
}

#[inline(always)]
pub(super) fn byte_of(word: u16, address: Address) -> u8 {
    (word >> (8 * (!address.get() & 1))) as u8
}

/// A byte on both halves of the data bus, as the 68000 writes it and byte-wide devices answer.
fn doubled(byte: u8) -> u16 {
    u16::from_be_bytes([byte, byte])
}

impl Board {
    #[inline(never)]
    pub(super) fn fetch_slowly(&mut self, address: Address, floating: u16) -> u16 {
        match address.in_work_ram() {
            Some(_) => {
                self.hardware.ram_refresh.count_access();
                self.ram_word(address.get())
            }
            None => self.read_device(Address::new(address.get() & !1), floating),
        }
    }

    /// Plain memory that nobody watches takes no further call.
    #[inline(never)]
    pub(super) fn read_cycle<const BYTES: u8>(&mut self, address: Address, floating: u16) -> u16 {
        self.hardware.clock.spend(ACCESS_CYCLES);
        match self.plain_word(address).filter(|_| !self.fast.watch.reads) {
            Some(word) => {
                self.hardware.ram_refresh.count_accesses(address.in_work_ram().is_some().into());
                if BYTES == 2 { word } else { byte_of(word, address).into() }
            }
            None => self.read_and_note(address, BYTES, floating),
        }
    }

    #[inline(never)]
    fn read_and_note(&mut self, address: Address, bytes: u8, floating: u16) -> u16 {
        self.hardware.ram_refresh.count_accesses(address.in_work_ram().is_some().into());
        let word = match self.plain_word(address) {
            Some(word) => word,
            None if Device::is_vdp(address.get()) => self.read_vdp(address, floating),
            None => self.read_device(address, floating),
        };
        let value = if bytes == 2 { word } else { byte_of(word, address).into() };
        if self.fast.watch.reads {
            self.note(Event::Read(Access { address, bytes, value }));
        }
        value
    }

    #[inline(never)]
    pub(super) fn write_cycle<const BYTES: u8>(&mut self, address: Address, value: u16) {
        self.hardware.clock.spend(ACCESS_CYCLES);
        let width = if BYTES == 2 { Width::Word } else { Width::Byte };
        if let Some(offset) = address.in_work_ram() {
            self.hardware.ram_refresh.count_access();
            if self.fast.marks_ram {
                self.fast.written.work_ram.mark(offset, BYTES.into());
            }
            if !self.fast.watch.writes {
                return self.set_ram(address, width, value);
            }
        }
        self.note_and_write(address, width, value);
    }

    /// Kept apart, so that a write that is only marked saves none of the host's registers.
    #[inline(never)]
    pub(super) fn note_and_write(&mut self, address: Address, width: Width, value: u16) {
        let device = Device::at(address);
        if self.fast.watch.writes || self.fast.marks_ram && device == Device::Cartridge {
            let access = Access { address, bytes: width as u8, value };
            self.note(Event::Write(access, self.ram_before_write(address, width)));
        }
        // Watched RAM and the VDP are common enough to spare them the full decoding.
        match (device, width) {
            (Device::WorkRam, _) => self.set_ram(address, width, value),
            (Device::Vdp, Width::Word) => self.write_vdp_word(address, value),
            _ => self.write_device(address, width, value),
        }
    }

    #[inline(always)]
    fn set_ram(&mut self, address: Address, width: Width, value: u16) {
        match width {
            Width::Word => self.set_ram_word(address.get(), value),
            Width::Byte => self.hardware.work_ram[usize::from(address.get() as u16)] = value as u8,
        }
    }

    #[inline(always)]
    pub(super) fn ram_before_write(&self, address: Address, width: Width) -> u16 {
        match (address.in_work_ram(), width) {
            (Some(_), Width::Word) => self.ram_word(address.get()),
            (Some(offset), Width::Byte) => self.hardware.work_ram[usize::from(offset)].into(),
            (None, _) => 0,
        }
    }

    /// The whole data bus during a read.
    #[inline(never)]
    fn read_device(&mut self, address: Address, floating: u16) -> u16 {
        match Device::at(address) {
            Device::WorkRam => self.ram_word(address.get()),
            Device::Vdp => self.read_vdp(address, floating),
            Device::Cartridge => {
                let word = self.hardware.cartridge.read_word(&self.rom, address.get());
                self.finish_cartridge_read(address);
                word.unwrap_or(floating)
            }
            Device::CartridgeRegister => {
                let word = self.hardware.cartridge.read_register(&self.rom, address.get());
                self.finish_cartridge_read(address);
                word.unwrap_or(floating)
            }
            Device::Z80Side => self.read_z80_side(address).map_or(floating, doubled),
            Device::Ports => doubled(self.hardware.ports.read(self.now(), address.get() | 1)),
            // Only one line is driven (jgenesis 120; Time Killers needs the others to float).
            Device::Z80BusRequest => {
                floating & !0x100 | u16::from(!self.hardware.z80.bus_granted()) << 8
            }
            Device::Z80Reset | Device::Security | Device::Open => floating,
            Device::Missing => self.flat_rom_word(address).unwrap_or_else(|| {
                self.lock_up(address);
                floating
            }),
        }
    }

    #[inline(never)]
    pub(super) fn write_device(&mut self, address: Address, width: Width, value: u16) {
        let word = if width == Width::Word { value } else { doubled(value as u8) };
        let [high, low] = word.to_be_bytes();
        let drives_high = address.get() & 1 == 0;
        let drives_low = width == Width::Word || !drives_high;
        match Device::at(address) {
            Device::WorkRam => self.set_ram(address, width, value),
            Device::Vdp => self.write_vdp(address, word, drives_low),
            Device::Z80Side => self.write_z80_side(address, high),
            Device::Ports if drives_low => self.write_ports(address, low),
            Device::Z80BusRequest if drives_high => {
                self.note(Event::Z80BusRequested(high & 1 != 0));
                self.set_z80_controls(high & 1 != 0, self.hardware.z80.in_reset);
            }
            Device::Z80Reset if drives_high => {
                self.set_z80_controls(self.hardware.z80.bus_requested, high & 1 == 0);
            }
            Device::Cartridge | Device::CartridgeRegister => {
                self.write_cartridge(address, width, word)
            }
            Device::Security => {
                self.run_z80_to(self.now());
                let code = &mut self.hardware.security_code[address.get() as usize & 3..];
                code[..width as usize].copy_from_slice(&[high, low][..width as usize]);
            }
            Device::Ports | Device::Z80BusRequest | Device::Z80Reset | Device::Open => {}
            Device::Missing if self.flat_rom_word(address).is_some() => {}
            Device::Missing => self.lock_up(address),
        }
    }

    /// A ROM over 8 MiB acknowledges addresses that the console does not.
    pub(super) fn flat_rom_word(&self, address: Address) -> Option<u16> {
        self.hardware.cartridge.read_word(&self.rom, address.get())
    }

    /// Some boards switch banks on a read.
    #[inline(always)]
    fn finish_cartridge_read(&mut self, address: Address) {
        if self.hardware.cartridge.reacts_to_read(address.get()) {
            self.run_z80_to(self.now());
            self.hardware.cartridge.note_read(address.get());
            self.update_fast_paths();
        }
    }

    /// It may change what the Z80 reads through its window, so the Z80 catches up first.
    fn write_cartridge(&mut self, address: Address, width: Width, word: u16) {
        self.run_z80_to(self.now());
        let cartridge = &mut self.hardware.cartridge;
        match (Device::at(address), width) {
            (Device::Cartridge, Width::Word) => cartridge.write_word(address.get(), word),
            (Device::Cartridge, Width::Byte) => cartridge.write_byte(address.get(), word as u8),
            (_, Width::Word) => cartridge.write_register_word(address.get(), word),
            (_, Width::Byte) => cartridge.write_register(address.get(), word as u8),
        }
        self.update_fast_paths();
    }

    #[cold]
    pub(super) fn lock_up(&mut self, address: Address) {
        self.note(Event::Unanswered(address));
        self.stop_for_good(address);
    }

    pub(super) fn stop_for_good(&mut self, address: Address) {
        if !self.hardware.model.tolerant {
            self.hardware.locked_up_at.get_or_insert(address);
            self.end_slice();
        }
    }
}
