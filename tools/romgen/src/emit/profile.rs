//! Fills in the profile: the steps, modules and scripts that were linked.

use super::sharing::Sharer;
use super::{Generated, joined, profile_names};
use crate::compile::code::Place;
use crate::names::{engine_sources, is_apart};
use crate::project::Project;
use crate::toolchain::Linked;

pub(super) const TEMPLATE: &str = include_str!("profile.toml");
/// Megascope reads none longer.
const LONGEST_PROFILE: usize = 256 << 10;
/// The keys of `[scripts]` that are the same for every game.
const SCRIPTS: &str = r#"parts = "*_part_#"
numbered_locals = "*__#"
hidden_locals = ["script", "thread", "values", "*_#", "*_"]
running = "{script->name} ({script->source})"
"#;

/// The steps of the four processes are the observed functions that are not these.
const NOT_STEPS: [&str; 3] = ["wait_for_frame", "mark_for_deletion", "send_to"];

/// JSON's escapes are TOML's too.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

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

    // A paragraph that starts with `# if NAME` is kept only where that holds.
    let holds = |name: &str| match name {
        "marks" | "held" | "failed" => linked.marks.contains(name),
        "components" => project.most_components() > 1,
        "scripts" => !generated.functions.is_empty(),
        _ => generated.modules.contains(name) || linked.functions.contains(name),
    };
    let template = with_displaced_names(TEMPLATE, generated).replace("\r\n", "\n");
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
        .replace("$PROPERTIES\n", &profile_names::property_columns(project, generated))
        .replace("$SELF", "(*(Actor**)($call_sp + 4))")
        .replace("$SCRIPT", "(*(Script**)($call_sp + 8))")
        .replace("$OWNER", "(actors + $index / $COMPONENTS)")
        .replace("$COMPONENTS", &project.most_components().to_string())
        .replace("$NEEDS_ACTIVE", if project.settings.frame_needs_active { "1" } else { "0" })
        .replace(
            "$AFTER_FAILURE",
            if project.settings.failed_create_keeps_scope { "is as it was" } else { "is empty" },
        )
        .replace(", \"$VARIABLES\"", &variables.collect::<String>());
    for (name, limit) in project.settings.limits {
        text = text.replace(&format!("$MAX_{}", name.to_uppercase()), &limit.to_string());
    }
    if project.actor_variables.get("order").is_some() {
        text = text.replace("columns.order =", "columns.engine_order =");
    }
    text += &profile_names::of_variables(project, generated, &text);
    text += &profile_names::of_fields(project, generated);
    text += &scripts_section(project, generated, linked);
    let shared = shared_scripts(project, generated);
    if text.len() + shared.len() <= LONGEST_PROFILE {
        return text + &shared;
    }
    let message =
        "too many scripts are alike for the debugger to tell them apart; build with --debug";
    project.sources.mistakes.warn(project.settings.span, message);
    text
}

fn scripts_section(project: &Project, generated: &Generated, linked: &Linked) -> String {
    let files = &project.sources.files;
    let names = joined(files.iter().map(|file| quoted(&file.name)));
    let mut text = format!("\n[scripts]\nfiles = [{names}]\n{SCRIPTS}");
    if linked.marks.contains("held") || linked.marks.contains("failed") {
        text += "conditions = \"conditions\"\n";
    }
    for (index, file) in files.iter().enumerate() {
        let lines = generated.events.range((index, 0)..(index + 1, 0)).map(|place| place.1);
        text += &format!("events.{} = [{}]\n", quoted(&file.name), joined(lines));
    }
    text + &profile_names::in_scripts(project, generated)
}

fn shared_scripts(project: &Project, generated: &Generated) -> String {
    let place =
        |(file, line): Place| quoted(&format!("{}:{line}", project.sources.files[file].name));
    let describe = |Sharer { name, function, running, lines }: &Sharer| {
        let lines =
            joined(lines.iter().map(|&(from, own)| format!("{} = {}", place(from), place(own))));
        format!(
            "\n[[scripts.shared]]\nname = \"{name}\"\nfunction = \"{function}\"\nrunning = {}\nlines = {{ {lines} }}\n",
            quoted(running)
        )
    };
    generated.sharers.iter().map(describe).collect()
}
