//! Pictures as PNG files, and the differences between two.

use crate::console::vdp::Picture;
use anyhow::{Context, Result};
use std::io::Cursor;

const LARGEST_IMAGE: usize = 256 << 20;

/// Quickly made rather than small, as a capture writes one for each frame.
pub(crate) fn png_of(picture: Picture) -> Result<Vec<u8>> {
    encode(&picture.to_rgb(), (picture.width(), picture.height()), png::Compression::Fast)
}

pub(crate) fn png_of_rgb(rgb: &[u8], size: (usize, usize)) -> Result<Vec<u8>> {
    encode(rgb, size, png::Compression::default())
}

fn encode(
    rgb: &[u8],
    (width, height): (usize, usize),
    compression: png::Compression,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(compression);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    writer.finish()?;
    Ok(bytes)
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Image {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn of(picture: Picture) -> Self {
        Self { width: picture.width(), pixels: picture.to_rgb().as_chunks().0.to_vec() }
    }

    pub fn without_borders(picture: Picture) -> Self {
        let whole = Self::of(picture);
        let [left, top] = picture.origin();
        let [width, height] = picture.active_size();
        whole.cropped([left, top, width, height]).unwrap_or(whole)
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.pixels.len() / self.width)
    }

    pub fn cropped(&self, [left, top, width, height]: [usize; 4]) -> Option<Self> {
        let rows = self.pixels.chunks(self.width).skip(top).take(height);
        let rows: Vec<_> =
            rows.map(|row| row.get(left..left.checked_add(width)?)).collect::<Option<_>>()?;
        (rows.len() == height).then(|| Self { width, pixels: rows.concat() })
    }

    /// Image editors and optimisers change a file's depth and palette, and not its pixels.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let length = reader.output_buffer_size().filter(|&length| length <= LARGEST_IMAGE);
        let mut buffer = vec![0; length.context("it is too large")?];
        let frame = reader.next_frame(&mut buffer)?;
        let pixels = buffer[..frame.buffer_size()].chunks(frame.color_type.samples());
        let pixels =
            pixels.map(|pixel| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3])).collect();
        Ok(Self { width: frame.width as usize, pixels })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        png_of_rgb(self.pixels.as_flattened(), self.size())
    }

    /// How the other differs, in words, and as a dim copy with the differences in magenta.
    pub fn difference(&self, other: &Self) -> Option<(String, Self)> {
        if self == other {
            return None;
        }
        let own = |index: usize| {
            self.pixels
                .get(index / other.width * self.width + index % other.width)
                .filter(|_| index % other.width < self.width)
        };
        let differs = |index: &usize| own(*index) != other.pixels.get(*index);
        let marked = other.pixels.iter().enumerate().map(|(index, pixel)| {
            if differs(&index) { [255, 0, 255] } else { pixel.map(|level| level / 4) }
        });
        let mut differing = (0..other.pixels.len()).filter(differs);
        let words = match (self.size(), other.size(), differing.next()) {
            (ours, theirs, Some(first)) if ours == theirs => {
                format!(
                    "{} pixels differ, the first at {},{}",
                    differing.count() + 1,
                    first % self.width,
                    first / self.width
                )
            }
            (ours, theirs, _) => {
                format!("the size is {}x{} instead of {}x{}", theirs.0, theirs.1, ours.0, ours.1)
            }
        };
        Some((words, Self { width: other.width, pixels: marked.collect() }))
    }
}
