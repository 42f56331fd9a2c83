//! Pictures in the console's 512 colours.

use crate::mistakes::Result;
use crate::source::{Sources, Span};
use crate::syntax::{Expression, Shape};
use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::Path;

pub(crate) const LONGEST_SIDE: usize = 16384;
pub(crate) const MOST_PIXELS: usize = 1 << 24;

/// As the VDP stores it: `0000BBB0GGG0RRR0`.
pub(crate) type Colour = u16;

pub(crate) fn colour_of(rgb: [u8; 3]) -> Colour {
    let level = |channel: u8| (u16::from(channel) * 7 + 127) / 255;
    level(rgb[2]) << 9 | level(rgb[1]) << 5 | level(rgb[0]) << 1
}

pub(crate) fn written_colour(written: &Expression) -> Result<Colour> {
    match written.shape {
        Shape::Colour(rgb) => Ok(colour_of(rgb)),
        _ => written.span.fail("expected a colour, such as #ff8000"),
    }
}

/// None is transparent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<Option<Colour>>,
}

impl Image {
    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        pixel: impl Fn(usize, usize) -> Option<Colour>,
    ) -> Self {
        Self {
            width,
            height,
            pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect(),
        }
    }

    pub(crate) fn named(sources: &Sources, written: &Expression) -> Result<Self> {
        Self::read(&sources.path_from(written.span, written.text()?), written.span)
    }

    pub(crate) fn read(path: &Path, span: Span) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|error| span.mistake(format!("cannot read {}: {error}", path.display())))?;
        Self::decode(&bytes)
            .map_err(|error| span.mistake(format!("{}: {error}; save it as a PNG", path.display())))
    }

    fn decode(bytes: &[u8]) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(
            png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
        );
        let mut reader = decoder.read_info()?;
        let width = reader.info().width as usize;
        let height = reader.info().height as usize;
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            return Err(format!("{width}x{height} pixels is far too large").into());
        }
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let per_pixel = reader.next_frame(&mut samples)?.color_type.samples();
        let pixel = |sample: &[u8]| match *sample {
            [_, ..128] | [_, _, _, ..128] => None,
            [red, green, blue, ..] => Some(colour_of([red, green, blue])),
            _ => Some(colour_of([sample[0]; 3])),
        };
        Ok(Self { width, height, pixels: samples.chunks(per_pixel).map(pixel).collect() })
    }

    /// Transparent beyond the edges.
    pub(crate) fn at(&self, x: usize, y: usize) -> Option<Colour> {
        if x < self.width && y < self.height { self.pixels[y * self.width + x] } else { None }
    }

    pub(crate) fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |x, y| self.at(left + x, top + y))
    }

    pub(crate) fn flipped(&self, across: bool, down: bool) -> Self {
        let mirror =
            |at: usize, length: usize, flips: bool| if flips { length - 1 - at } else { at };
        Self::from_fn(self.width, self.height, |x, y| {
            self.at(mirror(x, self.width, across), mirror(y, self.height, down))
        })
    }

    pub(crate) fn colours(&self) -> BTreeSet<Colour> {
        let mut colours = BTreeSet::new();
        colours.extend(self.pixels.iter().flatten());
        colours
    }
}
