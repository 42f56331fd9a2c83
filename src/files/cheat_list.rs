//! A game's saved cheats, `NAME.cheats.toml`. The user may edit the file too, so each change is made
//! to the file as it then is. Its comments stay, and a broken one is never replaced.

use super::replace_file;
use crate::console::cartridge::CheatCode;
use crate::text_file;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

const VERSION: i64 = 1;
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListFile {
    #[serde(default, rename = "version")]
    _version: i64,
    #[serde(default)]
    cheat: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Option<String>,
    code: Spanned<String>,
    #[serde(default)]
    on: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cheat {
    pub name: String,
    pub codes: Vec<CheatCode>,
    /// Whether the window starts the game with it.
    pub is_on: bool,
}

impl Cheat {
    /// One without a name goes by its codes.
    pub fn new(name: &str, codes: Vec<CheatCode>, is_on: bool) -> Self {
        let name = Some(name.trim()).filter(|name| !name.is_empty());
        Self { name: name.map_or_else(|| CheatCode::joined(&codes), Into::into), codes, is_on }
    }

    fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

pub(crate) struct CheatList {
    pub cheats: Vec<Cheat>,
    path: PathBuf,
    document: DocumentMut,
}

impl CheatList {
    pub fn path_beside(game: &Path) -> PathBuf {
        game.with_extension("cheats.toml")
    }

    /// Without a file the list is empty.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = match text_file::read(path, LARGEST_FILE) {
            Err(error) if error.kind() == ErrorKind::NotFound => format!("version = {VERSION}\n"),
            text => text.with_context(|| format!("{name}: cannot read this list of cheats"))?,
        };
        let located = |error| {
            let (line, cause) = text_file::explain_toml(&text, &error);
            anyhow!("{name}:{line}: {cause}")
        };
        let table: toml::Table = toml::from_str(&text).map_err(located)?;
        ensure!(
            table.get("version").and_then(toml::Value::as_integer) <= Some(VERSION),
            "{name}: this list is from a newer Megascope; update Megascope"
        );
        let cheat = |Entry { name: own, code, on }| {
            let codes = CheatCode::parse_all(code.get_ref()).map_err(|cause| {
                anyhow!("{name}:{}: {cause}", text[..code.span().start].split('\n').count())
            })?;
            Ok(Cheat::new(&own.unwrap_or_default(), codes, on))
        };
        let file: ListFile = toml::from_str(&text).map_err(located)?;
        let cheats = file.cheat.into_iter().map(cheat).collect::<Result<_>>()?;
        Ok(Self { cheats, path: path.into(), document: text.parse()? })
    }

    /// Returns the cheats as they then are. The file is written only if they differ.
    pub fn change(path: &Path, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Cheat>> {
        let mut list = Self::read(path)?;
        let before = list.cheats.clone();
        change(&mut list)?;
        if list.cheats != before {
            list.write()?;
        }
        Ok(list.cheats)
    }

    pub fn codes_that_are_on(&self) -> Vec<CheatCode> {
        self.cheats.iter().filter(|cheat| cheat.is_on).flat_map(|it| it.codes.clone()).collect()
    }

    pub fn named(&self, name: &str) -> Option<&Cheat> {
        self.cheats.iter().find(|cheat| cheat.is_named(name))
    }

    pub fn add(&mut self, cheat: Cheat) -> Result<()> {
        if self.named(&cheat.name).is_some() {
            bail!("{}: it has {:?} already; choose another name", self.path.display(), cheat.name);
        }
        let mut table = Table::new();
        table["name"] = value(&cheat.name);
        table["code"] = value(CheatCode::joined(&cheat.codes));
        table["on"] = value(cheat.is_on);
        self.tables().push(table);
        self.cheats.push(cheat);
        Ok(())
    }

    pub fn switch(&mut self, name: &str, is_on: bool) -> Result<()> {
        let index = self.index_of(name)?;
        self.cheats[index].is_on = is_on;
        if let Some(table) = self.tables().get_mut(index) {
            let mut new = toml_edit::Value::from(is_on);
            if let Some(old) = table.get("on").and_then(Item::as_value) {
                *new.decor_mut() = old.decor().clone();
            }
            table["on"] = new.into();
        }
        Ok(())
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        let index = self.index_of(name)?;
        self.cheats.remove(index);
        self.tables().remove(index);
        Ok(())
    }

    pub fn write(&self) -> Result<()> {
        let old = text_file::read_bytes(&self.path, LARGEST_FILE).unwrap_or_default();
        let text = text_file::with_line_ends_of(&old, &self.document.to_string());
        replace_file(&self.path, text.as_bytes()).with_context(|| {
            format!("{}: cannot save the cheats; make its folder writable", self.path.display())
        })
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        self.cheats.iter().position(|cheat| cheat.is_named(name)).with_context(|| {
            format!("{}: it has no cheat named {name:?}; check the spelling", self.path.display())
        })
    }

    /// A list that was written on one line becomes one of `[[cheat]]` tables.
    fn tables(&mut self) -> &mut ArrayOfTables {
        let item = self.document.entry("cheat").or_insert(Item::None);
        *item = std::mem::take(item).into_array_of_tables().unwrap_or_default().into();
        item.as_array_of_tables_mut().expect("it was just made one")
    }
}
