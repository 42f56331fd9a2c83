//! Reads a PNG or a BMP. From format 2 on it does so as SGDK's rescomp does, so art that was made
//! for that needs no change.

use super::image::{Colour, Image, LONGEST_SIDE, MOST_PIXELS, Pixel, Steps};
use super::palettes::Colours;
use crate::mistakes::Result;
use crate::project::Project;
use crate::source::Span;
use crate::syntax::Expression;
use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::path::Path;

pub(super) const MAGENTA: Colour = 0xE0E;
/// In an index of the console's kind, the low four bits are the colour and the next two the palette.
const PRIORITY_BIT: u8 = 0x80;
/// The rows in which an RGB picture for rescomp shows its 64 colours, one to a tile.
const SWATCH_ROWS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Sprite,
    Plane,
    /// These are read in the same way in every format.
    Lettering,
}

pub(super) struct Picture {
    pub(super) image: Image,
    /// The console's palettes that it was drawn for, if it was.
    pub(super) palettes: Vec<Colours>,
    /// The colour of palette entry 0, where that was taken to be clear.
    pub(super) backdrop: Option<Colour>,
}

struct Decoded {
    width: usize,
    height: usize,
    /// With one byte a pixel and a palette, or with four bytes a pixel and none.
    samples: Vec<u8>,
    palette: Vec<[u8; 4]>,
}

type Decoding<T> = std::result::Result<T, Box<dyn std::error::Error>>;

impl Picture {
    pub(super) fn named(project: &Project, written: &Expression, purpose: Purpose) -> Result<Self> {
        Self::read(
            project,
            &project.sources.path_from(written.span, written.text()?),
            written.span,
            purpose,
        )
    }

    pub(super) fn read(
        project: &Project,
        path: &Path,
        span: Span,
        purpose: Purpose,
    ) -> Result<Self> {
        let bytes = project.sources.read_input(path, span)?;
        let decoded =
            if bytes.starts_with(b"BM") { decode_bmp(&bytes) } else { decode_png(&bytes) };
        let decoded = decoded.map_err(|error| {
            span.mistake(format!("{}: {error}; save it as a PNG or a BMP", path.display()))
        })?;
        if !project.is_format_1() || purpose == Purpose::Lettering {
            return Ok(decoded.read_as_sgdk(Steps::of(project)));
        }
        let name = path.file_name().unwrap_or_default().display();
        let entry_0 = decoded
            .palette
            .first()
            .map(|&[red, green, blue, _]| Steps::Nearest.colour([red, green, blue]));
        let matters = purpose == Purpose::Sprite || entry_0 == Some(MAGENTA);
        if entry_0.is_some()
            && matters
            && !decoded.has_own_transparency()
            && decoded.samples.contains(&0)
        {
            project.warn_of_format(
                span,
                &format!("palette entry 0 of {name} is drawn, where SGDK takes it to be clear"),
            );
        }
        if decoded.loses_shades() {
            project.warn_of_format(
                span,
                &format!(
                    "rounding makes shades of {name} alike that SGDK's colour steps keep apart"
                ),
            );
        }
        Ok(decoded.plain(Steps::Nearest))
    }
}

