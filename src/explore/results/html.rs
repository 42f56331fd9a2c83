//! The report: one page that needs no other file.

use super::map::Area;
use super::summary::{Found, Sight, Summary};
use crate::debug::code_set::InstructionSet;
use crate::engine::Game;
use crate::explore::learning::Place;
use crate::suite::Coverage;
use crate::suite::markup::{Escaped, Png};
use crate::text_file;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

pub(super) const FILE_NAME: &str = "report.html";
const LARGEST_SOURCE: u64 = 4 << 20;
const MOST_FUNCTIONS: usize = 500;
/// A position that has gone wild would shrink the rest of its map to a dot.
const FURTHEST_SQUARE: i32 = 2048;
/// In pixels of the page.
const SQUARE: i64 = 10;

const STYLE: &str = "
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
section { display: flex; gap: 1rem; align-items: flex-start; margin: .6rem 0; padding: .6rem; background: #8881; border-left: 4px solid #888 }
section > div { min-width: 0 } .error { border-color: #d64040 } .warning { border-color: #d99a1e } .good { border-color: #2a9d55 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .3rem 0 } small { opacity: .7 } summary { cursor: pointer }
img { image-rendering: pixelated; width: 320px; flex: none }
svg { max-width: 100%; max-height: 30rem; height: auto; background: #8881 } rect { fill: #3b82c4 } circle { fill: #d64040 }
text { fill: #fff; font-size: 1.4px; text-anchor: middle; dominant-baseline: central }
mark { background: #d6404040; color: inherit; display: block }
";

pub(super) struct Page<'a> {
    pub summary: &'a Summary,
    pub areas: &'a [Area],
    pub game: &'a Game,
    pub code: &'a InstructionSet,
}

fn block(out: &mut Formatter, text: impl Display) -> fmt::Result {
    writeln!(out, "<pre>{}</pre>", Escaped(&text.to_string()))
}

fn sight(out: &mut Formatter, class: &str, text: impl Display, sight: &Sight) -> fmt::Result {
    write!(
        out,
        "<section class=\"{class}\"><img alt=\"Its last frame\" src=\"{}\"><div>",
        Png(&sight.png)
    )?;
    block(out, format_args!("{text}\nto see it: {}", sight.moment.command))?;
    writeln!(out, "</div></section>")
}

impl Page<'_> {
    fn findings(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "<h2>Findings</h2>")?;
        if self.summary.findings.is_empty() {
            writeln!(out, "<p>The search found no bug.</p>")?;
        }
        for (number, Found { finding, test, command, png, .. }) in (1..).zip(&self.summary.findings)
        {
            write!(
                out,
                "<section class=\"{}\"><img alt=\"Its frame\" src=\"{}\">",
                finding.severity,
                Png(png)
            )?;
            write!(out, "<div><b>{number}. {}</b>", finding.rule.name())?;
            block(out, finding)?;
            block(out, format_args!("its test: {}\nto see it: {command}", test.display()))?;
            writeln!(out, "</div></section>")?;
        }
        match self.summary.goal.as_ref().map(|goal| (goal, &goal.sight)) {
            Some((goal, Some(reached))) => sight(out, "good", goal, reached),
            Some((goal, None)) => block(out, goal),
            None => Ok(()),
        }
    }

    fn load(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "<h2>Lag and peaks</h2>")?;
        let lags = self.summary.lags().map(|lag| (lag.to_string(), &lag.moment));
        for (text, moment) in
            lags.chain(self.summary.peaks.iter().map(|it| (it.to_string(), &it.moment)))
        {
            write!(out, "<details><summary>{}</summary>", Escaped(&text))?;
            block(out, &moment.command)?;
            writeln!(out, "</details>")?;
        }
        Ok(())
    }

    fn area(&self, out: &mut Formatter, area: &Area) -> fmt::Result {
        let first = area.squares[0].0;
        let is_near = |square: &[i32; 2]| {
            (0..2).all(|axis| square[axis].abs_diff(first[axis]) < FURTHEST_SQUARE as u32)
        };
        let squares = || area.squares.iter().filter(|(square, _)| is_near(square));
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let along = || squares().map(|(square, _)| i64::from(square[axis]));
            let least = along().min().unwrap_or(0);
            (least - 1, along().max().unwrap_or(0) - least + 3)
        });
        let picture = area.picture.encode().unwrap_or_default();
        write!(
            out,
            "<section><img alt=\"A frame there\" src=\"{}\"><div><b>{}</b> ",
            Png(&picture),
            Escaped(&area.name)
        )?;
        match area.square {
            Some(side) => write!(
                out,
                "<small>{} squares, each {side} of the player's units wide</small><br>",
                area.squares.len()
            )?,
            None => write!(
                out,
                "<small>No player is known here, so these are the places of the first sprite.</small><br>"
            )?,
        }
        write!(
            out,
            "<svg role=\"img\" viewBox=\"{left} {top} {width} {height}\" width=\"{}\">",
            SQUARE * width
        )?;
        for ([x, y], visits) in squares() {
            let opacity = (0.25 + f64::from(*visits).ln_1p() / 6.0).min(1.0);
            write!(
                out,
                "<rect x=\"{x}\" y=\"{y}\" width=\".9\" height=\".9\" opacity=\"{opacity:.2}\"/>"
            )?;
        }
        for (number, found) in (1..).zip(&self.summary.findings) {
            if let Some(Place { square: [x, y], .. }) =
                found.place.filter(|it| it.area == area.identity)
            {
                write!(
                    out,
                    "<g transform=\"translate({x} {y}) translate(.45 .45)\"><circle r=\"1\"/><text>{number}</text></g>"
                )?;
            }
        }
        writeln!(out, "</svg></div></section>")
    }

    fn file(out: &mut Formatter, path: &str, lines: &BTreeMap<u32, u64>) -> fmt::Result {
        let missed: Vec<_> =
            lines.iter().filter(|&(_, &count)| count == 0).map(|(&line, _)| line).collect();
        write!(
            out,
            "<details><summary>{} <small>{} of {} lines never ran</small></summary><pre>",
            Escaped(path),
            missed.len(),
            lines.len()
        )?;
        let source = text_file::read(Path::new(path), LARGEST_SOURCE).unwrap_or_default();
        let source: Vec<_> = source.lines().collect();
        let text_of =
            |line: u32| Escaped(source.get(line as usize - 1).copied().unwrap_or_default());
        for run in missed.chunk_by(|one, next| one + 1 == *next) {
            // The line before is often the condition that was never true.
            if let Some(before) = Some(run[0] - 1).filter(|&it| it > 0 && !source.is_empty()) {
                writeln!(out, "{before:5}  {}", text_of(before))?;
            }
            run.iter()
                .try_for_each(|&line| write!(out, "<mark>{line:5}  {}</mark>", text_of(line)))?;
        }
        writeln!(out, "</pre></details>")
    }

    fn unreached(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "<h2>Never reached</h2>")?;
        let coverage = Coverage::of(self.code.all(), self.game);
        if !coverage.is_empty() {
            return coverage.files().try_for_each(|(path, lines)| Self::file(out, path, lines));
        }
        writeln!(
            out,
            "<p>The ROM has no source lines. For those, build it with <code>-g</code> and keep its ELF beside it.</p>"
        )?;
        let functions =
            self.game.symbols.functions().iter().filter(|it| !self.code.contains(it.start));
        let names: Vec<_> = functions.map(|function| &*function.name).collect();
        if names.is_empty() {
            return Ok(());
        }
        write!(out, "<details><summary>{} functions or labels never ran</summary>", names.len())?;
        block(out, names[..names.len().min(MOST_FUNCTIONS)].join("\n"))?;
        writeln!(out, "</details>")
    }

    fn rest(&self, out: &mut Formatter) -> fmt::Result {
        let Summary { tests, endings, notes, .. } = self.summary;
        writeln!(out, "<h2>Passing tests</h2>")?;
        let lines = tests.iter().map(|it| {
            format!(
                "{}: {} frames, {} more instructions\n",
                it.test.display(),
                it.frames,
                it.new_instructions
            )
        });
        block(out, lines.collect::<String>())?;
        if !endings.is_empty() {
            writeln!(
                out,
                "<h2>Endings</h2><p>Nothing leads on from these screens. They look meant, so they are no findings.</p>"
            )?;
        }
        endings.iter().try_for_each(|it| {
            sight(out, "ending", format_args!("frame {}", it.moment.frame), it)
        })?;
        if !notes.is_empty() {
            writeln!(out, "<h2>Notes</h2>")?;
        }
        notes.iter().try_for_each(|note| block(out, note))
    }
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let title = self.game.title();
        writeln!(
            out,
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">"
        )?;
        writeln!(
            out,
            "<title>A search of {0}</title><style>{STYLE}</style><h1>A search of {0}</h1>",
            Escaped(&title)
        )?;
        writeln!(out, "<p>{}</p>", Escaped(&self.summary.headline()))?;
        if !self.summary.scenes.is_empty() {
            writeln!(out, "<p>scenes: {}</p>", Escaped(&self.summary.scenes.join(", ")))?;
        }
        self.summary
            .warnings
            .iter()
            .try_for_each(|it| block(out, format_args!("warning: {it}")))?;
        self.findings(out)?;
        self.load(out)?;
        if !self.areas.is_empty() {
            writeln!(
                out,
                "<h2>Where it went</h2><p>A darker square was visited more often. A number marks a finding.</p>"
            )?;
        }
        self.areas.iter().try_for_each(|area| self.area(out, area))?;
        self.unreached(out)?;
        self.rest(out)?;
        writeln!(out, "</html>")
    }
}
