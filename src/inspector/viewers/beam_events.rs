//! A frame's port writes, DMAs and interrupts, each where the beam was. The frame is replayed.

use super::register_words;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::observer::{Event, Flow, Step, Watch};
use crate::console::vdp::{DmaKind, Transfer, VideoMemory};
use crate::console::{Console, Space};
use crate::debug::Moment;
use crate::debug::player::Watcher;
use crate::debug::provenance::Storage;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::inspector::Play;
use crate::symbols::machine::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Register,
    Command,
    Vram,
    Cram,
    Vsram,
    Dma,
    Interrupt,
    Sound,
    Z80Bus,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BeamEvent {
    pub kind: EventKind,
    pub text: String,
    pub line: u16,
    /// Master clock ticks into the line.
    pub tick: u16,
    /// `None` if the Z80 did it.
    pub pc: Option<Address>,
    /// Around the 68000's instruction.
    pub before: Moment,
    pub after: Moment,
    /// What it wrote, if that can be asked about.
    pub written: Option<Storage>,
}

type Description = (EventKind, String, Option<Storage>);

fn video_word(memory: VideoMemory, address: u32) -> (EventKind, Location) {
    let (kind, space, mask) = match memory {
        VideoMemory::Vram => (EventKind::Vram, Space::Vram, 0xFFFE),
        VideoMemory::Cram => (EventKind::Cram, Space::Cram, 0x7E),
        VideoMemory::Vsram => (EventKind::Vsram, Space::Vsram, 0x7E),
    };
    (kind, Location { space, address: Address::new(address & mask) })
}

fn describe_dma(transfer: Transfer) -> Description {
    let Transfer { kind, source, length, .. } = transfer;
    let target = transfer.memory.map(|memory| video_word(memory, transfer.destination).1);
    let what = match kind {
        DmaKind::FromBus => format!("DMA of {} bytes from 0x{source:06X}", 2 * length),
        DmaKind::Copy => format!("DMA of {length} bytes from VRAM 0x{source:04X}"),
        DmaKind::Fill => format!("DMA fill of {length} bytes"),
    };
    let text = format!("{what} to {}", target.map_or("nowhere".into(), |at| at.to_string()));
    // A fill has written nothing yet.
    let written = target.filter(|_| kind != DmaKind::Fill).map(|at| Storage::Memory(at, 2));
    (EventKind::Dma, text, written)
}

/// `following` is the events after this one.
fn describe(event: Event, following: Events, console: &Console) -> Option<Description> {
    Some(match event {
        Event::VdpRegister { number, value } => {
            let mut registers = console.hardware().vdp.registers.clone();
            let written = registers.values.get_mut(usize::from(number)).map(|held| *held = value);
            let (name, meaning) = register_words::describe(&registers, number.into());
            // Those of DMA make sense only together, and the DMA's own event tells of them.
            let meaning = if number < 19 { format!(": {meaning}") } else { String::new() };
            let text = format!("register {number} = 0x{value:02X} ({name}{meaning})");
            (EventKind::Register, text, written.map(|()| Storage::VdpRegister(number)))
        }
        Event::VdpData { target: Some((memory, address)), value } => {
            let (kind, place) = video_word(memory, address);
            (kind, format!("{place} = 0x{value:04X}"), Some(Storage::Memory(place, 2)))
        }
        Event::VdpData { target: None, value } => {
            (EventKind::Command, format!("data 0x{value:04X} goes nowhere"), None)
        }
        Event::DmaStarted(transfer) => describe_dma(transfer),
        Event::Z80BusRequested(is_taken) => {
            let verb = if is_taken { "requested" } else { "released" };
            (EventKind::Z80Bus, format!("Z80 bus {verb}"), None)
        }
        Event::FmWrite { port, value, .. } => {
            let part = if port & 1 == 0 { "address" } else { "data" };
            (EventKind::Sound, format!("FM {part} {} = 0x{value:02X}", port >> 1), None)
        }
        Event::Write(access, _) if access.address.get() >> 21 == 0xC0_0000 >> 21 => {
            let sets_register = matches!(following.first(), Some((_, Event::VdpRegister { .. })));
            match access.address.get() & 0x1F {
                4..8 if !sets_register => {
                    (EventKind::Command, format!("command word 0x{:04X}", access.value), None)
                }
                0x10..0x18 => {
                    (EventKind::Sound, format!("PSG = 0x{:02X}", access.value as u8), None)
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}

struct Collector {
    before: Moment,
    step_start: MasterClock,
    found: Vec<(MasterClock, BeamEvent)>,
}

impl Watcher for Collector {
    fn watch(&self) -> Watch {
        Watch { reads: true, writes: true }
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, _: &[Call]) -> Flow {
        let after = Moment { frame: self.before.frame, clock: console.now() };
        let before = std::mem::replace(&mut self.before, after);
        let start = std::mem::replace(&mut self.step_start, console.now());
        let mut add = |at, pc, (kind, text, written): Description| {
            let event = BeamEvent { kind, text, line: 0, tick: 0, pc, before, after, written };
            self.found.push((at, event));
        };
        let pc = match step {
            Step::Instruction { pc, .. } => Some(pc),
            Step::Interrupt { level, from } => {
                let name = if level == 6 {
                    "frame"
                } else if level == 4 {
                    "line"
                } else {
                    "external"
                };
                add(start, Some(from), (EventKind::Interrupt, format!("{name} interrupt"), None));
                Some(from)
            }
            _ => None,
        };
        for (index, &(at, event)) in events.iter().enumerate() {
            let (at, pc) = match event {
                Event::FmWrite { at, by_z80, .. } => (at, pc.filter(|_| !by_z80)),
                _ => (at, pc),
            };
            if let Some(description) = describe(event, &events[index + 1..], console) {
                add(at, pc, description);
            }
        }
        Flow::Continue
    }
}

/// Those of the frame that is shown, up to the present, in order of time.
pub(crate) fn beam_events(play: &Play) -> Vec<BeamEvent> {
    let start = play.shown_frame().map(Moment::start_of);
    let start = start.map(|start| start.max(play.session.origin()));
    let Some(mut fork) = start.and_then(|start| play.session.fork(start)) else {
        return Vec::new();
    };
    let before = fork.player.moment();
    let step_start = fork.player.console.now();
    let mut collector = Collector { before, step_start, found: Vec::new() };
    fork.run_to(play.moment(), Some(&mut collector));
    collector.found.sort_by_key(|found| found.0);
    let record = fork.player.record();
    let placed = |(at, event): (MasterClock, BeamEvent)| {
        let tick = record.tick(at.max(record.start));
        let line = record.line_at(tick);
        let tick = (u64::from(tick) % TICKS_PER_LINE) as u16;
        BeamEvent { line, tick, ..event }
    };
    collector.found.into_iter().map(placed).collect()
}
