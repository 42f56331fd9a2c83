//! Reads a `.game` file. Every line has one of the forms in `forms`, and becomes a `Node`.

mod expressions;
pub(crate) mod forms;
mod lexer;
mod parser;

use crate::mistakes::Result;
use crate::source::Span;
pub(crate) use forms::Verb;
pub(crate) use lexer::unescape;
pub(crate) use parser::{parse_expression, parse_file};

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) shape: Shape,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Whole(i32),
    /// In 256ths.
    Fraction(i32),
    Text(String),
    Colour([u8; 3]),
    Name(String),
    Field(Box<Expression>, Box<Expression>),
    Index(Box<Expression>, Box<Expression>),
    /// What is called is a name, or a field.
    Call(Box<Expression>, Vec<Expression>),
    /// Also `pick random` and `pick all`.
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    List(Vec<Expression>),
}

impl Expression {
    pub(crate) fn as_name(&self) -> Option<&str> {
        if let Shape::Name(name) = &self.shape { Some(name) } else { None }
    }

    pub(crate) fn name(&self) -> Result<&str> {
        self.as_name().ok_or_else(|| self.span.mistake("expected a name, without quotes"))
    }

    pub(crate) fn text(&self) -> Result<&str> {
        match &self.shape {
            Shape::Text(text) => Ok(text),
            _ => self.span.fail("expected text in double quotes"),
        }
    }

    /// The `x` of `x` and of `Hero.x`.
    pub(crate) fn last_name(&self) -> Option<&str> {
        if let Shape::Field(_, name) = &self.shape { name.as_name() } else { self.as_name() }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Shape::List(items) = &self.shape { items } else { std::slice::from_ref(self) }
    }
}

/// A line, with the block that it opens.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) verb: Verb,
    /// Without the block.
    pub(crate) span: Span,
    /// By the names in its form. An option that is there is also listed by its first word.
    arguments: Vec<(&'static str, Expression)>,
    pub(crate) body: Vec<Node>,
    /// Each `else if`, and then the lines of the `else`.
    pub(crate) alternatives: Vec<Node>,
    pub(crate) otherwise: Vec<Node>,
}

impl Node {
    fn new(verb: Verb, span: Span, arguments: Vec<(&'static str, Expression)>) -> Self {
        Self {
            verb,
            span,
            arguments,
            body: Vec::new(),
            alternatives: Vec::new(),
            otherwise: Vec::new(),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Expression> {
        self.arguments.iter().rfind(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = &Expression> {
        self.arguments.iter().map(|(_, value)| value)
    }

    pub(crate) fn children(&self, verb: Verb) -> impl Iterator<Item = &Self> {
        self.body.iter().filter(move |node| node.verb == verb)
    }

    /// The line of this kind in the block, of which there may be only one.
    pub(crate) fn child(&self, verb: Verb) -> Result<Option<&Self>> {
        let mut found = self.children(verb);
        let first = found.next();
        found.next().map_or(Ok(first), |again| again.span.fail("this is given twice; keep one"))
    }

    /// Whether this holds for the line, or for one in its blocks.
    pub(crate) fn contains(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        let mut inner = self.body.iter().chain(&self.alternatives).chain(&self.otherwise);
        holds(self) || inner.any(|line| line.contains(holds))
    }

    /// Whether the line's own action takes more than a frame.
    pub(crate) fn waits_itself(&self) -> bool {
        match self.verb {
            Verb::Wait | Verb::WaitFor | Verb::WaitUntil | Verb::MoveSelf | Verb::Move => true,
            Verb::WaitForAnimation | Verb::Say | Verb::Ask | Verb::Menu => true,
            Verb::FadeIn | Verb::FadeOut => !self.has("without"),
            _ => false,
        }
    }
}

/// An argument that its form requires.
impl std::ops::Index<&str> for Node {
    type Output = Expression;

    fn index(&self, name: &str) -> &Expression {
        self.get(name).expect("the parser fills every required argument")
    }
}
