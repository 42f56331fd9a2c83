//! `variables`: the game's globals at the end of a frame.

use super::Verdict;
use super::narrator::{Narrator, conclude};
use super::options::PlayOptions;
use crate::inspector::globals::{self, Global, Grid, Item, Line, RamCopy, Reading};
use crate::symbols::names::suggestion;
use crate::symbols::value::Value;
use crate::terminal::{self, tell};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope variables game.bin --frame 600
  megascope variables game.bin --frame 600 score
  megascope variables game.bin --frame 600 board --json

A * marks what the frame changed. The exit status is 1 if the search finds nothing.";

const WIDEST_SUMMARY: usize = 72;
/// A larger grid is printed only for a search.
const LONGEST_SIDE_UNASKED: u32 = 32;

/// Show the game's global variables
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Variables {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// Words that a variable's or a field's name must hold. A whole name shows it in full
    search: Option<String>,
    /// The frame at whose end to look
    #[arg(long, value_name = "N")]
    frame: u64,
    /// List the library's variables too, as a search and --json do
    #[arg(long)]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Serialize)]
struct JsonFrame<'a> {
    frame: u64,
    variables: Vec<JsonVariable<'a>>,
}

#[derive(Serialize)]
struct JsonVariable<'a> {
    name: &'a str,
    address: u32,
    size: u32,
    #[serde(rename = "type")]
    type_name: Option<String>,
    file: Option<&'a str>,
    folded: bool,
    changed: Option<bool>,
    value: Value,
}

