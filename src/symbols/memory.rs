//! Reading a machine's memory, without a dynamic call wherever it is plain bytes.

use super::inputs::InputLog;
use super::machine::{Location, Machine};
use crate::console::Space;

/// Any of these may be empty, or end early.
#[derive(Clone, Copy, Default)]
pub(crate) struct PlainMemory<'a> {
    pub(crate) rom: &'a [u8],
    pub(crate) work_ram: &'a [u8],
    pub(crate) vram: &'a [u8],
    /// To be told of whatever is read from them.
    pub(crate) log: Option<&'a InputLog>,
}

#[derive(Clone, Copy)]
pub(crate) struct Memory<'a> {
    pub(crate) machine: &'a dyn Machine,
    plain: PlainMemory<'a>,
}

impl<'a> Memory<'a> {
    pub(crate) fn of(machine: &'a dyn Machine) -> Self {
        Self { machine, plain: machine.plain_memory() }
    }

    #[inline(always)]
    pub(crate) fn log(&self) -> Option<&'a InputLog> {
        self.plain.log
    }

    pub(crate) fn without_log(&self) -> Self {
        Self { plain: PlainMemory { log: None, ..self.plain }, ..*self }
    }

    /// In one number, for comparing. Work RAM and VRAM have 64 KiB at most.
    #[inline(always)]
    pub(crate) fn plain_lengths(&self) -> u64 {
        let PlainMemory { rom, work_ram, vram, .. } = self.plain;
        (rom.len() as u64) << 34 | (work_ram.len() as u64) << 17 | vram.len() as u64
    }

    pub(crate) fn has_plain_parts(&self) -> bool {
        self.plain_lengths() != 0
    }

    /// As far as they are plain. Whoever looks at them tells the log.
    #[inline(always)]
    pub(crate) fn bytes_from(&self, at: Location) -> &'a [u8] {
        let (memory, offset) = match (at.space, at.address.in_work_ram()) {
            (Space::Bus, Some(offset)) => (self.plain.work_ram, offset.into()),
            (Space::Bus, None) => (self.plain.rom, at.address.get()),
            (Space::Vram, _) => (self.plain.vram, at.address.get()),
            _ => return &[],
        };
        memory.get(offset as usize..).unwrap_or_default()
    }

    /// One to eight bytes, as a number.
    #[inline(always)]
    pub(crate) fn big_endian(&self, at: Location, bytes: u32) -> Option<u64> {
        match bytes {
            1..=8 => Some(self.topmost(self.bytes_from(at), at, bytes)? >> (64 - 8 * bytes)),
            _ => self.byte_by_byte(at, bytes),
        }
    }

    /// The same at the top of a number whose other bits may be anything. `plain` is what is at hand
    /// of memory from `at` on.
    #[inline(always)]
    pub(crate) fn topmost(&self, plain: &[u8], at: Location, bytes: u32) -> Option<u64> {
        let Some(&eight) = plain.first_chunk() else { return self.topmost_afar(at, bytes) };
        let eight = u64::from_be_bytes(eight);
        if let Some(log) = self.log() {
            log.note_number(at, bytes, Some(eight >> (64 - 8 * bytes)));
        }
        Some(eight)
    }

    #[inline(never)]
    fn topmost_afar(&self, at: Location, bytes: u32) -> Option<u64> {
        match self.bytes_from(at) {
            plain if plain.len() >= 8 => self.topmost(plain, at, bytes),
            _ => Some(self.byte_by_byte(at, bytes)? << (64 - 8 * bytes)),
        }
    }

    #[inline(never)]
    fn byte_by_byte(&self, at: Location, bytes: u32) -> Option<u64> {
        (0..bytes).try_fold(0, |value, offset| {
            Some(value << 8 | u64::from(self.byte(at.offset(offset))?))
        })
    }

    fn byte(&self, at: Location) -> Option<u8> {
        self.machine.byte(at.space, at.address.get())
    }

    /// Whether an object of `size` bytes cannot be at a location.
    #[inline(always)]
    pub(crate) fn is_wild(&self, at: Location, size: u32, needs_even_address: bool) -> bool {
        let last = size.saturating_sub(1);
        let is_there = self.bytes_from(at).len() > last as usize
            || self.byte(at).is_some() && self.byte(at.offset(last)).is_some();
        !is_there || needs_even_address && at.address.get() % 2 == 1
    }
}
