//! A project's text files, the places in them, and the other files that it reads.

use crate::mistakes::{Mistake, Mistakes, Result};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};
use unicode_normalization::UnicodeNormalization;

pub(crate) const EXTENSION: &str = "game";
const LARGEST_INPUT: u64 = 128 << 20;
/// The hint that makes `chardetng` favour Windows-1252 in a short file.
const WESTERN_EUROPE: &[u8] = b"fr";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) file: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub(crate) fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { span: Some(self), ..Mistake::general(message) }
    }

    pub(crate) fn unknown_name(self, message: impl Into<String>) -> Mistake {
        Mistake { is_unknown_name: true, ..self.mistake(message) }
    }

    pub(crate) fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.mistake(message))
    }
}

pub(crate) struct File {
    /// From the project's folder, with forward slashes.
    pub(crate) name: String,
    pub(crate) text: String,
    line_starts: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) folder: PathBuf,
    pub(crate) files: Vec<File>,
    pub(crate) mistakes: Mistakes,
    /// The pictures, maps and sounds that the build has asked for, whether they are there or not.
    pub(crate) inputs: RefCell<BTreeSet<PathBuf>>,
}

impl Sources {
    /// Every `.game` file in a folder and below it, in order of name. A file stands for its folder.
    pub(crate) fn read(project: &Path) -> Result<Self> {
        let folder = match project.parent() {
            Some(parent) if project.is_file() && parent.as_os_str().is_empty() => Path::new("."),
            Some(parent) if project.is_file() => parent,
            _ => project,
        };
        let mut sources = Self { folder: folder.to_owned(), ..Self::default() };
        sources.read_folder(folder, "")?;
        if sources.files.is_empty() {
            let cure = "start one with `romgen new FOLDER`";
            return Err(Mistake::about(folder, "no .game file here, so this is no project", cure));
        }
        sources.files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(sources)
    }

