//! Reading the profile's tables and the actors in them, now or on a frame of history.

use super::Play;
use crate::engine::actors::Actor;
use crate::engine::tables::{Table, TableDefinition};
use crate::symbols::expression::CompileError;
use std::collections::HashSet;
use std::sync::Arc;

pub(crate) struct Tables<'a> {
    play: &'a Play,
}

impl<'a> Tables<'a> {
    pub(super) fn new(play: &'a Play) -> Self {
        Self { play }
    }

    /// A view that folds some away reads the rest with [`Self::read`].
    pub fn all(&self) -> Vec<Arc<Table>> {
        self.play.profile().read_tables(&self.play.machine())
    }

    pub fn actors(&self) -> Vec<Actor> {
        self.play.profile().read_actors(&self.play.machine())
    }

    pub fn scene(&self) -> Option<String> {
        self.play.profile().scene(&self.play.machine())
    }

    /// One of the profile's.
    pub fn read(&self, definition: &TableDefinition) -> Arc<Table> {
        definition.read(&self.play.profile().scope, &self.play.machine())
    }

    /// See [`crate::engine::profile::Profile::read_on_show`].
    pub fn on_show(&self, definition: &TableDefinition, alive: Option<&[Actor]>) -> Arc<Table> {
        self.play.profile().read_on_show(definition, alive, &self.play.machine())
    }

    /// As they were at the end of a frame in history. For any other frame there are none.
    pub fn on_show_at(
        &self,
        frame: u64,
        definitions: &[&TableDefinition],
        with_dead_rows: bool,
    ) -> Vec<Arc<Table>> {
        let profile = self.play.profile();
        let mut tables = Vec::new();
        self.play.replay(frame..frame.saturating_add(1), |_, player| {
            let machine = player.view();
            let alive = (!with_dead_rows).then(|| profile.read_actors(&machine));
            for definition in definitions {
                tables.push(profile.read_on_show(definition, alive.as_deref(), &machine));
            }
        });
        tables
    }

    /// The indices of the rows that meet a condition on their fields. `None` if it is a constant.
    pub fn rows_meeting(
        &self,
        table: &TableDefinition,
        condition: &str,
    ) -> Result<Option<HashSet<i64>>, CompileError> {
        table.rows_meeting(&self.play.profile().scope, &self.play.machine(), condition)
    }
}
