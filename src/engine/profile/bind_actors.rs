//! A profile's actors, and the guesses that stand in where it says nothing.

use super::bind::{Binder, Bound};
use super::format::{Section, Table, Text, VERSION};
use crate::engine::actors::{ActorRules, AsTable};
use crate::engine::guess;
use crate::engine::tables::{ActorDefinition, TableDefinition};
use crate::symbols::expression::rows::RowType;
use crate::symbols::expression::{Scalars, Setting, Wanted};
use std::sync::Arc;
use toml_edit::{DocumentMut, Item};

/// The built-in table of the VDP's own sprites.
const HARDWARE_SPRITES: &str = "vdp_sprites";

/// A profile of one `[actors.NAME]`.
pub(super) fn actors_section(name: &str, keys: toml_edit::Table) -> toml_edit::Table {
    let mut actors = toml_edit::Table::from_iter([(name, Item::Table(keys))]);
    actors.set_implicit(true);
    toml_edit::Table::from_iter([("actors", Item::Table(actors))])
}

/// The variables and members that an expression names, as `game.enemies`.
fn paths_in(expression: &str) -> Vec<String> {
    let is_between = |letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '.';
    expression.replace("->", ".").split(is_between).map(String::from).collect()
}

impl Binder<'_> {
    /// The keys that make a table's rows things in the game.
    pub(super) fn actor(&mut self, row: &RowType, table: &Table) -> Bound<ActorDefinition> {
        let mut optional = |text: &Option<Text>, wanted| {
            let bind = |binder: &mut Self| {
                text.as_ref().map(|it| binder.about(row, it, wanted)).transpose()
            };
            Bound::Ok(self.attempt(None, bind)?.flatten())
        };
        let name = optional(&table.name, Wanted::Scalar)?;
        let sprite = optional(&table.sprite, Wanted::Number)?;
        let player = optional(&table.player, Wanted::Number)?;
        let shown = optional(&table.shown, Wanted::Number)?;
        let own = [optional(&table.x, Wanted::Number)?, optional(&table.y, Wanted::Number)?];
        let setting = Setting { row: Some(row), ..Setting::default() };
        let places = [(&table.x, 0), (&table.y, 1)].map(|(own, axis)| {
            let text = own.as_ref().or(table.position.as_ref().map(|position| &position[axis]))?;
            self.profile.scope.compile_first_operand(&text.text, setting)
        });
        Ok(ActorDefinition {
            coordinates: [0, 1].map(|axis| own[axis].clone().or(places[axis].clone())),
            position: self.numbers_about(row, &table.position)?,
            bounds: self.numbers_about(row, &table.bounds)?,
            tiles: self.numbers_about(row, &table.tiles)?,
            name,
            places,
            sprite,
            player,
            shown,
            ..ActorDefinition::default()
        })
    }

    pub(super) fn bind_actors(&mut self, section: &Section) -> Bound {
        // No profile of version 1 had actors, so these read by type in any.
        let scalars = std::mem::replace(&mut self.profile.scope.scalars, Scalars::Typed);
        for (name, table) in &section.actors.0 {
            let definition =
                self.attempt(table.optional, |binder| binder.table_definition(name, table, true))?;
            self.actors.extend(definition.map(|it| (it.name.clone(), it)));
        }
        self.profile.scope.scalars = scalars;
        if !self.is_in_built_in() {
            for (name, table) in section.actors.0.iter().chain(&section.tables.0) {
                let rows = [&table.array, &table.list, &table.from, &table.tree, &table.x];
                self.described.insert(name.text.clone());
                self.described
                    .extend(rows.into_iter().flatten().take(1).flat_map(|it| paths_in(&it.text)));
            }
        }
        self.described.extend(section.not_actors.0.iter().map(|name| name.text.clone()));
        Ok(())
    }

    /// A guess that does not bind is left out, as one about a name that the profile has taken.
    fn bind_guess(&mut self, keys: toml_edit::Table) -> Option<()> {
        let text = format!("version = {VERSION}\n{}", DocumentMut::from(keys));
        self.bind_users("a guess", &text).ok()
    }

    pub(super) fn add_guesses(&mut self) {
        self.profile.scope.scalars = Scalars::Typed;
        self.profile.scope.types.hides_source_names = false;
        if self.profile.hides_automatic_tables {
            return;
        }
        if self.profile.scene.is_none() {
            let guess = guess::scene(&self.profile.scope);
            self.profile.scene_guess =
                guess.filter(|guess| self.bind_guess(guess.keys.clone()).is_some());
        }
        let described = self.described.clone();
        for guess in guess::actors(&self.profile.scope) {
            let is_described = described.contains(&guess.name) || described.contains(&guess.path);
            if !is_described
                && self.bind_guess(actors_section(&guess.name, guess.keys.clone())).is_some()
                && let Some(table) = self.actors.get_mut(&*guess.name)
            {
                table.actor.guess = Some(Arc::new(guess));
            }
        }
    }

    /// The profile's own go before the guesses. Also defines `$actors`.
    pub(super) fn actor_rules(&mut self) -> ActorRules {
        let all = || self.tables.values();
        let own = all().filter(|(table, built_in)| {
            built_in.is_none()
                && table.has_actors()
                && table.actor.tiles.is_none()
                && !self.actors.contains_key(&table.name)
        });
        let mut tables: Vec<TableDefinition> =
            self.actors.values().chain(own.map(|(table, _)| table)).cloned().collect();
        tables.sort_by_key(|table| (table.actor.guess.is_some(), table.is_folded));
        let mut sprites = all().map(|(table, _)| table).filter(|table| table.actor.tiles.is_some());
        let rules = ActorRules {
            tables,
            hardware_sprites: sprites
                .clone()
                .find(|table| &*table.name == HARDWARE_SPRITES)
                .cloned(),
            engine_sprites: sprites.rfind(|table| &*table.name != HARDWARE_SPRITES).cloned(),
        };
        let as_table = AsTable { rules: rules.clone(), scope: self.profile.scope.clone() };
        self.profile.scope.define_table("$actors", Arc::new(as_table.into_shape()));
        rules
    }
}
