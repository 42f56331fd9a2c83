//! Finds the game's own line behind an access that its library made, and reports there.

use super::Context;
use super::facts::FunctionNames;
use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::check::Rule;
use crate::debug::check::site::{CallChain, Site};
use crate::debug::tracker::calls::{Call, Callee, innermost_whole};
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::symbols::given::Giver;
use std::sync::Arc;

/// Without source lines, instructions that lie this close are taken for one statement.
const STATEMENT_BYTES: u32 = 48;

/// The place and time of an access, for a report that may come later.
#[derive(Clone)]
pub(super) struct Evidence {
    pub site: Site,
    pub moment: Moment,
    scanline: u16,
}

/// The source line of an instruction, and then of each inlined call around it.
fn lines_outwards(symbols: &Symbols, pc: Address) -> impl Iterator<Item = Option<SourceLine>> {
    let callers = symbols.inlines.chain_at(pc).map(|call| call.called_from);
    std::iter::once(symbols.lines.at(pc)).chain(callers)
}

/// The innermost of those lines that is the game's, and its place among them.
fn games_line(symbols: &Symbols, pc: Address) -> Option<(usize, SourceLine)> {
    lines_outwards(symbols, pc).enumerate().find_map(|(depth, line)| {
        Some((depth, line.filter(|line| !symbols.lines.file(line.file).in_library)?))
    })
}

/// How many of the inlined calls around an instruction lie between it and the game's own code.
pub(crate) fn inlined_library_calls(symbols: &Symbols, pc: Address) -> usize {
    games_line(symbols, pc).map_or(0, |(depth, _)| depth)
}

impl Context<'_, '_> {
    pub(super) fn evidence(&self) -> Evidence {
        let console = self.reporter.console;
        let moment = Moment { frame: console.frame(), clock: console.now() };
        Evidence { site: self.reporter.site(), moment, scanline: console.scanline() }
    }

    /// Whether an instruction is of one of these functions, or of an inlined copy of one.
    pub(super) fn is_in(&self, names: &FunctionNames, pc: Address) -> bool {
        let symbols = self.reporter.symbols;
        symbols.function_at(pc).is_some_and(|function| names.contains(&function.name))
            || symbols.inlines.chain_at(pc).any(|call| names.contains(&call.name))
    }

    pub(super) fn is_in_library(&self, pc: Address) -> bool {
        let symbols = self.reporter.symbols;
        let is_named = symbols.function_at(pc).is_some_and(|function| {
            let source = symbols.source.as_ref();
            match function.giver {
                Giver::Recognition => &*function.name != "main",
                _ if source.is_some_and(|it| it.usage.functions.contains_key(&*function.name)) => {
                    false
                }
                _ => self.facts.library.contains(&function.name),
            }
        });
        is_named
            || symbols.game_has_dwarf()
                && symbols.lines.at(pc).is_some()
                && games_line(symbols, pc).is_none()
    }

    /// The game's call that led to a site, and the name of the library's function that it called.
    fn games_site(&self, site: &Site) -> (Site, Option<Arc<str>>) {
        let symbols = self.reporter.symbols;
        let (mut pc, mut calls, mut called) = (site.pc, site.calls(), None);
        loop {
            let real = calls.iter().rposition(|call| !matches!(call.callee, Callee::Inlined(_)));
            let call = real.and_then(|depth| match calls[depth] {
                Call { callee: Callee::Function(entry), from, .. } => Some((depth, entry, from)),
                _ => None,
            });
            // A routine in assembly may have labels within it, or no name at all.
            let is_routine = symbols.function_at(pc).is_none_or(|function| function.is_label);
            let named_at = call.filter(|_| is_routine).map_or(pc, |(_, entry, _)| entry);
            if !self.is_in_library(named_at) {
                break;
            }
            let Some((depth, _, from)) = call else { return (site.clone(), None) };
            called = symbols.function_at(named_at).map(|function| function.name.clone());
            pc = from;
            calls.truncate(depth);
        }
        let inlined = symbols.inlines.chain_at(pc).take(inlined_library_calls(symbols, pc)).last();
        let mut chain = CallChain::default();
        chain.follow(&calls);
        (Site { pc, chain }, inlined.map(|call| call.name.clone()).or(called))
    }

    /// "on frame 5 at main.c:20", of something that happened earlier.
    pub(super) fn when_and_where(&self, evidence: &Evidence) -> String {
        let symbols = self.reporter.symbols;
        let site = self.games_site(&evidence.site).0;
        let pc = site.pc;
        let calls = site.calls();
        let sharer = innermost_whole(&calls, symbols).map_or(0, |call| call.sharer);
        let line = symbols.script_line_at(pc).or(games_line(symbols, pc).map(|(_, line)| line));
        let place = match line.map(|line| symbols.scripts.line_for(sharer, line)) {
            Some(at) => format!("{}:{}", symbols.lines.file(at.file).name, at.line),
            None => symbols.describe(pc).unwrap_or_else(|| pc.to_string()),
        };
        format!("on frame {} at {place}", evidence.moment.frame)
    }

    pub(super) fn report(&mut self, rule: Rule, detail: impl FnOnce(&Self) -> String) {
        self.report_earlier(rule, &self.evidence(), detail);
    }

    /// One statement makes several accesses, which all count towards one finding.
    #[cold]
    pub(super) fn report_earlier(
        &mut self,
        rule: Rule,
        evidence: &Evidence,
        detail: impl FnOnce(&Self) -> String,
    ) {
        let symbols = self.reporter.symbols;
        let (mut site, called) = self.games_site(&evidence.site);
        let line_of = |pc| games_line(symbols, pc).map(|(_, line)| line);
        let line = line_of(site.pc);
        let found = &self.reporter.breaches.found;
        let mut earlier = found.keys().filter(|key| key.0 == rule.name()).filter_map(|key| key.1);
        let same = earlier.find(|&pc| match line {
            Some(_) => line_of(pc) == line,
            None => pc.get().abs_diff(site.pc.get()) < STATEMENT_BYTES,
        });
        let count = found.len();
        site.pc = same.unwrap_or(site.pc);
        let text = match (same, called) {
            (Some(_), _) => String::new(),
            (None, Some(name)) => format!("in `{name}`, {}", detail(self)),
            (None, None) => detail(self),
        };
        self.reporter.report_at(rule, Some(site), || text);
        if let Some((_, new)) = self.reporter.breaches.found.get_index_mut(count) {
            (new.moment, new.scanline) = (evidence.moment, evidence.scanline);
        }
    }
}
