//! `project.h`: what the engine must know of the game as it is compiled.

use super::data::rows;
use super::stored_type;
use crate::MODULES;
use crate::compile::Needs;
use crate::project::{Project, Table};
use crate::syntax::Verb;

fn c_names<T>(table: &Table<T>) -> impl Iterator<Item = &str> + Clone {
    table.iter().map(|entry| entry.c.as_str())
}

pub(super) fn write(project: &Project, needs: &Needs, is_debug: bool) -> String {
    let settings = &project.settings;
    let collides_with_own = |group: &str| {
        let watches = |line: &crate::syntax::Node| line["group"].as_name() == Some(group);
        project.types.iter().any(|actor| {
            actor.value.is_in(group) && actor.value.lines(Verb::OnCollide).any(watches)
        })
    };
    let groups = project.groups.names().enumerate();
    let self_colliding: usize =
        groups.map(|(index, name)| usize::from(collides_with_own(name)) << index).sum();
    let mut numbers = vec![
        ("DEBUG_BUILD".to_owned(), is_debug.into()),
        ("FRAME_NEEDS_ACTIVE".into(), settings.frame_needs_active.into()),
        ("KEPT_WORDS".into(), needs.kept_words.max(1)),
        ("TYPE_COUNT".into(), project.types.len().max(1)),
        ("GROUP_COUNT".into(), project.groups.len().max(1)),
        ("SELF_COLLIDING_GROUPS".into(), self_colliding),
        ("FIRST_SCENE".into(), settings.first_scene),
    ];
    numbers.extend(
        settings
            .limits
            .map(|(name, limit)| (format!("MAX_{}", name.to_uppercase()), limit as usize)),
    );
    numbers.extend(MODULES.iter().map(|name| {
        (format!("USES_{}", name.to_uppercase()), needs.modules.contains(name).into())
    }));

    let mut text = String::from(
        "/* The game's limits, modules and names. Written by romgen, and replaced at each build. */\n#pragma once\n\n",
    );
    text.extend(numbers.iter().map(|(name, value)| format!("#define {name} {value}\n")));
    text += "#define ACTOR_VARIABLES";
    text.extend(
        project
            .actor_variables
            .iter()
            .map(|variable| format!(" \\\n    {} {};", stored_type(variable.value), variable.c)),
    );

    let steps =
        ["NONE", "UPDATE", "START", "EXIT", "PAUSE", "ACTIVATE", "DEACTIVATE", "ENTER", "LEAVE"]
            .map(|name| format!("EVENT_{name}"));
    let events = (steps.iter().map(String::as_str))
        .chain(c_names(&project.messages))
        .chain(c_names(&project.timers));
    let first_touch = events.clone().count();
    let packed = "typedef enum __attribute__((packed))";
    text += &format!(
        "\n\n{packed} {} ActorType;\n",
        rows(c_names(&project.types).chain(["NO_TYPE"]), 6)
    );
    text += &format!("{packed} {} Event;\n", rows(events.chain(c_names(&project.groups)), 4));
    text += &format!(
        "/* From here on, an event is a touch of a group. */\n#define EVENT_COLLIDE {first_touch}\n"
    );
    text += &format!("enum {};\n", rows(c_names(&project.scenes).chain(["BOOT_SCENE"]), 4));
    text + &format!("enum {};\n", rows(c_names(&project.animations).chain(["NO_ANIMATION"]), 4))
}
