//! The tables that are on show, read once for each state of the game, and as they were a frame ago.

use crate::desktop::game::RunningGame;
use crate::engine::Inspector;
use crate::engine::tables::{Table, TableDefinition};
use std::collections::HashMap;
use std::sync::Arc;

type Tables = HashMap<Arc<str>, Arc<Table>>;

#[derive(Default)]
pub(super) struct TableCache {
    revision: u64,
    loads: u64,
    now: Tables,
    earlier: Tables,
    /// The frame at whose end `earlier` was read.
    earlier_frame: Option<u64>,
    earlier_has_all: bool,
}

impl TableCache {
    pub fn follow(&mut self, game: &RunningGame) {
        if std::mem::replace(&mut self.revision, game.revision()) != game.revision() {
            self.now.clear();
        }
        let wanted = game.inspector().shown_frame().and_then(|frame| frame.checked_sub(1));
        let is_new_build = std::mem::replace(&mut self.loads, game.loads()) != game.loads();
        if std::mem::replace(&mut self.earlier_frame, wanted) != wanted || is_new_build {
            (self.earlier, self.earlier_has_all) = Default::default();
        }
    }

    /// In play, this spares replaying a frame to learn what it changed.
    pub fn note_values(&mut self, inspector: &Inspector) {
        let on_show =
            inspector.profile().tables.iter().filter(|table| self.now.contains_key(&table.name));
        self.earlier =
            on_show.map(|table| (table.name.clone(), inspector.table(table).into())).collect();
        self.earlier_frame =
            inspector.shown_frame().filter(|_| inspector.moment().is_between_frames());
        self.earlier_has_all = false;
    }

    pub fn read(&mut self, inspector: &Inspector, table: &TableDefinition) -> Arc<Table> {
        self.now.entry(table.name.clone()).or_insert_with(|| inspector.table(table).into()).clone()
    }

    pub fn read_earlier(&mut self, game: &RunningGame, name: &str) -> Option<Arc<Table>> {
        if game.is_at_rest()
            && !self.earlier.contains_key(name)
            && !std::mem::replace(&mut self.earlier_has_all, true)
        {
            let tables = game.inspector().tables_at(self.earlier_frame?).ok()?;
            self.earlier =
                tables.into_iter().map(|table| (table.name.clone(), table.into())).collect();
        }
        self.earlier.get(name).cloned()
    }
}
