//! From version 1's structs to version 2's description.
//!
//! The constants are version 1's own, so that its counts keep their meaning whatever becomes of the
//! machine's. A product that is too large saturates, and then fails version 2's checks.

use super::frozen::*;
use crate::console::description::{Checked, Description, Reader, Value, list, optional};

const TICKS_PER_68000_CYCLE: u64 = 7;
/// The 68000's clock left out the 2 cycles of refresh that follow each 126.
const CYCLES_BETWEEN_REFRESHES: u64 = 126;
const REFRESH_CYCLES: u64 = 2;
const TICKS_PER_FM_SAMPLE: u64 = 1008;
const TICKS_PER_PSG_COUNT: u64 = 240;
/// An operator's 20 bits of phase lay at the top of 32.
const PHASE_SHIFT: u32 = 12;
const NEVER: u64 = u64::MAX;
const OPEN_SPAN_END: u32 = u32::MAX;

/// The debugger's part and the picture are left out if they cannot be read, and so are then dropped
/// as version 2's would be.
pub(in crate::debug::save_state) fn migrate(from: &Reader) -> Checked<Value> {
    let File { rom, snapshot } = from.read()?;
    let mut state = Description::new()
        .with("rom", Description::new().with("crc", rom.crc).with("title", &rom.title))
        .with("machine", machine(&snapshot.console))
        .with("is_within_frame", snapshot.is_within_frame)
        .with("freezes", list(snapshot.frozen.iter().map(freeze)));
    if let Ok(tracked) = from.key("snapshot").key("tracked").read()
        && let Ok(last_frame) = from.key("last_frame").read()
    {
        state = state.with("debugger", debugger(&tracked, &last_frame));
    }
    if let Ok(old) = from.key("picture").read() {
        state = state.with("picture", picture(&old));
    }
    Ok(state.into())
}

impl From<&Bytes> for Value {
    fn from(bytes: &Bytes) -> Self {
        bytes.0[..].into()
    }
}

impl From<&Text> for Value {
    fn from(text: &Text) -> Self {
        text.0[..].into()
    }
}

/// Version 2 has the same words in snake case.
impl From<&Variant> for Value {
    fn from(variant: &Variant) -> Self {
        let mut name = String::new();
        for letter in variant.0.chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name.into()
    }
}

fn picture(old: &Picture) -> Description {
    Description::new()
        .with("width", old.width)
        .with("height", old.height)
        .with("rgb", &old.rgb)
        .with("unfinished", Value::Nil)
}

fn freeze(old: &Patch) -> Description {
    Description::new()
        .with("space", &old.space)
        .with("address", old.address)
        .with("bytes", &old.bytes[..])
        .with("mask", &old.mask[..])
}

fn machine(Console { cpu, hardware: old }: &Console) -> Description {
    let refreshes = old.clock / CYCLES_BETWEEN_REFRESHES;
    let cycles = old.clock.saturating_add(refreshes * REFRESH_CYCLES);
    let model = Description::new()
        .with("region", &old.model.region)
        .with("pad", &old.model.pad)
        .with("tmss", old.model.tmss)
        .with("tolerant", old.model.tolerant)
        .with("ram_seed", optional(old.model.ram_seed));
    Description::new()
        .with("model", model)
        .with("now", cycles.saturating_mul(TICKS_PER_68000_CYCLE))
        .with("frame", old.frame)
        .with("m68000", m68000(cpu))
        .with("work_ram", &old.work_ram)
        .with("tmss_register", &old.security_code[..])
        .with("locked_up_at", optional(old.locked_up_at))
        .with("cartridge", cartridge(&old.cartridge))
        .with("vdp", vdp(&old.vdp))
        .with("z80", z80(&old.z80.cpu))
        .with("z80_side", z80_side(&old.z80))
        .with("sound", sound(&old.sound))
        .with("io", io(&old.ports))
}

fn m68000(old: &M68000) -> Description {
    let negative = old.flags.result < 0;
    let zero = old.flags.result as u32 == 0;
    let status = u32::from(old.trace) << 15
        | u32::from(old.supervisor) << 13
        | u32::from(old.interrupt_mask & 7) << 8
        | u32::from(old.flags.extend) << 4
        | u32::from(negative) << 3
        | u32::from(zero) << 2
        | u32::from(old.flags.overflow) << 1
        | u32::from(old.flags.carry);
    let active = old.general[15];
    let inactive = old.inactive_stack_pointer;
    Description::new()
        .with("d", list(old.general[..8].iter().copied()))
        .with("a", list(old.general[8..15].iter().copied()))
        .with("usp", if old.supervisor { inactive } else { active })
        .with("ssp", if old.supervisor { active } else { inactive })
        .with("sr", status)
        .with("pc", old.prefetch_address.wrapping_sub(2))
        .with("prefetch_queue", list([old.opcode, old.prefetched]))
        .with("activity", &old.activity)
}

