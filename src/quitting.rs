//! Ctrl-C, and the other signals that ask a program to end.
//!
//! The program ends at once, unless something holds a [`Delay`]: a file that is half written, or a
//! run that watches [`is_asked`] and has outputs to finish. It then ends by the same signal, so
//! that a shell's loop stops too.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use signal_hook::low_level::emulate_default_handler;
use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const LOOK_PERIOD: Duration = Duration::from_millis(50);
/// A later signal ends the program whatever it is doing. An earlier one is an echo: `timeout`
/// signals the process and then its group.
const LONGEST_ECHO: Duration = Duration::from_secs(1);

/// Zero until one comes.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static DELAYS: Mutex<usize> = Mutex::new(0);

fn delays() -> MutexGuard<'static, usize> {
    DELAYS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Delay(());

impl Delay {
    pub fn new() -> Self {
        *delays() += 1;
        Self(())
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        *delays() -= 1;
    }
}

pub(crate) fn is_asked() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

pub(crate) fn end_if_asked() {
    if is_asked() {
        let _ = emulate_default_handler(SIGNAL.load(Ordering::Relaxed) as c_int);
    }
}

/// Only the command line calls this, so the library leaves its host's signals alone.
pub(crate) fn listen() -> io::Result<()> {
    let has_come = Arc::new(AtomicBool::new(false));
    let watched = has_come.clone();
    thread::Builder::new().spawn(move || end_when_due(&watched))?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
        flag::register(signal, has_come.clone())?;
    }
    Ok(())
}

fn end_when_due(has_come: &AtomicBool) {
    while !has_come.swap(false, Ordering::Relaxed) {
        thread::sleep(LOOK_PERIOD);
    }
    let asked_at = Instant::now();
    loop {
        let is_insistent =
            has_come.swap(false, Ordering::Relaxed) && asked_at.elapsed() > LONGEST_ECHO;
        // While this is locked, no file can be begun.
        let delays = delays();
        if *delays == 0 || is_insistent {
            end_if_asked();
        }
        drop(delays);
        thread::sleep(LOOK_PERIOD);
    }
}

/// The signal of a terminal that closes, unless `nohup` has asked us to outlive it.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no crate can read how a signal is handled")]
fn hang_up() -> Option<c_int> {
    // SAFETY: zeros are a valid `sigaction`, and given no new action, the call only fills in the old.
    let handler = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut old);
        old.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
