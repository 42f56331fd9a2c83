//! The debugger's part of a save state: the call stack, what is known of waiting, and the records
//! of the last frame and of the one under way. A state runs on without it.
//!
//! A key that ends in `_at` counts ticks since power-on. Other times count from their frame's start.

use super::Tracked;
use super::calls::{Call, CallStack, Callee, DEEPEST, MOST_SPANS, SEVERAL_WAITS};
use super::cut::Cut;
use super::record::{DmaSpan, FrameRecord, MOST_NOTES, Note, NoteKind, Span};
use super::waiting::{Loop, MOST_KNOWN_WAITS, MOST_STEPS_IN_A_TURN, Polling, Turn};
use crate::console::board::Hardware;
use crate::console::clock::{M68K_DIVIDER, MasterClock};
use crate::console::description::{Checked, Description, Reader, list, named_values, optional};
use crate::console::vdp::Transfer;
use crate::debug::kdebug::KDebug;
use std::ops::Range;
use std::sync::Arc;

/// About 75 frames, which only DMA within one instruction can make of one.
const LONGEST_RECORD: u32 = 1 << 26;
const LAST_LINE: u16 = 312;
/// A task that is resumed goes on top of the supervisor's calls.
const MOST_CALLS: usize = 2 * DEEPEST;
/// More than the 68000 has time for in a frame.
const MOST_EVENTS: usize = 1 << 16;
const LONGEST_TEXT: usize = 1 << 16;

named_values!(NoteKind { Log => "log", Warning => "warning", Stop => "stop" });

/// All that the tracker brings to a save state.
#[derive(Clone, Debug)]
pub(in crate::debug) struct SavedTracking {
    pub tracked: Tracked,
    pub last_frame: FrameRecord,
}

impl SavedTracking {
    /// For a machine of whose past nothing is known.
    pub fn starting_at(hardware: &Hardware) -> Self {
        let start = hardware.vdp.last_frame_end();
        let line = hardware.vdp.line_at(start);
        let empty =
            FrameRecord { start, first_line: line, last_line: line, ..FrameRecord::default() };
        let tracked = Tracked {
            record: FrameRecord { frame: hardware.frame, ..empty.clone() },
            dma_bytes_before: hardware.vdp.dma_bytes,
            ..Tracked::default()
        };
        Self {
            tracked,
            last_frame: FrameRecord { frame: hardware.frame.saturating_sub(1), ..empty },
        }
    }

    pub fn describe(tracked: &Tracked, last_frame: &FrameRecord) -> Description {
        let interrupted = tracked.interrupted.iter().map(|(depth, wait)| {
            Description::new().with("handler_depth", *depth).with("loop", wait.describe())
        });
        let running_dma = tracked.running_dma.map(|(transfer, since)| {
            Description::new().with("transfer", transfer.describe()).with("since", since)
        });
        Description::new()
            .with("stack", tracked.stack.describe())
            .with("polling", tracked.polling.describe())
            .with("interrupted_waits", list(interrupted))
            .with("has_waited", tracked.has_waited)
            .with("idle_since", optional(tracked.idle_since))
            .with("z80_held_since", optional(tracked.z80_held_since))
            .with("running_dma", optional(running_dma))
            .with("dma_bytes_before_frame", tracked.dma_bytes_before)
            .with("kdebug", tracked.kdebug.describe())
            .with("this_frame", tracked.record.describe())
            .with("last_frame", last_frame.describe())
    }

    pub fn from_description(from: &Reader, hardware: &Hardware) -> Checked<Self> {
        let now = hardware.clock.now();
        let record = FrameRecord::from_description(&from.key("this_frame"), hardware.frame, now)?;
        let last_number = hardware.frame.saturating_sub(1);
        let last_frame = FrameRecord::from_description(&from.key("last_frame"), last_number, now)?;
        let interrupted = |from: &Reader| {
            Ok((
                read_depth(&from.key("handler_depth"))?,
                Loop::from_description(&from.key("loop"))?,
            ))
        };
        let running_dma = |from: &Reader| {
            Ok((Transfer::from_description(&from.key("transfer"))?, read_tick(&from.key("since"))?))
        };
        let tracked = Tracked {
            stack: CallStack::from_description(&from.key("stack"), now)?,
            polling: Polling::from_description(&from.key("polling"))?,
            interrupted: from.key("interrupted_waits").list(MOST_CALLS, interrupted)?,
            has_waited: from.key("has_waited").read()?,
            idle_since: from.key("idle_since").optional(read_tick)?,
            z80_held_since: from.key("z80_held_since").optional(read_tick)?,
            running_dma: from.key("running_dma").optional(running_dma)?,
            dma_bytes_before: from.key("dma_bytes_before_frame").read()?,
            kdebug: KDebug::from_description(&from.key("kdebug"), now)?,
            record,
        };
        let has_its_span = |call: &Call| {
            call.span.is_none_or(|span| usize::from(span) < tracked.record.spans.len())
        };
        let have_their_spans = tracked.stack.calls.iter().all(has_its_span);
        from.key("stack").key("calls").require(have_their_spans, "name spans of `this_frame`")?;
        Ok(Self { tracked, last_frame })
    }
}