/// A cartridge without a mapper does not read its banks.
fn cartridge(old: &Cartridge) -> Description {
    let cartridge = Description::new().with("banks", list(old.banks[1..].iter().copied()));
    match &old.save {
        SaveChip::None => cartridge,
        SaveChip::Ram(ram) => cartridge.with("save_ram", save_ram(ram)),
        SaveChip::Eeprom(board) => cartridge.with("eeprom", eeprom(board)),
    }
}

fn save_ram(old: &SaveRam) -> Description {
    Description::new()
        .with("contents", &old.cells.bytes)
        .with("mapped", old.mapped)
        .with("write_protected", old.write_protected)
}

fn eeprom(EepromBoard { chip: old, rom_selected }: &EepromBoard) -> Description {
    Description::new()
        .with("contents", &old.cells.bytes)
        .with("clock_high", old.clock)
        .with("data_in_high", old.data_in)
        .with("pulling_data_low", old.pulling_data_low)
        .with("phase", &old.phase)
        .with("pulses_in_byte", old.pulses)
        .with("shift_register", old.shift)
        .with("address", old.address)
        .with("rom_selected", *rom_selected)
}

fn vdp(old: &Vdp) -> Description {
    let next = &old.next_stage;
    let line = Description::new()
        .with("next_stage", &next.stage)
        .with("fetch_at", optional((next.stage.0 == "Fetch").then_some(next.at)))
        .with("has_frame_interrupt", next.frame_interrupt_on_line);
    let command = Description::new()
        .with("code", old.command.code)
        .with("address", old.command.address)
        .with("address_as_written", old.command.written_address)
        .with("awaiting_second_word", old.command.awaiting_second_word)
        .with("slots_until_read_is_ready", old.command.read_slots_owed);
    let dma = Description::new()
        .with("busy", old.dma.requested)
        .with("bus_granted_at", old.dma.bus_granted_at)
        .with("bus_released_at", old.dma.bus_released_at)
        .with("fill_has_its_word", old.dma.fill_primed)
        .with("byte_being_copied", optional(old.dma.copied_byte))
        .with("bytes_since_power_on", old.dma_bytes);
    Description::new()
        .with("registers", &old.registers.values[..])
        .with("debug_register", old.registers.debug)
        .with("vram", &old.vram)
        .with("cram", &old.cram)
        .with("vsram", &old.vsram)
        .with("slots_served_until", old.now)
        .with("beam", beam(&old.beam))
        .with("line", line)
        .with("horizontal_scroll_latches", list(old.scroll.horizontal))
        .with("vertical_scroll_latches", list(old.scroll.vertical))
        .with("command", command)
        .with("fifo", fifo(&old.fifo))
        .with("dma", dma)
        .with("interrupts", interrupts(&old.interrupts))
        .with("sprites", sprites(&old.sprites))
}

fn beam(old: &Beam) -> Description {
    Description::new()
        .with("line", old.line)
        .with("line_started_at", old.line_start)
        .with("lines_in_field", old.field_lines)
        .with("interlaced", old.interlaced)
        .with("odd_field", old.odd_field)
        .with("in_vertical_blank", old.in_vertical_blank)
        .with("frame_has_ended_in_field", old.frame_ended_in_field)
        .with("frames_ended", old.frames_ended)
        .with("last_frame_ended_at", old.last_frame_end)
        .with("latched_hv_counter", old.latched_counter)
}

/// The entries were a ring, in which the oldest was the next to be replaced.
fn fifo(old: &Fifo) -> Description {
    let depth = old.entries.len();
    let oldest = old.next_in as usize % depth;
    let last_writes = (oldest..oldest + depth).map(|place| {
        let entry = &old.entries[place % depth];
        Description::new()
            .with("code", entry.code)
            .with("address", entry.address)
            .with("value", entry.value)
            .with("ready_at", entry.ready_at)
    });
    Description::new()
        .with("last_writes", list(last_writes))
        .with("writes_waiting", old.length)
        .with("oldest_is_half_written", old.half_written)
}

fn interrupts(old: &Interrupts) -> Description {
    let request = |old: &Request| {
        let seen_from = Some(old.seen_from).filter(|&tick| tick != NEVER);
        Description::new().with("pending", old.pending).with("seen_from", optional(seen_from))
    };
    let pulse = &old.z80_pulse;
    Description::new()
        .with("line", request(&old.line))
        .with("frame", request(&old.frame))
        .with("line_countdown", old.line_countdown)
        .with("z80_interrupt_at", optional((pulse.start < pulse.end).then_some(pulse.start)))
}

