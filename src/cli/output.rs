//! The files that commands write.

use crate::files::{
    FileKind, Replacement, check_replaceable, folder_of, is_same_place, is_stream, replace_file,
};
use crate::terminal::warn;
use anyhow::{Result, anyhow, ensure};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!(
        "{}: cannot write this file: {cause}; check the folder, its permissions and the free space",
        path.display()
    )
}

/// A command's inputs, and the outputs that it has been allowed so far.
pub(super) struct Destinations {
    /// Each with the kind of output that may carry on in it, if any.
    inputs: Vec<(PathBuf, Option<FileKind>)>,
    outputs: Vec<PathBuf>,
}

impl Destinations {
    pub fn sparing(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().map(|path| (path, None)).collect(), outputs: Vec::new() }
    }

    pub fn spare<'a>(&mut self, inputs: impl IntoIterator<Item = &'a PathBuf>, kind: FileKind) {
        self.inputs.extend(inputs.into_iter().map(|path| (path.clone(), Some(kind))));
    }

    /// Refuses an output that would destroy something of another kind.
    pub fn check_kind(&self, path: &Path, kind: FileKind) -> Result<()> {
        let is_hit = |(input, own): &(PathBuf, _)| *own != Some(kind) && is_same_place(input, path);
        // A profile or symbols that are only looked for are in nobody's way.
        let mut real = self.inputs.iter().filter(|(input, own)| own.is_some() || input.exists());
        ensure!(
            !real.any(is_hit),
            "{}: this is one of the game's own files, or another input; name another for the output",
            path.display()
        );
        kind.check_may_replace(path)
    }

    /// Refuses before a long run what would fail after it, or would destroy something.
    pub fn add(&mut self, path: &Path, kind: FileKind) -> Result<()> {
        let name = path.display();
        ensure!(!path.is_dir(), "{name}: this is a folder; name a file in it");
        ensure!(
            folder_of(path).is_dir(),
            "{name}: there is no folder {}; create it first",
            folder_of(path).display()
        );
        self.check_kind(path, kind)?;
        ensure!(
            !self.outputs.iter().any(|other| is_same_place(other, path)),
            "{name}: two outputs would go to this file; give each its own"
        );
        check_replaceable(path).map_err(|cause| cannot_write(path, cause))?;
        if let (Some(real), Some(given)) = (kind.fixed_extension(), path.extension())
            && !given.eq_ignore_ascii_case(real)
        {
            let format = real.to_uppercase();
            warn(format_args!("{name}: this file will hold {format}; end its name with .{real}"));
        }
        self.outputs.push(path.into());
        Ok(())
    }
}

pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, bytes).map_err(|cause| cannot_write(path, cause))
}

/// Syncing thousands of pictures to the disk would take longer than making them.
pub(super) fn write_captured_frame(path: &Path, png: &[u8]) -> Result<()> {
    FileKind::Picture.check_may_replace(path)?;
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
    /// The header is written last, and a stream cannot go back to it. So the sound waits in a
    /// nameless file, which comes here with the stream.
    spool: Option<(File, BufWriter<File>)>,
}

impl WavFile {
    /// A WAV file's length is a 32-bit count of bytes.
    pub const MOST_SAMPLES: u64 = (u32::MAX as u64 - 0x1_0000) / 4;

    pub fn create(path: &Path, sample_rate: u32) -> Result<Self> {
        let (file, mut out) = Streamed::create(path)?;
        let mut spool = || {
            let spool = tempfile::tempfile()?;
            let stream = std::mem::replace(&mut out, BufWriter::new(spool.try_clone()?));
            io::Result::Ok((spool, stream))
        };
        let spool = is_stream(path).then(&mut spool).transpose();
        let spool = spool.map_err(|cause| cannot_write(path, cause))?;
        let format = hound::WavSpec {
            channels: 2,
            sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        Ok(Self {
            file,
            spool,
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
        if let Some((mut spool, mut stream)) = self.spool {
            let copied = spool.rewind().and_then(|()| io::copy(&mut spool, &mut stream));
            let flushed = copied.and_then(|_| stream.flush());
            flushed.map_err(|cause| cannot_write(&self.file.path, cause))?;
        }
        self.file.finish()
    }
}
