//! The 68000's bus. Plain ROM and work RAM are inlined into every handler; all else takes a call.

use std::hint::cold_path;

use super::Board;
use super::memory_map::Width;
use crate::console::address::Address;
use crate::console::cartridge::Rom;
use crate::console::clock::M68K_DIVIDER;
use crate::console::m68k::{FunctionCode, M68kBus, Vector};
use crate::console::observer::{Event, Watch};

pub(in crate::console) const CARTRIDGE_WORDS: usize = 0x20_0000;
const ACCESS_CYCLES: u64 = 4;
/// Above every address, so that no access takes the path.
const CLOSED: u32 = Address::MASK + 1;

/// The bounds of the fast paths. Watching accesses closes them.
pub(super) struct FastPaths {
    /// The ROM in the host's byte order, in an array so large that no index needs a check.
    rom: Box<[u16; CARTRIDGE_WORDS]>,
    fetch_rom_below: u32,
    read_rom_below: u32,
    read_ram_from: u32,
    write_ram_from: u32,
    pub watch: Watch,
    /// Marking what is written costs far less here than by an event for each write.
    pub marks_ram: bool,
    /// A bit for each byte of work RAM.
    pub written_ram: Box<[u64; 0x400]>,
}

impl FastPaths {
    pub fn new(rom: &Rom) -> Self {
        let mut words = vec![0; CARTRIDGE_WORDS];
        for (word, &bytes) in words.iter_mut().zip(rom.bytes().as_chunks().0) {
            *word = u16::from_be_bytes(bytes);
        }
        Self {
            rom: words.try_into().expect("the length is CARTRIDGE_WORDS"),
            fetch_rom_below: 0,
            read_rom_below: 0,
            read_ram_from: CLOSED,
            write_ram_from: CLOSED,
            watch: Watch::default(),
            marks_ram: false,
            written_ram: Box::new([0; _]),
        }
    }

    #[inline(always)]
    pub fn plain_rom(&self) -> &[u16] {
        &self.rom[..(self.fetch_rom_below as usize / 2).min(CARTRIDGE_WORDS)]
    }

    #[inline(always)]
    fn rom_word(&self, address: u32) -> u16 {
        self.rom[address as usize / 2 % CARTRIDGE_WORDS]
    }

    fn apply_watch(&mut self) {
        let Watch { reads, writes } = self.watch;
        self.read_rom_below = if reads { 0 } else { self.fetch_rom_below };
        self.read_ram_from = if reads { CLOSED } else { Address::WORK_RAM_START };
        self.write_ram_from =
            if writes || self.marks_ram { CLOSED } else { Address::WORK_RAM_START };
    }
}

impl Board {
    /// Puts in the same cartridge with other bytes, as an edit or a cheat code does.
    pub fn replace_rom(&mut self, rom: Rom) {
        self.run_z80_to(self.now());
        self.fast.rom = FastPaths::new(&rom).rom;
        self.busy_code = Default::default();
        self.rom = rom;
        self.update_fast_paths();
    }

    /// To be called when the cartridge's mapping may have changed.
    pub fn update_fast_paths(&mut self) {
        self.fast.fetch_rom_below = self.hardware.cartridge.plain_rom_length(&self.rom);
        self.recent_readings = Default::default();
        self.fast.apply_watch();
    }

    #[inline(always)]
    pub fn set_watch(&mut self, watch: Watch) {
        if watch != self.fast.watch {
            self.fast.watch = watch;
            self.fast.apply_watch();
        }
    }

    /// While this is on, the 68000's writes to work RAM are marked, and those to the cartridge are
    /// events.
    pub fn mark_ram_writes(&mut self, is_on: bool) {
        self.fast.marks_ram = is_on;
        self.fast.apply_watch();
    }

    pub fn written_ram(&mut self) -> &mut [u64; 0x400] {
        &mut self.fast.written_ram
    }

    #[inline(always)]
    pub(super) fn ram_word(&self, address: u32) -> u16 {
        u16::from_be_bytes(self.hardware.work_ram.as_chunks().0[usize::from(address as u16 / 2)])
    }

