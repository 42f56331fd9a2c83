//! The game's and the scenes' variables and arrays, and the table of those that are saved.

use super::data::rows;
use super::{Emitter, joined};
use crate::mistakes::Result;
use crate::names::c_string;
use crate::project::{Constant, Kind};
use crate::syntax::{Node, Shape, Verb};
use std::fmt::Write;

pub(super) const LONGEST_KEPT_TEXT: usize = 80;
/// A slot of the save RAM, less its header. Each value has six bytes more for its name and length.
const MOST_SAVED_BYTES: usize = 0x4000 - 8;

#[derive(Default)]
pub(super) struct Variables {
    pub(super) declarations: String,
    pub(super) definitions: String,
    /// The definitions that must be compiled apart from the engine.
    pub(super) namesakes: String,
}

impl Emitter<'_> {
    pub(super) fn variables(&mut self) -> Variables {
        let project = self.project;
        let mut written = Variables::default();
        for (index, variable) in project.variables.iter().enumerate() {
            let (c, first, room) = (&variable.c, variable.value.first, &variable.value.room);
            let has_value =
                variable.value.is_global && (first.bits != 0 || first.kind == Kind::Text);
            self.define(&mut written, first.kind, c, "", has_value.then(|| project.written(first)));
            if first.kind == Kind::Text {
                let _ = writeln!(written.declarations, "extern char {room}[];");
                let _ = writeln!(written.definitions, "char {room}[LONGEST_KEPT_TEXT + 1];");
            }
            if matches!(variable.name.as_str(), "gravity" | "jump")
                && !self.needs.variables_read.contains(&index)
            {
                let name = &variable.name;
                let message = format!(
                    "nothing reads this, and it does not change how actors move; for that, set `Hero.{name}`"
                );
                project.sources.mistakes.warn(variable.value.span, message);
            }
        }
        let uses_arrays = self.needs.modules.contains("arrays");
        let mut of_scenes = String::new();
        for array in project.arrays.iter() {
            let (c, kind, length, descriptor) =
                (&array.c, array.value.kind, array.value.length, &array.value.descriptor);
            let has_values = array.value.is_global && !array.value.first.is_empty();
            let values = has_values.then(|| {
                format!(
                    "{{{}}}",
                    joined(array.value.first.iter().map(|&first| project.written(first)))
                )
            });
            self.define(&mut written, kind, c, &format!("[{length}]"), values);
            if uses_arrays {
                let _ = writeln!(written.declarations, "extern const Array {descriptor};");
                let _ = writeln!(
                    written.definitions,
                    "const Array {descriptor} = {{{}, {c}, {length}, {}}};",
                    c_string(&array.name),
                    kind.stored_words() * 2
                );
            }
            if !array.value.is_global {
                of_scenes += &format!("&{descriptor}, ");
            }
        }
        if uses_arrays {
            let _ = writeln!(
                written.definitions,
                "const Array *const scene_arrays[] = {{{of_scenes}NULL}};"
            );
        }
        let texts: Vec<_> =
            project.texts.borrow().iter().map(c_string).chain(["NULL".into()]).collect();
        let _ =
            writeln!(written.definitions, "const char *const first_texts[] = {};", rows(&texts, 1));
        if texts.len() > 1 {
            self.needs.modules.insert("strings");
        }
        if project.saves_anything() || self.needs.modules.contains("saves") {
            self.needs.modules.insert("saves");
            written.definitions += &self.saved_values();
        }
        written
    }

    fn define(
        &self,
        written: &mut Variables,
        kind: Kind,
        c: &str,
        length: &str,
        value: Option<String>,
    ) {
        let (c_type, value) =
            (kind.stored_type(), value.map_or(String::new(), |value| format!(" = {value}")));
        let Some(namesake) = self.names.namesakes.iter().find(|namesake| namesake.in_scripts == c)
        else {
            let _ = writeln!(written.declarations, "extern {c_type}{c}{length};");
            let _ = writeln!(written.definitions, "USED {c_type}{c}{length}{value};");
            return;
        };
        let own = &namesake.own;
        let symbol = if namesake.displaces { own } else { c };
        let _ = writeln!(written.declarations, "extern {c_type}{c}{length} __asm__(\"{symbol}\");");
        let _ = writeln!(written.namesakes, "{c_type}{own}{length} __asm__(\"{symbol}\"){value};");
    }

    /// A value whose kind changes from one build to the next is another value.
    fn saved_values(&self) -> String {
        let project = self.project;
        let hash = |name: &str, kind: Kind| {
            crc32fast::hash(format!("{name} {}", kind.c_type().trim()).as_bytes())
        };
        let mut items = Vec::new();
        for variable in project.variables.iter().filter(|variable| variable.value.is_saved) {
            let (c, kind) = (&variable.c, variable.value.first.kind);
            let (place, bytes, text) = match kind {
                Kind::Text => (variable.value.room.clone(), LONGEST_KEPT_TEXT + 1, format!("&{c}")),
                _ => (format!("&{c}"), kind.stored_words() * 2, "NULL".into()),
            };
            items.push((
                format!("{{{:#x}, {place}, {bytes}, {text}}}", hash(&variable.name, kind)),
                bytes,
                variable.value.span,
            ));
        }
        for array in project.arrays.iter().filter(|array| array.value.is_saved) {
            let bytes = array.value.length as usize * array.value.kind.stored_words() * 2;
            items.push((
                format!(
                    "{{{:#x}, {}, {bytes}, NULL}}",
                    hash(&array.name, array.value.kind),
                    array.c
                ),
                bytes,
                array.value.span,
            ));
        }
        let total: usize = items.iter().map(|item| item.1 + 6).sum();
        if let Some(largest) =
            items.iter().max_by_key(|item| item.1).filter(|_| total > MOST_SAVED_BYTES)
        {
            let message = format!(
                "too much is saved: {total} bytes, and there is room for {MOST_SAVED_BYTES}; shorten this"
            );
            project.sources.mistakes.add(largest.2.mistake(message));
        }
        format!(
            "const SavedValue saved_values[] = {};\n",
            rows(items.into_iter().map(|item| item.0).chain(["{0}".into()]), 1)
        )
    }

    /// The function that gives a scene's variables their first values, or `NULL`.
    pub(super) fn reset_function(&mut self, name: &str, scene: &Node) -> Result<String> {
        let project = self.project;
        let assign =
            |place: String, value: Constant| format!("    {place} = {};\n", project.written(value));
        let mut body = String::new();
        for line in scene.children(Verb::Variable) {
            body += &assign(
                project.variables.find(&line["name"])?.c.clone(),
                project.first_value(line)?,
            );
        }
        for line in scene.children(Verb::Array) {
            let Shape::Index(written, _) = &line["declaration"].shape else { continue };
            let array = project.arrays.find(written)?;
            let items = project.first_items(line)?.1.into_iter().enumerate();
            body.extend(items.map(|(index, value)| assign(format!("{}[{index}]", array.c), value)));
        }
        if body.is_empty() {
            return Ok("NULL".into());
        }
        let function = self.names.fresh(&format!("reset_{name}_variables"));
        self.tables += &format!("static void {function}(void)\n{{\n{body}}}\n\n");
        Ok(function)
    }
}
