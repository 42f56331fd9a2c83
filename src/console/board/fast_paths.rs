//! The 68000's bus, cycle by cycle. A fetch from plain ROM is inlined into every handler.

use std::hint::cold_path;

use super::Board;
use super::ram_marks::WriteMarks;
use crate::console::address::Address;
use crate::console::cartridge::Rom;
use crate::console::clock::M68K_DIVIDER;
use crate::console::m68k::size::{BYTE, WORD};
use crate::console::m68k::{FunctionCode, M68kBus, Vector};
use crate::console::observer::{Event, Watch};

pub(in crate::console) const CARTRIDGE_WORDS: usize = 0x20_0000;
pub(super) const ACCESS_CYCLES: u64 = 4;

/// What is reached without the cartridge's board, and what is noted of it.
pub(super) struct FastPaths {
    /// The ROM in the host's byte order, in an array so large that no index needs a check.
    rom: Box<[u16; CARTRIDGE_WORDS + 1]>,
    fetch_rom_below: u32,
    pub watch: Watch,
    pub marks_ram: bool,
    pub written: WriteMarks,
}

impl FastPaths {
    pub fn new(rom: &Rom) -> Self {
        let mut words = vec![0; CARTRIDGE_WORDS + 1];
        for (word, &bytes) in words.iter_mut().zip(rom.bytes().as_chunks().0) {
            *word = u16::from_be_bytes(bytes);
        }
        Self {
            rom: words.try_into().expect("the length is the array's"),
            fetch_rom_below: 0,
            watch: Watch::default(),
            marks_ram: false,
            written: WriteMarks::default(),
        }
    }

    #[inline(always)]
    pub fn plain_rom(&self) -> &[u16] {
        &self.rom[..(self.fetch_rom_below as usize / 2).min(CARTRIDGE_WORDS)]
    }

    #[inline(always)]
    pub fn rom_word(&self, address: u32) -> u16 {
        self.rom[address as usize / 2 % CARTRIDGE_WORDS]
    }

    #[inline(always)]
    pub fn rom_words(&self, address: u32) -> [u16; 2] {
        let index = address as usize / 2 % CARTRIDGE_WORDS;
        [self.rom[index], self.rom[index + 1]]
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
        self.fit_chain_to_cartridge();
    }

    pub fn plain_rom_bytes(&self) -> &[u8] {
        self.rom.bytes().get(..2 * self.fast.plain_rom().len()).unwrap_or_default()
    }

    #[inline(always)]
    pub fn set_watch(&mut self, watch: Watch) {
        self.fast.watch = watch;
    }

    /// While this is on, the 68000's writes to work RAM are marked, and those to the cartridge are
    /// events.
    pub fn mark_ram_writes(&mut self, is_on: bool) {
        self.fast.marks_ram = is_on;
    }

    pub fn written_ram(&self) -> &WriteMarks {
        &self.fast.written
    }

    pub fn clear_written_ram(&mut self) {
        self.fast.written = WriteMarks::default();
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
        self.read_cycle::<WORD>(Address::new(address & !1), floating)
    }

    #[inline(always)]
    fn read_byte(&mut self, address: u32, _: FunctionCode, floating: u16) -> u8 {
        self.read_cycle::<BYTE>(Address::new(address), floating) as u8
    }

    #[inline(always)]
    fn write_word(&mut self, address: u32, _: FunctionCode, value: u16) {
        self.write_cycle::<WORD>(Address::new(address & !1), value);
    }

    #[inline(always)]
    fn write_byte(&mut self, address: u32, _: FunctionCode, value: u8) {
        self.write_cycle::<BYTE>(Address::new(address), value.into());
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
