//! What each 32 bytes of VRAM are used for.

use super::sprites::linked_sprites;
use super::video::{Plane, tile_bytes};
use crate::console::vdp::{VRAM_BYTES, Vdp};
use std::ops::Range;

pub(crate) const BLOCK_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Blank,
    /// Not zero, but nothing points at it.
    Unused,
    PlaneTiles,
    SpriteTiles,
    Names(Plane),
    SpriteTable,
    ScrollTable,
}

impl Usage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blank => "Blank",
            Self::Unused => "Not in use",
            Self::PlaneTiles => "Planes' tiles",
            Self::SpriteTiles => "Sprites' tiles",
            Self::Names(plane) => plane.name(),
            Self::SpriteTable => "Sprite table",
            Self::ScrollTable => "Scroll table",
        }
    }
}

/// The planes that can show: the window only if it covers something.
fn planes(vdp: &Vdp) -> impl Iterator<Item = Plane> {
    let covers =
        |line| vdp.registers.window_columns(line).any(|at| 16 * at < vdp.registers.active_width());
    let has_window = (0..vdp.registers.active_lines()).any(covers);
    Plane::ALL.into_iter().rev().filter(move |plane| *plane != Plane::Window || has_window)
}

/// Where the registers put the tables. They may overlap.
pub(crate) fn tables(vdp: &Vdp) -> Vec<(Usage, Range<usize>)> {
    let names = planes(vdp).map(|plane| {
        let [across, down] = plane.cells(vdp);
        let start = plane.table(vdp);
        (Usage::Names(plane), start..start + 2 * across * down)
    });
    let registers = &vdp.registers;
    let sprites = registers.sprite_table() as usize % VRAM_BYTES;
    let last_scroll = registers.horizontal_scroll_entry(registers.active_lines() - 1);
    let others = [
        (Usage::SpriteTable, sprites..sprites + 8 * vdp.sprite_capacity()),
        (Usage::ScrollTable, registers.horizontal_scroll_entry(0)..last_scroll + 4),
    ];
    names.chain(others).collect()
}

/// One for each block. A table hides any other use.
pub(crate) fn usages(vdp: &Vdp) -> Vec<Usage> {
    let unclaimed =
        |block: &[u8]| if block == [0; BLOCK_BYTES] { Usage::Blank } else { Usage::Unused };
    let mut blocks: Vec<_> = vdp.vram.chunks(BLOCK_BYTES).map(unclaimed).collect();
    let mut mark = |usage, bytes: Range<usize>| {
        bytes.step_by(BLOCK_BYTES).for_each(|at| blocks[at % VRAM_BYTES / BLOCK_BYTES] = usage);
    };
    let tiles =
        |first: usize, count: usize| first * tile_bytes(vdp)..(first + count) * tile_bytes(vdp);
    for plane in planes(vdp) {
        let [across, down] = plane.cells(vdp);
        for cell in 0..across * down {
            let (_, name) = plane.entry(vdp, [cell % across, cell / across]);
            mark(Usage::PlaneTiles, tiles(name.tile(), 1));
        }
    }
    for sprite in linked_sprites(vdp) {
        mark(Usage::SpriteTiles, tiles(sprite.name.tile(), sprite.cells[0] * sprite.cells[1]));
    }
    tables(vdp).into_iter().for_each(|(usage, bytes)| mark(usage, bytes));
    blocks
}
