//! Macros, and their expansion.

use super::tokens::Token;
use bumpalo::Bump;
use foldhash::HashMap;
use std::rc::Rc;

/// Calls of macros within the arguments of others.
const DEEPEST_ARGUMENTS: usize = 64;
/// The tokens that one project may take to preprocess, and that one of its files may grow to.
const MOST_WORK: usize = 100_000_000;
const LONGEST_UNIT: usize = 16_000_000;

pub(super) const TOO_MUCH: &str = "its macros and includes grow without end";

pub(super) struct Macro<'a> {
    /// `None` without brackets. The last of a variadic macro's takes all remaining arguments.
    pub(super) parameters: Option<Vec<&'a str>>,
    pub(super) body: Vec<Token<'a>>,
}

impl<'a> Macro<'a> {
    /// From the tokens that follow the name in a `#define`.
    pub(super) fn new(tokens: &[Token<'a>]) -> Self {
        if !tokens.first().is_some_and(|open| open.text == "(" && !open.follows_space) {
            return Self { parameters: None, body: tokens.to_vec() };
        }
        let close = tokens.iter().position(|token| token.text == ")").unwrap_or(tokens.len() - 1);
        let list = tokens.get(1..close).unwrap_or_default();
        let names = list.split(|token| token.text == ",").filter_map(|parameter| {
            parameter.first().map(|name| if name.text == "..." { "__VA_ARGS__" } else { name.text })
        });
        Self { parameters: Some(names.collect()), body: tokens[close + 1..].to_vec() }
    }
}

enum Pending<'a> {
    Token(Token<'a>),
    /// The innermost macro's expansion ends here.
    End,
}

/// What is still to be scanned: the expansions under way, and then the file's own tokens.
struct Input<'t, 'a> {
    pending: Vec<Pending<'a>>,
    rest: &'t [Token<'a>],
}

impl<'a> Input<'_, 'a> {
    fn peek(&self) -> Option<&Token<'a>> {
        let mut tokens = self.pending.iter().rev().filter_map(|pending| match pending {
            Pending::Token(token) => Some(token),
            Pending::End => None,
        });
        tokens.next().or(self.rest.first())
    }

    fn next(&mut self, expanding: &mut Vec<&'a str>) -> Option<Token<'a>> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(token)) => return Some(token),
                Some(Pending::End) => drop(expanding.pop()),
                None => return self.rest.split_off_first().copied(),
            }
        }
    }
}

pub(super) struct Macros<'a> {
    pub(super) defined: HashMap<&'a str, Rc<Macro<'a>>>,
    texts: &'a Bump,
    expanding: Vec<&'a str>,
    work: usize,
}

type Outcome<T = ()> = Result<T, &'static str>;

impl<'a> Macros<'a> {
    pub(super) fn new(texts: &'a Bump) -> Self {
        Self { defined: HashMap::default(), texts, expanding: Vec::new(), work: 0 }
    }

    pub(super) fn count_work(&mut self, tokens: usize) -> Outcome {
        self.work += tokens;
        if self.work > MOST_WORK { Err(TOO_MUCH) } else { Ok(()) }
    }

    pub(super) fn expand(&mut self, tokens: &[Token<'a>], out: &mut Vec<Token<'a>>) -> Outcome {
        self.expand_nested(tokens, out, 0)
    }

    fn expand_nested(
        &mut self,
        tokens: &[Token<'a>],
        out: &mut Vec<Token<'a>>,
        depth: usize,
    ) -> Outcome {
        let mut input = Input { pending: Vec::new(), rest: tokens };
        while let Some(mut token) = input.next(&mut self.expanding) {
            let may_expand = token.is_name() && !token.is_final;
            let called = may_expand.then(|| self.defined.get(token.text)).flatten().filter(|it| {
                it.parameters.is_none() || input.peek().is_some_and(|next| next.text == "(")
            });
            token.is_final |= called.is_some() && self.expanding.contains(&token.text);
            let Some(called) = called.filter(|_| !token.is_final).cloned() else {
                out.push(token);
                continue;
            };
            let arguments = match &called.parameters {
                Some(parameters) => self.arguments(&mut input, parameters.len()),
                None => Vec::new(),
            };
            let body = self.substituted(&called, token, &arguments, depth)?;
            self.count_work(body.len() + self.expanding.len() + 1)?;
            if depth > DEEPEST_ARGUMENTS || out.len() + input.pending.len() > LONGEST_UNIT {
                return Err(TOO_MUCH);
            }
            self.expanding.push(token.text);
            input.pending.push(Pending::End);
            input.pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        if out.len() > LONGEST_UNIT { Err(TOO_MUCH) } else { Ok(()) }
    }

    /// Takes a call's brackets and all between them.
    fn arguments(&mut self, input: &mut Input<'_, 'a>, count: usize) -> Vec<Vec<Token<'a>>> {
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        input.next(&mut self.expanding);
        while let Some(token) = input.next(&mut self.expanding) {
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && arguments.len() + 1 < count => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(token);
        }
        arguments.push(argument);
        arguments
    }

    /// A macro's body for one use of it, with `#` and `##` carried out.
    fn substituted(
        &mut self,
        called: &Macro<'a>,
        name: Token<'a>,
        arguments: &[Vec<Token<'a>>],
        depth: usize,
    ) -> Outcome<Vec<Token<'a>>> {
        let written_as = name.written_as.or(called.parameters.is_none().then_some(name.text));
        let argument = |token: &Token| {
            let position = called.parameters.as_ref()?.iter().position(|it| *it == token.text)?;
            Some(arguments.get(position).map_or(&[][..], Vec::as_slice))
        };
        let mut out: Vec<Token> = Vec::new();
        let mut last_was_empty = true;
        for (position, token) in called.body.iter().enumerate() {
            let before = position.checked_sub(1).map(|before| called.body[before].text);
            let after = called.body.get(position + 1).map(|after| after.text);
            let own = Token { written_as, file: name.file, ..*token };
            let start = out.len();
            match argument(token) {
                None if matches!(token.text, "#" | "##") => continue,
                None => out.push(own),
                // No layout depends on what a string says.
                Some(_) if before == Some("#") => out.push(Token { text: "\"\"", ..own }),
                Some(tokens) if before == Some("##") || after == Some("##") => out.extend(tokens),
                Some(_) if depth > DEEPEST_ARGUMENTS => return Err(TOO_MUCH),
                Some(tokens) => self.expand_nested(tokens, &mut out, depth + 1)?,
            }
            self.count_work(out.len() - start)?;
            let is_pasted = before == Some("##") && !last_was_empty;
            last_was_empty = out.len() == start && !is_pasted;
            if is_pasted && out.len() > start && out[start - 1].text != "," {
                let right = out.remove(start);
                let pasted = format!("{}{}", out[start - 1].text, right.text);
                self.count_work(pasted.len())?;
                out[start - 1].text = self.texts.alloc_str(&pasted);
                out[start - 1].is_final = false;
            }
        }
        Ok(out)
    }
}
