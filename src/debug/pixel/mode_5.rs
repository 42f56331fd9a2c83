//! What the two planes, the window and the sprites each have at a pixel.

use super::{Layer, PixelSource, ingredient};
use crate::console::Space;
use crate::console::vdp::Vdp;

const SPRITE_ORIGIN: usize = 128;
const PRIORITY: u16 = 0x8000;
const FLIPPED_VERTICALLY: u16 = 0x1000;
const FLIPPED_HORIZONTALLY: u16 = 0x0800;
const TILE: u16 = 0x07FF;
/// In shadow and highlight mode, a sprite's pixels of these colours only tint what lies below.
const TINTS: [u8; 2] = [62, 63];

struct Reader<'a> {
    vdp: &'a Vdp,
    x: usize,
    /// In the picture's rows, of which there are two to a line at double resolution.
    y: usize,
    rows_per_line: usize,
}

impl Reader<'_> {
    fn word(&self, address: usize) -> u16 {
        u16::from_be_bytes([self.vdp.vram[address & 0xFFFE], self.vdp.vram[address & 0xFFFE | 1]])
    }

    fn line(&self) -> u16 {
        (self.y / self.rows_per_line) as u16
    }

    /// The pixel at `x`, `y` of a block of cells, or `None` if it is transparent.
    fn pattern(
        &self,
        layer: Layer,
        name: u16,
        cells: [usize; 2],
        [x, y]: [usize; 2],
    ) -> Option<PixelSource> {
        let cell_height = 8 * self.rows_per_line;
        let x = if name & FLIPPED_HORIZONTALLY != 0 { 8 * cells[0] - 1 - x } else { x };
        let y = if name & FLIPPED_VERTICALLY != 0 { cell_height * cells[1] - 1 - y } else { y };
        let tile = (name & TILE) + (x / 8 * cells[1] + y / cell_height) as u16;
        let address =
            (4 * (usize::from(tile) * cell_height + y % cell_height) + x % 8 / 2) & 0xFFFF;
        let colour = self.vdp.vram[address] >> (4 - x % 2 * 4) & 0xF;
        (colour != 0).then(|| PixelSource {
            layer,
            sprite: None,
            tile: Some(tile & TILE),
            palette_entry: (name >> 9) as u8 & 0x30 | colour,
            priority: name & PRIORITY != 0,
            ingredients: vec![ingredient("tile pixel", Space::Vram, address, 1)],
        })
    }

    fn cell(&self, layer: Layer, entry: usize, x: usize, y: usize) -> Option<PixelSource> {
        let within = [x % 8, y % (8 * self.rows_per_line)];
        let mut source = self.pattern(layer, self.word(entry), [1, 1], within)?;
        source.ingredients.insert(0, ingredient("name table entry", Space::Vram, entry, 2));
        Some(source)
    }

    fn plane(&self, layer: Layer) -> Option<PixelSource> {
        let registers = &self.vdp.registers;
        let cell_height = 8 * self.rows_per_line;
        let (number, table) = match layer {
            Layer::PlaneB => (1, registers.plane_b_table()),
            _ if registers.window_columns(self.line()).contains(&(self.x / 16)) => {
                let cell =
                    self.y / cell_height % 32 * if registers.h40() { 64 } else { 32 } + self.x / 8;
                return self.cell(
                    Layer::Window,
                    registers.window_table() + 2 * cell,
                    self.x,
                    self.y,
                );
            }
            _ => (0, registers.plane_a_table()),
        };
        let across_entry = registers.horizontal_scroll_entry(self.line()) + 2 * number;
        let across = usize::from(self.word(across_entry));
        let vsram = |at: usize| {
            usize::from(u16::from_be_bytes([self.vdp.vsram[at], self.vdp.vsram[at + 1]]))
        };
        let column = match registers.scrolls_by_column() {
            true => self.x.checked_sub(across % 16).map(|x| x / 16),
            false => Some(0),
        };
        let down_entry = 4 * column.unwrap_or(19) + 2 * number;
        // The column that is partly off the left edge has no entry of its own.
        let hidden_column = if registers.h40() { vsram(76) & vsram(78) } else { 0 };
        let y = self.y + column.map_or(hidden_column, |_| vsram(down_entry));
        let x = self.x.wrapping_sub(across) % (8 * registers.plane_columns());
        let row = (y / cell_height) & registers.plane_row_mask();
        let entry = table + row * 2 * registers.plane_columns() % 0x2000 + x / 8 * 2;
        let mut source = self.cell(layer, entry, x, y)?;
        source.ingredients.push(ingredient("horizontal scroll", Space::Vram, across_entry, 2));
        source.ingredients.push(ingredient("vertical scroll", Space::Vsram, down_entry, 2));
        Some(source)
    }

    /// The first opaque sprite in link order, within the line's limits and before any mask.
    fn sprite(&self) -> Option<PixelSource> {
        let mut sprites_left = self.vdp.sprite_capacity() / 4;
        let mut cells_left = 2 * sprites_left;
        let mut may_mask = false;
        for sprite in self.vdp.linked_sprites() {
            let cells = [sprite.size.width(), sprite.size.height()];
            let y = (self.y + SPRITE_ORIGIN * self.rows_per_line).wrapping_sub(sprite.y);
            if y >= 8 * self.rows_per_line * sprite.size.height() {
                continue;
            }
            if sprites_left == 0 || sprite.x == 0 && may_mask {
                return None;
            }
            let x = (self.x + SPRITE_ORIGIN).wrapping_sub(sprite.x);
            if x < 8 * sprite.size.width().min(cells_left)
                && let Some(mut source) = self.pattern(Layer::Sprite, sprite.name, cells, [x, y])
            {
                let parts = [("sprite tile and palette", 4), ("sprite x", 6), ("sprite y", 0)];
                let part =
                    |(what, offset)| ingredient(what, Space::Vram, sprite.address + offset, 2);
                source.ingredients.splice(..0, parts.map(part));
                return Some(PixelSource { sprite: Some(sprite.number), ..source });
            }
            sprites_left -= 1;
            cells_left = cells_left.saturating_sub(sprite.size.width());
            may_mask = sprite.x != 0;
        }
        None
    }
}

pub(super) fn front_layer(vdp: &Vdp, x: usize, y: usize) -> Option<PixelSource> {
    let registers = &vdp.registers;
    let rows_per_line = 1 + usize::from(registers.double_resolution());
    let reader = Reader { vdp, x, y, rows_per_line };
    let is_tint = |sprite: &PixelSource| {
        registers.shadow_and_highlight() && TINTS.contains(&sprite.palette_entry)
    };
    let sprite = reader.sprite().filter(|sprite| !is_tint(sprite));
    // Of equals the last wins, so the front layer comes last.
    let layers = [reader.plane(Layer::PlaneB), reader.plane(Layer::PlaneA), sprite];
    layers.into_iter().flatten().max_by_key(|layer| layer.priority)
}
