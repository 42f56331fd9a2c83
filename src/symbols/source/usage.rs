//! What a game's functions do with its variables, as far as their tokens show. It is the evidence
//! from which actors and scenes are guessed.
//!
//! A place is known by its path: names joined by dots, without subscripts, so that
//! `game->enemies[i].x` is `game.enemies.x`.

use super::tokens::{Token, is_name};
use crate::symbols::names::file_name;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

/// In tokens. Longer calls and loops are not looked into.
const LONGEST_CALL: usize = 256;
const LONGEST_COUNTED_LOOP: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Uses {
    /// The single names and numbers that it is given. An address is written `&name`.
    pub(crate) assigned: IndexSet<String>,
    /// Those that it is compared with, in a condition or a `case`.
    pub(crate) compared: IndexSet<String>,
    /// Assignments of any kind.
    pub(crate) writes: u32,
    /// Writes such as `++` and `+=`.
    pub(crate) steps: u32,
    /// Conditions and `switch`es that read it.
    pub(crate) tests: u32,
    pub(crate) switches: u32,
    pub(crate) calls: u32,
}

impl Uses {
    fn add(&mut self, other: &Self) {
        self.assigned.extend(other.assigned.iter().cloned());
        self.compared.extend(other.compared.iter().cloned());
        self.writes += other.writes;
        self.steps += other.steps;
        self.tests += other.tests;
        self.switches += other.switches;
        self.calls += other.calls;
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionUses {
    /// The first name of every path, and every string with its quotes.
    pub(crate) mentions: HashSet<String>,
    pub(crate) calls: HashSet<String>,
    /// The paths that it branches on or calls through.
    pub(crate) tested: HashSet<String>,
    /// What it calls within a loop that counts nothing, as a screen's loop does.
    pub(crate) calls_in_open_loops: HashSet<String>,
    pub(crate) calls_outside_loops: HashSet<String>,
    pub(crate) written: HashSet<String>,
}

/// A call, with the paths in each of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub(crate) function: String,
    /// The path to which its result is assigned.
    pub(crate) result: Option<String>,
    /// The type to a pointer to which its result is cast or assigned.
    pub(crate) result_type: Option<String>,
    pub(crate) arguments: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    by_path: HashMap<String, Uses>,
    by_last_name: HashMap<String, Uses>,
    /// Of statics, by the name of their file too, as several files may have one of a name.
    by_file: HashMap<(String, String), Uses>,
    /// The file whose functions are being read, and its statics so far.
    file: String,
    statics: HashSet<String>,
    pub(crate) functions: IndexMap<String, FunctionUses>,
    pub(crate) calls: IndexSet<Call>,
    /// For each array, the `n` of every `for (...; i < n; ...)` in which it is indexed by `i`.
    pub(crate) bounds: HashMap<String, Vec<String>>,
}

impl Usage {
    pub(crate) fn of_path(&self, path: &str) -> Option<&Uses> {
        self.by_path.get(path)
    }

    pub(crate) fn of_path_in(&self, file: Option<&str>, path: &str) -> Option<&Uses> {
        let key = file.map(|file| (file_name(file).to_owned(), path.to_owned()));
        key.and_then(|key| self.by_file.get(&key)).or(self.of_path(path))
    }

    pub(super) fn enter_file(&mut self, path: &str) {
        self.file = file_name(path).into();
        self.statics = HashSet::default();
    }

    pub(super) fn note_static(&mut self, name: &str) {
        self.statics.insert(name.into());
    }

    /// Of every member with this name, whatever it is a member of.
    pub(crate) fn of_member(&self, name: &str) -> Option<&Uses> {
        self.by_last_name.get(name)
    }

    fn note(&mut self, path: &str, uses: &Uses) {
        self.by_path.entry(path.into()).or_default().add(uses);
        if self.statics.contains(path) {
            self.by_file.entry((self.file.clone(), path.into())).or_default().add(uses);
        }
        if let Some((_, member)) = path.rsplit_once('.') {
            self.by_last_name.entry(member.into()).or_default().add(uses);
        }
    }

    /// A global's first value counts among those that it is given.
    pub(super) fn note_initialiser(&mut self, declaration: &[Token]) {
        if let [.., name, equals, value] = declaration
            && equals.text == "="
        {
            let assigned = IndexSet::from([value.written_as.unwrap_or(value.text).into()]);
            self.note(name.text, &Uses { assigned, ..Uses::default() });
        }
    }

    pub(super) fn note_function(&mut self, name: &str, body: &[Token]) {
        let mut function = std::mem::take(self.functions.entry(name.into()).or_default());
        Body::new(body).read(self, &mut function);
        self.functions.insert(name.into(), function);
    }
}

/// A function's tokens, with each constant under the name by which it was written.
struct Body<'a> {
    words: Vec<&'a str>,
    /// For an opening bracket, the position of its partner.
    partners: Vec<usize>,
}

