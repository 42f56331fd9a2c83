//! A stream to the system's default sound device, through cpal.

use super::queue::SoundQueue;
use anyhow::{Context, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// The device is asked to take samples this often.
pub(in crate::desktop) const PERIODS_PER_SECOND: u32 = 150;

pub(super) struct Device {
    _stream: cpal::Stream,
    pub shared: Arc<Shared>,
    pub rate_hz: u32,
}

/// What the stream's thread also uses.
pub(super) struct Shared {
    queue: Mutex<SoundQueue>,
    is_lost: AtomicBool,
}

impl Shared {
    pub fn queue(&self) -> MutexGuard<'_, SoundQueue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }
}

impl Device {
    pub fn open() -> anyhow::Result<Self> {
        // Without this, ALSA's library prints a dozen lines at each attempt that fails.
        #[cfg(target_os = "linux")]
        let _captured_errors = alsa::Output::local_error_handler();

        let device = cpal::default_host().default_output_device().context("there is none")?;
        let supported = device.default_output_config()?;
        let build = match supported.sample_format() {
            SampleFormat::F32 => build_stream::<f32>,
            SampleFormat::F64 => build_stream::<f64>,
            SampleFormat::I16 => build_stream::<i16>,
            SampleFormat::I24 => build_stream::<cpal::I24>,
            SampleFormat::I32 => build_stream::<i32>,
            SampleFormat::U8 => build_stream::<u8>,
            SampleFormat::U16 => build_stream::<u16>,
            other => bail!("it wants samples as {other}"),
        };
        let config: StreamConfig = supported.into();
        let rate_hz = config.sample_rate;
        let queue = Mutex::new(SoundQueue::new(rate_hz));
        let shared = Arc::new(Shared { queue, is_lost: AtomicBool::new(false) });
        let buffer_size = BufferSize::Fixed(rate_hz / PERIODS_PER_SECOND);
        let stream = build(&device, StreamConfig { buffer_size, ..config }, &shared)
            .or_else(|_| build(&device, config, &shared))?;
        stream.play()?;
        Ok(Self { _stream: stream, shared, rate_hz })
    }
}

fn build_stream<T: SizedSample + FromSample<i16>>(
    device: &cpal::Device,
    config: StreamConfig,
    shared: &Arc<Shared>,
) -> Result<cpal::Stream, cpal::Error> {
    let channels = usize::from(config.channels).max(1);
    let for_samples = shared.clone();
    let for_errors = shared.clone();
    let mut samples = Vec::new();
    let fill = move |output: &mut [T], _: &cpal::OutputCallbackInfo| {
        for_samples.queue().take(output.len() / channels, Instant::now(), &mut samples);
        for (speakers, &[left, right]) in output.chunks_mut(channels).zip(&samples) {
            speakers.fill(T::EQUILIBRIUM);
            match speakers {
                [only] => *only = T::from_sample(left.midpoint(right)),
                [first, second, ..] => [*first, *second] = [left, right].map(T::from_sample),
                [] => {}
            }
        }
    };
    let on_error = move |error: cpal::Error| {
        let passes = [ErrorKind::Xrun, ErrorKind::DeviceChanged, ErrorKind::RealtimeDenied];
        for_errors.is_lost.fetch_or(!passes.contains(&error.kind()), Ordering::Relaxed);
    };
    device.build_output_stream(config, fill, on_error, None)
}
