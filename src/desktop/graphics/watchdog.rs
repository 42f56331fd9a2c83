//! Ends a wait for a frame that would go on for ever. The one way to do so from outside is to
//! destroy the device, which the waiter then sees as an error.

use pixels::wgpu::Device;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// Longer than the second for which wgpu itself waits for a frame.
const LONGEST_WAIT: Duration = Duration::from_millis(1500);

pub(super) struct Watchdog {
    is_armed: Sender<bool>,
    /// The thread's hold on it is weak, so that the device goes before the display does.
    _device: Arc<Device>,
}

impl Watchdog {
    pub fn start(device: Device) -> Option<Self> {
        let device = Arc::new(device);
        let (is_armed, news) = mpsc::channel();
        let watched = Arc::downgrade(&device);
        let watch = move || {
            for is_armed in &news {
                if is_armed && news.recv_timeout(LONGEST_WAIT) == Err(RecvTimeoutError::Timeout) {
                    watched.upgrade().inspect(|device| device.destroy());
                }
            }
        };
        std::thread::Builder::new().name("GPU watchdog".into()).spawn(watch).ok()?;
        Some(Self { is_armed, _device: device })
    }

    pub fn arm(&self) {
        let _ = self.is_armed.send(true);
    }

    pub fn disarm(&self) {
        let _ = self.is_armed.send(false);
    }
}
