//! Fills in the profile: the steps and scripts that were linked, and where the events' marks are.

use super::Generated;
use crate::names::engine_sources;
use crate::project::Project;
use crate::toolchain::Linked;

/// Megascope reads profiles of up to 256 KiB.
const MOST_MARKS: usize = 5_000;

/// The steps of the four processes are the observed functions that are not these.
const NOT_STEPS: [&str; 3] = ["wait_for_frame", "mark_for_deletion", "send_to"];

fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| format!("\"{item}\"")).collect();
    format!(
        "[\n{}]",
        items.chunks(4).map(|row| format!("    {},\n", row.join(", "))).collect::<String>()
    )
}

fn steps() -> impl Iterator<Item = &'static str> {
    let lines = engine_sources("c").flat_map(str::lines);
    let names = lines
        .filter_map(|line| line.strip_prefix("OBSERVED ")?.split('(').next()?.rsplit(' ').next());
    names.filter(|name| !name.starts_with("warn_") && !NOT_STEPS.contains(name))
}

/// The engine's variables give way to the game's of the same name.
fn with_displaced_names(template: &str, generated: &Generated) -> String {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(is_apart);
        let is_displaced =
            generated.namesakes.iter().any(|namesake| namesake.displaces && namesake.own == word);
        if is_displaced { format!("engine_{piece}") } else { piece.to_owned() }
    };
    template.split_inclusive(is_apart).map(rename).collect()
}

pub(crate) fn write(project: &Project, generated: &Generated, linked: &Linked) -> String {
    let mut phases: Vec<_> = steps().chain(["vertical_interrupt"]).map(str::to_owned).collect();
    phases.sort();
    phases.extend(generated.functions.iter().cloned());
    phases.retain(|name| linked.functions.contains(name));
    let scripts =
        generated.functions.iter().filter(|name| linked.functions.contains(*name)).cloned();
    let marks = |section: &str| {
        let addresses = &linked.marks[section];
        if addresses.len() > MOST_MARKS {
            let message = format!(
                "the debugger's tables of conditions and scopes have room for only the first {MOST_MARKS} of this game's {}",
                addresses.len()
            );
            project.sources.mistakes.warn(project.settings.span, message);
        }
        list(addresses.iter().take(MOST_MARKS).map(|address| format!("{address:#x}")))
    };

    // A paragraph that starts with `# if NAME` is kept only where that holds.
    let holds = |name: &str| match name {
        "marks" | "held" | "failed" => !linked.marks[name].is_empty(),
        "scripts" => !generated.functions.is_empty(),
        _ => generated.modules.contains(name) || linked.functions.contains(name),
    };
    let template =
        with_displaced_names(include_str!("profile.toml"), generated).replace("\r\n", "\n");
    let kept =
        template.split("\n\n").filter_map(|paragraph| match paragraph.strip_prefix("# if ") {
            Some(rest) => {
                rest.split_once('\n').filter(|(name, _)| holds(name)).map(|(_, text)| text)
            }
            None => Some(paragraph),
        });
    let variables = project.actor_variables.iter().map(|variable| format!(", \"{}\"", variable.c));
    let mut text = (kept.collect::<Vec<_>>().join("\n\n").trim_end().to_owned() + "\n")
        .replace("$PHASES", &list(phases))
        .replace("$SCRIPTS", &list(scripts))
        .replace(
            "$NODE_CYCLES",
            if holds("scripts") {
                "sum(scripts, cycles, actor == &outer - &actors[0])"
            } else {
                "0"
            },
        )
        .replace("$MARKS", &marks("marks"))
        .replace("$HELD", &marks("held"))
        .replace("$FAILED", &marks("failed"))
        .replace("$NEEDS_ACTIVE", if project.settings.frame_needs_active { "1" } else { "0" })
        .replace(
            "$AFTER_FAILURE",
            if project.settings.failed_create_keeps_scope { "is as it was" } else { "is empty" },
        )
        .replace(", \"$VARIABLES\"", &variables.collect::<String>());
    for (name, limit) in project.settings.limits {
        text = text.replace(&format!("$MAX_{}", name.to_uppercase()), &limit.to_string());
    }
    if !generated.namesakes.is_empty() {
        text += "\n# The names that these variables have in the C.\n[variables]\n";
        text.extend(
            generated.namesakes.iter().map(|it| format!("{} = \"{}\"\n", it.in_scripts, it.own)),
        );
    }
    text
}
