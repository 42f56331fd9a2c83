//! What the tracker makes of bus events and of probes.

use super::calls::Callee;
use super::record::{DmaSpan, NoteKind};
use super::{Events, Probes, Reaction, Tracked, Tracker};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::m68k::Vector;
use crate::console::observer::Event;
use crate::console::vdp::{REGISTER_COUNT, VideoMemory, status};
use crate::debug::kdebug::Output;
use crate::debug::written::{CARTRIDGE_END, keys_of_event};

impl<P: Probes> Tracker<P> {
    /// Writes are too common for a call each. The console marks those to work RAM.
    #[inline(always)]
    pub(super) fn note_events(&mut self, events: Events, console: &Console) {
        for (time, event) in events {
            if event.is_access_to_work_ram() && self.plan.phase_variable.is_none() {
                continue;
            }
            match *event {
                Event::Write(access, _) if self.plan.phase_variable.is_none() => {
                    if access.address.get() < CARTRIDGE_END {
                        self.note_rare_event(*time, event, console);
                    }
                }
                Event::VdpData { target: Some((VideoMemory::Vram, address)), .. } => {
                    if self.marks_writes {
                        self.written.mark_vram_word(address);
                    }
                }
                Event::Exception(_) => self.quiet_length = 0,
                Event::Read(_) => {}
                _ => self.note_rare_event(*time, event, console),
            }
        }
    }

    #[inline(never)]
    fn note_rare_event(&mut self, time: MasterClock, event: &Event, console: &Console) {
        if let Some(keys) = keys_of_event(event) {
            let overlaps = |at: &std::ops::Range<u32>| at.start < keys.end && keys.start < at.end;
            if self.plan.phase_variable.as_ref().is_some_and(overlaps) {
                self.read_phase_variable(console);
            }
            if self.marks_writes {
                self.written.mark(keys);
            }
        }
        let tick = self.state.record.tick(time);
        match *event {
            Event::VdpRegister { number, value } => {
                self.register_written(number, value, time, console);
            }
            Event::DmaStarted(transfer) => {
                self.state.end_dma(tick);
                self.state.running_dma = Some((transfer, tick));
                if self.marks_writes {
                    self.written.mark_dma(transfer);
                }
            }
            Event::Z80BusRequested(is_held) => self.state.set_z80_held(is_held, tick),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn register_written(
        &mut self,
        number: u8,
        value: u8,
        time: MasterClock,
        console: &Console,
    ) {
        if usize::from(number) >= REGISTER_COUNT {
            match self.state.kdebug.write(number, value, time) {
                Some(Output::Line(text)) => {
                    self.state.record.note(NoteKind::Log, console.scanline(), text);
                }
                Some(Output::Halt) => {
                    self.react(Reaction::Stop("the game called KDebug_Halt".into()), None, console);
                }
                None => {}
            }
        }
    }

    pub(super) fn warn_of_fault(&mut self, vector: Vector, pc: Address, console: &Console) {
        if let Some(fault) = vector.fault_name() {
            self.react(Reaction::Warn(format!("{fault} at {pc}")), None, console);
        }
    }

    /// `span` is that of the call which a probe may name.
    pub(super) fn react(&mut self, reaction: Reaction, span: Option<u16>, console: &Console) {
        let record = &mut self.state.record;
        match reaction {
            Reaction::NamePhase(name) => {
                let stack = &mut self.state.stack;
                let tick = record.tick(console.now());
                let keeps_name = |span: u16| {
                    record.spans.get(usize::from(span)).is_some_and(|span| span.continued)
                        && record.label_of(span).is_some_and(|old| **old == *name)
                };
                let span = span.filter(|&span| !keeps_name(span));
                let span = span.and_then(|span| stack.span_to_rename(span, tick, record));
                record.labels.extend(span.map(|span| (span, name.into())));
            }
            Reaction::NameSharer(number) => {
                let mut calls = self.state.stack.calls.iter_mut();
                if let Some(call) = calls.rfind(|call| !matches!(call.callee, Callee::Inlined(_))) {
                    call.sharer = number;
                }
            }
            Reaction::Warn(text) => record.note(NoteKind::Warning, console.scanline(), text),
            Reaction::Stop(text) => {
                record.note(NoteKind::Stop, console.scanline(), text.clone());
                self.halt = Some(text);
                self.quiet_length = 0;
            }
        }
    }

    pub(super) fn read_phase_variable(&mut self, console: &Console) {
        let record = &mut self.state.record;
        if let Some(name) = self.probes.state(console)
            && record.states.last().is_none_or(|(_, last)| *last != name)
        {
            record.states.push((record.tick(console.now()), name));
        }
    }
}

impl Tracked {
    /// Exact for DMA from the bus. A fill or a copy runs beside the 68000, and its end is noticed
    /// at the next call, return or poll.
    #[inline]
    pub(super) fn notice_end_of_dma(&mut self, tick: u32, console: &Console) {
        if self.running_dma.is_some() && console.hardware().vdp.status() & status::DMA_BUSY == 0 {
            self.end_dma(tick);
        }
    }

    fn end_dma(&mut self, tick: u32) {
        if let Some((transfer, since)) = self.running_dma.take() {
            self.record.dma.push(DmaSpan { transfer, ticks: since..tick });
        }
    }
}
