//! Reads and writes of VRAM, CRAM and VSRAM.

use serde::{Deserialize, Serialize};

use super::mode_4;
use super::ports::ADDRESS_BITS;
use super::{CRAM_WORDS, Screen, VRAM_BYTES, VSRAM_WORDS, Vdp};

const CRAM_BITS: u16 = 0x0EEE;
const VSRAM_BITS: u16 = 0x07FF;
const READ_VRAM_BYTE: u8 = 0b1100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum VideoMemory {
    Vram,
    Cram,
    Vsram,
}

impl VideoMemory {
    /// What a command's code writes to. Other codes discard their data.
    #[inline(always)]
    pub(super) fn written_by(code: u8) -> Option<Self> {
        match code & 0xF {
            0b0001 => Some(Self::Vram),
            0b0011 => Some(Self::Cram),
            0b0101 => Some(Self::Vsram),
            _ => None,
        }
    }

    pub(super) fn read_by(code: u8) -> Option<Self> {
        match code & 0xF {
            0b0000 | READ_VRAM_BYTE => Some(Self::Vram),
            0b1000 => Some(Self::Cram),
            0b0100 => Some(Self::Vsram),
            _ => None,
        }
    }
}

/// In 128 KiB mode a word's low byte goes to the fitted chip, with the address lines in another
/// order, and its high byte to the missing one.
fn wide_mode_offset(address: u32) -> u32 {
    (address >> 1 & 0xFC01 | address & 0x3FC | address >> 9 & 2) ^ 1
}

#[inline(always)]
pub(super) fn word_at(bytes: &[u8], index: usize) -> u16 {
    u16::from_be_bytes([bytes[2 * index], bytes[2 * index + 1]])
}

fn word_index(address: u32) -> usize {
    (address >> 1) as usize % CRAM_WORDS
}

impl Vdp {
    #[inline(always)]
    pub(super) fn vram_word(&self, address: usize) -> u16 {
        word_at(&self.vram[..], address % VRAM_BYTES / 2)
    }

    /// A write to the slot that has just come. At an odd VRAM address the bytes swap.
    #[inline(always)]
    pub(super) fn store_word(
        &mut self,
        memory: VideoMemory,
        address: u32,
        value: u16,
        screen: &mut Screen,
    ) {
        match memory {
            VideoMemory::Vram => {
                screen.before_memory_write(self);
                self.store_vram_word(self.vram_address(address), value, screen);
            }
            VideoMemory::Cram => {
                let (index, value) = self.cram_entry(address, value);
                screen.draw(self);
                self.cram[2 * index..][..2].copy_from_slice(&value.to_be_bytes());
                screen.colour_written(self, index);
            }
            VideoMemory::Vsram if word_index(address) < VSRAM_WORDS => {
                // Otherwise the line has latched its scroll values already.
                if self.registers.scrolls_by_column() {
                    screen.before_memory_write(self);
                }
                let bytes = (value & VSRAM_BITS).to_be_bytes();
                self.vsram[2 * word_index(address)..][..2].copy_from_slice(&bytes);
            }
            VideoMemory::Vsram => {}
        }
    }

    /// Where a write to CRAM goes, and what is kept of it.
    #[inline(always)]
    fn cram_entry(&self, address: u32, value: u16) -> (usize, u16) {
        match self.registers.mode_5() {
            true => (word_index(address), value & CRAM_BITS),
            false => mode_4::cram_entry(address, value),
        }
    }

    #[inline(always)]
    fn vram_address(&self, address: u32) -> u32 {
        if self.registers.mode_5() { address } else { mode_4::vram_offset(address) }
    }

    /// Where an address leads, for the debugger, which shows each memory as mode 5 finds it.
    #[inline(always)]
    pub(super) fn place_of(&self, memory: VideoMemory, address: u32) -> (VideoMemory, u32) {
        let place = match memory {
            _ if self.registers.mode_5() => address,
            VideoMemory::Vram => self.vram_address(address),
            VideoMemory::Cram => 2 * self.cram_entry(address, 0).0 as u32,
            VideoMemory::Vsram => address,
        };
        (memory, place)
    }

