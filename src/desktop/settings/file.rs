//! A versioned TOML file that the user, and other windows, may also change.

use crate::files::replace_file;
use crate::text_file;
use anyhow::{Context, anyhow, bail};
use serde::{Serialize, de::DeserializeOwned};
use std::io::ErrorKind;
use std::path::PathBuf;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

const VERSION: i64 = 1;
const LONGEST_FILE: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(in crate::desktop) struct StoredFile<T> {
    /// `None` on a system with no folder for settings.
    path: Option<PathBuf>,
    /// What `save` compares with: only values that differ from it are written.
    pub baseline: T,
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned> StoredFile<T> {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self { path, baseline: T::default() }
    }

    pub fn load(&mut self) -> anyhow::Result<()> {
        self.baseline = self.read()?.0;
        Ok(())
    }

    fn read(&self) -> anyhow::Result<(T, DocumentMut)> {
        let Some(path) = &self.path else { return Ok(Default::default()) };
        let cure = "it is ignored and left as it is until you mend or delete it";
        let text = match text_file::read(path, LONGEST_FILE) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| anyhow!("{}: {error}; {cure}", path.display()))?,
        };
        let located = |error: toml::de::Error| {
            let (line, cause) = text_file::explain_toml(&text, &error);
            // A list of all the names that were expected can run to pages.
            let cause = cause
                .split(", expected one of")
                .next()
                .filter(|_| cause.len() > 200)
                .unwrap_or(&cause);
            anyhow!("{}:{line}: {cause}; {cure}", path.display())
        };
        let table: Table = toml::from_str(&text).map_err(located)?;
        if table.get("version").and_then(Value::as_integer).is_some_and(|found| found > VERSION) {
            bail!("{}: this file is from a newer Megascope; {cure}", path.display());
        }
        Ok((toml::from_str(&text).map_err(located)?, text.parse()?))
    }

    /// Writes what has changed into the file as it is now. A broken file is never replaced,
    /// and a sound one keeps its comments.
    pub fn save(&mut self, value: &T) -> anyhow::Result<()> {
        if *value == self.baseline {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.baseline, value.clone());
        let Some(path) = &self.path else { return Ok(()) };
        let mut document = self.read()?.1;
        let old = Table::try_from(old)?;
        let mut new = Table::try_from(value)?;
        new.insert("version".into(), VERSION.into());
        copy_changes(&old, &new, document.as_table_mut())?;
        let text = document.to_string();
        (path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| replace_file(path, text.as_bytes()))
            .with_context(|| format!("{}: cannot save; make its folder writable", path.display()))
    }
}

fn copy_changes(old: &Table, new: &Table, into: &mut dyn TableLike) -> anyhow::Result<()> {
    for gone in old.keys().filter(|&key| !new.contains_key(key)) {
        into.remove(gone);
    }
    for (key, value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
        if let (Some(Value::Table(old)), Value::Table(new)) = (old.get(key), value) {
            let inner = into.entry(key).or_insert(toml_edit::table()).as_table_like_mut();
            inner.map(|inner| copy_changes(old, new, inner)).transpose()?;
        } else {
            let mut written: toml_edit::Value = value.to_string().parse()?;
            let item = into.entry(key).or_insert(Item::None);
            if let Some(before) = item.as_value() {
                *written.decor_mut() = before.decor().clone();
            }
            *item = written.into();
        }
    }
    Ok(())
}
