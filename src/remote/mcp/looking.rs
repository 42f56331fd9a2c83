//! The tools that only look at the present, or at what led to it.

use super::playing::position;
use super::{Answer, Tool, Workbench};
use crate::engine::phases::{Phase, by_label};
use crate::files::png_of;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::globals::{self, Global, Reading};
use crate::inspector::{Cpu, Inspector, why};
use crate::symbols::code_map::SourceLine;
use crate::symbols::names::suggestion;
use crate::symbols::value::Value;
use crate::text_file;
use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;

const PHASE_LEVELS: usize = 2;
const LINES_BEFORE: u32 = 10;
const LINES_SHOWN: usize = 30;
const INSTRUCTIONS_BEFORE: usize = 6;
const INSTRUCTIONS_SHOWN: usize = 20;
const LARGEST_SOURCE: u64 = 16 << 20;

/// Shows the screen, as a PNG picture.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Look {}

impl Tool for Look {
    const NAME: &str = "look";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let picture = bench.inspector.console().picture();
        let answer = position(&bench.inspector).with("size", [picture.width(), picture.height()]);
        Ok(answer.with_picture(png_of(picture)?))
    }
}

/// Gives the scene, the live actors, the names of the game's tables, and where the frame's processor
/// time went. An actor's `x` and `y` are in the game's own units, and its `box` is left, top, width and
/// height on the screen. With `table`, it gives that table's rows instead, with all their fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Inspect {
    /// A table's name. An expression reaches its rows as `NAME[INDEX].FIELD`.
    table: Option<String>,
    /// Only the rows for which this C condition on their fields is true, such as `$index >= 20`.
    rows_where: Option<String>,
}

/// Calls of one name share a line.
fn add_phases(phases: Vec<&Phase>, path: &str, level: usize, lines: &mut Vec<String>) {
    for (name, calls) in by_label(phases) {
        lines.push(format!("{path}{name}: {}", calls.iter().map(|call| call.cycles).sum::<u32>()));
        if level < PHASE_LEVELS {
            let children = calls.iter().flat_map(|call| &call.children).collect();
            add_phases(children, &format!("{path}{name} > "), level + 1, lines);
        }
    }
}

fn overview(inspector: &Inspector) -> Answer {
    let (report, profile) = (inspector.report(), inspector.profile());
    let actors = inspector.tables().actors().into_iter().map(|actor| {
        let row = profile.actors.table(&actor.table).map(|table| table.name_of_row(actor.index));
        let mut shown = json!({"row": row, "name": actor.name, "x": actor.x, "y": actor.y, "box": actor.bounds});
        if actor.player {
            shown["player"] = true.into();
        }
        shown
    });
    let mut phases = Vec::new();
    add_phases(report.phases.iter().collect(), "", 1, &mut phases);
    let growth = report.timing.lag.then(|| inspector.reports.growth(&inspector.play, report.frame));
    position(inspector)
        .with_even_nothing("actors", actors.collect::<Vec<_>>())
        .with("actors_are_guessed", profile.actors.has_guesses().then_some(true))
        .with("tables", profile.tables.iter().map(|table| &table.name).collect::<Vec<_>>())
        .with("timing", report.timing)
        .with(
            "cause_of_lag",
            growth.iter().flatten().take(3).map(ToString::to_string).collect::<Vec<_>>(),
        )
        .with("cycles_of_phases", phases)
}

impl Tool for Inspect {
    const NAME: &str = "inspect";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &bench.inspector;
        let Some(name) = self.table else {
            ensure!(self.rows_where.is_none(), "`rows_where` needs `table`");
            return Ok(overview(inspector));
        };
        let profile = inspector.profile();
        let definition = profile.table(&name).with_context(|| {
            let near = suggestion(&name, profile.tables.iter().map(|table| &*table.name));
            format!("there is no table `{name}`{near}; without arguments, this lists them")
        })?;
        let mut table = Arc::unwrap_or_clone(inspector.tables().read(definition));
        if let Some(condition) = &self.rows_where {
            let wanted = inspector.tables().rows_meeting(definition, condition)?;
            table.rows.retain(|row| wanted.as_ref().is_none_or(|it| it.contains(&row.index)));
        }
        Ok(Answer::default().with("count", table.rows.len()).with_even_nothing("rows", table))
    }
}

/// Lists the game's global variables with their types and values, to learn the names that
/// expressions take. A long list is cut short, so give `search`. For an array's rows, use `inspect`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Variables {
    /// Only the variables and the structs' fields whose names hold these words. This also finds the library's.
    search: Option<String>,
}

impl Tool for Variables {
    const NAME: &str = "variables";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &bench.inspector;
        let scope = &inspector.profile().scope;
        let all = globals::list(scope);
        ensure!(
            !all.is_empty(),
            "no variable has a name; load the game's symbols, or call `discover`"
        );
        let mut found =
            globals::search(&all, self.search.as_deref().unwrap_or_default(), &scope.types);
        if self.search.is_none() && found.iter().any(|global| !global.is_folded) {
            found.retain(|global| !global.is_folded);
        }
        let reading = Reading { inspector, earlier: None };
        let line = |Global { item, .. }: &Global| {
            format!(
                "{}: {} = {}",
                item.name,
                item.type_name(&scope.types),
                reading.cell(item).value
            )
        };
        Ok(Answer::default()
            .with_even_nothing("variables", found.iter().map(line).collect::<Vec<_>>()))
    }
}

