//! A compiled script, with holes for its values. Scripts that are alike but for those holes share
//! one function, and each has a parameter block with the values in which they differ.

use crate::names::c_string;
use crate::source::{Sources, Span};
use std::fmt::{Display, Write};

/// Source files hold no control characters, so these cannot come from a project.
const HOLE: char = '\u{1}';
const VALUE: char = '\u{2}';
/// The type of a hole that counts from the script's first step.
const STEP: &str = "step";

/// A value that scripts may differ in and still share a function.
pub(crate) fn hole(c_type: &str, value: impl Display) -> String {
    format!("{HOLE}{c_type}{VALUE}{value}{HOLE}")
}

/// A condition or an action that the overlay lists.
#[derive(PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) event: Span,
    pub(crate) kind: &'static str,
    pub(crate) span: Span,
}

pub(crate) struct Code {
    pub(crate) span: Span,
    lines: Vec<(Span, String)>,
    pub(crate) steps: Vec<Step>,
    pub(super) resume_points: usize,
}

/// One function, and for each of its scripts the initialiser of a parameter block, if it takes one.
pub(crate) struct Function {
    pub(crate) text: String,
    pub(crate) blocks: Vec<Option<String>>,
}

impl Code {
    pub(super) fn new(span: Span) -> Self {
        Self { span, lines: Vec::new(), steps: Vec::new(), resume_points: 0 }
    }

    pub(super) fn push(&mut self, span: Span, text: String) {
        self.lines.push((span, text));
    }

    pub(super) fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn insert(&mut self, at: usize, span: Span, lines: Vec<String>) {
        self.lines.splice(at..at, lines.into_iter().map(|text| (span, text)));
    }

    pub(super) fn mentions(&self, name: &str, first_line: usize) -> bool {
        let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
        self.lines[first_line..]
            .iter()
            .any(|(_, text)| text.split(is_apart).any(|word| word == name))
    }

    pub(super) fn add_step(&mut self, step: Step) -> String {
        self.steps.push(step);
        hole(STEP, self.steps.len() - 1)
    }

    fn holes(&self) -> impl Iterator<Item = (&str, &str)> {
        let pieces = self.lines.iter().flat_map(|(_, text)| text.split(HOLE));
        pieces.filter_map(|piece| piece.split_once(VALUE))
    }

    /// Equal for scripts that can share a function.
    pub(crate) fn outline(&self) -> String {
        let pieces = self.lines.iter().flat_map(|(_, text)| text.split(HOLE).chain(["\n"]));
        pieces.map(|piece| piece.split_once(VALUE).map_or(piece, |(c_type, _)| c_type)).collect()
    }

    /// `scripts` have the same outline. Each comes with the number of its first step.
    pub(crate) fn merge(sources: &Sources, name: &str, scripts: &[(&Self, usize)]) -> Function {
        let (first, first_step) = scripts[0];
        let holes: Vec<Vec<_>> = scripts.iter().map(|(code, _)| code.holes().collect()).collect();
        let steps_differ =
            !first.steps.is_empty() && scripts.iter().any(|script| script.1 != first_step);
        // Each field of the block, with its value in every script.
        let mut fields: Vec<(&str, Vec<String>)> = Vec::new();
        if steps_differ {
            fields.push(("u16", scripts.iter().map(|script| script.1.to_string()).collect()));
        }
        let mut fillings = Vec::new();
        for (index, &(c_type, value)) in holes[0].iter().enumerate() {
            let field =
                (c_type, holes.iter().map(|script| script[index].1.to_owned()).collect::<Vec<_>>());
            fillings.push(match c_type {
                STEP if steps_differ => format!("values->value0 + {value}"),
                STEP => (first_step + value.parse().unwrap_or(0)).to_string(),
                _ if field.1.iter().all(|other| other == value) => value.to_owned(),
                _ => {
                    let number =
                        fields.iter().position(|known| *known == field).unwrap_or(fields.len());
                    if number == fields.len() {
                        fields.push(field);
                    }
                    format!("values->value{number}")
                }
            });
        }

        let mut text = String::new();
        if !fields.is_empty() {
            let declare =
                |(number, field): (usize, &(&str, _))| format!(" {} value{number};", field.0);
            let declarations: String = fields.iter().enumerate().map(declare).collect();
            let _ = writeln!(text, "struct {name} {{{declarations} }};");
        }
        text += &line_directive(sources, first.span);
        let _ = write!(
            text,
            "OBSERVED static void {name}(MAYBE_UNUSED Actor *self, MAYBE_UNUSED const Script *script, MAYBE_UNUSED Thread *thread) {{"
        );
        if !fields.is_empty() {
            let _ = write!(text, " const struct {name} *values = script->values;");
        }
        for point in 1..=first.resume_points {
            let _ =
                write!(text, " if (thread && thread->resume_point == {point}) goto resume{point};");
        }
        first.write_lines(sources, &mut text, &mut fillings.into_iter());
        let block = |script: usize| {
            fields.iter().map(|field| field.1[script].as_str()).collect::<Vec<_>>().join(", ")
        };
        let blocks =
            (0..scripts.len()).map(|script| (!fields.is_empty()).then(|| block(script))).collect();
        Function { text, blocks }
    }

    fn write_lines(
        &self,
        sources: &Sources,
        text: &mut String,
        fillings: &mut impl Iterator<Item = String>,
    ) {
        let mut depth = 1_usize;
        let mut next_line = sources.line(self.span) + 1;
        text.push('\n');
        for (span, line) in &self.lines {
            let is_closing = line == "}" || line.starts_with("} else");
            depth = depth.saturating_sub(usize::from(is_closing));
            // A lone brace has no code to blame on a line.
            if line != "}" && line != "{" && sources.line(*span) != next_line {
                next_line = sources.line(*span);
                let _ = writeln!(text, "#line {next_line}");
            }
            text.push_str(&"    ".repeat(depth));
            for piece in line.split(HOLE) {
                if piece.contains(VALUE) {
                    text.extend(fillings.next())
                } else {
                    text.push_str(piece)
                }
            }
            text.push('\n');
            next_line += 1 + line.matches('\n').count();
            depth += usize::from(line.ends_with('{'));
        }
        let _ = writeln!(text, "#line {}\n}}", sources.line(self.span));
    }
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
