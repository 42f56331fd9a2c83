//! Parses tokens into a tree, with C's precedence.

use super::lexer::{Token, tokens};
use super::{CompileError, DEEPEST_NESTING};
use crate::symbols::value::Scalar;
use std::ops::Range;

#[derive(Debug)]
pub(super) struct Syntax {
    pub(super) form: Form,
    pub(super) span: Range<usize>,
    depth: usize,
}

#[derive(Debug)]
pub(super) enum Form {
    Literal(Scalar),
    Name(String),
    Unary(&'static str, Box<Syntax>),
    Binary(&'static str, Box<Syntax>, Box<Syntax>),
    Choose(Box<[Syntax; 3]>),
    /// Both `.` and `->`.
    Member(Box<Syntax>, String),
    Index(Box<Syntax>, Box<Syntax>),
    Call(String, Vec<Syntax>),
    Cast(TypeName, Box<Syntax>),
    SizeOfType(TypeName),
}

#[derive(Debug)]
pub(super) struct TypeName {
    pub(super) name: String,
    pub(super) pointers: usize,
    pub(super) lengths: Vec<u32>,
    pub(super) span: Range<usize>,
}

/// Loosest first.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

type Parsed = Result<Syntax, CompileError>;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    nesting: usize,
    is_type: &'a dyn Fn(&str) -> bool,
}

pub(super) fn parse(text: &str, is_type: &dyn Fn(&str) -> bool) -> Parsed {
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, nesting: 0, is_type };
    let syntax = parser.expression()?;
    if *parser.peek() == Token::End { Ok(syntax) } else { Err(parser.expected("an operator")) }
}

