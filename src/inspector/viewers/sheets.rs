//! The tiles and the planes as pictures for the panels, and as indexed PNG files.

use super::video::{Image, Plane, TileName, cell_height, draw, tile_bytes};
use crate::console::vdp::mode_4::{self, IN_FRONT};
use crate::console::vdp::{CRAM_WORDS, VRAM_BYTES, Vdp};
use anyhow::{Result, ensure};
use std::ops::Range;

const TILES_ACROSS: usize = 32;
const PALETTE_COLOURS: usize = 16;
const MODE_4_TILES: usize = 512;
const MODE_4_PALETTES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sheet {
    /// All of VRAM, in one of the four palettes.
    Tiles(u16),
    Plane(Plane),
}

impl Sheet {
    /// Fails for what the VDP's present mode lacks.
    fn size(self, vdp: &Vdp) -> Result<[usize; 2]> {
        Ok(match (self, vdp.registers.mode_4()) {
            (Self::Tiles(_), false) => [8 * TILES_ACROSS, VRAM_BYTES / 4 / TILES_ACROSS],
            (Self::Plane(plane), false) => {
                let [across, down] = plane.cells(vdp);
                [8 * across, cell_height(vdp) * down]
            }
            (Self::Tiles(palette), true) => {
                let exists = usize::from(palette) < MODE_4_PALETTES;
                ensure!(exists, "mode 4 has only two palettes; choose 0 or 1");
                [8 * TILES_ACROSS, 8 * MODE_4_TILES / TILES_ACROSS]
            }
            (Self::Plane(plane), true) => {
                ensure!(plane == Plane::A, "mode 4 has only one plane; choose plane A");
                [mode_4::WIDTH, mode_4::PLANE_LINES]
            }
        })
    }

    pub fn cell_size(vdp: &Vdp) -> [usize; 2] {
        [8, if vdp.registers.mode_4() { 8 } else { cell_height(vdp) }]
    }

    /// The entries of CRAM that it can show.
    fn colours(self, vdp: &Vdp) -> Range<usize> {
        match self {
            Self::Tiles(palette) => {
                let first = PALETTE_COLOURS * usize::from(palette);
                first..first + PALETTE_COLOURS
            }
            Self::Plane(_) if vdp.registers.mode_4() => 0..MODE_4_PALETTES * PALETTE_COLOURS,
            Self::Plane(_) => 0..CRAM_WORDS,
        }
    }

    /// Nothing lies behind mode 4's plane, so its colour 0 shows.
    fn is_opaque(self, vdp: &Vdp) -> bool {
        matches!(self, Self::Plane(_)) && vdp.registers.mode_4()
    }

    /// Row by row, as places among [`Self::colours`].
    fn indices(self, vdp: &Vdp, [width, height]: [usize; 2]) -> Vec<u8> {
        let cell_height = Self::cell_size(vdp)[1];
        let cell_row = |column: usize, y: usize| {
            let [row, line] = [y / cell_height, y % cell_height];
            let tile = row * TILES_ACROSS + column;
            let of_name = |name: TileName| {
                std::array::from_fn(|x| name.index_at(vdp, [1, 1], [x, line]) as u8)
            };
            match (self, vdp.registers.mode_4()) {
                (Self::Tiles(_), false) => of_name(TileName(tile as u16)),
                (Self::Plane(plane), false) => of_name(plane.entry(vdp, [column, row]).1),
                (Self::Tiles(_), true) => vdp.mode_4_pattern_row(tile, line),
                (Self::Plane(_), true) => vdp.mode_4_cell_row(column, y).map(|it| it & !IN_FRONT),
            }
        };
        let across = width / 8;
        (0..across * height).flat_map(|at| cell_row(at % across, at / across)).collect()
    }

    /// The backdrop shows where it is transparent.
    pub fn image(self, vdp: &Vdp) -> Result<Image> {
        let size = self.size(vdp)?;
        let indices = self.indices(vdp, size);
        let (first, is_opaque) = (self.colours(vdp).start, self.is_opaque(vdp));
        Ok(draw(vdp, size, |x, y| match usize::from(indices[y * size[0] + x]) {
            index if is_opaque || index % PALETTE_COLOURS != 0 => first + index,
            _ => vdp.registers.backdrop().into(),
        }))
    }

    /// Its pixels keep their places in the palettes.
    pub fn png(self, vdp: &Vdp) -> Result<Vec<u8>> {
        let size = self.size(vdp)?;
        let colours = &vdp.colours()[self.colours(vdp)];
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size[0] as u32, size[1] as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colours.as_flattened());
        if !self.is_opaque(vdp) {
            let opacity = |index| if index % PALETTE_COLOURS == 0 { 0 } else { u8::MAX };
            encoder.set_trns((0..colours.len()).map(opacity).collect::<Vec<_>>());
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.indices(vdp, size))?;
        writer.finish()?;
        Ok(bytes)
    }

    /// What a cell shows, in words, and its bytes in VRAM. Those of a tile in mode 4 alternate with
    /// another tile's, so only its first word is given.
    pub fn describe_cell(self, vdp: &Vdp, cell: [usize; 2]) -> (String, Range<usize>) {
        let [column, row] = cell;
        let tile = row * TILES_ACROSS + column;
        let (words, start, size) = match (self, vdp.registers.mode_4()) {
            (Self::Tiles(_), false) => {
                (format!("tile {tile}"), tile * tile_bytes(vdp), tile_bytes(vdp))
            }
            (Self::Tiles(_), true) => (format!("tile {tile}"), mode_4::row_words(tile, 0)[0], 2),
            (Self::Plane(plane), false) => {
                let (address, name) = plane.entry(vdp, cell);
                (format!("cell {column}, {row} of {}: {name}", plane.name()), address, 2)
            }
            (Self::Plane(_), true) => {
                let mode_4::Cell { offset, pattern, palette, .. } = vdp.mode_4_cell(cell);
                (format!("cell {column}, {row}: tile {pattern}, palette {palette}"), offset, 2)
            }
        };
        (words, start..start + size)
    }
}
