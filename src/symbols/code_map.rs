//! Where the code at an address came from: its source line, and the inlined calls that it is in.

use super::names::shared_tail;
use crate::console::address::Address;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    pub(crate) file: FileId,
    pub(crate) line: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// As the compiler was given it, with forward slashes: `src/npc.c`. A library's file goes by
    /// its whole path, since the game may have a `src/joy.c` too.
    pub(crate) name: String,
    /// Under the folder in which it was compiled, with each `..` resolved.
    pub(crate) path: String,
    pub(crate) in_library: bool,
}

/// A row holds from its address to the next row's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineRow {
    pub(crate) address: Address,
    /// `None` where the code ends.
    pub(crate) source: Option<SourceLine>,
    /// The compiler recommends this address for a breakpoint.
    pub(crate) is_statement: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lines {
    files: Vec<SourceFile>,
    by_path: HashMap<String, FileId>,
    rows: Vec<LineRow>,
    main_file: Option<FileId>,
}

impl Lines {
    pub(super) fn add_file(&mut self, folder: &str, name: &str) -> FileId {
        let folder = folder.replace('\\', "/");
        let spelt = joined(&folder, name);
        let files = &mut self.files;
        *self.by_path.entry(without_dots(&spelt)).or_insert_with_key(|path| {
            let inside = spelt.strip_prefix(&folder).filter(|_| !folder.is_empty());
            let name = inside.and_then(|rest| rest.strip_prefix('/')).unwrap_or(&spelt);
            files.push(SourceFile { name: name.to_owned(), path: path.clone(), in_library: false });
            FileId(files.len() as u32 - 1)
        })
    }

    /// The file that goes by this name, which is added if no code is known to come from it.
    pub(crate) fn find_or_add(&mut self, name: &str) -> FileId {
        self.named(name).unwrap_or_else(|| self.add_file("", name))
    }

    pub(crate) fn named(&self, name: &str) -> Option<FileId> {
        self.files().find(|(_, file)| file.name == name).map(|(id, _)| id)
    }

    pub(super) fn add(&mut self, address: u32, source: Option<SourceLine>, is_statement: bool) {
        self.rows.push(LineRow { address: Address::new(address), source, is_statement });
    }

    /// Tells the game's files from its libraries'. A game without a `main_file` has none here.
    pub(super) fn set_owners(
        &mut self,
        main_file: Option<FileId>,
        is_games: impl Fn(&str) -> bool,
    ) {
        self.main_file = main_file;
        for file in self.files.iter_mut().filter(|file| !is_games(&file.path)) {
            file.in_library = true;
            file.name = file.path.clone();
        }
        // Parts of one project may have been compiled in different folders.
        let mut counts: HashMap<String, usize> = HashMap::new();
        self.files.iter().for_each(|file| *counts.entry(file.name.clone()).or_default() += 1);
        for file in self.files.iter_mut().filter(|file| counts[&file.name] > 1) {
            file.name = file.path.clone();
        }
    }

    /// The file in which the game's own code starts, if that code has DWARF.
    pub(crate) fn main_file(&self) -> Option<FileId> {
        self.main_file
    }

    pub(super) fn finish(&mut self) {
        self.rows.sort_by_key(|row| (row.address, row.source.is_some()));
    }

    pub(crate) fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// Those that start at an address. Optimised code may have several.
    pub(crate) fn rows_at(&self, address: Address) -> &[LineRow] {
        let rest = &self.rows[self.rows.partition_point(|row| row.address < address)..];
        &rest[..rest.iter().take_while(|row| row.address == address).count()]
    }

    /// In order of address.
    pub(crate) fn rows(&self) -> &[LineRow] {
        &self.rows
    }

    pub(crate) fn at(&self, address: Address) -> Option<SourceLine> {
        self.rows[..self.rows.partition_point(|row| row.address <= address)].last()?.source
    }

    /// Of the files that are allowed, those that share the longest tail with `path`. Where that
    /// leaves both the game's and a library's, the game's are meant.
    pub(crate) fn files_like(
        &self,
        path: &str,
        is_allowed: impl Fn(FileId) -> bool,
    ) -> Vec<FileId> {
        let path = without_dots(&path.replace('\\', "/"));
        let mut ranked: Vec<_> = self
            .files()
            .map(|(id, file)| (id, (shared_tail(&file.path, &path), !file.in_library)))
            .filter(|&(id, (tail, _))| tail > 0 && is_allowed(id))
            .collect();
        let best = ranked.iter().map(|&(_, rank)| rank).max();
        ranked.retain(|&(_, rank)| Some(rank) == best);
        ranked.into_iter().map(|(id, _)| id).collect()
    }

