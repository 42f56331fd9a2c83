//! The threads of a search, each with consoles of its own.

use super::outing::RamWatch;
use super::subject::{GameTrial, Subject};
use crate::inspector::liveness::Liveness;
use std::sync::{Mutex, PoisonError};

/// Nothing that it keeps from one task changes what another gives.
pub(super) struct Worker {
    pub trial: GameTrial,
    pub liveness: Liveness,
    pub ram: RamWatch,
    /// Emulated on other consoles than its own.
    pub other_frames: u64,
}

impl Worker {
    pub fn frames_run(&self) -> u64 {
        self.trial.frames_run + self.liveness.frames_run + self.other_frames
    }
}

pub(super) struct Crew {
    pub workers: Vec<Worker>,
}

impl Crew {
    pub fn new(subject: &Subject, size: usize) -> Self {
        let worker = |_| {
            let trial = subject.new_trial();
            let liveness = Liveness::new(trial.console());
            Worker { trial, liveness, ram: RamWatch::default(), other_frames: 0 }
        };
        Self { workers: (0..size).map(worker).collect() }
    }

    pub fn frames_run(&self) -> u64 {
        self.workers.iter().map(Worker::frames_run).sum()
    }

    /// The tasks are begun in order, so the longest should come first. The results are in order too.
    pub fn run<T: Send, R: Send>(
        &mut self,
        tasks: Vec<T>,
        work: impl Fn(&mut Worker, T) -> R + Sync,
    ) -> Vec<R> {
        let count = tasks.len();
        let waiting = Mutex::new(tasks.into_iter().enumerate());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work_on = |worker: &mut Worker| -> Vec<(usize, R)> {
            std::iter::from_fn(next).map(|(number, task)| (number, work(worker, task))).collect()
        };
        let (own, others) = self.workers.split_first_mut().expect("a crew has a worker");
        let mut done = std::thread::scope(|scope| {
            let needed = others.iter_mut().take(count.saturating_sub(1));
            let threads: Vec<_> = needed.map(|worker| scope.spawn(|| work_on(worker))).collect();
            let mut done = work_on(own);
            for thread in threads {
                done.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            done
        });
        done.sort_by_key(|&(number, _)| number);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
