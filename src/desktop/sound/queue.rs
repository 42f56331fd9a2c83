//! The samples between the console and the sound device, and the control that keeps their number
//! steady.
//!
//! The two clocks never quite agree. So the console is asked for slightly more or fewer samples,
//! by how much sound will be left when its next frame is due.

use std::time::{Duration, Instant};

/// In seconds. It covers one refresh of a 60 Hz monitor, for which drawing may block, and one
/// period of the device.
const SHORTEST_LEAD: f64 = 0.029;
/// A host that still runs dry gets more, up to this, and gives it back over minutes.
const LONGEST_LEAD: f64 = 0.150;
const LEAD_ADDED_BY_A_GAP: f64 = 0.015;
const LEAD_GIVEN_BACK_EACH_FRAME: f64 = 0.000_005;
/// Sound this far beyond the lead is dropped, as in fast forward.
const MOST_EXCESS: f64 = 0.060;
/// A pitch change of 1% is a sixth of a semitone.
const MOST_ADJUSTMENT: f64 = 0.01;
/// Per second of error, and per second of error and frame. Together they are critically damped.
const PROPORTIONAL_GAIN: f64 = 1.0;
const INTEGRAL_GAIN: f64 = 0.004;

#[derive(Debug)]
pub(in crate::desktop) struct SoundQueue {
    samples: Vec<[i16; 2]>,
    rate_hz: f64,
    /// When what the device last took will have been used up.
    taken_lasts_until: Option<Instant>,
    last_sample: [i16; 2],
    is_flowing: bool,
    ran_dry: bool,
    lead: f64,
    smoothed_error: f64,
    drift: f64,
}

impl SoundQueue {
    pub fn new(rate_hz: u32) -> Self {
        Self {
            samples: Vec::new(),
            rate_hz: rate_hz.into(),
            taken_lasts_until: None,
            last_sample: [0; 2],
            is_flowing: false,
            ran_dry: false,
            lead: SHORTEST_LEAD,
            smoothed_error: 0.0,
            drift: 0.0,
        }
    }

    /// Adds the sound of the frames just run, and returns the mixer's new rate adjustment.
    pub fn push(&mut self, samples: &[[i16; 2]], now: Instant, next_frame: Instant) -> f64 {
        let seconds_until = |then: Instant| then.saturating_duration_since(now).as_secs_f64();
        let in_device = self.taken_lasts_until.map_or(0.0, seconds_until);
        let queued = (self.samples.len() + samples.len()) as f64 / self.rate_hz;
        let ran_dry = std::mem::take(&mut self.ran_dry);
        if ran_dry && self.is_flowing {
            self.lead = (self.lead + LEAD_ADDED_BY_A_GAP).min(LONGEST_LEAD);
        }
        self.lead = (self.lead - LEAD_GIVEN_BACK_EACH_FRAME).max(SHORTEST_LEAD);
        let shortfall = self.lead - (queued + in_device - seconds_until(next_frame));

        if !std::mem::replace(&mut self.is_flowing, true) || ran_dry {
            let padding = (shortfall.max(0.0) * self.rate_hz) as usize;
            self.samples.extend(std::iter::repeat_n(self.last_sample, padding));
            self.samples.extend_from_slice(samples);
            self.smoothed_error = 0.0;
        } else if shortfall < -MOST_EXCESS {
            let excess = (-shortfall * self.rate_hz) as usize;
            self.samples.extend(&samples[..samples.len().saturating_sub(excess)]);
        } else {
            self.samples.extend_from_slice(samples);
            self.smoothed_error += (shortfall - self.smoothed_error) * 0.1;
            self.drift = limited(self.drift + INTEGRAL_GAIN * self.smoothed_error);
        }
        1.0 + limited(self.drift + PROPORTIONAL_GAIN * self.smoothed_error)
    }

    /// The game has stopped making sound, so running dry is no fault of the host's.
    pub fn interrupt(&mut self) {
        self.is_flowing = false;
    }

    /// The device's side: always leaves `count` samples in `into`.
    pub fn take(&mut self, count: usize, now: Instant, into: &mut Vec<[i16; 2]>) {
        let available = count.min(self.samples.len());
        self.ran_dry |= available < count;
        self.taken_lasts_until = Some(now + Duration::from_secs_f64(count as f64 / self.rate_hz));
        into.clear();
        into.extend_from_slice(&self.samples[..available]);
        self.samples.drain(..available);
        self.last_sample = into.last().copied().unwrap_or(self.last_sample);
        // Fading from the last level avoids a click.
        into.resize_with(count, || {
            self.last_sample = self.last_sample.map(|level| (i32::from(level) * 127 / 128) as i16);
            self.last_sample
        });
    }
}

fn limited(adjustment: f64) -> f64 {
    adjustment.clamp(-MOST_ADJUSTMENT, MOST_ADJUSTMENT)
}
