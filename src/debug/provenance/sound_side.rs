//! Finds the last write to the Z80's RAM or to a sound chip, by either processor.
//!
//! Noting what the Z80 writes would slow every play, so history has no index of it. The search replays
//! ever longer stretches, backwards from the present.

use super::{FoundWrite, SearchError, Storage, Writer};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch, Z80Access, Z80Step, Z80Watch};
use crate::console::sound::SoundRegister;
use crate::debug::actions::{Action, Entry, Moment};
use crate::debug::player::Watcher;
use crate::debug::session::Session;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::{Events, Probes};
use crate::debug::z80_calls::{Z80Call, Z80Calls};
use crate::symbols::machine::Location;

/// Five minutes, which take some seconds to search.
const MOST_FRAMES_SEARCHED: u64 = 18_000;
/// How far the search goes on for the write before, which alone tells what a port held.
const MOST_FRAMES_FOR_OLD_VALUE: u64 = 600;
const SHORTEST_STRETCH: u64 = 8;
const LONGEST_STRETCH: u64 = 256;

/// Where the Z80 was as it wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Z80Site {
    pub pc: u16,
    /// Outermost first, as far as they began within the last few frames.
    pub calls: Vec<Z80Call>,
    pub began_at: MasterClock,
}

/// One byte that either processor read or wrote.
#[derive(Clone, Copy)]
pub(in crate::debug) struct ByteAccess {
    pub address: Address,
    pub sound_register: Option<SoundRegister>,
    pub value: u8,
    pub is_write: bool,
}

impl From<&Z80Access> for ByteAccess {
    fn from(&Z80Access { address, value, sound_register, replaced }: &Z80Access) -> Self {
        Self { address, sound_register, value, is_write: replaced.is_some() }
    }
}

/// Those of a step that reached the Z80's side or the PSG.
pub(in crate::debug) fn accesses_of_68000<'a>(
    events: Events<'a>,
    console: &'a Console,
) -> impl Iterator<Item = ByteAccess> + 'a {
    events.iter().filter_map(|&(_, event)| {
        let (Event::Read(access) | Event::Write(access, _)) = event else { return None };
        let is_write = matches!(event, Event::Write(..));
        let [high, low] = access.value.to_be_bytes();
        // Of a word, the Z80's side takes the upper byte and the PSG the lower.
        let (address, value) = match access.address.on_z80_side() {
            Some(_) if !console.hardware().z80.bus_granted() => return None,
            Some(_) => (access.address, if access.bytes == 2 { high } else { low }),
            None => (access.address.offset(u32::from(access.bytes) - 1), low),
        };
        let address = address.without_any_mirror();
        let sound_register = console.hardware().sound.register_behind(address).filter(|_| is_write);
        is_z80s_or_psgs(address).then_some(ByteAccess { address, sound_register, value, is_write })
    })
}

fn is_z80s_or_psgs(address: Address) -> bool {
    address.on_z80_side().is_some() || address.get() == Address::PSG_PORT
}

impl Storage {
    /// Whether it is the Z80's RAM, or belongs to a sound chip.
    pub fn is_on_sound_side(self) -> bool {
        match self {
            Self::Memory(at, _) => at.on_main_bus().is_some_and(is_z80s_or_psgs),
            Self::VdpRegister(_) => false,
            Self::Sound(_) => true,
        }
    }

    /// How far into it an access went, if it did.
    pub(in crate::debug) fn offset_of_byte(self, access: ByteAccess) -> Option<u32> {
        match self {
            Self::Memory(at, size) => {
                access.address.get().checked_sub(at.on_main_bus()?.get()).filter(|&it| it < size)
            }
            Self::VdpRegister(_) => None,
            Self::Sound(register) => (access.sound_register == Some(register)).then_some(0),
        }
    }

    fn can_be_read(self, console: &Console) -> bool {
        match self {
            Self::Memory(at, _) => console.peek(at.space, at.address.get()).is_some(),
            _ => false,
        }
    }
}

struct Hit {
    time: MasterClock,
    /// Without its bytes.
    write: FoundWrite,
}

struct Search {
    storage: Storage,
    step_start: MasterClock,
    z80_calls: Z80Calls,
    /// Only the Z80's instructions that start before this count.
    z80_limit: MasterClock,
    /// What it held before the first hit. A port has nothing to show.
    held: Vec<u8>,
    /// Each with the bytes that it stored. They are out of order, as the Z80 reports late.
    hits: Vec<(Hit, Vec<(u32, u8)>)>,
}

impl Search {
    fn written_by(&self, accesses: impl Iterator<Item = ByteAccess>) -> Vec<(u32, u8)> {
        let writes = accesses.filter(|access| access.is_write);
        writes.filter_map(|it| Some((self.storage.offset_of_byte(it)?, it.value))).collect()
    }

    fn hit(console: &Console, time: MasterClock, clock: MasterClock, writer: Writer) -> Hit {
        let write = FoundWrite {
            moment: Moment { frame: console.frame(), clock },
            scanline: console.hardware().vdp.line_at(time),
            pc: Address::new(console.registers().pc()),
            writer,
            calls: Vec::new(),
            old: Vec::new(),
            new: None,
            z80: None,
        };
        Hit { time, write }
    }

