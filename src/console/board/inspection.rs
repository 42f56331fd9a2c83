//! A debugger's reads and edits, which take no time and disturb no device.

use super::Board;
use super::memory_map::{Device, byte_of};
use super::video_ports::Port;
use crate::console::Space;
use crate::console::address::Address;

impl Board {
    #[inline(always)]
    pub fn peek(&self, space: Space, address: u32) -> Option<u8> {
        let memory: &[u8] = match space {
            Space::Bus => {
                let address = Address::new(address);
                return self
                    .plain_word(address)
                    .map_or_else(|| self.peek_bus(address), |word| Some(byte_of(word, address)));
            }
            Space::Vram => &self.hardware.vdp.vram[..],
            Space::Cram => &self.hardware.vdp.cram[..],
            Space::Vsram => &self.hardware.vdp.vsram[..],
            Space::Z80Ram => &self.hardware.z80.ram[..],
        };
        memory.get(address as usize).copied()
    }

    #[inline(never)]
    fn peek_bus(&self, address: Address) -> Option<u8> {
        let hardware = &self.hardware;
        let word = match (Device::at(address), Port::at(address.get())) {
            (Device::Cartridge, _) => {
                hardware.cartridge.read_word(&self.rom, address.get() & !1)?
            }
            (Device::Missing, _) => self.flat_rom_word(address)?,
            (Device::Vdp, Port::Control) => hardware.vdp.status(),
            (Device::Vdp, Port::Counter) => hardware.vdp.counter_at(self.now()),
            (Device::Ports, _) => return Some(hardware.ports.read(self.now(), address.get() | 1)),
            (Device::Z80Side, _) => {
                return Some(hardware.z80.ram[z80_ram_offset(address)? as usize]);
            }
            _ => return None,
        };
        Some(byte_of(word, address))
    }

    pub fn poke(&mut self, space: Space, address: u32, value: u8) -> bool {
        let hardware = &mut self.hardware;
        let on_bus = Address::new(address);
        let (memory, offset): (&mut [u8], _) = match (space, Device::at(on_bus)) {
            (Space::Bus, Device::WorkRam) => (&mut hardware.work_ram[..], Some(address & 0xFFFF)),
            (Space::Bus, Device::Z80Side) => (&mut hardware.z80.ram[..], z80_ram_offset(on_bus)),
            (Space::Bus, _) => return false,
            (Space::Vram, _) => (&mut hardware.vdp.vram[..], Some(address)),
            (Space::Cram, _) => (&mut hardware.vdp.cram[..], Some(address)),
            (Space::Vsram, _) => (&mut hardware.vdp.vsram[..], Some(address)),
            (Space::Z80Ram, _) => (&mut hardware.z80.ram[..], Some(address)),
        };
        let Some(byte) = offset.and_then(|offset| memory.get_mut(offset as usize)) else {
            return false;
        };
        *byte = value;
        if matches!(space, Space::Vram | Space::Cram) {
            self.screen.reload(&hardware.vdp);
        }
        true
    }
}

fn z80_ram_offset(address: Address) -> Option<u32> {
    (address.get() & 0x4000 == 0).then_some(address.get() & 0x1FFF)
}
