//! Cuts a long script into several functions. GCC's time and memory grow with the square of a
//! function's length, and separate functions can be compiled side by side.

use super::code::{Line, Surroundings};
use super::merging::OWNER_PARAMETERS;

/// In lines of C. An event has about a dozen.
const LONGEST_WHOLE: usize = 700;
const LONGEST_PART: usize = 150;

pub(super) struct Part {
    pub(super) heading: String,
    pub(super) lines: Vec<Line>,
}

/// Gives what is left of the function, with calls in the place of its parts.
pub(super) fn split(name: &str, lines: Vec<Line>) -> (Vec<Line>, Vec<Part>) {
    if lines.len() <= LONGEST_WHOLE {
        return (lines, Vec::new());
    }
    let mut kept = Vec::new();
    let mut parts = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let mut end = at;
        while let Some(length) = movable_length(&lines[end..], LONGEST_PART - (end - at)) {
            end += length;
        }
        match &lines[at].surroundings {
            Some(surroundings) if end > at => {
                let (call, part) = part(
                    &format!("{name}_part_{}", parts.len() + 1),
                    &lines[at..end],
                    surroundings,
                );
                kept.push(call);
                parts.push(part);
            }
            _ => {
                kept.push(lines[at].clone());
                end += 1;
            }
        }
        at = end;
    }
    (kept, parts)
}

/// The length of the block that the first line opens, if it is short enough and never jumps out.
fn movable_length(lines: &[Line], room: usize) -> Option<usize> {
    lines.first()?.surroundings.as_ref()?;
    // For each open block, whether it is a loop.
    let mut open = Vec::new();
    for (index, line) in lines.iter().take(room).enumerate() {
        let leaves_loop =
            (line.mentions("break") || line.mentions("continue")) && !open.contains(&true);
        if line.is_inline || leaves_loop || line.text.starts_with("return ") {
            return None;
        }
        if line.closes() {
            open.pop();
        }
        open.extend(
            line.opens()
                .then(|| line.text.starts_with("for (") || line.text.starts_with("while (")),
        );
        if open.is_empty() {
            let block = &lines[..=index];
            let mut goals =
                block.iter().filter_map(|line| line.text.strip_prefix("goto ")?.strip_suffix(';'));
            return goals
                .all(|goal| block.iter().any(|line| line.text.split(':').next() == Some(goal)))
                .then_some(block.len());
        }
    }
    None
}

/// A part has its own copies of the values around it, and gives true if the script is to return.
/// A script that has waited in it goes back to the call, and from there to its place.
fn part(name: &str, block: &[Line], surroundings: &Surroundings) -> (Line, Part) {
    let line = |text: String| Line::plumbing(block[0].span, text);
    let points: Vec<_> = block
        .iter()
        .filter_map(|line| line.text.strip_prefix("resume")?.strip_suffix(":;"))
        .collect();
    let mut parameters = OWNER_PARAMETERS.to_owned();
    let mut arguments = "self, script".to_owned();
    let (mut taking, mut giving) = (Vec::new(), Vec::new());
    for (c, kind) in surroundings.iter().filter(|(c, _)| block.iter().any(|line| line.mentions(c)))
    {
        arguments += &format!(", &{c}");
        if let Some(c_type) = kind.map(|kind| kind.c_type()) {
            parameters += &format!(", {c_type}*{c}_");
            taking.push(line(format!("{c_type}{c} = *{c}_; IN_SIGHT({c});")));
            giving.push(line(format!("*{c}_ = {c};")));
        } else {
            parameters += &format!(", Scope *{c}_");
            let is_fresh =
                if points.is_empty() { "" } else { "if (!thread || !thread->resume_point) " };
            taking
                .push(line(format!("Scope {c}; {c}.count = 0; {is_fresh}copy_scope(&{c}, {c}_);")));
            giving.extend((!points.is_empty()).then(|| line(format!("copy_scope({c}_, &{c});"))));
        }
    }
    if !points.is_empty() {
        parameters += ", Thread *thread";
        arguments += ", thread";
        let cases: String =
            points.iter().map(|point| format!(" case {point}: goto resume{point};")).collect();
        taking.push(line(format!("if (thread) switch (thread->resume_point) {{{cases} }}")));
    }
    let moved = block.iter().map(|inner| Line {
        text: inner
            .text
            .strip_suffix("return;")
            .map_or(inner.text.clone(), |start| format!("{start}return 1;")),
        ..inner.clone()
    });
    let lines =
        taking.into_iter().chain(moved).chain(giving).chain([line("return 0;".into())]).collect();
    let labels: String = points.iter().map(|point| format!("resume{point}: ")).collect();
    let returns = block.iter().any(|line| line.text.ends_with("return;"));
    let call = if returns {
        format!("{labels}if ({name}({arguments})) return;")
    } else {
        format!("{name}({arguments});")
    };
    (line(call), Part { heading: format!("APART u16 {name}({parameters})"), lines })
}
