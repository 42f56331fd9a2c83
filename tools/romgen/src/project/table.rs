//! Things of one kind, by name and in order of declaration.

use crate::mistakes::{Result, suggestion};
use crate::syntax::Expression;
use std::collections::HashMap;

pub(crate) struct Entry<T> {
    pub(crate) name: String,
    /// Its name in the C.
    pub(crate) c: String,
    pub(crate) value: T,
}

pub(crate) struct Table<T> {
    kind: &'static str,
    entries: Vec<Entry<T>>,
    positions: HashMap<String, usize>,
}

impl<T> Table<T> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, entries: Vec::new(), positions: HashMap::new() }
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry<T>> {
        self.position(name).map(|index| &self.entries[index])
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub(crate) fn index_of(&self, written: &Expression) -> Result<usize> {
        let name = written.name()?;
        self.position(name).ok_or_else(|| {
            let cure = suggestion(name, self.names())
                .unwrap_or_else(|| "declare it, or correct the name".into());
            written.span.unknown_name(format!("there is no {} `{name}`; {cure}", self.kind))
        })
    }

    pub(crate) fn find(&self, written: &Expression) -> Result<&Entry<T>> {
        Ok(&self.entries[self.index_of(written)?])
    }

    pub(crate) fn add(&mut self, written: &Expression, c: String, value: T) -> Result {
        let name = written.name()?;
        if self.position(name).is_some() {
            return written
                .span
                .fail(format!("the {} `{name}` is declared twice; rename one", self.kind));
        }
        self.positions.insert(name.into(), self.entries.len());
        self.entries.push(Entry { name: name.into(), c, value });
        Ok(())
    }
}

impl<T> std::ops::Deref for Table<T> {
    type Target = [Entry<T>];

    fn deref(&self) -> &[Entry<T>] {
        &self.entries
    }
}
