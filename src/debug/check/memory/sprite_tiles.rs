//! The game loading tiles into the part of VRAM that the engine keeps for its sprites.
//!
//! The engine's own loads go through a queue, so a transfer is charged to whoever wrote its command
//! into RAM. A load is judged a few frames later, since a game that is changing scenes may be about
//! to drop its sprites or to move their part of VRAM.

use super::blame::Evidence;
use super::facts::{EngineFacts, SpriteTileFacts};
use super::followed::Reading;
use super::released_sprite::ReleasedSprites;
use super::{Context, Touch};
use crate::console::Console;
use crate::console::observer::{Access, Event};
use crate::console::vdp::{DmaKind, Transfer, Vdp, VideoMemory};
use crate::debug::check::Rule;
use crate::debug::tracker::Events;
use crate::symbols::expression::Expression;
use crate::symbols::machine::ConsoleView;
use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

const TILE_BYTES: u32 = 32;
const MOST_QUEUED: usize = 32;
const MOST_LOADS: usize = 8;
const FRAMES_BEFORE_JUDGING: u64 = 2;
/// Tiles that were loaded this lately are taken to be wanted still, even if no plane shows them.
const FRAMES_OF_FRESH_TILES: u64 = 30;
/// The second word of a command for a DMA to VRAM, without the address's two bits.
const DMA_TO_VRAM: u16 = 0x0080;

#[derive(Clone)]
struct Load {
    tiles: Range<u32>,
    evidence: Evidence,
    /// It was judged while there were no sprites, and is a mistake only if one comes to replace it.
    is_dormant: bool,
}

#[derive(Clone, Default)]
pub(super) struct SpriteTiles {
    region: Range<u32>,
    /// The transfers that the game has queued, by their address in VRAM.
    queued: VecDeque<(u32, Evidence)>,
    loads: Vec<Load>,
    /// Where the next write to the data port lands if it goes on with the last, and which load that is.
    run: Option<(u32, Option<usize>)>,
}

struct Sprite {
    tiles: Range<u32>,
    is_loaded_by_game: bool,
}

fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

fn sprites(facts: &SpriteTileFacts, console: &Console) -> Vec<Sprite> {
    let view = ConsoleView::new(console);
    let mut sprites = Vec::new();
    // A broken list gives the sprites before the break.
    let _ = facts.sprites.walk(&view, &mut |row| {
        let number =
            |it: &Expression| it.scalar_for(&view, Some(row)).map(|it| it.integer() as u32);
        let (first, count) = (number(&facts.tiles[0])?, number(&facts.tiles[1])?);
        let is_loaded_by_game = facts.game_loads.as_ref().map_or(Ok(0), number)? != 0;
        sprites.push(Sprite { tiles: first..first.saturating_add(count), is_loaded_by_game });
        Ok(ControlFlow::Continue(()))
    });
    sprites
}

/// The bytes of VRAM that hold the maps of planes A and B.
fn plane_maps(vdp: &Vdp) -> [Range<usize>; 2] {
    let registers = &vdp.registers;
    let bytes = (2 * registers.plane_columns() * (registers.plane_row_mask() + 1)).min(0x2000);
    [registers.plane_a_table(), registers.plane_b_table()].map(|at| at..at + bytes)
}

/// A game may move the VDP's tables without telling its engine, and what it writes there is no tile.
fn is_in_table(address: u32, vdp: &Vdp) -> bool {
    let registers = &vdp.registers;
    let [plane_a, plane_b] = plane_maps(vdp);
    let from = |start: usize, bytes| start..start + bytes;
    let window = from(registers.window_table(), if registers.h40() { 0x1000 } else { 0x800 });
    let sprites = from(registers.sprite_table() as usize, 8 * vdp.sprite_capacity());
    let scrolling = from(registers.horizontal_scroll_entry(0), 0x400);
    [plane_a, plane_b, window, sprites, scrolling].iter().any(|it| it.contains(&(address as usize)))
}

