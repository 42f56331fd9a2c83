//! Makes C functions of compiled scripts. Those that are alike but for their holes share one
//! function, and each has a parameter block with the values in which they differ.

use super::code::{Code, Line, STEP, line_directive};
use super::parts::{self, Part};
use crate::source::{Sources, Span};
use std::collections::HashMap;
use std::fmt::Write;

/// What every script and function takes first.
pub(super) const OWNER_PARAMETERS: &str =
    "MAYBE_UNUSED Actor *self, MAYBE_UNUSED const Script *script";

const NO_LINE: &str = "#line 0\n";

pub(crate) struct Function {
    /// Its struct, and the prototypes of it and of its parts.
    pub(crate) declarations: String,
    /// The function's own text comes first, and then its parts'.
    pub(crate) bodies: Vec<Body>,
    /// For each of its scripts, the initialiser of a parameter block, if it takes one.
    pub(crate) blocks: Vec<Option<String>>,
}

pub(crate) struct Body {
    pub(crate) text: String,
    pub(crate) lines: usize,
    pub(crate) has_inline_code: bool,
}

/// The heading of a script's function.
pub(crate) fn script_heading(name: &str, is_static: bool) -> String {
    let linkage = if is_static { "static " } else { "" };
    format!("OBSERVED {linkage}void {name}({OWNER_PARAMETERS}, MAYBE_UNUSED Thread *thread)")
}

/// `scripts` have the same outline. Each comes with the number of its first step.
pub(crate) fn merge(
    sources: &Sources,
    name: &str,
    heading: &str,
    scripts: &[(&Code, usize)],
) -> Function {
    let first = scripts[0].0;
    let (fields, fillings) = share_values(scripts);
    let mut declarations = String::new();
    let mut prologue = String::new();
    if !fields.is_empty() {
        let declare = |(number, field): (usize, &Field)| format!(" {} value{number};", field.0);
        let members: String = fields.iter().enumerate().map(declare).collect();
        let _ = writeln!(declarations, "struct {name} {{{members} }};");
        prologue = format!(" MAYBE_UNUSED const struct {name} *values = script->values;");
    }
    let (lines, parts) = parts::split(name, first.filled(fillings.into_iter()));
    let mut resuming = String::new();
    if first.resume_points > 0 {
        let cases =
            (1..=first.resume_points).map(|point| format!(" case {point}: goto resume{point};"));
        resuming = format!(
            " if (thread) switch (thread->resume_point) {{{} default: return; }}",
            cases.collect::<String>()
        );
    }
    if !heading.contains("static ") {
        let _ = writeln!(declarations, "{heading};");
    }
    let mut bodies =
        vec![body(sources, Some(first.span), &format!("{heading} {{{prologue}{resuming}"), &lines)];
    for Part { heading, lines } in parts {
        let _ = writeln!(declarations, "{heading};");
        bodies.push(body(sources, None, &format!("{heading} {{{prologue}"), &lines));
    }
    let block = |script: usize| {
        fields.iter().map(|field| field.1[script].as_str()).collect::<Vec<_>>().join(", ")
    };
    let blocks =
        (0..scripts.len()).map(|script| (!fields.is_empty()).then(|| block(script))).collect();
    Function { declarations, bodies, blocks }
}

/// A member of the parameter block: its C type, and its value in every script.
type Field<'a> = (&'a str, Vec<String>);

/// Gives the block's members, and what goes into each hole.
fn share_values<'a>(scripts: &[(&'a Code, usize)]) -> (Vec<Field<'a>>, Vec<String>) {
    let (first, first_step) = scripts[0];
    let holes: Vec<Vec<_>> = scripts.iter().map(|(code, _)| code.holes().collect()).collect();
    let steps_differ =
        !first.steps.is_empty() && scripts.iter().any(|script| script.1 != first_step);
    let mut fields: Vec<Field> = Vec::new();
    if steps_differ {
        fields.push(("u16", scripts.iter().map(|script| script.1.to_string()).collect()));
    }
    let mut numbers = HashMap::new();
    let mut fillings = Vec::new();
    for (index, &(c_type, value)) in holes[0].iter().enumerate() {
        let field: Field =
            (c_type, holes.iter().map(|script| script[index].1.to_owned()).collect());
        fillings.push(match c_type {
            STEP if steps_differ => format!("values->value0 + {value}"),
            STEP => (first_step + value.parse().unwrap_or(0)).to_string(),
            _ if field.1.iter().all(|other| other == value) => value.to_owned(),
            _ => {
                let number = numbers.entry(field).or_insert_with_key(|field| {
                    fields.push(field.clone());
                    fields.len() - 1
                });
                format!("values->value{number}")
            }
        });
    }
    (fields, fillings)
}

/// Each line of C is blamed on the line of the project that it came from, and what came from none
/// on line 0. So is the opening of a part, which has no `heading` in the project.
fn body(sources: &Sources, heading: Option<Span>, opening: &str, lines: &[Line]) -> Body {
    let span = heading.unwrap_or_else(|| lines[0].span);
    let ends = line_directive(sources, span) + if heading.is_some() { "" } else { NO_LINE };
    let mut text = format!("{ends}{opening}\n");
    let mut depth = 1_usize;
    let (mut file, mut next_line) = (span.file, heading.map_or(1, |span| sources.line(span) + 1));
    for line in lines {
        depth = depth.saturating_sub(usize::from(line.closes()));
        if line.is_plumbing() {
            text += NO_LINE;
            next_line = 0;
        } else if !line.is_lone_brace() {
            if line.span.file != file {
                text += &line_directive(sources, line.span);
            } else if sources.line(line.span) != next_line {
                let _ = writeln!(text, "#line {}", sources.line(line.span));
            }
            (file, next_line) = (line.span.file, sources.line(line.span));
        }
        let _ = writeln!(text, "{}{}", "    ".repeat(depth), line.text);
        next_line += 1 + line.text.matches('\n').count();
        depth += usize::from(line.opens());
    }
    text += &ends;
    Body {
        text: text + "}\n",
        lines: lines.len(),
        has_inline_code: lines.iter().any(|line| line.is_inline),
    }
}
