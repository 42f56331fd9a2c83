//! Threads that share out a batch's episodes.
//!
//! Waking a thread takes a good part of a step's time. So the caller works too and then waits awake, and
//! the others stay awake for a moment after each batch, in which the next often comes.

use rayon_core::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const LONGEST_WAIT_AWAKE: Duration = Duration::from_micros(200);

pub struct Crew {
    helpers: Option<ThreadPool>,
    /// A child that was forked from it has none of its threads.
    process: u32,
    batches: Arc<AtomicUsize>,
}

fn wait_awake_for(is_ready: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_ready() && began.elapsed() < LONGEST_WAIT_AWAKE {
        std::thread::yield_now();
    }
}

impl Crew {
    /// The caller's thread is one of them.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let helpers =
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads - 1).build());
        Ok(Self {
            helpers: helpers.transpose()?,
            process: std::process::id(),
            batches: Arc::default(),
        })
    }

    /// The helpers take their jobs from the far end, so that each job tends to stay in one core's cache.
    pub fn share_out<J>(
        &self,
        jobs: impl DoubleEndedIterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        let Some(pool) = self.helpers.as_ref().filter(|_| self.process == std::process::id())
        else {
            return jobs.for_each(work);
        };
        let jobs = Mutex::new(jobs);
        let first = || jobs.lock().ok()?.next();
        let last = || jobs.lock().ok()?.next_back();
        let busy = AtomicUsize::new(pool.current_num_threads());
        let batch = self.batches.load(Ordering::Relaxed).wrapping_add(1);
        pool.in_place_scope(|scope| {
            for _ in 0..pool.current_num_threads() {
                scope.spawn(|_| {
                    std::iter::from_fn(last).for_each(&work);
                    let batches = self.batches.clone();
                    pool.spawn(move || wait_awake_for(|| batches.load(Ordering::Relaxed) > batch));
                    busy.fetch_sub(1, Ordering::Relaxed);
                });
            }
            self.batches.store(batch, Ordering::Relaxed);
            std::iter::from_fn(first).for_each(&work);
            wait_awake_for(|| busy.load(Ordering::Relaxed) == 0);
        });
    }
}
