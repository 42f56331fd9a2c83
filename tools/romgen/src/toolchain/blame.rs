//! Leads the compiler's complaints back to the project. Only inline C and assembly can be wrong by
//! now, and `#line` tells where they came from.

use crate::mistakes::Mistake;
use crate::source::Sources;

pub(super) fn blame(sources: &Sources, complaints: &str) -> Vec<Mistake> {
    let is_error = |line: &&str| {
        let signs = ["error: ", "Error: ", "undefined reference", "multiple definition"];
        signs.iter().any(|sign| line.contains(sign))
    };
    let errors = complaints.lines().filter(is_error);
    let mut found: Vec<_> = errors.clone().filter_map(|line| in_project(sources, line)).collect();
    if found.is_empty() {
        let mut notes = complaints.lines().filter(|line| line.contains("note: "));
        found.push(notes.find_map(|line| in_project(sources, line)).unwrap_or_else(|| {
            let first = errors.chain(complaints.lines()).next().unwrap_or("it gave no reason");
            Mistake::general(format!(
                "the compiler failed: {first}\nif the project's inline C or assembly is not the cause, this is a fault of romgen's"
            ))
        }));
    }
    found
}

fn in_project(sources: &Sources, complaint: &str) -> Option<Mistake> {
    // One file's name may be the end of another's.
    let mut files: Vec<_> = sources.files.iter().enumerate().collect();
    files.sort_by_key(|(_, file)| std::cmp::Reverse(file.name.len()));
    files.into_iter().find_map(|(index, file)| {
        let (_, rest) = complaint.split_once(&format!("{}:", file.name))?;
        let span = sources.span_of_line(index, rest.split(':').next()?.parse().ok()?)?;
        let cause = rest.split_once(": ").map_or(rest, |(_, cause)| cause);
        let cause = cause.trim_start_matches("error: ").trim_start_matches("Error: ");
        let cause = cause.split(" [-W").next().unwrap_or(cause);
        Some(span.mistake(format!("in this inline code: {cause}")))
    })
}
