//! What can be done to a console from outside, placed in emulated time so that it can be replayed.

use super::registers::AnyRegister;
use crate::console::address::Address;
use crate::console::cartridge::CheatCode;
use crate::console::clock::MasterClock;
use crate::console::ports::{Buttons, Controls};
use crate::console::{Console, Space};
use serde::{Deserialize, Serialize};

/// A position between two of the 68000's steps: the first one of a frame from `clock` on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub frame: u64,
    /// Zero at the frame's start, which is also the end of the frame before.
    pub clock: MasterClock,
}

impl Moment {
    pub fn start_of(frame: u64) -> Self {
        Self { frame, clock: MasterClock(0) }
    }

    pub fn end_of(frame: u64) -> Self {
        Self::start_of(frame.saturating_add(1))
    }

    /// After the step that begins at a moment within a frame.
    pub fn just_after(self) -> Self {
        Self { clock: self.clock + 1, ..self }
    }

    pub fn is_between_frames(self) -> bool {
        self.clock.0 == 0
    }

    /// The frame that has just ended or is under way. There is none at power-on.
    pub fn shown_frame(self) -> Option<u64> {
        self.frame.checked_sub(self.is_between_frames().into())
    }
}

/// Bytes for a place in memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub space: Space,
    pub address: u32,
    pub bytes: Vec<u8>,
    /// For a frozen bit field, its bits in each byte. Empty for whole bytes.
    pub mask: Vec<u8>,
}

impl Patch {
    /// Names work RAM by its last mirror, so that one place has one address.
    pub fn new(space: Space, address: u32, bytes: Vec<u8>) -> Self {
        let in_ram = Address::new(address).in_work_ram().filter(|_| space == Space::Bus);
        Self {
            space,
            address: in_ram.map_or(address, |at| Address::of_work_ram(at).get()),
            bytes,
            mask: Vec::new(),
        }
    }

    /// What each byte is to become, given what it holds.
    fn byte_at(&self, offset: usize, old: u8) -> u8 {
        let mask = self.mask.get(offset).copied().unwrap_or(0xFF);
        old & !mask | self.bytes[offset] & mask
    }

    /// Each with its offset in the patch.
    fn addresses(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..self.bytes.len()).map(|offset| (offset, self.address.wrapping_add(offset as u32)))
    }

    /// Whether the console holds it.
    pub fn stands(&self, console: &Console) -> bool {
        self.addresses().all(|(offset, address)| {
            console.peek(self.space, address).is_none_or(|old| old == self.byte_at(offset, old))
        })
    }

    pub fn store(&self, console: &mut Console) {
        for (offset, address) in self.addresses() {
            if let Some(old) = console.peek(self.space, address)
                && old != self.byte_at(offset, old)
            {
                console.poke(self.space, address, self.byte_at(offset, old));
            }
        }
    }

    pub fn is_in_work_ram(&self) -> bool {
        self.space == Space::Bus && Address::new(self.address).in_work_ram().is_some()
    }

    /// Whether there is RAM for all of it.
    pub fn fits(&self, console: &Console) -> bool {
        let is_ram = self.space != Space::Bus
            || self.is_in_work_ram()
            || self.address >> 14 == 0xA0_0000 >> 14;
        let is_there =
            |(_, address)| address <= Address::MASK && console.peek(self.space, address).is_some();
        is_ram && self.addresses().all(is_there)
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        (self.space, self.address, &self.mask) == (other.space, other.address, &other.mask)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Hold(Controls),
    Reset,
    Set(Patch),
    /// Sets the bytes, and sets them again after every instruction that changes them.
    Freeze(Patch),
    /// Ends the freeze that starts where this empty patch does.
    Thaw(Patch),
    SetRegister(AnyRegister, u32),
    /// Changes the ROM's bytes from an offset on.
    SetRom(u32, Vec<u8>),
    /// Switches a code on or off.
    Cheat(CheatCode, bool),
}

impl Action {
    /// An edit names an address or a register, which another build may use for something else.
    /// A cheat is the player's choice, and stays as the buttons do.
    pub fn is_edit(&self) -> bool {
        !matches!(self, Self::Hold(_) | Self::Reset | Self::Cheat(..))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub moment: Moment,
    pub action: Action,
}

/// What is held on the first two pads in one frame.
pub(crate) type Pads = [Buttons; 2];

/// The entries that hold these inputs, one for each frame from `first_frame` on.
pub(crate) fn holds_of(first_frame: u64, inputs: &[Pads]) -> impl Iterator<Item = Entry> {
    inputs.chunk_by(PartialEq::eq).scan(first_frame, |next, run| {
        let frame = std::mem::replace(next, *next + run.len() as u64);
        Some(Entry { moment: Moment::start_of(frame), action: Action::Hold(run[0].into()) })
    })
}
