//! The video display processor.
//!
//! It works at two grains. Its ports (FIFO, DMA, counters, interrupts) are state, and move from
//! access slot to access slot. The [`Screen`] is not: it is told to catch up just before anything
//! that it reads changes, and so draws an undisturbed line in one pass.

mod beam;
mod burst;
mod description;
mod dma;
mod external;
mod fifo;
mod interrupts;
mod memory;
pub(crate) mod mode_4;
mod ports;
mod registers;
mod schedule;
mod screen;
mod slots;
mod sprite_list;
mod sprites;
mod stages;

pub(crate) use burst::{Burst, WrittenWords};
pub(crate) use dma::{DmaKind, DmaSource, Transfer};
pub(crate) use memory::VideoMemory;
pub(crate) use ports::{ControlEffect, status};
pub(crate) use registers::{COUNT as REGISTER_COUNT, VdpRegisters};
pub use screen::Picture;
pub(crate) use screen::{HiddenLayers, SavedPicture, Screen};
pub(crate) use sprite_list::SpriteEntry;

use serde::{Deserialize, Serialize};

use super::clock::MasterClock;
use super::memory::Memory;
use super::region::Region;

pub(crate) const VRAM_BYTES: usize = 0x1_0000;
pub(crate) const CRAM_WORDS: usize = 64;
pub(crate) const VSRAM_WORDS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vdp {
    pub registers: VdpRegisters,
    pub vram: Memory<VRAM_BYTES>,
    /// Big-endian words, as is `vsram`.
    pub cram: Memory<{ 2 * CRAM_WORDS }>,
    pub vsram: Memory<{ 2 * VSRAM_WORDS }>,
    /// Bytes that DMA of any kind has moved since power-on.
    pub dma_bytes: u64,
    /// When a gun will next see the beam, and so may lower the HL pin.
    pub next_light: MasterClock,
    /// Every access slot before this moment has been served.
    now: MasterClock,
    beam: beam::Beam,
    next_stage: stages::NextStage,
    command: ports::Command,
    fifo: fifo::Fifo,
    dma: dma::Dma,
    interrupts: interrupts::Interrupts,
    sprites: sprites::Sprites,
    scroll: stages::ScrollLatches,
}

/// What the VDP reaches beyond its own state.
pub(crate) struct Wiring<'a> {
    pub screen: &'a mut Screen,
    pub source: DmaSource<'a>,
    /// Serve and draw one slot at a time: the reference for the batched paths.
    pub single_slots: bool,
}

impl Vdp {
    pub fn new(region: Region) -> Self {
        Self {
            registers: VdpRegisters::default(),
            vram: Memory::default(),
            cram: Memory::default(),
            vsram: Memory::default(),
            dma_bytes: 0,
            next_light: MasterClock::NEVER,
            now: MasterClock(0),
            beam: beam::Beam::new(region),
            next_stage: stages::NextStage::default(),
            command: ports::Command::default(),
            fifo: fifo::Fifo::default(),
            dma: dma::Dma::default(),
            interrupts: interrupts::Interrupts::default(),
            sprites: sprites::Sprites::default(),
            scroll: stages::ScrollLatches::default(),
        }
    }

    /// How far plane 0 (A) or 1 (B) is scrolled across and down, at the left end of a line.
    pub fn scroll_at(&self, plane: usize, line: u16) -> [u16; 2] {
        let across = self.registers.horizontal_scroll_entry(line) + 2 * plane;
        let word = |memory: &[u8], at: usize| u16::from_be_bytes([memory[at], memory[at + 1]]);
        [word(&*self.vram, across % VRAM_BYTES), word(&*self.vsram, 2 * plane)]
    }
}
