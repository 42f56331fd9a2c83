//! The hardware checker's breaches in the program's own words.

use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::check::{Breach, Rule, Severity, Site, inlined_library_calls};
use crate::debug::tracker::calls::Call;
use crate::engine::stack::{self, StackEntry};
use crate::inspector::Play;
use crate::symbols::Symbols;
use serde::Serialize;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// Of a deeper call stack, the text has this many entries from each end.
const ENTRIES_AT_EACH_END: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    #[serde(serialize_with = "rule_name")]
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub count: u64,
    /// The rest is of the first occurrence.
    pub frame: u64,
    pub scanline: u16,
    pub pc: Option<Address>,
    pub function: Option<Arc<str>>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Innermost first, from `pc` on. Empty without that.
    pub stack: Vec<StackEntry>,
    /// Just after the instruction, to go back to.
    #[serde(skip)]
    pub moment: Moment,
    /// `function`, those into which it was inlined, and the engine's that a script called.
    #[serde(skip)]
    functions: Vec<Arc<str>>,
}

fn rule_name<S: serde::Serializer>(rule: &Rule, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(rule.name())
}

impl Finding {
    pub fn of(breach: &Breach, symbols: &Symbols) -> Self {
        let calls = breach.site.as_ref().map(Site::calls).unwrap_or_default();
        let place = breach.site.as_ref().map(|site| (site.pc, &*calls));
        let time = (breach.moment, breach.scanline);
        Self { count: breach.count, ..Self::new(breach.rule, &breach.detail, time, place, symbols) }
    }

    /// With the present time and calls.
    pub fn at_present(rule: Rule, detail: &str, play: &Play) -> Self {
        let pc = Address::new(play.console().registers().pc());
        Self::blaming(rule, detail, (pc, play.calls()), play)
    }

    /// With the present time, and an instruction and its calls from any time.
    pub fn blaming(rule: Rule, detail: &str, place: (Address, &[Call]), play: &Play) -> Self {
        let time = (play.moment(), play.console().scanline());
        let frame = play.shown_frame().unwrap_or(0);
        Self { frame, ..Self::new(rule, detail, time, Some(place), play.symbols()) }
    }

    fn new(
        rule: Rule,
        detail: &str,
        (moment, scanline): (Moment, u16),
        place: Option<(Address, &[Call])>,
        symbols: &Symbols,
    ) -> Self {
        let pc = place.map(|(pc, _)| pc);
        let known = pc.filter(|&pc| symbols.function_at(pc).is_some());
        let places = known.map_or(Vec::new(), |pc| stack::describe(&[], pc, symbols));
        let in_library = (pc.filter(|_| rule.blames_the_caller()))
            .map_or(0, |pc| inlined_library_calls(symbols, pc));
        let stack = place.map_or(Vec::new(), |(pc, calls)| stack::describe(calls, pc, symbols));
        let leader = stack.iter().position(|entry| entry.leads);
        let script = leader.map(|depth| stack[depth].clone());
        let place = script.as_ref().or(places.get(in_library)).cloned();
        let place = place.as_ref();
        Self {
            rule,
            severity: rule.severity,
            message: format!("{detail}. {}", rule.text.advice),
            count: 1,
            frame: moment.frame,
            scanline,
            pc,
            function: place.map(|place| place.function.clone()),
            file: place.and_then(|place| place.file.clone()),
            line: place.and_then(|place| place.line),
            stack: stack.into_iter().skip(leader.unwrap_or(in_library)).collect(),
            moment,
            functions: places.into_iter().chain(script).map(|place| place.function).collect(),
        }
    }

    /// Notes are only advice.
    pub fn is_fault(&self) -> bool {
        self.severity != Severity::Note
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(out, "{file}:{line}: ")?;
        }
        write!(out, "{}[{}]: {}", self.severity, self.rule.name(), self.message)?;
        if self.pc.is_some() || self.frame > 0 {
            write!(out, "\n  first on frame {}, line {}", self.frame, self.scanline)?;
            self.function.iter().try_for_each(|function| write!(out, ", in {function}"))?;
            self.pc.iter().try_for_each(|pc| write!(out, ", at {pc}"))?;
        }
        if self.count > 1 {
            write!(out, "; {} times", self.count)?;
        }
        let callers = self.stack.get(1..).unwrap_or_default();
        let left_out = ENTRIES_AT_EACH_END..callers.len().saturating_sub(ENTRIES_AT_EACH_END);
        for (depth, caller) in callers.iter().enumerate() {
            if left_out.len() < 2 || !left_out.contains(&depth) {
                write!(out, "\n  from {caller}")?;
            } else if depth == left_out.start {
                write!(out, "\n  ... {} more calls", left_out.len())?;
            }
        }
        Ok(())
    }
}

/// `RULE`, or `RULE:FUNCTION`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Allowance {
    pub rule: Rule,
    pub function: Option<String>,
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rule, function) =
            text.split_once(':').map_or((text, None), |(rule, function)| (rule, Some(function)));
        Ok(Self { rule: rule.trim().parse()?, function: function.map(|name| name.trim().into()) })
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.rule.name())?;
        self.function.iter().try_for_each(|function| write!(out, ":{function}"))
    }
}

impl Allowance {
    pub fn covers(&self, finding: &Finding) -> bool {
        let is_there =
            |name: &String| finding.functions.iter().any(|function| **function == **name);
        self.rule == finding.rule && self.function.as_ref().is_none_or(is_there)
    }
}
