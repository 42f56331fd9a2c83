//! Splits a preprocessed unit into its declarations and its functions' bodies, and cuts each
//! declaration down to what its type depends on. The parser then never sees a statement or a table
//! of data, which are most of a game's source.

use super::tokens::{Token, closing, next_outside_brackets, spelled, split_at_commas};

/// The grammar insists on a name for every bit field and after every struct, so this one stands in.
pub(super) const NO_NAME: &str = "__unnamed";

pub(super) enum Item<'t, 'a> {
    /// Without its semicolon.
    Declaration(&'t [Token<'a>]),
    Function {
        name: &'a str,
        body: &'t [Token<'a>],
    },
}

fn is_attribute(text: &str) -> bool {
    matches!(text, "__attribute__" | "__attribute" | "_Alignas" | "asm" | "__asm__" | "__asm")
}

pub(super) fn items<'t, 'a>(mut tokens: &'t [Token<'a>]) -> impl Iterator<Item = Item<'t, 'a>> {
    std::iter::from_fn(move || {
        let mut at = 0;
        // The name before the first bracket is a function's, if a body follows a bracket.
        let mut name = None;
        let mut follows_bracket = false;
        let item = loop {
            match tokens.get(at)?.text {
                ";" => break Item::Declaration(&tokens[..at]),
                "=" => {
                    at = next_outside_brackets(tokens, at, &[";"]);
                    continue;
                }
                "{" if follows_bracket => {
                    let open = at;
                    at = closing(tokens, open);
                    break Item::Function { name: name.unwrap_or(""), body: &tokens[open + 1..at] };
                }
                text if is_attribute(text) => at = closing(tokens, at + 1),
                "(" => {
                    name = name.or(at.checked_sub(1).map(|before| tokens[before].text));
                    at = closing(tokens, at);
                    follows_bracket = true;
                }
                "{" | "[" => {
                    at = closing(tokens, at);
                    follows_bracket = false;
                }
                _ => follows_bracket = false,
            }
            at += 1;
        };
        tokens = tokens.get(at + 1..).unwrap_or_default();
        Some(item)
    })
}

/// The statics of a function, and the types that it declares.
pub(super) fn inner_declarations<'t, 'a>(body: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut found = Vec::new();
    let mut statement = 0;
    let mut at = 0;
    while let Some(token) = body.get(at) {
        let opens_body = |ahead: usize| body.get(at + ahead).is_some_and(|it| it.text == "{");
        let is_wanted = match token.text {
            "static" | "typedef" => true,
            "struct" | "union" | "enum" => opens_body(1) || opens_body(2),
            _ => false,
        };
        if is_wanted {
            at = next_outside_brackets(body, at, &[";"]);
            found.push(&body[statement..at]);
        }
        at += 1;
        if is_wanted || matches!(token.text, ";" | "{" | "}" | ":") {
            statement = at;
        }
    }
    found
}

/// What an attribute says of a layout.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Attributes {
    pub(super) is_packed: bool,
    /// An expression.
    pub(super) alignment: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Initialiser {
    /// The elements in braces, where each has braces of its own.
    pub(super) braced_elements: Option<u32>,
    /// The elements in braces, where none names its place.
    pub(super) elements: Option<u32>,
    /// The expression that a `const` is given.
    pub(super) constant: Option<String>,
}

/// A declaration as the parser is given it. Every unit that includes a header has the same ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Reduced {
    /// Each token is followed by one space.
    pub(super) text: String,
    /// Each with the offset in the text of the token that followed it.
    pub(super) attributes: Vec<(usize, Attributes)>,
    /// Each with the position of its declarator.
    pub(super) initialisers: Vec<(usize, Initialiser)>,
    pub(super) is_extern: bool,
    pub(super) is_static: bool,
    pub(super) packing: u8,
}

