//! `inspect`: the engine's state at the end of a frame.

use super::edits::Edits;
use super::events::{self, EventStop};
use super::narrator::{Narrator, conclude, conclude_early};
use super::options::{PlayOptions, last_frame};
use super::{Verdict, actors_report, text_report};
use crate::engine::actors::Actor;
use crate::engine::compare::{Difference, differences};
use crate::engine::tables::export::ByName;
use crate::engine::tables::{Table, TableDefinition};
use crate::inspector::Inspector;
use crate::inspector::reports::{FrameReport, Growth};
use crate::symbols::expression::Expression;
use crate::symbols::value::Value;
use crate::terminal::{self, tell};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

const EXAMPLES: &str = "\
Examples:
  megascope inspect game.bin --frame 600 --press start@60
  megascope inspect game.bin --frame 600 --to 659 --json
  megascope inspect game.bin --frame 600 --to 659 --eval 'actors[0].x'
  megascope inspect game.bin --frame 600 --event 3 --eval speed
  megascope inspect game.bin --frame 600 --csv actors
  megascope inspect game.bin --frame 600 --compare 590
  megascope inspect game.bin --frame 60 --until 'lives == 0' --to 10000
  megascope inspect game.bin --frame 60 --until-lag
  megascope inspect game.bin --frame 600 --set 'lives=9@100' --freeze 'timer=99@100'

The exit status is 1 if what --until waits for does not happen.";

const USUAL_SEARCH_FRAMES: u64 = 36_000;
/// Enough to replay the frames before a lag frame.
const RECENT_HISTORY_BYTES: usize = 8 << 20;

/// Show a frame's actors, tables, phases and timing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Inspect {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// The frame at whose end to look, or from which to search
    #[arg(long, value_name = "N", required_unless_present = "search")]
    frame: Option<u64>,
    /// Show every frame up to this one, or search this far [default for a search: 36000 more]
    #[arg(long, value_name = "M")]
    to: Option<u64>,
    /// Print one line of JSON for each frame
    #[arg(long)]
    json: bool,
    /// Print this C expression's value alone
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["csv", "table", "compare"])]
    eval: Option<String>,
    /// Print this table alone, as CSV
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["json", "table", "compare"])]
    csv: Option<String>,
    /// Show only this table, in full; repeatable
    #[arg(long, value_name = "TABLE")]
    table: Vec<String>,
    /// Show what changed in the tables since this earlier frame
    #[arg(long, value_name = "FRAME")]
    compare: Option<u64>,
    /// Look at the start of the frame's Nth event, counted from 1, in a game with scripts
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with_all = ["to", "search"])]
    event: Option<u32>,
    /// List the frame's events in their order, in a game with scripts
    #[arg(long, conflicts_with_all = ["event", "to", "search", "eval", "csv", "table", "compare"])]
    events: bool,
    /// How many levels of phases to print as text
    #[arg(long, value_name = "N", default_value_t = 3)]
    depth: usize,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    edits: Edits,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(clap::Args)]
#[group(id = "search")]
struct Search {
    /// Show the first frame at whose end this is true
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,
    /// Show the first lag frame, and the phase that grew in it
    #[arg(long)]
    until_lag: bool,
    /// Show the first frame in which the scene changes
    #[arg(long)]
    until_scene: bool,
}

#[derive(Serialize)]
struct JsonFrame<'a> {
    #[serde(flatten)]
    report: &'a FrameReport,
    actors: &'a [Actor],
    tables: ByName<'a>,
    /// At the frame's end, innermost first.
    stack: Vec<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a EventStop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<&'a [Difference]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    growth: &'a [Growth],
}

/// A run with all that the arguments name looked up, so that a mistake shows before it starts.
struct Inspection<'a> {
    arguments: &'a Inspect,
    inspector: Inspector,
    narrator: Narrator,
    expression: Option<Expression>,
    tables: Vec<TableDefinition>,
    compared: Option<Vec<Arc<Table>>>,
    event: Option<EventStop>,
    has_printed: bool,
}

