//! The names that could finish the word before the cursor.
//!
//! Half-typed text does not parse, so it is read backwards from the cursor: first the word, then
//! any `.` or `->` with its object. Only that object, and the tables of the calls that are still
//! open, are compiled.

use super::compile::Compiler;
use super::rows::{RowType, Shape};
use super::{Expression, LONGEST_EXPRESSION, Scope, Setting};
use crate::symbols::locals::Local;
use crate::symbols::types::TypeId;
use crate::symbols::{Format, Variable};
use std::collections::HashSet;
use std::ops::Range;

const MOST_CANDIDATES: usize = 200;
/// A shorter word must be a name's start, since one letter lies within most names.
const SHORTEST_INNER_WORD: usize = 2;

/// Their first argument is a table, and the others are about one of its rows.
const ROW_FUNCTIONS: [&str; 7] = ["count", "any", "all", "sum", "min", "max", "list"];
const OTHER_FUNCTIONS: [&str; 7] = ["abs", "raw", "text", "symbol", "sizeof", "previous", "called"];
const ROW_NAMES: [(&str, &str); 3] =
    [("it", "the row"), ("index", "the row's number"), ("depth", "the row's depth in a tree")];
const MACHINE_NAMES: [(&str, &str); 23] = [
    ("$frame", "the frame's number"),
    ("$scanline", "the beam's line"),
    ("$cycles", "cycles since power-on"),
    ("$lines_per_frame", "262 or 313"),
    ("$lowest_sp", "the stack's deepest in this frame"),
    ("$busy_cycles", "cycles of this frame that were no wait"),
    ("$lag", "1 if this frame lagged"),
    ("$pc", "register"),
    ("$sr", "register"),
    ("$sp", "register"),
    ("$usp", "register"),
    ("$ssp", "register"),
    ("$vdp", "the VDP's registers"),
    ("$vram", "bytes"),
    ("$cram", "words"),
    ("$vsram", "words"),
    ("$z80", "bytes"),
    ("$z80_a", "register"),
    ("$z80_bc", "register"),
    ("$z80_de", "register"),
    ("$z80_hl", "register"),
    ("$z80_sp", "register"),
    ("$z80_pc", "register"),
];

/// What can be named where the text is typed, besides the scope's names.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nearby<'a> {
    /// The name of the table whose rows the text is about.
    pub(crate) table: Option<&'a str>,
    pub(crate) locals: &'a [Local],
    /// Only a function's name will do.
    pub(crate) wants_function: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Completion {
    /// The bytes of the text that a candidate takes the place of: the whole word at the cursor.
    pub(crate) replaced: Range<usize>,
    /// The likeliest first.
    pub(crate) candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub(crate) name: String,
    /// Its type, or what sort of name it is.
    pub(crate) detail: String,
}

/// Among names that fit equally well, the earlier sort comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Nearby,
    Game,
    Profile,
    Constant,
    Language,
    Untyped,
    InRom,
    Function,
    Library,
    Type,
}

struct Gathering {
    /// In lower case.
    word: String,
    /// Each with whether the word lies only within it.
    found: Vec<(bool, Origin, Candidate)>,
}

impl Gathering {
    fn offer(&mut self, name: &str, origin: Origin, detail: impl FnOnce() -> String) {
        let is_inner = match name.to_lowercase().find(&self.word) {
            Some(0) => false,
            Some(_) if self.word.len() >= SHORTEST_INNER_WORD => true,
            _ => return,
        };
        // Linkers make names that an expression cannot spell.
        let last_part = name.rsplit("::").next().unwrap_or(name);
        if !last_part.is_empty() && word_start(last_part) == 0 && word_start(name) == 0 {
            self.found.push((is_inner, origin, Candidate { name: name.into(), detail: detail() }));
        }
    }

    /// Fields and locals stay in the order of their declarations. Case counts once a capital is typed.
    fn finish(mut self, typed: &str) -> Vec<Candidate> {
        let has_capitals = typed.contains(char::is_uppercase);
        self.found.sort_by_cached_key(|(is_inner, origin, Candidate { name, .. })| {
            let order = (*origin != Origin::Nearby).then(|| name.to_lowercase());
            let is_in_other_case = has_capitals && !name.contains(typed);
            (name != typed, *is_inner, is_in_other_case, *origin, order)
        });
        let mut seen = HashSet::new();
        let candidates = self.found.into_iter().map(|found| found.2);
        candidates.filter(|it| seen.insert(it.name.clone())).take(MOST_CANDIDATES).collect()
    }
}