    /// The caller lets the screen catch up first.
    #[inline(always)]
    pub(super) fn store_vram_word(&mut self, address: u32, value: u16, screen: &mut Screen) {
        let bytes = value.rotate_left(8 * (address & 1)).to_be_bytes();
        if self.registers.wide_vram() {
            self.set_vram_byte(wide_mode_offset(address), value as u8, screen);
        } else {
            self.set_vram_word(address, bytes, screen);
        }
        self.write_through_sprite_cache(address & !1, &bytes, screen);
    }

    /// Words for plain VRAM, an auto-increment apart. The caller lets the screen catch up first.
    #[inline(always)]
    pub(super) fn store_vram_run(
        &mut self,
        start: u32,
        words: impl ExactSizeIterator<Item = u16>,
        screen: &mut Screen,
    ) {
        let increment = self.registers.auto_increment();
        let bytes = start as usize..start as usize + 2 * words.len();
        let sprites = self.registers.sprite_table() as usize;
        let is_simple = increment == 2
            && start & 1 == 0
            && (bytes.end <= sprites || bytes.start >= sprites + 8 * self.sprite_capacity());
        match self.vram.get_mut(bytes.clone()) {
            Some([]) => {}
            Some(target) if is_simple => {
                for (target, word) in target.as_chunks_mut().0.iter_mut().zip(words) {
                    *target = word.to_be_bytes();
                }
                screen.vram_changes.note_all(bytes);
            }
            _ => {
                for (word, index) in words.zip(0..) {
                    self.store_vram_word(
                        start.wrapping_add(index * increment) & ADDRESS_BITS,
                        word,
                        screen,
                    );
                }
            }
        }
    }

    /// A byte of a fill or a copy.
    #[inline(always)]
    pub(super) fn store_vram_byte(&mut self, address: u32, value: u8, screen: &mut Screen) {
        screen.before_memory_write(self);
        let offset = if self.registers.wide_vram() { wide_mode_offset(address) } else { address };
        self.set_vram_byte(offset, value, screen);
        self.write_through_sprite_cache(address, &[value], screen);
    }

    #[inline(always)]
    fn set_vram_byte(&mut self, offset: u32, value: u8, screen: &mut Screen) {
        let mut bytes = self.vram_word(offset as usize).to_be_bytes();
        bytes[offset as usize % 2] = value;
        self.set_vram_word(offset, bytes, screen);
    }

    #[inline(always)]
    fn set_vram_word(&mut self, offset: u32, bytes: [u8; 2], screen: &mut Screen) {
        let index = usize::from(offset as u16 / 2);
        self.vram.as_chunks_mut().0[index] = bytes;
        screen.vram_changes.note(offset as u16);
    }

    /// What a data port read gives. Bits that the memory lacks come from the FIFO.
    pub(super) fn load_word(&self, memory: VideoMemory, code: u8, address: u32) -> u16 {
        let address =
            if memory == VideoMemory::Vram { self.vram_address(address) } else { address };
        let byte_at = |offset: u32| u16::from(self.vram[usize::from(offset as u16)]);
        let (value, bits) = match memory {
            VideoMemory::Vram if code & 0xF == READ_VRAM_BYTE => (byte_at(address ^ 1), 0xFF),
            VideoMemory::Vram if self.registers.wide_vram() => {
                (byte_at(wide_mode_offset(address)) * 0x101, 0xFFFF)
            }
            VideoMemory::Vram => (self.vram_word(address as usize), 0xFFFF),
            VideoMemory::Cram => (word_at(&self.cram[..], word_index(address)), CRAM_BITS),
            // Past VSRAM's end, a read finds its output latch, which drawing last loaded.
            VideoMemory::Vsram if word_index(address) >= VSRAM_WORDS => {
                (word_at(&self.vsram[..], 0), VSRAM_BITS)
            }
            VideoMemory::Vsram => (word_at(&self.vsram[..], word_index(address)), VSRAM_BITS),
        };
        value | self.fifo.stale_value() & !bits
    }

    /// The same once the words that wait in the FIFO have landed.
    pub(super) fn load_word_behind_fifo(&self, memory: VideoMemory, code: u8, address: u32) -> u16 {
        if self.fifo.is_empty() {
            return self.load_word(memory, code, address);
        }
        let mut later = self.clone();
        let mut screen = Screen::new(&later);
        while let Some(entry) = later.fifo.oldest() {
            later.land(entry, &mut screen);
        }
        later.load_word(memory, code, address)
    }
}