impl Inspect {
    pub fn run(self) -> Result<Verdict> {
        let Search { until, until_lag, until_scene } = &self.search;
        let is_search = until.is_some() || *until_lag || *until_scene;
        let earliest = self.compare.or(self.frame).unwrap_or(u64::MAX);
        let needs_history = *until_lag
            || self.events
            || self.event.is_some()
            || !(self.json || self.eval.is_some() || self.csv.is_some());
        let inspector = self.options.inspector_for(
            self.rom.as_deref(),
            earliest,
            needs_history.then_some(RECENT_HISTORY_BYTES),
        )?;
        ensure!(
            !*until_scene || inspector.profile().has_scene(),
            "{}: no scene is known in this game, so --until-scene would never stop; name it with `scene` in a profile, or use --until EXPR",
            inspector.game().name()
        );
        let first = self.frame.or(self.compare).unwrap_or(inspector.play.moment().frame);
        let last = last_frame(
            first,
            self.to.or(is_search.then(|| first.saturating_add(USUAL_SEARCH_FRAMES))),
        )?;
        let condition = until
            .as_ref()
            .map(|text| {
                inspector.expressions().compile_condition(text).with_context(|| format!("`{text}`"))
            })
            .transpose()?;
        // Frames that are printed as they go show their own progress.
        let is_silent = is_search || !io::stdout().is_terminal();
        let narrator = Narrator::new(&inspector, if is_silent { last } else { first });
        let mut inspection = Inspection::new(&self, inspector, narrator)?;
        if let Some(frame) = self.compare {
            ensure!(
                frame <= first,
                "--compare {frame} comes after --frame {first}; give it the earlier frame"
            );
            inspection.run_through(frame)?;
            inspection.compared = Some(inspection.read_tables());
        }
        let mut out = BufWriter::new(terminal::output());
        if self.events || self.event.is_some() {
            inspection.show_events(&mut out, first)?;
            out.flush()?;
            return inspection.conclude(first).map(|()| Verdict::Success);
        }
        let mut is_found = false;
        let mut fault = None;
        let mut was_read = false;
        for frame in first..=last {
            inspection.run_through(frame)?;
            let truth =
                condition.as_ref().map(|it| inspection.inspector.expressions().truth_of(it));
            is_found = truth == Some(Ok(true)) || self.search.is_met(&inspection.inspector);
            fault = truth.and_then(Result::err);
            was_read |= fault.is_none();
            if is_found {
                inspection.narrator.progress.clear();
            }
            if is_found || !is_search {
                inspection.print(&mut out)?;
            }
            if is_found {
                break;
            }
        }
        out.flush()?;
        inspection.conclude(last)?;
        if let (Some(text), Some(fault)) = (until, fault.filter(|_| !was_read && !is_found)) {
            bail!(
                "`{text}` could not be read on any frame from {first} to {last}: {fault}; correct it, or search further with --to"
            );
        }
        if is_search && !is_found {
            tell(format_args!(
                "it did not happen from frame {first} to frame {last}; --to searches further"
            ));
            return Ok(Verdict::Failure);
        }
        Ok(Verdict::Success)
    }
}

impl Search {
    fn is_met(&self, inspector: &Inspector) -> bool {
        let summary = inspector.reports.summaries().last();
        summary.is_some_and(|now| {
            self.until_lag && now.timing.lag || self.until_scene && now.scene_changed
        })
    }
}

impl<'a> Inspection<'a> {
    fn new(arguments: &'a Inspect, inspector: Inspector, narrator: Narrator) -> Result<Self> {
        let compile = |text: &String| {
            inspector.expressions().compile(text).with_context(|| format!("`{text}`"))
        };
        arguments.edits.check(&inspector)?;
        let all = &inspector.profile().tables;
        let named = |name: &String| {
            inspector.profile().table(name).cloned().ok_or_else(|| {
                let names: Vec<_> = all.iter().take(20).map(|table| &*table.name).collect();
                anyhow!(
                    "{}: there is no table `{name}`; use one of {}",
                    inspector.game().name(),
                    names.join(", ")
                )
            })
        };
        let chosen: Vec<_> =
            arguments.table.iter().chain(&arguments.csv).map(named).collect::<Result<_>>()?;
        let is_shown = |table: &&TableDefinition| arguments.json || !table.is_folded;
        Ok(Self {
            arguments,
            narrator,
            // At an event it may name locals, which are known only there.
            expression: arguments
                .eval
                .as_ref()
                .filter(|_| arguments.event.is_none())
                .map(compile)
                .transpose()?,
            tables: if chosen.is_empty() {
                all.iter().filter(is_shown).cloned().collect()
            } else {
                chosen
            },
            compared: None,
            event: None,
            has_printed: false,
            inspector,
        })
    }

    fn run_through(&mut self, last: u64) -> Result<()> {
        for frame in self.inspector.play.moment().frame..=last {
            self.narrator.run_frame(&mut self.inspector);
            self.arguments.edits.make(&mut self.inspector, frame)?;
        }
        Ok(())
    }

