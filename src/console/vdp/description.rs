//! The VDP in a save state.
//!
//! Most of the checks keep its times in order: the line's start, the slot that it has reached, the
//! next stage, the line's end. Out of order, the run loop would wait for a moment that has passed.

use super::beam::{Beam, LINE_BEFORE_PICTURE, LONGEST_FIELD};
use super::dma::Dma;
use super::fifo::{DEPTH, Entry, Fifo};
use super::interrupts::{Interrupts, Request, Z80_PULSE_TICKS};
use super::ports::{ADDRESS_BITS, Command};
use super::sprites::{MOST_PER_LINE, MOST_SPRITES, SpriteRow, Sprites};
use super::stages::{NextStage, ScrollLatches, Stage};
use super::{DmaKind, Transfer, Vdp, VdpRegisters, VideoMemory};
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::description::{
    Checked, Description, LATEST_TICK, LONGEST_LAG, Reader, list, named_values, optional,
};
use crate::console::region::Region;

/// CD0 to CD4.
const LAST_CODE: u8 = 0x1F;
const LONGEST_DMA: u32 = 0x1_0000;
const LAST_SPRITE_X: u16 = 0x1FF;
/// Four cells of double height.
const TALLEST_SPRITE: u16 = 64;

named_values!(Stage { Fetch => "fetch", FrameInterrupt => "frame_interrupt", NextLine => "next_line" });
named_values!(DmaKind { FromBus => "from_bus", Fill => "fill", Copy => "copy" });
named_values!(VideoMemory { Vram => "vram", Cram => "cram", Vsram => "vsram" });

impl Vdp {
    pub(in crate::console) fn describe(&self) -> Description {
        Description::new()
            .with("registers", &self.registers.values[..])
            .with("debug_register", self.registers.debug)
            .with("vram", &self.vram[..])
            .with("cram", &self.cram[..])
            .with("vsram", &self.vsram[..])
            .with("slots_served_until", self.now)
            .with("beam", self.beam.describe())
            .with("line", self.next_stage.describe())
            .with("horizontal_scroll_latches", list(self.scroll.horizontal))
            .with("vertical_scroll_latches", list(self.scroll.vertical))
            .with("mode_4_vertical_scroll_latch", self.scroll.mode_4_vertical)
            .with("command", self.command.describe())
            .with("fifo", self.fifo.describe())
            .with("dma", self.dma.describe().with("bytes_since_power_on", self.dma_bytes))
            .with("interrupts", self.interrupts.describe())
            .with(
                "next_light_at",
                optional(Some(self.next_light).filter(|&at| at != MasterClock::NEVER)),
            )
            .with("sprites", self.sprites.describe())
    }

    pub(in crate::console) fn from_description(
        from: &Reader,
        region: Region,
        frame: u64,
        now: MasterClock,
    ) -> Checked<Self> {
        let registers = VdpRegisters {
            values: from.key("registers").byte_array()?,
            debug: from.key("debug_register").read()?,
        };
        let beam = Beam::from_description(&from.key("beam"), region, &registers, frame, now)?;
        let interrupts = Interrupts::from_description(&from.key("interrupts"), now)?;
        let next_stage = NextStage::from_description(&from.key("line"), &beam, &interrupts)?;
        Ok(Self {
            vram: from.key("vram").read()?,
            cram: from.key("cram").read()?,
            vsram: from.key("vsram").read()?,
            now: from.key("slots_served_until").moment_within(beam.line_start..=next_stage.at)?,
            beam,
            next_stage,
            scroll: ScrollLatches {
                horizontal: from.key("horizontal_scroll_latches").read()?,
                vertical: from.key("vertical_scroll_latches").read()?,
                mode_4_vertical: from
                    .key("mode_4_vertical_scroll_latch")
                    .or_else_use(registers.mode_4_vertical_scroll(), Reader::read)?,
            },
            command: Command::from_description(&from.key("command"))?,
            fifo: Fifo::from_description(&from.key("fifo"), now)?,
            dma: Dma::from_description(&from.key("dma"), now)?,
            dma_bytes: from.key("dma").key("bytes_since_power_on").within(0..=LATEST_TICK)?,
            registers,
            interrupts,
            next_light: from
                .key("next_light_at")
                .or_else_use(None, |it| it.optional(|it| it.moment(now)))?
                .unwrap_or(MasterClock::NEVER),
            sprites: Sprites::from_description(&from.key("sprites"), now)?,
        })
    }
}

