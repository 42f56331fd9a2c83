//! Pictures in the console's 512 colours.

use super::palettes::Colours;
use crate::mistakes::Result;
use crate::project::Project;
use crate::syntax::{Expression, Shape};

/// An actor's position must fit a word, with some way to go beyond the edge.
pub(crate) const LONGEST_SIDE: usize = 32000;
pub(crate) const MOST_PIXELS: usize = 1 << 26;

/// As the VDP stores it: `0000BBB0GGG0RRR0`.
pub(crate) type Colour = u16;

/// How a channel's 256 levels become the console's 8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Steps {
    /// To the nearest of eight from 0 to 255, as in format 1.
    Nearest,
    /// By the top three bits, as SGDK does. Both 00, 20 ... E0 and 00, 24 ... FF keep all eight.
    TopBits,
}

impl Steps {
    pub(crate) fn of(project: &Project) -> Self {
        if project.is_format_1() { Self::Nearest } else { Self::TopBits }
    }

    pub(crate) fn colour(self, rgb: [u8; 3]) -> Colour {
        let [red, green, blue] = rgb.map(u16::from).map(|channel| match self {
            Self::Nearest => (channel * 7 + 127) / 255,
            Self::TopBits => channel >> 5,
        });
        blue << 9 | green << 5 | red << 1
    }
}

/// Multiplies each channel.
pub(crate) fn tinted(colour: Colour, tint: Colour) -> Colour {
    let channel = |shift: u16| (((colour >> shift & 7) * (tint >> shift & 7) + 3) / 7) << shift;
    channel(1) | channel(5) | channel(9)
}

pub(crate) fn written_colour(project: &Project, written: &Expression) -> Result<Colour> {
    match written.shape {
        Shape::Colour(rgb) => Ok(Steps::of(project).colour(rgb)),
        _ => written.span.fail("expected a colour, such as #ff8000"),
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pixel(u16);

impl Pixel {
    pub(crate) const CLEAR: Self = Self(0);
    const OPAQUE: u16 = 0x8000;
    const IN_FRONT: u16 = 0x4000;

    pub(crate) fn of(colour: Colour) -> Self {
        Self(colour | Self::OPAQUE)
    }

    pub(crate) fn colour(self) -> Option<Colour> {
        (self != Self::CLEAR).then_some(self.0 & 0xEEE)
    }

    /// Whether its tile is to have the VDP's priority.
    pub(crate) fn is_in_front(self) -> bool {
        self.0 & Self::IN_FRONT != 0
    }

    pub(crate) fn with_priority(self, is_in_front: bool) -> Self {
        if self == Self::CLEAR {
            self
        } else {
            Self(self.0 & !Self::IN_FRONT | (u16::from(is_in_front) * Self::IN_FRONT))
        }
    }

    pub(crate) fn over(self, below: Self) -> Self {
        if self == Self::CLEAR { below } else { self }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<Pixel>,
}

impl Image {
    pub(crate) fn clear(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![Pixel::CLEAR; width * height] }
    }

    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        pixel: impl Fn(usize, usize) -> Pixel,
    ) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    /// Clear beyond the edges.
    pub(crate) fn at(&self, x: usize, y: usize) -> Pixel {
        if x < self.width && y < self.height {
            self.pixels[y * self.width + x]
        } else {
            Pixel::CLEAR
        }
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

    pub(crate) fn mapped(mut self, change: impl Fn(Pixel) -> Pixel) -> Self {
        self.pixels.iter_mut().for_each(|pixel| *pixel = change(*pixel));
        self
    }

    pub(crate) fn without(self, clear: Colour) -> Self {
        self.mapped(|pixel| if pixel.colour() == Some(clear) { Pixel::CLEAR } else { pixel })
    }

    pub(crate) fn tile_count(&self) -> usize {
        self.pixels.len() / 64
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.pixels.iter().all(|&pixel| pixel == Pixel::CLEAR)
    }

    pub(crate) fn colours(&self) -> Colours {
        self.pixels.iter().filter_map(|pixel| pixel.colour()).collect()
    }
}