    fn show_events(&mut self, out: &mut impl Write, frame: u64) -> Result<()> {
        self.inspector.require_events()?;
        let present = self.inspector.play.moment().frame;
        ensure!(present <= frame, "frame {frame} has run already; ask for a later one");
        if let Some(before) = frame.checked_sub(1) {
            self.run_through(before)?;
        }
        let wanted = self.arguments.event;
        let mut stops = events::run_through(&mut self.inspector, frame, wanted);
        let Some(wanted) = wanted else {
            return events::list(out, &stops, self.arguments.json);
        };
        let count = stops.len();
        ensure!(
            count == wanted as usize,
            "frame {frame} has no event {wanted}: it has {count}, which --events lists"
        );
        self.event = stops.pop();
        if let Some(text) = &self.arguments.eval {
            let compiled = self.inspector.stack().compile(0, text);
            self.expression = Some(compiled.with_context(|| format!("`{text}`"))?);
        }
        self.print(out)
    }

    /// `last` is the frame that a search would have run to.
    fn conclude(&mut self, last: u64) -> Result<()> {
        self.arguments.edits.warn_of_those_after(last);
        match self.inspector.play.shown_frame() >= Some(last) {
            true => conclude(&mut self.inspector)?,
            false => conclude_early(&mut self.inspector)?,
        }
        for unknown in self.inspector.game().take_unknown_names() {
            ensure!(!unknown.is_certain, unknown.message);
            terminal::warn(unknown.message);
        }
        Ok(())
    }

    fn read_tables(&self) -> Vec<Arc<Table>> {
        self.tables.iter().map(|table| self.inspector.tables().read(table)).collect()
    }

    fn print(&mut self, out: &mut impl Write) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.has_printed, true);
        let arguments = self.arguments;
        let inspector = &self.inspector;
        let frame = inspector.play.shown_frame().unwrap_or(0);
        if let (Some(expression), Some(text)) = (&self.expression, &arguments.eval) {
            let value = inspector
                .expressions()
                .value_of(expression)
                .with_context(|| format!("`{text}` at frame {frame}"))?
                .value;
            let text = match value {
                _ if arguments.json => serde_json::to_string(&value)?,
                Value::Pointer { target, .. } => target.address.get().to_string(),
                _ => value.to_string(),
            };
            return Ok(writeln!(out, "{text}")?);
        }
        let tables = self.read_tables();
        if arguments.csv.is_some() {
            let csv = tables.iter().map(|table| table.to_csv()).collect::<String>();
            return Ok(match arguments.to {
                None => out.write_all(csv.as_bytes()),
                Some(_) => text_report::csv_with_frame(out, &csv, frame, is_first),
            }?);
        }
        let report = inspector.report();
        let changes_since = |old: &Vec<Arc<Table>>| {
            old.iter().zip(&tables).flat_map(|(old, new)| differences(old, new)).collect()
        };
        let differences: Option<Vec<_>> = self.compared.as_ref().map(changes_since);
        let growth = if report.timing.lag {
            inspector.reports.growth(&inspector.play, frame)
        } else {
            Vec::new()
        };
        if arguments.json {
            let differences = differences.as_deref();
            let growth = &growth[..];
            serde_json::to_writer(
                &mut *out,
                &JsonFrame {
                    report: &report,
                    actors: &inspector.tables().actors(),
                    tables: ByName(&tables),
                    stack: inspector
                        .stack()
                        .entries()
                        .into_iter()
                        .map(|entry| entry.function)
                        .collect(),
                    event: self.event.as_ref(),
                    differences,
                    growth,
                },
            )
            .map_err(io::Error::from)?;
            return Ok(writeln!(out)?);
        }
        if !is_first {
            writeln!(out)?;
        }
        if let Some(event) = &self.event {
            event.write_with_locals(out)?;
        }
        text_report::frame(out, &report, &growth, arguments.depth)?;
        if let Some(advice) = inspector.game().advice().filter(|_| is_first) {
            writeln!(out, "\n{advice}")?;
        }
        match (differences, arguments.compare) {
            (Some(differences), Some(since)) => text_report::differences(out, &differences, since)?,
            _ if arguments.table.is_empty() => {
                actors_report::actors(out, &inspector.tables().actors(), inspector.profile())?;
                text_report::overview(out, &tables, &inspector.profile().tables)?
            }
            _ => tables
                .iter()
                .try_for_each(|table| text_report::table(out, table, usize::MAX, usize::MAX))?,
        }
        Ok(())
    }
}