impl Beam {
    fn describe(&self) -> Description {
        Description::new()
            .with("line", self.line)
            .with("line_started_at", self.line_start)
            .with("lines_in_field", self.field_lines)
            .with("line_before_counter_jump", self.line_before_jump)
            .with("interlaced", self.interlaced)
            .with("odd_field", self.odd_field)
            .with("in_vertical_blank", self.in_vertical_blank)
            .with("frame_has_ended_in_field", self.frame_ended_in_field)
            .with("frames_ended", self.frames_ended)
            .with("last_frame_ended_at", self.last_frame_end)
            .with("latched_hv_counter", self.latched_counter)
    }

    fn from_description(
        from: &Reader,
        region: Region,
        registers: &VdpRegisters,
        frame: u64,
        now: MasterClock,
    ) -> Checked<Self> {
        let field_lengths = if region.is_pal() { 312..=313 } else { 262..=263 };
        let field_lines = match from.key("lines_in_field").read() {
            Ok(LONGEST_FIELD) => LONGEST_FIELD,
            _ => from.key("lines_in_field").within(field_lengths)?,
        };
        let line_start = from.key("line_started_at").recent_moment(now)?;
        // The 68000 notices a frame's end only between instructions.
        let most_frames_unnoticed = LONGEST_LAG / (u64::from(field_lines) * TICKS_PER_LINE);
        let mut beam = Self {
            region,
            line: from.key("line").within(0..=field_lines - 1)?,
            line_start,
            field_lines,
            line_before_jump: LINE_BEFORE_PICTURE,
            interlaced: from.key("interlaced").read()?,
            odd_field: from.key("odd_field").read()?,
            in_vertical_blank: from.key("in_vertical_blank").read()?,
            frame_ended_in_field: from.key("frame_has_ended_in_field").read()?,
            frames_ended: from.key("frames_ended").within(frame..=frame + most_frames_unnoticed)?,
            last_frame_end: from.key("last_frame_ended_at").recent_moment(line_start)?,
            latched_counter: from.key("latched_hv_counter").read()?,
        };
        let usual = beam.usual_line_before_jump(registers.blanking_line());
        beam.line_before_jump = from
            .key("line_before_counter_jump")
            .or_else_use(usual.unwrap_or(field_lines - 2), |it| it.within(0..=field_lines - 1))?;
        Ok(beam)
    }
}

impl NextStage {
    fn describe(&self) -> Description {
        Description::new()
            .with("next_stage", self.stage)
            // The other stages' times are the Z80's interrupt and the line's end.
            .with("fetch_at", optional(self.is_fetch().then_some(self.at)))
            .with("has_frame_interrupt", self.frame_interrupt_on_line)
    }

    fn from_description(from: &Reader, beam: &Beam, interrupts: &Interrupts) -> Checked<Self> {
        let line_end = beam.line_start + TICKS_PER_LINE;
        let interrupt_at = interrupts.z80_pulse.start;
        let stage = from.key("next_stage").read()?;
        let frame_interrupt_on_line: bool = from.key("has_frame_interrupt").read()?;
        let at = match stage {
            Stage::Fetch => from.key("fetch_at").moment_within(beam.line_start..=line_end)?,
            Stage::FrameInterrupt => interrupt_at.max(beam.line_start),
            Stage::NextLine => line_end,
        };
        let interrupt_is_to_come = match stage {
            Stage::Fetch => frame_interrupt_on_line,
            Stage::FrameInterrupt => true,
            Stage::NextLine => false,
        };
        from.key("next_stage").require(
            !interrupt_is_to_come || (at..=line_end).contains(&interrupt_at),
            "come no later than `z80_interrupt_at`, which must lie in this line",
        )?;
        Ok(Self { stage, at, frame_interrupt_on_line })
    }
}

