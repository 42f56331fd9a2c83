//! Reference pictures and sounds: comparing with them, and blessing new ones.

use super::claims::{Area, Claim, Claims};
use super::plan::Plan;
use crate::console::Model;
use crate::console::sound::Mixer;
use crate::console::vdp::Picture;
use crate::files::{Image, replace_file};
use anyhow::{Context, Result, ensure};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const LARGEST_REFERENCE: u64 = 256 << 20;

fn encode_sound(samples: &[[i16; 2]]) -> Result<Vec<u8>> {
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: Mixer::DEFAULT_SAMPLE_RATE_HZ,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, format)?;
    samples.as_flattened().iter().try_for_each(|&sample| writer.write_sample(sample))?;
    writer.finalize()?;
    Ok(bytes.into_inner())
}

fn sound_difference(reference: &[u8], actual: &[i16], tolerance: u16) -> Result<Option<String>> {
    let expected: Vec<i16> =
        hound::WavReader::new(reference)?.into_samples().collect::<Result<_, _>>()?;
    let seconds = |samples: usize| samples as f64 / f64::from(2 * Mixer::DEFAULT_SAMPLE_RATE_HZ);
    // A span may begin or end a sample to either side.
    if expected.len().abs_diff(actual.len()) > 4 {
        return Ok(Some(format!(
            "it lasts {:.3} s instead of {:.3} s",
            seconds(actual.len()),
            seconds(expected.len())
        )));
    }
    let errors = expected.iter().zip(actual).map(|(expected, actual)| expected.abs_diff(*actual));
    let first = errors.clone().position(|error| error > tolerance);
    Ok(first.map(|first| {
        format!(
            "it differs from {:.3} s on, by up to {}",
            seconds(first),
            errors.max().unwrap_or(0)
        )
    }))
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    std::fs::create_dir_all(folder)
        .and_then(|()| replace_file(path, bytes))
        .with_context(|| format!("{}: cannot write this file", path.display()))
}

/// The references of one test on one console.
pub(super) struct References<'a> {
    pub test: &'a Path,
    pub model: Model,
    /// Tells this console's files of a failure from the others'.
    pub label: &'a str,
    pub bless: bool,
    pub claims: &'a Mutex<Claims>,
    /// Those whose files from an earlier failure have been removed.
    pub tidied: Vec<PathBuf>,
    pub blessed: Vec<(&'static str, PathBuf)>,
    pub pictures: Vec<(&'static str, PathBuf)>,
}

impl References<'_> {
    fn path_of(&self, file: &str) -> PathBuf {
        let Model { region, pad, ram_seed, .. } = self.model;
        let name = file
            .replace("{region}", region.name())
            .replace("{pad}", &pad.button_count().to_string());
        Plan::beside(
            self.test,
            &name.replace("{seed}", &ram_seed.map_or("none".into(), |seed| seed.to_string())),
        )
    }

    fn beside(&self, reference: &Path, role: &str) -> PathBuf {
        let extension = reference.extension().unwrap_or_default().to_string_lossy();
        let parts = [self.label, role, &extension].into_iter().filter(|part| !part.is_empty());
        reference.with_extension(parts.collect::<Vec<_>>().join("."))
    }

    /// `differs` compares with a reference's bytes. A picture comes whole, and with the part that
    /// counts, if one does. Returns the failure, if it is one.
    fn compare(
        &mut self,
        path: &Path,
        (whole, part): (Option<&Image>, Option<(Area, Image)>),
        actual: impl Fn() -> Result<Vec<u8>>,
        differs: impl FnOnce(&[u8]) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        // No other test may bless this file between our reading it and our claim.
        let mut claims =
            self.bless.then(|| self.claims.lock().unwrap_or_else(PoisonError::into_inner));
        let difference = match path.exists() {
            false => Some("it is missing; `--bless` writes it".into()),
            true => {
                let compared = crate::text_file::read_bytes(path, LARGEST_REFERENCE)
                    .map_err(Into::into)
                    .and_then(|bytes| differs(&bytes));
                compared.with_context(|| {
                    format!(
                        "{}: cannot use this reference; delete it and bless again",
                        path.display()
                    )
                })?
            }
        };
        let copy = self.beside(path, "actual");
        if !self.tidied.iter().any(|tidied| tidied == path) {
            self.tidied.push(path.into());
            for stale in [&copy, &self.beside(path, "difference")] {
                let _ = std::fs::remove_file(stale);
            }
        }
        if let Some(mut difference) = difference {
            let objector = claims.as_ref().and_then(|claims| claims.objector(path, whole));
            if let Some(test) = objector {
                difference += &format!(
                    "; it cannot be blessed, as {} expects it as it is, so give each its own file",
                    test.display()
                );
            }
            if !self.bless || objector.is_some() {
                write(&copy, &actual()?)?;
                let path = path.display();
                let copy = copy.display();
                return Ok(Some(format!("{path}: {difference}\n  actual: {copy}")));
            }
            self.blessed.push((if path.exists() { "changed" } else { "new" }, path.into()));
            write(path, &actual()?)?;
        }
        if let Some(claims) = &mut claims {
            claims.add(path, Claim { test: self.test.into(), part });
        }
        Ok(None)
    }

    pub fn compare_picture(
        &mut self,
        file: &str,
        area: Option<Area>,
        picture: Picture,
    ) -> Result<Option<String>> {
        let path = self.path_of(file);
        let whole = Image::of(picture);
        let (width, height) = whole.size();
        let actual = whole.cropped(area.unwrap_or([0, 0, width, height]));
        let actual = actual.with_context(|| {
            format!("`area` reaches past the picture, which is {width}x{height}")
        })?;
        let mut marked = None;
        let mut failure = self.compare(
            &path,
            (Some(&whole), area.and_then(|area| Some((area, whole.cropped(area)?)))),
            // A whole picture serves any area, and other expectations may share it.
            || whole.encode(),
            |bytes| {
                // The reference for a part may be the part, or a whole picture.
                let expected = Image::decode(bytes)?;
                let part = area
                    .filter(|_| expected.size() == whole.size())
                    .and_then(|area| expected.cropped(area));
                let (words, image) = part.unwrap_or(expected).difference(&actual).unzip();
                marked = image;
                Ok(words)
            },
        )?;
        let difference = self.beside(&path, "difference");
        if let (Some(failure), Some(marked)) = (&mut failure, marked) {
            write(&difference, &marked.encode()?)?;
            *failure += &format!(
                "\n  expected: {}\n  difference: {}",
                path.display(),
                difference.display()
            );
        }
        let shown = [("actual", self.beside(&path, "actual")), ("difference", difference)];
        self.pictures.extend(
            [("expected", path)].into_iter().chain(shown).filter(|(_, path)| path.exists()),
        );
        Ok(failure)
    }

    pub fn compare_sound(
        &mut self,
        file: &str,
        tolerance: u16,
        samples: &[[i16; 2]],
    ) -> Result<Option<String>> {
        ensure!(
            samples.len() as u64 * 4 < LARGEST_REFERENCE,
            "this span of sound is too long; compare less than 20 minutes"
        );
        let differs = |bytes: &[u8]| sound_difference(bytes, samples.as_flattened(), tolerance);
        self.compare(&self.path_of(file), (None, None), || encode_sound(samples), differs)
    }
}
