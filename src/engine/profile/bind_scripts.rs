//! What a profile says of a game's scripts, and the names that they have for the engine's fields.

use super::bind::{Binder, Bound};
use super::format::{self, Named, Text};
use super::probe::{Actions, Probe, ProbeTiming};
use crate::symbols::code_map::{Lines, SourceLine};
use crate::symbols::expression::{Call, Setting};
use crate::symbols::names::{Rewrite, check_name, suggestion};
use crate::symbols::scripts::{Scripts, Sharer, stem_of};
use crate::symbols::types::{Field, Kind, TypeId};
use crate::symbols::{Function, Symbols};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::sync::Arc;

/// The columns that a table of conditions must have.
const CONDITION_COLUMNS: [&str; 3] = ["source", "condition", "holds"];

/// Another name for a field of a struct.
pub(super) struct FieldName {
    owner: TypeId,
    old: Arc<str>,
    new: Field,
}

fn texts(list: &format::Texts) -> Vec<String> {
    list.0.iter().map(|text| text.text.clone()).collect()
}

/// The functions that are parts, by the name of the script that they were cut from.
fn parts_by_script<'a>(
    symbols: &'a Symbols,
    pattern: Option<&Text>,
) -> HashMap<&'a str, Vec<&'a Function>> {
    let mut parts: HashMap<_, Vec<_>> = HashMap::new();
    for function in symbols.functions() {
        if let Some(script) = pattern.and_then(|pattern| stem_of(&pattern.text, &function.name)) {
            parts.entry(script).or_default().push(function);
        }
    }
    parts
}

/// The new names come first, so that a place is called by them. A field whose name is taken steps aside.
fn with_names(fields: &[Field], names: &[&FieldName]) -> Vec<Field> {
    let is_taken = |field: &Field| names.iter().any(|name| name.new.name == field.name);
    let kept = fields.iter().map(|field| match is_taken(field) {
        true => Field { name: format!("engine_{}", field.name).into(), ..*field },
        false => field.clone(),
    });
    names.iter().map(|name| name.new.clone()).chain(kept).collect()
}