fn read_tick(from: &Reader) -> Checked<u32> {
    from.within(0..=LONGEST_RECORD)
}

fn read_depth(from: &Reader) -> Checked<usize> {
    from.within(0..=MOST_CALLS as u16).map(usize::from)
}

/// Control characters must not reach a terminal.
fn read_text(from: &Reader) -> Checked<String> {
    let is_unsafe = |letter: char| letter.is_control() && !letter.is_ascii_whitespace();
    Ok(from.text(LONGEST_TEXT)?.replace(is_unsafe, " "))
}

fn describe_ticks(ticks: &Range<u32>) -> Description {
    Description::new().with("start", ticks.start).with("end", ticks.end)
}

fn read_ticks(from: &Reader) -> Checked<Range<u32>> {
    Ok(read_tick(&from.key("start"))?..read_tick(&from.key("end"))?)
}

impl Callee {
    fn describe(&self) -> Description {
        let of_kind = |kind: &str| Description::new().with("kind", kind);
        match *self {
            Self::Function(address) => of_kind("function").with("address", address),
            Self::Inlined(number) => of_kind("inlined").with("number", number),
            Self::Interrupt { level, handler } => {
                of_kind("interrupt").with("address", handler).with("number", level)
            }
            Self::Exception { vector, handler } => {
                of_kind("exception").with("address", handler).with("number", vector)
            }
            Self::Task { at, yielded } => {
                of_kind("task").with("address", at).with("yielded", yielded)
            }
        }
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        const KINDS: [&str; 5] = ["function", "inlined", "interrupt", "exception", "task"];
        let address = from.key("address");
        let number = from.key("number");
        Ok(match KINDS[from.key("kind").one_of(&KINDS)?] {
            "function" => Self::Function(address.read()?),
            "inlined" => Self::Inlined(number.read()?),
            "interrupt" => {
                Self::Interrupt { level: number.within(1..=7)?, handler: address.read()? }
            }
            "exception" => Self::Exception { vector: number.read()?, handler: address.read()? },
            _ => Self::Task { at: address.read()?, yielded: from.key("yielded").read()? },
        })
    }
}

impl CallStack {
    fn describe(&self) -> Description {
        Description::new()
            .with("calls", list(self.calls.iter().map(Call::describe)))
            .with("parked_calls", list(self.parked.iter().map(Call::describe)))
            .with("task_depth", optional(self.task))
            .with("waits_seen", self.waits_seen)
            .with("coming_loop_depth", optional(self.coming_loop_depth))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let call = |from: &Reader| Call::from_description(from, now);
        Ok(Self {
            calls: from.key("calls").list(MOST_CALLS, call)?,
            parked: from.key("parked_calls").list(MOST_CALLS, call)?,
            task: from.key("task_depth").optional(read_depth)?,
            waits_seen: from.key("waits_seen").within(0..=SEVERAL_WAITS)?,
            coming_loop_depth: from.key("coming_loop_depth").optional(read_depth)?,
        })
    }
}

impl Call {
    fn describe(&self) -> Description {
        Description::new()
            .with("callee", self.callee.describe())
            .with("from", self.from)
            .with("started_at", self.started_at)
            .with("stack_level", self.level)
            .with("in_user_mode", self.in_user_mode)
            .with("shares_return", self.shares_return)
            .with("has_return_probe", self.has_return_probe)
            .with("is_wait", self.is_wait)
            .with("interrupted_wait", self.interrupted_wait)
            .with("waits_seen", self.waits_seen)
            .with("span", optional(self.span))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            callee: Callee::from_description(&from.key("callee"))?,
            from: from.key("from").read()?,
            // It is a profile's number, which means nothing to another.
            sharer: 0,
            started_at: from.key("started_at").moment(now)?.0,
            level: from.key("stack_level").read()?,
            in_user_mode: from.key("in_user_mode").read()?,
            shares_return: from.key("shares_return").read()?,
            has_return_probe: from.key("has_return_probe").read()?,
            is_wait: from.key("is_wait").read()?,
            interrupted_wait: from.key("interrupted_wait").read()?,
            waits_seen: from.key("waits_seen").within(0..=SEVERAL_WAITS)?,
            span: from.key("span").read()?,
        })
    }
}

