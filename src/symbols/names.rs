//! Turns the linker's names back into the programmer's, and suggests names for misspelt ones.

use cpp_demangle::{DemangleOptions, Symbol};

/// How far the optimiser changed a copy of a function from what its source says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rewrite {
    #[default]
    None,
    /// Constant arguments were dropped.
    Arguments,
    /// The result may have been dropped too.
    Signature,
    /// It is a piece split off the function.
    Fragment,
}

/// The name without the optimiser's suffixes, demangled, and what those suffixes told.
pub(super) fn plain(linked: &str) -> (String, Rewrite) {
    let mut name = linked;
    let mut rewrite = Rewrite::None;
    while let Some((stem, suffix)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) {
        rewrite = rewrite.max(match suffix {
            "lto_priv" | "localalias" => Rewrite::None,
            "constprop" | "clone" => Rewrite::Arguments,
            "isra" => Rewrite::Signature,
            "part" | "cold" => Rewrite::Fragment,
            _ if suffix.bytes().all(|byte| byte.is_ascii_digit()) => Rewrite::None,
            _ => break,
        });
        name = stem;
    }
    (demangled(name).unwrap_or_else(|| name.to_owned()), rewrite)
}

fn demangled(name: &str) -> Option<String> {
    if !name.starts_with("_Z") || name.len() > 1024 {
        return None;
    }
    let options = DemangleOptions::new().no_params().no_return_type();
    Symbol::new(name).ok()?.demangle_with_options(&options).ok()
}

/// Refuses what an expression or an assembler could not take for a name.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_word && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Ok(());
    }
    Err(format!("`{name}` cannot be a name; use letters, digits and _, and no digit first"))
}

/// "; did you mean `a` or `b`?", or nothing when no name is near.
pub(crate) fn suggestion<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let wanted = wanted.to_lowercase();
    let tolerance = wanted.len().div_ceil(3).min(4);
    let wanted_letters = letters_of(&wanted);
    // An edit brings or removes one letter at most, which rules out most names at little cost.
    let may_be_near = |name: &&str| {
        let Some((wanted_letters, letters)) = wanted_letters.zip(letters_of(name)) else {
            return true;
        };
        let is_few = |letters: u64| letters.count_ones() as usize <= tolerance;
        let lacking = wanted_letters & !letters;
        lacking == 0
            || is_few(lacking)
                && is_few(letters & !wanted_letters)
                && name.len().abs_diff(wanted.len()) <= tolerance
    };
    let mut near: Vec<(usize, &str)> = known
        .into_iter()
        .filter(may_be_near)
        .filter_map(|name| {
            let lower = name.to_lowercase();
            if lower.len().abs_diff(wanted.len()) <= tolerance {
                let distance = strsim::osa_distance(&wanted, &lower);
                if distance <= tolerance {
                    return Some((distance, name));
                }
            }
            (wanted.len() >= 3 && lower.contains(&wanted)).then_some((tolerance + name.len(), name))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    let names: Vec<_> = near.iter().take(3).map(|(_, name)| format!("`{name}`")).collect();
    if names.is_empty() { String::new() } else { format!("; did you mean {}?", names.join(" or ")) }
}

/// A bit for each character of an ASCII name, whatever its case. Some signs share theirs.
fn letters_of(name: &str) -> Option<u64> {
    name.is_ascii()
        .then(|| name.bytes().fold(0, |bits, byte| bits | 1 << (byte.to_ascii_uppercase() % 64)))
}

/// The last part of a path that any system may have written.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// How many trailing parts two paths share, whatever their separators and case.
pub(crate) fn shared_tail(one: &str, other: &str) -> usize {
    let pairs = one.rsplit(['/', '\\']).zip(other.rsplit(['/', '\\']));
    pairs.take_while(|(one, other)| one.eq_ignore_ascii_case(other)).count()
}
