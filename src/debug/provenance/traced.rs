//! A frame or two, replayed with every value followed, and with the time and the calls of each step
//! that touched memory.

use super::{FoundWrite, Writer};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch};
use crate::console::vdp::VideoMemory;
use crate::debug::actions::{Action, Entry, Moment};
use crate::debug::lineage::{BusCell, Lineage, Load, Store, Trace, Tracer};
use crate::debug::player::Watcher;
use crate::debug::session::Session;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::{Events, Probes};
use bumpalo::Bump;
use foldhash::HashMap;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// A stack pointer further than this below the ROM's first one belongs to some other stack.
const DEEPEST_STACK: u16 = 0x1000;

/// A step that read or wrote work RAM, or wrote video memory.
struct Touch {
    moment: Moment,
    scanline: u16,
    pc: Address,
    is_interrupt: bool,
    stack_pointer: u16,
    calls: Rc<[Call]>,
    writes: Vec<Event>,
    /// How many of each the trace had after it.
    loads: usize,
    stores: usize,
    video_writes: usize,
}

struct Recorder<'a> {
    tracer: Tracer<'a>,
    touches: Vec<Touch>,
    edits: Vec<(Moment, Range<u32>)>,
    calls: Rc<[Call]>,
    /// As the last step left them.
    clock: MasterClock,
    stack_pointer: u16,
}

impl Watcher for Recorder<'_> {
    fn watch(&self) -> Watch {
        Tracer::WATCH
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        let counts = |it: &Trace| (it.loads.len(), it.stores.len(), it.video_writes.len());
        let counts_before = counts(&self.tracer.trace);
        self.tracer.stepped(step, events, console);
        let (loads, stores, video_writes) = counts(&self.tracer.trace);
        if (loads, stores, video_writes) != counts_before {
            let is_write = |event: &Event| matches!(event, Event::Write(..) | Event::Z80Write(..));
            let time = events.last().map_or(self.clock, |(time, _)| *time);
            self.touches.push(Touch {
                moment: Moment { frame: console.frame(), clock: self.clock },
                scanline: console.hardware().vdp.line_at(time),
                pc: match step {
                    Step::Instruction { pc, .. } | Step::Interrupt { from: pc, .. } => pc,
                    _ => Address::new(console.registers().pc()),
                },
                is_interrupt: matches!(step, Step::Interrupt { .. }),
                stack_pointer: self.stack_pointer,
                calls: self.calls.clone(),
                writes: events.iter().map(|(_, event)| *event).filter(is_write).collect(),
                loads,
                stores,
                video_writes,
            });
        }
        if *self.calls != *calls {
            self.calls = calls.into();
        }
        self.clock = console.now();
        self.stack_pointer = console.registers().stack_pointer() as u16;
        Flow::Continue
    }

    fn acted(&mut self, entry: &Entry, console: &Console) {
        if let Action::Set(patch) | Action::Freeze(patch) = &entry.action
            && patch.is_in_work_ram()
        {
            let bytes = patch.address..patch.address + patch.bytes.len() as u32;
            self.edits.push((Moment { frame: console.frame(), clock: console.now() }, bytes));
        }
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

pub(super) fn bytes_of(cell: BusCell) -> Range<u32> {
    cell.address.get()..cell.address.get() + u32::from(cell.size)
}

pub(super) fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start < other.end && other.start < one.end
}

pub(super) struct Traced<'a> {
    trace: Trace<'a>,
    touches: Vec<Touch>,
    edits: Vec<(Moment, Range<u32>)>,
    /// The place of each load of work RAM among them all.
    load_numbers: HashMap<*const Load<'a>, usize>,
    /// For each byte that was stored to, those stores in order.
    stores_by_byte: HashMap<u32, Vec<&'a Store<'a>>>,
    stack_top: u16,
}

impl<'a> Traced<'a> {
    /// `None` without history.
    pub fn new<P: Probes>(
        session: &Session<P>,
        frames: RangeInclusive<u64>,
        arena: &'a Bump,
    ) -> Option<Self> {
        let mut fork = session.fork(Moment::start_of(*frames.start()))?;
        let console = &fork.player.console;
        let vector = |at| console.rom().bytes().get(at).copied().unwrap_or(0);
        let stack_top = u16::from_be_bytes([vector(2), vector(3)]);
        let mut recorder = Recorder {
            tracer: Tracer::of_every_source(arena, console),
            touches: Vec::new(),
            edits: Vec::new(),
            calls: fork.player.tracker.calls().into(),
            clock: console.now(),
            stack_pointer: console.registers().stack_pointer() as u16,
        };
        fork.run_to(Moment::end_of(*frames.end()).min(session.head()), Some(&mut recorder));
        let Recorder { tracer: Tracer { trace, .. }, touches, edits, .. } = recorder;
        let load_numbers = trace.loads.iter().map(|&load| load as *const _).zip(0..).collect();
        let mut stores_by_byte = HashMap::<_, Vec<_>>::default();
        for &store in &trace.stores {
            bytes_of(store.cell).for_each(|at| stores_by_byte.entry(at).or_default().push(store));
        }
        Some(Self { trace, touches, edits, load_numbers, stores_by_byte, stack_top })
    }

