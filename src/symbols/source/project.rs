//! All that a project's units declare, before any of it is laid out.

use super::declaration::{self, Body, Declaration, Definition, Derivation, Specifier};
use super::outline::{self, Item, Reduced};
use super::preprocessor::{Define, Preprocessor};
use super::tokens::{Token, next_outside_brackets, split_at_commas};
use super::tree::Tree;
use super::usage::Usage;
use crate::symbols::Symbols;
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

/// One name of a declaration, by its position there.
#[derive(Clone)]
pub(super) struct Declared {
    pub(super) declaration: Rc<Declaration>,
    pub(super) position: usize,
}

impl Declared {
    pub(super) fn declarator(&self) -> &declaration::Declarator {
        &self.declaration.declarators[self.position]
    }
}

/// A variable that a unit defines.
pub(super) struct Defined {
    pub(super) declared: Declared,
    /// The function of which it is a static.
    pub(super) function: Option<String>,
}

/// The names in one unit, its headers' among them.
#[derive(Default)]
pub(super) struct Unit<'a> {
    pub(super) file: usize,
    pub(super) typedefs: HashMap<&'a str, Declared>,
    pub(super) tags: HashMap<&'a str, Rc<Definition>>,
    pub(super) enumerators: HashMap<&'a str, Rc<Definition>>,
    pub(super) variables: Vec<Defined>,
    /// What seem to be the names in the declarations that could not be parsed.
    pub(super) unparsed: Vec<&'a str>,
}

/// A declaration with the names that it brings into a unit.
struct Parsed<'a> {
    declaration: Rc<Declaration>,
    names: Vec<&'a str>,
    tags: Vec<(&'a str, Rc<Definition>)>,
    enumerators: Vec<(&'a str, Rc<Definition>)>,
}

pub(super) struct Project<'a> {
    pub(super) tree: &'a Tree,
    pub(super) built_in: Unit<'a>,
    pub(super) units: Vec<Unit<'a>>,
    pub(super) defines: Vec<(&'a str, Define)>,
    pub(super) usage: Usage,
    pub(super) unreadable: Vec<String>,
}

struct Gatherer<'a> {
    texts: &'a Bump,
    parser: tree_sitter::Parser,
    /// A header's declarations are parsed once for all the units that include it.
    parsed: HashMap<Reduced, Option<Rc<Parsed<'a>>>>,
    /// Likewise its functions, by the address of their names' text.
    functions_seen: HashSet<*const u8>,
    usage: Usage,
}

impl<'a> Project<'a> {
    /// The error is the limit that the project passes.
    pub(super) fn read(
        tree: &'a Tree,
        symbols: &'a Symbols,
        texts: &'a Bump,
    ) -> Result<Self, &'static str> {
        let mut gatherer = Gatherer {
            texts,
            parser: declaration::new_parser().ok_or("the C parser cannot start")?,
            parsed: HashMap::default(),
            functions_seen: HashSet::default(),
            usage: Usage::default(),
        };
        let mut preprocessor = Preprocessor::new(tree, symbols, texts);
        let built_in = gatherer.unit(tree, &preprocessor.built_in()?);
        let mut units = Vec::new();
        for file in tree.units() {
            gatherer.usage.enter_file(&tree.files[file].name);
            units.push(Unit { file, ..gatherer.unit(tree, &preprocessor.unit(file)?) });
        }
        Ok(Self {
            tree,
            built_in,
            units,
            defines: preprocessor.defines.into_iter().collect(),
            usage: gatherer.usage,
            unreadable: preprocessor.unreadable,
        })
    }
}

/// Whether a file's number stands for the library, or for what is built in.
pub(super) fn is_library(tree: &Tree, file: u32) -> bool {
    tree.files.get(file as usize).is_none_or(|file| file.is_library)
}

