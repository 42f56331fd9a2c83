//! The files that commands write.

use crate::files::replace_file;
use anyhow::{Result, anyhow, bail, ensure};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!(
        "{}: cannot write this file: {cause}; check the folder, its permissions and the free space",
        path.display()
    )
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// Refuses before a long run what would fail after it, or would destroy one of its inputs.
pub(super) fn check_destination(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let name = path.display();
    ensure!(!path.is_dir(), "{name}: this is a folder; name a file in it");
    ensure!(
        folder_of(path).is_dir(),
        "{name}: there is no folder {}; create it first",
        folder_of(path).display()
    );

    if let Ok(real) = fs::canonicalize(path)
        && inputs.iter().filter_map(|input| fs::canonicalize(input).ok()).any(|input| input == real)
    {
        bail!(
            "{name}: this is one of the game's own files, or another input; name another for the output"
        );
    }
    Ok(())
}

pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, bytes).map_err(|cause| cannot_write(path, cause))
}

/// A file that is written bit by bit, and replaces an old one only once it is whole.
pub(super) struct Streamed {
    pub path: PathBuf,
    /// `None` for a device or a pipe, which is written in place.
    temporary: Option<NamedTempFile>,
}

impl Streamed {
    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>)> {
        let open = || -> std::io::Result<_> {
            if path.exists() && !path.is_file() {
                return Ok((None, File::create(path)?));
            }
            let new = tempfile::Builder::new()
                .prefix(".megascope-")
                .make_in(folder_of(path), |at| File::create_new(at))?;
            let file = new.as_file().try_clone()?;
            Ok((Some(new), file))
        };
        let (temporary, file) = open().map_err(|cause| cannot_write(path, cause))?;
        Ok((Self { path: path.into(), temporary }, BufWriter::new(file)))
    }

    /// The writer must have been flushed.
    pub fn finish(self) -> Result<()> {
        let persisted = self.temporary.map(|new| new.persist(&self.path)).transpose();
        persisted.map(drop).map_err(|cause| cannot_write(&self.path, cause))
    }
}

pub(super) struct WavFile {
    file: Streamed,
    writer: hound::WavWriter<BufWriter<File>>,
}

impl WavFile {
    /// A WAV file's length is a 32-bit count of bytes.
    pub const MOST_SAMPLES: u64 = (u32::MAX as u64 - 0x1_0000) / 4;

    pub fn create(path: &Path, sample_rate: u32) -> Result<Self> {
        let (file, out) = Streamed::create(path)?;
        let format = hound::WavSpec {
            channels: 2,
            sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        Ok(Self {
            file,
            writer: hound::WavWriter::new(out, format)
                .map_err(|cause| cannot_write(path, cause))?,
        })
    }

    pub fn append(&mut self, samples: &[[i16; 2]]) -> Result<()> {
        let mut block = self.writer.get_i16_writer(2 * samples.len() as u32);
        samples.as_flattened().iter().for_each(|&sample| block.write_sample(sample));
        block.flush().map_err(|cause| cannot_write(&self.file.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finalize().map_err(|cause| cannot_write(&self.file.path, cause))?;
        self.file.finish()
    }
}
