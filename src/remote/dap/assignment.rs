//! `score = 10` in the debug console. The expression language has no assignment, so that looking
//! never changes the game; here a line is split into two expressions.

/// Longest first, as `<<=` ends like `<=`.
const COMPOUND_OPERATORS: [&str; 10] = ["<<", ">>", "+", "-", "*", "/", "%", "&", "|", "^"];

/// The target and its new value, if the line is an assignment.
pub(super) fn split(line: &str) -> Option<(&str, String)> {
    let mut quote = None;
    let mut is_escaped = false;
    let mut depth = 0i32;
    for (at, character) in line.char_indices() {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|&open| open != character),
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            (None, '=') if depth == 0 && !line[at + 1..].starts_with('=') => {
                let left = &line[..at];
                let value = line[at + 1..].trim().trim_end_matches(';');
                let compound = COMPOUND_OPERATORS
                    .iter()
                    .find_map(|operator| Some((left.strip_suffix(operator)?.trim(), operator)));
                if let Some((target, operator)) = compound {
                    return Some((target, format!("({target}) {operator} ({value})")));
                } else if !left.ends_with(['=', '!', '<', '>']) {
                    return Some((left.trim(), value.into()));
                }
            }
            _ => {}
        }
    }
    None
}

#[test]
fn only_an_assignment_is_split() {
    for (line, target, value) in [
        ("lives=3;", "lives", "3"),
        ("a[i == 2].x = y >= 1", "a[i == 2].x", "y >= 1"),
        ("*p <<= 1 + 1", "*p", "(*p) << (1 + 1)"),
        ("name = \"a=b\"", "name", "\"a=b\""),
    ] {
        assert_eq!(split(line), Some((target, value.into())));
    }
    for line in ["a == 1", "a != 1", "a <= 1", "a>=1", "c == '='", r#"s == "\"=""#, "f(a = 1)"] {
        assert_eq!(split(line), None, "{line}");
    }
}