impl Reduced {
    pub(super) fn new(tokens: &[Token]) -> Self {
        let says = |word: &str| tokens.iter().any(|token| token.text == word);
        // Without a word in front, the parser may take `Type (*name)[2]` for a call.
        let mut reduced = Self {
            text: if says("typedef") { "typedef " } else { "static " }.into(),
            packing: tokens.first().map_or(0, |first| first.packing),
            ..Self::default()
        };
        let mut at = 0;
        let mut depth = 0usize;
        let mut declarator = 0;
        let mut is_constant = false;
        while let Some(token) = tokens.get(at) {
            at += 1;
            match token.text {
                "extern" => reduced.is_extern = true,
                "static" => reduced.is_static = true,
                "const" => is_constant = true,
                "typedef" | "volatile" | "__volatile__" | "register" | "restrict"
                | "__restrict" | "__restrict__" | "__extension__" => {}
                text if is_attribute(text) => {
                    let end = closing(tokens, at);
                    reduced.add_attribute(text, tokens.get(at..end).unwrap_or_default());
                    at = end + 1;
                }
                "=" if depth == 0 => {
                    let end = next_outside_brackets(tokens, at, &[","]);
                    let initialiser = Initialiser::new(&tokens[at..end], is_constant);
                    reduced.initialisers.push((declarator, initialiser));
                    at = end;
                }
                ";" if reduced.text.ends_with("; ") || reduced.text.ends_with("{ ") => {}
                text => {
                    match text {
                        ":" if depth > 0 && lacks_name(&reduced.text) => {
                            reduced.text.extend([NO_NAME, " "]);
                        }
                        "(" | "[" | "{" => depth += 1,
                        ")" | "]" | "}" => depth = depth.saturating_sub(1),
                        "," if depth == 0 => declarator += 1,
                        _ => {}
                    }
                    reduced.text.extend([text, " "]);
                }
            }
        }
        // Old C lets `lives = 3;` declare an `int`.
        if let Some(name) =
            reduced.text.strip_prefix("static ").filter(|rest| rest.split(' ').count() == 2)
        {
            reduced.text = format!("static int {name}");
        }
        if reduced.text.ends_with("} ") {
            reduced.text.extend([NO_NAME, " "]);
        }
        reduced.text.push(';');
        reduced
    }

    fn add_attribute(&mut self, keyword: &str, tokens: &[Token]) {
        /// What `aligned` means by itself: the most that the 68000 asks of any type.
        const LARGEST_ALIGNMENT: &str = "2";
        let find = |word: &str| tokens.iter().position(|it| it.text.trim_matches('_') == word);
        let argument = |name: usize| match tokens.get(name + 1) {
            Some(open) if open.text == "(" => spelled(&tokens[name + 2..closing(tokens, name + 1)]),
            _ => LARGEST_ALIGNMENT.into(),
        };
        let alignment = match keyword {
            "_Alignas" => tokens.get(1..).map(spelled),
            _ => find("aligned").map(argument),
        };
        let attributes = Attributes { is_packed: find("packed").is_some(), alignment };
        if attributes != Attributes::default() {
            self.attributes.push((self.text.len(), attributes));
        }
    }
}

/// Whether the member at the end of this text has got no further than its type.
fn lacks_name(text: &str) -> bool {
    const TYPE_WORDS: [&str; 7] = ["char", "short", "int", "long", "signed", "unsigned", "_Bool"];
    let mut words = text.split_whitespace().rev();
    let last = words.next().unwrap_or("");
    let before = words.next().unwrap_or("");
    last == "," || TYPE_WORDS.contains(&last) || matches!(before, ";" | "{" | "enum")
}

impl Initialiser {
    fn new(tokens: &[Token], is_constant: bool) -> Self {
        const LONGEST_CONSTANT: usize = 64;
        let [open, inside @ .., _] = tokens else {
            return Self { constant: is_constant.then(|| spelled(tokens)), ..Self::default() };
        };
        if open.text != "{" {
            let is_kept = is_constant && tokens.len() <= LONGEST_CONSTANT;
            return Self { constant: is_kept.then(|| spelled(tokens)), ..Self::default() };
        }
        let mut count = 0;
        let mut are_braced = true;
        let mut are_in_order = true;
        for first in split_at_commas(inside).filter_map(<[Token]>::first) {
            count += 1;
            are_braced &= first.text == "{";
            are_in_order &= first.text != "[" && !first.text.starts_with('"');
        }
        Self {
            braced_elements: are_braced.then_some(count),
            elements: are_in_order.then_some(count),
            constant: None,
        }
    }
}
