//! The names that scripts use, for a debugger, where the C has others.

use super::Generated;
use super::profile::{TEMPLATE, quoted};
use crate::names::{engine_sources, identifier, is_apart, is_needed_by_profile};
use crate::project::Project;
use crate::project::fields::{FIELDS, Field};
use std::collections::BTreeMap;

/// The engine's functions that an expression can do without, with `@` for the actor.
const SPELT_OUT: [(&str, &str); 5] = [
    ("located(@)", "@"),
    ("width_of(&@->own_box)", "@->own_box.right - @->own_box.left"),
    ("height_of(&@->own_box)", "@->own_box.bottom - @->own_box.top"),
    ("centre_x_of(&@->own_box)", "(@->own_box.left + @->own_box.right) >> 1"),
    ("centre_y_of(&@->own_box)", "(@->own_box.top + @->own_box.bottom) >> 1"),
];

/// An enumerator that only scripts use may be in no file's DWARF.
fn with_numbers(expression: &str) -> String {
    let number_of = |word: &str| {
        let start = format!(" {word} = ");
        let rest = engine_sources("h").find_map(|text| text.split_once(&start))?.1;
        rest.split(is_apart).next()
    };
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(is_apart);
        let number = word.starts_with(char::is_uppercase).then(|| number_of(word)).flatten();
        number.map_or(piece.to_owned(), |number| piece.replacen(word, number, 1))
    };
    expression.split_inclusive(is_apart).map(replace).collect()
}

/// The properties that a debugger can read, each with its expression, which has `@` for the actor.
fn properties(project: &Project, generated: &Generated) -> Vec<(&'static Field, String)> {
    let is_present = |field: &&Field| {
        project.field(field.name).is_some()
            && field.module.is_none_or(|module| generated.modules.contains(module))
    };
    let expression_of = |field: &'static Field| {
        let read =
            SPELT_OUT.iter().fold(field.read.to_owned(), |it, (call, by)| it.replace(call, by));
        let has_call =
            read.match_indices('(').any(|(at, _)| read[..at].ends_with(char::is_alphabetic));
        (!has_call).then(|| (field, with_numbers(&read)))
    };
    FIELDS.iter().filter(is_present).filter_map(expression_of).collect()
}

/// Those that no other table shows.
pub(super) fn property_columns(project: &Project, generated: &Generated) -> String {
    let is_elsewhere = |name: &str| TEMPLATE.contains(&format!("\"{name}\""));
    let shown = properties(project, generated).into_iter().filter(|it| !is_elsewhere(it.0.name));
    let line = |(field, read): (&Field, String)| {
        format!("columns.{} = \"{}\"\n", field.name, read.replace('@', "(&it)"))
    };
    shown.map(line).collect()
}

fn section(heading: &str, entries: BTreeMap<String, String>) -> String {
    let lines: String =
        entries.iter().map(|(name, text)| format!("{name} = {}\n", quoted(text))).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
}

/// What a name alone means where the game has stopped in an actor's script.
pub(super) fn in_scripts(project: &Project, generated: &Generated) -> String {
    let is_global =
        |name| project.variables.get(name).is_some() || project.arrays.get(name).is_some();
    let properties = properties(project, generated).into_iter().filter(|it| !is_global(it.0.name));
    let properties = properties.map(|(field, read)| {
        // A variable of the actor's may have taken the name of the engine's field.
        let steps_aside = |piece: &str| {
            let word = piece.split(is_apart).next().unwrap_or_default();
            let is_taken = project.actor_variables.get(word).is_some();
            format!("self->{}{piece}", if is_taken { "engine_" } else { "" })
        };
        let mut pieces = read.split("@->");
        let start = pieces.next().unwrap_or_default().to_owned();
        (field.name.to_owned(), start + &pieces.map(steps_aside).collect::<String>())
    });
    let variables = (project.actor_variables.iter())
        .map(|variable| (identifier(&variable.name), format!("self->{}", variable.c)));
    section("[scripts.names]", properties.chain(variables).collect())
}

pub(super) fn of_fields(project: &Project, generated: &Generated) -> String {
    let stored = properties(project, generated).into_iter().filter_map(|(field, _)| {
        let word = field.read.trim_start_matches("(s16)").strip_prefix("@->")?;
        Some((field.name.to_owned(), word.to_owned()))
    });
    let variables = project.actor_variables.iter().map(|it| (identifier(&it.name), it.c.clone()));
    section("[field_names.Actor]", stored.chain(variables).filter(|(own, c)| own != c).collect())
}

/// Warns of each variable that cannot have its own name beside the tables of this `profile`.
pub(super) fn of_variables(project: &Project, generated: &Generated, profile: &str) -> String {
    let namesakes = &generated.namesakes;
    let mut names: BTreeMap<_, _> =
        namesakes.iter().map(|it| (it.in_scripts.clone(), it.own.clone())).collect();
    let variables = project.variables.iter().map(|it| (&it.name, &it.c, it.value.span, false));
    let arrays = project.arrays.iter().map(|it| (&it.name, &it.c, it.value.span, true));
    for (name, c, span, is_array) in variables.chain(arrays) {
        let own = identifier(name);
        let is_renamed = own != *c && namesakes.iter().all(|it| it.in_scripts != *c);
        let is_of_c = own.starts_with(char::is_uppercase)
            && TEMPLATE
                .lines()
                .filter(|line| !line.starts_with('#'))
                .any(|line| line.split(is_apart).any(|it| it == own));
        let is_table = own == "vdp_sprites"
            || [format!("[tables.{own}]"), format!("table = \"{own}\"")]
                .iter()
                .any(|it| profile.contains(it));
        let mistakes = &project.sources.mistakes;
        if is_renamed && (is_of_c || is_needed_by_profile(&own)) {
            mistakes.warn(span, format!("the debugger has another `{own}`, and calls this `{c}`; to avoid that, rename it"));
            continue;
        }
        if is_array && is_table {
            mistakes.warn(span, format!("in the debugger, `{own}[0]` is a row of the engine's table, and this is `*({own} + 0)`; to avoid that, rename it"));
        }
        names.extend(is_renamed.then(|| (own, c.clone())));
    }
    section("# Other names of the game's variables.\n[variables]", names)
}
