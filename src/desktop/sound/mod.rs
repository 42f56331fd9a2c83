//! Sound output. The game never waits for it: a device may be missing, go away or come back.

pub(super) mod device;
pub(super) mod queue;

use super::notices::Notices;
use crate::inspector::Inspector;
use device::Device;
use std::time::{Duration, Instant};

const RETRY_DELAY: Duration = Duration::from_secs(2);
/// A stream that plays silence keeps the processor awake, so it is closed after this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Speakers {
    device: Option<Device>,
    next_attempt: Option<Instant>,
    last_played: Option<Instant>,
    said_silent: bool,
    samples: Vec<[i16; 2]>,
}

impl Speakers {
    /// Call before running frames: finds a device if there is none, and sets the console's rate.
    pub fn prepare(&mut self, game: &mut Inspector, now: Instant, notices: &mut Notices) {
        if self.device.take_if(|device| device.shared.is_lost()).is_some() {
            self.next_attempt = Some(now + RETRY_DELAY / 4);
        }
        if self.device.is_none() && self.next_attempt.is_none_or(|then| now >= then) {
            self.open(now, notices);
        }
        if let Some(device) = &self.device
            && game.play.outputs().mixer().sample_rate_hz() != device.rate_hz
        {
            game.play.outputs().set_sample_rate(device.rate_hz);
        }
        // What stepping and seeking made is not for playing.
        game.play.outputs().mixer().take_samples(&mut self.samples);
        self.samples.clear();
    }

    fn open(&mut self, now: Instant, notices: &mut Notices) {
        self.next_attempt = Some(now + RETRY_DELAY);
        match Device::open() {
            Ok(device) => (self.device, self.said_silent) = (Some(device), false),
            Err(_) if self.said_silent => {}
            Err(error) => {
                self.said_silent = true;
                notices.warn(format!("no sound device, so the game plays silently ({error})"));
            }
        }
    }

    /// Plays the frames run since `prepare`. The volume is in percent.
    pub fn play(&mut self, game: &mut Inspector, volume: u8, next_frame: Instant) {
        game.play.outputs().mixer().take_samples(&mut self.samples);
        let Some(device) = &self.device else { return };
        // Loudness follows the square of the setting more evenly than the setting itself.
        let gain = i32::from(volume.min(100)).pow(2);
        for level in self.samples.as_flattened_mut() {
            *level = (i32::from(*level) * gain / 10_000) as i16;
        }
        let now = Instant::now();
        let adjustment = device.shared.queue().push(&self.samples, now, next_frame);
        game.play.outputs().mixer().set_rate_adjustment(adjustment);
        self.last_played = Some(now);
    }

    /// Call in place of `play` while the game makes no sound.
    pub fn rest(&mut self, now: Instant) {
        let Some(device) = &self.device else { return };
        device.shared.queue().interrupt();
        if self.last_played.is_none_or(|then| now > then + LONGEST_SILENCE) {
            self.device = None;
            self.next_attempt = None;
        }
    }
}
