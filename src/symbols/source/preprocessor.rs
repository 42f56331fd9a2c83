//! Carries out `#include`, `#define` and `#if`, which tree-sitter leaves as they stand. Each file
//! is read and split once, and preprocessed afresh for each unit that includes it.

use super::macros::{Macro, Macros};
use super::tokens::{self, Passage, Token, spelled};
use super::tree::{MOST_BYTES, Tree};
use crate::symbols::Symbols;
use crate::symbols::expression::constant::{Meanings, evaluate};
use crate::text_file;
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use std::rc::Rc;

const DEEPEST_INCLUDE: usize = 64;

/// What the compiler and SGDK would declare, and the file number of its tokens.
const BUILT_IN_TEXT: &str = include_str!("built_in.h");
const BUILT_IN: u32 = u32::MAX;

type Outcome<T = ()> = Result<T, &'static str>;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// A later `#elif` or `#else` may still be taken.
    Awaited,
    Passed,
}

/// The state within one unit.
#[derive(Default)]
struct Unit<'a> {
    out: Vec<Token<'a>>,
    included_once: HashSet<usize>,
    packing: u8,
    pushed_packings: Vec<u8>,
    /// The macros that were first seen in this unit.
    new_names: Vec<Token<'a>>,
}

/// A `#define` that may stand for a number.
pub(super) struct Define {
    /// With all macros in it expanded. `None` where files disagree on it.
    pub(super) text: Option<String>,
    /// The position of the first unit that has it.
    pub(super) unit: usize,
}

pub(super) struct Preprocessor<'a> {
    tree: &'a Tree,
    symbols: &'a Symbols,
    texts: &'a Bump,
    headers: HashMap<usize, Rc<[Passage<'a>]>>,
    macros: Macros<'a>,
    built_in_macros: HashMap<&'a str, Rc<Macro<'a>>>,
    /// Each `#define` that has been met, by the address of its name's text.
    definitions: HashMap<*const u8, Rc<Macro<'a>>>,
    unit: Unit<'a>,
    units_done: usize,
    /// The project's own, in the order of the source.
    pub(super) defines: IndexMap<&'a str, Define>,
    /// Files that could not be read, each with the cause.
    pub(super) unreadable: Vec<String>,
}

/// In a condition, a name that is no macro counts as zero.
struct InCondition;

impl Meanings for InCondition {
    fn value(&mut self, name: &str) -> Option<i64> {
        Some((name == "true").into())
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(tree: &'a Tree, symbols: &'a Symbols, texts: &'a Bump) -> Self {
        Self {
            tree,
            symbols,
            texts,
            headers: HashMap::default(),
            macros: Macros::new(texts),
            built_in_macros: HashMap::default(),
            definitions: HashMap::default(),
            unit: Unit::default(),
            units_done: 0,
            defines: IndexMap::new(),
            unreadable: Vec::new(),
        }
    }

    /// To be called first. Its macros hold in every unit.
    pub(super) fn built_in(&mut self) -> Outcome<Vec<Token<'a>>> {
        let passages = self.split(BUILT_IN_TEXT, BUILT_IN);
        self.carry_out(&passages, 0)?;
        self.built_in_macros = self.macros.defined.clone();
        Ok(std::mem::take(&mut self.unit).out)
    }