    /// As `addresses_in`, for the files that are most like `path`.
    pub(crate) fn addresses_of(&self, path: &str, line: u32) -> Option<(u32, Vec<Address>)> {
        self.addresses_in(&self.files_like(path, |_| true), line)
    }

    /// The first line from `line` on that has code, and each address at which that code is entered.
    pub(crate) fn addresses_in(&self, files: &[FileId], line: u32) -> Option<(u32, Vec<Address>)> {
        let line_of = |row: &LineRow| {
            row.source.filter(|source| files.contains(&source.file)).map(|source| source.line)
        };
        let statements = || self.rows.iter().filter(|row| row.is_statement || row.source.is_none());
        let found = statements().filter_map(line_of).filter(|&other| other >= line).min()?;
        let mut addresses = Vec::new();
        let mut was_inside = false;
        for row in statements() {
            let inside = line_of(row) == Some(found);
            if inside && !was_inside {
                addresses.push(row.address);
            }
            was_inside = inside;
        }
        addresses.dedup();
        Some((found, addresses))
    }
}

/// `name` under `folder`, unless it is absolute on Unix or on Windows.
pub(super) fn joined(folder: &str, name: &str) -> String {
    let name = name.replace('\\', "/");
    if folder.is_empty() || name.starts_with('/') || name.as_bytes().get(1) == Some(&b':') {
        return name;
    }
    let folder = folder.replace('\\', "/");
    format!("{}/{}", folder.trim_end_matches('/'), name.trim_start_matches("./"))
}

/// Resolves `.` and `..` in a path with forward slashes, which may be another machine's.
pub(super) fn without_dots(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match (part, parts.last()) {
            (".", _) | ("..", Some(&"")) => {}
            ("", Some(last)) if !last.is_empty() => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// One call that the compiler replaced with the function's body.
#[derive(Clone, Debug)]
pub(crate) struct InlinedCall {
    pub(crate) name: Arc<str>,
    pub(crate) start: Address,
    /// The inlined call that this one lies in. It has a lower number.
    pub(crate) parent: Option<u32>,
    pub(crate) called_from: Option<SourceLine>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inlines {
    calls: Vec<InlinedCall>,
    spans: Vec<(Address, Option<u32>)>,
}

impl Inlines {
    /// Each range names its call. A call's ranges come after its parent's, and so cover them.
    pub(super) fn new(calls: Vec<InlinedCall>, ranges: Vec<(Range<u32>, u32)>) -> Self {
        let mut edges: BTreeMap<u32, Option<u32>> = BTreeMap::new();
        for (range, call) in ranges {
            if range.is_empty() || range.end > Address::MASK {
                continue;
            }
            let after = edges.range(..=range.end).next_back().and_then(|(_, call)| *call);
            while let Some((&covered, _)) = edges.range(range.clone()).next() {
                edges.remove(&covered);
            }
            edges.insert(range.start, Some(call));
            edges.insert(range.end, after);
        }
        let mut spans: Vec<_> =
            edges.into_iter().map(|(start, call)| (Address::new(start), call)).collect();
        spans.dedup_by_key(|span| span.1);
        Self { calls, spans }
    }

    /// Every address at which the innermost inlined call changes, in order, with that call's number.
    pub(crate) fn spans(&self) -> &[(Address, Option<u32>)] {
        &self.spans
    }

    pub(crate) fn calls(&self) -> &[InlinedCall] {
        &self.calls
    }

    pub(crate) fn innermost_at(&self, address: Address) -> Option<u32> {
        self.spans[..self.spans.partition_point(|span| span.0 <= address)].last()?.1
    }

    /// The inlined calls around an address, innermost first.
    pub(crate) fn chain_at(&self, address: Address) -> impl Iterator<Item = &InlinedCall> {
        let call = |number: Option<u32>| self.calls.get(number? as usize);
        std::iter::successors(call(self.innermost_at(address)), move |inner| call(inner.parent))
    }
}