pub(super) fn parse_type(text: &str) -> Result<TypeName, CompileError> {
    let mut parser =
        Parser { text, tokens: tokens(text)?, next: 0, nesting: 0, is_type: &|_| true };
    let name = parser.type_name().filter(|_| *parser.peek() == Token::End);
    name.ok_or_else(|| parser.expected("a type such as u16, Actor* or u8[4]"))
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn position(&self) -> usize {
        self.tokens[self.next].1.start
    }

    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next.saturating_sub(1)].1.end
    }

    fn take_any(&mut self, marks: &[&str]) -> Option<&'static str> {
        let &Token::Mark(mark) = self.peek() else { return None };
        marks.contains(&mark).then(|| {
            self.next += 1;
            mark
        })
    }

    fn take(&mut self, mark: &str) -> bool {
        self.take_any(&[mark]).is_some()
    }

    fn take_name(&mut self) -> Option<String> {
        let Token::Name(name) = self.peek().clone() else { return None };
        self.next += 1;
        Some(name)
    }

    fn require(&mut self, mark: &str) -> Result<(), CompileError> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn expected(&self, what: &str) -> CompileError {
        let span = &self.tokens[self.next].1;
        let found = if span.is_empty() {
            "the end".into()
        } else {
            format!("`{}`", &self.text[span.clone()])
        };
        CompileError::new(span, format!("expected {what}, but found {found}"))
    }

    fn too_deep(&self) -> CompileError {
        CompileError::new(
            &self.tokens[self.next].1,
            format!("an expression may nest {DEEPEST_NESTING} operations deep at most"),
        )
    }

    fn build(&self, start: usize, form: Form) -> Parsed {
        let depth = 1 + match &form {
            Form::Literal(_) | Form::Name(_) | Form::SizeOfType(_) => 0,
            Form::Unary(_, inner) | Form::Member(inner, _) | Form::Cast(_, inner) => inner.depth,
            Form::Binary(_, left, right) | Form::Index(left, right) => left.depth.max(right.depth),
            Form::Choose(parts) => parts.iter().map(|part| part.depth).max().unwrap_or(0),
            Form::Call(_, arguments) => {
                arguments.iter().map(|argument| argument.depth).max().unwrap_or(0)
            }
        };
        if depth > DEEPEST_NESTING {
            Err(self.too_deep())
        } else {
            Ok(Syntax { form, span: self.span_from(start), depth })
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.nesting >= DEEPEST_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            let start = parser.position();
            let condition = parser.binary(0)?;
            if !parser.take("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.require(":")?;
            let form = Form::Choose(Box::new([condition, then, parser.expression()?]));
            parser.build(start, form)
        })
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let start = self.position();
        let mut left = self.unary()?;
        while let Some((level, mark)) = (loosest..PRECEDENCE.len())
            .find_map(|level| Some((level, self.take_any(PRECEDENCE[level])?)))
        {
            let right = self.binary(level + 1)?;
            left = self.build(start, Form::Binary(mark, Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.position();
        let form = if let Some(mark) = self.take_any(&["-", "+", "!", "~", "*", "&"]) {
            Form::Unary(mark, Box::new(self.nested(Self::unary)?))
        } else if matches!(self.peek(), Token::Name(name) if name == "sizeof") {
            self.next += 1;
            match self.bracketed_type() {
                Some(name) => Form::SizeOfType(name),
                None => Form::Unary("sizeof", Box::new(self.nested(Self::unary)?)),
            }
        } else if let Some(name) = self.bracketed_type() {
            Form::Cast(name, Box::new(self.nested(Self::unary)?))
        } else {
            return self.postfix();
        };
        self.build(start, form)
    }

    /// Whatever can only be a cast is taken for one, so that a misspelt type is reported as such.
    fn bracketed_type(&mut self) -> Option<TypeName> {
        let before = self.next;
        let name = if self.take("(") { self.type_name().filter(|_| self.take(")")) } else { None };
        let precedes_operand = matches!(
            self.peek(),
            Token::Name(_) | Token::Literal(_) | Token::Mark("(" | "!" | "~")
        );
        let name = name.filter(|name| {
            name.pointers > 0
                || name.name.contains(' ')
                || precedes_operand
                || (self.is_type)(&name.name)
        });
        if name.is_none() {
            self.next = before;
        }
        name
    }

    fn type_name(&mut self) -> Option<TypeName> {
        let start = self.position();
        let mut words: Vec<_> = std::iter::from_fn(|| self.take_name()).collect();
        words.retain(|word| word != "const" && word != "volatile");
        if matches!(&words[..], [.., size, last] if last == "int" && (size == "short" || size == "long"))
        {
            words.pop();
        }
        let pointers = std::iter::from_fn(|| self.take_any(&["*"])).count();
        let mut lengths = Vec::new();
        while self.take("[") {
            let &Token::Literal(Scalar::Integer(length)) = self.peek() else { return None };
            self.next += 1;
            lengths.push(u32::try_from(length).ok().filter(|_| self.take("]"))?);
        }
        (!words.is_empty()).then(|| TypeName {
            name: words.join(" "),
            pointers,
            lengths,
            span: self.span_from(start),
        })
    }

    fn postfix(&mut self) -> Parsed {
        let start = self.position();
        let mut syntax = self.primary()?;
        while let Some(mark) = self.take_any(&[".", "->", "["]) {
            let form = if mark == "[" {
                let index = self.expression()?;
                self.require("]")?;
                Form::Index(Box::new(syntax), Box::new(index))
            } else {
                Form::Member(
                    Box::new(syntax),
                    self.take_name().ok_or_else(|| self.expected("a field's name"))?,
                )
            };
            syntax = self.build(start, form)?;
        }
        Ok(syntax)
    }

    fn primary(&mut self) -> Parsed {
        let start = self.position();
        if self.take("(") {
            let inner = self.expression()?;
            return self.require(")").map(|()| inner);
        }
        if let Token::Literal(value) = self.peek().clone() {
            self.next += 1;
            return self.build(start, Form::Literal(value));
        }
        let name = self.take_name().ok_or_else(|| self.expected("a name or a number"))?;
        if !self.take("(") {
            return self.build(start, Form::Name(name));
        }
        let mut arguments = vec![self.expression()?];
        while self.take(",") {
            arguments.push(self.expression()?);
        }
        self.require(")")?;
        self.build(start, Form::Call(name, arguments))
    }
}