impl Command {
    fn describe(&self) -> Description {
        Description::new()
            .with("code", self.code)
            .with("address", self.address)
            .with("address_as_written", self.written_address)
            .with("awaiting_second_word", self.awaiting_second_word)
            .with("slots_until_read_is_ready", self.read_slots_owed)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            code: from.key("code").within(0..=LAST_CODE)?,
            address: from.key("address").within(0..=ADDRESS_BITS)?,
            written_address: from.key("address_as_written").within(0..=ADDRESS_BITS)?,
            awaiting_second_word: from.key("awaiting_second_word").read()?,
            read_slots_owed: from.key("slots_until_read_is_ready").within(0..=2)?,
        })
    }
}

impl Fifo {
    fn describe(&self) -> Description {
        let last_writes = self.oldest_first().map(|entry| {
            Description::new()
                .with("code", entry.code)
                .with("address", entry.address)
                .with("value", entry.value)
                .with("ready_at", entry.ready_at)
        });
        Description::new()
            .with("last_writes", list(last_writes))
            .with("writes_waiting", self.length)
            .with("oldest_is_half_written", self.half_written)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let entry = |from: &Reader| {
            Ok(Entry {
                code: from.key("code").within(0..=LAST_CODE)?,
                address: from.key("address").within(0..=ADDRESS_BITS)?,
                value: from.key("value").read()?,
                ready_at: from.key("ready_at").moment(now)?,
            })
        };
        Ok(Self {
            entries: from.key("last_writes").array(entry)?,
            // The next write replaces the oldest.
            next_in: 0,
            length: from.key("writes_waiting").within(0..=DEPTH as u8)?,
            half_written: from.key("oldest_is_half_written").read()?,
        })
    }
}

impl Dma {
    fn describe(&self) -> Description {
        Description::new()
            .with("busy", self.requested)
            .with("bus_granted_at", self.bus_granted_at)
            .with("bus_released_at", self.bus_released_at)
            .with("fill_has_its_word", self.fill_primed)
            .with("byte_being_copied", optional(self.copied_byte))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            requested: from.key("busy").read()?,
            bus_granted_at: from.key("bus_granted_at").moment(now)?,
            bus_released_at: from.key("bus_released_at").moment(now)?,
            fill_primed: from.key("fill_has_its_word").read()?,
            copied_byte: from.key("byte_being_copied").read()?,
        })
    }
}

/// It is no part of the VDP, but of what the debugger knows of a frame.
impl Transfer {
    pub fn describe(&self) -> Description {
        Description::new()
            .with("kind", self.kind)
            .with("source", self.source)
            .with("memory", optional(self.memory))
            .with("destination", self.destination)
            .with("increment", self.increment)
            .with("length", self.length)
    }

    pub fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            kind: from.key("kind").read()?,
            source: from.key("source").within(0..=Address::MASK)?,
            memory: from.key("memory").read()?,
            destination: from.key("destination").within(0..=ADDRESS_BITS)?,
            increment: from.key("increment").read::<u8>()?.into(),
            length: from.key("length").within(1..=LONGEST_DMA)?,
        })
    }
}

