//! A clip's pictures, at one size and one steady rate.
//!
//! The console's frames are not all equally long: interlace adds half a line, and a long DMA holds a
//! frame's end back. A picture is therefore repeated or left out whenever the film would otherwise
//! drift from the console's clock, which is also the sound's.

use super::canvas::{Canvas, Shape};
use super::{Clip, OnFrame};
use crate::console::clock::TICKS_PER_LINE;
use crate::console::sound::Mixer;
use crate::console::vdp::Picture;
use anyhow::Result;
use std::io::Write;

pub(super) const SAMPLE_RATE_HZ: u32 = Mixer::DEFAULT_SAMPLE_RATE_HZ;

pub(super) struct Film<'a> {
    clip: &'a Clip,
    pub shape: Shape,
    pub pictures: u64,
    pub ticks_per_picture: u64,
    pub ticks_per_second: u64,
}

impl<'a> Film<'a> {
    /// Replays the clip once. `sound` gets its samples, as pairs of 16 bits with the low byte first.
    pub fn measure(
        clip: &'a Clip,
        sound: Option<&mut dyn Write>,
        on_frame: OnFrame,
    ) -> Result<Self> {
        let region = clip.excerpt.model().region;
        let empty = Self {
            clip,
            shape: Shape::default(),
            pictures: 0,
            ticks_per_picture: u64::from(region.lines_per_frame()) * TICKS_PER_LINE,
            ticks_per_second: region.master_clock_hz().into(),
        };
        let mut shape = empty.shape;
        let pictures = empty.replay(sound, on_frame, |picture| {
            shape = shape.with_room_for(Shape::of(picture));
            Ok(())
        })?;
        Ok(Self { shape, pictures, ..empty })
    }

    /// How long so many pictures last, to the nearest unit.
    pub fn duration(&self, pictures: u64, units_per_second: u32) -> u64 {
        let scaled = pictures * self.ticks_per_picture * u64::from(units_per_second);
        (scaled + self.ticks_per_second / 2) / self.ticks_per_second
    }

    /// Replays the clip again, and shows each picture with the time for which it stays. The times are
    /// rounded so that their errors do not add up, and may be zero.
    pub fn show(
        &self,
        units_per_second: u32,
        on_frame: OnFrame,
        mut look: impl FnMut(&Canvas, u64) -> Result<()>,
    ) -> Result<()> {
        let mut canvas = Canvas::new(self.shape);
        let mut shown = 0;
        self.replay(None, on_frame, |picture| {
            canvas.draw(Shape::of(picture), |y| picture.row(y));
            let start = self.duration(shown, units_per_second);
            shown += 1;
            look(&canvas, self.duration(shown, units_per_second) - start)
        })?;
        Ok(())
    }

    /// Returns the number of pictures.
    fn replay(
        &self,
        mut sound: Option<&mut dyn Write>,
        on_frame: OnFrame,
        mut look: impl FnMut(Picture) -> Result<()>,
    ) -> Result<u64> {
        let mut replay = self.clip.replay(true, sound.is_some());
        let start = replay.player().console.now();
        let mut pictures = 0;
        let mut samples = Vec::new();
        for _ in self.clip.frames.clone() {
            replay.run_frame(None);
            let console = &replay.player().console;
            let due = pictures_due(pictures, console.now() - start, self.ticks_per_picture);
            (pictures..due).try_for_each(|_| look(console.picture()))?;
            pictures = due;
            if let Some(sound) = &mut sound {
                replay.outputs().mixer().take_samples(&mut samples);
                let bytes: Vec<_> =
                    samples.drain(..).flatten().flat_map(i16::to_le_bytes).collect();
                sound.write_all(&bytes)?;
            }
            on_frame()?;
        }
        Ok(pictures)
    }
}

/// One more than `shown`, unless that is over three quarters of a picture off the clock. Rounding to
/// the nearest would let a frame's jitter repeat and drop pictures by turns.
fn pictures_due(shown: u64, elapsed: u64, period: u64) -> u64 {
    let slack = period * 3 / 4;
    let fewest = elapsed.saturating_sub(slack).div_ceil(period);
    let most = (elapsed + slack) / period;
    (shown + 1).clamp(fewest, most).max(shown).max(1)
}

#[cfg(test)]
mod tests {
    use super::pictures_due;

    #[test]
    fn pictures_follow_the_clock_and_ignore_jitter() {
        let shown_after = |ends: &[u64]| {
            let step = |shown: &mut u64, &end| {
                *shown = pictures_due(*shown, end, 100);
                Some(*shown)
            };
            ends.iter().scan(0, step).collect::<Vec<_>>()
        };
        assert_eq!(shown_after(&[149, 251, 349, 451]), [1, 2, 3, 4]);
        assert_eq!(shown_after(&[100, 400, 410, 500]), [1, 4, 4, 5]);
        assert_eq!(shown_after(&[10]), [1]);
    }
}
