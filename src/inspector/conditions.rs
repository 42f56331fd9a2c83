//! How the conditions that scripts have tested in this frame came out, line by line.

use super::Inspector;
use crate::symbols::code_map::SourceLine;
use crate::symbols::value::Value;
use std::collections::HashMap;
use std::fmt;

/// All the tests of one condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outcomes {
    pub condition: String,
    /// In their order, each with whom it was for.
    pub tests: Vec<(String, bool)>,
}

impl Outcomes {
    pub fn times(&self, outcome: bool) -> usize {
        self.tests.iter().filter(|test| test.1 == outcome).count()
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.times(true), self.times(false)) {
            (1, 0) => write!(out, "true"),
            (0, 1) => write!(out, "false"),
            (held, 0) => write!(out, "true ×{held}"),
            (0, failed) => write!(out, "false ×{failed}"),
            (held, failed) => write!(out, "true ×{held}, false ×{failed}"),
        }
    }
}

impl Inspector {
    /// Of the frame that has just ended, or of the one under way as far as it has run.
    pub fn conditions(&self) -> HashMap<SourceLine, Vec<Outcomes>> {
        let mut by_line: HashMap<_, Vec<Outcomes>> = HashMap::new();
        let profile = self.profile();
        let Some(definition) = profile.conditions.as_ref().and_then(|it| profile.table(it)) else {
            return by_line;
        };
        let table = self.tables().read(definition);
        let mut files = HashMap::new();
        for row in &table.rows {
            let value = |name: &str| {
                let column = table.columns.iter().position(|column| &**column == name)?;
                Some(&row.cells.get(column)?.value)
            };
            let text = |name| value(name).map(Value::to_string).unwrap_or_default();
            let source = text("source");
            let Some((name, Ok(line))) = source.rsplit_once(':').map(|(it, at)| (it, at.parse()))
            else {
                continue;
            };
            let file =
                files.entry(name.to_owned()).or_insert_with(|| self.symbols().lines.named(name));
            let Some(file) = *file else { continue };
            let actor = value("actor").and_then(Value::number).filter(|&number| number >= 0.0);
            let whom = text("name") + &actor.map(|it| format!(" [{it}]")).unwrap_or_default();
            let test = (whom, value("holds").and_then(Value::number).is_some_and(|it| it != 0.0));
            let condition = text("condition");
            let of_line = by_line.entry(SourceLine { file, line }).or_default();
            match of_line.iter_mut().find(|known| known.condition == condition) {
                Some(known) => known.tests.push(test),
                None => of_line.push(Outcomes { condition, tests: vec![test] }),
            }
        }
        by_line
    }
}
