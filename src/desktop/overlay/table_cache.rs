//! The tables that are on show, read once for each state of the game, and as they were a frame ago.

use crate::desktop::game::RunningGame;
use crate::engine::actors::Actor;
use crate::engine::tables::{Table, TableDefinition};
use crate::inspector::Inspector;
use std::collections::HashMap;
use std::sync::Arc;

/// A table's name, and whether it is one of actors, which may share the name of its variable's.
type Key = (Arc<str>, bool);

fn key(table: &TableDefinition) -> Key {
    (table.name.clone(), table.is_of_actors())
}

#[derive(Default)]
pub(super) struct TableCache {
    revision: u64,
    loads: u64,
    shows_dead_rows: bool,
    actors: Option<Arc<[Actor]>>,
    /// By an actor's hardware sprites.
    pub portraits: HashMap<Vec<i64>, Option<egui::TextureHandle>>,
    now: HashMap<Key, Arc<Table>>,
    earlier: HashMap<Key, Arc<Table>>,
    /// The frame at whose end `earlier` was read.
    earlier_frame: Option<u64>,
    earlier_has_all: bool,
}

impl TableCache {
    pub fn follow(&mut self, game: &RunningGame) {
        if std::mem::replace(&mut self.revision, game.revision()) != game.revision() {
            (self.now, self.actors, self.portraits) = Default::default();
        }
        let wanted = game.inspector().play.shown_frame().and_then(|frame| frame.checked_sub(1));
        let is_new_build = std::mem::replace(&mut self.loads, game.loads()) != game.loads();
        if std::mem::replace(&mut self.earlier_frame, wanted) != wanted || is_new_build {
            (self.earlier, self.earlier_has_all) = Default::default();
        }
    }

    pub fn shows_dead_rows(&self) -> bool {
        self.shows_dead_rows
    }

    pub fn show_dead_rows(&mut self, shown: bool) {
        self.shows_dead_rows = shown;
        self.earlier_has_all = false;
        (self.now, self.earlier) = Default::default();
    }

    /// In play, this spares replaying a frame to learn what it changed.
    pub fn note_values(&mut self, inspector: &Inspector) {
        let profile = inspector.profile();
        let actors = inspector.tables().actors();
        let all = profile.actors.tables.iter().chain(&profile.tables);
        let read = |table| inspector.tables().on_show(table, self.live_among(&actors));
        let on_show = all.filter(|table| self.now.contains_key(&key(table)));
        self.earlier = on_show.map(|table| (key(table), read(table))).collect();
        self.earlier_frame =
            inspector.play.shown_frame().filter(|_| inspector.play.moment().is_between_frames());
        self.earlier_has_all = false;
    }

    fn live_among<'a>(&self, actors: &'a [Actor]) -> Option<&'a [Actor]> {
        (!self.shows_dead_rows).then_some(actors)
    }

    pub fn actors(&mut self, inspector: &Inspector) -> Arc<[Actor]> {
        self.actors.get_or_insert_with(|| inspector.tables().actors().into()).clone()
    }

    pub fn read(&mut self, inspector: &Inspector, table: &TableDefinition) -> Arc<Table> {
        let actors = self.actors(inspector);
        let live = self.live_among(&actors);
        self.now
            .entry(key(table))
            .or_insert_with(|| inspector.tables().on_show(table, live))
            .clone()
    }

    pub fn read_earlier(
        &mut self,
        game: &RunningGame,
        table: &TableDefinition,
    ) -> Option<Arc<Table>> {
        if game.is_at_rest()
            && !self.earlier.contains_key(&key(table))
            && !std::mem::replace(&mut self.earlier_has_all, true)
        {
            let profile = game.inspector().profile();
            let all: Vec<_> = profile.actors.tables.iter().chain(&profile.tables).collect();
            let tables = game.inspector().tables().on_show_at(
                self.earlier_frame?,
                &all,
                self.shows_dead_rows,
            );
            self.earlier = all.into_iter().map(key).zip(tables).collect();
        }
        self.earlier.get(&key(table)).cloned()
    }
}
