//! Shares the generated C out among files. A small game's scripts are all in `game.c`. A large
//! one's are spread over more, which GCC compiles side by side and in less memory.

use super::scripts::Scripts;
use super::{Emitter, joined};
use crate::compile::code::{assembly, line_directive};
use crate::compile::label_name;
use crate::names::c_string;
use crate::output::SIGNATURE;
use crate::syntax::Verb;
use std::fmt::Write;

/// In lines of C.
pub(super) const LONGEST_FILE: usize = 2500;
const SCRIPTS: &str = "scripts";
const LONG_SCRIPTS: &str = "long_scripts";

/// Such a file is compiled with less optimisation, and so in a third of the time.
pub(crate) fn is_of_long_script(file: &str) -> bool {
    file.starts_with(LONG_SCRIPTS)
}

pub(crate) fn has_scripts(file: &str) -> bool {
    file == "game.c" || file.starts_with(SCRIPTS) || is_of_long_script(file)
}

pub(super) fn opening(contents: &str) -> String {
    format!("/* {contents}. {SIGNATURE}, and replaced at each build. */\n")
}

impl Emitter<'_> {
    /// `resources` are the definitions that scripts refer to.
    pub(super) fn files(&mut self, scripts: &Scripts, resources: &str) -> Vec<(String, String)> {
        let project = self.project;
        let variables = self.variables();
        let mut shared = String::new();
        for (index, label) in self.needs.labels.iter().enumerate() {
            let _ = writeln!(
                shared,
                "const char {}[] = {};",
                label_name(index, label),
                c_string(label)
            );
        }
        for group in project.named_groups.iter() {
            let types = group.value.iter().map(|&member| project.types[member].c.as_str());
            let _ =
                writeln!(shared, "const ActorType {}[] = {{{}, NO_TYPE}};", group.c, joined(types));
        }
        shared += resources;

        let mut header = opening("What the game's scripts refer to")
            + "#pragma once\n#include \"engine/engine.h\"\n\n";
        header += &format!(
            "{}\n{}{}",
            variables.declarations,
            self.data.declarations,
            declarations_of(&shared)
        );
        header.extend(
            project.triggers.iter().map(|trigger| format!("extern const Trigger {};\n", trigger.c)),
        );
        header.extend(scripts.functions.iter().map(|(function, _)| function.declarations.as_str()));

        let mut game =
            opening("The game's variables, scripts and tables") + "#include \"game.h\"\n\n";
        game += &format!("{}\n{shared}\n{}", variables.definitions, self.inline_code());
        let mut files = Vec::new();
        for (name, is_long) in [(SCRIPTS, false), (LONG_SCRIPTS, true)] {
            let mut room = 0;
            let of_kind = scripts.functions.iter().filter(|function| function.1 == is_long);
            for body in of_kind.flat_map(|(function, _)| &function.bodies) {
                if !scripts.are_spread || body.has_inline_code {
                    game += &format!("\n{}", body.text);
                    continue;
                }
                if room == 0 {
                    room = LONGEST_FILE;
                    files.push((
                        format!("{name}_{}.c", files.len() + 1),
                        opening("Some of the game's scripts") + "#include \"game.h\"\n",
                    ));
                }
                room = room.saturating_sub(body.lines);
                files.last_mut().into_iter().for_each(|file| file.1 += &format!("\n{}", body.text));
            }
        }
        let modules: String =
            self.needs.modules.iter().map(|name| format!("{{\"{name}\"}}, ")).collect();
        let _ = write!(game, "#line {} \"game.c\"\n{}", game.lines().count() + 2, self.tables);
        let _ = writeln!(game, "\nUSED const Module linked_modules[] = {{{modules}{{NULL}}}};");

        let assets = opening("The game's pictures and sound")
            + "#include \"engine/engine.h\"\n\n"
            + &self.drawings.definitions()
            + &self.data.text;
        files.extend([
            ("game.h".into(), header),
            ("game.c".into(), game),
            ("assets.c".into(), assets),
        ]);
        if !variables.namesakes.is_empty() {
            let start = opening("The game's variables whose names the engine has too")
                + "#include \"engine/numbers.h\"\n\n";
            files.insert(0, ("namesakes.c".into(), start + &variables.namesakes));
        }
        files
    }

    fn inline_code(&self) -> String {
        let sources = self.project.sources;
        let mut text = String::new();
        for node in self
            .project
            .nodes
            .iter()
            .filter(|node| matches!(node.verb, Verb::InlineC | Verb::Assembly))
        {
            text += &line_directive(sources, node.span);
            text += &if node.verb == Verb::InlineC {
                format!("{}\n", sources.text(node.span))
            } else {
                format!("__asm__({});\n", assembly(sources, node.span, false))
            };
        }
        text
    }
}

/// Each definition that other files may use starts a line with `const`.
fn declarations_of(definitions: &str) -> String {
    let named = definitions
        .lines()
        .filter(|line| line.starts_with("const "))
        .filter_map(|line| line.split_once(" = "));
    named.map(|(declared, _)| format!("extern {declared};\n")).collect()
}