impl Scope {
    /// `cursor` counts bytes. Within a number or a string there are no candidates.
    pub(crate) fn complete(&self, text: &str, cursor: usize, nearby: Nearby) -> Completion {
        let Some((before, after)) =
            text.split_at_checked(cursor).filter(|_| text.len() <= LONGEST_EXPRESSION)
        else {
            return Completion::default();
        };
        let (lead, word) = before.split_at(word_start(before));
        let replaced = lead.len()..text.len() - after.trim_start_matches(is_word_letter).len();
        let calls = open_calls(lead).filter(|_| !word.starts_with(|it: char| it.is_ascii_digit()));
        let Some(calls) = calls else { return Completion { replaced, candidates: Vec::new() } };

        let mut gathering = Gathering { word: word.to_lowercase(), found: Vec::new() };
        let mut compiler = Compiler::new(self, text, Setting::default());
        compiler.locals = nearby.locals;
        for table in nearby.table.into_iter().chain(calls) {
            let row = self.row_of(table, &compiler);
            compiler.rows.extend(row);
        }
        let lead = lead.trim_end();
        match lead.strip_suffix('.').or(lead.strip_suffix("->")) {
            _ if nearby.wants_function => self.offer_functions(&mut gathering),
            Some(object) => {
                let row = self.object_at_end_of(object.trim_end(), &compiler);
                row.iter().for_each(|row| self.offer_members(row, &mut gathering));
            }
            None => {
                self.offer_nearby(&compiler, &mut gathering);
                self.offer_profile(&mut gathering);
                self.offer_symbols(&mut gathering);
                offer_language(&mut gathering, self);
                if lead.ends_with('(') {
                    let types = self.types.names();
                    types.for_each(|name| gathering.offer(name, Origin::Type, || "type".into()));
                }
            }
        }
        Completion { replaced, candidates: gathering.finish(word) }
    }

    /// Its variables, its constants and its named expressions.
    pub(crate) fn names_of_profile(&self) -> impl Iterator<Item = (&str, &Expression)> {
        self.definitions.iter().map(|(name, expression)| (name.as_str(), expression))
    }

    /// One for a part of the text, which knows the same rows and locals.
    fn compiler_like<'a>(&'a self, outer: &Compiler<'a>, part: &'a str) -> Compiler<'a> {
        let mut compiler = Compiler::new(self, part, Setting::default());
        compiler.rows = outer.rows.clone();
        compiler.locals = outer.locals;
        compiler
    }

    fn row_of<'a>(&'a self, table: &'a str, outer: &Compiler<'a>) -> Option<RowType> {
        if let Some(shape) = self.tables.get(table.trim()) {
            return Some(shape.row.clone());
        }
        let array = self.compiler_like(outer, table).expression(&self.parse(table).ok()?).ok()?;
        Some(Shape::over(&self.types, &array)?.row)
    }

    fn object_at_end_of<'a>(&'a self, text: &'a str, outer: &Compiler<'a>) -> Option<RowType> {
        let object = &text[object_start(text)?..];
        let syntax = self.parse(object).ok()?;
        let mut compiler = self.compiler_like(outer, object);
        if let Some((_, row)) = compiler.chosen_row(&syntax).ok()? {
            return Some(row);
        }
        let type_id = compiler.expression(&syntax).ok()?.type_id;
        Some(RowType { type_id: type_id.pointee().unwrap_or(type_id), columns: Vec::new() })
    }

    fn offer_members(&self, row: &RowType, gathering: &mut Gathering) {
        let fields = self.types.fields(row.type_id).unwrap_or_default();
        let columns = row.columns.iter().map(|(name, column)| (name, column.type_id));
        for (name, type_id) in columns.chain(fields.iter().map(|it| (&it.name, it.type_id))) {
            gathering.offer(name, Origin::Nearby, || self.types.name(type_id));
        }
    }

    fn offer_nearby(&self, compiler: &Compiler, gathering: &mut Gathering) {
        compiler.rows.iter().rev().for_each(|row| self.offer_members(row, gathering));
        let of_row = ROW_NAMES.into_iter().filter(|_| !compiler.rows.is_empty());
        let outer = (compiler.rows.len() > 1).then_some(("outer", "the enclosing row"));
        for (name, detail) in of_row.chain(outer) {
            gathering.offer(name, Origin::Nearby, || detail.into());
        }
        for local in compiler.locals {
            gathering.offer(&local.name, Origin::Nearby, || self.types.name(local.type_id));
        }
    }

    fn offer_profile(&self, gathering: &mut Gathering) {
        for (name, expression) in self.names_of_profile() {
            // It hides a symbol of its name, and so must come before that.
            let hides_symbol = !self.symbols.variables_named(name).is_empty();
            let origin = match expression.constant() {
                _ if hides_symbol => Origin::Game,
                Some(_) => Origin::Constant,
                None => Origin::Profile,
            };
            gathering.offer(name, origin, || self.types.name(expression.type_id));
        }
        for name in self.tables.keys() {
            gathering.offer(name, Origin::Profile, || "table".into());
        }
    }

    fn offer_symbols(&self, gathering: &mut Gathering) {
        let symbols = &*self.symbols;
        if !symbols.format.is_some_and(Format::is_assembly) {
            symbols.variables().iter().for_each(|it| self.offer_variable(it, gathering));
            self.offer_functions(gathering);
        }
        let word = gathering.word.clone();
        for name in symbols.names().filter(|name| name.to_lowercase().contains(&word)) {
            if let Some(constant) = symbols.constant(name) {
                gathering.offer(name, Origin::Constant, || match constant.value {
                    ..0x1_0000 => format!("= {}", constant.value),
                    address => format!("= {address:#X}"),
                });
            }
        }
    }

    /// A static whose name means another variable, or several, goes by its qualified name.
    fn offer_variable(&self, variable: &Variable, gathering: &mut Gathering) {
        let is_it = |name: &String| self.symbols.means_only(name, variable);
        let plain = Some(variable.name.to_string()).filter(|_| !gathering.word.contains("::"));
        let name = plain.filter(is_it).or_else(|| Some(variable.qualified_name()).filter(is_it));
        let Some(name) = name else { return };
        let origin = match variable.type_id {
            _ if variable.in_library => Origin::Library,
            _ if variable.address.in_work_ram().is_none() => Origin::InRom,
            Some(_) => Origin::Game,
            None => Origin::Untyped,
        };
        gathering.offer(&name, origin, || {
            match Expression::of_variable(&self.types, variable).type_id {
                TypeId::VOID => "variable".into(),
                type_id => self.types.name(type_id),
            }
        });
    }

    fn offer_functions(&self, gathering: &mut Gathering) {
        for function in self.symbols.functions() {
            gathering.offer(&function.name, Origin::Function, || "function".into());
        }
    }
}

