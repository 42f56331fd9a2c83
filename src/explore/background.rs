//! A search on threads of its own, so that a window goes on meanwhile.

use super::{Exploration, Folder, Origin, Progress, Settings, Summary};
use anyhow::{Result, anyhow};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    is_stopped: AtomicBool,
}

pub(crate) struct BackgroundSearch {
    pub budget: u64,
    shared: StopsWhenDropped,
    thread: JoinHandle<Result<Summary>>,
}

struct StopsWhenDropped(Arc<Shared>);

impl Drop for StopsWhenDropped {
    fn drop(&mut self) {
        self.0.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl BackgroundSearch {
    /// A mistake in the settings shows as its result, since checking them plays the start.
    pub fn start(origin: Origin, settings: Settings, folder: PathBuf) -> Result<Self> {
        let (budget, shared) = (settings.frames, Arc::<Shared>::default());
        let own = shared.clone();
        let onlooker = move |progress: &Progress| {
            own.progress.lock().unwrap_or_else(PoisonError::into_inner).clone_from(progress);
            match own.is_stopped.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let search =
            move || Exploration::new(origin, settings)?.run(&Folder::prepare(&folder)?, &onlooker);
        let thread = std::thread::Builder::new().name("search".into()).spawn(search)?;
        Ok(Self { budget, shared: StopsWhenDropped(shared), thread })
    }

    pub fn progress(&self) -> Progress {
        self.shared.0.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// It still writes what it has found.
    pub fn stop(&self) {
        self.shared.0.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for it.
    pub fn finish(self) -> Result<Summary> {
        self.thread
            .join()
            .map_err(|_| anyhow!("the search failed; please report this, with the ROM"))?
    }
}
