//! "Who did that?": the last write to a variable, and the writes that made a pixel. The chain
//! behind each says where its value came from.

mod asking;
mod chain;
mod formula;
mod naming;
mod text;

pub(crate) use asking::Answer;
pub(crate) use chain::{Chain, Link};

use super::{Cpu, Play, z80};
use crate::console::Space;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::Moment;
use crate::debug::pixel::{Ingredient, Layer, PixelSource};
use crate::debug::provenance::{FoundWrite, LastChange, Storage, Writer};
use crate::engine::stack::{self, StackEntry};
use crate::symbols::machine::Location;
use crate::symbols::value::{Place, Reader, Value};
use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use std::sync::Arc;

/// Copies within VRAM can lead on from one to the next without end.
const MOST_COPIES_FOLLOWED: usize = 4;
const MOST_NEIGHBOURS_WRITES: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Write {
    pub frame: u64,
    pub scanline: u16,
    /// The one that made the write, or whose instruction it came before.
    pub cpu: Cpu,
    /// That processor's own.
    pub pc: Address,
    pub function: Option<Arc<str>>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Of a struct or an array, they are bytes in hex. The new value is unknown after a DMA fill.
    pub old: Value,
    pub new: Option<Value>,
    /// Innermost first.
    #[serde(serialize_with = "function_names")]
    pub stack: Vec<StackEntry>,
    /// `cpu`, `interrupt`, `z80`, `dma` or `debugger`.
    pub by: &'static str,
    /// Where a DMA took the bytes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Box<DmaSource>>,
    /// Just before the instruction, to go back to.
    #[serde(skip)]
    pub moment: Moment,
    #[serde(skip)]
    pub z80_began_at: Option<MasterClock>,
    #[serde(skip)]
    is_raw: bool,
    /// Among the bytes that were asked about. It is 0 if none changed.
    #[serde(skip)]
    first_changed_byte: u32,
}

/// A write, and where its value came from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct FollowedWrite {
    #[serde(flatten)]
    pub write: Write,
    pub chains: Vec<Chain>,
}

