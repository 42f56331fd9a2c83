//! Finds the last write to some bytes by replaying the one stretch of history that holds it.
//! `origins` goes on from there, to what the value was made of.

mod changes;
mod operands;
mod origins;
mod sound_side;
mod traced;

pub(crate) use changes::LastChange;
pub(crate) use operands::{Holder, Operand};
pub(crate) use origins::{End, Origin, Origins};
pub(crate) use sound_side::Z80Site;
pub(super) use sound_side::{ByteAccess, accesses_of_68000};

use super::actions::{Action, Entry, Moment};
use super::player::Watcher;
use super::session::Session;
use super::tracker::calls::Call;
use super::tracker::{Events, Probes};
use super::written::{self, CARTRIDGE};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch};
use crate::console::sound::SoundRegister;
use crate::console::vdp::DmaKind;
use crate::console::{Console, Space};
use crate::symbols::machine::Location;
use std::ops::Range;

/// Something that holds a value, and so can be watched or asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// So many bytes.
    Memory(Location, u32),
    VdpRegister(u8),
    Sound(SoundRegister),
}

impl Storage {
    pub(super) fn keys(self) -> Option<Range<u32>> {
        match self {
            Self::Memory(at, size) => written::keys(at.space, at.address.get(), size),
            Self::VdpRegister(number) => Some(written::register_key(number)),
            Self::Sound(_) => None,
        }
    }

    pub fn bytes_on(self, console: &Console) -> Vec<u8> {
        match self {
            Self::Memory(at, size) => {
                let byte = |offset| console.peek(at.space, at.address.offset(offset).get());
                (0..size.min(0x1_0000)).map(|offset| byte(offset).unwrap_or(0)).collect()
            }
            Self::VdpRegister(number) => {
                let values = &console.hardware().vdp.registers.values;
                vec![values.get(usize::from(number)).copied().unwrap_or(0)]
            }
            Self::Sound(_) => vec![0],
        }
    }

    fn is_in(self, space: Space) -> bool {
        matches!(self, Self::Memory(at, _) if at.space == space)
    }
}

impl std::fmt::Display for Storage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Memory(at, _) => at.fmt(out),
            Self::VdpRegister(number) => write!(out, "VDP register {number}"),
            Self::Sound(register) => register.fmt(out),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    Cpu,
    /// The 68000 pushed an interrupt's frame.
    Interrupt,
    Z80,
    /// With where the first byte that was asked about came from, unless it is a fill.
    Dma(Option<Location>),
    Debugger,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FoundWrite {
    /// Just before the instruction that wrote, or that started the DMA.
    pub moment: Moment,
    pub scanline: u16,
    pub pc: Address,
    pub writer: Writer,
    /// Outermost first.
    pub calls: Vec<Call>,
    /// All the bytes that were asked about. The new ones are unknown after a fill, and a port's old
    /// one is missing if no earlier write was found.
    pub old: Vec<u8>,
    pub new: Option<Vec<u8>>,
    /// In place of `pc` and `calls`, for a write that was found among the Z80's own steps.
    pub z80: Option<Z80Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SearchError {
    #[error("no history is kept, so there is no past to search")]
    NoHistory,
    #[error("writes to {0} are not followed; ask about RAM, video memory or a sound register")]
    NotFollowed(Storage),
    #[error(
        "nothing wrote {0} since frame {1}, and the Z80 is followed no further back; ask at an earlier frame"
    )]
    TooFarBack(Storage, u64),
}

/// Bytes, each with its offset among those storage.
type Stored = Vec<(u32, u8)>;

struct Hit {
    moment: Moment,
    scanline: u16,
    writer: Writer,
    /// `None` if they are unknown.
    stored: Option<Stored>,
}

struct Search {
    storage: Storage,
    keys: Range<u32>,
    step_start: MasterClock,
    last: Option<Hit>,
}

impl Search {
    /// The offset of a byte that is storage. The cartridge's bytes share a key, so go by address.
    fn offset_of(&self, key: u32, address: u32) -> Option<u32> {
        match self.storage {
            _ if !self.keys.contains(&key) => None,
            Storage::Memory(at, size) if key == CARTRIDGE => {
                address.checked_sub(at.address.get()).filter(|&offset| offset < size.min(0x1_0000))
            }
            _ => Some(key - self.keys.start),
        }
    }

    /// Those of the `bytes` at `keys`, or at `address` in the cartridge, that are storage.
    fn select(&self, keys: Range<u32>, address: u32, bytes: &[u8]) -> Stored {
        let key = |index: u32| (keys.start + index).min(keys.end - 1);
        let offset = |index: u32| self.offset_of(key(index), address.wrapping_add(index));
        (0..).zip(bytes).filter_map(|(index, &byte)| Some((offset(index)?, byte))).collect()
    }

    fn overlaps(&self, keys: &Range<u32>) -> bool {
        keys.start < self.keys.end && self.keys.start < keys.end
    }