    /// The tokens that the compiler would see for one `.c` file.
    pub(super) fn unit(&mut self, file: usize) -> Outcome<Vec<Token<'a>>> {
        self.macros.defined.clone_from(&self.built_in_macros);
        let passages = self.read(file);
        self.carry_out(&passages, 0)?;
        let Unit { out, new_names, .. } = std::mem::take(&mut self.unit);
        for name in new_names {
            let mut expanded = Vec::new();
            self.macros.expand(&[name], &mut expanded)?;
            let text = Some(spelled(&expanded));
            let new = Define { text: text.clone(), unit: self.units_done };
            self.defines
                .entry(name.text)
                .or_insert(new)
                .text
                .take_if(|it| text.as_ref() != Some(it));
        }
        self.units_done += 1;
        Ok(out)
    }

    fn read(&mut self, number: usize) -> Vec<Passage<'a>> {
        let file = &self.tree.files[number];
        let text = text_file::read(&file.path, MOST_BYTES).unwrap_or_else(|cause| {
            self.unreadable.push(format!("{}: {cause}", file.path.display()));
            String::new()
        });
        self.split(&text, number as u32)
    }

    fn split(&self, text: &str, file: u32) -> Vec<Passage<'a>> {
        tokens::passages(self.texts.alloc_str(&tokens::join_continued_lines(text)), file)
    }

    fn carry_out(&mut self, passages: &[Passage<'a>], depth: usize) -> Outcome {
        let mut branches: Vec<Branch> = Vec::new();
        self.macros.count_work(passages.len() + 1)?;
        for Passage { is_directive, tokens } in passages {
            let is_on = branches.last().is_none_or(|&branch| branch == Branch::Taken);
            if !is_directive {
                if is_on {
                    self.emit(tokens)?;
                }
                continue;
            }
            let Some((directive, operands)) = tokens.split_first() else { continue };
            match (directive.text, branches.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) if !is_on => branches.push(Branch::Passed),
                ("if" | "ifdef" | "ifndef", _) => {
                    branches.push(self.branch(directive.text, operands)?);
                }
                ("elif" | "elifdef" | "elifndef" | "else", Some(branch)) => {
                    *branch = match branch {
                        Branch::Awaited => self.branch(directive.text, operands)?,
                        _ => Branch::Passed,
                    };
                }
                ("endif", _) => drop(branches.pop()),
                _ if !is_on => {}
                ("define", _) => self.define(operands),
                ("undef", _) => {
                    drop(operands.first().map(|it| self.macros.defined.remove(it.text)))
                }
                ("include", _) if depth < DEEPEST_INCLUDE => self.include(operands, depth)?,
                ("pragma", _) => self.pragma(operands),
                _ => {}
            }
        }
        Ok(())
    }

    fn emit(&mut self, tokens: &[Token<'a>]) -> Outcome {
        let Unit { out, packing, .. } = &mut self.unit;
        let start = out.len();
        self.macros.count_work(tokens.len())?;
        self.macros.expand(tokens, out)?;
        if *packing != 0 {
            out[start..].iter_mut().for_each(|token| token.packing = *packing);
        }
        Ok(())
    }

    fn branch(&mut self, directive: &str, operands: &[Token<'a>]) -> Outcome<Branch> {
        let is_defined =
            || operands.first().is_some_and(|name| self.macros.defined.contains_key(name.text));
        let is_taken = match directive {
            "else" => true,
            "ifdef" | "elifdef" => is_defined(),
            "ifndef" | "elifndef" => !is_defined(),
            _ => self.holds(operands)?,
        };
        Ok(if is_taken { Branch::Taken } else { Branch::Awaited })
    }

    fn holds(&mut self, mut condition: &[Token<'a>]) -> Outcome<bool> {
        let mut answered = Vec::new();
        while let Some(&token) = condition.split_off_first() {
            if !matches!(token.text, "defined" | "__has_include" | "__has_symbol") {
                answered.push(token);
                continue;
            }
            let question = condition;
            let is_bracketed = condition.first().is_some_and(|open| open.text == "(");
            let end = if is_bracketed { tokens::closing(question, 0) } else { 0 };
            let operand = question.get(usize::from(is_bracketed)..end.max(1)).unwrap_or_default();
            condition = question.get(end + 1..).unwrap_or_default();
            let name = operand.first().map_or("", |name| name.text);
            let is_true = match token.text {
                "defined" => self.macros.defined.contains_key(name),
                "__has_include" => self.included_file(operand).is_some(),
                _ => !self.symbols.variables_named(name).is_empty(),
            };
            answered.push(Token { text: if is_true { "1" } else { "0" }, ..token });
        }
        let mut expanded = Vec::new();
        self.macros.expand(&answered, &mut expanded)?;
        Ok(evaluate(&spelled(&expanded), &mut InCondition).is_some_and(|value| value != 0))
    }

    fn define(&mut self, operands: &[Token<'a>]) {
        let Some((&name, rest)) = operands.split_first() else { return };
        let is_own = self.tree.files.get(name.file as usize).is_some_and(|it| !it.is_library);
        let definition = self.definitions.entry(name.text.as_ptr()).or_insert_with(|| {
            let new = Macro::new(rest);
            if is_own && new.parameters.is_none() && !new.body.is_empty() {
                self.unit.new_names.push(name);
            }
            Rc::new(new)
        });
        self.macros.defined.insert(name.text, definition.clone());
    }

    fn included_file(&self, operands: &[Token]) -> Option<usize> {
        let written: String = operands.iter().map(|token| token.text).collect();
        let name = written.get(1..)?.split(['"', '>']).next()?;
        self.tree.included(operands[0].file as usize, name, written.starts_with('"'))
    }

    /// A header that is not found is taken for the compiler's or SGDK's, or for one that the build
    /// makes. What it would declare is built in, or else stays unknown.
    fn include(&mut self, operands: &[Token<'a>], depth: usize) -> Outcome {
        let mut expanded = Vec::new();
        match operands.first() {
            Some(first) if first.is_name() => self.macros.expand(operands, &mut expanded)?,
            _ => expanded.extend(operands),
        }
        let file = self.included_file(&expanded);
        let Some(file) = file.filter(|file| !self.unit.included_once.contains(file)) else {
            return Ok(());
        };
        if !self.headers.contains_key(&file) {
            let passages = self.read(file).into();
            self.headers.insert(file, passages);
        }
        self.carry_out(&self.headers[&file].clone(), depth + 1)
    }

    fn pragma(&mut self, operands: &[Token]) {
        let unit = &mut self.unit;
        let says = |word: &str| operands.iter().any(|token| token.text == word);
        let number = operands.iter().find_map(|token| token.text.parse().ok());
        match operands.first() {
            Some(once) if once.text == "once" => {
                unit.included_once.insert(once.file as usize);
            }
            Some(pack) if pack.text != "pack" => {}
            _ if says("pop") => unit.packing = unit.pushed_packings.pop().unwrap_or(0),
            _ if says("push") => {
                unit.pushed_packings.push(unit.packing);
                unit.packing = number.unwrap_or(unit.packing);
            }
            _ => unit.packing = number.unwrap_or(0),
        }
    }
}