/// The statements around a token. Each holds up to a position.
#[derive(Default)]
struct Surroundings {
    condition_end: usize,
    loop_end: usize,
    open_loop_end: usize,
    /// Innermost last, each with the path that it switches on.
    switches: Vec<(usize, String)>,
}

impl<'a> Body<'a> {
    fn new(tokens: &[Token<'a>]) -> Self {
        let mut words = Vec::with_capacity(tokens.len());
        for run in tokens.chunk_by(|one, next| one.written_as == next.written_as) {
            let is_constant = || run[0].text == "(" || !run.iter().any(Token::is_name);
            match run[0].written_as.filter(|_| is_constant()) {
                Some(name) => words.push(name),
                None => words.extend(run.iter().map(|token| token.text)),
            }
        }
        let mut partners = vec![words.len(); words.len()];
        let mut open = Vec::new();
        for (at, word) in words.iter().enumerate() {
            match *word {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|start| partners[start] = at),
                _ => {}
            }
        }
        Self { words, partners }
    }

    fn word(&self, at: usize) -> &'a str {
        self.words.get(at).copied().unwrap_or("")
    }

    fn word_before(&self, at: usize, distance: usize) -> &'a str {
        at.checked_sub(distance).map_or("", |before| self.word(before))
    }

    fn partner(&self, open: usize) -> usize {
        self.partners.get(open).copied().unwrap_or(self.words.len())
    }

    fn statement_end(&self, start: usize) -> usize {
        if self.word(start) == "{" {
            return self.partner(start);
        }
        let length = self.words.iter().skip(start).take(LONGEST_CALL).position(|it| *it == ";");
        start + length.unwrap_or(0)
    }

    fn starts_path(&self, at: usize) -> bool {
        is_name(self.word(at)) && !matches!(self.word_before(at, 1), "." | "->")
    }

    /// The path that starts at a position, and the position after it.
    fn path(&self, start: usize) -> Option<(String, usize)> {
        if !self.starts_path(start) {
            return None;
        }
        let mut path = self.word(start).to_owned();
        let mut at = start + 1;
        loop {
            match self.word(at) {
                "[" => at = self.partner(at) + 1,
                "." | "->" => {
                    path.extend([".", self.word(at + 1)]);
                    at += 2;
                }
                _ => return Some((path, at)),
            }
        }
    }

    /// The one name or number that makes up the operand at a position.
    fn lone_operand(&self, at: usize) -> Option<String> {
        let length = if matches!(self.word(at), "&" | "-") { 2 } else { 1 };
        let is_alone = matches!(self.word(at + length), ";" | ")" | "," | "&&" | "||" | ":" | "?");
        self.words.get(at..at + length).filter(|_| is_alone).map(<[&str]>::concat)
    }

    fn read(&self, usage: &mut Usage, function: &mut FunctionUses) {
        let mut around = Surroundings::default();
        // The path to which the statement under way assigns.
        let mut assigned = None;
        for (at, word) in self.words.iter().enumerate() {
            match *word {
                ";" => assigned = None,
                "if" | "while" | "for" | "do" | "switch" => self.enter(at, &mut around, usage),
                "case" => {
                    while around.switches.pop_if(|(end, _)| *end < at).is_some() {}
                    let compared = self.lone_operand(at + 1).into_iter().collect();
                    if let Some((_, path)) = around.switches.last() {
                        usage.note(path, &Uses { compared, ..Uses::default() });
                    }
                }
                _ if word.starts_with('"') => drop(function.mentions.insert((*word).into())),
                _ => {
                    let Some((path, end)) = self.path(at) else { continue };
                    if !function.mentions.contains(*word) {
                        function.mentions.insert((*word).into());
                    }
                    let uses = self.uses(at, end, at < around.condition_end);
                    if uses.calls > 0 {
                        usage.calls.extend(self.call(&path, at, end, &assigned));
                        function.note_call(&path, at, &around);
                    }
                    if uses.tests + uses.calls > 0 {
                        function.tested.insert(path.clone());
                    }
                    if uses.writes + uses.tests + uses.calls > 0 || !uses.compared.is_empty() {
                        usage.note(&path, &uses);
                    }
                    if uses.writes > 0 {
                        function.written.insert(path.clone());
                        let is_pointer = self.word_before(at, 1) == "*";
                        let declared = is_pointer.then(|| self.word_before(at, 2));
                        assigned = Some((path, declared));
                    }
                }
            }
        }
    }

    /// Notes the statement whose keyword is at a position.
    fn enter(&self, at: usize, around: &mut Surroundings, usage: &mut Usage) {
        let keyword = self.word(at);
        let head_end = if keyword == "do" { at } else { self.partner(at + 1) };
        let end = self.statement_end(head_end + 1);
        match keyword {
            "for" if self.word(at + 2) != ";" || self.word(at + 3) != ";" => {
                around.loop_end = around.loop_end.max(end);
                self.note_bound(at + 2..head_end, end, usage);
                return;
            }
            "for" | "while" | "do" => {
                around.loop_end = around.loop_end.max(end);
                if !self.counts_down(at + 1..head_end) {
                    around.open_loop_end = around.open_loop_end.max(end);
                }
            }
            "switch" => {
                let path = self.path(at + 2).map(|(path, _)| path).unwrap_or_default();
                usage.note(&path, &Uses { switches: 1, ..Uses::default() });
                around.switches.push((end, path));
            }
            _ => {}
        }
        around.condition_end = around.condition_end.max(head_end);
    }

    fn counts_down(&self, head: std::ops::Range<usize>) -> bool {
        head.take(LONGEST_CALL).any(|at| matches!(self.word(at), "--" | "++" | "<" | ">" | "<="))
    }

    fn note_bound(&self, head: std::ops::Range<usize>, end: usize, usage: &mut Usage) {
        let head_end = head.end;
        let Some(less) = head.take(LONGEST_CALL).find(|&at| self.word(at) == "<") else { return };
        let (bound, after) = self.path(less + 1).unwrap_or((String::new(), less + 2));
        let counter = self.word_before(less, 1);
        let is_whole = self.word(after) == ";";
        let mut arrays = IndexSet::new();
        for at in (head_end..end).take(LONGEST_COUNTED_LOOP) {
            if !self.starts_path(at) {
                continue;
            }
            let mut next = at + 1;
            while matches!(self.word(next), "." | "->") {
                next += 2;
            }
            if self.word(next) == "[" && self.word(next + 1) == counter {
                arrays.insert(self.words[at..next].concat().replace("->", "."));
            }
        }
        for array in arrays.into_iter().filter(|_| is_whole) {
            usage.bounds.entry(array).or_default().push(bound.clone());
        }
    }

    /// What is done with the path that lies between two positions.
    fn uses(&self, start: usize, end: usize, is_in_condition: bool) -> Uses {
        let before = self.word_before(start, 1);
        let after = self.word(end);
        let is_step = matches!(before, "++" | "--") || matches!(after, "++" | "--" | "+=" | "-=");
        let operand = |marks: &[&str]| {
            marks.contains(&after).then(|| self.lone_operand(end + 1)).flatten().into_iter()
        };
        Uses {
            assigned: operand(&["="]).collect(),
            compared: operand(&["==", "!="]).collect(),
            writes: (is_step || matches!(after, "=" | "|=" | "&=" | "^=" | "*=")).into(),
            steps: is_step.into(),
            tests: (is_in_condition || after == "?").into(),
            switches: 0,
            calls: (after == "(").into(),
        }
    }

    fn call(
        &self,
        function: &str,
        start: usize,
        open: usize,
        assigned: &Option<(String, Option<&str>)>,
    ) -> Option<Call> {
        let close = Some(self.partner(open)).filter(|close| close - open <= LONGEST_CALL)?;
        let mut arguments = vec![Vec::new()];
        let mut nested_to = 0;
        for at in open + 1..close {
            match self.word(at) {
                "(" | "[" | "{" => nested_to = nested_to.max(self.partner(at)),
                "," if at > nested_to => arguments.push(Vec::new()),
                _ => {
                    let path = self.path(at).filter(|(_, end)| self.word(*end) != "(");
                    arguments.last_mut()?.extend(path.map(|(path, _)| path));
                }
            }
        }
        let is_cast = [self.word_before(start, 2), self.word_before(start, 1)] == ["*", ")"];
        let cast = (3..5)
            .map(|distance| self.word_before(start, distance))
            .find(|word| is_cast && *word != "*");
        let result_type = cast.or(assigned.as_ref().and_then(|(_, declared)| *declared));
        arguments.iter().any(|paths| !paths.is_empty()).then(|| Call {
            function: function.into(),
            result: assigned.as_ref().map(|(path, _)| path.clone()),
            result_type: result_type.map(Into::into),
            arguments,
        })
    }
}

impl FunctionUses {
    fn note_call(&mut self, callee: &str, at: usize, around: &Surroundings) {
        self.calls.insert(callee.into());
        if at < around.open_loop_end {
            self.calls_in_open_loops.insert(callee.into());
        } else if at >= around.loop_end {
            self.calls_outside_loops.insert(callee.into());
        }
    }
}