    fn stored_by(&self, event: &Event, console: &Console) -> Option<(Writer, Option<Stored>)> {
        if let Event::DmaStarted(transfer) = *event {
            let space = if transfer.kind == DmaKind::Copy { Space::Vram } else { Space::Bus };
            let mut stored = Vec::new();
            let mut first_source = None;
            for (keys, source) in
                written::dma_steps(transfer).filter(|(keys, _)| self.overlaps(keys))
            {
                let bytes = [0, 1].map(|index| console.peek(space, source + index).unwrap_or(0xFF));
                stored.extend(self.select(keys.clone(), 0, &bytes[..keys.len()]));
                let address = Address::new(source + self.keys.start.saturating_sub(keys.start));
                if first_source.is_none() || keys.contains(&self.keys.start) {
                    first_source = Some(Location { space, address });
                }
            }
            let source = first_source?;
            let has_source = transfer.kind != DmaKind::Fill;
            return Some((Writer::Dma(has_source.then_some(source)), has_source.then_some(stored)));
        }
        let keys = written::keys_of_event(event).filter(|keys| self.overlaps(keys))?;
        let (address, value, length) = match *event {
            Event::Write(access, _) | Event::Z80Write(access, _) => {
                (access.address.get(), access.value, usize::from(access.bytes))
            }
            Event::VdpData { target: Some((_, address)), value } => {
                let swaps = address % 2 == 1 && self.storage.is_in(Space::Vram);
                (0, if swaps { value.swap_bytes() } else { value }, 2)
            }
            Event::VdpRegister { value, .. } => (0, value.into(), 1),
            _ => return None,
        };
        let stored = self.select(keys, address, &value.to_be_bytes()[2 - length..]);
        let writer = if matches!(event, Event::Z80Write(..)) { Writer::Z80 } else { Writer::Cpu };
        (!stored.is_empty()).then_some((writer, Some(stored)))
    }
}

impl Watcher for Search {
    fn watch(&self) -> Watch {
        Watch { reads: false, writes: self.storage.is_in(Space::Bus) }
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, _: &[Call]) -> Flow {
        let clock = std::mem::replace(&mut self.step_start, console.now());
        let mut hit: Option<Hit> = None;
        for (time, event) in events {
            let Some((writer, stored)) = self.stored_by(event, console) else { continue };
            let is_push = writer == Writer::Cpu && matches!(step, Step::Interrupt { .. });
            let earlier = hit.and_then(|hit| hit.stored).unwrap_or_default();
            hit = Some(Hit {
                moment: Moment { frame: console.frame(), clock },
                scanline: console.hardware().vdp.line_at(*time),
                writer: if is_push { Writer::Interrupt } else { writer },
                stored: stored.map(|stored| [earlier, stored].concat()),
            });
        }
        if hit.is_some() {
            self.last = hit;
        }
        Flow::Continue
    }

    fn acted(&mut self, entry: &Entry, console: &Console) {
        self.step_start = console.now();
        if let Action::Set(patch) | Action::Freeze(patch) = &entry.action
            && let Some(keys) = written::keys(patch.space, patch.address, patch.bytes.len() as u32)
            && self.overlaps(&keys)
        {
            let stored = Some(self.select(keys, patch.address, &patch.bytes));
            let moment = entry.moment;
            let scanline = console.scanline();
            self.last = Some(Hit { moment, scanline, writer: Writer::Debugger, stored });
        }
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

impl<P: Probes> Session<P> {
    /// The last write before a moment to any of some bytes, or `None` if history holds none.
    pub fn last_write(
        &self,
        storage: Storage,
        before: Moment,
    ) -> Result<Option<FoundWrite>, SearchError> {
        let history = self.history.as_ref().ok_or(SearchError::NoHistory)?;
        if storage.is_on_sound_side() {
            return self.last_write_by_either_cpu(storage, before);
        }
        let keys = storage
            .keys()
            .filter(|keys| !keys.is_empty())
            .ok_or(SearchError::NotFollowed(storage))?;
        // Edits at the present moment have been made, though a replay stops short of them.
        let done = &self.log[..self.player.done];
        let edits_now =
            done.iter().filter(|entry| before == self.moment() && entry.moment == before);
        for frames in history.stretches_writing(&keys, before.frame, &self.player.written()) {
            let mut fork =
                self.fork(Moment::start_of(frames.start)).ok_or(SearchError::NoHistory)?;
            let step_start = fork.player.console.now();
            let mut search = Search { storage, keys: keys.clone(), step_start, last: None };
            fork.run_to(before.min(Moment::start_of(frames.end)), Some(&mut search));
            edits_now.clone().for_each(|entry| search.acted(entry, self.console()));
            let Some(Hit { moment, scanline, writer, stored }) = search.last else { continue };
            fork.seek(moment);
            if writer != Writer::Debugger {
                fork.player.act_on_due(&self.log, None);
            }
            let console = &fork.player.console;
            let old = storage.bytes_on(console);
            let new = stored.map(|stored| {
                let mut new = old.clone();
                stored.into_iter().for_each(|(offset, byte)| new[offset as usize] = byte);
                new
            });
            let pc = Address::new(console.registers().pc());
            let calls = fork.player.tracker.calls().into();
            return Ok(Some(FoundWrite {
                moment,
                scanline,
                pc,
                writer,
                calls,
                old,
                new,
                z80: None,
            }));
        }
        Ok(None)
    }
}