/// A prototype, or a variable that is defined elsewhere, says nothing that we need.
fn is_worth_parsing(tokens: &[Token]) -> bool {
    let says = |word: &str| tokens.iter().any(|token| token.text == word);
    let bracket = tokens.iter().position(|token| token.text == "(");
    let is_prototype = bracket.is_some_and(|at| {
        let is_after_name = at > 0 && !tokens[at - 1].text.starts_with("__attribute");
        let is_in_length = tokens[..at].iter().any(|token| token.text == "[");
        is_after_name && !is_in_length && tokens.get(at + 1).is_some_and(|next| next.text != "*")
    });
    tokens.len() > 1
        && (!is_prototype && tokens[0].text != "extern"
            || says("typedef")
            || says("{")
            || says("="))
}

impl<'a> Gatherer<'a> {
    fn unit(&mut self, tree: &Tree, tokens: &[Token<'a>]) -> Unit<'a> {
        let mut unit = Unit::default();
        for item in outline::items(tokens) {
            match item {
                Item::Declaration(tokens) => {
                    self.declare(tokens, None, &mut unit);
                    self.usage.note_initialiser(tokens);
                }
                Item::Function { body: [], .. } => {}
                Item::Function { body, .. } if is_library(tree, body[0].file) => {}
                Item::Function { name, body } => {
                    for tokens in outline::inner_declarations(body) {
                        self.declare(tokens, Some(name), &mut unit);
                    }
                    if self.functions_seen.insert(name.as_ptr()) {
                        self.usage.note_function(name, body);
                    }
                }
            }
        }
        unit
    }

    fn declare(&mut self, tokens: &[Token<'a>], function: Option<&str>, unit: &mut Unit<'a>) {
        if !is_worth_parsing(tokens) {
            return;
        }
        let parsed = self.parsed.entry(Reduced::new(tokens)).or_insert_with_key(|reduced| {
            let declaration = declaration::parse(&mut self.parser, reduced, tokens[0].file)?;
            Some(Rc::new(Parsed::new(declaration, self.texts)))
        });
        let Some(Parsed { declaration, names, tags, enumerators }) = parsed.as_deref() else {
            let declarators = split_at_commas(tokens).filter_map(|part| {
                part[..next_outside_brackets(part, 0, &["=", "["])].last().filter(|it| it.is_name())
            });
            return unit.unparsed.extend(declarators.map(|name| name.text));
        };
        // What a function declares for itself must not hide what the file declares.
        let may_replace = function.is_none();
        for (known, new) in [(&mut unit.tags, tags), (&mut unit.enumerators, enumerators)] {
            for (name, definition) in new {
                if may_replace || !known.contains_key(name) {
                    known.insert(name, definition.clone());
                }
            }
        }
        for (position, (name, declarator)) in names.iter().zip(&declaration.declarators).enumerate()
        {
            let declared = Declared { declaration: declaration.clone(), position };
            let is_stored = match function {
                Some(_) => declaration.is_static,
                None => !declaration.is_extern || declarator.initialiser.is_some(),
            };
            if declaration.is_typedef {
                if may_replace || !unit.typedefs.contains_key(name) {
                    unit.typedefs.insert(name, declared);
                }
            } else if is_stored && declarator.derivations.last() != Some(&Derivation::Function) {
                if declaration.is_static {
                    self.usage.note_static(name);
                }
                unit.variables.push(Defined { declared, function: function.map(Into::into) });
            }
        }
    }
}

impl<'a> Parsed<'a> {
    fn new(declaration: Declaration, texts: &'a Bump) -> Self {
        let kept = |name: &String| &*texts.alloc_str(name);
        let mut tags = Vec::new();
        let mut enumerators = Vec::new();
        let mut waiting = vec![&declaration.specifier];
        while let Some(specifier) = waiting.pop() {
            let Specifier::Definition(definition) = specifier else { continue };
            tags.extend(definition.tag.iter().map(|tag| (kept(tag), definition.clone())));
            match &definition.body {
                Body::Members(lines) => waiting.extend(lines.iter().map(|line| &line.specifier)),
                Body::Enumerators(_, values) => enumerators
                    .extend(values.iter().map(|(name, _)| (kept(name), definition.clone()))),
            }
        }
        let names = declaration.declarators.iter().map(|it| kept(&it.name)).collect();
        Self { declaration: Rc::new(declaration), names, tags, enumerators }
    }
}