impl Polling {
    fn describe(&self) -> Description {
        Description::new()
            .with("loop", optional(self.current.as_ref().map(Loop::describe)))
            .with("on_trial", self.on_trial)
            .with("turn", self.turn.describe())
            .with("branches_of_busy_loops", list(self.busy_branches()))
            .with("known_waits", list(self.known_waits.iter().map(Loop::describe)))
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        let mut polling = Self {
            current: from.key("loop").optional(Loop::from_description)?,
            on_trial: from.key("on_trial").read()?,
            turn: Turn::from_description(&from.key("turn"))?,
            unread_opcodes: Vec::new(),
            busy: Default::default(),
            known_waits: from.key("known_waits").list(MOST_KNOWN_WAITS, Loop::from_description)?,
        };
        for branch in from.key("branches_of_busy_loops").list(MOST_EVENTS, |it| it.read())? {
            polling.note_busy(branch);
        }
        Ok(polling)
    }
}

impl Loop {
    fn describe(&self) -> Description {
        Description::new()
            .with("head", self.head)
            .with("tail", self.tail)
            .with("stack_level", self.level)
            .with("is_straight", self.is_straight)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            head: from.key("head").read()?,
            tail: from.key("tail").read()?,
            level: from.key("stack_level").read()?,
            is_straight: from.key("is_straight").read()?,
        })
    }
}

impl Turn {
    fn describe(&self) -> Description {
        Description::new()
            .with("since", self.since)
            .with("registers", list(self.registers))
            .with("steps", self.steps)
            .with("reads_memory", self.reads_memory)
            .with("reads_beam", self.reads_beam)
            .with("saw_vdp_at_work", self.saw_vdp_at_work)
            .with("deciding_registers", self.deciding)
            .with("last_counter", self.counter)
            .with("counters", self.counted)
            .with("ways_out", self.conditions)
            .with("polled_value", optional(self.polled_value))
            .with("polled_local", optional(self.polled_local))
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        // The step that ends a trial is counted too, and each step may add two ways out.
        let most_steps = MOST_STEPS_IN_A_TURN + 1;
        Ok(Self {
            since: read_tick(&from.key("since"))?,
            registers: from.key("registers").read()?,
            steps: from.key("steps").within(0..=most_steps)?,
            reads_memory: from.key("reads_memory").read()?,
            reads_beam: from.key("reads_beam").read()?,
            saw_vdp_at_work: from.key("saw_vdp_at_work").read()?,
            deciding: from.key("deciding_registers").read()?,
            counter: from.key("last_counter").read()?,
            counted: from.key("counters").read()?,
            conditions: from.key("ways_out").within(0..=2 * most_steps)?,
            polled_value: from.key("polled_value").read()?,
            polled_local: from.key("polled_local").read()?,
        })
    }
}

impl FrameRecord {
    fn describe(&self) -> Description {
        let labels = self
            .labels
            .iter()
            .map(|(span, name)| Description::new().with("span", *span).with("name", &**name));
        let states = self
            .states
            .iter()
            .map(|(since, name)| Description::new().with("since", *since).with("name", &**name));
        let dma = self
            .dma
            .iter()
            .map(|dma| describe_ticks(&dma.ticks).with("transfer", dma.transfer.describe()));
        let notes = self.notes.iter().map(|note| {
            Description::new()
                .with("kind", note.kind)
                .with("line", note.scanline)
                .with("text", &*note.text)
        });
        Description::new()
            .with("started_at", self.start)
            .with("length", self.length)
            .with("first_line", self.first_line)
            .with("last_line", self.last_line)
            .with("lag", self.lag)
            .with("dma_bytes", self.dma_bytes)
            .with("lowest_stack_pointer", optional(self.lowest_stack))
            .with("spans", list(self.spans.iter().map(Span::describe)))
            .with("labels", list(labels))
            .with("states", list(states))
            .with("waits", list(self.waits.iter().map(describe_ticks)))
            .with("dma", list(dma))
            .with("z80_holds", list(self.z80_holds.iter().map(describe_ticks)))
            .with("notes", list(notes))
            .with("previous_cut", optional(self.previous_cut.as_ref().map(Cut::describe)))
    }