impl Binder<'_> {
    pub(super) fn bind_scripts(&mut self, written: &format::Scripts) -> Bound {
        let symbols = self.profile.scope.symbols.clone();
        let mut lines = symbols.lines.clone();
        let parts = parts_by_script(&symbols, written.parts.as_ref());
        let mut scripts = Scripts {
            files: written.files.0.iter().map(|file| lines.find_or_add(&file.text)).collect(),
            parts: parts.values().flatten().map(|part| part.start).collect(),
            hidden_locals: texts(&written.hidden_locals),
            numbered_locals: texts(&written.numbered_locals),
            ..Scripts::default()
        };
        for (file, numbers) in &written.events.0 {
            let file = self.script_line(&file.part(&format!("{}:1", file.text)), &lines)?.file;
            scripts.events.extend(numbers.iter().map(|&line| SourceLine { file, line }));
        }
        let mut by_function = IndexMap::<_, (Function, HashMap<String, u16>)>::new();
        for shared in &written.shared {
            let function = self.function_copies(&shared.function)?.swap_remove(0);
            let pieces = parts.get(&*function.name).into_iter().flatten().copied();
            let code = [&function].into_iter().chain(pieces);
            let run = |(from, own): &(Text, Text)| {
                Ok((self.script_line(from, &lines)?, self.script_line(own, &lines)?))
            };
            scripts.sharers.push(Sharer {
                name: shared.name.text.as_str().into(),
                code: code.map(|it| it.start..it.start.offset(it.size)).collect(),
                lines: shared.lines.0.iter().map(run).collect::<Bound<_>>()?,
            });
            let (_, numbers) =
                by_function.entry(function.start).or_insert((function, HashMap::new()));
            numbers.insert(shared.running.text.clone(), scripts.sharers.len() as u16);
        }
        for (function, numbers) in by_function.into_values() {
            let Some(running) = &written.running else {
                let message = "shared scripts need `running` in [scripts], to tell them apart";
                return Err(self.error(&written.shared[0].name.span, message));
            };
            self.probe_sharers(running, &function, numbers)?;
        }
        for (name, text) in &written.names.0 {
            check_name(&name.text).map_err(|message| self.error(&name.span, message))?;
            self.profile.scope.script_names.insert(name.text.clone(), text.text.clone());
        }
        if let Some(name) = &written.conditions {
            let columns = self.recorded.get(&name.text);
            if !columns.is_some_and(|all| CONDITION_COLUMNS.iter().all(|&it| all.contains_key(it)))
            {
                let needed = CONDITION_COLUMNS.join("`, `");
                let message = format!("probes must record `{needed}` in the table `{}`", name.text);
                return Err(self.error(&name.span, message));
            }
            self.profile.conditions = Some(name.text.clone());
        }
        self.scripts = Some((lines, scripts));
        Ok(())
    }

    fn script_line(&self, text: &Text, lines: &Lines) -> Bound<SourceLine> {
        let Some((file, Ok(line))) =
            text.text.rsplit_once(':').map(|(it, line)| (it, line.parse()))
        else {
            return Err(self.error(&text.span, "write a line as `FILE:NUMBER`"));
        };
        let unknown =
            || self.error(&text.span, format!("`{file}` is not among the `files`; add it"));
        Ok(SourceLine { file: lines.named(file).ok_or_else(unknown)?, line })
    }

    fn probe_sharers(
        &mut self,
        running: &Text,
        function: &Function,
        numbers: HashMap<String, u16>,
    ) -> Bound {
        let signature = function.signature.as_ref();
        let call = Some(Call { signature, has_returned: false, rewrite: Rewrite::None });
        let running = self.template(running, Setting { call, ..Setting::default() }, false)?;
        let actions = Actions { sharers: Some((running, numbers)), ..Actions::default() }.into();
        let timing = ProbeTiming::Reaching;
        self.profile.probes.push(Probe { address: function.start, timing, actions });
        Ok(())
    }

    pub(super) fn bind_field_names(&mut self, written: &Named<Named<Text>>) -> Bound {
        for (type_name, names) in &written.0 {
            for (new, old) in &names.0 {
                self.attempt(None, |binder| binder.bind_field_name(type_name, new, old))?;
            }
        }
        Ok(())
    }

    fn bind_field_name(&mut self, type_name: &Text, new: &Text, old: &Text) -> Bound {
        check_name(&new.text).map_err(|message| self.error(&new.span, message))?;
        let owner = self.sized_type(type_name)?;
        let fields = self.profile.scope.types.fields(owner).unwrap_or_default();
        let Some(field) = fields.iter().find(|field| *field.name == old.text) else {
            let near = suggestion(&old.text, fields.iter().map(|field| &*field.name));
            let message = format!("`{}` has no field `{}`{near}", type_name.text, old.text);
            return Err(self.missing(old, message));
        };
        let new = Field { name: new.text.as_str().into(), ..*field };
        self.field_names.push(FieldName { owner, old: field.name.clone(), new });
        Ok(())
    }

    /// Only once the profile's own expressions are compiled, which mean the fields as C has them.
    pub(super) fn give_field_names(&mut self) {
        let mut by_owner = IndexMap::<_, Vec<_>>::new();
        self.field_names.iter().for_each(|name| by_owner.entry(name.owner).or_default().push(name));
        for (owner, names) in by_owner {
            let types = &mut self.profile.scope.types;
            let fields = with_names(types.fields(owner).unwrap_or_default(), &names);
            types.get_mut(owner).kind = Kind::Struct(fields.into());
            let tables =
                self.tables.values_mut().map(|it| &mut it.0).chain(self.actors.values_mut());
            for table in tables.filter(|table| table.shape.row.type_id == owner) {
                let is_shown =
                    |name: &&FieldName| table.fields.iter().any(|it| it.name == name.old);
                let shown: Vec<_> = names.iter().copied().filter(is_shown).collect();
                table.fields = with_names(&table.fields, &shown);
            }
        }
    }
}