fn sprites(old: &Sprites) -> Description {
    let rows = old.rows.iter().take(old.row_count.into()).map(|row| {
        Description::new()
            .with("sprite", row.number)
            .with("x", row.x)
            .with("attributes", row.name)
            .with("width_in_cells", row.cells)
            .with("height_in_lines", row.stride)
            .with("pattern_row", row.pattern_row)
    });
    Description::new()
        .with("table_copy", &old.cache)
        .with("found_for_next_line", list(old.found.iter().copied().take(old.found_count.into())))
        .with("rows_to_fetch", list(rows))
        .with("mask_armed", old.mask_armed)
        .with("slots_without_display", old.lost_slots)
        .with("slots_counted_until", old.lost_counted_to)
        .with("collision_flag", old.collided)
        .with("overflow_flag", old.overflowed)
}

fn z80(old: &Z80) -> Description {
    Description::new()
        .with("af", u16::from_be_bytes([old.a, old.f]))
        .with("bc", old.bc)
        .with("de", old.de)
        .with("hl", old.hl)
        .with("alternate_af", old.alternate_af)
        .with("alternate_bc", old.alternate_bc)
        .with("alternate_de", old.alternate_de)
        .with("alternate_hl", old.alternate_hl)
        .with("ix", old.ix)
        .with("iy", old.iy)
        .with("sp", old.sp)
        .with("pc", old.pc)
        .with("wz", old.wz)
        .with("i", old.i)
        .with("r", old.refresh_count & 0x7F | old.refresh_top_bit)
        .with("iff1", old.iff1)
        .with("iff2", old.iff2)
        .with("interrupt_mode", old.interrupt_mode)
        .with("last_step", &old.aftermath)
}

fn z80_side(old: &Z80Side) -> Description {
    let posted_writes = old
        .posted_writes
        .iter()
        .map(|&(address, value)| Description::new().with("address", address).with("value", value));
    Description::new()
        .with("ram", &old.ram)
        .with("bank", old.bank)
        .with("bus_requested", old.bus_requested)
        .with("in_reset", old.in_reset)
        .with("next_instruction_at", old.clock)
        .with("paused_at", old.paused_at)
        .with("waiting_for_bus_since", optional(old.queued_since))
        .with("next_settlement_at", old.next_settlement)
        .with("m68000_stall_in_tenths_of_cycles", old.stall_owed)
        .with("posted_writes", list(posted_writes))
}

fn sound(old: &Sound) -> Description {
    Description::new()
        .with("heard_until", old.mixed_until)
        .with("ym2612", ym2612(&old.fm))
        .with("psg", psg(&old.psg))
}

fn start_of(sample: u64) -> u64 {
    sample.saturating_mul(TICKS_PER_FM_SAMPLE)
}

fn ym2612(old: &Fm) -> Description {
    let dac = Description::new()
        .with("played_until", start_of(old.dac.position))
        .with("enabled", old.dac.enabled)
        .with("level", old.dac.level);
    let lfo = Description::new()
        .with("control", old.lfo.control)
        .with("step", old.lfo.step)
        .with("next_step_at", start_of(old.lfo.next_step_at))
        .with("divider_was_zero_at", start_of(old.lfo.divider_origin));
    let status = Description::new()
        .with("busy_from", old.status_port.busy_from)
        .with("busy_until", old.status_port.busy_until)
        .with("last_read", old.status_port.last_read)
        .with("leaks_away_at", old.status_port.leaked_at);
    Description::new()
        .with("reset_at", start_of(old.reset_at))
        .with("last_reached_at", old.latest)
        .with("address", old.address)
        .with("frequency_latches", list(old.frequency_latches))
        .with("channel_3_mode", &old.special_mode)
        .with("channel_3_frequencies", list(old.separate_frequencies))
        .with("channels", list(old.channels.iter().map(channel)))
        .with("dac", dac)
        .with("lfo", lfo)
        .with("timer_a", timer(&old.timer_a))
        .with("timer_b", timer(&old.timer_b))
        .with("status", status)
}

fn channel(old: &Channel) -> Description {
    let speakers = u8::from(old.speakers.left) << 7 | u8::from(old.speakers.right) << 6;
    Description::new()
        .with("played_until", start_of(old.position))
        .with("frequency", old.frequency)
        .with("feedback_and_algorithm", old.feedback_and_algorithm)
        .with("speakers_and_lfo_depths", speakers | old.operators[0].lfo_depths)
        .with("operator_1_outputs", list(old.first_history))
        .with("operator_2_output", old.second_history)
        .with("operators", list(old.operators.iter().map(operator)))
}

