//! A frame's report and its tables, laid out for a terminal.

use crate::engine::compare::Difference;
use crate::engine::phases::{Phase, by_label};
use crate::engine::tables::{Row, Table, TableDefinition};
use crate::inspector::reports::{FrameReport, Growth};
use std::io::{Result, Write};
use std::sync::Arc;

const MOST_ROWS: usize = 24;
const WIDEST_CELL: usize = 32;
const MOST_GROWN_PHASES: usize = 3;

/// The first column is set to the left, and the rest to the right.
pub(super) fn grid(out: &mut impl Write, rows: &[Vec<String>]) -> Result<()> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths: Vec<_> = (0..columns).map(|column| width(column).unwrap_or(0)).collect();
    for row in rows {
        let mut line = String::new();
        for (cell, &width) in row.iter().zip(&widths) {
            let gap = " ".repeat(width - cell.chars().count());
            line +=
                &if line.is_empty() { format!("  {cell}{gap}") } else { format!("  {gap}{cell}") };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

pub(super) fn frame(
    out: &mut impl Write,
    report: &FrameReport,
    growth: &[Growth],
    depth: usize,
) -> Result<()> {
    let timing = report.timing;
    let named = [("engine", &report.engine), ("scene", &report.scene)];
    let about: String = named
        .iter()
        .filter_map(|(what, name)| Some(format!(", {what} {}", name.as_ref()?)))
        .collect();
    writeln!(out, "Frame {}{about}{}", report.frame, if timing.lag { ": LAG" } else { "" })?;
    let percent = 100.0 * f64::from(timing.busy_cycles) / f64::from(timing.cycles.max(1));
    writeln!(
        out,
        "  {} cycles: {} busy ({percent:.0}%), {} idle; {} bytes of DMA",
        timing.cycles, timing.busy_cycles, timing.idle_cycles, timing.dma_bytes
    )?;
    for grown in growth.iter().take(MOST_GROWN_PHASES) {
        writeln!(out, "  {grown}")?;
    }
    for gauge in &report.gauges {
        writeln!(
            out,
            "{}",
            format!("  {}: {} of {} {}", gauge.name, gauge.value, gauge.limit, gauge.unit)
                .trim_end()
        )?;
    }
    for note in &report.notes {
        writeln!(out, "  {note}")?;
    }
    let mut rows = vec![["phase", "calls", "lines", "cycles"].map(String::from).into()];
    add_phases(report.phases.iter().collect(), 0, depth, &mut rows);
    if rows.len() > 1 {
        writeln!(out)?;
        grid(out, &rows)?;
    }
    Ok(())
}

/// Calls of one name share a row.
fn add_phases(phases: Vec<&Phase>, level: usize, depth: usize, rows: &mut Vec<Vec<String>>) {
    for (name, calls) in by_label(phases.into_iter().filter(|_| level < depth)) {
        let first = calls[0];
        let last = calls[calls.len() - 1];
        let cut = |is_cut| if is_cut { "~" } else { "" };
        rows.push(vec![
            format!("{}{name}", "  ".repeat(level)),
            if first.kind.lies_between_calls() { String::new() } else { calls.len().to_string() },
            format!(
                "{}{}-{}{}",
                cut(first.continued),
                first.start_line,
                last.end_line,
                cut(last.unfinished)
            ),
            calls.iter().map(|call| call.cycles).sum::<u32>().to_string(),
        ]);
        add_phases(calls.iter().flat_map(|call| &call.children).collect(), level + 1, depth, rows);
    }
}

/// The start of each table, and the names of those that are folded away.
pub(super) fn overview(
    out: &mut impl Write,
    tables: &[Arc<Table>],
    all: &[TableDefinition],
) -> Result<()> {
    tables.iter().try_for_each(|one| table(out, one, MOST_ROWS, WIDEST_CELL))?;
    let folded: Vec<_> =
        all.iter().filter(|table| table.is_folded).map(|table| &*table.name).collect();
    if !folded.is_empty() {
        writeln!(out, "\nWith --table: {}", folded.join(", "))?;
    }
    Ok(())
}

pub(super) fn table(
    out: &mut impl Write,
    table: &Table,
    most_rows: usize,
    widest_cell: usize,
) -> Result<()> {
    let count = table.rows.len();
    writeln!(out, "\n{} ({count} row{})", table.name, if count == 1 { "" } else { "s" })?;
    let shorten = |text: String| match text.char_indices().nth(widest_cell) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    };
    let cells = |row: &Row| {
        let subscripts: Vec<_> = row.subscripts.iter().map(u32::to_string).collect();
        let index =
            if subscripts.is_empty() { row.index.to_string() } else { subscripts.join(",") };
        let start = [
            "  ".repeat(row.depth as usize) + &index,
            row.location.map(|at| at.to_string()).unwrap_or_default(),
        ];
        let values = row.cells.iter().map(|cell| shorten(cell.value.to_string()));
        start
            .into_iter()
            .chain(values)
            .chain(row.fault.iter().map(|fault| format!("<{fault}>")))
            .collect()
    };
    let header = ["#", "address"].into_iter().chain(table.columns.iter().map(|name| &**name));
    let rows: Vec<_> = [header.map(String::from).collect()]
        .into_iter()
        .chain(table.rows.iter().take(most_rows).map(|row| cells(row)))
        .collect();
    if count > 0 {
        grid(out, &rows)?;
    }
    if count > most_rows {
        writeln!(out, "  and {} more: --table {}", count - most_rows, table.name)?;
    }
    for row in &table.rows {
        row.warnings
            .iter()
            .try_for_each(|warning| writeln!(out, "  row {}: {warning}", row.index))?;
    }
    table.fault.iter().try_for_each(|fault| writeln!(out, "  the rows end early: {fault}"))
}

pub(super) fn differences(
    out: &mut impl Write,
    differences: &[Difference],
    since: u64,
) -> Result<()> {
    writeln!(
        out,
        "\nSince frame {since}{}",
        if differences.is_empty() { ", nothing has changed" } else { "" }
    )?;
    differences.iter().try_for_each(|difference| writeln!(out, "  {difference}"))
}

/// One frame's part of a CSV file that covers several.
pub(super) fn csv_with_frame(
    out: &mut impl Write,
    csv: &str,
    frame: u64,
    with_header: bool,
) -> Result<()> {
    let mut is_quoted = false;
    let mut records = csv.split_inclusive(|character| {
        is_quoted ^= character == '"';
        character == '\n' && !is_quoted
    });
    if let Some(header) = records.next().filter(|_| with_header) {
        write!(out, "frame,{header}")?;
    }
    records.try_for_each(|record| write!(out, "{frame},{record}"))
}
