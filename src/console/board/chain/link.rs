//! One instruction of a chain: a core that reaches only ROM and work RAM, and what follows it.

use std::hint::cold_path;

use super::vdp_writes::{VdpWrite, write_to_vdp, write_to_vdp_slowly};
use super::{ACCESS_CYCLES, Chain, Cpu, Place, give_up, go_on, leave, leave_at_deadline};
use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::console::board::Board;
use crate::console::board::memory_map::{Device, byte_of};
use crate::console::board::tally::Tally;
use crate::console::m68k::size::{self, BYTE, LONG, WORD};
use crate::console::m68k::{Aborted, Core, Course, Dispatch, Outcome, Registers, Space};

impl Dispatch for Chain {
    type Core<'a> = Link<'a>;
    type Machine = Cpu;
    type Carried = Place;

    #[inline(always)]
    fn run(
        cpu: &mut Cpu,
        start: Place,
        course: Course,
        instruction: impl FnOnce(&mut Link) -> Outcome,
    ) {
        let mut link = Link {
            cpu,
            prefetch_address: start.pc.wrapping_add(2),
            tally: start.tally,
            stepped_register: None,
            may_write_vdp: course == Course::Onward,
            vdp_write_size: None,
        };
        let outcome = instruction(&mut link);
        let Link { cpu, prefetch_address, tally, stepped_register, vdp_write_size, .. } = link;
        if outcome.is_err() {
            if let Some((number, value)) = stepped_register {
                cpu.registers.general[number] = value;
            }
            return give_up(cpu, start);
        }
        let next = Place { pc: prefetch_address.wrapping_sub(2), tally };
        let Chain { code_end, leeway, .. } = &cpu.bus.chain;
        let is_allowed = match course {
            Course::Onward => true,
            Course::Branch => leeway.allows_branch(start.pc, next.pc),
            Course::Control => !leeway.follows_flow,
        };
        match vdp_write_size {
            Some(LONG) => return write_to_vdp::<2>(cpu, next, start.pc),
            Some(WORD) => return write_to_vdp::<1>(cpu, next, start.pc),
            Some(_) => return write_to_vdp_slowly(cpu, next, start.pc),
            None => {}
        }
        if tally.is_due() {
            cold_path();
            return leave_at_deadline(cpu, next, start.pc);
        }
        if next.pc >= *code_end || !is_allowed {
            cold_path();
            return leave(cpu, next, start.pc);
        }
        go_on(cpu, next)
    }
}

/// All but the CPU dissolves into the host's registers.
pub(in crate::console::board) struct Link<'a> {
    cpu: &'a mut Cpu,
    prefetch_address: u32,
    tally: Tally,
    /// Its number and its old value.
    stepped_register: Option<(usize, u32)>,
    may_write_vdp: bool,
    vdp_write_size: Option<u8>,
}

const fn words_in(size: u8) -> u32 {
    size.div_ceil(2) as u32
}

/// Where the bytes lie in work RAM, if they all do, and are aligned.
#[inline(always)]
fn ram_offset(address: u32, bytes: u32) -> Option<usize> {
    let odd_bit = u32::from(bytes != 1);
    let offset = usize::from(address as u16);
    let is_in_ram = address & (Address::WORK_RAM_START | odd_bit) == Address::WORK_RAM_START;
    (is_in_ram && (bytes <= 2 || offset + bytes as usize <= WORK_RAM_BYTES)).then_some(offset)
}

#[inline(always)]
fn abort_unless(condition: bool) -> Outcome {
    if condition {
        return Ok(());
    }
    cold_path();
    Err(Aborted)
}

impl Link<'_> {
    #[inline(always)]
    fn require_rom(&self, address: u32, bytes: u32) -> Outcome {
        let is_aligned = bytes == 1 || address & 1 == 0;
        let end = Address::new(address).get() + bytes;
        abort_unless(is_aligned && end <= self.cpu.bus.chain.rom_end)
    }

    /// Writes that are then not made may be marked, which only costs a search some time.
    #[inline(always)]
    fn admit_ram_writes(&mut self, offset: usize, bytes: u32) -> Outcome {
        let board = &mut self.cpu.bus;
        if board.chain.minds_writes {
            cold_path();
            let [start, end] = board.chain.leeway.watched_ram;
            abort_unless(offset as u32 >= end || offset as u32 + bytes <= start)?;
            board.fast.written.work_ram.mark(offset as u16, bytes);
        }
        Ok(())
    }
}