fn is_on_a_plane(tiles: &Range<u32>, vdp: &Vdp) -> bool {
    let maps = plane_maps(vdp).map(|map| vdp.vram.get(map).unwrap_or_default().as_chunks().0);
    let mut cells = maps.into_iter().flatten();
    cells.any(|&cell| tiles.contains(&u32::from(u16::from_be_bytes(cell) & 0x7FF)))
}

fn is_below_stack(access: &Access, console: &Console) -> bool {
    let stack = console.registers().stack_pointer().wrapping_sub(1) as u16;
    access.address.in_work_ram().is_some_and(|offset| offset < stack)
}

impl SpriteTiles {
    pub fn locate(&mut self, facts: &EngineFacts, reading: &Reading) {
        let Some(facts) = &facts.sprite_tiles else { return };
        let [first, count] = reading.values(&facts.region);
        let region = if count == 0 { 0..0 } else { first..first.saturating_add(count) };
        if region != self.region {
            *self = Self { region, ..Self::default() };
        }
    }

    #[inline(always)]
    pub fn saw_ram_write(&mut self, touch: Touch, pool: &ReleasedSprites, context: &Context) {
        if touch.access.value & !3 == DMA_TO_VRAM && self.region.end != 0 {
            self.note_command(touch, pool, context);
        }
    }

    #[cold]
    fn note_command(&mut self, touch: Touch, pool: &ReleasedSprites, context: &Context) {
        let (Some(facts), console) = (&context.facts.sprite_tiles, context.reporter.console) else {
            return;
        };
        let Some(&first) = console.work_ram()[..touch.offset as usize].last_chunk() else { return };
        let first = u32::from(u16::from_be_bytes(first));
        let address = first & 0x3FFF | u32::from(touch.access.value & 3) << 14;
        let tile = address / TILE_BYTES;
        if first >> 14 != 1 || tile >= self.region.end || !is_below_stack(&touch.access, console) {
            return;
        }
        self.queued.retain(|queued| queued.0 != address);
        let is_engines = if facts.loaders.0.is_empty() {
            tile >= self.region.start
                && (pool.is_any_being_finished(console.now())
                    || sprites(facts, console).iter().any(|it| it.tiles.contains(&tile)))
        } else {
            let mut running =
                context.calls.iter().map(|call| call.from).chain([context.reporter.pc]);
            running.any(|pc| context.is_in(&facts.loaders, pc))
        };
        if !is_engines {
            self.queued.truncate(MOST_QUEUED - 1);
            self.queued.push_front((address, context.evidence()));
        }
    }

    pub fn saw_dma(&mut self, transfer: Transfer, events: Events, context: &mut Context) {
        let Transfer { kind, memory, destination, increment, length, .. } = transfer;
        if kind != DmaKind::FromBus || memory != Some(VideoMemory::Vram) {
            return;
        }
        let queued = self.queued.iter().position(|queued| queued.0 == destination);
        let queued = queued.and_then(|at| self.queued.remove(at));
        let tiles =
            destination / TILE_BYTES..(destination + length * increment).div_ceil(TILE_BYTES);
        if !overlap(&tiles, &self.region)
            || is_in_table(destination, &context.reporter.console.hardware().vdp)
        {
            return;
        }
        let console = context.reporter.console;
        let is_from_queue = |(_, event): &(_, Event)| matches!(event, Event::Read(access) if is_below_stack(access, console));
        match queued {
            Some((_, evidence)) => _ = self.add(tiles, evidence, context),
            None if events.iter().any(is_from_queue) => self.engine_loaded(&tiles, context),
            None => _ = self.add(tiles, context.evidence(), context),
        }
    }

    #[inline(always)]
    pub fn saw_data(
        &mut self,
        (memory, address): (VideoMemory, u32),
        value: u16,
        context: &Context,
    ) {
        if memory == VideoMemory::Vram && self.region.contains(&(address / TILE_BYTES)) {
            self.written(address, value, context);
        }
    }

