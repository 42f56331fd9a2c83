//! Pictures and sound.

use super::Emulator;
use crate::console::vdp;
use crate::files::png_of_rgb;

/// A frame's picture, without borders.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// 320 or 256.
    pub width: usize,
    /// 224 or 240, or twice that when interlaced.
    pub height: usize,
    /// Red, green and blue for each pixel, row by row from the top left.
    pub rgb: Vec<u8>,
}

impl Picture {
    /// One of your own, such as a part of a frame. `None` unless the bytes are one or more whole rows.
    pub fn from_rgb(width: usize, rgb: Vec<u8>) -> Option<Self> {
        let row_length = width.checked_mul(3)?;
        let is_whole = !rgb.is_empty() && rgb.len().is_multiple_of(row_length);
        is_whole.then(|| Self { width, height: rgb.len() / row_length, rgb })
    }

    /// The bytes of a PNG file.
    ///
    /// # Panics
    ///
    /// If its fields were changed, so that they no longer fit one another.
    pub fn to_png(&self) -> Vec<u8> {
        png_of_rgb(&self.rgb, (self.width, self.height)).expect("the size fits the pixels")
    }
}

/// The last frame's picture where it lies, for those who copy it in every frame.
#[derive(Clone, Copy)]
pub struct Pixels<'a>(vdp::Picture<'a>);

impl<'a> Pixels<'a> {
    /// As [`Picture::width`].
    pub fn width(&self) -> usize {
        self.0.width()
    }

    /// As [`Picture::height`].
    pub fn height(&self) -> usize {
        self.0.height()
    }

    /// Width over height, as a television shows it.
    pub fn aspect_ratio(&self) -> f32 {
        self.0.aspect_ratio()
    }

    /// Red, green, blue and 255 for each pixel of a row. It panics below the last row.
    pub fn row(&self, y: usize) -> &'a [[u8; 4]] {
        assert!(y < self.height(), "row {y} is below the picture");
        self.0.row(y)
    }

    /// Fills as many whole rows as fit, in the layout of [`Picture::rgb`].
    pub fn write_rgb(&self, rgb: &mut [u8]) {
        self.0.write_rgb(rgb);
    }
}

impl Emulator {
    /// The last frame's picture. If that was not drawn, the whole play is replayed for it.
    pub fn picture(&self) -> Picture {
        if self.is_picture_stale {
            let recording = self.recording();
            let mut again = self.at_start_of(&recording);
            (again.draws, again.sample_rate) = (true, None);
            again.run(recording.frames());
            return again.picture();
        }
        let inspector = self.inspector.borrow();
        let picture = inspector.console().picture();
        Picture { width: picture.width(), height: picture.height(), rgb: picture.to_rgb() }
    }

    /// The last picture that was drawn, without a copy.
    pub fn pixels(&mut self) -> Pixels<'_> {
        Pixels(self.inspector.get_mut().console().picture())
    }

    /// Without drawing, frames run faster. It is on at first.
    pub fn set_drawing(&mut self, is_on: bool) {
        self.draws = is_on;
    }

    /// Makes sound from now on, at a rate from 1 to 768 kHz, or with `None` makes none, as at first.
    pub fn set_sample_rate(&mut self, hertz: Option<u32>) {
        self.sample_rate = hertz;
        if let Some(hertz) = hertz {
            self.inspector.get_mut().play.outputs().set_sample_rate(hertz);
        }
    }

    /// The samples made since the last call, each as left and right. They are kept until then.
    pub fn take_sound(&mut self) -> Vec<[i16; 2]> {
        std::mem::take(&mut self.sound)
    }
}
