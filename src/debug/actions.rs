//! What can be done to a console from outside, placed in emulated time so that it can be replayed.

use super::registers::AnyRegister;
use crate::console::address::Address;
use crate::console::cartridge::CheatCode;
use crate::console::clock::MasterClock;
use crate::console::pads::{Buttons, PadKind};
use crate::console::{Console, Space};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::str::FromStr;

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
    Hold([Buttons; 2]),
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

/// What is held on each pad in one frame.
pub(crate) type Pads = [Buttons; 2];

/// The entries that hold these inputs, one for each frame from `first_frame` on.
pub(crate) fn holds_of(first_frame: u64, inputs: &[Pads]) -> impl Iterator<Item = Entry> {
    inputs.chunk_by(PartialEq::eq).scan(first_frame, |next, run| {
        let frame = std::mem::replace(next, *next + run.len() as u64);
        Some(Entry { moment: Moment::start_of(frame), action: Action::Hold(run[0]) })
    })
}

/// `[p2:]BUTTON@FRAME[+HELD]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Press {
    pad: usize,
    buttons: Buttons,
    first_frame: u64,
    frames: u64,
}

impl Press {
    pub const USUAL_FRAMES: u64 = 5;

    /// What to tell the user, if the game can never see it in these frames, on these pads.
    pub fn warning_for(&self, run: &Range<u64>, pads: PadKind) -> Option<String> {
        let is_of_six = [Buttons::X, Buttons::Y, Buttons::Z, Buttons::MODE]
            .into_iter()
            .any(|button| self.buttons.contains(button));

        let cause = match run.end.checked_sub(1) {
            _ if self.end() <= run.start => format!("the run starts at frame {}", run.start),
            Some(last) if self.first_frame > last => format!("the run ends with frame {last}"),
            _ if is_of_six && pads == PadKind::ThreeButton => "the pad has three buttons".into(),
            _ => return None,
        };
        let pad = ["", "p2:"][self.pad];
        let Self { buttons, first_frame, .. } = self;
        Some(format!("{pad}{buttons}@{first_frame} is never pressed, as {cause}"))
    }

    /// The frame after its last.
    pub fn end(&self) -> u64 {
        self.first_frame.saturating_add(self.frames)
    }

    pub fn held_in(presses: &[Self], frame: u64) -> [Buttons; 2] {
        let mut held = [Buttons::NONE; 2];
        for press in presses {
            if frame.checked_sub(press.first_frame).is_some_and(|since| since < press.frames) {
                held[press.pad] |= press.buttons;
            }
        }
        held
    }
}

impl FromStr for Press {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "write BUTTON@FRAME[+HELD], as in start@60, right@100+200 or p2:a@10";
        let text = text.trim().to_ascii_lowercase();
        let (pad, rest) = match text.split_once(':') {
            None => (0, &*text),
            Some(("p1", rest)) => (0, rest),
            Some(("p2", rest)) => (1, rest),
            Some((other, _)) => return Err(format!("{other:?} is not a pad; use p1 or p2")),
        };
        let (buttons, time) = rest.split_once('@').ok_or(FORM)?;
        let number = |text: &str| text.trim().parse::<u64>().map_err(|_| FORM);
        let (first_frame, frames) = match time.split_once('+') {
            Some((first, frames)) => (number(first)?, number(frames)?),
            None => (number(time)?, Self::USUAL_FRAMES),
        };
        if frames == 0 {
            return Err("a button is held for at least 1 frame".into());
        }
        let buttons = buttons.parse::<Buttons>().map_err(|error| error.to_string())?;
        Ok(Self { pad, buttons, first_frame, frames })
    }
}