    fn written(&mut self, address: u32, value: u16, context: &Context) {
        let tile = address / TILE_BYTES;
        let load = match self.run {
            Some((next, load)) if next == address => load,
            // Clearing VRAM, or starting a fill, loads nothing.
            _ if value == 0 || is_in_table(address, &context.reporter.console.hardware().vdp) => {
                return;
            }
            _ => self.add(tile..tile + 1, context.evidence(), context),
        };
        if let Some(load) = load.and_then(|at| self.loads.get_mut(at)) {
            load.tiles.end = load.tiles.end.max(tile + 1);
        }
        self.run = Some((address + 2, load));
    }

    /// Returns the load's place in the list, unless it is one that the game is meant to make.
    fn add(&mut self, tiles: Range<u32>, evidence: Evidence, context: &Context) -> Option<usize> {
        let sprites = sprites(context.facts.sprite_tiles.as_ref()?, context.reporter.console);
        if sprites.iter().any(|it| it.is_loaded_by_game && it.tiles.contains(&tiles.start)) {
            return None;
        }
        self.run = None;
        self.loads.retain(|old| !old.is_dormant || !overlap(&old.tiles, &tiles));
        if self.loads.len() == MOST_LOADS {
            let oldest_dormant = self.loads.iter().position(|load| load.is_dormant)?;
            self.loads.remove(oldest_dormant);
        }
        self.loads.push(Load { tiles, evidence, is_dormant: false });
        Some(self.loads.len() - 1)
    }

    fn engine_loaded(&mut self, tiles: &Range<u32>, context: &mut Context) {
        let console = context.reporter.console;
        while let Some(at) =
            self.loads.iter().position(|it| it.is_dormant && overlap(&it.tiles, tiles))
        {
            let load = self.loads.remove(at);
            self.run = None;
            let lost = load.tiles.start.max(tiles.start)..load.tiles.end.min(tiles.end);
            if console.frame() < load.evidence.moment.frame + FRAMES_OF_FRESH_TILES
                || is_on_a_plane(&lost, &console.hardware().vdp)
            {
                self.report(&load, ", and a sprite then replaced some", context);
            }
        }
    }

    /// To be called about once a frame.
    pub fn judge_loads(&mut self, context: &mut Context) {
        let (Some(facts), console) = (&context.facts.sprite_tiles, context.reporter.console) else {
            return;
        };
        let is_due = |load: &Load| {
            !load.is_dormant
                && console.frame() >= load.evidence.moment.frame + FRAMES_BEFORE_JUDGING
        };
        while let Some(at) = self.loads.iter().position(is_due) {
            let mut sprites = sprites(facts, console);
            sprites.retain(|sprite| overlap(&sprite.tiles, &self.region));
            // A game that keeps some frames of its own sprites here may keep others beside them.
            let is_shared = sprites.iter().any(|sprite| sprite.is_loaded_by_game);
            let is_harmless = !sprites.iter().any(|it| overlap(&it.tiles, &self.loads[at].tiles));
            if sprites.is_empty() || is_shared && is_harmless {
                self.loads[at].is_dormant = true;
                continue;
            }
            let load = self.loads.remove(at);
            self.run = None;
            sprites.retain(|sprite| overlap(&sprite.tiles, &load.tiles));
            if sprites.is_empty() {
                self.report(&load, "", context);
            } else if sprites.iter().any(|sprite| !sprite.is_loaded_by_game) {
                self.report(&load, ", and over those of a sprite in use", context);
            }
        }
    }

    fn report(&self, load: &Load, outcome: &str, context: &mut Context) {
        let [loaded, kept] =
            [&load.tiles, &self.region].map(|it| format!("{} to {}", it.start, it.end - 1));
        context.report_earlier(Rule::SPRITE_TILES, &load.evidence, |_| {
            format!(
                "tiles {loaded} were loaded where the sprite engine keeps tiles {kept}{outcome}"
            )
        });
    }
}
