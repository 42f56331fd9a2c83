//! The files that commands write.

use crate::files::{Replacement, check_replaceable, folder_of, replace_file};
use anyhow::{Result, anyhow, bail, ensure};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!(
        "{}: cannot write this file: {cause}; check the folder, its permissions and the free space",
        path.display()
    )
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
    check_replaceable(path).map(drop).map_err(|cause| cannot_write(path, cause))
}

pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, bytes).map_err(|cause| cannot_write(path, cause))
}

/// Syncing thousands of pictures to the disk would take longer than making them.
pub(super) fn write_captured_frame(path: &Path, png: &[u8]) -> Result<()> {
    let written = Replacement::begin(path).and_then(|(replacement, mut file)| {
        file.write_all(png)?;
        replacement.finish_unsynced()
    });
    written.map_err(|cause| cannot_write(path, cause))
}

/// A file that is written bit by bit, and replaces an old one only once it is whole.
pub(super) struct Streamed {
    pub path: PathBuf,
    replacement: Replacement,
}

impl Streamed {
    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>)> {
        let (replacement, file) =
            Replacement::begin(path).map_err(|cause| cannot_write(path, cause))?;
        Ok((Self { path: path.into(), replacement }, BufWriter::new(file)))
    }

    /// The writer must have been flushed.
    pub fn finish(self) -> Result<()> {
        self.replacement.finish().map_err(|cause| cannot_write(&self.path, cause))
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