    #[inline(always)]
    pub(super) fn set_ram_word(&mut self, address: u32, value: u16) {
        self.hardware.work_ram.as_chunks_mut().0[usize::from(address as u16 / 2)] =
            value.to_be_bytes();
    }
}

impl M68kBus for Board {
    #[inline(always)]
    fn fetch(&mut self, address: u32, _: FunctionCode, floating: u16) -> u16 {
        self.hardware.clock.spend(ACCESS_CYCLES);
        if address < self.fast.fetch_rom_below {
            return self.fast.rom_word(address);
        }
        cold_path();
        self.fetch_slowly(Address::new(address), floating)
    }

    #[inline(always)]
    fn read_word(&mut self, address: u32, _: FunctionCode, floating: u16) -> u16 {
        self.hardware.clock.spend(ACCESS_CYCLES);
        let address = Address::new(address);
        if address.get() >= self.fast.read_ram_from {
            self.hardware.ram_refresh.count_access();
            self.ram_word(address.get())
        } else if address.get() < self.fast.read_rom_below {
            self.fast.rom_word(address.get())
        } else {
            cold_path();
            self.read_slowly(address, Width::Word, floating)
        }
    }

    #[inline(always)]
    fn read_byte(&mut self, address: u32, _: FunctionCode, floating: u16) -> u8 {
        self.hardware.clock.spend(ACCESS_CYCLES);
        let address = Address::new(address);
        if address.get() >= self.fast.read_ram_from {
            self.hardware.ram_refresh.count_access();
            self.hardware.work_ram[usize::from(address.get() as u16)]
        } else if address.get() < self.fast.read_rom_below {
            super::memory_map::byte_of(self.fast.rom_word(address.get()), address)
        } else {
            cold_path();
            self.read_slowly(address, Width::Byte, floating) as u8
        }
    }

    #[inline(always)]
    fn write_word(&mut self, address: u32, _: FunctionCode, value: u16) {
        self.hardware.clock.spend(ACCESS_CYCLES);
        let address = Address::new(address);
        if address.get() >= self.fast.write_ram_from {
            self.hardware.ram_refresh.count_access();
            self.set_ram_word(address.get(), value);
        } else {
            cold_path();
            self.write_slowly(address, Width::Word, value);
        }
    }

    #[inline(always)]
    fn write_byte(&mut self, address: u32, _: FunctionCode, value: u8) {
        self.hardware.clock.spend(ACCESS_CYCLES);
        let address = Address::new(address);
        if address.get() >= self.fast.write_ram_from {
            self.hardware.ram_refresh.count_access();
            self.hardware.work_ram[usize::from(address.get() as u16)] = value;
        } else {
            cold_path();
            self.write_slowly(address, Width::Byte, value.into());
        }
    }

    #[inline(always)]
    fn idle(&mut self, cycles: u32) {
        self.hardware.clock.spend(cycles.into());
    }

    /// The bus arbiter does not follow the second half of the cycle, and the write is lost
    /// (Gargoyles needs that).
    fn write_back_test_and_set(&mut self, _: u32, _: FunctionCode, _: u8) {
        self.hardware.clock.spend(ACCESS_CYCLES);
    }

    /// An autovectored cycle waits for the 68000's E clock, a tenth of its own: 9 to 18 cycles.
    fn acknowledge_interrupt(&mut self) {
        self.catch_up_vdp();
        self.hardware.vdp.acknowledge_interrupt();
        self.hardware.clock.spend(18 - self.now().0 / M68K_DIVIDER % 10);
    }

    fn refuse_odd_access(&mut self, address: u32, _: FunctionCode, is_write: bool) -> bool {
        self.note(Event::OddAccess { address: Address::new(address), is_write });
        if !self.hardware.model.tolerant {
            self.hardware.clock.spend(ACCESS_CYCLES);
        }
        !self.hardware.model.tolerant
    }

    #[inline(always)]
    fn status_changed(&mut self) {
        self.end_slice();
    }

    fn exception_started(&mut self, vector: Vector) {
        self.faults_seen += u64::from(vector.fault_name().is_some());
        self.note(Event::Exception(vector));
    }
}