    fn touch_of_store(&self, store: &Store) -> &Touch {
        &self.touches[self.touches.partition_point(|it| it.stores <= store.ordinal as usize)]
    }

    fn touch_of_load(&self, load: &Load<'a>) -> Option<&Touch> {
        let number = *self.load_numbers.get(&(load as *const _))?;
        Some(&self.touches[self.touches.partition_point(|it| it.loads <= number)])
    }

    /// `None` unless it is of work RAM.
    pub fn moment_of(&self, load: &Load<'a>) -> Option<Moment> {
        Some(self.touch_of_load(load)?.moment)
    }

    /// Which register it stands for, if it is what one held when the replay began.
    pub fn register_of(&self, load: &Load<'a>) -> Option<usize> {
        self.trace.first_registers.iter().position(|&first| std::ptr::eq(first, load))
    }

    pub fn is_of_stack(&self, load: &Load<'a>) -> bool {
        let Some(Touch { stack_pointer, .. }) = self.touch_of_load(load) else { return false };
        match self.stack_top.wrapping_sub(*stack_pointer) {
            depth @ ..=DEEPEST_STACK => {
                (load.cell.address.get() as u16).wrapping_sub(*stack_pointer) < depth
            }
            _ => load.is_from_stack,
        }
    }

    /// The last store to a byte before a moment, within that moment's frame.
    pub fn store_before(&self, byte: u32, before: Moment) -> Option<&'a Store<'a>> {
        let stores = self.stores_by_byte.get(&byte)?;
        let earlier = stores.partition_point(|store| store.clock < before.clock);
        let store = stores[earlier.checked_sub(1)?];
        (self.touch_of_store(store).moment.frame == before.frame).then_some(store)
    }

    pub fn last_store(&self, cell: BusCell, before: Moment) -> Option<&'a Store<'a>> {
        let stores = bytes_of(cell).filter_map(|byte| self.store_before(byte, before));
        stores.max_by_key(|store| store.ordinal)
    }

    /// When the debugger wrote a cell, if it was the last to do so within a moment's frame.
    pub fn last_edit(&self, cell: BusCell, before: Moment) -> Option<Moment> {
        let stored = self.last_store(cell, before).map(|store| self.touch_of_store(store).moment);
        let since = stored.map_or(Moment::start_of(before.frame), Moment::just_after);
        let is_last = |(moment, bytes): &&(Moment, Range<u32>)| {
            (since..=before).contains(moment) && overlap(bytes, &bytes_of(cell))
        };
        self.edits.iter().rfind(is_last).map(|(moment, _)| *moment)
    }

    /// A store as a write to a cell, which held `number` afterwards.
    pub fn write_of(&self, store: &Store, cell: BusCell, number: u32) -> FoundWrite {
        let touch = self.touch_of_store(store);
        let mut old = number.to_be_bytes()[4 - usize::from(cell.size)..].to_vec();
        let mut new = old.clone();
        let mut writer = if touch.is_interrupt { Writer::Interrupt } else { Writer::Cpu };
        for event in &touch.writes {
            let (Event::Write(access, held) | Event::Z80Write(access, held)) = *event else {
                continue;
            };
            for index in 0..access.bytes {
                let address = access.address.offset(index.into()).without_mirror().get();
                let byte = |word: u16| (word >> (8 * (access.bytes - 1 - index))) as u8;
                if bytes_of(cell).contains(&address) {
                    let offset = (address - cell.address.get()) as usize;
                    old[offset] = byte(held);
                    new[offset] = byte(access.value);
                    if matches!(event, Event::Z80Write(..)) {
                        writer = Writer::Z80;
                    }
                }
            }
        }
        let Touch { moment, scanline, pc, .. } = *touch;
        FoundWrite {
            moment,
            scanline,
            pc,
            writer,
            calls: touch.calls.to_vec(),
            old,
            new: Some(new),
            z80: None,
        }
    }

    /// The word that the step at a moment sent to an address of video memory.
    pub fn sent_at(
        &self,
        moment: Moment,
        memory: VideoMemory,
        address: u32,
    ) -> Option<Lineage<'a>> {
        let number = self.touches.binary_search_by_key(&moment, |touch| touch.moment).ok()?;
        let first = number.checked_sub(1).map_or(0, |before| self.touches[before].video_writes);
        let mask = if memory == VideoMemory::Vram { 0xFFFE } else { 0x7E };
        let mut sent = self.trace.video_writes[first..self.touches[number].video_writes].iter();
        let found =
            sent.rfind(|it| it.memory == memory && (it.address ^ address as u16) & mask == 0);
        Some(found?.value)
    }
}