fn operator(old: &Operator) -> Description {
    let envelope = Description::new()
        .with("attenuation", old.envelope.level)
        .with("stage", &old.envelope.stage)
        .with("key_was_on", old.envelope.keyed)
        .with("flipped_by_ssg_eg", old.envelope.flipped);
    Description::new()
        .with("detune_and_multiple", old.detune_and_multiple)
        .with("total_level", old.total_level)
        .with("scaling_and_attack", old.shape.scaling_and_attack)
        .with("tremolo_and_decay", old.shape.tremolo_and_decay)
        .with("sustain_rate", old.shape.sustain_rate)
        .with("sustain_level_and_release", old.shape.sustain_level_and_release)
        .with("ssg_eg", old.shape.ssg)
        .with("key_on", old.key)
        .with("phase", old.phase >> PHASE_SHIFT)
        .with("envelope", envelope)
}

fn timer(old: &Timer) -> Description {
    let running = old.run.as_ref().map(|run| {
        Description::new()
            .with("since", start_of(run.started))
            .with("overflows_at", start_of(run.overflow))
    });
    Description::new()
        .with("start_value", old.start_value)
        .with("sets_flag", old.sets_flag)
        .with("flag", old.flag)
        .with("running", optional(running))
}

fn psg(old: &Psg) -> Description {
    let dividers = old.dividers.iter().map(|divider| {
        Description::new().with("count", divider.remaining).with("high", divider.high)
    });
    Description::new()
        .with("played_until", old.position.saturating_mul(TICKS_PER_PSG_COUNT))
        .with("selected_register", old.selected_register)
        .with("tone_periods", list(old.tone_periods))
        .with("attenuations", list(old.attenuations))
        .with("noise_control", old.noise_control)
        .with("noise_shift_register", old.noise_shifter)
        .with("dividers", list(dividers))
}

fn io(old: &Ports) -> Description {
    let ports = old.ports.iter().map(|port| {
        Description::new()
            .with("data", port.data)
            .with("control", port.control)
            .with("transmit", port.transmit)
            .with("serial_control", port.serial_control)
    });
    let pads = old.pads.iter().map(|pad| {
        Description::new()
            .with("buttons", pad.buttons)
            .with("th_high", pad.select_high)
            .with("th_rises_at", optional(pad.rises_at))
            .with("th_last_rose_at", pad.last_rise)
            .with("th_rising_edges", pad.rising_edges)
    });
    Description::new().with("ports", list(ports)).with("pads", list(pads))
}

fn debugger(old: &Tracked, last_frame: &FrameRecord) -> Description {
    let stack = Description::new()
        .with("calls", list(old.stack.calls.iter().map(call)))
        .with("parked_calls", list(old.stack.parked.iter().map(call)))
        .with("task_depth", optional(old.stack.task))
        .with("waits_seen", old.stack.waits_seen)
        .with("coming_loop_depth", optional(old.stack.coming_loop_depth));
    let interrupted = old.interrupted.iter().map(|(depth, wait)| {
        Description::new().with("handler_depth", *depth).with("loop", polling_loop(wait))
    });
    let running_dma = old.running_dma.as_ref().map(|(running, since)| {
        Description::new().with("transfer", transfer(running)).with("since", *since)
    });
    let kdebug = Description::new()
        .with("line", &old.kdebug.line[..])
        .with("timer_started_at", optional(old.kdebug.timer_start))
        .with("profile_started_at", optional(old.kdebug.bracket_start));
    Description::new()
        .with("stack", stack)
        .with("polling", polling(&old.polling))
        .with("interrupted_waits", list(interrupted))
        .with("has_waited", old.has_waited)
        .with("idle_since", optional(old.idle_since))
        .with("z80_held_since", optional(old.z80_held_since))
        .with("running_dma", optional(running_dma))
        .with("dma_bytes_before_frame", old.dma_bytes_before)
        .with("kdebug", kdebug)
        .with("this_frame", frame_record(&old.record))
        .with("last_frame", frame_record(last_frame))
}

fn callee(old: &Callee) -> Description {
    let of_kind = |kind: &str| Description::new().with("kind", kind);
    match old {
        Callee::Function(address) => of_kind("function").with("address", *address),
        Callee::Inlined(number) => of_kind("inlined").with("number", *number),
        Callee::Interrupt(it) => {
            of_kind("interrupt").with("address", it.handler).with("number", it.level)
        }
        Callee::Exception(it) => {
            of_kind("exception").with("address", it.handler).with("number", it.vector)
        }
        Callee::Task(it) => of_kind("task").with("address", it.at).with("yielded", it.yielded),
    }
}