fn function_names<S: serde::Serializer>(stack: &[StackEntry], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(stack.iter().map(|entry| &entry.function))
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct DmaSource {
    pub address: Address,
    /// The symbol there, or else the address.
    pub name: String,
    pub in_rom: bool,
    pub write: Option<Write>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct PixelPart {
    pub what: &'static str,
    pub location: String,
    /// `None` if history holds no write to it.
    pub write: Option<Write>,
    pub chains: Vec<Chain>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct PixelReport {
    pub frame: u64,
    pub x: usize,
    pub y: usize,
    pub layer: Layer,
    /// Its number in the VDP's table.
    pub sprite: Option<usize>,
    pub tile: Option<u16>,
    /// From 0 to 63: sixteen to a palette.
    pub palette_entry: u8,
    pub priority: bool,
    pub parts: Vec<PixelPart>,
}

/// The last write that gave a place another value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Made(Box<Write>),
    /// The search went back to the start of this frame.
    NotSince(u64),
}

pub(crate) struct Why<'a> {
    play: &'a Play,
}

impl<'a> Why<'a> {
    pub(super) fn new(play: &'a Play) -> Self {
        Self { play }
    }

    /// The last write to a place up to the present, or `None` if history holds none.
    pub fn last_write(&self, place: &Place) -> Result<Option<Write>> {
        let storage = Storage::Memory(place.location, place.size.max(1));
        self.find_write(storage, Some(place), self.play.moment(), MOST_COPIES_FOLLOWED)
    }

    /// The last change of each of some places in work RAM, up to the present.
    pub fn last_changes(&self, places: &[Place]) -> Result<Vec<Change>> {
        self.last_changes_before(places, self.play.moment())
    }

    fn last_changes_before(&self, places: &[Place], before: Moment) -> Result<Vec<Change>> {
        let bytes_of = |Place { location, size, .. }: &Place| {
            let offset = location.address.in_work_ram().filter(|_| location.space == Space::Bus);
            let start = usize::from(offset.ok_or_else(|| {
                anyhow!("changes are found only in work RAM; ask for the last write to {location}")
            })?);
            Ok(start..(start + (*size).max(1) as usize).min(0x1_0000))
        };
        let bytes: Vec<_> = places.iter().map(bytes_of).collect::<Result<_>>()?;
        let describe = |(place, change): (&Place, _)| match change {
            LastChange::NotSince(frame) => Ok(Change::NotSince(frame)),
            LastChange::Before(moment) => {
                let storage = Storage::Memory(place.location, place.size.max(1));
                let write = self.find_write(storage, Some(place), moment, 0)?;
                Ok(write.map_or(Change::NotSince(moment.frame + 1), |it| Change::Made(it.into())))
            }
        };
        places.iter().zip(self.play.session.last_changes(&bytes, before)?).map(describe).collect()
    }

    /// The last write to some bytes or to a VDP register, up to any moment of history.
    pub fn last_write_before(&self, storage: Storage, moment: Moment) -> Result<Option<Write>> {
        self.find_write(storage, None, moment, MOST_COPIES_FOLLOWED)
    }

    /// Follows back the value that a write gave a place.
    pub fn follow_place(&self, place: &Place, write: Write) -> FollowedWrite {
        let storage = Storage::Memory(place.location, place.size.max(1));
        let chains = self.with_follower(|follower| follower.chains(storage, Some(place), &write));
        FollowedWrite { write, chains }
    }

    /// The same for bytes of no type.
    pub fn follow(&self, storage: Storage, write: Write) -> FollowedWrite {
        let chains = self.with_follower(|follower| follower.chains(storage, None, &write));
        FollowedWrite { write, chains }
    }

    /// For a pixel of the picture that is shown, counted without borders.
    pub fn pixel(&self, x: usize, y: usize) -> Result<PixelReport> {
        let registers = &self.play.console().hardware().vdp.registers;
        let rows_per_line = 1 + usize::from(registers.double_resolution());
        let width = registers.active_width();
        let height = usize::from(registers.active_lines()) * rows_per_line;
        ensure!(
            x < width && y < height,
            "pixel {x},{y} is outside the picture of {width}x{height}; count from 0,0 at its top left"
        );
        // Within a frame, the part of the picture that the beam has yet to reach is the last one's.
        let now = self.play.moment();
        let scanline = self.play.console().scanline();
        let is_redrawn = !now.is_between_frames()
            && scanline < registers.active_lines()
            && y / rows_per_line < usize::from(scanline);
        let frame = now
            .frame
            .checked_sub((!is_redrawn).into())
            .filter(|&frame| frame >= self.play.frames().start);
        let frame = frame
            .ok_or(anyhow!("this picture was not drawn within history; run one more frame"))?;
        let (source, drawn_at) =
            self.play.session.pixel(frame, x, y).ok_or_else(|| self.play.not_in_history(frame))?;
        let parts = self.with_follower(|follower| {
            let part = |&Ingredient { what, bytes }| {
                let write = self.find_write(bytes, None, drawn_at, MOST_COPIES_FOLLOWED)?;
                let chains = write.iter().flat_map(|it| follower.chains(bytes, None, it)).collect();
                Ok(PixelPart { what, location: bytes.to_string(), write, chains })
            };
            source.ingredients.iter().map(part).collect::<Result<_>>()
        })?;
        let PixelSource { layer, sprite, tile, palette_entry, priority, .. } = source;
        Ok(PixelReport { frame, x, y, layer, sprite, tile, palette_entry, priority, parts })
    }

    fn find_write(
        &self,
        storage: Storage,
        place: Option<&Place>,
        before: Moment,
        copies: usize,
    ) -> Result<Option<Write>> {
        let Some(mut found) = self.play.session.last_write(storage, before)? else {
            return Ok(None);
        };
        // A write that changed only a bit field's neighbours was not meant for it.
        let is_for_neighbour = |write: &FoundWrite| {
            let value = |bytes: &[u8]| self.value_of_bytes(bytes, place);
            place.is_some_and(|place| place.bits.is_some())
                && write
                    .new
                    .as_ref()
                    .is_some_and(|new| *new != write.old && value(new) == value(&write.old))
        };
        for _ in 0..MOST_NEIGHBOURS_WRITES {
            if !is_for_neighbour(&found) || found.writer == Writer::Debugger {
                break;
            }
            let Some(earlier) = self.play.session.last_write(storage, found.moment)? else { break };
            found = earlier;
        }
        let source = match found.writer {
            Writer::Dma(Some(from)) => {
                Some(Box::new(self.dma_source(from, found.old.len() as u32, found.moment, copies)))
            }
            _ => None,
        };
        Ok(Some(self.describe(found, Some(storage), place, source)))
    }

    fn describe(
        &self,
        found: FoundWrite,
        storage: Option<Storage>,
        place: Option<&Place>,
        source: Option<Box<DmaSource>>,
    ) -> Write {
        let differs = |(old, new): (&u8, &u8)| old != new;
        let first_changed_byte = found.old.iter().zip(found.new.iter().flatten()).position(differs);
        let symbols = self.play.symbols();
        // A write of the Z80's on the 68000's bus is found where it lands.
        let site_among_z80_steps = || {
            let storage = storage.filter(|_| found.writer == Writer::Z80)?;
            self.play
                .session
                .last_write_by_either_cpu(storage, found.moment.just_after())
                .ok()??
                .z80
        };
        let site = found.z80.clone().or_else(site_among_z80_steps);
        let stack = match (found.writer, &site) {
            (_, Some(site)) => z80::describe_stack(&site.calls, site.pc, symbols),
            (Writer::Debugger | Writer::Z80, _) => Vec::new(),
            _ => stack::describe(&found.calls, found.pc, symbols),
        };
        let has_name = match &site {
            Some(site) => symbols.z80_label_for(site.pc).is_some(),
            None => symbols.function_at(found.pc).is_some(),
        };
        let top = stack.get(stack::leader_of(&stack)).filter(|_| has_name);
        Write {
            frame: found.moment.frame,
            scanline: found.scanline,
            cpu: if site.is_some() { Cpu::Z80 } else { Cpu::M68k },
            pc: site.as_ref().map_or(found.pc, |site| Address::new(site.pc.into())),
            z80_began_at: site.map(|site| site.began_at),
            function: top.map(|entry| entry.function.clone()),
            file: top.and_then(|entry| entry.file.clone()),
            line: top.and_then(|entry| entry.line),
            old: self.former_value(&found.old, place),
            new: found.new.map(|bytes| self.value_of_bytes(&bytes, place)),
            by: match found.writer {
                Writer::Cpu => "cpu",
                Writer::Interrupt => "interrupt",
                Writer::Z80 => "z80",
                Writer::Dma(_) => "dma",
                Writer::Debugger => "debugger",
            },
            stack,
            source,
            moment: found.moment,
            is_raw: place.is_none(),
            first_changed_byte: first_changed_byte.unwrap_or(0) as u32,
        }
    }

    fn dma_source(&self, from: Location, size: u32, before: Moment, copies: usize) -> DmaSource {
        let is_on_bus = from.space == Space::Bus;
        let in_rom =
            is_on_bus && (from.address.get() as usize) < self.play.game().rom.bytes().len();
        let search = || {
            self.find_write(Storage::Memory(from, size), None, before, copies.checked_sub(1)?)
                .ok()?
        };
        let name = self.play.symbols().describe(from.address).filter(|_| is_on_bus);
        DmaSource {
            address: from.address,
            name: name.unwrap_or_else(|| from.to_string()),
            in_rom,
            write: if in_rom { None } else { search() },
        }
    }

    /// Text in RAM is read as it is now, which is not what a pointer led to before the write.
    fn former_value(&self, bytes: &[u8], place: Option<&Place>) -> Value {
        let is_pointer = place.is_some_and(|place| place.type_id.pointee().is_some());
        let target = bytes.first_chunk().map(|&bytes| Address::new(u32::from_be_bytes(bytes)));
        match self.value_of_bytes(bytes, place) {
            Value::Text(_) if is_pointer && target.is_some_and(|it| it.in_work_ram().is_some()) => {
                Value::Text("?".into())
            }
            value => value,
        }
    }

    fn value_of_bytes(&self, bytes: &[u8], place: Option<&Place>) -> Value {
        const MOST_BYTES_SHOWN: usize = 64;
        let types = &self.play.profile().scope.types;
        let view = self.play.machine();
        if bytes.is_empty() {
            Value::Text("?".into())
        } else if let Some(place) = place
            && let Some(scalar) = place.value_of_bytes(types, bytes)
        {
            Reader::new(types, &view).typed(scalar, place.type_id)
        } else if bytes.len() <= 2 {
            Value::Integer(bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte)))
        } else {
            let hex: String =
                bytes.iter().take(MOST_BYTES_SHOWN).map(|byte| format!("{byte:02X}")).collect();
            Value::Text((hex + if bytes.len() > MOST_BYTES_SHOWN { "..." } else { "" }).into())
        }
    }
}
