//! A compiled script: lines of C, with holes for its values.

use crate::names::{c_string, is_apart};
use crate::project::Kind;
use crate::source::{Sources, Span};
use std::fmt::Display;

/// Source files hold no control characters, so these cannot come from a project.
const HOLE: char = '\u{1}';
const VALUE: char = '\u{2}';
/// The type of a hole that counts from the script's first step.
pub(super) const STEP: &str = "step";

/// A value that scripts may differ in and still share a function.
pub(crate) fn hole(c_type: &str, value: impl Display) -> String {
    format!("{HOLE}{c_type}{VALUE}{value}{HOLE}")
}

/// A condition or an action that the overlay lists.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) event: Span,
    pub(crate) kind: &'static str,
    pub(crate) span: Span,
    pub(crate) has_scope: bool,
}

/// The C variables that a block can see. One without a kind is a list of actors.
pub(super) type Surroundings = Vec<(String, Option<Kind>)>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Line {
    pub(super) span: Span,
    pub(super) text: String,
    /// If the block that this opens could be a function of its own.
    pub(super) surroundings: Option<Surroundings>,
    /// Inline code may use what the project's other inline code declares, in `game.c`.
    pub(super) is_inline: bool,
    pub(super) is_plumbing: bool,
}

impl Line {
    pub(super) fn new(span: Span, text: String) -> Self {
        Self { span, text, surroundings: None, is_inline: false, is_plumbing: false }
    }

    /// One that stands for nothing that the script says.
    pub(super) fn plumbing(span: Span, text: String) -> Self {
        Self { is_plumbing: true, ..Self::new(span, text) }
    }

    /// A debugger must not stop at it. Such are the lines that close an event: one that notes that its
    /// condition failed, and one that asks whether an earlier branch was taken.
    pub(super) fn is_plumbing(&self) -> bool {
        let after = self.text.strip_prefix("if (!met_");
        self.is_plumbing
            || self.text.starts_with("MARK_FAILED(")
            || after.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
    }

    /// It has no code to blame on a line.
    pub(super) fn is_lone_brace(&self) -> bool {
        self.text == "}" || self.text == "{"
    }

    pub(super) fn opens(&self) -> bool {
        self.text.ends_with('{')
    }

    pub(super) fn closes(&self) -> bool {
        self.text == "}" || self.text.starts_with("} else")
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        self.text.contains(name) && self.text.split(is_apart).any(|word| word == name)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Code {
    pub(crate) span: Span,
    pub(super) lines: Vec<Line>,
    pub(crate) steps: Vec<Step>,
    pub(super) resume_points: usize,
}

impl Code {
    pub(super) fn new(span: Span) -> Self {
        Self { span, lines: Vec::new(), steps: Vec::new(), resume_points: 0 }
    }

    pub(super) fn push(&mut self, span: Span, text: String) {
        self.lines.push(Line::new(span, text));
    }

    pub(super) fn push_inline(&mut self, span: Span, text: String) {
        self.lines.push(Line { is_inline: true, ..Line::new(span, text) });
    }

    pub(super) fn allow_moving(&mut self, first_line: usize, surroundings: Surroundings) {
        self.lines[first_line].surroundings = Some(surroundings);
    }

    pub(crate) fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn insert(&mut self, at: usize, span: Span, lines: Vec<String>) {
        self.lines.splice(at..at, lines.into_iter().map(|text| Line::new(span, text)));
    }

    pub(super) fn mentions(&self, name: &str, first_line: usize) -> bool {
        self.lines[first_line..].iter().any(|line| line.mentions(name))
    }

    pub(super) fn add_step(&mut self, step: Step) -> String {
        self.steps.push(step);
        hole(STEP, self.steps.len() - 1)
    }

    /// Each with its C type and its value.
    pub(super) fn holes(&self) -> impl Iterator<Item = (&str, &str)> {
        let pieces = self.lines.iter().flat_map(|line| line.text.split(HOLE));
        pieces.filter_map(|piece| piece.split_once(VALUE))
    }

    /// Where its heading and each of its lines of C come from.
    pub(crate) fn places(&self, sources: &Sources) -> Vec<Place> {
        let blamed = self.lines.iter().filter(|line| !line.is_lone_brace() && !line.is_plumbing());
        let places = blamed.flat_map(|line| {
            let (file, first) = place_of(sources, line.span);
            (0..=line.text.matches('\n').count()).map(move |more| (file, first + more))
        });
        [place_of(sources, self.span)].into_iter().chain(places).collect()
    }

    /// Equal for scripts that can share a function.
    pub(crate) fn outline(&self) -> String {
        let pieces = self.lines.iter().flat_map(|line| line.text.split(HOLE).chain(["\n"]));
        pieces.map(|piece| piece.split_once(VALUE).map_or(piece, |(c_type, _)| c_type)).collect()
    }

    pub(super) fn filled(&self, mut fillings: impl Iterator<Item = String>) -> Vec<Line> {
        let mut fill = |piece: &str| {
            if piece.contains(VALUE) {
                fillings.next().unwrap_or_default()
            } else {
                piece.to_owned()
            }
        };
        let fill_line = |line: &Line| Line {
            text: line.text.split(HOLE).map(&mut fill).collect(),
            ..line.clone()
        };
        self.lines.iter().map(fill_line).collect()
    }
}

/// A file's index, and a line's number.
pub(crate) type Place = (usize, usize);

pub(crate) fn place_of(sources: &Sources, span: Span) -> Place {
    (span.file, sources.line(span))
}

pub(crate) fn line_directive(sources: &Sources, span: Span) -> String {
    format!("#line {} {}\n", sources.line(span), c_string(&sources.files[span.file].name))
}

/// The lines of an `asm` block, as the string of a C `__asm__` statement. It starts by telling the
/// assembler where they came from.
pub(crate) fn assembly(sources: &Sources, span: Span, is_extended: bool) -> String {
    let lines: Vec<_> = sources.text(span).lines().map(str::trim).collect();
    let origin = line_directive(sources, span).replacen("#line", ".linefile", 1);
    let text = origin + &lines.join("\n");
    c_string(if is_extended { text.replace('%', "%%") } else { text })
}