/// Gives the present value of a C expression. It may name the game's variables, fields, enumerators and
/// types, the locals where the game has stopped, `$d0` to `$a7`, `$frame` and `$scene`. Also:
/// `*(u16*)0xFF0010`, `count(TABLE, CONDITION)`, `list(TABLE, VALUE)`, `called(FUNCTION)` for this
/// frame's calls, and `$actors`, a table with `name`, `player`, `x` and `y`. It changes nothing,
/// and cannot call the game's functions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Evaluate {
    /// Such as `actors[3].x`.
    expression: String,
}

impl Tool for Evaluate {
    const NAME: &str = "evaluate";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let (inspector, text) = (&bench.inspector, &self.expression);
        // Between frames, a local of the loop that waits would hide a global.
        let cell = match inspector.play.moment().is_between_frames() {
            true => inspector.expressions().evaluate(text),
            false => inspector.stack().evaluate(0, text),
        };
        let value = cell.with_context(|| format!("`{text}`"))?.value;
        if let Value::Unreadable(fault) = value {
            bail!("`{text}`: {fault}");
        }
        Ok(Answer::default().with_even_nothing("value", value))
    }
}

/// Finds the function and the source line that last wrote a variable, with the calls that led there,
/// and follows the value back to where it came from. It can also explain a pixel. It searches all of
/// the play up to the present, and needs no breakpoint.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Why {
    /// A variable or a field, such as `actors[3].x`, or an address.
    expression: Option<String>,
    /// Passes over writes that stored the same value again.
    #[serde(default)]
    changed: bool,
    /// In place of `expression`: the x and y of a pixel, from the top left.
    pixel: Option<[usize; 2]>,
}

impl Tool for Why {
    const NAME: &str = "why";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let why = bench.inspector.why();
        let text = match (self.expression, self.pixel) {
            (Some(text), None) => text,
            (None, Some([x, y])) => {
                return Ok(Answer::default().with_lines("explanation", why.pixel(x, y)?));
            }
            _ => bail!("give one of `expression` and `pixel`"),
        };
        let found = match why.ask(&text, self.changed)? {
            why::Answer::Found(found) => found,
            why::Answer::NotFound { name, first_frame } => {
                let done = if self.changed { "changed" } else { "written" };
                let explanation = format!("{name} has not been {done} since frame {first_frame}");
                return Ok(Answer::default().with_lines("explanation", explanation));
            }
        };
        let write = &found.write;
        Ok(Answer::default()
            .with("frame", write.frame)
            .with("old", &write.old)
            .with("new", &write.new)
            .with("function", &write.function)
            .with("file", &write.file)
            .with("line", write.line)
            .with("pc", write.pc.to_string())
            .with_lines("explanation", &found))
    }
}

/// Shows the source around a place in the game's code, or the instructions where there is no source
/// under the server's folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Code {
    /// A function, `FILE:LINE` or an address. Without it, where the 68000 stands.
    at: Option<String>,
}

impl Workbench {
    /// A ROM's symbols can name any file, so only those in the server's folder are shown.
    fn source_around(&self, SourceLine { file, line }: SourceLine) -> Option<Vec<String>> {
        let path = self.inspector.game().find_source(file).filter(|it| self.folder.holds(it))?;
        let text = text_file::read(&path, LARGEST_SOURCE).ok()?;
        let lines =
            (1..).zip(text.lines()).skip_while(|&(at, _)| at < line.saturating_sub(LINES_BEFORE));
        Some(lines.take(LINES_SHOWN).map(|(at, text)| format!("{at}: {text}")).collect())
    }
}

impl Tool for Code {
    const NAME: &str = "code";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &bench.inspector;
        let stack = inspector.stack();
        let (line, address) = match &self.at {
            Some(text) => Trigger::parse(text, &stack)?.first_place(&inspector.play)?,
            None => {
                let frame = stack.frames().into_iter().next().context("nothing has run yet")?;
                (frame.source, frame.pc)
            }
        };
        let lines = &inspector.symbols().lines;
        let line = line.or_else(|| lines.at(address));
        let answer = Answer::default()
            .with("file", line.map(|it| &lines.file(it.file).name))
            .with("line", line.map(|it| it.line))
            .with("address", address.to_string());
        if let Some(source) = line.and_then(|line| bench.source_around(line)) {
            return Ok(answer.with("source", source));
        }
        let (cpu, address) =
            address.on_z80_side().map_or((Cpu::M68k, address.get()), |own| (Cpu::Z80, own.into()));
        let listing = inspector.listing(cpu);
        let first = listing.address_before(address, INSTRUCTIONS_BEFORE);
        let instructions = listing.lines(first, INSTRUCTIONS_SHOWN).into_iter().map(|it| {
            let label = it.label.map(|label| format!("{label}: ")).unwrap_or_default();
            format!("0x{:06X} {label}{}", it.address, it.text)
        });
        Ok(answer.with("instructions", instructions.collect::<Vec<_>>()))
    }
}