    fn read_folder(&mut self, folder: &Path, prefix: &str) -> Result {
        let unreadable =
            |path: &Path, error| Mistake::about(path, "cannot read the project", error);
        for entry in fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
            let entry = entry.map_err(|error| unreadable(folder, error))?;
            let path = entry.path();
            let name = entry.file_name();
            let name: String = name.to_string_lossy().nfc().collect();
            // Editors leave hidden lock and backup files.
            if name.starts_with(['.', '~']) {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.read_folder(&path, &format!("{prefix}{name}/"))?;
            } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION)) {
                let text = fs::read(&path).and_then(|bytes| decode_text(&bytes));
                let text = text.map_err(|error| unreadable(&path, error))?;
                let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
                let line_starts = std::iter::once(0).chain(breaks).collect();
                self.files.push(File { name: format!("{prefix}{name}"), text, line_starts });
            }
        }
        Ok(())
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start..span.end]
    }

    pub(crate) fn line(&self, span: Span) -> usize {
        self.files[span.file].line_starts.partition_point(|&start| start <= span.start)
    }

    /// As in `level.game:12`.
    pub(crate) fn place(&self, span: Span) -> String {
        format!("{}:{}", self.files[span.file].name, self.line(span))
    }

    /// The text of a line, without its margins.
    pub(crate) fn span_of_line(&self, file: usize, line: usize) -> Option<Span> {
        let start = *self.files[file].line_starts.get(line.checked_sub(1)?)?;
        let text = self.files[file].text[start..].lines().next().unwrap_or_default();
        let start = start + text.len() - text.trim_start().len();
        Some(Span { file, start, end: start + text.trim().len() })
    }

    /// A file that `span` names, from the folder of the file that holds `span`.
    pub(crate) fn path_from(&self, span: Span, name: &str) -> PathBuf {
        let mut path = self.folder.join(&self.files[span.file].name);
        path.set_file_name("");
        path.join(name.trim().replace('\\', "/"))
    }

    /// The same, where a `*` in the file's name stands for any letters. Numbers in the names that
    /// match are put in order as numbers.
    pub(crate) fn paths_matching(&self, span: Span, name: &str) -> Result<Vec<PathBuf>> {
        let pattern = self.path_from(span, name);
        let lowercase_name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let wanted = lowercase_name(&pattern);
        let Some((start, end)) = wanted.split_once('*') else { return Ok(vec![pattern]) };
        let folder = in_any_case(&pattern.with_file_name("."));
        let entries =
            fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let middle = |path: &Path| {
            Some(lowercase_name(path).strip_prefix(start)?.strip_suffix(end)?.to_owned())
        };
        let mut found: Vec<_> = entries.filter_map(|path| Some((middle(&path)?, path))).collect();
        found.retain(|(_, path)| !lowercase_name(path).starts_with('.'));
        found.sort_by_cached_key(|(middle, path)| {
            let words = middle.trim_end_matches(|letter: char| letter.is_ascii_digit());
            (words.to_owned(), middle[words.len()..].parse::<u64>().ok(), path.clone())
        });
        self.inputs.borrow_mut().insert(folder);
        if found.is_empty() {
            return span.fail(format!("no file matches {}", pattern.display()));
        }
        Ok(found.into_iter().map(|(_, path)| path).collect())
    }

    /// The bytes of a picture, a map or a sound. `span` is what asks for it.
    pub(crate) fn read_input(&self, path: &Path, span: Span) -> Result<Vec<u8>> {
        let path = &in_any_case(path);
        self.inputs.borrow_mut().insert(path.clone());
        let unreadable = |error| span.mistake(format!("cannot read {}: {error}", path.display()));
        let length = fs::metadata(path).map_err(unreadable)?.len();
        if length > LARGEST_INPUT {
            return span.fail(format!(
                "{} has {length} bytes, and a file may have {LARGEST_INPUT}; use a smaller one",
                path.display()
            ));
        }
        let bytes = fs::read(path).map_err(unreadable)?;
        if bytes.starts_with(b"version https://git-lfs") {
            return span.fail(format!(
                "{} only stands for a file in Git LFS; fetch that with `git lfs pull`",
                path.display()
            ));
        }
        Ok(bytes)
    }

    /// Without those that only follow from others.
    pub(crate) fn errors(&self) -> Vec<Mistake> {
        let all = self.mistakes.errors();
        let follows = |mistake: &Mistake| {
            mistake.is_unknown_name
                && mistake.span.is_some_and(|span| self.mistakes.is_doubted(self.text(span)))
        };
        let own: Vec<_> = all.iter().filter(|mistake| !follows(mistake)).cloned().collect();
        if own.is_empty() { all } else { own }
    }

    pub(crate) fn render(&self, mistake: &Mistake, is_error: bool) -> String {
        let (level, word) =
            if is_error { (Level::ERROR, "error") } else { (Level::WARNING, "warning") };
        let Some(span) = mistake.span else { return format!("{word}: {}", mistake.message) };
        let file = &self.files[span.file];
        let path = self.folder.join(&file.name).display().to_string();
        let snippet = Snippet::source(&file.text)
            .path(&path)
            .annotation(AnnotationKind::Primary.span(span.start..span.end));
        Renderer::plain().render(&[level.primary_title(&mistake.message).element(snippet)])
    }
}

/// A project that was made on Windows or macOS may spell a file's name in other letter case.
fn in_any_case(path: &Path) -> PathBuf {
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.exists()) else {
        return path.to_owned();
    };
    let folder = in_any_case(folder);
    let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let alike: Vec<_> = entries
        .map(|entry| entry.file_name())
        .filter(|other| other.eq_ignore_ascii_case(name))
        .collect();
    folder.join(if let [only] = alike.as_slice() { only } else { name })
}

/// Text as editors save it: UTF-8, UTF-16 with its byte-order mark, or Windows-1252, with any kind
/// of line ending.
pub(crate) fn decode_text(bytes: &[u8]) -> io::Result<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, _, _) = detector.guess(Some(WESTERN_EUROPE), Utf8Detection::Allow).decode(bytes);
    if text.chars().take(2).any(|letter| letter == '\0') {
        let cause = "it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8";
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let shown = |letter: &char| !matches!(letter, '\u{FEFF}' | '\u{200B}');
    let spaced = |letter: char| {
        if letter.is_control() && !matches!(letter, '\n' | '\t') { ' ' } else { letter }
    };
    Ok(text.nfc().filter(shown).map(spaced).collect())
}