    /// With the bytes before and after it.
    fn into_last_write(mut self) -> Option<FoundWrite> {
        self.hits.sort_by_key(|(hit, _)| hit.time);
        let mut old = Vec::new();
        for (_, stored) in &self.hits {
            old.clone_from(&self.held);
            self.held.resize(self.held.len().max(1), 0);
            for &(offset, value) in stored {
                self.held.get_mut(offset as usize).into_iter().for_each(|byte| *byte = value);
            }
        }
        let (last, _) = self.hits.pop()?;
        Some(FoundWrite { old, new: Some(self.held), ..last.write })
    }
}

impl Watcher for Search {
    fn watch(&self) -> Watch {
        Watch { reads: false, writes: true }
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        let clock = std::mem::replace(&mut self.step_start, console.now());
        let stored = self.written_by(accesses_of_68000(events, console));
        if let (Step::Instruction { pc, .. }, false) = (step, stored.is_empty()) {
            let mut hit = Self::hit(console, console.now(), clock, Writer::Cpu);
            (hit.write.pc, hit.write.calls) = (pc, calls.into());
            self.hits.push((hit, stored));
        }
        Flow::Continue
    }

    fn z80_watch(&self) -> Z80Watch {
        Z80Watch::Loose
    }

    fn z80_stepped(&mut self, step: &Z80Step, console: &Console) -> Flow {
        let began_at = step.time.start;
        let stored = self.written_by(step.accesses.iter().map(ByteAccess::from));
        if !stored.is_empty() && began_at < self.z80_limit {
            let mut hit = Self::hit(console, began_at, began_at, Writer::Z80);
            let calls = self.z80_calls.open.clone();
            hit.write.z80 = Some(Z80Site { pc: step.before.pc, calls, began_at });
            self.hits.push((hit, stored));
        }
        self.z80_calls.follow(step);
        Flow::Continue
    }

    fn acted(&mut self, entry: &Entry, console: &Console) {
        self.step_start = console.now();
        let (Action::Set(patch) | Action::Freeze(patch)) = &entry.action else { return };
        let first = Location { space: patch.space, address: Address::new(patch.address) };
        let stored = self.written_by((0..).zip(&patch.bytes).filter_map(|(offset, &value)| {
            let address = first.offset(offset).on_main_bus()?;
            Some(ByteAccess { address, sound_register: None, value, is_write: true })
        }));
        if !stored.is_empty() {
            let hit = Self::hit(console, console.now(), entry.moment.clock, Writer::Debugger);
            self.hits.push((hit, stored));
        }
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

impl<P: Probes> Session<P> {
    /// It also finds the Z80's instruction behind a write of its on the 68000's bus.
    pub fn last_write_by_either_cpu(
        &self,
        storage: Storage,
        before: Moment,
    ) -> Result<Option<FoundWrite>, SearchError> {
        let mut found: Option<FoundWrite> = None;
        let mut end = before;
        while end > self.origin() {
            let searched = before.frame - end.frame;
            match &found {
                Some(write) if write.moment.frame >= end.frame + MOST_FRAMES_FOR_OLD_VALUE => break,
                None if searched >= MOST_FRAMES_SEARCHED => {
                    return Err(SearchError::TooFarBack(storage, end.frame));
                }
                _ => {}
            }
            let length = searched.clamp(SHORTEST_STRETCH, LONGEST_STRETCH);
            let start = Moment::start_of(end.frame.saturating_sub(length)).max(self.origin());
            let last = self.last_write_between(storage, start, end)?;
            match (&mut found, last) {
                (Some(later), Some(earlier)) => later.old = earlier.new.unwrap_or_default(),
                (None, last) => found = last,
                (Some(_), None) => {}
            }
            if found.as_ref().is_some_and(|write| !write.old.is_empty()) {
                break;
            }
            end = start;
        }
        Ok(found)
    }

    fn last_write_between(
        &self,
        storage: Storage,
        start: Moment,
        end: Moment,
    ) -> Result<Option<FoundWrite>, SearchError> {
        let mut fork = self.fork(start).ok_or(SearchError::NoHistory)?;
        let console = &fork.player.console;
        let is_present = end == self.moment();
        let shown_z80 = self.console().hardware().z80.clock;
        let is_z80_ahead = is_present && self.player.is_z80_ahead;
        let mut search = Search {
            storage,
            step_start: console.now(),
            z80_calls: Z80Calls::default(),
            z80_limit: if is_z80_ahead { shown_z80 } else { MasterClock::NEVER },
            held: if storage.can_be_read(console) { storage.bytes_on(console) } else { Vec::new() },
            hits: Vec::new(),
        };
        fork.run_to(end, Some(&mut search));
        if is_present {
            // Edits at the present moment have been made, though a replay stops short of them.
            fork.player.act_on_due(&self.log[..self.player.done], Some(&mut search));
        }
        if is_z80_ahead {
            let shown = search.hits.len();
            fork.run_to(Moment { clock: shown_z80, ..end }.min(self.head), Some(&mut search));
            let later = search.hits.split_off(shown);
            search.hits.extend(later.into_iter().filter(|(hit, _)| hit.write.z80.is_some()));
        }
        Ok(search.into_last_write())
    }
}
