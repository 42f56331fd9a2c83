//! Turns a project's names and text into C that cannot be mistaken for anything else.

use crate::ENGINE;
use std::collections::HashSet;
use std::fmt::Write;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// C's own words, the compiler's macros, and what the generated files use.
const RESERVED: &str = "auto break case char const continue default do double else enum extern \
    float for goto if inline int long register restrict return short signed sizeof static struct \
    switch typedef union unsigned void volatile while asm typeof bool true false nullptr linux unix \
    mc68000 self script thread values header ActorType Event ACTOR_VARIABLES TYPE_COUNT GROUP_COUNT \
    NO_TYPE NO_ANIMATION BOOT_SCENE FIRST_SCENE KEPT_WORDS DEBUG_BUILD SELF_COLLIDING_GROUPS GroupBits SPRITE_COUNT \
    component_names";

/// The types of `numbers.h`, and the engine's arrays that name the profile's tables.
const IN_NUMBERS: [&str; 8] = ["u8", "s8", "u16", "s16", "u32", "s32", "fixed", "fraction"];
const TABLES: [&str; 3] = ["actors", "run_order", "component_names"];

/// A field of `Actor` would hide these from the profile's expressions.
const IN_PROFILE: &str =
    "it outer order cycles why actors scripts run_order run_count camera_x camera_y";

/// The starts of the compiler's names, and of the engine's settings.
const PREFIXES: [&str; 11] = [
    "_", "MAX_", "MOST_", "USES_", "READS_", "EVENT_", "FRAME_", "LONGEST_", "PROJECT_",
    "SCROLLS_", "WAITS_",
];

/// Whether a letter ends a word of C.
pub(crate) fn is_apart(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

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

/// What the engine's C defines for its assembly, which needs no header.
fn shared_with_assembly() -> impl Iterator<Item = &'static str> {
    let used: HashSet<_> = engine_sources("S").flat_map(|text| text.split(is_apart)).collect();
    let is_external = |line: &&str| {
        line.starts_with(char::is_alphabetic)
            && !line.split(' ').any(|word| matches!(word, "static" | "INLINE" | "enum" | "typedef"))
    };
    let lines = engine_sources("c").flat_map(str::lines).filter(is_external);
    let declared = lines.filter_map(|line| line.split(['(', '=', ';']).next());
    declared.flat_map(move |line| line.split(is_apart)).filter(move |word| used.contains(word))
}

/// The identifiers that are taken, in one of C's name spaces.
pub(crate) struct Identifiers {
    taken: HashSet<String>,
    pub(crate) namesakes: Vec<Namesake>,
}

/// A variable of the game's that has the name of something in the engine. It is defined apart from
/// the engine under its own name, for the debugger, and scripts reach it by another.
pub(crate) struct Namesake {
    pub(crate) own: String,
    pub(crate) in_scripts: String,
    /// If the engine's is a variable, that one is renamed. A function keeps its name.
    pub(crate) displaces: bool,
}

impl Identifiers {
    /// For the game's variables. The headers' fields and parameters remain free.
    pub(crate) fn of_file() -> Self {
        let mut names = Self::taken(RESERVED).with_words_of("h", is_at_file_scope);
        names.taken.extend(shared_with_assembly().map(str::to_owned));
        names
    }

    /// The names in `project.h` are seen by the engine's files too, and must avoid their statics.
    pub(crate) fn avoid_statics(&mut self) {
        self.taken.extend(Self::taken("").with_words_of("c", is_at_file_scope).taken);
    }

    /// For the fields of `Actor`.
    pub(crate) fn of_actor() -> Self {
        Self::taken(&format!("{RESERVED} {IN_PROFILE}")).with_words_of("h", |word, in_actor, _| {
            in_actor || word.starts_with(char::is_uppercase)
        })
    }

    fn taken(words: &str) -> Self {
        Self { taken: words.split(' ').map(str::to_owned).collect(), namesakes: Vec::new() }
    }

    /// `is_taken` is given each word of the engine's files of one kind, whether it is within
    /// `Actor`, and how many brackets lie around it.
    fn with_words_of(mut self, extension: &str, is_taken: fn(&str, bool, i32) -> bool) -> Self {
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
                        self.taken.insert(word.to_owned());
                    }
                    depth += i32::from(piece.ends_with(['(', '{']))
                        - i32::from(piece.ends_with([')', '}']));
                }
            }
        }
        self
    }

    /// Whether a script's own value can have this name in the C.
    pub(crate) fn is_free_for_local(&self, name: &str) -> bool {
        let is_ours =
            PREFIXES.iter().any(|start| name.starts_with(start)) || ends_like_a_temporary(name);
        !is_ours && !self.taken.contains(name)
    }

    pub(crate) fn for_variable(&mut self, name: &str) -> String {
        let own = identifier(name);
        let is_engines = Self::of_file_once().taken.contains(&own)
            && own.starts_with(char::is_lowercase)
            && !RESERVED.split(' ').chain(IN_NUMBERS).chain(TABLES).any(|word| word == own)
            && !self.namesakes.iter().any(|other| other.own == own);
        let in_scripts = self.fresh(name);
        if is_engines {
            let call = format!("{own}(");
            let is_function = |text: &str| {
                text.match_indices(&call).any(|(at, _)| text[..at].ends_with([' ', '*']))
            };
            let displaces = !engine_sources("h").chain(engine_sources("c")).any(is_function);
            self.namesakes.push(Namesake { own, in_scripts: in_scripts.clone(), displaces });
        }
        in_scripts
    }

    fn of_file_once() -> &'static Self {
        static NAMES: LazyLock<Identifiers> = LazyLock::new(Identifiers::of_file);
        &NAMES
    }

    /// An unused identifier as like `name` as can be.
    pub(crate) fn fresh(&mut self, name: &str) -> String {
        let mut plain = identifier(name);
        if PREFIXES.iter().any(|start| plain.starts_with(start)) {
            plain.insert_str(0, "my_");
        }
        if ends_like_a_temporary(&plain) {
            plain.push('x');
        }
        let mut candidate = plain.clone();
        let mut number = 1;
        while !self.taken.insert(candidate.clone()) {
            number += 1;
            candidate = format!("{plain}{number}");
        }
        candidate
    }
}

/// Whether the profile's expressions need this name for something of the engine's.
pub(crate) fn is_needed_by_profile(name: &str) -> bool {
    IN_NUMBERS.contains(&name) || TABLES.contains(&name) || name == "sizeof"
}

/// The compiler's own values in a script, and those of the engine's macros, end so.
fn ends_like_a_temporary(name: &str) -> bool {
    name.trim_end_matches(|digit: char| digit.is_ascii_digit()).ends_with('_')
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
