//! Builds a project again whenever one of its files has changed.

use crate::source::EXTENSION;
use crate::{Error, Options, Report, build_noting_inputs};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// When each file was last changed, and its length. One that is not there has neither.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

/// A project, with the state that its files were in at its last build.
#[derive(Debug)]
pub struct Watch {
    project: PathBuf,
    out: PathBuf,
    options: Options,
    inputs: Vec<PathBuf>,
    built: Stamps,
    seen: Stamps,
}

impl Watch {
    /// The arguments are those of [`build`](crate::build).
    pub fn new(project: &Path, out: &Path, options: Options) -> Self {
        let (project, out) = (project.to_owned(), out.to_owned());
        Self {
            project,
            out,
            options,
            inputs: Vec::new(),
            built: Stamps::new(),
            seen: Stamps::new(),
        }
    }

    pub fn build(&mut self) -> Result<Report, Error> {
        // A file that is saved during the build must bring about another.
        let before = self.stamps();
        let (result, inputs) = build_noting_inputs(&self.project, &self.out, self.options);
        // A failed build may not have come to all of them.
        self.inputs = if result.is_ok() {
            inputs
        } else {
            [inputs, std::mem::take(&mut self.inputs)].concat()
        };
        self.inputs.sort();
        self.inputs.dedup();
        self.built = self.stamps();
        self.built
            .iter_mut()
            .for_each(|(path, stamp)| *stamp = before.get(path).copied().unwrap_or(*stamp));
        result
    }

    /// Whether a file has changed since the build, and none since this was last asked. So a picture
    /// that is half saved is not read.
    pub fn poll(&mut self) -> bool {
        let now = self.stamps();
        let has_settled = now == self.seen;
        self.seen = now;
        has_settled && self.seen != self.built
    }

    fn stamps(&self) -> Stamps {
        let folder = if self.project.is_file() {
            self.project.with_file_name(".")
        } else {
            self.project.clone()
        };
        let mut paths = self.inputs.clone();
        let mut open = vec![folder];
        while let Some(folder) = open.pop() {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            for entry in
                entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~']))
            {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    open.push(entry.path());
                } else if entry
                    .path()
                    .extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION))
                {
                    paths.push(entry.path());
                }
            }
        }
        let stamp = |path: &Path| {
            fs::metadata(path).ok().and_then(|it| Some((it.modified().ok()?, it.len())))
        };
        paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
    }
}