fn call(old: &Call) -> Description {
    Description::new()
        .with("callee", callee(&old.callee))
        .with("from", old.from)
        .with("started_at", old.started_at)
        .with("stack_level", old.level)
        .with("in_user_mode", old.in_user_mode)
        .with("shares_return", old.shares_return)
        .with("has_return_probe", old.has_return_probe)
        .with("is_wait", old.is_wait)
        .with("interrupted_wait", old.interrupted_wait)
        .with("waits_seen", old.waits_seen)
        .with("span", optional(old.span))
}

fn polling(old: &Polling) -> Description {
    let turn = Description::new()
        .with("since", old.turn.since)
        .with("registers", list(old.turn.registers))
        .with("steps", old.turn.steps)
        .with("reads_memory", old.turn.reads_memory)
        .with("reads_beam", old.turn.reads_beam)
        .with("saw_vdp_at_work", old.turn.saw_vdp_at_work)
        .with("deciding_registers", old.turn.deciding)
        .with("last_counter", old.turn.counter)
        .with("counters", old.turn.counted)
        .with("ways_out", old.turn.conditions)
        .with("polled_value", optional(old.turn.polled_value))
        .with("polled_local", optional(old.turn.polled_local));
    // This was a hash table, with zero in its empty places.
    let busy = old.busy.iter().flatten().copied().filter(|&branch| branch != 0);
    Description::new()
        .with("loop", optional(old.current.as_ref().map(polling_loop)))
        .with("on_trial", old.on_trial)
        .with("turn", turn)
        .with("branches_of_busy_loops", list(busy))
        .with("known_waits", list(old.known_waits.iter().map(polling_loop)))
}

fn polling_loop(old: &Loop) -> Description {
    Description::new()
        .with("head", old.head)
        .with("tail", old.tail)
        .with("stack_level", old.level)
        .with("is_straight", old.is_straight)
}

fn frame_record(old: &FrameRecord) -> Description {
    let ticks = |old: &Ticks| Description::new().with("start", old.start).with("end", old.end);
    let labels = old
        .labels
        .iter()
        .map(|(span, name)| Description::new().with("span", *span).with("name", name));
    let states = old
        .states
        .iter()
        .map(|(since, name)| Description::new().with("since", *since).with("name", name));
    let dma = old.dma.iter().map(|dma| ticks(&dma.ticks).with("transfer", transfer(&dma.transfer)));
    let notes = old.notes.iter().map(|note| {
        Description::new()
            .with("kind", &note.kind)
            .with("line", note.scanline)
            .with("text", &note.text)
    });
    Description::new()
        .with("started_at", old.start)
        .with("length", old.length)
        .with("first_line", old.first_line)
        .with("last_line", old.last_line)
        .with("lag", old.lag)
        .with("dma_bytes", old.dma_bytes)
        .with("lowest_stack_pointer", optional(old.lowest_stack))
        .with("spans", list(old.spans.iter().map(span)))
        .with("labels", list(labels))
        .with("states", list(states))
        .with("waits", list(old.waits.iter().map(ticks)))
        .with("dma", list(dma))
        .with("z80_holds", list(old.z80_holds.iter().map(ticks)))
        .with("notes", list(notes))
        .with("previous_cut", optional(old.previous_cut.as_ref().map(cut)))
}

fn span(old: &Span) -> Description {
    Description::new()
        .with("callee", callee(&old.callee))
        .with("parent", optional(old.parent))
        .with("start", old.start)
        .with("end", optional(Some(old.end).filter(|&end| end != OPEN_SPAN_END)))
        .with("continued", old.continued)
        .with("unfinished", old.unfinished)
        .with("holds_main_loop", old.holds_main_loop)
}

fn transfer(old: &Transfer) -> Description {
    Description::new()
        .with("kind", &old.kind)
        .with("source", old.source)
        .with("memory", optional(old.memory.as_ref()))
        .with("destination", old.destination)
        .with("increment", old.increment)
        .with("length", old.length)
}

fn cut(old: &Cut) -> Description {
    Description::new()
        .with("loop_holder", optional(old.loop_holder.as_ref().map(callee)))
        .with("callees", list(old.callees.iter().map(callee)))
        .with("is_labelled", old.is_labelled)
        .with("is_waiting", old.is_waiting)
        .with("has_state", old.has_state)
}