impl Decoded {
    fn rgba(&self) -> Box<dyn Iterator<Item = [u8; 4]> + '_> {
        if self.palette.is_empty() {
            Box::new(self.samples.as_chunks().0.iter().copied())
        } else {
            Box::new(self.samples.iter().map(|&index| self.palette[usize::from(index)]))
        }
    }

    fn has_own_transparency(&self) -> bool {
        self.rgba().any(|[.., alpha]| alpha < 128)
    }

    fn loses_shades(&self) -> bool {
        let mut last = None;
        let opaque =
            self.rgba().filter(|&pixel| pixel[3] >= 128 && last.replace(pixel) != Some(pixel));
        let pairs: BTreeSet<_> = opaque
            .map(|[red, green, blue, _]| {
                [Steps::Nearest, Steps::TopBits].map(|steps| steps.colour([red, green, blue]))
            })
            .collect();
        let count =
            |side: usize| pairs.iter().map(|pair| pair[side]).collect::<BTreeSet<_>>().len();
        count(0) < count(1)
    }

    fn plain(&self, steps: Steps) -> Picture {
        let pixel = |[red, green, blue, alpha]: [u8; 4]| {
            if alpha < 128 { Pixel::CLEAR } else { Pixel::of(steps.colour([red, green, blue])) }
        };
        let image = Image {
            width: self.width,
            height: self.height,
            pixels: self.rgba().map(pixel).collect(),
        };
        Picture { image, palettes: Vec::new(), backdrop: None }
    }

    fn read_as_sgdk(self, steps: Steps) -> Picture {
        if self.palette.is_empty() {
            return self
                .indexed_by_swatches()
                .map_or_else(|| self.plain(steps), |indexed| indexed.read_as_sgdk(steps));
        }
        let is_transparent = |index: u8| self.palette[usize::from(index)][3] < 128;
        // An editor that says what is clear is believed, even if that is not entry 0.
        if !is_transparent(0) && self.has_own_transparency() {
            return self.plain(steps);
        }
        let colour = |index: u8| {
            let [red, green, blue, _] = self.palette[usize::from(index)];
            steps.colour([red, green, blue])
        };
        let is_consoles = self.has_one_palette_a_tile();
        let pixels: Vec<_> = (0..=255)
            .map(|index| match index {
                _ if index == 0 || is_transparent(index) || (is_consoles && index % 16 == 0) => {
                    Pixel::CLEAR
                }
                _ if is_consoles => {
                    Pixel::of(colour(index % 64)).with_priority(index & PRIORITY_BIT != 0)
                }
                _ => Pixel::of(colour(index)),
            })
            .collect();
        let palette = |first: usize| {
            pixels[first..][..16].iter().filter_map(|pixel| pixel.colour()).collect()
        };
        Picture {
            palettes: if is_consoles {
                (0..64).step_by(16).map(palette).collect()
            } else {
                Vec::new()
            },
            backdrop: (!is_transparent(0)).then(|| colour(0)),
            image: Image {
                width: self.width,
                height: self.height,
                pixels: self.samples.iter().map(|&index| pixels[usize::from(index)]).collect(),
            },
        }
    }

    /// Otherwise its palette is only a way to make the file small, and entry 16 is a colour like any other.
    fn has_one_palette_a_tile(&self) -> bool {
        let across = self.width.div_ceil(8);
        let mut palettes = vec![0_u8; across * self.height.div_ceil(8)];
        for (y, row) in self.samples.chunks(self.width).enumerate() {
            for (x, &index) in row.iter().enumerate().filter(|(_, index)| **index % 16 != 0) {
                palettes[y / 8 * across + x / 8] |= 1 << (index >> 4 & 3);
            }
        }
        palettes.iter().all(|used| used.count_ones() <= 1)
    }

    /// The rest of an RGB picture that starts with rescomp's swatches, in terms of those.
    fn indexed_by_swatches(&self) -> Option<Self> {
        if self.width < 128 || self.height <= SWATCH_ROWS {
            return None;
        }
        let pixels = self.samples.as_chunks::<4>().0;
        let at = |x: usize, y: usize| pixels[y * self.width + x];
        let mut palette: Vec<_> = (0..64).map(|index| at(index % 16 * 8, index / 16 * 8)).collect();
        let is_as_drawn = |x: usize, y: usize| {
            at(x, y) == if x < 128 { palette[y / 8 * 16 + x / 8] } else { at(128, 0) }
        };
        let shades: BTreeSet<_> = palette[..16].iter().collect();
        // Stripes and skies have plain tiles too, but not with these.
        let repeats_below = (0..128).all(|x| at(x, SWATCH_ROWS) == at(x, SWATCH_ROWS - 1));
        let has_equal_rows = palette[..16] == palette[16..32];
        if shades.len() < 4
            || (repeats_below && has_equal_rows)
            || !(0..SWATCH_ROWS).all(|y| (0..self.width).all(|x| is_as_drawn(x, y)))
        {
            return None;
        }
        let (width, height) = (self.width, self.height - SWATCH_ROWS);
        let mut samples = vec![0; width * height];
        let lines: Vec<BTreeMap<_, _>> = (0..64_u8)
            .collect::<Vec<_>>()
            .chunks(16)
            .map(|line| {
                line.iter().rev().map(|&index| (palette[usize::from(index)], index)).collect()
            })
            .collect();
        for (top, left) in (0..height)
            .step_by(8)
            .flat_map(|top| (0..width).step_by(8).map(move |left| (top, left)))
        {
            let places = || {
                (top..height.min(top + 8))
                    .flat_map(|y| (left..width.min(left + 8)).map(move |x| (x, y)))
            };
            let line = lines
                .iter()
                .find(|line| places().all(|(x, y)| line.contains_key(&at(x, y + SWATCH_ROWS))))?;
            places().for_each(|(x, y)| samples[y * width + x] = line[&at(x, y + SWATCH_ROWS)]);
        }
        palette.resize(256, [0, 0, 0, 255]);
        Some(Self { width, height, samples, palette })
    }
}

