//! A frame's actors, and how they were guessed, laid out for a terminal.

use super::text_report::grid;
use crate::engine::actors::Actor;
use crate::engine::profile::Profile;
use std::io::{Result, Write};

const MOST_ROWS: usize = 40;

/// Two decimals tell a fraction from a whole number, and keep the column narrow.
fn coordinate(value: Option<f64>) -> String {
    value.map_or("?".into(), |value| ((value * 100.0).round() / 100.0).to_string())
}

fn cells(actor: &Actor, profile: &Profile) -> Vec<String> {
    let table = profile.actors.table(&actor.table);
    let row = table.map(|table| table.name_of_row(actor.index)).unwrap_or_default();
    let name = if actor.name == row { "" } else { &actor.name };
    let role = if actor.player { "(player)" } else { "" };
    let sprites: Vec<_> = actor.sprites.iter().flatten().map(i64::to_string).collect();
    let bounds = |[left, top, width, height]: [f64; 4]| {
        format!("{width:.0}x{height:.0} at {left:.0},{top:.0}")
    };
    vec![
        row,
        format!("{} {role}", name.escape_debug()).trim().into(),
        coordinate(actor.x),
        coordinate(actor.y),
        actor.bounds.map_or("not drawn".into(), bounds),
        sprites.join(","),
    ]
}

/// Nothing for a game of which no actors are known.
pub(super) fn actors(out: &mut impl Write, actors: &[Actor], profile: &Profile) -> Result<()> {
    if profile.actors.tables.is_empty() {
        return Ok(());
    }
    let source =
        if profile.actors.has_guesses() { ", guessed; `megascope profile` says how" } else { "" };
    writeln!(out, "\nActors ({} alive{source})", actors.len())?;
    let header = ["actor", "name", "x", "y", "box", "sprites"].map(String::from).into();
    let rows = actors.iter().take(MOST_ROWS).map(|actor| cells(actor, profile));
    if !actors.is_empty() {
        grid(out, &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    }
    if actors.len() > MOST_ROWS {
        writeln!(out, "  and {} more: --json", actors.len() - MOST_ROWS)?;
    }
    Ok(())
}
