//! Keeps a profile's expressions up to date, by noting which words of RAM they read.

use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::symbols::expression::Expression;
use crate::symbols::machine::{ConsoleView, Machine, Register};
use std::cell::RefCell;

/// More than a few pointers and counts need. What an expression reads beyond these is not followed.
const MOST_WORDS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Sources {
    /// By their number in RAM.
    words: Vec<u16>,
    /// A bit for each value of a word's number's low byte, which rules out most writes at once.
    sieve: [u32; 8],
}

impl Sources {
    #[inline(always)]
    pub fn contains(&self, offset: u32) -> bool {
        let word = offset / 2;
        self.sieve[word as usize / 32 % 8] >> (word % 32) & 1 != 0
            && self.words.contains(&(word as u16))
    }

    fn add(&mut self, offset: u16) {
        let word = offset / 2;
        if !self.contains(offset.into()) && self.words.len() < MOST_WORDS {
            self.sieve[usize::from(word) / 32 % 8] |= 1 << (word % 32);
            self.words.push(word);
        }
    }
}

pub(super) struct Reading<'a> {
    view: ConsoleView<'a>,
    sources: RefCell<Sources>,
}

impl<'a> Reading<'a> {
    pub fn of(console: &'a Console) -> Self {
        Self { view: ConsoleView::new(console), sources: RefCell::default() }
    }

    /// All are 0 if one cannot be read, as before the engine has started.
    pub fn values<const N: usize>(&self, expressions: &[Expression; N]) -> [u32; N] {
        let values = expressions.each_ref().map(|it| Some(it.scalar(self).ok()?.integer() as u32));
        if values.contains(&None) { [0; N] } else { values.map(Option::unwrap_or_default) }
    }

    pub fn into_sources(self) -> Sources {
        self.sources.into_inner()
    }
}

impl Machine for Reading<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        if let (Space::Bus, Some(offset)) = (space, Address::new(address).in_work_ram()) {
            self.sources.borrow_mut().add(offset);
        }
        self.view.byte(space, address)
    }

    fn register(&self, register: Register) -> u64 {
        self.view.register(register)
    }
}
