//! Comparisons with a quoted name, which must be one that the other side can give.
//!
//! An enum's names are known when the comparison is compiled. What a pointer leads to is not, so
//! its texts are noted as the game runs: if all were strings of the ROM, and the quoted name is
//! none, that name is unknown too.

use super::compile::Compiler;
use super::node::Node;
use super::parser::{Form, Syntax};
use super::vocabulary::{Unlisted, Vocabulary};
use super::{CompileError, Expression, Scope};
use crate::symbols::names::suggestion;
use crate::symbols::types::TypeId;
use crate::symbols::value::{Scalar, enumerator};
use indexmap::{IndexMap, IndexSet};
use std::sync::{Arc, Mutex};

/// More than a game has names of one kind. A side that gives so many is making them up.
const MOST_TEXTS: usize = 1024;

/// One comparison that only running can judge.
#[derive(Debug)]
pub(super) struct Witness {
    vocabulary: Vocabulary,
    is_of_names: bool,
    /// `None` once it has been judged.
    seen: Mutex<Option<IndexSet<Arc<str>>>>,
}

impl Witness {
    pub(super) fn note(&self, value: &Scalar) {
        if let (Ok(mut seen), Scalar::Text(text)) = (self.seen.lock(), value) {
            seen.take_if(|seen| seen.len() >= MOST_TEXTS);
            seen.iter_mut().filter(|_| !text.is_empty()).for_each(|it| _ = it.insert(text.clone()));
        }
    }
}

/// The other side's text, and the quoted name.
type Comparison = (String, Arc<str>);

#[derive(Clone, Debug, Default)]
pub(super) struct Witnesses(Arc<Mutex<IndexMap<Comparison, Arc<Witness>>>>);

pub(crate) struct UnknownName {
    pub(crate) name: Arc<str>,
    pub(crate) message: String,
    /// Otherwise the game may yet put this text together.
    pub(crate) is_certain: bool,
}

impl Compiler<'_> {
    /// Checks the two sides of `==` or `!=`, if one of them is a quoted name.
    pub(super) fn check_quoted_name(
        &self,
        sides: &mut [Expression; 2],
        syntaxes: [&Syntax; 2],
    ) -> Result<(), CompileError> {
        let [left, right] = sides;
        let [first, second] = syntaxes;
        let (side, syntax, quoted, name, span) = match (&first.form, &second.form) {
            (Form::Literal(_), Form::Literal(_)) => return Ok(()),
            (_, Form::Literal(Scalar::Text(name))) => (left, first, right, name, &second.span),
            (Form::Literal(Scalar::Text(name)), _) => (right, second, left, name, &first.span),
            _ => return Ok(()),
        };
        // A value's second name stands for the first, which is the one that the enum gives.
        if let Node::EnumeratorName(_, values) = &**side.node
            && let Some((_, value)) = values.iter().find(|known| known.0 == *name)
            && let Some(shown) = enumerator(values, *value)
        {
            let shown = Node::Constant(Scalar::Text(shown.clone()));
            *quoted = Expression::computed(shown, TypeId::TEXT);
            return Ok(());
        }
        let source = self.source(syntax);
        let vocabulary = Vocabulary::of(&side.node);
        match vocabulary.unlisted {
            _ if vocabulary.lists(name) => {}
            Unlisted::Nowhere => {
                let message = never_gives(source, name, vocabulary.names());
                if !self.scope.is_being_made {
                    return Err(CompileError::missing(span, message));
                }
                self.scope.warnings.add(message);
            }
            Unlisted::Anywhere => {}
            _ if self.scope.is_being_made => {}
            unlisted => {
                let Ok(mut witnesses) = self.scope.witnesses.0.lock() else { return Ok(()) };
                let witness = witnesses.entry((source.into(), name.clone())).or_insert_with(|| {
                    let is_of_names = unlisted == Unlisted::NamePointer || source == "$scene";
                    Arc::new(Witness {
                        vocabulary,
                        is_of_names,
                        seen: Some(IndexSet::new()).into(),
                    })
                });
                side.node = Node::Witnessed(side.node.clone(), witness.clone()).shared();
            }
        }
        Ok(())
    }
}

impl Scope {
    /// Judges each comparison with a pointer's text that has been evaluated, once only.
    pub(crate) fn take_unknown_names(&self, rom: &[u8]) -> Vec<UnknownName> {
        let Ok(witnesses) = self.witnesses.0.lock() else { return Vec::new() };
        let judge = |((source, name), witness): (&Comparison, &Arc<Witness>)| {
            let seen = witness.seen.lock().ok()?.take_if(|seen| !seen.is_empty())?;
            let is_fixed = |text: &str| witness.vocabulary.lists(text) || has_string(rom, text);
            if is_fixed(name) || !seen.iter().all(|text| is_fixed(text)) {
                return None;
            }
            let given = || seen.iter().map(|text| &**text).chain(witness.vocabulary.names());
            let message = match suggestion(name, given()).is_empty() {
                _ if !witness.is_of_names => format!(
                    "{name:?} is no string of this ROM, and `{source}` has given only those; check its spelling"
                ),
                true if !suggestion(name, strings_of(rom)).is_empty() => {
                    never_gives(source, name, strings_of(rom))
                }
                _ => never_gives(source, name, given()),
            };
            Some(UnknownName { name: name.clone(), message, is_certain: witness.is_of_names })
        };
        witnesses.iter().filter_map(judge).collect()
    }
}

/// A C string, in either of the encodings that texts are read in.
fn has_string(rom: &[u8], text: &str) -> bool {
    let latin_1: Option<Vec<u8>> = text.chars().map(|letter| letter.try_into().ok()).collect();
    let mut spellings = latin_1.as_deref().into_iter().chain([text.as_bytes()]);
    spellings.any(|bytes| memchr::memmem::find(rom, &[bytes, &[0]].concat()).is_some())
}

fn strings_of(rom: &[u8]) -> impl Iterator<Item = &str> {
    let runs = rom.split(|&byte| byte == 0);
    let tails = runs.filter_map(|run| run.rsplit(|byte| !(b' '..=b'~').contains(byte)).next());
    tails.filter(|tail| tail.len() > 2).filter_map(|tail| str::from_utf8(tail).ok())
}

fn never_gives<'a>(source: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 8;
    let known: IndexSet<_> = known.filter(|known| !known.is_empty()).collect();
    let mut cure = suggestion(name, known.iter().copied());
    if cure.is_empty() && !known.is_empty() {
        let listed: Vec<_> = known.iter().take(MOST_LISTED).copied().collect();
        cure = format!("; it can be {}", listed.join(", "));
        cure += if known.len() > MOST_LISTED { ", ..." } else { "" };
    }
    format!("unknown name {name:?}: `{source}` is never that{cure}")
}