    fn from_description(from: &Reader, frame: u64, now: MasterClock) -> Checked<Self> {
        let name = |from: &Reader| read_text(&from.key("name")).map(Arc::<str>::from);
        let label = |from: &Reader| Ok((from.key("span").read()?, name(from)?));
        let state = |from: &Reader| Ok((read_tick(&from.key("since"))?, name(from)?));
        let dma = |from: &Reader| {
            let transfer = Transfer::from_description(&from.key("transfer"))?;
            Ok(DmaSpan { transfer, ticks: read_ticks(from)? })
        };
        let note = |from: &Reader| {
            Ok(Note {
                kind: from.key("kind").read()?,
                frame,
                scanline: from.key("line").within(0..=LAST_LINE)?,
                text: read_text(&from.key("text"))?,
            })
        };
        let earliest_start = MasterClock(now.0.saturating_sub(LONGEST_RECORD.into()));
        let record = Self {
            frame,
            start: from.key("started_at").moment_within(earliest_start..=now)?,
            length: read_tick(&from.key("length"))?,
            first_line: from.key("first_line").within(0..=LAST_LINE)?,
            last_line: from.key("last_line").within(0..=LAST_LINE)?,
            lag: from.key("lag").read()?,
            dma_bytes: from.key("dma_bytes").read()?,
            lowest_stack: from.key("lowest_stack_pointer").read()?,
            spans: from.key("spans").list(MOST_SPANS, Span::from_description)?,
            labels: from.key("labels").list(MOST_EVENTS, label)?,
            states: from.key("states").list(MOST_EVENTS, state)?,
            waits: from.key("waits").list(MOST_EVENTS, read_ticks)?,
            dma: from.key("dma").list(MOST_EVENTS, dma)?,
            z80_holds: from.key("z80_holds").list(MOST_EVENTS, read_ticks)?,
            notes: from.key("notes").list(MOST_NOTES, note)?,
            previous_cut: from.key("previous_cut").optional(Cut::from_description)?,
        };
        record.check_spans_form_trees(&from.key("spans"))?;
        let are_in_order = record.states.is_sorted_by_key(|(since, _)| *since);
        from.key("states").require(are_in_order, "be in order of time")?;
        from.require(record.cycles_can_be_added_up(), "have fewer times that overlap")?;
        Ok(record)
    }

    /// Whatever shows phases walks these trees by recursion.
    fn check_spans_form_trees(&self, from: &Reader) -> Checked<()> {
        let mut depths: Vec<usize> = Vec::new();
        for (number, span) in self.spans.iter().enumerate() {
            let depth = match span.parent.map(|parent| depths.get(usize::from(parent))) {
                None => 0,
                Some(Some(&above)) if above < MOST_CALLS => above + 1,
                Some(_) => {
                    let rule = "be an earlier span, and no deeper than calls can be";
                    return Err(from.item(number).key("parent").must(rule));
                }
            };
            depths.push(depth);
        }
        Ok(())
    }

    /// Reports add up any of its times in 32 bits.
    fn cycles_can_be_added_up(&self) -> bool {
        let spans = self.spans.iter().map(|span| span.start..span.end);
        let dma = self.dma.iter().map(|dma| dma.ticks.clone());
        let times = spans.chain(dma).chain(self.waits.iter().chain(&self.z80_holds).cloned());
        let ticks = times.map(|time| time.end.min(LONGEST_RECORD).saturating_sub(time.start));
        ticks.map(u64::from).sum::<u64>() / M68K_DIVIDER < u32::MAX.into()
    }
}

impl Span {
    fn describe(&self) -> Description {
        Description::new()
            .with("callee", self.callee.describe())
            .with("parent", optional(self.parent))
            .with("start", self.start)
            .with("end", optional(Some(self.end).filter(|&end| end != Self::OPEN)))
            .with("continued", self.continued)
            .with("unfinished", self.unfinished)
            .with("holds_main_loop", self.holds_main_loop)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            callee: Callee::from_description(&from.key("callee"))?,
            parent: from.key("parent").read()?,
            start: read_tick(&from.key("start"))?,
            end: from.key("end").optional(read_tick)?.unwrap_or(Self::OPEN),
            continued: from.key("continued").read()?,
            unfinished: from.key("unfinished").read()?,
            holds_main_loop: from.key("holds_main_loop").read()?,
        })
    }
}

impl Cut {
    fn describe(&self) -> Description {
        Description::new()
            .with("loop_holder", optional(self.loop_holder.as_ref().map(Callee::describe)))
            .with("callees", list(self.callees.iter().map(Callee::describe)))
            .with("is_labelled", self.is_labelled)
            .with("is_waiting", self.is_waiting)
            .with("has_state", self.has_state)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            loop_holder: from.key("loop_holder").optional(Callee::from_description)?,
            callees: from.key("callees").list(MOST_SPANS, Callee::from_description)?,
            is_labelled: from.key("is_labelled").read()?,
            is_waiting: from.key("is_waiting").read()?,
            has_state: from.key("has_state").read()?,
        })
    }
}
