//! Writes a project as C: `project.h`, `game.c` for its scripts and tables, and `assets.c`.

mod actors;
mod data;
mod header;
mod placements;
pub(crate) mod profile;
mod resources;
mod scenes;
mod scripts;
mod sound;

use crate::assets::scene::Scenery;
use crate::assets::sheet::Sheet;
use crate::compile::code::{assembly, line_directive};
use crate::compile::{Needs, Thing, label_name};
use crate::mistakes::{Mistake, Result};
use crate::names::{Identifiers, c_string};
use crate::project::{Kind, Project};
use crate::source::Span;
use crate::syntax::Verb;
use data::Data;
use std::collections::BTreeSet;

pub(crate) struct Generated {
    pub(crate) header: String,
    pub(crate) game: String,
    pub(crate) assets: String,
    pub(crate) modules: BTreeSet<&'static str>,
    /// The scripts' functions.
    pub(crate) functions: Vec<String>,
    pub(crate) script_count: usize,
    /// Each scene's name, tiles and colours.
    pub(crate) scenes: Vec<(String, usize, usize)>,
    pub(crate) warnings: Vec<Mistake>,
    /// The wait that sets the size of a thread.
    pub(crate) largest_wait: Option<Span>,
}

struct Emitter<'a> {
    project: &'a Project<'a>,
    names: Identifiers,
    needs: Needs,
    sheets: Vec<Sheet>,
    /// Pictures and sound, for `assets.c`.
    data: Data,
    /// The tables of `game.c`.
    tables: String,
}

pub(crate) fn generate(project: &Project, names: Identifiers, is_debug: bool) -> Result<Generated> {
    let sheets = project
        .sprites
        .iter()
        .map(|sprite| Sheet::read(project, sprite.value))
        .collect::<Result<_>>()?;
    let sceneries: Vec<_> = project
        .scenes
        .iter()
        .map(|scene| Scenery::read(project, scene.value))
        .collect::<Result<_>>()?;
    let mut emitter = Emitter {
        project,
        names,
        needs: Needs::default(),
        sheets,
        data: Data::default(),
        tables: String::new(),
    };
    let scripts = emitter.scripts()?;
    let resources = emitter.resources()?;
    emitter.definitions(&scripts)?;
    let triggers = emitter.temporary_triggers(&scripts)?;
    let scenes = emitter.scenes(&scripts, &sceneries)?;

    let mut game = String::from(
        "/* The game's variables, scripts and tables. Written by romgen, and replaced at each build. */\n#include \"engine/engine.h\"\n\n",
    );
    game += &emitter.variables();
    for (index, label) in emitter.needs.labels.iter().enumerate() {
        game +=
            &format!("static const char {}[] = {};\n", label_name(index, label), c_string(label));
    }
    game += &format!("\n{}{resources}{triggers}\n", emitter.data.declarations);
    for node in
        project.nodes.iter().filter(|node| matches!(node.verb, Verb::InlineC | Verb::Assembly))
    {
        let text = project.sources.text(node.span);
        game += &line_directive(project.sources, node.span);
        game += &if node.verb == Verb::InlineC {
            format!("{text}\n")
        } else {
            format!("__asm__({});\n", assembly(project.sources, node.span, false))
        };
    }
    let modules = emitter.needs.modules.iter().map(|name| format!("{{\"{name}\"}}, "));
    emitter.tables += &format!(
        "\nUSED const Module linked_modules[] = {{{}{{NULL}}}};\n",
        modules.collect::<String>()
    );
    game += &scripts.text;
    game += &format!("#line {} \"game.c\"\n{}", game.lines().count() + 2, emitter.tables);

    Ok(Generated {
        header: header::write(project, &emitter.needs, is_debug),
        game,
        warnings: emitter.static_moves(),
        largest_wait: emitter.needs.largest_wait,
        assets: emitter.data.text,
        modules: emitter.needs.modules,
        script_count: scripts.count,
        functions: scripts.functions,
        scenes,
    })
}

impl Emitter<'_> {
    fn variables(&self) -> String {
        let mut text = String::new();
        for variable in self.project.variables.iter() {
            let first = variable.value.first;
            let value = if variable.value.is_global && first.bits != 0 {
                format!(" = {}", first.bits)
            } else {
                String::new()
            };
            text += &format!("USED {} {}{value};\n", stored_type(first.kind), variable.c);
        }
        let uses_arrays = self.needs.modules.contains("arrays");
        let mut of_scenes = String::new();
        for array in self.project.arrays.iter() {
            let c = &array.c;
            let length = array.value.length;
            let descriptor = &array.value.descriptor;
            let has_values = array.value.is_global && !array.value.first.is_empty();
            let values = if has_values {
                format!(" = {{{}}}", joined(&array.value.first))
            } else {
                String::new()
            };
            text += &format!("USED s16 {c}[{length}]{values};\n");
            if uses_arrays {
                text += &format!(
                    "const Array {descriptor} = {{{}, {c}, {length}}};\n",
                    c_string(&array.name)
                );
            }
            if !array.value.is_global {
                of_scenes += &format!("&{descriptor}, ");
            }
        }
        if uses_arrays {
            text += &format!("const Array *const scene_arrays[] = {{{of_scenes}NULL}};\n");
        }
        text + "\n"
    }

    /// All that `first` can bring into a scene, and itself.
    fn brought_by(&self, first: Thing) -> BTreeSet<Thing> {
        let mut found = BTreeSet::from([first]);
        let mut open = vec![first];
        while let Some(bringer) = open.pop() {
            let brought =
                self.needs.brings.iter().filter(|pair| pair.0 == bringer).map(|pair| pair.1);
            open.extend(brought.filter(|&thing| found.insert(thing)));
        }
        found
    }

    fn static_moves(&self) -> Vec<Mistake> {
        let is_refused = |index: &usize| {
            !self.needs.dynamic.contains(index) && !self.needs.children.contains(index)
        };
        let moves = self.needs.moved.iter().filter(|moved| is_refused(&moved.0));
        let warn = |&(index, span): &(usize, crate::source::Span)| {
            span.mistake(format!(
                "`{}` is static and will refuse this; write `dynamic` or `moving` in it",
                self.project.types[index].name
            ))
        };
        moves.map(warn).collect()
    }
}

fn stored_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Whole => "s16",
        Kind::Fraction => "fraction",
        Kind::Actor => "Handle",
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
