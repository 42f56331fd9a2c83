//! Writes out all that was guessed about a game as a profile, for its author to correct.

use super::ProfileError;
use super::bind::Binder;
use super::bind_actors::actors_section;
use super::format::VERSION;
use crate::symbols::Symbols;
use std::sync::Arc;
use toml_edit::DocumentMut;

const WITHOUT_ACTORS: &str = r#"
# No actors were found. Declare what the game keeps in RAM:
# [types.Object]
# size = 16
# fields = { kind = "u16 @ 0", x = "s16 @ 4", y = "s16 @ 8" }
#
# [tables.objects]
# array = 0xFF1000
# count = 32
# type = "Object"
# live = "kind != 0"
# position = ["x", "y"]
"#;

const FURTHER: &str = r#"
# [phases]
# rename = { FUNCTION = "a better name" }
#
# [[probe]]
# return = "FUNCTION"
# when = "result == 0"
# warn = "FUNCTION({arg(0)}) failed"
"#;

/// The text of a profile that loads as it is.
pub(crate) fn draft(rom: &[u8], symbols: Arc<Symbols>) -> Result<String, ProfileError> {
    let mut binder = Binder::new(rom, symbols);
    let base = binder.bind_first_match()?;
    let profile = binder.finish();
    let mut text = format!(
        "# A draft: check each guess. The format is in docs/profiles.md.\nversion = {VERSION}\nextends = \"{base}\"\n\n"
    );
    text += &match &profile.scene_guess {
        Some(guess) => comment(std::slice::from_ref(&guess.reason)) + &written(guess.keys.clone()),
        None => "# scene = \"VARIABLE\"\n".into(),
    };
    for guess in profile.actors.tables.iter().filter_map(|table| table.actor.guess.as_ref()) {
        text += "\n";
        text += &comment(&guess.reasons);
        text += written(actors_section(&guess.name, guess.keys.clone())).trim_start();
    }
    let advice = if profile.actors.tables.is_empty() { WITHOUT_ACTORS } else { "" };
    Ok(text + advice + FURTHER)
}

fn written(keys: toml_edit::Table) -> String {
    DocumentMut::from(keys).to_string()
}

fn comment(reasons: &[String]) -> String {
    let line = |reason: &String| format!("# Guess: {}.\n", reason.replace(char::is_control, " "));
    reasons.iter().map(line).collect()
}
