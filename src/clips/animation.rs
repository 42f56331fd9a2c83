//! A film as GIF or APNG. Both loop, and store of each picture only the area that has changed.

use super::OnFrame;
use super::canvas::{Area, Canvas, Rgb};
use super::film::Film;
use anyhow::Result;
use foldhash::HashMap;
use std::io::Write;

/// A GIF's delays are in hundredths of a second, and browsers make ten of any fewer than two. So at
/// 60 Hz one picture in six is left out. Leaving out every other would lose sprites that flicker.
const GIF_DELAY_STEP: u16 = 2;
/// From 1, which learns from every pixel, to 30.
const QUANTISER_SPEED: i32 = 5;
/// Browsers keep time in milliseconds, so any finer delay would be cut short in every picture.
const APNG_UNITS_PER_SECOND: u16 = 1000;

pub(super) fn write_gif(film: &Film, out: &mut dyn Write, on_frame: OnFrame) -> Result<()> {
    let [width, height] = film.shape.size().map(|side| side as u16);
    let mut encoder = gif::Encoder::new(out, width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown: Option<Canvas> = None;
    // It waits for the next change, which settles its delay.
    let mut waiting: Option<gif::Frame> = None;
    film.show((100 / GIF_DELAY_STEP).into(), on_frame, |canvas, steps| {
        if steps == 0 {
            return Ok(());
        }
        let delay = steps as u16 * GIF_DELAY_STEP;
        let change = canvas.change_from(shown.as_ref());
        match &mut waiting {
            Some(frame) if change.is_none() && frame.delay <= u16::MAX - delay => {
                frame.delay += delay;
            }
            _ => {
                let area = change.unwrap_or(ONE_PIXEL);
                let frame = gif::Frame { delay, ..gif_frame(&area, &canvas.part(&area)) };
                waiting.replace(frame).map_or(Ok(()), |done| encoder.write_frame(&done))?;
                shown = Some(canvas.clone());
            }
        }
        Ok(())
    })?;
    waiting.map_or(Ok(()), |last| encoder.write_frame(&last))?;
    encoder.into_inner()?;
    Ok(())
}

/// Neither format has a picture of no size.
const ONE_PIXEL: Area = Area { columns: 0..1, rows: 0..1 };

/// Each has a palette of its own. Only beyond 256 colours is any of them changed.
fn gif_frame(area: &Area, pixels: &[Rgb]) -> gif::Frame<'static> {
    let (width, height) = (area.columns.len() as u16, area.rows.len() as u16);
    let frame = match exact_palette(pixels) {
        Some((palette, indices)) => {
            gif::Frame::from_palette_pixels(width, height, indices, palette.as_flattened(), None)
        }
        None => gif::Frame::from_rgb_speed(width, height, pixels.as_flattened(), QUANTISER_SPEED),
    };
    gif::Frame { left: area.columns.start as u16, top: area.rows.start as u16, ..frame }
}

/// The `gif` crate finds such a palette too, but searches a tree twice for each pixel.
fn exact_palette(pixels: &[Rgb]) -> Option<(Vec<Rgb>, Vec<u8>)> {
    let mut palette = Vec::new();
    let mut places = HashMap::default();
    let mut indices = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|left, right| left == right) {
        let place = *places.entry(run[0]).or_insert_with(|| {
            palette.push(run[0]);
            palette.len() - 1
        });
        indices.resize(indices.len() + run.len(), u8::try_from(place).ok()?);
    }
    Some((palette, indices))
}

pub(super) fn write_apng(film: &Film, out: &mut dyn Write, on_frame: OnFrame) -> Result<()> {
    let [width, height] = film.shape.size().map(|side| side as u32);
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(4));
    // Tiles repeat exactly, which a filter would hide from the compressor.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_animated(film.pictures.try_into()?, 0)?;
    let mut writer = encoder.write_header()?;
    let mut shown: Option<Canvas> = None;
    film.show(APNG_UNITS_PER_SECOND.into(), on_frame, |canvas, delay| {
        let area = canvas.change_from(shown.as_ref()).unwrap_or(ONE_PIXEL);
        writer.reset_frame_position()?;
        writer.set_frame_dimension(area.columns.len() as u32, area.rows.len() as u32)?;
        writer.set_frame_position(area.columns.start as u32, area.rows.start as u32)?;
        writer.set_frame_delay(delay as u16, APNG_UNITS_PER_SECOND)?;
        writer.write_image_data(canvas.part(&area).as_flattened())?;
        shown = Some(canvas.clone());
        Ok(())
    })?;
    Ok(writer.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean error of a component, on a picture with so many of the console's colours.
    fn error_with(colours: usize) -> f64 {
        let colour = |index: usize| [0, 3, 6].map(|shift| (index >> shift & 7) as u8 * 36);
        let pixels: Vec<_> = (0..128 * 64).map(|index| colour(index / 4 % colours)).collect();
        let frame = gif_frame(&Area { columns: 0..128, rows: 0..64 }, &pixels);
        let palette = frame.palette.unwrap();
        let shown = frame.buffer.iter().flat_map(|&index| &palette[3 * usize::from(index)..][..3]);
        let errors = shown.zip(pixels.as_flattened()).map(|(a, b)| f64::from(a.abs_diff(*b)));
        errors.sum::<f64>() / (3 * pixels.len()) as f64
    }

    #[test]
    fn a_gif_is_exact_up_to_256_colours_and_within_half_a_step_beyond() {
        assert_eq!(error_with(256), 0.0);
        assert!(error_with(512) < 18.0, "{}", error_with(512));
    }
}
