//! Writes a project as C: `project.h` for the engine, `game.h` and `game.c` for its scripts and
//! tables, and `assets.c`.

mod actors;
mod data;
mod files;
mod header;
mod objects;
mod pictures;
mod placements;
pub(crate) mod profile;
mod profile_names;
mod resources;
mod scenes;
mod scripts;
mod sharing;
mod sleepers;
mod sound;
mod sprites;
mod variables;

use crate::assets::sheet::Sheet;
use crate::compile::{Needs, Thing};
use crate::names::{Identifiers, Namesake};
use crate::project::Project;
use crate::source::Span;
use data::Data;
pub(crate) use files::{has_scripts, is_of_long_script};
pub(crate) use scenes::SceneUsage;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Generated {
    /// Each with its name.
    pub(crate) files: Vec<(String, String)>,
    pub(crate) modules: BTreeSet<&'static str>,
    /// The scripts' functions.
    pub(crate) functions: Vec<String>,
    pub(crate) script_count: usize,
    sharers: Vec<sharing::Sharer>,
    events: BTreeSet<crate::compile::code::Place>,
    pub(crate) scenes: Vec<SceneUsage>,
    pub(crate) namesakes: Vec<Namesake>,
    /// The wait that sets the size of a thread.
    pub(crate) largest_wait: Option<Span>,
}

struct Emitter<'a> {
    project: &'a Project<'a>,
    names: Identifiers,
    needs: Needs,
    /// One that could not be read has no frames.
    sheets: Vec<Sheet>,
    /// Pictures and sound, for `assets.c`.
    data: Data,
    drawings: sprites::Drawings,
    /// The tables of `game.c`.
    tables: String,
    /// The sizes of the modules' arrays, each the most that any scene needs.
    rooms: BTreeMap<&'static str, usize>,
}

/// Its mistakes are noted. If there are any, what it gives is not fit to compile.
pub(crate) fn generate(project: &Project, names: Identifiers, is_debug: bool) -> Generated {
    let mistakes = &project.sources.mistakes;
    let read = |sprite| mistakes.note(Sheet::read(project, sprite)).unwrap_or_default();
    let mut emitter = Emitter {
        project,
        names,
        needs: Needs::default(),
        sheets: project.sprites.iter().map(|sprite| read(sprite.value)).collect(),
        data: Data::default(),
        drawings: Default::default(),
        tables: String::new(),
        rooms: BTreeMap::new(),
    };
    let scripts = emitter.scripts(is_debug);
    let resources = emitter.resources();
    emitter.definitions(&scripts);
    emitter.temporary_triggers(&scripts);
    let scenes = emitter.scenes(&scripts);
    emitter.warn_of_static_moves();
    let mut files = emitter.files(&scripts, &resources);
    files.push(("project.h".into(), emitter.header(is_debug)));
    Generated {
        files,
        largest_wait: emitter.needs.largest_wait,
        modules: emitter.needs.modules,
        script_count: scripts.count,
        functions: scripts.names,
        sharers: scripts.sharers,
        events: scripts.events,
        namesakes: emitter.names.namesakes,
        scenes,
    }
}

impl Emitter<'_> {
    /// The value, or an empty one once its mistake is noted.
    fn noted<T: Default>(&self, result: crate::mistakes::Result<T>) -> T {
        self.project.sources.mistakes.note(result).unwrap_or_default()
    }

    fn make_room(&mut self, name: &'static str, size: usize) {
        let room = self.rooms.entry(name).or_default();
        *room = size.max(*room);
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

    fn warn_of_static_moves(&self) {
        for &(index, span) in &self.needs.moved {
            if !self.needs.dynamic.contains(&index) && !self.needs.children.contains(&index) {
                let name = &self.project.types[index].name;
                let message = format!(
                    "`{name}` is static and will refuse this; write `dynamic` or `moving` in it"
                );
                self.project.sources.mistakes.warn(span, message);
            }
        }
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
