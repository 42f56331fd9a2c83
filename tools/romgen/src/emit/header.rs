//! `project.h`: what the engine must know of the game as it is compiled.

use super::Emitter;
use super::data::rows;
use super::files::opening;
use super::variables::LONGEST_KEPT_TEXT;
use crate::MODULES;
use crate::project::Table;
use crate::syntax::{Node, Verb};

/// The sizes that only some modules need. C has no empty array, so each is at least 1.
const ROOMS: [&str; 8] = [
    "MOST_TILE_KEYS",
    "MOST_SLEEPERS",
    "MOST_SLEEPER_WORDS",
    "MOST_CHANGEABLE_ROWS",
    "MOST_CHANGEABLE_COLUMNS",
    "MOST_TILE_ANIMATIONS",
    "MOST_STREAMED_TILES",
    "MOST_STREAMED_FRAMES",
];
const FIRST_EVENTS: [&str; 10] = [
    "NONE",
    "UPDATE",
    "START",
    "EXIT",
    "PAUSE",
    "ACTIVATE",
    "DEACTIVATE",
    "ANIMATION_END",
    "ENTER",
    "LEAVE",
];

fn c_names<T>(table: &Table<T>) -> impl Iterator<Item = &str> + Clone {
    table.iter().map(|entry| entry.c.as_str())
}

impl Emitter<'_> {
    pub(super) fn header(&self, is_debug: bool) -> String {
        let project = self.project;
        let mut text = opening("The game's limits, modules and names") + "#pragma once\n\n";
        text.extend(
            self.numbers_for_engine(is_debug)
                .iter()
                .map(|(name, value)| format!("#define {name} {value}\n")),
        );
        for namesake in self.names.namesakes.iter().filter(|namesake| namesake.displaces) {
            text += &format!(
                "/* The game has a variable of this name. */\n#define {0} engine_{0}\n",
                namesake.own
            );
        }
        text += "\n#ifndef __ASSEMBLER__\n#define ACTOR_VARIABLES";
        text.extend(
            project.actor_variables.iter().map(|variable| {
                format!(" \\\n    {}{};", variable.value.stored_type(), variable.c)
            }),
        );

        let first = FIRST_EVENTS.map(|name| format!("EVENT_{name}"));
        let (own, others) = first.split_at(first.len() - 2);
        let events = (own.iter().map(String::as_str).chain(c_names(&project.animation_ends)))
            .chain(others.iter().map(String::as_str))
            .chain(c_names(&project.messages))
            .chain(c_names(&project.timers));
        let first_touch = events.clone().count();
        let packed = "typedef enum __attribute__((packed))";
        text += &format!(
            "\n\ntypedef {} GroupBits;\n",
            if project.groups.len() > 16 { "u32" } else { "u16" }
        );
        text += &format!(
            "{packed} {} ActorType;\n",
            rows(c_names(&project.types).chain(["NO_TYPE"]), 6)
        );
        text += &format!("{packed} {} Event;\n", rows(events.chain(c_names(&project.groups)), 4));
        text += &format!(
            "/* From here on, an event is a touch of a group. */\n#define EVENT_COLLIDE {first_touch}\n"
        );
        text += &format!("enum {};\n", rows(c_names(&project.scenes).chain(["BOOT_SCENE"]), 4));
        text + &format!(
            "enum {};\n#endif\n",
            rows(c_names(&project.animations).chain(["NO_ANIMATION"]), 4)
        )
    }

    fn numbers_for_engine(&self, is_debug: bool) -> Vec<(String, usize)> {
        let (project, needs) = (self.project, &self.needs);
        let settings = &project.settings;
        let collides_with_own = |group: &str| {
            let watches = |line: &Node| line["group"].as_name() == Some(group);
            project.types.iter().any(|actor| {
                actor.value.is_in(group) && actor.value.lines(Verb::OnCollide).any(watches)
            })
        };
        let groups = project.groups.names().enumerate().take(32);
        let self_colliding =
            groups.map(|(index, name)| usize::from(collides_with_own(name)) << index).sum();
        let numbers = [
            ("PROJECT_FORMAT", settings.format as usize),
            ("DEBUG_BUILD", is_debug.into()),
            ("FRAME_NEEDS_ACTIVE", settings.frame_needs_active.into()),
            ("KEPT_WORDS", needs.kept_words.max(1)),
            ("TYPE_COUNT", project.types.len().max(1) + 1),
            ("GROUP_COUNT", project.groups.len().max(1)),
            ("SPRITE_COUNT", project.sprites.len().max(1)),
            ("SELF_COLLIDING_GROUPS", self_colliding),
            ("FIRST_SCENE", settings.first_scene),
            ("READS_SECOND_PAD", needs.reads_second_pad.into()),
            ("READS_SIX_BUTTONS", needs.reads_six_buttons.into()),
            ("WAITS_IN_PAUSE", (needs.waits_in_pause && needs.modules.contains("threads")).into()),
            ("SCROLLS_BY_LINE", self.rooms.get("SCROLLS_BY_LINE").copied().unwrap_or(0)),
            ("MOST_TEXT_VALUES", needs.most_text_values.max(1)),
            ("MOST_CHOICES", needs.most_choices.max(1)),
            ("LONGEST_SPEECH", needs.longest_speech.max(1)),
            ("LONGEST_KEPT_TEXT", LONGEST_KEPT_TEXT),
        ];
        let rooms = ROOMS.map(|name| (name, self.rooms.get(name).copied().unwrap_or(0).max(1)));
        let limits = settings
            .limits
            .map(|(name, limit)| (format!("MAX_{}", name.to_uppercase()), limit as usize));
        let modules = MODULES.iter().map(|name| {
            (format!("USES_{}", name.to_uppercase()), needs.modules.contains(name).into())
        });
        numbers
            .into_iter()
            .chain(rooms)
            .map(|(name, value)| (name.into(), value))
            .chain(limits)
            .chain(modules)
            .collect()
    }
}