fn checked_size(width: u32, height: u32) -> Decoding<(usize, usize)> {
    let (width, height) = (width as usize, height as usize);
    if width.max(height) > LONGEST_SIDE || !(1..=MOST_PIXELS).contains(&(width * height)) {
        return Err(format!("it is {width}x{height} pixels, and a picture has up to {MOST_PIXELS}, and {LONGEST_SIDE} on a side").into());
    }
    Ok((width, height))
}

/// Entries that the file lacks are black.
fn palette_of(colours: &[[u8; 3]], alphas: &[u8]) -> Vec<[u8; 4]> {
    let entry = |index: usize| {
        let [red, green, blue] = colours.get(index).copied().unwrap_or_default();
        [red, green, blue, alphas.get(index).copied().unwrap_or(255)]
    };
    (0..256).map(entry).collect()
}

fn as_rgba(samples: &[u8], per_pixel: usize) -> Vec<u8> {
    let pixel = |sample: &[u8]| match *sample {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [sample[0], sample[0], sample[0], 255],
    };
    samples.chunks(per_pixel).flat_map(pixel).collect()
}

fn decode_png(bytes: &[u8]) -> Decoding<Decoded> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let header = decoder.read_header_info()?;
    let (width, height) = checked_size(header.width, header.height)?;
    let is_indexed = header.color_type == png::ColorType::Indexed;
    if !is_indexed {
        decoder.set_transformations(
            png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
        );
    }
    let mut reader = decoder.read_info()?;
    let mut packed = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut packed)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        return Err("it is an animation".into());
    }
    if !is_indexed {
        return Ok(Decoded {
            width,
            height,
            samples: as_rgba(&packed, frame.color_type.samples()),
            palette: Vec::new(),
        });
    }
    let info = reader.info();
    let palette = palette_of(
        info.palette.as_deref().unwrap_or_default().as_chunks().0,
        info.trns.as_deref().unwrap_or_default(),
    );
    let bits = frame.bit_depth as usize;
    let index = |row: &[u8], x: usize| (row[x * bits / 8] << (x * bits % 8)) >> (8 - bits);
    let samples = packed
        .chunks(frame.line_size)
        .flat_map(|row| (0..width).map(move |x| index(row, x)))
        .collect();
    Ok(Decoded { width, height, samples, palette })
}

fn decode_bmp(bytes: &[u8]) -> Decoding<Decoded> {
    let decoder = BmpDecoder::new(Cursor::new(bytes))?;
    let (width, height) = checked_size(decoder.dimensions().0, decoder.dimensions().1)?;
    let palette = decoder.get_palette().map_or(Vec::new(), |colours| palette_of(colours, &[]));
    let mut samples = vec![0; decoder.total_bytes() as usize];
    let per_pixel = samples.len() / (width * height);
    if palette.is_empty() {
        decoder.read_image(&mut samples)?;
        return Ok(Decoded { width, height, samples: as_rgba(&samples, per_pixel), palette });
    }
    // The decoder gives colours and not indices, so each entry is made the grey of its own index.
    let field = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| bytes[at + byte])) as usize;
    let (pixels_start, header_length) = (field(10), field(14));
    let mut greyed = bytes.to_vec();
    let entries =
        greyed.get_mut(14 + header_length..pixels_start).ok_or("its palette is missing")?;
    entries
        .chunks_mut(if header_length == 12 { 3 } else { 4 })
        .zip(0..=255)
        .for_each(|(entry, index)| entry.fill(index));
    BmpDecoder::new(Cursor::new(greyed))?.read_image(&mut samples)?;
    Ok(Decoded {
        width,
        height,
        samples: samples.into_iter().step_by(per_pixel).collect(),
        palette,
    })
}
