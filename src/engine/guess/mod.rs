//! Guesses a game's actors and its scene from its types, its names, and what its source does with
//! them. A guess is written as a profile would say it, with the reasons for it, so it is shown,
//! corrected and drafted like any other part of a profile.

mod describe;
mod evidence;
mod found;
mod liveness;
mod loose_variables;
mod members;
mod players;
mod positions;
mod scene;
mod structs;
#[cfg(test)]
mod tests;
mod words;

use crate::symbols::expression::Scope;
use evidence::Evidence;
use toml_edit::{Table, value};

/// One `[actors.NAME]`.
#[derive(Clone, Debug)]
pub(crate) struct ActorGuess {
    pub(crate) name: String,
    /// Of the variable or member that it is about, or of its x: `game.enemies`.
    pub(crate) path: String,
    pub(crate) keys: Table,
    pub(crate) reasons: Vec<String>,
}

/// The profile's `scene` or `scene_loops`, with any type that it needs.
#[derive(Clone, Debug)]
pub(crate) struct SceneGuess {
    pub(crate) keys: Table,
    pub(crate) reason: String,
}

/// The player first, and what only points to another actor last.
pub(crate) fn actors(scope: &Scope) -> Vec<ActorGuess> {
    let evidence = Evidence::new(scope);
    let (mut found, loose) = structs::find(&evidence);
    let positions = positions::among(evidence.types, &loose, |member| evidence.uses(member));
    loose_variables::add(&evidence, &loose, &positions, &mut found);
    describe::all(&evidence, found, &positions)
}

pub(crate) fn scene(scope: &Scope) -> Option<SceneGuess> {
    let evidence = Evidence::new(scope);
    scene::by_variable(&evidence).or_else(|| scene::by_loops(&evidence))
}

fn list<'a>(texts: impl IntoIterator<Item = &'a String>) -> toml_edit::Item {
    value(texts.into_iter().collect::<toml_edit::Array>())
}
