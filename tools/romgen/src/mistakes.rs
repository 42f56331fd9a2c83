//! What is wrong with a project. A build notes each mistake and goes on, so as to tell them all.

use crate::source::Span;
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mistake {
    pub(crate) span: Option<Span>,
    pub(crate) message: String,
    /// Whether it is that the name at `span` is not known.
    pub(crate) is_unknown_name: bool,
}

impl Mistake {
    pub(crate) fn general(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into(), is_unknown_name: false }
    }

    pub(crate) fn about(path: &Path, what: &str, cause: impl std::fmt::Display) -> Self {
        Self::general(format!("{}: {what}: {cause}", path.display()))
    }
}

pub(crate) type Result<T = ()> = std::result::Result<T, Mistake>;

#[derive(Default)]
pub(crate) struct Mistakes {
    errors: RefCell<Vec<Mistake>>,
    warnings: RefCell<Vec<Mistake>>,
    /// Names that a faulty line may have declared. Their uses are not blamed too.
    doubted: RefCell<HashSet<String>>,
}

impl Mistakes {
    pub(crate) fn add(&self, mistake: Mistake) {
        self.errors.borrow_mut().push(mistake);
    }

    /// The value, or `None` once its mistake is noted.
    pub(crate) fn note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    pub(crate) fn warn(&self, span: Span, message: impl Into<String>) {
        self.warnings.borrow_mut().push(span.mistake(message));
    }

    pub(crate) fn doubt(&self, name: &str) {
        self.doubted.borrow_mut().insert(name.into());
    }

    pub(crate) fn is_doubted(&self, name: &str) -> bool {
        self.doubted.borrow().contains(name)
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.borrow().is_empty()
    }

    pub(crate) fn errors(&self) -> Vec<Mistake> {
        in_order(&self.errors.borrow())
    }

    pub(crate) fn warnings(&self) -> Vec<Mistake> {
        in_order(&self.warnings.borrow())
    }
}

/// A component or a function that is compiled for several types has its mistakes only once.
fn in_order(mistakes: &[Mistake]) -> Vec<Mistake> {
    let mut mistakes = mistakes.to_vec();
    mistakes.sort();
    mistakes.dedup();
    mistakes
}

/// The end of a message about an unknown name.
pub(crate) fn suggestion<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let distance =
        |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.into_iter().min_by_key(|other| distance(other))?;
    (distance(nearest) <= name.chars().count().div_ceil(3).min(name.len() / 2))
        .then(|| format!("did you mean `{nearest}`?"))
}
