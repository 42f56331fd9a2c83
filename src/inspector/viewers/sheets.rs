//! The tiles and the planes as indexed PNG files, whose pixels keep their places in the palettes.

use super::video::{Plane, TILE_SHEET_SIZE, TILES_ACROSS, TileName, cell_height};
use crate::console::vdp::{CRAM_WORDS, Vdp};
use anyhow::{Result, ensure};

const PALETTE_COLOURS: usize = 16;
const MODE_4_TILES: usize = 512;
const MODE_4_PLANE: [usize; 2] = [256, 224];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sheet {
    /// In one of the four palettes.
    Tiles(u16),
    Plane(Plane),
}

impl Sheet {
    pub fn png(self, vdp: &Vdp) -> Result<Vec<u8>> {
        let colours = vdp.colours();
        let height = cell_height(vdp);
        match (self, vdp.registers.mode_4()) {
            (Self::Tiles(palette), false) => {
                let palette = &colours.as_chunks::<PALETTE_COLOURS>().0[usize::from(palette)];
                encode(TILE_SHEET_SIZE, palette, true, |x, y| {
                    let tile = TileName((y / height * TILES_ACROSS + x / 8) as u16);
                    tile.index_at(vdp, [1, 1], [x % 8, y % height]) as u8
                })
            }
            (Self::Plane(plane), false) => {
                let [across, down] = plane.cells(vdp);
                encode([8 * across, height * down], &colours, true, |x, y| {
                    let (_, name) = plane.entry(vdp, [x / 8, y / height]);
                    name.index_at(vdp, [1, 1], [x % 8, y % height]) as u8
                })
            }
            (Self::Tiles(palette), true) => {
                ensure!(palette < 2, "mode 4 has only two palettes; choose 0 or 1");
                let palette = &colours.as_chunks::<PALETTE_COLOURS>().0[usize::from(palette)];
                encode(
                    [8 * TILES_ACROSS, 8 * MODE_4_TILES / TILES_ACROSS],
                    palette,
                    true,
                    |x, y| vdp.mode_4_pattern_row(y / 8 * TILES_ACROSS + x / 8, y % 8)[x % 8],
                )
            }
            (Self::Plane(plane), true) => {
                ensure!(plane == Plane::A, "mode 4 has only one plane; choose plane A");
                // Nothing lies behind it, so its colour 0 shows.
                encode(MODE_4_PLANE, &colours[..CRAM_WORDS / 2], false, |x, y| {
                    vdp.mode_4_cell_row(x / 8, y)[x % 8] % (CRAM_WORDS / 2) as u8
                })
            }
        }
    }
}

fn encode(
    [width, height]: [usize; 2],
    colours: &[[u8; 3]],
    is_zero_transparent: bool,
    index_at: impl Fn(usize, usize) -> u8,
) -> Result<Vec<u8>> {
    let indices: Vec<_> = (0..width * height).map(|at| index_at(at % width, at / width)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.as_flattened());
    if is_zero_transparent {
        let opacity = |index| if index % PALETTE_COLOURS == 0 { 0 } else { u8::MAX };
        encoder.set_trns((0..colours.len()).map(opacity).collect::<Vec<_>>());
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices)?;
    writer.finish()?;
    Ok(bytes)
}
