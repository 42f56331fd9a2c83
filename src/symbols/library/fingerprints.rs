//! What is known of a library, and the text in which that is kept.
//!
//! ```text
//! versions 1.62 1.65            the releases; a mask in hexadecimal has a bit for each
//! variable vtimer 3             a name, and the mask of the releases that have it
//! size 4 3                      its bytes in these releases
//! wide 0 CONTEXTS               these lead to the variable, at this offset, in any code
//! function SPR_update 3
//! print 412 9 0 SAMPLE          one way in which it compiles: its marks, its projects, its rewrite
//! near firstSprite 0 CONTEXTS   these lead to that name and offset, in this function
//! ```
//!
//! Lists of hashes are in base64. None holds the order of the instructions that it came from.

use crate::symbols::names::Rewrite;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

const REWRITES: [Rewrite; 4] =
    [Rewrite::None, Rewrite::Arguments, Rewrite::Signature, Rewrite::Fragment];

/// A place in [`Fingerprints::names`].
pub(super) type NameId = usize;
type NameIds<'a> = HashMap<&'a str, NameId, foldhash::fast::FixedState>;
/// A bit for each of [`Fingerprints::versions`].
pub(super) type Versions = u64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name {
    pub text: String,
    pub versions: Versions,
    pub is_variable: bool,
    /// Each size that a variable has had, and when.
    pub sizes: BTreeMap<u32, Versions>,
}

impl Name {
    /// `None` unless these versions agree on it.
    pub fn size_in(&self, versions: Versions) -> Option<u32> {
        let mut sizes = self.sizes.iter().filter(|(_, when)| *when & versions != 0).map(|it| *it.0);
        sizes.next().filter(|&size| size > 0 && sizes.next().is_none())
    }
}

/// One of the forms that the compiler gives a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Print {
    pub name: NameId,
    pub mark_count: usize,
    /// How many projects and releases it was seen in.
    pub support: usize,
    pub rewrite: Rewrite,
    pub sample: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub name: NameId,
    pub offset: u32,
}

/// A context has several targets where a later version renamed something.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Fingerprints {
    /// Oldest first.
    pub versions: Vec<String>,
    pub names: Vec<Name>,
    /// In order of name.
    pub prints: Vec<Print>,
    /// For each name, its function's contexts in ascending order.
    pub near_contexts: Vec<Vec<(u16, Target)>>,
    /// In ascending order.
    pub wide_contexts: Vec<(u32, Target)>,
}

fn decoded<const SIZE: usize, T>(
    text: &str,
    number: impl Fn([u8; SIZE]) -> T,
    buffer: &mut Vec<u8>,
) -> Option<impl Iterator<Item = T>> {
    buffer.clear();
    BASE64.decode_vec(text, buffer).ok()?;
    Some(buffer.as_chunks().0.iter().copied().map(number))
}

/// Lines or words. For parts as short as these, it takes a fraction of the time of `str::split`.
fn parts(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

impl Fingerprints {
    /// The error is the line that is at fault.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let lines = parts(text, b'\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
        let lines: Vec<_> = lines.filter(|it| !it.is_empty() && !it.starts_with('#')).collect();
        let declared = lines.iter().filter_map(|line| {
            parts(line.strip_prefix("function ").or(line.strip_prefix("variable "))?, b' ').next()
        });
        let ids: NameIds = declared.zip(0..).collect();
        let mut known = Self::default();
        let (mut words, mut buffer) = (Vec::new(), Vec::new());
        for line in lines {
            words.clear();
            words.extend(parts(line, b' '));
            known.read_line(&words, &ids, &mut buffer).ok_or(line)?;
        }
        // The text has the targets in order.
        known.near_contexts.iter_mut().for_each(|contexts| contexts.sort_by_key(|it| it.0));
        known.wide_contexts.sort_by_key(|it| it.0);
        Ok(known)
    }

    fn read_line(&mut self, words: &[&str], ids: &NameIds, buffer: &mut Vec<u8>) -> Option<()> {
        let owner = self.names.len().checked_sub(1);
        match *words {
            ["versions", ref versions @ ..] if versions.len() <= Versions::BITS as usize => {
                self.versions = versions.iter().map(|&version| version.into()).collect();
            }
            [kind @ ("function" | "variable"), text, versions] => {
                self.names.push(Name {
                    text: text.into(),
                    versions: Versions::from_str_radix(versions, 16).ok()?,
                    is_variable: kind == "variable",
                    sizes: BTreeMap::new(),
                });
                self.near_contexts.push(Vec::new());
            }
            ["size", size, versions] => {
                let versions = Versions::from_str_radix(versions, 16).ok()?;
                self.names[owner?].sizes.insert(size.parse().ok()?, versions);
            }
            ["print", mark_count, support, rewrite, sample] => self.prints.push(Print {
                name: owner?,
                mark_count: mark_count.parse().ok()?,
                support: support.parse().ok()?,
                rewrite: *REWRITES.get(rewrite.parse::<usize>().ok()?)?,
                sample: decoded(sample, u16::from_be_bytes, buffer)?.collect(),
            }),
            ["near", name, offset, contexts] => {
                let target = Target { name: *ids.get(name)?, offset: offset.parse().ok()? };
                let contexts = decoded(contexts, u16::from_be_bytes, buffer)?;
                self.near_contexts[owner?].extend(contexts.map(|it| (it, target)));
            }
            ["wide", offset, contexts] => {
                let target = Target { name: owner?, offset: offset.parse().ok()? };
                let contexts = decoded(contexts, u32::from_be_bytes, buffer)?;
                self.wide_contexts.extend(contexts.map(|it| (it, target)));
            }
            _ => return None,
        }
        Some(())
    }
}

fn by_target<T: Copy, const SIZE: usize>(
    contexts: &[(T, Target)],
    bytes: fn(T) -> [u8; SIZE],
) -> BTreeMap<Target, Vec<u8>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &(context, target) in contexts {
        groups.entry(target).or_default().extend(bytes(context));
    }
    groups
}

impl fmt::Display for Fingerprints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "versions {}", self.versions.join(" "))?;
        let wide = by_target(&self.wide_contexts, u32::to_be_bytes);
        for (id, Name { text, versions, is_variable, sizes }) in self.names.iter().enumerate() {
            let kind = if *is_variable { "variable" } else { "function" };
            writeln!(out, "{kind} {text} {versions:X}")?;
            for (size, versions) in sizes {
                writeln!(out, "size {size} {versions:X}")?;
            }
            for (target, contexts) in wide.iter().filter(|(target, _)| target.name == id) {
                writeln!(out, "wide {} {}", target.offset, BASE64.encode(contexts))?;
            }
            for print in self.prints.iter().filter(|print| print.name == id) {
                let Print { mark_count, support, rewrite, .. } = *print;
                let bytes: Vec<_> = print.sample.iter().flat_map(|it| it.to_be_bytes()).collect();
                let sample = BASE64.encode(bytes);
                writeln!(out, "print {mark_count} {support} {} {sample}", rewrite as u8)?;
            }
            for (target, contexts) in by_target(&self.near_contexts[id], u16::to_be_bytes) {
                let name = &self.names[target.name].text;
                writeln!(out, "near {name} {} {}", target.offset, BASE64.encode(contexts))?;
            }
        }
        Ok(())
    }
}