impl Variables {
    pub fn run(mut self) -> Result<Verdict> {
        let is_search = |word: &mut PathBuf| {
            self.search.is_none()
                && !word.exists()
                && word.to_string_lossy().chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        if let Some(word) = self.rom.take_if(is_search) {
            self.search = Some(word.to_string_lossy().into_owned());
        }
        let mut inspector = self.options.inspector_for(self.rom.as_deref(), self.frame, None)?;
        let all = globals::list(&inspector.profile().scope);
        let game = inspector.game().name();
        ensure!(
            !all.is_empty(),
            "{game}: no variable has a name; give its symbols with --symbols, or name some in a profile"
        );
        let search = self.search.as_deref().unwrap_or_default();
        let found = globals::search(&all, search, &inspector.profile().scope.types);
        let mut narrator = Narrator::new(&inspector, self.frame);
        let mut earlier = None;
        if let Some(before) = self.frame.checked_sub(1) {
            narrator.run_through(&mut inspector, before);
            earlier = RamCopy::of_present(&inspector).filter(|copy| copy.frame == before);
        }
        narrator.run_through(&mut inspector, self.frame);
        narrator.progress.clear();
        conclude(&mut inspector)?;

        let reading = Reading { inspector: &inspector, earlier: earlier.as_ref() };
        let mut out = BufWriter::new(terminal::output());
        match self.json {
            true => self.print_json(&mut out, &found, &reading)?,
            false => self.print_text(&mut out, &found, &reading)?,
        }
        out.flush()?;
        if found.is_empty() {
            let near = suggestion(search, all.iter().map(|global| &*global.item.name));
            tell(format_args!("{game}: no variable's name holds `{search}`{near}"));
            return Ok(Verdict::Failure);
        }
        Ok(Verdict::Success)
    }

    fn print_json(
        &self,
        out: &mut impl Write,
        found: &[Global],
        reading: &Reading,
    ) -> io::Result<()> {
        let variables = found.iter().map(|Global { item, file, is_folded }| JsonVariable {
            name: &item.name,
            address: item.place.location.address.get(),
            size: item.place.size,
            type_name: (!item.is_plain_bytes()).then(|| item.type_name(reading.types())),
            file: file.as_deref(),
            folded: *is_folded,
            changed: reading.earlier.map(|_| reading.former(item).is_some()),
            value: reading.whole(item),
        });
        let frame = JsonFrame { frame: self.frame, variables: variables.collect() };
        serde_json::to_writer(&mut *out, &frame)?;
        writeln!(out)
    }

    fn print_text(
        &self,
        out: &mut impl Write,
        found: &[Global],
        reading: &Reading,
    ) -> io::Result<()> {
        let shows_folded = self.all || self.search.is_some() || found.iter().all(|it| it.is_folded);
        let (shown, folded): (Vec<_>, Vec<_>) =
            found.iter().partition(|global| shows_folded || !global.is_folded);
        let lines: Vec<_> = shown.iter().flat_map(|it| self.lines_of(&it.item, reading)).collect();
        let widest = |text: &dyn Fn(usize, &Item, usize) -> String| {
            let letters = lines.iter().filter_map(|(depth, line)| match line {
                Line::Item { item, own_name_at, .. } => Some(text(*depth, item, *own_name_at)),
                _ => None,
            });
            letters.map(|text| text.chars().count()).max().unwrap_or(0)
        };
        let name_of = |depth: usize, item: &Item, own_name_at: usize| {
            plain(&format!("{}{}", "  ".repeat(depth), &item.name[own_name_at..]))
        };
        let type_of = |item: &Item| plain(&item.type_name(reading.types()));
        let names = widest(&name_of);
        let types = widest(&|_, item, _| type_of(item));
        for (depth, line) in &lines {
            match line {
                Line::Item { item, own_name_at, is_open } => {
                    let mark = if reading.former(item).is_some() { '*' } else { ' ' };
                    let name = name_of(*depth, item, *own_name_at);
                    let type_name = type_of(item);
                    let is_spread = *is_open == Some(true)
                        && !item.is_scalar()
                        && !item.holds_characters(reading.types());
                    let value = match is_spread {
                        true => String::new(),
                        false => shortened(&plain(&reading.cell(item).value.to_string())),
                    };
                    let at = item.place.location;
                    let line = format!("{mark} {name:names$}  {at}  {type_name:types$}  {value}");
                    writeln!(out, "{}", line.trim_end())?;
                }
                Line::ColumnNumbers(grid) => print_grid(out, grid, *depth, reading)?,
                Line::Row(..) => {}
            }
        }
        if !folded.is_empty() {
            writeln!(out, "\nWith --all: {} more, the library's or without a type", folded.len())?;
        }
        Ok(())
    }

    /// Pointers are not followed, since they may lead round in a circle.
    fn lines_of(&self, item: &Item, reading: &Reading) -> Vec<(usize, Line)> {
        if self.search.as_ref().is_some_and(|search| search.trim().eq_ignore_ascii_case(&item.name))
        {
            return globals::outline(item, reading, &|part| !part.is_scalar() || part == item);
        }
        let mut lines = globals::outline(item, reading, &|part| part == item && !part.is_scalar());
        let is_worth_opening = lines.get(1).is_some_and(|(_, line)| match line {
            Line::ColumnNumbers(grid) => {
                grid.has_two_dimensions()
                    && (self.search.is_some()
                        || grid.rows.max(grid.columns) <= LONGEST_SIDE_UNASKED)
            }
            _ => reading.types().fields(item.place.type_id).is_some(),
        });
        if !is_worth_opening {
            lines = globals::outline(item, reading, &|_| false);
        }
        lines
    }
}

fn print_grid(
    out: &mut impl Write,
    grid: &Grid,
    depth: usize,
    reading: &Reading,
) -> io::Result<()> {
    let cells: Vec<_> = reading.values_in(grid).map(|value| plain(&value.to_string())).collect();
    let numbers: Vec<_> = (0..grid.columns).map(|column| column.to_string()).collect();
    let width = cells.iter().chain(&numbers).map(|it| it.chars().count()).max().unwrap_or(0) + 1;
    let spaced =
        |cells: &[String]| cells.iter().map(|it| format!("{it:>width$}")).collect::<String>();
    let heading = |row| format!("[{}]", grid.row_number(row));
    let margin = 2 + 2 * depth + heading(grid.rows.saturating_sub(1)).len();
    writeln!(out, "{:margin$}{}", "", spaced(&numbers))?;
    for (row, cells) in (0..).zip(cells.chunks(numbers.len().max(1))) {
        let text = reading.text_in_row(grid, row).map(|text| format!("  {text:?}"));
        writeln!(out, "{:>margin$}{}{}", heading(row), spaced(cells), text.unwrap_or_default())?;
    }
    Ok(())
}

/// A game's strings and a file's names must not steer the terminal.
fn plain(text: &str) -> String {
    let shown =
        |it: char| if it.is_control() { it.escape_debug().collect() } else { it.to_string() };
    text.chars().map(shown).collect()
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(WIDEST_SUMMARY) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
