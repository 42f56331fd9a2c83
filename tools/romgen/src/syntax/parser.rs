//! Matches lines against the forms that their block allows.

use super::forms::{Block, FORMS, Form};
use super::lexer::{self, Kind, Token};
use super::{Expression, Node, Shape, Verb};
use crate::mistakes::{Mistake, Mistakes, Result, suggestion};
use crate::source::{Sources, Span};

/// Deeper nesting would overflow a stack, ours or the console's.
const DEEPEST: usize = 100;
/// The words that may come before `var` and `array`.
const MODIFIERS: [&str; 2] = ["saved", "long"];

pub(super) struct Parser<'a> {
    mistakes: &'a Mistakes,
    tokens: Vec<Token<'a>>,
    /// If they do not, what follows a faulty line cannot be placed.
    braces_match: bool,
    at: usize,
    pub(super) depth: usize,
}

type Arguments = Vec<(&'static str, Expression)>;

/// A faulty line is noted and left out. An error means that the rest could not be read.
pub(crate) fn parse_file(sources: &Sources, file: usize) -> Result<Vec<Node>> {
    let mut parser =
        Parser::new(sources, Span { file, start: 0, end: sources.files[file].text.len() });
    let nodes = parser.lines(Block::File)?;
    match parser.peek().kind {
        Kind::End => Ok(nodes),
        _ => parser.peek().span.fail("this `}` closes nothing"),
    }
}

pub(crate) fn parse_expression(sources: &Sources, span: Span) -> Result<Expression> {
    let mut parser = Parser::new(sources, span);
    let expression = parser.expression()?;
    if parser.at_line_end() { Ok(expression) } else { Err(parser.expected("`}`")) }
}

impl<'a> Parser<'a> {
    fn new(sources: &'a Sources, span: Span) -> Self {
        let tokens = lexer::tokens(&sources.files[span.file].text, span);
        let count = |brace| tokens.iter().filter(|token| token.text == brace).count();
        let braces_match = count("{") == count("}");
        Self { mistakes: &sources.mistakes, tokens, braces_match, at: 0, depth: 0 }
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
            Kind::Wrong(reason) => span.mistake(reason),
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
            let (start, depth) = (self.at, self.depth);
            let line = self.line(block).and_then(|node| {
                if self.at_line_end() {
                    Ok(node)
                } else {
                    Err(self.expected("the end of the line"))
                }
            });
            match line {
                Ok(node) => nodes.push(node),
                Err(mistake) => {
                    (self.at, self.depth) = (start, depth);
                    let mistake = self.pass_over_line(mistake);
                    if !self.braces_match {
                        return Err(mistake);
                    }
                    self.mistakes.add(mistake);
                }
            }
        }
    }

    /// Passes a faulty line and its blocks. A wrong token in it explains more than `mistake` does.
    fn pass_over_line(&mut self, mistake: Mistake) -> Mistake {
        let mut braces = 0_usize;
        let mut cause = None;
        let mut is_heading = true;
        loop {
            if braces == 0 && self.at_line_end() {
                let end = self.at;
                self.skip_line_ends();
                if !matches!(self.peek().text, "{" | "else") {
                    self.at = end;
                    break;
                }
            }
            let token = self.advance();
            match token.kind {
                Kind::End => break,
                Kind::Word => self.mistakes.doubt(token.text),
                Kind::Wrong(reason) if is_heading && cause.is_none() => {
                    cause = Some(token.span.mistake(reason))
                }
                _ => {}
            }
            is_heading &= token.text != "{";
            braces = (braces + usize::from(token.text == "{"))
                .saturating_sub(usize::from(token.text == "}"));
        }
        cause.unwrap_or(mistake)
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
        if let Some(Token { kind: Kind::Foreign, span, .. }) = self.tokens.get(start + 1)
            && matches!(block, Block::File | Block::Script)
        {
            let verb = if first.text == "c" { Verb::InlineC } else { Verb::Assembly };
            let inside = Span { start: span.start + 1, end: span.end - 1, ..*span };
            self.at += 2;
            return Ok(Node::new(verb, inside, Vec::new()));
        }
        if matches!(block, Block::Script | Block::Actor | Block::Placement)
            && let Ok(target) = self.postfix()
            && matches!(self.peek().text, "=" | "+=" | "-=" | "*=" | "/=")
        {
            let sign = self.advance();
            let sign = Expression { shape: Shape::Name(sign.text.into()), span: sign.span };
            let arguments = vec![("target", target), ("sign", sign), ("value", self.expression()?)];
            return Ok(Node::new(Verb::Assign, self.since(first.span), arguments));
        }
        self.at = start;
        if MODIFIERS.contains(&first.text) && matches!(self.tokens[start + 1].kind, Kind::Word) {
            return self.modified_line(block);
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
                    let mut node = Node::new(form.verb, self.since(first.span), arguments);
                    self.blocks_of(form, &mut node)?;
                    return Ok(node);
                }
                Err(mistake) => failures.push((self.at, mistake, form)),
            }
        }
        (self.at, self.depth) = (start, depth);
        if block == Block::Script
            && let Ok(call @ Expression { shape: Shape::Call(..), .. }) = self.postfix()
            && self.at_line_end()
        {
            return Ok(Node::new(Verb::Call, call.span, vec![("call", call)]));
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

    fn modified_line(&mut self, block: Block) -> Result<Node> {
        let word = self.advance();
        self.deeper()?;
        let mut node = self.line(block)?;
        self.depth -= 1;
        if !matches!(node.verb, Verb::Variable | Verb::Array) {
            return word.span.fail(format!("`{}` goes before `var` or `array`", word.text));
        }
        let name = MODIFIERS[usize::from(word.text != MODIFIERS[0])];
        node.arguments.push((name, Expression { shape: Shape::Whole(1), span: word.span }));
        node.span = word.span.to(node.span);
        Ok(node)
    }

    fn blocks_of(&mut self, form: &Form, node: &mut Node) -> Result {
        let Some(inner) = form.opens else { return Ok(()) };
        if self.take_below("{") {
            node.body = self.block(inner)?;
        } else if matches!(inner, Block::Script | Block::Choices) {
            return Err(self.expected("`{`"));
        }
        while matches!(form.verb, Verb::When | Verb::If) && self.take_below("else") {
            let first = self.peek().clone();
            if !self.take("if") && !self.take("when") {
                self.require("{")?;
                node.otherwise = self.block(Block::Script)?;
                break;
            }
            let conditions = vec![("conditions", self.expression()?)];
            let mut alternative = Node::new(Verb::If, self.since(first.span), conditions);
            if !self.take_below("{") {
                return Err(self.expected("`{`"));
            }
            alternative.body = self.block(Block::Script)?;
            node.alternatives.push(alternative);
        }
        Ok(())
    }

    fn form(&mut self, form: &Form) -> Result<Arguments> {
        let mut arguments = Vec::new();
        let mut parts = form.pattern.split(" [").map(|part| part.trim_end_matches(']'));
        let required = parts.next().unwrap_or_default();
        let mut options: Vec<_> =
            parts.map(|part| (part.split(' ').next().unwrap_or(part), part)).collect();
        let words: Vec<_> = options.iter().map(|option| option.0).collect();
        self.items(required, &words, &mut arguments)?;
        loop {
            let before = self.at;
            self.take(",");
            let Some(index) = options.iter().position(|(word, _)| *word == self.peek().text) else {
                self.at = before;
                break;
            };
            let (word, option) = options.remove(index);
            arguments.push((word, Expression { shape: Shape::Whole(1), span: self.peek().span }));
            self.items(option, &words, &mut arguments)?;
        }
        match form.opens {
            _ if self.at_line_end() => Ok(arguments),
            Some(_) if self.peek().text == "{" => Ok(arguments),
            Some(_) => Err(self.expected("`{`")),
            None => Err(self.expected("the end of the line")),
        }
    }

    /// A list ends at a comma that one of the `options` follows.
    fn items(
        &mut self,
        pattern: &'static str,
        options: &[&str],
        arguments: &mut Arguments,
    ) -> Result {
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
                while self.peek().text == "," && !options.contains(&self.tokens[self.at + 1].text) {
                    self.at += 1;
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
    if let Kind::Wrong(reason) = &first.kind {
        return first.span.mistake(reason);
    }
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
