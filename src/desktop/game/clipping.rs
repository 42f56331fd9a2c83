//! The clip that is being marked out, and those that other threads are writing.

use super::RunningGame;
use crate::clips::{Clip, ClipFormat};
use crate::desktop::notices::Notices;
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

#[derive(Default)]
pub(in crate::desktop) struct Clips {
    /// With its first frame.
    begun: Option<(u64, ClipOrder)>,
    writers: Vec<Writer>,
    failures: Vec<anyhow::Error>,
}

pub(in crate::desktop) struct ClipOrder {
    /// The path that the file is named after.
    pub beside: PathBuf,
    pub format: ClipFormat,
    pub shows_borders: bool,
}

struct Writer {
    path: PathBuf,
    work: u64,
    done: Arc<AtomicU64>,
    thread: JoinHandle<Result<()>>,
}

impl Writer {
    fn finish(self) -> Result<PathBuf> {
        let lost = || Err(anyhow!("{}: the clip could not be made", self.path.display()));
        self.thread.join().unwrap_or_else(|_| lost()).map(|()| self.path)
    }
}

impl Clips {
    /// `None` while nothing is being written.
    pub fn percent_written(&self) -> Option<u64> {
        let done: u64 = self.writers.iter().map(|it| it.done.load(Ordering::Relaxed)).sum();
        (100 * done).checked_div(self.writers.iter().map(|it| it.work).sum())
    }

    fn start_writing(&mut self, clip: Clip, order: ClipOrder) {
        let ending = order.format.extension();
        let mut names = (1..).map(|it| order.beside.with_extension(format!("{it:03}.{ending}")));
        let is_free = |path: &PathBuf| {
            path.symlink_metadata().is_err() && self.writers.iter().all(|it| it.path != *path)
        };
        let path = names.find(is_free).unwrap_or_default();
        let work = clip.work(order.format);
        let done = Arc::<AtomicU64>::default();
        let (target, counter) = (path.clone(), done.clone());
        let thread = std::thread::spawn(move || {
            clip.write(&target, order.format, &mut || {
                counter.fetch_add(1, Ordering::Relaxed);
                Ok(())
            })
        });
        self.writers.push(Writer { path, work, done, thread });
    }
}

impl RunningGame {
    /// How long the clip that has been begun is so far.
    pub fn clip_seconds(&self) -> Option<f64> {
        let frames = self.console().frame().saturating_sub(self.clips.begun.as_ref()?.0);
        Some(frames as f64 / self.console().frames_per_second())
    }

    pub fn begin_clip(&mut self, order: ClipOrder) {
        self.clips.begun = Some((self.console().frame(), order));
    }

    /// A clip is of one play, so this must also be called before another takes its place.
    pub fn end_clip(&mut self) {
        if let Some((first, order)) = self.clips.begun.take() {
            self.save_clip_from(first, order);
        }
    }

    pub fn save_last_seconds(&mut self, seconds: u32, order: ClipOrder) {
        let frames = (f64::from(seconds) * self.console().frames_per_second()).round() as u64;
        self.save_clip_from(self.console().frame().saturating_sub(frames), order);
    }

    fn save_clip_from(&mut self, first: u64, order: ClipOrder) {
        let frames = first..self.console().frame();
        match Clip::of(&mut self.inspector.play, frames, order.shows_borders) {
            Ok(clip) => self.clips.start_writing(clip, order),
            Err(error) => self.clips.failures.push(error),
        }
    }

    pub(super) fn tend_clips(&mut self, notices: &mut Notices) {
        // A player who has gone back beyond the clip's start, and plays on from there, takes it along.
        let live_end = self.inspector.play.frames().end;
        self.clips.begun.iter_mut().for_each(|(first, _)| *first = live_end.min(*first));
        self.clips.failures.drain(..).for_each(|error| notices.error(error));
        for writer in self.clips.writers.extract_if(.., |it| it.thread.is_finished()) {
            if let Some(path) = notices.report(writer.finish()) {
                notices.say(format_args!("Saved {}", path.display()));
            }
        }
    }

    /// Waits until every clip has been written.
    pub(super) fn finish_clips(&mut self) -> Result<()> {
        self.end_clip();
        let written = self.clips.writers.drain(..).map(|writer| writer.finish().map(drop));
        written.fold(Ok(()), Result::and)
    }
}
