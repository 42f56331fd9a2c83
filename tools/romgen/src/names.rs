//! Turns a project's names and text into C that cannot be mistaken for anything else.

use crate::ENGINE;
use std::collections::HashSet;
use std::fmt::Write;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// C's own words, the compiler's macros, and what the generated files use.
const RESERVED: &str = "auto break case char const continue default do double else enum extern \
    float for goto if inline int long register restrict return short signed sizeof static struct \
    switch typedef union unsigned void volatile while asm typeof bool true false nullptr linux unix \
    mc68000 self script thread values header ActorType Event ACTOR_VARIABLES TYPE_COUNT GROUP_COUNT \
    NO_TYPE NO_ANIMATION BOOT_SCENE FIRST_SCENE KEPT_WORDS DEBUG_BUILD SELF_COLLIDING_GROUPS";

/// A field of `Actor` would hide these from the profile's expressions.
const IN_PROFILE: &str =
    "it outer order cycles why actors scripts run_order run_count camera_x camera_y";

/// The text of each of the engine's files with this extension.
pub(crate) fn engine_sources(extension: &str) -> impl Iterator<Item = &'static str> {
    let files = ENGINE.files().chain(ENGINE.dirs().flat_map(|folder| folder.files()));
    let chosen =
        files.filter(move |file| file.path().extension().is_some_and(|end| end == extension));
    chosen.filter_map(|file| file.contents_utf8())
}

/// Macros and enumerators are in capitals.
fn is_at_file_scope(word: &str, _: bool, depth: i32) -> bool {
    depth == 0 || word.starts_with(char::is_uppercase)
}

/// The identifiers that are taken, in one of C's name spaces.
pub(crate) struct Identifiers(HashSet<String>);

impl Identifiers {
    /// For the game's variables. The headers' fields and parameters remain free.
    pub(crate) fn of_file() -> Self {
        Self::taken(RESERVED).with_words_of("h", is_at_file_scope)
    }

    /// The names in `project.h` are seen by the engine's files too, and must avoid their statics.
    pub(crate) fn avoid_statics(&mut self) {
        *self = Self(std::mem::take(&mut self.0)).with_words_of("c", is_at_file_scope);
    }

    /// For the fields of `Actor`.
    pub(crate) fn of_actor() -> Self {
        Self::taken(&format!("{RESERVED} {IN_PROFILE}")).with_words_of("h", |word, in_actor, _| {
            in_actor || word.starts_with(char::is_uppercase)
        })
    }

    fn taken(words: &str) -> Self {
        Self(words.split(' ').map(str::to_owned).collect())
    }

    /// `is_taken` is given each word of the engine's files of one kind, whether it is within
    /// `Actor`, and how many brackets lie around it.
    fn with_words_of(mut self, extension: &str, is_taken: fn(&str, bool, i32) -> bool) -> Self {
        let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
        for text in engine_sources(extension) {
            let code: String = text
                .split("/*")
                .map(|part| part.split_once("*/").map_or(part, |(_, code)| code))
                .collect();
            let mut depth = 0;
            let mut in_actor = false;
            for line in code.lines() {
                in_actor = line.starts_with("struct Actor {") || (in_actor && depth > 0);
                let is_directive = line.starts_with('#');
                for piece in line.split_inclusive(is_apart) {
                    let word = piece.trim_end_matches(is_apart);
                    if is_taken(word, in_actor, depth + i32::from(is_directive)) {
                        self.0.insert(word.to_owned());
                    }
                    depth += i32::from(piece.ends_with(['(', '{']))
                        - i32::from(piece.ends_with([')', '}']));
                }
            }
        }
        self
    }

    /// An unused identifier as like `name` as can be.
    pub(crate) fn fresh(&mut self, name: &str) -> String {
        let mut plain = identifier(name);
        // These are the compiler's, the engine's settings, and the ends of scripts' local names.
        if ["_", "MAX_", "USES_", "EVENT_", "FRAME_"].iter().any(|start| plain.starts_with(start)) {
            plain.insert_str(0, "my_");
        }
        if plain.trim_end_matches(|digit: char| digit.is_ascii_digit()).ends_with('_') {
            plain.push('x');
        }
        let mut candidate = plain.clone();
        let mut number = 1;
        while !self.0.insert(candidate.clone()) {
            number += 1;
            candidate = format!("{plain}{number}");
        }
        candidate
    }
}

/// Without accents, and with `_` for whatever else C would refuse.
pub(crate) fn identifier(name: &str) -> String {
    let plain: String = without_accents(name)
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' })
        .collect();
    if plain.starts_with(|first: char| !first.is_ascii_digit()) {
        plain
    } else {
        format!("n{plain}")
    }
}

pub(crate) fn without_accents(text: &str) -> impl Iterator<Item = char> {
    text.nfd().filter(|&letter| !is_combining_mark(letter))
}

/// A C string literal. Octal escapes end by themselves, and `?` could begin a trigraph.
pub(crate) fn c_string(bytes: impl AsRef<[u8]>) -> String {
    let mut literal = String::from('"');
    for &byte in bytes.as_ref() {
        let _ = match byte {
            b'"' | b'\\' | b'?' => write!(literal, "\\{}", char::from(byte)),
            b' '..=b'~' => write!(literal, "{}", char::from(byte)),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}
