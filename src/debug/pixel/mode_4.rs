//! What mode 4's one plane and its sprites each have at a pixel.

use super::{Ingredient, Layer, PixelSource, ingredient, register};
use crate::console::Space;
use crate::console::vdp::Vdp;
use crate::console::vdp::mode_4::{IN_FRONT, MOST_SPRITES_PER_LINE, SPRITE_PALETTE, row_words};

const HORIZONTAL_SCROLL_REGISTER: u8 = 8;
const VERTICAL_SCROLL_REGISTER: u8 = 9;

fn pattern_words(pattern: usize, row: usize) -> [Ingredient; 2] {
    let [low, high] = row_words(pattern, row);
    [("tile row, low bits", low), ("tile row, high bits", high)]
        .map(|(what, offset)| ingredient(what, Space::Vram, offset, 2))
}

fn plane(vdp: &Vdp, pixel: [usize; 2]) -> Option<PixelSource> {
    let [x, y] = vdp.mode_4_place_under(pixel)?;
    let cell = vdp.mode_4_cell([x / 8, y / 8]);
    let index = vdp.mode_4_cell_row(x / 8, y)[x % 8];
    let mut ingredients = vec![ingredient("name table entry", Space::Vram, cell.offset, 2)];
    ingredients.extend(pattern_words(cell.pattern, cell.row_at(y)));
    ingredients.push(register("horizontal scroll", HORIZONTAL_SCROLL_REGISTER));
    ingredients.push(register("vertical scroll", VERTICAL_SCROLL_REGISTER));
    Some(PixelSource {
        layer: Layer::PlaneA,
        sprite: None,
        tile: Some(cell.pattern as u16),
        palette_entry: index & !IN_FRONT,
        priority: index & IN_FRONT != 0,
        ingredients,
    })
}

fn sprite(vdp: &Vdp, [x, y]: [usize; 2]) -> Option<PixelSource> {
    vdp.mode_4_sprites_on(y).take(MOST_SPRITES_PER_LINE).find_map(|sprite| {
        let colours = vdp.mode_4_pattern_row(sprite.pattern, sprite.row);
        let colour = colours.get(x.wrapping_sub(sprite.left)).filter(|&&colour| colour != 0)?;
        let entry = std::iter::zip(["sprite tile", "sprite x", "sprite y"], sprite.offsets)
            .map(|(what, offset)| ingredient(what, Space::Vram, offset, 1));
        Some(PixelSource {
            layer: Layer::Sprite,
            sprite: Some(sprite.number),
            tile: Some(sprite.pattern as u16),
            palette_entry: SPRITE_PALETTE | colour,
            priority: false,
            ingredients: entry.chain(pattern_words(sprite.pattern, sprite.row)).collect(),
        })
    })
}

pub(super) fn front_layer(vdp: &Vdp, x: usize, y: usize) -> Option<PixelSource> {
    // Of equals the last wins.
    [plane(vdp, [x, y]), sprite(vdp, [x, y])].into_iter().flatten().max_by_key(|it| it.priority)
}