impl Core for Link<'_> {
    type Bus = Board;

    #[inline(always)]
    fn registers(&mut self) -> &mut Registers {
        &mut self.cpu.registers
    }

    #[inline(always)]
    fn prefetched(&self) -> u16 {
        self.cpu.bus.fast.rom_word(self.prefetch_address)
    }

    #[inline(always)]
    fn prefetch_address(&self) -> u32 {
        self.prefetch_address
    }

    #[inline(always)]
    fn idle(&mut self, cycles: u32) {
        self.tally.add(cycles, 0);
    }

    #[inline(always)]
    fn fetch_from(&mut self, address: u32) {
        self.idle(ACCESS_CYCLES);
        self.prefetch_address = address;
    }

    #[inline(always)]
    fn prefetch(&mut self) {
        self.next_word();
    }

    #[inline(always)]
    fn start_jump(&mut self, target: u32, _: i32) -> Outcome {
        abort_unless(target & 1 == 0 && target < self.cpu.bus.chain.rom_end)?;
        self.fetch_from(target);
        Ok(())
    }

    #[inline(always)]
    fn require_even(&mut self, address: u32, _: Space, _: bool, _: i32) -> Outcome {
        abort_unless(address & 1 == 0)
    }

    #[inline(always)]
    fn read<const SIZE: u8>(&mut self, address: u32, _: Space, _: i32) -> Outcome<u32> {
        self.idle(ACCESS_CYCLES * words_in(SIZE));
        let board = &self.cpu.bus;
        if let Some(offset) = ram_offset(address, SIZE.into()) {
            self.tally.add(0, words_in(SIZE));
            let ram = &board.hardware.work_ram;
            return Ok(match SIZE {
                BYTE => ram[offset].into(),
                WORD => board.ram_word(address).into(),
                _ => u32::from_be_bytes(*ram[offset..].first_chunk().ok_or(Aborted)?),
            });
        }
        self.require_rom(address, SIZE.into())?;
        let [first, second] = board.fast.rom_words(address).map(u32::from);
        Ok(match SIZE {
            BYTE => byte_of(first as u16, Address::new(address)).into(),
            WORD => first,
            _ => first << 16 | second,
        })
    }

    #[inline(always)]
    fn write<const SIZE: u8>(&mut self, address: u32, value: u32, _: i32) -> Outcome {
        if let Some(offset) = ram_offset(address, SIZE.into()) {
            self.admit_ram_writes(offset, SIZE.into())?;
            self.write_back::<SIZE>(address, value);
            return Ok(());
        }
        cold_path();
        let is_vdp_port = Device::is_vdp(address) && (SIZE == BYTE || address & 1 == 0);
        abort_unless(self.may_write_vdp && is_vdp_port)?;
        self.cpu.bus.chain.vdp_write = VdpWrite {
            address,
            value: value & size::mask(SIZE),
            bytes: SIZE,
            began_at: self.tally,
        };
        self.vdp_write_size = Some(SIZE);
        Ok(())
    }

    #[inline(always)]
    fn write_back<const SIZE: u8>(&mut self, address: u32, value: u32) {
        self.tally.add(ACCESS_CYCLES * words_in(SIZE), words_in(SIZE));
        let board = &mut self.cpu.bus;
        let offset = usize::from(address as u16);
        match SIZE {
            BYTE => board.hardware.work_ram[offset] = value as u8,
            LONG => {
                if let Some(bytes) = board.hardware.work_ram[offset..].first_chunk_mut() {
                    *bytes = value.to_be_bytes();
                }
            }
            _ => board.set_ram_word(address, value as u16),
        }
    }

    #[inline(always)]
    fn on_whole_cpu(&mut self, _: impl FnOnce(&mut Cpu) -> Outcome) -> Outcome {
        Err(Aborted)
    }

    #[inline(always)]
    fn expect_reads(&mut self, address: u32, bytes: u32) -> Outcome {
        if ram_offset(address, bytes).is_some() { Ok(()) } else { self.require_rom(address, bytes) }
    }

    #[inline(always)]
    fn expect_writes(&mut self, address: u32, bytes: u32) -> Outcome {
        abort_unless(ram_offset(address, bytes).is_some())?;
        self.admit_ram_writes(address as u16 as usize, bytes)
    }

    #[inline(always)]
    fn step_address_register(&mut self, register: usize, value: u32) {
        let old = std::mem::replace(&mut self.cpu.registers.general[8 + register], value);
        self.stepped_register = Some((8 + register, old));
    }
}