fn offer_language(gathering: &mut Gathering, scope: &Scope) {
    for name in scope.gauges.keys() {
        gathering.offer(&format!("gauge({name:?})"), Origin::Language, || "a gauge's value".into());
    }
    for name in ROW_FUNCTIONS.into_iter().chain(OTHER_FUNCTIONS) {
        gathering.offer(name, Origin::Language, || format!("{name}(…)"));
    }
    for (name, detail) in MACHINE_NAMES {
        gathering.offer(name, Origin::Language, || detail.into());
    }
    for name in ['d', 'a'].iter().flat_map(|bank| (0..8).map(move |it| format!("${bank}{it}"))) {
        gathering.offer(&name, Origin::Library, || "register".into());
    }
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Of the name with which the text ends, with its dollar sign or its qualifiers (`file.c::name`).
fn word_start(text: &str) -> usize {
    let mut rest = text.trim_end_matches(is_word_letter);
    while let Some(qualified) = rest.strip_suffix("::") {
        rest = qualified.trim_end_matches(|letter| is_word_letter(letter) || letter == '.');
    }
    rest.strip_suffix('$').unwrap_or(rest).len()
}

/// Of the chain of names, fields, indices and brackets with which the text ends.
fn object_start(mut text: &str) -> Option<usize> {
    loop {
        if text.ends_with(')') {
            return opening_bracket(text);
        } else if text.ends_with(']') {
            text = text[..opening_bracket(text)?].trim_end();
            continue;
        }
        let start = word_start(text);
        let lead = text[..start].trim_end();
        match lead.strip_suffix('.').or(lead.strip_suffix("->")) {
            Some(object) => text = object.trim_end(),
            None => return Some(start),
        }
    }
}

/// The one that the text's last bracket closes.
fn opening_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().rposition(|byte| {
        depth += i32::from(matches!(byte, b')' | b']')) - i32::from(matches!(byte, b'(' | b'['));
        depth == 0
    })
}

/// The tables of the calls such as `count(actors, ` within which the text ends, outermost first.
/// `None` if it ends within a string.
fn open_calls(text: &str) -> Option<Vec<&str>> {
    // Each open bracket, with the first comma within it.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, open.last_mut()) {
            (b'(' | b'[', _) => open.push((at, None)),
            (b')' | b']', _) => drop(open.pop()),
            (b',', Some((_, comma @ None))) => *comma = Some(at),
            (b'"' | b'\'', _) => loop {
                match bytes.next()?.1 {
                    b'\\' => drop(bytes.next()),
                    inner if inner == byte => break,
                    _ => {}
                }
            },
            _ => {}
        }
    }
    let table = |(bracket, comma): (usize, Option<usize>)| {
        let lead = text[..bracket].trim_end();
        ROW_FUNCTIONS.contains(&&lead[word_start(lead)..]).then_some(&text[bracket + 1..comma?])
    };
    Some(open.into_iter().filter_map(table).collect())
}

#[cfg(test)]
mod tests;
