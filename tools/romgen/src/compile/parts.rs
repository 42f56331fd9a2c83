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
    let mut depth = 0;
    for (index, line) in lines.iter().take(room).enumerate() {
        let jumps = ["goto", "break", "continue", "thread"].iter().any(|word| line.mentions(word));
        if line.is_inline || jumps || line.text.starts_with("return ") {
            return None;
        }
        depth += i32::from(line.opens()) - i32::from(line.closes());
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}

/// A part has its own copies of the values around it, and gives true if the script is to end.
fn part(name: &str, block: &[Line], surroundings: &Surroundings) -> (Line, Part) {
    let line = |text: String| Line::new(block[0].span, text);
    let mut parameters = OWNER_PARAMETERS.to_owned();
    let mut arguments = "self, script".to_owned();
    let (mut taking, mut giving) = (Vec::new(), Vec::new());
    for (c, kind) in surroundings.iter().filter(|(c, _)| block.iter().any(|line| line.mentions(c)))
    {
        arguments += &format!(", &{c}");
        if let Some(c_type) = kind.map(|kind| kind.c_type()) {
            parameters += &format!(", {c_type}*{c}_");
            taking.push(line(format!("{c_type}{c} = *{c}_;")));
            giving.push(line(format!("*{c}_ = {c};")));
        } else {
            parameters += &format!(", const Scope *{c}_");
            taking.push(line(format!("Scope {c}; copy_scope(&{c}, {c}_);")));
        }
    }
    let ends_script = |line: &Line| line.text == "return;";
    let moved = block.iter().map(|inner| {
        if ends_script(inner) { Line::new(inner.span, "return 1;".into()) } else { inner.clone() }
    });
    let lines =
        taking.into_iter().chain(moved).chain(giving).chain([line("return 0;".into())]).collect();
    let call = if block.iter().any(ends_script) {
        format!("if ({name}({arguments})) return;")
    } else {
        format!("{name}({arguments});")
    };
    (line(call), Part { heading: format!("APART u16 {name}({parameters})"), lines })
}
