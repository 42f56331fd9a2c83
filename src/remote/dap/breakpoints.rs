//! An editor's breakpoints. Each request replaces a whole group, such as those of one file.

use super::code::{Sources, parse_reference};
use super::wire::Request;
use crate::console::address::Address;
use crate::debug::provenance::Sought;
use crate::debug::watchpoint::Watchpoint;
use crate::engine::Inspector;
use crate::engine::code::{Breakpoint, BreakpointId, Trigger};
use crate::symbols::machine::Location;
use crate::symbols::value::Place;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;

const FAULTS: &str = "faults";
const LAG: &str = "lag";
/// Besides the two above, each is a trigger's word.
const FILTERS: [(&str, &str); 5] = [
    (FAULTS, "Faults and crashes"),
    (LAG, "Lag frames"),
    ("vint", "Vertical interrupt"),
    ("hint", "Horizontal interrupt"),
    ("dma", "DMA"),
];

pub(super) fn filters() -> Value {
    let filter =
        |(name, label)| json!({ "filter": name, "label": label, "default": name == FAULTS });
    FILTERS.map(filter).into()
}

pub(super) fn data_id(place: &Place) -> String {
    format!("{}/{}", place.location.pointer(), place.size)
}

fn sought_by(data_id: &str) -> Option<Sought> {
    let (pointer, size) = data_id.split_once('/')?;
    Some(Sought::Memory(Location::from_pointer(pointer.parse().ok()?), size.parse().ok()?))
}

/// The fields of all four kinds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Asked {
    line: Option<u32>,
    name: Option<String>,
    instruction_reference: Option<String>,
    offset: Option<i64>,
    data_id: Option<String>,
    access_type: Option<String>,
    condition: Option<String>,
    hit_condition: Option<String>,
}

impl Asked {
    fn breakpoint(self, path: &str, line_shift: u32, inspector: &Inspector) -> Result<Breakpoint> {
        let trigger = match &self {
            Self { line: Some(line), .. } => {
                Trigger::Line { path: path.into(), line: line.saturating_add(line_shift) }
            }
            Self { name: Some(name), .. } => inspector.parse_trigger(name)?,
            Self { instruction_reference: Some(reference), offset, .. } => {
                Trigger::Address(Address::new(parse_reference(reference, *offset)?))
            }
            Self { data_id, access_type, .. } => Trigger::Watch(Watchpoint {
                sought: data_id.as_deref().and_then(sought_by).context("this names no place")?,
                reads: matches!(access_type.as_deref(), Some("read" | "readWrite")),
                writes: access_type.as_deref() != Some("read"),
            }),
        };
        let from_hit = match self.hit_condition.unwrap_or_default().trim() {
            "" => 0,
            text => (text.trim_start_matches(">=").trim().parse().ok())
                .context("a hit count is the number of the first hit that stops, such as 10")?,
        };
        let condition = self.condition.unwrap_or_default().trim().into();
        Ok(Breakpoint { condition, from_hit, ..Breakpoint::new(trigger) })
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// By the request's command, and its file if it has one.
    members: HashMap<(String, String), Vec<BreakpointId>>,
    pub ignores_faults: bool,
}

impl Groups {
    pub fn reason_for(&self, id: BreakpointId) -> &'static str {
        let group = self.members.iter().find(|(_, members)| members.contains(&id));
        match group.map(|((command, _), _)| command.as_str()) {
            Some("setFunctionBreakpoints") => "function breakpoint",
            Some("setInstructionBreakpoints") => "instruction breakpoint",
            Some("setDataBreakpoints") => "data breakpoint",
            _ => "breakpoint",
        }
    }

    pub fn set(
        &mut self,
        request: &Request,
        sources: &mut Sources,
        inspector: &mut Inspector,
    ) -> Result<Value> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Source {
            path: String,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Arguments {
            source: Source,
            breakpoints: Vec<Asked>,
        }
        let Arguments { source: Source { path }, breakpoints } = request.arguments()?;
        sources.note_editors_path(&path, inspector);
        let convert = |asked: Asked| asked.breakpoint(&path, sources.line_shift, inspector);
        let wanted = breakpoints.into_iter().map(convert).collect();
        Ok(self.replace((request.command.clone(), path), wanted, sources.line_shift, inspector))
    }

    pub fn set_filters(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Value> {
        #[derive(Deserialize)]
        struct Arguments {
            filters: Vec<String>,
        }
        let Arguments { mut filters } = request.arguments()?;
        let mut take = |name| filters.extract_if(.., |filter| filter == name).count() > 0;
        (inspector.breaks.on_fault, inspector.breaks.on_lag) = (take(FAULTS), take(LAG));
        self.ignores_faults = !inspector.breaks.on_fault;
        let wanted = filters.iter().map(|word| inspector.parse_trigger(word).map(Breakpoint::new));
        self.replace((request.command.clone(), String::new()), wanted.collect(), 0, inspector);
        Ok(Value::Null)
    }

    /// One that stays as it was keeps its number and its hits.
    fn replace(
        &mut self,
        group: (String, String),
        wanted: Vec<Result<Breakpoint>>,
        line_shift: u32,
        inspector: &mut Inspector,
    ) -> Value {
        let members = self.members.entry(group).or_default();
        let mut old = std::mem::take(members);
        let mut set = |breakpoint: Result<Breakpoint>| -> Result<Value> {
            let breakpoint = breakpoint?;
            let mut all = inspector.breakpoints().iter();
            let id = match all.find(|set| old.contains(&set.id) && set.asked == breakpoint) {
                Some(same) => same.id,
                None => inspector.add_breakpoint(breakpoint)?,
            };
            old.retain(|&other| other != id);
            members.push(id);
            let mut answer = json!({ "id": id.0, "verified": true });
            let set = inspector.breakpoints().iter().find(|set| set.id == id);
            if let Some(source) = set.and_then(|set| set.line) {
                answer["line"] = source.line.saturating_sub(line_shift).into();
            }
            Ok(answer)
        };
        let refusal =
            |error: anyhow::Error| json!({ "verified": false, "message": error.to_string() });
        let answers: Vec<_> =
            wanted.into_iter().map(|one| set(one).unwrap_or_else(refusal)).collect();
        old.into_iter().for_each(|id| inspector.remove_breakpoint(id));
        json!({ "breakpoints": answers })
    }
}
