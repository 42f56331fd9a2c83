//! Matches lines against the forms that their block allows.

use super::forms::{Block, FORMS, Form};
use super::lexer::{self, Kind, Token};
use super::{Expression, Node, Shape, Verb};
use crate::mistakes::{Mistake, Result, suggestion};
use crate::source::{Sources, Span};

/// Deeper nesting would overflow a stack, ours or the console's.
const DEEPEST: usize = 60;

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    pub(super) depth: usize,
}

type Arguments = Vec<(&'static str, Expression)>;

pub(crate) fn parse_file(sources: &Sources, file: usize) -> Result<Vec<Node>> {
    let mut parser =
        Parser::new(sources, Span { file, start: 0, end: sources.files[file].text.len() })?;
    let nodes = parser.lines(Block::File)?;
    match parser.peek().kind {
        Kind::End => Ok(nodes),
        _ => parser.peek().span.fail("this `}` closes nothing"),
    }
}

pub(crate) fn parse_expression(sources: &Sources, span: Span) -> Result<Expression> {
    let mut parser = Parser::new(sources, span)?;
    let expression = parser.expression()?;
    if parser.at_line_end() { Ok(expression) } else { Err(parser.expected("`}`")) }
}

impl<'a> Parser<'a> {
    fn new(sources: &'a Sources, span: Span) -> Result<Self> {
        Ok(Self { tokens: lexer::tokens(&sources.files[span.file].text, span)?, at: 0, depth: 0 })
    }

    pub(super) fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub(super) fn take(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    pub(super) fn require(&mut self, text: &str) -> Result {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub(super) fn expected(&self, what: &str) -> Mistake {
        let Token { kind, text, span } = self.peek();
        match kind {
            Kind::LineEnd | Kind::End => Span { end: span.start, ..*span }
                .mistake(format!("expected {what} before the line ends")),
            Kind::Sign if *text == "=" => {
                span.mistake(format!("expected {what}, not `=` (to compare, use `==`)"))
            }
            _ => span
                .mistake(format!("expected {what}, not `{}`", text.lines().next().unwrap_or(text))),
        }
    }

    pub(super) fn deeper(&mut self) -> Result {
        self.depth += 1;
        if self.depth > DEEPEST {
            self.peek().span.fail("this is nested too deeply; split it up")
        } else {
            Ok(())
        }
    }

    fn at_line_end(&self) -> bool {
        matches!(self.peek().kind, Kind::LineEnd | Kind::End) || self.peek().text == "}"
    }

    fn skip_line_ends(&mut self) {
        while matches!(self.peek().kind, Kind::LineEnd) {
            self.at += 1;
        }
    }

    /// Takes `text` here, or at the start of the next line.
    fn take_below(&mut self, text: &str) -> bool {
        let start = self.at;
        self.skip_line_ends();
        let found = self.take(text);
        if !found {
            self.at = start;
        }
        found
    }

    fn lines(&mut self, block: Block) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        loop {
            self.skip_line_ends();
            if self.at_line_end() {
                return Ok(nodes);
            }
            nodes.push(self.line(block)?);
            if !self.at_line_end() {
                return Err(self.expected("the end of the line"));
            }
        }
    }

    /// The lines after a `{`.
    fn block(&mut self, block: Block) -> Result<Vec<Node>> {
        let opening = self.tokens[self.at - 1].span;
        self.deeper()?;
        let nodes = self.lines(block)?;
        self.depth -= 1;
        if self.take("}") { Ok(nodes) } else { opening.fail("this `{` is never closed") }
    }

    fn line(&mut self, block: Block) -> Result<Node> {
        let start = self.at;
        let depth = self.depth;
        let first = self.peek().clone();
        let node = |verb, span, arguments| Node {
            verb,
            span,
            arguments,
            body: Vec::new(),
            otherwise: Vec::new(),
        };
        if let Some(Token { kind: Kind::Foreign, span, .. }) = self.tokens.get(start + 1)
            && matches!(block, Block::File | Block::Script)
        {
            let verb = if first.text == "c" { Verb::InlineC } else { Verb::Assembly };
            let inside = Span { start: span.start + 1, end: span.end - 1, ..*span };
            self.at += 2;
            return Ok(node(verb, inside, Vec::new()));
        }
        if matches!(block, Block::Script | Block::Actor | Block::Placement)
            && let Ok(target) = self.postfix()
            && matches!(self.peek().text, "=" | "+=" | "-=" | "*=" | "/=")
        {
            let sign = self.advance();
            let sign = Expression { shape: Shape::Name(sign.text.into()), span: sign.span };
            let arguments = vec![("target", target), ("sign", sign), ("value", self.expression()?)];
            return Ok(node(Verb::Assign, self.since(first.span), arguments));
        }
        // Of the forms that start with this word, those that get furthest explain a failure.
        let mut failures: Vec<(usize, Mistake, &Form)> = Vec::new();
        for form in FORMS
            .iter()
            .filter(|form| form.within.contains(&block) && form.first_word() == first.text)
        {
            self.at = start;
            self.depth = depth;
            match self.form(form) {
                Ok(arguments) => {
                    let mut node = node(form.verb, self.since(first.span), arguments);
                    self.blocks_of(form, &mut node)?;
                    return Ok(node);
                }
                Err(mistake) => failures.push((self.at, mistake, form)),
            }
        }
        let furthest = failures.iter().map(|failure| failure.0).max();
        failures.retain(|failure| Some(failure.0) == furthest);
        let patterns: Vec<_> =
            failures.iter().map(|failure| format!("`{}`", failure.2.pattern)).collect();
        let Some((_, mut mistake, _)) = failures.pop() else {
            return Err(unknown_line(&first, block));
        };
        mistake.message = match patterns.as_slice() {
            [pattern] => format!("{}; write {pattern}", mistake.message),
            _ => format!("this line is none of {}", patterns.join(", ")),
        };
        Err(mistake)
    }

    fn blocks_of(&mut self, form: &Form, node: &mut Node) -> Result {
        let Some(inner) = form.opens else { return Ok(()) };
        if self.take_below("{") {
            node.body = self.block(inner)?;
        } else if inner == Block::Script {
            return Err(self.expected("`{`"));
        }
        if matches!(form.verb, Verb::When | Verb::If) && self.take_below("else") {
            node.otherwise = if matches!(self.peek().text, "if" | "when") {
                self.deeper()?;
                let chained = self.line(Block::Script)?;
                self.depth -= 1;
                vec![chained]
            } else {
                self.require("{")?;
                self.block(Block::Script)?
            };
        }
        Ok(())
    }

    fn form(&mut self, form: &Form) -> Result<Arguments> {
        let mut arguments = Vec::new();
        let mut parts = form.pattern.split(" [").map(|part| part.trim_end_matches(']'));
        self.items(parts.next().unwrap_or_default(), &mut arguments)?;
        let mut options: Vec<_> =
            parts.map(|part| (part.split(' ').next().unwrap_or(part), part)).collect();
        loop {
            let before = self.at;
            self.take(",");
            let Some(index) = options.iter().position(|(word, _)| *word == self.peek().text) else {
                self.at = before;
                break;
            };
            let (word, option) = options.remove(index);
            arguments.push((word, Expression { shape: Shape::Whole(1), span: self.peek().span }));
            self.items(option, &mut arguments)?;
        }
        match form.opens {
            _ if self.at_line_end() => Ok(arguments),
            Some(_) if self.peek().text == "{" => Ok(arguments),
            Some(_) => Err(self.expected("`{`")),
            None => Err(self.expected("the end of the line")),
        }
    }

    fn items(&mut self, pattern: &'static str, arguments: &mut Arguments) -> Result {
        for item in pattern.split(' ') {
            let Some((name, after)) = item.strip_prefix('<').and_then(|item| item.split_once('>'))
            else {
                self.require(item)?;
                continue;
            };
            let mut value = self.expression()?;
            if name.ends_with("...") {
                let start = value.span;
                let mut items = vec![value];
                while self.take(",") {
                    items.push(self.expression()?);
                }
                value = Expression { shape: Shape::List(items), span: self.since(start) };
            }
            arguments.push((name.trim_end_matches('.'), value));
            if !after.is_empty() {
                self.require(after)?;
            }
        }
        Ok(())
    }
}

fn unknown_line(first: &Token, block: Block) -> Mistake {
    let word = first.text;
    let here = block.description();
    let mut allowed: Vec<_> =
        FORMS.iter().filter(|form| form.within.contains(&block)).map(Form::first_word).collect();
    allowed.sort_unstable();
    allowed.dedup();
    let cure = match FORMS.iter().find(|form| form.first_word() == word) {
        Some(_) if word == "var" && block == Block::Script => {
            "a script's own value is `let NAME = VALUE`".into()
        }
        Some(form) => {
            format!("it belongs {}; is a `}}` missing or too many?", form.within[0].description())
        }
        None => suggestion(word, allowed.iter().copied())
            .unwrap_or_else(|| format!("lines here start with {}", allowed.join(", "))),
    };
    first.span.mistake(format!("`{word}` cannot start a line {here}: {cure}"))
}