impl Interrupts {
    fn describe(&self) -> Description {
        let pulse = &self.z80_pulse;
        Description::new()
            .with("external", self.external.describe())
            .with("line", self.line.describe())
            .with("frame", self.frame.describe())
            .with("line_countdown", self.line_countdown)
            .with("z80_interrupt_at", optional((!pulse.is_empty()).then_some(pulse.start)))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let pulse_start = from.key("z80_interrupt_at").optional(|it| it.moment(now))?;
        Ok(Self {
            external: from
                .key("external")
                .or_else_use(Request::default(), |it| Request::from_description(it, now))?,
            line: Request::from_description(&from.key("line"), now)?,
            frame: Request::from_description(&from.key("frame"), now)?,
            line_countdown: from.key("line_countdown").read()?,
            z80_pulse: pulse_start.map(|start| start..start + Z80_PULSE_TICKS).unwrap_or_default(),
        })
    }
}

impl Request {
    fn describe(&self) -> Description {
        let seen_from = Some(self.seen_from).filter(|&moment| moment != MasterClock::NEVER);
        Description::new()
            .with("pending", self.pending)
            .with("seen_from", optional(seen_from))
            .with("lingers_from", self.lingers.start)
            .with("lingers_until", self.lingers.end)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let moment = |key| from.key(key).or_else_use(MasterClock(0), |it| it.moment(now));
        let seen_from = from.key("seen_from").optional(|it| it.moment(now))?;
        Ok(Self {
            pending: from.key("pending").read()?,
            seen_from: seen_from.unwrap_or(MasterClock::NEVER),
            lingers: moment("lingers_from")?..moment("lingers_until")?,
        })
    }
}

impl Sprites {
    fn describe(&self) -> Description {
        let found = self.found.iter().copied().take(self.found_count.into());
        let rows = self.rows.iter().take(self.row_count.into()).map(SpriteRow::describe);
        Description::new()
            // This is the chip's own copy of half the table, which VRAM need not match.
            .with("table_copy", &self.cache[..])
            .with("found_for_next_line", list(found))
            .with("rows_to_fetch", list(rows))
            .with("mask_armed", self.mask_armed)
            .with("slots_without_display", self.lost_slots)
            .with("slots_counted_until", self.lost_counted_to)
            .with("collision_flag", self.collided)
            .with("overflow_flag", self.overflowed)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let (found, found_count) =
            read_line_of_sprites(&from.key("found_for_next_line"), read_sprite_number)?;
        let (rows, row_count) =
            read_line_of_sprites(&from.key("rows_to_fetch"), SpriteRow::from_description)?;
        Ok(Self {
            cache: from.key("table_copy").read()?,
            found,
            found_count,
            rows,
            row_count,
            mask_armed: from.key("mask_armed").read()?,
            lost_slots: from.key("slots_without_display").read()?,
            lost_counted_to: from.key("slots_counted_until").moment(now)?,
            collided: from.key("collision_flag").read()?,
            overflowed: from.key("overflow_flag").read()?,
        })
    }
}

/// Also returns how many places are in use. The rest are blank.
fn read_line_of_sprites<T: Copy + Default>(
    from: &Reader,
    read: fn(&Reader) -> Checked<T>,
) -> Checked<([T; MOST_PER_LINE], u8)> {
    let items = from.list(MOST_PER_LINE, read)?;
    let mut places = [T::default(); MOST_PER_LINE];
    places[..items.len()].copy_from_slice(&items);
    Ok((places, items.len() as u8))
}

fn read_sprite_number(from: &Reader) -> Checked<u8> {
    from.within(0..=MOST_SPRITES as u8 - 1)
}

impl SpriteRow {
    fn describe(&self) -> Description {
        Description::new()
            .with("sprite", self.number)
            .with("x", self.x)
            .with("attributes", self.name)
            .with("width_in_cells", self.cells)
            .with("height_in_lines", self.stride)
            .with("pattern_row", self.pattern_row)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            number: read_sprite_number(&from.key("sprite"))?,
            x: from.key("x").within(0..=LAST_SPRITE_X)?,
            name: from.key("attributes").read()?,
            cells: from.key("width_in_cells").within(1..=4)?,
            stride: from.key("height_in_lines").within(8..=TALLEST_SPRITE)?,
            pattern_row: from.key("pattern_row").read()?,
        })
    }
}
