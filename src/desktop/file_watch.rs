//! Tells when some files have changed and then come to rest, so that a build is waited for.
//!
//! It compares sizes and times a few times a second. Unlike the system's notifications, that also
//! works on shared folders, under WSL and Docker, and when a build deletes the whole folder.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

/// How long the files must stay as they are.
const REST: Duration = Duration::from_millis(500);

type Stamps = Vec<Option<(u64, SystemTime)>>;

#[derive(Debug, Default)]
pub(super) struct FileWatch {
    paths: Vec<PathBuf>,
    seen: Stamps,
    changed_at: Option<Instant>,
}

impl FileWatch {
    /// The first file is the one that must exist.
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut watch = Self { paths: paths.into_iter().collect(), ..Self::default() };
        watch.seen = watch.stamps();
        watch
    }

    fn stamps(&self) -> Stamps {
        let stamp = |path: &PathBuf| {
            let metadata = path.metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        self.paths.iter().map(stamp).collect()
    }

    /// True once for each change.
    pub fn has_changed(&mut self, now: Instant) -> bool {
        let stamps = self.stamps();
        if stamps != self.seen {
            self.seen = stamps;
            self.changed_at = Some(now);
        }
        let exists = matches!(self.seen.first(), Some(Some((1.., _))));
        exists && self.changed_at.take_if(|then| now >= *then + REST).is_some()
    }
}
